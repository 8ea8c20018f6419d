//! Which lines a program's refinements accept: how long, and of which characters.

use telomare_term::Data;

use crate::sessions::Spent;

/// A program that accepts a line this long is taken to accept any.
const LONGEST_PROBE: usize = 2_048;
/// The length of lines where nothing limits them.
const USUAL_LENGTH: usize = 40;

pub(crate) struct Keyboard {
    pub length: usize,
    /// In order, and never empty.
    pub characters: Vec<char>,
    /// A short line that is accepted.
    pub plain_line: String,
}

impl Default for Keyboard {
    fn default() -> Self {
        Self { length: USUAL_LENGTH, characters: (' '..='~').collect(), plain_line: String::new() }
    }
}

impl Keyboard {
    /// `accepts` runs a line. `texts` are the program's literals.
    pub fn probe(
        largest_line: Option<&Data>,
        texts: &[String],
        mut accepts: impl FnMut(&str) -> Result<bool, Spent>,
    ) -> Result<Self, Spent> {
        let largest = largest_line.and_then(Data::as_string).unwrap_or_default();
        let largest: String = largest.chars().map(|it| it.min('~')).filter(|&it| !breaks_line(it)).collect();
        let guesses = (1..=8).flat_map(|length| ["1", "a", "A", "\u{1}"].map(|it| it.repeat(length)));
        let mut guesses = guesses.chain([largest.clone()]).chain(texts.iter().cloned());
        let mut keyboard = Self::default();
        let accepts_empty = accepts("")?;
        let sample = loop {
            match guesses.next() {
                Some(guess) if !guess.is_empty() && accepts(&guess)? => break guess,
                Some(_) => {}
                None => return Ok(keyboard),
            }
        };
        let mut rest = sample.chars();
        let (first, rest) = (rest.next().expect("it is not empty"), rest.as_str());

        let mut accepts_first = |character: char| accepts(&format!("{character}{rest}"));
        if !(accepts_first('~')? && accepts_first(' ')?) {
            keyboard.characters.clear();
            // Control characters are hard to type, so they are a last resort.
            for character in if first.is_control() { '\0'..='~' } else { ' '..='~' } {
                if character == first || (!breaks_line(character) && accepts_first(character)?) {
                    keyboard.characters.push(character);
                }
            }
        }

        let shortest = sample.chars().count();
        let padded =
            |length: usize| sample.chars().chain(std::iter::repeat(first)).take(length).collect::<String>();
        keyboard.length = match largest.chars().count() {
            0 => longest(shortest, |length| accepts(&padded(length)))?.unwrap_or(USUAL_LENGTH),
            length => length,
        };
        if !accepts_empty {
            keyboard.plain_line = sample;
        }
        Ok(keyboard)
    }

    /// The character with the highest code, which costs the most to compare and to keep.
    pub fn top(&self) -> char {
        self.characters[self.characters.len() - 1]
    }

    /// Lines of full length that are the worst for most algorithms.
    pub fn patterns(&self) -> Vec<String> {
        let downwards = || self.characters.iter().rev().copied();
        let descending: String = self.fill(downwards());
        let ascending = descending.chars().rev().collect();
        let top = self.top();
        vec![self.fill([top]), self.fill([top, ' ']), descending, ascending, self.fill(downwards().take(2))]
    }

    /// A line of full length that repeats a pattern.
    pub fn fill(&self, pattern: impl IntoIterator<Item = char, IntoIter: Clone>) -> String {
        pattern.into_iter().cycle().take(self.length).collect()
    }
}

fn breaks_line(character: char) -> bool {
    matches!(character, '\n' | '\r')
}

/// The greatest length that is accepted, given one that is.
fn longest(
    mut good: usize,
    mut accepts: impl FnMut(usize) -> Result<bool, Spent>,
) -> Result<Option<usize>, Spent> {
    let mut bad = None;
    while bad != Some(good + 1) {
        let length = bad.map_or(4 * good, |bad| (good + bad) / 2);
        if !accepts(length)? {
            bad = Some(length);
        } else if bad.is_none() && length >= LONGEST_PROBE / 2 {
            return Ok(None);
        } else {
            good = length;
        }
    }
    Ok(Some(good))
}
