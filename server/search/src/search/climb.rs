//! The moves that go on from a record.

use std::iter::successors;

use super::Search;
use crate::records::Table;
use crate::sessions::{Spent, StateId, TrialId};
use crate::writer::{rename, words_of};

/// How many of a session's last lines may be rewritten. All that follow one must run again.
const REWRITTEN: usize = 12;

#[derive(Clone, Copy)]
enum Aim {
    Explore,
    Steps,
    Peak,
    Depth,
    Part,
}

impl Search<'_> {
    pub(super) fn make_move(&mut self) -> Result<(), Spent> {
        let (witnesses, overflows) = (self.goals.witnesses, self.suspects().next().is_some());
        let weights = [
            (Aim::Explore, 3),
            (Aim::Steps, if witnesses { 5 } else { 0 }),
            (Aim::Peak, if witnesses { 2 } else { 0 }),
            (Aim::Depth, if overflows { 3 } else { 0 }),
            (Aim::Part, if self.seeks_refusal() { 10 } else { 1 }),
        ];
        let aims: Vec<Aim> = weights.iter().flat_map(|&(aim, weight)| [aim].repeat(weight)).collect();
        let start = match aims[self.writer.random.usize(..aims.len())] {
            Aim::Explore => return self.explore_state(),
            Aim::Part => return self.climb_part(),
            Aim::Steps => self.pick_costly(|search| &mut search.records.steps),
            Aim::Peak => self.pick_costly(|search| &mut search.records.peak),
            Aim::Depth => {
                let held: Vec<_> =
                    self.suspects().filter_map(|site| self.records.depths[site.index()]).collect();
                self.writer.random.choice(held).map(|entry| entry.trial)
            }
        };
        match start {
            Some(start) => self.vary(start),
            None => self.explore_state(),
        }
    }

    /// Tries a new line on a large state.
    fn explore_state(&mut self) -> Result<(), Spent> {
        let Some(trial) = self.pick_large() else { return Ok(()) };
        let Some(state) = self.sessions[trial].to() else { return Ok(()) };
        if self.sessions[trial].from != StateId::START && self.writer.random.u8(..4) == 0 {
            return self.vary(trial);
        }
        let line = self.writer.compose(self.sessions[state].words());
        self.attempt(state, &line).map(drop)
    }

    /// Changes a trial's line, its state, or the way to that state.
    fn vary(&mut self, start: TrialId) -> Result<(), Spent> {
        let trial = self.sessions[start].clone();
        if trial.from == StateId::START {
            return self.explore_state();
        }
        let is_stateless = self.sessions.is_stateless();
        let (state, line) = match self.writer.random.u8(..if is_stateless { 1 } else { 20 }) {
            0..9 => (trial.from, self.writer.mutate(&trial.line, self.sessions[trial.from].words())),
            9..13 => {
                let Some(state) = self.pick_large().and_then(|large| self.sessions[large].to()) else {
                    return Ok(());
                };
                (state, self.carry_over(&trial.line, state))
            }
            13 => (trial.to().unwrap_or(trial.from), trial.line.to_string()),
            14 | 15 => {
                let line = self.writer.compose(self.sessions[trial.from].words());
                (trial.from, self.writer.pad(&line, &trial.line))
            }
            16..19 => {
                let before = self.writer.compose(self.sessions[trial.from].words());
                let before = self.attempt(trial.from, &before)?;
                (self.sessions[before].to().unwrap_or(trial.from), trial.line.to_string())
            }
            _ => return self.rewrite(start),
        };
        self.attempt(state, &line).map(drop)
    }

    /// A line for another state: as it is, with that state's words, or filled up like the slowest line.
    fn carry_over(&mut self, line: &str, state: StateId) -> String {
        match (self.writer.random.u8(..4), self.records.steps.best) {
            (0, _) => self.writer.adapt(line, self.sessions[state].words()),
            (1, Some(slowest)) => {
                let words = words_of(line);
                let kept = self.writer.random.usize(1..=words.len().min(3));
                self.writer.pad(&words[..kept].join(" "), &self.sessions[slowest.trial].line)
            }
            _ => line.to_owned(),
        }
    }

    /// Changes one of the last lines of a session, or one word throughout, and replays the rest.
    fn rewrite(&mut self, last: TrialId) -> Result<(), Spent> {
        let mut lines = self.sessions.lines(last);
        let index = self.writer.random.usize(lines.len().saturating_sub(REWRITTEN)..lines.len());
        let words = self.sessions[self.sessions[last].from].words();
        match self.writer.random.u8(..4) {
            0 => lines.insert(index + 1, self.writer.adapt(&lines[index], words)),
            1 => lines[index] = self.writer.mutate(&lines[index], words),
            2 => lines[index] = self.writer.compose(words),
            _ => {
                let arguments = words_of(&lines[index]).split_off(self.writer.first_argument(&lines[index]));
                let Some(old) = self.writer.random.choice(arguments) else { return Ok(()) };
                let model = words.texts.iter().max_by_key(|text| text.chars().map(u32::from).sum::<u32>());
                let names =
                    successors(Some(model.unwrap_or(&old).clone()), |name| Some(self.writer.successor(name)));
                let new = names.take(words.texts.len() + 1).find(|name| !words.texts.contains(name));
                lines = rename(&lines, &old, new.as_ref().unwrap_or(&old));
            }
        }
        self.replay(&lines)
    }

    /// The best record half the time, and otherwise one that is high or has seldom been tried.
    fn pick_costly(&mut self, table: fn(&mut Self) -> &mut Table) -> Option<TrialId> {
        let holders: Vec<TrialId> = table(self).holders().iter().map(|entry| entry.trial).collect();
        let random = &mut self.writer.random;
        let rivals = [(); 3].map(|()| random.usize(..holders.len().max(1)));
        let tries = |index: &usize| holders.get(*index).and_then(|trial| self.tries.get(trial));
        let index = match random.u8(..6) {
            0 | 1 => 0,
            2 | 3 => rivals.into_iter().min()?,
            _ => rivals.into_iter().min_by_key(tries)?,
        };
        let trial = *holders.get(index)?;
        *self.tries.entry(trial).or_default() += 1;
        Some(trial)
    }

    fn pick_large(&mut self) -> Option<TrialId> {
        self.pick_costly(|search| &mut search.records.size)
    }
}
