//! Cost bounds: the largest of a few sums over argument sizes.
//!
//! Coefficients are natural numbers, so a bound only grows with its factors, and any factor may be
//! replaced by a bound on it.

mod bound;
mod estimate;
mod factor;
mod json;
mod sum;
#[cfg(test)]
mod tests;
mod text;

pub use bound::Bound;
pub use estimate::Estimate;
pub use factor::{Factor, Measure, PathStep};
pub use sum::{Sum, Term};
pub use text::rounded_figure;
