//! Runs the stages of an analysis, and remembers the costly ones by core term.

use std::sync::{Arc, Mutex, PoisonError, mpsc};

use telomare_base::{Cancel, Cancelled, Verdict};
use telomare_formula::Formulas;
use telomare_lower::{Draft, Modules};
use telomare_term::Arities;
use telomare_term::core::{Core, Program};
use telomare_term::indexed::Indexed;

use crate::assemble::{Compiled, Findings};
use crate::measure::{SizedCore, arities_by_function};
use crate::{Report, Tier, retained};

/// Analyses one entry file as it changes. An edit that leaves the core term alone is neither sized
/// nor walked again, and one that only moves a program's text keeps its formulas too.
#[derive(Default)]
pub struct Analyzer {
    last: Mutex<Option<Arc<SizedCore>>>,
    last_formulas: Mutex<Option<KnownFormulas>>,
}

struct KnownFormulas {
    term: Indexed,
    /// By definition.
    wanted: Vec<bool>,
    formulas: Formulas,
}

impl Analyzer {
    pub fn analyze(&self, modules: &Modules, tier: Tier, cancel: &Cancel) -> Result<Report, Cancelled> {
        let mut report = self.report(modules, tier, cancel)?;
        if tier == Tier::Thorough {
            report.diagnostics.extend(retained::find(&report, cancel)?);
            report
                .diagnostics
                .sort_by_key(|diagnostic| (diagnostic.span.module, diagnostic.span.range.start()));
        }
        Ok(report)
    }

    /// The analysis without the hints that need trial analyses of their own.
    pub(crate) fn report(&self, modules: &Modules, tier: Tier, cancel: &Cancel) -> Result<Report, Cancelled> {
        let draft = &Draft::new(modules, cancel)?;
        std::thread::scope(|scope| {
            // Formulas need no caps, so they are found meanwhile. The walk waits only for the arities.
            let (send_arities, arities) = mpsc::channel();
            let formulas = scope.spawn(move || {
                let term = draft.indexed();
                let arities = Arities::of(&term, draft.definitions.len());
                let by_function = |program: &Program| arities_by_function(program, &arities, draft.main);
                send_arities.send(draft.program.as_ref().map(by_function).unwrap_or_default()).ok();
                self.formulas(draft, term, &arities, cancel)
            });
            let checked = draft.check(cancel)?;
            let compiled = match draft.program.as_ref().filter(|_| checked.verdict == Verdict::Ok) {
                Some(program) => {
                    let sized = self.sized(&program.core, cancel)?;
                    // Without arities the other thread has panicked, which joining it passes on.
                    let measure = arities.recv().ok().map(|arities| sized.measure(arities, tier, cancel));
                    Some(Compiled { program, measured: measure.transpose()?.flatten(), sized })
                }
                None => None,
            };
            let formulas = formulas.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
            Ok(Findings { modules, tier, draft, checked, compiled, formulas }.report())
        })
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
        let last = || self.last_formulas.lock().unwrap_or_else(PoisonError::into_inner);
        let known = last().take().filter(|known| known.wanted == wanted && known.term.has_shape_of(&term));
        let formulas = match known {
            Some(known) => known.formulas.moved_to(&term),
            None => Formulas::of(&term, arities, |it| wanted[it.index()], cancel)?,
        };
        // Hundreds of libraries can be open at once, each with all its imports in its term.
        *last() = draft.main.map(|_| KnownFormulas { term, wanted, formulas: formulas.clone() });
        Ok(formulas)
    }

    fn sized(&self, core: &Core, cancel: &Cancel) -> Result<Arc<SizedCore>, Cancelled> {
        let last = || self.last.lock().unwrap_or_else(PoisonError::into_inner);
        let known = last().clone();
        if let Some(known) = known.filter(|known| known.core == *core) {
            return Ok(known);
        }
        let sized = Arc::new(SizedCore::new(core, cancel)?);
        *last() = Some(sized.clone());
        Ok(sized)
    }
}
