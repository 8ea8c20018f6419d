//! Bounds while they are being found: polynomials over atoms, each of which is at least zero.

mod operations;
mod order;
mod polynomial;
mod rational;

pub(crate) use operations::{
    MAX_MEMBERS, alternatives, apply, cancel_divisors, digits, dropping, dropping_differences,
    dropping_those, exact_max, geometric, is_whole, is_zero, max, max_of_at_most, min, minus, quotient,
    remainder, root,
};
pub(crate) use order::{covers, dominates, excess, join};
pub(crate) use polynomial::{Monomial, Polynomial, product, without};
pub(crate) use rational::Rational;

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use telomare_base::id;

use crate::equations::{Symbol, ValueId};
use crate::gauge::Gauge;
use crate::path::Path;
use crate::stop::{Progress, Reason};

/// Polynomials past these limits would never be read, and are slow to multiply.
const MAX_TERMS: usize = 1000;
const MAX_DEGREE: usize = 24;
/// Atoms share their operands, so one that is small here can be exponentially long when written out.
const MAX_WRITTEN: usize = 400;

id! {
    /// A place in an [`Algebra`]'s table. An atom's operands mention only lower ids.
    pub(crate) AtomId
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Atom {
    Reading(Subject, Gauge),
    Symbol(Symbol),
    Apply(Operator, Arc<[Polynomial]>),
}

impl Atom {
    pub(crate) fn is_geometric(&self) -> bool {
        matches!(self, Self::Apply(Operator::Geometric, _))
    }
}

/// A tree that a routine does not know.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Subject {
    Parameter(u32),
    Value(ValueId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Operator {
    Max,
    Min,
    /// `max(a − b, 0)`.
    Minus,
    /// `⌊a / b⌋`, or 0 if `b` is.
    Quotient,
    /// `a − b·⌊a / b⌋`.
    Remainder,
    /// The digits of `⌊a⌋` in the constant base `b`; 0 for 0.
    Digits,
    /// `⌊√⌊a⌋⌋`. Its `b` is 2.
    Root,
    /// `1 + b + … + bⁿ⁻¹`, for `n = ⌊a⌋`.
    Geometric,
}

impl Operator {
    /// How many of its first operands it never falls with. The base of `Digits` is a constant.
    pub(crate) fn rising_operands(self) -> usize {
        match self {
            Self::Max | Self::Min | Self::Geometric => usize::MAX,
            Self::Minus | Self::Quotient | Self::Digits | Self::Root => 1,
            Self::Remainder => 0,
        }
    }
}

/// The table of atoms. Each exists once, so equal polynomials have equal terms.
#[derive(Default)]
pub(crate) struct Algebra {
    atoms: RefCell<Vec<(Atom, f64)>>,
    /// By atom: how many atoms it has when its operands are written out.
    written: RefCell<Vec<usize>>,
    ids: RefCell<FxHashMap<Atom, AtomId>>,
    dominance: RefCell<FxHashMap<(AtomId, AtomId), bool>>,
    /// The terms handled since the solver last paid for them.
    pub(crate) work: Cell<u64>,
}

impl Algebra {
    pub(crate) fn id(&self, atom: Atom) -> AtomId {
        if let Some(id) = self.ids.borrow().get(&atom) {
            return *id;
        }
        let weight = self.weigh(&atom);
        let operands = if let Atom::Apply(_, operands) = &atom { &operands[..] } else { &[] };
        let mut written = self.written.borrow_mut();
        let inside = operands.iter().flat_map(Polynomial::atoms).map(|it| written[it.index()]);
        let length = inside.fold(1, usize::saturating_add);
        written.push(length);
        let mut atoms = self.atoms.borrow_mut();
        atoms.push((atom.clone(), weight));
        *self.ids.borrow_mut().entry(atom).or_insert(AtomId::new(atoms.len() - 1))
    }

    pub(crate) fn atom(&self, id: AtomId) -> Atom {
        self.atoms.borrow()[id.index()].0.clone()
    }

    pub(crate) fn into_atoms(self) -> Vec<Atom> {
        self.atoms.into_inner().into_iter().map(|(atom, _)| atom).collect()
    }

    pub(crate) fn reading(&self, subject: Subject, gauge: Gauge) -> Polynomial {
        self.id(Atom::Reading(subject, gauge)).into()
    }

    pub(crate) fn as_reading(&self, id: AtomId) -> Option<(Subject, Gauge)> {
        if let Atom::Reading(subject, gauge) = self.atoms.borrow()[id.index()].0 {
            Some((subject, gauge))
        } else {
            None
        }
    }

    pub(crate) fn operands(&self, id: AtomId, wanted: Operator) -> Option<Arc<[Polynomial]>> {
        match &self.atoms.borrow()[id.index()].0 {
            Atom::Apply(operator, operands) if *operator == wanted => Some(operands.clone()),
            _ => None,
        }
    }

    /// The part that the atom asks about, if it is `[part = 0]`.
    pub(crate) fn as_zero_test(&self, id: AtomId) -> Option<(Subject, Path)> {
        let operands =
            self.operands(id, Operator::Minus).filter(|it| it[0].as_constant() == Some(Rational::ONE))?;
        let (subject, gauge) = self.as_reading(operands[1].as_atom()?)?;
        (gauge == Gauge::VALUE.at(gauge.path())).then_some((subject, gauge.path()))
    }

    /// Whether the test holds for some atom of the polynomial, or of an operand in it.
    pub(crate) fn mentions(&self, polynomial: &Polynomial, test: &impl Fn(&Atom) -> bool) -> bool {
        polynomial.atoms().any(|id| self.involves(id, test))
    }

    pub(crate) fn involves(&self, id: AtomId, test: &impl Fn(&Atom) -> bool) -> bool {
        self.any_within(id, &|id| test(&self.atoms.borrow()[id.index()].0))
    }

    /// The test must make no new atom.
    fn any_within(&self, id: AtomId, test: &(impl Fn(AtomId) -> bool + ?Sized)) -> bool {
        test(id)
            || matches!(&self.atoms.borrow()[id.index()].0, Atom::Apply(_, operands)
                if operands.iter().flat_map(Polynomial::atoms).any(|it| self.any_within(it, test)))
    }

    /// Every reading in the polynomial, or in an operand in it, once.
    pub(crate) fn readings(&self, polynomial: &Polynomial) -> Vec<(Subject, Gauge)> {
        let found = RefCell::new(Vec::new());
        self.mentions(polynomial, &|atom| {
            if let Atom::Reading(subject, gauge) = *atom
                && !found.borrow().contains(&(subject, gauge))
            {
                found.borrow_mut().push((subject, gauge));
            }
            false
        });
        found.into_inner()
    }

    /// Puts a polynomial in the place of each atom for which `replace` gives one.
    pub(crate) fn substitute(
        &self,
        polynomial: &Polynomial,
        mut replace: impl FnMut(AtomId) -> Progress<Option<Polynomial>>,
    ) -> Progress<Polynomial> {
        let mut known: SmallVec<[(AtomId, Option<Polynomial>); 8]> = SmallVec::new();
        for atom in polynomial.atoms() {
            if known.iter().all(|(other, _)| *other != atom) {
                known.push((atom, replace(atom)?));
            }
        }
        self.charge(polynomial.terms().len());
        if known.iter().all(|(_, value)| value.is_none()) {
            return Ok(polynomial.clone());
        }
        let mut total = Polynomial::ZERO;
        for (monomial, coefficient) in polynomial.terms() {
            let (mut kept, mut factors) = (Monomial::new(), SmallVec::<[&Polynomial; 4]>::new());
            for atom in monomial {
                match known.iter().find(|(other, _)| other == atom).and_then(|(_, value)| value.as_ref()) {
                    Some(value) => factors.push(value),
                    None => kept.push(*atom),
                }
            }
            match factors[..] {
                [] => total.add_term(&kept, *coefficient),
                [only] => total.add_multiple(only, &kept, *coefficient),
                [first, ref rest @ ..] => {
                    let whole =
                        rest.iter().try_fold(first.clone(), |whole, next| self.times(&whole, next))?;
                    total.add_multiple(&whole, &kept, *coefficient);
                }
            }
        }
        self.charge(total.terms().len());
        let is_long = total.atoms().any(|atom| self.written.borrow()[atom.index()] > MAX_WRITTEN);
        if is_long || total.terms().len() > MAX_TERMS { Err(Reason::TooComplex.into()) } else { Ok(total) }
    }

    /// The same for readings, inside operands too. Each must be replaced by something that is no less, and
    /// an operand that its operator may fall with is left as it is.
    pub(crate) fn raise(
        &self,
        polynomial: &Polynomial,
        replace: &mut dyn FnMut(Subject, Gauge) -> Progress<Option<Polynomial>>,
    ) -> Progress<Polynomial> {
        self.substitute(polynomial, |atom| match self.atom(atom) {
            Atom::Reading(subject, gauge) => replace(subject, gauge),
            Atom::Symbol(_) => Ok(None),
            Atom::Apply(operator, operands) => {
                let mut raised = operands.to_vec();
                for operand in raised.iter_mut().take(operator.rising_operands()) {
                    *operand = self.raise(operand, replace)?;
                }
                Ok((raised[..] != operands[..]).then(|| apply(self, operator, raised)))
            }
        })
    }

    pub(crate) fn times(&self, first: &Polynomial, second: &Polynomial) -> Progress<Polynomial> {
        let terms = first.terms().len() * second.terms().len();
        if terms > 4 * MAX_TERMS || first.degree() + second.degree() > MAX_DEGREE {
            return Err(Reason::TooComplex.into());
        }
        self.charge(terms);
        Ok(first * second)
    }

    /// Its figure on typical arguments, by which one of several sound bounds is chosen.
    pub(crate) fn weight(&self, polynomial: &Polynomial) -> f64 {
        polynomial.terms().iter().map(|(monomial, it)| it.as_f64() * self.weight_of(monomial)).sum()
    }

    pub(crate) fn weight_of(&self, monomial: &[AtomId]) -> f64 {
        let atoms = self.atoms.borrow();
        monomial.iter().map(|atom| atoms[atom.index()].1).product()
    }

    pub(crate) fn lightest(&self, bounds: impl IntoIterator<Item = Polynomial>) -> Option<Polynomial> {
        bounds.into_iter().min_by(|first, second| self.weight(first).total_cmp(&self.weight(second)))
    }

    fn weigh(&self, atom: &Atom) -> f64 {
        let (operator, operands) = match atom {
            Atom::Reading(_, gauge) => return gauge.weight(),
            Atom::Symbol(_) => return Gauge::VALUE.weight(),
            Atom::Apply(operator, operands) => (operator, operands),
        };
        let weights: SmallVec<[f64; 4]> = operands.iter().map(|operand| self.weight(operand)).collect();
        let (first, second) = (weights[0], weights[1]);
        match operator {
            Operator::Max => 1.1 * weights.iter().copied().fold(0.0, f64::max),
            Operator::Min => 0.9 * weights.iter().copied().fold(f64::MAX, f64::min),
            Operator::Minus if first <= 1.0 => Gauge::ZERO.weight(),
            Operator::Minus => (first - second).max(0.75 * first),
            Operator::Quotient => first / operands[1].constant().as_f64().max(1.1),
            Operator::Remainder => first.min(second),
            Operator::Digits => 1.0 + first.max(1.0).log(second),
            Operator::Root => first.sqrt(),
            // Far above a polynomial, yet small enough for floating point to compare.
            Operator::Geometric => 2.0 * first.max(1.0).powi(3),
        }
    }

    fn charge(&self, terms: usize) {
        self.work.set(self.work.get() + terms as u64);
    }
}
