use crate::{Bound, Factor};

pub(crate) const TOO_LARGE: &str = "the figure is too large to count";

/// A bound, or the reason why there is none.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Estimate {
    /// Make it with `Estimate::from`, which catches an overflow.
    Known(Bound),
    /// A clause that can follow "unknown: ".
    Unknown(String),
}

impl From<Bound> for Estimate {
    fn from(bound: Bound) -> Self {
        if bound.overflowed() { Self::unknown(TOO_LARGE) } else { Self::Known(bound) }
    }
}

impl Estimate {
    pub fn constant(figure: u64) -> Self {
        Bound::constant(figure).into()
    }

    pub fn unknown(reason: impl Into<String>) -> Self {
        Self::Unknown(reason.into())
    }

    pub fn known(&self) -> Option<&Bound> {
        match self {
            Self::Known(bound) => Some(bound),
            Self::Unknown(_) => None,
        }
    }

    /// Why it is unknown, if it is.
    pub fn reason(&self) -> Option<&str> {
        match self {
            Self::Known(_) => None,
            Self::Unknown(reason) => Some(reason),
        }
    }

    /// Its figure for these sizes, unless it is unknown or too large to hold.
    pub fn evaluate(&self, size: impl FnMut(&Factor) -> u64) -> Option<u64> {
        self.known()?.evaluate(size)
    }
}
