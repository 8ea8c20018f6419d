//! Telomare's cost machine: the exact meter and the static space walk.
//!
//! Both are one interpreter. The [`Meter`] runs it on a known input and counts what the reference
//! counts. The [`walk`] runs it on an unknown input, and its counts are then bounds for every input.

mod abort;
mod arms;
mod bounds;
mod calls;
mod choice;
mod code;
mod fork;
mod guard;
mod heap;
mod input;
mod leads;
mod machine;
mod meter;
mod overflow;
mod profile;
mod refine;
mod sample;
mod sharing;
mod walk;
mod witness;

pub use bounds::{Bounds, Walk};
pub use calls::{CallRecord, Usage};
pub use code::Executable;
pub use meter::{Halt, Meter, Outcome, RunLimits, Turn};
pub use overflow::{Overflow, Suspect};
pub use profile::{Profile, ProfileEntry};
pub use walk::{Effort, GaveUp, walk};
pub use witness::{Witness, Witnesses};
