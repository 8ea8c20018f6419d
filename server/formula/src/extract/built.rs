//! Functions that a loop builds, as a difference list or a product of numerals is.
//!
//! A call of one is a loop of its own. Each round runs the round that built the function again, at no cost, and
//! applies what that gives. Where that applies what the rest of the first loop built, the round recurs.

use super::apply::{apply, enter, hold_arguments};
use super::heap::{Function, NodeId, Nodes, Symbolic};
use super::interpreter::Interpreter;
use super::ledger::{Live, Pending};
use super::round::{Round, recur, run_loop};
use super::tower::{self, Tower};
use crate::stop::{Progress, Reason};

/// A function that a tower gives when it is applied to these arguments.
#[derive(Clone)]
pub(super) struct Built {
    pub(super) tower: Tower,
    pub(super) arguments: Nodes,
}

/// The result of a loop, as a function if that is what its round gave.
pub(super) fn result(
    interpreter: &mut Interpreter,
    built: Built,
    of_round: NodeId,
    of_loop: NodeId,
) -> NodeId {
    if !interpreter.heap.is_function(of_round) {
        return of_loop;
    }
    interpreter.built.push(built);
    let function = Function::Built(interpreter.built.len() as u32 - 1);
    interpreter.heap.add(Symbolic::Function(function), 0, &[of_loop])
}

pub(super) fn call(
    interpreter: &mut Interpreter,
    function: NodeId,
    index: u32,
    argument: Pending,
) -> Progress<NodeId> {
    let mut built = interpreter.built[index as usize].clone();
    built.arguments.push(argument.value);
    let (tower, given) = (built.tower, built.arguments.len());
    let live = hold_arguments(interpreter, &[argument], Some(function));
    let running = interpreter.attempt.rounds.iter().filter_map(|round| Some((round.owner, round.applies?)));
    let running = running.filter(|(_, (other, _))| other.is_like(tower)).min_by_key(|(_, (_, given))| *given);
    let result = match running {
        Some((owner, (_, theirs))) if theirs == given => recur(interpreter, owner, &built.arguments, live)?,
        // To build this function, the round that is being run would have to be run first.
        Some((_, (_, theirs))) if theirs < given => return Err(Reason::LoopCarriesFunction.into()),
        _ => run(interpreter, built, live)?,
    };
    // The result may hold parts of the function, none of which the loop has made.
    interpreter.heap.also_hold(result, function);
    Ok(result)
}

fn run(interpreter: &mut Interpreter, built: Built, live: Live) -> Progress<NodeId> {
    let mut round = Round::new(interpreter, built.arguments.clone());
    round.applies = Some((built.tower, built.arguments.len()));
    let variables = round.variables.clone();
    let (of_round, of_loop) = run_loop(interpreter, round, None, live, |interpreter| {
        let pending = |interpreter: &Interpreter| {
            let (since, live) = (interpreter.heap.now(), Live::default());
            Vec::from_iter(variables.iter().map(|&value| Pending { value, since, live }))
        };
        let (earlier, last) = (pending(interpreter), variables.len() - 1);
        let (function, _) = interpreter.apart(|interpreter| {
            let level = tower::run_level(interpreter, built.tower, earlier[0])?;
            apply(interpreter, level, &earlier[1..last])
        })?;
        let now = interpreter.heap.now();
        interpreter.attempt.rounds.last_mut().into_iter().for_each(|round| round.paid_from = now);
        enter(interpreter, function, &pending(interpreter)[last..])
    })?;
    Ok(result(interpreter, built, of_round, of_loop))
}
