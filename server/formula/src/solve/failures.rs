//! Branches that abort only if some part of a parameter is zero, as a division or a pattern does.
//!
//! The message of one is thousands of cells. It is charged `[part = 0]` times, which is 1 or 0, so a formula
//! holds for every argument and is still tight on those that a function is meant for.

use super::arithmetic::Exact;
use super::case::{Case, Spot};
use super::instance::{Loop, Scene};
use super::reader::{Reader, least};
use crate::algebra::{Algebra, AtomId, Operator, Polynomial, Subject, is_zero, join, max};
use crate::equations::{Value, ValueId};
use crate::gauge::{Fold, Gauge};
use crate::path::{Links, Path};
use crate::stop::Progress;

/// Branches further out are not asked whether they rule a failure out.
const NEAREST_BRANCHES: usize = 8;

/// At least 1 whenever the guard, which leads to an abort, is reached. None if no zero decides that.
pub(super) fn chance(it: Loop, guard: u32) -> Progress<Option<Polynomial>> {
    it.instance.solved.chances.get(guard, || {
        let branches = Vec::from_iter(it.routine().branches(Some(guard)).take(NEAREST_BRANCHES));
        let mut cases = vec![Case::new(it.instance.body.clone(), Vec::new())];
        for branch in branches.iter().rev() {
            let case = &cases[cases.len() - 1];
            it.solver.spend(case.known.len() as u64)?;
            match case.assuming(case.locate(branch.condition), branch.is_pair) {
                Some(next) => cases.push(next),
                None => return Ok(Some(Polynomial::ZERO)),
            }
        }
        let [.., before, after] = &cases[..] else { return Ok(None) };
        let exact = Exact::default();
        let test = |spot: &Spot| {
            // It is a part of a parameter, or at least the length of one.
            let value = least(it.algebra(), &exact.of(it.algebra(), before, *spot));
            let (subject, gauge) = it.algebra().as_reading(value.as_atom()?)?;
            Some(is_zero(it.algebra(), subject, gauge.path()))
        };
        if let Some(known) =
            after.known.iter().rev().filter(|(_, is_pair)| !is_pair).find_map(|it| test(&it.0))
        {
            return Ok(Some(known));
        }

        // A pattern needs several pairs, and fails if any of the deepest is not there.
        let passing = before.implications(before.locate(branches[0].condition), !branches[0].is_pair);
        let pairs = passing
            .iter()
            .flat_map(|it| it.iter())
            .filter(|(spot, is_pair)| *is_pair && test(spot).is_some());
        let pairs: Vec<Spot> = pairs.map(|(spot, _)| *spot).collect();
        let with_pair = |case: Case, spot: &Spot| case.assuming(*spot, true);
        let may_still_fail = (pairs.iter().try_fold(before.afresh(), with_pair)).is_some_and(|case| {
            case.assuming(case.locate(branches[0].condition), branches[0].is_pair).is_some()
        });
        let holds = |spot: &Spot, other: &Spot| {
            other != spot && other.root == spot.root && other.path.strip_prefix(spot.path).is_some()
        };
        let deepest = pairs.iter().filter(|spot| !pairs.iter().any(|other| holds(spot, other)));
        Ok((!may_still_fail).then(|| deepest.filter_map(test).fold(Polynomial::ZERO, |sum, it| sum + &it)))
    })
}

/// At least both costs. Failures that cost about as much are charged as one, except in a loop, which sums each over
/// its items.
pub(super) fn either(it: Loop, first: &Polynomial, second: &Polynomial) -> Polynomial {
    let (algebra, [ours, theirs]) = (it.algebra(), [first, second].map(|cost| failures(it, cost)));
    let prices = || ours.terms().iter().chain(theirs.terms()).map(|(_, price)| *price);
    let dearest = prices().max().filter(|dearest| prices().all(|price| price + price > *dearest));
    let Some(dearest) = dearest.filter(|_| !ours.is_zero() && !theirs.is_zero()) else {
        return join(algebra, first, second);
    };
    let count = |cost: &Polynomial| cost.atoms().fold(Polynomial::ZERO, |sum, test| sum + &test.into());
    join(algebra, &(first.clone() - &ours), &(second.clone() - &theirs))
        + &max(algebra, [count(&ours), count(&theirs)]).scaled(dearest)
}

/// The terms that are a price times a test for zero, outside loops.
pub(super) fn failures(it: Loop, cost: &Polynomial) -> Polynomial {
    cost.filter(|monomial, _| {
        it.instance.width == 0 && matches!(monomial[..], [atom] if tests_zeros(it.algebra(), atom))
    })
}

pub(super) fn tests_zeros(algebra: &Algebra, atom: AtomId) -> bool {
    let all = |members: &[Polynomial]| {
        members.iter().flat_map(Polynomial::atoms).all(|it| tests_zeros(algebra, it))
    };
    algebra.as_zero_test(atom).is_some() || algebra.operands(atom, Operator::Max).is_some_and(|it| all(&it))
}

/// Whether the value is aborted if the number is zero, because the first thing that it tests is a quotient by that.
pub(super) fn aborts_on_zero(reader: Reader, value: ValueId, number: &Polynomial) -> bool {
    let (routine, Scene { case, exact, .. }) = (reader.within.routine(), reader.scene);
    let first_tested = |value: &ValueId| match routine[*value] {
        Value::Choice { condition, .. } => Some(condition),
        _ => {
            let (call, callee) = routine.call_of(*value).and_then(|it| Some((it, it.callee.as_ref()?)))?;
            let Value::Choice { condition, .. } = callee[callee.result?] else { return None };
            let Value::Parameter(index) = callee[condition] else { return None };
            Some(call.arguments[index as usize])
        }
    };
    let may_abort = |value: &ValueId| {
        matches!(routine[*value], Value::Choice { then, otherwise, .. }
            if [routine[then], routine[otherwise]].contains(&Value::Aborted))
    };
    let source = std::iter::successors(Some(value), first_tested).find(may_abort);
    let quotient = source.and_then(|source| exact.of(reader.algebra(), case, case.locate(source)).as_atom());
    quotient
        .and_then(|atom| reader.algebra().operands(atom, Operator::Quotient))
        .is_some_and(|it| it[1] == *number)
}

/// If the atom tests a part of an item: the count of all the items in which that part is zero.
pub(super) fn over_all_items(it: Loop, atom: AtomId) -> Option<AtomId> {
    let (subject @ Subject::Parameter(index), path) = it.algebra().as_zero_test(atom)? else { return None };
    let shape = it.shape().ok()?;
    let links_at =
        |prefix| Some((prefix, shape.links[shape.follow(shape.parameters[index as usize], prefix)?]?));
    let (prefix, links) =
        path.prefixes().find_map(links_at).filter(|it| ![Links::LEFT, Links::BOTH].contains(&it.1))?;
    let inside = links.tails(path.skip(prefix.len())).last().filter(|inside| *inside != Path::EMPTY)?;
    it.algebra().reading(subject, Gauge::ZERO.at(inside).gathered(Fold::Total, links)?.at(prefix)).as_atom()
}
