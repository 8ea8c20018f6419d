//! The formulas of imported definitions that a file does not use yet, for completion.
//!
//! A file's own report leaves those out to keep each edit quick, so each import is analysed once by itself.

use std::sync::Arc;

use telomare_lower::Modules;
use telomare_report::{Analyzer, Report, Tier};

use crate::task::Task;
use crate::worker::{Panicked, Priority, Ticket, Worker};

/// How many imports are analysed. A file's direct imports come first.
const LIMIT: usize = 16;

/// The imports of the file that was last worked on.
#[derive(Default)]
pub struct Libraries(Vec<Library>);

struct Library {
    modules: Modules,
    report: Task<Result<Arc<Report>, Panicked>>,
    _ticket: Ticket,
}

impl Libraries {
    /// Starts on the imports of `importer` that are new or have changed, and drops all others.
    pub fn follow(&mut self, importer: &Modules, worker: &Worker) {
        let mut earlier = std::mem::take(&mut self.0);
        for (_, module) in importer.iter().skip(1).take(LIMIT) {
            let modules = importer.load_among(module.clone());
            let kept = earlier.iter().position(|library| library.modules == modules);
            self.0
                .push(kept.map_or_else(|| Library::start(modules, worker), |kept| earlier.swap_remove(kept)));
        }
    }

    pub fn finished(&self) -> Vec<Arc<Report>> {
        self.0.iter().filter_map(|library| library.report.finished()?.ok()).collect()
    }
}

impl Library {
    fn start(modules: Modules, worker: &Worker) -> Self {
        let (title, analyzed) = (format!("Analyzing {}", modules.entry().name()), modules.clone());
        let (_ticket, report) = worker.submit(Priority::Request, title, move |cancel| {
            Analyzer::default().analyze(&analyzed, Tier::Quick, cancel).map(Arc::new)
        });
        Self { modules, report, _ticket }
    }
}
