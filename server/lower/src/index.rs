//! Turns names into de Bruijn indexes, nests each `let`, and gives every mention its own sites.

use telomare_base::{Span, with_stack};
use telomare_term::indexed::{Indexed, Parameter, Term, TermId};
use telomare_term::{DefinitionId, SiteOrigin};

use crate::fault::{Fault, Limit, Stage};
use crate::hash::Hasher;
use crate::limits;
use crate::named::{Block, Named, NamedExpr, NamedId};
use crate::names::{Names, Scope, Symbol};
use crate::nesting::{Nesting, Purpose};
use crate::plain::{Plain, SITE_WEIGHT};

/// An indexed term, and what went wrong in making it.
#[derive(Debug)]
pub struct Indexing {
    pub indexed: Indexed,
    /// The `let` that marks the term of `main`. It is not part of the program.
    pub main: Option<TermId>,
    pub faults: Vec<Fault>,
}

pub fn index(named: &Named, names: &Names) -> Indexing {
    let mut nesting = Nesting::new(named, names, Purpose::Running);
    let faults = std::mem::take(&mut nesting.faults);
    let mut indexer = Indexer {
        named,
        names,
        nesting: &nesting,
        scope: Scope::new(names),
        depth: 0,
        next_site: 0,
        owner: None,
        site_weight: 0,
        hasher: Hasher::default(),
        out: Indexing { indexed: Indexed::default(), main: None, faults },
    };
    let triples = &nesting.root_triples;
    if triples.len() > 1 {
        indexer
            .out
            .faults
            .push(Fault::TriplesInMain(triples.iter().filter_map(|&triple| named[triple].span).collect()));
    }
    let root = indexer.unit(named.root(), triples.len(), None);
    indexer.owner = named.nodes.iter().rev().find_map(|node| match node.expr {
        NamedExpr::Main(definition, _) => definition,
        _ => None,
    });
    indexer.apply_sites(root, triples, None);
    indexer.out
}

/// The indexed form of a plain node whose children are indexed.
pub fn plain_term(plain: Plain<TermId>, indexed: &Indexed, hasher: &mut Hasher) -> Term {
    match plain {
        Plain::Number(number) => Term::Number(number),
        Plain::Church(number) => Term::Church(number),
        Plain::Pair(left, right) => Term::Pair(left, right),
        Plain::App(function, argument) => Term::App { function, argument },
        Plain::If(condition, then, otherwise) => Term::If { condition, then, otherwise },
        Plain::Left(pair) => Term::Left(pair),
        Plain::Right(pair) => Term::Right(pair),
        Plain::Trace(value) => Term::Trace(value),
        Plain::Check(validator, value) => Term::Check { validator, value },
        Plain::Triple(test, step, last) => Term::Triple { test, step, last },
        Plain::Hash(operand) => hasher.hash(indexed, operand).map_or(Term::Error, Term::Hash),
        Plain::Error => Term::Error,
    }
}

struct Indexer<'a> {
    named: &'a Named,
    names: &'a Names,
    nesting: &'a Nesting,
    scope: Scope<InScope<'a>>,
    /// The lambdas around the current node.
    depth: u32,
    /// The depth of the site lambda that the next triple takes.
    next_site: u32,
    owner: Option<DefinitionId>,
    site_weight: usize,
    hasher: Hasher,
    out: Indexing,
}

#[derive(Clone, Copy)]
struct InScope<'a> {
    depth: u32,
    triples: &'a [NamedId],
}

impl<'a> Indexer<'a> {
    /// A term under one site lambda for each triple that it owns.
    fn unit(&mut self, id: NamedId, sites: usize, span: Option<Span>) -> TermId {
        let outer_site = std::mem::replace(&mut self.next_site, self.depth);
        self.depth += sites as u32;
        let mut body = self.term(id);
        for _ in 0..sites {
            self.depth -= 1;
            body =
                self.push(Term::Lambda { parameter: Parameter::Site, closed: self.depth == 0, body }, span);
        }
        self.next_site = outer_site;
        body
    }

    fn term(&mut self, id: NamedId) -> TermId {
        let span = self.named[id].span;
        with_stack(|| match &self.named[id].expr {
            &NamedExpr::Plain(plain) => self.plain(plain, span),
            &NamedExpr::Var(name) => self.variable(name, span),
            &NamedExpr::Lambda(name, body) => {
                self.bind(name, &[]);
                let body = self.term(body);
                self.unbind();
                let parameter = match self.names.is_hidden(name) {
                    true => self
                        .names
                        .spelling_of_pattern(name)
                        .map_or(Parameter::Hidden, |it| Parameter::Pattern(it.into())),
                    false => Parameter::Named(self.names[name].clone()),
                };
                let closed = self.depth == 0 || self.nesting.is_closed[id.index()];
                self.push(Term::Lambda { parameter, closed, body }, span)
            }
            NamedExpr::Let(block) => self.block(block),
            &NamedExpr::Main(definition, term) => {
                self.owner = definition;
                let (value, body) = (self.term(term), self.push(Term::Var(0), span));
                let main = self.push(Term::Let { definition, closed: self.depth == 0, value, body }, span);
                *self.out.main.insert(main)
            }
        })
    }

    fn plain(&mut self, plain: Plain<NamedId>, span: Option<Span>) -> TermId {
        let (start, could_hash) = (self.out.indexed.terms.len(), !self.hasher.is_exhausted());
        let plain = plain.map(|child| self.term(child));
        let term = plain_term(plain, &self.out.indexed, &mut self.hasher);
        match plain {
            Plain::Hash(_) => {
                self.out.indexed.terms.truncate(start);
                self.out.indexed.spans.truncate(start);
                if could_hash && self.hasher.is_exhausted() {
                    self.out.faults.extend(span.map(|span| Fault::Limit(Limit::Hash, span)));
                }
                self.push(term, span)
            }
            Plain::Triple(..) => {
                let function = self.push(term, span);
                let argument = self.push(Term::Var(self.depth - self.next_site - 1), span);
                self.next_site += 1;
                self.push(Term::App { function, argument }, span)
            }
            _ => self.push(term, span),
        }
    }

    fn variable(&mut self, name: Symbol, span: Option<Span>) -> TermId {
        let Some(binder) = self.scope.get(name) else {
            self.out.faults.extend(span.map(|span| Fault::Unbound(Stage::Lower, name, span)));
            return self.push(Term::Error, span);
        };
        // Sites multiply: each of many mentions has one for each of many triples.
        let had_room = self.site_weight <= limits::TERMS;
        self.site_weight += SITE_WEIGHT * binder.triples.len();
        if self.site_weight > limits::TERMS {
            self.out.faults.extend(span.filter(|_| had_room).map(|span| Fault::Limit(Limit::Terms, span)));
            return self.push(Term::Error, span);
        }
        let variable = self.push(Term::Var(self.depth - binder.depth - 1), span);
        self.apply_sites(variable, binder.triples, span)
    }

    fn apply_sites(&mut self, function: TermId, triples: &[NamedId], mention: Option<Span>) -> TermId {
        triples.iter().filter_map(|&triple| self.named[triple].span).fold(function, |function, triple| {
            let argument = self.push(Term::Site(SiteOrigin { mention, triple, owner: self.owner }), mention);
            self.push(Term::App { function, argument }, mention)
        })
    }

    fn block(&mut self, block: &Block) -> TermId {
        let (nesting, outer) = (self.nesting, self.owner);
        let mut values = Vec::new();
        for index in nesting.bindings(block) {
            let (binding, triples) = (self.named.bindings[index], &nesting.triples[index]);
            self.owner = binding.definition.or(outer);
            let value = match nesting.is_cyclic[index] {
                true => self.push(Term::Error, binding.span),
                false => self.unit(binding.value, triples.len(), binding.span),
            };
            values.push((binding, value));
            self.bind(binding.name, triples);
        }
        self.owner = outer;
        let body = self.term(block.body);
        values.into_iter().rfold(body, |body, (binding, value)| {
            self.unbind();
            self.push(
                Term::Let { definition: binding.definition, closed: self.depth == 0, value, body },
                binding.span,
            )
        })
    }

    fn bind(&mut self, name: Symbol, triples: &'a [NamedId]) {
        self.scope.bind(name, InScope { depth: self.depth, triples });
        self.depth += 1;
    }

    fn unbind(&mut self) {
        self.scope.unbind(1);
        self.depth -= 1;
    }

    fn push(&mut self, term: Term, span: Option<Span>) -> TermId {
        self.out.indexed.push(term, span)
    }
}
