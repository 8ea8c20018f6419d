//! Makes a sum short enough to read, by merging terms into ones that are never less.

use telomare_bound::{Coefficient, Factor, Measure, Quantity, Sum, Term};

/// The most terms that a formula shows, its constant included.
pub(super) const MAX_TERMS: usize = 12;
/// Merging takes cubic time, and a sum longer than this would come out uselessly loose.
const MAX_MERGED: usize = 48;

/// The terms inside an operation count too, but for two.
pub(super) fn term_count(sum: &Sum) -> usize {
    let mut operations: Vec<&Quantity> = sum.terms().iter().flat_map(|term| &term.factors).collect();
    operations.sort_unstable();
    operations.dedup();
    let inside = |quantity: &Quantity| match quantity {
        Quantity::Measured(_) => 0,
        Quantity::Computed(_, operands) => operands.iter().map(term_count).sum::<usize>().saturating_sub(2),
    };
    sum.terms().len() + usize::from(sum.constant > 0) + operations.into_iter().map(inside).sum::<usize>()
}

/// Merges, again and again, the two terms for which that loses least.
pub(super) fn shortened(sum: Sum) -> Option<Sum> {
    let length = Some(term_count(&sum)).filter(|length| *length <= MAX_MERGED)?;
    let mut quantities: Vec<&Quantity> = sum.terms().iter().flat_map(|term| &term.factors).collect();
    quantities.sort_unstable();
    quantities.dedup();
    let is_size = |it: &Quantity| matches!(it, Quantity::Measured(Factor { measure: Measure::Size, path, .. }) if path.is_empty());
    let columns: Vec<Column> =
        quantities.iter().map(|it| Column { size: middling(it), is_positive: is_size(it) }).collect();
    let powers = |term: &Term| {
        quantities.iter().map(|it| term.factors.iter().filter(|other| other == it).count() as i32).collect()
    };
    let mut rows: Vec<(Coefficient, Powers)> =
        sum.terms().iter().map(|term| (term.coefficient, powers(term))).collect();
    for _ in MAX_TERMS..length {
        let pairs = (0..rows.len()).flat_map(|later| (0..later).map(move |earlier| (earlier, later)));
        let loss = |&(a, b): &(usize, usize)| {
            Some(growth(&rows[a], &rows[b].1, &columns)? + growth(&rows[b], &rows[a].1, &columns)?)
        };
        let (_, (earlier, later)) =
            pairs.filter_map(|pair| Some((loss(&pair)?, pair))).min_by(|a, b| a.0.total_cmp(&b.0))?;
        let (coefficient, powers) = rows.swap_remove(later);
        rows[earlier] = (
            rows[earlier].0 + coefficient,
            powers.iter().zip(&rows[earlier].1).map(|(a, b)| *a.max(b)).collect(),
        );
    }
    let mut merged = Sum::from(sum.constant);
    for (coefficient, powers) in rows {
        let factors = quantities
            .iter()
            .zip(powers)
            .flat_map(|(it, power)| std::iter::repeat_n((*it).clone(), power as usize));
        merged.add_term(coefficient, factors);
    }
    Some(merged)
}

/// By quantity of a sum: its power in one term.
type Powers = Vec<i32>;

struct Column {
    size: f64,
    /// Whether the quantity is never zero.
    is_positive: bool,
}

/// What a term gains by taking the other's higher powers, unless that could lower it. For natural numbers
/// `x ≤ x²`, but `1 ≤ x` only where `x` is positive.
fn growth((coefficient, ours): &(Coefficient, Powers), theirs: &Powers, columns: &[Column]) -> Option<f64> {
    let (mut before, mut after) = (1.0, 1.0);
    for ((&ours, &theirs), column) in ours.iter().zip(theirs).zip(columns) {
        if ours == 0 && theirs > 0 && !column.is_positive {
            return None;
        }
        (before, after) = (before * column.size.powi(ours), after * column.size.powi(ours.max(theirs)));
    }
    Some(coefficient.as_f64() * (after - before))
}

/// A figure by which to choose between sums that are all sound.
pub(super) fn figure_at_middling_size(sum: &Sum) -> f64 {
    sum.constant as f64 + sum.terms().iter().map(middling_term).sum::<f64>()
}

fn middling_term(term: &Term) -> f64 {
    term.coefficient.as_f64() * term.factors.iter().map(middling).product::<f64>()
}

fn middling(quantity: &Quantity) -> f64 {
    fn size(measure: &Measure) -> u64 {
        match measure {
            Measure::Size | Measure::Cells | Measure::Steps => 128,
            _ if measure.counts_zeros() => 0,
            Measure::Total(_, each) => 14 * size(&each.measure),
            Measure::Largest(_, each) => size(&each.measure),
            _ => 16,
        }
    }
    match quantity {
        Quantity::Measured(factor) => size(&factor.measure) as f64,
        _ => Sum::atom(quantity.clone()).evaluate(|factor| size(&factor.measure)).unwrap_or(u64::MAX).max(1)
            as f64,
    }
}
