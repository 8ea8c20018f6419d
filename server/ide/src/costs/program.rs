//! What is said about a whole program: in the hover of `main`, and in an editor's status bar.

use telomare_base::{Severity, exact_figure};
use telomare_bound::Bound;
use telomare_report::wording::whose_caps;
use telomare_report::{Acceptance, Report, SessionCost, Witness, describe_session};
use telomare_term::DefinitionId;

use super::view::formula;
use super::wording::ShownBounds;
use super::{Markup, View};

impl View {
    /// The program's bound on one short line. With an error or no bound, it names the gravest fault.
    pub fn summary(&self) -> Result<String, String> {
        let diagnostics = self.diagnostics();
        let own = diagnostics.iter().map(|(found, _)| found);
        let faults = own.chain(&self.program().diagnostics).filter(|it| it.severity <= Severity::Warning);
        match faults.min_by_key(|it| it.severity) {
            Some(fault) if self.has_failed() => Err(format!("no bound: {}", fault.code.name())),
            None if self.has_failed() => Err("no bound".to_owned()),
            Some(fault) if fault.severity == Severity::Error => {
                Err(format!("{}: {}", fault.code.name(), self.figures()))
            }
            _ => Ok(self.figures()),
        }
    }

    fn figures(&self) -> String {
        match &self.program().program {
            Some(program) => format!(
                "{} ({})",
                ShownBounds::of_turn(program.headline()).line(Bound::short),
                whose_caps(self.program())
            ),
            None => {
                let top_level = || self.definitions().filter(|function| function.definition.parent.is_none());
                let bounded = top_level().filter_map(formula).count();
                format!("{bounded} of {} definitions bounded", top_level().count())
            }
        }
    }
}

pub(super) fn describe(text: &mut Markup, report: &Report) {
    let Some(program) = report.program.as_ref().filter(|program| program.headline().cells.known().is_some())
    else {
        return;
    };
    let (session, caps) = (&program.session, whose_caps(report));
    match session.cost.cells.reason() {
        None => {
            text.paragraph(format!(
                "These bounds cover any turn of any session, with its state, under {caps}."
            ));
            text.paragraph(format!("On any input at all: {}.", ShownBounds::of_turn(&program.any).exact()));
        }
        Some(reason) => text.paragraph(format!(
            "These bounds cover one turn on any input, under {caps}. A whole session has none: {reason}."
        )),
    }
    if let Some(valid) = session.on_valid_lines {
        let (cells, steps) = (exact_figure(valid.cells), exact_figure(valid.steps));
        text.paragraph(format!("With lines that pass the refinements: ≤ {cells} cells and ≤ {steps} steps."));
    }
    describe_state(text, session);
    if let Some(largest) = &program.largest {
        text.paragraph(bracket("peak", "cells", largest.figures.cells, largest, session.cost.cells.known()));
    }
    let holder = |&(definition, cells): &(DefinitionId, u64)| {
        format!("`{}`: {}", report.function(definition).definition.name, exact_figure(cells))
    };
    text.list(
        "The cells at that peak, by the definition that built them:",
        program.holders.iter().map(holder),
    );
    if let Some(slowest) = &program.slowest {
        text.paragraph(bracket("time", "steps", slowest.figures.steps, slowest, session.cost.steps.known()));
    }
}

fn describe_state(text: &mut Markup, session: &SessionCost) {
    if session.state_cells == Some(0) {
        return text.paragraph("The program ends after its opening turn.");
    }
    let acceptance = match session.accepted {
        Acceptance::Proved => "The state always passes its refinements.",
        Acceptance::Refused => "A session can make a state that fails its refinement.",
        Acceptance::Unproved => "It is not proved that the state always passes its refinements.",
    };
    let size = session.state_cells.map(|cells| format!(" It has at most {} cells.", exact_figure(cells)));
    text.paragraph(format!("{acceptance}{}", size.unwrap_or_default()));
    let is_large =
        |&&(_, cells): &&(String, u64)| session.parts.len() > 1 && Some(cells * 10) > session.state_cells;
    let large = session.parts.iter().filter(is_large);
    text.list("Its large parts:", large.map(|(name, cells)| format!("{name}: {}", exact_figure(*cells))));
}

/// Puts the true worst case between a metered run and the bound at the size of that run's line.
fn bracket(what: &str, unit: &str, measured: u64, witness: &Witness, bound: Option<&Bound>) -> String {
    let limit = bound.and_then(|bound| bound.evaluate(|_| witness.line_cells())).map(exact_figure);
    let limit =
        limit.map(|limit| format!(" No line of that size takes more than {limit}.")).unwrap_or_default();
    let failing = if witness.valid { "" } else { " fails a refinement and" };
    let (measured, session) = (exact_figure(measured), describe_session(&witness.lines));
    format!("The worst {what} found: {session}{failing} takes {measured} {unit}.{limit}")
}
