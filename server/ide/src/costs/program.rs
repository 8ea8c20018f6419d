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
    if let Some(valid) = session.on_valid_lines {
        let (cells, steps) = (exact_figure(valid.cells), exact_figure(valid.steps));
        text.fact("On valid lines", format!("≤ {cells} cells and ≤ {steps} steps"));
    }
    match session.cost.cells.reason() {
        None => {
            text.fact("Covers", format!("any turn of any session, with its state, under {caps}"));
            text.fact("On any input", ShownBounds::of_turn(&program.any).exact());
        }
        Some(reason) => {
            text.fact("Covers", format!("one turn on any input, under {caps}"));
            text.fact("No bound on a session", reason);
        }
    }
    describe_state(text, session);
    if let Some(slowest) = &program.slowest {
        text.fact(
            "Slowest found",
            bracket("steps", slowest.figures.steps, slowest, session.cost.steps.known()),
        );
    }
    if let Some(largest) = &program.largest {
        text.fact(
            "Highest peak found",
            bracket("cells", largest.figures.cells, largest, session.cost.cells.known()),
        );
    }
    let holder = |&(definition, cells): &(DefinitionId, u64)| {
        format!("`{}`: {}", report.function(definition).definition.name, exact_figure(cells))
    };
    text.list("Cells at that peak", "by what built them", program.holders.iter().map(holder));
}

fn describe_state(text: &mut Markup, session: &SessionCost) {
    if session.state_cells == Some(0) {
        return text.fact("State", "none, as the program ends after its opening turn");
    }
    let acceptance = match session.accepted {
        Acceptance::Proved => "always passes its refinements",
        Acceptance::Refused => "a session can make one that fails its refinement",
        Acceptance::Unproved => "not proved to pass its refinements",
    };
    let size = session.state_cells.map(|cells| format!("≤ {} cells; ", exact_figure(cells)));
    text.fact("State", format!("{}{acceptance}", size.unwrap_or_default()));
    let is_large =
        |&&(_, cells): &&(String, u64)| session.parts.len() > 1 && Some(cells * 10) > session.state_cells;
    let large = session.parts.iter().filter(is_large);
    text.list("Its large parts", "", large.map(|(name, cells)| format!("{name}: {}", exact_figure(*cells))));
}

/// Puts the true worst case between a metered run and the bound at the size of that run's line.
fn bracket(unit: &str, measured: u64, witness: &Witness, bound: Option<&Bound>) -> String {
    let limit = bound.and_then(|bound| bound.evaluate(|_| witness.line_cells())).map(exact_figure);
    let limit = limit.map(|limit| format!(" (the bound is {limit})")).unwrap_or_default();
    let failing = if witness.valid { "" } else { ", which fails a refinement" };
    format!("{} {unit}{limit} on {}{failing}", exact_figure(measured), describe_session(&witness.lines))
}
