//! The interpreter. A run on a known input never leaves this file's fast paths; a run on the
//! unknown input also meets choices, and forks on them.

use telomare_base::Cancel;
use telomare_term::Step;
use telomare_term::core::SiteId;
use telomare_term::costs::tests_allowed;

use crate::abort::Aborts;
use crate::calls::Calls;
use crate::code::{Cost, Executable, Op, Position, START};
use crate::fork::Forks;
use crate::guard::{Allowance, Guard, Guards};
use crate::heap::{Alternative, Heap, INPUT_ZERO, Kind, NONE, Ref};
use crate::input::{Input, ROOT};

/// Work between two looks at the limits and the cancel flag.
const POLL_INTERVAL: u64 = 4096;

/// The state of one turn. It is plain data, so a walk can be split by cloning it.
#[derive(Clone)]
pub(crate) struct Machine<'a> {
    pub program: &'a Executable,
    pub heap: Heap,
    pub position: Position,
    pub environment: Ref,
    pub values: Vec<Ref>,
    pub frames: Vec<Frame>,
    /// What is left of each running `Iterate`.
    pub counts: Vec<u32>,
    pub steps: u64,
    pub built: u64,
    /// By site: the deepest level that was applied.
    pub deepest_levels: Vec<u32>,
    pub calls: Calls,
    pub aborts: Aborts,

    pub guards: Guards,
    pub input: Input,
    /// Holds for at least the inputs that get here.
    pub path: Guard,
    pub forks: Forks,
    /// Lists of alternatives that are kept for their buffers.
    pub spare_lists: Vec<Vec<Alternative>>,

    pub work: u64,
    next_poll: u64,
    pub limits: Limits,
    pub cancel: &'a Cancel,
}

/// A continuation: where a call returns to, and in which environment.
#[derive(Clone, Copy)]
pub(crate) struct Frame {
    resume: Position,
    pub environment: Ref,
    /// Whether the call is a stage of a definition's call.
    is_stage: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    pub work: u64,
    pub steps: u64,
    /// Memory, in units of one cell of 32 bytes.
    pub footprint: usize,
}

/// Why the machine stopped short of a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stop {
    /// A check can fail, and the walk's driver must say which way to go.
    AtCheck,
    /// No input passes the checks.
    NoInput,
    OutOfFuel,
    OutOfMemory,
    Cancelled,
}

/// The position to go on from.
pub(crate) type Next = Result<Position, Stop>;

impl<'a> Machine<'a> {
    /// A machine that still needs its input on the value stack.
    pub fn new(program: &'a Executable, limits: Limits, allowance: Allowance, cancel: &'a Cancel) -> Self {
        let mut heap = Heap::new();
        Self {
            program,
            position: START,
            environment: heap.retain(INPUT_ZERO),
            heap,
            values: Vec::new(),
            frames: Vec::new(),
            counts: Vec::new(),
            steps: 0,
            built: 0,
            deepest_levels: vec![0; program.caps.len()],
            calls: Calls::new(program.arities.len()),
            aborts: Aborts::default(),
            guards: Guards::new(allowance),
            input: Input::default(),
            path: Guard::ALWAYS,
            forks: Forks::default(),
            spare_lists: Vec::new(),
            work: 0,
            next_poll: 0,
            limits,
            cancel,
        }
    }

    /// Gets ready to walk other inputs, with the guards that it has built.
    pub fn restart(&mut self, inputs: Guard) {
        (self.position, self.path, self.steps, self.heap.peak) = (START, inputs, 0, 0);
        self.deepest_levels.fill(0);
        self.calls = Calls::new(self.program.arities.len());
        self.aborts = Aborts::default();
        self.values.push(self.heap.retain(self.input[ROOT].cell));
    }

    /// Runs to the turn's result. After [`Stop::AtCheck`] it can be called again.
    pub fn run(&mut self) -> Result<Ref, Stop> {
        let ops = &self.program.ops[..];
        let mut position = self.position;
        loop {
            let op = &ops[position as usize];
            position += 1;
            match *op {
                Op::Path { rights, left } => {
                    let value = self.look_up(rights, left);
                    self.values.push(value);
                }
                Op::Left => self.project_top(Step::Left),
                Op::Right => self.project_top(Step::Right),
                Op::Number(number) => {
                    let value = self.heap.number(number);
                    self.values.push(value);
                }
                Op::Code(entry) => {
                    let code = self.heap.allocate(Kind::Code, entry, 0);
                    self.values.push(code);
                }
                Op::OpenClosure(entry) => {
                    let code = self.heap.insert(Kind::Code, 1, entry, 0);
                    let environment = self.heap.retain(self.environment);
                    let closure = self.heap.pair(code, environment);
                    self.values.push(closure);
                }
                Op::Pair => {
                    let (right, left) = (self.pop(), self.pop());
                    let pair = self.heap.pair(left, right);
                    self.values.push(pair);
                }
                Op::Reserve(cells) => self.heap.live += u64::from(cells),
                Op::App => position = self.apply_closure(position)?,
                Op::Call => position = self.call(position)?,
                Op::Apply => {
                    self.heap.sample(1);
                    let (environment, code) = (self.pop(), self.pop());
                    position = self.apply(code, environment, position)?;
                }
                Op::Abort(origin) => {
                    self.position = position - 1;
                    position = self.abort(origin, position)?;
                }
                Op::Count(count) => self.counts.push(count),
                Op::Iterate(site) => position = self.iterate(site, position)?,
                Op::Branch { otherwise, end } => {
                    let condition = self.pop();
                    match self.heap[condition].kind {
                        Kind::Pair | Kind::Numeral => self.heap.release(condition),
                        Kind::Zero => {
                            self.heap.release(condition);
                            position = otherwise;
                        }
                        _ => position = self.fork_on_condition(condition, position, otherwise, end)?,
                    }
                }
                Op::EndArm { end, cost } => {
                    self.charge(cost);
                    position = if self.forks.joins_at(end, self.frames.len()) { self.join()? } else { end };
                }
                Op::Charge(cost) => {
                    self.charge(cost);
                    self.next_poll = 0;
                    self.poll()?;
                }
                Op::Join => position = self.join()?,
                Op::Return(cost) => {
                    self.charge(cost);
                    let frame = self.frames.pop().expect("a body runs in a frame");
                    if frame.is_stage {
                        self.finish_application();
                    }
                    self.heap.release(self.environment);
                    self.environment = frame.environment;
                    position = frame.resume;
                    self.poll()?;
                }
                Op::Enter(function) => self.start_value(function),
                Op::Leave(cost) => {
                    self.charge(cost);
                    self.finish_value();
                }
                Op::Track(function) => self.track_top(function),
                Op::Halt(cost) => {
                    self.charge(cost);
                    return Ok(self.pop());
                }
            }
        }
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Ref {
        self.values.pop().expect("the compiler balances the stack")
    }

    #[inline(always)]
    fn charge(&mut self, cost: Cost) {
        self.steps += u64::from(cost.steps);
        self.built += u64::from(cost.built);
        // A literal's steps take no time, and are nearly twice its pairs.
        self.work += u64::from(cost.steps.saturating_sub(2 * cost.built) / 8);
    }

    /// Follows pairs without touching their counts.
    #[inline(always)]
    fn look_up(&mut self, mut rights: u32, left: bool) -> Ref {
        let mut value = self.environment;
        loop {
            let cell = &self.heap[value];
            if rights == 0 && !left {
                return self.heap.retain(value);
            } else if cell.kind != Kind::Pair {
                return self.look_up_slowly(value, rights, left);
            } else if rights == 0 {
                return self.heap.retain(Ref(cell.a));
            }
            value = Ref(cell.b);
            rights -= 1;
        }
    }

    #[cold]
    fn look_up_slowly(&mut self, from: Ref, rights: u32, left: bool) -> Ref {
        self.values.push(self.heap.retain(from));
        for _ in 0..rights {
            self.project_top(Step::Right);
        }
        if left {
            self.project_top(Step::Left);
        }
        self.pop()
    }

    #[inline(always)]
    fn project_top(&mut self, step: Step) {
        let whole = self.pop();
        let part = self.project(whole, step);
        self.heap.release(whole);
        self.values.push(part);
    }

    /// A counted reference to one part of `whole`, which stays counted too.
    #[inline(always)]
    pub fn project(&mut self, whole: Ref, step: Step) -> Ref {
        let cell = &self.heap[whole];
        match (cell.kind, step) {
            (Kind::Pair, Step::Left) => self.heap.retain(Ref(cell.a)),
            (Kind::Pair, Step::Right) => self.heap.retain(Ref(cell.b)),
            _ => self.project_alternatives(whole, step),
        }
    }

    #[inline(always)]
    fn apply_closure(&mut self, resume: Position) -> Next {
        // The reference builds `(argument, closure)` and pairs it with the reserved code.
        self.heap.sample(2);
        self.heap.live -= 1;
        let (closure, argument) = (self.pop(), self.pop());
        let cell = self.heap[closure];
        if cell.kind != Kind::Pair || !self.is_code(Ref(cell.a)) {
            return self.fork_on_closure(closure, argument, resume);
        }
        let entry = self.prepare(Ref(cell.a));
        self.heap.retain(Ref(cell.b));
        let environment = self.heap.insert(Kind::Pair, 1, argument.0, cell.b);
        self.heap.release(closure);
        self.enter(entry, environment, resume)
    }

    #[inline(always)]
    fn call(&mut self, resume: Position) -> Next {
        let pair = self.pop();
        let (code, environment) = (self.project(pair, Step::Left), self.project(pair, Step::Right));
        self.heap.release(pair);
        self.apply(code, environment, resume)
    }

    #[inline(always)]
    fn apply(&mut self, code: Ref, environment: Ref, resume: Position) -> Next {
        if !self.is_code(code) || matches!(self.heap[environment].kind, Kind::Aborted | Kind::Choice) {
            return self.fork_on_code(code, environment, resume);
        }
        let entry = self.prepare(code);
        self.heap.release(code);
        self.enter(entry, environment, resume)
    }

    #[inline(always)]
    pub fn is_code(&self, value: Ref) -> bool {
        matches!(self.heap[value].kind, Kind::Code | Kind::Tracked)
    }

    /// Notes what applying `code` means, the calls that it carries on and the level that it is, and
    /// gives its entry.
    #[inline(always)]
    pub fn prepare(&mut self, mut code: Ref) -> Position {
        while self.heap[code].kind == Kind::Tracked {
            self.calls.carry_on(self.heap.calls[self.heap[code].b]);
            code = Ref(self.heap[code].a);
        }
        let level = self.heap[code].b;
        if level != 0 {
            self.reach(self.program.level_sites[level as usize], level);
        }
        self.heap[code].a
    }

    fn reach(&mut self, site: SiteId, level: u32) {
        let deepest = &mut self.deepest_levels[site.index()];
        *deepest = level.max(*deepest);
        self.calls.note_cap(self.program.caps[site.index()]);
    }

    #[inline(always)]
    pub fn enter(&mut self, entry: Position, environment: Ref, resume: Position) -> Next {
        let is_stage = self.calls.awaits_stage();
        self.frames.push(Frame { resume, environment: self.environment, is_stage });
        self.environment = environment;
        if is_stage {
            self.start_stage();
        }
        self.work += 1;
        self.poll()?;
        Ok(entry)
    }

    #[inline(always)]
    fn iterate(&mut self, site: Option<SiteId>, after: Position) -> Next {
        let left = self.counts.pop().expect("a count precedes each loop");
        if let Some(site) = site {
            self.label_level(site, left);
        }
        if left == 0 {
            return Ok(after);
        }
        self.counts.push(left - 1);
        self.call(after - 1)
    }

    /// A tower is built from the bottom, so the closure just made has `above` levels still to come.
    fn label_level(&mut self, site: SiteId, above: u32) {
        let levels = tests_allowed(self.program.caps[site.index()]);
        if above == levels {
            return;
        }
        let level = self.program.first_levels[site.index()] + above;
        let mut value = self.values[self.values.len() - 1];
        for step in [Step::Right, Step::Right, Step::Right, Step::Left, Step::Left] {
            let cell = &self.heap[value];
            value = match (cell.kind, step) {
                (Kind::Pair, Step::Left) => Ref(cell.a),
                (Kind::Pair, Step::Right) => Ref(cell.b),
                _ => NONE,
            };
        }
        match &mut self.heap[value] {
            cell if cell.kind == Kind::Code && cell.count == 1 => cell.b = level,
            // A program that picks closures apart can build other towers; assume that they run.
            _ => self.reach(site, level),
        }
    }

    /// By site: the most tests that one call ran.
    pub fn reached(&self) -> Vec<u32> {
        let firsts = &self.program.first_levels;
        self.deepest_levels
            .iter()
            .zip(firsts)
            .map(|(deepest, first)| (deepest + 1).saturating_sub(*first))
            .collect()
    }

    #[inline(always)]
    pub fn poll(&mut self) -> Result<(), Stop> {
        if self.heap.footprint() + self.frames.len() > self.limits.footprint {
            return Err(Stop::OutOfMemory);
        }
        if self.spent() >= self.next_poll { self.check_limits() } else { Ok(()) }
    }

    #[inline(always)]
    pub fn spent(&self) -> u64 {
        self.work + self.guards.work
    }

    #[cold]
    fn check_limits(&mut self) -> Result<(), Stop> {
        self.cancel.check().map_err(|_| Stop::Cancelled)?;
        self.next_poll = self.spent() + POLL_INTERVAL;
        if self.spent() > self.limits.work || self.steps > self.limits.steps {
            Err(Stop::OutOfFuel)
        } else {
            Ok(())
        }
    }
}
