//! Compiles a sized core term to the instructions that the machine runs.

mod levels;

use telomare_base::with_stack;
use telomare_term::core::{Core, FunctionId, Node, NodeId, SiteId};
use telomare_term::costs::{APPLICATION_BUILT, APPLICATION_STEPS, tests_allowed};

use crate::machine::shortcuts::Idioms;
use crate::machine::unroll::Unroll;

/// An index into the instructions. A continuation is one of these and an environment.
pub(crate) type Address = u32;

/// Where a call returns to when it is one arm of a fork.
pub(crate) const JOIN: Address = 0;
/// Where a turn starts, with its input on the stack.
pub(crate) const START: Address = 1;

const APPLICATION: Charge = Charge { steps: APPLICATION_STEPS as u32, built: APPLICATION_BUILT as u32 };

/// In steps.
const LONGEST_STRETCH: u32 = 1 << 16;

/// A program with its caps filled in, ready to be metered or walked.
#[derive(Debug)]
pub struct Executable {
    pub(crate) ops: Vec<Op>,
    /// The body `E`, which a passing check gives.
    pub(crate) identity: Address,
    /// Ends a body at no further cost.
    pub(crate) exit: Address,
    pub(crate) mode: Mode,
    pub(crate) caps: Vec<Option<u32>>,
    /// By function: the applications that make one call.
    pub(crate) arities: Vec<u32>,
    /// By site: the number of its outermost level. Deeper levels follow it.
    pub(crate) first_levels: Vec<u32>,
    /// By level: its site. Level 0 stands for code that is no level of any site.
    pub(crate) level_sites: Vec<SiteId>,
    /// Where each application that is no `let` returns to, in order.
    pub(crate) applications: Vec<(Address, NodeId)>,
    pub(crate) idioms: Idioms,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    /// Each use of a site builds a tower of all its levels, as the compiler's code does.
    Towers,
    /// A site makes each level when the level above it goes on, without end.
    Uncapped,
    /// Levels are made on demand, arithmetic takes shortcuts, and the arms taken are noted.
    Scout { capped: bool },
}

/// One instruction. Operands are taken from the value stack, and results are left there.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Op {
    Number(u32),
    Code(Address),
    /// `P (D body) E`.
    OpenClosure(Address),
    /// This many rights of the environment, and then perhaps a left.
    Path {
        rights: u32,
        left: bool,
    },
    Left,
    Right,
    Pair,
    /// Counts cells that the compiler allocates and holds here, but that nothing can observe.
    Reserve(u32),
    /// Applies the closure on top to the argument under it, and gives up one reserved cell.
    App,
    /// `S x`.
    Call,
    /// `S P f v`, without building the pair.
    Apply,
    /// `S P A v`, which gives up one reserved cell.
    Abort(Origin),
    /// Starts a count for the `Iterate` that follows.
    Count(u32),
    /// Runs `S` on the top value until the count is spent. A site's tower is built this way.
    Iterate(Option<SiteId>),
    Unroll(Unroll),
    /// Notes that an arm was taken.
    Visit,
    /// Falls into the `then` arm on a pair.
    Branch {
        otherwise: Address,
        end: Address,
    },
    EndArm {
        end: Address,
        cost: Charge,
    },
    Return(Charge),
    /// Ends a long stretch, so that no cost overflows and the limits are looked at.
    Charge(Charge),
    /// Starts the evaluation of a value, which is its one call.
    Enter(FunctionId),
    Leave(Charge),
    /// Marks the closure on top as a function whose applications add up to a call.
    Track(FunctionId),
    Join,
    Halt(Charge),
}

/// What raises an aborted value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    Check(NodeId),
    Overflow(SiteId),
}

/// The cost of a stretch of code that always runs whole. It is charged once, at the stretch's end.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Charge {
    pub steps: u32,
    pub built: u32,
}

impl Executable {
    /// `caps` are by site. `arities` are by function, and count sites and parameters alike. With no
    /// arities, calls are not measured.
    pub fn new(core: &Core, caps: &[Option<u32>], arities: &[u32]) -> Self {
        Self::compile(core, caps, arities, Mode::Towers)
    }

    /// A program whose recursions run as deep as they need. It can be metered but not walked, and a turn
    /// pays for no level that it does not reach.
    pub fn uncapped(core: &Core, arities: &[u32]) -> Self {
        Self::compile(core, &vec![None; core.site_count], arities, Mode::Uncapped)
    }

    pub(crate) fn compile(core: &Core, caps: &[Option<u32>], arities: &[u32], mode: Mode) -> Self {
        let mut emitter = Emitter {
            core,
            caps,
            arities,
            mode,
            ops: vec![Op::Join],
            cost: Charge::default(),
            waiting: Vec::new(),
            applications: Vec::new(),
            idioms: Idioms::default(),
        };
        emitter.emit(Op::Reserve(1));
        emitter.term(core.root());
        emitter.charge(APPLICATION.steps, APPLICATION.built);
        emitter.emit(Op::App);
        emitter.end_with(Op::Halt);
        let identity = emitter.here();
        emitter.path(0, false);
        emitter.end_with(Op::Return);
        let exit = emitter.here();
        emitter.end_with(Op::Return);
        emitter.bodies();

        let mut level_sites = vec![SiteId(0)];
        let first_levels = (0..caps.len())
            .map(|site| {
                let first = level_sites.len();
                level_sites.resize(first + tests_allowed(caps[site]) as usize, SiteId::new(site));
                first as u32
            })
            .collect();
        let (caps, arities) = (caps.to_vec(), arities.to_vec());
        let Emitter { ops, applications, idioms, .. } = emitter;
        Self { ops, identity, exit, mode, caps, arities, first_levels, level_sites, applications, idioms }
    }
}

struct Emitter<'a> {
    core: &'a Core,
    caps: &'a [Option<u32>],
    arities: &'a [u32],
    mode: Mode,
    ops: Vec<Op>,
    cost: Charge,
    /// The instructions that name a body that is not compiled yet, and that body.
    waiting: Vec<(Address, Unwritten)>,
    applications: Vec<(Address, NodeId)>,
    idioms: Idioms,
}

enum Unwritten {
    Term(NodeId),
    /// `S P (S P A app(L E, R E)) (R E)`, run on `(validator, value)`.
    Check(NodeId),
}

impl Emitter<'_> {
    fn bodies(&mut self) {
        while let Some((user, body)) = self.waiting.pop() {
            let entry = self.here();
            if let Op::Code(body) | Op::OpenClosure(body) = &mut self.ops[user as usize] {
                *body = entry;
            }
            match body {
                Unwritten::Term(term) if self.mode == Mode::Towers => self.term(term),
                Unwritten::Term(term) => self.body_on_demand(term),
                Unwritten::Check(check) => self.check(check),
            }
            self.end_with(Op::Return);
        }
    }

    fn term(&mut self, id: NodeId) {
        // A list literal nests as deep as it is long.
        with_stack(|| self.node(id));
        if self.cost.steps > LONGEST_STRETCH {
            self.end_with(Op::Charge);
        }
    }

    fn node(&mut self, id: NodeId) {
        let core = self.core;
        match core[id] {
            Node::Number(n) => self.costing(2 * n + 1, n, Op::Number(n)),
            Node::Env => self.path(0, false),
            Node::Var(index) => self.path(index, true),
            Node::Left(inner) => self.projection(inner, true),
            Node::Right(inner) => self.projection(inner, false),
            Node::Code(body) => self.code(Unwritten::Term(body)),
            Node::Pair(left, right) => match (core[left], core[right]) {
                (Node::Code(body), Node::Env) => {
                    self.waiting.push((self.here(), Unwritten::Term(body)));
                    self.costing(3, 1, Op::OpenClosure(0));
                }
                _ => self.operands(left, right, 1, 1, Op::Pair),
            },
            Node::App { function, argument } => {
                self.reserve();
                self.operands(argument, function, APPLICATION.steps, APPLICATION.built, Op::App);
                if !matches!(core[function], Node::Pair(code, _) if matches!(core[code], Node::Code(_))) {
                    self.applications.push((self.here(), id));
                }
            }
            Node::Call(operand) => self.call(operand),
            Node::Iterate(count) => self.iterate(count, None),
            Node::Unsized(site) if self.mode != Mode::Towers => self.no_tower(site),
            Node::Unsized(site) => self.iterate(tests_allowed(self.caps[site.index()]), Some(site)),
            Node::If { condition, then, otherwise } => {
                self.term(condition);
                self.branch([then, otherwise], Self::term);
            }
            Node::Check { validator, value } => {
                self.code(Unwritten::Check(id));
                self.operands(validator, value, 1, 1, Op::Pair);
                self.costing(2, 1, Op::Apply);
            }
            Node::Define(function, value) => self.define(function, value),
            Node::Abort => unreachable!("lowering puts `A` only in a site's last level"),
        }
    }

    fn operands(&mut self, first: NodeId, second: NodeId, steps: u32, built: u32, op: Op) {
        self.term(first);
        self.term(second);
        self.costing(steps, built, op);
    }

    fn code(&mut self, body: Unwritten) {
        self.waiting.push((self.here(), body));
        self.costing(1, 0, Op::Code(0));
    }

    fn path(&mut self, rights: u32, left: bool) {
        self.costing(1 + rights + u32::from(left), 0, Op::Path { rights, left });
    }

    fn projection(&mut self, inner: NodeId, is_left: bool) {
        self.term(inner);
        self.charge(1, 0);
        match self.ops.last_mut() {
            Some(Op::Path { left: left @ false, .. }) if is_left => *left = true,
            Some(Op::Path { rights, left: false }) => *rights += 1,
            _ => self.emit(if is_left { Op::Left } else { Op::Right }),
        }
    }

    fn reserve(&mut self) {
        match self.ops.last_mut() {
            Some(Op::Reserve(cells)) => *cells += 1,
            _ => self.emit(Op::Reserve(1)),
        }
    }

    fn call(&mut self, operand: NodeId) {
        let core = self.core;
        match core[operand] {
            Node::Pair(function, payload) if core[function] == Node::Abort => {
                self.reserve();
                self.term(payload);
                self.costing(3, 1, Op::Abort(Origin::Overflow(levels::aborting_site(core, payload))));
            }
            Node::Pair(function, environment) => self.operands(function, environment, 2, 1, Op::Apply),
            _ => {
                self.term(operand);
                self.costing(1, 0, Op::Call);
            }
        }
    }

    fn check(&mut self, check: NodeId) {
        self.emit(Op::Reserve(2));
        self.path(1, false);
        self.path(0, true);
        self.costing(APPLICATION.steps, APPLICATION.built, Op::App);
        self.costing(3, 1, Op::Abort(Origin::Check(check)));
        self.path(1, false);
        self.costing(2, 1, Op::Apply);
    }

    fn iterate(&mut self, count: u32, site: Option<SiteId>) {
        self.path(0, false);
        self.emit(Op::Count(count));
        self.costing(count, 0, Op::Iterate(site));
    }

    /// Follows the condition.
    fn branch<Arm>(&mut self, arms: [Arm; 2], compile: impl Fn(&mut Self, Arm)) {
        let branch = self.here();
        self.costing(1, 0, Op::Branch { otherwise: 0, end: 0 });
        let outer = std::mem::take(&mut self.cost);
        let arm_ends = arms.map(|arm| {
            if matches!(self.mode, Mode::Scout { .. }) {
                self.emit(Op::Visit);
            }
            compile(self, arm);
            self.charge(1, 0);
            self.end_with(|cost| Op::EndArm { end: 0, cost });
            self.here()
        });
        self.cost = outer;
        let [otherwise, joined] = arm_ends;
        self.ops[branch as usize] = Op::Branch { otherwise, end: joined };
        for after in arm_ends {
            if let Op::EndArm { end, .. } = &mut self.ops[after as usize - 1] {
                *end = joined;
            }
        }
    }

    fn define(&mut self, function: FunctionId, value: NodeId) {
        if self.arities.is_empty() {
            return self.term(value);
        } else if self.arities[function.index()] > 0 {
            self.term(value);
            return self.emit(Op::Track(function));
        }
        let outer = std::mem::take(&mut self.cost);
        self.emit(Op::Enter(function));
        self.term(value);
        self.end_with(Op::Leave);
        self.cost = outer;
    }

    fn here(&self) -> Address {
        self.ops.len() as Address
    }

    fn emit(&mut self, op: Op) {
        self.ops.push(op);
    }

    fn charge(&mut self, steps: u32, built: u32) {
        self.cost.steps += steps;
        self.cost.built += built;
    }

    fn costing(&mut self, steps: u32, built: u32, op: Op) {
        self.charge(steps, built);
        self.emit(op);
    }

    fn end_with(&mut self, op: impl FnOnce(Charge) -> Op) {
        let cost = std::mem::take(&mut self.cost);
        self.emit(op(cost));
    }
}
