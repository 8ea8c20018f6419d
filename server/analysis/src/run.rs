//! Meters a program's turns, without a walk.

use telomare_base::Cancel;
use telomare_machine::{Executable, Halt, Meter, Outcome, Profile, RunLimits, Turn};
use telomare_term::core::{Core, NodeId};
use telomare_term::{Data, Definition, turn};

use crate::Compiled;

/// A program that is ready to run.
pub struct Runnable {
    executable: Executable,
    /// By function, in the order of [`Turn::functions`].
    pub functions: Vec<Definition>,
    /// The place of `main` among them.
    pub main: Option<usize>,
}

impl Runnable {
    /// None for a library, and for a program that has no caps.
    pub fn new(compiled: &Compiled) -> Option<Self> {
        let executable =
            Executable::new(&compiled.program()?.core, compiled.caps.as_ref()?, &compiled.arities());
        Self::with_names(compiled, executable)
    }

    /// Every recursion runs as deep as it needs. None for a library, and if the front end rejects the file.
    pub fn uncapped(compiled: &Compiled) -> Option<Self> {
        Self::with_names(compiled, Executable::uncapped(&compiled.program()?.core, &compiled.arities()))
    }

    fn with_names(compiled: &Compiled, executable: Executable) -> Option<Self> {
        let (draft, functions) = (&compiled.draft, &compiled.program()?.source.functions);
        Some(Self {
            executable,
            functions: functions.iter().map(|id| draft.definitions[id.index()].clone()).collect(),
            main: functions.iter().position(|&id| Some(id) == draft.main),
        })
    }

    /// For a term that was read from a compiled file, which names no function.
    pub fn without_names(core: &Core, caps: &[Option<u32>]) -> Self {
        Self { executable: Executable::new(core, caps, &[]), functions: Vec::new(), main: None }
    }

    pub fn turn(&self, input: &Data, limits: RunLimits, cancel: &Cancel) -> Result<Turn, Halt> {
        Meter { program: &self.executable, limits, cancel }.turn(input)
    }

    /// Where a turn's steps go, and the cells of its known `peak`.
    pub fn profile(
        &self,
        input: &Data,
        peak: u64,
        limits: RunLimits,
        cancel: &Cancel,
    ) -> Result<Profile, Halt> {
        Meter { program: &self.executable, limits, cancel }.profile(input, peak)
    }

    /// The last turn of a session of these lines. None if the session ends before it.
    pub fn replay(&self, lines: &[String], limits: RunLimits, cancel: &Cancel) -> Option<Turn> {
        let opening = self.turn(&turn::opening_input(), limits, cancel).ok()?;
        lines.iter().try_fold(opening, |last, line| {
            let Outcome::Data(result) = last.outcome else { return None };
            self.turn(&turn::input(line, &turn::display_and_state(&result)?.1?), limits, cancel).ok()
        })
    }

    /// The applications, outermost first, that led to the overflow in which `turn` of `input` ends.
    pub fn overflowing_calls(&self, input: &Data, turn: &Turn, limits: RunLimits) -> Vec<NodeId> {
        let meter = Meter { program: &self.executable, limits, cancel: &Cancel::default() };
        meter.overflowing_calls(input, turn).unwrap_or_default()
    }
}
