//! Formatting of a document or of a range. It needs only the parsed text, so saving never waits for it.

use tower_lsp::lsp_types::{Range, TextEdit};

use crate::convert;
use crate::revision::Revision;

/// None for a document that must be left alone. An error would interrupt each save of a half-written file.
pub fn edits(revision: &Revision, range: Option<Range>) -> Option<Vec<TextEdit>> {
    let module = revision.modules().entry();
    let range = range.map(|range| revision.lines.text_range(range));
    let edits = telomare_format::format(module.text(), module.parse(), range).ok()?;
    Some(convert::text_edits(&revision.lines, &edits))
}
