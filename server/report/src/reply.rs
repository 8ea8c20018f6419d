//! A turn's result as the person at the keyboard sees it.

use telomare_machine::Outcome;
use telomare_term::{Data, turn};

use crate::show_value;

/// What a turn means to the person at the keyboard.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reply {
    /// What is printed, less the line break.
    pub text: String,
    /// The state for the next turn; none ends the run.
    pub state: Option<Data>,
    pub aborted: bool,
}

impl Reply {
    pub fn to(outcome: &Outcome) -> Self {
        let last = |text: String, aborted: bool| Self { text, state: None, aborted };
        let result = match value_of(outcome) {
            Ok(result) => result,
            Err(failure) => return last(format!("runtime error:\n{failure}"), true),
        };
        let Some((display, state)) = turn::display_and_state(result) else {
            return last("aborted".to_owned(), true);
        };
        match display.as_string() {
            Some(text) => Self { text, state, aborted: false },
            None => last(format!("error converting display value:\n{}", show_value(&display)), true),
        }
    }
}

/// A turn's result, or what went wrong. Aborts read as the compiler's own do.
pub(crate) fn value_of(outcome: &Outcome) -> Result<&Data, String> {
    let overflow =
        |site: String| format!("recursion overflow (should be caught by other means) for rt: {site}");
    let message = match outcome {
        Outcome::Data(result) => return Ok(result),
        Outcome::Stuck => {
            return Err("The result needs a function used as data, or data called as a function.".to_owned());
        }
        Outcome::Function => return Err("The result holds a function.".to_owned()),
        Outcome::Overflow(site) => overflow(format!("Just {}", site.0)),
        Outcome::Aborted(payload) => match payload.as_pair().map(|(tag, rest)| (tag.as_number(), rest)) {
            Some((Some(0), site)) => {
                overflow(site.as_number().map_or("Nothing".to_owned(), |it| format!("Just {it}")))
            }
            Some((Some(1), text)) => match text.as_string() {
                Some(text) => format!("user abort: {text}"),
                None => format!("user abort invalid data: {}", show_value(&text)),
            },
            Some((Some(2), rest)) if rest == Data::number(0) => {
                "user abort of all possible abort reasons (non-deterministic input)".to_owned()
            }
            _ => format!("unexpected abort: {}", show_value(payload)),
        },
    };
    Err(format!("Aborted, {message}"))
}
