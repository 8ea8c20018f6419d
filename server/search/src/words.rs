//! The words and numbers that a program or a state holds, which are what a line is likely to need.

use rustc_hash::FxHashSet;
use telomare_term::core::{Core, Node, NodeId};
use telomare_term::{Data, Item};

/// Larger states are read only this far.
const MOST_ITEMS: usize = 2_000;

#[derive(Default)]
pub(crate) struct Words {
    /// A program's string literals, or the strings in a state.
    pub texts: Vec<String>,
    /// The words inside those literals, or of what was last displayed.
    pub mentioned: Vec<String>,
    pub numbers: Vec<u64>,
}

impl Words {
    /// The last in the core term come first, as they are nearest to `main`.
    pub fn of_program(core: &Core) -> Self {
        let mut words = Self::default();
        let mut is_read = vec![false; core.nodes.len()];
        for id in (0..core.nodes.len()).rev().map(NodeId::new) {
            match core[id] {
                _ if is_read[id.index()] => {}
                Node::Number(number) | Node::Iterate(number) => words.numbers.push(number.into()),
                // A site's number is none of the user's.
                Node::Pair(abort, payload) if core[abort] == Node::Abort => {
                    if let Node::Pair(_, site) = core[payload] {
                        is_read[site.index()] = true;
                    }
                }
                Node::Pair(..) => {
                    let (mut text, mut rest) = (String::new(), id);
                    while let Node::Pair(head, tail) = core[rest]
                        && let Node::Number(code) = core[head]
                        && let Some(character) = character(code.into())
                    {
                        (is_read[rest.index()], is_read[head.index()]) = (true, true);
                        text.push(character);
                        rest = tail;
                    }
                    words.mentioned.extend(split(&text));
                    words.texts.extend(Some(text).filter(|text| !text.contains('\n')));
                }
                _ => {}
            }
        }
        words.distinct()
    }

    /// Data has no types, so whatever can be read both ways is.
    pub fn of_state(state: &Data, display: &str) -> Self {
        let mut words = Self { mentioned: split(display).collect(), ..Self::default() };
        let mut rest = &state.items()[..state.items().len().min(MOST_ITEMS)];
        while let [first, after_first @ ..] = rest {
            if let Some((text, after)) = leading_text(rest) {
                // Two characters may also be a pair of a short name and a number.
                rest = if text.len() > 2 { after } else { after_first };
                words.texts.push(text);
                continue;
            }
            if let Item::Number(number) = *first {
                words.numbers.push(number);
                words
                    .texts
                    .extend(last_character(number).filter(char::is_ascii_alphanumeric).map(String::from));
            }
            rest = after_first;
        }
        words.distinct()
    }

    /// The characters that a program names, by a literal of their own or by their code.
    pub fn characters(&self) -> Vec<char> {
        let literals = self.texts.iter().filter_map(|text| text.parse::<char>().ok());
        let codes = self.numbers.iter().flat_map(|&code| [code, code + 1, code.saturating_sub(1)]);
        distinct(literals.chain(codes.filter_map(character)).filter(|it| !it.is_control()).collect())
    }

    fn distinct(mut self) -> Self {
        self.texts.retain(|text| !text.is_empty());
        Self {
            texts: distinct(self.texts),
            mentioned: distinct(self.mentioned),
            numbers: distinct(self.numbers),
        }
    }
}

/// A string of two characters or more, and what follows it.
fn leading_text(mut items: &[Item]) -> Option<(String, &[Item])> {
    let mut text = String::new();
    while let [Item::Pair, Item::Number(code), rest @ ..] = items {
        text.push(character(*code).filter(|it| !it.is_control())?);
        items = rest;
    }
    let [Item::Number(last), rest @ ..] = items else { return None };
    text.push(last_character(*last).filter(|_| !text.is_empty())?);
    Some((text, rest))
}

/// A list's last element `c` is stored as the number `c + 1`.
fn last_character(number: u64) -> Option<char> {
    character(number.checked_sub(1)?).filter(|it| !it.is_control())
}

fn character(code: u64) -> Option<char> {
    char::from_u32(code.try_into().ok()?).filter(|&it| it == '\n' || !it.is_control())
}

fn split(text: &str) -> impl Iterator<Item = String> {
    text.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty()).map(String::from)
}

fn distinct<T: Clone + Eq + std::hash::Hash>(mut all: Vec<T>) -> Vec<T> {
    let mut seen = FxHashSet::default();
    all.retain(|it| seen.insert(it.clone()));
    all
}
