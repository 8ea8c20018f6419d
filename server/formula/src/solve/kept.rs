//! The new cells that a routine's result keeps alive.
//!
//! Adding up what each round keeps would make a sort quadratic, since every round rebuilds the list. So
//! there is a second bound: a result keeps at most its cells in the states where the routine allocates.

use super::costs::conditions;
use super::instance::Loop;
use super::recurrence::{Merge, solve};
use super::results::{like_fields, result};
use super::rounds::rounds;
use super::shape::{Shape, State, StateId};
use crate::algebra::{Polynomial, Rational, covers, min};
use crate::equations::Resource;
use crate::gauge::{Fold, Gauge};
use crate::path::{Links, Path, SIDES};
use crate::stop::{Progress, optional};

/// The most states that a count by shape visits.
const MAX_VISITS: u32 = 48;

#[derive(Clone)]
pub(super) struct Kept {
    /// For a caller, who can tell from its arguments which bound is less.
    pub(super) least: Polynomial,
    /// For a recursive call.
    pub(super) cells: Polynomial,
    /// Whether it also counts the cells that an earlier round made, and passed on as arguments.
    pub(super) covers_arguments: bool,
}

/// A constant, and multiples of measures.
#[derive(Default)]
struct Census {
    constant: u64,
    measures: Vec<(Gauge, u64)>,
}

pub(super) fn kept(it: Loop) -> Progress<Kept> {
    it.instance.solved.kept.get((), || {
        let by_rounds = conditions(it, &it.routine().kept, Resource::Kept)
            .and_then(|found| solve(it, found, &[], Merge::Join));
        let by_rounds = by_rounds.map(|mut solved| solved.swap_remove(0));
        // It may have a zero too many, which is worth less than a second count of the arguments. But where
        // each speaks of other measures, it may be counting old cells, and must be far lighter.
        let is_better = |cells: &Polynomial| {
            let algebra = it.algebra();
            by_rounds.as_ref().map_or(true, |other| {
                covers(algebra, &(other.clone() + 2), cells)
                    || algebra.weight(cells) < 0.6 * algebra.weight(other)
                    || weight_from_little(it, cells) < 0.6 * weight_from_little(it, other)
            })
        };
        let is_constant = by_rounds.as_ref().is_ok_and(|cells| cells.as_constant().is_some());
        let by_shape =
            if is_constant || it.instance.width == 0 { None } else { optional(by_shape(it))?.flatten() };
        // Two spellings of one figure would be added wherever a caller joins them, so only one is offered.
        let is_other = |cells: &&Polynomial| {
            let is_heavier = |other| it.algebra().weight(cells) > 1.2 * it.algebra().weight(other);
            is_better(cells) || by_rounds.as_ref().is_ok_and(is_heavier)
        };
        let least = min(it.algebra(), by_rounds.iter().chain(by_shape.iter().filter(is_other)).cloned());
        Ok(match by_shape.filter(is_better) {
            Some(cells) => Kept { least, cells, covers_arguments: true },
            None => Kept { least, cells: by_rounds?, covers_arguments: false },
        })
    })
}

/// Its weight if the accumulators start small, as they mostly do.
fn weight_from_little(it: Loop, bound: &Polynomial) -> f64 {
    let algebra = it.algebra();
    let walked = rounds(it).map(|rounds| algebra.readings(&rounds.bound)).unwrap_or_default();
    let little = &mut |subject, _| Ok(walked.iter().all(|it| it.0 != subject).then(|| 1.into()));
    algebra.weight(algebra.raise(bound, little).as_ref().unwrap_or(bound))
}

fn by_shape(it: Loop) -> Progress<Option<Polynomial>> {
    let shape = it.shape()?;
    let Some(Census { constant, mut measures }) = census(&shape, shape.result, &mut MAX_VISITS.clone())
    else {
        return Ok(None);
    };
    let mut cells = Polynomial::from(constant);
    while let Some((mut gauge, mut times)) = measures.pop() {
        if let Some(fields) = like_fields(&shape, gauge) {
            let is_alike = |(other, _): &mut (Gauge, u64)| {
                like_fields(&shape, *other) == Some(fields) && other.path() != gauge.path()
            };
            let alike: Vec<_> = measures.extract_if(.., is_alike).collect();
            if let Some(most) = alike.iter().map(|(_, times)| *times).max() {
                (gauge, times) = (fields, times.max(most));
            }
        }
        cells.add_multiple(&result(it, gauge)?, &[], Rational::from(times));
    }
    Ok(Some(cells))
}

/// The new cells of a value in this state, counted as a tree. None if some may not be data.
fn census(shape: &Shape, state: StateId, visits: &mut u32) -> Option<Census> {
    let reachable = reachable(shape, state);
    let any = |test: fn(&State) -> bool| reachable.iter().any(|state| test(&shape.states[*state]));
    if any(|state| state.new_other) {
        return None;
    }
    if !any(|state| state.new_pair || state.new_zero) {
        return Some(Census::default());
    }
    let (marks, links) = (shape.states[state], shape.links[state]);
    if links == Some(Links::BOTH) {
        return Some(Census { constant: 1, measures: vec![(Gauge::PAIRS, 2)] });
    }
    let mut node = Census::default();
    below(shape, state, Path::EMPTY, links.unwrap_or_default(), &mut node, visits)?;
    let Some(links) = links else {
        node.constant += u64::from(marks.new_pair || marks.new_zero);
        return Some(node);
    };
    // A structure of `n` nodes with `k` links each ends in `(k − 1)·n + 1` zeros.
    let zeros = u64::from(marks.new_zero);
    let each = node.constant + u64::from(marks.new_pair) + zeros * (links.len() as u64 - 1);
    let total = |(gauge, times): (Gauge, u64)| Some((gauge.gathered(Fold::Total, links)?, times));
    let mut measures: Vec<_> = node.measures.into_iter().map(total).collect::<Option<_>>()?;
    measures.extend((each > 0).then_some((Gauge::count(links), each)));
    Some(Census { constant: zeros, measures })
}

/// Adds what lies below a place in a node, up to the next nodes.
fn below(
    shape: &Shape,
    state: StateId,
    path: Path,
    links: Links,
    node: &mut Census,
    visits: &mut u32,
) -> Option<()> {
    *visits = visits.checked_sub(1)?;
    for (side, next) in
        SIDES.into_iter().filter_map(|side| Some((side, shape.states[state].next[side as usize]?)))
    {
        let path = path.then(side)?;
        match links.paths().find_map(|link| link.strip_prefix(path)) {
            Some(Path::EMPTY) => {}
            Some(_) => {
                node.constant += u64::from(shape.states[next].new_pair || shape.states[next].new_zero);
                below(shape, next, path, links, node, visits)?;
            }
            None => {
                let part = census(shape, next, visits)?;
                node.constant += part.constant;
                for (gauge, times) in part.measures {
                    node.measures.push((gauge.behind(path)?, times));
                }
            }
        }
    }
    Some(())
}

fn reachable(shape: &Shape, state: StateId) -> Vec<StateId> {
    let (mut found, mut done) = (vec![state], 0);
    while let Some(&state) = found.get(done) {
        done += 1;
        for next in shape.states[state].next.into_iter().flatten() {
            if !found.contains(&next) {
                found.push(next);
            }
        }
    }
    found
}
