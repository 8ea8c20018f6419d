//! Reads the source's constructs back out of a core term. Only lowering writes code nodes, so each
//! of its encodings can be told from the others by its first few nodes.

use telomare_base::with_stack;
use telomare_term::core::{Core, FunctionId, Node, NodeId};
use telomare_term::costs::variable_steps;
use telomare_term::turn::LINE;
use telomare_term::{Data, Item, Step};

use super::{
    Alias, App, Binder, Check, Code, Expr, ExprId, Form, LAST, Lambda, LambdaId, Let, Literal, LiteralId,
    NEXT, PartitionId, STEP, TEST, Variable, partition,
};

pub(super) fn read(core: &Core, arities: &[u32]) -> Code {
    let code = Code {
        exprs: Vec::new(),
        lambdas: Vec::new(),
        literals: Vec::new(),
        partitions: Vec::new(),
        root: ExprId(0),
        level: ExprId(0),
        arities: arities.to_vec(),
        site_count: core.site_count,
        divides: false,
        largest_numeral: 0,
    };
    let mut is_literal = Vec::with_capacity(core.nodes.len());
    for node in &core.nodes {
        is_literal.push(match *node {
            Node::Pair(left, right) => is_literal[left.index()] && is_literal[right.index()],
            _ => matches!(node, Node::Number(_)),
        });
    }
    let frames = vec![Frame::default()];
    let mut reader = Reader {
        core,
        is_literal,
        code,
        bindings: Vec::new(),
        frames,
        globals: Vec::new(),
        captured: Vec::new(),
        reads: 0,
    };
    reader.code.root = reader.top_level(core.root());
    reader.code.level = reader.level();
    reader.code
}

struct Reader<'a> {
    core: &'a Core,
    /// By node.
    is_literal: Vec<bool>,
    code: Code,
    /// Every binding in scope, outermost first.
    bindings: Vec<Binding>,
    /// The top level, and each lambda around the node being read.
    frames: Vec<Frame>,
    /// By global: its right side.
    globals: Vec<ExprId>,
    /// By lambda: the binding in each slot.
    captured: Vec<Vec<usize>>,
    /// The bindings read lately, each as the bit for its place modulo 64.
    reads: u64,
}

#[derive(Clone, Copy, Default)]
struct Binding {
    is_global: bool,
    is_definition: bool,
    /// Whether it is the first parameter of a triple's step.
    is_recur: bool,
    part: InputPart,
    /// In its own frame; a lambda that captures it counts once.
    reads: u32,
    /// In any frame.
    mentions: u32,
}

/// What the text alone shows a value to be.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum InputPart {
    Whole,
    OfLine,
    #[default]
    Other,
}

#[derive(Default)]
struct Frame {
    first_binding: usize,
    /// Bindings, with how often each is read.
    captured: Vec<(usize, u32)>,
}

/// What a lambda is to the program.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Main,
    Step,
    Other,
}

impl Reader<'_> {
    fn top_level(&mut self, id: NodeId) -> ExprId {
        let expr = with_stack(|| match self.core[id] {
            Node::App { function, argument } if let Some((binder, body)) = self.as_lambda(function) => {
                self.binding(argument, binder, body, true)
            }
            Node::Define(function, value) => Expr::Define(function, self.in_role(value, Role::Main)),
            _ => self.construct(id),
        });
        self.push(expr)
    }

    fn expr(&mut self, id: NodeId) -> ExprId {
        self.in_role(id, Role::Other)
    }

    fn in_role(&mut self, id: NodeId, role: Role) -> ExprId {
        let expr = with_stack(|| match self.as_lambda(id) {
            Some((binder, body)) => self.lambda(binder, body, role),
            None => self.construct(id),
        });
        self.push(expr)
    }

    fn construct(&mut self, id: NodeId) -> Expr {
        let core = self.core;
        match core[id] {
            _ if self.is_literal[id.index()] => self.literal(id),
            Node::Var(index) => self.variable(index),
            Node::Left(pair) => Expr::Part(Step::Left, self.expr(pair)),
            Node::Right(pair) => Expr::Part(Step::Right, self.expr(pair)),
            Node::Pair(..) if let Some((binder, body)) = self.as_lambda(id) => {
                self.lambda(binder, body, Role::Other)
            }
            Node::Pair(code, parts) if matches!(core[code], Node::Code(_)) => self.triple(parts),
            Node::Pair(counter, _) if let Some(Node::Unsized(site)) = self.as_counter(counter) => {
                Expr::Site(site)
            }
            Node::Pair(left, right) => {
                let counted = core[right] != Node::Number(0) || matches!(core[left], Node::Pair(..));
                Expr::Pair { left: self.expr(left), right: self.expr(right), counted }
            }
            Node::App { argument, .. } if let Some(Node::Iterate(count)) = self.as_counter(argument) => {
                self.code.largest_numeral = count.max(self.code.largest_numeral);
                Expr::Numeral(count)
            }
            Node::App { function, argument } => match self.as_lambda(function) {
                Some((binder, body)) => self.binding(argument, binder, body, false),
                None => {
                    let is_carried = self.is_recursive_call(function);
                    let (argument, function) = (self.expr(argument), self.expr(function));
                    Expr::App(App {
                        function,
                        argument,
                        is_carried,
                        projection: self.projection(function),
                        node: Some(id),
                    })
                }
            },
            Node::If { condition, then, otherwise } => {
                let (condition, tested) = self.with_reads(condition);
                let ((then, in_then), (otherwise, in_otherwise)) =
                    (self.with_reads(then), self.with_reads(otherwise));
                Expr::If { condition, then, otherwise, narrows: tested & (in_then | in_otherwise) != 0 }
            }
            Node::Check { validator, value } => {
                let may_concern_state =
                    !self.is_literal[value.index()] && self.part(value) != InputPart::OfLine;
                let (validator, value) = (self.expr(validator), self.expr(value));
                Expr::Check(Check { node: id, validator, value, may_concern_state })
            }
            Node::Define(function, value) => Expr::Define(function, self.expr(value)),
            node => unreachable!("{node:?} stands only inside an encoding"),
        }
    }

    fn projection(&self, function: ExprId) -> Option<Step> {
        let Expr::Variable { variable: Variable::Global(index), .. } = self.code[function] else {
            return None;
        };
        let Expr::Lambda(lambda) = self.code[self.globals[index as usize]] else { return None };
        let Form::Part(step) = self.code[lambda].form else { return None };
        // The calls of a definition are noted.
        (!self.bindings[index as usize].is_definition).then_some(step)
    }

    fn is_recursive_call(&self, id: NodeId) -> bool {
        match self.core[id] {
            Node::App { function, .. } if let Node::Var(index) = self.core[function] => {
                self.bindings[self.bindings.len() - 1 - index as usize].is_recur
            }
            _ => false,
        }
    }

    fn as_lambda(&self, id: NodeId) -> Option<(Binder, NodeId)> {
        let Node::Pair(code, environment) = self.core[id] else { return None };
        match (self.core[code], self.core[environment]) {
            (Node::Code(body), Node::Env) => Some((Binder::Open, body)),
            (Node::Code(body), Node::Number(0)) => Some((Binder::Closed, body)),
            _ => None,
        }
    }

    /// The `X` of `closed(L R R R X)`, with which a numeral and a site begin.
    fn as_counter(&self, id: NodeId) -> Option<Node> {
        let mut node = self.core[self.as_lambda(id)?.1];
        for _ in 0..4 {
            let (Node::Left(inner) | Node::Right(inner)) = node else { return None };
            node = self.core[inner];
        }
        Some(node)
    }

    /// From `P last (P step (P (P code (P test Z)) Z))`.
    fn triple(&mut self, parts: NodeId) -> Expr {
        let halves = |id| match self.core[id] {
            Node::Pair(left, right) => (left, right),
            _ => unreachable!("a triple is a list of its parts"),
        };
        let (last, rest) = halves(parts);
        let (step, rest) = halves(rest);
        let test = halves(halves(halves(rest).0).1).0;
        Expr::Triple([self.expr(test), self.in_role(step, Role::Step), self.expr(last)])
    }

    fn literal(&mut self, id: NodeId) -> Expr {
        let mut unread = vec![id];
        let items: Vec<Item> = std::iter::from_fn(|| {
            Some(match self.core[unread.pop()?] {
                Node::Pair(left, right) => {
                    unread.extend([right, left]);
                    Item::Pair
                }
                Node::Number(number) => Item::Number(number.into()),
                _ => unreachable!("a literal is pairs and numbers"),
            })
        })
        .collect();
        self.code.literals.push(Literal { cells: Data::from_prefix(items.iter().copied()).size(), items });
        Expr::Literal(LiteralId::new(self.code.literals.len() - 1))
    }

    fn binding(&mut self, value: NodeId, binder: Binder, body: NodeId, is_global: bool) -> Expr {
        let (definition, value): (Option<FunctionId>, NodeId) = match self.core[value] {
            Node::Define(function, value) => (Some(function), value),
            _ => (None, value),
        };
        let part = self.part(value);
        let value = self.expr(value);
        if is_global {
            self.globals.push(value);
        }
        self.bindings.push(Binding {
            is_global,
            is_definition: definition.is_some(),
            part,
            ..Binding::default()
        });
        let body = if is_global { self.top_level(body) } else { self.expr(body) };
        let is_read_twice = self.bindings.pop().is_some_and(|binding| binding.reads > 1);
        Expr::Let(Let { definition, value, body, binder, is_global, is_read_twice, partition: None })
    }

    fn lambda(&mut self, binder: Binder, body: NodeId, role: Role) -> Expr {
        self.frames.push(Frame { first_binding: self.bindings.len(), captured: Vec::new() });
        let part = if role == Role::Main { InputPart::Whole } else { InputPart::Other };
        self.bindings.push(Binding { part, is_recur: role == Role::Step, ..Binding::default() });
        let first_inner = self.code.lambdas.len();
        let body = self.expr(body);
        let parameter = self.bindings.pop().expect("it was pushed above");
        let Frame { captured, .. } = self.frames.pop().expect("it was pushed above");
        if role == Role::Step && parameter.mentions > 1 {
            let known = self.code.partitions.len();
            (first_inner..self.code.lambdas.len())
                .for_each(|inner| self.find_partition(LambdaId::new(inner)));
            self.code.divides |= self.code.partitions.len() == known && self.recurs_twice(first_inner, body);
        }

        let reads = captured.iter().map(|&(_, reads)| reads).chain([parameter.reads]);
        let read_twice: Vec<usize> =
            reads.enumerate().filter(|&(_, reads)| reads > 1).map(|(slot, _)| slot).collect();
        let captured: Vec<usize> = captured.into_iter().map(|(binding, _)| binding).collect();
        let captures = captured.iter().map(|&binding| self.locate(binding)).collect();
        if role == Role::Step {
            self.find_aliases(first_inner, self.bindings.len(), &captured);
        }
        let mut uses = vec![0; if read_twice.is_empty() { 0 } else { captured.len() + 1 }];
        self.code.count_uses(body, 0, false, &mut uses);
        let used_twice = (0..uses.len()).filter(|&slot| uses[slot] > 1).collect();
        self.captured.push(captured);
        let is_simple = matches!(self.code[body], Expr::Lambda(_))
            || self.code.is_simple(body, 3) && read_twice.is_empty();
        let form = self.code.form(body);
        self.code.lambdas.push(Lambda {
            body,
            binder,
            captures,
            read_twice,
            used_twice,
            form,
            is_simple,
            aliases: Vec::new(),
        });
        Expr::Lambda(LambdaId::new(self.code.lambdas.len() - 1))
    }

    /// Whether one way through the step that has just been read may make two recursive calls.
    fn recurs_twice(&self, first_inner: usize, body: ExprId) -> bool {
        let Expr::Lambda(second) = self.code[body] else { return true };
        let recur = self.bindings.len();
        let holders: Vec<usize> =
            (first_inner..self.captured.len()).filter(|&it| self.captured[it].contains(&recur)).collect();
        // Besides the lambdas of its parameters, any that holds the call may be applied many times.
        if holders.len() != self.code.parameters(second) {
            return true;
        }
        let slots = &self.captured[holders[0]];
        let mut uses = vec![0; slots.len() + 1];
        self.code.count_uses(self.code.lambdas[holders[0]].body, 0, true, &mut uses);
        slots.iter().zip(uses).any(|(&binding, uses)| binding == recur && uses > 1)
    }

    fn find_partition(&mut self, lambda: LambdaId) {
        if let Some((id, partition)) = partition::find(&self.code, &self.globals, lambda)
            && let Expr::Let(binding) = &mut self.code.exprs[id.index()]
        {
            binding.partition = Some(PartitionId::new(self.code.partitions.len()));
            self.code.partitions.push(partition);
        }
    }

    /// For each lambda in a step whose parameter is the binding `recur`.
    fn find_aliases(&mut self, first_inner: usize, recur: usize, in_step: &[usize]) {
        for (lambda, slots) in self.code.lambdas.iter_mut().zip(&self.captured).skip(first_inner) {
            let slot_of = |binding| slots.iter().position(|&it| it == binding);
            let Some(recur) = slot_of(recur) else { continue };
            let alias = |(in_step, &binding)| Some(Alias { recur, in_step, own: slot_of(binding)? });
            lambda.aliases.extend(in_step.iter().enumerate().filter_map(alias));
        }
    }

    fn variable(&mut self, index: u32) -> Expr {
        let binding = self.bindings.len() - 1 - index as usize;
        self.bindings[binding].mentions += 1;
        Expr::Variable { variable: self.locate(binding), steps: variable_steps(index) as u32 }
    }

    /// Where the innermost frame has a binding, which it captures if need be.
    fn locate(&mut self, binding: usize) -> Variable {
        if self.bindings[binding].is_global {
            return Variable::Global(binding as u32);
        }
        self.reads |= 1 << (binding % 64);
        let frame = self.frames.last_mut().expect("the top level is a frame");
        if binding >= frame.first_binding {
            self.bindings[binding].reads += 1;
            return Variable::Local((self.bindings.len() - 1 - binding) as u32);
        }
        let slot = frame.captured.iter().position(|&(it, _)| it == binding).unwrap_or_else(|| {
            frame.captured.push((binding, 0));
            frame.captured.len() - 1
        });
        frame.captured[slot].1 += 1;
        Variable::Captured(slot as u32)
    }

    fn with_reads(&mut self, id: NodeId) -> (ExprId, u64) {
        let earlier = std::mem::take(&mut self.reads);
        let (expr, reads) = (self.expr(id), self.reads);
        self.reads |= earlier;
        (expr, reads)
    }

    fn part(&self, id: NodeId) -> InputPart {
        let below = |step, pair| match self.part(pair) {
            InputPart::Whole if step == LINE => InputPart::OfLine,
            InputPart::OfLine => InputPart::OfLine,
            _ => InputPart::Other,
        };
        match self.core[id] {
            Node::Var(index) => self.bindings[self.bindings.len() - 1 - index as usize].part,
            Node::Left(pair) => below(Step::Left, pair),
            Node::Right(pair) => below(Step::Right, pair),
            Node::Check { value, .. } => self.part(value),
            _ => InputPart::Other,
        }
    }

    /// `if test x then step next x else last x`, with each variable as far away as the compiler has it.
    fn level(&mut self) -> ExprId {
        let mut variable =
            |variable, index| self.push(Expr::Variable { variable, steps: variable_steps(index) as u32 });
        let x = variable(Variable::Local(0), 0);
        let [test, step, last, next] = [(TEST, 1), (STEP, 3), (LAST, 2), (NEXT, 1)]
            .map(|(slot, index)| variable(Variable::Captured(slot as u32), index));
        let mut app = |function, argument| {
            self.push(Expr::App(App { function, argument, is_carried: false, projection: None, node: None }))
        };
        let (tested, stepping, otherwise) = (app(test, x), app(step, next), app(last, x));
        let then = app(stepping, x);
        // The compiler calls the test through a function of its own.
        let wrapper = Let {
            definition: None,
            value: x,
            body: tested,
            binder: Binder::Variable(4),
            is_global: false,
            is_read_twice: false,
            partition: None,
        };
        let condition = self.push(Expr::Let(wrapper));
        self.push(Expr::If { condition, then, otherwise, narrows: true })
    }

    fn push(&mut self, expr: Expr) -> ExprId {
        self.code.exprs.push(expr);
        ExprId::new(self.code.exprs.len() - 1)
    }
}
