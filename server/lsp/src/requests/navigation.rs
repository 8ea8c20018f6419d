//! Definitions, references, renames and signatures. None of them waits for an analysis.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use telomare_base::ModuleId;
use telomare_ide::costs::Markup;
use telomare_ide::navigation::{self, Meaning, Occurrence, RenameError};
use telomare_lower::{Module, Modules};
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::*;

use super::failed;
use crate::convert::{self, ClientFile};
use crate::revision::Revision;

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
    let documentation = documentation(revision, &call.function);
    let signature =
        SignatureInformation { label, documentation, parameters: Some(parameters), active_parameter };
    Some(SignatureHelp { signatures: vec![signature], active_signature: Some(0), active_parameter })
}

pub(super) fn documentation(revision: &Revision, meaning: &Meaning) -> Option<Documentation> {
    let mut text = Markup::default();
    meaning.documentation.as_deref()?.split("\n\n").for_each(|paragraph| text.paragraph(paragraph));
    Some(match revision.abilities.markdown_documentation {
        true => {
            Documentation::MarkupContent(MarkupContent { kind: MarkupKind::Markdown, value: text.markdown() })
        }
        false => Documentation::String(text.plain()),
    })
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
