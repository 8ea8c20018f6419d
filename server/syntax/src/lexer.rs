//! Text to tokens, each with its column and the facts about the gap before it that layout depends on.

use telomare_base::{Fix, TextRange};

use crate::SyntaxKind::{self, *};
use crate::characters::{content_start, is_letter, is_name_character, is_space};
use crate::position::Positions;
use crate::{Problem, string, text_range};

pub(crate) struct Lexed {
    /// Everything but trivia, and last of all [`End`].
    pub tokens: Vec<Token>,
    pub trivia: Vec<(SyntaxKind, TextRange)>,
    pub errors: Vec<Problem>,
}

#[derive(Clone, Copy)]
pub(crate) struct Token {
    pub kind: SyntaxKind,
    pub range: TextRange,
    pub column: u32,
    /// Outside its comments, the gap before the token has white space other than spaces and tabs.
    pub broken: bool,
    /// No earlier token ends on its line. Only recovery and messages depend on this.
    pub starts_line: bool,
}

pub(crate) fn lex(text: &str, positions: &Positions) -> Lexed {
    let mut lexer = Lexer { text, errors: Vec::new(), strings_end_with_line: false, met_open_string: false };
    let lexed = lexer.run(positions);
    if !lexer.met_open_string {
        return lexed;
    }
    // One missing quote turns every later string inside out. The file is refused anyway, so look for the
    // line that lacks it.
    lexer.strings_end_with_line = true;
    lexer.run(positions)
}

/// The value of a run of digits, unless it is too large for the compiler.
pub(crate) fn number_value(digits: &str) -> Option<u64> {
    digits.parse::<i64>().ok().map(i64::unsigned_abs)
}

struct Lexer<'a> {
    text: &'a str,
    errors: Vec<Problem>,
    strings_end_with_line: bool,
    met_open_string: bool,
}

impl Lexer<'_> {
    fn run(&mut self, positions: &Positions) -> Lexed {
        let (mut tokens, mut trivia) = (Vec::new(), Vec::new());
        let mut position_at = positions.ascending();
        let mut start = content_start(self.text);
        if start > 0 {
            trivia.push((Whitespace, text_range(0, start)));
        }
        let (mut broken, mut last_line) = (false, 0);
        loop {
            let (kind, end) = self.token(start);
            let range = text_range(start, end);
            if kind.is_trivia() {
                broken |=
                    kind == Whitespace && self.text[range].bytes().any(|byte| byte != b' ' && byte != b'\t');
                trivia.push((kind, range));
            } else {
                let position = position_at(range.start());
                let starts_line = position.line > last_line;
                tokens.push(Token { kind, range, column: position.column, broken, starts_line });
                (broken, last_line) = (false, position_at(range.end()).line);
            }
            if kind == End {
                return Lexed { tokens, trivia, errors: std::mem::take(&mut self.errors) };
            }
            start = end;
        }
    }

    /// The kind and end of the token at `start`.
    fn token(&mut self, start: usize) -> (SyntaxKind, usize) {
        let rest = &self.text[start..];
        let Some(first) = rest.chars().next() else { return (End, start) };
        match rest.as_bytes() {
            _ if is_space(first) => (Whitespace, self.end_of_run(start, is_space)),
            _ if is_letter(first) => {
                let end = self.end_of_run(start, is_name_character);
                (SyntaxKind::from_spelling(&self.text[start..end]).unwrap_or(NameToken), end)
            }
            [b'-', b'-', ..] => (LineComment, self.end_of_line(start)),
            [b'{', b'-', ..] => (BlockComment, self.block_comment(start)),
            [b'-', b'>', ..] => (Arrow, start + 2),
            [b'0'..=b'9', ..] => (NumberToken, self.number(start)),
            [b'$', b'0'..=b'9', ..] => (ChurchToken, self.number(start + 1)),
            [b'"', ..] => (StringToken, self.string(start)),
            _ => match SyntaxKind::from_spelling(&rest[..first.len_utf8()]) {
                Some(punctuation) => (punctuation, start + 1),
                None => (Invalid, self.invalid(start, first)),
            },
        }
    }

    fn end_of_run(&self, start: usize, belongs: impl Fn(char) -> bool) -> usize {
        self.text[start..].find(|c| !belongs(c)).map_or(self.text.len(), |length| start + length)
    }

    /// The end of the line's text, before its LF or CRLF.
    fn end_of_line(&self, start: usize) -> usize {
        start + self.text[start..].lines().next().map_or(0, str::len)
    }

    fn block_comment(&mut self, start: usize) -> usize {
        let (mut offset, mut depth) = (start + 2, 1);
        while depth > 0 {
            let (length, change) = match self.text.as_bytes()[offset..] {
                [b'{', b'-', ..] => (2, 1),
                [b'-', b'}', ..] => (2, -1),
                [_, ..] => (1, 0),
                [] => {
                    self.errors.push(Problem::error(
                        text_range(start, start + 2),
                        "This comment has no closing `-}`.",
                    ));
                    break;
                }
            };
            offset += length;
            depth += change;
        }
        offset
    }

    fn number(&mut self, start: usize) -> usize {
        let end = self.end_of_run(start, |c| c.is_ascii_digit());
        if number_value(&self.text[start..end]).is_none() {
            let message = format!("This number is too large: the largest is {}.", i64::MAX);
            self.errors.push(Problem::error(text_range(start, end), message));
        }
        end
    }

    fn string(&mut self, start: usize) -> usize {
        let mut end = start + 1;
        for (range, value) in string::characters(&self.text[start..]) {
            if self.strings_end_with_line && self.text[end..].starts_with(['\r', '\n']) {
                break;
            }
            if value.is_none() {
                let message = "A string cannot hold this escape. Write `\\\\` for a backslash itself.";
                let fix = Fix::replace("Double the backslash", text_range(end, end), "\\");
                self.errors.push(Problem::error(text_range(end, start + range.end), message).with_fix(fix));
            }
            end = start + range.end;
        }
        if self.text[end..].starts_with('"') {
            return end + 1;
        }
        self.met_open_string = true;
        self.errors.push(Problem::error(text_range(start, end), "This string has no closing `\"`."));
        end
    }

    fn invalid(&mut self, start: usize, first: char) -> usize {
        let is_operator = |c| "+*/<>&|!%^".contains(c);
        let (end, advice) = match first {
            _ if is_operator(first) => {
                (self.end_of_run(start, is_operator), " There are no operators, so call a function instead.")
            }
            '-' => (start + 1, " There are no operators or negative numbers."),
            '$' => (start + 1, " A Church numeral is `$` and then digits, such as `$3`."),
            '\'' | '‘' | '’' | '“' | '”' => {
                (start + first.len_utf8(), " Text goes in straight double quotes.")
            }
            ';' => (start + 1, " Each definition goes on its own line."),
            _ => (self.end_of_run(start, |c| c == first), ""),
        };
        let shown = if first.is_ascii_graphic() && first != '`' {
            format!("`{first}`")
        } else {
            format!("character U+{:04X}", u32::from(first))
        };
        self.errors.push(Problem::error(text_range(start, end), format!("Unexpected {shown}.{advice}")));
        end
    }
}
