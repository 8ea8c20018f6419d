//! First-order equations: all that the solver knows of a program.
//!
//! A routine is a loop, or a whole call of a definition. It has no functions and no heap: only data made
//! from its parameters, calls of routines, and costs that are sums over those calls.

use std::hash::{Hash, Hasher};
use std::ops::{Add, AddAssign, Deref};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use telomare_base::id;
use telomare_term::indexed::TermId;

use crate::path::Side;
use crate::stop::Reason;

id! {
    /// A value of one routine.
    pub(crate) ValueId
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Routine {
    pub(crate) parameters: u32,
    pub(crate) values: Vec<Value>,
    pub(crate) calls: Vec<Call>,
    pub(crate) forks: Vec<Fork<ValueId>>,
    pub(crate) guards: Vec<Guard<ValueId>>,
    pub(crate) steps: Cost<ValueId>,
    /// The cells of aborted values. One can take the place of any result, so none is ever freed.
    pub(crate) leak: Cost<ValueId>,
    /// The new cells that the result keeps alive.
    pub(crate) kept: Cost<ValueId>,
    /// The cells of the partial results between one argument and the next.
    pub(crate) staged: Cost<ValueId>,
    /// The peak is the largest of these. The first is made on every way through.
    pub(crate) samples: Vec<Sample<ValueId>>,
    /// The levels of each site that are run as ordinary code.
    pub(crate) unrolled: Vec<(TermId, u32)>,
    pub(crate) result: Option<ValueId>,
    /// The stand-ins for loops around it that it calls, itself or not. The solver is given none that has any.
    pub(crate) awaits: Vec<SharedRoutine>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Value {
    Parameter(u32),
    Number(u32),
    /// Some number up to 255.
    Byte,
    Pair(ValueId, ValueId),
    Part(ValueId, Side),
    Choice {
        condition: ValueId,
        then: ValueId,
        otherwise: ValueId,
    },
    /// The result of a check that always fails. Whatever depends on it is skipped, so it costs no more
    /// than any other value would in its place.
    Aborted,
    /// What the call with this index gives back.
    Result(u32),
    /// Something that cannot be measured, such as a function.
    Opaque(Reason),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Call {
    /// None for a recursive call.
    pub(crate) callee: Option<SharedRoutine>,
    pub(crate) arguments: Vec<ValueId>,
    pub(crate) result: ValueId,
    pub(crate) guard: Option<u32>,
    /// None if it needs no cap, or ran before the routine did.
    pub(crate) sites: Sites,
    /// Whether it runs as part of this routine, and not only gave a value that the routine reads.
    pub(crate) runs: bool,
    /// For a recursive call: whether it starts the loop afresh, as the next round of an outer loop does.
    pub(crate) restarts: bool,
    /// For a recursive call: the round's new cells that its result may hold through its first argument.
    pub(crate) retained: Cost<ValueId>,
}

pub(crate) type Sites = SmallVec<[SiteUse; 1]>;

/// A site whose tower a call runs down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SiteUse {
    pub(crate) site: TermId,
    /// The levels used before.
    pub(crate) used: u32,
    /// Whether it is that of a loop around the one called, so that a restart goes on down the same tower.
    pub(crate) is_outer: bool,
}

/// A branch taken on the way to a call or a sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Guard<V> {
    pub(crate) outer: Option<u32>,
    pub(crate) condition: V,
    pub(crate) is_pair: bool,
    /// Whether its arm always aborts.
    pub(crate) fails: bool,
}

/// The cost of an `if` whose arms differ by more than a constant, or in that one aborts.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Fork<V> {
    pub(crate) condition: V,
    pub(crate) then: Cost<V>,
    pub(crate) otherwise: Cost<V>,
    /// The guard of the arm that always aborts, if one does.
    pub(crate) failure: Option<u32>,
}

/// The new cells that are live at some point: `cells`, and the items of all the samples `below` it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Sample<V> {
    pub(crate) below: Option<u32>,
    pub(crate) cells: Cost<V>,
    pub(crate) guard: Option<u32>,
}

/// Steps or cells: a constant, and multiples of what is not yet known.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Cost<V> {
    pub(crate) constant: u64,
    pub(crate) items: SmallVec<[(Item<V>, u64); 1]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Item<V> {
    /// A cost of the call that gave this value.
    Call(V, Resource),
    /// The pairs of this value, counted as a tree.
    Pairs(V),
    Fork(u32),
    Symbol(Symbol),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Resource {
    Steps,
    Leak,
    Kept,
    Peak,
    Staged,
}

/// An unknown that is the same throughout a call of the definition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Symbol {
    /// The cap of a site, named by its `Site` term, or by its triple if the caller supplies it.
    Cap(TermId),
    /// The steps of one call of the definition's argument with this index.
    Steps(u32),
    /// The cells that such a call takes beyond those that its result keeps.
    Scratch(u32),
    /// The cells that its result keeps.
    Result(u32),
}

impl<V> Default for Cost<V> {
    fn default() -> Self {
        Self::from(0)
    }
}

impl<V> From<u64> for Cost<V> {
    fn from(constant: u64) -> Self {
        Self { constant, items: SmallVec::new() }
    }
}

impl<V> Cost<V> {
    pub(crate) fn of(item: Item<V>, times: u64) -> Self {
        Self { constant: 0, items: smallvec![(item, times)] }
    }

    pub(crate) fn times(mut self, factor: u64) -> Self {
        let counts = self.items.iter_mut().map(|(_, times)| times).chain([&mut self.constant]);
        counts.for_each(|count| *count = count.saturating_mul(factor));
        self
    }
}

impl<V: Copy + PartialEq> AddAssign<&Self> for Cost<V> {
    fn add_assign(&mut self, other: &Self) {
        self.constant = self.constant.saturating_add(other.constant);
        for &(item, times) in &other.items {
            // Only symbols come up again and again, and looking a short way back keeps a long sum linear.
            match self.items.iter_mut().rev().take(8).find(|(known, _)| *known == item) {
                Some((_, known)) => *known = known.saturating_add(times),
                None => self.items.push((item, times)),
            }
        }
    }
}

impl<V: Copy + PartialEq> Add<&Self> for Cost<V> {
    type Output = Self;

    fn add(mut self, other: &Self) -> Self {
        self += other;
        self
    }
}

impl<V> Add<u64> for Cost<V> {
    type Output = Self;

    fn add(self, constant: u64) -> Self {
        Self { constant: self.constant.saturating_add(constant), ..self }
    }
}

impl Call {
    /// One that needs no cap, and only gives a value.
    pub(crate) fn new(callee: Option<SharedRoutine>, arguments: Vec<ValueId>, result: ValueId) -> Self {
        let (guard, sites, runs, restarts, retained) = Default::default();
        Self { callee, arguments, result, guard, sites, runs, restarts, retained }
    }
}

impl std::ops::Index<ValueId> for Routine {
    type Output = Value;

    fn index(&self, id: ValueId) -> &Value {
        &self.values[id.index()]
    }
}

impl Routine {
    pub(crate) fn add(&mut self, value: Value) -> ValueId {
        self.values.push(value);
        ValueId::new(self.values.len() - 1)
    }

    pub(crate) fn parameter(&self, index: u32) -> Option<ValueId> {
        self.values.iter().position(|value| *value == Value::Parameter(index)).map(ValueId::new)
    }

    /// None for the peak, which is no sum.
    pub(crate) fn cost(&self, resource: Resource) -> Option<&Cost<ValueId>> {
        match resource {
            Resource::Steps => Some(&self.steps),
            Resource::Leak => Some(&self.leak),
            Resource::Kept => Some(&self.kept),
            Resource::Staged => Some(&self.staged),
            Resource::Peak => None,
        }
    }

    pub(crate) fn recursive_calls(&self) -> impl Iterator<Item = &Call> {
        self.calls.iter().filter(|call| call.callee.is_none())
    }

    /// None if it has none, or several.
    pub(crate) fn only_recursive_call(&self) -> Option<&Call> {
        let mut calls = self.recursive_calls();
        calls.next().filter(|_| calls.next().is_none())
    }

    /// Whether its equations say all that its result depends on.
    pub(crate) fn is_determined(&self) -> bool {
        !self.values.iter().any(|value| matches!(value, Value::Byte | Value::Opaque(_)))
            && self.calls.iter().filter_map(|call| call.callee.as_ref()).all(|callee| callee.is_determined())
    }

    /// The call that gave this value, if one did.
    pub(crate) fn call_of(&self, value: ValueId) -> Option<&Call> {
        if let Value::Result(call) = self[value] { Some(&self.calls[call as usize]) } else { None }
    }

    /// The same, if it is a call of another routine.
    pub(crate) fn callee_call_of(&self, value: ValueId) -> Option<&Call> {
        self.call_of(value).filter(|call| call.callee.is_some())
    }

    /// The call of another routine whose result is the first argument of this one.
    pub(crate) fn source_of(&self, call: &Call) -> Option<&Call> {
        self.callee_call_of(*call.arguments.first()?)
    }

    /// The innermost guard on the way to this one whose arm always aborts.
    pub(crate) fn failure_around(&self, guard: Option<u32>) -> Option<u32> {
        std::iter::successors(guard, |it| self.guards[*it as usize].outer)
            .find(|it| self.guards[*it as usize].fails)
    }

    /// The branches taken on the way to a guard, the innermost first.
    pub(crate) fn branches(&self, guard: Option<u32>) -> impl Iterator<Item = Guard<ValueId>> {
        let at = |guard: Option<u32>| guard.map(|index| self.guards[index as usize]);
        std::iter::successors(at(guard), move |guard| at(guard.outer))
    }
}

/// A routine that exists once, however often its loop is met, so that it is solved once.
#[derive(Clone, Debug)]
pub(crate) struct SharedRoutine(Rc<Routine>);

#[derive(Default)]
pub(crate) struct Routines(FxHashMap<Rc<Routine>, ()>);

impl Routines {
    pub(crate) fn share(&mut self, routine: Routine) -> SharedRoutine {
        SharedRoutine(self.0.entry(Rc::new(routine)).insert_entry(()).key().clone())
    }
}

impl SharedRoutine {
    /// One that is equal to no other.
    pub(crate) fn new(routine: Routine) -> Self {
        Self(Rc::new(routine))
    }

    /// The stand-ins that a call of it comes to. A stand-in is a routine with no result.
    pub(crate) fn awaited(&self) -> &[Self] {
        if self.result.is_none() { std::slice::from_ref(self) } else { &self.awaits }
    }

    pub(crate) fn routine(&self) -> Rc<Routine> {
        self.0.clone()
    }
}

impl Deref for SharedRoutine {
    type Target = Routine;

    fn deref(&self) -> &Routine {
        &self.0
    }
}

impl PartialEq for SharedRoutine {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for SharedRoutine {}

impl Hash for SharedRoutine {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Rc::as_ptr(&self.0).hash(state);
    }
}
