//! Finds the costs of a name in the newest analysis, which may be of an older text.

use rustc_hash::FxHashMap;
use telomare_analysis::Function;
use telomare_base::{ModuleId, Span, TextSize};
use telomare_bound::Bound;

use super::history::Standing;
use super::shift::Shift;
use super::{Costs, View};
use crate::navigation::Meaning;

pub struct CostLookup<'a> {
    costs: Costs<'a>,
    pub(super) view: &'a View,
    /// By module of the present text: its place in the view's own report, and the way back to its text there.
    ways_back: Vec<Option<(ModuleId, Shift)>>,
    by_name_start: FxHashMap<(ModuleId, TextSize), &'a Function>,
}

impl<'a> Costs<'a> {
    /// There is none until an analysis has finished.
    pub fn lookup(self) -> Option<CostLookup<'a>> {
        let view = self.newest()?;
        let analyzed = &view.own().modules;
        let ways_back = self.modules.iter().map(|(_, module)| {
            let then = analyzed.find(module.name())?;
            Some((then, Shift::between(module.text(), analyzed[then].text())))
        });
        let start = |span: Span| (span.module, span.range.start());
        let by_name_start = view.own().functions.iter().map(|it| (start(it.definition.span), it)).collect();
        Some(CostLookup { costs: self, view, ways_back: ways_back.collect(), by_name_start })
    }
}

impl<'a> CostLookup<'a> {
    /// A definition's bounds on one short line, as completion shows them.
    pub fn brief(&self, meaning: &Meaning) -> Option<String> {
        let (standing, is_old) = self.standing(self.function(meaning)?);
        let (Standing::Current(bounds) | Standing::Old(bounds)) = standing else { return None };
        Some(format!("{}{}", if is_old { "old: " } else { "" }, bounds.line(Bound::short)))
    }

    /// Where a place of the present text was in the analysed one.
    pub(super) fn follow(&self, module: ModuleId, offset: TextSize) -> Option<(ModuleId, TextSize)> {
        let (then, shift) = self.ways_back[module.index()].as_ref()?;
        Some((*then, shift.follow(offset)?))
    }

    pub(super) fn function(&self, meaning: &Meaning) -> Option<&'a Function> {
        let binder = meaning.binder?;
        self.by_name_start.get(&self.follow(binder.module, binder.range.start())?).copied()
    }

    /// What is shown for a definition, and whether that is old.
    pub(super) fn standing(&self, function: &'a Function) -> (Standing<'a>, bool) {
        let standing = self.costs.history.standing(self.view, function);
        let is_old = self.costs.current.is_none() || matches!(standing, Standing::Old(_));
        (standing, is_old)
    }
}
