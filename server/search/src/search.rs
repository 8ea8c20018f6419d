//! The order of work, and what is learned from each trial.

mod climb;
mod faults;
mod fill;
mod growth;
mod summits;
mod witnesses;

use rustc_hash::{FxHashMap, FxHashSet};
use telomare_base::Cancel;
use telomare_term::core::SiteId;

use crate::keyboard::Keyboard;
use crate::parts::{Part, fills};
use crate::records::{Entry, Records, Summit, beats};
use crate::sessions::{Ending, News, Sessions, Spent, StateId, Trial, TrialId};
use crate::words::Words;
use crate::writer::Writer;
use crate::{Findings, Goals, Subject};

/// The most lines of a witness, unless the user's own sessions are longer. Where the state may grow without
/// end, any session has a costlier one, so a short one will do.
const LONGEST_SESSION: usize = 200;
const LONGEST_GROWING_SESSION: usize = 32;
/// The search gives up after this many moves without a record, or as many as it took to set the last one.
const PATIENCE: u64 = 4_000;
/// How many of the lines that last filled a part are tried on it again.
const GAINS_KEPT: usize = 4;

pub(crate) struct Search<'a> {
    subject: Subject<'a>,
    goals: &'a Goals,
    budget: u64,
    longest_session: usize,
    sessions: Sessions<'a>,
    writer: Writer,
    records: Records,
    findings: Findings,
    /// How often each record was the start of a move.
    tries: FxHashMap<TrialId, u32>,
    /// Trials that made a state larger than any before them, and have not been followed up.
    gains: Vec<TrialId>,
    /// The states that were tested for refusal, and the overflows that were put to the meter.
    judged_states: FxHashSet<StateId>,
    judged_overflows: FxHashSet<(SiteId, bool)>,
    spent_on_gains: u64,
    moves: u64,
    last_record: u64,
}

impl<'a> Search<'a> {
    pub fn new(subject: Subject<'a>, goals: &'a Goals, budget: u64, cancel: &'a Cancel) -> Self {
        let mut sessions = Sessions::new(subject, budget, cancel);
        // A fault that is found at the last moment must still be shrunk.
        sessions.limit -= budget / 8;
        let sites = subject.core.site_count;
        let longest = if goals.growth { LONGEST_GROWING_SESSION } else { LONGEST_SESSION };
        Self {
            subject,
            goals,
            budget,
            longest_session: subject.sessions.iter().map(Vec::len).fold(longest, usize::max),
            sessions,
            writer: Writer::new(Words::of_program(subject.core)),
            records: Records { depths: vec![None; sites], ..Records::default() },
            findings: Findings { deepest: vec![0; sites], ..Findings::default() },
            tries: FxHashMap::default(),
            gains: Vec::new(),
            judged_states: FxHashSet::default(),
            judged_overflows: FxHashSet::default(),
            spent_on_gains: 0,
            moves: 0,
            last_record: 0,
        }
    }

    pub fn run(mut self) -> Findings {
        // What was found stands, whether or not the budget lasted.
        let _ = self.explore();
        if self.goals.witnesses {
            self.confirm_witnesses();
        }
        self.findings.overflows.sort_by_key(|overflow| overflow.site);
        self.findings.masked.sort_by_key(|overflow| overflow.site);
        Findings { spent: self.sessions.spent, ..self.findings }
    }

    fn explore(&mut self) -> Result<(), Spent> {
        let opening = self.attempt(StateId::START, "")?;
        let Some(first) = self.sessions[opening].to() else { return Ok(()) };
        for session in self.subject.sessions {
            let mut state = first;
            for line in session {
                let trial = self.attempt(state, line)?;
                state = self.sessions[trial].to().unwrap_or(first);
            }
        }
        self.probe(first)?;
        while !self.is_done() && self.moves < self.last_record + PATIENCE.max(self.last_record) {
            self.moves += 1;
            self.follow_gains()?;
            self.make_move()?;
        }
        Ok(())
    }

    /// Finds the limits of a line, and tries the usual worst cases and each literal of the program.
    fn probe(&mut self, first: StateId) -> Result<(), Spent> {
        let texts = self.writer.program.texts.clone();
        self.writer.keyboard = Keyboard::probe(self.subject.largest_line, &texts, |line| {
            let trial = self.attempt(first, line)?;
            Ok(!self.sessions[trial].is_rejected() && self.sessions[trial].ending != Ending::Unfinished)
        })?;
        let keyboard = &self.writer.keyboard;
        let mut lines = keyboard.patterns();
        // `10` and `1` are both names and numbers. The first line shows which code needs no command.
        lines.push("zq 10 1".to_owned());
        let words = texts.iter().filter(|text| !text.contains(' '));
        lines.extend(words.clone().map(|word| format!("{word} 10 1")));
        lines.extend(texts.iter().cloned());
        lines.extend(words.map(|word| format!("{word} 1")));
        lines.extend(self.writer.named.iter().flat_map(|&it| [it.to_string(), keyboard.fill([it])]));
        lines.retain(|line| line.chars().count() <= keyboard.length);
        // Just past the limits, an overflow may hide a refinement's message.
        let beyond =
            char::from_u32(u32::from(keyboard.top()) + 1).filter(|it| !it.is_control()).unwrap_or('é');
        lines.extend([keyboard.top().to_string().repeat(keyboard.length + 1), beyond.to_string()]);

        // A program with very many literals must leave time for the rest.
        let share = self.sessions.spent + self.budget / 3;
        for line in lines {
            if self.is_done() || self.sessions.spent > share {
                break;
            }
            self.attempt(first, &line)?;
        }
        Ok(())
    }

    fn is_done(&self) -> bool {
        !self.goals.witnesses
            && !self.seeks_refusal()
            && !self.seeks_growth()
            && self.suspects().next().is_none()
    }

    fn seeks_refusal(&self) -> bool {
        self.goals.refusal && self.findings.refusal.is_none()
    }

    fn seeks_growth(&self) -> bool {
        self.goals.growth && self.findings.growth.is_none()
    }

    fn suspects(&self) -> impl Iterator<Item = SiteId> {
        let is_open = |site: &SiteId| self.findings.overflows.iter().all(|found| found.site != *site);
        self.goals.overflows.iter().copied().filter(is_open)
    }

    /// Runs a line, and learns from it.
    fn attempt(&mut self, state: StateId, line: &str) -> Result<TrialId, Spent> {
        let trial = self.sessions.run(state, line)?;
        self.learn_from(trial)?;
        Ok(trial)
    }

    fn replay(&mut self, lines: &[String]) -> Result<(), Spent> {
        let mut last = self.attempt(StateId::START, "")?;
        for line in lines {
            let Some(state) = self.sessions[last].to() else { break };
            last = self.attempt(state, line)?;
        }
        Ok(())
    }

    fn learn_from(&mut self, trial: TrialId) -> Result<(), Spent> {
        let Some(news) = &self.sessions.take_news(trial) else { return Ok(()) };
        let trial = self.sessions[news.trial].clone();
        if self.records.take(&news.arms) {
            self.writer.learn_command(&trial.line);
        }
        let changes_state =
            trial.to().is_some_and(|to| self.sessions[to].data != self.sessions[trial.from].data);
        if changes_state && trial.from != StateId::START {
            self.writer.learn_example(&trial.line);
        }
        self.note_depths(news);
        self.note_costs(news);
        self.judge(news.trial)?;
        trial.to().map_or(Ok(()), |state| self.note_state(state, news))
    }

    fn note_depths(&mut self, news: &News) {
        let trial = &self.sessions[news.trial];
        if !matches!(trial.ending, Ending::Continues(_) | Ending::Quits) {
            return;
        }
        for (deepest, &reached) in self.findings.deepest.iter_mut().zip(&news.reached) {
            *deepest = reached.max(*deepest);
        }
        for site in self.goals.overflows.iter().filter(|_| self.sessions[trial.from].within_caps) {
            let (score, held) = (news.reached[site.index()].into(), &mut self.records.depths[site.index()]);
            if score > 0 && beats(score, *held) {
                *held = Some(Entry { score, trial: news.trial });
                self.last_record = self.moves;
            }
        }
    }

    fn note_costs(&mut self, News { trial: id, arms, .. }: &News) {
        let trial = &self.sessions[*id];
        if !self.sessions.is_as_capped(*id) || self.sessions[trial.from].depth > self.longest_session {
            return;
        }
        let (steps, peak) = (trial.steps, trial.peak);
        // A witness must be one that the meter can count.
        if steps > self.budget && self.sessions.metering_steps(*id) > self.budget {
            return;
        }
        let score = self.steps_score(*id);
        let is_slowest = self.records.steps.offer(Entry { score, trial: *id }, arms);
        let is_largest = self.records.peak.offer(Entry { score: peak, trial: *id }, arms);
        if is_slowest || is_largest {
            self.last_record = self.moves;
        }
        if self.records.steps.best.is_some_and(|best| best.trial == *id) {
            self.reserve_for(*id);
        }
    }

    fn steps_score(&self, trial: TrialId) -> u64 {
        let Trial { from, steps, .. } = self.sessions[trial];
        steps - (self.sessions[from].size - self.lasting_size(from))
    }

    fn size_score(&self, trial: TrialId) -> u64 {
        // Nothing past an overflow can be a witness or another overflow, so such a state counts for less.
        let score = |state| self.lasting_size(state) * if self.sessions[state].within_caps { 4 } else { 1 };
        self.sessions[trial].to().map_or(0, score)
    }

    fn note_state(&mut self, id: StateId, news: &News) -> Result<(), Spent> {
        let state = &self.sessions[id];
        let score = self.size_score(news.trial);
        let is_largest =
            state.depth <= self.longest_session && self.records.size.is_beaten_by(score, &news.arms);
        let mut fuller: Vec<(Part, _)> = Vec::new();
        if state.arrival == news.trial {
            fuller.extend(fills(&state.data, &self.goals.limits));
            fuller
                .retain(|(part, fill)| self.records.parts.get(part).is_none_or(|summit| *fill > summit.fill));
        }
        if (!is_largest && fuller.is_empty()) || self.is_dead_end(id)? {
            return Ok(());
        }
        self.last_record = self.moves;
        if is_largest {
            self.records.size.offer(Entry { score, trial: news.trial }, &news.arms);
        }
        for (part, fill) in fuller {
            let (climbs, mut gains) =
                self.records.parts.remove(&part).map(|it| (it.climbs, it.gains)).unwrap_or_default();
            gains.insert(0, news.trial);
            gains.truncate(GAINS_KEPT);
            self.records
                .parts
                .insert(part, Summit { fill, state: id, cursor: id, tries: 0, waited: 0, climbs, gains });
        }
        let from = self.sessions[news.trial].from;
        if from != StateId::START && self.lasting_size(id) > self.lasting_size(from) {
            self.gains.push(news.trial);
        }
        Ok(())
    }

    /// Whether a state rejects a plain line. It must then hold no record, as nothing follows from it.
    fn is_dead_end(&mut self, state: StateId) -> Result<bool, Spent> {
        if !self.goals.refusal && self.findings.refusal.is_none() {
            return Ok(false);
        }
        let line = self.writer.keyboard.plain_line.clone();
        // Nothing is learned from it yet: if it makes a larger state too, that would never end.
        let trial = self.sessions.run(state, &line)?;
        self.judge(trial)?;
        Ok(self.sessions[trial].is_rejected() && self.sessions[state].depth > 1)
    }
}
