//! The diagnostic for each way in which sizing fails.

use telomare_base::{Code, Diagnostic, ModuleId, Severity, Verdict, exact_figure};
use telomare_sizing::{BUDGET, Cause, ChainId, Computed, Conclusion, Crash};
use telomare_term::core::SiteId;

use super::SizedProgram;
use super::calls::{at_call, at_recursion, call_chain, callee_of, calls_into, subject_of, triple_of};
use super::unbounded::unbounded_input;
use crate::caps::{USE_SAFE_CAPS, safe_caps_fix};
use crate::unbounded::{list_parts, named_parts};

/// Running out of fuel is ours to word, and no verdict of the compiler's; see [`gives_up`].
pub(crate) fn failure(sized: &SizedProgram) -> Option<Diagnostic> {
    Some(match sized.sizing.conclusion {
        Conclusion::Ok => return None,
        Conclusion::UnboundedInput { site, path, calls } => unbounded_input(sized, site, path, calls),
        Conclusion::OverBudget { site, stuck, calls } => over_budget(sized, site, stuck, calls),
        Conclusion::Misread { verdict, calls } => misread(sized, verdict, calls),
        Conclusion::Crash(crash) => describe_crash(sized, crash),
        Conclusion::OutOfFuel { .. } => return None,
    })
}

fn over_budget(sized: &SizedProgram, site: SiteId, stuck: bool, chain: ChainId) -> Diagnostic {
    let (calls, triple) = (calls_into(sized, site, chain), triple_of(sized, site));
    let subject = subject_of(sized, &calls);
    let why = match stuck {
        true => "never stops: its recursion passes its argument on unchanged".to_owned(),
        false => {
            format!("does not stop within the compiler's budget of {} levels", exact_figure(BUDGET.into()))
        }
    };
    let unbounded = list_parts(sized.inputs(), &named_parts(sized.inputs(), sized.unbounded));
    let advice = match triple.module {
        _ if sized.unbounded.iter().any(|it| it.site == site) => {
            &format!("It needs a refinement that limits {unbounded}.")
        }
        ModuleId::ENTRY => "Each level must pass on a smaller value, such as `left n` or `right list`.",
        _ => "Pass it a smaller argument, or tighten the refinements on the input behind it.",
    };
    let message = format!("{subject} {why}, so the program does not compile. {advice}");
    at_recursion(sized, Code::OverBudget, site, &calls, message)
}

fn misread(sized: &SizedProgram, verdict: Verdict, chain: ChainId) -> Diagnostic {
    let (code, effect) = match verdict {
        Verdict::OverBudget => (Code::OverBudget, "takes for a recursion that does not stop"),
        Verdict::UnboundedInput => (Code::UnboundedInput, "takes for a recursion on unbounded input"),
        _ => (Code::ReferenceCrash, "crashes on"),
    };
    let message = format!(
        "This validator returns a value that the compiler {effect}. A validator must return 0 to accept and \
         `(1, \"message\")` to reject, as `assert test \"message\"` does."
    );
    at_call(sized, code, Severity::Error, &call_chain(sized, chain), message)
}

fn describe_crash(sized: &SizedProgram, Crash { cause, calls, check, mixed_up }: Crash) -> Diagnostic {
    let calls = call_chain(sized, mixed_up.unwrap_or(calls));
    let callee = callee_of(sized, &calls);
    let subject = subject_of(sized, &calls).replacen("This ", "this ", 1);
    let why = match cause {
        _ if mixed_up.is_some() => "the input decides which function runs here, and the compiler runs one choice with another's \
             variables. If nested `if`s choose it, move the call into their arms. If an argument can come from an \
             `abort` or a pattern that fails, rule that input out with a refinement"
            .to_owned(),
        Cause::ValidatorCalls(Computed::ByRecursion) => format!(
            "a validator cannot recurse, and {subject} does. Count with a Church numeral instead: `not ($9 left n)` says \
             that `n` is at most 9, and `not ($9 right list)` that a list has at most 9 elements"
        ),
        Cause::ValidatorCalls(Computed::ByIf) => {
            "a validator cannot call a function that an `if` on the input chose. Move the `if` into the validator".to_owned()
        }
        Cause::ValidatorRefines if callee.is_some_and(|name| name.ends_with("abort")) => {
            "a validator cannot call `abort`. Return `(1, \"message\")` to reject".to_owned()
        }
        Cause::ValidatorRefines => {
            "a validator cannot run another refinement, or `abort`. Return `(1, \"message\")` to reject".to_owned()
        }
        Cause::ValidatorReturnsInput => "the validator returns a part of its value, and not a verdict on it. Wrap \
                                         it: `\\x -> assert (not (…)) \"message\"`"
            .to_owned(),
        Cause::CallsData if calls.is_empty() => "`main` must be a function of the input, such as `\\input -> …`".to_owned(),
        Cause::CallsData => format!("{subject} applies data as if it were a function. Look for an extra argument, or `2` for `$2`"),
        Cause::ProjectsFunction | Cause::TestsFunction => {
            "a function is used here as if it were data. Look for a missing argument, or `$2` for `2`".to_owned()
        }
    };
    let message = format!("The compiler crashes while sizing the program: {why}.");
    let diagnostic = at_call(sized, Code::ReferenceCrash, Severity::Error, &calls, message);
    let refinement = check.and_then(|check| sized.span(check)).map(|span| sized.modules.first_line(span));
    match refinement
        .filter(|&span| span != diagnostic.span && diagnostic.related.iter().all(|it| it.span != span))
    {
        Some(span) => diagnostic.with_related(span, "the refinement"),
        None => diagnostic,
    }
}

/// What to say if sizing ran out of fuel, given whether the program goes on with safe caps.
pub(crate) fn gives_up(sized: &SizedProgram, has_safe_caps: bool) -> Option<Diagnostic> {
    let Conclusion::OutOfFuel { site, calls } = sized.sizing.conclusion else { return None };
    let calls = site.map_or_else(|| call_chain(sized, calls), |site| calls_into(sized, site, calls));
    let call =
        callee_of(sized, &calls).map_or("this call".to_owned(), |name| format!("this call of `{name}`"));
    let why = format!(
        "Our copy of the compiler's sizing ran out of fuel in {call}, and the compiler is unlikely to finish either."
    );
    Some(if has_safe_caps {
        let message = format!("{why} The figures are for safe caps. To ship with those, {USE_SAFE_CAPS}.");
        at_call(sized, Code::CompilerGivesUp, Severity::Warning, &calls, message)
            .with_fix(safe_caps_fix(sized.modules.entry()))
    } else {
        let message =
            format!("{why} So its caps, and the bounds under them, are unknown. Safe caps need no sizing.");
        at_call(sized, Code::BoundUnknown, Severity::Error, &calls, message)
    })
}
