//! Tells the client what each revision's analyses find, without being asked.
//!
//! A document's diagnostics have one owner at a time: each revision's task first awaits that of the
//! revision before, which ends as soon as its analyses are cancelled. So they leave in revision order.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use telomare_ide::costs::View;
use telomare_report::Tier;
use tokio::sync::Notify;
use tokio::time::timeout_at;
use tower_lsp::Client;
use tower_lsp::lsp_types::notification::Notification;
use tower_lsp::lsp_types::{Diagnostic, DiagnosticSeverity, MessageType, Url};

use crate::convert;
use crate::marks::{Access, Place, touch};
use crate::revision::Revision;
use crate::task::{self, Task};
use crate::worker::Panicked;

/// An analysis that takes longer is announced, and its hints may have been answered with old ones.
pub const LONG_ANALYSIS: Duration = Duration::from_millis(200);

/// Neovim can paint old hints between a refresh and its reply. A second refresh this much later mends it.
const SECOND_REFRESH: Duration = Duration::from_millis(200);

#[derive(Clone)]
pub struct Publisher {
    client: Client,
    hints_changed: Arc<Notify>,
}

#[derive(Serialize, Deserialize)]
struct Status {
    uri: Url,
    state: State,
    text: String,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum State {
    Analyzing,
    Ready,
    Failed,
}

impl Notification for Status {
    type Params = Self;
    const METHOD: &'static str = "telomare/status";
}

impl Publisher {
    pub fn new(client: Client) -> Self {
        Self { client, hints_changed: Arc::default() }
    }

    /// `edited` says that the document's own text changed, after which clients ask for hints unprompted.
    pub fn publish(&self, revision: Arc<Revision>, edited: bool, previous: Option<Task<()>>) -> Task<()> {
        let publisher = self.clone();
        after(previous, async move { _ = publisher.publish_tiers(&revision, edited).await })
    }

    /// Takes a closed document's diagnostics away.
    pub fn clear(&self, revision: Arc<Revision>, previous: Option<Task<()>>) -> Task<()> {
        let publisher = self.clone();
        after(previous, async move { publisher.send(&revision.path, &revision.uri, Vec::new(), None).await })
    }

    pub fn warn(&self, message: String) {
        let client = self.client.clone();
        task::spawn(async move { client.show_message(MessageType::WARNING, message).await });
    }

    /// Asks the client for fresh hints whenever they change. Changes that come close together share a request.
    pub async fn refresh_hints(self) {
        loop {
            self.hints_changed.notified().await;
            _ = self.client.inlay_hint_refresh().await;
            tokio::time::sleep(SECOND_REFRESH).await;
            _ = self.client.inlay_hint_refresh().await;
        }
    }

    async fn publish_tiers(&self, revision: &Revision, edited: bool) -> Option<()> {
        let unfinished_saved = revision.saved.as_ref().filter(|saved| !saved.are_finished());
        let is_long = timeout_at(revision.created + LONG_ANALYSIS, revision.view(Tier::Quick)).await.is_err();
        if is_long {
            self.status(revision, State::Analyzing, "analyzing".to_owned()).await;
        }
        let quick = revision.view(Tier::Quick).await?;
        let first = diagnostics(revision, &quick);
        self.send(&revision.path, &revision.uri, first.clone(), Some(revision.version)).await;
        self.summarize(revision, &quick).await;
        if is_long || !edited || revision.abilities.needs_every_refresh {
            self.hints_changed.notify_one();
        }

        let thorough = revision.view(Tier::Thorough).await?;
        let second = diagnostics(revision, &thorough);
        if second != first {
            self.send(&revision.path, &revision.uri, second, Some(revision.version)).await;
        }
        if thorough.is_ok() {
            self.summarize(revision, &thorough).await;
            if revision.hints(thorough.as_ref().ok()) != revision.hints(quick.as_ref().ok()) {
                self.hints_changed.notify_one();
            }
        }
        if let Some(saved) = unfinished_saved {
            _ = saved.view(Tier::Thorough).await?;
            self.hints_changed.notify_one();
        }
        Some(())
    }

    async fn send(&self, path: &Path, uri: &Url, diagnostics: Vec<Diagnostic>, version: Option<i32>) {
        touch(Access::Write, Place::Published(path));
        self.client.publish_diagnostics(uri.clone(), diagnostics, version).await;
    }

    async fn summarize(&self, revision: &Revision, outcome: &Result<View, Panicked>) {
        match outcome.as_ref().map_err(Panicked::to_string).and_then(View::summary) {
            // The thorough tier may yet find an error.
            Ok(text) if outcome.as_ref().is_ok_and(|view| view.program().unsettled) => {
                self.status(revision, State::Analyzing, text).await
            }
            Ok(text) => self.status(revision, State::Ready, text).await,
            Err(text) => self.status(revision, State::Failed, text).await,
        }
    }

    async fn status(&self, revision: &Revision, state: State, text: String) {
        if revision.abilities.status {
            self.client.send_notification::<Status>(Status { uri: revision.uri.clone(), state, text }).await;
        }
    }
}

fn after(previous: Option<Task<()>>, work: impl Future<Output = ()> + Send + 'static) -> Task<()> {
    task::spawn(async move {
        if let Some(previous) = previous {
            previous.result().await;
        }
        work.await;
    })
}

fn diagnostics(revision: &Revision, outcome: &Result<View, Panicked>) -> Vec<Diagnostic> {
    match outcome {
        Ok(view) => {
            let found = revision.history.diagnostics(view);
            found
                .iter()
                .map(|(found, report)| convert::diagnostic(revision, found, &report.modules))
                .collect()
        }
        Err(panicked) => vec![Diagnostic {
            severity: Some(DiagnosticSeverity::ERROR),
            source: Some(convert::SOURCE.to_owned()),
            message: panicked.to_string(),
            ..Diagnostic::default()
        }],
    }
}
