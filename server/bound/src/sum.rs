use std::ops::{Add, AddAssign, Mul};

use smallvec::{SmallVec, smallvec};

use crate::Factor;

/// Stands for every figure too large to hold. Saturating arithmetic keeps it once it appears.
const OVERFLOW: u64 = u64::MAX;

/// A polynomial with natural coefficients over atoms of type `A`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Sum<A = Factor> {
    pub constant: u64,
    /// Sorted by their factors, which differ. No coefficient is zero.
    terms: Vec<Term<A>>,
}

/// A coefficient times a product of one or more factors.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Term<A = Factor> {
    pub coefficient: u64,
    /// Sorted; a power repeats its factor.
    pub factors: SmallVec<[A; 2]>,
}

impl<A> Default for Sum<A> {
    fn default() -> Self {
        Self::from(0)
    }
}

impl<A> From<u64> for Sum<A> {
    fn from(constant: u64) -> Self {
        Self { constant, terms: Vec::new() }
    }
}

impl<A: Clone + Ord> Sum<A> {
    pub fn atom(atom: A) -> Self {
        Self { constant: 0, terms: vec![Term { coefficient: 1, factors: smallvec![atom] }] }
    }

    pub fn terms(&self) -> &[Term<A>] {
        &self.terms
    }

    /// Every factor of every term, repeats included.
    pub fn atoms(&self) -> impl Iterator<Item = &A> {
        self.terms.iter().flat_map(|term| &term.factors)
    }

    pub fn is_zero(&self) -> bool {
        self.constant == 0 && self.terms.is_empty()
    }

    pub fn degree(&self) -> usize {
        self.terms.iter().map(|term| term.factors.len()).max().unwrap_or(0)
    }

    pub fn overflowed(&self) -> bool {
        self.constant == OVERFLOW || self.terms.iter().any(|term| term.coefficient == OVERFLOW)
    }

    /// The coefficient of the term with exactly these sorted factors.
    pub fn coefficient(&self, factors: &[A]) -> u64 {
        self.position(factors).map_or(0, |index| self.terms[index].coefficient)
    }

    /// Adds a coefficient times the product of any factors.
    pub fn add_term(&mut self, coefficient: u64, factors: impl IntoIterator<Item = A>) {
        let mut factors: SmallVec<[A; 2]> = factors.into_iter().collect();
        factors.sort_unstable();
        self.combine(coefficient, &factors, u64::saturating_add);
    }

    /// Raises each coefficient to the other's, which gives a sum that is at least both.
    pub fn join(&mut self, other: &Self) {
        self.combine_all(other, u64::max);
    }

    /// Whether no coefficient is below the other's, so that it is never the smaller.
    pub fn covers(&self, other: &Self) -> bool {
        self.constant >= other.constant
            && other.terms.iter().all(|term| self.coefficient(&term.factors) >= term.coefficient)
    }

    /// What each coefficient has over the other's, so that `other + excess` covers this sum.
    pub fn excess_over(&self, other: &Self) -> Self {
        let less = |ours: u64, theirs| if ours == OVERFLOW { ours } else { ours.saturating_sub(theirs) };
        let mut excess = Self::from(less(self.constant, other.constant));
        for term in &self.terms {
            excess.combine(less(term.coefficient, other.coefficient(&term.factors)), &term.factors, u64::max);
        }
        excess
    }

    /// Puts an atom in the place of each atom.
    pub fn map<B: Clone + Ord>(&self, mut replace: impl FnMut(&A) -> B) -> Sum<B> {
        let mut mapped = Sum::from(self.constant);
        for term in &self.terms {
            mapped.add_term(term.coefficient, term.factors.iter().map(&mut replace));
        }
        mapped
    }

    /// The constant and the terms that pass the test.
    pub fn filter(&self, mut keep: impl FnMut(&Term<A>) -> bool) -> Self {
        Self {
            constant: self.constant,
            terms: self.terms.iter().filter(|term| keep(term)).cloned().collect(),
        }
    }

    /// Puts a sum in the place of each atom.
    pub fn substitute<B: Clone + Ord, E>(
        &self,
        mut replace: impl FnMut(&A) -> Result<Sum<B>, E>,
    ) -> Result<Sum<B>, E> {
        let mut total = Sum::from(self.constant);
        for term in &self.terms {
            let mut product = Sum::from(term.coefficient);
            for factor in &term.factors {
                product = &product * &replace(factor)?;
            }
            total += &product;
        }
        Ok(total)
    }

    /// Its figure for these sizes, or none if that is too large to hold.
    pub fn evaluate(&self, mut size: impl FnMut(&A) -> u64) -> Option<u64> {
        let products = (self.terms.iter())
            .map(|term| term.factors.iter().map(&mut size).fold(term.coefficient, u64::saturating_mul));
        Some(products.fold(self.constant, u64::saturating_add)).filter(|total| *total != OVERFLOW)
    }

    fn position(&self, factors: &[A]) -> Result<usize, usize> {
        self.terms.binary_search_by(|term| term.factors[..].cmp(factors))
    }

    fn combine_all(&mut self, other: &Self, operation: impl Fn(u64, u64) -> u64 + Copy) {
        self.constant = operation(self.constant, other.constant);
        for term in &other.terms {
            self.combine(term.coefficient, &term.factors, operation);
        }
    }

    fn combine(&mut self, coefficient: u64, factors: &[A], operation: impl Fn(u64, u64) -> u64) {
        if factors.is_empty() {
            self.constant = operation(self.constant, coefficient);
        } else if coefficient > 0 {
            match self.position(factors) {
                Ok(at) => self.terms[at].coefficient = operation(self.terms[at].coefficient, coefficient),
                Err(at) => self.terms.insert(at, Term { coefficient, factors: factors.into() }),
            }
        }
    }
}

impl<A: Clone + Ord> AddAssign<&Sum<A>> for Sum<A> {
    fn add_assign(&mut self, other: &Self) {
        self.combine_all(other, u64::saturating_add);
    }
}

impl<A> AddAssign<u64> for Sum<A> {
    fn add_assign(&mut self, constant: u64) {
        self.constant = self.constant.saturating_add(constant);
    }
}

impl<A: Clone + Ord> Add<&Sum<A>> for Sum<A> {
    type Output = Self;

    fn add(mut self, other: &Self) -> Self {
        self += other;
        self
    }
}

impl<A> Add<u64> for Sum<A> {
    type Output = Self;

    fn add(mut self, constant: u64) -> Self {
        self += constant;
        self
    }
}

impl<A> Mul<u64> for Sum<A> {
    type Output = Self;

    fn mul(mut self, scale: u64) -> Self {
        if scale == 0 {
            return Self::default();
        }
        self.constant = self.constant.saturating_mul(scale);
        for term in &mut self.terms {
            term.coefficient = term.coefficient.saturating_mul(scale);
        }
        self
    }
}

impl<A: Clone + Ord> Mul for &Sum<A> {
    type Output = Sum<A>;

    fn mul(self, other: Self) -> Sum<A> {
        if self.terms.is_empty() {
            return other.clone() * self.constant;
        }
        let mut product = self.clone() * other.constant;
        for theirs in &other.terms {
            let scaled = |coefficient: u64| coefficient.saturating_mul(theirs.coefficient);
            product.combine(scaled(self.constant), &theirs.factors, u64::saturating_add);
            for ours in &self.terms {
                product
                    .add_term(scaled(ours.coefficient), ours.factors.iter().chain(&theirs.factors).cloned());
            }
        }
        product
    }
}
