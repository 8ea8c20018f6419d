//! What the client says at `initialize`. It is read as plain JSON, so a value that we do not know harms nothing.

use std::path::PathBuf;

use serde_json::Value;
use tower_lsp::lsp_types::Url;

use crate::lines::Encoding;

pub struct Greeting(pub Value);

/// What was agreed at `initialize`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Abilities {
    pub encoding: Encoding,
    pub markdown_hover: bool,
    /// For the comments in signature help and completion.
    pub markdown_documentation: bool,
    pub snippets: bool,
    pub related_information: bool,
    pub action_literals: bool,
    pub symbol_trees: bool,
    pub label_offsets: bool,
    /// Otherwise it knows only the kinds of the protocol's first version.
    pub all_completion_kinds: bool,
    pub prepares_rename: bool,
    pub progress: bool,
    pub configuration: bool,
    pub registers_configuration: bool,
    pub watches_files: bool,
    pub refreshes_hints: bool,
    /// The client asks again only for the hints near an edit, so it needs a refresh after each.
    pub needs_every_refresh: bool,
    pub status: bool,
    /// The client replays a session in a terminal, so it needs no message about one.
    pub terminal: bool,
}

impl Greeting {
    pub fn options(&self) -> &Value {
        &self.0["initializationOptions"]
    }

    /// The workspace folders, from the newest of the protocol's three ways that gives any.
    pub fn roots(&self) -> Vec<PathBuf> {
        let path = |uri: &Value| Url::parse(uri.as_str()?).ok()?.to_file_path().ok();
        let folders = self.0["workspaceFolders"].as_array().into_iter().flatten();
        let mut roots: Vec<_> = folders.filter_map(|folder| path(&folder["uri"])).collect();
        if roots.is_empty() {
            let plain = || self.0["rootPath"].as_str().map(PathBuf::from).filter(|root| root.is_absolute());
            roots.extend(path(&self.0["rootUri"]).or_else(plain));
        }
        roots
    }

    /// The client's process, unless we cannot see it, as from inside a container.
    pub fn process(&self) -> Option<ClientProcess> {
        let id = self.0["processId"].as_i64().and_then(|id| i32::try_from(id).ok()).filter(|&id| id > 0)?;
        Some(ClientProcess(id)).filter(|process| process.is_alive())
    }

    pub fn abilities(&self) -> Abilities {
        let offered = |path: &str| self.0["capabilities"].pointer(path).unwrap_or(&Value::Null);
        let has = |path: &str| offered(path) == true || offered(path).is_object();
        let names = |path: &str| offered(path).as_array().into_iter().flatten().filter_map(Value::as_str);
        let option = |name: &str| self.options()[name] == true;
        let prefers_markdown =
            |path: &str| names(path).find(|it| matches!(*it, "markdown" | "plaintext")) == Some("markdown");
        Abilities {
            encoding: Encoding::choose(names("/general/positionEncodings")),
            markdown_hover: prefers_markdown("/textDocument/hover/contentFormat"),
            markdown_documentation: prefers_markdown(
                "/textDocument/completion/completionItem/documentationFormat",
            ) && prefers_markdown(
                "/textDocument/signatureHelp/signatureInformation/documentationFormat",
            ),
            snippets: has("/textDocument/completion/completionItem/snippetSupport"),
            related_information: has("/textDocument/publishDiagnostics/relatedInformation"),
            action_literals: has("/textDocument/codeAction/codeActionLiteralSupport"),
            symbol_trees: has("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport"),
            label_offsets: has(
                "/textDocument/signatureHelp/signatureInformation/parameterInformation/labelOffsetSupport",
            ),
            all_completion_kinds: offered("/textDocument/completion/completionItemKind/valueSet").is_array(),
            prepares_rename: has("/textDocument/rename/prepareSupport"),
            progress: has("/window/workDoneProgress"),
            configuration: has("/workspace/configuration"),
            registers_configuration: has("/workspace/didChangeConfiguration/dynamicRegistration"),
            watches_files: has("/workspace/didChangeWatchedFiles/dynamicRegistration"),
            refreshes_hints: has("/workspace/inlayHint/refreshSupport") || option("refreshHints"),
            needs_every_refresh: option("refreshHints"),
            status: option("status"),
            terminal: option("terminal"),
        }
    }
}

#[derive(Clone, Copy)]
pub struct ClientProcess(i32);

impl ClientProcess {
    #[cfg(unix)]
    pub fn is_alive(self) -> bool {
        use rustix::process::{Pid, test_kill_process};
        Pid::from_raw(self.0).is_some_and(|id| test_kill_process(id) != Err(rustix::io::Errno::SRCH))
    }

    /// Elsewhere the end of the input has to tell.
    #[cfg(not(unix))]
    pub fn is_alive(self) -> bool {
        self.0 > 0
    }
}
