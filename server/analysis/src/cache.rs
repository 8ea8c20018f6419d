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

/// All that the engines find in one entry file.
pub struct Findings {
    pub compiled: Compiled,
    pub tier: Tier,
    /// None unless it is a program with caps.
    pub measured: Option<Arc<Measured>>,
    pub formulas: Formulas,
}

/// The results for one entry file's last text. An edit that leaves the core term alone is neither sized
/// nor walked again, and one that only moves a program's text keeps its formulas too.
#[derive(Default)]
pub struct Cache {
    core: Mutex<Option<Arc<KnownCore>>>,
    /// The last tier that finished on that core.
    measured: Mutex<Option<(Arc<KnownCore>, Arc<Measured>)>>,
    formulas: Mutex<Option<KnownFormulas>>,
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
        std::thread::scope(|scope| {
            // Formulas need no caps, so they are found meanwhile. The caps wait only for the arities.
            let (send_arities, arities) = mpsc::channel();
            let formulas = scope.spawn(move || {
                let term = draft.indexed();
                let arities = Arities::of(&term, draft.definitions.len());
                send_arities.send(arities_by_function(draft, &arities)).ok();
                self.formulas(draft, term, &arities, tier, cancel)
            });
            let checked = draft.check(cancel)?;
            // Without arities the other thread has panicked, which joining it passes on.
            let mut compiled = Compiled::new(draft.clone(), checked);
            if let Ok(arities) = arities.recv() {
                compiled = compiled.sized(choice, |core| self.known_core(core, arities), cancel)?;
            }
            let mut measured = None;
            if let (Some(known), Some(caps)) = (&compiled.known, &compiled.caps) {
                measured = Some(self.measured(Job { compiled: &compiled, known, cancel }, caps, tier)?);
            }
            let formulas = formulas.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
            Ok(Findings { compiled, tier, measured, formulas })
        })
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
            .take()
            .filter(|known| known.wanted == wanted && known.term.has_shape_of(&term));
        let formulas = match known {
            Some(known) => known.formulas.moved_to(&term),
            None => Formulas::of(&term, arities, |it| wanted[it.index()], cancel)?,
        };
        let formulas = if tier == Tier::Thorough { formulas.deepened(&term, cancel)? } else { formulas };
        // Hundreds of libraries can be open at once, each with all its imports in its term.
        *lock(&self.formulas) =
            draft.main.map(|_| KnownFormulas { term, wanted, formulas: formulas.clone() });
        Ok(formulas)
    }
}
