//! What each construct costs on the compiler's machine, besides its operands.
//!
//! The figures follow from the core encoding of each construct. The meter, which runs that encoding,
//! is tested against the compiler's recorded counts, and the other engines against the meter.

/// The steps of an application, besides the function's body.
pub const APPLICATION_STEPS: u64 = 15;
/// The cells that an application holds just before the function's body starts.
pub const APPLICATION_CELLS: u64 = 3;
/// The pairs that an application builds.
pub const APPLICATION_BUILT: u64 = 4;
/// The steps of an `if`, besides its condition and the arm that it takes.
pub const IF_STEPS: u64 = 2;
/// The steps of a refinement, besides applying the validator.
pub const CHECK_STEPS: u64 = 16;

/// The steps of a triple, besides its three functions.
pub const TRIPLE_STEPS: u64 = 10;
/// The steps and the cells of the function that stands for a site.
pub const SITE_CELLS: u64 = 5;
/// The steps of building a site's tower, besides the application and the levels.
pub const TOWER_STEPS: u64 = 94;
/// The cells, beyond the finished tower, that are live as its last level is built.
pub const TOWER_SCAFFOLDING: u64 = 17;
/// The steps that each use of a site pays for each level that its cap allows, reached or not.
pub const STEPS_PER_LEVEL: u64 = 22;
/// The cells of each such level.
pub const CELLS_PER_LEVEL: u64 = 3;

/// The steps of a Church numeral such as `$3`.
pub const NUMERAL_STEPS: u64 = 24;
/// The steps of running a Church numeral, besides the application and the rounds.
pub const REPEAT_STEPS: u64 = 28;
/// The steps of each of those rounds, besides the function's body.
pub const ROUND_STEPS: u64 = 19;

/// The steps of reading the variable with this de Bruijn index.
pub const fn variable_steps(index: u32) -> u64 {
    index as u64 + 2
}

/// The levels of a site's tower, and so the tests that it can run before it overflows.
pub fn tests_allowed(cap: Option<u32>) -> u32 {
    cap.unwrap_or(0) + 1
}

/// By site: the least cap that allows this many tests, or none if it runs none.
pub fn least_caps(tests: &[u32]) -> Vec<Option<u32>> {
    tests.iter().map(|tests| tests.checked_sub(1)).collect()
}
