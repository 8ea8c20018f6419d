//! A routine as the solver holds it: its cases, and the goals solved so far.

use std::cell::{Cell, OnceCell, RefCell};
use std::hash::Hash;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use telomare_base::with_stack;

use super::arithmetic::{Exact, Form, Place};
use super::case::{Body, Case, Spot, cases};
use super::costs::Charged;
use super::divisors::{Divisor, Known, is_fixed, passed, strides, subtracted};
use super::drains::Drain;
use super::equality::{Approach, as_started};
use super::highest::Span;
use super::kept::Kept;
use super::laps::Laps;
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
    divisors: Vec<Divisor>,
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
    /// What is left until two numbers meet, if its caller has started them in order.
    pub(super) gap: Option<Polynomial>,
    /// The divisors whose values are known.
    assumed: Vec<(Place, Polynomial)>,
    pub(super) solved: Solved,
}

/// The goals of an instance that have been asked for.
#[derive(Default)]
pub(super) struct Solved {
    shape: OnceCell<Rc<Shape>>,
    pub(super) rounds: Memo<(), Rc<Rounds>>,
    pub(super) laps: Memo<(), Option<Laps>>,
    pub(super) approaches: Memo<(), Rc<[Approach]>>,
    pub(super) drained: Memo<Gauge, Option<Polynomial>>,
    pub(super) recurring: Memo<(), Polynomial>,
    pub(super) demands: Memo<(), Rc<Demands>>,
    pub(super) chances: Memo<u32, Option<Polynomial>>,
    pub(super) kept: Memo<(), Kept>,
    pub(super) costs: Memo<Resource, Polynomial>,
    pub(super) results: Memo<Gauge, Polynomial>,
    pub(super) sharper: Memo<Gauge, Polynomial>,
    pub(super) highest: Memo<((u32, Gauge), Span), Polynomial>,
}

/// A case, and what has been worked out in it.
pub(super) struct Scene {
    pub(super) case: Case,
    pub(super) exact: Exact,
    pub(super) measures: Memo<(ValueId, Gauge), Polynomial>,
    pub(super) forks: Memo<(u32, Resource), Charged>,
    pub(super) drains: Memo<(), Rc<[Drain]>>,
    callees: Memo<ValueId, Rc<Instance>>,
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
    let mut spots = [subtracted(&case), strides(&case)].concat();
    for (call, callee) in routine.calls.iter().filter_map(|call| Some((call, call.callee.as_ref()?))) {
        spots.extend(summary(solver, callee).divisors.iter().filter_map(|it| passed(&case, call, it.place)));
    }
    let place = |Spot { root, path }| match routine[root] {
        Value::Parameter(parameter) => Some(Place { parameter, path }),
        _ => None,
    };
    let mut divisors = Vec::new();
    for place in form.into_iter().flat_map(Form::scales).chain(spots.into_iter().filter_map(place)) {
        divisors.extend(Divisor::at(&case, place).filter(|divisor| !divisors.contains(divisor)));
    }
    let summary = Rc::new(Summary { body, form, divisors });
    solver.summaries.borrow_mut().entry(shared.clone()).or_insert(summary).clone()
}

impl Instance {
    pub(super) fn new(solver: &Solver, body: Rc<Body>, divisors: &[(Divisor, Known)]) -> Progress<Self> {
        let routine = &body.routine;
        let spot = |Place { parameter, path }| Some(Spot { root: routine.parameter(parameter)?, path });
        let (mut known, mut assumed, mut items) = (Vec::new(), Vec::new(), Vec::new());
        for &(divisor, knowledge) in divisors.iter().filter(|(_, knowledge)| *knowledge != Known::Nothing) {
            let Some(positive) = spot(divisor.place) else { continue };
            match divisor.list().and_then(spot) {
                Some(list) => items.push((list, positive)),
                None => known.extend(positive.path.prefixes().map(|path| (Spot { path, ..positive }, true))),
            }
            if let Known::Exactly(value) = knowledge {
                assumed.push((divisor.place, value.into()));
            }
        }
        let with_items = |case| {
            items.iter().try_fold(case, |case: Case, &(list, item)| match case.is_pair(list) {
                Some(true) => case.assuming(item, true),
                _ => Some(case),
            })
        };
        let first = Case::new(body.clone(), known);
        let whole = |parameter| is_fixed(&first, Place { parameter, path: Path::EMPTY });
        let fixed = (0..routine.parameters).map(whole).collect();
        let cases = cases(first)?.into_iter().filter_map(with_items).collect();
        Self::of_cases(solver, body, cases, fixed, assumed)
    }

    /// The same routine in other cases.
    pub(super) fn with_cases(&self, solver: &Solver, cases: Vec<Case>) -> Progress<Self> {
        Self::of_cases(solver, self.body.clone(), cases, self.fixed.clone(), self.assumed.clone())
    }

    /// The same, for a proof that two numbers meet.
    pub(super) fn narrowed(&self, solver: &Solver, cases: Vec<Case>, gap: &Polynomial) -> Progress<Self> {
        Ok(Self { compares: Cell::new(true), gap: Some(gap.clone()), ..self.with_cases(solver, cases)? })
    }

    fn of_cases(
        solver: &Solver,
        body: Rc<Body>,
        cases: Vec<Case>,
        fixed: Vec<bool>,
        assumed: Vec<(Place, Polynomial)>,
    ) -> Progress<Self> {
        solver.spend(CASE_FUEL * (cases.len() * body.routine.values.len()) as u64)?;
        let width = cases.iter().map(|case| case.recursive_calls().count()).max().unwrap_or(0);
        let scene = |case| {
            let (measures, forks, drains, callees) = Default::default();
            Scene { case, exact: Exact::new(assumed.clone()), measures, forks, drains, callees }
        };
        let (scenes, (compares, gap, solved)) = (cases.into_iter().map(scene).collect(), Default::default());
        Ok(Self { body, scenes, width, fixed, compares, gap, assumed, solved })
    }
}

pub(super) fn instance(
    solver: &Solver,
    routine: &SharedRoutine,
    known: impl Fn(Divisor) -> Known,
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

/// The instance that a call of another routine runs.
pub(super) fn callee(caller: Reader, call: &Call, routine: &SharedRoutine) -> Progress<Rc<Instance>> {
    let (solver, Scene { case, exact, callees, .. }) = (caller.within.solver, caller.scene);
    callees.get(call.result, || {
        let found = instance(solver, routine, |it| it.known(&solver.algebra, case, exact, call))?;
        Ok(as_started(caller, call, Loop { solver, instance: &found })?.unwrap_or(found))
    })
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
        if let Some(known) = self.instance.solved.shape.get() {
            return Ok(known.clone());
        }
        let of_callee = |routine: &SharedRoutine| {
            let instance = instance(self.solver, routine, |_| Known::Nothing)?;
            with_stack(|| Loop { instance: &instance, ..self }.shape())
        };
        let cases = self.instance.scenes.iter().map(|scene| &scene.case);
        let shape = Shape::of(cases, self.routine().parameters as usize, &of_callee)?;
        self.solver.spend(shape.states.len().pow(2) as u64)?;
        Ok(self.instance.solved.shape.get_or_init(|| Rc::new(shape)).clone())
    }
}
