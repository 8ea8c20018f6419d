//! One round of a loop, run on variables so that it stands for them all.

use telomare_term::indexed::TermId;

use super::apply::{apply, hold_arguments, values};
use super::export::Exporter;
use super::heap::{Function, LoopCall, NodeId, Nodes, Symbolic};
use super::interpreter::Interpreter;
use super::ledger::{Live, Pending};
use crate::equations::Resource;
use crate::stop::{Progress, Reason};

pub(super) struct Round {
    /// The loop's oldest node, which names it.
    pub(super) owner: NodeId,
    /// The loop's first arguments.
    firsts: Nodes,
    /// What the round has in their place. A function stands for itself, and must be passed on unchanged.
    pub(super) variables: Nodes,
    /// What a recursive call passes besides its own arguments: the rounds that a numeral has left.
    pub(super) countdown: Option<NodeId>,
}

impl Round {
    pub(super) fn new(interpreter: &mut Interpreter, firsts: Nodes) -> Self {
        let heap = &mut interpreter.heap;
        let owner = heap.add(Symbolic::Frame, 0, &[]);
        let variable = |&first: &NodeId| match heap[first] {
            Symbolic::Function(_) => first,
            _ => heap.add(Symbolic::Variable { first }, 0, &[]),
        };
        Self { owner, variables: firsts.iter().map(variable).collect(), firsts, countdown: None }
    }

    /// The function that a round calls to recur. It keeps the whole loop alive.
    pub(super) fn recursion(&self, interpreter: &mut Interpreter, arity: usize, whole: NodeId) -> NodeId {
        let recur = Function::Recur { owner: self.owner, arity: arity as u32 };
        interpreter.heap.add(Symbolic::Function(recur), 0, &[whole])
    }

    /// Of one node for each variable, those that go with data.
    fn data(&self, nodes: &[NodeId]) -> Nodes {
        nodes.iter().zip(&self.variables).filter(|(_, it)| **it > self.owner).map(|(node, _)| *node).collect()
    }
}

/// Runs the round, makes a routine of it, and charges for a call of that while `live` cells are held.
pub(super) fn run_loop(
    interpreter: &mut Interpreter,
    round: Round,
    site: Option<(TermId, u32)>,
    live: Live,
    body: impl FnOnce(&mut Interpreter) -> Progress<NodeId>,
) -> Progress<NodeId> {
    let start = interpreter.heap.now();
    let outer = interpreter.attempt.round.replace(round);
    let (result, ledger) = interpreter.apart(body)?;
    let round = std::mem::replace(&mut interpreter.attempt.round, outer).ok_or(Reason::RecursionEscapes)?;
    let (variables, mut arguments) = (round.data(&round.variables), round.data(&round.firsts));

    let heap = &mut interpreter.heap;
    let recursive = |result: &NodeId| {
        let call = heap.call_of(*result).filter(|call| call.callee.is_none())?;
        Some((*result, call.arguments.clone()))
    };
    let calls: Vec<(NodeId, Nodes)> = ledger.calls.iter().filter_map(recursive).collect();
    // A result that holds a variable holds what the round above passed for it, and so on.
    let (kept, mut held) = heap.kept_and_held(&[result], start);
    let mut retained: Vec<usize> = Vec::new();
    while let Some(index) =
        (0..variables.len()).find(|it| !retained.contains(it) && held.contains(&variables[*it]))
    {
        retained.push(index);
        held.push(arguments[index]);
        calls.iter().for_each(|(_, passed)| held.extend(heap.kept_and_held(&[passed[index]], start).1));
    }
    held.retain(|node| !variables.contains(node));
    let mut through = |(result, passed): &(NodeId, Nodes)| {
        (*result, heap.kept(&passed[..usize::from(retained.contains(&0))], start))
    };
    let retained: Vec<_> = calls.iter().map(&mut through).collect();

    let exporter = Exporter::new(interpreter, start, &variables).keeping(&kept, &retained);
    let (routine, parameters) = exporter.routine(&ledger, result);
    interpreter.spend(4 * routine.values.len() as u64)?;
    arguments.extend_from_slice(&parameters[variables.len()..]);
    let callee = Some(interpreter.routines.share(routine));
    let result = interpreter
        .heap
        .add_call(LoopCall { callee, arguments, guard: interpreter.ledger.guard, site }, &held);
    // A definition's call counts the partial results of all its stages, even those since dropped.
    interpreter.ledger.charge(result, live, &[Resource::Peak, Resource::Staged]);
    Ok(result)
}

/// Runs one way that a round can go: `first` takes the first argument, and its result takes the others.
pub(super) fn run_arm(
    interpreter: &mut Interpreter,
    variables: &[NodeId],
    first: impl FnOnce(&mut Interpreter, Live) -> Progress<NodeId>,
) -> Progress<NodeId> {
    let since = interpreter.heap.now();
    // Each application that is still to come holds one cell.
    let waiting = |given: usize| Live::default() + (variables.len() - given) as u64;
    let mut result = first(interpreter, waiting(1))?;
    for (index, &value) in variables.iter().enumerate().skip(1) {
        interpreter.ledger.spent.staged += &interpreter.heap.kept(&[result], since);
        result = apply(interpreter, result, &[Pending { value, since, live: waiting(index + 1) }])?;
    }
    Ok(result)
}

/// A call of the function that `Round::recursion` made.
pub(super) fn recur(
    interpreter: &mut Interpreter,
    owner: NodeId,
    arity: u32,
    arguments: &[Pending],
) -> Progress<NodeId> {
    let live = hold_arguments(interpreter, arguments, None);
    let is_complete = |round: &&Round| round.owner == owner && arguments.len() == arity as usize;
    let round = interpreter.attempt.round.as_ref().filter(is_complete).ok_or(Reason::RecursionEscapes)?;
    let arguments = values(arguments);
    if round
        .variables
        .iter()
        .zip(&arguments)
        .any(|(variable, passed)| *variable < owner && variable != passed)
    {
        return Err(Reason::LoopCarriesFunction.into());
    }
    let mut arguments = round.data(&arguments);
    arguments.extend(round.countdown);
    Ok(call_self(interpreter, arguments, live))
}

/// The result is taken to hold every argument but the first, as it nearly always holds an accumulator.
/// Whether it holds the first is known only once the round is over.
pub(super) fn call_self(interpreter: &mut Interpreter, arguments: Nodes, live: Live) -> NodeId {
    let call =
        LoopCall { callee: None, arguments: arguments.clone(), guard: interpreter.ledger.guard, site: None };
    let result = interpreter.heap.add_call(call, arguments.get(1..).unwrap_or_default());
    interpreter.ledger.charge(result, live, &[Resource::Peak]);
    result
}
