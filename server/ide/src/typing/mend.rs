//! One fix for all the badly indented lines of a definition.

use telomare_base::{Edit, Fix, TextRange, TextSize};
use telomare_lower::Module;
use telomare_syntax::{Problem, parse};

use super::Line;

/// Each round mends the first error and parses again, since later errors may only follow from that one.
const ROUNDS: usize = 100;

/// Indents the top-level definition around a syntax error, if that takes more than the error's own fix.
pub fn block_fix(module: &Module, error: TextRange) -> Option<Fix> {
    let text = module.text();
    module.parse().errors().iter().find(|it| it.range == error).and_then(|it| indenting(it, text))?;
    let item =
        module.parse().syntax().children().find(|it| it.text_range().contains_range(error))?.text_range();
    let block = TextRange::new(Line::at(text, item.start()).indentation.start(), item.end());

    let (mut mended, mut rounds) = (format!("{}\n", &text[block]), 0);
    while rounds < ROUNDS
        && let Some(fix) = parse(&mended).errors().first().and_then(|error| indenting(error, &mended))
    {
        mended = fix.apply(&mended);
        rounds += 1;
    }
    let (mut start, mut edits) = (block.start(), Vec::new());
    for (old, new) in text[block].split_inclusive('\n').zip(mended.lines()) {
        let range = Line::at(text, start).indentation;
        let spaces = &new[Line::at(new, TextSize::new(0)).indentation];
        edits.extend((&text[range] != spaces).then(|| Edit { range, text: spaces.to_owned() }));
        start += TextSize::of(old);
    }
    (1 < rounds && rounds < ROUNDS).then(|| Fix { title: format!("Indent {} lines", edits.len()), edits })
}

/// The error's fix, if it changes nothing but the indentation of lines.
fn indenting(error: &Problem, text: &str) -> Option<Fix> {
    let indents = |edit: &Edit| {
        Line::at(text, edit.range.start()).indentation == edit.range && edit.text.bytes().all(|it| it == b' ')
    };
    error.fix.clone().filter(|fix| fix.edits.iter().all(indents))
}
