//! Turns a call of a definition into equations.
//!
//! An interpreter runs the term on symbolic values, and counts steps and cells as the machine would. It
//! inlines small functions. A large one becomes a routine, and so does one round of each loop.

mod apply;
mod built;
mod church;
mod code;
mod export;
mod heap;
mod interpreter;
mod ledger;
mod nested;
mod reuse;
mod round;
mod tower;

pub(crate) use code::Code;
pub(crate) use export::Input;
pub(crate) use heap::{Env, NodeId};
pub(crate) use interpreter::Interpreter;

use std::collections::BTreeMap;

use smallvec::SmallVec;
use telomare_term::indexed::TermId;

use crate::Kind;
use crate::equations::Routine;
use crate::stop::{Progress, Reason};
use export::Exporter;
use heap::{Function, Symbolic, Times};
use interpreter::Attempt;
use ledger::{Live, Pending};

/// The equations of one call of a definition.
pub(crate) struct Extracted {
    pub(crate) routine: Routine,
    /// By parameter of the routine: what it stands for.
    pub(crate) inputs: Vec<Input>,
    /// By function argument: how many arguments it is called with.
    pub(crate) call_lengths: BTreeMap<u32, usize>,
}

/// What is run in place, and not made into a routine.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Inlining {
    #[default]
    Small,
    Functions,
    /// Every function, and loops on known data too, round by round.
    KnownLoops,
}

/// Starts afresh.
pub(crate) fn begin(interpreter: &mut Interpreter, inlining: Inlining) {
    interpreter.attempt = Attempt { inlining, began: Some(interpreter.heap.now()), ..Attempt::default() };
    interpreter.ledger = Default::default();
}

pub(crate) fn evaluate(interpreter: &mut Interpreter, term: TermId, env: Env) -> Progress<NodeId> {
    interpreter.evaluate(term, env, Live::default())
}

/// Calls a function on unknown arguments. Each application is a stage of the call, and runs on top of all
/// that the earlier ones kept.
pub(crate) fn call(
    interpreter: &mut Interpreter,
    mut function: NodeId,
    sites: u32,
    kinds: &[Kind],
) -> Progress<NodeId> {
    let parameters = kinds.iter().zip(0..).map(|(kind, index)| match kind {
        Kind::Data => Symbolic::Input(Input::Argument(index)),
        Kind::Function => Symbolic::Function(Function::Argument(index)),
        Kind::Church => Symbolic::Function(Function::Numeral(Times::Argument(index))),
    });
    let values = (0..sites).map(|_| Symbolic::Site(None)).chain(parameters);
    let arguments: Vec<NodeId> = values.map(|value| interpreter.heap.add(value, 0, &[])).collect();
    let (mut arguments, mut live) = (&arguments[..], Live::default());
    while !arguments.is_empty() {
        let since = interpreter.heap.now();
        let (stage, later) = arguments.split_at(apply::appetite(interpreter, function).min(arguments.len()));
        let stage: SmallVec<[Pending; 4]> =
            stage.iter().map(|&value| Pending { value, since, live }).collect();
        function = apply::apply(interpreter, function, &stage)?;
        live = interpreter.hold(live, &[function], since);
        arguments = later;
    }
    Ok(function)
}

/// Evaluates a whole program's term, and applies that to an unknown input.
pub(crate) fn turn(interpreter: &mut Interpreter) -> Progress<NodeId> {
    let (since, live) = (interpreter.heap.now(), Live::default());
    let (input, env) =
        (interpreter.heap.add(Symbolic::Input(Input::Argument(0)), 0, &[]), interpreter.empty_env());
    let main = interpreter.evaluate(interpreter.code.source.root(), env, live + 2)?;
    apply::apply(interpreter, main, &[Pending { value: input, since, live }])
}

/// The equations of all that has run since the beginning, which gave this result.
pub(crate) fn finish(interpreter: &mut Interpreter, result: NodeId) -> Progress<Extracted> {
    let ledger = std::mem::take(&mut interpreter.ledger);
    let (routine, captured) = Exporter::new(interpreter, NodeId(0), &[]).routine(&ledger, result);
    interpreter.spend(routine.values.len() as u64)?;
    let input = |node: &NodeId| match interpreter.heap[*node] {
        Symbolic::Input(input) => Ok(input),
        _ => Err(Reason::RecursionEscapes),
    };
    let inputs = captured.iter().map(input).collect::<Result<_, _>>()?;
    Ok(Extracted { routine, inputs, call_lengths: std::mem::take(&mut interpreter.attempt.call_lengths) })
}

/// The parameter of a lambda around the definitions being analysed.
pub(crate) fn enclosing(interpreter: &mut Interpreter, lambda: TermId) -> NodeId {
    interpreter.heap.add(Symbolic::Input(Input::Enclosing(lambda)), 0, &[])
}

/// Stands for a binding that could not be evaluated.
pub(crate) fn opaque(interpreter: &mut Interpreter, reason: Reason) -> NodeId {
    interpreter.heap.add(Symbolic::Opaque(reason), 0, &[])
}
