//! `run`: sizes a program, then runs it on lines from standard input.

mod flame;

use std::io::{self, BufRead, Read, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use serde::Serialize;
use serde_json::value::RawValue;
use telomare_analysis::{CapsChoice, Compiled, Runnable, compile, compile_unsized};
use telomare_base::{Cancel, Severity, exact_figure};
use telomare_lower::Modules;
use telomare_machine::{CallRecord, Outcome, RunLimits, Turn};
use telomare_report::{Reply, describe_overflow, rejection, saving_faults};
use telomare_term::turn;

use self::flame::{Flame, FlameOptions};
use crate::artifact::{Stored, is_artifact};
use crate::output::diagnostics;
use crate::{LibraryFolders, RunCapsOption, about, existing_path, json};

#[derive(Args)]
pub struct RunOptions {
    /// A source file, or a compiled `.telc`
    #[arg(value_parser = existing_path)]
    file: PathBuf,
    /// Whose caps to run with [default: the file's `-- @caps` comment, or else the compiler's]
    #[arg(long, value_enum)]
    caps: Option<RunCapsOption>,
    /// Type this line, and read no standard input. Repeat it for a whole session
    #[arg(long = "line", value_name = "TEXT", allow_hyphen_values = true)]
    lines: Vec<String>,
    /// At the end, print the steps, the nodes built and the exact peak to standard error
    #[arg(long)]
    meter: bool,
    /// Print only one JSON object, with each turn's output and figures
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    flame: FlameOptions,
    #[command(flatten)]
    libraries: LibraryFolders,
    /// Lift the limits on one turn's steps and cells
    #[arg(long)]
    no_limit: bool,
}

#[derive(Default, Serialize)]
struct Transcript<'a> {
    turns: Vec<TurnRecord>,
    functions: Vec<FunctionRecord<'a>>,
}

#[derive(Serialize)]
struct TurnRecord {
    input: Box<RawValue>,
    output: String,
    aborted: bool,
    steps: u64,
    built: u64,
    peak: u64,
}

#[derive(Serialize)]
struct FunctionRecord<'a> {
    module: &'a str,
    name: &'a str,
    calls: u64,
    steps: u64,
    cells: u64,
}

/// The figures of a whole run.
#[derive(Default)]
struct Totals {
    steps: u64,
    built: u64,
    peak: u64,
    functions: Vec<CallRecord>,
}

/// Says whether the program compiled, and no turn aborted.
pub fn run(options: &RunOptions) -> io::Result<bool> {
    let mut session = Transcript::default();
    let mut totals = Totals::default();
    let (file, mut finder) = (&options.file, options.libraries.finder());
    let (runnable, compiled) = if is_artifact(file) {
        if options.caps.is_some() {
            return Err(about(file, "its caps are built in, so --caps needs the source"));
        }
        if options.flame.flame.is_some() {
            return Err(about(file, "it names no functions, so --flame needs the source"));
        }
        let stored = Stored::open(file, &mut finder).map_err(|reason| about(file, reason))?;
        stored.write_warnings(&mut anstream::stderr(), file)?;
        (Some(Runnable::without_names(&stored.artifact.core, &stored.artifact.caps)), None)
    } else {
        let modules = finder.load_file(file).map_err(|reason| about(file, reason))?;
        let (runnable, compiled) = prepare(&modules, options)?;
        (runnable, Some(compiled))
    };
    let mut flame = match &compiled {
        Some(compiled) => Flame::new(&options.flame, file, compiled.modules())?,
        None => None,
    };
    let succeeded = match &runnable {
        Some(runnable) => {
            converse(runnable, compiled.as_ref(), options, &mut session, &mut totals, &mut flame)
        }
        None => Ok(false),
    };
    // The turns that did run are reported, however the run ended.
    if options.json {
        if let (Some(runnable), Some(compiled)) = (&runnable, &compiled) {
            session.functions = function_records(compiled.modules(), runnable, &totals);
        }
        json::write_line(&mut io::stdout(), &session)?;
    } else if options.meter && runnable.is_some() {
        writeln!(io::stderr(), "steps (measured): {}", totals.steps)?;
        writeln!(io::stderr(), "nodes built (measured): {}", totals.built)?;
        writeln!(io::stderr(), "live heap peak (measured): {} cells", totals.peak)?;
    }
    if let (Some(flame), Some(runnable)) = (flame, &runnable) {
        flame.write(runnable, options.limits())?;
    }
    succeeded
}

impl RunOptions {
    fn limits(&self) -> RunLimits {
        if self.no_limit { RunLimits::LIFTED } else { RunLimits::PATIENT }
    }

    /// The line that follows this many others.
    fn line(&self, index: usize) -> io::Result<Option<String>> {
        if self.lines.is_empty() {
            return read_line(self.limits());
        }
        let line = self.lines.get(index);
        // A terminal would have shown it as it was typed.
        if let Some(line) = line.filter(|_| !self.json) {
            writeln!(io::stderr(), "> {line}")?;
        }
        Ok(line.cloned())
    }
}

fn prepare(modules: &Modules, options: &RunOptions) -> io::Result<(Option<Runnable>, Compiled)> {
    let cancel = &Cancel::default();
    let compiled = match options.caps {
        None => compile(modules, None, cancel),
        Some(RunCapsOption::Compiler) => compile(modules, Some(CapsChoice::Compiler), cancel),
        Some(RunCapsOption::Safe) => compile(modules, Some(CapsChoice::Safe), cancel),
        Some(RunCapsOption::None) => compile_unsized(modules, cancel),
    };
    let compiled = compiled.expect("nothing cancels it");
    let runnable = if options.caps == Some(RunCapsOption::None) {
        Runnable::uncapped(&compiled)
    } else {
        Runnable::new(&compiled)
    };
    if runnable.is_some() {
        diagnostics::write(&mut anstream::stderr(), modules, &saving_faults(modules))?;
        if compiled.sizing.is_some() && compiled.safe.is_some() {
            writeln!(
                io::stderr(),
                "note: the compiler's sizing gives up on this program, so it runs with safe caps"
            )?;
        }
        return Ok((runnable, compiled));
    }
    let mut faults = rejection(&compiled);
    faults.retain(|fault| fault.severity <= Severity::Warning);
    let is_library = faults.is_empty();
    if is_library {
        faults = saving_faults(modules);
    }
    diagnostics::write(&mut anstream::stderr(), modules, &faults)?;
    if is_library {
        writeln!(io::stderr(), "error: {}", about(&options.file, "there is no `main` to run"))?;
    }
    Ok((None, compiled))
}

fn converse(
    runnable: &Runnable,
    compiled: Option<&Compiled>,
    options: &RunOptions,
    session: &mut Transcript,
    totals: &mut Totals,
    flame: &mut Option<Flame>,
) -> io::Result<bool> {
    let limits = options.limits();
    let (mut input, mut typed, mut last_line) = (turn::opening_input(), 0, None);
    loop {
        let turn = match runnable.turn(&input, limits, &Cancel::default()) {
            Ok(turn) => turn,
            Err(halt) => {
                writeln!(
                    io::stderr(),
                    "error: the turn {}; --no-limit lifts that limit",
                    halt.describe(limits)
                )?;
                return Ok(false);
            }
        };
        totals.add(&turn);
        if let Some(flame) = flame {
            flame.add(last_line, &input, &turn);
        }
        let Reply { text: output, state, aborted } = Reply::to(&turn.outcome);
        if options.json {
            let Turn { steps, built, peak, .. } = turn;
            session.turns.push(TurnRecord { input: json::data(&input), output, aborted, steps, built, peak });
        } else {
            writeln!(io::stdout(), "{output}")?;
        }
        if let (Outcome::Overflow(site), Some(compiled)) = (&turn.outcome, compiled)
            && let Some(place) =
                describe_overflow(compiled, *site, &runnable.overflowing_calls(&input, &turn, limits))
        {
            writeln!(io::stderr(), "{place}")?;
        }
        let Some(state) = state else { return Ok(!aborted) };
        let Some(line) = options.line(typed)? else { return Ok(true) };
        (input, typed, last_line) = (turn::input(&line, &state), typed + 1, Some(line));
    }
}

/// A line ends with LF, or with CRLF as from a Windows console.
fn read_line(limits: RunLimits) -> io::Result<Option<String>> {
    let unreadable = |reason: String| about(Path::new("standard input"), reason);
    let mut line = Vec::new();
    let length = io::stdin()
        .lock()
        .take(limits.cells as u64)
        .read_until(b'\n', &mut line)
        .map_err(|error| unreadable(error.to_string()))?;
    if line.pop_if(|byte| *byte == b'\n').is_some() {
        line.pop_if(|byte| *byte == b'\r');
    } else if length == limits.cells {
        let most = exact_figure(length as u64);
        return Err(unreadable(format!("a line has more than {most} bytes; --no-limit lifts that limit")));
    }
    let line = String::from_utf8(line).map_err(|error| unreadable(error.to_string()))?;
    Ok((length > 0).then_some(line))
}

impl Totals {
    fn add(&mut self, turn: &Turn) {
        self.steps += turn.steps;
        self.built += turn.built;
        self.peak = self.peak.max(turn.peak);
        self.functions.resize(turn.functions.len(), CallRecord::default());
        for (total, record) in self.functions.iter_mut().zip(&turn.functions) {
            *total = CallRecord { calls: total.calls + record.calls, worst: total.worst.max(record.worst) };
        }
    }
}

fn function_records<'a>(
    modules: &'a Modules,
    runnable: &'a Runnable,
    totals: &Totals,
) -> Vec<FunctionRecord<'a>> {
    let records = runnable.functions.iter().zip(&totals.functions).enumerate();
    records
        .filter(|(index, (_, record))| record.calls > 0 || runnable.main == Some(*index))
        .map(|(_, (definition, record))| FunctionRecord {
            module: modules[definition.span.module].name(),
            name: &definition.name,
            calls: record.calls,
            steps: record.worst.steps,
            cells: record.worst.cells,
        })
        .collect()
}
