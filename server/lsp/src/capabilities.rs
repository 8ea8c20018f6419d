//! What the server tells the client that it can do.

use serde_json::json;
use telomare_ide::typing::TRIGGERS;
use tower_lsp::lsp_types::*;

use crate::greeting::Abilities;
use crate::requests::{actions, commands, outline};
use crate::settings::SECTION;

pub fn offered(abilities: Abilities) -> ServerCapabilities {
    ServerCapabilities {
        position_encoding: Some(abilities.encoding.kind()),
        text_document_sync: Some(TextDocumentSyncCapability::Options(TextDocumentSyncOptions {
            open_close: Some(true),
            change: Some(TextDocumentSyncKind::INCREMENTAL),
            save: Some(true.into()),
            ..Default::default()
        })),
        workspace: Some(WorkspaceServerCapabilities {
            workspace_folders: Some(WorkspaceFoldersServerCapabilities {
                supported: Some(true),
                change_notifications: Some(OneOf::Left(true)),
            }),
            file_operations: None,
        }),
        inlay_hint_provider: Some(OneOf::Left(true)),
        hover_provider: Some(true.into()),
        definition_provider: Some(OneOf::Left(true)),
        references_provider: Some(OneOf::Left(true)),
        document_highlight_provider: Some(OneOf::Left(true)),
        rename_provider: Some(match abilities.prepares_rename {
            true => OneOf::Right(RenameOptions {
                prepare_provider: Some(true),
                work_done_progress_options: Default::default(),
            }),
            false => OneOf::Left(true),
        }),
        completion_provider: Some(CompletionOptions {
            trigger_characters: Some(vec![".".into()]),
            ..Default::default()
        }),
        signature_help_provider: Some(SignatureHelpOptions {
            trigger_characters: Some(vec![" ".into()]),
            ..Default::default()
        }),
        document_symbol_provider: Some(OneOf::Left(true)),
        workspace_symbol_provider: Some(OneOf::Left(true)),
        document_formatting_provider: Some(OneOf::Left(true)),
        document_range_formatting_provider: Some(OneOf::Left(true)),
        document_on_type_formatting_provider: Some(DocumentOnTypeFormattingOptions {
            first_trigger_character: TRIGGERS[0].into(),
            more_trigger_character: Some(TRIGGERS[1..].iter().map(char::to_string).collect()),
        }),
        call_hierarchy_provider: Some(true.into()),
        folding_range_provider: Some(true.into()),
        semantic_tokens_provider: Some(SemanticTokensServerCapabilities::SemanticTokensOptions(
            SemanticTokensOptions {
                legend: outline::legend(),
                range: Some(true),
                full: Some(SemanticTokensFullOptions::Bool(true)),
                ..Default::default()
            },
        )),
        code_action_provider: Some(match abilities.action_literals {
            true => {
                CodeActionOptions { code_action_kinds: Some(actions::KINDS.to_vec()), ..Default::default() }
                    .into()
            }
            false => true.into(),
        }),
        code_lens_provider: Some(CodeLensOptions { resolve_provider: None }),
        execute_command_provider: Some(ExecuteCommandOptions {
            commands: commands::ALL.map(str::to_owned).to_vec(),
            ..Default::default()
        }),
        ..Default::default()
    }
}

/// The notifications that a client sends only to a server that asks for them.
pub fn registrations(abilities: Abilities) -> Vec<Registration> {
    let wanted = [
        (
            abilities.watches_files,
            "workspace/didChangeWatchedFiles",
            json!({"watchers": [{"globPattern": "**/*.tel"}, {"globPattern": "**/*.session"}]}),
        ),
        (abilities.registers_configuration, "workspace/didChangeConfiguration", json!({"section": SECTION})),
    ];
    let register = |(is_able, method, options): (bool, &str, _)| {
        is_able.then(|| Registration {
            id: method.into(),
            method: method.into(),
            register_options: Some(options),
        })
    };
    wanted.into_iter().filter_map(register).collect()
}
