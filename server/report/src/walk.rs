//! The diagnostics for what the walk finds: a cap that is too small, and a program that it gave up on.

use telomare_analysis::{Findings, Tier};
use telomare_base::{Code, Diagnostic, ModuleId};
use telomare_machine::{GaveUp, Overflow};

use crate::sizing::SizedProgram;
use crate::sizing::refinements::cap_advice;
use crate::{Site, describe_input};

pub(crate) fn diagnostics(findings: &Findings, sized: &SizedProgram, sites: &[Site]) -> Vec<Diagnostic> {
    let Some(measured) = &findings.measured else { return Vec::new() };
    let overflows = measured.overflows.iter().map(|it| cap_too_small(sized, it, &sites[it.site.index()]));
    let gave_up = measured.walk.as_ref().err().map(|gave_up| out_of_fuel(sized, gave_up, findings.tier));
    overflows.chain(gave_up).collect()
}

fn cap_too_small(sized: &SizedProgram, overflow: &Overflow, site: &Site) -> Diagnostic {
    let cap = match site.cap {
        Some(cap) => format!("The compiler caps this recursion at {cap}, which allows {} tests", cap + 1),
        None => "The compiler finds no cap for this recursion, and allows it one test".to_owned(),
    };
    let needed = overflow.needed.map_or("more".to_owned(), |tests| tests.to_string());
    let message = format!(
        "{cap}, but {} needs {needed}: the program aborts there with a recursion overflow. {}",
        describe_input(&overflow.input),
        cap_advice(sized, overflow.site)
    );
    let mention = site.origin.place();
    let place = sized.own_place(std::iter::once(mention).chain(site.cap_set_by.iter().rev().copied()));
    Diagnostic::error(Code::CapTooSmall, place, message).with_related(site.origin.triple, "the recursion")
}

fn out_of_fuel(sized: &SizedProgram, gave_up: &GaveUp, tier: Tier) -> Diagnostic {
    let calls = sized.program.source.definitions(&gave_up.calls);
    let mut definitions: Vec<_> = calls.iter().map(|id| &sized.definitions[id.index()]).collect();
    definitions.dedup();
    // The innermost calls are wherever the fuel happened to end; the user's own says most.
    let own = definitions.iter().rposition(|it| it.span.module == ModuleId::ENTRY).unwrap_or(0);
    let call = match definitions.get(own..).unwrap_or_default() {
        [] => "the program".to_owned(),
        [only] => format!("`{}`", only.name),
        [caller, callee, ..] => format!("the call of `{}` in `{}`", callee.name, caller.name),
    };
    let outlook = match tier {
        Tier::Quick => "The thorough analysis may still find them.",
        Tier::Thorough => "Tighter refinements, or fewer branches on the input there, make it cheaper.",
    };
    let message = format!("The bounds are unknown: the analysis ran out of fuel in {call}. {outlook}");
    Diagnostic::warning(Code::BoundUnknown, sized.own_place(definitions.get(own).map(|it| it.span)), message)
}
