//! Formatting of a document, of a range and on typing. It needs only the parsed text, so it never waits.

use tower_lsp::lsp_types::{Position, Range, TextEdit};

use crate::convert;
use crate::revision::Revision;

/// None for a document that must be left alone. An error would interrupt each save of a half-written file.
pub fn edits(revision: &Revision, range: Option<Range>) -> Option<Vec<TextEdit>> {
    let module = revision.modules().entry();
    let range = range.map(|range| revision.lines.text_range(range));
    let edits = telomare_format::format(module.text(), module.parse(), range).ok()?;
    Some(convert::text_edits(&revision.lines, &edits))
}

pub fn on_type(revision: &Revision, at: Position, typed: &str) -> Option<Vec<TextEdit>> {
    let (module, offset) = (revision.modules().entry(), revision.lines.offset(at));
    let edits = telomare_ide::typing::on_type(module, offset, typed.chars().next_back()?);
    Some(convert::text_edits(&revision.lines, &edits))
}
