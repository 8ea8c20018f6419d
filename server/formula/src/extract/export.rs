//! Copies what a routine needs out of the heap. Whatever it reads from outside becomes a parameter.

use rustc_hash::FxHashMap;
use telomare_base::with_stack;
use telomare_term::indexed::{Term, TermId};

use super::code::Code;
use super::heap::{Heap, LoopCall, NodeId, Symbolic};
use super::interpreter::Interpreter;
use super::ledger::Ledger;
use crate::equations::{Call, Cost, Fork, Guard, Item, Routine, Sample, SharedRoutine, Value, ValueId};
use crate::stop::Reason;

/// A tree that a definition's formula may speak of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Input {
    /// An argument of the definition, by index.
    Argument(u32),
    /// The parameter of this lambda around the definition.
    Enclosing(TermId),
    /// A part of a turn's input that has passed this check, or the aborted value in its place.
    Checked(TermId),
}

pub(super) struct Exporter<'a> {
    heap: &'a Heap,
    code: &'a Code<'a>,
    /// Older nodes are outside the routine.
    start: NodeId,
    /// Older nodes were made by earlier definitions.
    began: Option<NodeId>,
    /// Whether their constants of any size are copied in.
    copies_tables: bool,
    /// By parameter: the node that it stands for.
    parameters: Vec<NodeId>,
    routine: Routine,
    values: FxHashMap<NodeId, ValueId>,
    guards: FxHashMap<u32, u32>,
    forks: FxHashMap<u32, u32>,
}

impl<'a> Exporter<'a> {
    /// The variables are the first parameters.
    pub(super) fn new(interpreter: &'a Interpreter<'a>, start: NodeId, variables: &[NodeId]) -> Self {
        let (heap, code, began) = (&interpreter.heap, interpreter.code, interpreter.attempt.began);
        let (copies_tables, parameters, routine, values, guards, forks) = Default::default();
        let mut exporter =
            Self { heap, code, start, began, copies_tables, parameters, routine, values, guards, forks };
        variables.iter().for_each(|variable| _ = exporter.value(*variable));
        exporter
    }

    /// For a routine that is no loop. The peaks of its arms can be compared only where their constants are known.
    pub(super) fn with_tables(self) -> Self {
        Self { copies_tables: true, ..self }
    }

    /// Notes what a loop's result keeps alive, and what each recursive call's holds through its arguments.
    pub(super) fn keeping(mut self, kept: &Cost<NodeId>, retained: &[(NodeId, Cost<NodeId>)]) -> Self {
        self.routine.kept = self.cost(kept);
        for (result, cells) in retained {
            let (call, cells) = (self.call_index(*result), self.cost(cells));
            self.routine.calls[call].retained = cells;
        }
        self
    }

    /// The routine, and the node that each of its parameters stands for.
    pub(super) fn routine(mut self, ledger: &Ledger, result: NodeId) -> (Routine, Vec<NodeId>) {
        for &result in &ledger.calls {
            let call = self.call_index(result);
            self.routine.calls[call].runs = true;
        }
        self.routine.steps = self.cost(&ledger.spent.steps);
        self.routine.leak = self.cost(&ledger.spent.leak);
        self.routine.staged = self.cost(&ledger.spent.staged);
        for Sample { below, cells, guard } in &ledger.samples {
            let sample = Sample { below: *below, cells: self.cost(cells), guard: self.guard(*guard) };
            self.routine.samples.push(sample);
        }
        self.routine.unrolled = ledger.unrolled.iter().map(|(site, levels)| (*site, *levels)).collect();
        self.routine.result = Some(self.value(result));
        self.routine.parameters = self.parameters.len() as u32;

        for stand_in in
            self.routine.calls.iter().flat_map(|call| &call.callee).flat_map(SharedRoutine::awaited)
        {
            if !self.routine.awaits.contains(stand_in) {
                self.routine.awaits.push(stand_in.clone());
            }
        }

        // A recursive call passes on what came from outside, unchanged.
        let all: Vec<ValueId> = self.parameters.iter().map(|node| self.values[node]).collect();
        for call in self.routine.calls.iter_mut().filter(|call| call.callee.is_none()) {
            call.arguments.extend(&all[call.arguments.len()..]);
        }
        (self.routine, self.parameters)
    }

    fn call_index(&mut self, result: NodeId) -> usize {
        let value = self.value(result);
        let Value::Result(call) = self.routine[value] else { unreachable!("only a call is charged for") };
        call as usize
    }

    fn value(&mut self, node: NodeId) -> ValueId {
        if let Some(known) = self.values.get(&node) {
            return *known;
        }
        let value = with_stack(|| self.copy(node));
        let id = self.routine.add(value);
        self.values.insert(node, id);
        id
    }

    fn copy(&mut self, node: NodeId) -> Value {
        // The start of a fold such as `listLength = foldr count 0` says more as itself than as a parameter.
        let is_tiny = match self.heap[node] {
            Symbolic::Literal(term) => self.code.literal_pairs(term).is_some_and(|pairs| pairs <= 2),
            value => value == Symbolic::Number(0),
        };
        let is_copied = is_tiny || self.copies_tables && self.heap.is_constant(node);
        if node < self.start && !(is_copied && Some(node) < self.began)
            || matches!(self.heap[node], Symbolic::Input(_) | Symbolic::Variable { .. })
        {
            self.parameters.push(node);
            return Value::Parameter(self.parameters.len() as u32 - 1);
        }
        match self.heap[node] {
            Symbolic::Number(number) => Value::Number(number),
            Symbolic::Byte => Value::Byte,
            Symbolic::Literal(term) => self.literal(term),
            Symbolic::Pair(left, right) => Value::Pair(self.value(left), self.value(right)),
            Symbolic::Part(whole, side) => Value::Part(self.value(whole), side),
            Symbolic::Choice { condition, then, otherwise } => Value::Choice {
                condition: self.value(condition),
                then: self.value(then),
                otherwise: self.value(otherwise),
            },
            Symbolic::Aborted => Value::Aborted,
            Symbolic::Result(call) => self.call(&self.heap.calls[call as usize]),
            Symbolic::CallResult => Value::Opaque(Reason::SizeOfCallResult),
            Symbolic::Opaque(reason) => Value::Opaque(reason),
            _ => Value::Opaque(Reason::FunctionAsData),
        }
    }

    fn call(&mut self, call: &LoopCall) -> Value {
        let arguments = call.arguments.iter().map(|argument| self.value(*argument)).collect();
        let (guard, sites) = (self.guard(call.guard), call.site.into_iter().collect());
        let result = ValueId::new(self.routine.values.len());
        let call = Call { guard, sites, ..Call::new(call.callee.clone(), arguments, result) };
        self.routine.calls.push(call);
        Value::Result(self.routine.calls.len() as u32 - 1)
    }

    fn literal(&mut self, term: TermId) -> Value {
        match self.code[term] {
            Term::Pair(left, right) => {
                let [left, right] = [left, right].map(|part| {
                    let part = with_stack(|| self.literal(part));
                    self.routine.add(part)
                });
                Value::Pair(left, right)
            }
            Term::Number(number) => Value::Number(number),
            _ => Value::Opaque(Reason::BrokenSource),
        }
    }

    fn cost(&mut self, cost: &Cost<NodeId>) -> Cost<ValueId> {
        let mut item = |item| match item {
            Item::Call(result, resource) => Item::Call(self.value(result), resource),
            Item::Pairs(node) => Item::Pairs(self.value(node)),
            Item::Fork(fork) => Item::Fork(with_stack(|| self.fork(fork))),
            Item::Symbol(symbol) => Item::Symbol(symbol),
        };
        Cost {
            constant: cost.constant,
            items: cost.items.iter().map(|&(it, times)| (item(it), times)).collect(),
        }
    }

    fn fork(&mut self, index: u32) -> u32 {
        if let Some(known) = self.forks.get(&index) {
            return *known;
        }
        let Fork { condition, then, otherwise, failure } = &self.heap.forks[index as usize];
        let fork = Fork {
            condition: self.value(*condition),
            then: self.cost(then),
            otherwise: self.cost(otherwise),
            failure: self.guard(*failure),
        };
        self.routine.forks.push(fork);
        *self.forks.entry(index).or_insert(self.routine.forks.len() as u32 - 1)
    }

    fn guard(&mut self, guard: Option<u32>) -> Option<u32> {
        let index = guard?;
        if let Some(known) = self.guards.get(&index) {
            return Some(*known);
        }
        let Guard { outer, condition, is_pair, fails } = self.heap.guards[index as usize];
        let guard = Guard {
            outer: with_stack(|| self.guard(outer)),
            condition: self.value(condition),
            is_pair,
            fails,
        };
        self.routine.guards.push(guard);
        Some(*self.guards.entry(index).or_insert(self.routine.guards.len() as u32 - 1))
    }
}
