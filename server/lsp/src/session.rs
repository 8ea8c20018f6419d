//! The server's mutable state, and the revisions that each change to it makes.
//!
//! Only the message loop touches it. Tasks get revisions, which never change.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde_json::Value;
use telomare_files::{self as files, Finder, SearchPath};
use telomare_lower::{Module, Modules};
use telomare_report::{Analyzer, Report};
use tokio::time::Instant;
use tower_lsp::lsp_types::{TextDocumentContentChangeEvent, TextDocumentItem, Url};

use crate::analysis::{Analyses, Analysis};
use crate::documents::{self, Documents};
use crate::greeting::Abilities;
use crate::libraries::Libraries;
use crate::lines::Lines;
use crate::publisher::Publisher;
use crate::revision::Revision;
use crate::saved::Saved;
use crate::settings::{SettingSources, Settings};
use crate::task::{self, Promise, Task};
use crate::tried::TriedFixes;
use crate::worker::{Ticket, Worker};
use crate::workspace::Query;

pub struct Session {
    pub abilities: Abilities,
    pub roots: Vec<PathBuf>,
    pub sources: SettingSources,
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
    lines: Lines,
    /// Its location is the URI.
    module: Arc<Module>,
    is_program: bool,
    analyzer: Arc<Analyzer>,
    analysis: Option<(Arc<Analysis>, Vec<Ticket>)>,
    saved: Saved,
    /// Why it needs a new revision even if its analyses stay.
    pending: Option<Change>,
    successor: Option<Promise<Arc<Revision>>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Change {
    Opened,
    Edited,
    Settings,
}

impl Session {
    pub fn new(documents: Arc<Documents>, publisher: Publisher, worker: Worker) -> Self {
        Self {
            abilities: Abilities::default(),
            roots: Vec::new(),
            sources: SettingSources::default(),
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
        let location = document.uri.as_str();
        let identity = documents::file(&path).map_or_else(|| location.into(), files::identity);
        let module = Module::of_file(files::module_name(&path), location, identity, document.text);
        let buffer = Buffer {
            uri: document.uri,
            version: document.version,
            lines: Lines::of_buffer(module.text(), self.abilities.encoding),
            is_program: module.main_name().is_some(),
            saved: Saved::new(module.clone()),
            module,
            analyzer: Arc::default(),
            analysis: None,
            pending: Some(Change::Opened),
            successor: None,
        };
        self.documents.remove(&path);
        self.buffers.insert(path.clone(), buffer);
        self.finder.look_again();
        self.reload_all(Some(&path));
    }

    pub fn edit(&mut self, uri: &Url, version: i32, changes: &[TextDocumentContentChangeEvent]) {
        let path = documents::key(uri);
        let Some(buffer) = self.buffers.get_mut(&path) else { return };
        changes.iter().for_each(|change| buffer.lines.apply(change));
        let location = buffer.module.location().clone();
        buffer.module = buffer.module.with_text(buffer.lines.text());
        buffer.is_program = buffer.module.main_name().is_some();
        buffer.version = version;
        buffer.pending = Some(Change::Edited);
        self.reload(Some(&path), |modules| holds(modules, &location));
        self.revise_all(Some(&path), |_| None);
    }

    pub fn save(&mut self, uri: &Url) {
        let Some(buffer) = self.buffers.get_mut(&documents::key(uri)) else { return };
        buffer.saved.module = buffer.module.clone();
        self.finder.look_again();
        self.reload_all(None);
    }

    pub fn close(&mut self, uri: &Url) {
        let path = documents::key(uri);
        self.buffers.remove(&path);
        let Some(revision) = self.documents.remove(&path) else { return };
        self.publishers.retain(|path, task| self.buffers.contains_key(path) || task.finished().is_none());
        let cleared = self.publisher.clear(revision, self.publishers.remove(&path));
        self.publishers.insert(path, cleared);
        self.finder.look_again();
        self.reload_all(None);
    }

    /// Looks for files that have changed on disk.
    pub fn check_disk(&mut self) {
        if self.finder.look_again() {
            self.reload_all(None);
        }
    }

    pub fn configure(&mut self, configuration: &Value) {
        let chosen = Settings::are_in(configuration).then(|| Settings::read(configuration));
        let settings = chosen.unwrap_or_else(|| self.sources.initial.clone());
        if settings.hints != self.settings.hints {
            self.buffers.values_mut().for_each(|buffer| buffer.pending = Some(Change::Settings));
        }
        self.settings = settings;
        self.folders_changed();
    }

    pub fn folders_changed(&mut self) {
        let mut search_path =
            SearchPath { roots: self.roots.clone(), libraries: self.settings.libraries.clone() };
        if search_path.roots.is_empty() {
            let here = std::env::current_dir().unwrap_or_default();
            search_path
                .libraries
                .iter_mut()
                .for_each(|it| *it = files::real_path(&here.join(files::with_home(it))));
        }
        if search_path == *self.finder.search_path() {
            return self.revise_all(None, |_| None);
        }
        for missing in search_path.missing_libraries() {
            self.publisher.warn(format!(
                "The setting telomare.libraries names {}, which is no folder.",
                missing.display()
            ));
        }
        self.finder.set_search_path(search_path);
        self.reload_all(None);
    }

    pub fn search_path(&self) -> &SearchPath {
        self.finder.search_path()
    }

    pub fn workspace_query(&self) -> Query {
        Query {
            open: self.buffers.keys().filter_map(|path| self.documents.get(path)).collect(),
            search_path: self.finder.search_path().clone(),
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
        let mut saved = self.load_saved();
        self.revise_all(first, |path| saved.remove(path));
        self.finder.sweep();
    }

    /// Analyses each buffer whose modules have changed.
    fn reload(&mut self, first: Option<&Path>, may_have_changed: impl Fn(&Modules) -> bool) {
        self.finder.set_buffers(self.buffers.iter().map(|(path, it)| (path.clone(), it.module.clone())));
        // The worker takes the newest job first.
        let mut buffers: Vec<_> = self.buffers.iter_mut().collect();
        buffers.sort_by_key(|(path, buffer)| (Some(path.as_path()) == first, buffer.is_program));
        for (path, buffer) in buffers {
            let old = buffer.analysis().map(|analysis| &analysis.modules);
            if old.is_none_or(&may_have_changed) {
                let modules = self.finder.load(buffer.module.clone(), documents::file(path));
                if old.is_none_or(|old| *old != modules) {
                    buffer.analysis = Some(Analysis::start(modules, &buffer.analyzer, &self.worker));
                }
            }
        }
    }

    /// For each buffer: its saved text, with those of its imports.
    fn load_saved(&mut self) -> FxHashMap<PathBuf, Modules> {
        for (path, buffer) in self.buffers.iter_mut().filter(|(path, _)| documents::file(path).is_some()) {
            buffer.saved.follow_disk(self.finder.read_saved(path), &buffer.module);
        }
        self.finder
            .set_buffers(self.buffers.iter().map(|(path, it)| (path.clone(), it.saved.module.clone())));
        let are_saved = self.buffers.values().all(|it| Arc::ptr_eq(&it.saved.module, &it.module));
        let load = |(path, buffer): (&PathBuf, &Buffer)| {
            let modules = match buffer.analysis().filter(|_| are_saved) {
                Some(open) => open.modules.clone(),
                None => self.finder.load(buffer.saved.module.clone(), documents::file(path)),
            };
            (path.clone(), modules)
        };
        self.buffers.iter().map(load).collect()
    }

    /// Makes the revisions that follow from the buffers' analyses, and from any news of their saved texts.
    fn revise_all(&mut self, first: Option<&Path>, mut saved: impl FnMut(&Path) -> Option<Modules>) {
        for (path, buffer) in &mut self.buffers {
            if let Some((open, _)) = &buffer.analysis {
                buffer.saved.analyze(saved(path), open, &self.worker);
            }
        }
        let importers = self.importers();
        let shown = |(path, buffer): (&PathBuf, &Buffer)| {
            let importer = importers.get(buffer.module.location()).filter(|_| !buffer.is_program).copied();
            let open = buffer.analyses(importer, Buffer::analysis)?;
            let saved = buffer.analyses(importer, |it| it.saved.analysis()).filter(|saved| *saved != open);
            Some((path.clone(), open, saved))
        };
        for (path, open, saved) in self.buffers.iter().filter_map(shown).collect::<Vec<_>>() {
            self.revise(path, open, saved);
        }
        if let Some(revision) = first.and_then(|path| self.documents.get(path)) {
            self.libraries.follow(revision.modules(), &self.worker);
        }
    }

    /// For each location: the first open program that imports it.
    fn importers(&self) -> FxHashMap<&Arc<str>, &Buffer> {
        let mut importers = FxHashMap::default();
        for program in self.buffers.values().filter(|buffer| buffer.is_program) {
            for (_, module) in program.analysis().iter().flat_map(|it| it.modules.iter().skip(1)) {
                importers.entry(module.location()).or_insert(program);
            }
        }
        importers
    }

    /// Gives a buffer a new revision, unless its latest is still right.
    fn revise(&mut self, path: PathBuf, analyses: Analyses, saved: Option<Analyses>) {
        let Some(buffer) = self.buffers.get_mut(&path) else { return };
        let (change, previous) = (buffer.pending.take(), self.documents.get(&path));
        if change.is_none()
            && previous.as_ref().is_some_and(|it| it.analyses == analyses && it.saved == saved)
        {
            return;
        }

        let mut history = previous.as_ref().map(|previous| previous.history.clone()).unwrap_or_default();
        if let Some(best) = previous.and_then(|previous| previous.finished().next()) {
            history.record(&best);
        }
        let (promise, successor) = task::promise();
        let revision = Arc::new(Revision {
            path: path.clone(),
            uri: buffer.uri.clone(),
            version: buffer.version,
            lines: buffer.lines.clone(),
            analyses,
            saved,
            history,
            tried_fixes: TriedFixes::default(),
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
    fn analysis(&self) -> Option<&Arc<Analysis>> {
        self.analysis.as_ref().map(|(analysis, _)| analysis)
    }

    /// Its own analysis and its importer's, of the open texts or of the saved ones.
    fn analyses(
        &self,
        importer: Option<&Self>,
        pick: fn(&Self) -> Option<&Arc<Analysis>>,
    ) -> Option<Analyses> {
        let placed = |program: &Arc<Analysis>| {
            let (id, _) = program.modules.iter().find(|(_, it)| it.location() == self.module.location())?;
            Some((program.clone(), id))
        };
        Some(Analyses { own: pick(self)?.clone(), importer: importer.and_then(pick).and_then(placed) })
    }
}

fn holds(modules: &Modules, location: &str) -> bool {
    modules.iter().any(|(_, module)| &**module.location() == location)
}
