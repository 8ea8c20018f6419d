//! The hover and the warning for a refinement.

use telomare_base::{Code, Diagnostic, ModuleId, Span};
use telomare_sizing::{Computed, Conclusion, Facts, Unread};
use telomare_term::core::SiteId;

use super::SizedProgram;
use super::assess::{Assessment, Flaw};
use super::inputs::Path;
use super::limits::{describe_facts, sorted_paths};
use crate::Refinement;

pub fn describe_refinements(sized: &SizedProgram) -> Vec<Refinement> {
    sized
        .assessments()
        .iter()
        .map(|it| Refinement { span: it.span, learned: what_is_learned(sized, it) })
        .collect()
}

/// A refinement whose warning explains why a site's cap is too small.
pub(crate) fn misleading_refinement(sized: &SizedProgram, site: SiteId) -> Option<Span> {
    let loops = sized.sizing.loops.iter().filter(|it| it.site == site);
    let paths = sorted_paths(sized, &loops.map(|it| it.path).collect::<Vec<_>>());
    let is_about_site = |it: &&Assessment| {
        let meets =
            |subject: &Path| paths.iter().any(|path| path.starts_with(subject) || subject.starts_with(path));
        paths.is_empty() || it.subject.as_ref().is_none_or(meets)
    };
    let mut suspects =
        sized.assessments().iter().filter(|it| it.span.module == ModuleId::ENTRY).filter(is_about_site);
    let misleads = |it: &&Assessment| {
        it.warns && (it.branches || matches!(it.flaw, Some(Flaw::Unenforced(_) | Flaw::OneArm(_))))
    };
    suspects.find(misleads).map(|it| it.span)
}

pub(crate) fn refinement_warnings(sized: &SizedProgram) -> impl Iterator<Item = Diagnostic> {
    sized.assessments().iter().filter(|it| it.warns && it.span.module == ModuleId::ENTRY).filter_map(|it| {
        let code = match it.flaw? {
            Flaw::InsideOut | Flaw::RejectsWithOne => Code::InvertedRefinement,
            Flaw::Unenforced(_) | Flaw::OneArm(_) => Code::LooseRefinement,
            _ => Code::IgnoredRefinement,
        };
        let warning =
            Diagnostic::warning(code, sized.modules.first_line(it.span), what_is_learned(sized, it));
        Some(match it.flaw? {
            Flaw::OneArm(call) => {
                warning.with_related(sized.modules.first_line(call), "this call runs unchecked")
            }
            _ => warning,
        })
    })
}

pub(crate) fn what_is_learned(sized: &SizedProgram, it: &Assessment) -> String {
    let depth = it.subject.as_ref().map_or(0, Vec::len);
    let facts = describe_facts(sized, &it.facts, depth);
    let nothing = |why: &str| format!("Sizing learns nothing from this refinement: {why}.");
    match it.flaw {
        None if facts.is_empty() => nothing("it accepts all input"),
        None if it.facts.zeros.is_empty() => {
            format!("Sizing learns that {facts}. A lower limit bounds no recursion.")
        }
        None => format!("Sizing learns that {facts}."),
        Some(Flaw::Unused) => {
            "This refinement never runs, because `main` does not use its name. Use the name in \
                               place of the value that it refines."
                .to_owned()
        }
        Some(Flaw::NotRun) => match sized.sizing.conclusion {
            Conclusion::Crash(_) | Conclusion::OutOfFuel { .. } => {
                nothing("it stops before it has been through the validator")
            }
            _ => nothing("the function that holds it is never called"),
        },
        Some(Flaw::Pattern) => {
            "This is no refinement: the parameter is bound to what the validator returns, and \
                                sizing learns nothing. Write `let name : validator = parameter` in the body."
                .to_owned()
        }
        Some(Flaw::Unreached) => nothing(
            "it reads none inside a recursion, such as a function given to `map`, or in a function chosen on \
             the input. Refine the input in `main`, before the call",
        ),
        Some(Flaw::Unread(Unread::Computed(Computed::ByIf))) => nothing(
            "the value comes out of an `if` on the input, which can also make a cap too small. Refine the input \
             before the `if`",
        ),
        Some(Flaw::Unread(Unread::Computed(Computed::ByRecursion))) => {
            nothing("the value comes out of a recursion. Only a refinement of the raw input bounds it")
        }
        Some(Flaw::Unread(Unread::Opaque)) => nothing(
            "the validator takes apart the result of an `if` or of `truncate`. Test the value itself, as in \
             `assert (not ($9 left x)) \"too large\"`",
        ),
        Some(Flaw::Unread(Unread::Constant)) => nothing("its verdict does not depend on the input"),
        Some(Flaw::Unread(Unread::NeverAccepts)) => {
            nothing("the validator never returns 0, so it rejects all input")
        }
        Some(Flaw::InsideOut) => {
            "A validator returns 0 to accept, so this one rejects the input for which it \
                                  returns 1. Wrap the test: `\\x -> assert (test x) \"message\"`."
                .to_owned()
        }
        Some(Flaw::RejectsWithOne) => format!(
            "Sizing learns that {facts}, but the validator rejects with 1, which the compiler reports as a \
             recursion overflow. Return `(1, \"message\")` instead."
        ),
        Some(Flaw::Unenforced(zero)) => format!(
            "Sizing assumes that {}, but the validator also accepts other input, on which a cap can overflow. \
             With `or`, or an `if` whose arms both accept, the compiler assumes the limits of both at once. Refine \
             with one limit that covers every case, and tell the cases apart with a plain `if`.",
            describe_facts(sized, &Facts { zeros: vec![zero], pairs: Vec::new() }, depth)
        ),
        Some(Flaw::OneArm(_)) => format!(
            "Sizing assumes in both arms of the `if` that {facts}, but this refinement runs in only one, so a cap \
             can overflow in the other. Move it above the `if`."
        ),
    }
}
