//! Showing that one bound is never less than another, without a linear program.

use smallvec::SmallVec;

use super::operations::is_whole;
use super::{Algebra, Atom, AtomId, Monomial, Operator, Polynomial, Rational};

/// Longer polynomials are not split on their maxima, which could take exponential time.
const SPLIT_TERMS: usize = 4;

/// Whether `wide ≥ narrow` always.
pub(crate) fn covers(algebra: &Algebra, wide: &Polynomial, narrow: &Polynomial) -> bool {
    if wide.overflowed() || narrow.overflowed() {
        return false;
    }
    if excess(algebra, narrow, wide).is_zero() {
        return true;
    }
    // A polynomial grows with its atoms, so `p(max(a, b)) = max(p(a), p(b))`.
    let maximum = |polynomial: &Polynomial| {
        let found = polynomial.atoms().find_map(|atom| Some((atom, algebra.operands(atom, Operator::Max)?)));
        found.filter(|_| polynomial.atoms().count() <= SPLIT_TERMS)
    };
    if let Some((atom, members)) = maximum(narrow) {
        return members.iter().all(|member| covers(algebra, wide, &narrow.replacing(atom, member)));
    }
    maximum(wide).is_some_and(|(atom, members)| {
        members.iter().any(|it| covers(algebra, &wide.replacing(atom, it), narrow))
    })
}

/// What must be added to `base` to make it at least `polynomial`. A term is paid for by a like term of
/// `base`, or else by one that dominates it.
pub(crate) fn excess(algebra: &Algebra, polynomial: &Polynomial, base: &Polynomial) -> Polynomial {
    let (mut spare, mut debts) = (SmallVec::<[_; 8]>::new(), SmallVec::<[_; 8]>::new());
    for (monomial, more) in polynomial.differences(base) {
        if more.is_negative() { spare.push((monomial, -more)) } else { debts.push((monomial, more)) }
    }
    algebra.charge(spare.len() + debts.len());
    let mut excess = Polynomial::ZERO;
    for (monomial, mut owed) in debts {
        algebra.charge(spare.len() / 8);
        for (other, left) in &mut spare {
            if owed.is_positive() && left.is_positive() && dominates_product(algebra, other, monomial) {
                let paid = owed.min(*left);
                (owed, *left) = (owed - paid, *left - paid);
            }
        }
        excess.add_term(monomial, owed);
    }
    excess
}

/// A polynomial that is at least both, with no new atom.
pub(crate) fn join(algebra: &Algebra, first: &Polynomial, second: &Polynomial) -> Polynomial {
    let above_first = excess(algebra, second, first);
    if above_first.as_constant().is_some() {
        return above_first + first;
    }
    let both = [above_first + first, excess(algebra, first, second) + second];
    algebra.lightest(both).unwrap_or_default()
}

fn dominates_product(algebra: &Algebra, wide: &[AtomId], narrow: &[AtomId]) -> bool {
    if wide.len() != narrow.len() {
        return false;
    }
    let mut unmatched = Monomial::from_slice(wide);
    narrow.iter().all(|atom| {
        let same = unmatched.iter().position(|other| other == atom);
        let found = same.or_else(|| unmatched.iter().position(|other| dominates(algebra, *other, *atom)));
        found.map(|at| unmatched.swap_remove(at)).is_some()
    })
}

/// Whether `wide ≥ narrow` always.
pub(crate) fn dominates(algebra: &Algebra, wide: AtomId, narrow: AtomId) -> bool {
    if wide == narrow {
        return true;
    }
    if let Some(known) = algebra.dominance.borrow().get(&(wide, narrow)) {
        return *known;
    }
    let covers = |wide: &Polynomial, narrow: &Polynomial| covers(algebra, wide, narrow);
    let (ours, theirs) = (Polynomial::from(wide), Polynomial::from(narrow));
    let found = match (algebra.atom(wide), algebra.atom(narrow)) {
        (Atom::Reading(subject, wide), Atom::Reading(other, narrow)) => {
            subject == other && wide.dominates(narrow)
        }
        (_, Atom::Apply(Operator::Max, members)) => members.iter().all(|member| covers(&ours, member)),
        (Atom::Apply(Operator::Min, members), _) => members.iter().all(|member| covers(member, &theirs)),
        (Atom::Apply(Operator::Max, members), _) => members.iter().any(|member| covers(member, &theirs)),
        (_, Atom::Apply(Operator::Min, members)) => members.iter().any(|member| covers(&ours, member)),
        (Atom::Apply(operator, ours), Atom::Apply(other, theirs)) if operator == other => {
            covers(&ours[0], &theirs[0])
                && match operator {
                    Operator::Minus => covers(&theirs[1], &ours[1]),
                    Operator::Geometric => covers(&ours[1], &theirs[1]),
                    _ => ours[1] == theirs[1] && operator != Operator::Remainder,
                }
        }
        (Atom::Apply(Operator::Geometric, operands), _)
            if operands[1].constant() >= Rational::ONE && covers(&operands[0], &theirs) =>
        {
            is_whole(algebra, &operands[0])
        }
        // None of these is ever above its first operand.
        (_, Atom::Apply(operator, operands)) => {
            operator != Operator::Geometric && covers(&ours, &operands[0])
        }
        _ => false,
    };
    algebra.dominance.borrow_mut().insert((wide, narrow), found);
    found
}
