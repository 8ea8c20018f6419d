//! The aborted values that a shape may hold.

use std::num::Saturating;

use smallvec::SmallVec;
use telomare_base::id;
use telomare_term::core::SiteId;

use super::{Count, Layer, Shape, Shapes, Table, UNBOUNDED};

id! {
    pub(crate) Abort
}

impl Abort {
    pub const NONE: Self = Self(0);
    /// Of any size, from any check or site.
    pub const ANY: Self = Self(1);
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct AbortFacts {
    /// Of the largest, without the parts of the input that it copied.
    pub cells: Count,
    /// The sites whose overflow it may be, in order.
    pub overflows: SmallVec<[SiteId; 2]>,
}

pub(crate) struct Aborts(Table<AbortFacts>);

impl Default for Aborts {
    fn default() -> Self {
        Self(
            [Saturating(0), UNBOUNDED]
                .map(|cells| AbortFacts { cells, ..AbortFacts::default() })
                .into_iter()
                .collect(),
        )
    }
}

impl Aborts {
    /// A message of no known size gives [`Abort::ANY`].
    pub fn of(&mut self, cells: Count, overflow: Option<SiteId>) -> Abort {
        self.intern(AbortFacts { cells, overflows: overflow.into_iter().collect() })
    }

    pub fn join(&mut self, a: Abort, b: Abort) -> Abort {
        if a == b || b == Abort::NONE || a == Abort::ANY {
            return a;
        } else if a == Abort::NONE || b == Abort::ANY {
            return b;
        }
        let mut overflows: SmallVec<_> =
            self[a].overflows.iter().chain(&self[b].overflows).copied().collect();
        overflows.sort();
        overflows.dedup();
        self.intern(AbortFacts { cells: self[a].cells.max(self[b].cells), overflows })
    }

    fn intern(&mut self, facts: AbortFacts) -> Abort {
        Abort::new(self.0.intern(facts).0)
    }
}

impl std::ops::Index<Abort> for Aborts {
    type Output = AbortFacts;

    fn index(&self, abort: Abort) -> &AbortFacts {
        &self.0[abort.index()]
    }
}

impl Shapes {
    pub fn aborted(&mut self, abort: Abort) -> Shape {
        self.leaf(Layer { abort, ..Layer::NOTHING })
    }

    /// Every aborted value anywhere in its pairs.
    pub fn aborts_in(&mut self, shape: Shape) -> Abort {
        let parts = self.reachable(shape);
        parts.into_iter().fold(Abort::NONE, |all, part| self.aborts.join(all, self.top(part).abort))
    }
}
