//! Definitions, references, renames, completion and signatures. None of them waits for an analysis.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use telomare_base::{ModuleId, TextRange};
use telomare_ide::navigation::{self, Meaning, NameKind, Occurrence, RenameError};
use telomare_lower::{Module, Modules};
use telomare_report::Report;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::*;

use super::failed;
use crate::convert::{self, ClientFile};
use crate::revision::Revision;

/// With more names in scope, the list is narrowed by what is typed, and the client asks again as that grows.
const MOST_COMPLETIONS: usize = 500;

/// Whether the name at the cursor is one that only an importer of the file could bind.
pub fn is_unbound(revision: &Revision, at: Position) -> bool {
    let (modules, offset) = (revision.modules(), revision.lines.offset(at));
    modules.entry().parse().scopes().use_at(offset).is_some()
        && navigation::name_at(modules, ModuleId::ENTRY, offset).is_none()
}

/// Whether the name at the cursor is one that no other file can use.
pub fn is_local(revision: &Revision, at: Position) -> bool {
    let (scopes, offset) = (revision.modules().entry().parse().scopes(), revision.lines.offset(at));
    let binder = scopes.binder_at(offset).or_else(|| scopes.use_at(offset)?.local);
    binder.is_some_and(|id| scopes.binder(id).scope.is_some())
}

pub fn definitions(revision: &Revision, at: Position, workspace: &[Modules]) -> Vec<Location> {
    locations(revision, &navigation::definitions(revision.modules(), revision.lines.offset(at), workspace))
}

pub fn references(revision: &Revision, params: &ReferenceParams, workspace: &[Modules]) -> Vec<Location> {
    let offset = revision.lines.offset(params.text_document_position.position);
    let mut found = navigation::references(revision.modules(), offset, workspace);
    found.retain(|occurrence| params.context.include_declaration || !occurrence.is_binder);
    locations(revision, &found)
}

pub fn highlights(revision: &Revision, at: Position) -> Vec<DocumentHighlight> {
    let highlight = |occurrence: Occurrence| DocumentHighlight {
        range: revision.lines.range(occurrence.range),
        kind: Some(if occurrence.is_binder {
            DocumentHighlightKind::WRITE
        } else {
            DocumentHighlightKind::READ
        }),
    };
    navigation::highlights(revision.modules(), revision.lines.offset(at)).into_iter().map(highlight).collect()
}

pub fn prepare_rename(revision: &Revision, at: Position, workspace: &[Modules]) -> Result<Range> {
    let range = navigation::prepare_rename(revision.modules(), revision.lines.offset(at), workspace);
    Ok(revision.lines.range(range.map_err(refusal)?))
}

pub fn rename(revision: &Revision, params: &RenameParams, workspace: &[Modules]) -> Result<WorkspaceEdit> {
    let offset = revision.lines.offset(params.text_document_position.position);
    let files =
        navigation::rename(revision.modules(), offset, &params.new_name, workspace).map_err(refusal)?;
    let mut changes = Vec::new();
    for file in &files {
        // Links let one file be open under several names. The location of an open one is no path.
        let is_twin = |other: &&Arc<Module>| {
            other.identity() == file.module.identity() && !Path::new(&**other.location()).is_absolute()
        };
        for module in workspace.iter().map(Modules::entry).filter(is_twin).chain([&file.module]) {
            let ClientFile { uri, lines } = ClientFile::of(module, revision.abilities.encoding)
                .ok_or_else(|| failed(format!("{} has no URI", module.location())))?;
            changes.push((uri, convert::text_edits(&lines, &file.edits)));
        }
    }
    Ok(WorkspaceEdit::new(HashMap::from_iter(changes)))
}

pub fn completions(revision: &Revision, at: Position, libraries: &[Arc<Report>]) -> CompletionList {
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
    let item = |(rank, item): (usize, navigation::Completion)| {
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
            documentation: meaning.and_then(documentation),
            sort_text: Some(format!("{rank:06}")),
            text_edit: Some(TextEdit::new(range, item.label.clone()).into()),
            label: item.label,
            ..CompletionItem::default()
        }
    };
    CompletionList { is_incomplete, items: found.items.into_iter().enumerate().map(item).collect() }
}

pub fn signature_help(revision: &Revision, at: Position) -> Option<SignatureHelp> {
    let call = navigation::signature_help(revision.modules(), revision.lines.offset(at))?;
    let mut label = call.function.name.to_string();
    let mut parameters = Vec::new();
    for name in &call.function.parameters {
        label.push(' ');
        let start = revision.abilities.encoding.length(&label);
        label += name;
        // Given only its text, a client can mark the `f` of `foldr` as the parameter `f`.
        let marked = match revision.abilities.label_offsets {
            true => ParameterLabel::LabelOffsets([start, revision.abilities.encoding.length(&label)]),
            false => ParameterLabel::Simple(name.clone()),
        };
        parameters.push(ParameterInformation { label: marked, documentation: None });
    }
    let active_parameter = Some(call.active.unwrap_or(parameters.len()) as u32);
    let documentation = documentation(&call.function);
    let signature =
        SignatureInformation { label, documentation, parameters: Some(parameters), active_parameter };
    Some(SignatureHelp { signatures: vec![signature], active_signature: Some(0), active_parameter })
}

fn documentation(meaning: &Meaning) -> Option<Documentation> {
    meaning.documentation.as_deref().map(|text| Documentation::String(text.to_owned()))
}

fn locations(revision: &Revision, occurrences: &[Occurrence]) -> Vec<Location> {
    let by_file = occurrences.chunk_by(|a, b| a.module.location() == b.module.location());
    let files = by_file
        .filter_map(|group| Some((ClientFile::of(&group[0].module, revision.abilities.encoding)?, group)));
    files
        .flat_map(|(file, group)| group.iter().map(move |occurrence| file.location(occurrence.range)))
        .collect()
}

fn refusal(error: RenameError) -> tower_lsp::jsonrpc::Error {
    failed(error.to_string())
}
