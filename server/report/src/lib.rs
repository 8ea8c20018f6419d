//! The costs and faults of a Telomare file, in its author's names and places.
//!
//! Every message and fix that comes after parsing is written here, from what `analysis` finds.
//!
//! | Job | Where |
//! | --- | --- |
//! | the [`Report`], and its figures | `report`, `assemble` |
//! | diagnostics on files, names, types and arguments | `front_end` |
//! | diagnostics on sizing and refinements | `sizing` |
//! | diagnostics on caps, bounds and sessions | `caps`, `walk`, `unbounded`, `sessions` |
//! | diagnostics on directives | `directives`, `budget` |
//! | words for caps, values and a turn's result | `wording`, `show`, `readings`, `reply` |
//! | what compiles an edited text to find out | `fixes`, `retained`, `evaluate`, `examples` |

mod analyzer;
mod assemble;
mod budget;
mod caps;
mod directives;
mod evaluate;
mod examples;
mod fixes;
mod front_end;
mod overflow;
mod readings;
mod reply;
mod report;
mod retained;
mod sessions;
mod show;
mod sizing;
mod source;
mod unbounded;
mod walk;
pub mod wording;

pub use analyzer::{Analyzer, rejection};
pub use directives::remove_allowed;
pub use evaluate::{Evaluation, EvaluationCaps, Evaluator, Failure};
pub use examples::Tried;
pub use fixes::{has_tried_fixes, tried_fixes};
pub use front_end::{front_end_diagnostics, saving_faults};
pub use overflow::describe_overflow;
pub use readings::{Form, Reading, readings};
pub use reply::Reply;
pub use report::*;
pub use show::{describe_session, list_session, plain_session, show_value};
pub use telomare_analysis::{CapsChoice, Tier};
