//! The requests: each converts its parameters, calls the editor features, and converts the answer back.

pub mod actions;
pub mod calls;
pub mod commands;
pub mod completion;
pub mod costs;
pub mod formatting;
pub mod navigation;
pub mod outline;
mod profile;
mod replay;

use std::sync::Arc;

use telomare_base::{Cancel, Cancelled};
use telomare_ide::costs::View;
use telomare_report::Tier;
use tower_lsp::jsonrpc::{Error, ErrorCode, Result};

use crate::revision::Revision;
use crate::worker::{Priority, Worker};

/// Waits for one tier of the revision's text.
async fn analyzed(revision: Arc<Revision>, tier: Tier) -> Result<(Arc<Revision>, View)> {
    let revision = revision.analyzed(tier).await.ok_or_else(Error::content_modified)?;
    let view = revision.view(tier).await.ok_or_else(Error::content_modified)??;
    Ok((revision, view))
}

/// Runs `work` on the analysis thread. Cancelling the request cancels it.
async fn compute<T: Clone + Send + Sync + 'static>(
    worker: &Worker,
    title: &str,
    work: impl Fn(&Cancel) -> std::result::Result<T, Cancelled> + Send + 'static,
) -> Result<T> {
    let (_ticket, task) = worker.submit(Priority::Request, title.to_owned(), work);
    Ok(task.result().await.ok_or_else(Error::request_cancelled)??)
}

/// The protocol's `RequestFailed`: the request was right, but cannot be done, for this reason.
fn failed(reason: impl Into<String>) -> Error {
    Error { code: ErrorCode::ServerError(-32803), message: reason.into().into(), data: None }
}
