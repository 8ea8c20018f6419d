//! Help with layout while the user types. Columns are syntax in Telomare, so editors leave all of it to us.

mod indent;
mod mend;
mod snippets;

use telomare_base::{Edit, TextRange, TextSize};
use telomare_lower::Module;
use telomare_syntax::SyntaxToken;

pub use mend::block_fix;
pub use snippets::{Snippet, snippets};

use crate::navigation::token_before;

/// The characters after which [`on_type`] may move a line. A space is what ends a keyword.
pub const TRIGGERS: [char; 6] = ['\n', ' ', ',', ')', ']', '}'];

/// The changes of indentation after `typed`, which has left the cursor at `offset`.
pub fn on_type(module: &Module, offset: TextSize, typed: char) -> Vec<Edit> {
    let text = module.text();
    if !module.parse().covers(text) {
        return Vec::new();
    }
    let line = Line::at(text, offset);
    if typed != '\n' {
        let is_just_typed =
            |first: &SyntaxToken| first.text_range().end() + TextSize::new((typed == ' ').into()) == offset;
        let first = line.first_token(module).filter(is_just_typed);
        return first
            .and_then(|first| line.moved(text, indent::continuing(module, &first)?))
            .into_iter()
            .collect();
    }
    let Some(above) = line.above(text) else { return Vec::new() };
    // A line that was only pushed down already stands where its author wants it.
    if above.code.is_empty() && !line.code.is_empty() {
        return Vec::new();
    }
    let Some(column) = indent::new_line(module, line, above) else { return Vec::new() };
    let column_above = match above.first_token(module) {
        _ if above.code.is_empty() => Some(1),
        first => first.filter(|it| it.text() == above.code).and_then(|it| indent::continuing(module, &it)),
    };
    column_above
        .and_then(|column| above.moved(text, column))
        .into_iter()
        .chain(line.moved(text, column))
        .collect()
}

#[derive(Clone, Copy)]
struct Line<'a> {
    indentation: TextRange,
    /// The rest, without any white space at its end.
    code: &'a str,
}

impl<'a> Line<'a> {
    fn at(text: &'a str, offset: TextSize) -> Self {
        let start = text[..offset.into()].rfind(['\n', '\u{feff}']);
        let start = start.map_or(0, |at| text.ceil_char_boundary(at + 1));
        let rest = text[start..].trim_start_matches([' ', '\t']);
        Self {
            indentation: TextRange::new(
                TextSize::of(&text[..start]),
                TextSize::of(text) - TextSize::of(rest),
            ),
            code: rest.lines().next().unwrap_or_default().trim_end(),
        }
    }

    fn above(self, text: &'a str) -> Option<Self> {
        let before = text[..self.indentation.start().into()].strip_suffix('\n')?;
        Some(Self::at(text, TextSize::of(before)))
    }

    fn column(self, module: &Module) -> u32 {
        module.position(self.indentation.end()).column
    }

    /// There is none on a line that is blank, or that starts in a string or with a comment.
    fn first_token(self, module: &Module) -> Option<SyntaxToken> {
        let start = self.indentation.end();
        let token = token_before(module.parse(), start + TextSize::new(1))?;
        (token.text_range().start() == start && !token.kind().is_trivia()).then_some(token)
    }

    fn moved(self, text: &str, column: u32) -> Option<Edit> {
        let spaces = " ".repeat(column as usize - 1);
        (text[self.indentation] != spaces).then_some(Edit { range: self.indentation, text: spaces })
    }
}
