//! What is said about a whole program: in the hover of `main`, and in an editor's status bar.

use telomare_base::{Severity, exact_figure};
use telomare_bound::Bound;
use telomare_report::{ProgramCost, Report, Witness, describe_input};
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
            Some(program) => ShownBounds::of_turn(&program.any).line(Bound::short),
            None => {
                let top_level = || self.definitions().filter(|function| function.definition.parent.is_none());
                let bounded = top_level().filter_map(formula).count();
                format!("{bounded} of {} definitions bounded", top_level().count())
            }
        }
    }
}

pub(super) fn describe(text: &mut Markup, report: &Report) {
    let Some(program) = report.program.as_ref().filter(|program| program.any.cells.known().is_some()) else {
        return;
    };
    text.paragraph("These bounds cover one turn, on any input.");
    describe_valid(text, program);
    if let Some(largest) = &program.largest {
        text.paragraph(bracket("peak", "cells", largest.figures.cells, largest, program.any.cells.known()));
    }
    let holder = |&(definition, cells): &(DefinitionId, u64)| {
        format!("`{}`: {}", report.function(definition).definition.name, exact_figure(cells))
    };
    text.list(
        "The cells at that peak, by the definition that built them:",
        program.holders.iter().map(holder),
    );
    if let Some(slowest) = &program.slowest {
        text.paragraph(bracket("time", "steps", slowest.figures.steps, slowest, program.any.steps.known()));
    }
}

fn describe_valid(text: &mut Markup, program: &ProgramCost) {
    let at_size = |bound: &Bound| {
        let figure = program.valid_input_size.and_then(|size| bound.evaluate(|_| size));
        figure.map_or_else(|| bound.to_string(), exact_figure)
    };
    if program.valid != program.any || program.valid_input_size.is_some() {
        let valid = ShownBounds::of_turn(&program.valid);
        let (cells, steps) = (valid.cells_text(at_size), valid.steps_text(at_size));
        text.paragraph(format!("On input that passes its refinements: {cells}, {steps}."));
    }
}

/// Puts the true worst case between a metered run and the bound at that run's input size.
fn bracket(what: &str, unit: &str, measured: u64, witness: &Witness, bound: Option<&Bound>) -> String {
    let limit = bound.and_then(|bound| bound.evaluate(|_| witness.input.size())).map(exact_figure);
    let limit =
        limit.map(|limit| format!(" No input of that size takes more than {limit}.")).unwrap_or_default();
    let failing = if witness.valid { "" } else { ", which fails a refinement" };
    let (measured, input) = (exact_figure(measured), describe_input(&witness.input));
    format!("The worst {what} is at least {measured} {unit}, on {input}{failing}.{limit}")
}
