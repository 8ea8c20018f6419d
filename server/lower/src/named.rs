//! A whole program as one term with named variables, after builtin calls and `case` are lowered.

use std::ops::Range;

use telomare_base::{Span, id};
use telomare_term::DefinitionId;

use crate::fault::Fault;
use crate::names::Symbol;
use crate::plain::Plain;
use crate::surface::Locus;

id! {
    /// A node of a [`Named`] term.
    pub NamedId
}

/// A tree whose root is the last node.
#[derive(Debug, Default)]
pub struct Named {
    pub nodes: Vec<NamedNode>,
    pub bindings: Vec<NamedBinding>,
    /// The bindings of the program's top-level `let`.
    pub top_level: Range<usize>,
    pub faults: Vec<Fault>,
}

#[derive(Debug)]
pub struct NamedNode {
    pub expr: NamedExpr,
    /// None inside a builtin.
    pub span: Option<Span>,
    pub rank: Rank,
}

#[derive(Debug)]
pub enum NamedExpr {
    Plain(Plain<NamedId>),
    Var(Symbol),
    Lambda(Symbol, NamedId),
    Let(Block),
    /// The term of the `main` that runs. It is the body of the top-level `let`, not a binding.
    Main(Option<DefinitionId>, NamedId),
}

#[derive(Debug)]
pub struct Block {
    pub bindings: Range<usize>,
    pub body: NamedId,
    /// Whether bindings that the body does not need stay all the same.
    pub keeps_unused: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct NamedBinding {
    pub name: Symbol,
    pub value: NamedId,
    pub definition: Option<DefinitionId>,
    pub span: Option<Span>,
}

/// What the compiler's type check orders its variables by: mostly the position of their node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank(u64);

impl Rank {
    pub const ABORT: Self = Self::class(1);
    /// Also the applications that compare a pattern's literals, and that of the last alternative.
    pub const VARIABLE: Self = Self::class(2);
    pub const OTHER: Self = Self::class(3);
    pub const OUTERMOST_ENVIRONMENT: Self = Self::class(4);
    /// The applications that test a pattern's pairs.
    pub const SHAPE: Self = Self::class(5);

    const fn class(class: u64) -> Self {
        Self(class << 60)
    }

    /// Modules are ordered by name.
    pub fn source(module_order: usize, position: Locus) -> Self {
        let offset = u64::from(u32::from(position.offset));
        Self((module_order as u64) << 33 | offset << 1 | u64::from(position.of_application))
    }

    /// Builtins are ordered by name, which their first letters settle.
    pub fn builtin(name: &str) -> Self {
        Self(Self::class(6).0 | name.bytes().next().map_or(0, u64::from))
    }
}

impl Named {
    pub fn root(&self) -> NamedId {
        NamedId::new(self.nodes.len() - 1)
    }
}

impl std::ops::Index<NamedId> for Named {
    type Output = NamedNode;

    fn index(&self, id: NamedId) -> &NamedNode {
        &self.nodes[id.index()]
    }
}
