//! `check`: the editor's analysis, for files and folders.

mod ledger;

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Args, ValueEnum};
use indicatif::{ProgressBar, ProgressStyle};
use telomare_base::{Cancel, Severity, Verdict};
use telomare_files::{Finder, spare_sources};
use telomare_ide::{FlameUnit, flame_graph};
use telomare_lower::Modules;
use telomare_report::{Analyzer, CapsChoice, Report, Tier};

use self::ledger::{BudgetLedger, Checked};
use crate::artifact::{Stored, is_artifact};
use crate::output::{OutputOptions, Printer};
use crate::{CapsOption, LibraryFolders, about, existing_path, files_in};

#[derive(Args)]
pub struct CheckOptions {
    /// Source files, compiled programs, or folders to search for `.tel` files
    #[arg(required = true, value_name = "PATH", value_parser = existing_path)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    output: OutputOptions,
    #[command(flatten)]
    libraries: LibraryFolders,
    /// Whose caps the figures are for [default: the file's `-- @caps` comment, or else the compiler's]
    #[arg(long, value_enum)]
    caps: Option<CapsOption>,
    /// Tighten the bounds, and find the worst-case input and retained values
    #[arg(long)]
    thorough: bool,
    /// Exit with 1 for a warning, as for an error
    #[arg(long)]
    deny_warnings: bool,
    /// Draw the worst-case turn of one program as a flame graph; implies --thorough
    #[arg(long, value_name = "FILE.svg")]
    flame: Option<PathBuf>,
    /// What the flame graph shows
    #[arg(long, value_enum, default_value_t = Unit::Cells, requires = "flame")]
    flame_unit: Unit,
}

#[derive(Clone, Copy, ValueEnum)]
enum Unit {
    /// The cells that are live at the peak
    Cells,
    /// The steps of the whole turn
    Steps,
}

/// Says whether every file is free of errors.
pub fn check(options: &CheckOptions) -> io::Result<bool> {
    let files = files_in(&options.paths)?;
    let file_count = files.len();
    if let Some(picture) = &options.flame {
        spare_sources(picture, files.iter().map(PathBuf::as_path)).map_err(|error| about(picture, error))?;
    }
    if options.flame.is_some() && options.paths.iter().any(|path| is_artifact(path)) {
        return Err(io::Error::other("--flame needs a program's source"));
    }
    if options.flame.is_some() && file_count != 1 {
        return Err(io::Error::other(format!(
            "--flame draws one program, but {file_count} files were given"
        )));
    }
    let paths: Vec<&Path> = files.iter().map(PathBuf::as_path).collect();
    let mut printer = Printer::new(&options.output, &paths)?;
    let thorough_before = printer.thorough_in_baseline(&paths);
    let progress = progress_bar(file_count);
    let mut out = BufWriter::new(anstream::stdout());
    let mut faulty = 0;
    let mut finish = |(path, found): Checked| {
        progress.suspend(|| {
            match &found {
                Ok(Found::Source(report)) => printer.source(&mut out, &path, report),
                Ok(Found::Artifact(stored)) => printer.artifact(&mut out, &path, stored),
                Err(message) => printer.unreadable(&mut out, &path, message),
            }?;
            out.flush()
        })?;
        faulty += usize::from(!found.as_ref().is_ok_and(|found| found.is_clean(options.deny_warnings)));
        match (&options.flame, &found) {
            (Some(picture), Ok(Found::Source(report))) => draw(report, options.flame_unit, picture),
            _ => Ok(()),
        }
    };
    let mut ledger = BudgetLedger::default();
    let mut finder = options.libraries.finder();
    for path in files.iter().cloned() {
        progress.set_message(path.display().to_string());
        let is_thorough = options.thorough || options.flame.is_some() || thorough_before.contains(&path);
        let found = examine(&path, &mut finder, options.caps.map(Into::into), is_thorough);
        progress.inc(1);
        ledger.pass((path, found)).try_for_each(&mut finish)?;
    }
    ledger.rest().try_for_each(&mut finish)?;
    progress.finish_and_clear();
    let is_within_tolerance = printer.finish(&mut out, faulty)?;
    out.flush()?;
    Ok(faulty == 0 && is_within_tolerance)
}

enum Found {
    Source(Box<Report>),
    Artifact(Box<Stored>),
}

impl Found {
    fn is_clean(&self, deny_warnings: bool) -> bool {
        match self {
            Self::Source(report) => is_clean(report, deny_warnings),
            Self::Artifact(stored) => !deny_warnings || stored.warnings().is_empty(),
        }
    }
}

/// An error is a sentence.
fn examine(
    path: &Path,
    finder: &mut Finder,
    caps: Option<CapsChoice>,
    is_thorough: bool,
) -> Result<Found, String> {
    let found = match is_artifact(path) {
        true => Stored::open(path, finder).map(|stored| Found::Artifact(stored.into())),
        false => {
            finder.load_file(path).map(|modules| Found::Source(analyze(&modules, caps, is_thorough).into()))
        }
    };
    found.map_err(|reason| format!("Cannot read `{}`: {reason}.", path.display()))
}

/// It shows only on a terminal.
fn progress_bar(files: usize) -> ProgressBar {
    if files == 1 {
        return ProgressBar::hidden();
    }
    let style =
        ProgressStyle::with_template("{spinner} {pos}/{len} {wide_msg}").expect("the template is valid");
    let bar = ProgressBar::new(files as u64).with_style(style);
    bar.enable_steady_tick(Duration::from_millis(200));
    bar
}

pub fn analyze(modules: &Modules, caps: Option<CapsChoice>, wants_thorough: bool) -> Report {
    let (analyzer, cancel) = (Analyzer::with_caps(caps), &Cancel::default());
    let report = if wants_thorough {
        analyzer.analyze(modules, Tier::Thorough, cancel)
    } else {
        analyzer.settle(modules, cancel)
    };
    report.expect("nothing cancels it")
}

pub fn is_clean(report: &Report, deny_warnings: bool) -> bool {
    let mildest_fault = if deny_warnings { Severity::Warning } else { Severity::Error };
    matches!(report.verdict, Verdict::Ok | Verdict::Unknown)
        && report.diagnostics.iter().all(|diagnostic| diagnostic.severity > mildest_fault)
}

fn draw(report: &Report, unit: Unit, picture: &Path) -> io::Result<()> {
    let unit = match unit {
        Unit::Cells => FlameUnit::Cells,
        Unit::Steps => FlameUnit::Steps,
    };
    let svg = flame_graph(report, unit)
        .ok_or_else(|| about(picture, "not drawn, as there is no program that runs"))?;
    spare_sources(picture, report.modules.iter().map(|(_, module)| Path::new(&**module.location())))
        .and_then(|()| std::fs::write(picture, svg))
        .map_err(|error| about(picture, error))
}
