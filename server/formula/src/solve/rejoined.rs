//! The parts of a list that was divided, put together again, as an insertion by `span` does.
//!
//! Taken alone, each part could be the whole, and a loop of such insertions would seem to double the list.

use telomare_base::with_stack;

use super::divisors::Known;
use super::instance::{Loop, instance};
use super::lockstep::product;
use super::reader::{Reader, gauge_on_pair};
use super::results::result;
use super::sharing::{Share, fields_with};
use crate::algebra::{Polynomial, Rational, Subject, max};
use crate::equations::{Call, SharedRoutine, Value, ValueId};
use crate::gauge::{Fold, Gauge};
use crate::path::{Links, Path};
use crate::stop::{Progress, Reason, optional};

/// A bound in the callee's parameters as one in this round's, with two shares of one whole bounded together
/// where that is lighter.
pub(super) fn instantiate(reader: Reader, bound: &Polynomial, call: &Call) -> Progress<Polynomial> {
    let apart = reader.instantiate(bound, call)?;
    let together = optional(together(reader, bound, call))?.flatten();
    Ok(reader.algebra().lightest(std::iter::once(apart).chain(together)).unwrap_or_default())
}

fn together(reader: Reader, bound: &Polynomial, call: &Call) -> Progress<Option<Polynomial>> {
    let algebra = reader.algebra();
    let (mut rest, mut open) = (bound.clone(), Polynomial::ZERO);
    for (subject, gauge, times) in sums(reader, bound) {
        let Subject::Parameter(index) = subject else { continue };
        rest = rest - &algebra.reading(subject, gauge).scaled(times);
        open.add_multiple(&up_to_calls(reader, call.arguments[index as usize], gauge)?, &[], times);
    }
    let as_share = |(subject, gauge, times)| match subject {
        Subject::Value(value) => Some(((value, gauge), times)),
        Subject::Parameter(_) => None,
    };
    let shares: Vec<(Share, Rational)> = sums(reader, &open).filter_map(as_share).collect();
    for (at, &(first, first_times)) in shares.iter().enumerate() {
        for &(second, second_times) in &shares[..at] {
            let Some(whole) = whole_of(reader, [first, second])? else { continue };
            let times = first_times.min(second_times);
            for (value, gauge) in [first, second] {
                open = open - &algebra.reading(Subject::Value(value), gauge).scaled(times);
            }
            let others = algebra.raise(&open, &mut |subject, gauge| match subject {
                Subject::Value(value) => reader.measure(value, gauge).map(Some),
                Subject::Parameter(_) => Ok(None),
            })?;
            return Ok(Some(reader.instantiate(&rest, call)? + &others + &whole.scaled(times)));
        }
    }
    Ok(None)
}

/// The terms that are a multiple of one reading that adds up.
fn sums<'a>(reader: Reader<'a>, bound: &'a Polynomial) -> impl Iterator<Item = (Subject, Gauge, Rational)> {
    bound.terms().iter().filter_map(move |(monomial, times)| {
        let [atom] = monomial[..] else { return None };
        let (subject, gauge) = reader.algebra().as_reading(atom)?;
        (gauge.is_additive() && times.is_positive()).then_some((subject, gauge, *times))
    })
}

/// A measure in which the readings of what calls give stay open.
pub(super) fn up_to_calls(reader: Reader, value: ValueId, gauge: Gauge) -> Progress<Polynomial> {
    reader.within.solver.spend(1)?;
    let spot = reader.scene.case.follow(value, gauge.path()).ok_or(Reason::TooComplex)?;
    let (algebra, gauge) = (reader.algebra(), gauge.at(spot.path));
    match reader.within.routine()[spot.root] {
        Value::Result(_) if gauge.fold() != Fold::Zero => {
            Ok(algebra.reading(Subject::Value(spot.root), gauge))
        }
        Value::Pair(..) => {
            let part = |part| with_stack(|| up_to_calls(reader, spot.root, part));
            gauge_on_pair(gauge, |parts| max(algebra, parts), part)
        }
        _ => reader.measure(spot.root, gauge),
    }
}

/// A bound on the sum of two fields of one loop's result, or of the results of two loops down one list.
fn whole_of(reader: Reader, [(one, gauge), (other, its_gauge)]: [Share; 2]) -> Progress<Option<Polynomial>> {
    let routine = reader.within.routine();
    let Some((first, second)) = routine.callee_call_of(one).zip(routine.callee_call_of(other)) else {
        return Ok(None);
    };
    if gauge.at(Path::EMPTY) != its_gauge.at(Path::EMPTY) || gauge.links() == Links::LEFT {
        return Ok(None);
    } else if one == other {
        let holds_other = |sum: &Gauge| sum.links().paths().any(|path| path == its_gauge.path());
        let sum = fields_with(reader, first, gauge)?.filter(holds_other);
        return sum.map(|sum| reader.of_call(first, sum)).transpose();
    }
    let sum =
        gauge.gathered(Fold::Fields, Links::BOTH).filter(|_| gauge == its_gauge && gauge.path().is_empty());
    let Some((sum, (both, arguments))) = sum.zip(product(routine, [first, second])) else { return Ok(None) };
    let instance = instance(reader.within.solver, &SharedRoutine::new(both), |_| Known::Nothing)?;
    let both = Loop { instance: &instance, ..reader.within };
    let shape = both.shape()?;
    let solved = result(both, shape.closed(shape.result, sum))?;
    reader.instantiate(&solved, &Call { arguments, ..first.clone() }).map(Some)
}
