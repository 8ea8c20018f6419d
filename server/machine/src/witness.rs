//! Finds inputs that come near the bounds. A witness is metered, so it is only ever a lower bound.

use telomare_term::Data;

use crate::guard::Guard;
use crate::machine::Machine;
use crate::meter::{Halt, Meter};

/// How many of a walk's forks steer the choice of an input.
const STEERING_FORKS: usize = 2_000;
/// Further inputs that are tried for each figure, with the forks' gains shaken.
const SHAKEN_TRIES: usize = 3;
/// The steps that all the candidates together may take.
const SEARCH_STEPS: u64 = 300_000_000;

/// The costliest inputs found. Their own size is left out when they are compared, since any
/// program's input can be padded.
#[derive(Clone, Debug, Default)]
pub struct Witnesses {
    pub largest: Option<Witness>,
    pub slowest: Option<Witness>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Witness {
    pub input: Data,
    pub steps: u64,
    pub peak: u64,
    pub valid: bool,
}

impl Witnesses {
    /// Meters the opening turn and the candidates. Of two that cost nearly the same, the one that a
    /// person can type wins.
    pub fn among(candidates: &[Data], meter: Meter) -> Self {
        let opening = Data::number(0);
        let mut tried: Vec<Witness> = Vec::new();
        let mut steps = 0;
        for input in std::iter::once(&opening).chain(candidates) {
            if steps < SEARCH_STEPS && tried.iter().all(|earlier| earlier.input != *input) {
                match meter.turn(input) {
                    Ok(turn) => {
                        steps += turn.steps;
                        tried.push(Witness {
                            input: input.clone(),
                            steps: turn.steps,
                            peak: turn.peak,
                            valid: turn.valid,
                        });
                    }
                    Err(Halt::Cancelled) => break,
                    Err(_) => steps += meter.limits.steps,
                }
            }
        }
        let costliest = |figure: fn(&Witness) -> u64| {
            let score = |witness: &&Witness| {
                let cost = figure(witness) - witness.input.size();
                cost * if is_typable(&witness.input) { 101 } else { 100 }
            };
            tried.iter().rev().max_by_key(score).cloned()
        };
        Self { largest: costliest(|witness| witness.peak), slowest: costliest(|witness| witness.steps) }
    }
}

/// Whether it is the opening turn, or a line without control characters and a state.
pub(crate) fn is_typable(input: &Data) -> bool {
    input.as_pair().is_none_or(|(line, state)| state != Data::number(0) && line.as_line().is_some())
}

/// What a walk's forks say about which inputs cost most.
#[derive(Clone, Default)]
pub(crate) struct Leads {
    /// The inputs of each fork's costlier arm, and by how much it is costlier.
    cells: Vec<(u64, Guard)>,
    steps: Vec<(u64, Guard)>,
    /// The innermost arm in which the highest peak was met.
    peak: Option<(u64, Guard)>,
}

/// An arm's inputs, the new cells that it keeps, and the steps at its end.
type ArmCost = (Guard, u64, u64);

impl Leads {
    pub fn compare(&mut self, arm: ArmCost, other: Option<ArmCost>, peak: u64) {
        if self.peak.is_none_or(|(highest, _)| peak > highest) {
            self.peak = Some((peak, arm.0));
        }
        let Some(other) = other else { return };
        for (gains, mine, theirs) in [(&mut self.cells, arm.1, other.1), (&mut self.steps, arm.2, other.2)] {
            if mine != theirs {
                gains.push((mine.abs_diff(theirs), if mine > theirs { arm.0 } else { other.0 }));
            }
            if gains.len() == 2 * STEERING_FORKS {
                gains.sort_by_key(|&(gain, _)| std::cmp::Reverse(gain));
                gains.truncate(STEERING_FORKS);
            }
        }
    }
}

impl Machine<'_> {
    /// Takes the forks by falling gain, and each one's costlier arm unless that leaves no input.
    pub fn costly_inputs(&mut self) -> Vec<Data> {
        let Some(Leads { cells, steps, peak }) = self.forks.leads.take() else { return Vec::new() };
        self.guards.make_room();
        let at_peak = peak.filter(|&(peak, _)| peak == self.heap.peak).map_or(Guard::ALWAYS, |(_, arm)| arm);
        let budget = self.spent() + self.limits.work / 20;
        let mut random = fastrand::Rng::with_seed(0);
        let mut found = Vec::new();
        for attempt in 0..=SHAKEN_TRIES {
            for (gains, start) in [(&cells, at_peak), (&steps, Guard::ALWAYS)] {
                let mut gains = gains.clone();
                if attempt > 0 {
                    gains.iter_mut().for_each(|(gain, _)| *gain *= random.u64(1..16));
                }
                gains.sort_by_key(|&(gain, _)| std::cmp::Reverse(gain));
                let start = self.prefer(self.path, start);
                for mut inputs in [start, self.prefer_typable(start)] {
                    for &(_, arm) in &gains {
                        if self.spent() < budget {
                            inputs = self.prefer(inputs, arm);
                        }
                    }
                    inputs = self.prefer_typable(inputs);
                    found.push(self.sample(inputs, (attempt > 0).then_some(&mut random)));
                }
            }
        }
        found
    }
}
