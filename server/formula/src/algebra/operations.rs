//! The operators, each with the simplifications that give equal values one spelling.

use super::{Algebra, Atom, AtomId, Operator, Polynomial, Rational, Subject, covers, join, without};
use crate::gauge::Gauge;
use crate::path::Path;
use crate::stop::{Progress, Reason};

/// A maximum of more polynomials than this joins some of them.
pub(crate) const MAX_MEMBERS: usize = 4;
const MAX_ALTERNATIVES: usize = 64;
/// A geometric sum of at most this many terms is written out.
const WRITTEN_OUT: u64 = 4;

pub(crate) fn apply(algebra: &Algebra, operator: Operator, operands: Vec<Polynomial>) -> Polynomial {
    let binary = match operator {
        Operator::Max => return max(algebra, operands),
        Operator::Min => return min(algebra, operands),
        Operator::Root => return root(algebra, &operands[0]),
        Operator::Minus => minus,
        Operator::Quotient => quotient,
        Operator::Remainder => remainder,
        Operator::Digits => digits,
        Operator::Geometric => geometric,
    };
    binary(algebra, &operands[0], &operands[1])
}

fn atom(algebra: &Algebra, operator: Operator, operands: Vec<Polynomial>) -> Polynomial {
    algebra.id(Atom::Apply(operator, operands.into())).into()
}

/// At least each of the polynomials, and exactly their maximum if that has at most four members.
pub(crate) fn max(algebra: &Algebra, polynomials: impl IntoIterator<Item = Polynomial>) -> Polynomial {
    max_of_at_most(algebra, polynomials, MAX_MEMBERS)
}

/// Never more than their maximum, so that it may stand on the greater side of an inequality.
pub(crate) fn exact_max(algebra: &Algebra, polynomials: Vec<Polynomial>) -> Polynomial {
    max_of_at_most(algebra, polynomials, usize::MAX)
}

pub(crate) fn max_of_at_most(
    algebra: &Algebra,
    polynomials: impl IntoIterator<Item = Polynomial>,
    most: usize,
) -> Polynomial {
    let mut members: Vec<Polynomial> = Vec::new();
    let mut pending: Vec<Polynomial> = polynomials.into_iter().filter(|it| !it.is_zero()).collect();
    pending.dedup();
    if pending.len() <= 1 {
        return pending.pop().unwrap_or_default();
    }
    if let Some(constants) = pending.iter().map(Polynomial::as_constant).collect::<Option<Vec<_>>>() {
        return constants.into_iter().fold(Rational::ZERO, Rational::max).into();
    }
    // `max(c + a, c + b) = c + max(a, b)`. Doing this first keeps a shared maximum whole.
    let shared = take_common(&mut pending);
    while let Some(next) = pending.pop() {
        let nested = next.atoms().find_map(|atom| Some((atom, algebra.operands(atom, Operator::Max)?)));
        match nested.filter(|(atom, _)| next.atoms().all(|other| other == *atom)) {
            Some((atom, inner)) => pending.extend(inner.iter().map(|member| next.replacing(atom, member))),
            None if members.iter().any(|member| covers(algebra, member, &next)) => {}
            None => {
                members.retain(|member| !covers(algebra, &next, member));
                members.push(next);
            }
        }
        if members.len() > most {
            let last = members.remove(most);
            let joins = members.iter().map(|member| join(algebra, member, &last)).enumerate();
            let growth =
                |(at, joined): &(usize, Polynomial)| algebra.weight(joined) - algebra.weight(&members[*at]);
            if let Some((at, joined)) = joins.min_by(|a, b| growth(a).total_cmp(&growth(b))) {
                members[at] = joined;
            }
        }
    }
    shared + &extreme(algebra, Operator::Max, members)
}

/// There must be at least one polynomial.
pub(crate) fn min(algebra: &Algebra, polynomials: impl IntoIterator<Item = Polynomial>) -> Polynomial {
    let mut members: Vec<Polynomial> = Vec::new();
    for next in polynomials {
        if !members.iter().any(|member| covers(algebra, &next, member)) {
            members.retain(|member| !covers(algebra, member, &next));
            members.push(next);
        }
    }
    extreme(algebra, Operator::Min, members)
}

fn extreme(algebra: &Algebra, operator: Operator, mut members: Vec<Polynomial>) -> Polynomial {
    if members.len() <= 1 {
        return members.pop().unwrap_or_default();
    }
    let shared = take_common(&mut members);
    members.sort_unstable();
    shared + &atom(algebra, operator, members)
}

fn take_common(polynomials: &mut [Polynomial]) -> Polynomial {
    let shared = polynomials[1..].iter().fold(polynomials[0].clone(), |shared, next| shared.common(next));
    polynomials.iter_mut().for_each(|polynomial| *polynomial = std::mem::take(polynomial) - &shared);
    shared
}

pub(crate) fn minus(algebra: &Algebra, from: &Polynomial, amount: &Polynomial) -> Polynomial {
    if from.is_zero() || amount.is_zero() {
        return from.clone();
    }
    let shared = from.common(amount);
    let (from, amount) = (from.clone() - &shared, amount.clone() - &shared);
    if from.is_zero() || amount.is_zero() {
        return from;
    }
    // `a / k ∸ b / k = (a ∸ b) / k`.
    if let Some((_, part)) =
        from.terms().last().filter(|(monomial, it)| !monomial.is_empty() && *it < Rational::ONE)
    {
        let [from, amount] = [&from, &amount].map(|it| it.scaled(part.reciprocal()));
        if amount.as_constant().is_none() && is_whole(algebra, &from) && is_whole(algebra, &amount) {
            return minus(algebra, &from, &amount).scaled(*part);
        }
    }
    // `(a ∸ b) ∸ c = a ∸ (b + c)`.
    if let Some(inner) = from.as_atom().and_then(|atom| algebra.operands(atom, Operator::Minus)) {
        return minus(algebra, &inner[0], &(amount + &inner[1]));
    }
    // `a ∸ b·⌊a / b⌋` is the remainder.
    let division = amount.atoms().find_map(|atom| Some((atom, algebra.operands(atom, Operator::Quotient)?)));
    match division {
        Some((atom, division)) if division[0] == from && amount == &division[1] * &atom.into() => {
            remainder(algebra, &from, &division[1])
        }
        _ => self::atom(algebra, Operator::Minus, vec![from, amount]),
    }
}

/// `[part = 0]`, which is `1 ∸ value(part)`.
pub(crate) fn is_zero(algebra: &Algebra, subject: Subject, path: Path) -> Polynomial {
    minus(algebra, &1.into(), &algebra.reading(subject, Gauge::VALUE.at(path)))
}

pub(crate) fn quotient(algebra: &Algebra, dividend: &Polynomial, divisor: &Polynomial) -> Polynomial {
    let (times, rest) = divide(dividend, divisor);
    rest.map_or_else(
        |rest| atom(algebra, Operator::Quotient, vec![rest, divisor.clone()]),
        |_| Polynomial::ZERO,
    ) + times
}

pub(crate) fn remainder(algebra: &Algebra, dividend: &Polynomial, divisor: &Polynomial) -> Polynomial {
    divide(dividend, divisor)
        .1
        .unwrap_or_else(|rest| atom(algebra, Operator::Remainder, vec![rest, divisor.clone()]))
}

/// How often the divisor certainly goes into the dividend, and what is left: `Ok` if it goes in no more.
/// A dividend that holds more than a constant is divided once at most, which is all that an induction needs.
fn divide(dividend: &Polynomial, divisor: &Polynomial) -> (u64, Result<Polynomial, Polynomial>) {
    let is_positive = divisor.constant() >= Rational::ONE;
    let times = match (dividend.as_constant(), divisor.as_constant()) {
        (Some(dividend), Some(divisor)) if is_positive => (dividend * divisor.reciprocal()).floor(),
        (_, None) => u64::from(is_positive && (dividend.clone() - divisor).is_natural()),
        _ => 0,
    };
    let rest = dividend.clone() - &divisor.scaled(times.into());
    let is_below = (divisor.clone() - &(rest.clone() + 1)).is_natural();
    (times, if is_below || rest.is_zero() || divisor.is_zero() { Ok(rest) } else { Err(rest) })
}

pub(crate) fn digits(algebra: &Algebra, number: &Polynomial, base: &Polynomial) -> Polynomial {
    match number.as_constant().filter(|number| !number.overflowed()) {
        Some(number) => {
            number.floor().checked_ilog(base.constant().floor()).map_or(0, |log| u64::from(log) + 1).into()
        }
        None => atom(algebra, Operator::Digits, vec![number.clone(), base.clone()]),
    }
}

pub(crate) fn root(algebra: &Algebra, number: &Polynomial) -> Polynomial {
    match number.as_constant().filter(|number| !number.overflowed()) {
        Some(number) => number.floor().isqrt().into(),
        None => atom(algebra, Operator::Root, vec![number.clone(), 2.into()]),
    }
}

pub(crate) fn geometric(algebra: &Algebra, count: &Polynomial, base: &Polynomial) -> Polynomial {
    let terms = count.as_constant().map(Rational::floor);
    match (terms, base.as_constant()) {
        (_, Some(Rational::ONE)) if is_whole(algebra, count) => count.clone(),
        (_, Some(Rational::ZERO)) if count.constant() >= Rational::ONE => 1.into(),
        // 64 terms reach the overflow from a base of 2.
        (Some(terms), Some(constant)) if constant >= 2.into() => power_sum(terms.min(64), base),
        (Some(terms @ ..=WRITTEN_OUT), _) if base.terms().len() <= 3 || terms <= 2 => power_sum(terms, base),
        _ => atom(algebra, Operator::Geometric, vec![count.clone(), base.clone()]),
    }
}

/// Whether it is certainly a whole number.
pub(crate) fn is_whole(algebra: &Algebra, polynomial: &Polynomial) -> bool {
    polynomial.terms().iter().all(|(_, it)| *it == it.floor().into())
        && polynomial.atoms().all(|it| algebra.as_reading(it).is_some())
}

fn power_sum(terms: u64, base: &Polynomial) -> Polynomial {
    (0..terms).fold(Polynomial::ZERO, |sum, _| &sum * base + 1)
}

/// Uses `b·⌊a / b⌋ ≤ a` wherever a term has both factors.
pub(crate) fn cancel_divisors(algebra: &Algebra, polynomial: &Polynomial) -> Polynomial {
    if polynomial.atoms().all(|atom| algebra.operands(atom, Operator::Quotient).is_none()) {
        return polynomial.clone();
    }
    let mut result = Polynomial::ZERO;
    for (monomial, coefficient) in polynomial.terms() {
        let cancelled = monomial.iter().find_map(|&atom| {
            let division = algebra.operands(atom, Operator::Quotient)?;
            let others = without(monomial, atom)?;
            if let Some(rest) = without(&others, division[1].as_atom()?) {
                return Some((rest, division[0].clone()));
            }
            // `⌊a / b⌋·max(b, c) ≤ a·max(1, c)`.
            let (maximum, members) = others.iter().find_map(|&it| {
                Some((it, algebra.operands(it, Operator::Max).filter(|it| it.contains(&division[1]))?))
            })?;
            let members =
                members.iter().map(|member| if *member == division[1] { 1.into() } else { member.clone() });
            Some((without(&others, maximum)?, &division[0] * &max(algebra, members)))
        });
        match cancelled {
            Some((rest, factor)) => {
                result += &cancel_divisors(algebra, &(&Polynomial::term(rest, *coefficient) * &factor));
            }
            None => result.add_term(monomial, *coefficient),
        }
    }
    result
}

/// Puts its first operand, which is no less, in the place of each `Minus`, each `Min` or each `Quotient`.
pub(crate) fn dropping(
    algebra: &Algebra,
    polynomial: &Polynomial,
    dropped: Operator,
) -> Progress<Polynomial> {
    dropping_those(algebra, polynomial, &|atom| algebra.operands(atom, dropped).is_some())
}

/// The same for each `Minus` that is no test for zero.
pub(crate) fn dropping_differences(algebra: &Algebra, polynomial: &Polynomial) -> Progress<Polynomial> {
    let is_difference = |atom| algebra.operands(atom, Operator::Minus).is_some();
    dropping_those(algebra, polynomial, &|atom| is_difference(atom) && algebra.as_zero_test(atom).is_none())
}

/// The same for each atom that passes the test.
pub(crate) fn dropping_those(
    algebra: &Algebra,
    polynomial: &Polynomial,
    is_dropped: &dyn Fn(AtomId) -> bool,
) -> Progress<Polynomial> {
    if !polynomial.atoms().any(|atom| algebra.any_within(atom, is_dropped)) {
        return Ok(polynomial.clone());
    }
    algebra.substitute(&cancel_divisors(algebra, polynomial), |atom| {
        let Atom::Apply(operator, operands) = algebra.atom(atom) else { return Ok(None) };
        let mut raised = operands.to_vec();
        for operand in raised.iter_mut().take(operator.rising_operands()) {
            *operand = dropping_those(algebra, operand, is_dropped)?;
        }
        Ok(Some(if is_dropped(atom) { raised.swap_remove(0) } else { apply(algebra, operator, raised) }))
    })
}

/// Polynomials whose maximum it is, none of which has a chosen atom inside a maximum.
pub(crate) fn alternatives(
    algebra: &Algebra,
    polynomial: Polynomial,
    is_chosen: &impl Fn(&Atom) -> bool,
) -> Progress<Vec<Polynomial>> {
    let (mut found, mut pending) = (Vec::new(), vec![polynomial]);
    while let Some(next) = pending.pop() {
        let maximum = |atom| Some((atom, algebra.operands(atom, Operator::Max)?));
        match next.atoms().filter_map(maximum).find(|(atom, _)| algebra.involves(*atom, is_chosen)) {
            Some((atom, members)) => {
                pending.extend(members.iter().map(|member| next.replacing(atom, member)))
            }
            None => found.push(next.clone()),
        }
        if found.len() + pending.len() > MAX_ALTERNATIVES {
            return Err(Reason::TooComplex.into());
        }
    }
    Ok(found)
}
