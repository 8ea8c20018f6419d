//! Inner loops that use up what they walk over, as `dropWhile` does, or the carry of a binary counter.
//!
//! Any one call may walk over everything, but it hands on only what it has not. So its rounds stay open until a proof
//! needs them, and that is then told what they and the rest add up to.

use std::rc::Rc;

use super::case::Spot;
use super::costs::conditions;
use super::instance::Loop;
use super::laps::falls;
use super::lockstep::product;
use super::reader::Reader;
use super::recurrence::{Merge, Worst, worst};
use super::results::is_recursive;
use super::rounds::calls;
use super::unfold::unfold;
use crate::algebra::{Polynomial, Subject, covers, excess, max};
use crate::equations::{Call, Resource, Value, ValueId};
use crate::gauge::{Fold, Gauge};
use crate::path::{Links, Path};
use crate::stop::{Progress, Reason, optional};

/// No more of the pairs that a round hands on are looked into.
const MAX_PARTS: usize = 12;

/// A call whose rounds, and one measure of whose result, add up to at most the whole.
pub(super) struct Drain {
    pub(super) call: ValueId,
    pub(super) rest: Gauge,
    /// In the callee's parameters.
    pub(super) whole: Polynomial,
    /// Whether it is given what a recursive call gave back, and not what this round was given.
    pub(super) is_on_the_way_back: bool,
}

/// Those whose results go on to the next round.
pub(super) fn drains(reader: Reader) -> Progress<Rc<[Drain]>> {
    reader.scene.drains.get((), || {
        let (routine, case) = (reader.within.routine(), &reader.scene.case);
        let passed = Vec::from_iter(case.recursive_calls().flat_map(|call| call.arguments.clone()));
        let given_back = Vec::from_iter(routine.result.filter(|_| !passed.is_empty()));
        let recurs = |value: &ValueId| is_recursive(reader.within, Subject::Value(case.locate(*value).root));
        let mut found = Vec::new();
        for (mut pending, is_on_the_way_back) in [(passed, false), (given_back, true)] {
            for _ in 0..MAX_PARTS {
                let Some(Spot { root, path }) = pending.pop().map(|value| case.locate(value)) else { break };
                if let Value::Pair(left, right) = routine[root] {
                    pending.extend([left, right]);
                } else if let Some(call) = routine.callee_call_of(root)
                    && call.arguments.iter().any(recurs) == is_on_the_way_back
                    && let Some((rest, whole)) = reader.in_callee(call, |callee| used_up(callee, path))?
                {
                    found.push(Drain { call: root, rest, whole, is_on_the_way_back });
                    // One may go on where another has stopped.
                    pending.extend(call.arguments.iter().filter(|_| !is_on_the_way_back));
                }
            }
        }
        Ok(found.into())
    })
}

/// A measure of the loop's result that a drain uses up on the way back, and a sum of what the last rounds give for it.
pub(super) fn handed_back(it: Loop) -> Progress<Option<(Gauge, Polynomial)>> {
    let all = it.readers().map(drains).collect::<Progress<Vec<_>>>()?;
    let Some(drain) = all.iter().flat_map(|drains| drains.iter()).find(|drain| drain.is_on_the_way_back)
    else {
        return Ok(None);
    };
    let (leftover, mut start) = (drain.rest.at(Path::EMPTY), Polynomial::ZERO);
    for last in it.readers().filter(|reader| reader.scene.case.recursive_calls().next().is_none()) {
        start += &last.settle(&last.result(leftover)?)?;
    }
    Ok(Some((leftover, start)))
}

/// What a call costs, if its rounds are open. The cells that it keeps are counted so only if each round keeps
/// a constant.
pub(super) fn cost_by_rounds(
    reader: Reader,
    call: &Call,
    resource: Resource,
) -> Progress<Option<Polynomial>> {
    if !matches!(resource, Resource::Steps | Resource::Kept) {
        return Ok(None);
    }
    let Some(rounds) = open_rounds(reader, call)? else { return Ok(None) };
    let Worst { each, last, factor, .. } = reader.in_callee(call, |callee| {
        let cost = callee.routine().cost(resource).ok_or(Reason::BrokenSource)?;
        worst(callee, &conditions(callee, cost, resource)?, Merge::Join)
    })?;
    if !covers(reader.algebra(), &1.into(), &factor)
        || resource == Resource::Kept && each.as_constant().is_none()
    {
        return Ok(None);
    }
    Ok(Some(
        reader.algebra().times(&reader.instantiate(&each, call)?, &rounds)?
            + &reader.instantiate(&last, call)?,
    ))
}

/// The open reading of a call's rounds, if it is a drain or runs in step with one.
fn open_rounds(reader: Reader, call: &Call) -> Progress<Option<Polynomial>> {
    let routine = reader.within.routine();
    let is_in_step = |drain: &&Drain| {
        drain.call == call.result
            || routine.call_of(drain.call).and_then(|it| product(routine, [call, it])).is_some()
    };
    let drain = drains(reader)?.iter().find(is_in_step).map(|drain| Subject::Value(drain.call));
    Ok(drain.map(|drain| reader.algebra().reading(drain, Gauge::ROUNDS)))
}

/// A measure of the result of a call whose rounds are open, if each adds a constant to it, as those of `takeWhile` do.
pub(super) fn measure_by_rounds(reader: Reader, call: &Call, gauge: Gauge) -> Progress<Option<Polynomial>> {
    if drains(reader)?.iter().any(|drain| drain.is_on_the_way_back) {
        return Ok(None);
    }
    let Some(rounds) = open_rounds(reader, call)? else { return Ok(None) };
    reader.in_callee(call, |callee| {
        let Some(Pace { each, lasts }) = optional(Pace::of(callee, gauge))? else { return Ok(None) };
        let last = max(callee.algebra(), lasts.into_iter().map(|(_, last)| last));
        Ok(each.as_constant().zip(last.as_constant()).map(|(each, _)| rounds.scaled(each) + &last))
    })
}

/// A measure of a list on this path of the result, and a bound on that and the rounds together.
fn used_up(it: Loop, path: Path) -> Progress<Option<(Gauge, Polynomial)>> {
    let kinds = [Some(Gauge::LENGTH), Gauge::VALUE.at(Path::LEFT).gathered(Fold::Total, Links::RIGHT)];
    let paths = path.prefixes().filter(|_| it.instance.width == 1);
    for rest in paths.flat_map(|path| kinds.into_iter().flatten().map(move |kind| kind.at(path))) {
        if let Some(whole) =
            it.instance.solved.drained.get(rest, || Ok(optional(whole(it, rest))?.flatten()))?
        {
            return Ok(Some((rest, whole)));
        }
    }
    Ok(None)
}

/// No round may add to the measure, and each must take from the same measure of what the last one gives back.
fn whole(it: Loop, rest: Gauge) -> Progress<Option<Polynomial>> {
    let (algebra, Pace { each, lasts }) = (it.algebra(), Pace::of(it, rest)?);
    let source = lasts.iter().find_map(|(_, last)| algebra.readings(last).pop()).filter(|_| each.is_zero());
    let Some(source) = source.map(|(subject, gauge)| algebra.reading(subject, gauge.trimmed())) else {
        return Ok(None);
    };
    let always_falls = falls(it, &calls(it), &source)?.is_some_and(|by_call| !by_call.contains(&false));
    let mut more = Vec::new();
    for (reader, last) in lasts {
        more.push(excess(algebra, &unfold(reader, &last)?, &unfold(reader, &source)?));
    }
    let more = max(algebra, more);
    Ok((always_falls && more.as_constant().is_some()).then(|| source + &more))
}

/// How a measure of the result of a loop with one recursive call comes about.
struct Pace<'a> {
    /// The most that a round adds to that of the next.
    each: Polynomial,
    lasts: Vec<(Reader<'a>, Polynomial)>,
}

impl<'a> Pace<'a> {
    fn of(it: Loop<'a>, gauge: Gauge) -> Progress<Self> {
        let (algebra, mut added, mut lasts) = (it.algebra(), Vec::new(), Vec::new());
        for reader in it.readers() {
            let bound = reader.result(gauge)?;
            match reader.scene.case.recursive_calls().next() {
                Some(call) => {
                    added.push(excess(algebra, &bound, &algebra.reading(Subject::Value(call.result), gauge)))
                }
                None => lasts.push((reader, bound)),
            }
        }
        Ok(Self { each: max(algebra, added), lasts })
    }
}
