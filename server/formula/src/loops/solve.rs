//! Bounds that hold for a loop's variables, and for its result, in every round.
//!
//! Measures that feed each other are solved as one group. A round may add to a member, or put a value
//! from outside the group in its place, so by induction none exceeds the largest start plus the
//! largest increment for each round. Anything else could multiply, and has no bound.

use std::rc::Rc;

use smallvec::SmallVec;
use telomare_base::with_stack;
use telomare_bound::{PathStep, Term};

use super::Loop;
use crate::atom::{Atom, Cost, Count, Subject, cancelled, pruned};
use crate::gauge::{Along, Gauge, Path};
use crate::heap::{NodeId, Value};
use crate::interpreter::Interpreter;
use crate::stop::{Outcome, Reason};

/// A measure of a variable, or of the result if the node is the loop's owner.
pub(super) type Key = (NodeId, Gauge);

/// Polynomials past these limits would never be read, and are slow to multiply.
const MAX_TERMS: u64 = 2000;
const MAX_DEGREE: usize = 32;
/// The fuel that one term of a product costs, or its degree if that is more.
const TERM_FUEL: u64 = 4;
/// A longer path to a measure of another variable is closed, so that only finitely many arise.
const LONGEST_OPEN_PATH: usize = 4;

impl Interpreter<'_> {
    /// A bound on a measure in every round, in terms of values outside the loop.
    pub(crate) fn solve(&mut self, solved: &Loop, key: Key) -> Outcome<Count> {
        // The variables' own measures are atoms and are never remembered, so their keys are free.
        self.remembered(key.0, key.1, |this| {
            let mut group = Vec::new();
            for other in this.reachable(solved, key)? {
                if other == key || this.reachable(solved, other)?.contains(&key) {
                    group.push(other);
                }
            }
            this.solve_group(solved, &group)
        })
    }

    fn solve_group(&mut self, solved: &Loop, group: &[Key]) -> Outcome<Count> {
        let round = &solved.round;
        let of_results = group.iter().filter(|key| key.0 == round.owner).count();
        let only_results = of_results == group.len();
        let (mut starts, mut increments) = (Vec::new(), Vec::new());
        let mut adds_results = false;
        for &key in group {
            if let Value::Variable { first, .. } = self.heap[key.0] {
                starts.extend_from_slice(self.measure(first, key.1)?.sums());
            }
            for update in self.updates(solved, key)?.iter() {
                let in_group = |term: &Term<Atom>| {
                    term.factors
                        .iter()
                        .any(|atom| self.key(solved, *atom).is_some_and(|key| group.contains(&key)))
                };
                let mut sources = Vec::new();
                for term in update.terms().iter().filter(|term| in_group(term)) {
                    match (term.coefficient, &term.factors[..]) {
                        (1, [Atom::Reading(source, _)]) if !sources.contains(source) => sources.push(*source),
                        _ => return Err(Reason::Multiplies.into()),
                    }
                }
                let rest = update.filter(|term| !in_group(term));
                // A step that does not recur may hide under this update, and then only the rest is left.
                if !sources.is_empty() && key.0 == round.owner && !solved.limit.covers_steps {
                    starts.push(rest.clone());
                }
                match (sources.len(), solved.limit.countdown) {
                    // The rounds above and the countdown together never exceed the limit.
                    (0, Some(countdown)) if only_results => {
                        let counts_down = |term: &Term<Atom>| matches!(term.factors[..], [atom] if countdown.dominates(atom));
                        let terms = rest.terms().iter().filter(|term| counts_down(term));
                        increments.push(terms.fold(Cost::default(), |total, term| total + term.coefficient));
                        starts.push(rest.filter(|term| !counts_down(term)));
                    }
                    (0, _) => starts.push(rest),
                    (1, _) => increments.push(rest),
                    _ if only_results && solved.width > 1 => {
                        adds_results = true;
                        increments.push(rest);
                    }
                    _ => return Err(Reason::Multiplies.into()),
                }
            }
        }
        let mut start = self.settle_count(solved, &starts)?;
        let increment = self.settle_count(solved, &increments)?;
        let mut rounds = solved.limit.rounds.clone();
        if adds_results {
            start = self.count_product(&solved.ends(), &start)?;
        } else if of_results > 0 && !only_results {
            // One call's result is another's argument, so a value may pass into and out of every round.
            rounds = &rounds * &Count::constant(2 * u64::from(solved.width)) + 1;
        }
        Ok(pruned(&start + &self.count_product(&rounds, &increment)?))
    }

    /// The measures that this one is made from, in any number of rounds, and itself.
    fn reachable(&mut self, solved: &Loop, key: Key) -> Outcome<Vec<Key>> {
        let mut found = vec![key];
        let mut done = 0;
        while let Some(&next) = found.get(done) {
            done += 1;
            self.spend(found.len() as u64)?;
            for atom in self.updates(solved, next)?.iter().flat_map(Cost::atoms) {
                found.extend(self.key(solved, *atom).filter(|key| !found.contains(key)));
            }
        }
        Ok(found)
    }

    /// Sums whose largest bounds what one round passes on, or gives back, for this measure.
    fn updates(&mut self, solved: &Loop, key: Key) -> Outcome<Rc<[Cost]>> {
        if let Some(known) = solved.updates.borrow().get(&key) {
            return Ok(known.clone());
        }
        let sources = sources(solved, key.0);
        let mut updates = Vec::new();
        for &source in &sources {
            for sum in self.measure(source, key.1)?.sums() {
                let sum = self.without_separate_parts(solved, key, &self.without_reciprocals(solved, sum));
                updates.push(sum.map(|atom| self.close(solved, key, *atom)));
            }
        }
        let updates: Rc<[Cost]> = updates.into();
        solved.updates.borrow_mut().insert(key, updates.clone());
        Ok(updates)
    }

    /// Separate parts of one tree have no more pairs together than the tree, so only one needs to stay,
    /// to be closed to the whole.
    fn without_separate_parts(&self, solved: &Loop, key: Key, sum: &Cost) -> Cost {
        let mut kept: Vec<(Subject, Path)> = Vec::new();
        sum.filter(|term| {
            let (1, &[atom @ Atom::Reading(subject, gauge)]) = (term.coefficient, &term.factors[..]) else {
                return true;
            };
            let inside =
                self.key(solved, atom).is_some_and(|(node, _)| node == key.0) && key.1.dominates(gauge);
            if key.1.along != Along::Both || !inside {
                return true;
            }
            let mut siblings = kept.iter().filter(|(other, _)| *other == subject).peekable();
            let is_first = siblings.peek().is_none();
            let is_apart = siblings.all(|(_, path)| path.is_apart_from(gauge.path));
            // Parts of different elements are not parts of one element.
            if !is_apart || key.1.path.steps().any(|step| step == PathStep::Element) {
                return true;
            }
            kept.push((subject, gauge.path));
            is_first
        })
    }

    /// Replaces a measure in the update of `key` by one that is no less, from a finite set.
    fn close(&mut self, solved: &Loop, key: Key, atom: Atom) -> Atom {
        let (Some((node, gauge)), Atom::Reading(subject, _)) = (self.key(solved, atom), atom) else {
            return atom;
        };
        if node == key.0 && key.1.dominates(gauge) {
            return Atom::Reading(subject, key.1);
        }
        if node != key.0 && gauge.path.len() <= LONGEST_OPEN_PATH {
            return atom;
        }
        let fields =
            sources(solved, node).iter().map(|source| self.explicit_depth(*source, gauge.path)).max();
        Atom::Reading(subject, gauge.closed_in_loop(fields.unwrap_or(0)))
    }

    /// How far the path runs through pairs that are built explicitly, as a tuple's are.
    fn explicit_depth(&mut self, node: NodeId, path: Path) -> usize {
        match (self.heap[node], path.split_first()) {
            (Value::Pair(left, _), Some((PathStep::Left, rest))) => 1 + self.explicit_depth(left, rest),
            (Value::Pair(_, right), Some((PathStep::Right, rest))) => 1 + self.explicit_depth(right, rest),
            // Any depth is sound, so running out of fuel can wait to be noticed.
            (Value::Choice { then, otherwise, .. }, Some(_)) if self.spend(1).is_ok() => {
                with_stack(|| self.explicit_depth(then, path).max(self.explicit_depth(otherwise, path)))
            }
            _ => 0,
        }
    }

    /// The results of all the recursive calls share their keys.
    fn key(&self, solved: &Loop, atom: Atom) -> Option<Key> {
        let Atom::Reading(Subject::Round(node), gauge) = atom else { return None };
        let shared = if let Value::Returned { owner } = self.heap[node] { owner } else { node };
        self.belongs_to(node, &solved.round).then_some((shared, gauge))
    }

    /// Bounds a figure of one round in terms of values outside the loop.
    pub(super) fn settle(&mut self, solved: &Loop, figure: &Cost) -> Outcome<Cost> {
        let figure = self.without_reciprocals(solved, figure);
        if figure.atoms().all(|atom| self.key(solved, *atom).is_none()) {
            return Ok(figure);
        }
        self.afford_settling(solved, &figure)?;
        figure.substitute(|atom| Ok(self.outer_bound(solved, *atom)?.joined()))
    }

    /// The same for the largest of some sums.
    pub(super) fn settle_count(&mut self, solved: &Loop, sums: &[Cost]) -> Outcome<Count> {
        let mut largest = Count::default();
        for sum in sums {
            let sum = self.without_reciprocals(solved, sum);
            if sum.atoms().all(|atom| self.key(solved, *atom).is_none()) {
                largest.include(sum);
            } else {
                self.afford_settling(solved, &sum)?;
                largest = largest.max(&Count::from(sum).substitute(|atom| self.outer_bound(solved, *atom))?);
            }
            largest = pruned(largest);
        }
        Ok(largest)
    }

    /// One over a variable differs from round to round, so it must cancel within one.
    fn without_reciprocals(&self, solved: &Loop, sum: &Cost) -> Cost {
        cancelled(
            sum,
            |subject| matches!(subject, Subject::Round(node) if self.belongs_to(node, &solved.round)),
        )
    }

    fn outer_bound(&mut self, solved: &Loop, atom: Atom) -> Outcome<Count> {
        self.key(solved, atom).map_or_else(|| Ok(Count::atom(atom)), |key| self.solve(solved, key))
    }

    fn afford_settling(&mut self, solved: &Loop, figure: &Cost) -> Outcome<()> {
        for term in figure.terms() {
            let (mut terms, mut degree) = (1u64, 0);
            for key in
                term.factors.iter().filter_map(|atom| self.key(solved, *atom)).collect::<SmallVec<[_; 4]>>()
            {
                let bound = self.solve(solved, key)?;
                terms = terms.saturating_mul(length(bound.sums()));
                degree += bound.degree();
            }
            self.afford(terms, degree)?;
        }
        Ok(())
    }

    pub(super) fn product(&mut self, first: &Cost, second: &Cost) -> Outcome<Cost> {
        let length = |sum| length(std::slice::from_ref(sum));
        self.afford(length(first) * length(second), first.degree() + second.degree())?;
        Ok(first * second)
    }

    fn count_product(&mut self, first: &Count, second: &Count) -> Outcome<Count> {
        self.afford(length(first.sums()) * length(second.sums()), first.degree() + second.degree())?;
        Ok(first * second)
    }

    fn afford(&mut self, terms: u64, degree: usize) -> Outcome<()> {
        if terms > MAX_TERMS || degree > MAX_DEGREE {
            return Err(Reason::TooComplex.into());
        }
        self.spend(terms * TERM_FUEL.max(degree as u64))
    }
}

/// The values that a round passes on for a variable, or gives back as its result.
fn sources(solved: &Loop, node: NodeId) -> SmallVec<[NodeId; 4]> {
    match solved.round.variables.iter().position(|variable| *variable == node) {
        Some(index) => solved.round.calls.iter().map(|call| call.arguments[index]).collect(),
        None => [solved.step, solved.last].into_iter().collect(),
    }
}

/// The terms of some sums, their constants included.
fn length(sums: &[Cost]) -> u64 {
    sums.iter().map(|sum| sum.terms().len() as u64 + u64::from(sum.constant > 0)).sum()
}
