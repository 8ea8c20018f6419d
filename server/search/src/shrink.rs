//! Makes a session shorter and plainer, while it still shows what it showed.

use std::collections::BTreeSet;

use crate::sessions::Spent;
use crate::writer::{rename, words_of};

/// How many earlier lines a line may be merged into.
const MERGES: usize = 3;
/// Each word or number that is changed throughout costs a whole replay, so only a few are.
const MOST_WORDS: usize = 12;
const MOST_NUMBERS: usize = 3;

/// Gives how many of a session's lines it takes to show something, if they do.
type Test<'a> = dyn FnMut(&[String]) -> Result<Option<usize>, Spent> + 'a;

pub(crate) struct Shrinker<'a> {
    /// It always passes the test, so running out of budget loses nothing.
    pub lines: Vec<String>,
    pub test: &'a mut Test<'a>,
}

impl Shrinker<'_> {
    pub fn simplify(&mut self) -> Result<(), Spent> {
        self.drop_commands()?;
        self.raise_numbers()?;
        self.drop_lines()?;
        self.merge_lines()?;
        for index in (0..self.lines.len()).rev() {
            self.drop_words(index)?;
        }
        self.raise_numbers()?;
        self.use_letters()?;
        self.drop_lines()?;
        (0..self.lines.len()).rev().try_for_each(|index| self.cut_line(index))
    }

    /// Drops ever shorter runs of lines.
    pub fn drop_lines(&mut self) -> Result<(), Spent> {
        let mut run = self.lines.len().next_power_of_two();
        while run > 0 {
            self.drop_runs(run)?;
            run /= 2;
        }
        Ok(())
    }

    /// Works from the end, where a replay costs least.
    pub fn drop_runs(&mut self, run: usize) -> Result<(), Spent> {
        let mut end = self.lines.len();
        while end > 0 {
            let start = end.saturating_sub(run);
            let shorter = [&self.lines[..start], &self.lines[end..]].concat();
            // Two lines that undo each other can start anywhere.
            end = if self.accept(shorter)? || run > 2 { start } else { end - 1 };
            end = end.min(self.lines.len());
        }
        Ok(())
    }

    /// Drops all the lines that begin with one word.
    fn drop_commands(&mut self) -> Result<(), Spent> {
        let command = |line: &String| words_of(line).swap_remove(0);
        for dropped in self.lines.iter().map(command).collect::<BTreeSet<_>>().into_iter().take(MOST_WORDS) {
            self.accept(self.lines.iter().filter(|line| command(line) != dropped).cloned().collect())?;
        }
        Ok(())
    }

    /// A larger number may do in a few lines what a small one does in many.
    fn raise_numbers(&mut self) -> Result<(), Spent> {
        let numbers: BTreeSet<u32> =
            words_of(&self.lines.join(" ")).iter().flat_map(|word| word.parse()).collect();
        for mut number in numbers.into_iter().take(MOST_NUMBERS).map(u64::from) {
            while let raised = rename(&self.lines, &number.to_string(), &(2 * number).to_string())
                && let Some(length) = (self.test)(&raised)?.filter(|&length| length < raised.len())
            {
                (self.lines, number) = (raised[..length].to_vec(), 2 * number);
            }
        }
        Ok(())
    }

    /// Tries `pay bob 5` for `pay bob 2` and a later `pay bob 3`.
    fn merge_lines(&mut self) -> Result<(), Spent> {
        let amount = |line: &str| {
            let (command, number) = line.rsplit_once(' ')?;
            Some((command.to_owned(), u64::from(number.parse::<u32>().ok()?)))
        };
        for later in (1..self.lines.len()).rev() {
            let Some((command, number)) = self.lines.get(later).and_then(|line| amount(line)) else {
                continue;
            };
            let alike =
                |index: usize| Some((index, amount(&self.lines[index]).filter(|it| it.0 == command)?.1));
            for (earlier, other) in (0..later).rev().filter_map(alike).take(MERGES).collect::<Vec<_>>() {
                let mut merged = self.lines.clone();
                merged[earlier] = format!("{command} {}", number + other);
                merged.remove(later);
                if self.accept(merged)? {
                    break;
                }
            }
        }
        Ok(())
    }

    fn drop_words(&mut self, index: usize) -> Result<(), Spent> {
        for word in (0..words_of(&self.lines[index]).len()).rev() {
            let mut words = words_of(&self.lines[index]);
            words.remove(word);
            self.accept_line(index, words.join(" "))?;
        }
        Ok(())
    }

    pub fn cut_line(&mut self, index: usize) -> Result<(), Spent> {
        let mut cut = self.lines[index].chars().count();
        while cut > 0 {
            let length = self.lines[index].chars().count();
            let shorter = self.lines[index].chars().take(length.saturating_sub(cut)).collect();
            if length < cut || !self.accept_line(index, shorter)? {
                cut /= 2;
            }
        }
        Ok(())
    }

    /// Gives each made-up word the first of `a`, `aa`, `aaa`, … that does as well, with a letter of its own.
    fn use_letters(&mut self) -> Result<(), Spent> {
        let mut letters = 'a'..='z';
        for word in words_of(&self.lines.join(" ")) {
            let is_there = self.lines.iter().any(|line| line.split(' ').any(|it| it == word));
            if !is_there || word.chars().all(|it| it.is_ascii_alphanumeric()) {
                continue;
            }
            let Some(letter) = letters.next() else { break };
            for length in [1, word.chars().count()] {
                if self.accept(rename(&self.lines, &word, &letter.to_string().repeat(length)))? {
                    break;
                }
            }
        }
        Ok(())
    }

    /// It keeps the number of lines, so that their indexes stay good.
    fn accept_line(&mut self, index: usize, line: String) -> Result<bool, Spent> {
        let mut lines = self.lines.clone();
        lines[index] = line;
        let passes = (self.test)(&lines)? == Some(lines.len());
        if passes {
            self.lines = lines;
        }
        Ok(passes)
    }

    fn accept(&mut self, lines: Vec<String>) -> Result<bool, Spent> {
        let Some(length) = (self.test)(&lines)? else { return Ok(false) };
        self.lines = lines;
        self.lines.truncate(length);
        Ok(true)
    }
}
