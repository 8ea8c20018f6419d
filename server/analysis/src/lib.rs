//! Compiles a Telomare file, and runs the engines on it. It finds facts, and words none of them.
//!
//! | Step | Gives | Where |
//! | --- | --- | --- |
//! | lower, check and size | a [`Compiled`] file | `compile`, `known` |
//! | walk it, and find its formulas | [`Findings`] | `cache`, `measure`, `by_formula` |
//! | prepare it for the meter | a [`Runnable`] | `run` |

mod by_formula;
mod cache;
mod compile;
mod known;
mod measure;
mod run;

pub use by_formula::by_formula;
pub use cache::{Cache, Findings};
pub use compile::{Caps, Compiled, compile, compile_unsized, compile_untyped};
pub use measure::{Measured, Profiled, SessionBounds, Tier};
pub use run::Runnable;
pub use telomare_syntax::directives::CapsChoice;
