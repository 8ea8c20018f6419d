//! Finds the costs of a name in the newest analysis, which may be of an older text.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use telomare_base::{ModuleId, Span, TextSize};
use telomare_formula::Formula;
use telomare_report::{Function, Report};

use super::formulas::brief;
use super::history::Standing;
use super::layout::OLD;
use super::shift::Shift;
use super::view::formula;
use super::wording::ShownBounds;
use super::{Costs, View};
use crate::navigation::Meaning;

pub struct CostLookup<'a> {
    costs: Costs<'a>,
    pub(super) view: &'a View,
    /// By module of the present text: its place in the view's own report, and the way back to its text there.
    ways_back: Vec<Option<(ModuleId, Shift)>>,
    by_name_start: FxHashMap<(ModuleId, TextSize), &'a Function>,
    /// By the name in the present text.
    imported: FxHashMap<Span, &'a Formula>,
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
        let by_name_start = view
            .own()
            .functions
            .iter()
            .filter(|it| it.used)
            .map(|it| (start(it.definition.span), it))
            .collect();
        Some(CostLookup {
            costs: self,
            view,
            ways_back: ways_back.collect(),
            by_name_start,
            imported: FxHashMap::default(),
        })
    }
}

impl<'a> CostLookup<'a> {
    /// Adds the formulas from reports on imports, for the definitions that the file does not use yet.
    pub fn with_libraries(mut self, libraries: &'a [Arc<Report>]) -> Self {
        for library in libraries {
            let Some(module) = self.costs.modules.find(library.modules.entry().name()) else { continue };
            let own = library.functions.iter().filter(|it| it.definition.span.module == ModuleId::ENTRY);
            let formulas =
                own.filter_map(|it| Some((Span::new(module, it.definition.span.range), formula(it)?)));
            self.imported.extend(formulas);
        }
        self
    }

    /// A definition's bounds on one short line, as completion shows them. An import's formula from its own
    /// file is the last resort, since a program's caps and distances are others.
    pub fn brief(&self, meaning: &Meaning) -> Option<String> {
        let binder = meaning.binder?;
        let standing = match self.function(meaning) {
            Some(function) => Some(self.costs.history.standing(self.view, function)),
            None if binder.module == ModuleId::ENTRY => None,
            // A fault may hide the use of an import.
            None => {
                let modules = self.costs.modules;
                self.costs.history.import_standing(
                    self.view,
                    modules[binder.module].name(),
                    modules.text(binder),
                )
            }
        };
        let line = |bounds: ShownBounds| bounds.line(brief(&bounds));
        Some(match standing {
            Some(Standing::Current(bounds)) if self.costs.current.is_some() => line(bounds),
            Some(Standing::Current(bounds) | Standing::Old(bounds)) => format!("{OLD}{}", line(bounds)),
            Some(Standing::Unknown(_)) | None => line(ShownBounds::of_formula(self.imported.get(&binder)?)),
        })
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
