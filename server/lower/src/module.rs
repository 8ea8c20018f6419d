use std::fmt;
use std::sync::{Arc, LazyLock};

use telomare_base::{TextRange, TextSize};
use telomare_syntax::ast::AstNode;
use telomare_syntax::{Parse, Position, parse, scan_imports};

use crate::dialect::Conjunction;
use crate::expand::expand;
use crate::limits;
use crate::surface::{Surface, SurfaceImport, SurfaceItem};

/// One file, parsed and expanded. It depends on no other file, so it can be kept across edits and
/// shared between the programs that import it.
pub struct Module {
    name: Arc<str>,
    location: Arc<str>,
    identity: Arc<str>,
    text: Arc<str>,
    parse: Parse,
    surface: Surface,
    scanned_imports: Vec<TextRange>,
    pub(crate) conjunction: Option<Conjunction>,
}

/// The name of the module that has an embedded stand-in.
pub const PRELUDE: &str = "Prelude";

static EMBEDDED_PRELUDE: LazyLock<Arc<Module>> =
    LazyLock::new(|| Module::new(PRELUDE, Module::EMBEDDED_LOCATION, include_str!("../prelude/Prelude.tel")));

impl Module {
    /// The location of the embedded prelude, which is no file.
    const EMBEDDED_LOCATION: &str = "embedded:Prelude.tel";

    /// The name is the file's, without folder and extension. The location, such as a path or a URI,
    /// is only handed back. A text past a limit is taken as empty, and lowering says so.
    pub fn new(
        name: impl Into<Arc<str>>,
        location: impl Into<Arc<str>>,
        text: impl Into<Arc<str>>,
    ) -> Arc<Self> {
        let location = location.into();
        Self::of_file(name, location.clone(), location, text)
    }

    /// Like [`Self::new`], for a file that may have several locations.
    pub fn of_file(
        name: impl Into<Arc<str>>,
        location: impl Into<Arc<str>>,
        identity: Arc<str>,
        text: impl Into<Arc<str>>,
    ) -> Arc<Self> {
        let (name, location, text): (_, _, Arc<str>) = (name.into(), location.into(), text.into());
        let parsed = (text.len() <= limits::FILE_BYTES).then(|| parse(&text));
        let expanded = parsed.map(|parse| (expand(&parse), parse));
        let (surface, parse, scanned) = match expanded {
            Some((surface, parse)) if surface.definitions.len() <= limits::DEFINITIONS => {
                (surface, parse, scan_imports(&text))
            }
            _ => {
                let empty = parse("");
                (Surface { too_large: true, ..expand(&empty) }, empty, Vec::new())
            }
        };
        let scanned_imports = scanned.iter().map(|import| import.range).collect();
        let conjunction = Conjunction::of(&parse);
        Arc::new(Self { name, location, identity, text, parse, surface, scanned_imports, conjunction })
    }

    pub fn embedded_prelude() -> Arc<Self> {
        EMBEDDED_PRELUDE.clone()
    }

    pub fn is_embedded(&self) -> bool {
        &*self.location == Self::EMBEDDED_LOCATION
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn location(&self) -> &Arc<str> {
        &self.location
    }

    /// The same for all the names that links give to one file, and for the embedded prelude and its copy in
    /// the user's cache.
    pub fn identity(&self) -> &Arc<str> {
        &self.identity
    }

    /// The same file with another text.
    pub fn with_text(&self, text: impl Into<Arc<str>>) -> Arc<Self> {
        Self::of_file(self.name.clone(), self.location.clone(), self.identity.clone(), text)
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn parse(&self) -> &Parse {
        &self.parse
    }

    /// The line and column that the compiler gives to an offset.
    pub fn position(&self, offset: TextSize) -> Position {
        self.parse.position(offset)
    }

    /// The name of the module's own `main`, if it defines one.
    pub fn main_name(&self) -> Option<TextRange> {
        self.parse.tree().main().map(|main| main.name().range())
    }

    /// The modules that the compiler loads for this one, each with the range of its name.
    pub fn scanned_imports(&self) -> impl Iterator<Item = (&str, TextRange)> {
        self.scanned_imports.iter().map(|&range| (&self.text[range], range))
    }

    /// The imports that parse, in source order.
    pub fn imports(&self) -> impl Iterator<Item = &SurfaceImport> {
        self.surface.imports()
    }

    pub fn import_at(&self, offset: TextSize) -> Option<&SurfaceImport> {
        self.surface.import_at(offset)
    }

    /// The last import or top-level definition that begins at or before an offset.
    pub fn item_before(&self, offset: TextSize) -> Option<TextRange> {
        self.surface.item_before(offset).map(SurfaceItem::range)
    }

    /// Whether the scan found a name that begins in this range.
    pub(crate) fn is_scanned(&self, range: TextRange) -> bool {
        let next = self.scanned_imports.partition_point(|name| name.start() < range.start());
        self.scanned_imports.get(next).is_some_and(|name| range.contains(name.start()))
    }

    pub(crate) fn surface(&self) -> &Surface {
        &self.surface
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Module")
            .field("name", &self.name)
            .field("location", &self.location)
            .finish_non_exhaustive()
    }
}
