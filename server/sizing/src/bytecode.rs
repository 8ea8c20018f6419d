//! The core term as code for a stack evaluator.

use telomare_base::id;
use telomare_term::Step;
use telomare_term::core::{Core, Node, NodeId, SiteId};

id! {
    /// One `Code` node, other than the lambda of a `let`.
    pub BodyId
}

pub struct Bytecode {
    /// The program starts at 0. A body follows the `Code` or `Closure` that makes it.
    pub ops: Vec<Instruction>,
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
pub enum Instruction {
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
        let mut assembler =
            Assembler { core, code, scope: OpenBody::new(), outer: Vec::new(), arms: Vec::new() };
        let mut work = vec![Todo::Emit(Instruction::Return, core.root()), Todo::Compile(core.root())];
        while let Some(item) = work.pop() {
            match item {
                Todo::Compile(node) => assembler.compile(node, &mut work),
                Todo::Emit(op, node) => assembler.emit(op, node),
                Todo::EndArm => assembler.end_arm(),
                Todo::EndBody(body) => assembler.end_body(body),
            }
        }
        assembler.code
    }
}

#[derive(Clone, Copy)]
enum Todo {
    Compile(NodeId),
    Emit(Instruction, NodeId),
    EndArm,
    EndBody(BodyId),
}

struct Assembler<'a> {
    core: &'a Core,
    code: Bytecode,
    scope: OpenBody,
    outer: Vec<OpenBody>,
    /// The ops that started the unfinished arms.
    arms: Vec<usize>,
}

/// What is known so far of an unfinished body.
struct OpenBody {
    /// The slots in front of the closure's environment: the argument, and each open `let`.
    locals: u32,
    makes_calls: bool,
    captures: Option<Vec<u32>>,
}

impl Assembler<'_> {
    fn compile(&mut self, id: NodeId, work: &mut Vec<Todo>) {
        use Todo::{Compile, EndArm};
        let emit = |op| Todo::Emit(op, id);
        let mut next = |items: &[Todo]| work.extend(items.iter().rev());
        if let Some(body) = self.open_lambda(id) {
            return next(&self.start_body(Instruction::Closure, id, body));
        }
        match self.core[id] {
            Node::Number(number) => self.emit(Instruction::Number(number), id),
            Node::Env => self.emit(Instruction::Env, id),
            Node::Var(slot) => self.emit(Instruction::Var(slot), id),
            Node::Iterate(count) => self.emit(Instruction::Iterate(count), id),
            Node::Abort => self.emit(Instruction::Abort, id),
            Node::Unsized(site) => self.emit(Instruction::Unsized(site), id),
            Node::Define(_, value) => next(&[Compile(value)]),
            Node::Code(body) => next(&self.start_body(Instruction::Code, id, body)),
            Node::Pair(left, right) => next(&[Compile(left), Compile(right), emit(Instruction::Pair)]),
            Node::Left(pair) => next(&[Compile(pair), emit(Instruction::Project(Step::Left))]),
            Node::Right(pair) => next(&[Compile(pair), emit(Instruction::Project(Step::Right))]),
            Node::Call(pair) => next(&[Compile(pair), emit(Instruction::Call)]),
            Node::Check { validator, value } => {
                next(&[Compile(validator), Compile(value), emit(Instruction::Check)])
            }
            Node::App { function, argument } => match self.open_lambda(function) {
                Some(body) => next(&[
                    Compile(argument),
                    emit(Instruction::Bind),
                    Compile(body),
                    emit(Instruction::Unbind),
                ]),
                None => next(&[Compile(argument), Compile(function), emit(Instruction::App)]),
            },
            Node::If { condition, then, otherwise } => next(&[
                Compile(condition),
                emit(Instruction::Otherwise(0)),
                Compile(otherwise),
                EndArm,
                emit(Instruction::Then(0)),
                Compile(then),
                EndArm,
                emit(Instruction::If),
            ]),
        }
    }

    /// The body of a lambda that captures the environment.
    fn open_lambda(&self, id: NodeId) -> Option<NodeId> {
        let Node::Pair(code, env) = self.core[id] else { return None };
        let (Node::Code(body), Node::Env) = (self.core[code], self.core[env]) else { return None };
        Some(body)
    }

    fn emit(&mut self, op: Instruction, node: NodeId) {
        match op {
            Instruction::Var(slot) => self.scope.read(slot),
            Instruction::Env | Instruction::Unsized(_) => self.scope.captures = None,
            Instruction::Iterate(_) => (self.scope.captures, self.scope.makes_calls) = (None, true),
            Instruction::App | Instruction::Call | Instruction::Check => self.scope.makes_calls = true,
            Instruction::Bind => self.scope.locals += 1,
            Instruction::Unbind => self.scope.locals -= 1,
            Instruction::Otherwise(_) | Instruction::Then(_) => self.arms.push(self.code.ops.len()),
            _ => {}
        }
        self.code.ops.push(op);
        self.code.nodes.push(node);
    }

    fn end_arm(&mut self) {
        let here = self.code.ops.len() as u32;
        if let Some(Instruction::Otherwise(end) | Instruction::Then(end)) =
            self.arms.pop().map(|start| &mut self.code.ops[start])
        {
            *end = here;
        }
    }

    fn start_body(&mut self, op: fn(BodyId) -> Instruction, lambda: NodeId, body: NodeId) -> [Todo; 3] {
        let id = BodyId::new(self.code.bodies.len());
        self.emit(op(id), lambda);
        let start = self.code.ops.len() as u32;
        self.code.bodies.push(Body { start, end: start, makes_calls: false, captures: None });
        self.outer.push(std::mem::replace(&mut self.scope, OpenBody::new()));
        [Todo::Compile(body), Todo::Emit(Instruction::Return, body), Todo::EndBody(id)]
    }

    fn end_body(&mut self, id: BodyId) {
        let outer = self.outer.pop().expect("every body starts inside another scope");
        let OpenBody { makes_calls, mut captures, .. } = std::mem::replace(&mut self.scope, outer);
        if let Some(slots) = &mut captures {
            slots.sort_unstable();
            slots.dedup();
        }
        let body = &mut self.code.bodies[id.index()];
        if let Instruction::Closure(_) = self.code.ops[body.start as usize - 1] {
            match &captures {
                Some(slots) => slots.iter().for_each(|&slot| self.scope.read(slot)),
                None => self.scope.captures = None,
            }
        }
        *body = Body { start: body.start, end: self.code.ops.len() as u32, makes_calls, captures };
    }
}

impl OpenBody {
    fn new() -> Self {
        Self { locals: 1, makes_calls: false, captures: Some(Vec::new()) }
    }

    fn read(&mut self, slot: u32) {
        if let (Some(captures), Some(slot)) = (&mut self.captures, slot.checked_sub(self.locals)) {
            captures.push(slot);
        }
    }
}
