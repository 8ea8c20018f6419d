//! Tells a comment that is meant as a directive from prose, and from other tools' tags such as `@author`.

use super::{DirectiveKind, Misreading, arguments};

/// Directives are short, and this keeps the search linear on any comment.
const LONGEST: usize = 200;

/// For a comment that is no well-spelt directive.
pub(super) fn find(comment: &str) -> Option<(DirectiveKind, Misreading)> {
    let inside = comment.strip_prefix("{-").map(|block| block.strip_suffix("-}").unwrap_or(block));
    let text = inside.unwrap_or_else(|| comment.trim_start_matches('-')).trim();
    // A second `--` takes a directive out of use on purpose, which a bare carriage return does not.
    let is_live = |(index, line): &(usize, &str)| !line.starts_with("--") || inside.is_none() && *index > 0;
    let mut lines = text.split(['\n', '\r']).map(str::trim).enumerate().filter(is_live).map(|(_, line)| line);
    let (kind, arguments, is_all) = lines.find_map(|line| {
        let whole = opening(line).map(|(kind, arguments)| (kind, arguments, line == text));
        whole.or_else(|| after_prose(line).map(|(kind, arguments)| (kind, arguments, false)))
    })?;
    let mended = arguments.filter(|_| is_all).map(|arguments| format!("-- {} {arguments}", kind.name()));
    let advice = mended.as_ref().map_or(kind.form().to_owned(), |it| format!("Write it as `{it}`."));
    let message = format!(
        "This is not read as `{}`, which must be the first word of a `--` comment, spelt just so. {advice}",
        kind.name()
    );
    // Code may follow a block comment on its line.
    Some((kind, Misreading { message, mended: mended.filter(|_| inside.is_none()) }))
}

/// The directive that a line opens with, and its arguments if they can be read.
fn opening(line: &str) -> Option<(DirectiveKind, Option<String>)> {
    let (marks, rest) = line.split_at(line.find(|it: char| it.is_alphanumeric() || it == '`')?);
    let (name, rest) = rest.split_at(rest.find(|it: char| !it.is_alphabetic()).unwrap_or(rest.len()));
    if name.is_empty() || line.len() > LONGEST && !marks.contains('@') {
        return None;
    }
    let name = telomare_base::cut(name, 20).to_lowercase();
    let is_near = |kind: DirectiveKind| {
        let wanted = &kind.name()[1..];
        let slips = wanted.len() / 3;
        name.len().abs_diff(wanted.len()) <= slips && strsim::osa_distance(&name, wanted) <= slips
    };
    let readable = |kind, text: &str| {
        let (text, reason) = text.split_at(text.find(" --").unwrap_or(text.len()));
        let text = text.to_lowercase().replace([':', '=', '(', ')'], " ");
        let words: Vec<&str> = text.split_whitespace().collect();
        arguments::read(kind, &words).ok().map(|_| words.join(" ") + reason)
    };
    let is_tag = marks.contains('@');
    let is_meant = |&kind: &DirectiveKind| match (kind, is_tag) {
        (DirectiveKind::Budget, true) => is_near(kind) || readable(kind, rest).is_some(),
        (_, true) => is_near(kind),
        // "Allow duplicate keys" is prose.
        (DirectiveKind::Allow, false) => false,
        (DirectiveKind::Budget, false) => is_near(kind) && is_figures(rest),
        (DirectiveKind::Caps, false) => is_near(kind) && readable(kind, rest).is_some(),
    };
    let meant = DirectiveKind::ALL.into_iter().find(is_meant).map(|kind| (kind, readable(kind, rest)));
    // As in `@cells 100`.
    let bare = || is_tag.then(|| readable(DirectiveKind::Budget, &format!("{name}{rest}"))).flatten();
    meant.or_else(|| Some((DirectiveKind::Budget, Some(bare()?))))
}

/// Whether a text has units and numbers, in any order, and nothing else.
fn is_figures(text: &str) -> bool {
    let text = text.split(" --").next().unwrap_or_default().to_lowercase();
    let words = text.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty());
    let (numbers, units): (Vec<_>, Vec<_>) = words.partition(|word| word.starts_with(char::is_numeric));
    let is_unit = |word: &&str| matches!(*word, "cell" | "cells" | "step" | "steps");
    !numbers.is_empty() && !units.is_empty() && units.iter().all(is_unit)
}

/// A whole directive at the end of a sentence. One in backticks is only mentioned.
fn after_prose(line: &str) -> Option<(DirectiveKind, Option<String>)> {
    let (prose, tag) = line.split_at(line.rfind('@')?);
    let is_quoted = prose.matches('`').count() % 2 == 1;
    opening(tag).filter(|(_, arguments)| arguments.is_some() && !is_quoted)
}
