//! Applying a symbolic function to its arguments.

use telomare_base::with_stack;
use telomare_bound::Measure;
use telomare_term::costs::{APPLICATION_CELLS, APPLICATION_STEPS};
use telomare_term::indexed::Term;

use crate::Kind;
use crate::atom::{Atom, Cost, Subject};
use crate::heap::{Function, NodeId, Nodes, Value};
use crate::interpreter::Interpreter;
use crate::stop::{Outcome, Reason, Stop};
use crate::tally::{Live, Pending};

impl Interpreter<'_> {
    pub(crate) fn apply(&mut self, mut function: NodeId, mut arguments: &[Pending]) -> Outcome<NodeId> {
        while let [first, ..] = arguments {
            // The measures of a function argument include its applications.
            let taken = if let Value::Function(Function::Argument(_)) = self.heap[function] {
                arguments.len()
            } else {
                self.step(APPLICATION_STEPS);
                self.hold(first.live + APPLICATION_CELLS, &[first.value, function], first.since);
                self.appetite(function).min(arguments.len())
            };
            let (now, later) = arguments.split_at(taken);
            function = self.enter(function, now)?;
            arguments = later;
        }
        Ok(function)
    }

    /// How many arguments a function is best given at once: a loop is solved only with all of its own.
    pub(crate) fn appetite(&self, function: NodeId) -> usize {
        let step = match self.heap[function] {
            Value::Function(Function::Recur { arity, .. }) => return arity as usize,
            Value::Function(Function::Tower { env, .. }) => self.scopes.get(env.scope, 1),
            Value::Function(Function::Wrapped { wrapper, .. }) => Some(wrapper),
            _ => None,
        };
        match step.map(|step| self.heap[step]) {
            Some(Value::Function(Function::Closure { lambda, .. })) => {
                self.code.source.leading_lambdas(lambda).count().max(2) - 1
            }
            _ => 1,
        }
    }

    /// Runs a function's body. The first application itself is not counted.
    pub(crate) fn enter(&mut self, function: NodeId, arguments: &[Pending]) -> Outcome<NodeId> {
        self.spend(1)?;
        let first = arguments[0];
        let known = match self.heap[function] {
            Value::Function(known) => known,
            Value::Aborted => return Ok(function),
            _ => return self.enter_unknown(function, first),
        };
        match known {
            Function::Closure { lambda, env } => {
                let (Term::Lambda { body, .. } | Term::Let { body, .. }) = self.code[lambda] else {
                    return Err(Reason::NotAFunction.into());
                };
                let env = self.bind(env, first.value);
                let live = self.hold(first.live, &[env.frame], first.since);
                self.evaluate(body, env, live)
            }
            Function::Triple { term, env } => self.build_tower(term, env, first),
            Function::Tower { site, env, depth } => self.run_tower(function, site, env, depth, arguments),
            Function::Recur { owner, arity } => self.recur(owner, arity, arguments),
            Function::Numeral(times) => Ok(self.give_function(function, times, first)),
            Function::Repeat { times, function: repeated } => {
                with_stack(|| self.repeat(function, times, repeated, first))
            }
            Function::Wrapped { times, wrapper, innermost } => {
                with_stack(|| self.run_wrapped(function, times, wrapper, innermost, arguments))
            }
            Function::Argument(index) => self.call_argument(index, arguments),
        }
    }

    fn enter_unknown(&mut self, function: NodeId, argument: Pending) -> Outcome<NodeId> {
        if let Some((condition, then, otherwise)) = self.as_choice(function)? {
            let arm = |this: &mut Self, taken| this.enter(if taken { then } else { otherwise }, &[argument]);
            return with_stack(|| self.branch(condition, arm));
        }
        let mut origin = function;
        while let Value::Variable { first, .. } = self.heap[origin] {
            origin = first;
        }
        if let Value::Unknown(Subject::Argument(index)) = self.heap[origin] {
            let repeats = matches!(self.heap[argument.value], Value::Function(given) if !matches!(given, Function::Argument(_)));
            return Err(Stop::Restart(index, if repeats { Kind::Church } else { Kind::Function }));
        }
        Err(Stop::Unknown(match self.heap[self.heap.root(function).0] {
            Value::Unknown(Subject::Enclosing(lambda)) => Reason::Enclosing(lambda),
            Value::Unknown(_) | Value::CallResult => Reason::FunctionInsideArgument,
            Value::Variable { .. } | Value::Returned { .. } | Value::Looped { .. } => {
                Reason::LoopCarriesFunction
            }
            Value::Opaque(reason) => reason,
            _ => Reason::NotAFunction,
        }))
    }

    /// The condition and the two arms, if the value is a choice or a part of one.
    fn as_choice(&mut self, node: NodeId) -> Outcome<Option<(NodeId, NodeId, NodeId)>> {
        let (root, Some(path)) = self.heap.root(node) else { return Ok(None) };
        let Value::Choice { condition, then, otherwise } = self.heap[root] else { return Ok(None) };
        Ok(Some((condition, self.follow(then, path)?, self.follow(otherwise, path)?)))
    }

    fn call_argument(&mut self, index: u32, arguments: &[Pending]) -> Outcome<NodeId> {
        if *self.attempt.call_lengths.entry(index).or_insert(arguments.len()) != arguments.len() {
            return Err(Reason::UnevenCalls.into());
        }
        let values = values(arguments);
        if values.iter().any(|value| matches!(self.heap[*value], Value::Function(Function::Recur { .. }))) {
            return Err(Reason::RecursionEscapes.into());
        }
        let of_call = |measure| Cost::atom(Atom::Call(index, measure));
        self.attempt.tally.path.steps += &of_call(Measure::Steps);
        let live = self.hold_arguments(arguments, None);
        self.occupy(live + (arguments.len() as u64 - 1), of_call(Measure::Cells) + &of_call(Measure::Result));
        Ok(self.heap.add(Value::CallResult, of_call(Measure::Result), &values))
    }

    /// What is live throughout a call that takes all these arguments.
    pub(crate) fn hold_arguments(&mut self, arguments: &[Pending], function: Option<NodeId>) -> Live {
        let outermost = arguments[arguments.len() - 1];
        let mut held = values(arguments);
        held.extend(function);
        self.hold(outermost.live, &held, outermost.since)
    }
}

pub(crate) fn values(arguments: &[Pending]) -> Nodes {
    arguments.iter().map(|argument| argument.value).collect()
}
