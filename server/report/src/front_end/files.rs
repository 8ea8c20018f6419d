//! Words for imports that give no module, and for files that are saved in a way that misleads.

use rustc_hash::FxHashMap;
use telomare_base::{Code, Diagnostic, Fix, ModuleId, Severity, Span, TextRange, TextSize};
use telomare_lower::fault::Limit;
use telomare_lower::{Modules, Unloaded};
use telomare_syntax::{BYTE_ORDER_MARK, line_break};

use super::FrontEnd;
use super::limits::limit_message;

pub(super) fn unloaded(front: &FrontEnd, why: &Unloaded, span: Span) -> Diagnostic {
    let (name, module) = (front.modules.text(span), &front.modules[span.module]);
    let (code, mut message) = match why {
        Unloaded::Missing => (Code::Unresolved, format!("Cannot find `{name}.tel`.")),
        Unloaded::Unreadable(reason) => (Code::Unreadable, format!("Cannot read `{name}.tel`: {reason}.")),
        Unloaded::NotAName => (Code::Unresolved, format!("`{name}` is not a module name.")),
        Unloaded::TooMuch => (Code::Limit, limit_message(Limit::Imports)),
    };
    match module.import_at(span.range.start()) {
        Some(import) if import.range.contains_range(span.range) => {}
        Some(import) => {
            message += " The compiler takes everything up to the next space as the name.";
            let gap = Fix::replace("Put a space after the name", TextRange::empty(import.range.end()), " ");
            return Diagnostic::error(code, span, message).with_fix(gap);
        }
        _ => {
            message += " The compiler loads a module for every line that begins with `import`, even in \
                        a comment or a string."
        }
    }
    Diagnostic::error(code, span, message)
}

pub(super) fn unscanned(front: &FrontEnd, span: Span) -> Diagnostic {
    let message = "The compiler finds an import only when it begins its line and has the module's \
                   name on that line.";
    let module = &front.modules[span.module];
    let fixes = module.import_at(span.range.start()).map(|import| {
        let line = match &import.qualifier {
            Some(qualifier) => format!("import qualified {} as {qualifier}", import.module),
            None => format!("import {}", import.module),
        };
        let begins_line = module.position(span.range.start()).column == 1;
        let line_break = if begins_line { "" } else { line_break(module.text()) };
        Fix::replace("Put the import on a line of its own", span.range, format!("{line_break}{line}"))
    });
    Diagnostic { fixes: Vec::from_iter(fixes), ..Diagnostic::error(Code::Unresolved, span, message) }
}

/// What is worth saying about the files even when they compile.
pub(super) fn file_remarks(front: &mut FrontEnd) {
    let entry = front.modules.entry();
    if let (Err(reason), Some(main)) = (front.modules.session_file(), entry.main_name()) {
        let message =
            format!("Cannot read `{}.session`, so its lines are not tried: {reason}.", entry.name());
        front.report(Diagnostic::warning(Code::Unreadable, Span::new(ModuleId::ENTRY, main), message));
    }
    let warnings = front.modules.entry().parse().warnings();
    front.diagnostics.extend(warnings.iter().map(|warning| warning.to_diagnostic(ModuleId::ENTRY)));
    front.diagnostics.extend(saving_faults(front.modules));
    for (id, module) in front.modules.iter() {
        if let Some(import) = front.modules.entry_import(id).filter(|_| module.is_embedded()) {
            let message = "This uses the analyzer's own Prelude. The compiler needs a `Prelude.tel` \
                           beside the file, and the figures depend on which one it is.";
            front.report(Diagnostic::new(Code::EmbeddedPrelude, Severity::Information, import, message));
        }
    }
}

/// The byte order marks and bare carriage returns, which no editor shows.
pub fn saving_faults(modules: &Modules) -> Vec<Diagnostic> {
    let mut faults = Vec::new();
    for (id, module) in modules.iter() {
        if module.parse().has_byte_order_mark() {
            let mark = TextRange::up_to(TextSize::of(BYTE_ORDER_MARK));
            let message = "The compiler refuses a file that begins with a byte order mark. Save it as \
                           UTF-8 without one.";
            let warning = Diagnostic::warning(Code::ByteOrderMark, Span::new(id, mark), message);
            faults.push(warning.with_fix(Fix::replace("Remove the byte order mark", mark, "")));
        }
        faults.extend(bare_carriage_returns(id, module.text()));
    }
    faults
}

/// Repeats the gravest fault behind each of the entry's import lines on that line.
pub(super) fn import_notes(front: &mut FrontEnd) {
    let mut gravest = FxHashMap::default();
    for diagnostic in &front.diagnostics {
        if let Some(import) = front.modules.entry_import(diagnostic.span.module) {
            let held: &mut &Diagnostic = gravest.entry(import).or_insert(diagnostic);
            *held = std::cmp::min_by_key(*held, diagnostic, |diagnostic| diagnostic.severity);
        }
    }
    let note = |(import, inner): (Span, &Diagnostic)| {
        let module = &front.modules[inner.span.module];
        let line = module.position(inner.span.range.start()).line;
        let message = format!("In `{}`, line {line}: {}", module.name(), inner.message);
        Diagnostic::new(inner.code, inner.severity, import, message)
            .with_related(inner.span, "the fault is here")
    };
    let notes: Vec<_> = gravest.into_iter().map(note).collect();
    front.diagnostics.extend(notes);
}

/// Editors end a line at a carriage return, so such a file can look right and be one long comment.
fn bare_carriage_returns(module: ModuleId, text: &str) -> Option<Diagnostic> {
    let is_bare = |offset: &usize| text[offset + 1..].starts_with(|next| next != '\n' && next != '\r');
    let first = text.match_indices('\r').map(|(offset, _)| offset).find(is_bare)?;
    let message = "This line ends with a carriage return alone, which the compiler does not take for a line \
                   break. Save the file with LF or CRLF line ends.";
    let place = TextRange::at(TextSize::new(first as u32), TextSize::of('\r'));
    let mended = text.replace("\r\n", "\n").replace('\r', "\n");
    let fix = Fix::replace("End each line with LF", TextRange::up_to(TextSize::of(text)), mended);
    Some(Diagnostic::warning(Code::MisleadingSyntax, Span::new(module, place), message).with_fix(fix))
}
