//! How many arguments make up a call of each definition.
//!
//! A definition takes its sites, and then parameters for as long as its result is certainly a
//! function. The machine needs this before it can start, so terms are evaluated lazily, and only far
//! enough to see whether they are functions.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use telomare_base::{id, with_stack};

use crate::DefinitionId;
use crate::environment::{EnvironmentId, Environments};
use crate::indexed::{Indexed, Parameter, Term, TermId};

/// Terms evaluated for one definition. When they run out, the parameters found so far stand.
const FUEL: u32 = 2000;

/// The arity and the parameter names of every definition of a file.
#[derive(Clone, Debug)]
pub struct Arities {
    /// By definition; none for one that the term does not hold.
    headings: Vec<Option<Heading>>,
}

/// How many applications complete a call: first the sites, then the parameters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Arity {
    pub sites: u32,
    pub parameters: u32,
}

impl Arity {
    pub fn total(self) -> u32 {
        self.sites + self.parameters
    }
}

#[derive(Clone, Debug)]
struct Heading {
    sites: u32,
    parameters: Vec<Arc<str>>,
    /// By parameter: whether its name is written in the definition's own module.
    is_own: Vec<bool>,
}

impl Arities {
    pub fn of(term: &Indexed, definition_count: usize) -> Self {
        let mut headings = vec![None; definition_count];
        let mut evaluator = LazyEvaluator {
            term,
            environments: Environments::default(),
            thunks: vec![Thunk::Done(Form::Other)],
            fuel: 0,
        };
        let mut pending =
            Vec::from_iter((!term.terms.is_empty()).then(|| (term.root(), EnvironmentId::EMPTY)));
        while let Some((id, environment)) = pending.pop() {
            match term[id] {
                Term::Lambda { body, .. } => {
                    pending.push((body, evaluator.environments.bind(environment, ThunkId::OTHER)))
                }
                Term::Let { definition, value, body, .. } => {
                    let thunk = evaluator.add(Thunk::Delayed(value, environment));
                    if let Some(definition) = definition {
                        let heading = evaluator.heading(value, thunk);
                        // Copies of a definition may see different names; all are functions this far.
                        let slot: &mut Option<Heading> = &mut headings[definition.index()];
                        slot.take_if(|other| other.parameters.len() > heading.parameters.len());
                        slot.get_or_insert(heading);
                    }
                    pending.extend([
                        (body, evaluator.environments.bind(environment, thunk)),
                        (value, environment),
                    ]);
                }
                _ => pending.extend(term[id].children().map(|child| (child, environment))),
            }
        }
        Self { headings }
    }

    /// A definition that the term does not hold counts as a value.
    pub fn get(&self, definition: DefinitionId) -> Arity {
        self.headings[definition.index()].as_ref().map_or_else(Arity::default, |heading| Arity {
            sites: heading.sites,
            parameters: heading.parameters.len() as u32,
        })
    }

    /// Empty for a value. The names differ, and are made up where the source has none.
    pub fn parameter_names(&self, definition: DefinitionId) -> &[Arc<str>] {
        self.headings[definition.index()].as_ref().map_or(&[], |heading| &heading.parameters)
    }

    /// The same, but none for a name that is made up, or that only another module gives.
    pub fn own_parameter_names(&self, definition: DefinitionId) -> Vec<Option<Arc<str>>> {
        let parameters =
            self.headings[definition.index()].iter().flat_map(|it| it.parameters.iter().zip(&it.is_own));
        parameters.map(|(name, is_own)| is_own.then(|| name.clone())).collect()
    }
}

id! {
    ThunkId
}

impl ThunkId {
    const OTHER: Self = Self(0);
}

#[derive(Clone, Copy)]
enum Thunk {
    Delayed(TermId, EnvironmentId),
    Done(Form),
}

/// A value, evaluated only as far as its outermost constructor.
#[derive(Clone, Copy)]
enum Form {
    Closure(TermId, EnvironmentId),
    Pair(ThunkId, ThunkId),
    /// A triple that waits for its site, with its step.
    Triple(ThunkId),
    /// A recursion that takes one argument for this lambda of its step, and one for each directly inside.
    Loop(TermId),
    Church,
    /// A function of one argument, with nothing known of its result.
    Unary,
    /// One of two functions.
    Either(ThunkId, ThunkId),
    Other,
}

impl Form {
    fn is_function(self) -> bool {
        !matches!(self, Self::Pair(..) | Self::Other)
    }
}

struct LazyEvaluator<'t> {
    term: &'t Indexed,
    environments: Environments<ThunkId>,
    thunks: Vec<Thunk>,
    fuel: u32,
}

impl LazyEvaluator<'_> {
    fn heading(&mut self, right_side: TermId, value: ThunkId) -> Heading {
        self.fuel = FUEL;
        let is_site = |(_, parameter): &(_, &_)| **parameter == Parameter::Site;
        let sites = self.term.leading_lambdas(right_side).take_while(is_site).count() as u32;
        let mut form = self.force(value);
        for _ in 0..sites {
            form = self.apply(form, ThunkId::OTHER);
        }
        let (mut parameters, mut is_own, mut names) = (Vec::new(), Vec::new(), FxHashSet::default());
        let term = self.term;
        let module = |id: TermId| term.spans[id.index()].map(|span| span.module);
        while form.is_function() {
            let binder = self.binder(form);
            is_own.push(binder.as_ref().is_some_and(|(lambda, _)| module(*lambda) == module(right_side)));
            let written =
                binder.map_or_else(|| format!("arg{}", parameters.len() + 1).into(), |(_, name)| name);
            let mut name = written.clone();
            let mut copy = 1;
            while !names.insert(name.clone()) {
                copy += 1;
                name = format!("{written}{copy}").into();
            }
            parameters.push(name);
            form = self.apply(form, ThunkId::OTHER);
        }
        Heading { sites, parameters, is_own }
    }

    /// The lambda and the name that receive a function's next argument.
    fn binder(&mut self, mut function: Form) -> Option<(TermId, Arc<str>)> {
        while let Form::Either(first, _) = function {
            function = self.force(first);
        }
        let (Form::Closure(lambda, _) | Form::Loop(lambda)) = function else { return None };
        match self.term.leading_lambdas(lambda).next()? {
            (_, Parameter::Named(name) | Parameter::Pattern(name)) => Some((lambda, name.clone())),
            _ => None,
        }
    }

    fn add(&mut self, thunk: Thunk) -> ThunkId {
        self.thunks.push(thunk);
        ThunkId::new(self.thunks.len() - 1)
    }

    fn force(&mut self, thunk: ThunkId) -> Form {
        match self.thunks[thunk.index()] {
            Thunk::Done(form) => form,
            Thunk::Delayed(id, environment) => {
                let form = self.evaluate(id, environment);
                if self.fuel > 0 {
                    self.thunks[thunk.index()] = Thunk::Done(form);
                }
                form
            }
        }
    }

    fn spend(&mut self, work: impl FnOnce(&mut Self) -> Form) -> Form {
        let Some(fuel) = self.fuel.checked_sub(1) else { return Form::Other };
        self.fuel = fuel;
        with_stack(|| work(self))
    }

    fn evaluate(&mut self, id: TermId, environment: EnvironmentId) -> Form {
        let delayed = |evaluator: &mut Self, id| evaluator.add(Thunk::Delayed(id, environment));
        self.spend(|evaluator| match evaluator.term[id] {
            Term::Lambda { .. } => Form::Closure(id, environment),
            Term::Pair(left, right) => Form::Pair(delayed(evaluator, left), delayed(evaluator, right)),
            Term::Var(index) => {
                evaluator.force(evaluator.environments.get(environment, index).unwrap_or(ThunkId::OTHER))
            }
            Term::App { function, argument } => {
                let (function, argument) =
                    (evaluator.evaluate(function, environment), delayed(evaluator, argument));
                evaluator.apply(function, argument)
            }
            Term::Let { value, body, .. } => {
                let value = delayed(evaluator, value);
                let inner = evaluator.environments.bind(environment, value);
                evaluator.evaluate(body, inner)
            }
            Term::If { then, otherwise, .. } => evaluator.either(
                |evaluator| evaluator.evaluate(then, environment),
                |evaluator| evaluator.evaluate(otherwise, environment),
            ),
            Term::Left(pair) | Term::Right(pair) => match evaluator.evaluate(pair, environment) {
                Form::Pair(left, _) if matches!(evaluator.term[id], Term::Left(_)) => evaluator.force(left),
                Form::Pair(_, right) => evaluator.force(right),
                _ => Form::Other,
            },
            Term::Trace(value) | Term::Check { value, .. } => evaluator.evaluate(value, environment),
            Term::Church(_) => Form::Church,
            Term::Triple { step, .. } => Form::Triple(delayed(evaluator, step)),
            Term::Number(_) | Term::Site(_) | Term::Hash(_) | Term::Error => Form::Other,
        })
    }

    fn apply(&mut self, function: Form, argument: ThunkId) -> Form {
        let term = self.term;
        let inner_lambda = |lambda| term.leading_lambdas(lambda).nth(1).map(|(inner, _)| Form::Loop(inner));
        self.spend(|evaluator| match function {
            Form::Closure(lambda, environment) => {
                let inner = evaluator.environments.bind(environment, argument);
                term[lambda].children().next().map_or(Form::Other, |body| evaluator.evaluate(body, inner))
            }
            Form::Triple(step) => match evaluator.force(step) {
                Form::Closure(lambda, _) => inner_lambda(lambda).unwrap_or(Form::Unary),
                _ => Form::Unary,
            },
            Form::Loop(lambda) => inner_lambda(lambda).unwrap_or(Form::Other),
            Form::Church => Form::Unary,
            Form::Either(first, second) => {
                let (first, second) = (evaluator.force(first), evaluator.force(second));
                evaluator.either(
                    |evaluator| evaluator.apply(first, argument),
                    |evaluator| evaluator.apply(second, argument),
                )
            }
            Form::Pair(..) | Form::Unary | Form::Other => Form::Other,
        })
    }

    fn either(
        &mut self,
        first: impl FnOnce(&mut Self) -> Form,
        second: impl FnOnce(&mut Self) -> Form,
    ) -> Form {
        let Some(first) = Some(first(self)).filter(|form| form.is_function()) else { return Form::Other };
        let Some(second) = Some(second(self)).filter(|form| form.is_function()) else {
            return Form::Other;
        };
        Form::Either(self.add(Thunk::Done(first)), self.add(Thunk::Done(second)))
    }
}
