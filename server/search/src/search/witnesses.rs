//! Has the meter count the costliest turns that the scout found.

use telomare_term::Data;

use super::Search;
use crate::Witness;
use crate::sessions::{Metered, Sessions, Trial, TrialId};

/// A scout only estimates the peak, so this many of its highest are metered while the budget lasts.
const PEAK_RIVALS: usize = 6;
/// A session may lose one part in this many of its figure for being shorter.
const TOLERANCE: u64 = 200;

impl Search<'_> {
    /// Keeps back the steps that confirming the witnesses will take, if this is the slowest turn.
    pub(super) fn reserve_for(&mut self, slowest: TrialId) {
        if self.goals.witnesses {
            let reserve = self.budget / 12 + 2 * self.sessions.metering_steps(slowest);
            self.sessions.limit = self.budget - reserve.min(self.budget / 4 * 3);
        }
    }

    pub(super) fn confirm_witnesses(&mut self) {
        let slowest = self.records.steps.best.map(|entry| self.shortened(entry.trial, |trial| trial.steps));
        let largest = self.records.peak.best.map(|entry| self.shortened(entry.trial, |trial| trial.peak));
        let mut trials: Vec<TrialId> = slowest.into_iter().chain(largest).collect();
        trials.dedup();
        for trial in trials {
            self.meter_witness(trial, self.budget);
        }
        let rivals = self.records.peak.holders().iter().skip(1).take(PEAK_RIVALS);
        for trial in rivals.map(|entry| entry.trial).collect::<Vec<_>>() {
            self.meter_witness(trial, self.budget.saturating_sub(self.sessions.spent));
        }
    }

    fn meter_witness(&mut self, trial: TrialId, most_steps: u64) {
        let Some(Metered { input, turn, .. }) = self.sessions.meter(trial, true, most_steps) else { return };
        let witness =
            Witness { lines: self.sessions.lines(trial), input, steps: turn.steps, peak: turn.peak };
        keep_costlier(&mut self.findings.slowest, &witness, |witness| witness.steps);
        keep_costlier(&mut self.findings.largest, &witness, |witness| witness.peak);
    }

    /// The last turn of a session with as few lines as cost nearly as much.
    fn shortened(&mut self, trial: TrialId, figure: fn(&Trial) -> u64) -> TrialId {
        let best = figure(&self.sessions[trial]);
        let test = |sessions: &mut Sessions, last: TrialId| {
            Ok(sessions.is_as_capped(last) && figure(&sessions[last]) >= best - best / TOLERANCE)
        };
        self.shrunk(trial, self.budget / 32, test, |shrinker| {
            shrinker.lines.len().checked_sub(1).map_or(Ok(()), |last| shrinker.cut_line(last))?;
            shrinker.drop_lines()
        })
        .1
    }
}

fn keep_costlier(best: &mut Option<Witness>, other: &Witness, figure: fn(&Witness) -> u64) {
    let net = |witness: &Witness| {
        figure(witness).saturating_sub(witness.lines.last().map_or(0, |line| Data::string(line).size()))
    };
    if best.as_ref().is_none_or(|best| net(other) > net(best) + net(best) / TOLERANCE) {
        *best = Some(other.clone());
    }
}
