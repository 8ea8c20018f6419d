//! Works out the arms of a branch or a call whose operand is not plain.

use smallvec::SmallVec;
use telomare_term::Step;

use crate::code::Position;
use crate::fork::{Arm, Work};
use crate::guard::{Guard, Purse};
use crate::heap::{Alternative, Kind, Ref, STUCK};
use crate::machine::{Machine, Next};

/// The ways in which one application can go.
struct Callees {
    bodies: SmallVec<[Callee; 2]>,
    /// Counted results that take no work: aborted values, and the mark of being stuck.
    given: Vec<Alternative>,
}

/// All the code cells with one body, and their environments, as counted references.
struct Callee {
    entry: Position,
    guard: Guard,
    codes: Vec<Alternative>,
    environments: Vec<Alternative>,
}

impl Machine<'_> {
    pub fn fork_on_condition(
        &mut self,
        condition: Ref,
        then: Position,
        otherwise: Position,
        end: Position,
    ) -> Next {
        let mut cases = self.cases(condition);
        self.heap.release(condition);
        if cases.code != Guard::NEVER {
            self.gather(&mut cases.aborted, cases.code, STUCK);
        }
        let arms = [(cases.zero, otherwise), (cases.pair, then)]
            .map(|(guard, to)| Arm { guard, work: Work::Jump(to) });
        self.fork(&arms, cases.aborted, self.values.len(), end)
    }

    pub fn fork_on_closure(&mut self, closure: Ref, argument: Ref, resume: Position) -> Next {
        let mut callees = Callees { bodies: SmallVec::new(), given: self.list() };
        let closures = self.possible(closure);
        for &Alternative { guard, value } in &closures {
            let (code, environment) = (self.part(value, Step::Left), self.part(value, Step::Right));
            self.add_callees(&mut callees, guard, code, environment);
        }
        self.recycle(closures);
        self.heap.release(closure);
        self.fork_on_callees(callees, Some(argument), resume)
    }

    pub fn fork_on_code(&mut self, code: Ref, environment: Ref, resume: Position) -> Next {
        let mut callees = Callees { bodies: SmallVec::new(), given: self.list() };
        let (codes, environments) = (self.possible(code), self.possible(environment));
        let sound_code = self.give_aborted(&mut callees, Guard::ALWAYS, &codes);
        let applies = self.give_aborted(&mut callees, sound_code, &environments);
        self.recycle(codes);
        self.recycle(environments);
        self.add_callees(&mut callees, applies, code, environment);
        self.heap.release(code);
        self.heap.release(environment);
        self.fork_on_callees(callees, None, resume)
    }

    /// Makes the aborted ones among `operands` results, and gives what is left of `within`.
    fn give_aborted(&mut self, callees: &mut Callees, within: Guard, operands: &[Alternative]) -> Guard {
        let is_aborted = |machine: &Self, value: Ref| machine.heap[value].kind == Kind::Aborted;
        if within == Guard::NEVER || !operands.iter().any(|operand| is_aborted(self, operand.value)) {
            return within;
        }
        let mut rest = Guard::NEVER;
        for operand in operands {
            let guard = self.both(within, operand.guard);
            if is_aborted(self, operand.value) {
                self.gather(&mut callees.given, guard, operand.value);
            } else {
                rest = self.guards.or(rest, guard, Purse::Alternatives);
            }
        }
        rest
    }

    /// Adds what applying `code` does for the inputs in `applies`.
    fn add_callees(&mut self, callees: &mut Callees, applies: Guard, code: Ref, environment: Ref) {
        let codes = self.possible(code);
        for &Alternative { guard: is_this, value: code } in &codes {
            let guard = self.both(applies, is_this);
            if guard == Guard::NEVER {
                continue;
            } else if self.heap[code].kind == Kind::Aborted {
                self.gather(&mut callees.given, guard, code);
            } else if self.is_code(code) {
                let callee = self.callee(callees, code);
                callee.guard = self.guards.or(callee.guard, guard, Purse::Forks);
                self.gather(&mut callee.codes, guard, code);
                self.gather(&mut callee.environments, guard, environment);
            } else {
                self.gather(&mut callees.given, guard, STUCK);
            }
        }
        self.recycle(codes);
    }

    fn callee<'c>(&mut self, callees: &'c mut Callees, mut code: Ref) -> &'c mut Callee {
        while self.heap[code].kind == Kind::Tracked {
            code = Ref(self.heap[code].a);
        }
        let entry = self.heap[code].a;
        self.work += callees.bodies.len() as u64 / 8;
        let index = callees.bodies.iter().position(|callee| callee.entry == entry).unwrap_or_else(|| {
            callees.bodies.push(Callee {
                entry,
                guard: Guard::NEVER,
                codes: self.list(),
                environments: self.list(),
            });
            callees.bodies.len() - 1
        });
        &mut callees.bodies[index]
    }

    fn fork_on_callees(&mut self, callees: Callees, argument: Option<Ref>, resume: Position) -> Next {
        let first_held = self.values.len();
        self.values.extend(argument);
        let mut arms = SmallVec::<[Arm; 2]>::new();
        for callee in callees.bodies {
            let (code, environment) = (self.choose(callee.codes), self.choose(callee.environments));
            self.values.extend([code, environment]);
            arms.push(Arm { guard: callee.guard, work: Work::Enter { code, argument, environment } });
        }
        self.fork(&arms, callees.given, first_held, resume)
    }
}
