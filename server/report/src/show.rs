//! Writes data as a person would.

use telomare_base::cut;
use telomare_term::{Data, turn};

/// Longer texts are cut.
const LONGEST: usize = 200;
/// Lists inside lists are written as pairs below this depth.
const DEEPEST_LIST: u32 = 6;

/// A turn's input as a noun phrase: "the line `"3 4"` in state `1`".
pub fn describe_input(input: &Data) -> String {
    let Some((line, state)) = turn::line_and_state(input) else { return "the opening turn".to_owned() };
    match line.as_line() {
        Some(line) => {
            format!("the line `{}` in state `{}`", cut(&quoted(&line), LONGEST), show_value(&state))
        }
        None => format!("the input `({}, {})`", show_value(&line), show_value(&state)),
    }
}

/// Telomare source for a value: a number, a string or a list, in that order of preference.
pub fn show_value(value: &Data) -> String {
    cut(&show(value, DEEPEST_LIST), LONGEST)
}

fn show(value: &Data, depth: u32) -> String {
    let is_text = |text: &String| text.chars().all(|it| !it.is_control() || it == '\n' || it == '\t');
    if let Some(number) = value.as_number() {
        number.to_string()
    } else if let Some(text) = value.as_string().filter(is_text) {
        quoted(&text)
    } else if depth == 0 {
        value.to_string()
    } else {
        let elements: Vec<String> = value.elements().iter().map(|element| show(element, depth - 1)).collect();
        format!("[{}]", elements.join(", "))
    }
}

fn quoted(text: &str) -> String {
    let escape = |character: char| match character {
        '"' | '\\' | '\n' | '\t' => character.escape_default().to_string(),
        // A backtick would end the code that the string stands in. `\&` ends the digits.
        '`' => r"\96\&".to_owned(),
        _ => character.to_string(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}
