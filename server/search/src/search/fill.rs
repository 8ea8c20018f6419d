//! Follows up a line that made the state larger, which fills a state far sooner than chance does.

use super::Search;
use crate::parts::{Fill, Part, fills};
use crate::sessions::{Spent, StateId, TrialId};
use crate::writer::words_of;

/// What a line may gain.
#[derive(Clone, Copy)]
pub(super) enum Measure {
    Size,
    Part(Part),
}

impl Search<'_> {
    pub(super) fn follow_gains(&mut self) -> Result<(), Spent> {
        // It takes at most a third of the time, since some states can be filled for ever.
        if 3 * self.spent_on_gains > self.sessions.spent {
            return Ok(());
        }
        let Some(gain) = self.gains.pop() else { return Ok(()) };
        let (waiting, spent) = (self.gains.len(), self.sessions.spent);
        if self.seeks_growth() {
            self.test_growth(gain)?;
        }
        let stretched = self.stretch(gain)?;
        self.pump(stretched, vec![self.sessions[stretched].line.to_string()], Measure::Size)?;
        self.gains.truncate(waiting);
        self.spent_on_gains += self.sessions.spent - spent;
        Ok(())
    }

    /// Makes each argument as large as still adds to the state.
    fn stretch(&mut self, mut best: TrialId) -> Result<TrialId, Spent> {
        let (from, line) = (self.sessions[best].from, self.sessions[best].line.clone());
        let mut words = words_of(&line);
        let top = self.writer.keyboard.top();
        for index in self.writer.first_argument(&line)..words.len().min(5) {
            for character in [top, '9'] {
                let others = words.join(" ").chars().count() - words[index].chars().count();
                let (mut good, mut bad) = (0, self.writer.keyboard.length.saturating_sub(others) + 1);
                let mut length = words[index].chars().count().max(1);
                let before = self.size_after(best);
                while good < length && length < bad {
                    let mut longer = words.clone();
                    longer[index] = character.to_string().repeat(length);
                    let mut trial = self.attempt(from, &longer.join(" "))?;
                    // The word may be a name that is taken.
                    for _ in 0..self.sessions[from].words().texts.len() {
                        if self.size_after(trial) >= before
                            || !self.sessions[from].words().texts.contains(&longer[index])
                        {
                            break;
                        }
                        longer[index] = self.writer.successor(&longer[index]);
                        trial = self.attempt(from, &longer.join(" "))?;
                    }
                    if self.size_after(trial) >= self.size_after(best) && self.goes_on(trial)? {
                        (best, words, good) = (trial, longer, length);
                    } else {
                        bad = length;
                    }
                    length = (2 * good).min((good + bad) / 2);
                }
                if self.size_after(best) > before {
                    break;
                }
            }
        }
        Ok(best)
    }

    /// Repeats the lines that led to `last`, for as long as they gain.
    pub(super) fn pump(
        &mut self,
        mut last: TrialId,
        mut cycle: Vec<String>,
        measure: Measure,
    ) -> Result<(), Spent> {
        let seeks_fault = self.seeks_refusal() || self.suspects().next().is_some();
        let share = self.sessions.spent + self.budget / 16;
        while let Some(state) = self.sessions[last].to()
            && (seeks_fault || self.sessions[state].depth < self.longest_session)
            && self.sessions.spent < share
            && !self.is_done()
            && let Some(next) = self.repeat(state, &mut cycle, measure)?
        {
            last = next;
            self.learn_from(last)?;
        }
        Ok(())
    }

    /// Runs some lines so that they gain.
    fn repeat(
        &mut self,
        state: StateId,
        cycle: &mut Vec<String>,
        measure: Measure,
    ) -> Result<Option<TrialId>, Spent> {
        let before = self.measure(self.sessions[state].arrival, measure);
        for lines in self.writer.repetitions(cycle) {
            let Some(last) = self.sessions.run_all(state, &lines)? else { continue };
            self.judge(last)?;
            if self.measure(last, measure) > before {
                *cycle = lines;
                return Ok(Some(last));
            }
        }
        Ok(None)
    }

    /// Of the state that a trial leaves.
    pub(super) fn measure(&self, trial: TrialId, measure: Measure) -> Fill {
        let Some(state) = self.sessions[trial].to() else { return (0, 0) };
        match measure {
            Measure::Size => (self.lasting_size(state), 0),
            Measure::Part(part) => {
                fills(&self.sessions[state].data, &self.goals.limits).remove(&part).unwrap_or_default()
            }
        }
    }

    fn size_after(&self, trial: TrialId) -> u64 {
        self.measure(trial, Measure::Size).0
    }

    fn goes_on(&mut self, trial: TrialId) -> Result<bool, Spent> {
        self.sessions[trial].to().map_or(Ok(false), |state| Ok(!self.is_dead_end(state)?))
    }
}
