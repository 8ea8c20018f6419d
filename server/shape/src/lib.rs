//! The shape walk: bounds, safe caps and session invariants of a Telomare program, in milliseconds.
//!
//! It runs the program on *shapes*, which are sets of values, and remembers each call. At an `if` or
//! a refinement it runs the condition backward, to *narrow* each variable to the values that go that
//! way. It never asks which input led to a value, and so its work follows the sizes of values rather
//! than the number of paths.
//!
//! | Question | Function |
//! | --- | --- |
//! | What does a turn cost under these caps, and which may overflow? | [`walk`] |
//! | Which caps suffice, and what does a turn cost under them? | [`safe_caps`] |
//! | What do the refinements of `main` let through? | [`accepted`] |
//! | Which parts of the input need a refinement? | [`unbounded_parts`] |
//! | Which limits on them suit the program? | [`fitting_limits`] |

mod accepted;
mod caps;
mod code;
mod cost;
mod findings;
mod fitting;
mod fuel;
mod parts;
mod session;
mod shapes;
mod unbounded;
mod walker;

pub use accepted::{Accepted, accepted};
pub use caps::{SafeCaps, Swelling, safe_caps};
pub use code::Code;
pub use findings::{Findings, GaveUp, Usage, walk, walk_closely, walk_coarsely, walk_with};
pub use fitting::fitting_limits;
pub use parts::{Dimension, InputPart, Limits, PathStep};
pub use session::{Excess, Session};
pub use unbounded::{UnboundedPart, unbounded_parts};
pub use walker::Precision;
