//! Follows a place from one text into another, so that old figures move with the code.

use imara_diff::{Algorithm, Diff, InternedInput};
use telomare_base::{TextRange, TextSize};

/// The parts that differ between two texts, in order, as ranges of the first and of the second.
#[derive(Default)]
pub(super) struct Shift(Vec<(TextRange, TextRange)>);

impl Shift {
    pub fn between(from: &str, to: &str) -> Self {
        if from == to {
            return Self::default();
        }
        let mut input = InternedInput::default();
        input.update_before(words(from));
        input.update_after(words(to));
        let (from_starts, to_starts) = (starts(from), starts(to));
        let range = |starts: &[TextSize], words: std::ops::Range<u32>| {
            TextRange::new(starts[words.start as usize], starts[words.end as usize])
        };
        let diff = Diff::compute(Algorithm::Myers, &input);
        Self(diff.hunks().map(|it| (range(&from_starts, it.before), range(&to_starts, it.after))).collect())
    }

    /// Where the word at `offset` went. A word that was replaced gives its replacement, and one that
    /// was deleted gives none.
    pub fn follow(&self, offset: TextSize) -> Option<TextSize> {
        match self.0[..self.0.partition_point(|(from, _)| from.start() <= offset)].last() {
            None => Some(offset),
            Some((from, to)) if offset >= from.end() => Some(to.end() + (offset - from.end())),
            Some((from, to)) => (offset == from.start() && !to.is_empty()).then_some(to.start()),
        }
    }
}

/// Names and numbers stay whole; every other character is a word by itself.
fn words(text: &str) -> impl Iterator<Item = &[u8]> {
    let in_name = |byte: &u8| byte.is_ascii_alphanumeric() || !byte.is_ascii() || *byte == b'_';
    text.as_bytes().chunk_by(move |left, right| in_name(left) && in_name(right))
}

/// Where each word starts, and then where the text ends.
fn starts(text: &str) -> Vec<TextSize> {
    let start = |word: &[u8]| TextSize::new((word.as_ptr().addr() - text.as_ptr().addr()) as u32);
    words(text).map(start).chain([TextSize::of(text)]).collect()
}
