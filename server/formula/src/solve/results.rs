//! Bounds on a measure of a routine's result.

use super::guesses::sharper;
use super::induction::{Condition, Use};
use super::instance::Loop;
use super::reader::Reader;
use super::recurrence::{Merge, solve};
use super::shape::Shape;
use super::unfold::{gather, rebuilt};
use crate::algebra::{Atom, Operator, Polynomial, Subject, alternatives, dropping, dropping_differences};
use crate::gauge::{Fold, Gauge};
use crate::path::{Links, Path, SIDES};
use crate::stop::{Progress, Reason, optional};

/// The most measures that one may depend on through a recursion.
pub(super) const MAX_GROUP: usize = 24;
/// More bounds on one case are not doubled again.
const MAX_SPLIT: usize = 4;
/// Fields that lie deeper in a tuple are not summed.
const DEEPEST_FIELD: u32 = 3;

/// Where a measure seems to multiply, others may not. A tree that is rotated is no deeper than it has nodes, and
/// the total of items that are shared out is at most their count times their largest.
pub(super) fn result(it: Loop, gauge: Gauge) -> Progress<Polynomial> {
    let (algebra, bound) = (it.algebra(), proved(it, gauge)?);
    let (count, multiplies) =
        (Gauge::count(gauge.links()).at(gauge.path()), algebra.mentions(&bound, &Atom::is_geometric));
    let other = match gauge.fold() {
        Fold::Depth if multiplies => proved(it, count),
        Fold::Total if it.instance.width > 1 && (multiplies || bound.degree() > 1) => proved(it, count)
            .and_then(|count| algebra.times(&count, &proved(it, gauge.folding(Fold::Largest))?)),
        Fold::Count if it.instance.width == 1 && ![Links::LEFT, Links::BOTH].contains(&gauge.links()) => {
            it.instance.solved.sharper.get(gauge, || sharper(it, gauge, &bound))
        }
        _ => return Ok(bound),
    };
    Ok(algebra.lightest(std::iter::once(bound).chain(optional(other)?)).unwrap_or_default())
}

/// Measures that need each other are proved together, as the two piles of a deal are.
fn proved(it: Loop, gauge: Gauge) -> Progress<Polynomial> {
    it.instance.solved.results.get(gauge, || {
        let mut graph = Dependencies::explore(gauge, MAX_GROUP, |gauge| {
            let (mut bounds, mut needed) = (Vec::new(), Vec::new());
            for reader in it.readers() {
                for bound in in_round(reader, gauge)? {
                    for (subject, gauge) in it.algebra().readings(&bound) {
                        if is_recursive(it, subject) {
                            let shape = it.shape()?;
                            needed.push(shape.closed(shape.result, gauge));
                        }
                    }
                    bounds.push((reader, bound));
                }
            }
            Ok((needed, bounds))
        })?;
        let group = graph.take_group();
        let open: Vec<Gauge> = group.iter().map(|(gauge, _)| *gauge).collect();
        let mut conditions = Vec::new();
        for (goal, (_, bounds)) in group.iter().enumerate() {
            for (reader, bound) in bounds {
                for bound in split(it, reader.settle_shared(bound, &open)?)? {
                    conditions.push(condition(*reader, goal, &bound, &open)?);
                }
            }
        }
        let mut solved = solve(it, conditions, &open, Merge::Max)?;
        open.iter()
            .zip(&solved)
            .skip(1)
            .for_each(|(gauge, bound)| it.instance.solved.results.learn(*gauge, bound.clone()));
        Ok(solved.swap_remove(0))
    })
}

pub(super) fn is_recursive(it: Loop, subject: Subject) -> bool {
    matches!(subject, Subject::Value(value) if it.routine().call_of(value).is_some_and(|call| call.callee.is_none()))
}

fn split(it: Loop, bound: Polynomial) -> Progress<Vec<Polynomial>> {
    alternatives(
        it.algebra(),
        bound,
        &|atom| matches!(*atom, Atom::Reading(subject, _) if is_recursive(it, subject)),
    )
}

/// Bounds whose largest holds for the result of one case.
fn in_round(reader: Reader, gauge: Gauge) -> Progress<Vec<Polynomial>> {
    let (it, algebra) = (reader.within, reader.algebra());
    let mut bound = reader.result(gauge)?;
    if it.instance.width == 0 {
        return Ok(vec![bound]);
    }
    let is_own = |atom: &Atom| matches!(*atom, Atom::Reading(subject, _) if is_recursive(it, subject));
    if algebra.mentions(&bound, &is_own) {
        bound = dropping_differences(algebra, &dropping(algebra, &bound, Operator::Quotient)?)?;
    }
    let mut bounds = split(it, bound)?;
    for call in reader.scene.case.recursive_calls() {
        let (subject, may_split) = (Subject::Value(call.result), bounds.len() <= MAX_SPLIT);
        let gathered =
            |bound: Polynomial| match rebuilt(algebra, &bound, subject, gauge).filter(|_| may_split) {
                Some(both) => both.into(),
                None => vec![gather(algebra, bound, subject, gauge)],
            };
        bounds = bounds.into_iter().flat_map(gathered).collect();
    }
    Ok(bounds)
}

/// The bound must be linear in the results of recursive calls.
fn condition<'a>(
    reader: Reader<'a>,
    goal: usize,
    bound: &Polynomial,
    open: &[Gauge],
) -> Progress<Condition<'a>> {
    let (it, algebra) = (reader.within, reader.algebra());
    let is_own = |atom: &Atom| matches!(*atom, Atom::Reading(subject, _) if is_recursive(it, subject));
    let mut condition = Condition { reader, goal, rest: Polynomial::ZERO, uses: Vec::new() };
    for (monomial, coefficient) in bound.terms() {
        let (own, others): (Vec<_>, Vec<_>) =
            monomial.iter().partition(|atom| algebra.involves(**atom, &is_own));
        let (call, gauge) = match (own.first().and_then(|atom| algebra.as_reading(*atom)), own.len()) {
            (_, 0) => {
                condition.rest.add_term(monomial, *coefficient);
                continue;
            }
            (Some((Subject::Value(call), gauge)), 1) => (call, gauge),
            _ => return Err(Reason::Explodes.into()),
        };
        let goal = open.iter().position(|open| *open == gauge).ok_or(Reason::Explodes)?;
        condition.uses.push(Use { call, goal, times: Polynomial::term(others.into(), *coefficient) });
    }
    Ok(condition)
}

/// If the gauge measures one of several like structures in a tuple result: the gauge that sums them all.
pub(super) fn like_fields(shape: &Shape, gauge: Gauge) -> Option<Gauge> {
    let (mut fields, mut pending) = (Vec::new(), vec![(shape.result, Path::EMPTY)]);
    while let Some((state, path)) = pending.pop() {
        match shape.links[state] {
            Some(links) if links == gauge.links() => fields.push(path),
            None if path.len() < DEEPEST_FIELD => {
                pending.extend(
                    SIDES.iter().filter_map(|side| {
                        Some((shape.states[state].next[*side as usize]?, path.then(*side)?))
                    }),
                );
            }
            _ => {}
        }
    }
    let is_one_of_several = fields.len() > 1 && fields.contains(&gauge.path());
    gauge.at(Path::EMPTY).gathered(Fold::Fields, Links::of(fields).filter(|_| is_one_of_several)?)
}

/// The keys that one depends on, directly or not, each with its own data and the keys that it needs.
pub(super) struct Dependencies<K, T> {
    nodes: Vec<(K, Vec<K>, T)>,
}

impl<K: Copy + PartialEq, T> Dependencies<K, T> {
    pub(super) fn explore(
        first: K,
        limit: usize,
        visit: impl Fn(K) -> Progress<(Vec<K>, T)>,
    ) -> Progress<Self> {
        let (mut nodes, mut keys) = (Vec::new(), vec![first]);
        while let Some(&key) = keys.get(nodes.len()) {
            let (needed, data) = visit(key)?;
            for key in &needed {
                if !keys.contains(key) {
                    keys.push(*key);
                }
            }
            nodes.push((key, needed, data));
            if keys.len() > limit {
                return Err(Reason::TooComplex.into());
            }
        }
        Ok(Self { nodes })
    }

    /// The first key, and after it those that need it in turn.
    pub(super) fn take_group(&mut self) -> Vec<(K, T)> {
        let mut group = vec![self.nodes.remove(0)];
        while let Some(at) =
            self.nodes.iter().position(|(_, needed, _)| group.iter().any(|it| needed.contains(&it.0)))
        {
            group.push(self.nodes.remove(at));
        }
        group.into_iter().map(|(key, _, data)| (key, data)).collect()
    }
}
