//! Facts about a value that are set when it is made, and spare a walk over it.

use super::{Structure, Value, Values};

pub type Flags = u16;

// These hold if some leaf has them. The leaves are what lies under a value's outer choices.
/// It can be zero.
pub const ZERO: Flags = 1 << 0;
/// It can be a pair.
pub const PAIR: Flags = 1 << 1;
pub const FUNCTION: Flags = 1 << 2;
pub const ABORTED: Flags = 1 << 3;
/// An unknown that nothing bounds, or the abort that reports one.
pub const UNBOUNDED: Flags = 1 << 4;
pub const CUT: Flags = 1 << 5;

// These hold if any part has them, at any depth.
pub const HOLDS_CUT: Flags = 1 << 6;
/// Anything but zeros and pairs.
pub const HOLDS_SYMBOL: Flags = 1 << 7;
/// An abort that crashes the compiler.
pub const HOLDS_CRASH: Flags = 1 << 8;
/// An abort that the compiler reads as `unbounded-input`.
pub const HOLDS_UNBOUNDED: Flags = 1 << 9;
/// An abort that the compiler reads as `over-budget`.
pub const HOLDS_OVERFLOW: Flags = 1 << 10;
const HOLDS: Flags = HOLDS_CUT | HOLDS_SYMBOL | HOLDS_CRASH | HOLDS_UNBOUNDED | HOLDS_OVERFLOW;

/// The compiler's own aborts are pairs that start with these numbers.
pub mod message {
    /// Followed by a site.
    pub const OVERFLOW: u32 = 0;
    /// Followed by zero.
    pub const UNKNOWN_VERDICT: u32 = 2;
    /// Followed by a site.
    pub const UNBOUNDED: u32 = 3;
}

#[inline(always)]
pub(super) fn of(structure: Structure, values: &Values) -> Flags {
    let own = match structure {
        Structure::Pair(left, right) => return PAIR | (values.flags(left) | values.flags(right)) & HOLDS,
        Structure::Either(_, zero, pair) => values.flags(zero) | values.flags(pair),
        Structure::Input(path) if values.bounded.get(path.index()) == Some(&true) => ZERO | PAIR,
        Structure::Input(_) => ZERO | PAIR | UNBOUNDED,
        Structure::Code(_) | Structure::Abort | Structure::Pass | Structure::Test { .. } => FUNCTION,
        Structure::Rec { saved, .. } => FUNCTION | values.flags(saved) & HOLDS,
        Structure::Aborted { message, .. } => ABORTED | of_message(message, values),
        _ => 0,
    };
    own | HOLDS_SYMBOL
}

/// What the compiler makes of an abort's message. It is nothing for a user's `(1, text)`.
pub fn of_message(message: Value, values: &Values) -> Flags {
    let Structure::Pair(kind, detail) = values.structure(message) else { return 0 };
    match (kind.as_number(), detail.as_number()) {
        (Some(message::OVERFLOW), Some(_)) => HOLDS_OVERFLOW,
        (Some(message::UNBOUNDED), Some(_)) => UNBOUNDED | HOLDS_UNBOUNDED,
        (Some(message::UNBOUNDED), None) => UNBOUNDED | HOLDS_CRASH,
        (Some(message::OVERFLOW), None) | (Some(message::UNKNOWN_VERDICT), Some(0)) => HOLDS_CRASH,
        _ => 0,
    }
}
