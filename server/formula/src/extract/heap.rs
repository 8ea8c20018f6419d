//! Symbolic values, and the cells that they keep alive.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use telomare_base::id;
use telomare_term::environment::EnvironmentId;
use telomare_term::indexed::TermId;

use super::Input;
use super::tower::Tower;
use crate::equations::{Cost, Fork, Guard, Item, Resource, SharedRoutine, SiteUse};
use crate::path::{Path, Side};
use crate::stop::Reason;

id! {
    /// A symbolic value. Ids rise with time, so a comparison tells whether a value is new.
    pub(crate) NodeId
}

pub(crate) type Nodes = SmallVec<[NodeId; 4]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Symbolic {
    Number(u32),
    /// Some number up to 255.
    Byte,
    /// A pair that is written out in full at this term.
    Literal(TermId),
    Pair(NodeId, NodeId),
    /// A projection that cannot be carried out. Each one exists once, so equal parts have equal ids.
    Part(NodeId, Side),
    /// The result of an `if` whose condition is not known.
    Choice {
        condition: NodeId,
        then: NodeId,
        otherwise: NodeId,
    },
    /// The result of a check that always fails. It has no cost beyond that of the check.
    Aborted,
    /// An argument of the definition that is taken to be data, or a parameter from further out.
    Input(Input),
    /// An argument of a loop in any one round.
    Variable {
        first: NodeId,
    },
    /// What the call with this index gives back.
    Result(u32),
    /// What a function argument gives back.
    CallResult,
    Function(Function),
    /// A site, unless it is one that the definition's caller supplies.
    Site(Option<TermId>),
    /// A cell of an environment.
    Frame,
    /// A binding that could not be evaluated.
    Opaque(Reason),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Function {
    Closure {
        lambda: TermId,
        env: Env,
    },
    /// A triple that waits for its site. Its environment holds the last, step and test functions.
    Triple {
        term: TermId,
        env: Env,
    },
    Tower(Tower),
    /// What a loop has built, by its place in the interpreter's table.
    Built(u32),
    /// The recursive call, inside the one round that stands for all those of a loop.
    Recur {
        owner: NodeId,
        arity: u32,
    },
    Numeral(Times),
    /// A numeral that has its function and waits for a start.
    Repeat {
        times: Times,
        function: NodeId,
    },
    /// The result of repeating `wrapper` on the function `innermost`.
    Wrapped {
        times: Times,
        wrapper: NodeId,
        innermost: NodeId,
    },
    /// The definition's argument with this index.
    Argument(u32),
}

/// The count of a Church numeral.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Times {
    Constant(u32),
    Argument(u32),
}

/// An environment: its bindings, and the value that keeps them alive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Env {
    pub(crate) scope: EnvironmentId,
    pub(crate) frame: NodeId,
}

/// Which ways a branch on a value can go. An aborted value takes neither.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Truth {
    pub(crate) zero: bool,
    pub(crate) pair: bool,
}

/// A call of a loop, or a recursive call inside one.
pub(crate) struct LoopCall {
    /// None for a recursive call.
    pub(crate) callee: Option<SharedRoutine>,
    pub(crate) arguments: Nodes,
    pub(crate) guard: Option<u32>,
    pub(crate) site: Option<SiteUse>,
}

struct Node {
    value: Symbolic,
    truth: Truth,
    /// Whether it is data that is known in full.
    constant: bool,
    /// Whether it is taken to hold no function.
    is_data: bool,
    is_function: bool,
    /// The cells that it stands for, beyond those of the nodes that it holds.
    weight: Cost<NodeId>,
    holds: Nodes,
    /// The last traversal that met it.
    seen: u32,
}

#[derive(Default)]
pub(crate) struct Heap {
    nodes: Vec<Node>,
    parts: FxHashMap<(NodeId, Side), NodeId>,
    pub(crate) calls: Vec<LoopCall>,
    pub(crate) forks: Vec<Fork<NodeId>>,
    pub(crate) guards: Vec<Guard<NodeId>>,
    traversals: u32,
    stack: Vec<NodeId>,
    /// Nodes visited since the interpreter last charged for them.
    pub(crate) visits: u64,
}

impl Heap {
    /// The id that the next node will have.
    pub(crate) fn now(&self) -> NodeId {
        NodeId::new(self.nodes.len())
    }

    pub(crate) fn add(
        &mut self,
        value: Symbolic,
        weight: impl Into<Cost<NodeId>>,
        holds: &[NodeId],
    ) -> NodeId {
        let truth = match value {
            Symbolic::Number(number) => Truth { zero: number == 0, pair: number > 0 },
            Symbolic::Literal(_) | Symbolic::Pair(..) => Truth { zero: false, pair: true },
            Symbolic::Aborted => Truth { zero: false, pair: false },
            Symbolic::Choice { then, otherwise, .. } => {
                let (then, otherwise) = (self.truth(then), self.truth(otherwise));
                Truth { zero: then.zero || otherwise.zero, pair: then.pair || otherwise.pair }
            }
            _ => Truth { zero: true, pair: true },
        };
        let constant = match value {
            Symbolic::Pair(left, right) => self.is_constant(left) && self.is_constant(right),
            _ => matches!(value, Symbolic::Number(_) | Symbolic::Literal(_)),
        };
        let is_data = match value {
            Symbolic::Pair(first, second) | Symbolic::Choice { then: first, otherwise: second, .. } => {
                self.is_data(first) && self.is_data(second)
            }
            Symbolic::Part(whole, _) | Symbolic::Variable { first: whole } => self.is_data(whole),
            Symbolic::Function(_)
            | Symbolic::Site(_)
            | Symbolic::Frame
            | Symbolic::Opaque(_)
            | Symbolic::CallResult => false,
            _ => true,
        };
        let is_function = match value {
            Symbolic::Choice { then, otherwise, .. } => self.is_function(then) || self.is_function(otherwise),
            _ => matches!(value, Symbolic::Function(_)),
        };
        self.nodes.push(Node {
            value,
            truth,
            constant,
            is_data,
            is_function,
            weight: weight.into(),
            holds: Nodes::from_slice(holds),
            seen: 0,
        });
        NodeId::new(self.nodes.len() - 1)
    }

    /// The result of a call. It weighs what the call keeps.
    pub(crate) fn add_call(&mut self, call: LoopCall, holds: &[NodeId]) -> NodeId {
        self.calls.push(call);
        let kept = Cost::of(Item::Call(self.now(), Resource::Kept), 1);
        self.add(Symbolic::Result(self.calls.len() as u32 - 1), kept, holds)
    }

    pub(crate) fn call_of(&self, node: NodeId) -> Option<&LoopCall> {
        if let Symbolic::Result(call) = self[node] { Some(&self.calls[call as usize]) } else { None }
    }

    /// The cost of whichever arm the condition takes.
    pub(crate) fn either(&mut self, mut fork: Fork<NodeId>) -> Cost<NodeId> {
        if fork.then == fork.otherwise || fork.then.items == fork.otherwise.items && fork.failure.is_none() {
            fork.then.constant = fork.then.constant.max(fork.otherwise.constant);
            return fork.then;
        }
        self.forks.push(fork);
        Cost::of(Item::Fork(self.forks.len() as u32 - 1), 1)
    }

    pub(crate) fn also_hold(&mut self, holder: NodeId, held: NodeId) {
        self.nodes[holder.index()].holds.push(held);
    }

    pub(crate) fn truth(&self, node: NodeId) -> Truth {
        self.nodes[node.index()].truth
    }

    /// For a new result of a call, whose routine shows which ways a branch on it can go.
    pub(crate) fn narrow(&mut self, result: NodeId, truth: Truth) {
        self.nodes[result.index()].truth = truth;
    }

    pub(crate) fn is_data(&self, node: NodeId) -> bool {
        self.nodes[node.index()].is_data
    }

    /// Whether some arm of it is known to be a function.
    pub(crate) fn is_function(&self, node: NodeId) -> bool {
        self.nodes[node.index()].is_function
    }

    pub(crate) fn is_constant(&self, node: NodeId) -> bool {
        self.nodes[node.index()].constant
    }

    pub(crate) fn holds(&self, node: NodeId) -> &[NodeId] {
        &self.nodes[node.index()].holds
    }

    /// The node for a part that has no node of its own. It keeps the whole alive.
    pub(crate) fn part(&mut self, whole: NodeId, step: Side, value: Symbolic) -> NodeId {
        if let Some(part) = self.parts.get(&(whole, step)) {
            return *part;
        }
        let node = &self.nodes[whole.index()];
        // Skipping a whole that is itself only a part keeps long chains cheap to traverse.
        let keeper = match (node.value, &node.holds[..]) {
            (Symbolic::Part(..) | Symbolic::Number(_) | Symbolic::Literal(_), [keeper]) => *keeper,
            _ => whole,
        };
        let part = self.add(value, 0, &[keeper]);
        self.parts.insert((whole, step), part);
        part
    }

    /// The value that a chain of projections starts from, with their path unless that is too long.
    pub(crate) fn root(&self, mut node: NodeId) -> (NodeId, Option<Path>) {
        let mut path = Some(Path::EMPTY);
        while let Symbolic::Part(whole, step) = self[node] {
            path = path.and_then(|path| Path::from(step).then(path));
            node = whole;
        }
        (node, path)
    }

    /// The cells, made at `since` or later, that these values keep alive.
    pub(crate) fn kept(&mut self, roots: &[NodeId], since: NodeId) -> Cost<NodeId> {
        self.traverse(roots, since, |_| ())
    }

    /// The same, with the older values that they hold.
    pub(crate) fn kept_and_held(&mut self, roots: &[NodeId], since: NodeId) -> (Cost<NodeId>, Nodes) {
        let mut held = Nodes::new();
        (self.traverse(roots, since, |node| held.push(node)), held)
    }

    fn traverse(&mut self, roots: &[NodeId], since: NodeId, mut older: impl FnMut(NodeId)) -> Cost<NodeId> {
        self.traversals += 1;
        let mut total = Cost::default();
        self.stack.extend(roots);
        while let Some(id) = self.stack.pop() {
            self.visits += 1;
            let node = &mut self.nodes[id.index()];
            if std::mem::replace(&mut node.seen, self.traversals) == self.traversals {
                continue;
            }
            if id < since {
                older(id);
            } else {
                total += &node.weight;
                self.stack.extend(&node.holds);
            }
        }
        total
    }
}

impl std::ops::Index<NodeId> for Heap {
    type Output = Symbolic;

    fn index(&self, id: NodeId) -> &Symbolic {
        &self.nodes[id.index()].value
    }
}
