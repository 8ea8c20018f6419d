//! The programs of the whole workspace, for the requests that look beyond one file's imports.
//!
//! A search can read thousands of files, so it has a thread and a [`Finder`] of its own. The session's
//! finder, which checks its files every second, thus holds only what the open documents import.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashSet;
use telomare_base::{Cancel, Cancelled};
use telomare_files::{self as files, Finder, SearchPath};
use telomare_lower::{Lookup, Modules};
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
    pub search_path: SearchPath,
}

pub struct Searcher {
    worker: Worker,
    /// Only the worker locks it.
    finder: Arc<Mutex<Finder>>,
}

impl Searcher {
    pub fn start() -> Self {
        Self { worker: Worker::start("search"), finder: Arc::default() }
    }

    /// Reads the workspace and answers from it. Cancelling the request cancels the search.
    pub async fn search<T: Clone + Send + Sync + 'static>(
        &self,
        query: Query,
        answer: impl Fn(&Workspace) -> T + Send + 'static,
    ) -> Result<T> {
        let finder = self.finder.clone();
        let (_ticket, task) = self.worker.submit(Priority::Request, "Searching".to_owned(), move |cancel| {
            let mut finder = finder.lock().unwrap_or_else(PoisonError::into_inner);
            finder.look_again();
            finder.set_search_path(query.search_path.clone());
            finder.set_buffers(query.open.iter().map(|it| (it.path.clone(), it.modules().entry().clone())));
            let workspace = Workspace::read(&query, &mut finder, cancel)?;
            finder.sweep();
            tracing::info!(programs = workspace.programs.len(), workspace.is_partial, "read the workspace");
            Ok(answer(&workspace))
        });
        Ok(task.result().await.ok_or_else(Error::request_cancelled)??)
    }
}

impl Workspace {
    /// Takes the open documents, then the files beside them, all below the search folders, and those beside imports.
    fn read(query: &Query, finder: &mut Finder, cancel: &Cancel) -> std::result::Result<Self, Cancelled> {
        let mut programs: Vec<Modules> =
            query.open.iter().map(|revision| revision.modules().clone()).collect();
        let mut seen: FxHashSet<_> =
            programs.iter().map(|program| program.entry().location().clone()).collect();
        // A module may be a link into another project, whose programs use it too.
        let files =
            programs.iter().flat_map(Modules::iter).map(|(_, module)| Path::new(&**module.identity()));
        let homes = files.filter(|file| file.is_absolute()).filter_map(Path::parent).map(Path::to_owned);
        let homes: BTreeSet<PathBuf> = homes.collect();
        let beside: BTreeSet<&Path> = query.open.iter().filter_map(|revision| revision.folder()).collect();
        let folders = query.search_path.all_folders();
        let mut entries = (beside.into_iter().flat_map(files::entries_in))
            .chain(folders.iter().flat_map(|folder| files::project_entries(folder)))
            .chain(homes.iter().flat_map(|folder| files::entries_in(folder)));

        let (mut bytes, mut modules) = (0, 0);
        for entry in entries.by_ref().take(ENTRY_LIMIT).filter(files::is_source) {
            cancel.check()?;
            let Lookup::Found(module) = finder.read(entry.path()) else { continue };
            if seen.insert(module.location().clone()) {
                bytes += module.text().len();
                let program = finder.load(module, Some(entry.path()));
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
