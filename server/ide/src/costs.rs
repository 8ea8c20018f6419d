//! The features that show what code costs: hints, hovers, actions and the messages of commands.

mod actions;
mod calls;
mod formulas;
mod hints;
mod history;
mod hover;
mod layout;
mod lookup;
mod markup;
mod program;
mod runs;
mod shift;
mod sites;
mod view;
mod wording;

pub use actions::{budget_fix, takes_budget};
pub use hints::{Hint, HintSettings};
pub use history::History;
pub use hover::Hover;
pub use lookup::CostLookup;
pub use markup::Markup;
pub use runs::{evaluation_message, worst_case_message};
pub use view::View;

use telomare_lower::Modules;

/// All that is known about the costs of one open file.
#[derive(Clone, Copy)]
pub struct Costs<'a> {
    /// The file as it is now, with its imports.
    pub modules: &'a Modules,
    /// The analysis of those texts, if it has finished.
    pub current: Option<&'a View>,
    pub history: &'a History,
}

impl<'a> Costs<'a> {
    /// The newest analysis, which is of an older text while the current one runs. A later dialect has none.
    fn newest(self) -> Option<&'a View> {
        let is_ours = |modules: &Modules| modules.later_dialect().is_none();
        self.current
            .or(self.history.latest())
            .filter(|view| is_ours(self.modules) && is_ours(&view.program().modules))
    }
}
