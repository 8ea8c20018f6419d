//! Changes a line a little, by words or by characters.

use super::{Writer, words_of};
use crate::words::Words;

impl Writer {
    pub fn mutate(&mut self, line: &str, state: &Words) -> String {
        let mut line = line.to_owned();
        loop {
            let by_words = self.random.u8(..if self.commands.is_empty() { 8 } else { 2 }) == 0;
            line = if by_words { self.mutate_words(&line, state) } else { self.mutate_characters(&line) };
            if self.random.u8(..3) > 0 {
                return line;
            }
        }
    }

    fn mutate_words(&mut self, line: &str, state: &Words) -> String {
        let mut words = words_of(line);
        let first = self.first_argument(line).min(words.len() - 1);
        let place = self.random.usize(first..words.len());
        match self.random.u8(..8) {
            0 | 1 => words[place] = self.word(state),
            2 | 3 => words.insert(place + 1, self.word(state)),
            4 => words.insert(self.random.usize(first..=words.len()), words[place].clone()),
            5 => drop(words.remove(place)),
            6 => words[0] = self.random.choice(&self.commands).cloned().unwrap_or_default(),
            _ => return self.pad(&words[..=place].join(" "), line),
        }
        self.fit(words.join(" ").chars())
    }

    fn mutate_characters(&mut self, line: &str) -> String {
        let mut line: Vec<char> = line.chars().collect();
        let character = self.character();
        if line.is_empty() {
            return character.to_string();
        }
        let start = self.random.usize(..line.len());
        let end = line.len().min(start + self.short_length());
        let (old, other) = (line[start], self.random.usize(..line.len()));
        match self.random.u8(..12) {
            0 | 1 => line[start] = character,
            2 => line[start] = self.neighbour(old),
            3 => line.insert(self.random.usize(..=line.len()), character),
            4 => drop(line.drain(start..end)),
            5 => line[start..end].fill(character),
            6 => line.iter_mut().filter(|it| **it == old).for_each(|it| *it = character),
            7 => line.swap(start, other),
            8 => drop(line.splice(other..other, line[start..end].to_vec())),
            9 => {
                let last = line.len().min(self.keyboard.length).saturating_sub(1);
                line[if self.random.bool() { 0 } else { last }] = character;
            }
            10 => {
                let stretch: Vec<char> = line.drain(start..).take(end - start).collect();
                line.extend(self.keyboard.fill(stretch).chars());
            }
            _ => {
                line.truncate(start + 1);
                line.extend(self.keyboard.fill([character]).chars());
            }
        }
        self.fit(line)
    }

    /// Fills a line up with the end of a costly one, or with the top character.
    pub fn pad(&mut self, line: &str, costly: &str) -> String {
        let top = self.keyboard.top();
        let head = line.chars().chain([' ']);
        let tail = match self.random.u8(..4) {
            0 => self.keyboard.fill([top]),
            1 => self.keyboard.fill([top, ' ']),
            _ => costly.chars().skip(head.clone().count()).collect(),
        };
        self.fit(head.chain(tail.chars()))
    }

    fn neighbour(&mut self, character: char) -> char {
        let all = &self.keyboard.characters;
        let place = all.partition_point(|&it| it < character);
        all[if self.random.bool() { place + 1 } else { place.saturating_sub(1) }.min(all.len() - 1)]
    }
}
