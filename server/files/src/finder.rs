//! Finds and reads modules.
//!
//! An import is looked for beside the importing file and then in each search folder. An open buffer
//! stands in for its file, even one that has never been saved.

use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use rustc_hash::{FxHashMap, FxHashSet};
use telomare_lower::{Lookup, Module, Modules, limits};

use crate::{EXTENSION, module_name, real_path};

/// Remembers what it has read, so it touches the disk only for a new path or when told to look again.
#[derive(Default)]
pub struct Finder {
    folders: Vec<PathBuf>,
    /// By [`real_path`].
    buffers: FxHashMap<PathBuf, Arc<Module>>,
    files: FxHashMap<PathBuf, Seen>,
}

/// What was found at one path.
struct Seen {
    real_path: PathBuf,
    stamp: Option<Stamp>,
    lookup: Lookup,
    used: bool,
}

#[derive(PartialEq)]
struct Stamp {
    modified: Option<SystemTime>,
    length: u64,
    permissions: Permissions,
}

impl Finder {
    /// The folders are the workspace root and then the library folders.
    pub fn new(folders: Vec<PathBuf>) -> Self {
        Self { folders, ..Self::default() }
    }

    /// A file with its imports, or why the file itself cannot be read.
    pub fn load_file(&mut self, path: &Path) -> Result<Modules, String> {
        match self.read(path) {
            Lookup::Found(entry) => Ok(self.load(entry, path.parent())),
            Lookup::Missing => Err("there is no such file".to_owned()),
            Lookup::Unreadable(reason) => Err(reason),
        }
    }

    /// A module with its imports. One that is no file has no folder.
    pub fn load(&mut self, entry: Arc<Module>, folder: Option<&Path>) -> Modules {
        let mut homes = FxHashMap::from_iter(folder.map(|it| (entry.name().to_owned(), it.to_owned())));
        let folders = self.folders.clone();
        Modules::load(entry, |importer, name| {
            // `Modules::load` passes only names without separators, so each path stays in its folder.
            let file_name = format!("{name}.{EXTENSION}");
            let mut candidates = homes.get(importer.name()).into_iter().chain(&folders);
            let found = candidates.find_map(|folder| match self.read(&folder.join(&file_name)) {
                Lookup::Missing => None,
                lookup => Some((folder.clone(), lookup)),
            });
            let Some((home, lookup)) = found else { return Lookup::Missing };
            homes.insert(name.to_owned(), home);
            lookup
        })
    }

    /// The module at a path: its open buffer, or else its file, whose location is the path.
    pub fn read(&mut self, path: &Path) -> Lookup {
        if !self.files.contains_key(path) {
            self.files.insert(path.to_owned(), Seen::at(path));
        }
        let seen = self.files.get_mut(path).expect("it was just inserted");
        seen.used = true;
        match self.buffers.get(&seen.real_path) {
            Some(buffer) if buffer.name() == module_name(path) => Lookup::Found(buffer.clone()),
            // A link can give a file another name.
            Some(buffer) => {
                Lookup::Found(Module::new(module_name(path), buffer.location().clone(), buffer.text()))
            }
            None => seen.lookup.clone(),
        }
    }

    pub fn folders(&self) -> &[PathBuf] {
        &self.folders
    }

    pub fn set_folders(&mut self, folders: Vec<PathBuf>) {
        self.folders = folders;
    }

    /// Takes the open buffers, by [`real_path`].
    pub fn set_buffers(&mut self, buffers: impl Iterator<Item = (PathBuf, Arc<Module>)>) {
        self.buffers = buffers.collect();
    }

    /// Forgets the files that have changed on disk, and those that are `reported` to have, since a
    /// quick change can leave the time and the length as they were. Says whether there were any.
    pub fn look_again(&mut self, reported: &[PathBuf]) -> bool {
        let (before, reported) = (self.files.len(), FxHashSet::from_iter(reported));
        self.files.retain(|path, seen| seen.stamp == Stamp::of(path) && !reported.contains(path));
        self.files.len() < before
    }

    /// Forgets the files that have not been asked for since the last sweep.
    pub fn sweep(&mut self) {
        self.files.retain(|_, seen| std::mem::take(&mut seen.used));
    }
}

impl Seen {
    fn at(path: &Path) -> Self {
        // The stamp comes first, so that a write during the read shows as a change.
        let stamp = Stamp::of(path);
        let lookup = match read_text(path) {
            Ok(text) => Lookup::Found(Module::new(module_name(path), path.to_string_lossy(), text)),
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                Lookup::Missing
            }
            Err(error) => Lookup::Unreadable(error.to_string()),
        };
        Self { real_path: real_path(path), stamp, lookup, used: true }
    }
}

impl Stamp {
    fn of(path: &Path) -> Option<Self> {
        let file = fs::metadata(path).ok()?;
        Some(Self { modified: file.modified().ok(), length: file.len(), permissions: file.permissions() })
    }
}

fn read_text(path: &Path) -> io::Result<String> {
    // Opening a pipe would wait for a writer.
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let mut bytes = Vec::new();
    File::open(path)?.take(limits::FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > limits::FILE_BYTES {
        // This much is enough for lowering to refuse it. The cut may fall inside a character.
        return Ok(String::from_utf8_lossy(&bytes).into_owned());
    }
    String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = valid.split(|&byte| byte == b'\n').count();
        io::Error::other(format!("line {line} is not UTF-8; save the file in that encoding"))
    })
}

#[cfg(test)]
mod tests {
    use expect_test::{Expect, expect};

    use super::*;

    fn folder_of(files: &[(&str, &[u8])]) -> tempfile::TempDir {
        let root = tempfile::tempdir().unwrap();
        for (name, bytes) in files {
            let path = root.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, bytes).unwrap();
        }
        root
    }

    /// Loads `app/main.tel`, with `lib` as a library folder, and lists the locations.
    fn check(files: &[(&str, &[u8])], expected: Expect) {
        let root = folder_of(files);
        let mut finder = Finder::new(vec![root.path().to_owned(), root.path().join("lib")]);
        let found = finder.load_file(&root.path().join("app/main.tel")).map(|modules| {
            modules.iter().map(|(_, module)| module.location().to_string()).collect::<Vec<_>>().join(" ")
        });
        expected.assert_eq(&found.unwrap_or_else(|why| why).replace(root.path().to_str().unwrap(), ""));
    }

    #[test]
    fn the_nearest_folder_wins() {
        check(
            &[
                ("app/main.tel", b"import A\nimport B\nimport C\nimport Prelude"),
                ("app/A.tel", b""),
                ("A.tel", b""),
                ("B.tel", b""),
                ("lib/B.tel", b""),
                ("lib/C.tel", b"import D"),
                ("app/D.tel", b""),
                ("lib/D.tel", b""),
            ],
            expect!["/app/main.tel /app/A.tel /B.tel /lib/C.tel embedded:Prelude.tel /lib/D.tel"],
        );
    }

    #[test]
    fn a_name_stays_inside_the_folders() {
        check(
            &[("app/main.tel", b"import ../other/A\nimport other/A"), ("other/A.tel", b"")],
            expect!["/app/main.tel"],
        );
    }

    #[test]
    fn a_file_that_cannot_be_read_says_why() {
        check(&[], expect!["there is no such file"]);
        check(&[("app/main.tel/inside", b"")], expect!["it is not a regular file"]);
        check(
            &[("app/main.tel", b"a = 0\n-- caf\xe9")],
            expect!["line 2 is not UTF-8; save the file in that encoding"],
        );
    }

    #[test]
    fn a_file_is_parsed_again_only_after_it_changes() {
        let root = folder_of(&[("A.tel", b"a = 0")]);
        let (mut finder, path) = (Finder::default(), root.path().join("A.tel"));
        let first = finder.load_file(&path).unwrap();
        assert!(!finder.look_again(&[]));
        assert!(Arc::ptr_eq(first.entry(), finder.load_file(&path).unwrap().entry()));
        fs::write(&path, "a = 10").unwrap();
        assert!(finder.look_again(&[]));
        assert_eq!(finder.load_file(&path).unwrap().entry().text(), "a = 10");
    }
}
