//! Runs one turn on a known input, and counts exactly what the compiler counts.

use rustc_hash::FxHashSet;
use telomare_base::{Cancel, exact_figure};
use telomare_term::core::{NodeId, SiteId};
use telomare_term::{Data, Item};

use crate::code::{Executable, Origin};
use crate::machine::abort::Detail;
use crate::machine::calls::CallRecord;
use crate::machine::{Limits, Machine, Stop};
use crate::profile::{CallTree, Profile};
use crate::store::guard::Allowance;
use crate::store::heap::{CellKind, Ref};

#[derive(Clone, Copy)]
pub struct Meter<'a> {
    pub program: &'a Executable,
    pub limits: RunLimits,
    pub cancel: &'a Cancel,
}

/// The most that one turn may take.
#[derive(Clone, Copy, Debug)]
pub struct RunLimits {
    pub steps: u64,
    pub cells: usize,
}

impl RunLimits {
    /// For a run that a person waits for: a few seconds, and about 250 MB.
    pub const PATIENT: Self = Self { steps: 2_000_000_000, cells: 4_000_000 };
    /// For a run that an analysis or an editor makes by itself.
    pub const BRIEF: Self = Self { steps: 100_000_000, cells: 2_000_000 };
    /// Cells are numbered in 32 bits.
    pub const LIFTED: Self = Self { steps: u64::MAX, cells: 1 << 31 };
}

/// Why a turn did not finish.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    TooManySteps,
    TooManyCells,
    Cancelled,
}

impl Halt {
    /// What the turn did, as a predicate: "took more than 100 steps".
    pub fn describe(self, limits: RunLimits) -> String {
        match self {
            Self::TooManySteps => format!("took more than {} steps", exact_figure(limits.steps)),
            Self::TooManyCells => format!("needed more than {} cells", exact_figure(limits.cells as u64)),
            Self::Cancelled => "was cancelled".to_owned(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Turn {
    pub outcome: Outcome,
    pub steps: u64,
    pub built: u64,
    pub peak: u64,
    /// Whether it passed every refinement, even those whose failure would go unnoticed.
    pub valid: bool,
    /// The refinements that it failed, in order.
    pub failed_checks: Vec<NodeId>,
    /// The refinement whose failure is the outcome.
    pub aborted_by: Option<NodeId>,
    /// Whether any site ran past its cap, noticed or not.
    pub overflowed: bool,
    /// By function.
    pub functions: Vec<CallRecord>,
    /// By site: the most tests that one call ran.
    pub reached: Vec<u32>,
    /// Which overflow is the outcome, counting from one.
    overflow_number: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    Data(Data),
    /// The result holds an aborted value with this payload.
    Aborted(Data),
    /// The result holds the aborted value of a site that ran past its cap.
    Overflow(SiteId),
    /// The result needs an operation that cannot be carried out, such as calling a number.
    Stuck,
    /// The result holds a function.
    Function,
}

impl<'a> Meter<'a> {
    /// Applies the program to one input.
    pub fn turn(&self, input: &Data) -> Result<Turn, Halt> {
        Ok(self.machine(input, None)?.turn()?)
    }

    /// The applications that were running, outermost first, when the overflow that `turn` ends in came
    /// about. Many callers can share one site, and this tells them apart. `turn` is that of `input`.
    pub fn overflowing_calls(&self, input: &Data, turn: &Turn) -> Result<Vec<NodeId>, Halt> {
        let Some(overflow) = turn.overflow_number else { return Ok(Vec::new()) };
        let mut machine = self.machine(input, None)?;
        machine.aborts.watched = overflow;
        machine.run()?;
        Ok(machine.aborts.watched_calls)
    }

    /// Says which calls a turn spends its steps in, and which built the cells of its known `peak`.
    pub fn profile(&self, input: &Data, peak: u64) -> Result<Profile, Halt> {
        let mut machine = self.machine(input, Some(peak))?;
        machine.run()?;
        let tree = machine.calls.tree.take().expect("a profiled machine has a tree");
        Ok(tree.finish(machine.steps, &machine.store.heap.census))
    }

    pub(crate) fn machine(&self, input: &Data, profiled_peak: Option<u64>) -> Result<Machine<'a>, Halt> {
        if input.items().len() > self.limits.cells {
            return Err(Halt::TooManyCells);
        }
        let RunLimits { steps, cells } = self.limits;
        let limits = Limits { work: steps, steps, footprint: cells };
        let mut machine = Machine::new(self.program, limits, Allowance::UNUSED, self.cancel);
        (machine.aborts.keeps_payloads, machine.folds_towers) = (true, true);
        if let Some(peak) = profiled_peak {
            machine.calls.tree = Some(CallTree::default());
            machine.store.heap.census_at = peak;
        }
        // The input is evaluated as a literal, beside the code that applies the program to it.
        for item in input.items().iter().rev() {
            let value = match *item {
                Item::Number(number) => machine
                    .store
                    .heap
                    .number(u32::try_from(number).ok().filter(|&it| it < 1 << 31).ok_or(Halt::TooManyCells)?),
                Item::Pair => {
                    let (left, right) = (machine.pop(), machine.pop());
                    machine.store.heap.pair(left, right)
                }
            };
            machine.values.push(value);
        }
        (machine.steps, machine.built) = (input.size(), input.size() / 2);
        Ok(machine)
    }
}

impl Machine<'_> {
    pub(crate) fn turn(&mut self) -> Result<Turn, Stop> {
        let result = self.run()?;
        let (mut aborted_by, mut overflow_number) = (None, None);
        let outcome = match self.flaw(result) {
            None => Outcome::Data(self.read(result)?),
            Some(flaw) if self.store.is_code(flaw) => Outcome::Function,
            Some(flaw) => match self.aborts.details.remove(&flaw) {
                Some(Detail { origin: Origin::Overflow(site), overflows, .. }) => {
                    overflow_number = Some(overflows);
                    Outcome::Overflow(site)
                }
                Some(Detail { origin: Origin::Check(check), payload: Some(payload), .. }) => {
                    aborted_by = Some(check);
                    Outcome::Aborted(payload)
                }
                _ => Outcome::Stuck,
            },
        };
        Ok(Turn {
            outcome,
            steps: self.steps,
            built: self.built,
            peak: self.store.heap.peak,
            valid: self.aborts.failed_checks.is_empty(),
            failed_checks: std::mem::take(&mut self.aborts.failed_checks),
            aborted_by,
            overflowed: self.aborts.overflows > 0,
            reached: self.reached(),
            functions: std::mem::take(&mut self.calls.records),
            overflow_number,
        })
    }

    /// What keeps a result from being data: its first aborted value, or else some code.
    fn flaw(&self, result: Ref) -> Option<Ref> {
        let mut code = None;
        let mut seen = FxHashSet::default();
        let mut unvisited = vec![result];
        while let Some(value) = unvisited.pop() {
            let cell = self.store.heap[value];
            match cell.kind {
                CellKind::Pair if cell.count == 1 || seen.insert(value) => {
                    unvisited.extend([Ref(cell.b), Ref(cell.a)])
                }
                CellKind::Tower => unvisited.push(Ref(cell.a)),
                CellKind::Code | CellKind::Tracked => code = Some(value),
                CellKind::Aborted => return Some(value),
                _ => {}
            }
        }
        code
    }
}

impl From<Stop> for Halt {
    fn from(stop: Stop) -> Self {
        match stop {
            Stop::OutOfFuel => Self::TooManySteps,
            Stop::OutOfMemory => Self::TooManyCells,
            Stop::Cancelled => Self::Cancelled,
            Stop::AtCheck | Stop::NoInput => unreachable!("the meter follows a check whichever way it goes"),
        }
    }
}
