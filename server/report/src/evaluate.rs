//! Evaluates a piece of source by itself, with a file's top-level names in scope.

mod charge;
mod wrap;

use std::fmt;

use telomare_analysis::{Compiled, compile_untyped};
use telomare_base::{Cancel, Cancelled, ModuleId, Severity, TextSize};
use telomare_lower::Modules;
use telomare_machine::{Halt, Outcome, RunLimits};
use telomare_term::Data;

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
    pub fn evaluate(
        &self,
        text: &str,
        start: Option<TextSize>,
    ) -> Result<Result<Evaluation, Failure>, Cancelled> {
        let entry = self.modules.entry();
        let program = wrapped(self.modules, text, start.map_or(1, |start| entry.position(start).column));
        if let Some(local) = start.and_then(|start| needed_local(entry, start, program.entry())) {
            return Ok(Err(Failure::Refused(local)));
        }
        let compiled = compile_untyped(&program, self.cancel)?.with_caps(None, self.cancel)?;
        let Some(caps) = &compiled.caps else { return Ok(Err(refusal(&compiled))) };
        let (outcome, figures) = match charge::run(&compiled, caps, self.limits, self.cancel) {
            Ok(run) => run,
            Err(Halt::Cancelled) => return Err(Cancelled),
            Err(halt) => return Ok(Err(Failure::Halted(halt, self.limits))),
        };
        Ok(match value_of(&outcome) {
            Ok(value) => Ok(Evaluation { value: Some(value.clone()), figures }),
            Err(_) if outcome == Outcome::Function => Ok(Evaluation { value: None, figures }),
            Err(abort) => Err(Failure::Aborted(abort)),
        })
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

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refused(sentence) | Self::Aborted(sentence) => f.write_str(sentence),
            Self::Halted(halt, limits) => write!(f, "It {}.", halt.describe(*limits)),
        }
    }
}
