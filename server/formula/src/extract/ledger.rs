//! The running costs of the routine that is being extracted.

use std::collections::BTreeMap;
use std::ops::Add;

use rustc_hash::FxHashMap;
use telomare_term::indexed::TermId;

use super::heap::NodeId;
use crate::equations::{Cost, Item, Resource, Sample};

/// An arm that raises the peak by more than this, as an error message does, gets a sample of its own, which
/// counts only where the arm can be taken.
const LARGE_ARM: u64 = 64;

pub(super) struct Ledger {
    pub(super) spent: Spent,
    /// The first has no items, and is below all the others.
    pub(super) samples: Vec<Sample<NodeId>>,
    /// The places of the samples, with their constants left out.
    places: FxHashMap<Sample<NodeId>, u32>,
    /// The results of the calls made, recursive ones included.
    pub(super) calls: Vec<NodeId>,
    /// The levels of each site that were run as ordinary code.
    pub(super) unrolled: BTreeMap<TermId, u32>,
    /// The last branch taken on the way here, as a place in the heap's table.
    pub(super) guard: Option<u32>,
}

/// The costs that add up along one way through the branches.
#[derive(Default)]
pub(super) struct Spent {
    pub(super) steps: Cost<NodeId>,
    pub(super) leak: Cost<NodeId>,
    pub(super) staged: Cost<NodeId>,
}

/// The new cells that are live at some point: a constant, and the items of a sample and of those below
/// it. Nothing older dies while a subterm runs, so this only grows on the way down.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Live {
    cells: u64,
    sample: u32,
}

/// An evaluated argument that waits for its function.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pending {
    pub(super) value: NodeId,
    /// When its application began.
    pub(super) since: NodeId,
    /// What was live then.
    pub(super) live: Live,
}

impl Default for Ledger {
    fn default() -> Self {
        Self {
            spent: Spent::default(),
            samples: vec![Sample { below: None, cells: Cost::default(), guard: None }],
            places: FxHashMap::default(),
            calls: Vec::new(),
            unrolled: BTreeMap::new(),
            guard: None,
        }
    }
}

impl Ledger {
    pub(super) fn step(&mut self, steps: u64) {
        self.spent.steps.constant = self.spent.steps.constant.saturating_add(steps);
    }

    /// Raises the peak to what is live.
    pub(super) fn sample(&mut self, live: Live) {
        let Sample { cells, guard, .. } = &self.samples[live.sample as usize];
        let is_apart = *guard != self.guard && live.cells > cells.constant.saturating_add(LARGE_ARM);
        let at = if is_apart { self.place(live, Cost::default()) } else { live.sample };
        let highest = &mut self.samples[at as usize].cells.constant;
        *highest = live.cells.max(*highest);
    }

    /// The sample of these items on top of what is live, under the present guard.
    fn place(&mut self, live: Live, cells: Cost<NodeId>) -> u32 {
        let sample = Sample { below: Some(live.sample), cells, guard: self.guard };
        *self.places.entry(sample).or_insert_with_key(|sample| {
            self.samples.push(sample.clone());
            self.samples.len() as u32 - 1
        })
    }

    /// Adds cells to those that are live, and raises the peak to match.
    pub(super) fn occupy(&mut self, live: Live, mut cells: Cost<NodeId>) -> Live {
        let mut live = live + std::mem::take(&mut cells.constant);
        if !cells.items.is_empty() {
            live.sample = self.place(live, cells);
        }
        self.sample(live);
        live
    }

    /// Charges for the call that gave this result, made while these cells were live.
    pub(super) fn charge(&mut self, result: NodeId, live: Live, resources: &[Resource]) {
        let cost = |resource| Cost::of(Item::Call(result, resource), 1);
        self.calls.push(result);
        self.spent.steps += &cost(Resource::Steps);
        self.spent.leak += &cost(Resource::Leak);
        self.occupy(live, resources.iter().fold(Cost::default(), |cells, it| cells + &cost(*it)));
    }
}

impl Add<u64> for Live {
    type Output = Self;

    fn add(self, cells: u64) -> Self {
        Self { cells: self.cells.saturating_add(cells), ..self }
    }
}
