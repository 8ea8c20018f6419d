//! From a validator's verdict on unknown input to what the compiler concludes from its being zero.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::fuel::{Interrupt, price};
use crate::value::{Origin, Structure, Value, Values};
use crate::{Cause, Facts, PathId, Unread};

/// Past this many goals times facts, a validator is not searched for a fact that it fails to enforce.
const ENFORCEMENT_LIMIT: usize = 200_000;

pub struct Reader<'a> {
    values: &'a mut Values,
    verdict: Value,
    /// Whether each goal that was visited can be met.
    can_meet: FxHashMap<Goal, bool>,
    /// The goals that can be met, each after its subgoals.
    met: Vec<Goal>,
    /// The first value that failed a goal by being unreadable.
    obstacle: Option<Unread>,
}

pub enum Failure {
    Stop(Interrupt),
    /// The verdict needs a value that could not be computed.
    Poison(Origin),
}

/// That a value be zero, be a pair, or be either.
type Goal = (Value, Want);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Want {
    Zero,
    Pair,
    Either,
}

impl From<Interrupt> for Failure {
    fn from(stop: Interrupt) -> Self {
        Self::Stop(stop)
    }
}

impl<'a> Reader<'a> {
    pub fn new(values: &'a mut Values, verdict: Value) -> Self {
        Self { values, verdict, can_meet: FxHashMap::default(), met: Vec::new(), obstacle: None }
    }

    pub fn read(&mut self) -> Result<Result<Facts, Unread>, Failure> {
        match self.values.structure(self.verdict) {
            Structure::Zero | Structure::Pair(..) => Ok(Err(Unread::Constant)),
            Structure::Opaque => Ok(Err(Unread::Opaque)),
            Structure::Switch { .. } if self.solve()? => Ok(Ok(self.facts())),
            Structure::Switch { .. } => Ok(Err(self.obstacle.unwrap_or(Unread::NeverAccepts))),
            Structure::Poison(origin) => Err(Failure::Poison(origin)),
            Structure::Cut => Err(Interrupt::NeedsWholeClosures.into()),
            Structure::Input(_) | Structure::Any(_) => {
                Err(Interrupt::Crash(Cause::ValidatorReturnsInput).into())
            }
            _ => Err(Interrupt::Crash(Cause::TestsFunction).into()),
        }
    }

    /// Whether the verdict can be zero.
    fn solve(&mut self) -> Result<bool, Failure> {
        let root = (self.verdict, Want::Zero);
        let mut goals = vec![root];
        while let Some(&goal) = goals.last() {
            self.values.fuel.spend(price::TABLE_ENTRY)?;
            let can_meet = match (self.values.structure(goal.0), goal.1) {
                (Structure::Zero, want) => want != Want::Pair,
                (Structure::Pair(..), want) => want != Want::Zero,
                (Structure::Input(_), _) => true,
                (Structure::Poison(origin), _) => return Err(Failure::Poison(origin)),
                (Structure::Cut, _) => return Err(Interrupt::NeedsWholeClosures.into()),
                (Structure::Switch { condition, otherwise, then }, want) => {
                    match self.solve_switch(condition, (otherwise, want), (then, want)) {
                        Ok(can_meet) => can_meet,
                        Err(subgoal) => {
                            goals.push(subgoal);
                            continue;
                        }
                    }
                }
                (Structure::Any(computed), _) => self.obstruct(Unread::Computed(computed)),
                _ => self.obstruct(Unread::Opaque),
            };
            goals.pop();
            self.can_meet.insert(goal, can_meet);
            if can_meet {
                self.met.push(goal);
            }
        }
        Ok(self.can_meet[&root])
    }

    /// Fails with a subgoal that must be solved first. Both arms always are; the condition only if
    /// an arm can be met.
    fn solve_switch(&self, condition: Value, otherwise: Goal, then: Goal) -> Result<bool, Goal> {
        let solved = |goal| self.can_meet.get(&goal).copied().ok_or(goal);
        match condition_want(solved(otherwise)?, solved(then)?) {
            Some(want) => solved((condition, want)),
            None => Ok(false),
        }
    }

    fn obstruct(&mut self, why: Unread) -> bool {
        self.obstacle.get_or_insert(why);
        false
    }

    /// Where both arms can be met, the compiler takes the facts of both, though only one arm runs.
    fn facts(&self) -> Facts {
        let mut facts = Facts::default();
        let mut needed = FxHashSet::from_iter([(self.verdict, Want::Zero)]);
        for &(value, want) in self.met.iter().rev() {
            if !needed.contains(&(value, want)) {
                continue;
            }
            match (self.values.structure(value), want) {
                (Structure::Input(path), Want::Zero) => facts.zeros.push(path),
                (Structure::Input(path), Want::Pair) => facts.pairs.push(path),
                (Structure::Switch { condition, otherwise, then }, _) => {
                    let arms = [(otherwise, want), (then, want)];
                    needed.extend(arms);
                    let want = condition_want(self.can_meet[&arms[0]], self.can_meet[&arms[1]]);
                    needed.extend(want.map(|want| (condition, want)));
                }
                _ => {}
            }
        }
        facts.sorted()
    }

    /// One of the zeros that the validator does not demand of all that it accepts.
    pub fn unenforced(&mut self, zeros: &[PathId]) -> Result<Option<PathId>, Interrupt> {
        let has_alternatives = self.met.iter().any(|&(_, want)| want == Want::Either);
        if !has_alternatives || zeros.len() * self.met.len() > ENFORCEMENT_LIMIT {
            return Ok(None);
        }
        for &zero in zeros {
            if self.accepts_pair_at(zero)? {
                return Ok(Some(zero));
            }
        }
        Ok(None)
    }

    /// Runs the verdict on an input of which only this is known: the path is a pair.
    fn accepts_pair_at(&mut self, path: PathId) -> Result<bool, Interrupt> {
        // By value: whether it can be zero, and whether it can be a pair.
        let mut outcomes: FxHashMap<Value, [bool; 2]> = FxHashMap::default();
        for &(value, _) in &self.met {
            self.values.fuel.spend(price::VISIT)?;
            let of = |value| outcomes.get(&value).copied().unwrap_or_default();
            let conclusion = match self.values.structure(value) {
                Structure::Input(tested) => [!self.values.paths.is_prefix(tested, path), true],
                Structure::Switch { condition, otherwise, then } => {
                    let [zero, pair] = of(condition);
                    [0, 1].map(|side| zero && of(otherwise)[side] || pair && of(then)[side])
                }
                structure => [structure == Structure::Zero, structure != Structure::Zero],
            };
            outcomes.insert(value, conclusion);
        }
        Ok(outcomes[&self.verdict][0])
    }

    pub fn rejects_with_one(&self) -> bool {
        let mut seen = FxHashSet::default();
        let mut results = vec![self.verdict];
        while let Some(result) = results.pop() {
            match self.values.structure(result) {
                Structure::Switch { otherwise, then, .. } if seen.insert(result) => {
                    results.extend([otherwise, then])
                }
                Structure::Pair(Value::ZERO, Value::ZERO) => return true,
                _ => {}
            }
        }
        false
    }
}

/// What a condition must be, given which of its arms can meet a goal.
fn condition_want(otherwise: bool, then: bool) -> Option<Want> {
    match (otherwise, then) {
        (false, false) => None,
        (true, false) => Some(Want::Zero),
        (false, true) => Some(Want::Pair),
        (true, true) => Some(Want::Either),
    }
}
