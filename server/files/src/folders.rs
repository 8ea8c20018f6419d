//! Searches folders for source files.

use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::EXTENSION;

/// The source files in and below a folder, in order of name. Hidden folders are left out.
pub fn source_files(folder: &Path) -> impl Iterator<Item = PathBuf> {
    entries(folder, usize::MAX).filter(is_source).map(DirEntry::into_path)
}

pub fn entries(folder: &Path, depth: usize) -> impl Iterator<Item = DirEntry> + use<> {
    let is_shown =
        |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    WalkDir::new(folder).max_depth(depth).sort_by_file_name().into_iter().filter_entry(is_shown).flatten()
}

pub fn is_source(entry: &DirEntry) -> bool {
    entry.path().extension().is_some_and(|extension| extension == EXTENSION) && !entry.file_type().is_dir()
}
