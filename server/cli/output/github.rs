//! Workflow commands of GitHub Actions, which show as annotations on a pull request's lines.

use std::io::{self, Write};

use telomare_base::{Diagnostic, Severity};
use telomare_lower::Modules;

pub fn diagnostic(out: &mut dyn Write, modules: &Modules, diagnostic: &Diagnostic) -> io::Result<()> {
    // The embedded prelude is no file of the repository, so its import stands for it.
    let import = modules
        .entry_import(diagnostic.span.module)
        .filter(|_| modules[diagnostic.span.module].is_embedded());
    let span = import.unwrap_or(diagnostic.span);
    let module = &modules[span.module];
    let [start, end] = [span.range.start(), span.range.end()].map(|offset| module.position(offset));
    let place = match start.line == end.line {
        true => vec![("line", start.line), ("col", start.column), ("endColumn", end.column)],
        false => vec![("line", start.line), ("endLine", end.line)],
    };
    annotation(
        out,
        level(diagnostic.severity),
        module.location(),
        &place,
        diagnostic.code.name(),
        &diagnostic.message,
    )
}

pub fn annotation(
    out: &mut dyn Write,
    level: &str,
    file: &str,
    place: &[(&str, u32)],
    title: &str,
    message: &str,
) -> io::Result<()> {
    let property = |text: &str| escaped(text).replace(':', "%3A").replace(',', "%2C");
    let place: String = place.iter().map(|(name, number)| format!(",{name}={number}")).collect();
    let file = property(file.strip_prefix("./").unwrap_or(file));
    writeln!(out, "::{level} file={file}{place},title={}::{}", property(title), escaped(message))
}

pub fn notice(out: &mut dyn Write, message: &str) -> io::Result<()> {
    writeln!(out, "::notice::{}", escaped(message))
}

pub fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Information | Severity::Hint => "notice",
    }
}

/// A raw line break would end the command, and let the user's text start another.
fn escaped(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}
