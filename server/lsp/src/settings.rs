//! What the client can do, and what its user has chosen.

use std::path::PathBuf;

use serde_json::Value;
use telomare_ide::costs::HintSettings;
use tower_lsp::lsp_types::{InitializeParams, MarkupKind};

use crate::lines::Encoding;

/// The name of our section in the client's configuration.
pub const SECTION: &str = "telomare";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Settings {
    pub hints: HintSettings,
    /// Folders to look for imports in. Relative ones start at the workspace root.
    pub libraries: Vec<PathBuf>,
}

/// What was agreed at `initialize`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Abilities {
    pub encoding: Encoding,
    pub markdown_hover: bool,
    pub related_information: bool,
    pub action_literals: bool,
    pub symbol_trees: bool,
    pub label_offsets: bool,
    pub prepares_rename: bool,
    pub progress: bool,
    pub configuration: bool,
    pub registers_configuration: bool,
    pub watches_files: bool,
    pub refreshes_hints: bool,
    /// The client asks again only for the hints near an edit, so it needs a refresh after each.
    pub needs_every_refresh: bool,
    pub status: bool,
}

impl Settings {
    /// Reads our section, or a value that holds it. A setting that is missing or of the wrong type keeps
    /// its default.
    pub fn read(value: &Value) -> Self {
        let section = value.get(SECTION).unwrap_or(value);
        let is_on = |name: &str| {
            let setting = section["hints"].get(name).or(section.get(format!("hints.{name}")));
            setting.and_then(Value::as_bool).unwrap_or(true)
        };
        let libraries = section["libraries"].as_array().into_iter().flatten().filter_map(Value::as_str);
        Self {
            hints: HintSettings {
                cells: is_on("cells"),
                steps: is_on("steps"),
                caps: is_on("caps"),
                locals: is_on("locals"),
            },
            libraries: libraries.map(PathBuf::from).collect(),
        }
    }

    /// Whether a value says anything about our settings. Clients send null or `{}` when they have none.
    pub fn are_in(value: &Value) -> bool {
        let mut keys =
            value.get(SECTION).unwrap_or(value).as_object().into_iter().flat_map(|keys| keys.keys());
        keys.any(|key| key.starts_with("hints") || key == "libraries")
    }
}

impl Abilities {
    pub fn read(params: &InitializeParams) -> Self {
        let offered = serde_json::to_value(&params.capabilities).unwrap_or_default();
        let has = |path: &str| offered.pointer(path).is_some_and(|value| value == true || value.is_object());
        let option = |name: &str| params.initialization_options.as_ref().is_some_and(|it| it[name] == true);
        let encodings = params.capabilities.general.as_ref().and_then(|it| it.position_encodings.as_deref());
        let hover = params.capabilities.text_document.as_ref().and_then(|it| it.hover.as_ref());
        let formats = hover.and_then(|hover| hover.content_format.as_deref()).unwrap_or_default();
        Self {
            encoding: Encoding::choose(encodings.unwrap_or_default()),
            markdown_hover: formats.first() == Some(&MarkupKind::Markdown),
            related_information: has("/textDocument/publishDiagnostics/relatedInformation"),
            action_literals: has("/textDocument/codeAction/codeActionLiteralSupport"),
            symbol_trees: has("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport"),
            label_offsets: has(
                "/textDocument/signatureHelp/signatureInformation/parameterInformation/labelOffsetSupport",
            ),
            prepares_rename: has("/textDocument/rename/prepareSupport"),
            progress: has("/window/workDoneProgress"),
            configuration: has("/workspace/configuration"),
            registers_configuration: has("/workspace/didChangeConfiguration/dynamicRegistration"),
            watches_files: has("/workspace/didChangeWatchedFiles/dynamicRegistration"),
            refreshes_hints: has("/workspace/inlayHint/refreshSupport") || option("refreshHints"),
            needs_every_refresh: option("refreshHints"),
            status: option("status"),
        }
    }
}
