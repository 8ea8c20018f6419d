//! One round of a loop, run on variables so that it stands for them all.

use super::apply::apply;
use super::export::Exporter;
use super::heap::{Function, LoopCall, NodeId, Nodes, Symbolic};
use super::interpreter::Interpreter;
use super::ledger::{Live, Pending};
use super::nested::{Outer, flattened};
use super::tower::Tower;
use crate::equations::{Resource, Routine, SharedRoutine, SiteUse};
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
    /// If the loop calls a function that a tower has built: that, and how many arguments it has then had.
    pub(super) applies: Option<(Tower, usize)>,
    /// Older nodes are not the round's own work, but only show what that function is.
    pub(super) paid_from: NodeId,
    /// What an inner loop calls in its place, once one has.
    stand_in: Option<SharedRoutine>,
}

impl Round {
    pub(super) fn new(interpreter: &mut Interpreter, firsts: Nodes) -> Self {
        let heap = &mut interpreter.heap;
        let owner = heap.add(Symbolic::Frame, 0, &[]);
        let variable = |&first: &NodeId| match heap[first] {
            Symbolic::Function(_) => first,
            _ => heap.add(Symbolic::Variable { first }, 0, &[]),
        };
        let variables = firsts.iter().map(variable).collect();
        Self { owner, variables, firsts, countdown: None, applies: None, paid_from: owner, stand_in: None }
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

/// Runs the round, makes a routine of it, and charges for a call of that while `live` cells are held. Gives the
/// result of the round, and that of the loop.
pub(super) fn run_loop(
    interpreter: &mut Interpreter,
    round: Round,
    site: Option<SiteUse>,
    live: Live,
    body: impl FnOnce(&mut Interpreter) -> Progress<NodeId>,
) -> Progress<(NodeId, NodeId)> {
    let start = interpreter.heap.now();
    interpreter.attempt.rounds.push(round);
    let outcome = interpreter.apart(body);
    let round = interpreter.attempt.rounds.pop().ok_or(Reason::RecursionEscapes)?;
    let ((of_round, ledger), paid_from) = (outcome?, round.paid_from.max(start));
    let (variables, mut arguments) = (round.data(&round.variables), round.data(&round.firsts));

    let heap = &mut interpreter.heap;
    let recursive = |result: &NodeId| {
        let call = heap.call_of(*result).filter(|call| call.callee.is_none())?;
        Some((*result, call.arguments.clone()))
    };
    let calls: Vec<(NodeId, Nodes)> = ledger.calls.iter().filter_map(recursive).collect();
    // A result that holds a variable holds what the round above passed for it, and so on.
    let (kept, mut held) = heap.kept_and_held(&[of_round], paid_from);
    let mut retained: Vec<usize> = Vec::new();
    while let Some(index) =
        (0..variables.len()).find(|it| !retained.contains(it) && held.contains(&variables[*it]))
    {
        retained.push(index);
        held.push(arguments[index]);
        calls.iter().for_each(|(_, passed)| held.extend(heap.kept_and_held(&[passed[index]], paid_from).1));
    }
    held.retain(|node| *node < start && !variables.contains(node));
    let mut through = |(result, passed): &(NodeId, Nodes)| {
        (*result, heap.kept(&passed[..usize::from(retained.contains(&0))], paid_from))
    };
    let retained: Vec<_> = calls.iter().map(&mut through).collect();

    let exporter = Exporter::new(interpreter, start, &variables).keeping(&kept, &retained);
    let (mut routine, parameters) = exporter.routine(&ledger, of_round);
    if let Some(stand_in) = &round.stand_in {
        let outer = Outer { routine: &routine, stand_in, variables: variables.len(), site };
        routine = flattened(&outer, &mut interpreter.routines).ok_or(Reason::RecursionEscapes)?;
    }
    interpreter.spend(4 * routine.values.len() as u64)?;
    arguments.extend_from_slice(&parameters[variables.len()..]);
    let callee = Some(interpreter.routines.share(routine));
    let result = interpreter
        .heap
        .add_call(LoopCall { callee, arguments, guard: interpreter.ledger.guard, site }, &held);
    // A definition's call counts the partial results of all its stages, even those since dropped.
    interpreter.ledger.charge(result, live, &[Resource::Peak, Resource::Staged]);
    Ok((of_round, result))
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

/// A recursive call of the loop that `owner` names, with a value for each of its variables.
pub(super) fn recur(
    interpreter: &mut Interpreter,
    owner: NodeId,
    arguments: &[NodeId],
    live: Live,
) -> Progress<NodeId> {
    let rounds = &mut interpreter.attempt.rounds;
    let is_innermost = rounds.last().is_some_and(|round| round.owner == owner);
    let round = rounds.iter_mut().rfind(|round| round.owner == owner).ok_or(Reason::RecursionEscapes)?;
    if round.variables.iter().zip(arguments).any(|(variable, passed)| *variable < owner && variable != passed)
    {
        return Err(Reason::LoopCarriesFunction.into());
    }
    let mut arguments = round.data(arguments);
    arguments.extend(round.countdown);
    if is_innermost {
        return Ok(call_self(interpreter, arguments, live));
    }
    let callee = Some(round.stand_in.get_or_insert_with(|| SharedRoutine::new(Routine::default())).clone());
    let call = LoopCall { callee, arguments: arguments.clone(), guard: interpreter.ledger.guard, site: None };
    let result = interpreter.heap.add_call(call, &arguments);
    interpreter.ledger.charge(result, live, &[Resource::Peak]);
    Ok(result)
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
