//! The best trial so far by each measure.

use std::collections::BTreeMap;

use crate::parts::{Fill, Part};
use crate::sessions::{StateId, TrialId};

/// The best trial overall, and the best among those that take each arm. Without the latter, a command
/// that is cheap on small states would never be tried on large ones.
#[derive(Default)]
pub(crate) struct Table {
    pub best: Option<Entry>,
    by_arm: Vec<Option<Entry>>,
    /// The distinct entries, best first, unless it is empty.
    holders: Vec<Entry>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Entry {
    pub score: u64,
    pub trial: TrialId,
}

impl Table {
    pub fn is_beaten_by(&self, score: u64, arms: &[u32]) -> bool {
        let entry = |arm: u32| self.by_arm.get(arm as usize).copied().flatten();
        beats(score, self.best) || arms.iter().any(|&arm| beats(score, entry(arm)))
    }

    /// Says whether it set a record.
    pub fn offer(&mut self, entry: Entry, arms: &[u32]) -> bool {
        if !self.is_beaten_by(entry.score, arms) {
            return false;
        }
        self.by_arm.resize(self.by_arm.len().max(arms.last().map_or(0, |&arm| arm as usize + 1)), None);
        let challenge = |held: &mut Option<Entry>| {
            if beats(entry.score, *held) {
                *held = Some(entry);
            }
        };
        challenge(&mut self.best);
        arms.iter().for_each(|&arm| challenge(&mut self.by_arm[arm as usize]));
        self.holders.clear();
        true
    }

    pub fn rescore(&mut self, score: impl Fn(TrialId) -> u64) {
        self.by_arm
            .iter_mut()
            .chain([&mut self.best])
            .flatten()
            .for_each(|entry| entry.score = score(entry.trial));
        self.holders.clear();
    }

    pub fn holders(&mut self) -> &[Entry] {
        if self.holders.is_empty() {
            self.holders.extend(self.by_arm.iter().flatten().chain(&self.best));
            self.holders.sort_unstable_by(|a, b| b.cmp(a));
            self.holders.dedup();
        }
        &self.holders
    }
}

pub(crate) fn beats(score: u64, held: Option<Entry>) -> bool {
    held.is_none_or(|held| score > held.score)
}

/// The state in which one part is fullest.
pub(crate) struct Summit {
    pub fill: Fill,
    pub state: StateId,
    /// An equally full state beyond it. Progress often needs a few lines that gain nothing themselves.
    pub cursor: StateId,
    /// The lines tried since it was reached.
    pub tries: u64,
    /// Those of them that were tried since the cursor moved.
    pub waited: u64,
    /// How often a line that was tried for this part's sake has made it fuller.
    pub climbs: u64,
    /// The last few trials that made the part fuller, latest first.
    pub gains: Vec<TrialId>,
}

#[derive(Default)]
pub(crate) struct Records {
    pub steps: Table,
    pub peak: Table,
    /// By the size of the state that a trial leaves.
    pub size: Table,
    /// By site.
    pub depths: Vec<Option<Entry>>,
    pub parts: BTreeMap<Part, Summit>,
    /// By arm.
    pub taken: Vec<bool>,
}

impl Records {
    /// Says whether any of these arms is new.
    pub fn take(&mut self, arms: &[u32]) -> bool {
        self.taken.resize(self.taken.len().max(arms.last().map_or(0, |&arm| arm as usize + 1)), false);
        arms.iter().filter(|&&arm| !std::mem::replace(&mut self.taken[arm as usize], true)).count() > 0
    }
}
