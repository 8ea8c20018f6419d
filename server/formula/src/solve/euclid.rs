//! Loops that go from `(x, y)` to `(y, x mod y)`.
//!
//! From the second round on `y < x`, so each number is at least the next two together. The first round may only
//! swap them, which is why no induction sees this.

use super::highest::is_fixed;
use super::induction::Condition;
use super::instance::Loop;
use super::reader::Reader;
use super::rounds::calls;
use super::unfold::unfold;
use crate::algebra::{Algebra, AtomId, Monomial, Operator, Polynomial, digits, dominates};
use crate::equations::Call;
use crate::stop::Progress;

/// The values of two parts of the parameters.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Euclid {
    x: AtomId,
    y: AtomId,
}

impl Euclid {
    /// `y` is a measure that is not zero when the loop recurs.
    pub(super) fn of(it: Loop, y: AtomId) -> Option<Self> {
        let at_call = |(reader, call): (Reader, &Call)| {
            let division = it.algebra().operands(passed(reader, call, y)?, Operator::Remainder)?;
            let x = division[0].as_atom().filter(|_| division[1].as_atom() == Some(y))?;
            (passed(reader, call, x)? == y).then_some(Self { x, y })
        };
        let mut found = calls(it).into_iter().map(at_call);
        found.next()?.filter(|first| it.instance.width == 1 && found.all(|other| other == Some(*first)))
    }

    /// Two rounds halve `y`.
    pub(super) fn rounds(self, algebra: &Algebra) -> Polynomial {
        digits(algebra, &self.y.into(), &2.into()).scaled(2.into())
    }

    /// Takes the terms that grow with the two numbers alone out of the conditions, and gives their sum over the
    /// rounds. After the first round, the `x` add up to at most three times its `y`, and the `y` to twice that `y`.
    pub(super) fn take_terms(self, it: Loop, conditions: &mut [Condition]) -> Progress<Polynomial> {
        let (algebra, mut total) = (it.algebra(), Polynomial::ZERO);
        let number =
            |atom: AtomId| [self.y, self.x].into_iter().find(|number| dominates(algebra, *number, atom));
        for Condition { reader, rest, .. } in conditions.iter_mut().filter(|it| !it.uses.is_empty()) {
            // The value of the pair `(x, y)` is `x + 1`.
            *rest = algebra.substitute(rest, |it| {
                number(it).is_none().then(|| unfold(*reader, &it.into())).transpose()
            })?;
            for (monomial, coefficient) in rest.clone().terms() {
                let (numbers, others): (Monomial, Monomial) =
                    monomial.iter().copied().partition(|it| number(*it).is_some());
                if numbers.is_empty() || !is_fixed(it, &Polynomial::term(others.clone(), 1.into())) {
                    continue;
                }
                let times = if numbers.iter().any(|it| number(*it) == Some(self.y)) { 2 } else { 3 };
                let later = Polynomial::term(numbers.iter().map(|_| self.y).collect(), times.into());
                total.add_multiple(&later, &others, *coefficient);
                total.add_term(monomial, *coefficient);
                rest.add_term(monomial, -*coefficient);
            }
        }
        Ok(total)
    }
}

/// Exactly what the call passes for a number, if that is one atom.
fn passed(reader: Reader, call: &Call, number: AtomId) -> Option<AtomId> {
    reader
        .scene
        .exact
        .of(reader.algebra(), &reader.scene.case, reader.number_at(Some(number), call)?)
        .as_atom()
}
