//! Works out the arms of a branch or a call whose operand is not plain.

use smallvec::SmallVec;
use telomare_term::Step;

use crate::code::Address;
use crate::machine::fork::{Arm, ArmWork};
use crate::machine::{Machine, Next};
use crate::store::Store;
use crate::store::guard::{Guard, Purse};
use crate::store::heap::{Alternative, CellKind, Ref, STUCK};

/// The ways in which one application can go.
struct Callees {
    bodies: SmallVec<[Callee; 2]>,
    /// Counted results that take no work: aborted values, and the mark of being stuck.
    given: Vec<Alternative>,
}

/// All the code cells with one body, and their environments, as counted references.
struct Callee {
    entry: Address,
    guard: Guard,
    codes: Vec<Alternative>,
    environments: Vec<Alternative>,
}

impl Machine<'_> {
    pub fn fork_on_condition(
        &mut self,
        condition: Ref,
        then: Address,
        otherwise: Address,
        end: Address,
    ) -> Next {
        let mut cases = self.store.cases(condition);
        self.store.heap.release(condition);
        if cases.code != Guard::NEVER {
            self.store.gather(&mut cases.aborted, cases.code, STUCK);
        }
        let arms = [(cases.zero, otherwise), (cases.pair, then)]
            .map(|(guard, to)| Arm { guard, work: ArmWork::Jump(to) });
        self.fork(&arms, cases.aborted, self.values.len(), end)
    }

    pub fn fork_on_closure(&mut self, closure: Ref, argument: Ref, resume: Address) -> Next {
        let mut callees = Callees { bodies: SmallVec::new(), given: self.store.list() };
        let closures = self.store.possible(closure);
        for &Alternative { guard, value } in &closures {
            let (code, environment) =
                (self.store.part(value, Step::Left), self.store.part(value, Step::Right));
            add_callees(&mut self.store, &mut callees, guard, code, environment);
        }
        self.store.recycle(closures);
        self.store.heap.release(closure);
        self.fork_on_callees(callees, Some(argument), resume)
    }

    pub fn fork_on_code(&mut self, code: Ref, environment: Ref, resume: Address) -> Next {
        let mut callees = Callees { bodies: SmallVec::new(), given: self.store.list() };
        let (codes, environments) = (self.store.possible(code), self.store.possible(environment));
        let sound_code = give_aborted(&mut self.store, &mut callees, Guard::ALWAYS, &codes);
        let applies = give_aborted(&mut self.store, &mut callees, sound_code, &environments);
        self.store.recycle(codes);
        self.store.recycle(environments);
        add_callees(&mut self.store, &mut callees, applies, code, environment);
        self.store.heap.release(code);
        self.store.heap.release(environment);
        self.fork_on_callees(callees, None, resume)
    }

    fn fork_on_callees(&mut self, callees: Callees, argument: Option<Ref>, resume: Address) -> Next {
        let first_held = self.values.len();
        self.values.extend(argument);
        let mut arms = SmallVec::<[Arm; 2]>::new();
        for callee in callees.bodies {
            let (code, environment) =
                (self.store.choose(callee.codes), self.store.choose(callee.environments));
            self.values.extend([code, environment]);
            arms.push(Arm { guard: callee.guard, work: ArmWork::Enter { code, argument, environment } });
        }
        self.fork(&arms, callees.given, first_held, resume)
    }
}

/// Makes the aborted ones among `operands` results, and gives what is left of `within`.
fn give_aborted(store: &mut Store, callees: &mut Callees, within: Guard, operands: &[Alternative]) -> Guard {
    let is_aborted = |store: &Store, value: Ref| store.heap[value].kind == CellKind::Aborted;
    if within == Guard::NEVER || !operands.iter().any(|operand| is_aborted(store, operand.value)) {
        return within;
    }
    let mut rest = Guard::NEVER;
    for operand in operands {
        let guard = store.both(within, operand.guard);
        if is_aborted(store, operand.value) {
            store.gather(&mut callees.given, guard, operand.value);
        } else {
            rest = store.guards.or(rest, guard, Purse::Alternatives);
        }
    }
    rest
}

/// Adds what applying `code` does for the inputs in `applies`.
fn add_callees(store: &mut Store, callees: &mut Callees, applies: Guard, code: Ref, environment: Ref) {
    let codes = store.possible(code);
    for &Alternative { guard: is_this, value: code } in &codes {
        let guard = store.both(applies, is_this);
        if guard == Guard::NEVER {
            continue;
        } else if store.heap[code].kind == CellKind::Aborted {
            store.gather(&mut callees.given, guard, code);
        } else if store.is_code(code) {
            let callee = callee_for(store, callees, code);
            callee.guard = store.guards.or(callee.guard, guard, Purse::Forks);
            store.gather(&mut callee.codes, guard, code);
            store.gather(&mut callee.environments, guard, environment);
        } else {
            store.gather(&mut callees.given, guard, STUCK);
        }
    }
    store.recycle(codes);
}

fn callee_for<'c>(store: &mut Store, callees: &'c mut Callees, mut code: Ref) -> &'c mut Callee {
    while store.heap[code].kind == CellKind::Tracked {
        code = Ref(store.heap[code].a);
    }
    let entry = store.heap[code].a;
    store.work += callees.bodies.len() as u64 / 8;
    let index = callees.bodies.iter().position(|callee| callee.entry == entry).unwrap_or_else(|| {
        callees.bodies.push(Callee {
            entry,
            guard: Guard::NEVER,
            codes: store.list(),
            environments: store.list(),
        });
        callees.bodies.len() - 1
    });
    &mut callees.bodies[index]
}
