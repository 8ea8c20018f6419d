//! How deep a recursion can go. This is what proves that it ends.

use std::rc::Rc;

use super::arithmetic::Place;
use super::divisors::is_fixed;
use super::euclid::Euclid;
use super::highest::in_any_round;
use super::induction::{Condition, Use, prove};
use super::instance::Loop;
use super::laps::laps;
use super::reader::Reader;
use super::unfold::{Tested, comparisons, is_pair, is_shown, tested_differences, unfold};
use crate::algebra::{
    Atom, AtomId, Monomial, Operator, Polynomial, Rational, Subject, covers, digits, max, min, minus,
    quotient,
};
use crate::equations::{Call, Value};
use crate::gauge::{Fold, Gauge};
use crate::path::{Links, Path};
use crate::stop::{Progress, Reason, Stop, optional};

/// Parts deeper than this are not tried as the thing that shrinks.
const DEEPEST_PLACE: u32 = 12;

#[derive(Default)]
pub(super) struct Rounds {
    /// It falls by at least 1 at every recursive call, so no chain of calls is longer.
    pub(super) bound: Polynomial,
    /// What a round's cost is likely to be multiplied by in a sum over the rounds.
    pub(super) ranks: Vec<AtomId>,
    /// `⌊a / k⌋`, if every call takes an unknown `k` from an `a` that is no less. No chain is longer than that.
    pub(super) quotient: Option<Polynomial>,
    /// No chain is longer than this either, though a call may lower it by less than 1. It is `(a + k − 1) / k` if
    /// every call takes a constant `k` from an `a` that is not zero, or else all of it.
    pub(super) shorter: Option<Polynomial>,
    pub(super) euclid: Option<Euclid>,
}

impl Rounds {
    /// The longest chain of recursive calls.
    pub(super) fn most(&self) -> &Polynomial {
        self.shorter.as_ref().unwrap_or(&self.bound)
    }
}

/// A recursive call in one case.
pub(super) type Recursion<'a> = (Reader<'a>, &'a Call);

/// A measure, and bounds on it for the arguments of each recursive call.
pub(super) struct Candidate<'a> {
    measure: Polynomial,
    pub(super) passed: Vec<(Reader<'a>, Polynomial)>,
}

pub(super) fn rounds(it: Loop) -> Progress<Rc<Rounds>> {
    it.instance.solved.rounds.get((), || {
        if it.instance.width == 0 {
            return Ok(Rc::default());
        }
        // The shape says which measures are worth asking for. If none serves, every plain one is tried.
        let calls = calls(it);
        Ok(Rc::new(match longest_chain(it, &calls, true) {
            Err(Stop::Unknown(reason)) => match laps(it)? {
                Some(laps) => laps.rounds(it)?,
                None => longest_chain(it, &calls, false).map_err(|stop| match stop {
                    Stop::Unknown(Reason::NothingShrinks) => reason.into(),
                    _ => stop,
                })?,
            },
            found => found?,
        }))
    })
}

/// The longest chain of recursive calls that run down one tower, wherever in the recursion it begins.
pub(super) fn between_restarts(it: Loop) -> Progress<Polynomial> {
    let whole = rounds(it)?.most().clone();
    if it.routine().recursive_calls().all(|call| !call.restarts) {
        return Ok(whole);
    }
    let onward: Vec<_> = calls(it).into_iter().filter(|(_, call)| !call.restarts).collect();
    let own = optional(longest_chain(it, &onward, true).and_then(|found| in_any_round(it, found.most())))?;
    Ok(it.algebra().lightest(own.into_iter().chain([whole])).unwrap_or_default())
}

pub(super) fn longest_chain(it: Loop, calls: &[Recursion], by_shape: bool) -> Progress<Rounds> {
    let (mut candidates, mut failure) = (Vec::new(), Reason::NothingShrinks);
    for measure in measures(it, by_shape)? {
        match Candidate::new(calls, measure) {
            Ok(candidate) => candidates.push(candidate),
            Err(Stop::Fuel) => return Err(Stop::Fuel),
            Err(Stop::Unknown(reason @ Reason::SizeOfCallResult)) => failure = reason,
            Err(Stop::Circular) => failure = Reason::FeedsItself,
            Err(_) => {}
        }
    }
    choose(it, calls, &candidates)?.ok_or(failure.into())
}

/// Measures of the parts of parameters that are pairs when some recursive call is made.
pub(super) fn measures(it: Loop, by_shape: bool) -> Progress<Vec<Polynomial>> {
    let (shape, mut found) = (it.shape()?, Vec::new());
    let recurring = it.readers().filter(|reader| reader.scene.case.recursive_calls().next().is_some());
    for (spot, _) in recurring.flat_map(|reader| &reader.scene.case.known).filter(|(_, is_pair)| *is_pair) {
        let Value::Parameter(index) = it.routine()[spot.root] else { continue };
        if it.instance.fixed[index as usize] || spot.path.len() > DEEPEST_PLACE {
            continue;
        }
        let links =
            shape.follow(shape.parameters[index as usize], spot.path).and_then(|state| shape.links[state]);
        let Some(links) = if by_shape { links } else { Some(Links::BOTH) }
            .filter(|_| by_shape || links != Some(Links::BOTH))
        else {
            continue;
        };
        let chains = [Links::LEFT, Links::RIGHT].into_iter().filter(|chain| links.includes(*chain));
        for gauge in chains.map(Gauge::count).chain([Gauge::depth(links), Gauge::count(links)]) {
            let measure = it.algebra().reading(Subject::Parameter(index), gauge.at(spot.path));
            if !found.contains(&measure) {
                found.push(measure);
            }
        }
    }
    Ok(found)
}

pub(super) fn calls(it: Loop<'_>) -> Vec<Recursion<'_>> {
    it.readers()
        .flat_map(|reader| reader.scene.case.recursive_calls().map(move |call| (reader, call)))
        .collect()
}

/// A loop that counts up to a limit: what falls is the distance that its test measures.
pub(super) fn distances(it: Loop, calls: &[Recursion]) -> Vec<Polynomial> {
    let distance = |([from, amount], is_pair): Tested| match is_pair {
        true => minus(it.algebra(), &from, &amount),
        false => minus(it.algebra(), &(amount + 1), &from),
    };
    let mut found: Vec<_> =
        calls.iter().flat_map(|(reader, _)| tested_differences(*reader)).map(distance).collect();
    found.extend(it.instance.gap.clone());
    found.sort_unstable();
    found.dedup();
    found
}

impl<'a> Candidate<'a> {
    pub(super) fn new(calls: &[Recursion<'a>], measure: Polynomial) -> Progress<Self> {
        let passed = |&(reader, call): &Recursion<'a>| {
            Ok((reader, reader.settle(&reader.instantiate(&measure, call)?)?))
        };
        Ok(Self { passed: calls.iter().map(passed).collect::<Progress<_>>()?, measure })
    }

    /// For each call: the measure, and what is passed for it.
    pub(super) fn unfolded(&self) -> Progress<Vec<[Polynomial; 2]>> {
        self.passed
            .iter()
            .map(|(reader, passed)| Ok([unfold(*reader, &self.measure)?, unfold(*reader, passed)?]))
            .collect()
    }

    fn quotient(&self, it: Loop) -> Option<Polynomial> {
        let algebra = it.algebra();
        let operands = algebra
            .operands(self.passed.first()?.1.as_atom()?, Operator::Minus)
            .filter(|it| it[0] == self.measure)?;
        let (Subject::Parameter(parameter), gauge) = algebra.as_reading(operands[1].as_atom()?)? else {
            return None;
        };
        let takes_it_whole = |(reader, passed): &(Reader, Polynomial)| {
            let claim = unfold(*reader, &(self.measure.clone() - &operands[1]));
            *passed == self.passed[0].1
                && is_fixed(&reader.scene.case, Place { parameter, path: gauge.path() })
                && is_pair(*reader, parameter, gauge.path()) == Some(true)
                && comparisons(*reader).is_ok_and(|facts| claim.is_ok_and(|claim| is_shown(&facts, &claim)))
        };
        self.passed.iter().all(takes_it_whole).then(|| quotient(algebra, &self.measure, &operands[1]))
    }

    fn strides(&self, it: Loop) -> Option<Polynomial> {
        let algebra = it.algebra();
        let (subject, gauge) = algebra.as_reading(self.measure.as_atom()?)?;
        let taken = |(reader, passed): &(Reader, Polynomial)| {
            (unfold(*reader, &self.measure).ok()?.constant() >= Rational::ONE).then_some(())?;
            let (from, amount) = match algebra.operands(passed.as_atom()?, Operator::Minus) {
                Some(operands) => (operands[0].as_atom()?, operands[1].as_constant()?.floor()),
                None => (passed.as_atom()?, 0),
            };
            let (owner, rest) = algebra.as_reading(from)?;
            let skipped = rest.path().strip_prefix(gauge.path())?;
            let is_tail = owner == subject
                && rest.at(gauge.path()) == gauge
                && gauge.is_chain()
                && gauge.links().spell(skipped);
            is_tail.then(|| amount + u64::from(skipped.len()))
        };
        let stride = self.passed.iter().map(taken).min()?.filter(|stride| *stride > 1)?;
        Some((self.measure.clone() + (stride - 1)).scaled(Rational::from(stride).reciprocal()))
    }

    /// Bounds on the rounds that follow from this measure alone.
    fn bounds(&self, it: Loop) -> Progress<Vec<Polynomial>> {
        let (algebra, sides) = (it.algebra(), self.unfolded()?);
        let mut bounds = Vec::new();
        // If `passed + s ≤ measure`, then `measure / s` falls by 1.
        let stride = sides.iter().map(|[ours, passed]| ours.constant() - passed.constant()).min();
        if let Some(stride) = stride.filter(|stride| stride.is_positive())
            && sides.iter().all(|[ours, passed]| covers(algebra, ours, &(passed.clone() + &stride.into())))
        {
            bounds.push(self.measure.scaled(stride.reciprocal()));
        }
        // If `b·passed ≤ measure` and `1 ≤ measure`, then the measure loses a digit in base `b`.
        let ratio = |[ours, passed]: &[Polynomial; 2]| {
            let (monomial, coefficient) =
                passed.terms().last().filter(|(monomial, _)| !monomial.is_empty())?;
            Some((ours.coefficient(monomial) * coefficient.reciprocal()).floor())
        };
        let divides = |base: u64, [ours, passed]: &[Polynomial; 2]| {
            ours.constant() >= Rational::ONE && covers(algebra, ours, &passed.scaled(base.into()))
        };
        if let Some(base @ 2..) = sides.iter().filter_map(ratio).min()
            && sides.iter().all(|sides| divides(base, sides))
        {
            bounds.push(digits(algebra, &self.measure, &base.into()));
        }
        Ok(bounds)
    }
}

fn choose(it: Loop, calls: &[Recursion], candidates: &[Candidate]) -> Progress<Option<Rounds>> {
    let algebra = it.algebra();
    let is_difference = |atom: &Atom| matches!(atom, Atom::Apply(Operator::Minus, _));
    let subtracts =
        candidates.iter().flat_map(|it| &it.passed).any(|(_, it)| algebra.mentions(it, &is_difference));
    it.instance.compares.update(|so_far| so_far || subtracts);
    let (mut bounds, mut falling) = (Vec::new(), Vec::new());
    for candidate in candidates {
        let found = candidate.bounds(it)?;
        falling.extend(candidate.measure.as_atom().filter(|_| !found.is_empty()));
        bounds.extend(found);
    }
    if bounds.is_empty() || subtracts {
        it.instance.compares.set(true);
        bounds.extend(by_program(it, calls, candidates)?);
    }
    if bounds.is_empty() {
        for distance in distances(it, calls) {
            if let Some(candidate) = optional(Candidate::new(calls, distance))? {
                bounds.extend(candidate.bounds(it)?);
            }
        }
    }
    let Some(lightest) = algebra.lightest(bounds.iter().cloned()) else { return Ok(None) };
    // A caller may know a constant for one of several like measures, as for the shorter list of a `zipWith`.
    let is_rival = |bound: &Polynomial| {
        bound.as_atom().and_then(|atom| algebra.as_reading(atom)).is_some()
            && algebra.weight(bound) < 1.3 * algebra.weight(&lightest)
    };
    let bound =
        if is_rival(&lightest) { min(algebra, bounds.into_iter().filter(is_rival)) } else { lightest };
    let mut ranks: Vec<AtomId> = bound.atoms().collect();
    // Calls that branch are as many as the nodes, however shallow they are.
    if it.instance.width > 1 {
        let is_count =
            |atom: &AtomId| algebra.as_reading(*atom).is_some_and(|(_, gauge)| gauge.fold() == Fold::Count);
        ranks.extend(falling.into_iter().filter(is_count).filter(|atom| bound.atoms().all(|it| it != *atom)));
    }
    let euclid = candidates.iter().find_map(|candidate| Euclid::of(it, candidate.measure.as_atom()?));
    let strides = candidates.iter().filter_map(|candidate| candidate.strides(it));
    let shorter = algebra.lightest(strides.chain(euclid.map(|it| it.rounds(algebra))));
    Ok(Some(Rounds {
        shorter: shorter.filter(|shorter| algebra.weight(shorter) < 0.9 * algebra.weight(&bound)),
        euclid,
        bound,
        ranks,
        quotient: candidates.iter().find_map(|candidate| candidate.quotient(it)),
    }))
}

/// A sum of measures, or the larger of two, may fall where no single one does.
fn by_program<'a>(
    it: Loop,
    calls: &[Recursion<'a>],
    candidates: &[Candidate],
) -> Progress<Option<Polynomial>> {
    let algebra = it.algebra();
    let kind = |it: &Candidate| Some(algebra.as_reading(it.measure.as_atom()?)?.1.at(Path::EMPTY));
    let mut measures: Vec<Polynomial> =
        candidates.iter().map(|candidate| candidate.measure.clone()).collect();
    for (at, first) in candidates.iter().enumerate().take(6) {
        let alike = candidates[..at].iter().filter(|second| kind(second) == kind(first));
        measures.extend(alike.map(|second| max(algebra, [first.measure.clone(), second.measure.clone()])));
    }
    // What is passed in a measure's place may take its turn at falling, as when two lists swap.
    let passed = candidates.iter().flat_map(|it| &it.passed).filter(|(_, passed)| passed.as_atom().is_some());
    measures.extend(passed.filter_map(|(_, passed)| {
        let (subject, gauge) = algebra.as_reading(passed.as_atom()?)?;
        Some(algebra.reading(subject, gauge.trimmed()))
    }));
    // A list of trees or lists that are still to be visited falls in their nodes, even as it gets longer.
    let shape = it.shape()?;
    measures.extend(candidates.iter().filter_map(|candidate| {
        let (subject @ Subject::Parameter(index), gauge) =
            algebra.as_reading(candidate.measure.as_atom()?)?
        else {
            return None;
        };
        let item =
            shape.links[shape.follow(shape.parameters[index as usize], gauge.path().then(Path::LEFT)?)?]?;
        let total = Gauge::count(item).at(Path::LEFT).gathered(Fold::Total, Links::RIGHT)?;
        (gauge.links() == Links::RIGHT).then(|| algebra.reading(subject, total.at(gauge.path())))
    }));
    let mut template: Vec<Monomial> =
        measures.iter().filter_map(|it| Some(Monomial::from_slice(&[it.as_atom()?]))).collect();
    template.sort_unstable();
    template.dedup();
    let condition = |&(reader, call): &Recursion<'a>| Condition {
        reader,
        goal: 0,
        rest: 1.into(),
        uses: vec![Use::once(call.result)],
    };
    let conditions: Vec<Condition> = calls.iter().map(condition).collect();
    Ok(prove(it, &conditions, &[], &template)?.and_then(|mut bounds| bounds.pop()))
}
