//! Compiles a Telomare file, and runs the engines on it. It finds facts, and words none of them.
//!
//! | Step | Gives | Where |
//! | --- | --- | --- |
//! | lower, check and size | a [`Compiled`] file | `compile` |
//! | walk it, and find its formulas | [`Findings`] | `cache`, `measure` |
//! | prepare it for the meter | a [`Runnable`] | `run` |

mod cache;
mod compile;
mod measure;
mod run;

pub use cache::{Cache, Findings};
pub use compile::{Caps, Compiled, compile, compile_untyped};
pub use measure::{Measured, Tier};
pub use run::Runnable;
