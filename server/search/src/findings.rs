//! What a search finds. Each finding has the lines to type after the opening turn, and a run confirms it.

use telomare_term::core::{NodeId, SiteId};
use telomare_term::{Data, Step};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Findings {
    /// Turns that overflow, and would not abort without caps. There is at most one for a site.
    pub overflows: Vec<Overflow>,
    /// Turns that a refinement rejects, but that end in an overflow in place of its message.
    pub masked: Vec<Overflow>,
    pub refusal: Option<Refusal>,
    pub growth: Option<Growth>,
    pub slowest: Option<Witness>,
    pub largest: Option<Witness>,
    /// By site: the most tests that one call ran, in a turn that does not abort without caps.
    pub deepest: Vec<u32>,
    /// The steps of the budget that were used.
    pub spent: u64,
}

/// A session whose last turn ends in an overflow, under the caps that were given.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Overflow {
    pub site: SiteId,
    pub lines: Vec<String>,
    /// That of the last turn.
    pub input: Data,
    /// The tests that the site needs in that turn, unless it did not finish without caps either.
    pub needed: Option<u32>,
    /// The applications that lead to the overflow, outermost first.
    pub calls: Vec<NodeId>,
}

/// A session that ends because its own state fails a refinement. It may need more than the given caps.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    pub lines: Vec<String>,
    pub check: NodeId,
    /// What the validator aborted with, which holds its message.
    pub payload: Data,
}

/// A session whose state keeps growing. It may need more than the given caps.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Growth {
    pub lines: Vec<String>,
    /// How many of the last lines to type again and again, perhaps with a new name each time.
    pub period: usize,
    /// From the state to the part that grows.
    pub path: Vec<Step>,
    /// The average, rounded up.
    pub cells_per_turn: u64,
}

/// The costliest turn found under the given caps, as the meter counts it. Turns are compared without the
/// size of their line, since any line can be padded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Witness {
    pub lines: Vec<String>,
    pub input: Data,
    pub steps: u64,
    pub peak: u64,
}
