//! From our spans, diagnostics and text to the protocol's.

use std::collections::HashMap;
use std::path::Path;

use telomare_base::{Edit, Severity, Span};
use telomare_files::prelude;
use telomare_lower::{Module, Modules};
use tower_lsp::lsp_types::{
    Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, Location, NumberOrString, TextEdit, Url,
    WorkspaceEdit,
};

use crate::lines::{Encoding, Lines};
use crate::revision::Revision;

pub const SOURCE: &str = "telomare";

/// A module as the client knows it.
pub struct ClientFile {
    pub uri: Url,
    pub lines: Lines,
}

impl ClientFile {
    /// There is none for the embedded prelude if it cannot be written to the cache.
    pub fn of(module: &Module, encoding: Encoding) -> Option<Self> {
        let location = Path::new(&**module.location());
        let path = if module.is_embedded() { prelude::cached().ok()? } else { location.to_owned() };
        Some(match Url::from_file_path(path) {
            Ok(uri) => Self { uri, lines: Lines::of_file(module.text(), encoding) },
            // The location of an open buffer is its URI.
            Err(()) => Self {
                uri: module.location().parse().ok()?,
                lines: Lines::of_buffer(module.text(), encoding),
            },
        })
    }

    pub fn location(&self, range: telomare_base::TextRange) -> Location {
        Location::new(self.uri.clone(), self.lines.range(range))
    }
}

pub fn location(revision: &Revision, modules: &Modules, span: Span) -> Option<Location> {
    let module = &modules[span.module];
    if **module.location() == *revision.uri.as_str() {
        return Some(Location::new(revision.uri.clone(), revision.lines.range(span.range)));
    }
    Some(ClientFile::of(module, revision.abilities.encoding)?.location(span.range))
}

/// The diagnostic stands in the revision's document; its related places are in `modules`.
pub fn diagnostic(revision: &Revision, found: &telomare_base::Diagnostic, modules: &Modules) -> Diagnostic {
    let mut message = found.message.clone();
    if let Some(lines) = found.lines.as_deref().and_then(telomare_report::list_session) {
        message += &format!("\n{lines}");
    }
    let mut related = Vec::new();
    for note in &found.related {
        if revision.abilities.related_information {
            let place = location(revision, modules, note.span);
            related.extend(
                place
                    .map(|location| DiagnosticRelatedInformation { location, message: note.message.clone() }),
            );
        } else {
            let module = &modules[note.span.module];
            let line = module.position(note.span.range.start()).line;
            message += &format!("\n{}:{line}: {}", module.name(), note.message);
        }
    }
    Diagnostic {
        range: revision.lines.range(found.span.range),
        severity: Some(match found.severity {
            Severity::Error => DiagnosticSeverity::ERROR,
            Severity::Warning => DiagnosticSeverity::WARNING,
            Severity::Information => DiagnosticSeverity::INFORMATION,
            Severity::Hint => DiagnosticSeverity::HINT,
        }),
        code: Some(NumberOrString::String(found.code.name().to_owned())),
        source: Some(SOURCE.to_owned()),
        message,
        related_information: Some(related).filter(|related| !related.is_empty()),
        ..Diagnostic::default()
    }
}

pub fn text_edits(lines: &Lines, edits: &[Edit]) -> Vec<TextEdit> {
    edits.iter().map(|edit| TextEdit::new(lines.range(edit.range), edit.text.clone())).collect()
}

pub fn workspace_edit(revision: &Revision, edits: &[Edit]) -> WorkspaceEdit {
    WorkspaceEdit::new(HashMap::from([(revision.uri.clone(), text_edits(&revision.lines, edits))]))
}
