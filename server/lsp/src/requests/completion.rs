//! Completion of names, keywords, snippets and modules. It uses whatever figures have finished.

use std::sync::Arc;

use telomare_base::TextRange;
use telomare_files::SearchPath;
use telomare_ide::navigation::{self, NameKind, Slot};
use telomare_ide::typing::{Snippet, snippets};
use telomare_report::Report;
use tower_lsp::lsp_types::*;

use super::navigation::documentation;
use crate::documents;
use crate::revision::Revision;

/// With more names in scope, the list is narrowed by what is typed, and the client asks again as that grows.
const MOST_COMPLETIONS: usize = 500;

pub fn list(
    revision: &Revision,
    at: Position,
    libraries: &[Arc<Report>],
    search_path: &SearchPath,
) -> CompletionList {
    let offset = revision.lines.offset(at);
    let mut found = navigation::completions(revision.modules(), offset);
    let is_incomplete = found.items.len() > MOST_COMPLETIONS;
    if is_incomplete {
        let typed = &revision.modules().entry().text()[TextRange::new(found.range.start(), offset)];
        found.items.retain(|item| item.label.contains(typed));
        found.items.sort_by_key(|item| !item.label.starts_with(typed));
        found.items.truncate(MOST_COMPLETIONS);
    }
    let view = revision.finished().next();
    let costs = revision.costs(view.as_ref()).lookup().map(|lookup| lookup.with_libraries(libraries));
    let range = revision.lines.range(found.range);
    let inserting = |label: &str, text: &str| CompletionItem {
        label: label.to_owned(),
        text_edit: Some(TextEdit::new(range, text.to_owned()).into()),
        ..CompletionItem::default()
    };
    let name = |item: &navigation::Completion| {
        let meaning = item.meaning.as_ref();
        let parameters = meaning.map(|it| it.parameters.join(" ")).filter(|it| !it.is_empty());
        let cost = costs.as_ref().zip(meaning).and_then(|(costs, meaning)| costs.brief(meaning));
        let details: Vec<String> = parameters.into_iter().chain(cost).collect();
        CompletionItem {
            kind: Some(match meaning.map(|meaning| meaning.kind) {
                Some(NameKind::Function) => CompletionItemKind::FUNCTION,
                Some(NameKind::Value | NameKind::Type) if !revision.abilities.all_completion_kinds => {
                    CompletionItemKind::VALUE
                }
                Some(NameKind::Value) => CompletionItemKind::CONSTANT,
                Some(NameKind::Type) => CompletionItemKind::STRUCT,
                Some(NameKind::Parameter) => CompletionItemKind::VARIABLE,
                None => CompletionItemKind::KEYWORD,
            }),
            detail: (!details.is_empty()).then(|| details.join(": ")),
            documentation: meaning.and_then(|meaning| documentation(revision, meaning)),
            ..inserting(&item.label, &item.label)
        }
    };
    let module =
        |name: String| CompletionItem { kind: Some(CompletionItemKind::MODULE), ..inserting(&name, &name) };
    let snippet = |snippet: Snippet| CompletionItem {
        kind: Some(CompletionItemKind::SNIPPET),
        detail: Some(snippet.description.to_owned()),
        insert_text_format: Some(InsertTextFormat::SNIPPET),
        insert_text_mode: Some(InsertTextMode::ADJUST_INDENTATION),
        ..inserting(snippet.label, &snippet.body)
    };

    let mut items = Vec::new();
    if found.slot == Slot::ModuleName {
        let names = search_path.module_names(documents::file(&revision.path));
        items.extend(names.into_iter().filter(|name| telomare_syntax::is_name(name)).map(module));
    }
    items.extend(found.items.iter().map(name));
    if revision.abilities.snippets {
        items.extend(
            snippets(revision.modules().entry(), found.range.start(), found.slot).into_iter().map(snippet),
        );
    }
    for (rank, item) in items.iter_mut().enumerate() {
        item.sort_text = Some(format!("{rank:06}"));
    }
    CompletionList { is_incomplete, items }
}
