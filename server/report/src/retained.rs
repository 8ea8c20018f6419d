//! Finds large values that are built and held on paths that never use them.
//!
//! Every binding of a `let` is evaluated before its body, and lives until the body ends. Whether moving
//! one into a branch pays depends on where the peak is, so each move is tried before it is reported.

mod sink;

use std::cmp::Reverse;

use telomare_base::{Cancelled, Code, Diagnostic, Edit, Fix, ModuleId, Severity, exact_figure};
use telomare_bound::Bound;
use telomare_formula::ValueSize;

use crate::analyzer::Trials;
use crate::{Function, Report};

/// Each trial is a whole analysis, so only this many of the costliest values get one.
const TRIALS: usize = 8;
/// The percentage by which one bound must fall.
const LEAST_SAVING: u64 = 5;
/// The percentage by which the other may rise, since a variable costs more in a deeper scope.
const MOST_LOSS: u64 = 1;
/// The argument size at which savings are worked out. A move must also do no harm at the larger one.
const USUAL_SIZE: u64 = 8;
const LARGE_SIZE: u64 = 1000;

/// Takes a thorough report.
pub(crate) fn find(report: &Report, trials: &mut Trials) -> Result<Vec<Diagnostic>, Cancelled> {
    let entry = report.modules.entry();
    if !entry.parse().errors().is_empty() {
        return Ok(Vec::new());
    }
    let mut values: Vec<&Function> = report.functions.iter().filter(|it| is_large_local(it)).collect();
    values.sort_by_key(|value| Reverse(cells_to_build(value)));
    let moves: Vec<_> = (values.into_iter())
        .filter_map(|value| Some((value, sink::into_branch(entry, value.definition.span.range.start())?)))
        .take(TRIALS)
        .collect();
    if moves.is_empty() {
        return Ok(Vec::new());
    }
    let quick = trials.report(&report.modules, report.caps)?;
    let mut diagnostics = Vec::new();
    for (value, edit) in moves {
        let edits = vec![edit];
        let edited = report.modules.with_entry_text(Edit::apply_all(&edits, entry.text()));
        let Some(saving) = saving(value, &quick, &trials.report(&edited, report.caps)?) else { continue };
        let name = report.modules.text(value.definition.span);
        let size = match value.general.as_ref().map(|formula| &formula.value) {
            Some(ValueSize::Large(cells)) => format!(", of up to {} cells,", exact_figure(*cells)),
            _ => String::new(),
        };
        let message = format!(
            "`{name}`{size} is built and held on paths that never use it. \
             Moving it into the one branch that does saves {saving}."
        );
        let title = format!("Move `{name}` into the branch that uses it (saves {saving})");
        diagnostics.push(
            Diagnostic::new(Code::Retained, Severity::Hint, value.definition.span, message)
                .with_fix(Fix { title, edits }),
        );
    }
    Ok(diagnostics)
}

fn is_large_local(function: &Function) -> bool {
    let Function { definition, signature, general, .. } = function;
    definition.span.module == ModuleId::ENTRY
        && definition.parent.is_some()
        && (signature.sites, signature.parameters.len()) == (0, 0)
        && general.as_ref().is_some_and(|formula| !matches!(formula.value, ValueSize::Small(_)))
}

fn cells_to_build(value: &Function) -> u64 {
    let called = value.called.iter().map(|called| &called.cost.cells);
    let mut estimates = called.chain(value.general.iter().map(|formula| &formula.cells));
    estimates.find_map(|cells| cells.evaluate(|_| USUAL_SIZE)).unwrap_or(0)
}

/// What the edit saves, in words, if that is enough and nothing else is lost.
fn saving(value: &Function, before: &Report, after: &Report) -> Option<String> {
    let errors =
        |report: &Report| report.diagnostics.iter().filter(|it| it.severity == Severity::Error).count();
    if after.verdict != before.verdict || errors(after) > errors(before) {
        return None;
    }
    // A library has no turn to bound, so the function around the value stands in for it.
    let owner = value.definition.name.split('.').next().filter(|_| before.program.is_none());
    let (old, new) = (bounds(before, owner)?, bounds(after, owner)?);
    let mut saved = Vec::new();
    for (index, unit) in [if owner.is_some() { "cells" } else { "peak" }, "steps"].into_iter().enumerate() {
        let figures = |size| {
            let figure = |bound: &Bound| bound.evaluate(|_| size).map(u128::from);
            figure(old[index]).zip(figure(new[index]))
        };
        let (usual, large) = (figures(USUAL_SIZE)?, figures(LARGE_SIZE)?);
        if [usual, large].iter().any(|(old, new)| new * 100 > old * u128::from(100 + MOST_LOSS)) {
            return None;
        }
        let percent = (usual.0.saturating_sub(usual.1) * 100).checked_div(usual.0)?;
        if percent >= LEAST_SAVING.into() {
            saved.push(format!("{percent}% of the {unit}"));
        }
    }
    let whose = owner.map(|owner| format!(" of `{owner}`")).unwrap_or_default();
    (!saved.is_empty()).then(|| saved.join(" and ") + &whose)
}

/// The cells and the steps of the program, or of one of the entry file's top-level definitions.
fn bounds<'r>(report: &'r Report, definition: Option<&str>) -> Option<[&'r Bound; 2]> {
    let Some(name) = definition else {
        let cost = &report.program.as_ref()?.any;
        return Some([cost.cells.known()?, cost.steps.known()?]);
    };
    let is_named =
        |it: &&Function| it.definition.span.module == ModuleId::ENTRY && it.definition.name == name;
    let formula = report.functions.iter().find(is_named)?.general.as_ref()?;
    Some([formula.cells.known()?, formula.steps.known()?])
}
