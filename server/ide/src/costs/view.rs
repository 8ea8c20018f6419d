//! One file's part in the reports that cover it.

use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};
use telomare_base::{Code, Diagnostic, ModuleId, Severity, Span, Verdict};
use telomare_formula::Formula;
use telomare_report::{Called, Function, Report, Tier};
use telomare_term::DefinitionId;

/// A file's own report, and that of the open program that imports it, if any. Clones are cheap.
#[derive(Clone)]
pub struct View {
    own: Arc<Report>,
    /// The report that has the file's caps and `called` bounds. It is the file's own when there is no importer.
    program: Arc<Report>,
    /// The file's place in `program`.
    module: ModuleId,
    /// For each definition of the file: its place in `own`, and in `program` if that calls it.
    by_name: Arc<FxHashMap<String, (DefinitionId, Option<DefinitionId>)>>,
    /// The definitions of other modules that `program` calls, by the names of both. Few requests need it.
    imports: Arc<OnceLock<FxHashMap<(String, String), DefinitionId>>>,
}

impl View {
    pub fn new(own: Arc<Report>, importer: Option<(Arc<Report>, ModuleId)>) -> Self {
        let (program, module) = importer.unwrap_or_else(|| (own.clone(), ModuleId::ENTRY));
        let mut by_name: FxHashMap<_, _> = defined_in(&own, ModuleId::ENTRY)
            .map(|function| (function.definition.name.clone(), (function.id, None)))
            .collect();
        for function in defined_in(&program, module) {
            if let (Some(places), Some(_)) = (by_name.get_mut(&function.definition.name), called(function)) {
                places.1 = Some(function.id);
            }
        }
        Self { own, program, module, by_name: Arc::new(by_name), imports: Arc::default() }
    }

    pub fn own(&self) -> &Arc<Report> {
        &self.own
    }

    /// The report of the program that the file belongs to, or of the file itself.
    pub fn program(&self) -> &Arc<Report> {
        &self.program
    }

    pub fn tier(&self) -> Tier {
        self.program.tier
    }

    /// The file's faults, and those that its importer finds in it. The spans of each are in the modules of
    /// the report that comes with it.
    pub(super) fn diagnostics(&self) -> Vec<(Diagnostic, &Report)> {
        let mut seen = FxHashSet::default();
        let mut diagnostics = Vec::new();
        for (report, module) in [(&*self.own, ModuleId::ENTRY), (&*self.program, self.module)] {
            let here = report.diagnostics.iter().filter(|found| found.span.module == module);
            let new: Vec<_> = here.filter(|found| !seen.contains(&(found.code, found.span.range))).collect();
            seen.extend(new.iter().map(|found| (found.code, found.span.range)));
            diagnostics.extend(new.into_iter().map(|found| (found.clone(), report)));
        }
        // Only `check` knows all the programs that are meant to hold a library to its budgets.
        let is_unenforced = |found: &Diagnostic| found.code == Code::BudgetUnenforced;
        if diagnostics.iter().any(|(found, _)| is_unenforced(found)) {
            let enforced = self.program.enforced_budgets();
            diagnostics.retain_mut(|(found, _)| {
                if is_unenforced(found) {
                    found.severity = Severity::Information;
                }
                !is_unenforced(found) || !enforced.contains(&Span::new(self.module, found.span.range))
            });
        }
        diagnostics
    }

    pub(super) fn text(&self) -> &str {
        self.own.modules[ModuleId::ENTRY].text()
    }

    /// The file's place in [`Self::program`].
    pub(super) fn module(&self) -> ModuleId {
        self.module
    }

    /// The file's definitions, as its own report has them.
    pub(super) fn definitions(&self) -> impl Iterator<Item = &Function> {
        defined_in(&self.own, ModuleId::ENTRY)
    }

    /// A definition of the file, with its costs in the program if that calls it.
    pub(super) fn function(&self, name: &str) -> Option<&Function> {
        Some(match *self.by_name.get(name)? {
            (_, Some(id)) => self.program.function(id),
            (id, None) => self.own.function(id),
        })
    }

    /// A definition of another module, if the program calls it.
    pub(super) fn called_import(&self, module: &str, name: &str) -> Option<&Function> {
        let named = |function: &Function| {
            let module = self.program.modules[function.definition.span.module].name();
            ((module.to_owned(), function.definition.name.clone()), function.id)
        };
        let all = || self.program.functions.iter().filter(|it| called(it).is_some()).map(named).collect();
        Some(
            self.program.function(*self.imports.get_or_init(all).get(&(module.to_owned(), name.to_owned()))?),
        )
    }

    /// Whether a fault keeps the program from having `called` bounds.
    pub(super) fn has_failed(&self) -> bool {
        let unbounded =
            self.program.program.as_ref().is_some_and(|cost| cost.headline().cells.known().is_none());
        !self.program.compiles || unbounded
    }

    /// Whether the quick tier has left the program without bounds, and the thorough one may find them.
    pub fn may_gain_bounds(&self) -> bool {
        self.tier() == Tier::Quick && self.has_failed() && (self.program.compiles || self.program.unsettled)
    }

    /// Whether the file or one of its imports is refused before any cost is looked at.
    pub(super) fn is_broken(&self) -> bool {
        use Verdict::{ExpandError, ParseError, ResolveError, TypeError};
        matches!(self.own.verdict, ParseError | ExpandError | ResolveError | TypeError)
    }
}

/// Its `called` bounds, if they are known.
pub(super) fn called(function: &Function) -> Option<&Called> {
    function
        .called
        .as_ref()
        .filter(|called| called.cost.cells.known().or(called.cost.steps.known()).is_some())
}

/// Its formula, if that bounds anything.
pub(super) fn formula(function: &Function) -> Option<&Formula> {
    function.general.as_ref().filter(|formula| formula.cells.known().or(formula.steps.known()).is_some())
}

fn defined_in(report: &Report, module: ModuleId) -> impl Iterator<Item = &Function> {
    report.functions.iter().filter(move |function| function.definition.span.module == module)
}
