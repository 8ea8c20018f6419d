//! Guesses the monomials of a bound. A linear program then finds their coefficients, or that there are none.

use std::collections::BTreeSet;

use super::failures::over_all_items;
use super::highest;
use super::induction::Condition;
use super::instance::Loop;
use super::recurrence::Worst;
use crate::algebra::{Atom, AtomId, Monomial, Operator, Polynomial, Subject, dropping, product, without};
use crate::gauge::{Fold, Gauge};
use crate::path::Links;
use crate::stop::{Progress, optional};

/// No more monomials than this are gathered. The program would be too large for any effort.
const MAX_MONOMIALS: usize = 2000;

/// What a round is charged, as it stands and at its highest; the same times each rank, where it is charged
/// again and again; and all the divisors of those.
pub(super) fn template(
    it: Loop,
    conditions: &[Condition],
    worst: Option<&Worst>,
    ranks: &[AtomId],
) -> Progress<Vec<Monomial>> {
    let algebra = it.algebra();
    let mut found: BTreeSet<Monomial> = BTreeSet::from([Monomial::new()]);
    let mut pending: Vec<Monomial> = ranks.iter().map(|rank| Monomial::from_slice(&[*rank])).collect();
    pending.extend(worst.iter().flat_map(|worst| worst.last.terms()).map(|(monomial, _)| monomial.clone()));
    let (mut zeros, mut lasts) = (Vec::new(), false);
    for (at, condition) in conditions.iter().enumerate() {
        let settled = condition.reader.settle(&condition.rest)?;
        let own = closed(it, &settled)?;
        let highest = worst.map_or(&own, |worst| &worst.rests[at]);
        pending.extend(own.terms().iter().chain(highest.terms()).map(|(monomial, _)| monomial.clone()));
        for (monomial, _) in settled.terms() {
            for &test in monomial.iter().filter(|atom| is_varying_test(it, **atom)) {
                let others = Polynomial::term(without(monomial, test).unwrap_or_default(), 1.into());
                let others = optional(highest::highest(condition.reader, &others))?.unwrap_or_default();
                let all = over_all_items(it, test);
                // What has aborted passes for zero, so every later round may be charged too.
                lasts |= all.is_none();
                zeros
                    .extend(others.terms().iter().map(|(others, _)| product(others, &[all.unwrap_or(test)])));
            }
        }
        if condition.uses.is_empty() && it.instance.width < 2 {
            continue;
        }
        let readings = algebra.readings(&settled);
        // A sum of powers has the exponent of the last round, which its terms stop short of.
        let widened = match algebra.mentions(highest, &Atom::is_geometric) {
            true => closed(it, &dropping(algebra, highest, Operator::Minus)?)?,
            false => closed(it, highest)?,
        };
        for (monomial, _) in
            highest.terms().iter().chain(widened.terms().iter().filter(|_| widened != *highest))
        {
            let mut variants = vec![monomial.clone()];
            for &atom in monomial {
                let Some((subject, gauge)) = algebra.as_reading(atom) else { continue };
                let (rest, Subject::Parameter(index)) =
                    (without(monomial, atom).unwrap_or_default(), subject)
                else {
                    continue;
                };
                let with = |gauges: &[Gauge]| {
                    product(
                        &rest,
                        &Vec::from_iter(
                            gauges.iter().map(|gauge| algebra.id(Atom::Reading(subject, *gauge))),
                        ),
                    )
                };
                match gauge.fold() {
                    _ if it.instance.fixed[index as usize] => {}
                    // Each round reads one item, so the rounds together read their total.
                    Fold::Largest if !readings.contains(&(subject, gauge)) || worst.is_none() => {
                        pending.push(with(&[gauge.folding(Fold::Total)]));
                        if gauge.inner().is_some_and(|inner| inner.links() == Links::BOTH) {
                            pending.push(with(&[Gauge::PAIRS.at(gauge.path())]));
                        }
                    }
                    // A total that shrinks is better summed by position, or as its count times its largest.
                    Fold::Total => {
                        let count = Gauge::count(gauge.links()).at(gauge.path());
                        variants.push(with(&[count, gauge.folding(Fold::Largest)]));
                        let by_position = gauge.by_position().filter(|_| it.instance.width == 1);
                        pending.extend(by_position.map(|gauge| with(&[gauge])));
                    }
                    _ => {}
                }
            }
            pending.extend(
                variants.iter().flat_map(|variant| ranks.iter().map(|rank| product(variant, &[*rank]))),
            );
        }
    }
    pending.extend(
        zeros.iter().filter(|_| lasts).flat_map(|zeros| ranks.iter().map(|rank| product(zeros, &[*rank]))),
    );
    pending.extend(zeros);
    while let Some(monomial) = pending.pop().filter(|_| found.len() < MAX_MONOMIALS) {
        let tests_an_item = monomial.iter().any(|atom| over_all_items(it, *atom).is_some());
        if tests_an_item || found.insert(monomial.clone()) {
            pending.extend(monomial.iter().filter_map(|atom| without(&monomial, *atom)));
        }
    }
    Ok(found.into_iter().collect())
}

fn is_varying_test(it: Loop, atom: AtomId) -> bool {
    it.algebra().as_zero_test(atom).is_some() && !highest::is_fixed(it, &atom.into())
}

/// With no path that goes round a cycle of its parameter's shape.
pub(super) fn closed(it: Loop, bound: &Polynomial) -> Progress<Polynomial> {
    let shape = it.shape()?;
    it.algebra().raise(bound, &mut |subject, gauge| {
        let Subject::Parameter(index) = subject else { return Ok(None) };
        Ok(Some(it.algebra().reading(subject, shape.closed(shape.parameters[index as usize], gauge))))
    })
}
