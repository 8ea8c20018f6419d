//! Runs terms on symbolic values, and counts steps and cells as the machine would.
//!
//! Every call is inlined. The figures here follow the core encoding of each construct, and the tests
//! hold them equal to the machine's.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use telomare_base::{Cancel, with_stack};
use telomare_bound::PathStep;
use telomare_term::costs::{CHECK_STEPS, IF_STEPS, SITE_CELLS, variable_steps};
use telomare_term::environment::{EnvironmentId, Environments};
use telomare_term::indexed::{Term, TermId};

use crate::atom::{Atom, Cost, Count, joined};
use crate::code::Code;
use crate::gauge::{Gauge, Path};
use crate::heap::{Env, Function, Heap, NodeId, Value};
use crate::loops::{Loop, Round};
use crate::stop::{Outcome, Reason, Stop};
use crate::tally::{Live, PathCost, Pending, Tally};

/// The fuel that one term costs. A node that a traversal visits costs 1.
const TERM_FUEL: u64 = 8;

pub(crate) struct Interpreter<'t> {
    pub(crate) code: &'t Code<'t>,
    pub(crate) heap: Heap,
    pub(crate) scopes: Environments<NodeId>,
    pub(crate) measures: FxHashMap<(NodeId, Gauge), Outcome<Count>>,
    pub(crate) loops: FxHashMap<NodeId, Rc<Loop>>,
    pub(crate) attempt: Attempt,
    cancel: &'t Cancel,
}

/// The state of one try at one definition.
#[derive(Default)]
pub(crate) struct Attempt {
    pub(crate) fuel: u64,
    pub(crate) tally: Tally,
    /// Whether loops on known data are run round by round, and not solved.
    pub(crate) unroll: bool,
    /// Whether a loop was met that unrolling would treat differently.
    pub(crate) could_unroll: bool,
    /// The branches taken on the way here: each condition, and whether it was a pair.
    pub(crate) conditions: Vec<(NodeId, bool)>,
    /// The round being run, of the innermost loop.
    pub(crate) round: Option<Round>,
    /// By function argument: how many arguments it is called with.
    pub(crate) call_lengths: BTreeMap<u32, usize>,
    variable_lives: Vec<Cost>,
}

impl Attempt {
    pub(crate) fn new(fuel: u64, unroll: bool) -> Self {
        Self { fuel, unroll, ..Self::default() }
    }
}

impl<'t> Interpreter<'t> {
    pub(crate) fn new(code: &'t Code<'t>, cancel: &'t Cancel) -> Self {
        Self {
            code,
            heap: Heap::default(),
            scopes: Environments::default(),
            measures: FxHashMap::default(),
            loops: FxHashMap::default(),
            attempt: Attempt::default(),
            cancel,
        }
    }

    pub(crate) fn evaluate(&mut self, id: TermId, env: Env, live: Live) -> Outcome<NodeId> {
        self.spend(TERM_FUEL)?;
        if let Term::Var(index) = self.code[id] {
            self.step(variable_steps(index));
            return Ok(self.scopes.get(env.scope, index).ok_or(Reason::BrokenSource)?);
        }
        if let Some(pairs) = self.code.literal_pairs(id) {
            return Ok(self.build(self.literal(id), 2 * pairs + 1, &[], live));
        }
        with_stack(|| self.evaluate_compound(id, env, live))
    }

    fn evaluate_compound(&mut self, id: TermId, env: Env, live: Live) -> Outcome<NodeId> {
        let since = self.heap.now();
        Ok(match self.code[id] {
            Term::Pair(left, right) => {
                let left = self.evaluate(left, env, live)?;
                let holding = self.hold(live, &[left], since);
                let right = self.evaluate(right, env, holding)?;
                let holding = self.hold(live, &[left, right], since);
                self.build(Value::Pair(left, right), 1, &[left, right], holding)
            }
            Term::Lambda { closed, .. } => self.closure(id, closed, env, live),
            Term::App { .. } => self.application(id, env, live)?,
            Term::Let { closed, value, .. } => {
                let value = self.evaluate(value, env, live + 1)?;
                let holding = self.hold(live + 1, &[value], since);
                let function = self.closure(id, closed, env, holding);
                self.apply(function, &[Pending { value, since, live }])?
            }
            Term::If { condition, then, otherwise } => {
                let condition = self.evaluate(condition, env, live)?;
                self.step(IF_STEPS);
                self.branch(condition, |this, taken| {
                    this.evaluate(if taken { then } else { otherwise }, env, live)
                })?
            }
            Term::Left(pair) | Term::Right(pair) => {
                let step =
                    if matches!(self.code[id], Term::Left(_)) { PathStep::Left } else { PathStep::Right };
                let pair = self.evaluate(pair, env, live)?;
                self.step(1);
                self.project(pair, step)?
            }
            Term::Trace(value) => self.evaluate(value, env, live)?,
            Term::Check { validator, value } => self.check(validator, value, env, live)?,
            Term::Church(count) => self.numeral(count, live),
            Term::Triple { test, step, last } => self.triple(id, [last, step, test], env, live)?,
            Term::Site(_) => self.build(Value::Site(Some(id)), SITE_CELLS, &[], live),
            Term::Hash(bytes) => self.hash(bytes.len(), live),
            Term::Number(_) | Term::Var(_) | Term::Error => return Err(Reason::BrokenSource.into()),
        })
    }

    /// Arguments are evaluated before their function, the last one first.
    fn application(&mut self, mut id: TermId, env: Env, mut live: Live) -> Outcome<NodeId> {
        let mut arguments: SmallVec<[Pending; 4]> = SmallVec::new();
        while let Term::App { function, argument } = self.code[id] {
            let since = self.heap.now();
            let value = self.evaluate(argument, env, live + 1)?;
            arguments.push(Pending { value, since, live });
            live = self.hold(live + 1, &[value], since);
            id = function;
        }
        arguments.reverse();
        let function = self.evaluate(id, env, live)?;
        self.apply(function, &arguments)
    }

    fn closure(&mut self, lambda: TermId, closed: bool, mut env: Env, live: Live) -> NodeId {
        self.step(1);
        if closed {
            env = self.empty_env();
        }
        self.build(
            Value::Function(Function::Closure { lambda, env }),
            2,
            &[env.frame],
            live + u64::from(closed),
        )
    }

    /// A check that may fail is taken to pass, since an aborted value only ever skips work.
    fn check(&mut self, validator: TermId, value: TermId, env: Env, live: Live) -> Outcome<NodeId> {
        let since = self.heap.now();
        let validator = self.evaluate(validator, env, live + 1)?;
        let holding = self.hold(live + 1, &[validator], since);
        let value = self.evaluate(value, env, holding)?;
        let live = self.hold(live + 2, &[validator, value], since);
        let since = self.heap.now();
        self.step(CHECK_STEPS);
        let answer = self.apply(validator, &[Pending { value, since, live }])?;
        self.hold(live + 1, &[answer], since);
        let truth = self.heap.truth(answer);
        if truth.pair {
            let payload = self.measure(answer, Gauge::PAIRS)?.joined();
            self.attempt.tally.path.leak += &(payload * 2 + 2);
        }
        Ok(if truth.zero { value } else { self.heap.add(Value::Aborted, 0, &[]) })
    }

    /// A hash's bytes change when unused bindings are pruned, so each is taken to be any byte.
    fn hash(&mut self, length: usize, mut live: Live) -> NodeId {
        let mut list = self.build(Value::Number(0), 1, &[], live);
        for _ in 0..length {
            let byte = self.build(Value::Byte, 511, &[], live + 1);
            live = live + 512;
            list = self.build(Value::Pair(byte, list), 1, &[byte, list], live);
        }
        list
    }

    /// Runs each arm that the condition allows.
    pub(crate) fn branch(
        &mut self,
        condition: NodeId,
        mut arm: impl FnMut(&mut Self, bool) -> Outcome<NodeId>,
    ) -> Outcome<NodeId> {
        let mut run = |this: &mut Self, taken| {
            this.attempt.conditions.push((condition, taken));
            let result = arm(this, taken);
            this.attempt.conditions.pop();
            result
        };
        let truth = self.heap.truth(condition);
        if !(truth.pair && truth.zero) {
            return if truth.pair || truth.zero { run(self, truth.pair) } else { Ok(condition) };
        }
        let since = self.heap.now();
        let before = std::mem::take(&mut self.attempt.tally.path);
        let mut measured = |taken| -> Outcome<_> {
            let result = run(self, taken)?;
            let (kept, held) = self.heap.kept_and_held(&[result], since);
            Ok((result, std::mem::take(&mut self.attempt.tally.path), kept, held))
        };
        let (then, then_cost, then_kept, mut held) = measured(true)?;
        let (otherwise, other_cost, other_kept, other_held) = measured(false)?;
        // An arm that does not recur, where the other does, ends the loop and so is paid for once.
        let either = |then: Cost, other: Cost| match (then_cost.recursions, other_cost.recursions) {
            (0, 1..) => other.clone() + &(&then.excess_over(&other) * &Cost::atom(Atom::Once)),
            (1.., 0) => then.clone() + &(&other.excess_over(&then) * &Cost::atom(Atom::Once)),
            _ => joined(then, &other),
        };
        let kept = either(then_kept, other_kept);
        self.attempt.tally.path = PathCost {
            steps: before.steps + &either(then_cost.steps, other_cost.steps),
            leak: before.leak + &either(then_cost.leak, other_cost.leak),
            recursions: before.recursions + then_cost.recursions.max(other_cost.recursions),
        };
        if then == otherwise {
            return Ok(then);
        }
        held.extend(other_held);
        Ok(self.heap.add(Value::Choice { condition, then, otherwise }, kept, &held))
    }

    pub(crate) fn project(&mut self, whole: NodeId, step: PathStep) -> Outcome<NodeId> {
        let is_left = step == PathStep::Left;
        let part = match self.heap[whole] {
            Value::Pair(left, right) => return Ok(if is_left { left } else { right }),
            Value::Number(0) | Value::Aborted => return Ok(whole),
            Value::Number(number) => Value::Number(if is_left { number - 1 } else { 0 }),
            Value::Literal(id) if let Term::Pair(left, right) = self.code[id] => {
                self.literal(if is_left { left } else { right })
            }
            Value::Function(_) => return Err(Reason::FunctionAsData.into()),
            _ => Value::Part(whole, step),
        };
        Ok(self.heap.part(whole, step, part))
    }

    /// The path must not pick an element.
    pub(crate) fn follow(&mut self, whole: NodeId, path: Path) -> Outcome<NodeId> {
        path.steps().try_fold(whole, |node, step| self.project(node, step))
    }

    fn literal(&self, id: TermId) -> Value {
        if let Term::Number(number) = self.code[id] { Value::Number(number) } else { Value::Literal(id) }
    }

    /// Makes a value that takes one step for each of its cells.
    fn build(&mut self, value: Value, cells: u64, holds: &[NodeId], live: Live) -> NodeId {
        self.step(cells);
        self.sample(live + cells);
        self.heap.add(value, cells, holds)
    }

    /// The environment of a closed lambda: a new zero.
    pub(crate) fn empty_env(&mut self) -> Env {
        Env { scope: EnvironmentId::EMPTY, frame: self.heap.add(Value::Frame, 1, &[]) }
    }

    pub(crate) fn bind(&mut self, env: Env, value: NodeId) -> Env {
        let frame = self.heap.add(Value::Frame, 1, &[value, env.frame]);
        Env { scope: self.scopes.bind(env.scope, value), frame }
    }

    pub(crate) fn step(&mut self, steps: u64) {
        self.attempt.tally.path.steps += steps;
    }

    pub(crate) fn sample(&mut self, live: Live) {
        let peak = &mut self.attempt.tally.peak;
        peak.constant = peak.constant.max(live.cells);
    }

    /// Adds the cells, made at `since` or later, that these values keep alive.
    pub(crate) fn hold(&mut self, live: Live, values: &[NodeId], since: NodeId) -> Live {
        let kept = self.heap.kept(values, since);
        self.occupy(live, kept)
    }

    /// Adds cells to those that are live, and raises the peak to match.
    pub(crate) fn occupy(&mut self, live: Live, mut cells: Cost) -> Live {
        let mut live = live + std::mem::take(&mut cells.constant);
        self.sample(live);
        if !cells.is_zero() {
            let lives = &mut self.attempt.variable_lives;
            if let Some(index) = live.variable {
                cells += &lives[index as usize];
            }
            self.attempt.tally.peak.join(&cells);
            self.heap.visits += cells.terms().len() as u64;
            live.variable = Some(lives.len() as u32);
            lives.push(cells);
        }
        live
    }

    pub(crate) fn cells_of(&self, live: Live) -> Cost {
        let variable = live.variable.map(|index| self.attempt.variable_lives[index as usize].clone());
        variable.unwrap_or_default() + live.cells
    }

    /// Runs some work with its own tally.
    pub(crate) fn apart<T>(&mut self, work: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<(T, Tally)> {
        let outer = std::mem::take(&mut self.attempt.tally);
        let result = work(self);
        let inner = std::mem::replace(&mut self.attempt.tally, outer);
        Ok((result?, inner))
    }

    pub(crate) fn spend(&mut self, fuel: u64) -> Outcome<()> {
        let due = fuel.saturating_add(std::mem::take(&mut self.heap.visits));
        self.attempt.fuel = self.attempt.fuel.saturating_sub(due);
        if self.attempt.fuel == 0 || self.cancel.check().is_err() { Err(Stop::Fuel) } else { Ok(()) }
    }
}
