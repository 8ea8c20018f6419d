//! The one path from source to a program with its caps.

use std::sync::Arc;

use telomare_base::{Cancel, Cancelled, Verdict};
use telomare_lower::{Checked, Draft, Modules};
use telomare_shape::{InputPart, Limits, SafeCaps, UnboundedPart};
use telomare_sizing::Sizing;
use telomare_syntax::directives::CapsChoice;
use telomare_term::core::{Core, Program};
use telomare_term::{Arities, DefinitionId};

use crate::known::KnownCore;

/// An entry file, taken as far as it compiles.
#[derive(Clone)]
pub struct Compiled {
    /// The compiler's, unless safe caps were chosen.
    pub verdict: Verdict,
    pub draft: Arc<Draft>,
    pub checked: Checked,
    /// What the compiler's sizing makes of it. None for a library, if the front end rejects it, and if
    /// safe caps were chosen.
    pub sizing: Option<Arc<Sizing>>,
    /// What the shape walk makes of it, if safe caps were chosen or the compiler's sizing gave up.
    pub safe: Option<Arc<SafeCaps>>,
    /// The parts of the input that the shape walk finds unbounded. It is asked only if there are no caps.
    pub unbounded: Arc<Vec<UnboundedPart>>,
    /// The caps that every run and bound is for; none unless there are any.
    pub caps: Option<Caps>,
    pub caps_choice: CapsChoice,
    pub(crate) known: Option<Arc<KnownCore>>,
}

/// By site: its cap, or none where no call is known to stop.
pub type Caps = Vec<Option<u32>>;

/// Lowers, checks and sizes an entry file. A `choice` overrides the file's `-- @caps` comment.
pub fn compile(
    modules: &Modules,
    choice: Option<CapsChoice>,
    cancel: &Cancel,
) -> Result<Compiled, Cancelled> {
    compile_unsized(modules, cancel)?.with_caps(choice, cancel)
}

/// The same up to the type check, for a run with no caps.
pub fn compile_unsized(modules: &Modules, cancel: &Cancel) -> Result<Compiled, Cancelled> {
    let draft = Arc::new(Draft::new(modules, cancel)?);
    Ok(Compiled::new(draft.clone(), draft.check(cancel)?))
}

/// The same without the type check, which would refuse a `main` that gives a function. It is not sized yet.
pub fn compile_untyped(modules: &Modules, cancel: &Cancel) -> Result<Compiled, Cancelled> {
    let draft = Arc::new(Draft::new(modules, cancel)?);
    let checked = match draft.program {
        Some(_) => Checked { verdict: Verdict::Ok, fatal: Vec::new(), unused: Vec::new(), term: None },
        None => draft.check(cancel)?,
    };
    Ok(Compiled::new(draft, checked))
}

impl Compiled {
    pub(crate) fn new(draft: Arc<Draft>, checked: Checked) -> Self {
        let (verdict, caps_choice) = (checked.verdict, CapsChoice::Compiler);
        Self {
            verdict,
            draft,
            checked,
            unbounded: Arc::default(),
            sizing: None,
            safe: None,
            caps: None,
            caps_choice,
            known: None,
        }
    }

    /// Finds its caps, as [`compile`] does.
    pub fn with_caps(self, choice: Option<CapsChoice>, cancel: &Cancel) -> Result<Self, Cancelled> {
        let arities = self.program().map(|_| self.arities()).unwrap_or_default();
        self.sized(choice, |core| Arc::new(KnownCore::new(core, arities)), cancel)
    }

    /// Decides the verdict and the caps. `know` lets a caller bring what it remembers of the core term.
    pub(crate) fn sized(
        mut self,
        choice: Option<CapsChoice>,
        know: impl FnOnce(&Core) -> Arc<KnownCore>,
        cancel: &Cancel,
    ) -> Result<Self, Cancelled> {
        let choice =
            choice.or_else(|| self.modules().entry().parse().caps_choice().map(|(choice, _)| choice));
        self.caps_choice = choice.unwrap_or(CapsChoice::Compiler);
        let Some(known) = self.program().map(|program| know(&program.core)) else { return Ok(self) };
        if self.caps_choice == CapsChoice::Compiler {
            let sizing = self.sizing.insert(known.sizing(cancel)?);
            self.verdict = sizing.verdict();
            // The caps found before sizing failed are not the program's.
            self.caps = (self.verdict == Verdict::Ok).then(|| sizing.caps.clone());
            if matches!(self.verdict, Verdict::UnboundedInput | Verdict::OverBudget) {
                self.unbounded = known.unbounded_parts(cancel)?;
            }
            if self.verdict == Verdict::Unknown && choice.is_none() {
                self.caps_choice = CapsChoice::Safe;
            }
        }
        if self.caps_choice == CapsChoice::Safe {
            let verdict = match &**self.safe.insert(known.safe_caps(&self.draft, cancel)?) {
                SafeCaps::Found { caps, .. } => {
                    self.caps = Some(caps.clone());
                    Verdict::Ok
                }
                SafeCaps::Unbounded(parts) => {
                    self.unbounded = Arc::new(parts.clone());
                    Verdict::UnboundedInput
                }
                SafeCaps::GaveUp(_) => Verdict::Unknown,
            };
            self.verdict = self.sizing.as_ref().map_or(verdict, |sizing| sizing.verdict());
        }
        self.known = Some(known);
        Ok(self)
    }

    /// Limits on these parts of the input that suit the program, if there are any.
    pub fn fitting_limits(&self, parts: &[InputPart], cancel: &Cancel) -> Result<Option<Limits>, Cancelled> {
        let known = self.known.as_ref().filter(|_| !parts.is_empty());
        known.map_or(Ok(None), |known| telomare_shape::fitting_limits(known.code(), parts, cancel))
    }

    pub fn modules(&self) -> &Modules {
        &self.draft.linked.modules
    }

    /// None for a library, and if the front end rejects the file.
    pub fn program(&self) -> Option<&Program> {
        self.draft.program.as_ref().filter(|_| self.checked.verdict == Verdict::Ok)
    }

    /// By function of the program: the applications that make one call.
    pub(crate) fn arities(&self) -> Vec<u32> {
        match &self.known {
            Some(known) => known.arities.clone(),
            None => arities_by_function(
                &self.draft,
                &Arities::of(&self.draft.indexed(), self.draft.definitions.len()),
            ),
        }
    }
}

/// A call of `main` is one turn's.
pub(crate) fn arities_by_function(draft: &Draft, arities: &Arities) -> Vec<u32> {
    let arity = |&definition: &DefinitionId| {
        if Some(definition) == draft.main { 1 } else { arities.get(definition).total() }
    };
    draft.program.iter().flat_map(|program| &program.source.functions).map(arity).collect()
}
