//! The largest of a set of trees, which may have parts of any size.

use telomare_base::id;

use crate::Step;

id! {
    pub OutlineId
}

/// A tree that has a pair wherever one of the set has. Equal parts are shared.
#[derive(Clone, Debug, Default)]
pub struct Outline {
    pairs: Vec<[OutlineId; 2]>,
}

impl OutlineId {
    pub const ZERO: Self = Self(u32::MAX);
    /// A part that may be any tree.
    pub const ENDLESS: Self = Self(u32::MAX - 1);
}

impl Outline {
    pub fn pair(&mut self, left: OutlineId, right: OutlineId) -> OutlineId {
        self.pairs.push([left, right]);
        OutlineId::new(self.pairs.len() - 1)
    }

    /// A part of zero is zero, and one of an endless part is endless.
    pub fn part(&self, whole: OutlineId, step: Step) -> OutlineId {
        self.pairs.get(whole.index()).map_or(whole, |pair| pair[usize::from(step == Step::Right)])
    }
}
