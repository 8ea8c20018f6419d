//! What earlier analyses of a file found: old figures, the figures at the last save, and lost bounds.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use telomare_base::{Code, Diagnostic, ModuleId, Verdict};
use telomare_formula::Formula;
use telomare_report::{Function, Report, remove_allowed};

use super::formulas::raised_order;
use super::view::{View, called, formula};
use super::wording::ShownBounds;

/// Clones are cheap.
#[derive(Clone, Default)]
pub struct History {
    latest: Option<View>,
    /// The last analysis that no fault kept from its bounds.
    bounded: Option<View>,
    /// The last formula that each definition of the file had.
    formulas: Arc<FxHashMap<String, Formula>>,
    /// The analyses of the text that was saved last, one for each tier that finished.
    saved: Vec<View>,
}

/// What is shown for one definition.
pub(super) enum Standing<'a> {
    Current(ShownBounds<'a>),
    /// A fault has taken its bounds away; these are the last that it had.
    Old(ShownBounds<'a>),
    /// Why it has none.
    Unknown(&'a str),
}

impl History {
    /// Notes the best analysis of a text that is being replaced.
    pub fn record(&mut self, view: &View) {
        // A definition that is missing from a broken text may only be hidden by the fault.
        let formulas = Arc::make_mut(&mut self.formulas);
        formulas.retain(|name, _| view.is_broken() || view.function(name).is_some());
        for function in view.definitions() {
            if let Some(formula) = formula(function) {
                formulas.insert(function.definition.name.clone(), formula.clone());
            }
        }
        if !view.has_failed() {
            self.bounded = Some(view.clone());
        }
        self.latest = Some(view.clone());
    }

    /// Whether no earlier analysis has finished.
    pub fn is_empty(&self) -> bool {
        self.latest.is_none()
    }

    pub fn set_saved(&mut self, views: Vec<View>) {
        self.saved = views;
    }

    /// The file's diagnostics, with what the edits since the earlier analyses have lost.
    pub fn diagnostics<'a>(&self, view: &'a View) -> Vec<(Diagnostic, &'a Report)> {
        let mut diagnostics = view.diagnostics();
        let before = self.bounded.as_ref().and_then(|view| view.program().program.as_ref());
        if let Some(before) = before.filter(|_| view.has_failed()) {
            use Code::{BoundUnknown, OverBudget, ReferenceCrash, UnboundedInput};
            let note = format!(
                "\nBefore the edit, a turn took {}.",
                ShownBounds::of_turn(before.headline()).exact()
            );
            for (diagnostic, _) in &mut diagnostics {
                if matches!(diagnostic.code, UnboundedInput | OverBudget | ReferenceCrash | BoundUnknown) {
                    diagnostic.message += &note;
                }
            }
        }
        if view.own().verdict == Verdict::Ok && view.own().program.is_none() {
            let mut lost = view.definitions().filter_map(|function| self.lost_formula(function)).collect();
            remove_allowed(&view.own().modules, &mut lost);
            diagnostics.extend(lost.into_iter().map(|diagnostic| (diagnostic, &**view.own())));
        }
        let mut raised =
            view.definitions().filter_map(|function| self.raised_order(view, function)).collect();
        remove_allowed(&view.own().modules, &mut raised);
        diagnostics.extend(raised.into_iter().map(|diagnostic| (diagnostic, &**view.own())));
        diagnostics
    }

    pub(super) fn latest(&self) -> Option<&View> {
        self.latest.as_ref()
    }

    /// The last analysis with bounds, if a fault keeps `view` from having any.
    pub(super) fn fallback(&self, view: &View) -> Option<&View> {
        self.bounded.as_ref().filter(|_| view.has_failed())
    }

    /// The bounds that a definition had at the last save. The tiers differ, so only like is compared.
    pub(super) fn saved(&self, view: &View, name: &str) -> Option<ShownBounds<'_>> {
        ShownBounds::best(self.saved.iter().find(|saved| saved.tier() == view.tier())?, name)
    }

    /// Prefers a `called` bound, then the one that a fault took away, then a formula.
    pub(super) fn standing<'a>(&'a self, view: &'a View, function: &'a Function) -> Standing<'a> {
        if function.definition.span.module != ModuleId::ENTRY {
            let module = view.own().modules[function.definition.span.module].name();
            let general = || formula(function).map(ShownBounds::of_formula).map(Standing::Current);
            let standing = self.import_standing(view, module, &function.definition.name).or_else(general);
            return standing.unwrap_or_else(|| Standing::Unknown(reason(function)));
        }
        let name = &function.definition.name;
        let old = self.fallback(view).filter(|old| old.function(name).and_then(called).is_some());
        match (ShownBounds::best(view, name), old.and_then(|old| ShownBounds::best(old, name))) {
            (Some(current), _) if current.is_called() => Standing::Current(current),
            (_, Some(old)) => Standing::Old(old),
            (Some(current), None) => Standing::Current(current),
            (None, None) => match self.formulas.get(name).filter(|_| view.is_broken()) {
                Some(formula) => Standing::Old(ShownBounds::of_formula(formula)),
                None => Standing::Unknown(reason(function)),
            },
        }
    }

    /// The `called` bounds of a definition of another module, or those that a fault took away.
    pub(super) fn import_standing<'a>(
        &'a self,
        view: &'a View,
        module: &str,
        name: &str,
    ) -> Option<Standing<'a>> {
        let bounds =
            |view: &'a View| ShownBounds::of_function(view.program(), view.called_import(module, name)?);
        bounds(view).map(Standing::Current).or_else(|| bounds(self.fallback(view)?).map(Standing::Old))
    }

    /// Compares with the last save, so saving accepts the new order.
    fn raised_order(&self, view: &View, function: &Function) -> Option<Diagnostic> {
        let definition = Some(&function.definition).filter(|it| it.parent.is_none() && !view.is_broken())?;
        let saved = self.saved.iter().find(|saved| saved.tier() == view.tier())?;
        let had = saved.function(&definition.name).and_then(formula)?;
        let change = raised_order(had, view.function(&definition.name).and_then(formula)?)?;
        let message = format!("`{}` grows faster than when the file was saved: {change}.", definition.name);
        Some(Diagnostic::warning(Code::BoundUnknown, definition.span, message))
    }

    fn lost_formula(&self, function: &Function) -> Option<Diagnostic> {
        let definition = &function.definition;
        let had = self.formulas.get(&definition.name)?;
        (definition.parent.is_none() && formula(function).is_none()).then(|| {
            let message = format!(
                "`{}` has lost its formula: {}.\nBefore the edit, it took {}.",
                definition.name,
                reason(function),
                ShownBounds::of_formula(had).exact()
            );
            Diagnostic::warning(Code::BoundUnknown, definition.span, message)
        })
    }
}

fn reason(function: &Function) -> &str {
    let general = function.general.as_ref().and_then(|formula| formula.steps.reason());
    let called = function.called.as_ref().and_then(|called| called.cost.steps.reason());
    general.or(called).unwrap_or("the program does not compile")
}
