//! The programs of the whole workspace, for the requests that look beyond one file's imports.
//!
//! A search can read thousands of files, so it has a thread and a [`Finder`] of its own. The session's
//! finder, which checks its files every second, thus holds only what the open documents import.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashSet;
use telomare_base::{Cancel, Cancelled};
use telomare_files::{self as files, Finder};
use telomare_lower::{Lookup, Module, Modules};
use tower_lsp::jsonrpc::{Error, Result};

use crate::revision::Revision;
use crate::worker::{Priority, Worker};

/// How many files and folders of any kind are looked at.
const ENTRY_LIMIT: usize = 50_000;

/// How much closed source is parsed, in bytes.
const BYTE_LIMIT: usize = 4 << 20;

/// How many modules the programs may hold together. Each program has its own list of its imports.
const MODULE_LIMIT: usize = 500_000;

#[derive(Default)]
pub struct Workspace {
    pub programs: Vec<Modules>,
    /// Whether a limit left files out.
    pub is_partial: bool,
}

/// What a search takes from the session, before it leaves the message loop.
pub struct Query {
    pub open: Vec<Arc<Revision>>,
    /// By real path.
    pub buffers: Vec<(PathBuf, Arc<Module>)>,
    pub folders: Vec<PathBuf>,
}

pub struct Searcher {
    worker: Worker,
    /// Only the worker locks it.
    finder: Arc<Mutex<Finder>>,
    /// The files that the client has reported as changed since the last search began.
    reported: Arc<Mutex<FxHashSet<PathBuf>>>,
}

impl Searcher {
    pub fn start() -> Self {
        Self { worker: Worker::start("search"), finder: Arc::default(), reported: Arc::default() }
    }

    pub fn note_changes(&self, paths: &[PathBuf]) {
        self.reported.lock().unwrap_or_else(PoisonError::into_inner).extend(paths.iter().cloned());
    }

    /// Reads the workspace and answers from it. Cancelling the request cancels the search.
    pub async fn search<T: Clone + Send + Sync + 'static>(
        &self,
        query: Query,
        answer: impl Fn(&Workspace) -> T + Send + 'static,
    ) -> Result<T> {
        let (finder, reported) = (self.finder.clone(), self.reported.clone());
        let (_ticket, task) = self.worker.submit(Priority::Request, "Searching".to_owned(), move |cancel| {
            let reported = Vec::from_iter(reported.lock().unwrap_or_else(PoisonError::into_inner).drain());
            let mut finder = finder.lock().unwrap_or_else(PoisonError::into_inner);
            finder.look_again(&reported);
            finder.set_folders(query.folders.clone());
            finder.set_buffers(query.buffers.iter().cloned());
            let workspace = Workspace::read(&query, &mut finder, cancel)?;
            finder.sweep();
            tracing::info!(programs = workspace.programs.len(), workspace.is_partial, "read the workspace");
            Ok(answer(&workspace))
        });
        Ok(task.result().await.ok_or_else(Error::request_cancelled)??)
    }
}

impl Workspace {
    /// Takes the open documents, then the files beside them, then all below the search folders.
    fn read(query: &Query, finder: &mut Finder, cancel: &Cancel) -> std::result::Result<Self, Cancelled> {
        let mut programs: Vec<Modules> =
            query.open.iter().map(|revision| revision.modules().clone()).collect();
        let mut seen: FxHashSet<_> =
            programs.iter().map(|program| program.entry().location().clone()).collect();
        let mut beside: Vec<&Path> = query.open.iter().filter_map(|revision| revision.folder()).collect();
        beside.dedup();
        let below = query.folders.iter().flat_map(|folder| files::project_entries(folder));
        let mut entries = beside.into_iter().flat_map(files::entries_in).chain(below);

        let (mut bytes, mut modules) = (0, 0);
        for entry in entries.by_ref().take(ENTRY_LIMIT).filter(files::is_source) {
            cancel.check()?;
            let Lookup::Found(module) = finder.read(entry.path()) else { continue };
            if seen.insert(module.location().clone()) {
                bytes += module.text().len();
                let program = finder.load(module, entry.path().parent());
                modules += program.iter().len();
                programs.push(program);
            }
            if bytes > BYTE_LIMIT || modules > MODULE_LIMIT {
                break;
            }
        }
        Ok(Self { programs, is_partial: entries.next().is_some() })
    }
}
