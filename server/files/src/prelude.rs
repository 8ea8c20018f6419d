//! The embedded prelude as a file, for editors to open and for the compiler to import.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;
use telomare_lower::Module;

use crate::real_path;

const FILE_NAME: &str = "Prelude.tel";

/// A read-only copy in the user's cache folder, which is written if it is missing or differs.
pub fn cached() -> io::Result<PathBuf> {
    let folder = cache_folder()?.join(env!("CARGO_PKG_VERSION"));
    let path = folder.join(FILE_NAME);
    if fs::read(&path).is_ok_and(|bytes| bytes == Module::embedded_prelude().text().as_bytes()) {
        return Ok(path);
    }
    fs::create_dir_all(&folder)?;
    _ = fs::remove_file(&path);
    write_into(&folder)?;
    let mut permissions = fs::metadata(&path)?.permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&path, permissions)?;
    Ok(path)
}

/// Whether a real path is that of such a copy, from any version.
pub(crate) fn is_cached(path: &Path) -> bool {
    path.ends_with(FILE_NAME) && cache_folder().is_ok_and(|cache| path.starts_with(real_path(&cache)))
}

fn cache_folder() -> io::Result<PathBuf> {
    Ok(etcetera::choose_base_strategy().map_err(io::Error::other)?.cache_dir().join("telomare-analyzer"))
}

/// Never replaces a file that is there.
pub fn write_into(folder: &Path) -> io::Result<PathBuf> {
    let path = folder.join(FILE_NAME);
    File::create_new(&path)?.write_all(Module::embedded_prelude().text().as_bytes())?;
    Ok(path)
}
