//! The diagnostics for a program that is left with no caps or no bound, or only with safe ones.

use telomare_analysis::{Compiled, Measured, Tier};
use telomare_base::{Code, Diagnostic, ModuleId, Span};
use telomare_machine::GaveUp;
use telomare_shape::{self as shape, SafeCaps};

use crate::source::SourceProgram;
use crate::unbounded::unbounded_input;

/// Why there are no safe caps, if they were sought.
pub(crate) fn no_safe_caps(compiled: &Compiled, source: &SourceProgram) -> Option<Diagnostic> {
    let why = match compiled.safe.as_deref()? {
        SafeCaps::Found { .. } => return None,
        SafeCaps::Unbounded(parts) => return Some(unbounded_input(source, parts)),
        SafeCaps::GaveUp(shape::GaveUp::OutOfFuel) => {
            "the analysis ran out of fuel. Tighter refinements make it cheaper"
        }
        SafeCaps::GaveUp(shape::GaveUp::ProjectsClosure) => {
            "the program takes a function apart as if it were data"
        }
    };
    let message = format!(
        "No safe caps were found, so the bounds are unknown: {why}. `run --caps none` still runs the program."
    );
    Some(Diagnostic::error(Code::BoundUnknown, source.own_place(None), message))
}

/// A program with caps may still have no bound.
pub(crate) fn no_bound(source: &SourceProgram, measured: &Measured) -> Option<Diagnostic> {
    let (place, why) = match &measured.walk {
        Ok(walk) if !walk.any.steps.overflowed() && !walk.any.cells.overflowed() => return None,
        Ok(_)
            if measured
                .session_bounds()
                .is_some_and(|it| !it.steps.overflowed() && !it.cells.overflowed()) =>
        {
            return None;
        }
        Ok(_) => (None, "the analysis finds no figure small enough to count".to_owned()),
        Err(gave_up) => {
            let (place, call) =
                gave_up.as_ref().map_or((None, "the program".to_owned()), |it| last_call(source, it));
            (place, format!("the analysis ran out of fuel in {call}"))
        }
    };
    let place = source.own_place(place);
    Some(match measured.tier {
        Tier::Quick => {
            let message =
                format!("The bounds are unknown: {why}. The thorough analysis may still find them.");
            Diagnostic::warning(Code::BoundUnknown, place, message)
        }
        _ => {
            let message =
                format!("The bounds are unknown: {why}. Tighter refinements make that less likely.");
            Diagnostic::error(Code::BoundUnknown, place, message)
        }
    })
}

fn last_call(source: &SourceProgram, gave_up: &GaveUp) -> (Option<Span>, String) {
    let calls = source.program.source.definitions(&gave_up.calls);
    let mut definitions: Vec<_> = calls.iter().map(|id| &source.definitions[id.index()]).collect();
    definitions.dedup();
    // The innermost calls are wherever the fuel happened to end; the user's own says most.
    let own = definitions.iter().rposition(|it| it.span.module == ModuleId::ENTRY).unwrap_or(0);
    let call = match definitions.get(own..).unwrap_or_default() {
        [] => "the program".to_owned(),
        [only] => format!("`{}`", only.name),
        [caller, callee, ..] => format!("the call of `{}` in `{}`", callee.name, caller.name),
    };
    (definitions.get(own).map(|it| it.span), call)
}
