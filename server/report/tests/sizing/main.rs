//! What a user is told when sizing rejects a program or misreads a refinement.

mod bounding;
mod failures;
mod fixes;
mod long_lines;
mod refinements;
mod unbounded;

use std::fmt::Write;

use expect_test::Expect;
use telomare_base::{Cancel, Code, Diagnostic, Span};
use telomare_lower::Modules;
use telomare_report::{Analyzer, Report, Tier};

fn analyze(sources: &[(&str, &str)]) -> Report {
    Analyzer::default().analyze(&Modules::from_sources(sources), Tier::Settled, &Cancel::default()).unwrap()
}

fn diagnostics(report: &Report) -> impl Iterator<Item = &Diagnostic> {
    report.diagnostics.iter().filter(|it| it.code != Code::EmbeddedPrelude)
}

/// Shows each diagnostic with the text that it marks, and its links into the entry file.
fn check_modules(sources: &[(&str, &str)], expected: Expect) {
    let report = analyze(sources);
    let mut shown = String::new();
    let is_linked = |span: Span| !report.modules[span.module].is_embedded();
    for Diagnostic { code, span, message, related, .. } in diagnostics(&report) {
        writeln!(shown, "{} at «{}»", code.name(), report.modules.text(*span)).unwrap();
        // The figures of an overflow come from the machine, and the advice after them from here.
        let figures = usize::from(*code == Code::CapTooSmall);
        message
            .split_inclusive(". ")
            .skip(figures)
            .for_each(|sentence| writeln!(shown, "  {}", sentence.trim_end()).unwrap());
        for link in related.iter().filter(|link| is_linked(link.span)) {
            let sentence = link.message.split(". ").next().unwrap();
            writeln!(shown, "  - «{}» {sentence}", report.modules.text(link.span).lines().next().unwrap())
                .unwrap();
        }
    }
    expected.assert_eq(&shown);
}

fn check(source: &str, expected: Expect) {
    check_modules(&[("test", &with_prelude(source))], expected);
}

/// The source starts on line 2.
fn with_prelude(source: &str) -> String {
    format!("import Prelude\n{}\n", source.trim_start())
}
