//! The costliest inputs found. A witness is metered, so it is only ever a lower bound.

use telomare_term::Data;
use telomare_term::turn::is_typable;

use crate::meter::Meter;

/// Their own size is left out when inputs are compared, since any input can be padded.
#[derive(Clone, Debug, Default)]
pub struct Witnesses {
    pub largest: Option<MeteredInput>,
    pub slowest: Option<MeteredInput>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MeteredInput {
    pub input: Data,
    pub steps: u64,
    pub peak: u64,
    pub valid: bool,
}

impl Witnesses {
    /// Meters an input, keeps it if it is the costliest, and gives the steps that this took.
    pub fn consider(&mut self, input: Data, meter: Meter) -> u64 {
        let Ok(turn) = meter.turn(&input) else { return meter.limits.steps };
        let witness = Some(MeteredInput { input, steps: turn.steps, peak: turn.peak, valid: turn.valid });
        self.merge(Self { largest: witness.clone(), slowest: witness });
        turn.steps
    }

    pub(crate) fn merge(&mut self, other: Self) {
        keep_costlier(&mut self.largest, other.largest, |witness| witness.peak);
        keep_costlier(&mut self.slowest, other.slowest, |witness| witness.steps);
    }

    /// The highest peak and the most steps, each less the input's size.
    pub(crate) fn figures(&self) -> [u64; 2] {
        [
            self.largest.as_ref().map_or(0, |witness| witness.peak - witness.input.size()),
            self.slowest.as_ref().map_or(0, |witness| witness.steps - witness.input.size()),
        ]
    }
}

/// Of two that are within half a percent, the one that a person can type wins; on a tie, the smaller.
fn keep_costlier(
    best: &mut Option<MeteredInput>,
    other: Option<MeteredInput>,
    figure: fn(&MeteredInput) -> u64,
) {
    let score = |witness: &MeteredInput| {
        let size = witness.input.size();
        let weight = if is_typable(&witness.input) { 201 } else { 200 };
        ((figure(witness) - size) * weight, std::cmp::Reverse(size))
    };
    if other.as_ref().map(score) > best.as_ref().map(score) {
        *best = other;
    }
}
