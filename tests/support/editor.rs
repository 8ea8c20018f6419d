//! An editor on top of the client: it keeps the open texts, and places the cursor by searching them.

use std::collections::HashMap;
use std::path::PathBuf;

use serde_json::{Value, json};
use tempfile::TempDir;
use url::Url;

use super::Client;

/// An initialized server with a workspace of its own. Files are named by their paths in the workspace,
/// or by a URI. Positions count UTF-16 units.
pub struct Editor {
    pub client: Client,
    /// The result of `initialize`.
    pub server: Value,
    home: TempDir,
    /// The text and the version of each open file.
    open: HashMap<String, (String, i64)>,
}

impl Editor {
    /// Writes the files to disk, and starts a server for a client that can do everything.
    pub fn new(files: &[(&str, &str)]) -> Self {
        Self::with(files, Self::full_capabilities(), Value::Null)
    }

    pub fn with(files: &[(&str, &str)], capabilities: Value, options: Value) -> Self {
        let home = tempfile::tempdir().unwrap();
        let mut editor =
            Self { client: Client::start(home.path()), server: Value::Null, home, open: HashMap::new() };
        std::fs::create_dir(editor.path("")).unwrap();
        files.iter().for_each(|(name, text)| editor.write(name, text));
        let params = json!({"rootUri": editor.uri(""), "capabilities": capabilities, "initializationOptions": options});
        editor.server = editor.client.request("initialize", params);
        editor.client.notify("initialized", json!({}));
        editor
    }

    pub fn full_capabilities() -> Value {
        json!({
            "window": {"workDoneProgress": true},
            "workspace": {
                "configuration": true,
                "inlayHint": {"refreshSupport": true},
                "didChangeWatchedFiles": {"dynamicRegistration": true},
            },
            "textDocument": {
                "completion": {"completionItem": {"snippetSupport": true, "documentationFormat": ["markdown"]}},
                "hover": {"contentFormat": ["markdown", "plaintext"]},
                "publishDiagnostics": {"relatedInformation": true},
                "codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}}},
                "documentSymbol": {"hierarchicalDocumentSymbolSupport": true},
                "rename": {"prepareSupport": true},
                "signatureHelp": {"signatureInformation": {
                    "documentationFormat": ["markdown"],
                    "parameterInformation": {"labelOffsetSupport": true},
                }},
            },
        })
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.home.path().join("workspace").join(name)
    }

    pub fn uri(&self, name: &str) -> String {
        Url::parse(name)
            .map_or_else(|_| Url::from_file_path(self.path(name)).unwrap().into(), |_| name.into())
    }

    pub fn text(&self, name: &str) -> &str {
        &self.open[name].0
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), bytes).unwrap();
    }

    pub fn open(&mut self, name: &str) {
        self.open_text(name, &std::fs::read_to_string(self.path(name)).unwrap());
    }

    pub fn open_text(&mut self, name: &str, text: &str) {
        self.open.insert(name.to_owned(), (text.to_owned(), 1));
        let document = json!({"uri": self.uri(name), "languageId": "telomare", "version": 1, "text": text});
        self.client.notify("textDocument/didOpen", json!({"textDocument": document}));
    }

    /// Replaces the first `old` in an open file.
    pub fn replace(&mut self, name: &str, old: &str, new: &str) {
        self.apply(name, &json!([{"range": self.range(name, old), "newText": new}]));
    }

    /// Makes the protocol's text edits as one change.
    pub fn apply(&mut self, name: &str, edits: &Value) {
        let uri = self.uri(name);
        let (text, version) = self.open.get_mut(name).unwrap();
        let mut edits: Vec<&Value> = edits.as_array().unwrap().iter().collect();
        edits.sort_by_key(|edit| offset(text, &edit["range"]["start"]));
        let changes = edits.into_iter().rev().map(|edit| {
            let range = offset(text, &edit["range"]["start"])..offset(text, &edit["range"]["end"]);
            text.replace_range(range, edit["newText"].as_str().unwrap());
            json!({"range": edit["range"], "text": edit["newText"]})
        });
        let changes: Vec<Value> = changes.collect();
        *version += 1;
        let params = json!({"textDocument": {"uri": uri, "version": version}, "contentChanges": changes});
        self.client.notify("textDocument/didChange", params);
    }

    pub fn save(&mut self, name: &str) {
        self.write(name, self.text(name));
        self.client.notify("textDocument/didSave", self.document(name));
    }

    pub fn close(&mut self, name: &str) {
        self.open.remove(name);
        self.client.notify("textDocument/didClose", self.document(name));
    }

    /// Waits until both tiers have finished for every open file.
    pub fn settle(&mut self) {
        self.client.request("telomare/settled", Value::Null);
    }

    /// The parameters of a request about a whole file.
    pub fn document(&self, name: &str) -> Value {
        json!({"textDocument": {"uri": self.uri(name)}})
    }

    /// The parameters of a request about the first `needle` in an open file: its start and its range.
    pub fn at(&self, name: &str, needle: &str) -> Value {
        let range = self.range(name, needle);
        let context =
            json!({"diagnostics": [], "includeDeclaration": true, "triggerKind": 1, "isRetrigger": false});
        json!({"textDocument": {"uri": self.uri(name)}, "position": range["start"], "range": range, "context": context})
    }

    pub fn range(&self, name: &str, needle: &str) -> Value {
        let text = self.text(name);
        let start = text.find(needle).unwrap_or_else(|| panic!("`{needle}` is not in {name}"));
        json!({"start": position(text, start), "end": position(text, start + needle.len())})
    }

    /// The parameters of a request for all of a file's hints.
    pub fn whole(&self, name: &str) -> Value {
        self.at(name, self.text(name))
    }

    /// The lines that have hints, each with its hints in brackets.
    pub fn hints(&mut self, name: &str) -> String {
        let hints = self.client.request("textDocument/inlayHint", self.whole(name));
        let mut text = self.text(name).to_owned();
        for hint in hints.as_array().unwrap().iter().rev() {
            let at = offset(self.text(name), &hint["position"]);
            text.insert_str(at, &format!(" ⟦{}⟧", hint["label"].as_str().unwrap().trim_start()));
        }
        text.lines().filter(|line| line.contains('⟦')).map(|line| format!("{line}\n")).collect()
    }

    pub fn hover(&mut self, name: &str, needle: &str) -> String {
        let hover = self.client.request("textDocument/hover", self.at(name, needle));
        hover["contents"]["value"].as_str().unwrap_or_default().to_owned()
    }

    pub fn command(&mut self, command: &str, arguments: Value) -> Result<Value, Value> {
        self.client
            .try_request("workspace/executeCommand", json!({"command": command, "arguments": arguments}))
    }

    /// The next diagnostics to be published for the present version of a file.
    pub fn next_diagnostics(&mut self, name: &str) -> Vec<Value> {
        let (uri, version) = (self.uri(name), self.open.get(name).map(|(_, version)| *version));
        let mut message =
            self.client.wait_for(|it| is_published(it, &uri) && it["params"]["version"].as_i64() == version);
        serde_json::from_value(message["params"]["diagnostics"].take()).unwrap()
    }

    /// The diagnostics that a file is left with once both tiers have finished.
    pub fn diagnostics(&mut self, name: &str) -> Vec<Value> {
        self.settle();
        let uri = self.uri(name);
        let last = self.client.unread.iter().rfind(|message| is_published(message, &uri));
        serde_json::from_value(last.expect("some are published")["params"]["diagnostics"].clone()).unwrap()
    }

    /// The codes of the errors and the warnings among them.
    pub fn faults(&mut self, name: &str) -> Vec<String> {
        let faults = self.diagnostics(name).into_iter().filter(|it| it["severity"].as_u64() <= Some(2));
        faults.map(|fault| fault["code"].as_str().unwrap_or("none").to_owned()).collect()
    }
}

fn is_published(message: &Value, uri: &str) -> bool {
    message["method"] == "textDocument/publishDiagnostics" && message["params"]["uri"] == uri
}

fn position(text: &str, offset: usize) -> Value {
    let line = text[..offset].rsplit('\n').next().unwrap();
    json!({"line": text[..offset].matches('\n').count(), "character": line.encode_utf16().count()})
}

fn offset(text: &str, position: &Value) -> usize {
    let [line, character] = ["line", "character"].map(|key| position[key].as_u64().unwrap() as usize);
    let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
    let units: Vec<u16> = text[start..].encode_utf16().take(character).collect();
    start + String::from_utf16(&units).unwrap().len()
}
