//! Fixes that change names.

use telomare_base::{Edit, Fix, ModuleId, TextRange};
use telomare_syntax::reindent;

use super::Explainer;
use crate::surface::ExprId;
use crate::variables::Variables;

/// Finding a fix can take a pass over the whole module, so only the first diagnostics get one.
const FIX_LIMIT: usize = 30;

impl Explainer<'_> {
    pub(super) fn has_time_for_fixes(&self) -> bool {
        self.diagnostics.len() < FIX_LIMIT
    }

    /// Puts one text at each range, and moves the lines whose layout depends on its width.
    pub(super) fn replacement(
        &self,
        title: String,
        ranges: &[TextRange],
        module: ModuleId,
        text: &str,
    ) -> Option<Fix> {
        let (module, edits) =
            (&self.modules[module], ranges.iter().map(|&range| Edit { range, text: text.into() }));
        self.has_time_for_fixes()
            .then(|| Fix { title, edits: reindent(module.parse(), module.text(), edits.collect()) })
    }

    /// Gives a new name to what the entry file binds at `binders`, and to its free uses in `users`.
    pub(super) fn rename(
        &self,
        binders: &[TextRange],
        users: impl IntoIterator<Item = ExprId>,
    ) -> Option<Fix> {
        if !self.has_time_for_fixes() {
            return None;
        }
        let entry = self.modules.entry();
        let old = &entry.text()[binders[0]];
        let mut variables = Variables::new(entry.surface());
        let uses = users.into_iter().flat_map(|user| variables.free(user)).map(|(_, range)| range);
        let mut ranges: Vec<_> =
            uses.filter(|&range| &entry.text()[range] == old).chain(binders.iter().copied()).collect();
        ranges.sort_unstable_by_key(|range| range.start());
        ranges.dedup();
        let new = self.fresh_name(old);
        self.replacement(format!("Rename to `{new}`"), &ranges, ModuleId::ENTRY, &new)
    }

    /// A name that no module uses.
    pub(super) fn fresh_name(&self, stem: &str) -> String {
        let mut numbered = (2..).map(|number| format!("{stem}{number}"));
        numbered
            .find(|name| self.linked.names.get(name).is_none())
            .expect("there are more numbers than names")
    }
}
