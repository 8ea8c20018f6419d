//! The latest revision of each open document: what requests read.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use dashmap::DashMap;
use tower_lsp::lsp_types::Url;

use crate::marks::{Access, Place, touch};
use crate::revision::Revision;

/// The map stays private and hands out clones, since a guard that outlives a call can deadlock it.
#[derive(Default)]
pub struct Documents(DashMap<PathBuf, Arc<Revision>>);

impl Documents {
    pub fn get(&self, path: &Path) -> Option<Arc<Revision>> {
        touch(Access::Read, Place::Document(path));
        self.0.get(path).map(|entry| entry.value().clone())
    }

    pub fn insert(&self, revision: Arc<Revision>) {
        touch(Access::Write, Place::Document(&revision.path));
        self.0.insert(revision.path.clone(), revision);
    }

    pub fn remove(&self, path: &Path) -> Option<Arc<Revision>> {
        touch(Access::Write, Place::Document(path));
        self.0.remove(path).map(|(_, revision)| revision)
    }
}

/// Clients spell one path in many ways, so documents are known by the decoded path. A buffer that is
/// no file is known by its URI, which is never an absolute path.
pub fn key(uri: &Url) -> PathBuf {
    let path = (uri.scheme() == "file").then(|| uri.to_file_path().ok()).flatten();
    path.unwrap_or_else(|| uri.as_str().into())
}

/// The path of the document with this key, if it is a file.
pub fn file(key: &Path) -> Option<&Path> {
    Some(key).filter(|key| key.is_absolute())
}
