//! Bounds as a person would write them.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;

use telomare_base::exact_figure;

use crate::{Bound, Estimate, Factor, Measure, PathStep, Sum};

type Figure = fn(u64) -> String;

/// Writes every figure in full: `|input| + 20,905`.
impl fmt::Display for Bound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.text(exact_figure))
    }
}

/// Writes the bound, or `unknown: ` and the reason.
impl fmt::Display for Estimate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Known(bound) => bound.fmt(f),
            Self::Unknown(reason) => write!(f, "unknown: {reason}"),
        }
    }
}

impl Bound {
    /// The text with long figures rounded up: `2·|input| + 393k`.
    pub fn short(&self) -> String {
        self.text(rounded_figure)
    }

    fn text(&self, figure: Figure) -> String {
        if self.overflowed() {
            return "unknown".to_owned();
        }
        let mut sums: Vec<&Sum> = self.sums().iter().collect();
        sums.sort_by_key(|sum| (Reverse(sum.degree()), sum.constant));
        let texts: Vec<String> = sums.iter().map(|sum| sum_text(sum, figure)).collect();
        if let [only] = &texts[..] { only.clone() } else { format!("max({})", texts.join(", ")) }
    }
}

/// The figure itself below 10,000, and rounded up to three digits from there: `21k`, `393k`, `1.24M`.
pub fn rounded_figure(figure: u64) -> String {
    if figure < 10_000 {
        return exact_figure(figure);
    }
    let last_digit = 10u128.pow(figure.ilog10() - 2);
    let rounded = u128::from(figure).div_ceil(last_digit) * last_digit;
    let thousands = rounded.ilog10() / 3;
    let scaled = rounded as f64 / 1000u128.pow(thousands) as f64;
    match ["k", "M", "G", "T"].get(thousands as usize - 1) {
        Some(unit) => format!("{scaled}{unit}"),
        None => format!("{scaled}e{}", 3 * thousands),
    }
}

/// Terms that differ only in the calls that they count share a bracket: `length(l)·(steps(f) + 141)`.
fn sum_text(sum: &Sum, figure: Figure) -> String {
    let mut groups: BTreeMap<_, Vec<(u64, Vec<&Factor>)>> = BTreeMap::new();
    for term in sum.terms() {
        let (calls, sizes): (Vec<_>, Vec<_>) = term.factors.iter().partition(|f| f.measure.is_of_call());
        groups.entry((Reverse(sizes.len()), sizes)).or_default().push((term.coefficient, calls));
    }
    let mut parts = Vec::new();
    for ((_, sizes), mut terms) in groups {
        terms.sort_by_key(|(_, calls)| Reverse(calls.len()));
        if let [(coefficient, calls)] = &terms[..] {
            parts.push(product_text(*coefficient, &[&sizes[..], calls].concat(), figure));
            continue;
        }
        let inner: Vec<String> =
            terms.iter().map(|(scale, calls)| product_text(*scale, calls, figure)).collect();
        parts.push(match inner.join(" + ") {
            inner if sizes.is_empty() => inner,
            inner => format!("{}·({inner})", product_text(1, &sizes, figure)),
        });
    }
    if sum.constant > 0 || parts.is_empty() {
        parts.push(figure(sum.constant));
    }
    parts.join(" + ")
}

fn product_text(coefficient: u64, factors: &[&Factor], figure: Figure) -> String {
    let scale = (coefficient != 1 || factors.is_empty()).then(|| figure(coefficient));
    let powers = factors.chunk_by(PartialEq::eq).map(|run| format!("{}{}", run[0], exponent(run.len())));
    scale.into_iter().chain(powers).collect::<Vec<_>>().join("·")
}

fn exponent(power: usize) -> String {
    const DIGITS: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
    match power {
        1 => String::new(),
        _ => power.to_string().bytes().map(|digit| DIGITS[usize::from(digit - b'0')]).collect(),
    }
}

/// Writes `|a|` for a size, a bare `a` for a number's value, and otherwise `length(a.left)`.
impl fmt::Display for Factor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut part = self.of.to_string();
        part.extend(self.path.iter().map(|step| match step {
            PathStep::Left => ".left",
            PathStep::Right => ".right",
            PathStep::Element => ".*",
        }));
        match self.measure {
            Measure::Size => write!(f, "|{part}|"),
            Measure::Value if self.path.is_empty() => f.write_str(&part),
            Measure::Value => write!(f, "value({part})"),
            Measure::Length => write!(f, "length({part})"),
            Measure::Steps => write!(f, "steps({part})"),
            Measure::Cells => write!(f, "cells({part})"),
            Measure::Result => write!(f, "result({part})"),
        }
    }
}
