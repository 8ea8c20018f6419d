//! From source to a report.

use std::sync::{Arc, Mutex, PoisonError};

use telomare_analysis::{Cache, CapsChoice, Compiled, Findings};
use telomare_base::{Cancel, Cancelled, Diagnostic, Verdict};
use telomare_lower::Modules;

use crate::assemble::{calls_all_its_own, compile_diagnostics};
use crate::{Report, Tier, retained};

/// Analyses one entry file as it changes.
#[derive(Default)]
pub struct Analyzer {
    caps_choice: Option<CapsChoice>,
    cache: Cache,
    trials: Mutex<Vec<Arc<Cache>>>,
}

/// Analyses edited texts, to see what an edit would do. The same trials come in the same order after
/// an edit that changes no code, so each has a cache of its own.
pub(crate) struct Trials<'a> {
    caches: &'a Mutex<Vec<Arc<Cache>>>,
    begun: usize,
    pub cancel: &'a Cancel,
}

impl Analyzer {
    /// A choice overrides the file's `-- @caps` comment.
    pub fn with_caps(caps_choice: Option<CapsChoice>) -> Self {
        Self { caps_choice, ..Self::default() }
    }

    pub fn analyze(&self, modules: &Modules, tier: Tier, cancel: &Cancel) -> Result<Report, Cancelled> {
        self.report(modules, tier, cancel, |_| Ok(()))
    }

    /// The quick tier. If no hint would show a formula, `first` gets a report that has not waited for any.
    pub fn analyze_edit(
        &self,
        modules: &Modules,
        cancel: &Cancel,
        first: impl FnOnce(Report),
    ) -> Result<Report, Cancelled> {
        self.report(modules, Tier::Quick, cancel, |findings| {
            if calls_all_its_own(findings) {
                first(Report::of(findings, None, &mut Trials { caches: &self.trials, begun: 0, cancel })?);
            }
            Ok(())
        })
    }

    fn report(
        &self,
        modules: &Modules,
        tier: Tier,
        cancel: &Cancel,
        first: impl FnOnce(&Findings) -> Result<(), Cancelled>,
    ) -> Result<Report, Cancelled> {
        let (findings, formulas) =
            self.cache.with_formulas(modules, self.caps_choice, tier, cancel, first)?;
        let trials = &mut Trials { caches: &self.trials, begun: 0, cancel };
        let mut report = Report::of(&findings, Some(&formulas), trials)?;
        if tier == Tier::Thorough {
            report.add_diagnostics(retained::find(&report, trials)?);
        }
        Ok(report)
    }

    /// Takes no more tiers than it needs to say whether the file is sound and within its budgets.
    pub fn settle(&self, modules: &Modules, cancel: &Cancel) -> Result<Report, Cancelled> {
        let report = self.analyze(modules, Tier::Settled, cancel)?;
        if report.unsettled { self.analyze(modules, Tier::Thorough, cancel) } else { Ok(report) }
    }
}

impl Trials<'_> {
    pub fn findings(&mut self, modules: &Modules, caps: CapsChoice) -> Result<Findings, Cancelled> {
        self.next_cache().findings(modules, Some(caps), Tier::Quick, self.cancel)
    }

    /// The quick tier's report. It has formulas only if it is a library's, which has no other bounds.
    pub fn report(&mut self, modules: &Modules, caps: CapsChoice) -> Result<Report, Cancelled> {
        if modules.entry().parse().tree().main().is_some() {
            return Report::of(&self.findings(modules, caps)?, None, self);
        }
        let (findings, formulas) =
            self.next_cache().with_formulas(modules, Some(caps), Tier::Quick, self.cancel, |_| Ok(()))?;
        Report::of(&findings, Some(&formulas), self)
    }

    fn next_cache(&mut self) -> Arc<Cache> {
        let mut caches = self.caches.lock().unwrap_or_else(PoisonError::into_inner);
        if caches.len() == self.begun {
            caches.push(Arc::default());
        }
        self.begun += 1;
        caches[self.begun - 1].clone()
    }
}

/// Why a file has no caps to run with; nothing if it has, or is a library without faults.
pub fn rejection(compiled: &Compiled) -> Vec<Diagnostic> {
    let is_accepted = compiled.caps.is_some() || compiled.verdict == Verdict::Ok;
    if is_accepted { Vec::new() } else { compile_diagnostics(compiled).0 }
}
