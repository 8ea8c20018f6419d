//! One state of an open document. It never changes, and its analyses are futures.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use telomare_base::ModuleId;
use telomare_ide::costs::{Costs, Hint, HintSettings, History, View};
use telomare_lower::Modules;
use telomare_report::{Analyzer, Report, Tier};
use tokio::time::Instant;
use tower_lsp::lsp_types::Url;

use crate::documents;
use crate::lines::Lines;
use crate::settings::Abilities;
use crate::task::Task;
use crate::worker::{Panicked, Priority, Ticket, Worker};

pub struct Revision {
    /// The document's key: its decoded path, or its URI if it has no path.
    pub path: PathBuf,
    /// As the client spells it.
    pub uri: Url,
    pub version: i32,
    pub lines: Lines,
    pub analysis: Arc<Analysis>,
    /// The open program that the document shows its costs in, and its place there.
    pub importer: Option<(Arc<Analysis>, ModuleId)>,
    pub history: History,
    pub hint_settings: HintSettings,
    pub abilities: Abilities,
    pub created: Instant,
    /// The revision that replaced this one, if the document's own text stayed the same.
    pub successor: Task<Arc<Revision>>,
}

/// Both tiers' work on one entry file with its imports.
pub struct Analysis {
    pub modules: Modules,
    quick: Task<Result<Arc<Report>, Panicked>>,
    thorough: Task<Result<Arc<Report>, Panicked>>,
}

impl Analysis {
    /// Queues the work. Dropping the tickets cancels it.
    pub fn start(modules: Modules, analyzer: &Arc<Analyzer>, worker: &Worker) -> (Arc<Self>, [Ticket; 2]) {
        let submit = |tier, priority, verb| {
            let (modules, analyzer) = (modules.clone(), analyzer.clone());
            let title = format!("{verb} {}", modules[ModuleId::ENTRY].name());
            worker.submit(priority, title, move |cancel| {
                analyzer.analyze(&modules, tier, cancel)?.with_examples(cancel).map(trimmed)
            })
        };
        let (quick_ticket, quick) = submit(Tier::Quick, Priority::Edit, "Analyzing");
        let (thorough_ticket, thorough) = submit(Tier::Thorough, Priority::Idle, "Tightening the bounds of");
        (Arc::new(Self { modules, quick, thorough }), [quick_ticket, thorough_ticket])
    }

    async fn report(&self, tier: Tier) -> Option<Result<Arc<Report>, Panicked>> {
        match tier {
            Tier::Quick => self.quick.result().await,
            Tier::Thorough => self.thorough.result().await,
        }
    }
}

fn trimmed(mut report: Report) -> Arc<Report> {
    report.forget_unused_imports();
    Arc::new(report)
}

impl Revision {
    pub fn modules(&self) -> &Modules {
        &self.analysis.modules
    }

    pub fn folder(&self) -> Option<&Path> {
        documents::folder(&self.path)
    }

    /// Waits for one tier. There is nothing if a later revision has cancelled it.
    pub async fn view(&self, tier: Tier) -> Option<Result<View, Panicked>> {
        let own = self.analysis.report(tier).await?;
        let importer = match &self.importer {
            Some((analysis, module)) => analysis.report(tier).await?.ok().map(|report| (report, *module)),
            None => None,
        };
        Some(own.map(|own| View::new(own, importer)))
    }

    /// The tiers that have finished, the better one first.
    pub fn finished(&self) -> impl Iterator<Item = View> {
        let finished = |tier| futures::FutureExt::now_or_never(self.view(tier))??.ok();
        [Tier::Thorough, Tier::Quick].into_iter().filter_map(finished)
    }

    /// Waits for one tier, here or in a successor, and gives the revision that has it. There is none if
    /// the document was edited or closed first.
    pub async fn analyzed(mut self: Arc<Self>, tier: Tier) -> Option<Arc<Self>> {
        while self.view(tier).await.is_none() {
            self = self.successor.result().await?;
        }
        Some(self)
    }

    /// Ends when the document is edited or closed.
    pub async fn outdated(mut self: Arc<Self>) {
        while let Some(successor) = self.successor.result().await {
            self = successor;
        }
    }

    pub fn costs<'a>(&'a self, current: Option<&'a View>) -> Costs<'a> {
        Costs { modules: self.modules(), current, history: &self.history }
    }

    pub fn hints(&self, current: Option<&View>) -> Vec<Hint> {
        self.costs(current).hints(self.hint_settings)
    }
}
