mod examples;
mod soundness;
mod unbounded;

use telomare_base::Cancel;
use telomare_lower::{Draft, Modules};
use telomare_machine::{Executable, Meter, RunLimits, Turn};
use telomare_shape::Code;
use telomare_term::core::Core;
use telomare_term::{Arities, Data};

/// A program that lowers, whether or not the compiler would accept it.
struct Program {
    core: Core,
    arities: Vec<u32>,
}

impl Program {
    fn new(source: &str) -> Self {
        let draft = Draft::new(&Modules::from_sources(&[("test", source)]), &Cancel::default()).unwrap();
        let program = draft.program.as_ref().unwrap_or_else(|| panic!("it does not lower:\n{source}"));
        let arities = Arities::of(&draft.indexed(), draft.definitions.len());
        let arities = program.source.functions.iter().map(|&it| arities.get(it).total()).collect();
        Self { core: program.core.clone(), arities }
    }

    fn code(&self) -> Code {
        Code::new(&self.core, &self.arities)
    }

    fn with_caps(&self, caps: &[Option<u32>]) -> Executable {
        Executable::new(&self.core, caps, &self.arities)
    }
}

/// None for a turn that is too long for a test.
fn run(program: &Executable, input: &Data) -> Option<Turn> {
    let limits = RunLimits { steps: 1_000_000, ..RunLimits::BRIEF };
    Meter { program, limits, cancel: &Cancel::default() }.turn(input).ok()
}
