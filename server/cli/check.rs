//! `check`: the editor's analysis, for files and folders.

mod ledger;

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Args, ValueEnum};
use indicatif::{ProgressBar, ProgressStyle};
use telomare_base::{Cancel, Severity, Verdict};
use telomare_files::source_files;
use telomare_ide::{FlameUnit, flame_graph};
use telomare_lower::Modules;
use telomare_report::{Analyzer, Report, Tier};

use self::ledger::{BudgetLedger, Checked};
use crate::{LibraryFolders, about, certificate, existing_path, json};

#[derive(Args)]
pub struct CheckOptions {
    /// Files, or folders to search for `.tel` files
    #[arg(required = true, value_name = "PATH", value_parser = existing_path)]
    paths: Vec<PathBuf>,
    /// Print one JSON object a line for each file
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    libraries: LibraryFolders,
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
    let groups: Vec<_> = options.paths.iter().map(|path| root_and_files(path)).collect::<io::Result<_>>()?;
    let file_count: usize = groups.iter().map(|(_, files)| files.len()).sum();
    if options.flame.is_some() && file_count != 1 {
        return Err(io::Error::other(format!(
            "--flame draws one program, but {file_count} files were given"
        )));
    }
    let progress = progress_bar(file_count);
    let mut out = BufWriter::new(anstream::stdout());
    let mut faulty = 0;
    let mut finish = |(path, report): Checked| {
        progress.suspend(|| {
            let print = if options.json { json::write_check } else { certificate::write };
            print(&mut out, &path, &report).and_then(|()| out.flush())
        })?;
        faulty += usize::from(!report.as_ref().is_ok_and(|report| is_clean(report, options)));
        match (&options.flame, &report) {
            (Some(picture), Ok(report)) => draw(report, options.flame_unit, picture),
            _ => Ok(()),
        }
    };
    let mut ledger = BudgetLedger::default();
    for (root, files) in groups {
        let mut finder = options.libraries.finder(root);
        for path in files {
            progress.set_message(path.display().to_string());
            let unreadable = |reason| format!("Cannot read `{}`: {reason}.", path.display());
            let report = finder.load_file(&path).map(|it| analyze(&it, options)).map_err(unreadable);
            progress.inc(1);
            ledger.pass((path, report)).try_for_each(&mut finish)?;
        }
    }
    ledger.rest().try_for_each(&mut finish)?;
    progress.finish_and_clear();
    if file_count > 1 && !options.json {
        writeln!(out, "{file_count} files checked, {faulty} with errors")?;
    }
    out.flush()?;
    Ok(faulty == 0)
}

/// A folder is its files' workspace root. For a single file, the working directory is.
fn root_and_files(path: &Path) -> io::Result<(&Path, Vec<PathBuf>)> {
    if !path.is_dir() {
        return Ok((Path::new(""), vec![path.to_owned()]));
    }
    let files: Vec<PathBuf> = source_files(path).collect();
    if files.is_empty() {
        Err(about(path, "there is no `.tel` file in this folder"))
    } else {
        Ok((path, files))
    }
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

fn analyze(modules: &Modules, options: &CheckOptions) -> Report {
    let analyzer = Analyzer::default();
    let analyze = |tier| analyzer.analyze(modules, tier, &Cancel::default()).expect("nothing cancels it");
    let wants_thorough = options.thorough || options.flame.is_some();
    let quick = (!wants_thorough).then(|| analyze(Tier::Quick));
    quick.filter(|report| !report.unsettled).unwrap_or_else(|| analyze(Tier::Thorough))
}

fn is_clean(report: &Report, options: &CheckOptions) -> bool {
    let mildest_fault = if options.deny_warnings { Severity::Warning } else { Severity::Error };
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
    std::fs::write(picture, svg).map_err(|error| about(picture, error))
}
