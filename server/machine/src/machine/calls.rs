//! Measures each definition's calls.
//!
//! A call is a chain of applications, or stages. Each stage is measured alone, with its function and
//! argument already live. Nothing old dies inside a stage, so growth there is a bound in a walk too;
//! between stages a walk may free more than any one input does, so no difference is taken across them.

use telomare_term::core::FunctionId;
use telomare_term::costs::{APPLICATION_CELLS, APPLICATION_STEPS};

use crate::machine::Machine;
use crate::profile::CallTree;
use crate::store::Store;
use crate::store::heap::{Cell, CellKind, Ref};

/// What one call, or the worst of several, costs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub steps: u64,
    /// The most new cells held at once.
    pub cells: u64,
    /// The new cells that the results of its stages hold.
    pub kept: u64,
    /// The largest cap among the sites that ran, or zero.
    pub iterations: u32,
    /// Whether a site ran past its cap.
    pub overflows: bool,
    /// Parts of the unknown input that were copied into aborted values, on top of `cells`.
    pub(crate) input_copies: u32,
}

impl Usage {
    pub fn max(self, other: Self) -> Self {
        Self {
            steps: self.steps.max(other.steps),
            cells: self.cells.max(other.cells),
            kept: self.kept.max(other.kept),
            iterations: self.iterations.max(other.iterations),
            overflows: self.overflows || other.overflows,
            input_copies: self.input_copies.max(other.input_copies),
        }
    }
}

/// The completed calls of one function.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CallRecord {
    pub calls: u64,
    pub worst: Usage,
}

/// A call that has had some of its arguments.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Progress {
    function: u32,
    stages_left: u32,
    so_far: Usage,
}

/// The machine's figures when a running stage began.
#[derive(Clone, Copy)]
struct StageStart {
    /// Where its calls start among the open ones.
    first_call: usize,
    steps: u64,
    live: u64,
    input_copies: u32,
    overflows: u64,
    environment_count: u32,
    outer_peak: u64,
    outer_iterations: u32,
}

#[derive(Clone)]
pub(crate) struct Calls {
    /// By function.
    pub records: Vec<CallRecord>,
    stages: Vec<StageStart>,
    /// The calls of the running stages, and then those of the application about to start.
    open: Vec<Progress>,
    /// How many of them belong to running stages.
    started: usize,
    iterations: u32,
    pub tree: Option<CallTree>,
}

impl Calls {
    pub fn new(functions: usize) -> Self {
        let records = vec![CallRecord::default(); functions];
        Self { records, stages: Vec::new(), open: Vec::new(), started: 0, iterations: 0, tree: None }
    }

    #[inline(always)]
    pub fn carry_on(&mut self, call: Progress) {
        self.open.push(call);
    }

    #[inline(always)]
    pub fn awaits_stage(&self) -> bool {
        self.open.len() > self.started
    }

    /// Leaves one of each call about to be carried on, as costly as the worst of its kind.
    pub fn merge_waiting(&mut self) {
        for call in self.open.split_off(self.started) {
            let same = |other: &&mut Progress| {
                (other.function, other.stages_left) == (call.function, call.stages_left)
            };
            match self.open[self.started..].iter_mut().find(same) {
                Some(other) => other.so_far = other.so_far.max(call.so_far),
                None => self.open.push(call),
            }
        }
    }

    #[inline(always)]
    pub fn note_cap(&mut self, cap: Option<u32>) {
        self.iterations = self.iterations.max(cap.unwrap_or(0));
    }

    /// The largest cap among the sites that the running stage has run, or zero.
    pub fn iterations(&self) -> u32 {
        self.iterations
    }

    pub fn depth(&self) -> usize {
        self.stages.len()
    }

    /// The functions being called, outermost first.
    pub fn running(&self) -> impl Iterator<Item = FunctionId> {
        self.open.iter().map(|call| FunctionId(call.function))
    }
}

impl Machine<'_> {
    pub fn start_value(&mut self, function: FunctionId) {
        self.calls.carry_on(Progress { function: function.0, stages_left: 1, ..Progress::default() });
        self.start_stage();
    }

    pub fn finish_value(&mut self) {
        let (stage, usage) = self.close_stage();
        self.advance_calls(stage, usage);
    }

    pub fn start_stage(&mut self) {
        let calls = &mut self.calls;
        if let Some(tree) = &mut calls.tree {
            let functions = calls.open[calls.started..].iter().map(|call| FunctionId(call.function));
            self.store.heap.epoch = tree.enter(functions, self.steps);
        }
        calls.stages.push(StageStart {
            first_call: std::mem::replace(&mut calls.started, calls.open.len()),
            steps: self.steps,
            live: self.store.heap.live,
            input_copies: self.aborts.input_copies,
            overflows: self.aborts.overflows,
            environment_count: self.store.heap[self.environment].count,
            outer_peak: std::mem::replace(&mut self.store.heap.peak, self.store.heap.live),
            outer_iterations: std::mem::take(&mut calls.iterations),
        });
    }

    /// Ends a stage whose result is on the stack and whose environment is still the current one.
    pub fn finish_application(&mut self) {
        let (stage, mut usage) = self.close_stage();
        usage.steps += APPLICATION_STEPS;
        // The environment pair is new too, and outlives the stage if the result holds it.
        usage.cells = APPLICATION_CELLS.max(usage.cells + 1);
        let holds_environment = self.store.heap[self.environment].count > stage.environment_count;
        usage.kept += u64::from(holds_environment);
        self.advance_calls(stage, usage);
    }

    /// Drops the stages above `depth` unrecorded, as no input that the walk covers completes them.
    pub fn abandon_stages(&mut self, depth: usize) {
        while self.calls.depth() > depth {
            let (stage, _) = self.close_stage();
            self.calls.open.truncate(stage.first_call);
        }
    }

    #[inline(always)]
    fn close_stage(&mut self) -> (StageStart, Usage) {
        let stage = self.calls.stages.pop().expect("a stage is running");
        let usage = Usage {
            steps: self.steps - stage.steps,
            cells: self.store.heap.peak - stage.live,
            kept: self.store.heap.live.saturating_sub(stage.live),
            iterations: self.calls.iterations,
            overflows: self.aborts.overflows > stage.overflows,
            input_copies: self.aborts.input_copies - stage.input_copies,
        };
        self.store.heap.peak = self.store.heap.peak.max(stage.outer_peak);
        self.calls.iterations = usage.iterations.max(stage.outer_iterations);
        self.calls.started = stage.first_call;
        if let Some(tree) = &mut self.calls.tree {
            self.store.heap.epoch = tree.leave(self.steps);
        }
        (stage, usage)
    }

    #[inline(always)]
    fn advance_calls(&mut self, stage: StageStart, usage: Usage) {
        while self.calls.open.len() > stage.first_call {
            let mut call = self.calls.open.pop().expect("the length was checked");
            call.so_far.steps += usage.steps;
            call.so_far.cells = call.so_far.cells.max(call.so_far.kept + usage.cells);
            call.so_far.iterations = call.so_far.iterations.max(usage.iterations);
            call.so_far.overflows |= usage.overflows;
            call.so_far.input_copies += usage.input_copies;
            call.so_far.kept += usage.kept;
            call.stages_left -= 1;
            if call.stages_left == 0 {
                let record = &mut self.calls.records[call.function as usize];
                *record = CallRecord { calls: record.calls + 1, worst: record.worst.max(call.so_far) };
            } else {
                self.attach_to_top(call);
            }
        }
    }

    pub fn track_top(&mut self, function: FunctionId) {
        let stages_left = self.program.arities[function.index()];
        self.attach_to_top(Progress { function: function.0, stages_left, ..Progress::default() });
    }

    #[inline(always)]
    fn attach_to_top(&mut self, call: Progress) {
        let closure = self.pop();
        let tracked = tracked_closure(&mut self.store, closure, call);
        self.values.push(tracked);
    }
}

/// The call rides on the closure's code, so that a Church numeral, which takes the closure
/// apart, carries it on too.
fn tracked_closure(store: &mut Store, closure: Ref, call: Progress) -> Ref {
    store.heap.open(closure);
    let Cell { kind, count, a, b, .. } = store.heap[closure];
    match kind {
        CellKind::Pair if count == 1 => {
            store.heap[closure].a = tracked_code(store, Ref(a), call).0;
            closure
        }
        CellKind::Pair => {
            store.heap.retain(Ref(a));
            store.heap.retain(Ref(b));
            let code = tracked_code(store, Ref(a), call);
            let alias = store.heap.insert(CellKind::Pair, 0, code.0, b);
            store.heap[alias].host = closure;
            alias
        }
        CellKind::Choice => store.map_choice(closure, |store, closure| tracked_closure(store, closure, call)),
        _ => closure,
    }
}

fn tracked_code(store: &mut Store, code: Ref, call: Progress) -> Ref {
    match store.heap[code].kind {
        CellKind::Code | CellKind::Tracked => {
            let index = store.heap.calls.claim();
            store.heap.calls[index] = call;
            store.heap.insert(CellKind::Tracked, 0, code.0, index)
        }
        CellKind::Choice => store.map_choice(code, |store, code| tracked_code(store, code, call)),
        _ => code,
    }
}
