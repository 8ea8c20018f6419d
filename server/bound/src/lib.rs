//! Cost bounds: the largest of a few sums over argument sizes.
//!
//! No coefficient is negative, so a factor of a term may be replaced by any bound on it.

mod bound;
mod coefficient;
mod estimate;
mod factor;
mod growth;
mod json;
mod legend;
mod quantity;
mod sum;
#[cfg(test)]
mod tests;
mod text;
mod totals;

pub use bound::Bound;
pub use coefficient::Coefficient;
pub use estimate::Estimate;
pub use factor::{Each, Factor, Follows, Measure, PathStep};
pub use growth::Growth;
pub use legend::Legend;
pub use quantity::{Operation, Quantity};
pub use sum::{Sum, Term};
pub use text::rounded_figure;
