//! Loops that stop when two numbers are equal, as `not (dEqual i n)` does.
//!
//! One would run for ever if its counter began past the limit. So it has a bound only for a caller who starts it on the
//! right side, and only if no round can step over.

use std::rc::Rc;

use super::arithmetic::Exact;
use super::case::{Case, Spot, spelt_out};
use super::highest::is_fixed;
use super::instance::{Instance, Loop};
use super::reader::{Reader, least};
use super::rounds::{calls, rounds};
use super::unfold::{comparisons, is_shown, unfold};
use crate::algebra::{Polynomial, Subject, minus};
use crate::equations::Call;
use crate::path::{Path, Side};
use crate::stop::{Progress, Stop, optional};

/// No more of a loop's comparisons than this are tried.
const MAX_COMPARISONS: usize = 4;

/// A loop without the cases in which `low` is above `high`. No other case leads to one of those.
pub(super) struct Approach {
    low: Polynomial,
    high: Polynomial,
    /// Whether `high` is taken to be fixed and not zero. A loop does not test what its caller has just built.
    is_positive: bool,
    instance: Rc<Instance>,
}

/// The callee as this call runs it, if that is seen to end only because of how the call starts it.
pub(super) fn as_started(caller: Reader, call: &Call, callee: Loop) -> Progress<Option<Rc<Instance>>> {
    if optional(rounds(callee))?.is_some() {
        return Ok(None);
    }
    for Approach { low, high, is_positive, instance } in approaches(callee)?.iter() {
        let is_within =
            |low: &Polynomial| Ok::<_, Stop>(optional(is_in_order(caller, call, low, high))? == Some(true));
        if is_within(low)? && is_within(&u64::from(*is_positive).into())? {
            return Ok(Some(instance.clone()));
        }
    }
    Ok(None)
}

fn approaches(it: Loop) -> Progress<Rc<[Approach]>> {
    it.instance.solved.approaches.get((), || {
        let mut found = Vec::new();
        for [one, other] in compared(it) {
            for (low, high) in [(&one, &other), (&other, &one)] {
                for is_positive in [false, true] {
                    found.extend(optional(approach(it, low.clone(), high.clone(), is_positive))?.flatten());
                }
            }
        }
        Ok(found.into())
    })
}

/// Pairs of numbers that the loop may test for equality. `dEqual a b` subtracts one less than `a` from `b`.
fn compared(it: Loop) -> Vec<[Polynomial; 2]> {
    let (algebra, case, exact) =
        (it.algebra(), Case::new(it.instance.body.clone(), Vec::new()), Exact::default());
    let value = |spot| exact.of(algebra, &case, spot);
    let sides = |[from, amount]: [Spot; 2]| {
        let next = amount.path.strip_suffix(Path::LEFT).map(|path| value(Spot { path, ..amount }));
        [next.unwrap_or_else(|| value(amount) + 1), value(amount)].map(|other| [value(from), other])
    };
    let differences = it.routine().calls.iter().filter_map(|call| case.difference(call.result));
    let is_plain = |sides: &[Polynomial; 2]| sides.iter().all(|side| least(algebra, side) == *side);
    differences.take(MAX_COMPARISONS).flat_map(sides).filter(is_plain).collect()
}

fn approach(it: Loop, low: Polynomial, high: Polynomial, is_positive: bool) -> Progress<Option<Approach>> {
    let (gap, is_constant) = (minus(it.algebra(), &high, &low), is_fixed(it, &high));
    let mut cases = Vec::from_iter(it.readers().map(|reader| reader.scene.case.afresh()));
    if is_positive {
        let Some(limit) = spot_of(it, &high).filter(|_| is_constant) else { return Ok(None) };
        cases = cases.iter().filter_map(|case| case.assuming(limit, true)).collect();
    }
    let all = it.instance.narrowed(it.solver, spelt_out(cases), &gap)?;
    let mut possible = Vec::new();
    for reader in (Loop { instance: &all, ..it }).readers() {
        if !is_at_least(reader, &low, &(high.clone() + 1))? {
            possible.push(reader.scene.case.afresh());
        }
    }
    let instance = Rc::new(it.instance.narrowed(it.solver, possible, &gap)?);
    let narrowed = Loop { instance: &instance, ..it };
    for (reader, call) in calls(narrowed) {
        let next = if is_constant { high.clone() } else { reader.exact_at_arguments(&high, call)? };
        if !is_at_least(reader, &next, &reader.instantiate(&low, call)?)? {
            return Ok(None);
        }
    }
    Ok(optional(rounds(narrowed))?.map(|_| Approach { low, high, is_positive, instance }))
}

fn spot_of(it: Loop, measure: &Polynomial) -> Option<Spot> {
    let (Subject::Parameter(index), gauge) = it.algebra().as_reading(measure.as_atom()?)? else {
        return None;
    };
    Some(Spot { root: it.routine().parameter(index)?, path: gauge.path() })
}

fn is_in_order(caller: Reader, call: &Call, low: &Polynomial, high: &Polynomial) -> Progress<bool> {
    let (case, start) = (&caller.scene.case, caller.instantiate(low, call)?);
    // The branches around the call may show that the limit is above a small constant.
    let lefts = std::iter::successors(caller.number_at(high.as_atom(), call), |spot| {
        case.follow(spot.root, spot.path.then(Side::Left)?)
    });
    let shown = lefts.take_while(|spot| case.is_pair_at(call.guard, *spot)).count() as u64;
    Ok(is_at_least(caller, &shown.into(), &start)?
        || is_at_least(caller, &caller.exact_at_arguments(high, call)?, &start)?)
}

fn is_at_least(reader: Reader, greater: &Polynomial, lesser: &Polynomial) -> Progress<bool> {
    let claim = unfold(reader, greater)? - &unfold(reader, lesser)?;
    Ok(claim.is_natural() || is_shown(&comparisons(reader)?, &claim))
}
