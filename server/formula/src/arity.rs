//! How many arguments make up a call of each definition.
//!
//! A definition takes its sites, and then parameters for as long as its result is certainly a
//! function. The machine needs this before it can start, so terms are evaluated lazily, and only far
//! enough to see whether they are functions.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use telomare_base::{id, with_stack};
use telomare_term::DefinitionId;
use telomare_term::indexed::{self, Indexed, Term, TermId};

use crate::scope::{Scope, Scopes};
use crate::{Arity, Kind, Parameter, Signature};

/// Terms evaluated for one definition. When they run out, the parameters found so far stand.
const FUEL: u32 = 2000;

/// The arity and the parameter names of every definition of a file.
#[derive(Clone, Debug)]
pub struct Arities {
    /// By definition; none for one that the term does not hold.
    signatures: Vec<Option<Signature>>,
}

impl Arities {
    pub fn of(term: &Indexed, definition_count: usize) -> Self {
        let mut signatures = vec![None; definition_count];
        let mut shapes =
            Shapes { term, scopes: Scopes::new(), thunks: vec![Thunk::Done(Shape::Other)], fuel: 0 };
        let mut pending = Vec::from_iter((!term.terms.is_empty()).then(|| (term.root(), Scope::EMPTY)));
        while let Some((id, scope)) = pending.pop() {
            match term[id] {
                Term::Lambda { body, .. } => pending.push((body, shapes.scopes.bind(scope, ThunkId::OTHER))),
                Term::Let { definition, value, body, .. } => {
                    let thunk = shapes.add(Thunk::Delayed(value, scope));
                    if let Some(definition) = definition {
                        let signature = shapes.signature(value, thunk);
                        // Copies of a definition may see different names; all are functions this far.
                        let slot: &mut Option<Signature> = &mut signatures[definition.index()];
                        slot.take_if(|other| other.parameters.len() > signature.parameters.len());
                        slot.get_or_insert(signature);
                    }
                    pending.extend([(body, shapes.scopes.bind(scope, thunk)), (value, scope)]);
                }
                _ => pending.extend(children(&term[id]).map(|child| (child, scope))),
            }
        }
        Self { signatures }
    }

    /// A definition that the term does not hold counts as a value.
    pub fn get(&self, definition: DefinitionId) -> Arity {
        self.signatures[definition.index()].as_ref().map_or_else(Arity::default, |signature| Arity {
            sites: signature.sites,
            parameters: signature.parameters.len() as u32,
        })
    }

    /// Its parameters are all marked as data; only the full analysis tells their kinds.
    pub fn signature(&self, definition: DefinitionId) -> Signature {
        self.signatures[definition.index()].clone().unwrap_or_default()
    }
}

pub(crate) fn children(term: &Term) -> impl Iterator<Item = TermId> {
    let children = match *term {
        Term::If { condition: a, then: b, otherwise: c } | Term::Triple { test: a, step: b, last: c } => {
            [Some(a), Some(b), Some(c)]
        }
        Term::Pair(a, b)
        | Term::App { function: a, argument: b }
        | Term::Let { value: a, body: b, .. }
        | Term::Check { validator: a, value: b } => [Some(a), Some(b), None],
        Term::Lambda { body: a, .. } | Term::Left(a) | Term::Right(a) | Term::Trace(a) => {
            [Some(a), None, None]
        }
        Term::Number(_) | Term::Var(_) | Term::Church(_) | Term::Site(_) | Term::Hash(_) | Term::Error => {
            [None; 3]
        }
    };
    children.into_iter().flatten()
}

/// The lambdas that a term begins with, outermost first.
pub(crate) fn leading_lambdas(
    term: &Indexed,
    id: TermId,
) -> impl Iterator<Item = (TermId, &indexed::Parameter)> {
    let mut next = id;
    std::iter::from_fn(move || match &term[next] {
        Term::Lambda { parameter, body, .. } => Some((std::mem::replace(&mut next, *body), parameter)),
        _ => None,
    })
}

id! {
    ThunkId
}

impl ThunkId {
    const OTHER: Self = Self(0);
}

#[derive(Clone, Copy)]
enum Thunk {
    Delayed(TermId, Scope),
    Done(Shape),
}

#[derive(Clone, Copy)]
enum Shape {
    Closure(TermId, Scope),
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

impl Shape {
    fn is_function(self) -> bool {
        !matches!(self, Self::Pair(..) | Self::Other)
    }
}

struct Shapes<'t> {
    term: &'t Indexed,
    scopes: Scopes<ThunkId>,
    thunks: Vec<Thunk>,
    fuel: u32,
}

impl Shapes<'_> {
    fn signature(&mut self, right_side: TermId, value: ThunkId) -> Signature {
        self.fuel = FUEL;
        let is_site = |(_, parameter): &(_, &_)| **parameter == indexed::Parameter::Site;
        let sites = leading_lambdas(self.term, right_side).take_while(is_site).count() as u32;
        let mut shape = self.force(value);
        for _ in 0..sites {
            shape = self.apply(shape, ThunkId::OTHER);
        }
        let (mut parameters, mut names) = (Vec::new(), FxHashSet::default());
        while shape.is_function() {
            let written = self.binder(shape).unwrap_or_else(|| format!("arg{}", parameters.len() + 1).into());
            let mut name = written.clone();
            let mut copy = 1;
            while !names.insert(name.clone()) {
                copy += 1;
                name = format!("{written}{copy}").into();
            }
            parameters.push(Parameter { name, kind: Kind::Data });
            shape = self.apply(shape, ThunkId::OTHER);
        }
        Signature { sites, parameters }
    }

    /// The name that receives a function's next argument.
    fn binder(&mut self, mut function: Shape) -> Option<Arc<str>> {
        while let Shape::Either(first, _) = function {
            function = self.force(first);
        }
        let (Shape::Closure(lambda, _) | Shape::Loop(lambda)) = function else { return None };
        match leading_lambdas(self.term, lambda).next()? {
            (_, indexed::Parameter::Named(name)) => Some(name.clone()),
            _ => None,
        }
    }

    fn add(&mut self, thunk: Thunk) -> ThunkId {
        self.thunks.push(thunk);
        ThunkId::new(self.thunks.len() - 1)
    }

    fn force(&mut self, thunk: ThunkId) -> Shape {
        match self.thunks[thunk.index()] {
            Thunk::Done(shape) => shape,
            Thunk::Delayed(id, scope) => {
                let shape = self.evaluate(id, scope);
                if self.fuel > 0 {
                    self.thunks[thunk.index()] = Thunk::Done(shape);
                }
                shape
            }
        }
    }

    fn spend(&mut self, work: impl FnOnce(&mut Self) -> Shape) -> Shape {
        let Some(fuel) = self.fuel.checked_sub(1) else { return Shape::Other };
        self.fuel = fuel;
        with_stack(|| work(self))
    }

    fn evaluate(&mut self, id: TermId, scope: Scope) -> Shape {
        let delayed = |shapes: &mut Self, id| shapes.add(Thunk::Delayed(id, scope));
        self.spend(|shapes| match shapes.term[id] {
            Term::Lambda { .. } => Shape::Closure(id, scope),
            Term::Pair(left, right) => Shape::Pair(delayed(shapes, left), delayed(shapes, right)),
            Term::Var(index) => shapes.force(shapes.scopes.get(scope, index).unwrap_or(ThunkId::OTHER)),
            Term::App { function, argument } => {
                let (function, argument) = (shapes.evaluate(function, scope), delayed(shapes, argument));
                shapes.apply(function, argument)
            }
            Term::Let { value, body, .. } => {
                let value = delayed(shapes, value);
                let inner = shapes.scopes.bind(scope, value);
                shapes.evaluate(body, inner)
            }
            Term::If { then, otherwise, .. } => shapes
                .either(|shapes| shapes.evaluate(then, scope), |shapes| shapes.evaluate(otherwise, scope)),
            Term::Left(pair) | Term::Right(pair) => match shapes.evaluate(pair, scope) {
                Shape::Pair(left, _) if matches!(shapes.term[id], Term::Left(_)) => shapes.force(left),
                Shape::Pair(_, right) => shapes.force(right),
                _ => Shape::Other,
            },
            Term::Trace(value) | Term::Check { value, .. } => shapes.evaluate(value, scope),
            Term::Church(_) => Shape::Church,
            Term::Triple { step, .. } => Shape::Triple(delayed(shapes, step)),
            Term::Number(_) | Term::Site(_) | Term::Hash(_) | Term::Error => Shape::Other,
        })
    }

    fn apply(&mut self, function: Shape, argument: ThunkId) -> Shape {
        let term = self.term;
        let inner_lambda = |lambda| leading_lambdas(term, lambda).nth(1).map(|(inner, _)| Shape::Loop(inner));
        self.spend(|shapes| match function {
            Shape::Closure(lambda, scope) => {
                let inner = shapes.scopes.bind(scope, argument);
                children(&term[lambda]).next().map_or(Shape::Other, |body| shapes.evaluate(body, inner))
            }
            Shape::Triple(step) => match shapes.force(step) {
                Shape::Closure(lambda, _) => inner_lambda(lambda).unwrap_or(Shape::Unary),
                _ => Shape::Unary,
            },
            Shape::Loop(lambda) => inner_lambda(lambda).unwrap_or(Shape::Other),
            Shape::Church => Shape::Unary,
            Shape::Either(first, second) => {
                let (first, second) = (shapes.force(first), shapes.force(second));
                shapes.either(|shapes| shapes.apply(first, argument), |shapes| shapes.apply(second, argument))
            }
            Shape::Pair(..) | Shape::Unary | Shape::Other => Shape::Other,
        })
    }

    fn either(
        &mut self,
        first: impl FnOnce(&mut Self) -> Shape,
        second: impl FnOnce(&mut Self) -> Shape,
    ) -> Shape {
        let Some(first) = Some(first(self)).filter(|shape| shape.is_function()) else { return Shape::Other };
        let Some(second) = Some(second(self)).filter(|shape| shape.is_function()) else {
            return Shape::Other;
        };
        Shape::Either(self.add(Thunk::Done(first)), self.add(Thunk::Done(second)))
    }
}
