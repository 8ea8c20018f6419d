//! The values of a run, which in a walk can be choices that depend on the unknown input.

pub(crate) mod guard;
pub(crate) mod heap;
pub(crate) mod input;
pub(crate) mod sharing;
pub(crate) mod trees;

use telomare_term::Step;

use crate::store::guard::{Allowance, Guard, Guards, Purse};
use crate::store::heap::{Alternative, CellKind, Heap, INPUT_ZERO, Ref, STUCK};
use crate::store::input::Input;

#[derive(Clone)]
pub(crate) struct Store {
    pub heap: Heap,
    pub guards: Guards,
    pub input: Input,
    /// Holds for at least the inputs that get here.
    pub path: Guard,
    /// The work done so far, apart from that on guards.
    pub work: u64,
    /// Lists of alternatives that are kept for their buffers.
    spare_lists: Vec<Vec<Alternative>>,
}

/// The inputs on which a value is each kind of thing.
pub(crate) struct Cases {
    pub zero: Guard,
    pub pair: Guard,
    pub code: Guard,
    /// Counted references.
    pub aborted: Vec<Alternative>,
}

impl Store {
    pub fn new(allowance: Allowance) -> Self {
        let (heap, guards) = (Heap::new(), Guards::new(allowance));
        Self { heap, guards, input: Input::default(), path: Guard::ALWAYS, work: 0, spare_lists: Vec::new() }
    }

    /// A counted reference to one part of `whole`, which stays counted too.
    #[inline(always)]
    pub fn project(&mut self, whole: Ref, step: Step) -> Ref {
        let cell = &self.heap[whole];
        match (cell.kind, step) {
            (CellKind::Pair, Step::Left) => self.heap.retain(Ref(cell.a)),
            (CellKind::Pair, Step::Right) => self.heap.retain(Ref(cell.b)),
            _ => self.project_alternatives(whole, step),
        }
    }

    #[inline(always)]
    pub fn is_code(&self, value: Ref) -> bool {
        matches!(self.heap[value].kind, CellKind::Code | CellKind::Tracked)
    }

    #[inline(always)]
    pub fn spent(&self) -> u64 {
        self.work + self.guards.work
    }

    fn project_alternatives(&mut self, whole: Ref, step: Step) -> Ref {
        if self.heap[whole].kind != CellKind::Choice {
            let part = self.part(whole, step);
            return self.heap.retain(part);
        }
        let wholes = self.possible(whole);
        let mut parts = self.list();
        for &Alternative { guard, value } in &wholes {
            let part = self.part(value, step);
            self.gather(&mut parts, guard, part);
        }
        self.recycle(wholes);
        self.choose(parts)
    }

    /// An uncounted reference to a part of a value that is no choice.
    pub fn part(&mut self, whole: Ref, step: Step) -> Ref {
        let cell = self.heap[whole];
        match cell.kind {
            CellKind::Pair => Ref(if step == Step::Left { cell.a } else { cell.b }),
            CellKind::Numeral => {
                self.heap.unfold(whole);
                self.part(whole, step)
            }
            CellKind::Tower => {
                self.heap.open(whole);
                self.part(whole, step)
            }
            CellKind::Zero | CellKind::Aborted => whole,
            CellKind::Input => {
                let child = self.input.child(cell.a, step, &mut self.heap, &mut self.guards);
                let child = self.input[child];
                if self.guards.meets(self.path, child.is_pair, Purse::Forks) {
                    child.cell
                } else {
                    INPUT_ZERO
                }
            }
            CellKind::Code | CellKind::Tracked | CellKind::Choice | CellKind::Slot => STUCK,
        }
    }

    /// The alternatives of any value that the current path allows, as uncounted references.
    pub fn possible(&mut self, value: Ref) -> Vec<Alternative> {
        let mut possible = self.list();
        match self.heap[value] {
            cell if cell.kind == CellKind::Choice => {
                let all = &self.heap.lists[cell.a];
                self.work += all.len() as u64;
                possible.extend(
                    all.iter().filter(|it| self.guards.meets(self.path, it.guard, Purse::Alternatives)),
                );
            }
            _ => possible.push(Alternative { guard: Guard::ALWAYS, value }),
        }
        possible
    }

    /// Adds counted references to what `value` can be under `guard`.
    pub fn gather(&mut self, into: &mut Vec<Alternative>, guard: Guard, value: Ref) {
        let cell = self.heap[value];
        if cell.kind != CellKind::Choice {
            return into.push(Alternative { guard, value: self.heap.retain(value) });
        }
        self.work += self.heap.lists[cell.a].len() as u64;
        for index in 0..self.heap.lists[cell.a].len() {
            let inner = self.heap.lists[cell.a][index];
            let guard = self.both(guard, inner.guard);
            if self.guards.meets(self.path, guard, Purse::Alternatives) {
                into.push(Alternative { guard, value: self.heap.retain(inner.value) });
            }
        }
    }

    /// The older guard tends to be the smaller diagram, so it is the one kept when funds run out.
    pub fn both(&mut self, a: Guard, b: Guard) -> Guard {
        self.guards.and(a.min(b), a.max(b), Purse::Alternatives)
    }

    /// One value for these counted alternatives, none of which is a choice.
    pub fn choose(&mut self, mut alternatives: Vec<Alternative>) -> Ref {
        let mut distinct = 0;
        let mut zero = None;
        for index in 0..alternatives.len() {
            let Alternative { guard, value } = alternatives[index];
            let cell = self.heap[value];
            let seen = match cell.kind {
                CellKind::Zero => Some(*zero.get_or_insert(distinct)).filter(|&first| first < distinct),
                _ => Some(cell.mark as usize).filter(|&at| at < distinct && alternatives[at].value == value),
            };
            match seen {
                Some(at) => {
                    let first = alternatives[at];
                    let guard = self.guards.or(first.guard, guard, Purse::Alternatives);
                    alternatives[at] = Alternative { guard, value: self.either_copy(first.value, value) };
                }
                None => {
                    self.heap[value].mark = distinct as u32;
                    alternatives[distinct] = Alternative { guard, value };
                    distinct += 1;
                }
            }
        }
        let chosen = match &alternatives[..distinct] {
            // No input gets here, though a widened path could not show that.
            [] => self.heap.retain(STUCK),
            [only] => only.value,
            several => self.heap.choice(several),
        };
        self.recycle(alternatives);
        chosen
    }

    /// One reference for two that are the same value or both zero. Neither zero may be dropped:
    /// projecting a zero gives the same cell, which can so outlive its other holders.
    fn either_copy(&mut self, a: Ref, b: Ref) -> Ref {
        let (low, high) = (a.min(b), a.max(b));
        if low == high || low == INPUT_ZERO {
            self.heap.release(low);
            return high;
        }
        self.heap.insert(CellKind::Zero, 0, a.0, b.0)
    }

    /// Replaces a counted choice by one of the images of its alternatives.
    pub fn map_choice(&mut self, choice: Ref, mut image: impl FnMut(&mut Self, Ref) -> Ref) -> Ref {
        let mut alternatives = self.possible(choice);
        for alternative in &mut alternatives {
            let value = self.heap.retain(alternative.value);
            alternative.value = image(self, value);
        }
        self.heap.release(choice);
        self.choose(alternatives)
    }

    pub fn cases(&mut self, value: Ref) -> Cases {
        let mut cases =
            Cases { zero: Guard::NEVER, pair: Guard::NEVER, code: Guard::NEVER, aborted: self.list() };
        let alternatives = self.possible(value);
        let kinds = || alternatives.iter().map(|alternative| self.heap[alternative.value].kind);
        if kinds().all(|kind| matches!(kind, CellKind::Pair | CellKind::Numeral)) {
            cases.pair = Guard::ALWAYS;
        } else {
            alternatives.iter().for_each(|&alternative| self.add_case(&mut cases, alternative));
        }
        self.recycle(alternatives);
        if self.heap[value].kind == CellKind::Choice && self.guards.widened {
            self.name_if_blurred(value, &mut cases);
        }
        cases
    }

    fn add_case(&mut self, cases: &mut Cases, Alternative { guard, value }: Alternative) {
        let cell = self.heap[value];
        match cell.kind {
            CellKind::Zero => cases.zero = self.guards.or(cases.zero, guard, Purse::Forks),
            CellKind::Pair | CellKind::Numeral | CellKind::Tower => {
                cases.pair = self.guards.or(cases.pair, guard, Purse::Forks)
            }
            CellKind::Input => {
                let part = self.input[cell.a];
                for (case, test) in [(&mut cases.zero, part.is_zero), (&mut cases.pair, part.is_pair)] {
                    let here = self.guards.and(test, guard, Purse::Forks);
                    *case = self.guards.or(*case, here, Purse::Forks);
                }
            }
            CellKind::Aborted => cases.aborted.push(Alternative { guard, value: self.heap.retain(value) }),
            CellKind::Code | CellKind::Tracked | CellKind::Choice | CellKind::Slot => {
                cases.code = self.guards.or(cases.code, guard, Purse::Forks);
            }
        }
    }

    /// Where widening has lost the test that tells a choice's zero from its pairs, a new variable
    /// takes its place, so that later tests of the same value at least agree with this one.
    fn name_if_blurred(&mut self, choice: Ref, cases: &mut Cases) {
        let list = self.heap[choice].a;
        let named = self.guards.decision(Guard(self.heap[choice].b));
        if named.is_none() && !self.guards.meets(cases.zero, cases.pair, Purse::Forks) {
            return;
        }
        let test = named.map_or_else(|| self.guards.name(), |decision| decision.test);
        let [is_zero, is_pair] = self.guards.sides(test);
        for (case, side) in [(&mut cases.zero, is_zero), (&mut cases.pair, is_pair)] {
            if *case != Guard::NEVER {
                *case = side;
            }
        }
        if named.is_some() {
            return;
        }
        self.heap[choice].b = is_pair.0;
        for index in 0..self.heap.lists[list].len() {
            let Alternative { guard, value } = self.heap.lists[list][index];
            let side = match self.heap[value].kind {
                CellKind::Zero => is_zero,
                CellKind::Pair | CellKind::Numeral => is_pair,
                _ => continue,
            };
            self.heap.lists[list][index].guard = self.guards.exactly_and(side, guard).unwrap_or(side);
        }
    }

    pub fn list(&mut self) -> Vec<Alternative> {
        self.spare_lists.pop().unwrap_or_default()
    }

    pub fn recycle(&mut self, mut list: Vec<Alternative>) {
        list.clear();
        self.spare_lists.push(list);
    }
}
