//! Diagnostics, drawn on their source.

use std::io::{self, Write};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use telomare_base::{Code, Diagnostic, ModuleId, Severity, Span};
use telomare_lower::Modules;

/// The diagnostics that are drawn for one file. More are only counted.
const MOST_DIAGNOSTICS: usize = 100;

pub fn write_unreadable(out: &mut dyn Write, message: &str) -> io::Result<()> {
    let title = Level::ERROR.primary_title(message).id(Code::Unreadable.name());
    writeln!(out, "{}\n", Renderer::styled().render(&[Group::with_title(title)]))
}

pub fn write(out: &mut dyn Write, modules: &Modules, diagnostics: &[Diagnostic]) -> io::Result<()> {
    for diagnostic in diagnostics.iter().take(MOST_DIAGNOSTICS) {
        writeln!(out, "{}\n", Renderer::styled().render(&[annotated(modules, diagnostic)]))?;
    }
    match diagnostics.len().saturating_sub(MOST_DIAGNOSTICS) {
        0 => Ok(()),
        more => writeln!(out, "{more} more diagnostics are left out; --json lists them all.\n"),
    }
}

fn annotated<'a>(modules: &'a Modules, diagnostic: &'a Diagnostic) -> Group<'a> {
    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Information => Level::NOTE,
        Severity::Hint => Level::HELP,
    };
    let related = diagnostic.related.iter().map(|it| (it.span, AnnotationKind::Context, Some(&it.message)));
    let marks: Vec<_> =
        std::iter::once((diagnostic.span, AnnotationKind::Primary, None)).chain(related).collect();
    let mut shown: Vec<ModuleId> = Vec::new();
    let mut group = Group::with_title(level.primary_title(&diagnostic.message).id(diagnostic.code.name()));
    for &(Span { module, .. }, ..) in &marks {
        if !shown.contains(&module) {
            shown.push(module);
            let here = marks.iter().filter(|(span, ..)| span.module == module);
            let annotations = here.map(|&(span, kind, label)| kind.span(span.range.into()).label(label));
            let module = &modules[module];
            group = group
                .element(Snippet::source(module.text()).path(&**module.location()).annotations(annotations));
        }
    }
    group.elements(diagnostic.fixes.iter().map(|fix| Level::HELP.message(&fix.title)))
}
