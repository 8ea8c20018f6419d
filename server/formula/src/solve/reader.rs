//! Upper bounds on the values of one case of a round.
//!
//! They are polynomials in readings of the round's parameters. A reading of a recursive call's result stays
//! as it is until it is settled, and so does one of a tuple that several recursive calls share out.

use super::arithmetic::skipping;
use super::case::Spot;
use super::drains::measure_by_rounds;
use super::failures::{aborts_on_zero, tests_zeros};
use super::instance::{Loop, Scene, callee};
use super::rejoined;
use super::results::result;
use super::rounds::rounds;
use super::sharing::open_reading;
use super::unfold::{refold, unfold};
use crate::algebra::{
    Algebra, Atom, AtomId, MAX_MEMBERS, Operator, Polynomial, Rational, Subject, apply, cancel_divisors,
    dropping, is_zero, max_of_at_most, min, minus, quotient,
};
use crate::equations::{Call, Value, ValueId};
use crate::gauge::{Fold, Gauge};
use crate::path::{Links, Side};
use crate::stop::{Progress, Reason, Stop};

/// The fuel that a new measure of a value costs.
const MEASURE_FUEL: u64 = 8;

#[derive(Clone, Copy)]
pub(super) struct Reader<'a> {
    pub(super) within: Loop<'a>,
    pub(super) scene: &'a Scene,
}

impl<'a> Reader<'a> {
    pub(super) fn algebra(self) -> &'a Algebra {
        self.within.algebra()
    }

    pub(super) fn measure(self, mut value: ValueId, mut gauge: Gauge) -> Progress<Polynomial> {
        let (routine, case) = (self.within.routine(), &self.scene.case);
        if gauge.fold() == Fold::Zero {
            let test = |spot: Spot| match (case.is_pair(spot), routine[spot.root]) {
                (Some(is_pair), _) => Some(u64::from(!is_pair).into()),
                (_, Value::Parameter(index)) => {
                    Some(is_zero(self.algebra(), Subject::Parameter(index), spot.path))
                }
                _ => None,
            };
            return Ok(case.follow(value, gauge.path()).and_then(test).unwrap_or_else(|| 1.into()));
        }
        loop {
            match (routine[value], gauge.path().split_first()) {
                (Value::Part(whole, side), _) => {
                    (value, gauge) = (whole, gauge.under(side).ok_or(Reason::TooComplex)?)
                }
                (Value::Pair(left, right), Some((side, rest))) => {
                    (value, gauge) = (if side == Side::Left { left } else { right }, gauge.at(rest));
                }
                (Value::Choice { condition, then, otherwise }, _) => {
                    match case.is_pair(case.locate(condition)) {
                        Some(taken) => value = if taken { then } else { otherwise },
                        None => break,
                    }
                }
                _ => break,
            }
        }
        match routine[value] {
            Value::Number(number) => Ok(gauge.of_number(number).into()),
            Value::Byte => Ok(gauge.of_number(u8::MAX.into()).into()),
            Value::Opaque(reason) => Err(reason.into()),
            _ if case.is_pair(Spot { root: value, path: gauge.path() }) == Some(false) => {
                Ok(Polynomial::ZERO)
            }
            Value::Parameter(index) => {
                let assumed =
                    is_value(gauge).then(|| self.scene.exact.assumed(self.algebra(), index, gauge.path()));
                Ok(assumed
                    .flatten()
                    .unwrap_or_else(|| self.algebra().reading(Subject::Parameter(index), gauge)))
            }
            _ => self.scene.measures.get((value, gauge), || self.measure_anew(value, gauge)),
        }
    }

    /// A measure of what the round gives back.
    pub(super) fn result(self, gauge: Gauge) -> Progress<Polynomial> {
        self.measure(self.within.routine().result.ok_or(Reason::BrokenSource)?, gauge)
    }

    fn measure_anew(self, value: ValueId, gauge: Gauge) -> Progress<Polynomial> {
        self.within.solver.spend(MEASURE_FUEL)?;
        let (routine, algebra) = (self.within.routine(), self.algebra());
        // Labels that only change places must not be added up, or a loop would seem to multiply them.
        let members = if gauge.fold() == Fold::Largest { 3 * MAX_MEMBERS } else { MAX_MEMBERS };
        let max = |parts: Vec<Polynomial>| max_of_at_most(algebra, parts, members);
        match routine[value] {
            Value::Choice { condition, then, otherwise } => {
                let then = self.given(condition, self.measure(then, gauge)?);
                Ok(max(vec![then, self.measure(otherwise, gauge)?]))
            }
            Value::Result(index) => {
                let call = &routine.calls[index as usize];
                if call.callee.is_none() {
                    return Ok(algebra.reading(Subject::Value(value), gauge));
                }
                match measure_by_rounds(self, call, gauge)? {
                    Some(bound) => Ok(bound),
                    None => open_reading(self, call, gauge)?.map_or_else(|| self.of_call(call, gauge), Ok),
                }
            }
            _ => gauge_on_pair(gauge, max, |part| self.measure(value, part)),
        }
    }

    /// A bound from the arm in which the condition is a pair, with the pairs that this implies put back.
    pub(super) fn given(self, condition: ValueId, bound: Polynomial) -> Polynomial {
        let case = &self.scene.case;
        if bound.as_constant().is_some() {
            return bound;
        }
        let known = case.implications(case.locate(condition), true).unwrap_or_default();
        refold(self, bound, &known)
    }

    /// Runs some work on the loop that a call runs.
    pub(super) fn in_callee<T>(self, call: &Call, work: impl FnOnce(Loop) -> Progress<T>) -> Progress<T> {
        let Some(routine) = &call.callee else { return work(self.within) };
        let instance = callee(self, call, routine)?;
        work(Loop { instance: &instance, ..self.within })
    }

    /// A measure of a call's result, by the callee's solved bound.
    pub(super) fn of_call(self, call: &Call, gauge: Gauge) -> Progress<Polynomial> {
        let (algebra, Scene { case, exact, .. }) = (self.algebra(), self.scene);
        if gauge == Gauge::ROUNDS {
            return self.instantiate(self.in_callee(call, rounds)?.most(), call);
        }
        if let Some(exact) =
            is_value(gauge).then(|| exact.of_call(algebra, case, call, gauge.path())).flatten()
        {
            let division = exact.as_atom().and_then(|atom| algebra.operands(atom, Operator::Remainder));
            let bound = self.raise_exact(&exact);
            // A remainder is below its divisor too, which is better than a dividend that has grown.
            let has_grown = || bound.as_ref().is_ok_and(|it| it.degree() > 0 && it.as_atom().is_none());
            return match division.filter(|it| has_grown() && aborts_on_zero(self, call.result, &it[1])) {
                Some(it) => Ok(algebra.lightest([bound?, self.raise_exact(&it[1])?]).unwrap_or_default()),
                None => bound,
            };
        }
        if let Some([list, count]) = call.callee.as_deref().and_then(skipping)
            && gauge.trimmed() == Gauge::LENGTH
        {
            let count = exact.of(algebra, case, case.locate(call.arguments[count]));
            let whole = self.measure(call.arguments[list], Gauge::LENGTH)?;
            let rest = less_exact(algebra, whole, &(count.clone() + u64::from(gauge.path().len())));
            return if least(algebra, &count) == count { Ok(rest) } else { unfold(self, &rest) };
        }
        let (closed, solved) = self.in_callee(call, |callee| {
            let shape = (callee.instance.width > 0).then(|| callee.shape()).transpose()?;
            let closed = shape.map_or(gauge, |shape| shape.closed(shape.result, gauge));
            Ok((closed, result(callee, closed)?))
        })?;
        let bound = rejoined::instantiate(self, &solved, call)?;
        // `length(x.right) = length(x) ∸ 1`, and so for any chain.
        if let Some(skipped) = gauge.path().strip_prefix(closed.path()).filter(|path| !path.is_empty())
            && closed == gauge.at(closed.path())
            && gauge.is_chain()
        {
            let skipped = u64::from(skipped.len()).into();
            let fewer = unfold(self, &bound)? - &skipped;
            let is_open =
                algebra.mentions(&bound, &|atom| matches!(atom, Atom::Reading(Subject::Value(_), _)));
            return Ok(match fewer.is_natural() {
                true => fewer,
                false if is_open && self.within.instance.width > 1 => minus(algebra, &bound, &skipped),
                false => bound,
            });
        }
        Ok(bound)
    }

    /// A bound in the callee's parameters, as one in this round's. Of a minimum in another
    /// routine's bound, the lightest member is taken, unless only a caller can tell which is less.
    pub(super) fn instantiate(self, bound: &Polynomial, call: &Call) -> Progress<Polynomial> {
        let algebra = self.algebra();
        let inner = |operand: &Polynomial| self.instantiate(operand, call);
        algebra.substitute(bound, |atom| {
            Ok(Some(match algebra.atom(atom) {
                Atom::Reading(Subject::Parameter(index), gauge) => {
                    self.argument(call, call.arguments[index as usize], gauge)?
                }
                Atom::Reading(Subject::Value(_), _) => return Err(Stop::Circular),
                Atom::Symbol(_) => return Ok(None),
                Atom::Apply(Operator::Minus, operands) => {
                    less_exact(algebra, inner(&operands[0])?, &self.exact_at_arguments(&operands[1], call)?)
                }
                Atom::Apply(Operator::Quotient, operands) => {
                    let divisor = least(algebra, &self.exact_at_arguments(&operands[1], call)?);
                    // The loop ran, so its divisor was not zero, but a lower bound on that may be.
                    let spot = self.number_at(operands[1].as_atom(), call);
                    let is_exact = spot
                        .is_some_and(|spot| self.scene.exact.of(algebra, &self.scene.case, spot) == divisor);
                    divided(algebra, &inner(&operands[0])?, &divisor, is_exact)
                }
                Atom::Apply(Operator::Max, tests)
                    if self.within.instance.width > 0 && tests_zeros(algebra, atom) =>
                {
                    inner(&tests.iter().fold(Polynomial::ZERO, |sum, test| sum + test))?
                }
                Atom::Apply(Operator::Min, members) if call.callee.is_some() => {
                    let bounds: Vec<_> = members.iter().map(inner).collect();
                    let found = Vec::from_iter(bounds.iter().flatten().cloned());
                    let is_given = |it: &Polynomial| {
                        let reading = it.as_atom().and_then(|atom| algebra.as_reading(atom));
                        matches!(reading, Some((Subject::Parameter(_), gauge)) if gauge.is_chain())
                    };
                    match found.len() > 1 && self.within.instance.width == 0 && found.iter().all(is_given) {
                        true => min(algebra, found),
                        false => algebra.lightest(found).map_or_else(|| bounds[0].clone(), Ok)?,
                    }
                }
                Atom::Apply(operator, operands) => {
                    self.within.solver.multiplied.update(|so_far| so_far || operator == Operator::Geometric);
                    apply(algebra, operator, operands.iter().map(inner).collect::<Progress<_>>()?)
                }
            }))
        })
    }

    /// The total of a few items is better bounded by their largest than by the total of a longer list.
    fn argument(self, call: &Call, value: ValueId, gauge: Gauge) -> Progress<Polynomial> {
        let is_made =
            || !matches!(self.within.routine()[self.scene.case.locate(value).root], Value::Parameter(_));
        if let Some(total) = gauge.regardless_of_position().filter(|_| call.callee.is_some() && is_made()) {
            return in_any_order(self.algebra(), total, |gauge| self.measure(value, gauge));
        }
        let bound = self.measure(value, gauge)?;
        if gauge.fold() == Fold::Total
            && bound.as_constant().is_none()
            && let Some(count) =
                self.measure(value, Gauge::count(gauge.links()).at(gauge.path()))?.as_constant()
        {
            let by_largest = self.measure(value, gauge.folding(Fold::Largest))?.scaled(count);
            return Ok(self.algebra().lightest([bound, by_largest]).unwrap_or_default());
        }
        Ok(bound)
    }

    /// No more than the bound, in exact values. Only a number's value is ever subtracted.
    pub(super) fn exact_at_arguments(self, bound: &Polynomial, call: &Call) -> Progress<Polynomial> {
        let (algebra, case) = (self.algebra(), &self.scene.case);
        algebra.substitute(bound, |atom| {
            let spot = self.number_at(Some(atom), call);
            Ok(Some(spot.map(|spot| self.scene.exact.of(algebra, case, spot)).unwrap_or_default()))
        })
    }

    /// What a call passes for an atom that is the value of a part of a parameter.
    pub(super) fn number_at(self, atom: Option<AtomId>, call: &Call) -> Option<Spot> {
        let (Subject::Parameter(index), gauge) = self.algebra().as_reading(atom?)? else { return None };
        self.scene.case.follow(call.arguments[index as usize], gauge.path()).filter(|_| is_value(gauge))
    }

    /// An upper bound on an exact value.
    fn raise_exact(self, exact: &Polynomial) -> Progress<Polynomial> {
        let algebra = self.algebra();
        algebra.substitute(&cancel_divisors(algebra, exact), |atom| {
            let (operator, operands) = match algebra.atom(atom) {
                Atom::Reading(Subject::Value(value), gauge) => return self.measure(value, gauge).map(Some),
                Atom::Apply(operator, operands) => (operator, operands),
                _ => return Ok(None),
            };
            let (first, second) = (self.raise_exact(&operands[0]), least(algebra, &operands[1]));
            Ok(Some(match operator {
                // A quotient is left bare, to cancel against its divisor.
                Operator::Minus
                    if operands[0].atoms().any(|it| algebra.operands(it, Operator::Quotient).is_some()) =>
                {
                    first?
                }
                Operator::Minus => minus(algebra, &first?, &second),
                Operator::Quotient => divided(algebra, &first?, &second, second == operands[1]),
                // A remainder is below a divisor that is not zero, and never above the dividend.
                _ if unfold(self, &second)?.constant() < Rational::ONE => first?,
                _ => {
                    let below = unfold(self, &self.raise_exact(&operands[1])?)? - &1.into();
                    let constant = first.clone().ok().filter(|first| first.as_constant().is_some());
                    algebra
                        .lightest(constant.into_iter().chain(below.is_natural().then_some(below)))
                        .map_or(first, Ok)?
                }
            }))
        })
    }

    /// Puts its solved bound in the place of each reading of a recursive call's result, but for those with
    /// the `open` gauges, which are being solved.
    pub(super) fn settle_shared(self, bound: &Polynomial, open: &[Gauge]) -> Progress<Polynomial> {
        self.settle_with(bound, open, true)
    }

    /// Leaves only readings of parameters.
    pub(super) fn settle(self, bound: &Polynomial) -> Progress<Polynomial> {
        self.settle_with(bound, &[], false)
    }

    fn settle_with(self, bound: &Polynomial, open: &[Gauge], keeps_shared: bool) -> Progress<Polynomial> {
        let algebra = self.algebra();
        let settled = algebra.raise(bound, &mut |subject, gauge| {
            let Subject::Value(value) = subject else { return Ok(None) };
            let call = self.within.routine().call_of(value).ok_or(Stop::Circular)?;
            if call.callee.is_some() && keeps_shared {
                return Ok(None);
            }
            if call.callee.is_none() && !open.is_empty() {
                let shape = self.within.shape()?;
                let closed = shape.closed(shape.result, gauge);
                if open.contains(&closed) {
                    return Ok(Some(algebra.reading(subject, closed)));
                }
            }
            self.settle_with(&self.of_call(call, gauge)?, open, keeps_shared).map(Some)
        })?;
        // Outside loops a quotient is kept, since it may cancel against a cap.
        if self.within.instance.width == 0 {
            Ok(cancel_divisors(algebra, &settled))
        } else {
            dropping(algebra, &settled, Operator::Quotient)
        }
    }
}

/// At least a total's sum by position, which few loops are seen to keep.
pub(super) fn in_any_order(
    algebra: &Algebra,
    total: Gauge,
    read: impl Fn(Gauge) -> Progress<Polynomial>,
) -> Progress<Polynomial> {
    let count = read(Gauge::LENGTH.at(total.path()))?;
    let before =
        if count.as_constant().is_some() { minus(algebra, &count, &1.into()) } else { count.clone() };
    let positions = algebra.times(&count, &before)?.scaled(Rational::from(2).reciprocal());
    algebra.times(&positions, &read(total.folding(Fold::Largest))?)
}

/// At least the quotient by a divisor that is not zero, and is at least `divisor`, or exactly that.
fn divided(algebra: &Algebra, dividend: &Polynomial, divisor: &Polynomial, is_exact: bool) -> Polynomial {
    match divisor.as_atom().filter(|_| is_exact) {
        Some(_) => quotient(algebra, dividend, divisor),
        None => dividend.scaled(divisor.constant().max(Rational::ONE).reciprocal()),
    }
}

pub(super) fn is_value(gauge: Gauge) -> bool {
    gauge.fold() == Fold::Count && gauge.links() == Links::LEFT
}

/// The terms of an exact value that have only readings of parameters. The others are at least zero.
pub(super) fn least(algebra: &Algebra, exact: &Polynomial) -> Polynomial {
    let is_plain = |atom: &_| matches!(algebra.as_reading(*atom), Some((Subject::Parameter(_), _)));
    exact.filter(|monomial, _| monomial.iter().all(is_plain))
}

/// At least `from ∸ exact`. A quotient by a constant counts too, as `⌊a / k⌋ ≥ a / k − (k − 1) / k`.
fn less_exact(algebra: &Algebra, mut from: Polynomial, exact: &Polynomial) -> Polynomial {
    let mut amount = least(algebra, exact);
    for (monomial, times) in exact.terms() {
        if let [atom] = monomial[..]
            && let Some(division) = algebra.operands(atom, Operator::Quotient)
            && let Some(divisor) = division[1].as_constant().filter(|it| it.is_positive())
            && least(algebra, &division[0]) == division[0]
        {
            amount.add_multiple(&division[0], &[], *times * divisor.reciprocal());
            from.add_term(&[], *times * (Rational::ONE - divisor.reciprocal()));
        }
    }
    minus(algebra, &from, &amount)
}

/// What a gauge with an empty path reads on a pair, given what gauges read on that pair's parts.
pub(crate) fn gauge_on_pair(
    gauge: Gauge,
    max: impl Fn(Vec<Polynomial>) -> Polynomial,
    read: impl Fn(Gauge) -> Progress<Polynomial>,
) -> Progress<Polynomial> {
    let next = |link| match (gauge.fold(), gauge.inner()) {
        (Fold::Fields, Some(inner)) => read(inner.behind(link).ok_or(Reason::TooComplex)?),
        _ => read(gauge.at(link)),
    };
    let below = gauge.links().paths().map(next).collect::<Progress<Vec<_>>>()?;
    let here = match gauge.inner() {
        _ if gauge.fold() == Fold::Fields => Polynomial::ZERO,
        Some(inner) => read(inner)?,
        None => 1.into(),
    };
    Ok(match gauge.fold() {
        Fold::Largest => max([below, vec![here]].concat()),
        Fold::Depth => max(below) + &here,
        Fold::Zero | Fold::Rounds => Polynomial::ZERO,
        Fold::Count | Fold::Total | Fold::Fields => below.iter().fold(here, |sum, next| sum + next),
    })
}
