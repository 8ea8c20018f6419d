//! Formulas as a user sees them, and held against the machine's meter.

mod bench;
mod examples;
mod generator;
mod soundness;

use telomare_base::{Cancel, ModuleId};
use telomare_formula::{Arities, Formulas};
use telomare_lower::{Draft, Modules};
use telomare_term::{Definition, DefinitionId};

/// A lowered file with all its formulas. Its types are not checked.
struct File {
    draft: Draft,
    arities: Arities,
    formulas: Formulas,
}

impl File {
    fn new(modules: &Modules) -> Self {
        let cancel = Cancel::default();
        let draft = Draft::new(modules, &cancel).unwrap();
        let term = draft.indexed();
        let arities = Arities::of(&term, draft.definitions.len());
        let wanted = |id: DefinitionId| draft.used[id.index()] && Some(id) != draft.main;
        let formulas = Formulas::of(&term, &arities, wanted, &cancel).unwrap();
        Self { draft, arities, formulas }
    }

    fn own_definitions(&self) -> impl Iterator<Item = (DefinitionId, &Definition)> {
        let all = (0..).map(DefinitionId).zip(&self.draft.definitions);
        all.filter(|(id, definition)| {
            definition.span.module == ModuleId::ENTRY && Some(*id) != self.draft.main
        })
    }
}

fn modules(source: &str) -> Modules {
    Modules::from_sources(&[("test", source)])
}
