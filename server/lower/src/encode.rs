//! Encodes an indexed term as a core term, node for node as the compiler does.

use rustc_hash::FxHashMap;
use telomare_base::{Span, with_stack};
use telomare_term::DefinitionId;
use telomare_term::core::{Core, FunctionId, Node, NodeId, Program, SiteId, SourceMap};
use telomare_term::indexed::{Indexed, Term, TermId};

use crate::index::Indexing;

/// Encodes the term that runs. It must hold no error.
pub fn encode(indexing: &Indexing) -> Program {
    let mut encoder = Encoder { main: indexing.main, ..Encoder::new(&indexing.indexed) };
    encoder.term(indexing.indexed.root());
    encoder.program
}

/// Visits terms in the order that numbers the sites: an argument before its function, and a
/// binding's right side before the rest. A term that is shared is encoded once.
pub struct Encoder<'a> {
    pub program: Program,
    /// By term: the root of its encoding.
    pub encoded: Vec<Option<NodeId>>,
    indexed: &'a Indexed,
    main: Option<TermId>,
    functions: FxHashMap<DefinitionId, FunctionId>,
    span: Option<Span>,
    owner: Option<DefinitionId>,
}

/// Builds core nodes from the compiler's notation, with parentheses around every operand.
/// A Rust expression in braces gives a node that is already built.
macro_rules! core_term {
    ($encoder:ident, { $node:expr }) => { $node };
    ($encoder:ident, ($($inner:tt)+)) => { core_term!($encoder, $($inner)+) };
    ($encoder:ident, Z) => { $encoder.push(Node::Number(0)) };
    ($encoder:ident, E) => { $encoder.push(Node::Env) };
    ($encoder:ident, A) => { $encoder.push(Node::Abort) };
    ($encoder:ident, var $index:literal) => { $encoder.push(Node::Var($index)) };
    ($encoder:ident, open $body:tt) => { core_term!($encoder, P (D $body) E) };
    ($encoder:ident, closed $body:tt) => { core_term!($encoder, P (D $body) Z) };
    ($encoder:ident, P $left:tt $right:tt) => {{
        let node = Node::Pair(core_term!($encoder, $left), core_term!($encoder, $right));
        $encoder.push(node)
    }};
    ($encoder:ident, app $function:tt $argument:tt) => {{
        let argument = core_term!($encoder, $argument);
        let node = Node::App { function: core_term!($encoder, $function), argument };
        $encoder.push(node)
    }};
    ($encoder:ident, if $condition:tt $then:tt $otherwise:tt) => {{
        let (condition, then) = (core_term!($encoder, $condition), core_term!($encoder, $then));
        let otherwise = core_term!($encoder, $otherwise);
        $encoder.push(Node::If { condition, then, otherwise })
    }};
    ($encoder:ident, $letter:ident $($operand:tt)+) => {{
        let operand = core_term!($encoder, $($operand)+);
        $encoder.push(core_term!(@$letter)(operand))
    }};
    (@L) => { Node::Left };
    (@R) => { Node::Right };
    (@S) => { Node::Call };
    (@D) => { Node::Code };
}

impl<'a> Encoder<'a> {
    pub fn new(indexed: &'a Indexed) -> Self {
        Self {
            program: Program { core: Core::default(), source: SourceMap::default() },
            encoded: vec![None; indexed.terms.len()],
            indexed,
            main: None,
            functions: FxHashMap::default(),
            span: None,
            owner: None,
        }
    }

    pub fn term(&mut self, id: TermId) -> NodeId {
        if let Some(node) = self.encoded[id.index()] {
            return node;
        }
        let outer = std::mem::replace(&mut self.span, self.indexed.spans[id.index()]);
        let node = with_stack(|| self.node(id));
        self.span = outer;
        *self.encoded[id.index()].insert(node)
    }

    fn node(&mut self, id: TermId) -> NodeId {
        match self.indexed[id] {
            Term::Number(number) => self.push(Node::Number(number)),
            Term::Var(index) => self.push(Node::Var(index)),
            Term::Pair(left, right) => core_term!(self, P {self.term(left)} {self.term(right)}),
            Term::Lambda { closed, body, .. } => self.lambda(closed, body),
            Term::App { function, argument } => {
                core_term!(self, app {self.term(function)} {self.term(argument)})
            }
            Term::Let { definition, value, .. } if self.main == Some(id) => self.value(definition, value),
            Term::Let { definition, closed, value, body } => {
                core_term!(self, app {self.lambda(closed, body)} {self.value(definition, value)})
            }
            Term::If { condition, then, otherwise } => {
                core_term!(self, if {self.term(condition)} {self.term(then)} {self.term(otherwise)})
            }
            Term::Left(pair) => core_term!(self, L {self.term(pair)}),
            Term::Right(pair) => core_term!(self, R {self.term(pair)}),
            Term::Trace(value) => self.term(value),
            Term::Check { validator, value } => {
                let check = Node::Check { validator: self.term(validator), value: self.term(value) };
                self.push(check)
            }
            Term::Church(number) => {
                core_term!(self, app {self.repeat()} (closed (L R R R {self.push(Node::Iterate(number))})))
            }
            Term::Triple { test, step, last } => core_term!(self,
                P (D app (app (app {self.repeat()} (L L E)) {self.layer()}) (P (R L E) E))
                  (P {self.term(last)} (P {self.term(step)}
                    (P (P (D app (var 1) (var 0)) (P {self.term(test)} Z)) Z)))
            ),
            Term::Site(origin) => {
                let site = SiteId::new(self.program.core.site_count);
                self.program.core.site_count += 1;
                self.program.source.sites.push(origin);
                core_term!(self,
                    P (closed (L R R R {self.push(Node::Unsized(site))}))
                      (D S P (S P A (P Z {self.push(Node::Number(site.0))})) (app (var 1) (var 0)))
                )
            }
            Term::Hash(bytes) => {
                let bytes = bytes.map(|byte| self.push(Node::Number(byte.into())));
                let end = core_term!(self, Z);
                bytes.into_iter().rfold(end, |tail, byte| self.push(Node::Pair(byte, tail)))
            }
            Term::Error => unreachable!("a faulty term is never encoded"),
        }
    }

    fn lambda(&mut self, closed: bool, body: TermId) -> NodeId {
        if closed {
            core_term!(self, closed {self.term(body)})
        } else {
            core_term!(self, open {self.term(body)})
        }
    }

    fn value(&mut self, definition: Option<DefinitionId>, value: TermId) -> NodeId {
        let Some(definition) = definition else { return self.term(value) };
        let function = *self.functions.entry(definition).or_insert_with(|| {
            self.program.source.functions.push(definition);
            self.program.core.function_count += 1;
            FunctionId::new(self.program.core.function_count - 1)
        });
        let outer = self.owner.replace(definition);
        let value = self.term(value);
        let define = self.push(Node::Define(function, value));
        self.owner = outer;
        define
    }

    /// The function that applies a function as often as a tower of calls says.
    fn repeat(&mut self) -> NodeId {
        core_term!(self, closed (open (open (
            S P (L L R R E) (P {self.next()} (P {self.next()} (P (L L R E) (P (L E) (R L R E)))))
        ))))
    }

    fn next(&mut self) -> NodeId {
        core_term!(self, D P (L E) (P (L E) (P (L R E) (P (S R E) (R R R E)))))
    }

    /// One unrolling of a triple: the test, then the step or the last part.
    fn layer(&mut self) -> NodeId {
        core_term!(self,
            P (D open (if (app (var 4) (var 0))
                          (app (app (var 3) (var 1)) (var 0))
                          (app (var 2) (var 0))))
              (R E)
        )
    }

    fn push(&mut self, node: Node) -> NodeId {
        self.program.source.spans.push(self.span);
        self.program.source.owners.push(self.owner);
        self.program.core.push(node)
    }
}
