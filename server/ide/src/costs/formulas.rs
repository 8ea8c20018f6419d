//! A formula in words: short in a hint, and whole in a hover.

use telomare_base::exact_figure;
use telomare_bound::{Bound, Estimate, Growth, Legend, Measure};
use telomare_formula::{Caps, Formula, ValueSize};
use telomare_report::wording::listed;

use super::Markup;
use super::wording::{Cap, Coverage, LONGEST_TEXT, ShownBounds};

/// The sizes at which a hover works a formula out.
const SAMPLE_SIZES: [u64; 3] = [10, 100, 1000];
/// The characters of a hint that are not its figure: `≤ +` and ` cells`.
const FRAME: usize = 9;

/// Writes the leading terms of one of these bounds, such as `10·length(l) + …`, or else its order: `≈ n⁴`.
pub(super) fn brief(bounds: &ShownBounds) -> impl Fn(&Bound) -> String + use<> {
    let legend = legend(bounds);
    move |bound| {
        legend
            .leading(bound, LONGEST_TEXT - FRAME)
            .unwrap_or_else(|| format!("≈ {}", Growth::of(bound).order()))
    }
}

fn legend(bounds: &ShownBounds) -> Legend {
    let cap = if let Some(Cap::Needed(cap)) = bounds.cap { Some(cap) } else { None };
    Legend::of([bounds.cells.known(), bounds.steps.known(), cap].into_iter().flatten())
}

/// All the bounds in full, with each measure named once: `≤ +7·n + 59 cells, …, where n = length(l)`.
pub(super) fn whole(bounds: &ShownBounds) -> String {
    let legend = legend(bounds);
    let line = bounds.line(|bound| in_code_if_starred(legend.text(bound)));
    let names: Vec<String> = legend.definitions().map(|definition| format!("`{definition}`")).collect();
    if names.is_empty() { line } else { format!("{line}, where {}", listed(&names)) }
}

/// `shown` is the scope of the bounds on the hover's first line.
pub(super) fn describe(text: &mut Markup, formula: &Formula, shown: Option<Coverage>, is_value: bool) {
    let bounds = ShownBounds::of_formula(formula);
    match (formula.steps.reason().and(formula.cells.reason()), shown) {
        (Some(_), None) => return,
        (Some(reason), Some(_)) => return text.fact("No formula", reason),
        (None, Some(Coverage::General)) => {}
        (None, _) => {
            let lead = if is_value { "Formula" } else { "For any arguments" };
            text.fact(lead, whole(&bounds));
        }
    }
    for (tree, paths) in legend(&bounds).trees() {
        let paths: Vec<String> = paths.iter().map(|path| format!("`{path}`")).collect();
        text.fact("Tree", format!("the nodes of `{tree}` follow {}", listed(&paths)));
    }
    describe_growth(text, formula);
    if !formula.premises.is_empty() {
        text.fact("Provided that", formula.premises.join(", and "));
    }
    if formula.caps == Caps::Least {
        text.fact("Caps", "the least that suffice; another caller in a program can raise them");
    }
    let subject = if is_value { "Value" } else { "Result" };
    match &formula.value {
        ValueSize::Small(cells) => text.fact(subject, format!("small, ≤ {} cells", exact_figure(*cells))),
        ValueSize::Large(cells) => {
            text.fact(subject, format!("a large constant, ≤ {} cells", exact_figure(*cells)));
        }
        ValueSize::Growing(cells) => {
            text.fact(subject, format!("grows, ≤ {} cells", in_code_if_starred(cells.to_string())));
        }
        ValueSize::Unknown => {}
    }
}

fn describe_growth(text: &mut Markup, formula: &Formula) {
    let Some((cells, steps)) = formula.cells.known().zip(formula.steps.known()) else { return };
    if Growth::of(cells).max(Growth::of(steps)) == Growth::CONSTANT {
        return;
    }
    let figure = |bound: &Bound, size| {
        bound.evaluate(|factor| typical(&factor.measure, size)).map_or("too many".to_owned(), exact_figure)
    };
    let calls = steps.atoms().any(|factor| factor.measure.is_of_call());
    let orders = match (Growth::of(cells), Growth::of(steps)) {
        (cells, steps) if cells == steps => format!("cells and steps are {cells}"),
        (cells, steps) => format!("cells are {cells}, and steps {steps}"),
    };
    let besides = if calls { ", besides the calls of its arguments" } else { "" };
    let has_zeros = steps.atoms().chain(cells.atoms()).any(|factor| factor.measure.counts_zeros());
    let no_zeros = if has_zeros { " and no zero that aborts" } else { "" };
    let heading = format!("{orders}; with every number, length and size alike{no_zeros}{besides}");
    let row = |size| {
        format!("at {}: {} cells, {} steps", exact_figure(size), figure(cells, size), figure(steps, size))
    };
    text.list("Growth", heading, SAMPLE_SIZES.into_iter().map(row));
}

fn typical(measure: &Measure, size: u64) -> u64 {
    match measure {
        _ if let Some(total) = measure.regardless_of_position() => typical(total, size) * (size - 1) / 2,
        Measure::Total(_, each) => size * typical(&each.measure, size),
        Measure::Largest(_, each) => typical(&each.measure, size),
        _ if measure.is_of_call() || measure.counts_zeros() => 0,
        _ => size,
    }
}

/// Says how, if the steps or the cells grow faster than they did: `its steps were linear, and are now quadratic`.
pub(super) fn raised_order(before: &Formula, now: &Formula) -> Option<String> {
    // A program's own caps are constants, while the least ones grow with the arguments.
    let same_caps = before.caps == now.caps || [before.caps, now.caps].contains(&Caps::Irrelevant);
    let raised = |unit: &str, before: &Estimate, now: &Estimate| {
        let (before, now) = (Growth::of(before.known()?), Growth::of(now.known()?));
        (same_caps && now > before).then(|| format!("its {unit} were {before}, and are now {now}"))
    };
    raised("steps", &before.steps, &now.steps).or_else(|| raised("cells", &before.cells, &now.cells))
}

/// A path through list elements has a `*`. Outside code it needs a backslash, which Neovim would show.
fn in_code_if_starred(text: String) -> String {
    if text.contains('*') { format!("`{text}`") } else { text }
}
