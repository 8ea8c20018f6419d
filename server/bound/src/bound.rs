use std::ops::Add;

use smallvec::{SmallVec, smallvec};

use crate::{Coefficient, Factor, Sum};

/// More sums than this are merged, to keep both the text and the arithmetic short.
const MAX_SUMS: usize = 4;

/// The largest of a few sums, none of which covers another.
///
/// Arithmetic never wraps: a figure too large to hold marks the bound as overflowed, and
/// [`Estimate::from`](crate::Estimate) makes such a bound unknown.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Bound {
    sums: SmallVec<[Sum; 1]>,
}

impl Default for Bound {
    fn default() -> Self {
        Self::from(Sum::default())
    }
}

impl From<Sum> for Bound {
    fn from(sum: Sum) -> Self {
        Self { sums: smallvec![sum] }
    }
}

impl Bound {
    /// `per_cell·|input| + constant`.
    pub fn of_input(per_cell: u64, constant: u64) -> Self {
        Self::from(Sum::atom(Factor::input_size()) * per_cell + constant)
    }

    pub fn constant(figure: u64) -> Self {
        Self::from(Sum::from(figure))
    }

    pub fn atom(factor: Factor) -> Self {
        Self::from(Sum::atom(factor))
    }

    /// The largest of these sums, or zero if there is none.
    pub fn largest(sums: impl IntoIterator<Item = Sum>) -> Self {
        let mut bound = Self::default();
        sums.into_iter().for_each(|sum| bound.include(sum));
        bound
    }

    /// There is always at least one.
    pub fn sums(&self) -> &[Sum] {
        &self.sums
    }

    /// Every measure that it mentions, repeats included.
    pub fn atoms(&self) -> impl Iterator<Item = &Factor> {
        self.sums.iter().flat_map(Sum::atoms)
    }

    pub fn max(mut self, other: &Self) -> Self {
        other.sums.iter().for_each(|sum| self.include(sum.clone()));
        self
    }

    /// Makes the bound at least this sum.
    pub fn include(&mut self, sum: Sum) {
        if self.sums.iter().any(|ours| ours.covers(&sum)) {
            return;
        }
        self.sums.retain(|ours| !sum.covers(ours));
        self.sums.push(sum);
        if self.sums.len() > MAX_SUMS {
            self.merge_closest();
        }
    }

    /// One sum that is at least the bound.
    pub fn joined(&self) -> Sum {
        let mut joined = self.sums[0].clone();
        self.sums[1..].iter().for_each(|sum| joined.join(sum));
        joined
    }

    /// Whether each of the other's sums is covered by one of these.
    pub fn covers(&self, other: &Self) -> bool {
        other.sums.iter().all(|theirs| self.sums.iter().any(|ours| ours.covers(theirs)))
    }

    /// The largest constant among the sums.
    pub fn constant_part(&self) -> u64 {
        self.sums.iter().map(|sum| sum.constant).max().unwrap_or(0)
    }

    /// Its figure, if no factor enters it.
    pub fn as_constant(&self) -> Option<u64> {
        (self.atoms().next().is_none() && !self.overflowed()).then(|| self.constant_part())
    }

    pub fn degree(&self) -> usize {
        self.sums.iter().map(Sum::degree).max().unwrap_or(0)
    }

    pub fn overflowed(&self) -> bool {
        self.sums.iter().any(Sum::overflowed)
    }

    /// Its figure for these sizes, or none if that is too large to hold.
    pub fn evaluate(&self, mut size: impl FnMut(&Factor) -> u64) -> Option<u64> {
        self.sums.iter().try_fold(0, |largest, sum| Some(sum.evaluate(&mut size)?.max(largest)))
    }

    /// Joins the two sums that differ in the fewest terms.
    fn merge_closest(&mut self) {
        let missing = |from: usize, to: usize| {
            self.sums[from]
                .terms()
                .iter()
                .filter(|term| self.sums[to].coefficient(&term.factors) == Coefficient::ZERO)
                .count()
        };
        let pairs = (0..self.sums.len()).flat_map(|later| (0..later).map(move |earlier| (earlier, later)));
        if let Some((earlier, later)) = pairs.min_by_key(|&(a, b)| missing(a, b) + missing(b, a)) {
            let mut merged = self.sums.remove(later);
            merged.join(&self.sums.remove(earlier));
            self.include(merged);
        }
    }
}

impl Add for &Bound {
    type Output = Bound;

    fn add(self, other: Self) -> Bound {
        Bound::largest(
            self.sums.iter().flat_map(|ours| other.sums.iter().map(|theirs| ours.clone() + theirs)),
        )
    }
}

impl Add<u64> for Bound {
    type Output = Self;

    fn add(mut self, constant: u64) -> Self {
        self.sums.iter_mut().for_each(|sum| *sum += constant);
        self
    }
}
