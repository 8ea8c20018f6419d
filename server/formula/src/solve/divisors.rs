//! What a loop divides by, or counts in. Whether it ends, how soon, and whether it can abort depend on what its caller
//! knows of those numbers.

use super::arithmetic::{Exact, Place, skipping};
use super::case::{Case, Spot};
use crate::algebra::Algebra;
use crate::equations::{Call, Routine, Value, ValueId};
use crate::path::{Links, Path};

/// A place that a routine, or one that it calls, subtracts or adds round after round.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Divisor {
    pub(super) place: Place,
    course: Course,
}

/// How a divisor changes from one round to the next.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Course {
    Fixed,
    /// It is never zero after the first round, as a counter is not.
    Positive,
    /// It is each item of a list in turn.
    Items,
}

/// What a caller knows of a divisor in every round.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Known {
    Nothing,
    Positive,
    Exactly(u64),
}

impl Divisor {
    /// None if the first round says nothing of the later ones.
    pub(super) fn at(case: &Case, place: Place) -> Option<Self> {
        let is_tail = |list: Place, spot: Spot| {
            case.routine()[spot.root] == Value::Parameter(list.parameter)
                && spot.path.strip_prefix(list.path).is_some_and(|rest| Links::RIGHT.spell(rest))
        };
        let is_positive = |spot: Spot| case.is_pair(spot) == Some(true) || is_at(case, spot, place);
        let stays_positive = |spot: Spot| match case.growth(spot) {
            Some((operands, true)) => operands.into_iter().any(is_positive),
            Some((operands, false)) => operands.into_iter().all(is_positive),
            None => is_positive(spot),
        };
        let course = if is_fixed(case, place) {
            Course::Fixed
        } else if always_passes(case, place, stays_positive) {
            Course::Positive
        } else {
            let list = Place { path: place.path.strip_suffix(Path::LEFT)?, ..place };
            always_passes(case, list, |spot| is_tail(list, spot)).then_some(Course::Items)?
        };
        Some(Self { place, course })
    }

    /// The list whose items it is, if it is such.
    pub(super) fn list(self) -> Option<Place> {
        let path = self.place.path.strip_suffix(Path::LEFT).filter(|_| self.course == Course::Items)?;
        Some(Place { path, ..self.place })
    }

    pub(super) fn known(self, algebra: &Algebra, case: &Case, exact: &Exact, call: &Call) -> Known {
        let positive = |is_positive| if is_positive { Known::Positive } else { Known::Nothing };
        let Some(spot) = passed(case, call, self.list().unwrap_or(self.place)) else { return Known::Nothing };
        if self.course == Course::Items {
            let source = case.routine().call_of(spot.root).filter(|_| spot.path.is_empty());
            let first =
                source.and_then(|it| Some(case.locate(it.arguments[first_item(it.callee.as_deref()?)?])));
            return positive(first.is_some_and(|first| case.is_pair(first) == Some(true)));
        }
        let value = exact.of(algebra, case, spot);
        match value.as_constant().map(|value| value.floor()) {
            Some(value @ 1..) if self.course == Course::Fixed => Known::Exactly(value),
            _ => positive(value.constant().floor() > 0 || case.is_pair_at(call.guard, spot)),
        }
    }
}

/// What the recursive calls subtract from their arguments, or skip in them.
pub(super) fn subtracted(case: &Case) -> Vec<Spot> {
    let routine = case.routine();
    let fields = |&argument: &ValueId| match routine[argument] {
        Value::Pair(left, right) => [left, right],
        _ => [argument; 2],
    };
    let skipped = |field| {
        let call = routine.call_of(field)?;
        Some(case.locate(call.arguments[skipping(call.callee.as_deref()?)?[1]]))
    };
    let amount = |field| case.difference(field).map(|[_, amount]| amount).or_else(|| skipped(field));
    routine.recursive_calls().flat_map(|call| &call.arguments).flat_map(fields).filter_map(amount).collect()
}

/// What the recursive calls add to a counter that the loop compares, or multiply it by, and the counter itself.
pub(super) fn strides(case: &Case) -> Vec<Spot> {
    let routine = case.routine();
    let compared = routine.calls.iter().filter_map(|call| case.difference(call.result)).flatten();
    let next = |counter: Spot| {
        let Value::Parameter(parameter) = routine[counter.root] else { return None };
        case.growth(passed(case, routine.only_recursive_call()?, Place { parameter, path: counter.path })?)
    };
    compared.filter_map(next).flat_map(|(operands, _)| operands).collect()
}

/// The parameter that is the first item, if the routine makes a list whose later items are all pairs, as
/// `range` does.
fn first_item(routine: &Routine) -> Option<usize> {
    let call = routine.only_recursive_call()?;
    let Value::Choice { then, otherwise, .. } = routine[routine.result?] else { return None };
    let Value::Pair(item, rest) = routine[then] else { return None };
    let Value::Parameter(first) = routine[item] else { return None };
    let counts_up = matches!(routine[call.arguments[first as usize]], Value::Pair(..));
    (counts_up && rest == call.result && routine[otherwise] == Value::Number(0)).then_some(first as usize)
}

pub(super) fn passed(case: &Case, call: &Call, place: Place) -> Option<Spot> {
    case.follow(call.arguments[place.parameter as usize], place.path)
}

/// Whether every recursive call passes it on unchanged.
pub(super) fn is_fixed(case: &Case, place: Place) -> bool {
    always_passes(case, place, |spot| is_at(case, spot, place))
}

fn is_at(case: &Case, spot: Spot, place: Place) -> bool {
    case.routine()[spot.root] == Value::Parameter(place.parameter) && spot.path == place.path
}

fn always_passes(case: &Case, place: Place, test: impl Fn(Spot) -> bool) -> bool {
    case.routine().recursive_calls().all(|call| passed(case, call, place).is_some_and(&test))
}
