//! Lines and columns as the compiler counts them. They drive layout and name recursion sites.

use telomare_base::TextSize;

use crate::characters::content_start;

/// Both count from 1. Only LF ends a line, a tab moves to the next of the columns 9, 17, 25, …, and any
/// other code point takes one column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

impl Position {
    pub fn after(self, c: char) -> Self {
        match c {
            '\n' => Self { line: self.line + 1, column: 1 },
            '\t' => Self { column: self.column.next_multiple_of(8) + 1, ..self },
            _ => Self { column: self.column + 1, ..self },
        }
    }

    fn right(self, columns: u32) -> Self {
        Self { column: self.column + columns, ..self }
    }
}

/// The position after each character that is not one byte and one column wide. Between two of them,
/// columns follow offsets.
#[derive(Clone, Debug)]
pub(crate) struct Positions(Vec<(u32, Position)>);

impl Positions {
    pub(crate) fn new(text: &str) -> Self {
        let start = content_start(text);
        let mut last = (start as u32, Position { line: 1, column: 1 });
        let mut marks = vec![last];
        for (offset, c) in text[start..].char_indices() {
            if c == '\n' || c == '\t' || !c.is_ascii() {
                let offset = (start + offset) as u32;
                last = (offset + c.len_utf8() as u32, last.1.right(offset - last.0).after(c));
                marks.push(last);
            }
        }
        Self(marks)
    }

    pub(crate) fn at(&self, offset: TextSize) -> Position {
        let offset = u32::from(offset);
        self.past_mark(self.0.partition_point(|mark| mark.0 <= offset).saturating_sub(1), offset)
    }

    /// Like [`Self::at`] for offsets that never decrease, in constant time each.
    pub(crate) fn ascending(&self) -> impl FnMut(TextSize) -> Position {
        let mut index = 0;
        move |offset| {
            let offset = u32::from(offset);
            while self.0.get(index + 1).is_some_and(|mark| mark.0 <= offset) {
                index += 1;
            }
            self.past_mark(index, offset)
        }
    }

    fn past_mark(&self, index: usize, offset: u32) -> Position {
        let (start, position) = self.0[index];
        position.right(offset.saturating_sub(start))
    }
}
