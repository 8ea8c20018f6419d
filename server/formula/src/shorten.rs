//! Makes a sum short enough to read, by merging terms into ones that are never less.

use telomare_bound::{Factor, Measure, Sum, Term};

/// The most terms that a formula shows, its constant included.
pub(crate) const MAX_TERMS: usize = 6;
/// Merging takes cubic time, and a sum longer than this would come out uselessly loose.
const MAX_MERGED: usize = 48;

pub(crate) fn term_count<A: Clone + Ord>(sum: &Sum<A>) -> usize {
    sum.terms().len() + usize::from(sum.constant > 0)
}

/// Merges, again and again, the two terms for which that loses least.
pub(crate) fn shortened(mut sum: Sum) -> Option<Sum> {
    if term_count(&sum) > MAX_MERGED {
        return None;
    }
    while term_count(&sum) > MAX_TERMS {
        let terms = sum.terms();
        let pairs = terms
            .iter()
            .enumerate()
            .flat_map(|(at, first)| terms[..at].iter().map(move |second| (first, second)));
        let merges = pairs.filter_map(|(first, second)| Some((loss(first, second)?, first, second)));
        let (_, first, second) = merges.min_by(|a, b| a.0.total_cmp(&b.0))?;
        let mut merged = sum.filter(|term| term != first && term != second);
        let factors = first.factors.iter().chain(lacking(first, second)).cloned();
        merged.add_term(first.coefficient.saturating_add(second.coefficient), factors);
        sum = merged;
    }
    Some(sum)
}

/// What is added by giving each term the factors that only the other has, unless that could lower one.
fn loss(first: &Term, second: &Term) -> Option<f64> {
    let growth = |term: &Term, other: &Term| {
        let mut scale = 1.0;
        for factor in lacking(term, other) {
            let is_positive = factor.measure == Measure::Size && factor.path.is_empty();
            if !is_positive && !term.factors.contains(factor) {
                return None;
            }
            scale *= middling(factor);
        }
        Some(middling_term(term) * (scale - 1.0))
    };
    Some(growth(first, second)? + growth(second, first)?)
}

/// The other term's factors that this one lacks, counting powers.
fn lacking<'t>(term: &'t Term, other: &'t Term) -> impl Iterator<Item = &'t Factor> {
    let runs = other.factors.chunk_by(PartialEq::eq);
    runs.flat_map(|run| run.iter().skip(term.factors.iter().filter(|factor| **factor == run[0]).count()))
}

/// A figure by which to choose between sums that are all sound.
pub(crate) fn figure_at_middling_size(sum: &Sum) -> f64 {
    sum.constant as f64 + sum.terms().iter().map(middling_term).sum::<f64>()
}

fn middling_term(term: &Term) -> f64 {
    term.coefficient as f64 * term.factors.iter().map(middling).product::<f64>()
}

fn middling(factor: &Factor) -> f64 {
    match factor.measure {
        Measure::Value | Measure::Length | Measure::Result => 16.0,
        Measure::Size | Measure::Cells | Measure::Steps => 128.0,
    }
}
