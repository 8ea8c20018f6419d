//! The work on one text, as a future for each tier.

use std::cell::Cell;
use std::sync::Arc;

use telomare_base::ModuleId;
use telomare_ide::costs::View;
use telomare_lower::Modules;
use telomare_report::{Analyzer, Report, Tier};

use crate::task::{self, Promise, Task};
use crate::worker::{Panicked, Priority, Ticket, Worker};

/// Both tiers' work on one entry file with its imports.
pub struct Analysis {
    pub modules: Modules,
    /// The quick tier without its formulas, if that is enough for hints.
    early: Task<Arc<Report>>,
    quick: Task<Result<Arc<Report>, Panicked>>,
    thorough: Task<Result<Arc<Report>, Panicked>>,
}

/// The analyses that a document shows.
#[derive(Clone)]
pub struct Analyses {
    pub own: Arc<Analysis>,
    /// The open program that the document shows its costs in, and its place there.
    pub importer: Option<(Arc<Analysis>, ModuleId)>,
}

impl Analysis {
    /// Queues the work. Dropping the tickets cancels it.
    pub fn start(modules: Modules, analyzer: &Arc<Analyzer>, worker: &Worker) -> (Arc<Self>, Vec<Ticket>) {
        Self::queue(modules, None, Priority::Edit, analyzer, worker)
    }

    /// For a text that nobody is waiting for. What `earlier` has finished on it is kept.
    pub fn when_idle(modules: Modules, earlier: Option<&Self>, worker: &Worker) -> (Arc<Self>, Vec<Ticket>) {
        Self::queue(modules, earlier, Priority::Idle, &Arc::default(), worker)
    }

    fn queue(
        modules: Modules,
        earlier: Option<&Self>,
        quick_priority: Priority,
        analyzer: &Arc<Analyzer>,
        worker: &Worker,
    ) -> (Arc<Self>, Vec<Ticket>) {
        let mut tickets = Vec::new();
        let (promise, early) = task::promise();
        let mut submit = |tier, priority, verb, early: Option<Promise<_>>| {
            if let Some(finished) = earlier.map(|it| it.task(tier)).filter(|it| it.finished().is_some()) {
                return finished.clone();
            }
            let (modules, analyzer) = (modules.clone(), analyzer.clone());
            let title = format!("{verb} {}", modules.entry().name());
            let early = Cell::new(early);
            let (ticket, task) = worker.submit(priority, title, move |cancel| {
                let report = match early.take() {
                    Some(early) => analyzer.analyze_edit(&modules, cancel, |it| early.keep(Arc::new(it)))?,
                    None => analyzer.analyze(&modules, tier, cancel)?,
                };
                report.with_examples(cancel).map(trimmed)
            });
            tickets.push(ticket);
            task
        };
        // Of two idle jobs the newer goes first.
        let thorough = submit(Tier::Thorough, Priority::Idle, "Tightening the bounds of", None);
        let quick = submit(Tier::Quick, quick_priority, "Analyzing", Some(promise));
        (Arc::new(Self { modules, early, quick, thorough }), tickets)
    }

    fn task(&self, tier: Tier) -> &Task<Result<Arc<Report>, Panicked>> {
        match tier {
            Tier::Quick => &self.quick,
            Tier::Settled | Tier::Thorough => &self.thorough,
        }
    }
}

fn trimmed(mut report: Report) -> Arc<Report> {
    report.forget_unused_imports();
    Arc::new(report)
}

impl Analyses {
    /// Waits for one tier. There is nothing if a later change has cancelled it.
    pub async fn view(&self, tier: Tier) -> Option<Result<View, Panicked>> {
        let own = self.own.task(tier).result().await?;
        let importer = match &self.importer {
            Some((analysis, module)) => analysis.task(tier).result().await?.ok().map(|it| (it, *module)),
            None => None,
        };
        Some(own.map(|own| View::new(own, importer)))
    }

    /// Waits for a view that serves for hints alone. There is none if a hint may show a formula.
    pub async fn early_view(&self) -> Option<View> {
        let own = self.importer.is_none().then_some(&self.own)?;
        Some(View::new(own.early.result().await?, None))
    }

    /// The tiers that have finished, the better one first.
    pub fn finished(&self) -> impl Iterator<Item = View> {
        let finished = |tier| futures::FutureExt::now_or_never(self.view(tier))??.ok();
        [Tier::Thorough, Tier::Quick].into_iter().filter_map(finished)
    }

    pub fn are_finished(&self) -> bool {
        let mut all = self.importer.iter().map(|(analysis, _)| analysis).chain([&self.own]);
        all.all(|analysis| analysis.quick.finished().is_some() && analysis.thorough.finished().is_some())
    }
}

/// Equal when they are the very same work.
impl PartialEq for Analyses {
    fn eq(&self, other: &Self) -> bool {
        let importer = |analyses: &Self| analyses.importer.as_ref().map(|(it, _)| Arc::as_ptr(it));
        Arc::ptr_eq(&self.own, &other.own) && importer(self) == importer(other)
    }
}
