//! The term's tags, and the runs of them that a core node stands for.
//!
//! The term is stored in prefix order, a byte for each node. A `D` is followed by its function's index.

pub const Z: u8 = 0;
pub const P: u8 = 1;
pub const E: u8 = 2;
pub const S: u8 = 3;
pub const D: u8 = 4;
pub const G: u8 = 5;
pub const L: u8 = 6;
pub const R: u8 = 7;
pub const A: u8 = 8;

/// Followed by the argument, then the function.
pub const APP: &[u8] = &[S, S, P, D, P, L, R, E, P, L, E, R, R, E, P];

/// Followed by the condition, a `P`, the `else` part and the `then` part.
pub const IF: &[u8] = &[S, P, S, P, G];

/// These three in turn are followed by the validator, then the value.
pub const CHECK: [&[u8]; 3] = [&[S, P, D, S, P, S, P, A], APP, &[R, E, L, E, R, E, P]];
/// The fixed indexes of the two functions in a check.
pub const CHECK_INDEXES: [i64; 3] = [-10, -1, 0];

/// The overflow of a site, followed by that site's number.
pub const OVERFLOW: &[u8] = &[S, P, A, P, Z];

/// What lies between a site's tower and its overflow. No Church numeral is followed by both.
pub const AFTER_TOWER: &[u8] = &[Z, D, S, P];

/// The bytes that a run of tags takes.
pub fn length(tags: &[u8]) -> u64 {
    tags.iter().map(|&tag| if tag == D { 9 } else { 1 }).sum()
}
