//! Bounds for every input, from running the machine on the unknown one.
//!
//! One run over all inputs would count the messages of failed checks beside work that only valid
//! input reaches. So the inputs are split by the first check that they fail, each part is walked
//! apart, and every figure is the largest of the parts'.

use std::sync::{Mutex, mpsc};

use telomare_base::{Cancel, Cancelled};
use telomare_bound::Bound;
use telomare_term::Data;
use telomare_term::core::FunctionId;

use crate::abort::AtCheck;
use crate::calls::Usage;
use crate::code::Executable;
use crate::guard::Allowance;
use crate::heap::Ref;
use crate::machine::{Limits, Machine, Stop};
use crate::overflow::Suspect;
use crate::witness::Leads;

/// How much work a walk may do. It is counted, never timed, so that results can be reproduced.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    /// For each part of the inputs.
    fuel: u64,
    allowance: Allowance,
    /// How many checks get a part of their own. The inputs that first fail a later one share a part.
    splits: usize,
    finds_costly_inputs: bool,
}

impl Effort {
    pub const QUICK: Self = Self {
        fuel: 3_000_000,
        allowance: Allowance { operation: 500, purse: 100_000, nodes: 1 << 20 },
        splits: 4,
        finds_costly_inputs: false,
    };
    pub const THOROUGH: Self = Self {
        fuel: 100_000_000,
        allowance: Allowance { operation: 1_000_000, purse: 20_000_000, nodes: 1_800_000 },
        splits: 8,
        finds_costly_inputs: true,
    };

    /// The same with each guard operation held to this much work, to exercise widening.
    pub fn with_guard_allowance(self, operation: u32) -> Self {
        Self { allowance: Allowance { operation, ..self.allowance }, ..self }
    }
}

/// The memory of one part's heap, in cells of 32 bytes.
const FOOTPRINT: usize = 2_000_000;

#[derive(Clone, Debug)]
pub struct Walk {
    /// A whole turn, on any input.
    pub any: Bounds,
    /// A whole turn on input that passes every check; none if no input does.
    pub valid: Option<Bounds>,
    /// The most cells that such an input can have, if the checks pin that.
    pub valid_input_size: Option<u64>,
    /// By function: the worst call, if any input makes one.
    pub functions: Vec<Option<Bounds>>,
    /// By site: the most tests that one call runs.
    pub reached: Vec<u32>,
    /// Sites that valid input may overflow.
    pub suspects: Vec<Suspect>,
    /// Inputs that are likely to come near the bounds.
    pub costly_inputs: Vec<Data>,
    /// Whether more effort could give smaller bounds.
    pub widened: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Bounds {
    pub steps: Bound,
    pub cells: Bound,
    /// The largest cap among the sites that run, or zero.
    pub iterations: u32,
}

/// The fuel or the memory ran out. What was found by then bounds nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GaveUp {
    /// The calls that were being walked, outermost first.
    pub calls: Vec<FunctionId>,
}

pub fn walk(
    program: &Executable,
    effort: Effort,
    cancel: &Cancel,
) -> Result<Result<Walk, GaveUp>, Cancelled> {
    let limits = Limits { work: effort.fuel, steps: u64::MAX / 2, footprint: FOOTPRINT };
    let mut machine = Machine::new(program, limits, effort.allowance, cancel);
    let input = machine.input.root(&mut machine.heap, &mut machine.guards);
    machine.values.push(machine.heap.retain(input));
    machine.aborts.at_check = AtCheck::Ask;
    machine.forks.leads = effort.finds_costly_inputs.then(Leads::default);

    let parts = walk_parts(machine, effort.splits);
    cancel.check()?;
    let whole =
        |parts: Vec<Walk>| parts.into_iter().reduce(Walk::or).expect("the valid part is always walked");
    Ok(parts.into_iter().collect::<Result<_, _>>().map(whole))
}

/// Walks the valid inputs here, and shares the other parts with a second thread as they split off.
fn walk_parts(mut machine: Machine, splits: usize) -> Vec<Result<Walk, GaveUp>> {
    let (sender, receiver) = mpsc::channel::<(usize, Machine)>();
    let receiver = Mutex::new(receiver);
    let take = || receiver.lock().expect("no walk runs under the lock").recv().ok();
    let walk_failing_parts = || {
        let walk_part = |(order, mut machine): (usize, Machine)| {
            let result = machine.run();
            (order, machine.summary(result, false))
        };
        std::iter::from_fn(take).map(walk_part).collect::<Vec<_>>()
    };
    std::thread::scope(|scope| {
        let sender = sender;
        let mut helper = None;
        let mut order = 0;
        let result = loop {
            let result = machine.run();
            if result != Err(Stop::AtCheck) {
                break result;
            }
            order += 1;
            let mut failing = machine.clone();
            (machine.aborts.at_check, failing.aborts.at_check) = if order <= splits {
                (AtCheck::PassOnce, AtCheck::FailOnce)
            } else {
                (AtCheck::Pass, AtCheck::Both)
            };
            sender.send((order, failing)).expect("the receiver outlives the scope");
            helper.get_or_insert_with(|| scope.spawn(walk_failing_parts));
        };
        drop(sender);
        let mut parts = vec![(0, machine.summary(result, true))];
        parts.extend(walk_failing_parts());
        if let Some(helper) = helper {
            parts.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        parts.sort_by_key(|(order, _)| *order);
        parts.into_iter().map(|(_, part)| part).collect()
    })
}

impl Machine<'_> {
    fn summary(mut self, result: Result<Ref, Stop>, is_valid: bool) -> Result<Walk, GaveUp> {
        let result = match result {
            Ok(result) => Some(result),
            Err(Stop::NoInput) => None,
            Err(_) => return Err(GaveUp { calls: self.calls.running().collect() }),
        };
        let copies = self.aborts.input_copies;
        let turn = Bounds {
            // The input is evaluated as a literal, and stays live through the turn.
            steps: Bound::of_input(1, self.steps),
            cells: Bound::of_input(1 + u64::from(copies), self.heap.peak),
            iterations: self.calls.iterations(),
        };
        let valid_result = result.filter(|_| is_valid);
        Ok(Walk {
            valid: valid_result.map(|_| turn.clone()),
            any: turn,
            functions: self.calls.records.iter().map(|it| (it.calls > 0).then(|| it.worst.into())).collect(),
            reached: self.reached(),
            widened: self.guards.widened,
            valid_input_size: valid_result.and_then(|_| self.input.largest_size(self.path, &mut self.guards)),
            suspects: valid_result.map(|result| self.suspects(result)).unwrap_or_default(),
            costly_inputs: result.map(|_| self.costly_inputs()).unwrap_or_default(),
        })
    }
}

impl Walk {
    /// Takes in a part that fails a check.
    fn or(mut self, other: Self) -> Self {
        self.any = self.any.max(&other.any);
        for (mine, theirs) in self.functions.iter_mut().zip(other.functions) {
            *mine = theirs.into_iter().chain(mine.take()).reduce(|a, b| a.max(&b));
        }
        for (mine, theirs) in self.reached.iter_mut().zip(other.reached) {
            *mine = theirs.max(*mine);
        }
        self.costly_inputs.extend(other.costly_inputs);
        self.widened |= other.widened;
        self
    }

    /// Takes each figure of another walk of the same program where that is smaller. Both are sound,
    /// and more effort does not always give less.
    pub fn tightened_by(mut self, other: &Self) -> Self {
        let least = |mine: Option<Bounds>, theirs: &Option<Bounds>| Some(mine?.min(theirs.as_ref()?));
        self.any = self.any.min(&other.any);
        self.valid = least(self.valid, &other.valid);
        self.valid_input_size = self.valid_input_size.into_iter().chain(other.valid_input_size).min();
        for (mine, theirs) in self.functions.iter_mut().zip(&other.functions) {
            *mine = least(mine.take(), theirs);
        }
        for (mine, &theirs) in self.reached.iter_mut().zip(&other.reached) {
            *mine = theirs.min(*mine);
        }
        self
    }
}

impl Bounds {
    fn max(self, other: &Self) -> Self {
        Self {
            steps: self.steps.max(&other.steps),
            cells: self.cells.max(&other.cells),
            iterations: self.iterations.max(other.iterations),
        }
    }

    fn min(self, other: &Self) -> Self {
        let least = |mine: Bound, theirs: &Bound| if mine.covers(theirs) { theirs.clone() } else { mine };
        Self {
            steps: least(self.steps, &other.steps),
            cells: least(self.cells, &other.cells),
            iterations: self.iterations.min(other.iterations),
        }
    }
}

impl From<Usage> for Bounds {
    fn from(usage: Usage) -> Self {
        Self {
            steps: Bound::constant(usage.steps),
            cells: Bound::of_input(usage.input_copies.into(), usage.cells),
            iterations: usage.iterations,
        }
    }
}
