//! The diagnostic for each way in which sizing fails.

use telomare_base::{Code, Diagnostic, ModuleId, Severity, Verdict, exact_figure};
use telomare_sizing::{BUDGET, Cause, ChainId, Computed, Crash, Outcome};
use telomare_term::core::SiteId;

use super::Explainer;

impl Explainer<'_> {
    pub(super) fn failure(&self) -> Option<Diagnostic> {
        Some(match self.sizing.outcome {
            Outcome::Ok => return None,
            Outcome::UnboundedInput { site, path, calls } => self.unbounded_input(site, path, calls),
            Outcome::OverBudget { site, stuck, calls } => self.over_budget(site, stuck, calls),
            Outcome::Misread { verdict, calls } => self.misread(verdict, calls),
            Outcome::Crash(crash) => self.crash(crash),
            Outcome::OutOfFuel { site, calls } => self.out_of_fuel(site, calls),
        })
    }

    fn over_budget(&self, site: SiteId, stuck: bool, chain: ChainId) -> Diagnostic {
        let (calls, triple) = (self.calls_into(site, chain), self.triple(site));
        let subject = self.subject(&calls);
        let why = match stuck {
            true => "never stops: its recursion passes its argument on unchanged".to_owned(),
            false => format!(
                "does not stop within the compiler's budget of {} levels",
                exact_figure(BUDGET.into())
            ),
        };
        let advice = match triple.module {
            ModuleId::ENTRY => "Each level must pass on a smaller value, such as `left n` or `right list`.",
            _ => "Pass it a smaller argument, or tighten the refinements on the input behind it.",
        };
        let message = format!("{subject} {why}, so the program does not compile. {advice}");
        self.at_recursion(Code::OverBudget, site, &calls, message)
    }

    fn misread(&self, verdict: Verdict, chain: ChainId) -> Diagnostic {
        let (code, effect) = match verdict {
            Verdict::OverBudget => (Code::OverBudget, "takes for a recursion that does not stop"),
            Verdict::UnboundedInput => (Code::UnboundedInput, "takes for a recursion on unbounded input"),
            _ => (Code::ReferenceCrash, "crashes on"),
        };
        let message = format!(
            "This validator returns a value that the compiler {effect}. A validator must return 0 to accept and \
             `(1, \"message\")` to reject, as `assert test \"message\"` does."
        );
        self.at_call(code, Severity::Error, &self.calls(chain), message)
    }

    fn crash(&self, Crash { cause, calls, check, mixed_up }: Crash) -> Diagnostic {
        let calls = self.calls(mixed_up.unwrap_or(calls));
        let callee = self.callee(&calls);
        let subject = self.subject(&calls).replacen("This ", "this ", 1);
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
        let diagnostic = self.at_call(Code::ReferenceCrash, Severity::Error, &calls, message);
        let refinement = check.and_then(|check| self.span(check)).map(|span| self.modules.first_line(span));
        match refinement
            .filter(|&span| span != diagnostic.span && diagnostic.related.iter().all(|it| it.span != span))
        {
            Some(span) => diagnostic.with_related(span, "the refinement"),
            None => diagnostic,
        }
    }

    fn out_of_fuel(&self, site: Option<SiteId>, chain: ChainId) -> Diagnostic {
        let calls = site.map_or_else(|| self.calls(chain), |site| self.calls_into(site, chain));
        let call =
            self.callee(&calls).map_or("this call".to_owned(), |name| format!("this call of `{name}`"));
        let message = format!(
            "The caps and bounds are unknown: sizing ran out of fuel in {call}, and the compiler is unlikely to finish \
             either. The usual causes are `truncate`, and products or divisions of unknown numbers; tighter \
             refinements help."
        );
        self.at_call(Code::BoundUnknown, Severity::Warning, &calls, message)
    }
}
