//! Telomare's cost machine: the exact meter and the static space walk.
//!
//! Both are one interpreter. The [`Meter`] runs it on a known input and counts what the compiler
//! counts. The [`walk`] runs it on an unknown input, and its counts are then bounds for every input.
//!
//! | Job | Where |
//! | --- | --- |
//! | compile a core term to instructions | `code` |
//! | hold cells, choices and guards | `store` |
//! | run instructions, and fork on choices | `machine` |
//! | run one known input | `meter`, `profile` |
//! | run many known inputs fast | `scout` |
//! | run all inputs, and look for the costly and the failing ones | `walk` |

mod code;
mod machine;
mod meter;
mod profile;
mod scout;
mod store;
mod walk;

pub use code::Executable;
pub use machine::calls::{CallRecord, Usage};
pub use meter::{Halt, Meter, Outcome, RunLimits, Turn};
pub use profile::{Profile, ProfileEntry};
pub use scout::{Scout, Sighting};
pub use walk::{Bounds, Effort, GaveUp, MeteredInput, Suspect, Walk, Witnesses, walk};
