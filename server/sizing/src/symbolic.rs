//! The second pass: it runs the program on the restricted input, and takes both sides of each unknown.

mod choices;
mod site;
mod verdict;

use rustc_hash::FxHashMap;
use telomare_base::Cancelled;
use telomare_term::Step;
use telomare_term::core::{NodeId, SiteId};

use self::choices::{Arms, Choices, leftmost, merge};
use self::verdict::Source;
use crate::evaluator::{self, Continuation, Demand, Evaluator, Pass, Tables};
use crate::fuel::Interrupt;
use crate::tags::{Side, Tag};
use crate::value::{Origin, Structure, Value, flag};
use crate::{Cause, ChainId, Conclusion, PathId, Sizing};

/// Fills in the caps and the conclusion.
pub fn run(space: &mut Tables<'_>, sizing: &mut Sizing) -> Result<(), Cancelled> {
    space.values.bounded = space.values.paths.prefixes(&sizing.assumed.zeros);
    space.attempt(|space| {
        sizing.caps.fill(None);
        sizing.loops.clear();
        sizing.rejected.clear();
        let mut pass = Symbolic {
            evaluator: Evaluator::new(space),
            choices: Choices::default(),
            sizing,
            origins: FxHashMap::default(),
            evidence: vec![Conclusion::Ok],
            mixed_up: None,
        };
        let input = pass.input();
        let result = evaluator::run(&mut pass, input);
        sizing.conclusion = pass.conclusion(result)?;
        Ok(())
    })
}

struct Symbolic<'w, 'c> {
    evaluator: Evaluator<'w, 'c, Pending>,
    choices: Choices,
    sizing: &'w mut Sizing,
    origins: FxHashMap<Source, Origin>,
    /// By origin: the conclusion if an abort from there is the one that counts.
    evidence: Vec<Conclusion>,
    /// The last call that ran one choice of function in another's environment.
    mixed_up: Option<ChainId>,
}

/// What the pass does with the next result.
#[derive(Clone, Copy)]
enum Pending {
    /// It is the first side of a choice: call the second.
    CallSecond { tag: Tag, second: Value },
    /// It is the first side of a choice: apply the second.
    ApplySecond { tag: Tag, second: Value, env: Value },
    /// It is the second side of a choice.
    Merge { tag: Tag, first: Value },
    /// It is a validator's verdict on this value.
    Refine { check: NodeId, value: Value },
    /// It comes from this site's test.
    Tested(SiteId),
    /// It is the condition of one level of a site.
    Branch { rec: Value, env: Value },
    /// It is what a level gives if it stops: go on as well.
    GoOn { tag: Tag, rec: Value, env: Value },
    /// It is the result of a level that had this condition.
    Unrolled { site: SiteId, condition: Value, env: Value },
}

impl<'w, 'c> Pass<'w, 'c> for Symbolic<'w, 'c> {
    type Pending = Pending;

    fn evaluator(&mut self) -> &mut Evaluator<'w, 'c, Pending> {
        &mut self.evaluator
    }

    fn project(&mut self, value: Value, step: Step) -> Result<Value, Interrupt> {
        self.choices.project(&mut self.evaluator.space.values, value, step)
    }

    fn call(&mut self, value: Value) -> Result<Demand, Interrupt> {
        match self.values().structure(value) {
            Structure::Aborted { .. } => Ok(Demand::Return(value)),
            Structure::Either(tag, first, second) => {
                // Zero is no function, so it can name this kind of call.
                if let Some(result) = self.evaluator.recall(Value::ZERO, value) {
                    return Ok(Demand::Return(result));
                }
                self.then(Pending::CallSecond { tag, second });
                Ok(Demand::Call(first))
            }
            Structure::Cut => Err(Interrupt::NeedsWholeClosures),
            _ => Err(Interrupt::Crash(Cause::CallsData)),
        }
    }

    fn apply(&mut self, function: Value, env: Value) -> Result<Demand, Interrupt> {
        let structure = self.values().structure(function);
        if let Structure::Either(..) | Structure::Rec { .. } = structure
            && let Some(result) = self.evaluator.recall(function, env)
        {
            return Ok(Demand::Return(result));
        }
        match structure {
            Structure::Rec { .. } => self.start_level(function, env),
            Structure::Test { code, site } => {
                self.then(Pending::Tested(site));
                Ok(Demand::Apply(code, env))
            }
            Structure::Either(tag, first, second) => {
                self.note_mixing(tag, first, second)?;
                self.then(Pending::ApplySecond { tag, second, env });
                Ok(Demand::Apply(first, self.filter(env, tag, Side::Zero)?))
            }
            Structure::Aborted { .. } => Ok(Demand::Return(function)),
            Structure::Pass => Ok(Demand::Return(env)),
            Structure::Abort => self.abort(None, env).map(Demand::Return),
            Structure::Cut => Err(Interrupt::NeedsWholeClosures),
            _ => Err(Interrupt::Crash(Cause::CallsData)),
        }
    }

    fn resume(&mut self, pending: Pending, result: Value) -> Result<Demand, Interrupt> {
        match pending {
            Pending::CallSecond { tag, second } => {
                self.then(Pending::Merge { tag, first: result });
                Ok(Demand::Call(second))
            }
            Pending::ApplySecond { tag, second, env } => {
                self.then(Pending::Merge { tag, first: result });
                Ok(Demand::Apply(second, self.filter(env, tag, Side::Pair)?))
            }
            Pending::Merge { tag, first } => Ok(Demand::Return(merge(self.values(), tag, first, result))),
            Pending::Refine { check, value } => {
                self.note_verdict(check, value, result);
                Ok(Demand::Apply(self.abort(Some(check), result)?, value))
            }
            Pending::Tested(site) => self.reject_unbounded(site, result).map(Demand::Return),
            Pending::Branch { rec, env } => self.branch_level(rec, env, result),
            Pending::GoOn { tag, rec, env } => {
                self.then(Pending::Merge { tag, first: result });
                let env = self.filter(env, tag, Side::Pair)?;
                self.go_on(rec, env)
            }
            Pending::Unrolled { condition, .. } => {
                self.with_aborts(condition, Some(result)).map(Demand::Return)
            }
        }
    }

    /// A dead arm still raises caps.
    fn skips_arm(&self, _condition: Value, _side: Side) -> bool {
        false
    }

    fn choose(&mut self, condition: Value, otherwise: Value, then: Value) -> Result<Value, Interrupt> {
        let result = match choices::arms(self.values(), condition)? {
            Arms::Neither => None,
            Arms::Only(Side::Zero) => Some(otherwise),
            Arms::Only(Side::Pair) => Some(then),
            Arms::Both(tag) => Some(merge(self.values(), tag, otherwise, then)),
        };
        self.with_aborts(condition, result)
    }

    fn check(&mut self, check: NodeId, validator: Value, value: Value) -> Result<Demand, Interrupt> {
        self.then(Pending::Refine { check, value });
        self.app(validator, value)
    }

    fn open_site(&mut self, site: SiteId, env: Value) -> Result<Value, Interrupt> {
        self.first_level(site, env)
    }
}

impl Symbolic<'_, '_> {
    /// The input, with the zeros and pairs that the refinements demand. A pair wins over a zero.
    fn input(&mut self) -> Value {
        let (values, assumed) = (&mut self.evaluator.space.values, &self.sizing.assumed);
        let pairs = values.paths.prefixes(&assumed.pairs);
        self.choices.zeros = vec![false; pairs.len()];
        for zero in &assumed.zeros {
            self.choices.zeros[zero.index()] = true;
        }
        let mut built = FxHashMap::default();
        for path in (0..pairs.len()).rev().filter(|&index| pairs[index]).map(PathId::new) {
            let [left, right] = [Step::Left, Step::Right].map(|step| {
                let child = values.paths.child(path, step);
                built.remove(&child).unwrap_or_else(|| self.choices.input(values, child))
            });
            built.insert(path, values.pair(left, right));
        }
        built.remove(&PathId::ROOT).unwrap_or_else(|| self.choices.input(values, PathId::ROOT))
    }

    /// Keeps the evidence on a choice of functions that can lose their own environments. The compiler
    /// filters the environment but not the function, and without a tag it filters nothing.
    fn note_mixing(&mut self, tag: Tag, first: Value, second: Value) -> Result<(), Interrupt> {
        let values = self.values();
        // The `Pass` of a refinement has no environment to lose.
        let [has_first, has_second] = [first, second].map(|side| {
            let leaf = values.has(side, flag::FUNCTION).then(|| leftmost(values, side, flag::FUNCTION));
            leaf.is_some_and(|leaf| values.structure(leaf) != Structure::Pass)
        });
        if has_first && has_second && tag == Tag::NONE
            || has_first && self.filter(first, tag, Side::Zero)? != first
            || has_second && self.filter(second, tag, Side::Pair)? != second
        {
            self.mixed_up = Some(self.evaluator.calls());
        }
        Ok(())
    }

    /// Keeps the evidence on a refinement that the restriction pass may not have understood.
    fn note_verdict(&mut self, check: NodeId, value: Value, verdict: Value) {
        let leaf = self.unbounded_leaf(value);
        let (values, refined) =
            (&self.evaluator.space.values, self.sizing.refinements.entry(check).or_default());
        refined.can_reject |= values.has(verdict, flag::PAIR);
        if let (None, Some(Structure::Input(path))) =
            (refined.unbounded, leaf.map(|leaf| values.structure(leaf)))
        {
            refined.unbounded = Some(path);
            refined.reach =
                values.tags.greatest_depth(values.summary(verdict)).checked_sub(values.paths.depth(path));
        }
    }

    fn abort(&mut self, check: Option<NodeId>, verdict: Value) -> Result<Value, Interrupt> {
        let origin = self.origin(Source::Validator(check));
        self.choices.abort(&mut self.evaluator.space.values, verdict, origin)
    }

    fn unbounded_leaf(&mut self, value: Value) -> Option<Value> {
        let values = self.values();
        values.has(value, flag::UNBOUNDED).then(|| leftmost(values, value, flag::UNBOUNDED))
    }

    fn filter(&mut self, value: Value, tag: Tag, side: Side) -> Result<Value, Interrupt> {
        self.choices.filter(&mut self.evaluator.space.values, value, tag, side)
    }

    fn with_aborts(&mut self, condition: Value, result: Option<Value>) -> Result<Value, Interrupt> {
        self.choices.with_aborts(&mut self.evaluator.space.values, condition, result)
    }

    fn then(&mut self, pending: Pending) {
        self.evaluator.stack.push(Continuation::Pass(pending));
    }
}
