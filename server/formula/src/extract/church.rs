//! Church numerals. A small constant is unrolled, and any other count is a loop that counts it down.

use smallvec::smallvec;
use telomare_term::costs::{APPLICATION_STEPS, NUMERAL_STEPS, REPEAT_STEPS, ROUND_STEPS};

use super::apply::{appetite, apply, enter, hold_arguments, values};
use super::heap::{Function, NodeId, Nodes, Symbolic, Times};
use super::interpreter::Interpreter;
use super::ledger::{Live, Pending};
use super::round::{Round, call_self, run_arm, run_loop};
use super::{Inlining, Input};
use crate::path::Side;
use crate::stop::{Progress, Reason};

/// Enough for the `$127 left` that bounds a character.
const UNROLL_ON_DATA: u32 = 128;
/// Lower, because a function that is wrapped `n` times can make `2ⁿ` calls.
const UNROLL_ON_FUNCTION: u32 = 8;

/// The cells of a repetition's first state, besides the environment that it has ready for the function.
const FIRST_STATE: u64 = 5;
/// The cells that each round after the first holds besides.
const LATER_STATE: u64 = 3;
/// The cells of the state that a round builds from its result.
const NEXT_STATE: u64 = 4;

pub(super) fn numeral(interpreter: &mut Interpreter, count: u32, live: Live) -> NodeId {
    interpreter.ledger.step(NUMERAL_STEPS);
    interpreter.ledger.sample(live + 9);
    let frame = interpreter.heap.add(Symbolic::Frame, 5, &[]);
    interpreter.heap.add(Symbolic::Function(Function::Numeral(Times::Constant(count))), 2, &[frame])
}

pub(super) fn give_function(
    interpreter: &mut Interpreter,
    numeral: NodeId,
    times: Times,
    function: Pending,
) -> NodeId {
    interpreter.ledger.step(3);
    let frame = extend_frame(interpreter, numeral, function.value);
    let repeat = Function::Repeat { times, function: function.value };
    let repeat = interpreter.heap.add(Symbolic::Function(repeat), 2, &[frame]);
    interpreter.hold(function.live, &[repeat], function.since);
    repeat
}

pub(super) fn repeat(
    interpreter: &mut Interpreter,
    repeat: NodeId,
    times: Times,
    function: NodeId,
    start: Pending,
) -> Progress<NodeId> {
    interpreter.ledger.step(REPEAT_STEPS);
    let frame = extend_frame(interpreter, repeat, start.value);
    let live = interpreter.hold(start.live + FIRST_STATE, &[frame], start.since);
    interpreter.ledger.sample(live + 2);
    let wraps = matches!(interpreter.heap[start.value], Symbolic::Function(_));
    if let Times::Constant(count @ ..=UNROLL_ON_DATA) = times {
        if !wraps || count <= UNROLL_ON_FUNCTION || interpreter.attempt.inlining == Inlining::KnownLoops {
            let since = interpreter.heap.now();
            return (0..count).try_fold(start.value, |value, done| {
                let live = if done == 0 { live } else { live + LATER_STATE };
                run_round(interpreter, function, Pending { value, since, live })
            });
        }
        interpreter.attempt.could_unroll = true;
    }
    let count = counter(interpreter, times);
    let round = Round::new(interpreter, smallvec![count]);
    let count = round.variables[0];
    // `repeat (n + 1) = function (repeat n)`, where the inner call holds nothing, as the rounds do not nest.
    let (_, result) = run_loop(interpreter, round, None, live + LATER_STATE, |interpreter| {
        interpreter.branch(count, |interpreter, remains| {
            if !remains {
                return Ok(start.value);
            }
            let (fewer, since, live) =
                (interpreter.project(count, Side::Left)?, interpreter.heap.now(), Live::default());
            let value = call_self(interpreter, smallvec![fewer], live);
            run_round(interpreter, function, Pending { value, since, live })
        })
    })?;
    let wrapped = Function::Wrapped { times, wrapper: function, innermost: start.value };
    Ok(if wraps { interpreter.heap.add(Symbolic::Function(wrapped), 0, &[result]) } else { result })
}

fn run_round(interpreter: &mut Interpreter, function: NodeId, previous: Pending) -> Progress<NodeId> {
    interpreter.ledger.step(ROUND_STEPS);
    let result = enter(interpreter, function, &[previous])?;
    interpreter.hold(previous.live + 1 + NEXT_STATE, &[previous.value, result], previous.since);
    Ok(result)
}

/// Calls a function that a numeral has wrapped. Each wrapping is one round of a loop.
pub(super) fn run_wrapped(
    interpreter: &mut Interpreter,
    wrapped: NodeId,
    times: Times,
    [wrapper, innermost]: [NodeId; 2],
    arguments: &[Pending],
) -> Progress<NodeId> {
    if arguments.len() < appetite(interpreter, wrapped) {
        return Err(Reason::LoopCarriesFunction.into());
    }
    let live = hold_arguments(interpreter, arguments, Some(wrapped));
    let mut firsts = values(arguments);
    firsts.push(counter(interpreter, times));
    let round = Round::new(interpreter, firsts);
    let recur = round.recursion(interpreter, arguments.len(), wrapped);
    // The wrapping was paid for when the numeral ran.
    let wrapping = Pending { value: recur, since: interpreter.heap.now(), live: Live::default() };
    let (layer, _) = interpreter.apart(|interpreter| enter(interpreter, wrapper, &[wrapping]))?;
    let mut variables = round.variables.clone();
    let count = variables.remove(arguments.len());
    let (_, result) = run_loop(interpreter, round, None, live, |interpreter| {
        let fewer = interpreter.project(count, Side::Left)?;
        interpreter.attempt.rounds.last_mut().into_iter().for_each(|round| round.countdown = Some(fewer));
        interpreter.branch(count, |interpreter, remains| {
            let (function, since) = (if remains { layer } else { innermost }, interpreter.heap.now());
            let result = run_arm(interpreter, &variables, |interpreter, live| {
                apply(interpreter, function, &[Pending { value: variables[0], since, live }])
            })?;
            // The caller has paid for the first application.
            let steps = &mut interpreter.ledger.spent.steps.constant;
            *steps = steps.saturating_sub(APPLICATION_STEPS);
            Ok(result)
        })
    })?;
    // The result may hold parts of any wrapping, and only one of them was run.
    interpreter.heap.also_hold(result, wrapped);
    Ok(result)
}

/// A numeral's count, as a number.
fn counter(interpreter: &mut Interpreter, times: Times) -> NodeId {
    let count = match times {
        Times::Constant(count) => Symbolic::Number(count),
        Times::Argument(index) => Symbolic::Input(Input::Argument(index)),
    };
    interpreter.heap.add(count, 0, &[])
}

/// The environment in which a numeral's closure runs.
fn extend_frame(interpreter: &mut Interpreter, closure: NodeId, argument: NodeId) -> NodeId {
    let mut holds = Nodes::from_slice(interpreter.heap.holds(closure));
    holds.push(argument);
    interpreter.heap.add(Symbolic::Frame, 1, &holds)
}
