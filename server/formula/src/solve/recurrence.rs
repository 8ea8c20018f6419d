//! Sums a goal over the rounds of a loop.
//!
//! Charging every round for the worst one always gives a bound. Where rounds differ, a linear program
//! looks for a tighter one.

use std::collections::BTreeMap;

use super::highest::{highest, is_fixed};
use super::induction::{Condition, Use, prove_anyhow};
use super::instance::Loop;
use super::laps::{falls, laps};
use super::reader::Reader;
use super::rounds::{calls, rounds};
use super::template::template;
use super::unfold::unfold;
use crate::algebra::{
    Algebra, Atom, Monomial, Operator, Polynomial, Rational, excess, geometric, join, max, min, minus,
};
use crate::gauge::Gauge;
use crate::stop::{Progress, Stop};

/// How alternatives become one bound: a cost stays one sum, while a size may be a maximum.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Merge {
    Join,
    Max,
}

impl Merge {
    fn of(self, algebra: &Algebra, bounds: impl IntoIterator<Item = Polynomial>) -> Polynomial {
        match self {
            Self::Join => {
                bounds.into_iter().reduce(|all, next| join(algebra, &all, &next)).unwrap_or_default()
            }
            Self::Max => max(algebra, bounds),
        }
    }
}

/// Bounds that meet the conditions: one for each open gauge, or a single one if the goal is no measure.
pub(super) fn solve(
    it: Loop,
    conditions: Vec<Condition>,
    open: &[Gauge],
    merge: Merge,
) -> Progress<Vec<Polynomial>> {
    let (algebra, goals) = (it.algebra(), open.len().max(1));
    if conditions.iter().all(|condition| condition.uses.is_empty()) {
        let bounds = conditions.iter().map(|it| it.reader.settle(&it.rest)).collect::<Progress<Vec<_>>>()?;
        return Ok(vec![merge.of(algebra, bounds); goals]);
    }
    // Caps and the like are the same in every round, so what each multiplies is summed by itself.
    let mut blocks: BTreeMap<Monomial, Vec<Polynomial>> = BTreeMap::new();
    for (at, condition) in conditions.iter().enumerate() {
        for (monomial, coefficient) in condition.rest.terms() {
            let (symbols, others): (Monomial, Monomial) =
                monomial.iter().copied().partition(|atom| matches!(algebra.atom(*atom), Atom::Symbol(_)));
            blocks.entry(symbols).or_insert_with(|| vec![Polynomial::ZERO; conditions.len()])[at]
                .add_term(&others, *coefficient);
        }
    }
    let mut totals = vec![Polynomial::ZERO; goals];
    let mut solved: Vec<(Vec<Polynomial>, Vec<Polynomial>)> = Vec::new();
    for (symbols, mut rests) in blocks {
        // Blocks are often multiples of each other.
        let scale = rests
            .iter()
            .find_map(|rest| rest.terms().first())
            .filter(|_| !symbols.is_empty())
            .map_or(Rational::ONE, |term| term.1);
        rests.iter_mut().for_each(|rest| *rest = rest.scaled(scale.reciprocal()));
        let at = match solved.iter().position(|(known, _)| *known == rests) {
            Some(at) => at,
            None => {
                let block = conditions
                    .iter()
                    .zip(&rests)
                    .map(|(it, rest)| Condition { rest: rest.clone(), ..it.clone() });
                let block: Vec<_> = block.filter(|it| !it.rest.is_zero() || !it.uses.is_empty()).collect();
                let by_quotient = if symbols.is_empty() { None } else { by_quotient(it, &block)? };
                solved.push((
                    rests,
                    by_quotient.map_or_else(
                        || solve_block(it, &block, open, merge),
                        |bound| Ok(vec![bound; goals]),
                    )?,
                ));
                solved.len() - 1
            }
        };
        totals
            .iter_mut()
            .zip(&solved[at].1)
            .for_each(|(total, bound)| total.add_multiple(bound, &symbols, scale));
    }
    Ok(totals)
}

/// A loop that subtracts `k` pays a cap of `k` in each of `⌊a / k⌋` rounds, and the two cancel once the cap is known.
fn by_quotient(it: Loop, conditions: &[Condition]) -> Progress<Option<Polynomial>> {
    let is_plain =
        |it: &Condition| it.rest.as_constant().is_some() && it.uses.iter().all(|used| used.times == 1.into());
    let rounds = rounds(it)?;
    let Some(quotient) =
        rounds.quotient.as_ref().filter(|_| it.instance.width == 1 && conditions.iter().all(is_plain))
    else {
        return Ok(None);
    };
    let Worst { each, last, .. } = worst(it, conditions, Merge::Join)?;
    Ok(Some(quotient * &each + &last))
}

/// The conditions' parts at their highest in any round.
pub(super) struct Worst {
    /// By condition.
    pub(super) rests: Vec<Polynomial>,
    /// Of the rounds that recur, and of those that do not.
    pub(super) each: Polynomial,
    pub(super) last: Polynomial,
    /// The most times that one round counts the goal again.
    pub(super) factor: Polynomial,
}

fn solve_block(
    it: Loop,
    conditions: &[Condition],
    open: &[Gauge],
    merge: Merge,
) -> Progress<Vec<Polynomial>> {
    let (algebra, goals) = (it.algebra(), open.len().max(1));
    // Where one call's result is another's argument, only an induction can bound either, or even the rounds.
    let by_induction = |ranks: &[_]| {
        prove_anyhow(it, conditions, open, &template(it, conditions, None, ranks)?)?.ok_or(Stop::Circular)
    };
    let rounds = match rounds(it) {
        Err(Stop::Circular) if !open.is_empty() => return by_induction(&[]),
        rounds => rounds?,
    };
    let worst = match worst(it, conditions, merge) {
        Err(Stop::Circular) => return by_induction(&rounds.ranks),
        worst => worst?,
    };
    let by_program =
        |ranks: &[_]| prove_anyhow(it, conditions, open, &template(it, conditions, Some(&worst), ranks)?);
    if excess(algebra, &worst.factor, &1.into()).is_zero() {
        let plain = chain(it, conditions, &worst, merge)?;
        let is_even = goals == 1 && conditions.iter().all(|condition| is_fixed(it, &condition.rest));
        let only_passes_on = worst.each.is_zero() && merge == Merge::Max;
        if only_passes_on
            && matches!(open, [gauge] if gauge.is_chain())
            && let Some(last) = never_rising(it, conditions, &plain)?
        {
            return Ok(vec![last]);
        }
        // Accumulators that share the items out are far less together than each at its highest.
        let has_several = |condition: &Condition| {
            condition.rest.atoms().filter(|atom| !is_fixed(it, &(*atom).into())).count() > 1
        };
        let is_plain = only_passes_on && !conditions.iter().any(has_several);
        let proved = if is_even || is_plain { None } else { by_program(&rounds.ranks)? };
        // Of two lists that each end the loop, only a caller knows which is short.
        let has_rivals =
            open.is_empty() && rounds.bound.atoms().any(|it| algebra.operands(it, Operator::Min).is_some());
        let best = |goal: usize| {
            let both = proved.iter().map(|it| it[goal].clone()).chain([plain.clone()]);
            if has_rivals { Some(min(algebra, both)) } else { algebra.lightest(both) }
        };
        return Ok((0..goals).filter_map(best).collect());
    }
    let multiplies = conditions.iter().any(|it| it.uses.len() == 1 && it.uses[0].times != 1.into());
    if !multiplies {
        let mut ranks = rounds.ranks.clone();
        if let Some(proved) = by_program(&ranks)? {
            return Ok(proved);
        }
        if let Some(calls) = by_calls(it, conditions, &worst)? {
            ranks.extend(calls.atoms().filter(|atom| !rounds.ranks.contains(atom)));
            let proved = if ranks.len() > rounds.ranks.len() { by_program(&ranks)? } else { None };
            return Ok(proved.unwrap_or(vec![calls; goals]));
        }
    }
    Ok(vec![geometric_growth(algebra, &rounds.bound, &worst.factor, &worst.last, &worst.each)?; goals])
}

/// What the last round gives, if that is less than `plain` and no round raises it, such as the tail of a list.
fn never_rising(it: Loop, conditions: &[Condition], plain: &Polynomial) -> Progress<Option<Polynomial>> {
    let lasts = conditions.iter().map(|it| it.reader.settle(&it.rest)).collect::<Progress<Vec<_>>>()?;
    let last = max(it.algebra(), lasts);
    let is_less = it.algebra().weight(&last) < it.algebra().weight(plain);
    Ok((is_less && falls(it, &calls(it), &last)?.is_some()).then_some(last))
}

pub(super) fn worst(it: Loop, conditions: &[Condition], merge: Merge) -> Progress<Worst> {
    let algebra = it.algebra();
    let at_most = |condition: &Condition, bound: &Polynomial| {
        highest(condition.reader, &condition.reader.settle(bound)?)
    };
    let rests = conditions.iter().map(|it| at_most(it, &it.rest)).collect::<Progress<Vec<_>>>()?;
    let of = |ends: bool| {
        conditions
            .iter()
            .zip(&rests)
            .filter(move |(it, _)| it.uses.is_empty() == ends)
            .map(|(_, rest)| rest.clone())
    };
    let factor = |condition: &Condition| {
        at_most(condition, &condition.uses.iter().fold(Polynomial::ZERO, |sum, it| sum + &it.times))
    };
    let factor = Merge::Join.of(algebra, conditions.iter().map(factor).collect::<Progress<Vec<_>>>()?);
    Ok(Worst { each: Merge::Join.of(algebra, of(false)), last: merge.of(algebra, of(true)), factor, rests })
}

/// `each·rounds + last`. If the loop ends where the bound on its rounds is still `c`, then `c` fewer rounds
/// came before, and the last is charged only for what it has over them.
fn chain(it: Loop, conditions: &[Condition], worst: &Worst, merge: Merge) -> Progress<Polynomial> {
    let (algebra, rounds) = (it.algebra(), rounds(it)?);
    let mut lasts = Vec::new();
    for (condition, rest) in conditions.iter().zip(&worst.rests).filter(|(it, _)| it.uses.is_empty()) {
        let unused = unfold(condition.reader, &rounds.bound)?.constant();
        lasts.push(excess(algebra, rest, &worst.each.scaled(unused)));
    }
    let by_bound = algebra.times(&worst.each, &rounds.bound)? + &merge.of(algebra, lasts);
    let Some(shorter) = &rounds.shorter else { return Ok(by_bound) };
    let by_shorter = algebra.times(&worst.each, shorter)? + &worst.last;
    Ok(algebra.lightest([by_bound, by_shorter]).unwrap_or_default())
}

/// Where each call is counted once: `n` rounds that recur `w` times each have at most `(w − 1)·n + 1` ends.
fn by_calls(it: Loop, conditions: &[Condition], worst: &Worst) -> Progress<Option<Polynomial>> {
    let counts_once = |it: &Condition| {
        let is_first = |(at, used): (usize, &Use)| {
            used.times == 1.into() && it.uses[..at].iter().all(|other| other.call != used.call)
        };
        it.uses.iter().enumerate().all(is_first)
    };
    if !conditions.iter().all(counts_once) {
        return Ok(None);
    }
    let (algebra, more) = (it.algebra(), Polynomial::from(it.instance.width as u64 - 1));
    let each = algebra.times(&more, &worst.last)? + &worst.each;
    Ok(Some(algebra.times(&recurring(it)?, &each)? + &worst.last))
}

/// How many of the rounds recur.
fn recurring(it: Loop) -> Progress<Polynomial> {
    it.instance.solved.recurring.get((), || {
        let rounds = rounds(it)?;
        let count = |reader: Reader| -> Vec<Use> {
            reader.scene.case.recursive_calls().map(|call| Use::once(call.result)).collect()
        };
        let counting =
            it.readers().map(|reader| Condition { reader, goal: 0, rest: 1.into(), uses: count(reader) });
        let counting: Vec<_> = counting.filter(|condition| !condition.uses.is_empty()).collect();
        if let Some(mut proved) =
            prove_anyhow(it, &counting, &[], &template(it, &counting, None, &rounds.ranks)?)?
        {
            return Ok(proved.swap_remove(0));
        }
        // Laps count fewer only where the longest chain is a product.
        let by_laps = laps(it)?.filter(|laps| laps.multiply(it, &rounds.bound));
        let by_laps = by_laps.map(|laps| laps.recurring(it)).transpose()?.flatten();
        Ok(by_laps
            .unwrap_or_else(|| geometric(it.algebra(), &rounds.bound, &(it.instance.width as u64).into())))
    })
}

/// If `x' ≤ c·x + each`, then after `n` rounds `x ≤ start + (1 + c + … + cⁿ⁻¹)·((c ∸ 1)·start + each)`.
pub(super) fn geometric_growth(
    algebra: &Algebra,
    rounds: &Polynomial,
    factor: &Polynomial,
    start: &Polynomial,
    each: &Polynomial,
) -> Progress<Polynomial> {
    let first = algebra.times(&minus(algebra, factor, &1.into()), start)? + each;
    Ok(algebra.times(&geometric(algebra, rounds, factor), &first)? + start)
}
