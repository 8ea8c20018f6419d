//! A routine as the solver holds it: its cases, and the goals solved so far.

use std::cell::{Cell, OnceCell, RefCell};
use std::hash::Hash;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use telomare_base::with_stack;

use super::arithmetic::{Exact, Form, Place, skipping};
use super::case::{Body, Case, Spot, cases};
use super::costs::Charged;
use super::kept::Kept;
use super::lockstep::fused;
use super::reader::Reader;
use super::rounds::Rounds;
use super::shape::Shape;
use super::{Demands, Solver};
use crate::algebra::{Algebra, Polynomial};
use crate::equations::{Call, Resource, Routine, SharedRoutine, Value, ValueId};
use crate::gauge::Gauge;
use crate::path::Path;
use crate::stop::{Progress, Stop};

/// The fuel that a case costs, for each value of its routine.
const CASE_FUEL: u64 = 2;

/// What holds of a routine wherever it is called.
pub(super) struct Summary {
    body: Rc<Body>,
    form: Option<Form>,
    /// The places that never change and that it, or a routine that it calls, subtracts round after round.
    /// Whether it ends, and how soon, depends on what a caller knows of them.
    divisors: Vec<Place>,
}

/// What a caller knows of a divisor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Divisor {
    Unknown,
    Positive,
    Exactly(u64),
}

/// A routine, given what is known of its divisors.
pub(super) struct Instance {
    pub(super) body: Rc<Body>,
    pub(super) scenes: Vec<Scene>,
    /// The most recursive calls that one round makes.
    pub(super) width: usize,
    /// By parameter: whether every recursive call passes it on unchanged.
    pub(super) fixed: Vec<bool>,
    /// Whether proofs use what a tested difference says of its operands. Only loops that need it do.
    pub(super) compares: Cell<bool>,
    shape: OnceCell<Rc<Shape>>,
    pub(super) rounds: Memo<(), Rc<Rounds>>,
    pub(super) demands: Memo<(), Rc<Demands>>,
    pub(super) kept: Memo<(), Kept>,
    pub(super) costs: Memo<Resource, Polynomial>,
    pub(super) results: Memo<Gauge, Polynomial>,
    pub(super) highest: Memo<(u32, Gauge), Polynomial>,
}

/// A case, and what has been worked out in it.
pub(super) struct Scene {
    pub(super) case: Case,
    pub(super) exact: Exact,
    pub(super) measures: Memo<(ValueId, Gauge), Polynomial>,
    pub(super) forks: Memo<(u32, Resource), Charged>,
    callees: RefCell<FxHashMap<ValueId, Rc<Instance>>>,
}

/// An instance, with the solver that works on it.
#[derive(Clone, Copy)]
pub(super) struct Loop<'a> {
    pub(super) solver: &'a Solver<'a>,
    pub(super) instance: &'a Instance,
}

/// Answers that are found once. An empty place marks one that is being found.
pub(super) struct Memo<K, V>(RefCell<FxHashMap<K, Option<Progress<V>>>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<K: Copy + Eq + Hash, V: Clone> Memo<K, V> {
    /// Running out of fuel is not remembered, as the next definition has its own.
    pub(super) fn get(&self, key: K, find: impl FnOnce() -> Progress<V>) -> Progress<V> {
        if let Some(known) = self.0.borrow().get(&key) {
            return known.clone().unwrap_or(Err(Stop::Circular));
        }
        self.0.borrow_mut().insert(key, None);
        let found = with_stack(find);
        match found {
            Err(Stop::Fuel | Stop::Circular) => self.0.borrow_mut().remove(&key),
            _ => self.0.borrow_mut().insert(key, Some(found.clone())),
        };
        found
    }

    /// Notes an answer that was found along with another.
    pub(super) fn learn(&self, key: K, value: V) {
        self.0.borrow_mut().entry(key).or_insert(Some(Ok(value)));
    }
}

pub(super) fn body(solver: &Solver, routine: Rc<Routine>) -> Rc<Body> {
    let forms = routine.calls.iter().map(|call| summary(solver, call.callee.as_ref()?).form).collect();
    Rc::new(Body { routine, forms })
}

fn summary(solver: &Solver, routine: &SharedRoutine) -> Rc<Summary> {
    if let Some(known) = solver.summaries.borrow().get(routine) {
        return known.clone();
    }
    let body = with_stack(|| body(solver, fused(routine.routine())));
    let (shared, routine) = (routine, &*body.routine.clone());
    let case = Case::new(body.clone(), Vec::new());
    let form = Form::of(&solver.algebra, &case);
    let mut spots = Vec::new();
    for call in &routine.calls {
        let Some(callee) = &call.callee else {
            let fields = call.arguments.iter().flat_map(|&argument| match routine[argument] {
                Value::Pair(left, right) => [left, right],
                _ => [argument; 2],
            });
            let skipped = |field| {
                let call = routine.call_of(field)?;
                Some(case.locate(call.arguments[skipping(call.callee.as_deref()?)?[1]]))
            };
            spots.extend(fields.filter_map(|field| {
                case.difference(field).map(|[_, amount]| amount).or_else(|| skipped(field))
            }));
            continue;
        };
        spots.extend(summary(solver, callee).divisors.iter().filter_map(|place| passed(&case, call, *place)));
    }
    let mut divisors = Vec::from_iter(form.and_then(Form::divisor).filter(|place| is_fixed(&case, *place)));
    for Spot { root, path } in spots {
        if let Value::Parameter(parameter) = routine[root]
            && let place = (Place { parameter, path })
            && is_fixed(&case, place)
            && !divisors.contains(&place)
        {
            divisors.push(place);
        }
    }
    let summary = Rc::new(Summary { body, form, divisors });
    solver.summaries.borrow_mut().entry(shared.clone()).or_insert(summary).clone()
}

fn passed(case: &Case, call: &Call, place: Place) -> Option<Spot> {
    case.follow(call.arguments[place.parameter as usize], place.path)
}

pub(super) fn is_fixed(case: &Case, place: Place) -> bool {
    let is_same = |spot: Spot| {
        case.routine()[spot.root] == Value::Parameter(place.parameter) && spot.path == place.path
    };
    case.routine().recursive_calls().all(|call| passed(case, call, place).is_some_and(is_same))
}

impl Instance {
    /// What is known of the divisors holds in every round, since they never change.
    pub(super) fn new(solver: &Solver, body: Rc<Body>, divisors: &[(Place, Divisor)]) -> Progress<Self> {
        let routine = &body.routine;
        let (mut known, mut assumed) = (Vec::new(), Vec::new());
        for (place, divisor) in divisors.iter().filter(|(_, divisor)| *divisor != Divisor::Unknown) {
            let root = routine.values.iter().position(|value| *value == Value::Parameter(place.parameter));
            known.extend(root.into_iter().flat_map(|root| {
                place.path.prefixes().map(move |path| (Spot { root: ValueId::new(root), path }, true))
            }));
            if let Divisor::Exactly(value) = *divisor {
                assumed.push((*place, value.into()));
            }
        }
        let first = Case::new(body.clone(), known);
        let whole = |parameter| is_fixed(&first, Place { parameter, path: Path::EMPTY });
        let fixed = (0..routine.parameters).map(whole).collect();
        let scene = |case| {
            let (measures, forks, callees) = Default::default();
            Scene { case, exact: Exact::new(assumed.clone()), measures, forks, callees }
        };
        let scenes: Vec<Scene> = cases(first)?.into_iter().map(scene).collect();
        solver.spend(CASE_FUEL * (scenes.len() * routine.values.len()) as u64)?;
        let width = scenes.iter().map(|scene| scene.case.recursive_calls().count()).max().unwrap_or(0);
        let (compares, shape, rounds, demands, kept, costs, results, highest) = Default::default();
        Ok(Self {
            body,
            scenes,
            width,
            fixed,
            compares,
            shape,
            rounds,
            demands,
            kept,
            costs,
            results,
            highest,
        })
    }
}

fn instance(
    solver: &Solver,
    routine: &SharedRoutine,
    known: impl Fn(Place) -> Divisor,
) -> Progress<Rc<Instance>> {
    let summary = summary(solver, routine);
    let key = (routine.clone(), Vec::from_iter(summary.divisors.iter().copied().map(known)));
    if let Some(known) = solver.instances.borrow().get(&key) {
        return Ok(known.clone());
    }
    let divisors = Vec::from_iter(summary.divisors.iter().copied().zip(key.1.iter().copied()));
    let instance = Rc::new(Instance::new(solver, summary.body.clone(), &divisors)?);
    Ok(solver.instances.borrow_mut().entry(key).or_insert(instance).clone())
}

impl Scene {
    /// The instance that a call of another routine runs.
    pub(super) fn callee(
        &self,
        solver: &Solver,
        call: &Call,
        routine: &SharedRoutine,
    ) -> Progress<Rc<Instance>> {
        if let Some(known) = self.callees.borrow().get(&call.result) {
            return Ok(known.clone());
        }
        let found = instance(solver, routine, |place| {
            let Some(spot) = passed(&self.case, call, place) else { return Divisor::Unknown };
            let value = self.exact.of(&solver.algebra, &self.case, spot);
            match value.as_constant().map(|value| value.floor()) {
                Some(value @ 1..) => Divisor::Exactly(value),
                _ if value.constant().floor() > 0 || self.case.is_pair_at(call.guard, spot) => {
                    Divisor::Positive
                }
                _ => Divisor::Unknown,
            }
        })?;
        Ok(self.callees.borrow_mut().entry(call.result).or_insert(found).clone())
    }
}

impl<'a> Loop<'a> {
    pub(super) fn algebra(self) -> &'a Algebra {
        &self.solver.algebra
    }

    pub(super) fn routine(self) -> &'a Routine {
        &self.instance.body.routine
    }

    /// One for each case.
    pub(super) fn readers(self) -> impl Iterator<Item = Reader<'a>> {
        self.instance.scenes.iter().map(move |scene| Reader { within: self, scene })
    }

    pub(super) fn shape(self) -> Progress<Rc<Shape>> {
        if let Some(known) = self.instance.shape.get() {
            return Ok(known.clone());
        }
        let of_callee = |routine: &SharedRoutine| {
            let instance = instance(self.solver, routine, |_| Divisor::Unknown)?;
            with_stack(|| Loop { instance: &instance, ..self }.shape())
        };
        let cases = self.instance.scenes.iter().map(|scene| &scene.case);
        let shape = Shape::of(cases, self.routine().parameters as usize, &of_callee)?;
        self.solver.spend(shape.states.len().pow(2) as u64)?;
        Ok(self.instance.shape.get_or_init(|| Rc::new(shape)).clone())
    }
}
