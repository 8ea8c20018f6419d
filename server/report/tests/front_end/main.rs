//! What a user is told. Each fix is applied, and the snapshot shows the text and verdict that result.

mod arguments;
mod cases;
mod files;
mod limits;
mod names;
mod quirks;

use std::fmt::Write;

use expect_test::Expect;
use telomare_base::{Cancel, Code, Diagnostic, Span, Verdict};
use telomare_lower::{Draft, Modules};
use telomare_report::front_end_diagnostics;

fn check(source: &str, expected: Expect) {
    check_modules(&[("Main", source)], expected);
}

fn check_modules(sources: &[(&str, &str)], expected: Expect) {
    check_loaded(&Modules::from_sources(sources), expected);
}

fn check_loaded(modules: &Modules, expected: Expect) {
    let before = lowered(modules);
    let mut shown = format!("{:?}\n", before.verdict);
    let count = |lowered: &Lowered, code| lowered.diagnostics.iter().filter(|it| it.code == code).count();
    for Diagnostic { code, severity, span, message, related, fixes, .. } in &before.diagnostics {
        // Nearly every source here imports it.
        if *code == Code::EmbeddedPrelude {
            continue;
        }
        writeln!(shown, "{severity:?} {} {}: {message}", code.name(), place(modules, *span)).unwrap();
        for related in related {
            writeln!(shown, "  {}: {}", place(modules, related.span), related.message).unwrap();
        }
        for fix in fixes {
            let text = fix.apply(modules.entry().text());
            let after = lowered(&modules.with_entry_text(text.as_str()));
            assert!(count(&after, *code) < count(&before, *code), "`{}` does not help:\n{text}", fix.title);
            writeln!(shown, "  {} gives {:?}:", fix.title, after.verdict).unwrap();
            text.lines().for_each(|line| writeln!(shown, "{}", format!("  | {line}").trim_end()).unwrap());
        }
    }
    expected.assert_eq(&shown);
}

struct Lowered {
    draft: Draft,
    verdict: Verdict,
    diagnostics: Vec<Diagnostic>,
}

fn lowered(modules: &Modules) -> Lowered {
    let draft = Draft::new(modules, &Cancel::default()).unwrap();
    let checked = draft.check(&Cancel::default()).unwrap();
    Lowered { verdict: checked.verdict, diagnostics: front_end_diagnostics(&draft, &checked), draft }
}

fn place(modules: &Modules, span: Span) -> String {
    let module = &modules[span.module];
    if module.is_embedded() {
        return format!("{} {:?}", module.name(), modules.text(span));
    }
    let position = module.position(span.range.start());
    format!("{}:{}:{} {:?}", module.name(), position.line, position.column, modules.text(span))
}
