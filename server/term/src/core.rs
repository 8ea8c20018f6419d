//! The core term: what sizing and the machine run.

use telomare_base::{Span, id};

use crate::{DefinitionId, SiteOrigin};

id! {
    /// A node of a [`Core`].
    pub NodeId
}
id! {
    /// A recursion site, numbered as the compiler numbers it.
    pub SiteId
}
id! {
    /// A definition that the core term holds, numbered in the order of first appearance.
    pub FunctionId
}

/// A program with the way back to its source.
#[derive(Clone, Debug)]
pub struct Program {
    pub core: Core,
    pub source: SourceMap,
}

/// A program's core term: a tree whose children come before their parents, so the root is last.
///
/// It holds no positions. Two equal cores have the same caps and costs, so results are cached by it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Core {
    pub nodes: Vec<Node>,
    pub site_count: usize,
    pub function_count: usize,
}

/// The compiler's core forms, with its commonest encodings kept whole.
///
/// The letters are the compiler's: `Z` zero, `P` pair, `E` environment, `S` call, `D` code, `G`
/// gate, `L` left, `R` right, `A` abort.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    /// `Z` for 0, and `P (n - 1) Z` above it.
    Number(u32),
    Pair(NodeId, NodeId),
    Env,
    /// `L R…R E`, with this many `R`s.
    Var(u32),
    Left(NodeId),
    Right(NodeId),
    /// `S`: applies the left of a pair to its right.
    Call(NodeId),
    /// `S…S E`, with this many `S`s: the heart of a Church numeral.
    Iterate(u32),
    /// `D`. Each node is its own code, even where the bodies are equal.
    Code(NodeId),
    Abort,
    /// `S S P (D P (L R E) (P (L E) (R R E))) (P argument function)`.
    App {
        function: NodeId,
        argument: NodeId,
    },
    /// `S P (S P G condition) (P otherwise then)`.
    If {
        condition: NodeId,
        then: NodeId,
        otherwise: NodeId,
    },
    /// A refinement.
    Check {
        validator: NodeId,
        value: NodeId,
    },
    /// The place that sizing fills with `Iterate(cap + 1)`.
    Unsized(SiteId),
    /// Marks a definition's right side, its site lambdas included. It costs nothing.
    Define(FunctionId, NodeId),
}

/// Where the parts of a [`Core`] come from.
#[derive(Clone, Debug, Default)]
pub struct SourceMap {
    /// By node: the construct that it encodes, or none inside a builtin. The span of a `Check` runs
    /// from its `:` to the end of its validator.
    pub spans: Vec<Option<Span>>,
    /// By node: the innermost definition that holds it.
    pub owners: Vec<Option<DefinitionId>>,
    /// By site.
    pub sites: Vec<SiteOrigin>,
    /// By function.
    pub functions: Vec<DefinitionId>,
}

impl SourceMap {
    pub fn definitions(&self, functions: &[FunctionId]) -> Vec<DefinitionId> {
        functions.iter().map(|function| self.functions[function.index()]).collect()
    }
}

impl Core {
    pub fn root(&self) -> NodeId {
        NodeId::new(self.nodes.len() - 1)
    }

    pub fn push(&mut self, node: Node) -> NodeId {
        self.nodes.push(node);
        self.root()
    }
}

impl std::ops::Index<NodeId> for Core {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()]
    }
}
