use std::ops::{Add, AddAssign, Mul};

use crate::{Coefficient, Factor, Quantity};

/// Stands for every figure too large to hold. Saturating arithmetic keeps it once it appears.
pub(crate) const OVERFLOW: u64 = u64::MAX;

/// A polynomial with no negative coefficient.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Sum {
    /// Sorted by their factors, which differ. No coefficient is zero.
    terms: Vec<Term>,
    pub constant: u64,
}

/// A coefficient times a product of one or more factors.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term {
    /// Sorted; a power repeats its factor.
    pub factors: Vec<Quantity>,
    pub coefficient: Coefficient,
}

impl From<u64> for Sum {
    fn from(constant: u64) -> Self {
        Self { constant, terms: Vec::new() }
    }
}

impl Sum {
    pub fn atom(factor: impl Into<Quantity>) -> Self {
        Self {
            constant: 0,
            terms: vec![Term { coefficient: Coefficient::ONE, factors: vec![factor.into()] }],
        }
    }

    pub fn terms(&self) -> &[Term] {
        &self.terms
    }

    /// Every measure that it mentions, repeats included.
    pub fn atoms(&self) -> impl Iterator<Item = &Factor> {
        let mut factors = Vec::new();
        self.terms.iter().flat_map(|term| &term.factors).for_each(|it| it.collect_factors(&mut factors));
        factors.into_iter()
    }

    /// The most factors that a term has.
    pub fn degree(&self) -> usize {
        self.terms.iter().map(|term| term.factors.len()).max().unwrap_or(0)
    }

    pub fn overflowed(&self) -> bool {
        self.constant == OVERFLOW || self.terms.iter().any(|term| term.coefficient.overflowed())
    }

    /// The coefficient of the term with exactly these sorted factors.
    pub fn coefficient(&self, factors: &[Quantity]) -> Coefficient {
        self.position(factors).map_or(Coefficient::ZERO, |index| self.terms[index].coefficient)
    }

    /// Adds a coefficient times the product of any factors.
    pub fn add_term(&mut self, coefficient: Coefficient, factors: impl IntoIterator<Item = Quantity>) {
        let mut factors = Vec::from_iter(factors);
        factors.sort_unstable();
        if !factors.is_empty() {
            self.combine(coefficient, &factors, Coefficient::add);
        } else {
            *self += if coefficient.overflowed() { OVERFLOW } else { coefficient.rounded_up() };
        }
    }

    /// Raises each coefficient to the other's, which gives a sum that is at least both.
    pub fn join(&mut self, other: &Self) {
        self.constant = self.constant.max(other.constant);
        other.terms.iter().for_each(|term| self.combine(term.coefficient, &term.factors, Coefficient::max));
    }

    /// Whether no coefficient is below the other's, so that it is never the smaller.
    pub fn covers(&self, other: &Self) -> bool {
        self.constant >= other.constant
            && other.terms.iter().all(|term| self.coefficient(&term.factors) >= term.coefficient)
    }

    /// Puts a measure in the place of each measure.
    pub fn map(&self, replace: impl Fn(&Factor) -> Factor) -> Self {
        self.mapped(&replace)
    }

    fn mapped(&self, replace: &dyn Fn(&Factor) -> Factor) -> Self {
        let quantity = |quantity: &Quantity| match quantity {
            Quantity::Measured(factor) => replace(factor).into(),
            Quantity::Computed(operation, sums) => {
                Quantity::Computed(*operation, sums.each_ref().map(|sum| sum.mapped(replace)).into())
            }
        };
        let mut mapped = Self::from(self.constant);
        self.terms
            .iter()
            .for_each(|term| mapped.add_term(term.coefficient, term.factors.iter().map(quantity)));
        mapped
    }

    /// Its figure for these sizes, rounded up, or none if that is too large to hold.
    pub fn evaluate(&self, mut size: impl FnMut(&Factor) -> u64) -> Option<u64> {
        Some(self.figure(&mut size)).filter(|figure| *figure != OVERFLOW)
    }

    pub(crate) fn figure(&self, size: &mut dyn FnMut(&Factor) -> u64) -> u64 {
        let mut thousandths = 0u128;
        for term in &self.terms {
            let product = term.factors.iter().map(|it| it.evaluate(size)).fold(1, u64::saturating_mul);
            if product == OVERFLOW || term.coefficient.overflowed() {
                return OVERFLOW;
            }
            let scaled = u128::from(product) * u128::from(term.coefficient.thousandths());
            thousandths = thousandths.saturating_add(scaled);
        }
        u64::try_from(thousandths.div_ceil(1000))
            .map_or(OVERFLOW, |terms| terms.saturating_add(self.constant))
    }

    fn position(&self, factors: &[Quantity]) -> Result<usize, usize> {
        self.terms.binary_search_by(|term| term.factors[..].cmp(factors))
    }

    fn combine(
        &mut self,
        coefficient: Coefficient,
        factors: &[Quantity],
        operation: fn(Coefficient, Coefficient) -> Coefficient,
    ) {
        match self.position(factors) {
            _ if coefficient == Coefficient::ZERO => {}
            Ok(at) => self.terms[at].coefficient = operation(self.terms[at].coefficient, coefficient),
            Err(at) => self.terms.insert(at, Term { coefficient, factors: factors.into() }),
        }
    }
}

impl AddAssign<&Sum> for Sum {
    fn add_assign(&mut self, other: &Self) {
        *self += other.constant;
        other.terms.iter().for_each(|term| self.combine(term.coefficient, &term.factors, Coefficient::add));
    }
}

impl AddAssign<u64> for Sum {
    fn add_assign(&mut self, constant: u64) {
        self.constant = self.constant.saturating_add(constant);
    }
}

impl Add<&Sum> for Sum {
    type Output = Self;

    fn add(mut self, other: &Self) -> Self {
        self += other;
        self
    }
}

impl Add<u64> for Sum {
    type Output = Self;

    fn add(mut self, constant: u64) -> Self {
        self += constant;
        self
    }
}

impl Mul<u64> for Sum {
    type Output = Self;

    fn mul(mut self, scale: u64) -> Self {
        if scale == 0 {
            return Self::default();
        }
        self.constant = self.constant.saturating_mul(scale);
        self.terms.iter_mut().for_each(|term| term.coefficient = term.coefficient * scale);
        self
    }
}
