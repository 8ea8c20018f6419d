//! The findings of `check` as Markdown, for a pull request.

use std::io::{self, Write};
use std::path::Path;

use telomare_base::{Diagnostic, Severity};
use telomare_ide::costs::Markup;
use telomare_report::Report;

use super::figures::{at_most, summary};
use super::github::level;

/// GitHub cuts a long comment off, so findings past this many are only counted.
const MOST_FINDINGS: usize = 50;

#[derive(Default)]
pub struct Page {
    programs: Vec<[String; 4]>,
    findings: Vec<(Severity, [String; 3])>,
}

impl Page {
    pub fn add(&mut self, path: &Path, report: &Report, diagnostics: &[Diagnostic]) {
        for diagnostic in diagnostics {
            let module = &report.modules[diagnostic.span.module];
            let place =
                format!("{}:{}", module.location(), module.position(diagnostic.span.range.start()).line);
            let message = format!("`{}`: {}", diagnostic.code.name(), diagnostic.message);
            self.add_finding(diagnostic.severity, &place, &message);
        }
        if let Some(cost) = report.program.as_ref().map(|program| program.headline()) {
            let [cells, steps] = [&cost.cells, &cost.steps].map(|bound| format!("`{}`", at_most(bound, "")));
            self.programs.push([format!("`{}`", path.display()), summary(report), cells, steps]);
        }
    }

    pub fn add_finding(&mut self, severity: Severity, place: &str, message: &str) {
        self.findings
            .push((severity, [level(severity).to_owned(), format!("`{place}`"), message.to_owned()]));
    }

    pub fn write(mut self, out: &mut dyn Write, count: &str) -> io::Result<()> {
        writeln!(out, "### {count}\n")?;
        self.findings.sort_by_key(|&(severity, _)| severity);
        let more = self.findings.len().saturating_sub(MOST_FINDINGS);
        let findings = self.findings.into_iter().take(MOST_FINDINGS).map(|(_, row)| row);
        table(out, ["Level", "Where", "Finding"], findings)?;
        if more > 0 {
            writeln!(out, "{more} more are left out.\n")?;
        }
        table(out, ["Program", "Verdict", "Cells", "Steps"], self.programs.into_iter())
    }
}

/// Cells are plain text with `code` in backticks. A table without rows is left out.
pub fn table<const N: usize>(
    out: &mut dyn Write,
    heading: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) -> io::Result<()> {
    let mut rows = rows.peekable();
    if rows.peek().is_none() {
        return Ok(());
    }
    writeln!(out, "| {} |\n|{}", heading.join(" | "), " --- |".repeat(N))?;
    for row in rows {
        writeln!(out, "| {} |", row.map(|cell| text(&cell).replace('|', "\\|")).join(" | "))?;
    }
    writeln!(out)
}

/// Plain text with `code` in backticks, as one line in which nothing else is markup.
pub fn text(plain: &str) -> String {
    let mut markup = Markup::default();
    // After a word, no mark can start a block.
    markup.paragraph(format!("x {}", plain.replace(['\r', '\n'], " ")));
    markup.markdown().split_off("x ".len())
}
