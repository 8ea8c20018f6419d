//! How fast a bound grows when all its arguments do.

use std::fmt;

use crate::text::exponent;
use crate::{Bound, Factor, Measure, Operation, Quantity, Sum};

/// An order of growth in `n`, where every number, length and depth is about `n`, and so not zero. Faster is greater.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Growth {
    exponential: bool,
    /// Twice the degree, so that a root counts.
    halves: usize,
    logarithms: usize,
}

impl Growth {
    pub const CONSTANT: Self = Self { exponential: false, halves: 0, logarithms: 0 };
    const EXPONENTIAL: Self = Self { exponential: true, ..Self::CONSTANT };
    const LINEAR: Self = Self { halves: 2, ..Self::CONSTANT };

    pub fn of(bound: &Bound) -> Self {
        bound.sums().iter().map(Self::of_sum).max().unwrap_or_default()
    }

    /// Such as `n²·log n`, or `cⁿ` for any exponential.
    pub fn order(self) -> String {
        if self.exponential {
            return "cⁿ".to_owned();
        }
        let mut factors = Vec::new();
        factors.extend((self.halves >= 2).then(|| format!("n{}", exponent(self.halves / 2))));
        factors.extend((self.halves % 2 == 1).then(|| "√n".to_owned()));
        factors.extend((self.logarithms > 0).then(|| format!("log{} n", exponent(self.logarithms))));
        if factors.is_empty() { "1".to_owned() } else { factors.join("·") }
    }

    fn of_sum(sum: &Sum) -> Self {
        sum.terms().iter().map(|term| Self::of_product(&term.factors)).max().unwrap_or_default()
    }

    pub(crate) fn of_product<'a>(factors: impl IntoIterator<Item = &'a Quantity>) -> Self {
        let times = |product: Self, factor: &Quantity| {
            (!factor.counts_zeros()).then(|| product.times(Self::of_quantity(factor)))
        };
        factors.into_iter().try_fold(Self::CONSTANT, times).unwrap_or_default()
    }

    fn of_quantity(quantity: &Quantity) -> Self {
        let (operation, operands) = match quantity {
            Quantity::Measured(Factor { measure, .. }) => return Self::of_measure(measure),
            Quantity::Computed(operation, operands) => (operation, operands),
        };
        let [first, second] = operands.each_ref().map(Self::of_sum);
        match operation {
            Operation::Max => first.max(second),
            Operation::Min => first.min(second),
            Operation::Minus => first,
            Operation::Digits if first.exponential => Self::LINEAR,
            Operation::Digits => Self { logarithms: 1, ..Self::CONSTANT },
            Operation::Root => Self { halves: first.halves.div_ceil(2), ..first },
            // With a constant exponent, it is a polynomial in its base.
            Operation::Geometric if first == Self::CONSTANT => {
                Self { halves: second.halves * (operands[0].constant as usize).saturating_sub(1), ..second }
            }
            Operation::Geometric => Self::EXPONENTIAL,
        }
    }

    fn of_measure(measure: &Measure) -> Self {
        match measure {
            Measure::Total(_, each) => Self::of_measure(&each.measure).times(Self::LINEAR),
            Measure::Largest(_, each) => Self::of_measure(&each.measure),
            _ if measure.is_of_call() => Self::CONSTANT,
            _ => Self::LINEAR,
        }
    }

    fn times(self, other: Self) -> Self {
        if self.exponential || other.exponential {
            return Self::EXPONENTIAL;
        }
        Self {
            exponential: false,
            halves: self.halves + other.halves,
            logarithms: self.logarithms + other.logarithms,
        }
    }
}

/// An adjective, such as `quadratic`, or else `of order n⁴·log n`.
impl fmt::Display for Growth {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.halves, self.logarithms) {
            _ if self.exponential => f.write_str("exponential"),
            (0, 1) => f.write_str("logarithmic"),
            (halves @ (0 | 2 | 4 | 6), 0) => {
                f.write_str(["constant", "linear", "quadratic", "cubic"][halves / 2])
            }
            _ => write!(f, "of order {}", self.order()),
        }
    }
}
