//! Makes up lines, from what the program and its state hold and from the lines that did something.

mod mutation;

use std::collections::BTreeMap;
use std::rc::Rc;

use fastrand::Rng;

use crate::keyboard::Keyboard;
use crate::words::Words;

/// How many lines that changed a state are kept for each command.
const EXAMPLES: usize = 8;
const RENAMED_ARGUMENTS: usize = 2;

pub(crate) struct Writer {
    pub random: Rng,
    pub keyboard: Keyboard,
    pub program: Words,
    /// The characters that the program names.
    pub named: Vec<char>,
    /// The literals that led to new code when a line began with them.
    commands: Vec<String>,
    /// Lines that changed a state, by their command if they have one.
    examples: BTreeMap<Option<usize>, Vec<Rc<str>>>,
}

impl Writer {
    pub fn new(program: Words) -> Self {
        let (random, keyboard, named) = (Rng::with_seed(0), Keyboard::default(), program.characters());
        Self { random, keyboard, program, named, commands: Vec::new(), examples: BTreeMap::new() }
    }

    pub fn learn_command(&mut self, line: &str) {
        let is_new =
            |text: &&String| starts_with_word(line, text) && *text != " " && !self.commands.contains(text);
        self.commands.extend(self.program.texts.iter().find(is_new).cloned());
    }

    pub fn learn_example(&mut self, line: &Rc<str>) {
        let examples = self.examples.entry(self.command_of(line)).or_default();
        if examples.contains(line) {
        } else if examples.len() < EXAMPLES {
            examples.push(line.clone());
        } else {
            // The first is kept, as it is the plainest.
            examples[self.random.usize(1..EXAMPLES)] = line.clone();
        }
    }

    pub fn commands(&self) -> &[String] {
        &self.commands
    }

    /// The index of a line's first argument.
    pub fn first_argument(&self, line: &str) -> usize {
        self.command_of(line).map_or(0, |command| self.commands[command].split(' ').count())
    }

    fn command_of(&self, line: &str) -> Option<usize> {
        self.commands.iter().position(|command| starts_with_word(line, command))
    }

    /// A line that is likely to do something in a state with these words.
    pub fn compose(&mut self, state: &Words) -> String {
        let line = match self.random.u8(..10) {
            0..6 if let Some(examples) = self.random.choice(self.examples.values()) => {
                let example = examples[self.random.usize(..examples.len())].clone();
                let line = self.adapt(&example, state);
                let odds = if self.command_of(&example).is_some() { 5 } else { 2 };
                if self.random.u8(..odds) == 0 { self.mutate(&line, state) } else { line }
            }
            0..9 if let Some(command) = self.random.choice(&self.commands) => {
                let mut words = vec![command.clone()];
                let is_name = [false, true, true, true];
                for index in 0..[0, 1, 1, 2, 2, 2, 3][self.random.usize(..7)] {
                    let is_name = is_name[self.random.usize(..if index == 0 { 4 } else { 2 })];
                    words.push(if is_name { self.name(state) } else { self.number(state) });
                }
                words.join(" ")
            }
            _ => match self.random.u8(..3) {
                0 => (0..self.short_length()).map(|_| self.character()).collect(),
                1 => self.random.choice(&self.program.texts).cloned().unwrap_or_default(),
                _ => (0..self.random.u8(1..4)).map(|_| self.word(state)).collect::<Vec<_>>().join(" "),
            },
        };
        self.fit(line.chars())
    }

    /// Draws some of a line's arguments anew, each of the kind that it was.
    pub fn adapt(&mut self, line: &str, state: &Words) -> String {
        let mut words = words_of(line);
        for word in words.iter_mut().skip(self.first_argument(line)) {
            if self.random.u8(..3) > 0 {
                let is_number = word.parse::<u64>().is_ok() && self.random.u8(..4) > 0;
                *word = if is_number { self.number(state) } else { self.name(state) };
            }
        }
        self.fit(words.join(" ").chars())
    }

    /// Puts numbers of the state in place of a line's own.
    pub fn with_numbers_of(&mut self, line: &str, state: &Words) -> String {
        let mut words = words_of(line);
        for word in words.iter_mut().filter(|word| word.parse::<u64>().is_ok()) {
            if let Some(number) = self.random.choice(&state.numbers) {
                *word = number.to_string();
            }
        }
        self.fit(words.join(" ").chars())
    }

    /// The ways to type some lines again: as they are, or with the next name or number for one argument.
    pub fn repetitions(&self, lines: &[String]) -> Vec<Vec<String>> {
        let arguments = lines.iter().flat_map(|line| words_of(line).split_off(self.first_argument(line)));
        let renamed =
            arguments.take(RENAMED_ARGUMENTS).map(|word| rename(lines, &word, &self.successor(&word)));
        [lines.to_vec()].into_iter().chain(renamed).collect()
    }

    /// Another word of the same kind and, but for a number, the same length.
    pub fn successor(&self, word: &str) -> String {
        if let Ok(number) = word.parse::<u32>() {
            return (u64::from(number) + 1).to_string();
        }
        let mut characters: Vec<char> = word.chars().collect();
        for character in characters.iter_mut().rev() {
            let (next, carries) = match *character {
                'z' => ('a', true),
                'a'..='y' => ((*character as u8 + 1) as char, false),
                '{' => ('z', false),
                '"'..='~' => ((*character as u8 - 1) as char, false),
                _ => (self.keyboard.top(), true),
            };
            *character = if self.keyboard.characters.contains(&next) { next } else { self.keyboard.top() };
            if !carries {
                break;
            }
        }
        characters.into_iter().collect()
    }

    pub fn word(&mut self, state: &Words) -> String {
        match self.random.u8(..5) {
            0 if let Some(command) = self.random.choice(&self.commands) => command.clone(),
            0 | 1 => self.number(state),
            _ => self.name(state),
        }
    }

    fn name(&mut self, state: &Words) -> String {
        let known = match self.random.u8(..10) {
            0..6 => &state.texts,
            6 => &state.mentioned,
            7 if self.random.bool() => &self.program.mentioned,
            7 => &self.program.texts,
            _ => &Vec::new(),
        };
        match (self.random.choice(known), self.random.choice(&state.texts)) {
            (Some(name), _) => name.clone(),
            (None, Some(name)) if self.random.bool() => self.successor(name),
            _ if self.random.bool() => (0..3).map(|_| self.random.lowercase()).collect(),
            _ => self.keyboard.top().to_string().repeat(self.short_length()),
        }
    }

    fn number(&mut self, state: &Words) -> String {
        let number = match self.random.u8(..8) {
            0..3 => self.random.choice(&state.numbers).copied(),
            3 | 4 => self.random.choice(&self.program.numbers).copied(),
            5 => Some(10u64.pow(self.random.u32(1..4)) - 1),
            _ => None,
        };
        let number = number.unwrap_or_else(|| self.random.u64(..12));
        match self.random.u8(..10) {
            0 => number + 1,
            1 => number.saturating_sub(1),
            _ => number,
        }
        .to_string()
    }

    fn character(&mut self) -> char {
        let all = &self.keyboard.characters;
        match self.random.u8(..8) {
            0..4 if let Some(named) = self.random.choice(&self.named).filter(|it| all.contains(it)) => *named,
            4 => self.keyboard.top(),
            5 if all.contains(&'9') => self.random.digit(10),
            _ => all[self.random.usize(..all.len())],
        }
    }

    /// Mostly small, and at most a whole line.
    fn short_length(&mut self) -> usize {
        let most = self.random.usize(1..=self.keyboard.length.max(1));
        let most = self.random.usize(1..=most);
        self.random.usize(1..=most + 1)
    }

    fn fit(&self, line: impl IntoIterator<Item = char>) -> String {
        line.into_iter().take(self.keyboard.length).collect()
    }
}

/// Joining them with spaces gives the line back.
pub(crate) fn words_of(line: &str) -> Vec<String> {
    line.split(' ').map(String::from).collect()
}

/// Replaces a word throughout a session.
pub(crate) fn rename(lines: &[String], old: &str, new: &str) -> Vec<String> {
    let in_line = |line: &String| {
        line.split(' ').map(|word| if word == old { new } else { word }).collect::<Vec<_>>().join(" ")
    };
    lines.iter().map(in_line).collect()
}

fn starts_with_word(line: &str, word: &str) -> bool {
    line.strip_prefix(word).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
}
