//! Writes data as a person would.

use telomare_base::cut;
use telomare_term::{Data, turn};

use crate::readings::{quoted, shortest};

/// Longer texts are cut.
const LONGEST: usize = 200;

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
    cut(&shortest(value), LONGEST)
}
