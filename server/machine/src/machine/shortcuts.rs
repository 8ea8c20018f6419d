//! Adds and subtracts at once, where a program would go round once for each unit.
//!
//! Numbers are unary, so comparing two characters takes over ten thousand steps, and that is most of a
//! real turn. A shortcut gives the same value and counts the same steps. Its cells are an estimate.

use telomare_term::core::{Core, Node, NodeId};
use telomare_term::costs::{APPLICATION_STEPS, IF_STEPS, ROUND_STEPS, variable_steps};

use crate::code::Address;
use crate::machine::Machine;
use crate::store::heap::{CellKind, Ref};

/// The steps of `P (D body) E`.
const CLOSURE_STEPS: u64 = 3;
/// The cells that a round of a count-down holds while the later ones run.
const CELLS_PER_ROUND: u64 = 4;

/// What a function's body is known to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Idiom {
    Variable(u32),
    /// `\x -> left x`.
    Predecessor,
    /// `\x -> (x, 0)`.
    Successor,
    /// `\recur i -> f (recur (left i))`, where `f` is this variable of the closure's environment.
    CountDown(u32),
}

impl Idiom {
    fn cells_made(self, rounds: u32) -> u64 {
        if self == Self::Successor { 2 * u64::from(rounds) } else { 0 }
    }
}

/// By the address where a body starts.
#[derive(Debug, Default)]
pub(crate) struct Idioms(Vec<Option<Idiom>>);

impl Idioms {
    /// Bodies come in order.
    pub fn note(&mut self, entry: Address, core: &Core, body: NodeId) {
        self.0.resize(entry as usize, None);
        self.0.push(idiom(core, body));
    }
}

fn idiom(core: &Core, body: NodeId) -> Option<Idiom> {
    let is_argument = |node: NodeId| core[node] == Node::Var(0);
    match core[body] {
        Node::Var(index) => Some(Idiom::Variable(index)),
        Node::Left(of) if is_argument(of) => Some(Idiom::Predecessor),
        Node::Pair(of, zero) if is_argument(of) && core[zero] == Node::Number(0) => Some(Idiom::Successor),
        Node::Pair(code, environment) if core[environment] == Node::Env => {
            let Node::Code(inner) = core[code] else { return None };
            let Node::App { function, argument } = core[inner] else { return None };
            let Node::App { function: recur, argument: less } = core[argument] else { return None };
            let Node::Var(index @ 2..) = core[function] else { return None };
            let counts_down = matches!(core[less], Node::Left(of) if is_argument(of));
            (counts_down && core[recur] == Node::Var(1)).then_some(Idiom::CountDown(index - 2))
        }
        _ => None,
    }
}

/// The rounds of a body `L R R R S…S E`.
pub(crate) fn church_numeral(core: &Core, body: NodeId) -> Option<u32> {
    let right = |node: NodeId| if let Node::Right(of) = core[node] { Some(of) } else { None };
    let Node::Left(of) = core[body] else { return None };
    if let Node::Iterate(rounds) = core[right(right(right(of)?)?)?] { Some(rounds) } else { None }
}

impl Machine<'_> {
    /// Pushes the result of a Church numeral whose environment is `(next, (next, (code, (x, _))))`.
    pub fn skip_rounds(&mut self, rounds: u32) -> Option<()> {
        let function = self.idiom_of(self.variable(self.environment, 2)?)?;
        let body_steps = self.push_repeated(function, rounds, self.variable(self.environment, 3)?)?;
        self.steps += variable_steps(3) + u64::from(rounds) * (ROUND_STEPS + body_steps);
        Some(())
    }

    /// Pushes the result of `{id, \recur i -> f (recur (left i)), \i -> start} n`, if it takes no more
    /// than `allowed` tests, and gives `n`.
    pub fn skip_count_down(&mut self, allowed: u32) -> Option<u32> {
        let closure = |index: u32| self.parts(self.variable(self.environment, index)?);
        let (step, step_environment) = closure(3)?;
        let Idiom::CountDown(index) = self.idiom_of(step)? else { return None };
        let function = self.idiom_of(self.parts(self.variable(step_environment, index)?)?.0)?;
        let (last, last_environment) = closure(2)?;
        let Idiom::Variable(start_index @ 1..) = self.idiom_of(last)? else { return None };
        let start = self.variable(last_environment, start_index - 1)?;
        // A triple wraps its test in a closure of its own.
        let (test, _) = self.parts(self.variable(closure(4)?.1, 0)?)?;
        if self.idiom_of(test)? != Idiom::Variable(0) {
            return None;
        }
        let rounds = self.number(self.variable(self.environment, 0)?).filter(|&rounds| rounds < allowed)?;
        let body_steps = self.push_repeated(function, rounds, start)?;

        let call = |function: u32| APPLICATION_STEPS + variable_steps(function);
        let argument = variable_steps(0);
        let test = call(4) + call(1) + 3 * argument + IF_STEPS;
        let step = call(3) + variable_steps(1) + CLOSURE_STEPS + APPLICATION_STEPS + argument;
        let round = test + step + call(index + 2) + call(1) + argument + 1 + body_steps;
        self.steps += u64::from(rounds) * round + test + call(2) + argument + variable_steps(start_index);
        // Each round would hold its environments until the last has ended.
        self.store.heap.sample(CELLS_PER_ROUND * u64::from(rounds + 1) - function.cells_made(rounds));
        Some(rounds)
    }

    /// Pushes what `rounds` applications of a function make of `start`, and gives the steps of its body.
    fn push_repeated(&mut self, function: Idiom, rounds: u32, start: Ref) -> Option<u64> {
        let number = self.number(start)?;
        let (number, body_steps) = match function {
            Idiom::Predecessor => (number.saturating_sub(rounds), variable_steps(0) + 1),
            Idiom::Successor => {
                (number.checked_add(rounds).filter(|&sum| sum < 1 << 30)?, variable_steps(0) + 2)
            }
            _ => return None,
        };
        let kind = if number == 0 { CellKind::Zero } else { CellKind::Numeral };
        let result = self.store.heap.insert(kind, function.cells_made(rounds) as u32, number, 0);
        if number > 0 {
            // The true result shares the cells of `start`.
            self.store.heap[result].host = self.store.heap.retain(start);
        }
        self.values.push(result);
        Some(body_steps)
    }

    fn idiom_of(&self, code: Ref) -> Option<Idiom> {
        let cell = &self.store.heap[code];
        if cell.kind == CellKind::Code { *self.program.idioms.0.get(cell.a as usize)? } else { None }
    }

    fn number(&mut self, mut value: Ref) -> Option<u32> {
        let mut pairs = 0;
        while let Some((less, _)) =
            self.parts(value).filter(|it| self.store.heap[it.1].kind == CellKind::Zero)
        {
            (value, pairs) = (less, pairs + 1);
        }
        self.store.work += u64::from(pairs / 4);
        match self.store.heap[value].kind {
            CellKind::Zero => Some(pairs),
            CellKind::Numeral => Some(pairs + self.store.heap[value].a),
            _ => None,
        }
    }
}
