//! Runs turns for a search, which needs thousands of them and meters only the few that it keeps.

use telomare_base::Cancel;
use telomare_term::Data;
use telomare_term::core::Core;

use crate::code::{Executable, Mode, Op};
use crate::meter::{Halt, Meter, RunLimits, Turn};

/// The steps that the meter takes in the time of one unit of the machine's work.
const STEPS_PER_WORK: u64 = 8;

/// A program that builds no towers and does its arithmetic at once. Its outcomes, depths and steps are
/// the meter's. Its cells are estimates, and it measures no calls.
#[derive(Debug)]
pub struct Scout {
    program: Executable,
    /// By arm: where it starts.
    arms: Vec<usize>,
}

/// What a scout saw of one turn.
#[derive(Clone, Debug)]
pub struct Sighting {
    pub turn: Result<Turn, Halt>,
    /// The arms of `if`s and triples that it took, in order of their numbers. All the scouts of one core
    /// term number them alike.
    pub arms: Vec<u32>,
    /// The steps that the meter would have taken in the same time.
    pub effort: u64,
}

impl Scout {
    /// `caps` are by site. Without them, every recursion runs as deep as it needs.
    pub fn new(core: &Core, caps: Option<&[Option<u32>]>) -> Self {
        let mode = Mode::Scout { capped: caps.is_some() };
        let program = Executable::compile(core, caps.unwrap_or(&vec![None; core.site_count]), &[], mode);
        let arms = (1..).zip(&program.ops).filter(|(_, op)| matches!(op, Op::Visit)).map(|(next, _)| next);
        Self { arms: arms.collect(), program }
    }

    /// The steps of `limits` limit the effort.
    pub fn turn(&self, input: &Data, limits: RunLimits, cancel: &Cancel) -> Sighting {
        let mut machine = match (Meter { program: &self.program, limits, cancel }).machine(input, None) {
            Ok(machine) => machine,
            Err(halt) => return Sighting { turn: Err(halt), arms: Vec::new(), effort: 0 },
        };
        (machine.limits.work, machine.limits.steps) = (limits.steps / STEPS_PER_WORK, u64::MAX);
        machine.visited = vec![false; self.program.ops.len()];
        let turn = machine.turn().map_err(Halt::from);
        let arms = (0..).zip(&self.arms).filter(|&(_, &start)| machine.visited[start]).map(|(arm, _)| arm);
        let effort = (machine.store.work + input.items().len() as u64) * STEPS_PER_WORK;
        Sighting { turn, arms: arms.collect(), effort }
    }
}
