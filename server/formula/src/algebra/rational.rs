//! Exact fractions that notice an overflow.

use std::cmp::Ordering;
use std::ops::{Add, Mul, Neg, Sub};

use num_rational::Ratio;
use num_traits::{CheckedAdd, CheckedMul};

/// Any sum or product with an overflow in it is an overflow too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Rational {
    /// In lowest terms, with the denominator positive.
    numerator: i64,
    denominator: i64,
}

impl Rational {
    pub(crate) const ZERO: Self = Self::whole(0);
    pub(crate) const ONE: Self = Self::whole(1);
    /// Greater than every other.
    const OVERFLOW: Self = Self::whole(i64::MAX);

    const fn whole(numerator: i64) -> Self {
        Self { numerator, denominator: 1 }
    }

    /// The simplest fraction that is within a solver's rounding error of the float, by continued fractions.
    pub(crate) fn near(float: f64) -> Self {
        let (mut rest, mut before, mut fraction) = (float.max(0.0), (0.0, 1.0), (1.0, 0.0));
        loop {
            let whole = rest.floor();
            (before, fraction) = (fraction, (whole * fraction.0 + before.0, whole * fraction.1 + before.1));
            if (fraction.0 / fraction.1 - float).abs() < 1e-7 + 1e-11 * float
                || rest == whole
                || fraction.1 > 1e6
            {
                return Self::from(fraction.0 as u64) * Self::from(fraction.1 as u64).reciprocal();
            }
            rest = 1.0 / (rest - whole);
        }
    }

    /// It must not be zero.
    pub(crate) fn reciprocal(self) -> Self {
        Self::checked((!self.overflowed()).then(|| self.ratio().recip()))
    }

    pub(crate) fn overflowed(self) -> bool {
        self == Self::OVERFLOW
    }

    pub(crate) fn is_positive(self) -> bool {
        self.numerator > 0
    }

    pub(crate) fn is_negative(self) -> bool {
        self.numerator < 0
    }

    /// Rounded down, and 0 if it is negative.
    pub(crate) fn floor(self) -> u64 {
        (self.numerator / self.denominator).max(0) as u64
    }

    /// Its numerator and denominator, unless it is negative or an overflow.
    pub(crate) fn parts(self) -> Option<(u64, u64)> {
        Some((self.numerator.try_into().ok().filter(|_| !self.overflowed())?, self.denominator as u64))
    }

    pub(crate) fn as_f64(self) -> f64 {
        self.numerator as f64 / self.denominator as f64
    }

    fn ratio(self) -> Ratio<i64> {
        Ratio::new_raw(self.numerator, self.denominator)
    }

    fn checked(ratio: Option<Ratio<i64>>) -> Self {
        let fits = ratio.filter(|ratio| ratio.numer().unsigned_abs() < i64::MAX as u64);
        fits.map_or(Self::OVERFLOW, |ratio| Self { numerator: *ratio.numer(), denominator: *ratio.denom() })
    }

    /// Whole numbers, which nearly all are, skip the search for common divisors.
    #[inline]
    fn combine(
        self,
        other: Self,
        wholes: impl Fn(i64, i64) -> Option<i64>,
        fractions: impl Fn(&Ratio<i64>, &Ratio<i64>) -> Option<Ratio<i64>>,
    ) -> Self {
        Self::checked(match (self.denominator, other.denominator) {
            _ if self.overflowed() || other.overflowed() => None,
            (1, 1) => wholes(self.numerator, other.numerator).map(|whole| Ratio::new_raw(whole, 1)),
            _ => fractions(&self.ratio(), &other.ratio()),
        })
    }
}

impl From<u64> for Rational {
    fn from(whole: u64) -> Self {
        whole.try_into().map_or(Self::OVERFLOW, Self::whole)
    }
}

impl Add for Rational {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.combine(other, i64::checked_add, CheckedAdd::checked_add)
    }
}

impl Mul for Rational {
    type Output = Self;

    #[inline]
    fn mul(self, other: Self) -> Self {
        if other == Self::ONE { self } else { self.combine(other, i64::checked_mul, CheckedMul::checked_mul) }
    }
}

impl Neg for Rational {
    type Output = Self;

    fn neg(self) -> Self {
        if self.overflowed() { self } else { Self { numerator: -self.numerator, ..self } }
    }
}

impl Sub for Rational {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Ord for Rational {
    fn cmp(&self, other: &Self) -> Ordering {
        let cross = |a: &Self, b: &Self| i128::from(a.numerator) * i128::from(b.denominator);
        cross(self, other).cmp(&cross(other, self))
    }
}

impl PartialOrd for Rational {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
