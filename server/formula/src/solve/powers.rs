//! Sums costs that are multiplied round by round, where the last round is most of the whole.

use super::highest::highest;
use super::induction::Condition;
use super::instance::Loop;
use super::reader::Reader;
use super::rounds::rounds;
use super::unfold::unfold;
use crate::algebra::{AtomId, Operator, Polynomial, covers, geometric, minus, without};
use crate::stop::Progress;

/// Takes each term with a factor `(b ∸ 1)·geometric(k, b)` out of the conditions, where `k` is below the rounds
/// that are left, and gives their sum over a chain of `n` rounds. Those factors add up to `geometric(n, b)`.
pub(super) fn take_powers(it: Loop, conditions: &mut [Condition]) -> Progress<Polynomial> {
    let (algebra, mut total) = (it.algebra(), Polynomial::ZERO);
    for Condition { reader, rest, .. } in conditions.iter_mut().filter(|it| !it.uses.is_empty()) {
        for (monomial, coefficient) in rest.clone().terms() {
            let Some((base, others)) = monomial.iter().find_map(|atom| as_power(*reader, monomial, *atom))
            else {
                continue;
            };
            let [base, others] = [base, others].map(|it| highest(*reader, &reader.settle(&it)?));
            let all = algebra.times(&geometric(algebra, &rounds(it)?.bound, &base?), &others?)?;
            total.add_multiple(&all, &[], *coefficient);
            rest.add_term(monomial, -*coefficient);
        }
    }
    Ok(total)
}

/// The base, and the monomial's other factors.
fn as_power(reader: Reader, monomial: &[AtomId], atom: AtomId) -> Option<(Polynomial, Polynomial)> {
    let algebra = reader.algebra();
    let operands = algebra.operands(atom, Operator::Geometric)?;
    let others = without(&without(monomial, atom)?, minus(algebra, &operands[1], &1.into()).as_atom()?)?;
    let left = unfold(reader, &rounds(reader.within).ok()?.bound).ok()?;
    covers(algebra, &left, &(unfold(reader, &operands[0]).ok()? + 1))
        .then(|| (operands[1].clone(), Polynomial::term(others, 1.into())))
}
