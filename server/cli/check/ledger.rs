//! A library's budget is enforced by the programs that call it, which may be checked after it.

use std::collections::{HashSet, VecDeque};
use std::path::{Path, PathBuf};

use telomare_base::{Code, Diagnostic, Span, TextRange};
use telomare_files::real_path;
use telomare_lower::Modules;
use telomare_report::Report;

use super::Found;

/// A file with what was found in it, or with why it cannot be read.
pub(super) type Checked = (PathBuf, Result<Found, String>);

/// Keeps files in order, and holds them back while the first has a budget that no program has enforced yet.
#[derive(Default)]
pub(super) struct BudgetLedger {
    enforced: HashSet<(PathBuf, TextRange)>,
    waiting: VecDeque<Checked>,
}

impl BudgetLedger {
    /// Takes the next file, and gives those whose reports are now final.
    pub fn pass(&mut self, checked: Checked) -> impl Iterator<Item = Checked> {
        if let Ok(Found::Source(report)) = &checked.1 {
            self.enforced.extend(report.enforced_budgets().into_iter().map(|it| key(&report.modules, it)));
        }
        self.waiting.push_back(checked);
        std::iter::from_fn(|| if self.settle_first()? { self.waiting.pop_front() } else { None })
    }

    /// The files that still wait when no program is left.
    pub fn rest(mut self) -> impl Iterator<Item = Checked> {
        std::iter::from_fn(move || self.settle_first().and_then(|_| self.waiting.pop_front()))
    }

    /// Says whether all the budgets of the first waiting file are enforced.
    fn settle_first(&mut self) -> Option<bool> {
        let Ok(Found::Source(report)) = &mut self.waiting.front_mut()?.1 else { return Some(true) };
        let Report { modules, diagnostics, .. } = &mut **report;
        let is_open = |found: &Diagnostic| found.code == Code::BudgetUnenforced;
        diagnostics.retain(|found| !is_open(found) || !self.enforced.contains(&key(modules, found.span)));
        Some(!diagnostics.iter().any(is_open))
    }
}

fn key(modules: &Modules, comment: Span) -> (PathBuf, TextRange) {
    (real_path(Path::new(&**modules[comment.module].location())), comment.range)
}
