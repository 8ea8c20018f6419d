//! Telomare's imports, lowering and type check, each exactly as the compiler does it.
//!
//! | Stage | Gives | Where |
//! | --- | --- | --- |
//! | parse and expand one file | [`Module`] | `expand` |
//! | follow the imports, and recognise a later dialect | [`Modules`] | `modules`, `dialect` |
//! | splice the imports and prune | top-level bindings | `link` |
//! | lower builtin calls and `case` | a named term | `desugar` |
//! | nest each `let` and place the sites | an [`Indexed`] term | `nesting`, `index` |
//! | encode | a [`Program`] | `encode` |
//! | inline each `let` and check that term | a verdict, and each [`Fault`] | `inline`, `typecheck`, `check` |
//!
//! [`Draft::new`] lowers and [`Draft::check`] checks, so that a caller can overlap the checks with other work.

mod check;
mod desugar;
mod dialect;
mod encode;
mod expand;
pub mod fault;
mod hash;
mod index;
mod inline;
pub mod limits;
mod link;
mod module;
mod modules;
mod named;
mod names;
mod nesting;
mod order;
mod plain;
mod surface;
mod typecheck;
mod variables;

use std::sync::Arc;

use telomare_base::{Cancel, Cancelled, Verdict};
use telomare_term::core::Program;
use telomare_term::indexed::{Indexed, Term};
use telomare_term::{Definition, DefinitionId};

pub use index::Indexing;
pub use link::Linked;
pub use module::{Module, PRELUDE};
pub use modules::{Lookup, Modules, SessionFile, Unloaded};
pub use names::{BUILTINS, CASE_SUPPORT, Symbol};

use check::Selection;
use fault::Fault;
use index::index;
use named::Named;

/// An entry file that is lowered but not yet checked.
#[derive(Debug)]
pub struct Draft {
    /// By [`DefinitionId`]: every definition of every module. A parent comes before its locals.
    pub definitions: Vec<Definition>,
    /// By definition: whether it is the entry file's own, or those use it, directly or not.
    pub used: Vec<bool>,
    /// The first `main`, which is the one that runs. It may be an import's.
    pub main: Option<DefinitionId>,
    /// It counts only if [`Draft::check`] then says `Ok`. When that does, only a library has none.
    pub program: Option<Program>,
    pub linked: Linked,
    /// The top-level bindings that the compiler keeps for `main`.
    pub kept: Vec<usize>,
    /// The bindings behind `used`.
    used_bindings: Vec<usize>,
    running: Option<Selection>,
}

/// The verdict on a [`Draft`], and the faults behind it.
#[derive(Clone, Debug)]
pub struct Checked {
    /// A file without `main` is a library, which is `Ok` when its definitions are clean.
    pub verdict: Verdict,
    /// These decide the verdict.
    pub fatal: Vec<Fault>,
    /// These are in a program's definitions that the compiler never looks at.
    pub unused: Vec<Fault>,
    /// The entry file's own definitions with all that they use; none if a file or an import is faulty.
    pub term: Option<Arc<Indexing>>,
}

impl Draft {
    pub fn new(modules: &Modules, cancel: &Cancel) -> Result<Self, Cancelled> {
        let linked = Linked::new(modules);
        cancel.check()?;
        let kept = linked.main().map(|main| linked.kept_for(main));
        let running = kept.as_ref().map(|kept| Selection::new(Named::program(&linked, kept), &linked));
        cancel.check()?;
        let is_whole = |unit: &&Selection| {
            check::file_faults(&linked).is_empty()
                && unit.indexing.faults.is_empty()
                && !unit.indexing.indexed.terms.contains(&Term::Error)
        };
        let program = running.as_ref().filter(is_whole).map(|unit| encode::encode(&unit.indexing));
        // Nothing of a later dialect is worth analysing.
        let used_bindings = if modules.later_dialect().is_some() { Vec::new() } else { linked.used() };
        let definitions = linked.definitions();
        let top_level = used_bindings.iter().filter_map(|&index| linked.definition_of(index));
        let in_program = program.iter().flat_map(|program| program.source.functions.iter().copied());
        let used = with_relatives(&definitions, top_level.chain(in_program));
        let main = linked.main().and_then(|main| linked.definition_of(main));
        let kept = kept.unwrap_or_default();
        Ok(Self { definitions, used, main, program, linked, used_bindings, kept, running })
    }

    /// Checks names and types, in unused definitions too.
    pub fn check(&self, cancel: &Cancel) -> Result<Checked, Cancelled> {
        check::check(self, cancel)
    }

    /// Builds the whole file as one chain of `let`s: the builtins, then every top-level binding in the
    /// compiler's order, used or not. No variable has a lower index here than in the program.
    ///
    /// The last `let` is that of `main`, if there is one; the sites of triples directly in it are bound
    /// outside the chain. A definition that imports copy appears at most twice, and the inner one runs.
    pub fn indexed(&self) -> Indexed {
        let linked = &self.linked;
        index(&Named::keeping(linked, (0..linked.bindings.len()).collect()), &linked.names).indexed
    }

    /// The term that the program's core encodes. It gives `main`.
    pub fn running_term(&self) -> Option<&Indexed> {
        self.running.as_ref().map(|running| &running.indexing.indexed)
    }

    /// The top-level bindings that the compiler looks at.
    pub fn checked_bindings(&self) -> impl Iterator<Item = usize> {
        self.kept.iter().copied().chain(self.linked.main())
    }
}

/// By definition: whether it is one of these, holds one, or is a local of those.
fn with_relatives(definitions: &[Definition], chosen: impl Iterator<Item = DefinitionId>) -> Vec<bool> {
    let mut marked = vec![false; definitions.len()];
    for definition in chosen {
        let mut next = Some(definition);
        while let Some(definition) = next.filter(|definition| !marked[definition.index()]) {
            marked[definition.index()] = true;
            next = definitions[definition.index()].parent;
        }
    }
    for (index, definition) in definitions.iter().enumerate() {
        marked[index] |= definition.parent.is_some_and(|parent| marked[parent.index()]);
    }
    marked
}
