//! Telomare source on disk, for the server and the command line alike.

mod finder;
mod folders;
pub mod prelude;
mod search_path;
mod session_file;

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use telomare_lower::Module;

pub use finder::Finder;
pub use folders::{entries_in, is_source, project_entries, source_files};
pub use search_path::{SearchPath, with_home};

const EXTENSION: &str = "tel";

/// A module is named after its file.
pub fn module_name(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// The path without links or `..`, for a file that need not exist yet.
pub fn real_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| match (path.parent(), path.components().next_back()) {
        (Some(parent), Some(Component::Normal(name))) => real_path(&Path::new(".").join(parent)).join(name),
        _ => path.to_owned(),
    })
}

/// What all the names of one file have in common: see [`Module::identity`].
pub fn identity(path: &Path) -> Arc<str> {
    let real = real_path(path);
    match prelude::is_cached(&real) {
        true => Module::embedded_prelude().identity().clone(),
        false => real.to_string_lossy().into(),
    }
}

/// Fails if writing to `output` would replace Telomare source: any `.tel` file, or one of the `sources`.
pub fn spare_sources<'a>(output: &Path, mut sources: impl Iterator<Item = &'a Path>) -> std::io::Result<()> {
    let is_named_so = [output, &real_path(output)].into_iter().any(has_source_name);
    // Opening a pipe to compare it would wait for a writer.
    let is_same = |source| output.is_file() && same_file::is_same_file(output, source).unwrap_or(false);
    if is_named_so || sources.any(is_same) {
        return Err(std::io::Error::other("it names a source file, which no output may replace"));
    }
    Ok(())
}

pub fn has_source_name(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(EXTENSION))
}
