//! Finds what is built and held for nothing: large values, and the levels of a cap that one call needs.
//!
//! Every binding of a `let` is evaluated before its body, and lives until the body ends; a top-level one
//! lives for the whole turn. Whether an edit pays depends on where the peak is, so each is tried before it
//! is reported.

mod defer;
mod sink;
mod unshare;

use std::cmp::Reverse;

use telomare_base::{Cancelled, Code, Diagnostic, Fix, ModuleId, Severity, Span, exact_figure};
use telomare_bound::Bound;
use telomare_formula::ValueSize;
use telomare_lower::Module;
use telomare_syntax::SyntaxKind;
use telomare_syntax::scopes::{BinderKind, Use};

use crate::analyzer::Trials;
use crate::{Function, Report};

/// Each trial is a whole analysis, so only this many of the costliest values get one.
const TRIALS: usize = 8;
/// The same for top-level values, and for shared caps.
const WIDE_TRIALS: usize = 3;
/// A smaller cap costs the other callers too little to be worth a trial.
const LARGE_CAP: u32 = 32;
/// The percentage by which one bound must fall.
const LEAST_SAVING: u64 = 5;
/// The percentage by which the other may rise, since a variable costs more in a deeper scope.
const MOST_LOSS: u64 = 1;
/// The argument size at which savings are worked out. A move must also do no harm at the larger one.
const USUAL_SIZE: u64 = 8;
const LARGE_SIZE: u64 = 1000;

/// An edit that may make the program cheaper, with the words for it.
struct Proposal<'r> {
    place: Span,
    /// In a library, the top-level definition whose formula must fall.
    owner: Option<&'r str>,
    /// It goes on with "saves …".
    message: String,
    fix: Fix,
}

/// Takes a thorough report.
pub(crate) fn find(report: &Report, trials: &mut Trials) -> Result<Vec<Diagnostic>, Cancelled> {
    let entry = report.modules.entry();
    if !entry.parse().errors().is_empty() {
        return Ok(Vec::new());
    }
    let mut values: Vec<&Function> = report.functions.iter().filter(|it| is_large_value(it)).collect();
    values.sort_by_key(|value| Reverse(cells_to_build(value)));
    let mut proposals: Vec<_> = values.iter().filter_map(|value| sunk(report, value)).take(TRIALS).collect();
    if let Some([peak, _]) = bounds(report, None).filter(|_| !has_hashes(entry)) {
        let is_worthwhile =
            |value: &&&Function| cells_to_build(value) * 100 >= peak.constant_part() * LEAST_SAVING;
        let large = values.iter().filter(is_worthwhile);
        proposals.extend(large.filter_map(|value| deferred(report, value)).take(WIDE_TRIALS));
        proposals.extend(unshared(report).take(WIDE_TRIALS));
    }
    if proposals.is_empty() {
        return Ok(Vec::new());
    }
    let quick = trials.report(&report.modules, report.caps)?;
    let mut diagnostics = Vec::new();
    for Proposal { place, owner, message, fix } in proposals {
        let edited = report.modules.with_entry_text(fix.apply(entry.text()));
        let Some(saving) = saving(owner, &quick, &trials.report(&edited, report.caps)?) else { continue };
        diagnostics.push(
            Diagnostic::new(Code::Retained, Severity::Hint, place, format!("{message} saves {saving}."))
                .with_fix(Fix { title: format!("{} (saves {saving})", fix.title), ..fix }),
        );
    }
    Ok(diagnostics)
}

fn sunk<'r>(report: &Report, value: &'r Function) -> Option<Proposal<'r>> {
    let place = value.definition.parent.and(Some(value.definition.span))?;
    let edit = sink::into_branch(report.modules.entry(), place.range.start())?;
    let (name, size) = (report.modules.text(place), size(value));
    Some(Proposal {
        place,
        // A library has no turn to bound, so the function around the value stands in for it.
        owner: value.definition.name.split('.').next().filter(|_| report.program.is_none()),
        message: format!(
            "`{name}`{size} is built and held on paths that never use it. Moving it into the one branch that does"
        ),
        fix: Fix { title: format!("Move `{name}` into the branch that uses it"), edits: vec![edit] },
    })
}

fn deferred<'r>(report: &Report, value: &Function) -> Option<Proposal<'r>> {
    let place = Some(value.definition.span).filter(|_| value.definition.parent.is_none())?;
    let edits = defer::into_function(report.modules.entry(), place.range.start())?;
    let (name, size) = (report.modules.text(place), size(value));
    Some(Proposal {
        place,
        owner: None,
        message: format!("`{name}`{size} is built in every turn and held throughout. Making it a function"),
        fix: Fix { title: format!("Make `{name}` a function"), edits },
    })
}

/// For each large cap, the innermost call in the entry file that sets it, if its function has other uses.
fn unshared(report: &Report) -> impl Iterator<Item = Proposal<'_>> {
    let scopes = report.modules.entry().parse().scopes();
    let mut sites: Vec<_> = report.sites.iter().filter(|site| site.cap >= Some(LARGE_CAP)).collect();
    sites.sort_by_key(|site| Reverse(site.cap));
    let mut seen = Vec::new();
    sites.into_iter().filter_map(move |site| {
        let calls = site.cap_set_by.iter().rev().filter(|call| call.module == ModuleId::ENTRY);
        let is_shared = |used: &&Use| {
            let is_twin = |other: &Use| other.local.is_none() && other.name == used.name && other.range != used.range;
            used.local.is_none() && scopes.uses.iter().any(is_twin)
        };
        // The mention that is the site itself has a cap of its own already.
        let is_outside = |used: &&Use| Span::new(ModuleId::ENTRY, used.range) != site.origin.place();
        let used = calls.filter_map(|call| scopes.use_at(call.range.start())).filter(is_outside).find(is_shared)?;
        if seen.contains(&used.range) {
            return None;
        }
        seen.push(used.range);
        let (name, cap) = (&used.name, exact_figure(site.cap?.into()));
        Some(Proposal {
            place: Span::new(ModuleId::ENTRY, used.range),
            owner: None,
            message: format!(
                "This call sets a cap of {cap} inside `{name}`, and every other call of `{name}` pays for it. \
                 Giving this one its own copy"
            ),
            fix: Fix {
                title: format!("Give this call its own copy of `{name}`"),
                edits: unshare::own_copy(&report.modules, used)?,
            },
        })
    })
}

/// A `#` and a user-defined type's tag hash whole terms, with the definitions that those use.
fn has_hashes(module: &Module) -> bool {
    module.parse().scopes().binders.iter().any(|binder| binder.kind == BinderKind::Type)
        || module.parse().syntax().descendants().any(|node| node.kind() == SyntaxKind::Hash)
}

fn size(value: &Function) -> String {
    match value.general.as_ref().map(|formula| &formula.value) {
        Some(ValueSize::Large(cells)) => format!(", of up to {} cells,", exact_figure(*cells)),
        _ => String::new(),
    }
}

fn is_large_value(function: &Function) -> bool {
    let Function { definition, signature, general, .. } = function;
    definition.span.module == ModuleId::ENTRY
        && (signature.sites, signature.parameters.len()) == (0, 0)
        && general.as_ref().is_some_and(|formula| !matches!(formula.value, ValueSize::Small(_)))
}

fn cells_to_build(value: &Function) -> u64 {
    let called = value.called.iter().map(|called| &called.cost.cells);
    let mut estimates = called.chain(value.general.iter().map(|formula| &formula.cells));
    estimates
        .find_map(|cells| cells.evaluate(|it| if it.measure.counts_zeros() { 0 } else { USUAL_SIZE }))
        .unwrap_or(0)
}

/// What the edit saves, in words, if that is enough and nothing else is lost.
fn saving(owner: Option<&str>, before: &Report, after: &Report) -> Option<String> {
    let errors =
        |report: &Report| report.diagnostics.iter().filter(|it| it.severity == Severity::Error).count();
    if after.verdict != before.verdict || errors(after) > errors(before) {
        return None;
    }
    // A session bound counts the state and a turn's bound does not, so one of each cannot be compared.
    let bounds_sessions = |report: &Report| report.program.as_ref().is_some_and(|it| it.bounds_sessions());
    if bounds_sessions(before) != bounds_sessions(after) {
        return None;
    }
    let (old, new) = (bounds(before, owner)?, bounds(after, owner)?);
    let mut saved = Vec::new();
    for (index, unit) in [if owner.is_some() { "cells" } else { "peak" }, "steps"].into_iter().enumerate() {
        let figures = |size| {
            let figure = |bound: &Bound| {
                bound.evaluate(|it| if it.measure.counts_zeros() { 0 } else { size }).map(u128::from)
            };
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
        let cost = report.program.as_ref()?.headline();
        return Some([cost.cells.known()?, cost.steps.known()?]);
    };
    let is_named =
        |it: &&Function| it.definition.span.module == ModuleId::ENTRY && it.definition.name == name;
    let formula = report.functions.iter().find(is_named)?.general.as_ref()?;
    Some([formula.cells.known()?, formula.steps.known()?])
}
