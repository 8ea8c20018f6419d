//! Writes the solver's polynomials in the names and measures that a reader sees.

use std::sync::Arc;

use telomare_bound::{Coefficient, Each, Factor, Measure, Operation, PathStep, Quantity, Sum};

use super::Labels;
use super::parts::Topic;
use crate::Signature;
use crate::algebra::{Algebra, Atom, AtomId, Operator, Polynomial, Rational, Subject};
use crate::equations::Symbol;
use crate::extract::Input;
use crate::gauge::{Fold, Gauge};
use crate::path::{Links, Path, Side};

/// A coefficient of at least this is shown as a whole number.
const WHOLE_FROM: u64 = 100;

pub(super) struct Names<'a> {
    pub(super) algebra: &'a Algebra,
    pub(super) labels: &'a Labels,
    pub(super) signature: &'a Signature,
    /// By parameter of a polynomial: what it stands for.
    pub(super) topics: &'a [Topic],
}

impl Names<'_> {
    /// A count of pairs is written as half the size in cells, of which there are twice as many and one more.
    pub(super) fn sum(&self, bound: &Polynomial) -> Option<Sum> {
        let (mut named, mut constant, half) =
            (Sum::default(), bound.constant(), Rational::from(2).reciprocal());
        for (monomial, coefficient) in bound.terms().iter().filter(|(monomial, _)| !monomial.is_empty()) {
            let gauges =
                monomial.iter().filter_map(|atom| self.algebra.as_reading(*atom)).map(|(_, gauge)| gauge);
            let coefficient =
                gauges.clone().filter(|gauge| is_size(*gauge)).fold(*coefficient, |it, _| it * half);
            if monomial.len() == 1 && gauges.clone().any(|gauge| is_size(gauge) && gauge.inner().is_none()) {
                constant = (constant - coefficient).max(Rational::ZERO);
            }
            let factors = monomial.iter().map(|atom| self.quantity(*atom)).collect::<Option<Vec<_>>>()?;
            named.add_term(rounded_up(coefficient), factors);
        }
        Some(named + constant.parts().map_or(u64::MAX, |(above, below)| above.div_ceil(below)))
    }

    fn quantity(&self, atom: AtomId) -> Option<Quantity> {
        let of_call = |measure, index: u32| {
            Some(Factor::new(measure, self.signature.parameters[index as usize].name.clone()).into())
        };
        let test = self
            .algebra
            .as_zero_test(atom)
            .map(|(subject, path)| Atom::Reading(subject, Gauge::ZERO.at(path)));
        match test.unwrap_or_else(|| self.algebra.atom(atom)) {
            Atom::Reading(Subject::Parameter(index), gauge) => {
                let Each { path, measure } = each(gauge)?;
                let Topic { input, part } = &self.topics[index as usize];
                let path = part.iter().flat_map(|(_, start)| steps(*start)).chain(path).collect();
                let part = part.as_ref().map(|(name, start)| Arc::new((name.clone(), start.len() as usize)));
                Some(Factor { of: self.name(*input)?, path, measure, part }.into())
            }
            Atom::Symbol(Symbol::Steps(index)) => of_call(Measure::Steps, index),
            Atom::Symbol(Symbol::Scratch(index)) => of_call(Measure::Cells, index),
            Atom::Symbol(Symbol::Result(index)) => of_call(Measure::Result, index),
            Atom::Apply(operator, operands) => {
                let operation = match operator {
                    Operator::Max => Operation::Max,
                    Operator::Min => Operation::Min,
                    Operator::Minus => Operation::Minus,
                    Operator::Digits => Operation::Digits,
                    Operator::Root => Operation::Root,
                    Operator::Geometric => Operation::Geometric,
                    Operator::Quotient | Operator::Remainder => return None,
                };
                let mut sums =
                    operands.iter().map(|operand| self.sum(operand)).collect::<Option<Vec<_>>>()?;
                // What is subtracted may not be rounded up.
                if operation == Operation::Minus
                    && operands[1].terms().iter().any(|(_, it)| *it != it.floor().into())
                {
                    sums[1] = Sum::default();
                }
                if matches!(operation, Operation::Max | Operation::Min) {
                    sums.sort_by_key(|sum| (sum.terms().is_empty(), sum.clone()));
                }
                let second = sums.pop()?;
                let computed =
                    |second, first| Sum::atom(Quantity::Computed(operation, Arc::new([first, second])));
                Some(sums.into_iter().rev().fold(second, computed).terms()[0].factors[0].clone())
            }
            Atom::Reading(..) | Atom::Symbol(Symbol::Cap(_)) => None,
        }
    }

    /// None for a parameter from further out that one of the definition's own hides.
    fn name(&self, input: Input) -> Option<Arc<str>> {
        let parameters = &self.signature.parameters;
        match input {
            Input::Argument(index) => Some(parameters[index as usize].name.clone()),
            Input::Checked(_) => None,
            Input::Enclosing(lambda) => self
                .labels
                .parameters
                .get(&lambda)
                .filter(|name| parameters.iter().all(|own| own.name != **name))
                .filter(|name| self.topics.iter().flat_map(|it| &it.part).all(|(own, _)| own != *name))
                .cloned(),
        }
    }
}

fn rounded_up(coefficient: Rational) -> Coefficient {
    let (above, below) = coefficient.parts().unwrap_or((u64::MAX, 1));
    if above / below < WHOLE_FROM {
        Coefficient::at_least(above, below)
    } else {
        above.div_ceil(below).into()
    }
}

fn is_size(gauge: Gauge) -> bool {
    gauge.inner().map_or(gauge.at(Path::EMPTY) == Gauge::PAIRS, is_size)
}

fn each(gauge: Gauge) -> Option<Each> {
    let mut path = steps(gauge.path());
    let follows = || gauge.links().paths().map(steps).collect();
    let measure = match (gauge.fold(), gauge.links(), gauge.inner().map(each)) {
        (Fold::Count, Links::LEFT, _) => Measure::Value,
        (Fold::Count, Links::RIGHT, _) => Measure::Length,
        (Fold::Count, Links::BOTH, _) => Measure::Size,
        (Fold::Count, ..) => Measure::Nodes(follows()),
        (Fold::Depth, ..) => Measure::Depth(follows()),
        (Fold::Zero, ..) => Measure::Zero,
        // No more than one node is the largest.
        (Fold::Largest, ..) if gauge.tests_zeros() => return each(gauge.folding(Fold::Total)),
        (Fold::Largest, Links::RIGHT, Some(Some(inner))) if inner.path.first() == Some(&PathStep::Left) => {
            path.extend([PathStep::Element].iter().chain(&inner.path[1..]));
            inner.measure
        }
        (Fold::Largest, _, inner) => Measure::Largest(follows(), Arc::new(inner??)),
        (Fold::Total, _, inner) => Measure::Total(follows(), Arc::new(inner??)),
        (Fold::Fields | Fold::Rounds, ..) => return None,
    };
    Some(Each { path, measure })
}

fn steps(path: Path) -> Vec<PathStep> {
    path.steps().map(|side| if side == Side::Left { PathStep::Left } else { PathStep::Right }).collect()
}
