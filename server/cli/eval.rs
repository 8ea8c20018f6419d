//! `eval`: the value, steps and peak of an expression, with a file's names in scope.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use serde::Serialize;
use serde_json::value::RawValue;
use telomare_base::{Cancel, ModuleId};
use telomare_lower::Modules;
use telomare_machine::RunLimits;
use telomare_report::{Evaluation, EvaluationCaps, Evaluator, Failure, Reading, readings};

use crate::output::{FAINT, diagnostics};
use crate::{LibraryFolders, RunCapsOption, about, existing_path, json};

#[derive(Args)]
pub struct EvalOptions {
    /// The file whose top-level names and imports are in scope
    #[arg(value_parser = existing_path)]
    file: PathBuf,
    /// For example 'reverse [1, 2]'
    expression: String,
    /// Whose caps to run with [default: the file's `-- @caps` comment, or else the compiler's if they suffice]
    #[arg(long, value_enum)]
    caps: Option<RunCapsOption>,
    /// Print one JSON object, with the value as a tree
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    libraries: LibraryFolders,
    /// Lift the limits on steps and cells
    #[arg(long)]
    no_limit: bool,
}

#[derive(Default, Serialize)]
struct Answer {
    value: Option<Box<RawValue>>,
    readings: Vec<Reading>,
    steps: Option<u64>,
    peak: Option<u64>,
    caps: Option<EvaluationCaps>,
    error: Option<String>,
}

/// Says whether the expression has a value.
pub fn eval(options: &EvalOptions) -> io::Result<bool> {
    let loaded = options.libraries.finder().load_file(&options.file);
    let modules = &loaded.map_err(|reason| about(&options.file, reason))?;
    let limits = if options.no_limit { RunLimits::LIFTED } else { RunLimits::PATIENT };
    let evaluator = Evaluator { modules, limits, cancel: &Cancel::default() };
    let caps = options.caps.map(|caps| match caps {
        RunCapsOption::Compiler => EvaluationCaps::Compiler,
        RunCapsOption::Safe => EvaluationCaps::Safe,
        RunCapsOption::None => EvaluationCaps::None,
    });
    let evaluated = match write_syntax_errors(&mut anstream::stderr(), modules)? {
        true => Err(Failure::Refused(format!("`{}` does not parse.", options.file.display()))),
        false => evaluator.evaluate(&options.expression, None, caps).expect("nothing cancels it"),
    };
    match &evaluated {
        _ if options.json => json::write_line(&mut io::stdout(), &Answer::to(&evaluated))?,
        Ok(evaluation) => write(&mut anstream::stdout(), evaluation)?,
        Err(halted @ Failure::Halted(..)) => {
            writeln!(io::stderr(), "error: {halted} --no-limit lifts that limit.")?
        }
        Err(failure) => writeln!(io::stderr(), "error: {failure}")?,
    }
    Ok(evaluated.is_ok())
}

/// Says whether the entry file has any. Evaluation would go on without that file's names.
pub fn write_syntax_errors(out: &mut dyn Write, modules: &Modules) -> io::Result<bool> {
    let errors = modules.entry().parse().errors().iter().map(|error| error.to_diagnostic(ModuleId::ENTRY));
    let errors: Vec<_> = errors.collect();
    diagnostics::write(out, modules, &errors).map(|()| !errors.is_empty())
}

fn write(out: &mut dyn Write, evaluation: &Evaluation) -> io::Result<()> {
    match evaluation.value.as_ref().map(readings) {
        None => writeln!(out, "a function, or a value that holds one")?,
        Some(readings) => {
            let width = readings.iter().map(|reading| reading.form.name().len()).max().unwrap_or(0);
            for Reading { form, source } in readings {
                writeln!(out, "{FAINT}as {:width$}{FAINT:#}  {source}", form.name())?;
            }
        }
    }
    writeln!(out, "{}", evaluation.cost())
}

impl Answer {
    fn to(evaluated: &Result<Evaluation, Failure>) -> Self {
        match evaluated {
            Ok(Evaluation { value, figures, caps }) => Self {
                value: value.as_ref().map(json::data),
                readings: value.as_ref().map(readings).unwrap_or_default(),
                steps: Some(figures.steps),
                peak: Some(figures.cells),
                caps: Some(*caps),
                error: None,
            },
            Err(failure) => Self { error: Some(failure.to_string()), ..Self::default() },
        }
    }
}
