//! Confirms that a state keeps growing, by typing the same few lines many times.

use std::mem::take;

use telomare_term::Data;

use super::Search;
use crate::Growth;
use crate::parts::{growing_part, size_at};
use crate::sessions::{Spent, StateId, TrialId};
use crate::shrink::Shrinker;

const LONGEST_PERIOD: usize = 4;
/// The rounds that a shorter session must grow for, before it is put to the whole test.
const FEW_ROUNDS: u64 = 8;
/// Within this range, a state must grow for more rounds than any number in the program, which may be its limit.
const LEAST_ROUNDS: u64 = 300;
const MOST_ROUNDS: u64 = 2_000;

impl Search<'_> {
    /// Repeats the last lines of the session that ends in `gain`.
    pub(super) fn test_growth(&mut self, gain: TrialId) -> Result<(), Spent> {
        let largest_number = self.writer.program.numbers.iter().max().map_or(0, |number| number + FEW_ROUNDS);
        let rounds = largest_number.clamp(LEAST_ROUNDS, MOST_ROUNDS);
        let lines = self.sessions.lines(gain);
        self.findings.growth = self.growth(&lines, rounds)?;
        if self.findings.growth.is_none() {
            return Ok(());
        }
        let (mut steps, mut size) = (take(&mut self.records.steps), take(&mut self.records.size));
        steps.rescore(|trial| self.steps_score(trial));
        size.rescore(|trial| self.size_score(trial));
        (self.records.steps, self.records.size) = (steps, size);

        let test = &mut |lines: &[String]| Ok(self.growth(lines, FEW_ROUNDS)?.map(|_| lines.len()));
        let mut shrinker = Shrinker { lines, test };
        shrinker.simplify()?;
        let plain = shrinker.lines;
        // Short names may run out where the first ones did not.
        self.findings.growth = self.growth(&plain, rounds)?.or(self.findings.growth.take());
        Ok(())
    }

    /// A state's size without the part that is known to grow. Any line may add to that part, and the search
    /// would then use up its sessions' length without filling the rest.
    pub(super) fn lasting_size(&self, state: StateId) -> u64 {
        let path = self.findings.growth.as_ref().map(|growth| &growth.path).filter(|path| !path.is_empty());
        let state = &self.sessions[state];
        state.size - path.map_or(0, |path| size_at(&state.data, path))
    }

    /// Whether each of so many more rounds of a session's last few lines adds to its state.
    fn growth(&mut self, lines: &[String], rounds: u64) -> Result<Option<Growth>, Spent> {
        let (last, _) = self.sessions.replay(lines)?;
        let Some(first) = self.sessions[last].to() else { return Ok(None) };
        let early = self.sessions[first].data.clone();
        for period in 1..=LONGEST_PERIOD.min(lines.len()) {
            if let Some(late) = self.grown(&early, &lines[lines.len() - period..], rounds)? {
                let cells_per_turn = (late.size() - early.size()).div_ceil(rounds * period as u64);
                let path = growing_part(&early, &late);
                return Ok(Some(Growth { lines: lines.to_vec(), period, path, cells_per_turn }));
            }
        }
        Ok(None)
    }

    fn grown(&mut self, state: &Data, cycle: &[String], rounds: u64) -> Result<Option<Data>, Spent> {
        let (mut state, mut cycle) = (state.clone(), cycle.to_vec());
        'rounds: for _ in 0..rounds {
            for lines in self.writer.repetitions(&cycle) {
                if let Some(next) =
                    self.sessions.pass(&state, &lines)?.filter(|next| next.size() > state.size())
                {
                    (state, cycle) = (next, lines);
                    continue 'rounds;
                }
            }
            return Ok(None);
        }
        Ok(Some(state))
    }
}
