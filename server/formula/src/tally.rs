//! The running costs of a piece of code.

use std::collections::BTreeMap;
use std::ops::Add;

use telomare_term::indexed::TermId;

use crate::atom::{Cost, Count, pruned};
use crate::heap::NodeId;

#[derive(Clone, Debug, Default)]
pub(crate) struct Tally {
    pub(crate) path: PathCost,
    /// The most new cells that are live at once, aborted values aside.
    pub(crate) peak: Cost,
    /// The least cap that suffices for each site that is run.
    pub(crate) demands: BTreeMap<TermId, Count>,
}

/// The costs that add up along one way through the branches.
#[derive(Clone, Debug, Default)]
pub(crate) struct PathCost {
    pub(crate) steps: Cost,
    /// The cells of aborted values. One can take the place of any result, so none is ever freed.
    pub(crate) leak: Cost,
    /// Recursive calls of the innermost loop.
    pub(crate) recursions: u32,
}

/// The new cells that are live at some point. Nothing older dies while a subterm runs, so this only
/// grows on the way down.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Live {
    pub(crate) cells: u64,
    /// The part that is not constant, as a place in the interpreter's table. The peak already covers it.
    pub(crate) variable: Option<u32>,
}

/// An evaluated argument that waits for its function.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pending {
    pub(crate) value: NodeId,
    /// When its application began.
    pub(crate) since: NodeId,
    /// What was live then.
    pub(crate) live: Live,
}

impl Tally {
    pub(crate) fn demand(&mut self, site: TermId, cap: &Count) {
        let demand = self.demands.entry(site).or_default();
        *demand = pruned(std::mem::take(demand).max(cap));
    }
}

impl Add<u64> for Live {
    type Output = Self;

    fn add(self, cells: u64) -> Self {
        Self { cells: self.cells.saturating_add(cells), ..self }
    }
}
