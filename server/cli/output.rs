//! What `check` prints: text for people, JSON, Markdown for a pull request, or GitHub's annotations.

pub mod diagnostics;
pub mod figures;
pub mod github;
pub mod markdown;
pub mod tables;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anstyle::Style;
use clap::{Args, ValueEnum};
use rustc_hash::FxHashSet;
use telomare_base::{Code, Diagnostic, Severity, TextRange, Verdict, exact_figure};
use telomare_report::Report;

use crate::artifact::Stored;
use crate::baseline::{Baseline, print};
use crate::{existing_path, json};

pub const HEADING: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();

/// The rows of the table of functions, unless the user gives a number.
const USUAL_FUNCTIONS: &str = "15";

#[derive(Args)]
pub struct OutputOptions {
    /// Print one JSON object a line for each file
    #[arg(long)]
    json: bool,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t = Format::Text, conflicts_with = "json")]
    format: Format,
    /// List each program's N costliest functions, as is done for a single file
    #[arg(long, value_name = "N", num_args = 0..=1, require_equals = true, default_missing_value = USUAL_FUNCTIONS)]
    functions: Option<usize>,
    /// List each function's bounds for any arguments
    #[arg(long)]
    formulas: bool,
    /// List each recursion site with its cap
    #[arg(long)]
    sites: bool,
    /// Say what has moved since this output of `check --json`, and why
    #[arg(long, value_name = "OLD.json", value_parser = existing_path)]
    baseline: Option<PathBuf>,
    /// Fail if a bound has grown by more than this since the baseline, or is lost
    #[arg(long, value_name = "PERCENT", requires = "baseline", value_parser = percentage)]
    tolerance: Option<f64>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    /// For a terminal
    Text,
    /// For a pull request or a job summary
    Markdown,
    /// As annotations of GitHub Actions
    Github,
    #[value(skip)]
    Json,
}

/// Prints the files of one call, in turn, and then what is to be said of them all.
pub struct Printer<'a> {
    options: &'a OutputOptions,
    format: Format,
    file_count: usize,
    baseline: Option<Baseline>,
    /// A fault in a module is found once for each file that imports it, and printed once.
    printed: FxHashSet<(PathBuf, TextRange, String)>,
    has_named_prelude: bool,
    warnings: usize,
    /// Markdown puts the programs in one table, so it is written last.
    page: markdown::Page,
}

impl<'a> Printer<'a> {
    pub fn new(options: &'a OutputOptions, files: &[&Path]) -> io::Result<Self> {
        let baseline = options.baseline.as_ref().map(|path| Baseline::open(path, options.tolerance, files));
        Ok(Self {
            options,
            format: if options.json { Format::Json } else { options.format },
            file_count: files.len(),
            baseline: baseline.transpose()?,
            printed: FxHashSet::default(),
            has_named_prelude: false,
            warnings: 0,
            page: markdown::Page::default(),
        })
    }

    /// The files whose old figures only the thorough tier's can be compared with.
    pub fn thorough_in_baseline(&self, files: &[&Path]) -> FxHashSet<PathBuf> {
        let is_thorough = |file: &&&Path| self.baseline.as_ref().is_some_and(|it| it.is_thorough(file));
        files.iter().filter(is_thorough).map(|&file| file.to_owned()).collect()
    }

    pub fn source(&mut self, out: &mut dyn Write, path: &Path, report: &Report) -> io::Result<()> {
        if let Some(baseline) = &mut self.baseline {
            baseline.compare(path, report);
        }
        if self.format == Format::Json {
            return out.write_all(&json::of_report(path, report));
        }
        let fresh: Vec<Diagnostic> =
            report.diagnostics.iter().filter(|it| self.is_fresh(report, it)).cloned().collect();
        self.warnings += fresh.iter().filter(|it| it.severity == Severity::Warning).count();
        match self.format {
            Format::Markdown => {
                self.page.add(path, report, &fresh);
                Ok(())
            }
            Format::Github => fresh.iter().try_for_each(|it| github::diagnostic(out, &report.modules, it)),
            _ => diagnostics::write_with_replays(out, report, &fresh)
                .and_then(|()| self.figures(out, path, report)),
        }
    }

    pub fn artifact(&mut self, out: &mut dyn Write, path: &Path, stored: &Stored) -> io::Result<()> {
        let warnings = stored.warnings();
        self.warnings += warnings.len();
        match self.format {
            Format::Json => json::write_line(out, &stored.json(path)),
            Format::Text => stored.write(out, path),
            _ => warnings.iter().try_for_each(|it| self.fault(out, path, Severity::Warning, it)),
        }
    }

    /// `message` is a sentence.
    pub fn unreadable(&mut self, out: &mut dyn Write, path: &Path, message: &str) -> io::Result<()> {
        match self.format {
            Format::Json => json::write_unreadable(out, path, message),
            Format::Text => diagnostics::write_unreadable(out, message),
            _ => self.fault(out, path, Severity::Error, message),
        }
    }

    /// Says whether every bound is within the tolerance.
    pub fn finish(self, out: &mut dyn Write, faulty: usize) -> io::Result<bool> {
        let mut count = format!("{} checked, {faulty} with errors", counted(self.file_count, "file"));
        if self.warnings > 0 {
            count += &format!("; {}", counted(self.warnings, "warning"));
        }
        if self.format == Format::Markdown {
            self.page.write(out, &count)?;
        }
        let compared = self.baseline.map(|baseline| (baseline.path.clone(), baseline.finish()));
        if let Some((path, comparison)) = &compared {
            match self.format {
                Format::Text => print::text(out, path, comparison)?,
                Format::Markdown => print::as_markdown(out, comparison)?,
                Format::Github => print::as_annotations(out, comparison)?,
                Format::Json => json::write_line(out, comparison)?,
            }
        }
        if self.format == Format::Github || self.format == Format::Text && self.file_count > 1 {
            writeln!(out, "{count}")?;
        }
        Ok(compared.is_none_or(|(_, comparison)| comparison.failures() == 0))
    }

    fn figures(&self, out: &mut dyn Write, path: &Path, report: &Report) -> io::Result<()> {
        let (options, is_alone) = (self.options, self.file_count == 1);
        let is_library = report.program.is_none() && report.verdict == Verdict::Ok;
        if is_library && !is_alone && !options.formulas {
            return Ok(());
        }
        figures::write(out, path, report)?;
        if report.compiles {
            let usual = USUAL_FUNCTIONS.parse().ok().filter(|_| is_alone && self.baseline.is_none());
            if let Some(rows) = options.functions.or(usual) {
                tables::functions(out, report, rows)?;
            }
            if options.formulas {
                tables::formulas(out, report)?;
            } else if is_library {
                writeln!(out, "  {FAINT}`--formulas` gives the bounds of its functions{FAINT:#}")?;
            }
            if options.sites {
                tables::sites(out, report)?;
            }
        }
        writeln!(out)
    }

    /// A finding on a whole file.
    fn fault(
        &mut self,
        out: &mut dyn Write,
        path: &Path,
        severity: Severity,
        message: &str,
    ) -> io::Result<()> {
        let path = path.display().to_string();
        if self.format == Format::Github {
            return github::annotation(
                out,
                github::level(severity),
                &path,
                &[],
                "telomare-analyzer",
                message,
            );
        }
        self.page.add_finding(severity, &path, message);
        Ok(())
    }

    fn is_fresh(&mut self, report: &Report, diagnostic: &Diagnostic) -> bool {
        // Each program's heading names its prelude.
        if diagnostic.code == Code::EmbeddedPrelude {
            return !std::mem::replace(&mut self.has_named_prelude, true);
        }
        let file = telomare_files::real_path(Path::new(&**report.modules[diagnostic.span.module].location()));
        self.printed.insert((file, diagnostic.span.range, diagnostic.message.clone()))
    }
}

/// `1 file` or `2 files`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", exact_figure(count as u64), if count == 1 { "" } else { "s" })
}

fn percentage(text: &str) -> Result<f64, &'static str> {
    let number = text.strip_suffix('%').unwrap_or(text).parse::<f64>().ok();
    number.filter(|number| number.is_finite() && *number >= 0.0).ok_or("it must be a number, 0 or more")
}
