//! Searches folders, in order of name. Hidden files and folders are always left out.

use std::path::{Path, PathBuf};
use std::{fs, io};

use ignore::{DirEntry, WalkBuilder};
use rustc_hash::FxHashSet;

use crate::{has_source_name, real_path};

/// Every source file in and below a folder, and whatever might hide one: a folder that cannot be read, or a
/// link that leads nowhere. Links are followed, and each folder is searched once. Ignore files do not count
/// here, so that a check never passes by overlooking a program.
pub fn source_files(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let (top, mut searched) = (real_path(folder), FxHashSet::default());
    let (mut pending, mut found) = (vec![folder.to_owned()], Vec::new());
    while let Some(path) = pending.pop() {
        if !path.is_dir() {
            found.extend(Some(path).filter(|path| has_source_name(path) || !path.exists()));
            continue;
        }
        let real = real_path(&path);
        let leads_back = path != folder && path.is_symlink() && leads_back(&real, &top);
        if !leads_back && searched.insert(real) {
            match names_in(&path) {
                Ok(names) => pending.extend(names.into_iter().rev()),
                Err(_) => found.push(path),
            }
        }
    }
    found.into_iter()
}

/// Whether a link's target holds the whole search, or is searched under its own name.
fn leads_back(target: &Path, top: &Path) -> bool {
    top.starts_with(target) || target.strip_prefix(top).is_ok_and(|below| !below.iter().any(is_hidden))
}

fn names_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.retain(|path| !path.file_name().is_some_and(is_hidden));
    paths.sort();
    Ok(paths)
}

fn is_hidden(name: &std::ffi::OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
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
    has_source_name(entry.path()) && entry.file_type().is_some_and(|kind| !kind.is_dir())
}

fn entries(walk: &mut WalkBuilder) -> impl Iterator<Item = DirEntry> + use<> {
    walk.hidden(true).follow_links(true).sort_by_file_name(Ord::cmp).build().flatten()
}
