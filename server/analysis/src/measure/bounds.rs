//! Puts the two walks' figures in one form.

use telomare_bound::{Bound, Factor, Measure, Sum};
use telomare_machine::{Bounds, Walk, Witnesses};
use telomare_shape::{Findings, Usage};

use super::Measured;

/// Bounds on any turn of any session, in terms of `|line|`.
pub struct SessionBounds {
    pub steps: Bound,
    pub cells: Bound,
}

impl Measured {
    /// None unless the state has a bound.
    pub fn session_bounds(&self) -> Option<SessionBounds> {
        self.by_line(self.session.turn?, &self.walk.as_ref().ok()?.any)
    }

    /// The same for turns that pass every refinement.
    pub fn valid_session_bounds(&self) -> Option<SessionBounds> {
        self.by_line(self.session.valid_turn?, self.walk.as_ref().ok()?.valid.as_ref()?)
    }

    /// A bound for any input holds in a session too, where the input is a pair of the line and a state.
    fn by_line(&self, in_sessions: Usage, on_any_input: &Bounds) -> Option<SessionBounds> {
        let line = Factor::new(Measure::Size, "line");
        let beside_line = self.session.state_cells?.saturating_add(1);
        let least = |copies: u32, figure: Option<u64>, any: &Bound| {
            let by_any = beside_input(any).map(|figure| (0, figure.saturating_add(beside_line)));
            let (copies, figure) = by_any.into_iter().fold((copies, or_too_large(figure)), Ord::min);
            Bound::from(Sum::atom(line.clone()) * (1 + u64::from(copies)) + figure)
        };
        Some(SessionBounds {
            steps: least(0, in_sessions.steps, &on_any_input.steps),
            cells: least(in_sessions.input_copies, in_sessions.cells, &on_any_input.cells),
        })
    }
}

pub(super) fn of_shapes(found: &Findings) -> Walk {
    Walk {
        // The input is evaluated as a literal, and stays live through the turn.
        any: bounds(found.any, 1),
        valid: found.valid.map(|usage| bounds(usage, 1)),
        valid_input_size: found.valid_input_size,
        functions: found.functions.iter().map(|call| call.map(|usage| bounds(usage, 0))).collect(),
        reached: found.reached.clone(),
        suspects: Vec::new(),
        witnesses: Witnesses::default(),
    }
}

/// The turn's bound may be from a closer analysis than a call's. A call that has no figure is left so.
pub(super) fn with_calls_within_turn(mut walk: Walk) -> Walk {
    let limit = |call: &mut Bound, turn: &Bound| {
        if let Some(most) = beside_input(turn).map(Bound::constant)
            && call.covers(&most)
            && !call.overflowed()
        {
            *call = most;
        }
    };
    for call in walk.functions.iter_mut().flatten() {
        limit(&mut call.steps, &walk.any.steps);
        limit(&mut call.cells, &walk.any.cells);
    }
    walk
}

/// What a turn's bound allows beside the input, if it counts that only once.
fn beside_input(turn: &Bound) -> Option<u64> {
    Some(turn.constant_part()).filter(|&figure| Bound::of_input(1, figure).covers(turn))
}

fn bounds(usage: Usage, inputs: u64) -> Bounds {
    Bounds {
        steps: Bound::of_input(inputs, or_too_large(usage.steps)),
        cells: Bound::of_input(inputs + u64::from(usage.input_copies), or_too_large(usage.cells)),
        iterations: usage.iterations,
        may_overflow: usage.may_overflow,
    }
}

/// A bound that has saturated is shown as unknown.
fn or_too_large(figure: Option<u64>) -> u64 {
    figure.unwrap_or(u64::MAX)
}
