//! Runs terms on symbolic values, and counts steps and cells as the machine would.
//!
//! Every call is inlined. The figures here follow the core encoding of each construct, and the tests
//! hold them equal to the machine's.

use std::collections::BTreeMap;

use smallvec::SmallVec;
use telomare_base::with_stack;
use telomare_term::costs::{CHECK_STEPS, IF_STEPS, SITE_CELLS, variable_steps};
use telomare_term::environment::{EnvironmentId, Environments};
use telomare_term::indexed::{Term, TermId};

use super::apply::apply;
use super::built::Built;
use super::code::Code;
use super::heap::{Env, Function, Heap, NodeId, Symbolic};
use super::ledger::{Ledger, Live, Pending, Spent};
use super::reuse::Reusable;
use super::round::Round;
use super::{Inlining, Input, church, tower};
use crate::equations::{Cost, Fork, Guard, Item, Routines};
use crate::fuel::Fuel;
use crate::path::Side;
use crate::stop::{Progress, Reason};

/// The fuel that one term costs. A node that a traversal visits costs 1.
const TERM_FUEL: u64 = 8;

pub(crate) struct Interpreter<'t> {
    pub(super) code: &'t Code<'t>,
    pub(super) heap: Heap,
    pub(super) scopes: Environments<NodeId>,
    pub(super) routines: Routines,
    pub(super) reusable: Reusable,
    pub(super) built: Vec<Built>,
    pub(super) ledger: Ledger,
    pub(super) attempt: Attempt,
    /// How many terms it has evaluated.
    pub(super) terms: u64,
    fuel: &'t Fuel<'t>,
}

/// The state of one try at one definition.
#[derive(Default)]
pub(super) struct Attempt {
    pub(super) inlining: Inlining,
    /// The first node that it made.
    pub(super) began: Option<NodeId>,
    /// Whether a large function was not inlined.
    pub(super) reused: bool,
    /// Whether a loop was met that unrolling would treat differently.
    pub(super) could_unroll: bool,
    /// Whether a pattern is being tested. That runs loops over short lists of its parts.
    pub(super) is_matching: bool,
    /// The rounds being run, that of the innermost loop last.
    pub(super) rounds: Vec<Round>,
    /// By function argument: how many arguments it is called with.
    pub(super) call_lengths: BTreeMap<u32, usize>,
}

impl<'t> Interpreter<'t> {
    pub(crate) fn new(code: &'t Code<'t>, fuel: &'t Fuel<'t>) -> Self {
        let (heap, scopes, routines, reusable, built, ledger, attempt) = Default::default();
        Self { code, heap, scopes, routines, reusable, built, ledger, attempt, terms: 0, fuel }
    }

    pub(crate) fn has_reused(&self) -> bool {
        self.attempt.reused
    }

    pub(crate) fn could_unroll(&self) -> bool {
        self.attempt.could_unroll
    }

    pub(super) fn evaluate(&mut self, id: TermId, env: Env, live: Live) -> Progress<NodeId> {
        self.spend(TERM_FUEL)?;
        self.terms += 1;
        if let Term::Var(index) = self.code[id] {
            self.ledger.step(variable_steps(index));
            return Ok(self.scopes.get(env.scope, index).ok_or(Reason::BrokenSource)?);
        }
        if let Some(pairs) = self.code.literal_pairs(id) {
            return Ok(self.build(self.literal(id), 2 * pairs + 1, &[], live));
        }
        with_stack(|| self.evaluate_compound(id, env, live))
    }

    fn evaluate_compound(&mut self, id: TermId, env: Env, live: Live) -> Progress<NodeId> {
        let since = self.heap.now();
        Ok(match self.code[id] {
            Term::Pair(left, right) => {
                let left = self.evaluate(left, env, live)?;
                let holding = self.hold(live, &[left], since);
                let right = self.evaluate(right, env, holding)?;
                let holding = self.hold(live, &[left, right], since);
                self.build(Symbolic::Pair(left, right), 1, &[left, right], holding)
            }
            Term::Lambda { closed, .. } => self.closure(id, closed, env, live),
            Term::App { .. } => self.application(id, env, live)?,
            Term::Let { closed, value, .. } => {
                let value = self.evaluate(value, env, live + 1)?;
                let holding = self.hold(live + 1, &[value], since);
                let function = self.closure(id, closed, env, holding);
                apply(self, function, &[Pending { value, since, live }])?
            }
            Term::If { condition, then, otherwise } => {
                let was_matching = self.attempt.is_matching;
                self.attempt.is_matching |= self.code.is_alternative(id);
                let condition = self.evaluate(condition, env, live);
                self.attempt.is_matching = was_matching;
                let condition = condition?;
                self.ledger.step(IF_STEPS);
                self.branch(condition, |this, taken| {
                    this.evaluate(if taken { then } else { otherwise }, env, live)
                })?
            }
            Term::Left(pair) | Term::Right(pair) => {
                let step = if matches!(self.code[id], Term::Left(_)) { Side::Left } else { Side::Right };
                let pair = self.evaluate(pair, env, live)?;
                self.ledger.step(1);
                self.project(pair, step)?
            }
            Term::Trace(value) => self.evaluate(value, env, live)?,
            Term::Check { validator, value } => {
                let passed = self.check(validator, value, env, live)?;
                let is_input = matches!(self.heap[self.heap.root(passed).0], Symbolic::Input(_));
                match is_input && self.code.limiting.contains(&id) {
                    true => self.heap.add(Symbolic::Input(Input::Checked(id)), 0, &[passed]),
                    false => passed,
                }
            }
            Term::Church(count) => church::numeral(self, count, live),
            Term::Triple { test, step, last } => tower::triple(self, id, [last, step, test], env, live)?,
            Term::Site(_) => self.build(Symbolic::Site(Some(id)), SITE_CELLS, &[], live),
            Term::Hash(bytes) => self.hash(bytes.len(), live),
            Term::Number(_) | Term::Var(_) | Term::Error => return Err(Reason::BrokenSource.into()),
        })
    }

    /// Arguments are evaluated before their function, the last one first.
    fn application(&mut self, mut id: TermId, env: Env, mut live: Live) -> Progress<NodeId> {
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
        apply(self, function, &arguments)
    }

    fn closure(&mut self, lambda: TermId, closed: bool, mut env: Env, live: Live) -> NodeId {
        self.ledger.step(1);
        // A closed lambda makes a new zero for its environment. One that may become closed is charged for
        // that zero too, and still finds its variables as it does here.
        let zero = closed || self.code.may_become_closed(lambda);
        if zero {
            let empty = self.empty_env();
            env = if closed { empty } else { Env { frame: empty.frame, ..env } };
        }
        self.build(
            Symbolic::Function(Function::Closure { lambda, env }),
            2,
            &[env.frame],
            live + u64::from(zero),
        )
    }

    /// A check that may fail is taken to pass, since an aborted value only ever skips work.
    fn check(&mut self, validator: TermId, value: TermId, env: Env, live: Live) -> Progress<NodeId> {
        let since = self.heap.now();
        let validator = self.evaluate(validator, env, live + 1)?;
        let holding = self.hold(live + 1, &[validator], since);
        let value = self.evaluate(value, env, holding)?;
        let live = self.hold(live + 2, &[validator, value], since);
        let since = self.heap.now();
        self.ledger.step(CHECK_STEPS);
        let answer = apply(self, validator, &[Pending { value, since, live }])?;
        self.hold(live + 1, &[answer], since);
        let truth = self.heap.truth(answer);
        if truth.pair {
            // One cell, and the payload's: a tree of `p` pairs has `2p + 1`.
            self.ledger.spent.leak += &(Cost::of(Item::Pairs(answer), 2) + 2);
        }
        Ok(if truth.zero { value } else { self.heap.add(Symbolic::Aborted, 0, &[]) })
    }

    /// A hash's bytes change when unused bindings are pruned, so each is taken to be any byte.
    fn hash(&mut self, length: usize, mut live: Live) -> NodeId {
        let mut list = self.build(Symbolic::Number(0), 1, &[], live);
        for _ in 0..length {
            let byte = self.build(Symbolic::Byte, 511, &[], live + 1);
            live = live + 512;
            list = self.build(Symbolic::Pair(byte, list), 1, &[byte, list], live);
        }
        list
    }

    /// Runs each arm that the condition allows.
    pub(super) fn branch(
        &mut self,
        condition: NodeId,
        mut arm: impl FnMut(&mut Self, bool) -> Progress<NodeId>,
    ) -> Progress<NodeId> {
        let truth = self.heap.truth(condition);
        if !(truth.pair && truth.zero) {
            return if truth.pair || truth.zero { arm(self, truth.pair) } else { Ok(condition) };
        }
        let (since, outer) = (self.heap.now(), self.ledger.guard);
        let before = std::mem::take(&mut self.ledger.spent);
        let mut failure = None;
        let mut run = |is_pair| -> Progress<_> {
            let guard = self.heap.guards.len();
            self.ledger.guard = Some(guard as u32);
            self.heap.guards.push(Guard { outer, condition, is_pair, fails: false });
            let result = arm(self, is_pair)?;
            if self.heap[result] == Symbolic::Aborted {
                (self.heap.guards[guard].fails, failure) = (true, Some(guard as u32));
            }
            Ok((result, std::mem::take(&mut self.ledger.spent), self.heap.kept_and_held(&[result], since)))
        };
        let (then, ours, (then_kept, mut held)) = run(true)?;
        let (otherwise, theirs, (other_kept, other_held)) = run(false)?;
        self.ledger.guard = outer;
        let mut either = |then, otherwise| self.heap.either(Fork { condition, then, otherwise, failure });
        self.ledger.spent = Spent {
            steps: before.steps + &either(ours.steps, theirs.steps),
            leak: before.leak + &either(ours.leak, theirs.leak),
            staged: before.staged + &either(ours.staged, theirs.staged),
        };
        if then == otherwise {
            return Ok(then);
        }
        let kept =
            self.heap.either(Fork { condition, then: then_kept, otherwise: other_kept, failure: None });
        held.extend(other_held);
        Ok(self.heap.add(Symbolic::Choice { condition, then, otherwise }, kept, &held))
    }

    pub(super) fn project(&mut self, whole: NodeId, step: Side) -> Progress<NodeId> {
        let is_left = step == Side::Left;
        let part = match self.heap[whole] {
            Symbolic::Pair(left, right) => return Ok(if is_left { left } else { right }),
            Symbolic::Number(0) | Symbolic::Aborted => return Ok(whole),
            Symbolic::Number(number) => Symbolic::Number(if is_left { number - 1 } else { 0 }),
            Symbolic::Literal(id) if let Term::Pair(left, right) = self.code[id] => {
                self.literal(if is_left { left } else { right })
            }
            Symbolic::Function(_) => return Err(Reason::FunctionAsData.into()),
            _ => Symbolic::Part(whole, step),
        };
        Ok(self.heap.part(whole, step, part))
    }

    fn literal(&self, id: TermId) -> Symbolic {
        if let Term::Number(number) = self.code[id] {
            Symbolic::Number(number)
        } else {
            Symbolic::Literal(id)
        }
    }

    /// Makes a value that takes one step for each of its cells.
    fn build(&mut self, value: Symbolic, cells: u64, holds: &[NodeId], live: Live) -> NodeId {
        self.ledger.step(cells);
        self.ledger.sample(live + cells);
        self.heap.add(value, cells, holds)
    }

    /// The environment of a closed lambda: a new zero.
    pub(crate) fn empty_env(&mut self) -> Env {
        Env { scope: EnvironmentId::EMPTY, frame: self.heap.add(Symbolic::Frame, 1, &[]) }
    }

    pub(crate) fn bind(&mut self, env: Env, value: NodeId) -> Env {
        let frame = self.heap.add(Symbolic::Frame, 1, &[value, env.frame]);
        Env { scope: self.scopes.bind(env.scope, value), frame }
    }

    /// Adds the cells, made at `since` or later, that these values keep alive.
    pub(super) fn hold(&mut self, live: Live, values: &[NodeId], since: NodeId) -> Live {
        self.ledger.occupy(live, self.heap.kept(values, since))
    }

    /// Runs some work with its own ledger.
    pub(super) fn apart<T>(&mut self, work: impl FnOnce(&mut Self) -> Progress<T>) -> Progress<(T, Ledger)> {
        let outer = std::mem::take(&mut self.ledger);
        let result = work(self);
        let inner = std::mem::replace(&mut self.ledger, outer);
        Ok((result?, inner))
    }

    pub(super) fn spend(&mut self, fuel: u64) -> Progress<()> {
        self.fuel.spend(fuel.saturating_add(std::mem::take(&mut self.heap.visits)))
    }
}
