//! Bounds that hold in every round of a loop, in terms of its first arguments.
//!
//! Readings that feed each other are solved as one group. A round may add to a member, multiply it, or put
//! something from outside the group in its place.

use super::arithmetic::Place;
use super::divisors;
use super::induction::{Condition, Use};
use super::instance::Loop;
use super::reader::{Reader, in_any_order};
use super::recurrence::{Merge, geometric_growth, solve};
use super::results::{Dependencies, MAX_GROUP};
use super::rounds::rounds;
use super::unfold::{gather, refold, tested_differences, unfold};
use crate::algebra::{
    Atom, Operator, Polynomial, Rational, Subject, alternatives, apply, covers, dropping, excess, geometric,
    join, max, minus,
};
use crate::equations::Call;
use crate::gauge::{Fold, Gauge};
use crate::path::Links;
use crate::stop::{Progress, Reason, Stop};

/// A reading of a parameter.
type Key = (u32, Gauge);

/// The rounds that a bound must hold in. A value that is multiplied in each is far less before the last.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Span {
    All,
    BeforeLast,
}

/// A bound from one case of any round, which must be settled, as one in the first round's parameters.
pub(super) fn highest(reader: Reader, bound: &Polynomial) -> Progress<Polynomial> {
    if is_fixed(reader.within, bound) {
        return Ok(bound.clone());
    }
    let (it, case) = (reader.within, &reader.scene.case);
    let bound = refold(reader, bound.clone(), &case.known);
    if case.recursive_calls().next().is_some() {
        return of_bound(it, &bound, Span::BeforeLast);
    }
    let own = of_bound(it, &bound, Span::All);
    let compared = within_limits(reader, &bound).and_then(|bound| of_bound(it, &bound, Span::All).ok());
    it.algebra().lightest(compared.into_iter().chain(own.clone())).map_or(own, Ok)
}

/// With each number that is tested to be within a limit replaced by that. What is left when a division ends is at
/// most the divisor.
fn within_limits(reader: Reader, bound: &Polynomial) -> Option<Polynomial> {
    let (it, algebra) = (reader.within, reader.algebra());
    let mut raised = bound.clone();
    for ([from, amount], is_above) in tested_differences(reader) {
        let (number, limit) = if is_above { (amount, from) } else { (from, amount) };
        let Some((subject @ Subject::Parameter(parameter), gauge)) =
            number.as_atom().and_then(|it| algebra.as_reading(it))
        else {
            continue;
        };
        // Another case may compare an item the other way, and the loop would then be charged for both.
        let has_item = |side: &Polynomial| algebra.readings(side).iter().any(|reading| is_item(it, *reading));
        let stays = divisors::is_fixed(&reader.scene.case, Place { parameter, path: gauge.path() });
        if !(stays || has_item(&number) || has_item(&limit)) {
            let replace =
                &mut |owner, theirs| Ok((owner == subject && gauge.dominates(theirs)).then(|| limit.clone()));
            raised = algebra.raise(&raised, replace).ok()?;
        }
    }
    (raised != *bound).then_some(raised)
}

/// Whether it reads something inside a list or a tree that the loop goes down.
fn is_item(it: Loop, (subject, gauge): (Subject, Gauge)) -> bool {
    let (Subject::Parameter(index), Ok(shape)) = (subject, it.shape()) else { return true };
    let links = |path| shape.links[shape.follow(shape.parameters[index as usize], path)?];
    gauge.path().prefixes().filter_map(links).any(|links| links != Links::LEFT)
}

/// Whether it is the same in every round.
pub(super) fn is_fixed(it: Loop, bound: &Polynomial) -> bool {
    let varies = |atom: &Atom| match atom {
        Atom::Reading(Subject::Parameter(index), _) => !it.instance.fixed[*index as usize],
        Atom::Reading(..) => true,
        _ => false,
    };
    !it.algebra().mentions(bound, &varies)
}

/// A bound in the parameters of any round, as one in the first round's.
pub(super) fn in_any_round(it: Loop, bound: &Polynomial) -> Progress<Polynomial> {
    of_bound(it, bound, Span::All)
}

fn of_bound(it: Loop, bound: &Polynomial, span: Span) -> Progress<Polynomial> {
    let algebra = it.algebra();
    algebra.substitute(bound, |atom| {
        Ok(match algebra.atom(atom) {
            _ if is_fixed(it, &atom.into()) => None,
            Atom::Reading(subject, gauge) if let Some(total) = gauge.regardless_of_position() => {
                Some(in_any_order(algebra, total, |part| {
                    of_bound(it, &algebra.reading(subject, part), span)
                })?)
            }
            Atom::Reading(Subject::Parameter(index), gauge) => {
                let shape = it.shape()?;
                Some(of_reading(it, (index, shape.closed(shape.parameters[index as usize], gauge)), span)?)
            }
            // What is subtracted may be less in another round, unless it is fixed.
            Atom::Apply(Operator::Minus, operands) => {
                let fixed = operands[1]
                    .filter(|monomial, _| monomial.iter().all(|atom| is_fixed(it, &(*atom).into())));
                Some(minus(algebra, &of_bound(it, &operands[0], span)?, &fixed))
            }
            // An exponent is not closed, as one more would multiply the whole bound.
            Atom::Apply(Operator::Geometric, operands) => {
                let count = algebra.raise(&operands[0], &mut |subject, gauge| match subject {
                    Subject::Parameter(index) => of_reading(it, (index, gauge), span).map(Some),
                    Subject::Value(_) => Err(Stop::Circular),
                });
                let is_plain = operands[0].atoms().all(|atom| algebra.as_reading(atom).is_some());
                let count = if is_plain { count? } else { of_bound(it, &operands[0], span)? };
                Some(geometric(algebra, &count, &of_bound(it, &operands[1], span)?))
            }
            Atom::Apply(operator, operands) => Some(apply(
                algebra,
                operator,
                operands.iter().map(|operand| of_bound(it, operand, span)).collect::<Progress<_>>()?,
            )),
            _ => return Err(Stop::Circular),
        })
    })
}

/// What one recursive call passes for a reading: one of these polynomials, in closed readings.
struct Update<'a> {
    reader: Reader<'a>,
    call: &'a Call,
    passed: Polynomial,
}

/// A depth may seem to double where the count of the nodes, which is no less, does not grow at all. The same
/// goes for the longest of some lists and their total.
fn of_reading(it: Loop, (index, gauge): Key, span: Span) -> Progress<Polynomial> {
    let mut own = solved(it, (index, gauge), Span::All);
    let multiplies = own.as_ref().is_ok_and(|own| it.algebra().mentions(own, &Atom::is_geometric));
    if multiplies && span == Span::BeforeLast {
        own = solved(it, (index, gauge), span);
    }
    let sum = match gauge.fold() {
        Fold::Depth => Some(Fold::Count),
        Fold::Largest if multiplies => Some(Fold::Total),
        _ => None,
    };
    let by_sum = sum.and_then(|fold| solved(it, (index, gauge.folding(fold)), Span::All).ok());
    it.algebra().lightest(own.iter().cloned().chain(by_sum)).map_or(own, Ok)
}

fn solved(it: Loop, key: Key, span: Span) -> Progress<Polynomial> {
    it.instance.solved.highest.get((key, span), || {
        let mut graph = Dependencies::explore(key, MAX_GROUP, |key| {
            let updates = updates(it, key)?;
            let readings = updates.iter().flat_map(|update| it.algebra().readings(&update.passed));
            let keys = readings.filter_map(|(subject, gauge)| match subject {
                Subject::Parameter(index) if !it.instance.fixed[index as usize] => Some((index, gauge)),
                _ => None,
            });
            Ok((keys.collect(), updates))
        })?;
        let group = graph.take_group();
        if let Some(bound) = of_swapped(it, &group)? {
            return Ok(bound);
        }
        let bound = of_group(it, &group, span)?;
        group[1..]
            .iter()
            .for_each(|(other, _)| it.instance.solved.highest.learn((*other, span), bound.clone()));
        Ok(bound)
    })
}

/// Those that may raise the reading.
fn updates(it: Loop, (index, gauge): Key) -> Progress<Vec<Update>> {
    let (algebra, subject) = (it.algebra(), Subject::Parameter(index));
    let (own, mut updates) = (algebra.reading(subject, gauge), Vec::new());
    for reader in it.readers() {
        for call in reader.scene.case.recursive_calls() {
            let whole = reader.settle(&reader.measure(call.arguments[index as usize], gauge)?)?;
            for passed in alternatives(algebra, whole, &|atom| matches!(atom, Atom::Reading(..)))? {
                if covers(algebra, &own, &passed)
                    || covers(algebra, &unfold(reader, &own)?, &unfold(reader, &passed)?)
                {
                    continue;
                }
                // A counter that doubles is not doubled in every round, but only while it is below its limit.
                let is_fast = (passed.clone() - &own).as_constant().is_none();
                let limited = is_fast.then(|| within_limits(reader, &passed)).flatten();
                let passed = limited.filter(|limited| is_fixed(it, limited)).unwrap_or(passed);
                // The reading itself stays as it is, or a field would be taken for the tail of its tuple.
                let passed = gather(algebra, passed, subject, gauge);
                let itself = passed.common(&own).filter(|_, times| times == Rational::ONE);
                let passed = refold(reader, passed - &itself, &reader.scene.case.known) + &itself;
                let (shape, passed) = (it.shape()?, dropping(algebra, &passed, Operator::Minus)?);
                let passed = algebra.raise(&passed, &mut |owner, theirs| {
                    let Subject::Parameter(other) = owner else { return Ok(None) };
                    let is_share =
                        other == index && gauge.dominates(theirs) && gauge.at(theirs.path()) == theirs;
                    let closed =
                        if is_share { gauge } else { shape.closed(shape.parameters[other as usize], theirs) };
                    Ok(Some(algebra.reading(owner, closed)))
                })?;
                updates.push(Update { reader, call, passed });
            }
        }
    }
    Ok(updates)
}

/// The first of two readings that change places and gain constants, as the piles of a deal do.
/// It gets each gain in every other round.
fn of_swapped(it: Loop, group: &[(Key, Vec<Update>)]) -> Progress<Option<Polynomial>> {
    let ([(first, to_first), (second, to_second)], algebra) = (group, it.algebra()) else { return Ok(None) };
    let members = [first, second].map(|(index, gauge)| algebra.reading(Subject::Parameter(*index), *gauge));
    let gain = |updates: &[Update], other: &Polynomial| {
        updates
            .iter()
            .try_fold(Rational::ZERO, |most, it| Some(most.max((it.passed.clone() - other).as_constant()?)))
    };
    let gains = gain(to_first, &members[1]).zip(gain(to_second, &members[0]));
    let Some((ours, theirs)) = gains.filter(|(ours, theirs)| ours != theirs) else { return Ok(None) };
    let half = Rational::from(2).reciprocal();
    let head_start = ((ours - theirs) * half).max(Rational::ZERO);
    Ok(Some(max(algebra, members) + &rounds(it)?.bound.scaled((ours + theirs) * half) + &head_start.into()))
}

/// With `x` the largest member, each round gives `x' ≤ c·x + increment`, or `x' ≤ start`.
fn of_group(it: Loop, group: &[(Key, Vec<Update>)], span: Span) -> Progress<Polynomial> {
    let algebra = it.algebra();
    let members: Vec<Polynomial> =
        group.iter().map(|((index, gauge), _)| algebra.reading(Subject::Parameter(*index), *gauge)).collect();
    let is_member = |atom: &Atom| matches!(*atom, Atom::Reading(Subject::Parameter(index), gauge) if group.iter().any(|(key, _)| *key == (index, gauge)));
    let (mut starts, mut increments, mut factor) = (members.clone(), Vec::new(), Polynomial::from(1));
    for Update { reader, call, passed } in group.iter().flat_map(|(_, updates)| updates) {
        let (mut rest, mut times) = (Polynomial::ZERO, Polynomial::ZERO);
        for (monomial, coefficient) in passed.terms() {
            let (inside, others): (Vec<_>, Vec<_>) =
                monomial.iter().partition(|atom| algebra.involves(**atom, &is_member));
            match inside[..] {
                [] => rest.add_term(monomial, *coefficient),
                [member]
                    if algebra.operands(member, Operator::Geometric).is_none()
                        && members.iter().any(|it| covers(algebra, it, &member.into())) =>
                {
                    times.add_term(&others, *coefficient);
                }
                _ => return Err(Reason::Explodes.into()),
            }
        }
        if times.is_zero() {
            starts.push(highest(*reader, &rest)?);
        } else {
            factor = join(algebra, &factor, &highest(*reader, &times)?);
            increments.push(Condition { reader: *reader, goal: 0, rest, uses: vec![Use::once(call.result)] });
        }
    }
    let start = max(algebra, starts);
    if excess(algebra, &factor, &1.into()).is_zero() {
        // A call that adds nothing may still pass on what later calls add, so it too must keep the sum.
        for reader in it.readers().filter(|_| !increments.is_empty()).collect::<Vec<_>>() {
            let keeps = |call: &Call| Condition {
                reader,
                goal: 0,
                rest: Polynomial::ZERO,
                uses: vec![Use::once(call.result)],
            };
            increments.extend(reader.scene.case.recursive_calls().map(keeps));
        }
        return Ok(start + &solve(it, increments, &[], Merge::Join)?[0]);
    }
    let each = increments.iter().try_fold(Polynomial::ZERO, |all, next| {
        Ok::<_, Stop>(join(algebra, &all, &highest(next.reader, &next.rest)?))
    })?;
    let rounds = minus(algebra, &rounds(it)?.bound, &u64::from(span == Span::BeforeLast).into());
    geometric_growth(algebra, &rounds, &factor, &start, &each)
}
