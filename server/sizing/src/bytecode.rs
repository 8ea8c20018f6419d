//! The core term as code for a stack machine.

use telomare_base::id;
use telomare_term::Step;
use telomare_term::core::{Core, Node, NodeId, SiteId};

id! {
    /// One `Code` node, other than the lambda of a `let`.
    pub BodyId
}

pub struct Bytecode {
    /// The program starts at 0. A body follows the `Code` or `Closure` that makes it.
    pub ops: Vec<Op>,
    /// By op: the node that it comes from.
    pub nodes: Vec<NodeId>,
    pub bodies: Vec<Body>,
}

pub struct Body {
    pub start: u32,
    pub end: u32,
    /// A body that calls nothing is cheaper to run again than to remember.
    pub makes_calls: bool,
    /// The slots of its closure's environment that it reads, ascending; none if it needs it whole.
    pub captures: Option<Vec<u32>>,
}

/// Each op pops its operands and pushes its result.
#[derive(Clone, Copy, Debug)]
pub enum Op {
    Number(u32),
    Pair,
    Env,
    Var(u32),
    Project(Step),
    Call,
    Iterate(u32),
    Code(BodyId),
    /// The code, paired with what it reads of the environment.
    Closure(BodyId),
    Abort,
    App,
    /// Starts a `let` body: moves a value into the environment, and leaves the old one in its place.
    Bind,
    /// Ends a `let` body: takes the old environment from under the result.
    Unbind,
    /// Starts an else arm, with its end. The condition is on top of the stack.
    Otherwise(u32),
    /// Starts a then arm, with its end. The condition is under the else arm's value.
    Then(u32),
    If,
    Check,
    Unsized(SiteId),
    Return,
}

impl Bytecode {
    pub fn compile(core: &Core) -> Self {
        let capacity = core.nodes.len() + 1;
        let code = Self {
            ops: Vec::with_capacity(capacity),
            nodes: Vec::with_capacity(capacity),
            bodies: Vec::new(),
        };
        let mut compiler = Compiler { core, code, scope: Scope::new(), outer: Vec::new(), arms: Vec::new() };
        let mut work = vec![Work::Emit(Op::Return, core.root()), Work::Compile(core.root())];
        while let Some(item) = work.pop() {
            match item {
                Work::Compile(node) => compiler.compile(node, &mut work),
                Work::Emit(op, node) => compiler.emit(op, node),
                Work::EndArm => compiler.end_arm(),
                Work::EndBody(body) => compiler.end_body(body),
            }
        }
        compiler.code
    }
}

#[derive(Clone, Copy)]
enum Work {
    Compile(NodeId),
    Emit(Op, NodeId),
    EndArm,
    EndBody(BodyId),
}

struct Compiler<'a> {
    core: &'a Core,
    code: Bytecode,
    scope: Scope,
    outer: Vec<Scope>,
    /// The ops that started the unfinished arms.
    arms: Vec<usize>,
}

/// What is known so far of an unfinished body.
struct Scope {
    /// The slots in front of the closure's environment: the argument, and each open `let`.
    locals: u32,
    makes_calls: bool,
    captures: Option<Vec<u32>>,
}

impl Compiler<'_> {
    fn compile(&mut self, id: NodeId, work: &mut Vec<Work>) {
        use Work::{Compile, EndArm};
        let emit = |op| Work::Emit(op, id);
        let mut next = |items: &[Work]| work.extend(items.iter().rev());
        if let Some(body) = self.open_lambda(id) {
            return next(&self.start_body(Op::Closure, id, body));
        }
        match self.core[id] {
            Node::Number(number) => self.emit(Op::Number(number), id),
            Node::Env => self.emit(Op::Env, id),
            Node::Var(slot) => self.emit(Op::Var(slot), id),
            Node::Iterate(count) => self.emit(Op::Iterate(count), id),
            Node::Abort => self.emit(Op::Abort, id),
            Node::Unsized(site) => self.emit(Op::Unsized(site), id),
            Node::Define(_, value) => next(&[Compile(value)]),
            Node::Code(body) => next(&self.start_body(Op::Code, id, body)),
            Node::Pair(left, right) => next(&[Compile(left), Compile(right), emit(Op::Pair)]),
            Node::Left(pair) => next(&[Compile(pair), emit(Op::Project(Step::Left))]),
            Node::Right(pair) => next(&[Compile(pair), emit(Op::Project(Step::Right))]),
            Node::Call(pair) => next(&[Compile(pair), emit(Op::Call)]),
            Node::Check { validator, value } => next(&[Compile(validator), Compile(value), emit(Op::Check)]),
            Node::App { function, argument } => match self.open_lambda(function) {
                Some(body) => next(&[Compile(argument), emit(Op::Bind), Compile(body), emit(Op::Unbind)]),
                None => next(&[Compile(argument), Compile(function), emit(Op::App)]),
            },
            Node::If { condition, then, otherwise } => next(&[
                Compile(condition),
                emit(Op::Otherwise(0)),
                Compile(otherwise),
                EndArm,
                emit(Op::Then(0)),
                Compile(then),
                EndArm,
                emit(Op::If),
            ]),
        }
    }

    /// The body of a lambda that captures the environment.
    fn open_lambda(&self, id: NodeId) -> Option<NodeId> {
        let Node::Pair(code, env) = self.core[id] else { return None };
        let (Node::Code(body), Node::Env) = (self.core[code], self.core[env]) else { return None };
        Some(body)
    }

    fn emit(&mut self, op: Op, node: NodeId) {
        match op {
            Op::Var(slot) => self.scope.read(slot),
            Op::Env | Op::Unsized(_) => self.scope.captures = None,
            Op::Iterate(_) => (self.scope.captures, self.scope.makes_calls) = (None, true),
            Op::App | Op::Call | Op::Check => self.scope.makes_calls = true,
            Op::Bind => self.scope.locals += 1,
            Op::Unbind => self.scope.locals -= 1,
            Op::Otherwise(_) | Op::Then(_) => self.arms.push(self.code.ops.len()),
            _ => {}
        }
        self.code.ops.push(op);
        self.code.nodes.push(node);
    }

    fn end_arm(&mut self) {
        let here = self.code.ops.len() as u32;
        if let Some(Op::Otherwise(end) | Op::Then(end)) =
            self.arms.pop().map(|start| &mut self.code.ops[start])
        {
            *end = here;
        }
    }

    fn start_body(&mut self, op: fn(BodyId) -> Op, lambda: NodeId, body: NodeId) -> [Work; 3] {
        let id = BodyId::new(self.code.bodies.len());
        self.emit(op(id), lambda);
        let start = self.code.ops.len() as u32;
        self.code.bodies.push(Body { start, end: start, makes_calls: false, captures: None });
        self.outer.push(std::mem::replace(&mut self.scope, Scope::new()));
        [Work::Compile(body), Work::Emit(Op::Return, body), Work::EndBody(id)]
    }

    fn end_body(&mut self, id: BodyId) {
        let outer = self.outer.pop().expect("every body starts inside another scope");
        let Scope { makes_calls, mut captures, .. } = std::mem::replace(&mut self.scope, outer);
        if let Some(slots) = &mut captures {
            slots.sort_unstable();
            slots.dedup();
        }
        let body = &mut self.code.bodies[id.index()];
        if let Op::Closure(_) = self.code.ops[body.start as usize - 1] {
            match &captures {
                Some(slots) => slots.iter().for_each(|&slot| self.scope.read(slot)),
                None => self.scope.captures = None,
            }
        }
        *body = Body { start: body.start, end: self.code.ops.len() as u32, makes_calls, captures };
    }
}

impl Scope {
    fn new() -> Self {
        Self { locals: 1, makes_calls: false, captures: Some(Vec::new()) }
    }

    fn read(&mut self, slot: u32) {
        if let (Some(captures), Some(slot)) = (&mut self.captures, slot.checked_sub(self.locals)) {
            captures.push(slot);
        }
    }
}
