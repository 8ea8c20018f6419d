use std::sync::Arc;

use rustc_hash::FxHashMap;
use telomare_base::{ModuleId, Span, TextRange, TextSize};
use telomare_syntax::is_name;

use crate::limits;
use crate::module::{Module, PRELUDE};

/// An entry file and every module that its imports lead to. Clones share them.
#[derive(Clone, Debug)]
pub struct Modules(Arc<Loaded>, SessionFile);

/// The lines of the user's own sessions with a program, or why their file cannot be read.
pub type SessionFile = Result<Arc<[String]>, String>;

/// The answer to a search for an imported module.
#[derive(Clone, Debug)]
pub enum Lookup {
    Found(Arc<Module>),
    Missing,
    /// The file is there, but cannot be read as text, for this reason.
    Unreadable(String),
}

#[derive(Debug)]
struct Loaded {
    modules: Vec<Arc<Module>>,
    /// By module: the name in the entry's import line that first led to it.
    entry_imports: Vec<Option<Span>>,
    by_name: FxHashMap<Box<str>, Result<ModuleId, Unloaded>>,
    /// Of all the modules found, the one that passed a limit included.
    bytes: usize,
    definitions: usize,
}

/// Why an import gave no module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unloaded {
    Missing,
    Unreadable(String),
    NotAName,
    /// The modules together are past a limit.
    TooMuch,
}

impl Modules {
    /// Follows the compiler's scan for import lines. `find` gets the importing module and the name
    /// to look for, once for each name. Such a name starts with a letter and has no separator in it,
    /// so `NAME.tel` is always a plain file name. A missing `Prelude` becomes the embedded one.
    pub fn load(entry: Arc<Module>, mut find: impl FnMut(&Module, &str) -> Lookup) -> Self {
        let by_name = FxHashMap::from_iter([(entry.name().into(), Ok(ModuleId::ENTRY))]);
        let (bytes, definitions) = (entry.text().len(), entry.surface().definitions.len());
        let mut loaded =
            Loaded { modules: vec![entry], entry_imports: vec![None], by_name, bytes, definitions };
        let mut next = 0;
        while let Some(importer) = loaded.modules.get(next).cloned() {
            for (name, range) in importer.scanned_imports() {
                if !loaded.by_name.contains_key(name) {
                    let outcome = loaded.look_up(name, || find(&importer, name)).map(|module| {
                        loaded.modules.push(module);
                        loaded
                            .entry_imports
                            .push(loaded.entry_imports[next].or(Some(Span::new(ModuleId::ENTRY, range))));
                        ModuleId::new(loaded.modules.len() - 1)
                    });
                    loaded.by_name.insert(name.into(), outcome);
                }
            }
            next += 1;
        }
        Self(Arc::new(loaded), Ok(Arc::default()))
    }

    pub fn with_session_file(self, file: SessionFile) -> Self {
        Self(self.0, file)
    }

    pub fn session_file(&self) -> &SessionFile {
        &self.1
    }

    /// Loads from pairs of a name and a text. The first is the entry; each location is `NAME.tel`.
    pub fn from_sources(sources: &[(&str, &str)]) -> Self {
        let module = |&(name, text): &(&str, &str)| Module::new(name, format!("{name}.tel"), text);
        Self::load(module(&sources[0]), |_, name| {
            sources
                .iter()
                .find(|source| source.0 == name)
                .map_or(Lookup::Missing, |source| Lookup::Found(module(source)))
        })
    }

    /// The same modules under an edited entry file. Of new imports, only `Prelude` is found.
    pub fn with_entry_text(&self, text: impl Into<Arc<str>>) -> Self {
        let entry = self.entry().with_text(text);
        Self::load(entry, |_, name| match self.0.by_name.get(name) {
            Some(Ok(id)) => Lookup::Found(self[*id].clone()),
            Some(Err(Unloaded::Unreadable(reason))) => Lookup::Unreadable(reason.clone()),
            _ => Lookup::Missing,
        })
    }

    pub fn entry(&self) -> &Arc<Module> {
        &self[ModuleId::ENTRY]
    }

    /// The entry comes first.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (ModuleId, &Arc<Module>)> {
        self.0.modules.iter().enumerate().map(|(index, module)| (ModuleId::new(index), module))
    }

    /// The module that an import of this name stands for.
    pub fn find(&self, name: &str) -> Option<ModuleId> {
        self.0.by_name.get(name)?.as_ref().ok().copied()
    }

    /// Loads another entry file, whose imports are looked for among these modules.
    pub fn load_among(&self, entry: Arc<Module>) -> Self {
        Self::load(entry, |_, name| {
            self.find(name).map_or(Lookup::Missing, |id| Lookup::Found(self[id].clone()))
        })
    }

    /// The name in the entry file's import line that leads to a module, directly or not.
    pub fn entry_import(&self, module: ModuleId) -> Option<Span> {
        self.0.entry_imports[module.index()]
    }

    /// The source text at a span.
    pub fn text(&self, span: Span) -> &str {
        &self[span.module].text()[span.range]
    }

    /// A span cut at the end of its first line, since a mark under many lines hides more than it shows.
    pub fn first_line(&self, span: Span) -> Span {
        let line = self.text(span).lines().next().unwrap_or_default().trim_end();
        Span { range: TextRange::at(span.range.start(), TextSize::of(line)), ..span }
    }

    /// Why a name that the scan found gave no module.
    pub(crate) fn unloaded(&self, name: &str) -> Option<&Unloaded> {
        self.0.by_name.get(name)?.as_ref().err()
    }
}

impl Loaded {
    fn look_up(&mut self, name: &str, find: impl FnOnce() -> Lookup) -> Result<Arc<Module>, Unloaded> {
        if !is_name(name) {
            return Err(Unloaded::NotAName);
        }
        if self.by_name.len() >= limits::MODULES || self.is_too_large() {
            return Err(Unloaded::TooMuch);
        }
        let module = match find() {
            Lookup::Found(module) => module,
            Lookup::Missing if name == PRELUDE => Module::embedded_prelude(),
            Lookup::Missing => return Err(Unloaded::Missing),
            Lookup::Unreadable(reason) => return Err(Unloaded::Unreadable(reason)),
        };
        self.bytes += module.text().len();
        self.definitions += module.surface().definitions.len();
        if self.is_too_large() { Err(Unloaded::TooMuch) } else { Ok(module) }
    }

    fn is_too_large(&self) -> bool {
        self.bytes > limits::LOADED_BYTES || self.definitions > limits::DEFINITIONS
    }
}

/// Equal when they hold the same texts from the same places and the same sessions, and lack the same imports for the same reasons.
impl PartialEq for Modules {
    fn eq(&self, other: &Self) -> bool {
        let is_same = |(ours, theirs): (&Arc<Module>, &Arc<Module>)| {
            Arc::ptr_eq(ours, theirs)
                || ours.location() == theirs.location()
                    && ours.identity() == theirs.identity()
                    && ours.text() == theirs.text()
        };
        self.0.modules.iter().zip(&other.0.modules).all(is_same)
            && self.0.by_name == other.0.by_name
            && self.1 == other.1
    }
}

impl std::ops::Index<ModuleId> for Modules {
    type Output = Arc<Module>;

    fn index(&self, id: ModuleId) -> &Arc<Module> {
        &self.0.modules[id.index()]
    }
}
