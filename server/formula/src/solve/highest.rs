//! Bounds that hold in every round of a loop, in terms of its first arguments.
//!
//! Readings that feed each other are solved as one group. A round may add to a member, multiply it, or put
//! something from outside the group in its place.

use super::induction::{Condition, Use};
use super::instance::Loop;
use super::reader::Reader;
use super::recurrence::{Merge, geometric_growth, solve};
use super::results::{Dependencies, MAX_GROUP};
use super::unfold::{gather, refold, unfold};
use crate::algebra::{
    Atom, Operator, Polynomial, Subject, alternatives, apply, covers, dropping, excess, geometric, join, max,
    minus,
};
use crate::equations::Call;
use crate::gauge::{Fold, Gauge};
use crate::stop::{Progress, Reason, Stop};

/// A reading of a parameter.
type Key = (u32, Gauge);

/// A bound from one case of any round, which must be settled, as one in the first round's parameters.
pub(super) fn highest(reader: Reader, bound: &Polynomial) -> Progress<Polynomial> {
    if is_fixed(reader.within, bound) {
        return Ok(bound.clone());
    }
    of_bound(reader.within, &refold(reader, bound.clone(), &reader.scene.case.known))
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

fn of_bound(it: Loop, bound: &Polynomial) -> Progress<Polynomial> {
    let algebra = it.algebra();
    algebra.substitute(bound, |atom| {
        Ok(match algebra.atom(atom) {
            _ if is_fixed(it, &atom.into()) => None,
            Atom::Reading(Subject::Parameter(index), gauge) => {
                let shape = it.shape()?;
                Some(of_reading(it, (index, shape.closed(shape.parameters[index as usize], gauge)))?)
            }
            // What is subtracted may be less in another round, unless it is fixed.
            Atom::Apply(Operator::Minus, operands) => {
                let fixed = operands[1]
                    .filter(|monomial, _| monomial.iter().all(|atom| is_fixed(it, &(*atom).into())));
                Some(minus(algebra, &of_bound(it, &operands[0])?, &fixed))
            }
            // An exponent is not closed, as one more would multiply the whole bound.
            Atom::Apply(Operator::Geometric, operands) => {
                let count = algebra.raise(&operands[0], &mut |subject, gauge| match subject {
                    Subject::Parameter(index) => of_reading(it, (index, gauge)).map(Some),
                    Subject::Value(_) => Err(Stop::Circular),
                });
                let is_plain = operands[0].atoms().all(|atom| algebra.as_reading(atom).is_some());
                let count = if is_plain { count? } else { of_bound(it, &operands[0])? };
                Some(geometric(algebra, &count, &of_bound(it, &operands[1])?))
            }
            Atom::Apply(operator, operands) => Some(apply(
                algebra,
                operator,
                operands.iter().map(|operand| of_bound(it, operand)).collect::<Progress<_>>()?,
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

/// A depth may seem to double where the count of the nodes, which is no less, does not grow at all.
fn of_reading(it: Loop, (index, gauge): Key) -> Progress<Polynomial> {
    let count =
        (gauge.fold() == Fold::Depth).then(|| solved(it, (index, gauge.folding(Fold::Count))).ok()).flatten();
    let own = solved(it, (index, gauge));
    it.algebra().lightest(own.iter().cloned().chain(count)).map_or(own, Ok)
}

fn solved(it: Loop, key: Key) -> Progress<Polynomial> {
    it.instance.highest.get(key, || {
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
        let bound = of_group(it, &group)?;
        group[1..].iter().for_each(|(other, _)| it.instance.highest.learn(*other, bound.clone()));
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
                let passed =
                    refold(reader, gather(algebra, passed, subject, gauge), &reader.scene.case.known);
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

/// With `x` the largest member, each round gives `x' ≤ c·x + increment`, or `x' ≤ start`.
fn of_group(it: Loop, group: &[(Key, Vec<Update>)]) -> Progress<Polynomial> {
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
    geometric_growth(it, &factor, &start, &each)
}
