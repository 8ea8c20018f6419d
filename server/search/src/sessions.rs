//! The states that have been reached and the lines between them. No line runs twice on one state.

mod metering;
mod replay;

use std::cell::OnceCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use telomare_base::{Cancel, id};
use telomare_machine::{Executable, Outcome, RunLimits, Scout, Sighting, Turn};
use telomare_term::core::{Node, NodeId, SiteId};
use telomare_term::{Data, turn};

pub(crate) use self::metering::Metered;
use crate::Subject;
use crate::words::Words;

id! { pub(crate) StateId }
id! { pub(crate) TrialId }

/// The search's own work, in steps: for a trial, for looking one up, and for each item of a state that is
/// dropped or kept. The last also bounds its memory.
const TRIAL_STEPS: u64 = 10_000;
const LOOK_UP_STEPS: u64 = 1_000;
const PASSING_ITEM_STEPS: u64 = 10;
const ITEM_STEPS: u64 = 100;
/// Without caps a turn may never end, so it gets this many times the effort that it took with them.
const UNCAPPED_FACTOR: u64 = 50;

/// The budget is used up, or the search is cancelled.
pub(crate) struct Spent;

pub(crate) struct State {
    pub data: Rc<Data>,
    pub size: u64,
    /// The last trial of the shortest known way here.
    pub arrival: TrialId,
    /// The turns on that way, at most.
    pub depth: usize,
    /// Whether none of them overflows. The search goes on past an overflow as if there were no caps.
    pub within_caps: bool,
    display: String,
    words: OnceCell<Words>,
}

#[derive(Clone)]
pub(crate) struct Trial {
    pub from: StateId,
    pub line: Rc<str>,
    /// The site that the turn ends in under the caps.
    pub overflow: Option<SiteId>,
    /// How it ends without them.
    pub ending: Ending,
    /// The first refinement that it fails, a call of `abort` aside.
    pub failed: Option<NodeId>,
    /// Under the caps, and less the size of the line. The peak is an estimate.
    pub steps: u64,
    pub peak: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ending {
    Continues(StateId),
    Quits,
    /// By this refinement, if any.
    Aborts(Option<NodeId>),
    Unfinished,
}

/// What is known of a new trial, but is too large to keep once it has been learned from.
pub(crate) struct News {
    pub trial: TrialId,
    pub arms: Vec<u32>,
    pub reached: Vec<u32>,
}

pub(crate) struct Sessions<'a> {
    subject: Subject<'a>,
    cancel: &'a Cancel,
    scout: Scout,
    uncapped_scout: OnceCell<Scout>,
    /// Without and with the caps.
    executables: [OnceCell<Executable>; 2],
    states: Vec<State>,
    state_ids: FxHashMap<(Rc<Data>, bool), StateId>,
    trials: Vec<Trial>,
    trial_ids: FxHashMap<(StateId, Rc<str>), TrialId>,
    news: FxHashMap<TrialId, News>,
    pub spent: u64,
    /// No trial starts once this much is spent.
    pub limit: u64,
    turn_limit: u64,
}

impl StateId {
    /// Stands before the opening turn.
    pub const START: Self = Self(0);
}

impl State {
    /// Those that it holds, and those that were shown on the way into it.
    pub fn words(&self) -> &Words {
        self.words.get_or_init(|| Words::of_state(&self.data, &self.display))
    }
}

impl Trial {
    pub fn to(&self) -> Option<StateId> {
        if let Ending::Continues(state) = self.ending { Some(state) } else { None }
    }

    pub fn is_rejected(&self) -> bool {
        matches!(self.ending, Ending::Aborts(_)) && self.failed.is_some()
    }
}

impl<'a> Sessions<'a> {
    pub fn new(subject: Subject<'a>, steps: u64, cancel: &'a Cancel) -> Self {
        let mut sessions = Self {
            subject,
            cancel,
            scout: Scout::new(subject.core, subject.caps),
            uncapped_scout: OnceCell::new(),
            executables: Default::default(),
            states: Vec::new(),
            state_ids: FxHashMap::default(),
            trials: Vec::new(),
            trial_ids: FxHashMap::default(),
            news: FxHashMap::default(),
            spent: 0,
            limit: steps,
            turn_limit: (steps / 8).max(steps.min(10_000_000)),
        };
        sessions.arrive(turn::opening_input(), String::new(), "", 0, true);
        sessions
    }

    /// On [`StateId::START`], the empty line stands for the opening turn.
    pub fn run(&mut self, from: StateId, line: &str) -> Result<TrialId, Spent> {
        self.pay(LOOK_UP_STEPS)?;
        let line: Rc<str> = line.into();
        if let Some(&known) = self.trial_ids.get(&(from, line.clone())) {
            return Ok(known);
        }
        let input = self.input(from, &line);
        let limits = RunLimits { steps: self.turn_limit, ..RunLimits::BRIEF };
        let mut sighting = self.scout.turn(&input, limits, self.cancel);
        self.spent += TRIAL_STEPS + sighting.effort;
        let mut trial =
            Trial { from, line, overflow: None, ending: Ending::Unfinished, failed: None, steps: 0, peak: 0 };
        if let Ok(turn) = &sighting.turn {
            let line_size = Data::string(&trial.line).size();
            (trial.steps, trial.peak) = (turn.steps - line_size, turn.peak.saturating_sub(line_size));
            trial.failed = self.first_failure(turn);
            if let Outcome::Overflow(site) = turn.outcome {
                trial.overflow = Some(site);
                sighting = self.scout_uncapped(&input, (sighting.effort + TRIAL_STEPS) * UNCAPPED_FACTOR);
            }
        }
        let id = TrialId::new(self.trials.len());
        let mut reached = Vec::new();
        if let Ok(turn) = sighting.turn {
            trial.failed = self.first_failure(&turn);
            trial.ending = self.ending(&trial, &turn);
            reached = turn.reached;
        }
        self.news.insert(id, News { trial: id, arms: sighting.arms, reached });
        self.trial_ids.insert((from, trial.line.clone()), id);
        self.trials.push(trial);
        Ok(id)
    }

    fn pay(&mut self, steps: u64) -> Result<(), Spent> {
        if self.spent >= self.limit || self.cancel.check().is_err() {
            return Err(Spent);
        }
        self.spent += steps;
        Ok(())
    }

    /// Whether a trial finishes under the caps, with no overflow in it or on the way to it.
    pub fn is_as_capped(&self, trial: TrialId) -> bool {
        let trial = &self[trial];
        self[trial.from].within_caps && trial.overflow.is_none() && trial.ending != Ending::Unfinished
    }

    pub fn take_news(&mut self, trial: TrialId) -> Option<News> {
        self.news.remove(&trial)
    }

    /// Whether every turn so far has left the same state.
    pub fn is_stateless(&self) -> bool {
        self.states[1..].iter().all(|state| state.data == self.states[1].data)
    }

    pub fn scout_uncapped(&mut self, input: &Data, steps: u64) -> Sighting {
        let scout = self.uncapped_scout.get_or_init(|| Scout::new(self.subject.core, None));
        let limits = RunLimits { steps: steps.min(self.turn_limit), ..RunLimits::BRIEF };
        let sighting = scout.turn(input, limits, self.cancel);
        self.spent += sighting.effort;
        sighting
    }

    pub fn input(&self, state: StateId, line: &str) -> Data {
        if state == StateId::START { turn::opening_input() } else { turn::input(line, &self[state].data) }
    }

    /// `abort` is a refinement of a constant.
    fn first_failure(&self, turn: &Turn) -> Option<NodeId> {
        let core = self.subject.core;
        let is_abort = |check| matches!(core[check], Node::Check { value, .. } if matches!(core[value], Node::Number(_)));
        turn.failed_checks.iter().copied().find(|&check| !is_abort(check))
    }

    fn ending(&mut self, trial: &Trial, turn: &Turn) -> Ending {
        if !matches!(turn.outcome, Outcome::Data(_)) {
            return Ending::Aborts(turn.aborted_by);
        }
        let Some((display, state)) = display_and_state(turn) else { return Ending::Quits };
        let State { depth, within_caps, .. } = self[trial.from];
        Ending::Continues(self.arrive(
            state,
            display,
            &trial.line,
            depth + 1,
            within_caps && trial.overflow.is_none(),
        ))
    }

    /// Notes that the trial which is about to be stored leads to this state.
    fn arrive(
        &mut self,
        data: Data,
        display: String,
        line: &str,
        depth: usize,
        within_caps: bool,
    ) -> StateId {
        let (data, arrival) = (Rc::new(data), TrialId::new(self.trials.len()));
        let fresh = StateId::new(self.states.len());
        let id = *self.state_ids.entry((data.clone(), within_caps)).or_insert(fresh);
        if id == fresh {
            self.spent += ITEM_STEPS * data.items().len() as u64;
            let (size, words) = (data.size(), OnceCell::new());
            self.states.push(State { data, size, arrival, depth, within_caps, display, words });
        } else if (depth, line.len()) < (self[id].depth, self[self[id].arrival].line.len()) {
            let state = &mut self.states[id.index()];
            (state.arrival, state.depth) = (arrival, depth);
        }
        id
    }
}

/// None if the session ends with this turn.
fn display_and_state(turn: &Turn) -> Option<(String, Data)> {
    let Outcome::Data(result) = &turn.outcome else { return None };
    let (display, state) = turn::display_and_state(result)?;
    Some((display.as_string()?, state?))
}

impl std::ops::Index<StateId> for Sessions<'_> {
    type Output = State;

    fn index(&self, id: StateId) -> &State {
        &self.states[id.index()]
    }
}

impl std::ops::Index<TrialId> for Sessions<'_> {
    type Output = Trial;

    fn index(&self, id: TrialId) -> &Trial {
        &self.trials[id.index()]
    }
}
