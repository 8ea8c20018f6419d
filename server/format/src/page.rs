//! Places tokens one after another, each with the comments before it, and writes the result.

use std::ops::Add;

use telomare_base::{Edit, TextRange, TextSize};
use telomare_lower::limits::FILE_BYTES;
use telomare_syntax::SyntaxKind::{self, LineComment, Whitespace};
use telomare_syntax::{BYTE_ORDER_MARK, Parse, Position, line_break};

/// A column in the author's text, and the one that it becomes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Column {
    pub new: u32,
    pub old: u32,
}

pub const MARGIN: Column = Column { new: 1, old: 1 };

impl Add<u32> for Column {
    type Output = Self;

    fn add(self, offset: u32) -> Self {
        Self { new: self.new + offset, old: self.old + offset }
    }
}

/// Where a token goes.
#[derive(Clone, Copy)]
pub struct Spot {
    /// The spaces before it, if it continues a line.
    pub spaces: u32,
    /// Its column, if it starts one.
    pub column: Column,
}

/// A token or a comment, and the white space before it.
struct Piece {
    kind: SyntaxKind,
    range: TextRange,
    /// The line breaks before it in the author's text.
    breaks: u32,
    /// The spaces that it is given; none keeps the white space as it was.
    spaces: Option<u32>,
    column: u32,
}

pub struct Page<'a> {
    text: &'a str,
    parse: &'a Parse,
    /// The last is the end of the file.
    pieces: Vec<Piece>,
    placed: usize,
    /// The column after the last piece that was placed.
    column: u32,
    /// The column of the first token on the current line.
    pub indentation: Column,
    /// While it is set, tokens are passed over as they stand.
    pub keeps_gaps: bool,
    /// The next token must stand right of this column, or it would not be an argument.
    pub floor: u32,
    /// If the next token starts a line, it must not stand right of this column, or a call would take it.
    pub ceiling: Option<u32>,
}

impl<'a> Page<'a> {
    pub fn new(text: &'a str, parse: &'a Parse) -> Self {
        let tokens = parse.syntax().descendants_with_tokens().filter_map(|element| element.into_token());
        let ranges = tokens.filter(|token| token.kind() != Whitespace).map(|token| {
            let length = TextSize::of(token.text().trim_end());
            (token.kind(), TextRange::at(token.text_range().start(), length))
        });
        let mut end = TextSize::new(0);
        let pieces =
            ranges.chain([(SyntaxKind::End, TextRange::empty(TextSize::of(text)))]).map(|(kind, range)| {
                let gap = TextRange::new(std::mem::replace(&mut end, range.end()), range.start());
                let breaks = text[gap].bytes().filter(|&byte| byte == b'\n').count() as u32;
                Piece { kind, range, breaks, spaces: None, column: 1 }
            });
        Self {
            text,
            parse,
            pieces: pieces.collect(),
            placed: 0,
            column: 1,
            indentation: MARGIN,
            keeps_gaps: false,
            floor: 0,
            ceiling: None,
        }
    }

    /// Whether the author broke the line before the next token.
    pub fn at_break(&self) -> bool {
        self.pieces[self.placed..=self.next_token()].iter().any(|piece| piece.breaks > 0)
    }

    /// Whether the author broke the line before the token that starts here.
    pub fn is_broken_at(&self, start: TextSize) -> bool {
        let index = self.pieces.partition_point(|piece| piece.range.start() < start);
        let comments = self.pieces[..index].iter().rev().take_while(|piece| piece.kind.is_comment());
        comments.chain([&self.pieces[index]]).any(|piece| piece.breaks > 0)
    }

    /// Of several customary columns for the next token, the one that the author came closest to.
    pub fn nearest(&self, customs: &[Column]) -> Column {
        let old = self.old_column(self.next_token());
        let allowed =
            customs.iter().filter(|custom| self.ceiling.is_none_or(|ceiling| custom.new <= ceiling));
        *allowed.min_by_key(|custom| custom.old.abs_diff(old)).unwrap_or(&customs[0])
    }

    /// Places the next token, and gives its column.
    pub fn token(&mut self, spot: Spot) -> Column {
        let token = self.next_token();
        let floor = std::mem::take(&mut self.floor);
        let wanted = spot.column.new.min(self.ceiling.take().unwrap_or(u32::MAX)).max(floor + 1);
        let old = self.old_column(token);
        let line_start = (self.placed..=token).rfind(|&index| self.starts_line(index));

        for index in self.placed..=token {
            let spaces = if Some(index) == line_start {
                // Comments that open the token's line stand out to its left.
                let width = |piece: &Piece| self.text[piece.range].chars().count() as u32 + 1;
                wanted.saturating_sub(1 + self.pieces[index..token].iter().map(width).sum::<u32>())
            } else if self.starts_line(index) {
                self.comment_column(index, Column { new: wanted, old }) - 1
            } else if index < token {
                1
            } else {
                let follows_comment = index > self.placed && !is_closer(self.pieces[token].kind);
                spot.spaces.max(follows_comment.into()).max((floor + 1).saturating_sub(self.column))
            };
            self.place(spaces);
        }
        let column = Column { new: self.pieces[token].column, old };
        if line_start.is_some() {
            self.indentation = column;
        }
        column
    }

    /// Places the comments after the last token, and writes the text, unless no analysis would take so much.
    pub fn finish(mut self) -> Option<String> {
        let last = self.pieces.len() - 1;
        for index in self.placed..last {
            self.place(if self.starts_line(index) { self.comment_column(index, MARGIN) - 1 } else { 1 });
        }
        self.pieces[last].breaks = 1;
        self.place(0);
        self.align_remarks();

        let newline = line_break(self.text);
        let mut text = self.text[..self.gap(0).start().into()].to_owned();
        for (index, piece) in self.pieces.iter().enumerate() {
            match piece.spaces {
                None => text += &self.text[self.gap(index)],
                Some(spaces) => {
                    let breaks = if index == 0 { 0 } else { piece.breaks.min(2) };
                    text.extend(std::iter::repeat_n(newline, breaks as usize));
                    text.extend(std::iter::repeat_n(' ', spaces as usize));
                }
            }
            text += &self.text[piece.range];
            if text.len() > FILE_BYTES {
                return None;
            }
        }
        Some(text)
    }

    /// The edits that give this page the white space of another with the same tokens and comments.
    pub fn edits_toward(&self, other: &Page) -> Vec<Edit> {
        let gaps = (0..self.pieces.len()).map(|index| (self.gap(index), &other.text[other.gap(index)]));
        let changed = gaps.filter(|&(range, text)| &self.text[range] != text);
        changed.map(|(range, text)| Edit { range, text: text.to_owned() }).collect()
    }

    fn place(&mut self, spaces: u32) {
        let index = self.placed;
        let gap = &self.text[self.gap(index)];
        let after =
            |column, text: &str| text.chars().fold(Position { line: 1, column }, Position::after).column;
        let start = if self.starts_line(index) { 1 } else { self.column };
        let is_remark = self.pieces[index].kind.is_comment() && !self.starts_line(index);
        let is_kept = if is_remark { self.pieces[index - 1].spaces.is_none() } else { self.keeps_gaps };
        let piece = &mut self.pieces[index];
        // A lone CR ends a line in an editor, though not for the compiler.
        let is_kept = is_kept || piece.breaks == 0 && gap.contains('\r');
        piece.spaces = (!is_kept).then_some(spaces);
        piece.column = if is_kept { after(self.column, gap) } else { start + spaces };
        self.column = after(piece.column, &self.text[piece.range]);
        self.placed += 1;
    }

    /// A comment on a line of its own goes with the next token, or else with the line above.
    fn comment_column(&self, index: usize, next: Column) -> u32 {
        let old = self.old_column(index);
        let above = self.indentation;
        if above.new > next.new && above.old.abs_diff(old) < next.old.abs_diff(old) {
            above.new
        } else {
            next.new
        }
    }

    /// Lines up the comments that end neighbouring lines, and those that carry one on below it.
    fn align_remarks(&mut self) {
        let mut runs: Vec<Vec<usize>> = Vec::new();
        // Since the last remark: the line breaks, and whether the run is over.
        let (mut breaks, mut is_over) = (0, true);
        for (index, piece) in self.pieces.iter().enumerate() {
            let is_comment = piece.kind == LineComment && piece.spaces.is_some();
            let carries_on = |run: &&mut Vec<usize>| {
                is_comment
                    && piece.breaks == 1
                    && run.last() == Some(&(index - 1))
                    && self.old_column(index) == self.old_column(index - 1)
            };
            if let Some(run) = runs.last_mut().filter(carries_on) {
                run.push(index);
                is_over = true;
            } else if is_comment && !self.starts_line(index) {
                match runs.last_mut() {
                    Some(run) if breaks == 1 && !is_over => run.push(index),
                    _ => runs.push(vec![index]),
                }
                (breaks, is_over) = (0, false);
            } else {
                breaks += piece.breaks + u32::from(self.text[piece.range].contains('\n'));
            }
        }
        for run in runs {
            let remarks = run.iter().map(|&index| &self.pieces[index]).filter(|piece| piece.breaks == 0);
            let column = remarks.map(|piece| piece.column).max().unwrap_or(1);
            for index in run {
                let piece = &mut self.pieces[index];
                piece.spaces = piece.spaces.map(|spaces| spaces + column - piece.column);
            }
        }
    }

    fn next_token(&self) -> usize {
        self.placed + self.pieces[self.placed..].iter().take_while(|piece| piece.kind.is_comment()).count()
    }

    fn starts_line(&self, index: usize) -> bool {
        index == 0 || self.pieces[index].breaks > 0
    }

    fn old_column(&self, index: usize) -> u32 {
        self.parse.position(self.pieces[index].range.start()).column
    }

    fn gap(&self, index: usize) -> TextRange {
        let start = match index.checked_sub(1) {
            Some(before) => self.pieces[before].range.end(),
            None if self.text.starts_with(BYTE_ORDER_MARK) => TextSize::of(BYTE_ORDER_MARK),
            None => TextSize::new(0),
        };
        TextRange::new(start, self.pieces[index].range.start())
    }
}

fn is_closer(kind: SyntaxKind) -> bool {
    use SyntaxKind::{CloseBrace, CloseBracket, CloseParen, Comma};
    matches!(kind, Comma | CloseParen | CloseBracket | CloseBrace)
}
