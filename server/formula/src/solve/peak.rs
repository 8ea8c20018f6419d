//! The most new cells that a routine has live at once.
//!
//! The peak is at least each sample. One that is taken during a recursive call holds that call's peak, so
//! the frames of the waiting rounds need no rule of their own.

use super::costs::{Charged, add_items, condition, of_call};
use super::failures::{chance, either};
use super::induction::Condition;
use super::instance::Loop;
use super::reader::Reader;
use super::recurrence::{Merge, solve};
use crate::algebra::{Algebra, Atom, AtomId, Operator, Polynomial, excess, max};
use crate::equations::{Cost, Item, Resource, Symbol, ValueId};
use crate::stop::Progress;

/// The towers of different samples stand at different times, and their caps are not yet known. So the
/// highest of them is kept apart, as a maximum.
pub(super) fn peak(it: Loop) -> Progress<Polynomial> {
    let algebra = it.algebra();
    let (mut conditions, mut towers) = (Vec::new(), Vec::new());
    for reader in it.readers() {
        // By sample: the cells of its items and of those below it, unless it is not taken.
        let mut stacked: Vec<Option<Charged>> = Vec::new();
        let (mut others, mut failing) = (Polynomial::ZERO, Vec::new());
        for sample in &it.routine().samples {
            let below =
                sample.below.map_or(Some(Charged::default()), |below| stacked[below as usize].clone());
            let Some(mut whole) = below.filter(|_| reader.scene.case.may_reach(sample.guard)) else {
                stacked.push(None);
                continue;
            };
            add_items(reader, &sample.cells, Resource::Peak, &mut whole)?;
            stacked.push(Some(whole.clone()));
            whole.rest += &sample.cells.constant.into();
            let found = condition(reader, &whole)?;
            let failure = it.routine().failure_around(sample.guard).filter(|_| found.uses.is_empty());
            if let Some(times) = failure.map(|guard| chance(it, guard)).transpose()?.flatten() {
                let (caps, cells) = without_towers(it, found.rest, &Polynomial::ZERO);
                towers.extend((!towers.contains(&caps)).then_some(caps));
                failing.push((cells, times));
            } else if found.uses.is_empty() {
                let (mut caps, mut joined) = without_towers(it, found.rest, &others);
                if (joined.clone() - &others).as_constant().is_none()
                    && let Some(rest) = by_last_peak(reader, whole, &sample.cells)?
                {
                    let other = without_towers(it, rest, &others);
                    if algebra.weight(&other.1) < algebra.weight(&joined) {
                        (caps, joined) = other;
                    }
                }
                others = joined;
                towers.extend((!towers.contains(&caps)).then_some(caps));
            } else {
                conditions.push(found);
            }
        }
        let mut more = Polynomial::ZERO;
        for (cells, times) in failing {
            more = either(it, &more, &algebra.times(&excess(algebra, &cells, &others), &times)?);
        }
        conditions.push(Condition { reader, goal: 0, rest: others + &more, uses: Vec::new() });
    }
    Ok(solve(it, conditions, &[], Merge::Join)?.swap_remove(0) + &max(algebra, towers))
}

/// A sample's caps, and its other cells joined with those of other samples.
fn without_towers(it: Loop, cells: Polynomial, others: &Polynomial) -> (Polynomial, Polynomial) {
    let caps = cells.filter(|monomial, _| matches!(monomial[..], [atom] if is_caps(it.algebra(), atom)));
    let joined = either(it, others, &(cells - &caps));
    (caps, joined)
}

/// A call keeps no more than its peak. Where the two bounds have unlike terms, only the peak need be paid for.
fn by_last_peak(reader: Reader, mut sample: Charged, own: &Cost<ValueId>) -> Progress<Option<Polynomial>> {
    let kept_call = |(item, _): &(Item<ValueId>, u64)| match *item {
        Item::Call(result, Resource::Kept) => reader.within.routine().callee_call_of(result),
        _ => None,
    };
    let Some(call) = own.items.iter().filter_map(kept_call).max_by_key(|call| call.result) else {
        return Ok(None);
    };
    let [kept, peak, staged] = [Resource::Kept, Resource::Peak, Resource::Staged]
        .map(|it| of_call(reader, call, it, Resource::Peak));
    sample.rest = sample.rest - &kept?.rest + &peak?.rest + &staged?.rest;
    Ok(Some(condition(reader, &sample)?.rest))
}

fn is_caps(algebra: &Algebra, atom: AtomId) -> bool {
    !algebra
        .involves(atom, &|atom| !matches!(atom, Atom::Symbol(Symbol::Cap(_)) | Atom::Apply(Operator::Max, _)))
}
