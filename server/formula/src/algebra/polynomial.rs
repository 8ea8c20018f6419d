//! Polynomials with rational coefficients.

use std::ops::{Add, AddAssign, Mul, Sub};

use smallvec::{SmallVec, smallvec};

use super::{AtomId, Rational};

/// A product of atoms, sorted. A power repeats its atom.
pub(crate) type Monomial = SmallVec<[AtomId; 4]>;

/// Only a difference has negative coefficients. A bound has none, so it grows with each of its atoms.
#[derive(Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Polynomial {
    /// Sorted by their monomials, which differ. No coefficient is zero.
    terms: Vec<(Monomial, Rational)>,
}

pub(crate) fn product(first: &[AtomId], second: &[AtomId]) -> Monomial {
    let mut product = Monomial::from_slice(first);
    product.extend_from_slice(second);
    product.sort_unstable();
    product
}

/// The monomial with one occurrence of the atom taken out, if it has one.
pub(crate) fn without(monomial: &[AtomId], atom: AtomId) -> Option<Monomial> {
    let at = monomial.iter().position(|other| *other == atom)?;
    let mut rest = Monomial::from_slice(monomial);
    rest.remove(at);
    Some(rest)
}

impl Polynomial {
    pub(crate) const ZERO: Self = Self { terms: Vec::new() };

    pub(crate) fn term(monomial: Monomial, coefficient: Rational) -> Self {
        Self { terms: if coefficient == Rational::ZERO { Vec::new() } else { vec![(monomial, coefficient)] } }
    }

    pub(crate) fn terms(&self) -> &[(Monomial, Rational)] {
        &self.terms
    }

    /// The atoms of every term, repeats included.
    pub(crate) fn atoms(&self) -> impl Iterator<Item = AtomId> {
        self.terms.iter().flat_map(|(monomial, _)| monomial.iter().copied())
    }

    pub(crate) fn is_zero(&self) -> bool {
        self.terms.is_empty()
    }

    pub(crate) fn constant(&self) -> Rational {
        self.terms.first().filter(|(monomial, _)| monomial.is_empty()).map_or(Rational::ZERO, |term| term.1)
    }

    pub(crate) fn as_constant(&self) -> Option<Rational> {
        self.terms.last().is_none_or(|(monomial, _)| monomial.is_empty()).then(|| self.constant())
    }

    /// The atom that it is, if it is no more than one.
    pub(crate) fn as_atom(&self) -> Option<AtomId> {
        match &self.terms[..] {
            [(monomial, Rational::ONE)] if monomial.len() == 1 => Some(monomial[0]),
            _ => None,
        }
    }

    pub(crate) fn degree(&self) -> usize {
        self.terms.iter().map(|(monomial, _)| monomial.len()).max().unwrap_or(0)
    }

    pub(crate) fn overflowed(&self) -> bool {
        self.terms.iter().any(|(_, coefficient)| coefficient.overflowed())
    }

    /// Whether it is at least zero for all natural numbers, because no coefficient is negative.
    pub(crate) fn is_natural(&self) -> bool {
        self.terms.iter().all(|(_, coefficient)| !coefficient.is_negative() && !coefficient.overflowed())
    }

    pub(crate) fn coefficient(&self, monomial: &[AtomId]) -> Rational {
        self.position(monomial).map_or(Rational::ZERO, |at| self.terms[at].1)
    }

    pub(crate) fn add_term(&mut self, monomial: &[AtomId], coefficient: Rational) {
        match self.position(monomial) {
            _ if coefficient == Rational::ZERO => {}
            Ok(at) => match self.terms[at].1 + coefficient {
                Rational::ZERO => _ = self.terms.remove(at),
                sum => self.terms[at].1 = sum,
            },
            Err(at) => self.terms.insert(at, (Monomial::from_slice(monomial), coefficient)),
        }
    }

    /// Adds the other polynomial times a term.
    pub(crate) fn add_multiple(&mut self, other: &Self, monomial: &[AtomId], scale: Rational) {
        if self.is_zero() && monomial.is_empty() {
            *self = other.scaled(scale);
            return;
        }
        for (theirs, coefficient) in &other.terms {
            match monomial {
                [] => self.add_term(theirs, *coefficient * scale),
                _ => self.add_term(&product(theirs, monomial), *coefficient * scale),
            }
        }
    }

    pub(crate) fn scaled(&self, scale: Rational) -> Self {
        self.mapped(|_, coefficient| coefficient * scale)
    }

    /// With a new coefficient for each term.
    fn mapped(&self, mut new: impl FnMut(&Monomial, Rational) -> Rational) -> Self {
        let mut terms = Vec::new();
        for (monomial, coefficient) in &self.terms {
            let coefficient = new(monomial, *coefficient);
            if coefficient != Rational::ZERO {
                terms.push((Monomial::from_slice(monomial), coefficient));
            }
        }
        Self { terms }
    }

    pub(crate) fn filter(&self, mut keep: impl FnMut(&Monomial, Rational) -> bool) -> Self {
        self.mapped(|monomial, it| if keep(monomial, it) { it } else { Rational::ZERO })
    }

    /// The lesser coefficient of each monomial.
    pub(crate) fn common(&self, other: &Self) -> Self {
        self.mapped(|monomial, ours| other.coefficient(monomial).min(ours).max(Rational::ZERO))
    }

    /// The terms of this less the other, in order.
    pub(crate) fn differences<'a>(
        &'a self,
        other: &'a Self,
    ) -> impl Iterator<Item = (&'a Monomial, Rational)> {
        let (mut ours, mut theirs) = (self.terms.iter().peekable(), other.terms.iter().peekable());
        let next = move || {
            let least = ours.peek().into_iter().chain(theirs.peek()).map(|(monomial, _)| monomial).min()?;
            let [ours, theirs] = [&mut ours, &mut theirs]
                .map(|terms| terms.next_if(|term| term.0 == *least).map_or(Rational::ZERO, |term| term.1));
            Some((least, ours - theirs))
        };
        std::iter::from_fn(next).filter(|(_, it)| *it != Rational::ZERO)
    }

    /// Puts a polynomial in the place of one atom.
    pub(crate) fn replacing(&self, atom: AtomId, value: &Self) -> Self {
        let mut result = Self::ZERO;
        for (monomial, coefficient) in &self.terms {
            let rest: Monomial = monomial.iter().copied().filter(|other| *other != atom).collect();
            let power = (rest.len()..monomial.len()).fold(Self::from(1), |power, _| &power * value);
            result.add_multiple(&power, &rest, *coefficient);
        }
        result
    }

    fn position(&self, monomial: &[AtomId]) -> Result<usize, usize> {
        self.terms.binary_search_by(|(ours, _)| ours.iter().cmp(monomial))
    }
}

/// A derived one would copy each monomial atom by atom.
impl Clone for Polynomial {
    fn clone(&self) -> Self {
        Self {
            terms: self.terms.iter().map(|(monomial, it)| (Monomial::from_slice(monomial), *it)).collect(),
        }
    }
}

impl From<Rational> for Polynomial {
    fn from(constant: Rational) -> Self {
        Self::term(Monomial::new(), constant)
    }
}

impl From<u64> for Polynomial {
    fn from(constant: u64) -> Self {
        Rational::from(constant).into()
    }
}

impl From<AtomId> for Polynomial {
    fn from(atom: AtomId) -> Self {
        Self::term(smallvec![atom], Rational::ONE)
    }
}

impl AddAssign<&Self> for Polynomial {
    fn add_assign(&mut self, other: &Self) {
        self.add_multiple(other, &[], Rational::ONE);
    }
}

impl Add<&Self> for Polynomial {
    type Output = Self;

    fn add(mut self, other: &Self) -> Self {
        self += other;
        self
    }
}

impl Add<u64> for Polynomial {
    type Output = Self;

    fn add(mut self, constant: u64) -> Self {
        self.add_term(&[], constant.into());
        self
    }
}

impl Sub<&Self> for Polynomial {
    type Output = Self;

    fn sub(mut self, other: &Self) -> Self {
        self.add_multiple(other, &[], -Rational::ONE);
        self
    }
}

impl Mul for &Polynomial {
    type Output = Polynomial;

    fn mul(self, other: Self) -> Polynomial {
        let mut product = Polynomial::ZERO;
        self.terms.iter().for_each(|(monomial, scale)| product.add_multiple(other, monomial, *scale));
        product
    }
}
