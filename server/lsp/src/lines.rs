//! A text with its lines: turns byte offsets into protocol positions and back, and applies edits.

use ropey::Rope;
use telomare_base::{TextRange, TextSize};
use tower_lsp::lsp_types::{Position, PositionEncodingKind, Range, TextDocumentContentChangeEvent};

/// What the client counts along a line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    #[default]
    Utf16,
    Utf32,
}

/// Clones are cheap.
#[derive(Clone)]
pub struct Lines {
    rope: Rope,
    encoding: Encoding,
    /// The length of a byte order mark that the file has and the editor does not count.
    hidden: usize,
}

impl Lines {
    /// The text of a buffer, as the client sent it.
    pub fn of_buffer(text: &str, encoding: Encoding) -> Self {
        Self { rope: Rope::from_str(text), encoding, hidden: 0 }
    }

    /// The text of a file that is not open.
    pub fn of_file(text: &str, encoding: Encoding) -> Self {
        let shown = text.strip_prefix('\u{feff}').unwrap_or(text);
        Self { hidden: text.len() - shown.len(), ..Self::of_buffer(shown, encoding) }
    }

    pub fn text(&self) -> String {
        String::from(&self.rope)
    }

    pub fn apply(&mut self, change: &TextDocumentContentChangeEvent) {
        let Some(range) = change.range else { return self.rope = Rope::from_str(&change.text) };
        self.part_pair_at(range.start);
        self.part_pair_at(range.end);
        let (start, end) = (self.character_at(range.start), self.character_at(range.end));
        self.rope.remove(start.min(end)..start.max(end));
        self.rope.insert(start.min(end), &change.text);
    }

    pub fn offset(&self, position: Position) -> TextSize {
        TextSize::new((self.rope.char_to_byte(self.character_at(position)) + self.hidden) as u32)
    }

    pub fn text_range(&self, range: Range) -> TextRange {
        let (start, end) = (self.offset(range.start), self.offset(range.end));
        TextRange::new(start.min(end), start.max(end))
    }

    pub fn position(&self, offset: TextSize) -> Position {
        let byte = usize::from(offset).saturating_sub(self.hidden).min(self.rope.len_bytes());
        let character = self.rope.byte_to_char(byte);
        let line = self.rope.char_to_line(character);
        let column = self.units_before(character) - self.units_before(self.rope.line_to_char(line));
        Position::new(line as u32, column as u32)
    }

    pub fn range(&self, range: TextRange) -> Range {
        Range::new(self.position(range.start()), self.position(range.end()))
    }

    /// An edit between the halves of a surrogate pair leaves each as a unit of its own.
    fn part_pair_at(&mut self, position: Position) {
        let character = self.character_at(position);
        let is_pair = self.rope.get_char(character).is_some_and(|it| it.len_utf16() == 2);
        let start = || self.position(TextSize::new(self.rope.char_to_byte(character) as u32));
        if self.encoding == Encoding::Utf16 && is_pair && start() != position {
            self.rope.remove(character..=character);
            self.rope.insert(character, "\u{fffd}\u{fffd}");
        }
    }

    /// The nearest character boundary at or before a position, which may lie outside the text.
    fn character_at(&self, position: Position) -> usize {
        let Some(line) = self.rope.get_line(position.line as usize) else { return self.rope.len_chars() };
        let line_break = line.chars_at(line.len_chars()).reversed().take_while(|c| matches!(c, '\n' | '\r'));
        let line = line.slice(..line.len_chars() - line_break.count());
        let units = position.character as usize;
        let column = match self.encoding {
            Encoding::Utf8 => line.byte_to_char(units.min(line.len_bytes())),
            Encoding::Utf16 => line.utf16_cu_to_char(units.min(line.len_utf16_cu())),
            Encoding::Utf32 => units.min(line.len_chars()),
        };
        self.rope.line_to_char(position.line as usize) + column
    }

    fn units_before(&self, character: usize) -> usize {
        match self.encoding {
            Encoding::Utf8 => self.rope.char_to_byte(character),
            Encoding::Utf16 => self.rope.char_to_utf16_cu(character),
            Encoding::Utf32 => character,
        }
    }
}

impl Encoding {
    /// The first that the client offers and that we know.
    pub fn choose<'a>(mut offered: impl Iterator<Item = &'a str>) -> Self {
        let all = [Self::Utf8, Self::Utf16, Self::Utf32];
        offered.find_map(|name| all.into_iter().find(|own| own.kind().as_str() == name)).unwrap_or_default()
    }

    pub fn length(self, text: &str) -> u32 {
        let units = match self {
            Self::Utf8 => text.len(),
            Self::Utf16 => text.encode_utf16().count(),
            Self::Utf32 => text.chars().count(),
        };
        units as u32
    }

    pub fn kind(self) -> PositionEncodingKind {
        match self {
            Self::Utf8 => PositionEncodingKind::UTF8,
            Self::Utf16 => PositionEncodingKind::UTF16,
            Self::Utf32 => PositionEncodingKind::UTF32,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn offset(text: &str, encoding: Encoding, line: u32, character: u32) -> u32 {
        Lines::of_buffer(text, encoding).offset(Position::new(line, character)).into()
    }

    #[test]
    fn each_encoding_counts_its_own_units() {
        for (encoding, column) in [(Encoding::Utf8, 6), (Encoding::Utf16, 3), (Encoding::Utf32, 2)] {
            assert_eq!(offset("a\né😀x", encoding, 1, column), 8);
            assert_eq!(Lines::of_buffer("a\né😀x", encoding).position(8.into()), Position::new(1, column));
        }
    }

    #[test]
    fn positions_outside_the_text_are_clamped() {
        assert_eq!(offset("ab\r\ncd", Encoding::Utf16, 0, 99), 2);
        assert_eq!(offset("ab\r\ncd", Encoding::Utf16, 99, 0), 6);
        assert_eq!(offset("a😀", Encoding::Utf16, 0, 2), 1);
        assert_eq!(offset("a😀", Encoding::Utf8, 0, 3), 1);
    }

    /// Any crate in the build can turn on the ropey feature that breaks lines at more characters.
    #[test]
    fn only_lf_crlf_and_cr_end_a_line() {
        let text = "a\u{b}\u{c}\u{85}\u{2028}\u{2029}b\nc\r\nd\re";
        let end = Lines::of_buffer(text, Encoding::Utf32).position(TextSize::of(text));
        assert_eq!(end, Position::new(3, 1));
    }

    #[test]
    fn the_byte_order_mark_of_a_closed_file_takes_no_column() {
        assert_eq!(Lines::of_file("\u{feff}ab", Encoding::Utf16).position(4.into()), Position::new(0, 1));
    }
}
