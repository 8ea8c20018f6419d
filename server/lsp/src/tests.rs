//! Tests that run the whole server but its pipes, to see its tasks and to hold up its analyses.

mod long_analysis;
mod storm;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, Mutex, mpsc as std_mpsc};
use std::time::Duration;

use serde_json::{Value, json};
use tokio::sync::mpsc;
use tower_lsp::lsp_types::Url;

use crate::backend::{self, Backend};
use crate::race::{Graph, Strand};
use crate::transport::{self, Inbox, Incoming};

/// A client of a server whose computation graph is recorded.
struct Harness<'a> {
    folder: &'a Path,
    inbox: Inbox,
    outgoing: std_mpsc::Receiver<Option<Vec<u8>>>,
    graph: Arc<Mutex<Graph>>,
    open: BTreeMap<&'static str, String>,
    received: Vec<Value>,
    /// Counts up for both request ids and document versions.
    clock: u64,
}

impl<'a> Harness<'a> {
    async fn start(folder: &'a Path, inspect: impl FnOnce(&Backend)) -> Self {
        let ((inbox, incoming), (outbox, outgoing)) = (mpsc::channel(4), std_mpsc::channel());
        let (service, socket) = backend::service(inbox.clone());
        let (mut strand, graph) = Strand::root();
        strand.enter(|| inspect(service.inner()));
        let mut server = Box::pin(transport::run(service, socket, incoming, outbox));
        tokio::spawn(std::future::poll_fn(move |context| strand.enter(|| server.as_mut().poll(context))));

        let mut harness =
            Self { folder, inbox, outgoing, graph, open: BTreeMap::new(), received: Vec::new(), clock: 0 };
        let workspace = json!({"configuration": true, "inlayHint": {"refreshSupport": true}});
        let mut capabilities = json!({"workspace": workspace, "window": {"workDoneProgress": true}});
        capabilities["textDocument"] =
            json!({"codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}}}});
        harness
            .request(
                "initialize",
                json!({"capabilities": capabilities, "initializationOptions": {"status": true}}),
            )
            .await;
        harness.notify("initialized", json!({})).await;
        harness
    }

    async fn open(&mut self, file: &'static str, text: String) {
        let document =
            json!({"uri": self.uri(file), "languageId": "telomare", "version": self.clock, "text": text});
        self.open.insert(file, text);
        self.notify("textDocument/didOpen", json!({"textDocument": document})).await;
    }

    async fn edit(&mut self, file: &'static str, text: String) {
        self.clock += 1;
        let mut params = self.params(file);
        params["contentChanges"] = json!([{"range": params["range"], "text": text}]);
        self.open.insert(file, text);
        self.notify("textDocument/didChange", params).await;
    }

    /// Writes a file, or deletes it.
    async fn write(&mut self, file: &'static str, text: Option<String>) {
        let path = self.folder.join(file);
        match text {
            Some(text) => std::fs::write(path, text).unwrap(),
            None => _ = std::fs::remove_file(path),
        }
        self.notify(
            "workspace/didChangeWatchedFiles",
            json!({"changes": [{"uri": self.uri(file), "type": 2}]}),
        )
        .await;
    }

    fn uri(&self, file: &'static str) -> String {
        Url::from_file_path(self.folder.join(file)).unwrap().into()
    }

    /// Parameters that suit every request: the whole text, and the start of its second line.
    fn params(&self, file: &'static str) -> Value {
        json!({
            "textDocument": {"uri": self.uri(file), "version": self.clock},
            "position": {"line": 1, "character": 0},
            "range": {"start": {"line": 0, "character": 0}, "end": {"line": 99, "character": 0}},
            "context": {"diagnostics": [], "includeDeclaration": true, "triggerKind": 1},
        })
    }

    async fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.ask(method, params).await;
        let reply = self.wait_for(|message| message["id"] == id && message.get("method").is_none()).await;
        reply.get("result").unwrap_or_else(|| panic!("{reply}")).clone()
    }

    async fn wait_for(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        for _ in 0..60_000 {
            if let Some(message) = self.received.iter().rfind(|message| wanted(message)) {
                return message.clone();
            }
            tokio::time::sleep(Duration::from_millis(1)).await;
            self.receive().await;
        }
        panic!("the awaited message never came");
    }

    async fn ask(&mut self, method: &str, params: Value) -> u64 {
        self.clock += 1;
        self.send(json!({"jsonrpc": "2.0", "id": self.clock, "method": method, "params": params})).await;
        self.clock
    }

    async fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({"jsonrpc": "2.0", "method": method, "params": params})).await;
        self.receive().await;
    }

    async fn receive(&mut self) {
        while let Ok(Some(body)) = self.outgoing.try_recv() {
            let message: Value = serde_json::from_slice(&body).unwrap();
            assert_ne!(message["error"]["code"], -32603, "{message}");
            if let (Some(method), Some(id)) = (message.get("method"), message.get("id")) {
                let result =
                    (method == "workspace/configuration").then(|| json!([{"hints": {"caps": true}}]));
                self.send(json!({"jsonrpc": "2.0", "id": id, "result": result})).await;
            }
            self.received.push(message);
        }
    }

    async fn send(&self, message: Value) {
        assert!(self.inbox.send(Incoming::Message(message)).await.is_ok(), "the server has ended");
    }
}
