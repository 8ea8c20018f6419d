//! The diagnostics for caps that are too small or not proved, and the comment that chooses safe ones.

mod advice;

use telomare_analysis::{CapsChoice, Findings, Measured};
use telomare_base::{
    Cancelled, Code, Diagnostic, Edit, Fix, ModuleId, Related, Severity, TextSize, exact_figure,
};
use telomare_lower::Module;
use telomare_search::Overflow;
use telomare_shape::{SafeCaps, Swelling};
use telomare_term::core::SiteId;

use crate::Site;
use crate::analyzer::Trials;
use crate::show::describe_session;
use crate::sizing::calls::{at_recursion, calls_into_site, written_calls};
use crate::source::SourceProgram;

const SAFE_CAPS_COMMENT: &str = "-- @caps safe";

pub(crate) fn diagnostics(
    findings: &Findings,
    source: &SourceProgram,
    sites: &[Site],
    trials: &mut Trials,
) -> Result<Vec<Diagnostic>, Cancelled> {
    let Some(measured) = findings.measured.as_deref() else { return Ok(Vec::new()) };
    let words = Words { source, measured, sites, choice: findings.compiled.caps_choice };
    let mut found = Vec::new();
    for overflow in &measured.found.overflows {
        found.push(words.too_small(overflow, advice::find(findings, source, overflow, trials)?));
    }
    // Without bounds no cap is proved, and one error says so.
    let unproved =
        measured.unproved.iter().filter(|site| !sites[site.index()].overflows && measured.walk.is_ok());
    found.extend(unproved.map(|&site| words.unproved(site)));
    if let Some(SafeCaps::Found { swelling: Some(swelling), .. }) = findings.compiled.safe.as_deref() {
        found.iter_mut().for_each(|diagnostic| blame_swelling(diagnostic, source, swelling));
    }
    Ok(found)
}

/// The call that made every cap a guess may be far from those that overflow.
fn blame_swelling(diagnostic: &mut Diagnostic, source: &SourceProgram, swelling: &Swelling) {
    let calls = written_calls(source, &swelling.calls);
    let Some(call) = calls.iter().find(|call| call.span.module == ModuleId::ENTRY) else { return };
    diagnostic.message += &format!(
        " No safe caps were found, as valid input may make the call on line {} recurse {} times or more. Limit \
         what it is given, or move it into the `if` that does: a `let` evaluates all its bindings.",
        source.line(call.span),
        exact_figure(swelling.tests.into()),
    );
    diagnostic
        .related
        .push(Related { span: source.modules.first_line(call.span), message: "that call".to_owned() });
}

/// It changes a comment that chooses the compiler's caps, or else adds one as the first line.
pub(crate) fn safe_caps_fix(entry: &Module) -> Fix {
    let edit = match entry.parse().caps_choice() {
        Some((_, range)) => Edit { range, text: SAFE_CAPS_COMMENT.to_owned() },
        None => {
            let text = entry.text();
            let start = TextSize::of(text) - TextSize::of(text.trim_start_matches('\u{feff}'));
            Edit::insert(start, format!("{SAFE_CAPS_COMMENT}{}", telomare_syntax::line_break(text)))
        }
    };
    Fix { title: format!("Use safe caps: add `{SAFE_CAPS_COMMENT}`"), edits: vec![edit] }
}

pub(crate) const USE_SAFE_CAPS: &str = "add `-- @caps safe`, and compile with `telomare-analyzer build`";

struct Words<'a, 's> {
    source: &'a SourceProgram<'s>,
    measured: &'a Measured,
    sites: &'a [Site],
    choice: CapsChoice,
}

impl Words<'_, '_> {
    fn too_small(&self, overflow: &Overflow, advice: Option<advice::Advice>) -> Diagnostic {
        let needed = overflow.needed.map_or("more".to_owned(), |tests| exact_figure((tests - 1).into()));
        let mut message = format!(
            "{}, but {} needs {needed}: the program aborts there with a recursion overflow.",
            self.cap(overflow.site),
            describe_session(&overflow.lines),
        );
        message.extend(advice.iter().map(|advice| format!(" {}", advice.sentence)));
        let mut diagnostic = self.at_run(Code::CapTooSmall, overflow, message);
        diagnostic.related.extend(advice.map(|advice| advice.place));
        self.with_safe_caps(diagnostic)
    }

    fn unproved(&self, id: SiteId) -> Diagnostic {
        let is_only_invalid = !self.measured.unproved_on_valid.contains(&id);
        let masked = self.measured.found.masked.iter().find(|it| it.site == id && is_only_invalid);
        if let Some(masked) = masked {
            let message = format!(
                "{}, which is enough for valid input. But {} fails a refinement and still reaches it, so the run \
                 prints a recursion overflow in place of the refinement's message. Pass the refined name here, and \
                 not the raw input.",
                self.cap(id),
                describe_session(&masked.lines),
            );
            let note = self.at_run(Code::CapUnproved, masked, message);
            return Diagnostic { severity: Severity::Information, is_provisional: true, ..note };
        }
        let site = &self.sites[id.index()];
        let doubt = match (is_only_invalid, self.choice) {
            (true, _) => "That is enough for valid input, but input that fails a refinement may need more",
            (false, CapsChoice::Compiler) => "Nothing proves that this is enough",
            (false, CapsChoice::Safe) => "That is a guess: the analysis cannot see why the recursion ends",
        };
        let message = format!("{}. {doubt}, though no session was found that overflows it.", self.cap(id));
        let place = self
            .source
            .own_place([site.origin.place()].into_iter().chain(site.cap_set_by.iter().rev().copied()));
        let warning = Diagnostic::warning(Code::CapUnproved, self.source.modules.first_line(place), message)
            .with_related(self.source.modules.first_line(site.origin.triple), "the recursion");
        let warning = Diagnostic { is_provisional: true, ..warning };
        if is_only_invalid { warning } else { self.with_safe_caps(warning) }
    }

    fn at_run(&self, code: Code, overflow: &Overflow, message: String) -> Diagnostic {
        let calls = calls_into_site(self.source, overflow.site, &overflow.calls);
        let diagnostic = at_recursion(self.source, code, overflow.site, &calls, message);
        Diagnostic { lines: Some(overflow.lines.clone()), ..diagnostic }
    }

    fn cap(&self, site: SiteId) -> String {
        match (self.sites[site.index()].cap.map(|cap| exact_figure(cap.into())), self.choice) {
            (Some(cap), CapsChoice::Compiler) => format!("The compiler caps this recursion at {cap}"),
            (None, CapsChoice::Compiler) => {
                "The compiler finds no cap for this recursion and gives it 0".to_owned()
            }
            (cap, CapsChoice::Safe) => {
                format!("This recursion has a cap of {}", cap.as_deref().unwrap_or("0"))
            }
        }
    }

    fn with_safe_caps(&self, mut diagnostic: Diagnostic) -> Diagnostic {
        if self.choice == CapsChoice::Safe || !self.measured.has_safe_caps {
            return diagnostic;
        }
        diagnostic.message += &format!(" Safe caps are proved to suffice: {USE_SAFE_CAPS}.");
        diagnostic.with_fix(safe_caps_fix(self.source.modules.entry()))
    }
}
