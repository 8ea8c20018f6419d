//! Telomare source on disk, for the server and the command line alike.

mod finder;
mod folders;
pub mod prelude;

use std::path::{Path, PathBuf};

pub use finder::Finder;
pub use folders::{entries_in, is_source, project_entries, source_files};

const EXTENSION: &str = "tel";

/// A module is named after its file.
pub fn module_name(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// The path without links, for a file that need not exist yet.
pub fn real_path(path: &Path) -> PathBuf {
    let in_real_folder = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(in_real_folder).unwrap_or_else(|| path.to_owned())
}
