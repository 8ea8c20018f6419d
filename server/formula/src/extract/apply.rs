//! Applying a symbolic function to its arguments.

use telomare_base::with_stack;
use telomare_term::costs::{APPLICATION_CELLS, APPLICATION_STEPS};
use telomare_term::indexed::Term;

use super::heap::{Function, NodeId, Nodes, Symbolic};
use super::interpreter::Interpreter;
use super::ledger::{Live, Pending};
use super::{Input, built, church, reuse, round, tower};
use crate::Kind;
use crate::equations::{Cost, Item, Symbol};
use crate::stop::{Progress, Reason, Stop};

pub(super) fn apply(
    interpreter: &mut Interpreter,
    mut function: NodeId,
    mut arguments: &[Pending],
) -> Progress<NodeId> {
    while let [first, ..] = arguments {
        // The measures of a function argument include its applications.
        let taken = if let Symbolic::Function(Function::Argument(_)) = interpreter.heap[function] {
            arguments.len()
        } else {
            interpreter.ledger.step(APPLICATION_STEPS);
            interpreter.hold(first.live + APPLICATION_CELLS, &[first.value, function], first.since);
            appetite(interpreter, function).min(arguments.len())
        };
        let (now, later) = arguments.split_at(taken);
        function = enter(interpreter, function, now)?;
        arguments = later;
    }
    Ok(function)
}

/// How many arguments a function is best given at once: a loop is solved only with all of its own.
pub(super) fn appetite(interpreter: &Interpreter, function: NodeId) -> usize {
    let step = match interpreter.heap[function] {
        Symbolic::Function(Function::Recur { arity, .. }) => return arity as usize,
        Symbolic::Function(Function::Tower(tower)) => interpreter.scopes.get(tower.env.scope, 1),
        Symbolic::Function(Function::Wrapped { wrapper, .. }) => Some(wrapper),
        _ => None,
    };
    match step.map(|step| interpreter.heap[step]) {
        Some(Symbolic::Function(Function::Closure { lambda, .. })) => {
            interpreter.code.source.leading_lambdas(lambda).count().max(2) - 1
        }
        _ => 1,
    }
}

/// Runs a function's body. The first application itself is not counted.
pub(super) fn enter(
    interpreter: &mut Interpreter,
    function: NodeId,
    arguments: &[Pending],
) -> Progress<NodeId> {
    interpreter.spend(1)?;
    let first = arguments[0];
    let known = match interpreter.heap[function] {
        Symbolic::Function(known) => known,
        Symbolic::Aborted => return Ok(function),
        _ => return enter_unknown(interpreter, function, first),
    };
    match known {
        Function::Closure { lambda, env } => {
            let (Term::Lambda { body, .. } | Term::Let { body, .. }) = interpreter.code[lambda] else {
                return Err(Reason::NotAFunction.into());
            };
            let env = interpreter.bind(env, first.value);
            let live = interpreter.hold(first.live, &[env.frame], first.since);
            reuse::run_body(interpreter, lambda, body, env, live)
        }
        Function::Triple { term, env } => tower::build(interpreter, term, env, first),
        Function::Tower(tower) => tower::run(interpreter, function, tower, arguments),
        Function::Recur { arity, .. } if arguments.len() < arity as usize => {
            Err(Reason::RecursionEscapes.into())
        }
        Function::Recur { owner, .. } => {
            let live = hold_arguments(interpreter, arguments, None);
            round::recur(interpreter, owner, &values(arguments), live)
        }
        Function::Built(index) => with_stack(|| built::call(interpreter, function, index, first)),
        Function::Numeral(times) => Ok(church::give_function(interpreter, function, times, first)),
        Function::Repeat { times, function: repeated } => {
            with_stack(|| church::repeat(interpreter, function, times, repeated, first))
        }
        Function::Wrapped { times, wrapper, innermost } => {
            with_stack(|| church::run_wrapped(interpreter, function, times, [wrapper, innermost], arguments))
        }
        Function::Argument(index) => call_argument(interpreter, index, arguments),
    }
}

fn enter_unknown(interpreter: &mut Interpreter, function: NodeId, argument: Pending) -> Progress<NodeId> {
    let (root, path) = interpreter.heap.root(function);
    if let (Symbolic::Choice { condition, then, otherwise }, Some(path)) = (interpreter.heap[root], path) {
        let mut follow = |arm| path.steps().try_fold(arm, |node, side| interpreter.project(node, side));
        let (then, otherwise) = (follow(then)?, follow(otherwise)?);
        let arm = |it: &mut Interpreter, taken| enter(it, if taken { then } else { otherwise }, &[argument]);
        return with_stack(|| interpreter.branch(condition, arm));
    }
    let heap = &interpreter.heap;
    let mut origin = function;
    while let Symbolic::Variable { first } = heap[origin] {
        origin = first;
    }
    if let Symbolic::Input(Input::Argument(index)) = heap[origin] {
        let repeats = matches!(heap[argument.value], Symbolic::Function(given) if !matches!(given, Function::Argument(_)));
        return Err(Stop::Restart(index, if repeats { Kind::Church } else { Kind::Function }));
    }
    Err(Stop::Unknown(match heap[root] {
        Symbolic::Input(Input::Enclosing(lambda)) => Reason::Enclosing(lambda),
        Symbolic::Input(_) | Symbolic::CallResult => Reason::FunctionInsideArgument,
        Symbolic::Variable { .. } | Symbolic::Result(_) => Reason::LoopCarriesFunction,
        Symbolic::Opaque(reason) => reason,
        _ => Reason::NotAFunction,
    }))
}

fn call_argument(interpreter: &mut Interpreter, index: u32, arguments: &[Pending]) -> Progress<NodeId> {
    if *interpreter.attempt.call_lengths.entry(index).or_insert(arguments.len()) != arguments.len() {
        return Err(Reason::UnevenCalls.into());
    }
    let values = values(arguments);
    if values
        .iter()
        .any(|value| matches!(interpreter.heap[*value], Symbolic::Function(Function::Recur { .. })))
    {
        return Err(Reason::RecursionEscapes.into());
    }
    let [steps, scratch, result] = [Symbol::Steps, Symbol::Scratch, Symbol::Result]
        .map(|symbol| Cost::of(Item::Symbol(symbol(index)), 1));
    interpreter.ledger.spent.steps += &steps;
    let live = hold_arguments(interpreter, arguments, None);
    interpreter.ledger.occupy(live + (arguments.len() as u64 - 1), scratch + &result);
    Ok(interpreter.heap.add(Symbolic::CallResult, result, &values))
}

/// What is live throughout a call that takes all these arguments.
pub(super) fn hold_arguments(
    interpreter: &mut Interpreter,
    arguments: &[Pending],
    function: Option<NodeId>,
) -> Live {
    let outermost = arguments[arguments.len() - 1];
    let mut held = values(arguments);
    held.extend(function);
    interpreter.hold(outermost.live, &held, outermost.since)
}

pub(super) fn values(arguments: &[Pending]) -> Nodes {
    arguments.iter().map(|argument| argument.value).collect()
}
