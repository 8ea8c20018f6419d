//! Searches folders, in order of name. Hidden files and folders are always left out.

use std::path::{Path, PathBuf};

use ignore::{DirEntry, WalkBuilder};

use crate::EXTENSION;

/// Every source file in and below a folder. Ignore files do not count here, so that a check never passes
/// by overlooking a program.
pub fn source_files(folder: &Path) -> impl Iterator<Item = PathBuf> {
    entries(WalkBuilder::new(folder).standard_filters(false)).filter(is_source).map(DirEntry::into_path)
}

/// The files and folders directly in a folder.
pub fn entries_in(folder: &Path) -> impl Iterator<Item = DirEntry> + use<> {
    entries(WalkBuilder::new(folder).standard_filters(false).max_depth(Some(1)))
}

/// The files and folders below a folder, but for those that Git or an `.ignore` file ignores.
pub fn project_entries(folder: &Path) -> impl Iterator<Item = DirEntry> + use<> {
    entries(&mut WalkBuilder::new(folder))
}

pub fn is_source(entry: &DirEntry) -> bool {
    entry.path().extension().is_some_and(|extension| extension == EXTENSION)
        && entry.file_type().is_some_and(|kind| !kind.is_dir())
}

fn entries(walk: &mut WalkBuilder) -> impl Iterator<Item = DirEntry> + use<> {
    walk.hidden(true).sort_by_file_name(Ord::cmp).build().flatten()
}
