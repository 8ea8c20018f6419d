//! The steps and cells of a routine, and the caps that it needs.

use std::rc::Rc;

use smallvec::SmallVec;
use telomare_term::indexed::TermId;

use super::Demands;
use super::drains::cost_by_rounds;
use super::failures::{chance, either, failures};
use super::highest::highest;
use super::induction::{Condition, Use};
use super::instance::Loop;
use super::kept::kept;
use super::peak::peak;
use super::powers::take_powers;
use super::reader::Reader;
use super::recurrence::{Merge, solve};
use super::rounds::{between_restarts, rounds};
use crate::algebra::{Atom, Polynomial, Rational, excess, join, max};
use crate::equations::{Call, Cost, Item, Resource, SiteUse, ValueId};
use crate::gauge::Gauge;
use crate::stop::{Progress, Reason};

/// A cost within one round, apart from the goal's own cost in these recursive calls.
#[derive(Clone, Default)]
pub(super) struct Charged {
    pub(super) rest: Polynomial,
    calls: SmallVec<[ValueId; 2]>,
}

pub(super) fn cost(it: Loop, resource: Resource) -> Progress<Polynomial> {
    it.instance.solved.costs.get(resource, || {
        let euclid = rounds(it)?.euclid;
        let cost = match it.routine().cost(resource) {
            _ if resource == Resource::Kept => return Ok(kept(it)?.least),
            Some(cost) => cost,
            None => return peak(it),
        };
        let mut conditions = conditions(it, cost, resource)?;
        let summed = match euclid {
            Some(euclid) => euclid.take_terms(it, &mut conditions)?,
            None if it.instance.width == 1 => take_powers(it, &mut conditions)?,
            None => Polynomial::ZERO,
        };
        Ok(solve(it, conditions, &[], Merge::Join)?.swap_remove(0) + &summed)
    })
}

pub(super) fn conditions<'a>(
    it: Loop<'a>,
    cost: &Cost<ValueId>,
    goal: Resource,
) -> Progress<Vec<Condition<'a>>> {
    it.readers().map(|reader| condition(reader, &charge(reader, cost, goal)?)).collect()
}

pub(super) fn condition<'a>(reader: Reader<'a>, charged: &Charged) -> Progress<Condition<'a>> {
    let uses = charged.calls.iter().copied().map(Use::once).collect();
    Ok(Condition { reader, goal: 0, rest: reader.settle_shared(&charged.rest, &[])?, uses })
}

fn charge(reader: Reader, cost: &Cost<ValueId>, goal: Resource) -> Progress<Charged> {
    let mut charged = Charged { rest: cost.constant.into(), calls: SmallVec::new() };
    add_items(reader, cost, goal, &mut charged)?;
    Ok(charged)
}

pub(super) fn add_items(
    reader: Reader,
    cost: &Cost<ValueId>,
    goal: Resource,
    total: &mut Charged,
) -> Progress<()> {
    reader.within.solver.spend(cost.items.len() as u64)?;
    for &(item, times) in &cost.items {
        let part = match item {
            Item::Symbol(symbol) => {
                Charged { rest: reader.algebra().id(Atom::Symbol(symbol)).into(), ..Charged::default() }
            }
            Item::Pairs(value) => {
                Charged { rest: reader.measure(value, Gauge::PAIRS)?, ..Charged::default() }
            }
            Item::Fork(fork) => reader.scene.forks.get((fork, goal), || of_fork(reader, fork, goal))?,
            Item::Call(result, resource) => of_call(
                reader,
                reader.within.routine().call_of(result).ok_or(Reason::BrokenSource)?,
                resource,
                goal,
            )?,
        };
        total.rest.add_multiple(&part.rest, &[], Rational::from(times));
        // A call stands several times only for the cells that its result keeps, and those exist once.
        total.calls.extend_from_slice(&part.calls);
    }
    Ok(())
}

fn of_fork(reader: Reader, index: u32, goal: Resource) -> Progress<Charged> {
    let (fork, case) = (&reader.within.routine().forks[index as usize], &reader.scene.case);
    let algebra = reader.algebra();
    let arm = |is_pair| charge(reader, if is_pair { &fork.then } else { &fork.otherwise }, goal);
    let failure = |guard: u32| {
        let is_pair = reader.within.routine().guards[guard as usize].is_pair;
        chance(reader.within, guard).map(|found| found.map(|times| (is_pair, times))).transpose()
    };
    let taken = case.is_pair(case.locate(fork.condition));
    let failure = fork.failure.filter(|guard| case.may_reach(Some(*guard))).and_then(failure).transpose()?;
    if let Some(taken) = taken {
        let charged = arm(taken)?;
        let Some((_, times)) = failure else { return Ok(charged) };
        return Ok(Charged { rest: algebra.times(&charged.rest, &times)?, ..charged });
    }
    // A case decides every branch around a recursive call, so neither arm has one.
    let (mut then, otherwise) = (arm(true)?, arm(false)?);
    then.calls.extend(otherwise.calls);
    let arms = [reader.given(fork.condition, then.rest), otherwise.rest];
    let rest = match failure {
        Some((is_pair, times)) => {
            let [passing, failing] = [is_pair, !is_pair].map(|it| &arms[usize::from(it)]);
            // The failures that the passing arm may meet later do not happen after this one.
            let later = failures(reader.within, passing);
            let usual = passing.clone() - &later;
            either(reader.within, &algebra.times(&excess(algebra, failing, &usual), &times)?, &later) + &usual
        }
        None => join(algebra, &arms[0], &arms[1]),
    };
    Ok(Charged { rest, ..then })
}

pub(super) fn of_call(reader: Reader, call: &Call, resource: Resource, goal: Resource) -> Progress<Charged> {
    let mut charged = Charged::default();
    if call.callee.is_none() && resource == goal {
        charged.calls.push(call.result);
    } else if call.callee.is_none() && resource == Resource::Kept {
        charged.rest = reader.instantiate(&kept(reader.within)?.cells, call)?;
    } else if let Some(cost) = cost_by_rounds(reader, call, resource)? {
        charged.rest = cost;
    } else {
        charged.rest = reader.instantiate(&reader.in_callee(call, |callee| cost(callee, resource))?, call)?;
    }
    if call.callee.is_none()
        && resource == Resource::Kept
        && (goal == resource || !kept(reader.within)?.covers_arguments)
    {
        charged.rest += &call.retained.constant.into();
        add_items(reader, &call.retained, goal, &mut charged)?;
    }
    Ok(charged)
}

/// A site needs a level for each round that recurs, and one for the last.
pub(super) fn demands(it: Loop) -> Progress<Rc<Demands>> {
    it.instance.solved.demands.get((), || {
        let mut needs: Vec<_> =
            it.routine().unrolled.iter().map(|(site, levels)| (*site, u64::from(*levels).into())).collect();
        for reader in it.readers() {
            let is_made =
                |call: &&Call| call.runs && call.callee.is_some() && reader.scene.case.may_reach(call.guard);
            for call in it.routine().calls.iter().filter(is_made) {
                for (site, bound) in reader.in_callee(call, |callee| needs_of(callee, call))? {
                    let branches = it.routine().branches(call.guard).filter(|guard| guard.is_pair);
                    let bound = branches.fold(reader.instantiate(&bound, call)?, |bound, it| {
                        reader.given(it.condition, bound)
                    });
                    needs.push((site, highest(reader, &reader.settle(&bound)?)?));
                }
            }
        }
        needs.sort_unstable();
        needs.dedup();
        let most = |alike: &[(_, Polynomial)]| {
            (alike[0].0, max(it.algebra(), alike.iter().map(|need| need.1.clone())))
        };
        Ok(Rc::new(needs.chunk_by(|a, b| a.0 == b.0).map(most).collect()))
    })
}

/// The caps that one call needs, in the callee's parameters.
fn needs_of(callee: Loop, call: &Call) -> Progress<Vec<(TermId, Polynomial)>> {
    let mut needs = Vec::from_iter((*demands(callee)?).clone());
    for SiteUse { site, used, is_outer } in &call.sites {
        let rounds = if *is_outer { rounds(callee)?.most().clone() } else { between_restarts(callee)? };
        needs.push((*site, rounds + (u64::from(*used) + 1)));
    }
    Ok(needs)
}
