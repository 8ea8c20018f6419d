//! Drives one part of the state towards its limit.

use super::Search;
use super::fill::Measure;
use crate::parts::Part;
use crate::records::Summit;
use crate::sessions::{Spent, StateId, TrialId};
use crate::shrink::Shrinker;
use crate::writer::words_of;

/// How many lines a climb goes on from a summit without gain, before it starts there again.
const LONGEST_DRIFT: usize = 12;

impl Search<'_> {
    /// Tries a new line on the state in which some part is fullest.
    pub(super) fn climb_part(&mut self) -> Result<(), Spent> {
        let Some(part) = self.pick_part() else { return Ok(()) };
        let Summit { fill, state, cursor, waited, ref gains, .. } = self.records.parts[&part];
        let words = self.sessions[cursor].words();
        // What gained before may gain again, now that something has changed.
        let gain = &self.sessions[gains[self.writer.random.usize(..gains.len())]].line;
        let line = match waited {
            0 => gain.to_string(),
            1 => self.writer.with_numbers_of(gain, words),
            _ => self.writer.compose(words),
        };
        let trial = self.attempt(cursor, &line)?;
        let is_level = self.measure(trial, Measure::Part(part)) == fill;
        let sessions = &self.sessions;
        let summit = self.records.parts.get_mut(&part).expect("no record is ever dropped");
        if summit.fill > fill {
            summit.climbs += 1;
            return self.press_on(part, state, trial);
        }
        (summit.tries, summit.waited) = (summit.tries + 1, waited + 1);
        // A line that gained once and now does not would only fill a log.
        if let Some(next) = sessions[trial].to().filter(|&next| is_level && next != cursor && waited > 1) {
            let is_far = sessions[next].depth > sessions[state].depth + LONGEST_DRIFT;
            (summit.cursor, summit.waited) = (if is_far { state } else { next }, 0);
        }
        Ok(())
    }

    /// Mostly one that is known to have a limit, and rather one that has been easy to fill.
    fn pick_part(&mut self) -> Option<Part> {
        let is_steered =
            self.seeks_refusal() && !self.goals.limits.is_empty() && self.writer.random.u8(..8) > 0;
        let is_wanted = |(part, _): &(&Part, &Summit)| !is_steered || matches!(part, Part::Limited { .. });
        let parts: Vec<_> = self.records.parts.iter().filter(is_wanted).collect();
        let rivals = (0..parts.len().div_ceil(3) + 1).filter_map(|_| self.writer.random.choice(&parts));
        rivals
            .min_by_key(|(_, summit)| summit.tries / (1 + summit.climbs * summit.climbs))
            .map(|(part, _)| **part)
    }

    /// Makes the most of a gain over the summit `base`: as few lines as give it, with the best number in the
    /// last, and then those lines again and again.
    fn press_on(&mut self, part: Part, base: StateId, mut gain: TrialId) -> Result<(), Spent> {
        let measure = Measure::Part(part);
        let (before, mut lines) =
            (self.sessions.lines(self.sessions[base].arrival), self.sessions.lines(gain));
        if !lines.starts_with(&before) {
            return Ok(());
        }
        let fill = self.measure(gain, measure);
        let test = &mut |lines: &[String]| {
            let last =
                self.sessions.run_all(base, lines)?.filter(|&last| self.measure(last, measure) >= fill);
            gain = last.unwrap_or(gain);
            Ok(last.map(|_| lines.len()))
        };
        let mut shrinker = Shrinker { lines: lines.split_off(before.len()), test };
        shrinker.drop_runs(1)?;
        let mut cycle = shrinker.lines;
        gain = self.raise_number(gain, measure)?;
        cycle.pop();
        cycle.push(self.sessions[gain].line.to_string());

        self.learn_from(gain)?;
        let (fill, summit) = (self.measure(gain, measure), self.records.parts.get_mut(&part));
        if let (Some(state), Some(summit)) = (self.sessions[gain].to(), summit.filter(|it| it.fill == fill)) {
            (summit.state, summit.cursor) = (state, state);
        }
        self.pump(gain, cycle, measure)
    }

    /// The same line with its last number doubled, and then bisected, for as long as that gains more.
    fn raise_number(&mut self, mut best: TrialId, measure: Measure) -> Result<TrialId, Spent> {
        let (from, mut words) = (self.sessions[best].from, words_of(&self.sessions[best].line));
        let number = |(index, word): (usize, &String)| Some((index, u64::from(word.parse::<u32>().ok()?)));
        let Some((index, mut good)) = words.iter().enumerate().filter_map(number).next_back() else {
            return Ok(best);
        };
        let mut bad = u64::from(u32::MAX);
        while good + 1 < bad {
            let next = (2 * good + 1).min((good + bad) / 2);
            words[index] = next.to_string();
            let trial = self.attempt(from, &words.join(" "))?;
            if self.measure(trial, measure) > self.measure(best, measure) {
                (best, good) = (trial, next);
            } else {
                bad = next;
            }
        }
        Ok(best)
    }
}
