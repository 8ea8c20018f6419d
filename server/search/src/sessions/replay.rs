//! Runs of many lines, and the lines that lead to a trial.

use telomare_term::{Data, turn};

use super::{PASSING_ITEM_STEPS, Sessions, Spent, StateId, TRIAL_STEPS, Trial, TrialId, display_and_state};

impl Sessions<'_> {
    /// The last turn of a session, and how many of its lines ran before it ended.
    pub fn replay(&mut self, lines: &[String]) -> Result<(TrialId, usize), Spent> {
        let mut last = self.run(StateId::START, "")?;
        for (ran, line) in lines.iter().enumerate() {
            let Some(state) = self[last].to() else { return Ok((last, ran)) };
            last = self.run(state, line)?;
        }
        Ok((last, lines.len()))
    }

    /// The last turn of some lines, which is an earlier one if the session ends there.
    pub fn run_all(&mut self, mut state: StateId, lines: &[String]) -> Result<Option<TrialId>, Spent> {
        let mut last = None;
        for line in lines {
            let trial = *last.insert(self.run(state, line)?);
            let Some(next) = self[trial].to() else { break };
            state = next;
        }
        Ok(last)
    }

    /// The shortest known session that ends in this trial.
    pub fn lines(&self, mut trial: TrialId) -> Vec<String> {
        let mut lines = Vec::new();
        while self[trial].from != StateId::START {
            lines.push(self[trial].line.to_string());
            trial = self[self[trial].from].arrival;
        }
        lines.reverse();
        lines
    }

    /// Looks for shorter lines that lead through the same states to this trial.
    pub fn tidy(&mut self, trial: TrialId) -> Result<(), Spent> {
        let mut state = self[trial].from;
        while state != StateId::START {
            let Trial { from, line, .. } = self[self[state].arrival].clone();
            let first = line.chars().next().map(char::len_utf8);
            for end in first.into_iter().chain(line.match_indices(' ').map(|(end, _)| end).take(4)) {
                let shorter = self.run(from, &line[..end])?;
                if self[shorter].to() == Some(state) {
                    break;
                }
            }
            state = self[self[state].arrival].from;
        }
        Ok(())
    }

    /// The state after some lines, without caps. Nothing is kept, so a very long session can run.
    pub fn pass(&mut self, state: &Data, lines: &[String]) -> Result<Option<Data>, Spent> {
        let mut state = state.clone();
        for line in lines {
            self.pay(TRIAL_STEPS + PASSING_ITEM_STEPS * state.items().len() as u64)?;
            let turn = self.scout_uncapped(&turn::input(line, &state), u64::MAX).turn;
            let Some((_, next)) = turn.ok().as_ref().and_then(display_and_state) else { return Ok(None) };
            state = next;
        }
        Ok(Some(state))
    }
}
