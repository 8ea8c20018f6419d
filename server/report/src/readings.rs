//! The ways to write one value. All data is a tree of pairs, so `98`, `"a"` and `[97]` are the same.

use serde::Serialize;
use telomare_term::Data;

/// Values inside values are written as plain pairs below this depth.
const DEEPEST: u32 = 6;

/// Telomare source for a value.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Reading {
    pub form: Form,
    pub source: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Form {
    Number,
    Text,
    /// A list in which whatever could be text is written so.
    ListWithText,
    List,
    Pairs,
}

impl Form {
    /// As in "as a list".
    pub fn name(self) -> &'static str {
        match self {
            Self::Number => "a number",
            Self::Text => "text",
            Self::ListWithText => "a list with text",
            Self::List => "a list",
            Self::Pairs => "pairs",
        }
    }
}

/// Each reading that fits, the likeliest first. There is at least one.
pub fn readings(value: &Data) -> Vec<Reading> {
    let (number, text) = (value.as_number(), as_text(&value.elements()));
    let is_wordy = text.as_ref().is_some_and(|text| text.contains(|it: char| it.is_ascii_alphabetic()));
    let quoted_text = text.as_deref().map(quoted);
    let candidates = [
        (Form::Number, number.map(|number| number.to_string())),
        (Form::Text, quoted_text.clone().filter(|_| is_wordy)),
        (Form::ListWithText, Some(list(value, true, DEEPEST)).filter(|list| list.contains('"'))),
        (Form::List, Some(list(value, false, DEEPEST))),
        (Form::Text, quoted_text.filter(|_| !is_wordy)),
        (
            Form::Pairs,
            number.is_none().then(|| if text.is_some() { value.to_string() } else { pairs(value, DEEPEST) }),
        ),
    ];
    candidates.into_iter().filter_map(|(form, source)| Some(Reading { form, source: source? })).collect()
}

/// One reading, for where there is room for no more: a number, text or a list, in that order of preference.
pub(crate) fn shortest(value: &Data) -> String {
    item(value, true, DEEPEST)
}

fn list(value: &Data, with_text: bool, depth: u32) -> String {
    let items: Vec<String> = value.elements().iter().map(|it| item(it, with_text, depth - 1)).collect();
    format!("[{}]", items.join(", "))
}

fn item(value: &Data, with_text: bool, depth: u32) -> String {
    if value.as_number().is_some() || depth == 0 {
        return value.to_string();
    }
    let text = with_text.then(|| as_text(&value.elements())).flatten();
    text.map_or_else(|| list(value, with_text, depth), |text| quoted(&text))
}

/// Pairs down the right, until what is left is a number or text.
fn pairs(value: &Data, depth: u32) -> String {
    if value.as_number().is_some() || depth == 0 {
        return value.to_string();
    }
    let elements = value.elements();
    let characters = elements.iter().rev().take_while(|element| character(element).is_some()).count();
    let (front, back) = elements.split_at(elements.len() - characters);
    let (front, last) = match (as_text(back).filter(|_| characters > 1), &elements[..]) {
        (Some(text), _) => (front, quoted(&text)),
        (None, [front @ .., last]) if last.as_number().is_some() => {
            (front, Data::list([last.clone()]).to_string())
        }
        (None, all) => (all, "0".to_owned()),
    };
    let opened: String = front.iter().map(|element| format!("({}, ", pairs(element, depth - 1))).collect();
    opened + &last + &")".repeat(front.len())
}

/// Tabs and line breaks alone are more likely the numbers 9 and 10.
fn as_text(elements: &[Data]) -> Option<String> {
    let text: String = elements.iter().map(character).collect::<Option<_>>()?;
    (text.is_empty() || text.contains(|it: char| !it.is_control())).then_some(text)
}

fn character(element: &Data) -> Option<char> {
    let character = char::from_u32(element.as_number()?.try_into().ok()?)?;
    (!character.is_control() || character == '\n' || character == '\t').then_some(character)
}

pub(crate) fn quoted(text: &str) -> String {
    let escape = |character: char| match character {
        '"' | '\\' | '\n' | '\t' => character.escape_default().to_string(),
        // A backtick would end the code that the string stands in. `\&` ends the digits.
        '`' => r"\96\&".to_owned(),
        _ => character.to_string(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}
