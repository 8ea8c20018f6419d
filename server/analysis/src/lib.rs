//! From Telomare source to a report of its costs and faults.
//!
//! An [`Analyzer`] lowers a file, sizes it, walks it and finds its formulas. A [`Runnable`] stops
//! after sizing, and meters turns.

mod analyzer;
mod assemble;
mod budget;
mod evaluate;
mod explain;
mod measure;
mod report;
mod retained;
mod run;
mod show;

pub use analyzer::Analyzer;
pub use evaluate::{Evaluation, evaluate};
pub use explain::{has_tried_fixes, tried_fixes};
pub use report::*;
pub use run::{Reply, Runnable};
pub use show::{describe_input, show_value};
pub use telomare_machine::{CallRecord, Halt, Outcome, RunLimits, Turn};
