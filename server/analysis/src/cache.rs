//! Runs the engines on a file as it changes, and remembers their costly results.

use std::sync::{Arc, Mutex, mpsc};

use telomare_base::{Cancel, Cancelled};
use telomare_formula::Formulas;
use telomare_lower::{Draft, Modules};
use telomare_syntax::directives::CapsChoice;
use telomare_term::Arities;
use telomare_term::core::Core;
use telomare_term::indexed::Indexed;

use crate::compile::arities_by_function;
use crate::known::{KnownCore, lock};
use crate::measure::Job;
use crate::{Caps, Compiled, Measured, Tier};

/// All that the engines find in one entry file, but for its formulas.
pub struct Findings {
    pub compiled: Compiled,
    pub tier: Tier,
    /// None unless it is a program with caps.
    pub measured: Option<Arc<Measured>>,
}

/// The results for one entry file's last text. An edit that leaves the core term alone is neither sized
/// nor walked again, and one that only moves a program's text keeps its formulas too.
#[derive(Default)]
pub struct Cache {
    core: Mutex<Option<Arc<KnownCore>>>,
    /// The last tier that finished on that core.
    measured: Mutex<Option<(Arc<KnownCore>, Arc<Measured>)>>,
    formulas: Mutex<Option<Arc<KnownFormulas>>>,
}

struct KnownFormulas {
    term: Indexed,
    /// By definition.
    wanted: Vec<bool>,
    formulas: Formulas,
}

impl Cache {
    /// A `choice` overrides the file's `-- @caps` comment.
    pub fn findings(
        &self,
        modules: &Modules,
        choice: Option<CapsChoice>,
        tier: Tier,
        cancel: &Cancel,
    ) -> Result<Findings, Cancelled> {
        let draft = &Arc::new(Draft::new(modules, cancel)?);
        let arities =
            || Some(arities_by_function(draft, &Arities::of(&draft.indexed(), draft.definitions.len())));
        self.of_draft(draft, arities, choice, tier, cancel)
    }

    /// Formulas need no caps, so they are found meanwhile. `first` gets the rest without waiting for them.
    pub fn with_formulas(
        &self,
        modules: &Modules,
        choice: Option<CapsChoice>,
        tier: Tier,
        cancel: &Cancel,
        first: impl FnOnce(&Findings) -> Result<(), Cancelled>,
    ) -> Result<(Findings, Formulas), Cancelled> {
        let draft = &Arc::new(Draft::new(modules, cancel)?);
        std::thread::scope(|scope| {
            let (send_arities, arities) = mpsc::channel();
            let formulas = scope.spawn(move || {
                let term = draft.indexed();
                let arities = Arities::of(&term, draft.definitions.len());
                send_arities.send(arities_by_function(draft, &arities)).ok();
                self.formulas(draft, term, &arities, tier, cancel)
            });
            // Without arities the other thread has panicked, which joining it passes on.
            let findings = self.of_draft(draft, || arities.recv().ok(), choice, tier, cancel)?;
            first(&findings)?;
            let formulas = formulas.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
            Ok((findings, formulas))
        })
    }

    fn of_draft(
        &self,
        draft: &Arc<Draft>,
        arities: impl FnOnce() -> Option<Vec<u32>>,
        choice: Option<CapsChoice>,
        tier: Tier,
        cancel: &Cancel,
    ) -> Result<Findings, Cancelled> {
        let mut compiled = Compiled::new(draft.clone(), draft.check(cancel)?);
        if let Some(arities) = arities() {
            compiled = compiled.sized(choice, |core| self.known_core(core, arities), cancel)?;
        }
        let mut measured = None;
        if let (Some(known), Some(caps)) = (&compiled.known, &compiled.caps) {
            measured = Some(self.measured(Job { compiled: &compiled, known, cancel }, caps, tier)?);
        }
        Ok(Findings { compiled, tier, measured })
    }

    fn known_core(&self, core: &Core, arities: Vec<u32>) -> Arc<KnownCore> {
        let mut last = lock(&self.core);
        last.take_if(|known| known.core != *core || known.arities != arities);
        last.get_or_insert_with(|| Arc::new(KnownCore::new(core, arities))).clone()
    }

    fn measured(&self, job: Job, caps: &Caps, tier: Tier) -> Result<Arc<Measured>, Cancelled> {
        let is_current = |(known, last): &(Arc<KnownCore>, Arc<Measured>)| {
            Arc::ptr_eq(known, job.known) && last.is_for(job, caps)
        };
        let last = lock(&self.measured).clone();
        let mut measured = match last.filter(is_current) {
            Some((_, last)) => last,
            None => Arc::new(Measured::quick(job, caps.clone())?),
        };
        // A later tier's result serves the quick tier too, so that figures stay put.
        if measured.tier < tier {
            measured = Arc::new(Measured::clone(&measured).deeper(job, tier)?);
        }
        *lock(&self.measured) = Some((job.known.clone(), measured.clone()));
        Ok(measured)
    }

    fn formulas(
        &self,
        draft: &Draft,
        term: Indexed,
        arities: &Arities,
        tier: Tier,
        cancel: &Cancel,
    ) -> Result<Formulas, Cancelled> {
        let mut wanted = draft.used.clone();
        if let Some(main) = draft.main {
            wanted[main.index()] = false;
        }
        let known = lock(&self.formulas)
            .clone()
            .filter(|known| known.wanted == wanted && known.term.has_shape_of(&term));
        let formulas = match known {
            Some(known) => known.formulas.clone().moved_to(&term),
            None => Formulas::of(&term, arities, |it| wanted[it.index()], cancel)?,
        };
        let formulas = if tier == Tier::Thorough { formulas.deepened(&term, cancel)? } else { formulas };
        // Hundreds of libraries can be open at once, each with all its imports in its term.
        *lock(&self.formulas) =
            draft.main.map(|_| Arc::new(KnownFormulas { term, wanted, formulas: formulas.clone() }));
        Ok(formulas)
    }
}
