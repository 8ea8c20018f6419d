//! Inlay hints, hovers and the lens.

use std::sync::Arc;
use std::time::Duration;

use serde_json::json;
use telomare_base::TextSize;
use telomare_ide::costs::View;
use telomare_report::Tier;
use tokio::time::{timeout, timeout_at};
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::*;

use super::commands;
use crate::publisher::LONG_ANALYSIS;
use crate::revision::Revision;

/// How long a hint request is held when a refresh can bring the result later.
const SHORT_HOLD: Duration = Duration::from_millis(500);

/// Other clients never ask again, so theirs is held for nearly as long as they wait.
const LONG_HOLD: Duration = Duration::from_secs(7);

pub async fn hints(revision: Arc<Revision>, range: Range) -> Result<Vec<InlayHint>> {
    // With no old hints to show meanwhile, an early answer would gain nothing.
    let can_follow_up = revision.abilities.refreshes_hints && !revision.history.is_empty();
    let hold = if can_follow_up { SHORT_HOLD } else { LONG_HOLD };
    let (revision, early) = match timeout(hold, soonest(revision.clone())).await {
        Ok(analyzed) => analyzed.ok_or_else(Error::content_modified)?,
        Err(_) => (revision, None),
    };
    // A range's end is not part of it. No range starts after the text's end, so a hint there is the exception.
    let text_end = revision.lines.position(TextSize::of(revision.modules().entry().text()));
    let is_wanted = |hint: &InlayHint| {
        let at = hint.position;
        range.start <= at && (at < range.end || at == range.end && at == text_end)
    };
    let hints = revision.hints(revision.finished().next().or(early).as_ref());
    let convert = |hint: telomare_ide::costs::Hint| InlayHint {
        position: revision.lines.position(hint.offset),
        // Helix draws the padding of all hints at a position before the first, which would run them together.
        label: InlayHintLabel::String(format!(" {}", hint.label)),
        padding_left: Some(true),
        kind: None,
        text_edits: None,
        tooltip: None,
        padding_right: None,
        data: None,
    };
    Ok(hints.into_iter().map(convert).filter(is_wanted).collect())
}

/// The revision to show, with its early view if that is all that it has yet.
async fn soonest(revision: Arc<Revision>) -> Option<(Arc<Revision>, Option<View>)> {
    match revision.analyses.early_view().await.filter(|view| !view.may_gain_bounds()) {
        Some(view) => Some((revision, Some(view))),
        None => Some((worth_showing(revision).await?, None)),
    }
}

/// Waits for the quick tier. A client that never asks again also waits for a bound that only the thorough one finds.
async fn worth_showing(revision: Arc<Revision>) -> Option<Arc<Revision>> {
    let revision = revision.analyzed(Tier::Quick).await?;
    let must_wait =
        !revision.abilities.refreshes_hints && revision.finished().take(1).any(|view| view.may_gain_bounds());
    if must_wait { revision.analyzed(Tier::Thorough).await } else { Some(revision) }
}

pub async fn hover(revision: &Revision, position: Position) -> Option<Hover> {
    // A file that was opened a moment ago has no earlier figures to answer with.
    if revision.history.is_empty() {
        _ = timeout_at(revision.created + LONG_ANALYSIS, revision.view(Tier::Quick)).await;
    }
    let view = revision.finished().next();
    let hover = revision.costs(view.as_ref()).hover(revision.lines.offset(position))?;
    let content = if revision.abilities.markdown_hover {
        MarkupContent { kind: MarkupKind::Markdown, value: hover.text.markdown() }
    } else {
        MarkupContent { kind: MarkupKind::PlainText, value: hover.text.plain() }
    };
    Some(Hover { contents: HoverContents::Markup(content), range: Some(revision.lines.range(hover.range)) })
}

/// The lens holds no figure, so that it never has to wait or be refreshed.
pub fn lenses(revision: &Revision) -> Vec<CodeLens> {
    let lens = |name| CodeLens {
        range: revision.lines.range(name),
        command: Some(Command::new(
            "Run the worst-case input".to_owned(),
            commands::RUN_WORST_CASE.to_owned(),
            Some(vec![json!(revision.uri)]),
        )),
        data: None,
    };
    let can_run = revision.modules().later_dialect().is_none();
    revision.modules().entry().main_name().filter(|_| can_run).into_iter().map(lens).collect()
}
