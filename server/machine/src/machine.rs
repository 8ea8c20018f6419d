//! The interpreter. A run on a known input never leaves this file's fast paths; a run on the
//! unknown input also meets choices, and forks on them.
//!
//! The machine owns control, and a [`Store`] owns the values. Three jobs have their own state and file:
//! `fork` (with `arms`) runs both sides of a choice, `abort` follows checks, and `calls` measures calls.
//! A site's levels come from `towers`, or on demand from `unroll`, which a scout speeds up by `shortcuts`.

pub(crate) mod abort;
mod arms;
pub(crate) mod calls;
mod fork;
pub(crate) mod leads;
pub(crate) mod shortcuts;
mod towers;
pub(crate) mod unroll;

use telomare_base::Cancel;
use telomare_term::Step;
use telomare_term::core::SiteId;

use crate::code::{Address, Charge, Executable, Op, START};
use crate::machine::abort::Aborts;
use crate::machine::calls::Calls;
use crate::machine::fork::Forks;
use crate::store::Store;
use crate::store::guard::{Allowance, Guard};
use crate::store::heap::{CellKind, INPUT_ZERO, Ref};
use crate::store::input::ROOT;

/// Work between two looks at the limits and the cancel flag.
const POLL_INTERVAL: u64 = 4096;

/// The state of one turn. It is plain data, so a walk can be split by cloning it.
#[derive(Clone)]
pub(crate) struct Machine<'a> {
    pub program: &'a Executable,
    pub store: Store,
    pub address: Address,
    pub environment: Ref,
    pub values: Vec<Ref>,
    pub frames: Vec<Frame>,
    /// What is left of each running `Iterate`.
    pub counts: Vec<u32>,
    pub steps: u64,
    pub built: u64,
    /// By site: the deepest level that was applied.
    pub deepest_levels: Vec<u32>,
    /// By instruction, in a scout's turn: whether it starts an arm that was taken.
    pub visited: Vec<bool>,
    /// Whether levels that are not reached share one cell, which a walk cannot follow.
    pub folds_towers: bool,
    pub calls: Calls,
    pub aborts: Aborts,

    pub forks: Forks,

    next_poll: u64,
    pub limits: Limits,
    pub cancel: &'a Cancel,
}

/// A continuation: where a call returns to, and in which environment.
#[derive(Clone, Copy)]
pub(crate) struct Frame {
    pub resume: Address,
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

/// The address to go on from.
pub(crate) type Next = Result<Address, Stop>;

impl<'a> Machine<'a> {
    /// A machine that still needs its input on the value stack.
    pub fn new(program: &'a Executable, limits: Limits, allowance: Allowance, cancel: &'a Cancel) -> Self {
        let mut store = Store::new(allowance);
        Self {
            program,
            address: START,
            environment: store.heap.retain(INPUT_ZERO),
            store,
            values: Vec::new(),
            frames: Vec::new(),
            counts: Vec::new(),
            steps: 0,
            built: 0,
            deepest_levels: vec![0; program.caps.len()],
            visited: Vec::new(),
            folds_towers: false,
            calls: Calls::new(program.arities.len()),
            aborts: Aborts::default(),
            forks: Forks::default(),
            next_poll: 0,
            limits,
            cancel,
        }
    }

    /// Gets ready to walk other inputs, with the guards that it has built.
    pub fn restart(&mut self, inputs: Guard) {
        (self.address, self.store.path, self.steps, self.store.heap.peak) = (START, inputs, 0, 0);
        self.deepest_levels.fill(0);
        self.calls = Calls::new(self.program.arities.len());
        self.aborts = Aborts::default();
        self.values.push(self.store.heap.retain(self.store.input[ROOT].cell));
    }

    /// Runs to the turn's result. After [`Stop::AtCheck`] it can be called again.
    pub fn run(&mut self) -> Result<Ref, Stop> {
        let ops = &self.program.ops[..];
        let mut address = self.address;
        loop {
            let op = &ops[address as usize];
            address += 1;
            match *op {
                Op::Path { rights, left } => {
                    let value = self.look_up(rights, left);
                    self.values.push(value);
                }
                Op::Left => self.project_top(Step::Left),
                Op::Right => self.project_top(Step::Right),
                Op::Number(number) => {
                    let value = self.store.heap.number(number);
                    self.values.push(value);
                }
                Op::Code(entry) => {
                    let code = self.store.heap.allocate(CellKind::Code, entry, 0);
                    self.values.push(code);
                }
                Op::OpenClosure(entry) => {
                    let code = self.store.heap.insert(CellKind::Code, 1, entry, 0);
                    let environment = self.store.heap.retain(self.environment);
                    let closure = self.store.heap.pair(code, environment);
                    self.values.push(closure);
                }
                Op::Pair => {
                    let (right, left) = (self.pop(), self.pop());
                    let pair = self.store.heap.pair(left, right);
                    self.values.push(pair);
                }
                Op::Reserve(cells) => self.store.heap.live += u64::from(cells),
                Op::App => address = self.apply_closure(address)?,
                Op::Call => address = self.call(address)?,
                Op::Apply => {
                    self.store.heap.sample(1);
                    let (environment, code) = (self.pop(), self.pop());
                    address = self.apply(code, environment, address)?;
                }
                Op::Abort(origin) => {
                    self.address = address - 1;
                    address = self.abort(origin, address)?;
                }
                Op::Count(count) => self.counts.push(count),
                Op::Iterate(site) => address = self.iterate(site, address)?,
                Op::Unroll(unroll) => address = self.unroll(unroll, address),
                Op::Visit => self.visited[address as usize] = true,
                Op::Branch { otherwise, end } => {
                    let condition = self.pop();
                    match self.store.heap[condition].kind {
                        CellKind::Pair | CellKind::Numeral | CellKind::Tower => {
                            self.store.heap.release(condition)
                        }
                        CellKind::Zero => {
                            self.store.heap.release(condition);
                            address = otherwise;
                        }
                        _ => address = self.fork_on_condition(condition, address, otherwise, end)?,
                    }
                }
                Op::EndArm { end, cost } => {
                    self.charge(cost);
                    address = if self.forks.joins_at(end, self.frames.len()) { self.join()? } else { end };
                }
                Op::Charge(cost) => {
                    self.charge(cost);
                    self.next_poll = 0;
                    self.poll()?;
                }
                Op::Join => address = self.join()?,
                Op::Return(cost) => {
                    self.charge(cost);
                    let frame = self.frames.pop().expect("a body runs in a frame");
                    if frame.is_stage {
                        self.finish_application();
                    }
                    self.store.heap.release(self.environment);
                    self.environment = frame.environment;
                    address = frame.resume;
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
        self.values.pop().expect("the emitter balances the stack")
    }

    #[inline(always)]
    fn charge(&mut self, cost: Charge) {
        self.steps += u64::from(cost.steps);
        self.built += u64::from(cost.built);
        // A literal's steps take no time, and are nearly twice its pairs.
        self.store.work += u64::from(cost.steps.saturating_sub(2 * cost.built) / 8);
    }

    /// Follows pairs without touching their counts.
    #[inline(always)]
    pub fn look_up(&mut self, mut rights: u32, left: bool) -> Ref {
        let mut value = self.environment;
        loop {
            let cell = &self.store.heap[value];
            if rights == 0 && !left {
                return self.store.heap.retain(value);
            } else if cell.kind != CellKind::Pair {
                return self.look_up_slowly(value, rights, left);
            } else if rights == 0 {
                return self.store.heap.retain(Ref(cell.a));
            }
            value = Ref(cell.b);
            rights -= 1;
        }
    }

    #[cold]
    fn look_up_slowly(&mut self, from: Ref, rights: u32, left: bool) -> Ref {
        self.values.push(self.store.heap.retain(from));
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
        let part = self.store.project(whole, step);
        self.store.heap.release(whole);
        self.values.push(part);
    }

    #[inline(always)]
    fn apply_closure(&mut self, resume: Address) -> Next {
        // The compiler builds `(argument, closure)` and pairs it with the reserved code.
        self.store.heap.sample(2);
        self.store.heap.live -= 1;
        let (closure, argument) = (self.pop(), self.pop());
        self.store.heap.open(closure);
        let cell = self.store.heap[closure];
        if cell.kind != CellKind::Pair || !self.store.is_code(Ref(cell.a)) {
            return self.fork_on_closure(closure, argument, resume);
        }
        let entry = self.prepare(Ref(cell.a));
        self.store.heap.retain(Ref(cell.b));
        let environment = self.store.heap.insert(CellKind::Pair, 1, argument.0, cell.b);
        self.store.heap.release(closure);
        self.enter(entry, environment, resume)
    }

    #[inline(always)]
    pub fn call(&mut self, resume: Address) -> Next {
        let pair = self.pop();
        let (code, environment) =
            (self.store.project(pair, Step::Left), self.store.project(pair, Step::Right));
        self.store.heap.release(pair);
        self.apply(code, environment, resume)
    }

    #[inline(always)]
    fn apply(&mut self, code: Ref, environment: Ref, resume: Address) -> Next {
        if !self.store.is_code(code)
            || matches!(self.store.heap[environment].kind, CellKind::Aborted | CellKind::Choice)
        {
            return self.fork_on_code(code, environment, resume);
        }
        let entry = self.prepare(code);
        self.store.heap.release(code);
        self.enter(entry, environment, resume)
    }

    /// Notes what applying `code` means, the calls that it carries on and the level that it is, and
    /// gives its entry.
    #[inline(always)]
    pub fn prepare(&mut self, mut code: Ref) -> Address {
        while self.store.heap[code].kind == CellKind::Tracked {
            self.calls.carry_on(self.store.heap.calls[self.store.heap[code].b]);
            code = Ref(self.store.heap[code].a);
        }
        let level = self.store.heap[code].b;
        if level != 0 {
            self.reach(self.program.level_sites[level as usize], level);
        }
        self.store.heap[code].a
    }

    pub fn reach(&mut self, site: SiteId, level: u32) {
        let deepest = &mut self.deepest_levels[site.index()];
        *deepest = level.max(*deepest);
        self.calls.note_cap(self.program.caps[site.index()]);
    }

    #[inline(always)]
    pub fn enter(&mut self, entry: Address, environment: Ref, resume: Address) -> Next {
        let is_stage = self.calls.awaits_stage();
        self.frames.push(Frame { resume, environment: self.environment, is_stage });
        self.environment = environment;
        if is_stage {
            self.start_stage();
        }
        self.store.work += 1;
        self.poll()?;
        Ok(entry)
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
        if self.store.heap.footprint() + self.frames.len() > self.limits.footprint {
            return Err(Stop::OutOfMemory);
        }
        if self.store.spent() >= self.next_poll { self.check_limits() } else { Ok(()) }
    }

    #[cold]
    fn check_limits(&mut self) -> Result<(), Stop> {
        self.cancel.check().map_err(|_| Stop::Cancelled)?;
        self.next_poll = self.store.spent() + POLL_INTERVAL;
        if self.store.spent() > self.limits.work || self.steps > self.limits.steps {
            Err(Stop::OutOfFuel)
        } else {
            Ok(())
        }
    }
}
