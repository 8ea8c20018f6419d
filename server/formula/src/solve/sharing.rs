//! Values that recursive calls share out, as the halves of a sort are.
//!
//! Taken alone, each could be nearly the whole. So their readings stay open until a proof needs them, and
//! it is then told what they add up to.

use super::arithmetic::skipping;
use super::case::Spot;
use super::drains::drains;
use super::instance::Scene;
use super::reader::Reader;
use super::results::like_fields;
use super::unfold::unfold;
use crate::algebra::{Polynomial, Subject, covers, is_whole, minus};
use crate::equations::{Call, Value, ValueId};
use crate::gauge::Gauge;
use crate::stop::{Progress, optional};

/// A measure of a call's result.
pub(super) type Share = (ValueId, Gauge);

/// Shares that add up to at most a whole.
struct Sharing {
    whole: Polynomial,
    shares: Vec<Share>,
}

/// The reading that stays open, if the measure is a share or the tail of one.
pub(super) fn open_reading(reader: Reader, call: &Call, gauge: Gauge) -> Progress<Option<Polynomial>> {
    let drains = drains(reader)?;
    // A reading that stayed open on the way back would hide that it depends on a recursive call.
    let onward = || drains.iter().filter(|drain| !drain.is_on_the_way_back);
    if reader.within.instance.width < 2 && onward().next().is_none() {
        return Ok(None);
    }
    let link = gauge.links().paths().next().filter(|_| gauge.is_chain());
    let longer = link.and_then(|link| gauge.path().strip_suffix(link)).map(|path| gauge.at(path));
    for (gauge, skipped) in std::iter::once(gauge).chain(longer).zip(0..) {
        let share = (call.result, gauge);
        if onward().any(|drain| (drain.call, drain.rest) == share)
            || fields_with(reader, call, gauge)?.is_some()
            || cuts(reader, share).next().is_some()
            || halves(reader, share)?.is_some()
        {
            let reading = reader.algebra().reading(Subject::Value(call.result), gauge);
            return Ok(Some(minus(reader.algebra(), &reading, &skipped.into())));
        }
    }
    Ok(None)
}

/// Polynomials that are at least zero: the whole less the shares, wherever this is one of them.
pub(super) fn sums(reader: Reader, share: Share, open: &[Gauge]) -> Progress<Vec<Polynomial>> {
    let less = |fact, &(value, gauge): &Share| fact - &reader.algebra().reading(Subject::Value(value), gauge);
    Ok(sharings(reader, share, open)?.into_iter().map(|it| it.shares.iter().fold(it.whole, less)).collect())
}

/// Two shares that are each less than their whole have, without their first items, two fewer than it. That
/// is why a sort of `n` items merges `n − 1` times.
pub(super) fn sums_of_tails(reader: Reader, share: Share, open: &[Gauge]) -> Progress<Vec<Polynomial>> {
    let algebra = reader.algebra();
    let mut facts = Vec::new();
    for Sharing { whole, shares } in sharings(reader, share, open)? {
        let [first, second] = shares[..] else { continue };
        let readings = [first, second].map(|(value, gauge)| algebra.reading(Subject::Value(value), gauge));
        let is_less = |reading| {
            let most = reader.settle(reading).and_then(|it| unfold(reader, &it));
            most.is_ok_and(|most| {
                most.constant() < whole.constant() && covers(algebra, &varying(&whole), &varying(&most))
            })
        };
        if whole.constant() >= 2.into() && is_whole(algebra, &whole) && readings.iter().all(is_less) {
            let less = |fact, reading| fact - &minus(algebra, reading, &1.into());
            facts.push(readings.iter().fold(whole - &2.into(), less));
        }
    }
    Ok(facts)
}

fn varying(bound: &Polynomial) -> Polynomial {
    bound.filter(|monomial, _| !monomial.is_empty())
}

/// Their wholes are unfolded.
fn sharings(reader: Reader, (value, gauge): Share, open: &[Gauge]) -> Progress<Vec<Sharing>> {
    let Some(call) = reader.within.routine().callee_call_of(value) else {
        return Ok(Vec::new());
    };
    let fields = fields_with(reader, call, gauge)?
        .map(|sum| (sum, sum.links().paths().map(|path| (value, gauge.at(path))).collect()));
    let mut found = Vec::new();
    for (sum, shares) in std::iter::once((gauge, vec![(value, gauge)])).chain(fields) {
        let whole =
            reader.of_call(call, sum).and_then(|bound| unfold(reader, &reader.settle_shared(&bound, open)?));
        found.extend(optional(whole)?.map(|whole| Sharing { whole, shares }));
    }
    for cut in cuts(reader, (value, gauge)) {
        found.push(Sharing { whole: unfold(reader, &cut.whole)?, ..cut });
    }
    found.extend(halves(reader, (value, gauge))?);
    for drain in
        drains(reader)?.iter().filter(|it| it.call == value && [it.rest, Gauge::ROUNDS].contains(&gauge))
    {
        let whole = unfold(reader, &reader.settle_shared(&reader.instantiate(&drain.whole, call)?, open)?)?;
        found.push(Sharing { whole, shares: vec![(value, drain.rest), (value, Gauge::ROUNDS)] });
    }
    Ok(found)
}

/// The lengths of the lists that two recursive calls are given add up to a whole number. So the even and the odd
/// items of `n`, which are at most `(n + 1) / 2` and `n / 2`, are at most `n` together.
fn halves(reader: Reader, share: Share) -> Progress<Option<Sharing>> {
    let (routine, case) = (reader.within.routine(), &reader.scene.case);
    let source = |call: &Call| {
        let Spot { root, path } = case.locate(*call.arguments.first()?);
        Some((routine.callee_call_of(root)?, Gauge::LENGTH.at(path)))
    };
    let sources = Vec::from_iter(case.recursive_calls().filter_map(source));
    let shares = Vec::from_iter(sources.iter().map(|(call, gauge)| (call.result, *gauge)));
    if shares.len() != 2 || shares[0] == shares[1] || !shares.contains(&share) {
        return Ok(None);
    }
    let add = |sum: Polynomial, (call, gauge): &(&Call, Gauge)| {
        Ok(sum + &unfold(reader, &reader.of_call(call, *gauge)?)?)
    };
    let Some(sum) = optional(sources.iter().try_fold(Polynomial::ZERO, add))? else { return Ok(None) };
    let whole = varying(&sum) + sum.constant().floor();
    Ok((whole != sum && is_whole(reader.algebra(), &whole)).then_some(Sharing { whole, shares }))
}

/// The gauge that sums this field of a call's result with the like ones, if there are any.
pub(super) fn fields_with(reader: Reader, call: &Call, gauge: Gauge) -> Progress<Option<Gauge>> {
    if gauge.path().is_empty() || !gauge.is_additive() {
        return Ok(None);
    }
    reader.in_callee(call, |callee| Ok(like_fields(&*callee.shape()?, gauge)))
}

/// The items that a call skips, and those that it leaves, add up to the length of its list.
fn cuts(reader: Reader<'_>, share: Share) -> impl Iterator<Item = Sharing> {
    let (algebra, routine, Scene { case, exact, .. }) =
        (reader.algebra(), reader.within.routine(), reader.scene);
    routine.calls.iter().filter_map(move |call| {
        let [list, count] = skipping(call.callee.as_deref()?)?.map(|it| case.locate(call.arguments[it]));
        let Value::Parameter(index) = routine[list.root] else { return None };
        routine.callee_call_of(count.root)?;
        let whole = algebra.reading(Subject::Parameter(index), Gauge::LENGTH.at(list.path));
        let shares = vec![(count.root, Gauge::VALUE.at(count.path)), (call.result, Gauge::LENGTH)];
        (shares.contains(&share) && covers(algebra, &whole, &exact.of(algebra, case, count)))
            .then_some(Sharing { whole, shares })
    })
}
