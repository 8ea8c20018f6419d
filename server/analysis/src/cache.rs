//! Runs the engines on a file as it changes, and remembers their costly results.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};

use telomare_base::{Cancel, Cancelled};
use telomare_formula::Formulas;
use telomare_lower::{Draft, Modules};
use telomare_sizing::Sizing;
use telomare_term::Arities;
use telomare_term::core::Core;
use telomare_term::indexed::Indexed;

use crate::compile::{arities_by_function, size};
use crate::measure::Setup;
use crate::{Compiled, Measured, Tier};

/// All that the engines find in one entry file.
pub struct Findings {
    pub compiled: Compiled,
    pub tier: Tier,
    /// None unless it is a program that compiles.
    pub measured: Option<Arc<Measured>>,
    pub formulas: Formulas,
}

/// The results for one entry file's last text. An edit that leaves the core term alone is neither sized
/// nor walked again, and one that only moves a program's text keeps its formulas too.
#[derive(Default)]
pub struct Cache {
    core: Mutex<Option<Arc<KnownCore>>>,
    formulas: Mutex<Option<KnownFormulas>>,
}

/// What follows from a core term.
struct KnownCore {
    core: Core,
    sizing: Arc<Sizing>,
    /// By tier, each found when it is first asked for.
    measured: Mutex<[Option<Arc<Measured>>; 2]>,
}

struct KnownFormulas {
    term: Indexed,
    /// By definition.
    wanted: Vec<bool>,
    formulas: Formulas,
}

impl Cache {
    pub fn findings(&self, modules: &Modules, tier: Tier, cancel: &Cancel) -> Result<Findings, Cancelled> {
        let draft = &Arc::new(Draft::new(modules, cancel)?);
        std::thread::scope(|scope| {
            // Formulas need no caps, so they are found meanwhile. The walk waits only for the arities.
            let (send_arities, arities) = mpsc::channel();
            let formulas = scope.spawn(move || {
                let term = draft.indexed();
                let arities = Arities::of(&term, draft.definitions.len());
                send_arities.send(arities_by_function(draft, &arities)).ok();
                self.formulas(draft, term, &arities, cancel)
            });
            let mut known = None;
            let compiled = Compiled::new(draft.clone(), draft.check(cancel)?, |core| {
                Ok(known.insert(self.known_core(core, cancel)?).sizing.clone())
            })?;
            let mut measured = None;
            // Without arities the other thread has panicked, which joining it passes on.
            if let (Some(known), Some(caps), Ok(arities)) = (known, &compiled.caps, arities.recv()) {
                let setup = Setup { caps: caps.clone(), arities };
                measured = Some(known.measured(&setup, tier, cancel)?);
            }
            let formulas = formulas.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
            Ok(Findings { compiled, tier, measured, formulas })
        })
    }

    fn known_core(&self, core: &Core, cancel: &Cancel) -> Result<Arc<KnownCore>, Cancelled> {
        if let Some(known) = lock(&self.core).clone().filter(|known| known.core == *core) {
            return Ok(known);
        }
        let known = KnownCore { sizing: size(core, cancel)?, core: core.clone(), measured: Mutex::default() };
        Ok(lock(&self.core).insert(Arc::new(known)).clone())
    }

    fn formulas(
        &self,
        draft: &Draft,
        term: Indexed,
        arities: &Arities,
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
        // Hundreds of libraries can be open at once, each with all its imports in its term.
        *lock(&self.formulas) =
            draft.main.map(|_| KnownFormulas { term, wanted, formulas: formulas.clone() });
        Ok(formulas)
    }
}

impl KnownCore {
    fn measured(&self, setup: &Setup, tier: Tier, cancel: &Cancel) -> Result<Arc<Measured>, Cancelled> {
        // A tighter result that is already there serves the quick tier too, so that figures stay put.
        let known =
            lock(&self.measured)[tier as usize..].iter().flatten().rfind(|it| it.setup == *setup).cloned();
        if let Some(known) = known {
            return Ok(known);
        }
        let quick =
            (tier == Tier::Thorough).then(|| self.measured(setup, Tier::Quick, cancel)).transpose()?;
        let measured = Arc::new(Measured::new(&self.core, setup.clone(), quick.as_deref(), cancel)?);
        lock(&self.measured)[tier as usize] = Some(measured.clone());
        Ok(measured)
    }
}

/// A panic leaves nothing here half written.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
