//! The server's mutable state, and the revisions that each change to it makes.
//!
//! Only the message loop touches it. Tasks get revisions, which never change.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use telomare_base::ModuleId;
use telomare_files::{self as files, Finder};
use telomare_ide::costs::History;
use telomare_lower::{Module, Modules};
use telomare_report::{Analyzer, Report};
use tokio::time::Instant;
use tower_lsp::lsp_types::{TextDocumentContentChangeEvent, TextDocumentItem, Url};

use crate::documents::{self, Documents};
use crate::libraries::Libraries;
use crate::lines::Lines;
use crate::publisher::Publisher;
use crate::revision::{Analysis, Revision};
use crate::settings::{Abilities, Settings};
use crate::task::{self, Promise, Task};
use crate::worker::{Ticket, Worker};
use crate::workspace::Query;

pub struct Session {
    pub abilities: Abilities,
    pub roots: Vec<PathBuf>,
    finder: Finder,
    libraries: Libraries,
    settings: Settings,
    /// In order of path, which decides between programs that import the same module.
    buffers: BTreeMap<PathBuf, Buffer>,
    /// The last task to publish each document's diagnostics. It outlasts a close, in case of a reopen.
    publishers: FxHashMap<PathBuf, Task<()>>,
    documents: Arc<Documents>,
    publisher: Publisher,
    worker: Worker,
}

/// An open document.
struct Buffer {
    uri: Url,
    version: i32,
    real_path: PathBuf,
    lines: Lines,
    /// Its location is the URI.
    module: Arc<Module>,
    is_program: bool,
    analyzer: Arc<Analyzer>,
    analysis: Option<(Arc<Analysis>, [Ticket; 2])>,
    /// Why it needs a new revision even if its analyses stay.
    pending: Option<Change>,
    /// Whether the latest revision is the one that hints measure movement from.
    is_baseline: bool,
    successor: Option<Promise<Arc<Revision>>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Change {
    Opened,
    Edited,
    Saved,
    Settings,
}

type Importer = (Arc<Analysis>, ModuleId);

impl Session {
    pub fn new(documents: Arc<Documents>, publisher: Publisher, worker: Worker) -> Self {
        Self {
            abilities: Abilities::default(),
            roots: Vec::new(),
            finder: Finder::default(),
            libraries: Libraries::default(),
            settings: Settings::default(),
            buffers: BTreeMap::new(),
            publishers: FxHashMap::default(),
            documents,
            publisher,
            worker,
        }
    }

    pub fn open(&mut self, document: TextDocumentItem) {
        let path = documents::key(&document.uri);
        let module = Module::new(files::module_name(&path), document.uri.as_str(), document.text);
        let buffer = Buffer {
            uri: document.uri,
            version: document.version,
            real_path: files::real_path(&path),
            lines: Lines::of_buffer(module.text(), self.abilities.encoding),
            is_program: module.main_name().is_some(),
            module,
            analyzer: Arc::default(),
            analysis: None,
            pending: Some(Change::Opened),
            is_baseline: false,
            successor: None,
        };
        self.documents.remove(&path);
        self.buffers.insert(path.clone(), buffer);
        self.finder.look_again(&[]);
        self.reload_all(Some(&path));
    }

    pub fn edit(&mut self, uri: &Url, version: i32, changes: &[TextDocumentContentChangeEvent]) {
        let path = documents::key(uri);
        let Some(buffer) = self.buffers.get_mut(&path) else { return };
        changes.iter().for_each(|change| buffer.lines.apply(change));
        let location = buffer.module.location().clone();
        buffer.module = Module::new(buffer.module.name(), location.clone(), buffer.lines.text());
        buffer.is_program = buffer.module.main_name().is_some();
        buffer.version = version;
        buffer.pending = Some(Change::Edited);
        self.reload(Some(&path), |modules| holds(modules, &location));
    }

    pub fn save(&mut self, uri: &Url) {
        let Some(saved) = self.buffers.get(&documents::key(uri)).map(|it| it.module.location().clone())
        else {
            return;
        };
        for (path, buffer) in &mut self.buffers {
            let Some(revision) = self.documents.get(path) else { continue };
            let importer = revision.importer.iter().map(|(analysis, _)| analysis);
            if importer.chain([&revision.analysis]).any(|analysis| holds(&analysis.modules, &saved)) {
                buffer.pending = Some(Change::Saved);
            }
        }
        self.finder.look_again(&[]);
        self.reload_all(None);
    }

    pub fn close(&mut self, uri: &Url) {
        let path = documents::key(uri);
        self.buffers.remove(&path);
        let Some(revision) = self.documents.remove(&path) else { return };
        self.publishers.retain(|path, task| self.buffers.contains_key(path) || task.finished().is_none());
        let cleared = self.publisher.clear(revision, self.publishers.remove(&path));
        self.publishers.insert(path.clone(), cleared);
        self.finder.look_again(&[path]);
        self.reload_all(None);
    }

    /// Looks for imports that have changed on disk, the `reported` ones among them.
    pub fn check_disk(&mut self, reported: &[PathBuf]) {
        if self.finder.look_again(reported) {
            self.reload_all(None);
        }
    }

    pub fn configure(&mut self, settings: Settings) {
        if settings.hints != self.settings.hints {
            self.buffers.values_mut().for_each(|buffer| buffer.pending = Some(Change::Settings));
        }
        self.settings = settings;
        self.folders_changed();
    }

    pub fn folders_changed(&mut self) {
        let base = self.roots.first().cloned().or(std::env::current_dir().ok()).unwrap_or_default();
        let libraries = self.settings.libraries.iter().map(|library| base.join(library));
        self.finder.set_folders(self.roots.iter().cloned().chain(libraries).collect());
        self.reload_all(None);
    }

    pub fn workspace_query(&self) -> Query {
        Query {
            open: self.buffers.keys().filter_map(|path| self.documents.get(path)).collect(),
            buffers: self.buffers.values().map(|it| (it.real_path.clone(), it.module.clone())).collect(),
            folders: self.finder.folders().to_vec(),
        }
    }

    /// The reports on a revision's imports, as far as they have finished.
    pub fn libraries(&mut self, revision: &Revision) -> Vec<Arc<Report>> {
        self.libraries.follow(revision.modules(), &self.worker);
        self.libraries.finished()
    }

    /// The tasks that end once everything about the present texts has been published.
    pub fn publishers(&self) -> Vec<Task<()>> {
        self.publishers.values().cloned().collect()
    }

    fn reload_all(&mut self, first: Option<&Path>) {
        self.reload(first, |_| true);
        self.finder.sweep();
    }

    /// Analyses each buffer whose modules have changed, and makes the revisions that follow from that.
    fn reload(&mut self, first: Option<&Path>, may_have_changed: impl Fn(&Modules) -> bool) {
        self.finder.set_buffers(self.buffers.values().map(|it| (it.real_path.clone(), it.module.clone())));
        // The worker takes the newest job first.
        let mut buffers: Vec<_> = self.buffers.iter_mut().collect();
        buffers.sort_by_key(|(path, buffer)| (Some(path.as_path()) == first, buffer.is_program));
        for (path, buffer) in buffers {
            let old = buffer.analysis.as_ref().map(|(analysis, _)| &analysis.modules);
            if old.is_none_or(&may_have_changed) {
                let modules = self.finder.load(buffer.module.clone(), documents::folder(path));
                if old.is_none_or(|old| *old != modules) {
                    buffer.analysis = Some(Analysis::start(modules, &buffer.analyzer, &self.worker));
                }
            }
        }

        let importers = self.importers();
        for path in self.buffers.keys().cloned().collect::<Vec<_>>() {
            let buffer = &self.buffers[&path];
            let importer = importers.get(buffer.module.location()).filter(|_| !buffer.is_program);
            self.revise(path, importer.cloned());
        }
        if let Some(revision) = first.and_then(|path| self.documents.get(path)) {
            self.libraries.follow(revision.modules(), &self.worker);
        }
    }

    /// For each location: the first open program that imports it.
    fn importers(&self) -> FxHashMap<Arc<str>, Importer> {
        let mut importers = FxHashMap::default();
        let programs = self.buffers.values().filter(|buffer| buffer.is_program);
        for (analysis, _) in programs.filter_map(|buffer| buffer.analysis.as_ref()) {
            for (id, module) in analysis.modules.iter().skip(1) {
                importers.entry(module.location().clone()).or_insert_with(|| (analysis.clone(), id));
            }
        }
        importers
    }

    /// Gives a buffer a new revision, unless its latest is still right.
    fn revise(&mut self, path: PathBuf, importer: Option<Importer>) {
        let Some(buffer) = self.buffers.get_mut(&path) else { return };
        let Some((analysis, _)) = buffer.analysis.as_ref() else { return };
        let previous = self.documents.get(&path);
        let address = |importer: &Option<Importer>| importer.as_ref().map(|(it, _)| Arc::as_ptr(it));
        let is_same = |it: &Arc<Revision>| {
            Arc::ptr_eq(&it.analysis, analysis) && address(&it.importer) == address(&importer)
        };
        let (change, analysis) = (buffer.pending.take(), analysis.clone());
        if change.is_none() && previous.as_ref().is_some_and(is_same) {
            return;
        }

        let history = previous.map(|previous| buffer.history_after(&previous, change));
        buffer.is_baseline |= matches!(change, Some(Change::Opened | Change::Saved));
        let (promise, successor) = task::promise();
        let revision = Arc::new(Revision {
            path: path.clone(),
            uri: buffer.uri.clone(),
            version: buffer.version,
            lines: buffer.lines.clone(),
            analysis,
            importer,
            history: history.unwrap_or_default(),
            hint_settings: self.settings.hints,
            abilities: self.abilities,
            created: Instant::now(),
            successor,
        });
        let edited = matches!(change, Some(Change::Opened | Change::Edited));
        if let Some(promise) = buffer.successor.replace(promise).filter(|_| !edited) {
            promise.keep(revision.clone());
        }
        self.documents.insert(revision.clone());
        let published = self.publisher.publish(revision, edited, self.publishers.remove(&path));
        self.publishers.insert(path, published);
    }
}

impl Buffer {
    /// Adds to the history what the outgoing revision has found so far.
    fn history_after(&mut self, previous: &Revision, change: Option<Change>) -> History {
        let mut history = previous.history.clone();
        let views: Vec<_> = previous.finished().collect();
        if let Some(best) = views.first() {
            history.record(best);
        }
        if change == Some(Change::Saved) {
            history.set_saved(Vec::new());
        } else if self.is_baseline
            && (change == Some(Change::Edited) || change.is_none() && !views.is_empty())
        {
            history.set_saved(views);
            self.is_baseline = false;
        }
        history
    }
}

fn holds(modules: &Modules, location: &str) -> bool {
    modules.iter().any(|(_, module)| &**module.location() == location)
}
