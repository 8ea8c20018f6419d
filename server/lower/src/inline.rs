//! Builds the term that the compiler checks, in which every `let` is inlined.
//!
//! Written out, that term can be exponentially large. Here a binding's term is built once for each
//! way that its free variables resolve, and shared.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use telomare_base::{Span, with_stack};
use telomare_term::SiteOrigin;
use telomare_term::indexed::{Indexed, Parameter, Term, TermId};

use crate::fault::{Fault, Stage};
use crate::hash::Hasher;
use crate::index::plain_term;
use crate::limits;
use crate::named::{Named, NamedExpr, NamedId, Rank};
use crate::names::{Names, Scope, Symbol, dedup_from};
use crate::nesting::{Nesting, Purpose};
use crate::plain::Plain;

/// What each variable of a named term stands for when it is checked.
pub struct Resolution {
    pub faults: Vec<Fault>,
    /// By node, for a variable; none when nothing binds it.
    targets: Vec<Option<Referent>>,
    /// By binding: the lambda parameters that its inlined term uses, as a range of `parameters`.
    free: Vec<Range<usize>>,
    parameters: Vec<Symbol>,
    work: usize,
}

#[derive(Clone, Copy)]
enum Referent {
    Parameter,
    Binding(usize),
}

impl Resolution {
    pub fn new(named: &Named, names: &Names) -> Self {
        let mut nesting = Nesting::new(named, names, Purpose::Checking);
        let resolution = Self {
            faults: std::mem::take(&mut nesting.faults),
            targets: vec![None; named.nodes.len()],
            free: vec![0..0; named.bindings.len()],
            parameters: Vec::new(),
            work: 0,
        };
        let mut resolver =
            NameFinder { named, nesting: &nesting, scope: Scope::new(names), free: Vec::new(), resolution };
        resolver.term(named.root());
        resolver.resolution
    }

    /// Whether `free` was given up, so that nothing can be inlined.
    fn is_cut_short(&self) -> bool {
        self.work > 10 * limits::TERMS
    }

    fn free(&self, binding: usize) -> &[Symbol] {
        &self.parameters[self.free[binding].clone()]
    }
}

struct NameFinder<'a> {
    named: &'a Named,
    nesting: &'a Nesting,
    scope: Scope<Referent>,
    /// Walking a term appends the parameters that it uses once it is inlined.
    free: Vec<Symbol>,
    resolution: Resolution,
}

impl NameFinder<'_> {
    fn term(&mut self, id: NamedId) {
        let (node, start) = (&self.named[id], self.free.len());
        with_stack(|| match &node.expr {
            NamedExpr::Plain(plain) => {
                plain.map(|child| self.term(child));
            }
            &NamedExpr::Var(name) => {
                self.resolution.targets[id.index()] = self.scope.get(name);
                match self.scope.get(name) {
                    Some(Referent::Parameter) => self.free.push(name),
                    Some(Referent::Binding(binding)) => {
                        self.resolution.work += self.resolution.free(binding).len();
                        if !self.resolution.is_cut_short() {
                            self.free.extend(self.resolution.free(binding));
                        }
                    }
                    None => self
                        .resolution
                        .faults
                        .extend(node.span.map(|span| Fault::Unbound(Stage::Resolve, name, span))),
                }
            }
            &NamedExpr::Lambda(parameter, body) => {
                self.scope.bind(parameter, Referent::Parameter);
                self.term(body);
                self.scope.unbind(1);
                dedup_from(&mut self.free, start, |name| name != parameter);
            }
            NamedExpr::Let(block) => {
                for index in self.nesting.bindings(block) {
                    let binding = self.named.bindings[index];
                    self.term(binding.value);
                    dedup_from(&mut self.free, start, |_| true);
                    let first = self.resolution.parameters.len();
                    self.resolution.parameters.extend(self.free.drain(start..));
                    self.resolution.free[index] = first..self.resolution.parameters.len();
                    self.scope.bind(binding.name, Referent::Binding(index));
                }
                self.term(block.body);
                self.scope.unbind(block.bindings.len());
            }
            &NamedExpr::Main(_, term) => self.term(term),
        });
    }
}

/// Inlined terms that share their parts.
#[derive(Default)]
pub struct Inlined {
    pub indexed: Indexed,
    /// By term: the rank of the root of its encoding.
    pub ranks: Vec<Rank>,
    /// By term: whether it holds an error.
    pub is_faulty: Vec<bool>,
    /// Whether a limit turned some terms into errors.
    pub is_cut_short: bool,
}

pub struct Inliner<'a> {
    pub inlined: Inlined,
    named: &'a Named,
    resolution: &'a Resolution,
    /// The depth of each parameter's lambda. As in the compiler, inlining does not rename, so a
    /// lambda around a mention captures the variables of the term that is put there.
    scope: Scope<u32>,
    depth: u32,
    shared: FxHashMap<(usize, SmallVec<[u32; 4]>), TermId>,
    hasher: Hasher,
    work: usize,
}

impl<'a> Inliner<'a> {
    pub fn new(named: &'a Named, names: &Names, resolution: &'a Resolution) -> Self {
        let (inlined, shared, hasher) = Default::default();
        Self { inlined, named, resolution, scope: Scope::new(names), depth: 0, shared, hasher, work: 0 }
    }

    fn binding(&mut self, binding: usize) -> TermId {
        let key = (
            binding,
            self.resolution.free(binding).iter().map(|&name| self.index(name)).collect::<SmallVec<_>>(),
        );
        self.work += key.1.len() / 8;
        if let Some(&term) = self.shared.get(&key) {
            return term;
        }
        let term = self.term(self.named.bindings[binding].value);
        self.shared.insert(key, term);
        term
    }

    pub fn term(&mut self, id: NamedId) -> TermId {
        let node = &self.named[id];
        let (span, rank) = (node.span, node.rank);
        self.work += 1;
        self.inlined.is_cut_short |= self.work > limits::TERMS || self.resolution.is_cut_short();
        if self.inlined.is_cut_short {
            return self.push(Term::Error, span, rank, true);
        }
        with_stack(|| match &node.expr {
            &NamedExpr::Plain(plain) => self.plain(plain, span, rank),
            &NamedExpr::Var(name) => match self.resolution.targets[id.index()] {
                Some(Referent::Parameter) => {
                    self.push(Term::Var(self.index(name)), span, Rank::VARIABLE, false)
                }
                Some(Referent::Binding(binding)) => self.binding(binding),
                None => self.push(Term::Error, span, rank, true),
            },
            &NamedExpr::Lambda(parameter, body) => {
                self.scope.bind(parameter, self.depth);
                self.depth += 1;
                let body = self.term(body);
                self.depth -= 1;
                self.scope.unbind(1);
                let lambda = Term::Lambda { parameter: Parameter::Hidden, closed: false, body };
                self.push(lambda, span, rank, self.inlined.is_faulty[body.index()])
            }
            NamedExpr::Let(block) => self.term(block.body),
            &NamedExpr::Main(_, term) => self.term(term),
        })
    }

    fn plain(&mut self, plain: Plain<NamedId>, span: Option<Span>, rank: Rank) -> TermId {
        self.work += plain.extra_weight();
        let mut is_faulty = false;
        let plain = plain.map(|child| {
            let child = self.term(child);
            is_faulty |= self.inlined.is_faulty[child.index()];
            child
        });
        let term = match plain {
            Plain::Trace(value) => Term::Trace(self.unshare_root(value)),
            _ => plain_term(plain, &self.inlined.indexed, &mut self.hasher),
        };
        self.inlined.is_cut_short |= self.hasher.is_exhausted();
        is_faulty |= term == Term::Error;
        let term = self.push(term, span, rank, is_faulty);
        match (plain, span) {
            (Plain::Triple(..), Some(triple)) => {
                let site = self.push(
                    Term::Site(SiteOrigin { mention: None, triple, owner: None }),
                    span,
                    rank,
                    false,
                );
                self.push(Term::App { function: term, argument: site }, span, rank, is_faulty)
            }
            _ => term,
        }
    }

    /// A trace gives its own rank to its operand's root, which other uses of the operand must not see.
    fn unshare_root(&mut self, id: TermId) -> TermId {
        self.work += 1;
        let root = match self.inlined.indexed[id].clone() {
            Term::Trace(value) => Term::Trace(with_stack(|| self.unshare_root(value))),
            root => root,
        };
        let Inlined { indexed, ranks, is_faulty, .. } = &self.inlined;
        self.push(root, indexed.spans[id.index()], ranks[id.index()], is_faulty[id.index()])
    }

    fn index(&self, parameter: Symbol) -> u32 {
        self.depth - self.scope.get(parameter).expect("a term is inlined inside the lambdas around it") - 1
    }

    fn push(&mut self, term: Term, span: Option<Span>, rank: Rank, is_faulty: bool) -> TermId {
        self.inlined.ranks.push(rank);
        self.inlined.is_faulty.push(is_faulty);
        self.inlined.indexed.push(term, span)
    }
}
