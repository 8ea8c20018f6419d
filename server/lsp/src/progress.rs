//! Shows one progress item while the analysis thread is on a long job.

use tokio::sync::watch;
use tokio::time::timeout;
use tower_lsp::Client;
use tower_lsp::lsp_types::notification::Progress;
use tower_lsp::lsp_types::request::WorkDoneProgressCreate;
use tower_lsp::lsp_types::{
    NumberOrString, ProgressParams, ProgressParamsValue, WorkDoneProgress, WorkDoneProgressBegin,
    WorkDoneProgressCreateParams, WorkDoneProgressEnd,
};

use crate::publisher::LONG_ANALYSIS;

pub async fn show(client: Client, mut activity: watch::Receiver<Option<String>>) {
    for number in 0_u64.. {
        let Some(title) = long_job(&mut activity).await else { return };
        let token = NumberOrString::String(format!("telomare/{number}"));
        let create = WorkDoneProgressCreateParams { token: token.clone() };
        if client.send_request::<WorkDoneProgressCreate>(create).await.is_err() {
            return;
        }
        let send = |progress| {
            let value = ProgressParamsValue::WorkDone(progress);
            client.send_notification::<Progress>(ProgressParams { token: token.clone(), value })
        };
        send(WorkDoneProgress::Begin(WorkDoneProgressBegin { title, ..Default::default() })).await;
        _ = activity.changed().await;
        send(WorkDoneProgress::End(WorkDoneProgressEnd::default())).await;
    }
}

/// Waits until one job has run for long, and gives its title.
async fn long_job(activity: &mut watch::Receiver<Option<String>>) -> Option<String> {
    loop {
        let title = activity.wait_for(Option::is_some).await.ok()?.clone();
        if timeout(LONG_ANALYSIS, activity.changed()).await.is_err() {
            return title;
        }
    }
}
