//! The one path from source to a program with its caps.

use std::sync::Arc;

use telomare_base::{Cancel, Cancelled, Verdict};
use telomare_lower::{Checked, Draft, Modules};
use telomare_sizing::Sizing;
use telomare_term::core::{Core, Program};
use telomare_term::{Arities, DefinitionId};

/// An entry file, taken as far as it compiles.
#[derive(Clone, Debug)]
pub struct Compiled {
    pub verdict: Verdict,
    pub draft: Arc<Draft>,
    pub checked: Checked,
    /// What the compiler's sizing makes of it. None for a library, and if the front end rejects it.
    pub sizing: Option<Arc<Sizing>>,
    /// The caps that the program runs with; none unless it compiles. Every run and bound takes its caps
    /// from here and not from `sizing`, so they need not be the compiler's.
    pub caps: Option<Caps>,
}

/// By site: its cap, or none where no call is known to stop.
pub type Caps = Vec<Option<u32>>;

/// Lowers, checks and sizes an entry file.
pub fn compile(modules: &Modules, cancel: &Cancel) -> Result<Compiled, Cancelled> {
    let draft = Arc::new(Draft::new(modules, cancel)?);
    let checked = draft.check(cancel)?;
    Compiled::new(draft, checked, |core| size(core, cancel))
}

/// The same without the type check, which would refuse a `main` that gives a function.
pub fn compile_untyped(modules: &Modules, cancel: &Cancel) -> Result<Compiled, Cancelled> {
    let draft = Arc::new(Draft::new(modules, cancel)?);
    let checked = match draft.program {
        Some(_) => Checked { verdict: Verdict::Ok, fatal: Vec::new(), unused: Vec::new(), term: None },
        None => draft.check(cancel)?,
    };
    Compiled::new(draft, checked, |core| size(core, cancel))
}

pub(crate) fn size(core: &Core, cancel: &Cancel) -> Result<Arc<Sizing>, Cancelled> {
    telomare_sizing::size(core, cancel).map(Arc::new)
}

impl Compiled {
    /// Decides the verdict and the caps. `size` lets a caller bring a remembered sizing.
    pub(crate) fn new(
        draft: Arc<Draft>,
        checked: Checked,
        size: impl FnOnce(&Core) -> Result<Arc<Sizing>, Cancelled>,
    ) -> Result<Self, Cancelled> {
        let program = draft.program.as_ref().filter(|_| checked.verdict == Verdict::Ok);
        let sizing = program.map(|program| size(&program.core)).transpose()?;
        let verdict = sizing.as_ref().map_or(checked.verdict, |sizing| sizing.verdict());
        // The caps found before sizing failed are not the program's.
        let caps = sizing.as_ref().filter(|_| verdict == Verdict::Ok).map(|sizing| sizing.caps.clone());
        Ok(Self { verdict, draft, checked, sizing, caps })
    }

    pub fn modules(&self) -> &Modules {
        &self.draft.linked.modules
    }

    /// None for a library, and if the front end rejects the file.
    pub fn program(&self) -> Option<&Program> {
        self.draft.program.as_ref().filter(|_| self.checked.verdict == Verdict::Ok)
    }
}

/// By function of the program: the applications that make one call. A call of `main` is one turn's.
pub(crate) fn arities_by_function(draft: &Draft, arities: &Arities) -> Vec<u32> {
    let arity = |&definition: &DefinitionId| {
        if Some(definition) == draft.main { 1 } else { arities.get(definition).total() }
    };
    draft.program.iter().flat_map(|program| &program.source.functions).map(arity).collect()
}
