//! The program as the walk reads it: lambdas with their captured variables, in place of the core
//! term's code and environments.

mod forms;
mod partition;
mod read;

use telomare_base::id;
use telomare_term::core::{Core, FunctionId, NodeId, SiteId};
use telomare_term::{Item, Step};

id! {
    pub(crate) ExprId
}
id! {
    pub(crate) LambdaId
}
id! {
    pub(crate) LiteralId
}

id! {
    pub(crate) PartitionId
}

/// A program that is ready to be walked, under any caps.
#[derive(Debug)]
pub struct Code {
    pub(crate) exprs: Vec<Expr>,
    pub(crate) lambdas: Vec<Lambda>,
    pub(crate) literals: Vec<Literal>,
    pub(crate) partitions: Vec<Partition>,
    pub(crate) root: ExprId,
    /// One level of any recursion. Its frame is the triple's parts, the next level and the argument.
    pub(crate) level: ExprId,
    /// By function: the applications that make one call.
    pub(crate) arities: Vec<u32>,
    pub(crate) site_count: usize,
    /// Whether some recursion calls itself twice in one round, on parts that only totals can relate.
    pub(crate) divides: bool,
    /// The largest Church numeral. Refinements count with those, so no valid list is longer.
    pub(crate) largest_numeral: u32,
}

/// The places of a triple's parts among the slots of its closures.
pub(crate) const TEST: usize = 0;
pub(crate) const STEP: usize = 1;
pub(crate) const LAST: usize = 2;
/// In the frame of a level, the level below follows them.
pub(crate) const NEXT: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Expr {
    Literal(LiteralId),
    Variable {
        variable: Variable,
        steps: u32,
    },
    /// `(n, 0)` is how numbers are built, so totals do not count it.
    Pair {
        left: ExprId,
        right: ExprId,
        counted: bool,
    },
    Part(Step, ExprId),
    Lambda(LambdaId),
    App(App),
    Let(Let),
    If {
        condition: ExprId,
        then: ExprId,
        otherwise: ExprId,
        /// Whether an arm reads a variable that the condition reads, and so can gain by narrowing.
        narrows: bool,
    },
    Check(Check),
    /// By [`TEST`], [`STEP`] and [`LAST`].
    Triple([ExprId; 3]),
    Numeral(u32),
    Site(SiteId),
    /// The right side of `main`. Every other definition is a [`Let`].
    Define(FunctionId, ExprId),
}

/// A frame is a closure's captured values, then its argument, then the `let`s that are in scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Variable {
    /// Counted from the frame's start.
    Captured(u32),
    /// Counted from the frame's end.
    Local(u32),
    /// A top-level binding. It has one value for all inputs, so no closure needs to capture it.
    Global(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct App {
    pub function: ExprId,
    pub argument: ExprId,
    /// Whether it is a recursion's call of itself, and the argument follows the one that it tests.
    pub is_carried: bool,
    /// What the function does, if it is the built-in `left` or `right`. Most applications are those.
    pub projection: Option<Step>,
    /// None inside a level.
    pub node: Option<NodeId>,
}

/// A lambda that is applied where it stands. Its body runs in the same frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Let {
    pub definition: Option<FunctionId>,
    pub value: ExprId,
    pub body: ExprId,
    pub binder: Binder,
    pub is_global: bool,
    pub is_read_twice: bool,
    pub partition: Option<PartitionId>,
}

/// Says that a `let`'s value and an earlier one have no more items between them than a list has.
#[derive(Debug)]
pub(crate) struct Partition {
    /// Places in the frame.
    pub earlier: usize,
    pub list: usize,
    /// From that place to the list.
    pub path: Vec<Step>,
}

/// How the machine comes by a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Binder {
    /// It pairs new code with the environment.
    Open,
    /// It pairs new code with a new zero.
    Closed,
    /// It reads the variable with this de Bruijn index.
    Variable(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Check {
    pub node: NodeId,
    pub validator: ExprId,
    pub value: ExprId,
    /// False for `abort`, which checks a literal, and for a check on the typed line.
    pub may_concern_state: bool,
}

#[derive(Debug)]
pub(crate) struct Lambda {
    pub body: ExprId,
    pub binder: Binder,
    /// Where each captured value is in the enclosing frame.
    pub captures: Vec<Variable>,
    /// The places in its frame that the body reads more than once.
    pub read_twice: Vec<usize>,
    /// Those among them that its result is worked out from twice, as both operands of a remainder are.
    pub used_twice: Vec<usize>,
    pub form: Form,
    /// Whether its body only makes a closure, or builds and takes apart pairs, which is quicker to do than to look up.
    pub is_simple: bool,
    pub aliases: Vec<Alias>,
}

/// A lambda inside a step holds some values twice: in a slot of its own, and in the step that the
/// next level holds. What is learnt of one is true of the other.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Alias {
    /// The slot of the next level.
    pub recur: usize,
    pub in_step: usize,
    pub own: usize,
}

/// The few lambdas that the walk has a short cut for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    /// `\x -> x`
    Identity,
    /// `\x -> (x, 0)`
    Successor,
    /// `\x -> left x` or `\x -> right x`
    Part(Step),
    /// `\x -> b`, with the place of `b`.
    Constant(Variable),
    /// `\recur n -> f (recur (left n))`, with the place of `f`.
    CountDown(Variable),
    Other,
}

#[derive(Debug)]
pub(crate) struct Literal {
    /// In prefix order, as it is written: `(0, 0)` is a pair, and counts toward totals as one.
    pub items: Vec<Item>,
    /// Also its steps.
    pub cells: u64,
}

impl Code {
    /// `arities` are by function, and count sites and parameters alike.
    pub fn new(core: &Core, arities: &[u32]) -> Self {
        read::read(core, arities)
    }

    /// How many lambdas stand directly inside one another, from this one on.
    pub(crate) fn parameters(&self, lambda: LambdaId) -> usize {
        let inner = |&outer: &LambdaId| match self[self[outer].body] {
            Expr::Lambda(inner) => Some(inner),
            _ => None,
        };
        std::iter::successors(Some(lambda), inner).count()
    }
}

impl std::ops::Index<ExprId> for Code {
    type Output = Expr;

    fn index(&self, id: ExprId) -> &Expr {
        &self.exprs[id.index()]
    }
}

impl std::ops::Index<LambdaId> for Code {
    type Output = Lambda;

    fn index(&self, id: LambdaId) -> &Lambda {
        &self.lambdas[id.index()]
    }
}
