//! From a validator's verdict on unknown input to what the reference concludes from its being zero.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::fuel::{Stop, price};
use crate::value::{Origin, Shape, Value, Values};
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

pub enum Fault {
    Stop(Stop),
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

impl From<Stop> for Fault {
    fn from(stop: Stop) -> Self {
        Self::Stop(stop)
    }
}

impl<'a> Reader<'a> {
    pub fn new(values: &'a mut Values, verdict: Value) -> Self {
        Self { values, verdict, can_meet: FxHashMap::default(), met: Vec::new(), obstacle: None }
    }

    pub fn read(&mut self) -> Result<Result<Facts, Unread>, Fault> {
        match self.values.shape(self.verdict) {
            Shape::Zero | Shape::Pair(..) => Ok(Err(Unread::Constant)),
            Shape::Opaque => Ok(Err(Unread::Opaque)),
            Shape::Switch { .. } if self.solve()? => Ok(Ok(self.facts())),
            Shape::Switch { .. } => Ok(Err(self.obstacle.unwrap_or(Unread::NeverAccepts))),
            Shape::Poison(origin) => Err(Fault::Poison(origin)),
            Shape::Cut => Err(Stop::NeedsWholeClosures.into()),
            Shape::Input(_) | Shape::Any(_) => Err(Stop::Crash(Cause::ValidatorReturnsInput).into()),
            _ => Err(Stop::Crash(Cause::TestsFunction).into()),
        }
    }

    /// Whether the verdict can be zero.
    fn solve(&mut self) -> Result<bool, Fault> {
        let root = (self.verdict, Want::Zero);
        let mut goals = vec![root];
        while let Some(&goal) = goals.last() {
            self.values.fuel.spend(price::TABLE_ENTRY)?;
            let can_meet = match (self.values.shape(goal.0), goal.1) {
                (Shape::Zero, want) => want != Want::Pair,
                (Shape::Pair(..), want) => want != Want::Zero,
                (Shape::Input(_), _) => true,
                (Shape::Poison(origin), _) => return Err(Fault::Poison(origin)),
                (Shape::Cut, _) => return Err(Stop::NeedsWholeClosures.into()),
                (Shape::Switch { condition, otherwise, then }, want) => {
                    match self.solve_switch(condition, (otherwise, want), (then, want)) {
                        Ok(can_meet) => can_meet,
                        Err(subgoal) => {
                            goals.push(subgoal);
                            continue;
                        }
                    }
                }
                (Shape::Any(computed), _) => self.obstruct(Unread::Computed(computed)),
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

    /// Where both arms can be met, the reference takes the facts of both, though only one arm runs.
    fn facts(&self) -> Facts {
        let mut facts = Facts::default();
        let mut needed = FxHashSet::from_iter([(self.verdict, Want::Zero)]);
        for &(value, want) in self.met.iter().rev() {
            if !needed.contains(&(value, want)) {
                continue;
            }
            match (self.values.shape(value), want) {
                (Shape::Input(path), Want::Zero) => facts.zeros.push(path),
                (Shape::Input(path), Want::Pair) => facts.pairs.push(path),
                (Shape::Switch { condition, otherwise, then }, _) => {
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
    pub fn unenforced(&mut self, zeros: &[PathId]) -> Result<Option<PathId>, Stop> {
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
    fn accepts_pair_at(&mut self, path: PathId) -> Result<bool, Stop> {
        // By value: whether it can be zero, and whether it can be a pair.
        let mut outcomes: FxHashMap<Value, [bool; 2]> = FxHashMap::default();
        for &(value, _) in &self.met {
            self.values.fuel.spend(price::VISIT)?;
            let of = |value| outcomes.get(&value).copied().unwrap_or_default();
            let outcome = match self.values.shape(value) {
                Shape::Input(tested) => [!self.values.paths.is_prefix(tested, path), true],
                Shape::Switch { condition, otherwise, then } => {
                    let [zero, pair] = of(condition);
                    [0, 1].map(|side| zero && of(otherwise)[side] || pair && of(then)[side])
                }
                shape => [shape == Shape::Zero, shape != Shape::Zero],
            };
            outcomes.insert(value, outcome);
        }
        Ok(outcomes[&self.verdict][0])
    }

    pub fn rejects_with_one(&self) -> bool {
        let mut seen = FxHashSet::default();
        let mut results = vec![self.verdict];
        while let Some(result) = results.pop() {
            match self.values.shape(result) {
                Shape::Switch { otherwise, then, .. } if seen.insert(result) => {
                    results.extend([otherwise, then])
                }
                Shape::Pair(Value::ZERO, Value::ZERO) => return true,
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
