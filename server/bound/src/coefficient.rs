use std::ops::{Add, Mul};

/// What a term's factors are multiplied by: a decimal of three places.
///
/// Arithmetic saturates, and the largest value stands for every one too large to hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Coefficient {
    thousandths: u64,
}

impl Coefficient {
    pub const ZERO: Self = Self { thousandths: 0 };
    pub const ONE: Self = Self { thousandths: 1000 };
    const OVERFLOW: Self = Self { thousandths: u64::MAX };

    /// The fraction, rounded up.
    pub fn at_least(numerator: u64, denominator: u64) -> Self {
        let thousandths = (u128::from(numerator) * 1000).div_ceil(denominator.into());
        thousandths.try_into().map_or(Self::OVERFLOW, |thousandths| Self { thousandths })
    }

    pub fn as_whole(self) -> Option<u64> {
        self.thousandths.is_multiple_of(1000).then_some(self.thousandths / 1000)
    }

    pub fn rounded_up(self) -> u64 {
        self.thousandths.div_ceil(1000)
    }

    pub fn as_f64(self) -> f64 {
        self.thousandths as f64 / 1000.0
    }

    pub(crate) fn thousandths(self) -> u64 {
        self.thousandths
    }

    pub(crate) fn overflowed(self) -> bool {
        self == Self::OVERFLOW
    }
}

impl From<u64> for Coefficient {
    fn from(whole: u64) -> Self {
        Self::ONE * whole
    }
}

impl Add for Coefficient {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { thousandths: self.thousandths.saturating_add(other.thousandths) }
    }
}

impl Mul<u64> for Coefficient {
    type Output = Self;

    fn mul(self, scale: u64) -> Self {
        Self { thousandths: self.thousandths.saturating_mul(scale) }
    }
}
