//! Finds and reads modules. An open buffer stands in for its file, even one that has never been saved.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use telomare_lower::{Lookup, Module, Modules, SessionFile, limits};

use crate::search_path::{SearchPath, beside};
use crate::{EXTENSION, identity, module_name, session_file};

/// Remembers what it has read, so it touches the disk only for a new path or when told to look again.
#[derive(Default)]
pub struct Finder {
    search_path: SearchPath,
    buffers: FxHashMap<PathBuf, Arc<Module>>,
    /// The same, by identity, for a path that leads to one of them through a link.
    linked_buffers: FxHashMap<Arc<str>, Arc<Module>>,
    files: FxHashMap<PathBuf, Seen>,
    /// By entry file: the folders that are searched after the importing file's own.
    searches: FxHashMap<PathBuf, Arc<[PathBuf]>>,
    /// By entry file.
    sessions: FxHashMap<PathBuf, SessionFile>,
}

/// What was found at one path.
struct Seen {
    identity: Arc<str>,
    beside: Vec<PathBuf>,
    lookup: Lookup,
    used: bool,
}

impl Finder {
    pub fn new(libraries: Vec<PathBuf>) -> Self {
        Self { search_path: SearchPath { roots: Vec::new(), libraries }, ..Self::default() }
    }

    /// A file with its imports, or why the file itself cannot be read.
    pub fn load_file(&mut self, path: &Path) -> Result<Modules, String> {
        match self.read(path) {
            Lookup::Found(entry) => Ok(self.load(entry, Some(path))),
            Lookup::Missing => Err("there is no such file".to_owned()),
            Lookup::Unreadable(reason) => Err(reason),
        }
    }

    /// A module with its imports. One that is no file has no path, and counts as in the workspace folders.
    pub fn load(&mut self, entry: Arc<Module>, path: Option<&Path>) -> Modules {
        let search = |path: &Path| self.search_path.for_entry(path);
        let folders = match path {
            Some(path) => self.searches.entry(path.to_owned()).or_insert_with(|| search(path)).clone(),
            None => self.search_path.all_folders().into(),
        };
        let mut homes: FxHashMap<String, Vec<PathBuf>> = FxHashMap::default();
        let modules = Modules::load(entry, |importer, name| {
            // `Modules::load` passes only names without separators, so each path stays in its folder.
            let file_name = format!("{name}.{EXTENSION}");
            let candidates = homes.get(importer.name()).into_iter().flatten().chain(&*folders);
            let found = candidates.map(|folder| folder.join(&file_name)).find_map(|path| {
                Some((self.read(&path), path)).filter(|(lookup, _)| !matches!(lookup, Lookup::Missing))
            });
            let Some((lookup, path)) = found else { return Lookup::Missing };
            homes.insert(name.to_owned(), self.seen(&path).beside.clone());
            lookup
        });
        let Some(path) = path else { return modules };
        let sessions = self.sessions.entry(path.to_owned()).or_insert_with(|| session_file::beside(path));
        modules.with_session_file(sessions.clone())
    }

    /// The module at a path: its open buffer, or else its file.
    pub fn read(&mut self, path: &Path) -> Lookup {
        let Seen { identity, lookup, .. } = self.seen(path);
        let (identity, on_disk) = (identity.clone(), lookup.clone());
        match self.buffers.get(path).or(self.linked_buffers.get(&identity)) {
            Some(buffer) if buffer.name() == module_name(path) => Lookup::Found(buffer.clone()),
            // A link can give a file another name.
            Some(buffer) => {
                let location = buffer.location().clone();
                Lookup::Found(Module::of_file(module_name(path), location, identity, buffer.text()))
            }
            None => on_disk,
        }
    }

    /// The file at a path, whether it is open or not. Its location is the path.
    pub fn read_saved(&mut self, path: &Path) -> Lookup {
        self.seen(path).lookup.clone()
    }

    pub fn search_path(&self) -> &SearchPath {
        &self.search_path
    }

    pub fn set_search_path(&mut self, search_path: SearchPath) {
        self.search_path = search_path;
        self.searches.clear();
    }

    /// Takes the open buffers, by path.
    pub fn set_buffers(&mut self, buffers: impl Iterator<Item = (PathBuf, Arc<Module>)> + Clone) {
        self.linked_buffers =
            buffers.clone().map(|(_, module)| (module.identity().clone(), module)).collect();
        self.buffers = buffers.collect();
    }

    /// Forgets what has changed on disk, and says whether anything has. It compares texts, since a copy or a
    /// quick change can leave a file's time and length as they were.
    pub fn look_again(&mut self) -> bool {
        let known = |finder: &Self| finder.files.len() + finder.searches.len() + finder.sessions.len();
        let before = known(self);
        self.files.retain(|path, seen| seen.is_current(path));
        self.searches.retain(|path, folders| *folders == self.search_path.for_entry(path));
        self.sessions.retain(|path, lines| *lines == session_file::beside(path));
        known(self) < before
    }

    /// Forgets the files that have not been asked for since the last sweep.
    pub fn sweep(&mut self) {
        self.files.retain(|_, seen| std::mem::take(&mut seen.used));
        self.searches.retain(|path, _| self.files.contains_key(path));
        self.sessions.retain(|path, _| self.searches.contains_key(path));
    }

    fn seen(&mut self, path: &Path) -> &Seen {
        let seen = self.files.entry(path.to_owned()).or_insert_with(|| Seen::at(path));
        seen.used = true;
        seen
    }
}

impl Seen {
    fn at(path: &Path) -> Self {
        let identity = identity(path);
        let lookup = match read_text(path) {
            Ok(Some(text)) => Lookup::Found(Module::of_file(
                module_name(path),
                path.to_string_lossy(),
                identity.clone(),
                text,
            )),
            Ok(None) => Lookup::Missing,
            Err(error) => Lookup::Unreadable(error.to_string()),
        };
        Self { identity, beside: beside(path), lookup, used: true }
    }

    fn is_current(&self, path: &Path) -> bool {
        match (&self.lookup, read_text(path)) {
            (Lookup::Found(module), Ok(Some(text))) => {
                module.text() == text && self.identity == identity(path)
            }
            (Lookup::Unreadable(reason), Err(error)) => *reason == error.to_string(),
            (Lookup::Missing, Ok(None)) => true,
            _ => false,
        }
    }
}

/// None if nothing has that name.
pub(crate) fn read_text(path: &Path) -> io::Result<Option<String>> {
    match fs::metadata(path) {
        Err(error) if !matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Err(error);
        }
        // Another file of that name must not take its place in silence.
        Err(_) if path.is_symlink() => return Err(io::Error::other("it is a link that leads nowhere")),
        Err(_) => return Ok(None),
        Ok(folder)
            if folder.is_dir()
                && let Err(error) = fs::read_dir(path) =>
        {
            return Err(error);
        }
        // Opening a pipe would wait for a writer.
        Ok(file) if !file.is_file() => return Err(io::Error::other("it is not a regular file")),
        Ok(_) => {}
    }
    let mut bytes = Vec::new();
    File::open(path)?.take(limits::FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > limits::FILE_BYTES {
        // This much is enough for lowering to refuse it. The cut may fall inside a character.
        return Ok(Some(String::from_utf8_lossy(&bytes).into_owned()));
    }
    String::from_utf8(bytes).map(Some).map_err(|error| {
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
        let mut finder = Finder::new(vec![root.path().join("lib")]);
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
    fn the_search_ends_at_the_top_of_a_checkout() {
        check(&[("app/main.tel", b"import A"), ("app/.git", b""), ("A.tel", b"")], expect!["/app/main.tel"]);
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
        assert!(!finder.look_again());
        assert!(Arc::ptr_eq(first.entry(), finder.load_file(&path).unwrap().entry()));
        let time = path.metadata().unwrap().modified().unwrap();
        fs::write(&path, "a = 1").unwrap();
        File::options().write(true).open(&path).unwrap().set_modified(time).unwrap();
        assert!(finder.look_again());
        assert_eq!(finder.load_file(&path).unwrap().entry().text(), "a = 1");
    }
}
