//! The costs and faults of a Telomare file, in its author's names and places.
//!
//! Every message and fix that comes after parsing is written here, from what `analysis` finds.
//!
//! | Job | Where |
//! | --- | --- |
//! | the [`Report`], and its figures | `report`, `assemble` |
//! | diagnostics on files, names, types and arguments | `front_end` |
//! | diagnostics on sizing and refinements | `sizing` |
//! | diagnostics on the walk, and on directives | `walk`, `directives`, `budget` |
//! | words for caps, values and a turn's result | `wording`, `show`, `readings`, `reply` |
//! | what compiles an edited text to find out | `fixes`, `retained`, `evaluate`, `examples` |

mod analyzer;
mod assemble;
mod budget;
mod directives;
mod evaluate;
mod examples;
mod fixes;
mod front_end;
mod readings;
mod reply;
mod report;
mod retained;
mod show;
mod sizing;
mod walk;
pub mod wording;

pub use analyzer::{Analyzer, rejection};
pub use directives::remove_allowed;
pub use evaluate::{Evaluation, Evaluator, Failure};
pub use examples::Tried;
pub use fixes::{has_tried_fixes, tried_fixes};
pub use front_end::{front_end_diagnostics, saving_faults};
pub use readings::{Form, Reading, readings};
pub use reply::Reply;
pub use report::*;
pub use show::{describe_input, show_value};
pub use telomare_analysis::Tier;
