//! Diagnostics, drawn on their source.

use std::borrow::Cow;
use std::io::{self, Write};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use telomare_base::{Code, Diagnostic, ModuleId, Severity, Span, TextSize};
use telomare_ide::{diagnostic_replay, replay_command};
use telomare_lower::Modules;
use telomare_report::Report;
use telomare_syntax::{BYTE_ORDER_MARK, Position};

use super::counted;

/// The diagnostics that are drawn for one file. More are only counted.
const MOST_DIAGNOSTICS: usize = 100;
/// In bytes. Some terminals take no more than about twice this in one line.
const LONGEST_COMMAND: usize = 2_000;

pub fn write_unreadable(out: &mut dyn Write, message: &str) -> io::Result<()> {
    let title = Level::ERROR.primary_title(message).id(Code::Unreadable.name());
    writeln!(out, "{}\n", Renderer::styled().render(&[Group::with_title(title)]))
}

pub fn write(out: &mut dyn Write, modules: &Modules, diagnostics: &[Diagnostic]) -> io::Result<()> {
    write_each(out, modules, diagnostics, |_| None)
}

/// Under each that a session shows, it adds the command that replays that session.
pub fn write_with_replays(
    out: &mut dyn Write,
    report: &Report,
    diagnostics: &[Diagnostic],
) -> io::Result<()> {
    write_each(out, &report.modules, diagnostics, |diagnostic| {
        let (file, lines) = (report.modules.entry().location(), diagnostic.lines.as_ref()?);
        let command =
            diagnostic_replay(report, diagnostic).and_then(|it| replay_command(&report.modules, file, &it));
        Some(match command.filter(|command| command.len() <= LONGEST_COMMAND) {
            Some(command) => format!("To see it happen, run:\n  {command}"),
            None => format!("`check --json` has the {} to type.", counted(lines.len(), "line")),
        })
    })
}

fn write_each(
    out: &mut dyn Write,
    modules: &Modules,
    diagnostics: &[Diagnostic],
    postscript: impl Fn(&Diagnostic) -> Option<String>,
) -> io::Result<()> {
    for diagnostic in diagnostics.iter().take(MOST_DIAGNOSTICS) {
        writeln!(out, "{}", Renderer::styled().render(&[annotated(modules, diagnostic)]))?;
        writeln!(out, "{}", postscript(diagnostic).map(|text| text + "\n").unwrap_or_default())?;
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
            let module = &modules[module];
            let annotations = here.map(|&(span, kind, label)| {
                let drawn = |offset: TextSize| as_counted(&module.text()[..offset.into()]).len();
                kind.span(drawn(span.range.start())..drawn(span.range.end())).label(label)
            });
            let source = Snippet::source(as_counted(module.text())).path(&**module.location());
            group = group.element(source.annotations(annotations));
        }
    }
    group.elements(diagnostic.fixes.iter().map(|fix| Level::HELP.message(&fix.title)))
}

/// The text with a character for each of the compiler's columns, so that a place reads as it does in JSON.
fn as_counted(text: &str) -> Cow<'_, str> {
    let text = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text);
    if !text.contains('\t') {
        return text.into();
    }
    let (mut spaced, mut position) = (String::new(), Position { line: 1, column: 1 });
    for character in text.chars() {
        let next = position.after(character);
        match character {
            '\t' => spaced.extend(std::iter::repeat_n(' ', (next.column - position.column) as usize)),
            _ => spaced.push(character),
        }
        position = next;
    }
    spaced.into()
}
