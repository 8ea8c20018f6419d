//! A large function becomes a routine of its own, so that its body is run and solved once for all its calls.
//!
//! Small ones are always inlined, since a caller learns more from their branches than from their bounds.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use telomare_term::environment::EnvironmentId;
use telomare_term::indexed::TermId;

use super::Inlining;
use super::export::Exporter;
use super::heap::{Env, Function, LoopCall, NodeId, Nodes, Symbolic, Truth};
use super::interpreter::Interpreter;
use super::ledger::Live;
use crate::equations::{Resource, SharedRoutine};
use crate::stop::{Progress, Stop};

/// The terms from which a body is large. The Prelude's `dMod`, whose arithmetic callers need, has fewer.
const LARGE: u64 = 560;

#[derive(Default)]
pub(super) struct Reusable {
    /// By lambda: the code of the function arguments with which its body has been large.
    large: FxHashMap<TermId, Vec<Vec<TermId>>>,
    /// None where the body must be inlined after all.
    bodies: FxHashMap<Specialisation, Option<Rc<Extract>>>,
}

/// A lambda, the bindings outside its parameters, and those of its arguments that are not data.
type Specialisation = (TermId, EnvironmentId, Vec<Option<NodeId>>);

struct Extract {
    routine: SharedRoutine,
    /// What it reads from outside, as the arguments that follow the data.
    captured: Nodes,
    /// What its result keeps alive: by data argument, and from outside.
    holds_argument: Vec<bool>,
    holds: Nodes,
    truth: Truth,
    could_unroll: bool,
}

/// Evaluates the body of a lambda, in an environment that has its argument.
pub(super) fn run_body(
    interpreter: &mut Interpreter,
    lambda: TermId,
    body: TermId,
    env: Env,
    live: Live,
) -> Progress<NodeId> {
    let parameters = interpreter.code.parameters(lambda);
    // A body that is small in itself can be long when its loops are unrolled.
    if parameters == 0 || interpreter.attempt.inlining != Inlining::Small {
        return interpreter.evaluate(body, env, live);
    }
    if interpreter
        .reusable
        .large
        .get(&lambda)
        .is_some_and(|it| it.contains(&given_code(interpreter, parameters, env)))
        && let Some(result) = call(interpreter, (lambda, body), parameters, env, live)?
    {
        return Ok(result);
    }
    let before = interpreter.terms;
    let result = interpreter.evaluate(body, env, live)?;
    if interpreter.terms - before > LARGE {
        let code = given_code(interpreter, parameters, env);
        let known = interpreter.reusable.large.entry(lambda).or_default();
        known.extend((!known.contains(&code)).then_some(code));
    }
    Ok(result)
}

/// A `map` is large or small by the function that it is given.
fn given_code(interpreter: &Interpreter, parameters: u32, env: Env) -> Vec<TermId> {
    let code = |index| match interpreter.heap[interpreter.scopes.get(env.scope, index)?] {
        Symbolic::Function(Function::Closure { lambda, .. }) => Some(lambda),
        _ => None,
    };
    (0..parameters).filter_map(code).collect()
}

fn call(
    interpreter: &mut Interpreter,
    (lambda, body): (TermId, TermId),
    parameters: u32,
    env: Env,
    live: Live,
) -> Progress<Option<NodeId>> {
    let heap = &interpreter.heap;
    let arguments: Nodes =
        (0..parameters).rev().filter_map(|index| interpreter.scopes.get(env.scope, index)).collect();
    let data: Nodes = arguments.iter().copied().filter(|argument| heap.is_data(*argument)).collect();
    // What is known of an argument may decide the body's branches.
    if data.iter().any(|argument| !(heap.truth(*argument).zero && heap.truth(*argument).pair)) {
        return Ok(None);
    }
    let others = arguments.iter().map(|argument| Some(*argument).filter(|it| !heap.is_data(*it))).collect();
    let key = (lambda, interpreter.scopes.outside(env.scope, parameters), others);
    let found = match interpreter.reusable.bodies.get(&key) {
        Some(known) => known.clone(),
        None => {
            let found = extract(interpreter, body, Env { scope: key.1, ..env }, &arguments)?.map(Rc::new);
            interpreter.reusable.bodies.entry(key).or_insert(found).clone()
        }
    };
    let Some(found) = found else { return Ok(None) };
    interpreter.attempt.could_unroll |= found.could_unroll;
    interpreter.attempt.reused = true;
    let held =
        data.iter().zip(&found.holds_argument).filter(|(_, is_held)| **is_held).map(|(argument, _)| argument);
    let holds: Nodes = held.chain(&found.holds).copied().collect();
    let (callee, guard) = (Some(found.routine.clone()), interpreter.ledger.guard);
    let arguments = data.iter().chain(&found.captured).copied().collect();
    let result = interpreter.heap.add_call(LoopCall { callee, arguments, guard, site: None }, &holds);
    interpreter.heap.narrow(result, found.truth);
    interpreter.ledger.charge(result, live, &[Resource::Peak]);
    Ok(Some(result))
}

/// Runs the body on variables. None unless it makes no recursive call of a loop around it, and gives data
/// that a caller could not take apart any better.
fn extract(
    interpreter: &mut Interpreter,
    body: TermId,
    mut env: Env,
    arguments: &[NodeId],
) -> Progress<Option<Extract>> {
    let mut variables = Nodes::new();
    for &first in arguments {
        let is_data = interpreter.heap.is_data(first);
        variables.extend(is_data.then(|| interpreter.heap.add(Symbolic::Variable { first }, 0, &[])));
        env.scope =
            interpreter.scopes.bind(env.scope, if is_data { variables[variables.len() - 1] } else { first });
    }
    let start = interpreter.heap.now();
    let (rounds, could_unroll) = (
        std::mem::take(&mut interpreter.attempt.rounds),
        std::mem::take(&mut interpreter.attempt.could_unroll),
    );
    let outcome = interpreter.apart(|interpreter| interpreter.evaluate(body, env, Live::default()));
    interpreter.attempt.rounds = rounds;
    let could_unroll = std::mem::replace(&mut interpreter.attempt.could_unroll, could_unroll);
    let heap = &mut interpreter.heap;
    let (result, ledger) = match outcome {
        Ok((result, ledger)) if heap.is_data(result) && !matches!(heap[result], Symbolic::Pair(..)) => {
            (result, ledger)
        }
        Ok(_) | Err(Stop::Unknown(_)) => return Ok(None),
        Err(stop) => return Err(stop),
    };
    let truth = heap.truth(result);
    let (kept, mut holds) = heap.kept_and_held(&[result], start);
    let holds_argument = variables.iter().map(|variable| holds.contains(variable)).collect();
    holds.retain(|node| !variables.contains(node));
    let exporter = Exporter::new(interpreter, start, &variables).with_tables();
    let (routine, parameters) = exporter.keeping(&kept, &[]).routine(&ledger, result);
    interpreter.spend(routine.values.len() as u64)?;
    let (routine, captured) = (interpreter.routines.share(routine), parameters[variables.len()..].into());
    Ok(Some(Extract { routine, captured, holds_argument, holds, truth, could_unroll }))
}
