//! Meters a program's turns, without a walk.

use telomare_base::Cancel;
use telomare_machine::{Executable, Halt, Meter, RunLimits, Turn};
use telomare_term::core::Core;
use telomare_term::{Arities, Data, Definition};

use crate::Compiled;
use crate::compile::arities_by_function;

/// A program that is ready to run.
pub struct Runnable {
    executable: Executable,
    /// By function, in the order of [`Turn::functions`].
    pub functions: Vec<Definition>,
    /// The place of `main` among them.
    pub main: Option<usize>,
}

impl Runnable {
    /// None for a library, and for a program that does not compile.
    pub fn new(compiled: &Compiled) -> Option<Self> {
        let (draft, program, caps) = (&compiled.draft, compiled.program()?, compiled.caps.as_ref()?);
        let arities = Arities::of(&draft.indexed(), draft.definitions.len());
        let functions = &program.source.functions;
        Some(Self {
            executable: Executable::new(&program.core, caps, &arities_by_function(draft, &arities)),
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
}
