//! One state of an open document. It never changes, and its analyses are futures.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use telomare_ide::costs::{Costs, Hint, HintSettings, History, View};
use telomare_lower::Modules;
use telomare_report::Tier;
use tokio::time::Instant;
use tower_lsp::lsp_types::Url;

use crate::analysis::Analyses;
use crate::documents;
use crate::greeting::Abilities;
use crate::lines::Lines;
use crate::task::Task;
use crate::tried::TriedFixes;
use crate::worker::Panicked;

pub struct Revision {
    /// The document's key: its decoded path, or its URI if it has no path.
    pub path: PathBuf,
    /// As the client spells it.
    pub uri: Url,
    pub version: i32,
    pub lines: Lines,
    pub analyses: Analyses,
    /// Those of the saved texts, if they differ.
    pub saved: Option<Analyses>,
    pub history: History,
    pub tried_fixes: TriedFixes,
    pub hint_settings: HintSettings,
    pub abilities: Abilities,
    pub created: Instant,
    /// The revision that replaced this one, if the document's own text stayed the same.
    pub successor: Task<Arc<Revision>>,
}

impl Revision {
    pub fn modules(&self) -> &Modules {
        &self.analyses.own.modules
    }

    pub fn folder(&self) -> Option<&Path> {
        documents::file(&self.path)?.parent()
    }

    /// Waits for one tier. There is nothing if a later revision has cancelled it.
    pub async fn view(&self, tier: Tier) -> Option<Result<View, Panicked>> {
        self.analyses.view(tier).await
    }

    /// The tiers that have finished, the better one first.
    pub fn finished(&self) -> impl Iterator<Item = View> {
        self.analyses.finished()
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
        let mut history = self.history.clone();
        history.set_saved(self.saved.iter().flat_map(Analyses::finished).collect());
        Costs { history: &history, ..self.costs(current) }.hints(self.hint_settings)
    }
}
