//! Finds the examples in comments, which are written as for Haskell's doctest.

use telomare_base::{TextRange, TextSize};

use crate::SyntaxKind::LineComment;
use crate::{Parse, text_range};

const PROMPT: &str = ">>>";

/// A comment line `>>> EXPRESSION`, and the value that the comment line below expects.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Example {
    pub expression: TextRange,
    pub expected: Option<TextRange>,
    /// What starts a comment line whose text stands under the prompt.
    pub margin: String,
}

/// One line of a comment, without its marks and the space around it.
struct Line {
    content: TextRange,
    number: u32,
    /// Where its `--` is, unless it is in a block comment.
    dashes: Option<TextSize>,
    /// Whether no code stands before it.
    is_alone: bool,
}

/// The examples of a parsed text, in source order.
pub fn examples(text: &str, parse: &Parse) -> Vec<Example> {
    if !text.contains(PROMPT) {
        return Vec::new();
    }
    let lines = comment_lines(text, parse);
    let example = |(index, line): (usize, &Line)| {
        let expression = after_prompt(&text[line.content])?;
        let is_value = |below: &&Line| {
            below.number == line.number + 1 && below.is_alone && is_value(&text[below.content])
        };
        let column = |offset| parse.position(offset).column as usize - 1;
        let dashes = line.dashes.map(|dashes| format!("{:1$}--", "", column(dashes))).unwrap_or_default();
        Some(Example {
            expression: range_of(text, expression),
            expected: lines.get(index + 1).filter(is_value).map(|below| below.content),
            margin: format!("{dashes:0$}", column(line.content.start())),
        })
    };
    lines.iter().enumerate().filter_map(example).collect()
}

/// Joins a comment's lines, with each example and its value as a paragraph of one sentence.
pub(crate) fn in_prose(lines: &[&str]) -> String {
    let mut prose = String::new();
    let mut lines = lines.iter().peekable();
    while let Some(line) = lines.next() {
        match after_prompt(line).and_then(|expression| Some((expression, lines.next_if(|it| is_value(it))?)))
        {
            Some((expression, value)) => {
                prose.truncate(prose.trim_end().len());
                prose += &format!("\n\n`{expression}` gives `{value}`.\n\n");
            }
            None if line.is_empty() && prose.ends_with("\n\n") => {}
            None => prose.extend([line, "\n"]),
        }
    }
    prose
}

fn after_prompt(line: &str) -> Option<&str> {
    // A longer row of them is an ornament.
    line.strip_prefix(PROMPT).filter(|rest| !rest.starts_with('>')).map(str::trim_start)
}

fn is_value(line: &str) -> bool {
    !(line.is_empty() || line.starts_with(PROMPT) || line.starts_with('@'))
}

fn comment_lines(text: &str, parse: &Parse) -> Vec<Line> {
    let mut lines = Vec::new();
    let mut last_code = None;
    for token in parse.syntax().descendants_with_tokens().filter_map(|element| element.into_token()) {
        let range = token.text_range();
        if !token.kind().is_trivia() {
            last_code = Some(range.end());
        } else if token.kind().is_comment() {
            let dashes = (token.kind() == LineComment).then_some(range.start());
            let inside = &text[range][2..];
            let inside = if dashes.is_some() { inside } else { inside.strip_suffix("-}").unwrap_or(inside) };
            let (first, code) =
                (parse.position(range.start()).line, last_code.map(|it| parse.position(it).line));
            for (line, number) in inside.trim_start_matches('-').split('\n').zip(first..) {
                let content = range_of(text, line.trim_start().trim_start_matches('|').trim());
                lines.push(Line { content, number, dashes, is_alone: code != Some(number) });
            }
        }
    }
    lines
}

fn range_of(text: &str, part: &str) -> TextRange {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    text_range(start, start + part.len())
}
