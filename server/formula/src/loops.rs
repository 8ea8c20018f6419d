//! Loops, solved from one round that stands for them all.
//!
//! The round runs on variables. `rounds` finds what limits the number of rounds, `solve` bounds each
//! variable over all of them, and `costs` puts the two together.

mod church;
mod costs;
mod facts;
mod remainder;
mod rounds;
mod solve;
mod tower;

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::apply::values;
use crate::atom::{Atom, Cost, Count};
use crate::heap::{Function, NodeId, Nodes, Value};
use crate::interpreter::Interpreter;
use crate::stop::{Outcome, Reason};
use crate::tally::{Live, Pending, Tally};

/// The round of a loop that is being run, or has been.
pub(crate) struct Round {
    /// The loop's oldest node, which stands for the result of any round.
    owner: NodeId,
    /// The loop's first arguments.
    firsts: Nodes,
    /// What the round has in their place. A function stands for itself, and must be passed on unchanged.
    variables: Nodes,
    /// The first node that belongs to one round alone.
    start: NodeId,
    calls: Vec<Call>,
    /// How many of the interpreter's conditions come from outside the loop.
    outer_conditions: usize,
}

/// A recursive call.
struct Call {
    arguments: Nodes,
    result: NodeId,
    /// The branches taken inside the round, the loop's test aside.
    conditions: Vec<(NodeId, bool)>,
    /// The round's cells that are live during the call.
    held: Cost,
}

/// One of the two ways that a round can go.
struct Arm {
    result: NodeId,
    tally: Tally,
    /// The cells of the partial results between one argument and the next.
    partials: Cost,
}

/// A loop whose rounds have been counted.
pub(crate) struct Loop {
    round: Round,
    test: Option<NodeId>,
    step: NodeId,
    last: NodeId,
    /// The most recursive calls that one round makes.
    width: u32,
    limit: Limit,
    /// For each measure of a variable: what the round makes of it.
    updates: RefCell<FxHashMap<solve::Key, Rc<[Cost]>>>,
}

/// What limits a loop.
#[derive(Clone, Default)]
struct Limit {
    /// A bound on the rounds that make a recursive call.
    rounds: Count,
    /// Whether that also bounds all the rounds that pass the test.
    covers_steps: bool,
    /// A measure of a variable that is never above the rounds left.
    countdown: Option<Atom>,
}

impl Loop {
    /// A bound on the rounds that make no recursive call.
    fn ends(&self) -> Count {
        &self.limit.rounds * &Count::constant(self.width.saturating_sub(1).into()) + 1
    }
}

impl Interpreter<'_> {
    fn new_round(&mut self, firsts: Nodes) -> Round {
        let owner = self.heap.now();
        self.heap.add(Value::Returned { owner }, 0, &[]);
        let variable = |&first: &NodeId| match self.heap[first] {
            Value::Function(_) => first,
            _ => self.heap.add(Value::Variable { owner, first }, 0, &[]),
        };
        let variables = firsts.iter().map(variable).collect();
        let outer_conditions = self.attempt.conditions.len();
        Round { owner, firsts, variables, start: self.heap.now(), calls: Vec::new(), outer_conditions }
    }

    /// The function that a round calls to recur. It keeps the whole loop alive.
    fn recursion(&mut self, round: &Round, whole: NodeId) -> NodeId {
        let recur = Function::Recur { owner: round.owner, arity: round.variables.len() as u32 };
        self.heap.add(Value::Function(recur), 0, &[whole])
    }

    /// Runs some work as the round of the innermost loop, which starts now.
    fn in_round<T>(
        &mut self,
        mut round: Round,
        work: impl FnOnce(&mut Self) -> Outcome<T>,
    ) -> Outcome<(Round, T)> {
        round.start = self.heap.now();
        let outer = self.attempt.round.replace(round);
        let result = work(self)?;
        let round = std::mem::replace(&mut self.attempt.round, outer);
        Ok((round.ok_or(Reason::RecursionEscapes)?, result))
    }

    /// Runs an arm: `first` takes the loop's first argument, and its result takes the others.
    fn arm(
        &mut self,
        variables: &[NodeId],
        first: impl FnOnce(&mut Self, Live) -> Outcome<NodeId>,
    ) -> Outcome<Arm> {
        let since = self.heap.now();
        let mut partials = Cost::default();
        let (result, tally) = self.apart(|this| {
            // Each application that is still to come holds one cell.
            let waiting = |given: usize| Live::default() + (variables.len() - given) as u64;
            let mut result = first(this, waiting(1))?;
            for (index, &value) in variables.iter().enumerate().skip(1) {
                partials += &this.heap.kept(&[result], since);
                result = this.apply(result, &[Pending { value, since, live: waiting(index + 1) }])?;
            }
            Ok(result)
        })?;
        Ok(Arm { result, tally, partials })
    }

    pub(crate) fn recur(&mut self, owner: NodeId, arity: u32, arguments: &[Pending]) -> Outcome<NodeId> {
        let live = self.hold_arguments(arguments, None);
        let held = self.cells_of(live);
        let complete = |round: &&mut Round| round.owner == owner && arguments.len() == arity as usize;
        let round = self.attempt.round.as_mut().filter(complete).ok_or(Reason::RecursionEscapes)?;
        let arguments = values(arguments);
        let changed = |(variable, argument): (&NodeId, &NodeId)| *variable < owner && variable != argument;
        if round.variables.iter().zip(&arguments).any(changed) {
            return Err(Reason::LoopCarriesFunction.into());
        }
        let result = self.heap.add(Value::Returned { owner }, 0, &[]);
        let conditions = self.attempt.conditions[round.outer_conditions..].to_vec();
        self.heap.visits += conditions.len() as u64;
        round.calls.push(Call { arguments, result, conditions, held });
        self.attempt.tally.path.recursions += 1;
        Ok(result)
    }

    fn add_loop(
        &mut self,
        round: Round,
        test: Option<NodeId>,
        step: &Arm,
        last: NodeId,
        limit: Limit,
    ) -> Rc<Loop> {
        let width = step.tally.path.recursions;
        let solved =
            Rc::new(Loop { round, test, step: step.result, last, width, limit, updates: RefCell::default() });
        self.loops.insert(solved.round.owner, solved.clone());
        solved
    }

    /// Whether the node is a variable of this loop, or the result of one of its recursive calls.
    fn belongs_to(&self, node: NodeId, round: &Round) -> bool {
        matches!(self.heap[node], Value::Variable { owner, .. } | Value::Returned { owner } if owner == round.owner)
    }
}
