//! The protocol's methods. Each takes what it needs from the session or the documents before it first
//! waits, while it is still on the message loop; afterwards it has only revisions.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde_json::{Value, json};
use telomare_lower::Modules;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::*;
use tower_lsp::{Client, ClientSocket, LanguageServer, LspService};

use crate::documents::{self, Documents};
use crate::greeting::{ClientProcess, Greeting};
use crate::marks::{Access, Place, touch};
use crate::publisher::Publisher;
use crate::requests::{actions, calls, commands, completion, costs, formatting, navigation, outline};
use crate::revision::Revision;
use crate::session::Session;
use crate::settings::{SECTION, Settings};
use crate::transport::{Inbox, Incoming};
use crate::worker::Worker;
use crate::workspace::{Searcher, Workspace};
use crate::{capabilities, progress, task};

/// How often imports are checked on disk. Not every client watches files, and none watches libraries.
const DISK_CHECK: Duration = Duration::from_secs(1);

/// The notification that the server posts to itself with the settings that it has asked for.
const PULLED: &str = "telomare/pulledSettings";

pub struct Backend {
    pub client: Client,
    pub worker: Worker,
    pub documents: Arc<Documents>,
    searcher: Searcher,
    session: Mutex<Session>,
    publisher: Publisher,
    inbox: Inbox,
}

pub fn service(inbox: Inbox) -> (LspService<Backend>, ClientSocket) {
    let backend = |client: Client| {
        let (documents, publisher, worker) =
            (Arc::default(), Publisher::new(client.clone()), Worker::start("analysis"));
        let session = Mutex::new(Session::new(Arc::clone(&documents), publisher.clone(), worker.clone()));
        Backend { client, worker, documents, searcher: Searcher::start(), session, publisher, inbox }
    };
    LspService::build(backend)
        .custom_method("telomare/settled", Backend::settled)
        .custom_method(PULLED, Backend::pulled)
        .finish()
}

impl Backend {
    pub fn session(&self) -> MutexGuard<'_, Session> {
        touch(Access::Write, Place::Session);
        self.session.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The latest revision of a document, if it is open.
    pub fn revision(&self, uri: &Url) -> Option<Arc<Revision>> {
        self.documents.get(&documents::key(uri))
    }

    /// Answers from the whole workspace if that is needed, and otherwise at once from none of it.
    async fn with_workspace<T: Clone + Send + Sync + 'static>(
        &self,
        is_needed: bool,
        answer: impl Fn(&Workspace) -> T + Send + 'static,
    ) -> Result<T> {
        if !is_needed {
            return Ok(answer(&Workspace::default()));
        }
        let query = self.session().workspace_query();
        self.searcher.search(query, answer).await
    }

    /// Follows the calls to or from an item, while the document that it was asked for in is open.
    async fn calls<T: Clone + Send + Sync + 'static>(
        &self,
        item: &CallHierarchyItem,
        follow: fn(&Revision, &calls::Bookmark, &[Modules]) -> Option<T>,
    ) -> Result<Option<T>> {
        let Some(bookmark) = calls::Bookmark::of(item) else { return Ok(None) };
        let Some(origin) = self.revision(&bookmark.origin) else { return Ok(None) };
        self.with_workspace(true, move |all| follow(&origin, &bookmark, &all.programs)).await
    }

    /// Answers once both tiers have finished for every open document, and their diagnostics are out.
    async fn settled(&self) -> Result<()> {
        let publishers = self.session().publishers();
        for publisher in publishers {
            publisher.result().await;
        }
        Ok(())
    }

    /// Asks the client for our settings. They come back through the loop, which alone may change them.
    fn pull_settings(&self, round: u64) {
        let (client, inbox) = (self.client.clone(), self.inbox.clone());
        task::spawn(async move {
            let item = ConfigurationItem { scope_uri: None, section: Some(SECTION.to_owned()) };
            let answers = client.configuration(vec![item]).await.unwrap_or_default();
            post(&inbox, PULLED, json!({"round": round, "settings": answers.first()})).await;
        });
    }

    async fn pulled(&self, answer: Value) {
        let mut session = self.session();
        if answer["round"] == session.sources.round {
            session.configure(&answer["settings"]);
        }
    }

    /// Each second, looks for changes on disk, and ends the server if the client's process is gone.
    fn keep_watch(&self, client: Option<ClientProcess>) {
        let inbox = self.inbox.clone();
        task::spawn(async move {
            while !inbox.is_closed() && client.is_none_or(ClientProcess::is_alive) {
                tokio::time::sleep(DISK_CHECK).await;
                post(&inbox, "workspace/didChangeWatchedFiles", json!({"changes": []})).await;
            }
            _ = inbox.send(Incoming::End).await;
        });
    }
}

/// Hands the message loop a notification as if the client had sent it.
async fn post(inbox: &Inbox, method: &str, params: Value) {
    _ = inbox.send(Incoming::Message(json!({"jsonrpc": "2.0", "method": method, "params": params}))).await;
}

fn folder_paths(folders: &[WorkspaceFolder]) -> impl Iterator<Item = PathBuf> {
    folders.iter().filter_map(|folder| folder.uri.to_file_path().ok())
}

#[tower_lsp::async_trait]
impl LanguageServer for Backend {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let mut session = self.session();
        // The transport has put all the parameters here.
        let greeting = Greeting(params.initialization_options.unwrap_or_default());
        tracing::info!(client = %greeting.0["clientInfo"], "initializing");
        session.abilities = greeting.abilities();
        session.roots = greeting.roots();
        session.sources.initial = Settings::read(greeting.options());
        session.configure(&Value::Null);
        self.keep_watch(greeting.process());
        Ok(InitializeResult {
            capabilities: capabilities::offered(session.abilities),
            server_info: Some(ServerInfo {
                name: "telomare-analyzer".to_owned(),
                version: Some(env!("CARGO_PKG_VERSION").to_owned()),
            }),
        })
    }

    async fn initialized(&self, _: InitializedParams) {
        let abilities = self.session().abilities;
        if abilities.configuration {
            self.pull_settings(0);
        }
        if abilities.refreshes_hints {
            task::spawn(self.publisher.clone().refresh_hints());
        }
        if abilities.progress {
            task::spawn(progress::show(self.client.clone(), self.worker.activity()));
        }
        let registrations = capabilities::registrations(abilities);
        if !registrations.is_empty() {
            _ = self.client.register_capability(registrations).await;
        }
    }

    async fn shutdown(&self) -> Result<()> {
        Ok(())
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        tracing::info!(uri = %params.text_document.uri, bytes = params.text_document.text.len(), "opening");
        self.session().open(params.text_document);
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        let document = params.text_document;
        self.session().edit(&document.uri, document.version, &params.content_changes);
    }

    async fn did_save(&self, params: DidSaveTextDocumentParams) {
        self.session().save(&params.text_document.uri);
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.session().close(&params.text_document.uri);
    }

    async fn did_change_watched_files(&self, _: DidChangeWatchedFilesParams) {
        self.session().check_disk();
    }

    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        let mut session = self.session();
        session.sources.round += 1;
        if session.abilities.configuration && !Settings::are_in(&params.settings) {
            self.pull_settings(session.sources.round);
        } else {
            session.configure(&params.settings);
        }
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        let mut session = self.session();
        session.roots.retain(|root| folder_paths(&params.event.removed).all(|removed| removed != *root));
        session.roots.extend(folder_paths(&params.event.added));
        session.folders_changed();
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        let Some(revision) = self.revision(&params.text_document.uri) else { return Ok(None) };
        costs::hints(revision, params.range).await.map(Some)
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        let at = params.text_document_position_params;
        let Some(revision) = self.revision(&at.text_document.uri) else { return Ok(None) };
        Ok(costs::hover(&revision, at.position).await)
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        Ok(self.revision(&params.text_document.uri).map(|revision| costs::lenses(&revision)))
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        let Some(revision) = self.revision(&params.text_document.uri) else { return Ok(None) };
        actions::list(&self.worker, revision, &params).await.map(Some)
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        commands::execute(self, params).await
    }

    async fn goto_definition(&self, params: GotoDefinitionParams) -> Result<Option<GotoDefinitionResponse>> {
        let at = params.text_document_position_params;
        let Some(revision) = self.revision(&at.text_document.uri) else { return Ok(None) };
        let is_unbound = navigation::is_unbound(&revision, at.position);
        let find = move |all: &Workspace| navigation::definitions(&revision, at.position, &all.programs);
        Ok(Some(self.with_workspace(is_unbound, find).await?.into()))
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        let at = &params.text_document_position;
        let Some(revision) = self.revision(&at.text_document.uri) else { return Ok(None) };
        let is_local = navigation::is_local(&revision, at.position);
        let find = move |all: &Workspace| navigation::references(&revision, &params, &all.programs);
        self.with_workspace(!is_local, find).await.map(Some)
    }

    async fn document_highlight(
        &self,
        params: DocumentHighlightParams,
    ) -> Result<Option<Vec<DocumentHighlight>>> {
        let at = params.text_document_position_params;
        Ok(self
            .revision(&at.text_document.uri)
            .map(|revision| navigation::highlights(&revision, at.position)))
    }

    async fn prepare_rename(&self, at: TextDocumentPositionParams) -> Result<Option<PrepareRenameResponse>> {
        let Some(revision) = self.revision(&at.text_document.uri) else { return Ok(None) };
        let is_unbound = navigation::is_unbound(&revision, at.position);
        let prepare =
            move |all: &Workspace| navigation::prepare_rename(&revision, at.position, &all.programs);
        Ok(Some(PrepareRenameResponse::Range(self.with_workspace(is_unbound, prepare).await??)))
    }

    async fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        let Some(revision) = self.revision(&params.text_document_position.text_document.uri) else {
            return Ok(None);
        };
        let is_local = navigation::is_local(&revision, params.text_document_position.position);
        let rename = move |all: &Workspace| {
            navigation::rename(&revision, &params, &all.programs).map(|edit| (edit, all.is_partial))
        };
        let (edit, is_partial) = self.with_workspace(!is_local, rename).await??;
        if is_partial {
            let warning =
                "The workspace is too large to search whole, so distant files may keep the old name.";
            self.client.show_message(MessageType::WARNING, warning).await;
        }
        Ok(Some(edit))
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        let at = params.text_document_position;
        let Some(revision) = self.revision(&at.text_document.uri) else { return Ok(None) };
        let libraries = self.session().libraries(&revision);
        let search_path = self.session().search_path().clone();
        Ok(Some(completion::list(&revision, at.position, &libraries, &search_path).into()))
    }

    async fn prepare_call_hierarchy(
        &self,
        params: CallHierarchyPrepareParams,
    ) -> Result<Option<Vec<CallHierarchyItem>>> {
        let at = params.text_document_position_params;
        Ok(self.revision(&at.text_document.uri).and_then(|it| calls::prepare(&it, at.position)))
    }

    async fn incoming_calls(
        &self,
        params: CallHierarchyIncomingCallsParams,
    ) -> Result<Option<Vec<CallHierarchyIncomingCall>>> {
        self.calls(&params.item, calls::incoming).await
    }

    async fn outgoing_calls(
        &self,
        params: CallHierarchyOutgoingCallsParams,
    ) -> Result<Option<Vec<CallHierarchyOutgoingCall>>> {
        self.calls(&params.item, calls::outgoing).await
    }

    async fn signature_help(&self, params: SignatureHelpParams) -> Result<Option<SignatureHelp>> {
        let at = params.text_document_position_params;
        Ok(self.revision(&at.text_document.uri).and_then(|it| navigation::signature_help(&it, at.position)))
    }

    async fn document_symbol(&self, params: DocumentSymbolParams) -> Result<Option<DocumentSymbolResponse>> {
        Ok(self.revision(&params.text_document.uri).map(|revision| outline::document_symbols(&revision)))
    }

    async fn symbol(&self, params: WorkspaceSymbolParams) -> Result<Option<Vec<SymbolInformation>>> {
        let encoding = self.session().abilities.encoding;
        let find = move |all: &Workspace| outline::workspace_symbols(&all.programs, &params.query, encoding);
        self.with_workspace(true, find).await.map(Some)
    }

    async fn formatting(&self, params: DocumentFormattingParams) -> Result<Option<Vec<TextEdit>>> {
        Ok(self.revision(&params.text_document.uri).and_then(|revision| formatting::edits(&revision, None)))
    }

    async fn range_formatting(&self, params: DocumentRangeFormattingParams) -> Result<Option<Vec<TextEdit>>> {
        Ok(self.revision(&params.text_document.uri).and_then(|it| formatting::edits(&it, Some(params.range))))
    }

    async fn on_type_formatting(
        &self,
        params: DocumentOnTypeFormattingParams,
    ) -> Result<Option<Vec<TextEdit>>> {
        let at = params.text_document_position;
        Ok(self
            .revision(&at.text_document.uri)
            .and_then(|it| formatting::on_type(&it, at.position, &params.ch)))
    }

    async fn folding_range(&self, params: FoldingRangeParams) -> Result<Option<Vec<FoldingRange>>> {
        Ok(self.revision(&params.text_document.uri).map(|revision| outline::folds(&revision)))
    }

    async fn semantic_tokens_full(
        &self,
        params: SemanticTokensParams,
    ) -> Result<Option<SemanticTokensResult>> {
        Ok(self.revision(&params.text_document.uri).map(|it| outline::semantic_tokens(&it, None).into()))
    }

    async fn semantic_tokens_range(
        &self,
        params: SemanticTokensRangeParams,
    ) -> Result<Option<SemanticTokensRangeResult>> {
        let revision = self.revision(&params.text_document.uri);
        Ok(revision.map(|revision| outline::semantic_tokens(&revision, Some(params.range)).into()))
    }
}
