//! Recursions that go in laps, as a walk over a grid goes in rows.
//!
//! One measure falls at the calls that start a lap, and never rises. Another falls within a lap, and may then
//! start again from the top.

use super::instance::Loop;
use super::rounds::{Candidate, Recursion, Rounds, calls, distances, longest_chain, measures};
use super::template::closed;
use crate::algebra::{Polynomial, covers, geometric, max};
use crate::stop::{Progress, optional};

#[derive(Clone)]
pub(super) struct Laps {
    /// The most laps after the first in one chain of calls.
    later: Polynomial,
    /// The most calls within the first lap, and within any later one.
    first: Polynomial,
    longest: Polynomial,
    /// By case that recurs: how many of its calls go on with the lap, and how many start one.
    widths: Vec<[u64; 2]>,
}

pub(super) fn laps(it: Loop) -> Progress<Option<Laps>> {
    it.instance.solved.laps.get((), || Laps::of(it))
}

impl Laps {
    fn of(it: Loop) -> Progress<Option<Self>> {
        let calls = calls(it);
        for later in measures(it, true)?.into_iter().chain(distances(it, &calls)) {
            let Some(falls) =
                falls(it, &calls, &later)?.filter(|it| it.contains(&true) && it.contains(&false))
            else {
                continue;
            };
            let those = |wanted| calls.iter().zip(&falls).filter(move |it| *it.1 == wanted).map(|it| *it.0);
            let [onward, starts] = [false, true].map(|wanted| Vec::from_iter(those(wanted)));
            let Some(Rounds { bound: first, .. }) = optional(longest_chain(it, &onward, true))? else {
                continue;
            };
            // A lap over the head of a list is later one over any item.
            let Some(next) = passed(it, &starts, &first)? else { continue };
            let Some(after) = passed(it, &calls, &next)? else { continue };
            let longest = max(it.algebra(), [next, after]);
            if self::falls(it, &calls, &longest)?.is_some() {
                let width =
                    |scene, of: &[Recursion]| of.iter().filter(|it| std::ptr::eq(it.0.scene, scene)).count();
                let widths = calls.iter().map(|it| [&onward, &starts].map(|of| width(it.0.scene, of) as u64));
                return Ok(Some(Self { later, first, longest, widths: widths.collect() }));
            }
        }
        Ok(None)
    }

    pub(super) fn rounds(self, it: Loop) -> Progress<Rounds> {
        let bound = it.algebra().times(&self.later, &(self.longest + 1))? + &self.first;
        Ok(Rounds { ranks: bound.atoms().collect(), bound, ..Rounds::default() })
    }

    /// Whether the bound on a chain is far more than the laps and a lap's length together.
    pub(super) fn multiply(&self, it: Loop, chain: &Polynomial) -> bool {
        it.algebra().weight(chain) > 2.0 * it.algebra().weight(&(self.later.clone() + &self.longest))
    }

    /// How many rounds recur, unless a lap itself branches. Each round of a lap starts so many more.
    pub(super) fn recurring(self, it: Loop) -> Progress<Option<Polynomial>> {
        let algebra = it.algebra();
        if self.widths.iter().any(|[onward, _]| *onward > 1) {
            return Ok(None);
        }
        let last = u64::from(self.widths.iter().any(|[onward, _]| *onward == 0));
        let starts = self.widths.iter().map(|[_, starts]| *starts).max().unwrap_or(0);
        let base = (self.longest + last).scaled(starts.into());
        algebra.times(&(self.first + last), &geometric(algebra, &(self.later + 1), &base)).map(Some)
    }
}

/// By call: whether the measure falls. None if it may rise at one.
pub(super) fn falls(it: Loop, calls: &[Recursion], measure: &Polynomial) -> Progress<Option<Vec<bool>>> {
    let sides = optional(Candidate::new(calls, measure.clone()).and_then(|it| it.unfolded()))?;
    let fall = |[ours, passed]: [Polynomial; 2]| {
        covers(it.algebra(), &ours, &passed).then(|| covers(it.algebra(), &ours, &(passed + 1)))
    };
    Ok(sides.and_then(|sides| sides.into_iter().map(fall).collect()))
}

/// The most that any of the calls passes for a measure.
fn passed(it: Loop, calls: &[Recursion], measure: &Polynomial) -> Progress<Option<Polynomial>> {
    let most = |found: Candidate| closed(it, &max(it.algebra(), found.passed.into_iter().map(|(_, it)| it)));
    optional(Candidate::new(calls, measure.clone()).and_then(most))
}
