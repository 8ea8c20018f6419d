//! Bounds in the words that hints, hovers and diagnostics share.

use telomare_bound::{Bound, Estimate};
use telomare_formula::{Caps, Formula};
use telomare_report::{Called, Cost, Function, Report, wording};

use super::view::{View, called, formula};

/// The most characters of a formula or a reason in one hint. The hover has the rest.
pub(super) const LONGEST_TEXT: usize = 44;

/// The three figures of a definition or of a turn.
#[derive(Clone)]
pub(super) struct ShownBounds<'a> {
    pub cells: &'a Estimate,
    pub steps: &'a Estimate,
    /// None if no recursion runs.
    pub cap: Option<Cap<'a>>,
    pub scope: Coverage,
    /// What a program may not keep to. It goes wherever the figures go, and before them.
    pub proviso: Option<&'static str>,
}

#[derive(Clone)]
pub(super) enum Cap<'a> {
    Holds(u32),
    /// The call runs a site that overflows, or may.
    Doubtful(u32),
    Needed(&'a Bound),
}

/// What a set of bounds covers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Coverage {
    /// One turn, whose cells are the whole peak.
    Turn,
    /// Every call that `main` can make.
    Called,
    /// Any call, in terms of its arguments.
    General,
}

impl<'a> ShownBounds<'a> {
    /// The bounds to show for a definition of the viewed file.
    pub fn best(view: &'a View, name: &str) -> Option<Self> {
        let function = view.function(name)?;
        Self::of_function(view.program(), function)
    }

    /// Its `called` bounds in `report`, or else its formula. For `main`, those of a turn.
    pub fn of_function(report: &'a Report, function: &'a Function) -> Option<Self> {
        let Some(called) = called(function) else { return formula(function).map(Self::of_formula) };
        let bounds = Self::of_called(called);
        Some(match &report.program {
            Some(program) if report.is_main(function) => {
                Self { cap: bounds.cap, ..Self::of_turn(program.headline()) }
            }
            _ => bounds,
        })
    }

    pub fn of_turn(cost: &'a Cost) -> Self {
        Self { cells: &cost.cells, steps: &cost.steps, cap: None, scope: Coverage::Turn, proviso: None }
    }

    pub fn of_formula(formula: &'a Formula) -> Self {
        let cap = formula.iterations.known().filter(|cap| cap.as_constant() != Some(0)).map(Cap::Needed);
        let is_alone = formula.premises.iter().any(|premise| premise == wording::ALONE);
        let proviso = match (is_alone, formula.caps == Caps::Least) {
            (true, true) => Some("(alone, least caps)"),
            (true, false) => Some("(alone)"),
            (false, true) => Some("(least caps)"),
            (false, false) => None,
        };
        Self { cells: &formula.cells, steps: &formula.steps, cap, scope: Coverage::General, proviso }
    }

    fn of_called(called: &'a Called) -> Self {
        let cap = called.iterations.map(if called.may_overflow { Cap::Doubtful } else { Cap::Holds });
        Self {
            cells: &called.cost.cells,
            steps: &called.cost.steps,
            cap,
            scope: Coverage::Called,
            proviso: None,
        }
    }

    pub fn is_called(&self) -> bool {
        self.scope != Coverage::General
    }

    /// `≤ +3,120 cells`. The plus marks a call's extra cells, as opposed to a whole peak.
    pub fn cells_text(&self, write: impl Fn(&Bound) -> String) -> String {
        let plus = if self.scope == Coverage::Turn { "" } else { "+" };
        self.cells.known().map_or("cells unknown".to_owned(), |bound| at_most(plus, &write(bound), "cells"))
    }

    pub fn steps_text(&self, write: impl Fn(&Bound) -> String) -> String {
        self.steps.known().map_or("steps unknown".to_owned(), |bound| at_most("", &write(bound), "steps"))
    }

    pub fn cap_text(&self, write: impl Fn(&Bound) -> String) -> Option<String> {
        Some(match *self.cap.as_ref()? {
            Cap::Holds(cap) => wording::cap(cap, false),
            Cap::Doubtful(cap) => wording::cap(cap, true),
            Cap::Needed(bound) => format!("cap {}", write(bound)),
        })
    }

    /// The cells and the steps, in full.
    pub fn exact(&self) -> String {
        self.qualified(format!(
            "{} and {}",
            self.cells_text(Bound::to_string),
            self.steps_text(Bound::to_string)
        ))
    }

    /// All three on one line.
    pub fn line(&self, write: impl Fn(&Bound) -> String) -> String {
        let figures = [Some(self.cells_text(&write)), Some(self.steps_text(&write)), self.cap_text(&write)];
        self.qualified(figures.into_iter().flatten().collect::<Vec<_>>().join(", "))
    }

    fn qualified(&self, figures: String) -> String {
        self.proviso.map(|proviso| format!("{proviso} ")).unwrap_or_default() + &figures
    }
}

/// An order of growth, such as `≈ n⁴`, is no upper bound.
fn at_most(sign: &str, figure: &str, unit: &str) -> String {
    if figure.starts_with('≈') { format!("{figure} {unit}") } else { format!("≤ {sign}{figure} {unit}") }
}
