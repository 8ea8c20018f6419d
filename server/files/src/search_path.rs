//! The one rule for where a file's imports are. It depends on where the file is, and never on how it is named.
//!
//! An import is looked for beside the importing file, beside the entry file, in the folders above the entry
//! file, and last in the library folders.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use telomare_lower::Module;

use crate::{entries_in, is_source, module_name, real_path};

/// What the user has chosen, besides the rule.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SearchPath {
    /// An editor's workspace folders.
    pub roots: Vec<PathBuf>,
    /// A relative one starts at the entry file's workspace folder, or else at the working directory.
    pub libraries: Vec<PathBuf>,
}

impl SearchPath {
    /// The folders to look in after the importing file's own.
    pub(crate) fn for_entry(&self, file: &Path) -> Arc<[PathBuf]> {
        let near = beside(file);
        let far = near.iter().flat_map(|folder| above(folder));
        near.iter().cloned().chain(far).chain(self.libraries_for(file.parent())).collect()
    }

    /// The names that a file can import. One that has no path looks in the workspace folders.
    pub fn module_names(&self, file: Option<&Path>) -> BTreeSet<String> {
        let folders = file.map_or_else(|| self.all_folders().into(), |file| self.for_entry(file));
        let files = folders.iter().flat_map(|folder| entries_in(folder)).filter(is_source);
        let names = files.filter(|it| Some(it.path()) != file).map(|it| module_name(it.path()));
        names.chain([Module::embedded_prelude().name().to_owned()]).collect()
    }

    /// The library folders for an entry file in `folder`.
    fn libraries_for(&self, folder: Option<&Path>) -> Vec<PathBuf> {
        let around = self.roots.iter().filter(|root| folder.is_some_and(|folder| folder.starts_with(root)));
        let root = around.max_by_key(|root| root.as_os_str().len()).or(self.roots.first());
        let placed = |library: &PathBuf| {
            let library = with_home(library);
            let Some(root) = root else { return library };
            // It will be part of URIs.
            let has_detour = library.components().any(|it| it == Component::ParentDir);
            if has_detour { real_path(&root.join(library)) } else { root.join(library) }
        };
        self.libraries.iter().map(placed).collect()
    }

    /// The workspace folders and the library folders of each.
    pub fn all_folders(&self) -> Vec<PathBuf> {
        let libraries = self.roots.iter().flat_map(|root| self.libraries_for(Some(root)));
        let mut folders = self.roots.clone();
        for library in libraries.chain(self.libraries_for(None)) {
            if !folders.contains(&library) {
                folders.push(library);
            }
        }
        folders
    }

    /// The libraries that are no folder for any workspace folder.
    pub fn missing_libraries(&self) -> Vec<&Path> {
        let roots = self.roots.iter().map(|root| Some(&**root)).chain([None]);
        let placed: Vec<_> = roots.map(|root| self.libraries_for(root)).collect();
        let is_missing = |index: usize| !placed.iter().any(|folders| folders[index].is_dir());
        (0..self.libraries.len()).filter(|&index| is_missing(index)).map(|it| &*self.libraries[it]).collect()
    }
}

/// Puts the user's home folder for a leading `~`, which no shell has done in a setting.
pub fn with_home(path: &Path) -> PathBuf {
    let below_home = path.strip_prefix("~").ok().zip(std::env::home_dir());
    below_home.map_or_else(|| path.to_owned(), |(rest, home)| home.join(rest))
}

/// The folders that a file is in: that of its name and, for a link, that of its target.
pub(crate) fn beside(file: &Path) -> Vec<PathBuf> {
    let target = file.is_symlink().then(|| real_path(file));
    [file].into_iter().chain(target.as_deref()).filter_map(Path::parent).map(Path::to_owned).collect()
}

/// The folders above one, nearest first, up to the top of its Git checkout. They keep its spelling if they can.
fn above(folder: &Path) -> Vec<PathBuf> {
    let real = real_path(&folder.join("."));
    let mut folders: Vec<PathBuf> = Vec::new();
    for (inner, outer) in real.ancestors().zip(real.ancestors().skip(1)) {
        if inner.join(".git").exists() || is_shared(outer) {
            break;
        }
        let spelt = folders.last().map_or(folder, |last| last);
        folders.push(match spelt.parent().filter(|_| spelt.file_name().is_some() && !spelt.is_symlink()) {
            Some(parent) => parent.to_owned(),
            None if spelt.is_absolute() => outer.to_owned(),
            None => spelt.join(".."),
        });
    }
    folders
}

/// A folder such as `/tmp`, where anyone may leave a file, is no part of a project.
#[cfg(unix)]
fn is_shared(folder: &Path) -> bool {
    const STICKY: u32 = 0o1000;
    folder.metadata().is_ok_and(|it| std::os::unix::fs::MetadataExt::mode(&it) & STICKY != 0)
}

#[cfg(not(unix))]
fn is_shared(folder: &Path) -> bool {
    folder == std::env::temp_dir()
}
