//! Evaluates a piece of source by itself, with a file's top-level names in scope.

mod charge;
mod wrap;

use std::fmt;

use serde::Serialize;
use telomare_analysis::{CapsChoice, Compiled, compile_untyped};
use telomare_base::{Cancel, Cancelled, ModuleId, Severity, TextSize, exact_figure};
use telomare_lower::Modules;
use telomare_machine::{Executable, Halt, Meter, Outcome, RunLimits, Turn};
use telomare_term::costs::least_caps;
use telomare_term::{Data, turn};

use crate::reply::value_of;
use crate::{Figures, rejection};
use wrap::{needed_local, wrapped};

#[derive(Clone, Copy)]
pub struct Evaluator<'a> {
    pub modules: &'a Modules,
    pub limits: RunLimits,
    pub cancel: &'a Cancel,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Evaluation {
    /// None if it is a function, or holds one.
    pub value: Option<Data>,
    /// Its steps, and the most cells that it holds at once. Both include the top-level values that it uses.
    pub figures: Figures,
    /// Whose caps those figures are for.
    pub caps: EvaluationCaps,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum EvaluationCaps {
    Compiler,
    /// The least that this one evaluation needs.
    Safe,
    None,
}

/// Why there is no value. It displays as a sentence.
#[derive(Clone, Debug)]
pub enum Failure {
    /// It does not compile.
    Refused(String),
    Aborted(String),
    Halted(Halt, RunLimits),
}

impl Evaluator<'_> {
    /// `text` is an expression, or definitions, of which `main` or else the last is evaluated. If it stands in
    /// the entry file, `start` is where: its later lines are aligned with that column.
    ///
    /// With no `caps`, the file's `-- @caps` comment chooses. Without that it takes the compiler's where those
    /// give a value, and safe ones elsewhere.
    pub fn evaluate(
        &self,
        text: &str,
        start: Option<TextSize>,
        caps: Option<EvaluationCaps>,
    ) -> Result<Result<Evaluation, Failure>, Cancelled> {
        let written = self.modules.entry().parse().caps_choice().map(|(choice, _)| choice.into());
        finished(self.compiled(text, start).and_then(|compiled| self.charged(compiled, caps.or(written))))
    }

    /// The value alone, with no caps, which takes less time to find.
    pub(crate) fn value(
        &self,
        text: &str,
        start: TextSize,
    ) -> Result<Result<Option<Data>, Failure>, Cancelled> {
        finished(
            self.compiled(text, Some(start)).and_then(|compiled| value(&self.uncapped(&compiled)?.outcome)),
        )
    }

    fn compiled(&self, text: &str, start: Option<TextSize>) -> Result<Compiled, Failure> {
        let entry = self.modules.entry();
        let program = wrapped(self.modules, text, start.map_or(1, |start| entry.position(start).column));
        if let Some(local) = start.and_then(|start| needed_local(entry, start, program.entry())) {
            return Err(Failure::Refused(local));
        }
        let compiled = compile_untyped(&program, self.cancel).map_err(|_| self.halted(Halt::Cancelled))?;
        if compiled.program().is_some() { Ok(compiled) } else { Err(refusal(&compiled)) }
    }

    fn charged(&self, mut compiled: Compiled, choice: Option<EvaluationCaps>) -> Result<Evaluation, Failure> {
        let run = |compiled: &Compiled, caps: Option<&[Option<u32>]>| {
            charge::run(compiled, caps, self.limits, self.cancel).map_err(|halt| self.halted(halt))
        };
        let evaluation = |(outcome, figures), caps| Ok(Evaluation { value: value(&outcome)?, figures, caps });
        if let None | Some(EvaluationCaps::Compiler) = choice {
            let sized = compiled.with_caps(Some(CapsChoice::Compiler), self.cancel);
            compiled = sized.map_err(|_| self.halted(Halt::Cancelled))?;
            match compiled.caps.as_deref().map(|caps| run(&compiled, Some(caps))).transpose()? {
                Some((Outcome::Overflow(_), _)) | None if choice.is_none() => {}
                Some(ran) => return evaluation(ran, EvaluationCaps::Compiler),
                None => return Err(refusal(&compiled)),
            }
        }
        if choice == Some(EvaluationCaps::None) {
            return evaluation(run(&compiled, None)?, EvaluationCaps::None);
        }
        // With no input, one run without caps shows the least that suffice.
        let least = least_caps(&self.uncapped(&compiled)?.reached);
        evaluation(run(&compiled, Some(&least))?, EvaluationCaps::Safe)
    }

    fn uncapped(&self, compiled: &Compiled) -> Result<Turn, Failure> {
        let program = &Executable::uncapped(&compiled.program().expect("it was lowered").core, &[]);
        let meter = Meter { program, limits: self.limits, cancel: self.cancel };
        meter.turn(&turn::opening_input()).map_err(|halt| self.halted(halt))
    }

    fn halted(&self, halt: Halt) -> Failure {
        Failure::Halted(halt, self.limits)
    }
}

fn finished<T>(result: Result<T, Failure>) -> Result<Result<T, Failure>, Cancelled> {
    if let Err(Failure::Halted(Halt::Cancelled, _)) = result { Err(Cancelled) } else { Ok(result) }
}

fn value(outcome: &Outcome) -> Result<Option<Data>, Failure> {
    match value_of(outcome) {
        Ok(value) => Ok(Some(value.clone())),
        Err(_) if *outcome == Outcome::Function => Ok(None),
        Err(abort) => Err(Failure::Aborted(abort)),
    }
}

/// The first error, with its place unless that is in the text itself.
fn refusal(compiled: &Compiled) -> Failure {
    let errors = rejection(compiled).into_iter().filter(|diagnostic| diagnostic.severity == Severity::Error);
    Failure::Refused(match errors.min_by_key(|error| error.span.module != ModuleId::ENTRY) {
        None => "It does not compile.".to_owned(),
        Some(error) if error.span.module == ModuleId::ENTRY => error.message,
        Some(error) => {
            let module = &compiled.modules()[error.span.module];
            let line = module.position(error.span.range.start()).line;
            format!("{} See line {line} of `{}`.", error.message, module.location())
        }
    })
}

impl Evaluation {
    /// `1,222 steps, a peak of 490 cells, with safe caps`.
    pub fn cost(&self) -> String {
        let [steps, peak] = [self.figures.steps, self.figures.cells].map(exact_figure);
        let caps = match self.caps {
            EvaluationCaps::Compiler => "the compiler's",
            EvaluationCaps::Safe => "safe",
            EvaluationCaps::None => "no",
        };
        format!("{steps} steps, a peak of {peak} cells, with {caps} caps")
    }
}

impl From<CapsChoice> for EvaluationCaps {
    fn from(choice: CapsChoice) -> Self {
        match choice {
            CapsChoice::Compiler => Self::Compiler,
            CapsChoice::Safe => Self::Safe,
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refused(sentence) | Self::Aborted(sentence) => f.write_str(sentence),
            Self::Halted(halt, limits) => write!(f, "It {}.", halt.describe(*limits)),
        }
    }
}
