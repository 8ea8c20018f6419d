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
//! | words for caps, values and a turn's result | `wording`, `show`, `reply` |
//! | what compiles an edited text to find out | `fixes`, `retained`, `evaluate` |

mod analyzer;
mod assemble;
mod budget;
mod directives;
mod evaluate;
mod fixes;
mod front_end;
mod reply;
mod report;
mod retained;
mod show;
mod sizing;
mod walk;
pub mod wording;

pub use analyzer::{Analyzer, rejection};
pub use directives::remove_allowed;
pub use evaluate::{Evaluation, evaluate};
pub use fixes::{has_tried_fixes, tried_fixes};
pub use front_end::front_end_diagnostics;
pub use reply::Reply;
pub use report::*;
pub use show::{describe_input, show_value};
pub use telomare_analysis::Tier;
