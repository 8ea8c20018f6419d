use std::sync::Arc;

use serde::Serialize;

use crate::sum::OVERFLOW;
use crate::{Factor, Sum};

/// One of the natural numbers that a term multiplies.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Quantity {
    Measured(Factor),
    /// Each operand is rounded up to a whole number first.
    Computed(Operation, Arc<[Sum; 2]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Operation {
    Max,
    Min,
    /// The first less the second, stopping at 0.
    Minus,
    /// The digits of the first in the second as a base; 0 for 0.
    Digits,
    /// The square root of the first, rounded down. The second is 2.
    Root,
    /// For `n` and `b`: 1 + b + … + bⁿ⁻¹.
    Geometric,
}

impl From<Factor> for Quantity {
    fn from(factor: Factor) -> Self {
        Self::Measured(factor)
    }
}

impl Quantity {
    pub(crate) fn evaluate(&self, size: &mut dyn FnMut(&Factor) -> u64) -> u64 {
        match self {
            Self::Measured(factor) => size(factor),
            Self::Computed(operation, operands) => match operands.each_ref().map(|sum| sum.figure(size)) {
                [OVERFLOW, _] => OVERFLOW,
                [first, second] => operation.of(first, second),
            },
        }
    }

    /// Whether it is 0 unless some part is zero.
    pub(crate) fn counts_zeros(&self) -> bool {
        let has_only_zeros = |sum: &Sum| {
            sum.constant == 0 && sum.terms().iter().all(|term| term.factors.iter().any(Self::counts_zeros))
        };
        match self {
            Self::Measured(factor) => factor.measure.counts_zeros(),
            Self::Computed(operation, operands) => {
                *operation == Operation::Max && operands.iter().all(has_only_zeros)
            }
        }
    }

    pub(crate) fn collect_factors<'a>(&'a self, factors: &mut Vec<&'a Factor>) {
        match self {
            Self::Measured(factor) => factors.push(factor),
            Self::Computed(_, operands) => operands.iter().for_each(|sum| factors.extend(sum.atoms())),
        }
    }
}

impl Operation {
    fn of(self, first: u64, second: u64) -> u64 {
        match self {
            Self::Max => first.max(second),
            Self::Min => first.min(second),
            Self::Minus => first.saturating_sub(second),
            Self::Digits => first.checked_ilog(second.max(2)).map_or(0, |log| u64::from(log) + 1),
            Self::Root => first.isqrt(),
            Self::Geometric if second == 1 => first,
            // 65 rounds reach the overflow from any base above 1.
            Self::Geometric => {
                (0..first.min(65)).fold(0, |sum, _| second.saturating_mul(sum).saturating_add(1))
            }
        }
    }
}
