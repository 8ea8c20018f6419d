//! The formatter. It keeps the author's line breaks, and settles the white space around them.
//!
//! `rules` says where each token belongs, `page` puts it and its comments there, and `verify` parses the
//! result. Columns carry meaning in Telomare, so a definition whose new layout would read differently is
//! left as it was.

mod page;
mod rules;
mod verify;

use std::fmt;

use telomare_base::{Edit, TextRange};
use telomare_syntax::{Parse, SyntaxNode};

use page::Page;

/// Each try is a pass over the file, and all but the first are for a definition that must stay as it was.
const MOST_TRIES: usize = 32;
/// A comment can push a token nearer to another of its customary columns, so a second round may differ.
const MOST_ROUNDS: usize = 8;

/// Why a file is left alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    DoesNotParse,
    TooLarge,
    WouldBeTooLarge,
    /// No layout was found that keeps the meaning of the definition on this line.
    WouldChange(u32),
}

/// A clause about the file.
impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::DoesNotParse => write!(f, "it does not parse"),
            Self::TooLarge => write!(f, "it is too large"),
            Self::WouldBeTooLarge => {
                write!(f, "its indentation would take it past the limit on a file's size")
            }
            Self::WouldChange(line) => write!(f, "a new layout would change the meaning of line {line}"),
        }
    }
}

/// The edits that format a parsed text, in source order. They change only white space. With a range, they
/// are for the top-level definitions and imports that it touches.
pub fn format(text: &str, parse: &Parse, range: Option<TextRange>) -> Result<Vec<Edit>, Refusal> {
    if !parse.covers(text) {
        return Err(Refusal::TooLarge);
    } else if !parse.errors().is_empty() {
        return Err(Refusal::DoesNotParse);
    }
    let items: Vec<TextRange> = parse.syntax().children().map(|item| item.text_range()).collect();
    let mut is_outside: Vec<bool> =
        items.iter().map(|&item| range.is_some_and(|range| range.intersect(item).is_none())).collect();
    is_outside.push(range.is_some_and(|range| usize::from(range.end()) < text.trim_end().len()));

    let Some(mut new) = lay_out(text, parse, is_outside.clone())? else {
        return Ok(Vec::new());
    };
    for _ in 1..MOST_ROUNDS {
        match lay_out(&new.0, &new.1, is_outside.clone())? {
            Some(newer) => new = newer,
            None => return Ok(Page::new(text, parse).edits_toward(&Page::new(&new.0, &new.1))),
        }
    }
    Err(Refusal::WouldChange(1))
}

/// One round: the new text if it differs. `is_kept` is by top-level
/// item, and then for the end of the file.
fn lay_out(text: &str, parse: &Parse, mut is_kept: Vec<bool>) -> Result<Option<(String, Parse)>, Refusal> {
    let items: Vec<SyntaxNode> = parse.syntax().children().collect();
    // Where the layout misleads, it is the only record of what the author meant.
    for warning in parse.warnings() {
        is_kept[items.partition_point(|item| item.text_range().end() <= warning.range.start())] = true;
    }
    let line = |item: &SyntaxNode| parse.position(item.text_range().start()).line;
    let refusal = |item: usize| Refusal::WouldChange(items.get(item).map_or(1, line));
    let mut changed = 0;
    for _ in 0..MOST_TRIES {
        let mut page = Page::new(text, parse);
        for (item, &is_kept) in items.iter().zip(&is_kept) {
            page.keeps_gaps = is_kept;
            rules::item(&mut page, item);
        }
        page.keeps_gaps = is_kept[items.len()];
        let new_text = page.finish().ok_or(Refusal::WouldBeTooLarge)?;
        if new_text == text {
            return Ok(None);
        }
        let new_parse = telomare_syntax::parse(&new_text);
        match verify::first_changed_item(text, parse, &new_text, &new_parse) {
            Some(item) => changed = item,
            None => return Ok(Some((new_text, new_parse))),
        }
        // An item also changes when the next one comes to stand right of its last call, or the reverse.
        let suspects = [changed, changed + 1, changed.saturating_sub(1)];
        let suspect = suspects.into_iter().find(|&item| is_kept.get(item) == Some(&false));
        is_kept[suspect.ok_or_else(|| refusal(changed))?] = true;
    }
    Err(refusal(changed))
}
