//! Formulas as a user sees them, and held against the machine's meter.

mod bench;
mod costs;
mod edges;
mod examples;
mod generator;
mod limits;
mod loops;
mod prelude;
mod soundness;
mod tightness;

use telomare_base::{Cancel, ModuleId, exact_figure};
use telomare_formula::{Formulas, Kind, ValueSize};
use telomare_lower::{Draft, Modules};
use telomare_term::{Arities, Definition, DefinitionId};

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

    /// A definition's name followed by its parameters, with `$` before a Church numeral.
    fn heading(&self, id: DefinitionId) -> String {
        let mut heading = self.draft.definitions[id.index()].name.clone();
        for parameter in self.formulas.signature(id).parameters {
            heading +=
                &format!(" {}{}", if parameter.kind == Kind::Church { "$" } else { "" }, parameter.name);
        }
        heading
    }

    fn own_definitions(&self) -> impl Iterator<Item = (DefinitionId, &Definition)> {
        let all = (0..).map(DefinitionId).zip(&self.draft.definitions);
        all.filter(|(id, definition)| {
            definition.span.module == ModuleId::ENTRY && Some(*id) != self.draft.main
        })
    }
}

fn describe(value: &ValueSize) -> String {
    match value {
        ValueSize::Small(cells) => format!("small, {cells}"),
        ValueSize::Large(cells) => format!("large, {}", exact_figure(*cells)),
        ValueSize::Growing(bound) => bound.to_string(),
        ValueSize::Unknown => "unknown".to_owned(),
    }
}

fn modules(source: &str) -> Modules {
    Modules::from_sources(&[("test", source)])
}
