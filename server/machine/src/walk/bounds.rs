//! What a walk finds, and how the findings for different inputs combine.

use telomare_bound::Bound;

use crate::machine::calls::Usage;
use crate::walk::overflow::Suspect;
use crate::walk::witness::Witnesses;

/// Bounds that hold for every input.
#[derive(Clone, Debug)]
pub struct Walk {
    /// A whole turn, on any input.
    pub any: Bounds,
    /// A whole turn on input that passes every check; none if no input does.
    pub valid: Option<Bounds>,
    /// The most cells that such an input can have, if the checks pin that.
    pub valid_input_size: Option<u64>,
    /// By function: the worst call, if any input makes one.
    pub functions: Vec<Option<Bounds>>,
    /// By site: the most tests that one call runs.
    pub reached: Vec<u32>,
    /// Sites whose overflow may be part of a result. One may be listed more than once.
    pub suspects: Vec<Suspect>,
    /// The costliest inputs that were found.
    pub witnesses: Witnesses,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Bounds {
    pub steps: Bound,
    pub cells: Bound,
    /// The largest cap among the sites that run, or zero.
    pub iterations: u32,
    /// False only if no site runs past its cap.
    pub may_overflow: bool,
}

impl Walk {
    /// Takes in the walk of other inputs.
    pub(crate) fn or(mut self, other: Self) -> Self {
        let most = |mine: Option<Bounds>, theirs: Option<Bounds>| {
            mine.into_iter().chain(theirs).reduce(|a, b| a.max(&b))
        };
        self.any = self.any.max(&other.any);
        self.valid_input_size = match (&self.valid, &other.valid) {
            (Some(_), Some(_)) => self.valid_input_size.zip(other.valid_input_size).map(|(a, b)| a.max(b)),
            _ => self.valid_input_size.or(other.valid_input_size),
        };
        self.valid = most(self.valid, other.valid);
        for (mine, theirs) in self.functions.iter_mut().zip(other.functions) {
            *mine = most(mine.take(), theirs);
        }
        for (mine, theirs) in self.reached.iter_mut().zip(other.reached) {
            *mine = theirs.max(*mine);
        }
        self.witnesses.merge(other.witnesses);
        self.suspects.extend(other.suspects);
        self
    }

    /// Takes each figure of a walk of at least these inputs where that is smaller. Both are sound,
    /// and more effort does not always give less.
    pub fn tightened_by(mut self, other: &Self) -> Self {
        let least = |mine: Option<Bounds>, theirs: &Option<Bounds>| Some(mine?.min(theirs.as_ref()?));
        self.any = self.any.min(&other.any);
        self.valid = least(self.valid, &other.valid);
        self.valid_input_size = self.valid_input_size.into_iter().chain(other.valid_input_size).min();
        for (mine, theirs) in self.functions.iter_mut().zip(&other.functions) {
            *mine = least(mine.take(), theirs);
        }
        for (mine, &theirs) in self.reached.iter_mut().zip(&other.reached) {
            *mine = theirs.min(*mine);
        }
        self
    }
}

impl Bounds {
    fn max(self, other: &Self) -> Self {
        Self {
            steps: self.steps.max(&other.steps),
            cells: self.cells.max(&other.cells),
            iterations: self.iterations.max(other.iterations),
            may_overflow: self.may_overflow || other.may_overflow,
        }
    }

    fn min(self, other: &Self) -> Self {
        let least = |mine: Bound, theirs: &Bound| if mine.covers(theirs) { theirs.clone() } else { mine };
        Self {
            steps: least(self.steps, &other.steps),
            cells: least(self.cells, &other.cells),
            iterations: self.iterations.min(other.iterations),
            may_overflow: self.may_overflow && other.may_overflow,
        }
    }
}

impl From<Usage> for Bounds {
    fn from(usage: Usage) -> Self {
        Self {
            steps: Bound::constant(usage.steps),
            cells: Bound::of_input(usage.input_copies.into(), usage.cells),
            iterations: usage.iterations,
            may_overflow: usage.overflows,
        }
    }
}
