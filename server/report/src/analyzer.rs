//! From source to a report.

use telomare_analysis::{Cache, Compiled};
use telomare_base::{Cancel, Cancelled, Diagnostic, Verdict};
use telomare_lower::Modules;

use crate::sizing::SizedProgram;
use crate::{Report, Tier, front_end_diagnostics, retained};

/// Analyses one entry file as it changes.
#[derive(Default)]
pub struct Analyzer(Cache);

impl Analyzer {
    pub fn analyze(&self, modules: &Modules, tier: Tier, cancel: &Cancel) -> Result<Report, Cancelled> {
        let mut report = Report::of(&self.0.findings(modules, tier, cancel)?);
        if tier == Tier::Thorough {
            report.add_diagnostics(retained::find(&report, cancel)?);
        }
        Ok(report)
    }
}

/// The diagnostics of the stage that refuses a file; none if it compiles.
pub fn rejection(compiled: &Compiled) -> Vec<Diagnostic> {
    if compiled.verdict == Verdict::Ok {
        return Vec::new();
    }
    match SizedProgram::new(compiled) {
        Some(sized) => sized.diagnostics(),
        None => front_end_diagnostics(&compiled.draft, &compiled.checked),
    }
}
