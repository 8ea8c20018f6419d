//! Finds what limits the rounds of a recursion.

use telomare_bound::PathStep;

use super::facts::{Difference, Facts};
use super::{Call, Limit, Round};
use crate::atom::{Atom, Cost, Count, Subject};
use crate::gauge::{Along, Gauge, Path};
use crate::heap::{NodeId, Value};
use crate::interpreter::Interpreter;
use crate::stop::{Outcome, Reason, Stop};

/// Parts deeper than this are not tried as the thing that shrinks.
const DEEPEST_PLACE: usize = 8;

/// A part of one of a loop's variables.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place {
    depth: usize,
    variable: usize,
    path: Path,
    pub(super) node: NodeId,
}

/// What a recursive call does to a measure.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Change {
    /// It falls by at least 1, or by the divisor of this reciprocal, and was at least that much.
    Falls(Option<Atom>),
    Holds,
    MayGrow,
}

/// A round, with the facts that hold at each of its recursive calls.
pub(super) struct Evidence<'r> {
    pub(super) round: &'r Round,
    pub(super) calls: Vec<(&'r Call, Facts)>,
}

impl Interpreter<'_> {
    pub(super) fn limit(&mut self, round: &Round, test: Option<NodeId>, width: u32) -> Outcome<Limit> {
        if round.calls.is_empty() {
            return Ok(Limit::default());
        }
        let tested = self.facts(&Vec::from_iter(test.map(|test| (test, true))))?;
        let mut evidence =
            Evidence { round, calls: round.calls.iter().map(|call| (call, tested.clone())).collect() };
        // A limit that follows from the test alone also counts a last step that does not recur.
        for covers_steps in [true, false] {
            if !covers_steps {
                for (call, facts) in &mut evidence.calls {
                    facts.extend(self.facts(&call.conditions)?);
                }
            }
            let found = if width > 1 { self.split(&evidence)? } else { self.chain(&evidence)? };
            if let Some(limit) = found {
                return Ok(Limit { covers_steps, ..limit });
            }
        }
        Err(Stop::Unknown(if width > 1 { Reason::SeveralCalls } else { Reason::NothingShrinks }))
    }

    /// The best limit for a recursion that makes one call a round.
    fn chain(&mut self, evidence: &Evidence) -> Outcome<Option<Limit>> {
        let mut limits = Vec::new();
        // Measures that no call raises: if each call lowers one, their sum limits the loop.
        let mut sum = Count::default();
        let mut lowered = vec![false; evidence.calls.len()];
        let mut failure = None;
        for place in self.places(evidence) {
            for along in [Along::Left, Along::Right, Along::Both] {
                let mut changes = Vec::new();
                for (call, facts) in &evidence.calls {
                    changes.push(self.change(evidence.round, call, facts, place, along)?);
                }
                if changes.contains(&Change::MayGrow) || changes.iter().all(|change| *change == Change::Holds)
                {
                    continue;
                }
                let gauge = Gauge { path: place.path, along };
                let start = match self.measure(evidence.round.firsts[place.variable], gauge) {
                    Err(Stop::Unknown(reason)) => {
                        failure = Some(reason);
                        continue;
                    }
                    start => start?,
                };
                if changes.contains(&Change::Holds) {
                    let before = lowered.clone();
                    lowered
                        .iter_mut()
                        .zip(&changes)
                        .for_each(|(done, change)| *done |= *change != Change::Holds);
                    if lowered != before {
                        sum = &sum + &start;
                    }
                    continue;
                }
                let variable = Subject::Round(evidence.round.variables[place.variable]);
                limits.push(match changes[0] {
                    Change::Falls(Some(stride)) if changes.iter().all(|change| *change == changes[0]) => {
                        Limit { rounds: &start * &Count::atom(stride), ..Limit::default() }
                    }
                    _ => Limit {
                        rounds: start,
                        countdown: Some(Atom::Reading(variable, gauge)),
                        ..Limit::default()
                    },
                });
                break;
            }
        }
        let summed = lowered.iter().all(|done| *done).then_some(sum);
        let others = summed.into_iter().chain(self.count_up(evidence)?);
        limits.extend(others.map(|rounds| Limit { rounds, ..Limit::default() }));
        match (limits.into_iter().min_by_key(|limit| rank(&limit.rounds)), failure) {
            (None, Some(reason)) => Err(reason.into()),
            (best, _) => Ok(best),
        }
    }

    fn change(
        &mut self,
        round: &Round,
        call: &Call,
        facts: &Facts,
        place: Place,
        along: Along,
    ) -> Outcome<Change> {
        let is_pair = facts.contains(&place.node);
        if along == Along::Left
            && is_pair
            && let Some(change) = self.subtraction(round, call, facts, place)?
        {
            return Ok(change);
        }
        let gauge = Gauge { path: place.path, along };
        let passed = match self.measure(call.arguments[place.variable], gauge) {
            Err(Stop::Unknown(_)) => return Ok(Change::MayGrow),
            passed => passed?,
        };
        let own = Atom::Reading(Subject::Round(round.variables[place.variable]), gauge);
        // The fewest steps by which what is passed lies below the place.
        let mut descent = usize::MAX;
        for sum in passed.sums().iter().filter(|sum| !sum.is_zero()) {
            match sum.atoms().next() {
                Some(&atom @ Atom::Reading(_, below)) if *sum == Cost::atom(atom) && own.dominates(atom) => {
                    descent = descent.min(below.path.len() - gauge.path.len());
                }
                _ => return Ok(Change::MayGrow),
            }
        }
        if descent == 0 || !is_pair {
            return Ok(Change::Holds);
        }
        let next =
            |node: &NodeId| self.heap.known_part(*node, along.step()?).filter(|part| facts.contains(part));
        let stride = std::iter::successors(Some(place.node), next).take(descent).count() as u32;
        Ok(Change::Falls((stride > 1).then_some(Atom::Per(stride))))
    }

    /// The fall, if the call passes the place less some amount that is not zero, or a remainder by it.
    fn subtraction(
        &mut self,
        round: &Round,
        call: &Call,
        facts: &Facts,
        place: Place,
    ) -> Outcome<Option<Change>> {
        let passed = self.passed(call, place)?;
        if self.is_remainder(passed, place.node)? {
            return Ok(Some(Change::Falls(None)));
        }
        let Some(Difference { from, amount }) = self.difference(passed) else { return Ok(None) };
        let fixed = self.invariant(round, amount)?;
        if from != place.node || !self.is_pair(round, facts, amount, fixed)? {
            return Ok(None);
        }
        let leaves_some = self
            .positive_differences(facts)
            .any(|left| left.from == from && self.are_same(left.amount, amount));
        let stride = fixed.filter(|_| leaves_some).and_then(|fixed| match self.heap.root(fixed) {
            (root, Some(path)) => match self.heap[root] {
                Value::Number(number) => Some(Atom::Per(number)),
                Value::Unknown(subject @ Subject::Argument(_)) => Some(Atom::PerValue(subject, path)),
                Value::Variable { .. } => Some(Atom::PerValue(Subject::Round(root), path)),
                _ => None,
            },
            _ => None,
        });
        Ok(Some(Change::Falls(stride)))
    }

    /// Whether the value is a pair by the round's facts, or is fixed at one that was before the loop.
    pub(super) fn is_pair(
        &mut self,
        round: &Round,
        facts: &Facts,
        node: NodeId,
        fixed: Option<NodeId>,
    ) -> Outcome<bool> {
        if facts.contains(&node) || !self.heap.truth(fixed.unwrap_or(node)).zero {
            return Ok(true);
        }
        let outer = self.attempt.conditions[..round.outer_conditions].to_vec();
        let outer = self.facts(&outer)?;
        Ok(fixed.is_some_and(|fixed| outer.contains(&fixed)))
    }

    /// The limit of a loop that raises a number while it is below a fixed one.
    fn count_up(&mut self, evidence: &Evidence) -> Outcome<Option<Count>> {
        let gaps: Vec<Difference> = self.positive_differences(&evidence.calls[0].1).collect();
        for gap in gaps {
            let Some(place) = self.place(evidence.round, gap.amount) else { continue };
            let Some(end) = self.invariant(evidence.round, gap.from)? else { continue };
            let mut rises = true;
            for (call, facts) in &evidence.calls {
                let passed = self.passed(call, place)?;
                let below =
                    |other: Difference| other.amount == gap.amount && self.are_same(other.from, gap.from);
                rises &= self.positive_differences(facts).any(below) && self.exceeds(passed, place.node)?;
            }
            if rises {
                return self.measure(end, Gauge::VALUE).map(Some);
            }
        }
        Ok(None)
    }

    fn exceeds(&mut self, mut larger: NodeId, smaller: NodeId) -> Outcome<bool> {
        while let Value::Pair(..) = self.heap[larger] {
            larger = self.project(larger, PathStep::Left)?;
            if larger == smaller {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The limit of a recursion whose calls take separate parts of a pair, so that no pair is met twice.
    fn split(&mut self, evidence: &Evidence) -> Outcome<Option<Limit>> {
        let exclusive = |first: &Call, second: &Call| {
            first
                .conditions
                .iter()
                .any(|&(condition, taken)| second.conditions.contains(&(condition, !taken)))
        };
        'places: for place in self.places(evidence) {
            let mut taken: Vec<(&Call, Path)> = Vec::new();
            for (call, facts) in &evidence.calls {
                self.spend((taken.len() * (1 + call.conditions.len()).pow(2)) as u64)?;
                let passed = self.passed(call, place)?;
                let Some(part) = self.place(evidence.round, passed) else { continue 'places };
                let is_below = part.variable == place.variable
                    && part.depth > place.depth
                    && part.path.starts_with(place.path);
                let is_apart =
                    taken.iter().all(|(other, path)| path.is_apart_from(part.path) || exclusive(call, other));
                if !(facts.contains(&place.node) && is_below && is_apart) {
                    continue 'places;
                }
                taken.push((call, part.path));
            }
            let gauge = Gauge { path: place.path, along: Along::Both };
            let rounds = self.measure(evidence.round.firsts[place.variable], gauge)?;
            return Ok(Some(Limit { rounds, ..Limit::default() }));
        }
        Ok(None)
    }

    /// The places that are pairs at some call, the shallowest first.
    pub(super) fn places(&self, evidence: &Evidence) -> Vec<Place> {
        let pairs = evidence.calls.iter().flat_map(|(_, facts)| facts);
        let mut places: Vec<Place> = pairs.filter_map(|node| self.place(evidence.round, *node)).collect();
        places.retain(|place| place.depth <= DEEPEST_PLACE);
        places.sort_unstable();
        places.dedup();
        places
    }

    pub(super) fn place(&self, round: &Round, node: NodeId) -> Option<Place> {
        let (root, path) = self.heap.root(node);
        let variable = round.variables.iter().position(|variable| *variable == root && root > round.owner)?;
        Some(Place { depth: path?.len(), variable, path: path?, node })
    }

    /// What the call passes in this place.
    pub(super) fn passed(&mut self, call: &Call, place: Place) -> Outcome<NodeId> {
        self.follow(call.arguments[place.variable], place.path)
    }

    /// What the loop has in this place in its first round.
    pub(super) fn initial(&mut self, round: &Round, place: Place) -> Outcome<NodeId> {
        self.follow(round.firsts[place.variable], place.path)
    }

    /// The value outside the loop that this one equals in every round, if there is one.
    pub(super) fn invariant(&mut self, round: &Round, node: NodeId) -> Outcome<Option<NodeId>> {
        if self.is_outside(node, round) {
            return Ok(Some(node));
        }
        let Some(place) = self.place(round, node) else { return Ok(None) };
        for call in &round.calls {
            if self.passed(call, place)? != node {
                return Ok(None);
            }
        }
        self.initial(round, place).map(Some)
    }

    fn positive_differences(&self, facts: &Facts) -> impl Iterator<Item = Difference> {
        facts.iter().filter_map(|node| self.difference(*node))
    }
}

/// Orders limits by their degree, and then by their figure at a middling size.
fn rank(rounds: &Count) -> (usize, u64) {
    let weight = |atom: &Atom| match *atom {
        Atom::Reading(_, Gauge { along: Along::Both, .. }) => 128.0,
        Atom::Per(divisor) => 1.0 / f64::from(divisor),
        Atom::PerValue(..) => 0.5,
        _ => 64.0,
    };
    let sum = rounds.joined();
    let readings = |factors: &[Atom]| factors.iter().filter(|atom| matches!(atom, Atom::Reading(..))).count();
    let degree = sum.terms().iter().map(|term| readings(&term.factors)).max().unwrap_or(0);
    let terms = sum
        .terms()
        .iter()
        .map(|term| term.factors.iter().map(weight).product::<f64>() * term.coefficient as f64);
    (degree, (terms.sum::<f64>() + sum.constant as f64) as u64)
}
