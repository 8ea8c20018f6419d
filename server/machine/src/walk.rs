//! Bounds for every input, from running the machine on the unknown one.
//!
//! One run over all inputs would count the messages of failed checks beside work that only valid
//! input reaches. So the inputs are parted by the first check that they fail, each part is walked
//! by itself, and every figure is the largest of the parts'.

mod bounds;
mod cut;
mod overflow;
mod sample;
mod witness;

use std::sync::{Mutex, mpsc};

use telomare_base::{Cancel, Cancelled};
use telomare_bound::Bound;
use telomare_term::core::FunctionId;

pub use self::bounds::{Bounds, Walk};
pub use self::overflow::Suspect;
use self::overflow::suspects;
pub use self::witness::{MeteredInput, Witnesses};
use crate::code::Executable;
use crate::machine::abort::AtCheck;
use crate::machine::leads::Leads;
use crate::machine::{Limits, Machine, Stop};
use crate::store::guard::{Allowance, Guard};
use crate::store::heap::Ref;

/// How much work a walk may do. It is counted, never timed, so that results can be reproduced.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    /// For each part of the inputs.
    fuel: u64,
    allowance: Allowance,
}

impl Effort {
    pub const USUAL: Self = Self {
        fuel: 8_000_000,
        allowance: Allowance { operation: 1_000_000, purse: 2_000_000, nodes: 1_000_000 },
    };

    pub const BRIEF: Self =
        Self { fuel: 3_000_000, allowance: Allowance { operation: 400_000, purse: 800_000, nodes: 400_000 } };

    /// The same with each guard operation held to this much work, to exercise widening.
    pub fn with_guard_allowance(self, operation: u32) -> Self {
        Self { allowance: Allowance { operation, ..self.allowance }, ..self }
    }
}

/// How many checks get a part of their own. The inputs that first fail a later one share a part.
const SPLITS: usize = 8;
/// The memory of one part's heap, in cells of 32 bytes.
const FOOTPRINT: usize = 1_000_000;
/// A part that is larger than this when it splits off is walked at once, so that copies cannot pile up.
const LARGEST_WAITING: usize = 100_000;

/// The fuel or the memory ran out. What was found by then bounds nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GaveUp {
    /// The calls that were being walked, outermost first.
    pub calls: Vec<FunctionId>,
}

/// Which inputs a part of the walk answers for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Valid,
    Failing,
}

pub fn walk(
    program: &Executable,
    effort: Effort,
    cancel: &Cancel,
) -> Result<Result<Walk, GaveUp>, Cancelled> {
    let limits = Limits { work: effort.fuel, steps: u64::MAX / 2, footprint: FOOTPRINT };
    let mut machine = Machine::new(program, limits, effort.allowance, cancel);
    let input = machine.store.input.root(&mut machine.store.heap, &mut machine.store.guards);
    machine.values.push(machine.store.heap.retain(input));
    machine.aborts.at_check = AtCheck::Ask;
    machine.forks.leads = Some(Leads::default());

    let parts = walk_parts(machine, effort);
    cancel.check()?;
    let whole =
        |parts: Vec<Walk>| parts.into_iter().reduce(Walk::or).expect("the valid part is always walked");
    Ok(parts.into_iter().collect::<Result<_, _>>().map(whole))
}

/// Walks the valid inputs here, and shares the other parts with a second thread as they split off.
/// The valid part comes first.
fn walk_parts(mut machine: Machine, effort: Effort) -> Vec<Result<Walk, GaveUp>> {
    let (sender, receiver) = mpsc::channel::<(usize, Machine)>();
    let receiver = Mutex::new(receiver);
    let take = || receiver.lock().expect("no walk runs under the lock").recv().ok();
    let walk_part = |(order, mut machine): (usize, Machine)| {
        let result = machine.run();
        (order, Walker { machine, part: Part::Failing, effort }.conclude(result))
    };
    let walk_failing_parts = || std::iter::from_fn(take).map(walk_part).collect::<Vec<_>>();
    std::thread::scope(|scope| {
        let sender = sender;
        let mut helper = None;
        let mut order = 0;
        let mut parts = Vec::new();
        let result = loop {
            let result = machine.run();
            if result != Err(Stop::AtCheck) {
                break result;
            }
            order += 1;
            let mut failing = machine.clone();
            (machine.aborts.at_check, failing.aborts.at_check) = if order <= SPLITS {
                (AtCheck::PassOnce, AtCheck::FailOnce)
            } else {
                (AtCheck::Pass, AtCheck::Both)
            };
            if failing.store.heap.footprint() + failing.store.guards.footprint() > LARGEST_WAITING {
                parts.push(walk_part((order, failing)));
            } else {
                sender.send((order, failing)).expect("the receiver outlives the scope");
                helper.get_or_insert_with(|| scope.spawn(walk_failing_parts));
            }
        };
        drop(sender);
        let valid = Walker { machine, part: Part::Valid, effort }.conclude(result);
        // Without this part there are no bounds, so the waiting ones need not be walked.
        parts.extend(std::iter::from_fn(take).filter(|_| valid.is_ok()).map(walk_part));
        parts.push((0, valid));
        if let Some(helper) = helper {
            parts.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        parts.sort_by_key(|(order, _)| *order);
        parts.into_iter().map(|(_, part)| part).collect()
    })
}

/// A machine that answers for one part of the inputs.
struct Walker<'a> {
    machine: Machine<'a>,
    part: Part,
    effort: Effort,
}

impl Walker<'_> {
    /// Takes a part's first walk, and tightens it.
    fn conclude(mut self, result: Result<Ref, Stop>) -> Result<Walk, GaveUp> {
        let result = match result {
            Ok(result) => result,
            Err(Stop::NoInput) => return Ok(self.findings(false)),
            Err(_) => return Err(GaveUp { calls: self.machine.calls.running().collect() }),
        };
        let walk =
            Walk { suspects: suspects(&mut self.machine, result), ..self.findings(self.part == Part::Valid) };
        Ok(self.tighten(walk, result))
    }

    /// Drops the last walk's result, and walks the inputs of the part that are in `inputs`.
    fn walk_again(&mut self, last: Ref, inputs: Guard) -> Result<Ref, Stop> {
        self.drop_result(last);
        self.machine.restart(inputs);
        self.machine.store.guards.renew(self.effort.allowance);
        self.machine.forks.leads = Some(Leads::default());
        self.machine.aborts.at_check = if self.part == Part::Valid { AtCheck::Pass } else { AtCheck::Both };
        self.machine.run()
    }

    /// Checks in test builds that the counts balance, as every bound rests on that.
    fn drop_result(&mut self, result: Ref) {
        self.machine.store.heap.release(result);
        debug_assert_eq!(self.machine.store.heap.live, 0, "a cell is still counted");
    }

    /// The figures of the walk that has just ended.
    fn findings(&mut self, is_valid: bool) -> Walk {
        let turn = Bounds {
            // The input is evaluated as a literal, and stays live through the turn.
            steps: Bound::of_input(1, self.machine.steps),
            cells: Bound::of_input(
                1 + u64::from(self.machine.aborts.input_copies),
                self.machine.store.heap.peak,
            ),
            iterations: self.machine.calls.iterations(),
            may_overflow: self.machine.aborts.overflows > 0,
        };
        let (reached, store) = (self.machine.reached(), &mut self.machine.store);
        Walk {
            valid: is_valid.then(|| turn.clone()),
            any: turn,
            functions: self
                .machine
                .calls
                .records
                .iter()
                .map(|it| (it.calls > 0).then(|| it.worst.into()))
                .collect(),
            reached,
            valid_input_size: is_valid
                .then(|| store.input.largest_size(store.path, &mut store.guards))
                .flatten(),
            suspects: Vec::new(),
            witnesses: Witnesses::default(),
        }
    }
}
