//! Bounds as a person would write them.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;

use telomare_base::exact_figure;

use crate::{Bound, Coefficient, Estimate, Factor, Growth, Measure, Operation, PathStep, Quantity, Sum};

/// How figures and measures are written.
#[derive(Clone, Copy)]
pub(crate) struct Notation<'a> {
    pub(crate) figure: fn(u64) -> String,
    pub(crate) name: &'a dyn Fn(&Factor) -> String,
}

/// Writes every figure in full: `|input| + 20,905`.
impl fmt::Display for Bound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.text(Notation { figure: exact_figure, name: &Factor::to_string }))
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
        self.text(Notation { figure: rounded_figure, name: &Factor::to_string })
    }

    pub(crate) fn text(&self, notation: Notation) -> String {
        if self.overflowed() {
            return "unknown".to_owned();
        }
        let mut sums: Vec<&Sum> = self.sums().iter().collect();
        sums.sort_by_key(|sum| (Reverse(sum.degree()), sum.constant));
        let texts: Vec<String> = sums.iter().map(|sum| notation.sum(sum)).collect();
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

impl Notation<'_> {
    /// Terms that differ only in the calls that they count share a bracket: `length(l)·(steps(f) + 141)`.
    pub(crate) fn sum(self, sum: &Sum) -> String {
        let is_of_call =
            |it: &&Quantity| matches!(it, Quantity::Measured(factor) if factor.measure.is_of_call());
        let mut groups: BTreeMap<_, Vec<(Coefficient, Vec<&Quantity>)>> = BTreeMap::new();
        for term in sum.terms() {
            let (calls, sizes): (Vec<_>, Vec<_>) = term.factors.iter().partition(is_of_call);
            let growth = Growth::of_product(sizes.iter().copied());
            groups.entry((Reverse(growth), sizes)).or_default().push((term.coefficient, calls));
        }
        let mut parts = Vec::new();
        for ((_, sizes), mut terms) in groups {
            terms.sort_by_key(|(_, calls)| Reverse(calls.len()));
            if let [(coefficient, calls)] = &terms[..] {
                parts.push(self.product(*coefficient, &[&sizes[..], calls].concat()));
                continue;
            }
            let inner: Vec<String> = terms.iter().map(|(scale, calls)| self.product(*scale, calls)).collect();
            parts.push(match inner.join(" + ") {
                inner if sizes.is_empty() => inner,
                inner => format!("{}·({inner})", self.product(Coefficient::ONE, &sizes)),
            });
        }
        if sum.constant > 0 || parts.is_empty() {
            parts.push((self.figure)(sum.constant));
        }
        parts.join(" + ")
    }

    pub(crate) fn product(self, coefficient: Coefficient, factors: &[&Quantity]) -> String {
        let scale =
            (coefficient != Coefficient::ONE || factors.is_empty()).then(|| match coefficient.as_whole() {
                Some(whole) => (self.figure)(whole),
                None => coefficient.as_f64().to_string(),
            });
        let powers = factors.chunk_by(PartialEq::eq).map(|run| self.quantity(run[0]) + &exponent(run.len()));
        scale.into_iter().chain(powers).collect::<Vec<_>>().join("·")
    }

    fn quantity(self, quantity: &Quantity) -> String {
        let (operation, operands) = match quantity {
            Quantity::Measured(factor) => return (self.name)(factor),
            Quantity::Computed(operation, operands) => (operation, operands),
        };
        let [first, second] = operands.each_ref().map(|sum| self.sum(sum));
        let is_bare = operands[0].constant == 0
            && matches!(operands[0].terms(), [term] if term.factors.len() == 1 && term.coefficient == Coefficient::ONE);
        match operation {
            Operation::Max => format!("max({first}, {second})"),
            Operation::Min => format!("min({first}, {second})"),
            Operation::Minus if second.contains(" + ") => format!("({first} ∸ ({second}))"),
            Operation::Minus => format!("({first} ∸ {second})"),
            Operation::Digits if second == "2" => format!("bits({first})"),
            Operation::Digits if second == "10" => format!("digits({first})"),
            Operation::Digits => format!("digits({first}, {second})"),
            Operation::Root if is_bare => format!("√{first}"),
            Operation::Root => format!("√({first})"),
            Operation::Geometric if second == "2" && is_bare => format!("(2^{first} − 1)"),
            Operation::Geometric if second == "2" => format!("(2^({first}) − 1)"),
            Operation::Geometric => format!("powers({second}, {first})"),
        }
    }
}

pub(crate) fn exponent(power: usize) -> String {
    const DIGITS: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
    match power {
        1 => String::new(),
        _ => power.to_string().bytes().map(|digit| DIGITS[usize::from(digit - b'0')]).collect(),
    }
}

/// Writes `|a|` for a size, a bare `a` for a number's value, and otherwise `length(a.left)`.
impl fmt::Display for Factor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.measure, self.as_named()) {
            (Measure::Value, (name, [])) if !name.starts_with('(') => f.write_str(name),
            (measure, (name, path)) => f.write_str(&measure_text(measure, format!("{name}{}", dotted(path)))),
        }
    }
}

/// `.*` stands for the item of any node, which is its left. Any other part of a node starts from `.node`.
fn measure_text(measure: &Measure, part: String) -> String {
    let Some(each) = measure.each() else {
        return match measure {
            Measure::Size => format!("|{part}|"),
            Measure::Zero => format!("[{part} = 0]"),
            _ => format!("{}({part})", measure.name()),
        };
    };
    if let Some(total) = measure.regardless_of_position() {
        return measure_text(total, part).replacen('Σ', "Σ(i·", 1) + ")";
    }
    let part = match &each.path[..] {
        [PathStep::Left, rest @ ..] => format!("{part}.*{}", dotted(rest)),
        path => format!("{part}.node{}", dotted(path)),
    };
    let sign = if matches!(measure, Measure::Total(..)) { "Σ" } else { "" };
    format!("{sign}{}", measure_text(&each.measure, part))
}

pub(crate) fn dotted(path: &[PathStep]) -> String {
    let name = |step: &PathStep| match step {
        PathStep::Left => ".left",
        PathStep::Right => ".right",
        PathStep::Element => ".*",
    };
    path.iter().map(name).collect()
}
