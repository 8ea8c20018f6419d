//! What `main` is given and what it gives back, in one turn of a session.
//!
//! The opening turn's input is zero, and each later one is `(line, state)`. A result is
//! `(display, state)`, and a state of zero ends the session.

use crate::{Data, Step};

/// Where a later turn's input holds its line.
pub const LINE: Step = Step::Left;
/// Where a later turn's input, and any result, holds its state.
pub const STATE: Step = Step::Right;

pub fn opening_input() -> Data {
    Data::number(0)
}

pub fn input(line: &str, state: &Data) -> Data {
    Data::pair(&Data::string(line), state)
}

/// The line and the state of an input; none for the opening turn.
pub fn line_and_state(input: &Data) -> Option<(Data, Data)> {
    input.as_pair()
}

/// What a result displays, and the next turn's state if there is a next turn. A result of zero has neither.
pub fn display_and_state(result: &Data) -> Option<(Data, Option<Data>)> {
    let (display, state) = result.as_pair()?;
    Some((display, Some(state).filter(continues)))
}

/// Whether it is the opening turn, or a line without control characters and a state that continues.
pub fn is_typable(input: &Data) -> bool {
    line_and_state(input).is_none_or(|(line, state)| continues(&state) && line.as_line().is_some())
}

fn continues(state: &Data) -> bool {
    *state != Data::number(0)
}
