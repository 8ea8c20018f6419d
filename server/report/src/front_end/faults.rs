//! The diagnostic for each fault that lowering finds.

use telomare_base::{Code, Diagnostic};
use telomare_lower::fault::{Fault, Mismatch};
use telomare_term::DefinitionId;

use super::FrontEnd;
use super::files::{unloaded, unscanned};
use super::limits::limit_message;
use super::unknown_name::unknown_name;

const TRIPLE_ADVICE: &str = "Telomare's only recursion is the triple `{test, \\recur x -> step, last}`.";

pub(super) fn report_fault(front: &mut FrontEnd, fault: &Fault) {
    let diagnostic = match fault {
        Fault::Syntax(_, diagnostic) => diagnostic.clone(),
        &Fault::LaterDialect(sign) => super::dialect::notice(front.modules, sign),
        Fault::Unloaded(why, span) => unloaded(front, why, *span),
        Fault::Misshapen(message, span) => Diagnostic::error(Code::ListDefinition, *span, message),
        &Fault::Unscanned(span) => unscanned(front, span),
        &Fault::ImportCycle(span) => {
            Diagnostic::error(Code::Cycle, span, "This import leads back to its own module.")
        }
        &Fault::Unbound(_, name, span) => return unknown_name(front, name, span),
        Fault::Cycle(_, members) => {
            return report_cycle(front, members.iter().filter_map(|member| member.definition));
        }
        &Fault::Type(mismatch, span) => {
            Diagnostic::error(Code::Type, front.modules.first_line(span), mismatch_message(mismatch))
        }
        Fault::TriplesInMain(triples) => {
            let message = "`main` can hold only one triple directly. Give this one a name with `let` \
                           or at the top level.";
            for &triple in triples {
                front.report(Diagnostic::error(
                    Code::TriplesInMain,
                    front.modules.first_line(triple),
                    message,
                ));
            }
            return;
        }
        &Fault::Limit(limit, span) => {
            Diagnostic::error(Code::Limit, front.modules.first_line(span), limit_message(limit))
        }
    };
    front.report(diagnostic);
}

fn report_cycle(front: &mut FrontEnd, members: impl Iterator<Item = DefinitionId>) {
    let members: Vec<_> = members.map(|member| &front.definitions[member.index()]).collect();
    for (place, member) in members.iter().enumerate() {
        let next = members[(place + 1) % members.len()];
        let [name, next_name] = [member.span, next.span].map(|span| front.modules.text(span));
        let diagnostic = if members.len() > 1 {
            let way_back = if members.len() == 2 { "uses" } else { "leads back to" };
            let message = format!("`{name}` uses `{next_name}`, which {way_back} `{name}`. {TRIPLE_ADVICE}");
            Diagnostic::error(Code::Cycle, member.span, message)
                .with_related(next.span, format!("`{next_name}` is defined here"))
        } else if member.parent.is_some() {
            let message = format!(
                "`{name}` uses itself. To use an outer `{name}`, give this one another name. \
                 {TRIPLE_ADVICE}"
            );
            Diagnostic::error(Code::Cycle, member.span, message)
        } else {
            Diagnostic::error(Code::Cycle, member.span, format!("`{name}` uses itself. {TRIPLE_ADVICE}"))
        };
        front.report(diagnostic);
    }
}

fn mismatch_message(mismatch: Mismatch) -> &'static str {
    match mismatch {
        Mismatch::Inconsistent => {
            "This uses data as a function, or a function as data. Look for a missing or extra argument."
        }
        Mismatch::Recursive => {
            "The compiler finds a type that contains itself. The usual cause is an `if` that \
             chooses between functions; move the call into its arms."
        }
        Mismatch::NotAProgram => {
            "`main` must be a function from its input to data, with no function in either. Look \
             for a missing argument."
        }
    }
}
