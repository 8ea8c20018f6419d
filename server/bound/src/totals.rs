//! A total is at most a count times a largest, so a hint can lead with one term where a formula has two.

use crate::{Coefficient, Factor, Measure, PathStep, Quantity, Sum, Term};

/// No less than the sum, with each total over a list moved into a term that it has already, if there is one.
pub(crate) fn with_totals_merged(sum: &Sum) -> Sum {
    let mut merged = Sum::from(sum.constant);
    for term in sum.terms() {
        let mut wider = (0..term.factors.len()).filter_map(|at| widened(term, at));
        match wider.find(|(_, factors)| sum.coefficient(factors) != Coefficient::ZERO) {
            Some((coefficient, factors)) => merged.add_term(coefficient, factors),
            None => merged.add_term(term.coefficient, term.factors.iter().cloned()),
        }
    }
    merged
}

/// The term without the total at this place. The positions of `n` items add up to at most `n² / 2`.
fn widened(term: &Term, at: usize) -> Option<(Coefficient, Vec<Quantity>)> {
    let Quantity::Measured(total) = &term.factors[at] else { return None };
    let plain = total.measure.regardless_of_position();
    let Measure::Total(follows, each) = plain.unwrap_or(&total.measure) else { return None };
    let inside = each.path.strip_prefix(&[PathStep::Left]).filter(|_| follows[..] == [[PathStep::Right]])?;
    let path = [&total.path[..], &[PathStep::Element], inside].concat();
    let length = Quantity::from(Factor { measure: Measure::Length, ..total.clone() });
    let mut factors = term.factors.to_vec();
    factors[at] = Factor { path, measure: each.measure.clone(), ..total.clone() }.into();
    factors.extend(vec![length; 1 + usize::from(plain.is_some())]);
    factors.sort_unstable();
    let share = if plain.is_some() { 2000 } else { 1000 };
    Some((Coefficient::at_least(term.coefficient.thousandths(), share), factors))
}
