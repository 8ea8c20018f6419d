//! Code actions.

use std::sync::Arc;
use std::time::Duration;

use serde_json::json;
use telomare_base::{Code, Fix, ModuleId, TextRange};
use telomare_ide::costs::{View, budget_fix, takes_budget};
use telomare_ide::diagnostic_replay;
use telomare_ide::typing::block_fix;
use telomare_report::{Tier, has_tried_fixes};
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::*;

use super::{analyzed, commands};
use crate::revision::Revision;
use crate::worker::Worker;
use crate::{convert, tried};

/// How much of a selection the title of its action shows, as in the compiler's server.
const SELECTION_SHOWN: usize = 20;

/// How long a request that the user did not make waits for a fix that is being tried.
const AUTOMATIC_PATIENCE: Duration = Duration::from_millis(100);

pub const KINDS: [CodeActionKind; 3] =
    [CodeActionKind::QUICKFIX, CodeActionKind::REFACTOR_REWRITE, CodeActionKind::REFACTOR_EXTRACT];

/// Waits only for what the wanted kinds need, since editors ask for other kinds on each save.
pub async fn list(
    worker: &Worker,
    revision: Arc<Revision>,
    params: &CodeActionParams,
) -> Result<CodeActionResponse> {
    let is_wanted = |kind: &CodeActionKind| {
        let covers =
            |only: &CodeActionKind| format!("{}.", kind.as_str()).starts_with(&format!("{}.", only.as_str()));
        let covers = |only: &CodeActionKind| *only == CodeActionKind::EMPTY || covers(only);
        params.context.only.as_ref().is_none_or(|only| only.iter().any(covers))
    };
    let range = revision.lines.text_range(params.range);
    let mut actions = Vec::new();
    if revision.modules().later_dialect().is_some() {
        return Ok(Vec::new());
    }
    if is_wanted(&CodeActionKind::QUICKFIX) {
        let (revision, _) = analyzed(revision.clone(), Tier::Quick).await?;
        let is_automatic = params.context.trigger_kind == Some(CodeActionTriggerKind::AUTOMATIC);
        actions = quick_fixes(worker, &revision, range, is_automatic).await?;
    }
    let on_error = |view: View| {
        let found = revision.history.diagnostics(&view);
        found
            .iter()
            .any(|(it, _)| it.code == Code::BudgetExceeded && it.span.range.intersect(range).is_some())
    };
    let is_fix = revision.finished().next().is_some_and(on_error);
    let kind = if is_fix { CodeActionKind::QUICKFIX } else { CodeActionKind::REFACTOR_REWRITE };
    if is_wanted(&kind) && revision.abilities.action_literals {
        let fix = budget(revision.clone(), range, actions.is_empty()).await?;
        actions.extend(fix.map(|fix| edit(&revision, kind, fix)));
    }
    actions.extend(evaluation(&revision, range, params.range));
    actions.retain(|action| action.kind.as_ref().is_some_and(is_wanted));

    let for_client = |action: CodeAction| match revision.abilities.action_literals {
        true => Some(CodeActionOrCommand::CodeAction(action)),
        false => action.command.map(CodeActionOrCommand::Command),
    };
    Ok(actions.into_iter().filter_map(for_client).collect())
}

/// Its figure is always the thorough tier's, which alone is the same after any edits. A fix does not wait for it.
async fn budget(revision: Arc<Revision>, range: TextRange, may_wait: bool) -> Result<Option<Fix>> {
    let (revision, quick) = analyzed(revision, Tier::Quick).await?;
    let is_ready = revision.finished().next().is_some_and(|view| view.tier() == Tier::Thorough);
    if !(is_ready || may_wait && takes_budget(&quick, range.start())) {
        return Ok(None);
    }
    let (_, thorough) = analyzed(revision, Tier::Thorough).await?;
    Ok(budget_fix(&thorough, range.start()))
}

async fn quick_fixes(
    worker: &Worker,
    revision: &Arc<Revision>,
    range: TextRange,
    is_automatic: bool,
) -> Result<Vec<CodeAction>> {
    let Some(view) = revision.finished().next() else { return Ok(Vec::new()) };
    let mut actions = Vec::new();
    for (found, report) in revision.history.diagnostics(&view) {
        if found.span.range.intersect(range).is_none() {
            continue;
        }
        let block =
            (found.code == Code::Syntax).then(|| block_fix(revision.modules().entry(), found.span.range));
        let mut fixes: Vec<Fix> = block.flatten().into_iter().chain(found.fixes.clone()).collect();
        if has_tried_fixes(found.code) && found.span.module == ModuleId::ENTRY {
            let search = tried::search(revision, &found, worker);
            let patience = if is_automatic { AUTOMATIC_PATIENCE } else { Duration::MAX };
            if let Ok(tried) = tokio::time::timeout(patience, search.result()).await {
                fixes.extend(tried.flatten().ok_or_else(Error::content_modified)??);
            }
        }
        let mut mends: Vec<_> =
            fixes.into_iter().map(|fix| edit(revision, CodeActionKind::QUICKFIX, fix)).collect();
        if found.code == Code::EmbeddedPrelude && revision.folder().is_some() {
            let title = "Write Prelude.tel beside this file".to_owned();
            mends.push(command(
                CodeActionKind::QUICKFIX,
                title,
                commands::WRITE_PRELUDE,
                vec![json!(revision.uri)],
            ));
        }
        // A fault that an importer finds here has a session with that program, and not with this file.
        if let Some(options) =
            diagnostic_replay(report, &found).filter(|_| std::ptr::eq(report, &**view.own()))
        {
            let (title, arguments) =
                ("Replay this session".to_owned(), vec![json!(revision.uri), json!(options)]);
            mends.push(command(CodeActionKind::QUICKFIX, title, commands::REPLAY, arguments));
        }
        let diagnostics = Some(vec![convert::diagnostic(revision, &found, &report.modules)]);
        actions.extend(
            mends.into_iter().map(|action| CodeAction { diagnostics: diagnostics.clone(), ..action }),
        );
    }
    Ok(actions)
}

fn evaluation(revision: &Revision, range: TextRange, selection: Range) -> Option<CodeAction> {
    let text = Some(&revision.modules().entry().text()[range]).filter(|text| !text.trim().is_empty())?;
    let shown = text.chars().take(SELECTION_SHOWN).map(|it| if it.is_control() { ' ' } else { it });
    let title = format!("Partially evaluate: {}", String::from_iter(shown));
    let arguments = vec![json!(revision.uri), json!(selection), json!(text)];
    Some(command(CodeActionKind::REFACTOR_EXTRACT, title, commands::PARTIAL_EVAL, arguments))
}

fn edit(revision: &Revision, kind: CodeActionKind, fix: Fix) -> CodeAction {
    let edit = Some(convert::workspace_edit(revision, &fix.edits));
    CodeAction { title: fix.title, kind: Some(kind), edit, ..CodeAction::default() }
}

fn command(kind: CodeActionKind, title: String, name: &str, arguments: Vec<serde_json::Value>) -> CodeAction {
    let command = Some(Command::new(title.clone(), name.to_owned(), Some(arguments)));
    CodeAction { title, kind: Some(kind), command, ..CodeAction::default() }
}
