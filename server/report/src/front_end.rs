//! Puts the faults of lowering into a newcomer's words, and warns of what the compiler lets through.
//!
//! | Job | Where |
//! | --- | --- |
//! | word each fault, unless it only follows from another | `faults`, `files`, `dialect`, `limits`, `unknown_name`, `echoes` |
//! | find missing and extra arguments | `arguments` |
//! | warn of code that compiles but misleads | `duplicates`, `quirks`, `endless` |

mod arguments;
pub(crate) mod dialect;
mod duplicates;
mod echoes;
mod endless;
mod faults;
mod files;
mod limits;
mod quirks;
mod unknown_name;

use rustc_hash::FxHashSet;
use telomare_base::{Code, Diagnostic, Edit, Fix, ModuleId, Severity, Span, TextRange};
use telomare_lower::{Checked, Draft, Linked, Modules};
use telomare_syntax::reindent;
use telomare_term::Definition;

use self::arguments::Explained;
use self::echoes::Echoes;
pub use self::files::saving_faults;
use crate::wording::fresh_name;

/// Finding a fix can take a pass over the whole module, so only the first diagnostics get one.
const FIX_LIMIT: usize = 30;
/// Longer expressions are not quoted.
const QUOTE_LIMIT: usize = 40;

/// All that is to be said of a file before it is sized, in source order.
pub fn front_end_diagnostics(draft: &Draft, checked: &Checked) -> Vec<Diagnostic> {
    let (linked, definitions) = (&draft.linked, &draft.definitions[..]);
    let (diagnostics, reported) = Default::default();
    let mut front = FrontEnd { linked, modules: &linked.modules, definitions, diagnostics, reported };
    let found = arguments::search(draft, checked);
    let echoes = Echoes::new(checked, front.modules);

    report_faults(&mut front, &found.fatal, &echoes);
    let fatal = front.diagnostics.len();
    report_faults(&mut front, &found.unused, &echoes);
    for mut diagnostic in front.diagnostics.split_off(fatal) {
        diagnostic.severity = Severity::Warning;
        diagnostic.message += " The compiler skips this, since `main` does not use it.";
        front.diagnostics.extend((diagnostic.span.module == ModuleId::ENTRY).then_some(diagnostic));
    }
    for &mistake in &found.unnoticed {
        front.report(arguments::describe_mistake(&front, mistake));
    }
    if front.modules.entry().parse().errors().is_empty() {
        duplicates::duplicates(&mut front, &draft.kept);
        quirks::quirks(&mut front);
    }
    files::file_remarks(&mut front);
    files::import_notes(&mut front);
    dialect::withhold(front.modules, &mut front.diagnostics);
    front.diagnostics.sort_by_key(|diagnostic| (diagnostic.span.module, diagnostic.span.range.start()));
    front.diagnostics
}

fn report_faults(front: &mut FrontEnd, explained: &Explained, echoes: &Echoes) {
    for fault in explained.faults.iter().filter(|fault| !echoes.contains(fault)) {
        faults::report_fault(front, fault);
    }
    for &cause in &explained.causes {
        let warning = arguments::describe_mistake(front, cause);
        front.report(Diagnostic { code: Code::Type, severity: Severity::Error, ..warning });
    }
}

/// A lowered file, and the diagnostics on it so far.
struct FrontEnd<'a> {
    linked: &'a Linked,
    modules: &'a Modules,
    definitions: &'a [Definition],
    diagnostics: Vec<Diagnostic>,
    /// Imports and `case` copy terms, and their faults with them.
    reported: FxHashSet<(Code, Span)>,
}

impl FrontEnd<'_> {
    fn report(&mut self, diagnostic: Diagnostic) {
        if self.reported.insert((diagnostic.code, diagnostic.span)) {
            self.diagnostics.push(diagnostic);
        }
    }

    fn quote(&self, span: Span, otherwise: &str) -> String {
        let text = self.modules.text(span);
        if text.len() > QUOTE_LIMIT || text.contains(['\n', '`']) {
            otherwise.into()
        } else {
            format!("`{text}`")
        }
    }

    fn has_time_for_fixes(&self) -> bool {
        self.diagnostics.len() < FIX_LIMIT
    }

    /// Puts one text at each range, and moves the lines whose layout depends on its width.
    fn replacement(&self, title: String, ranges: &[TextRange], module: ModuleId, text: &str) -> Option<Fix> {
        let module = &self.modules[module];
        let edits = ranges.iter().map(|&range| Edit { range, text: text.into() });
        self.has_time_for_fixes()
            .then(|| Fix { title, edits: reindent(module.parse(), module.text(), edits.collect()) })
    }

    /// Gives a fresh name to what the entry file binds at `binder`, there and at the `others`.
    fn rename(&self, binder: TextRange, others: impl IntoIterator<Item = TextRange>) -> Option<Fix> {
        if !self.has_time_for_fixes() {
            return None;
        }
        let mut ranges: Vec<_> = others.into_iter().chain([binder]).collect();
        ranges.sort_unstable_by_key(|range| range.start());
        ranges.dedup();
        let new = fresh_name(self.modules, &self.modules.entry().text()[binder]);
        self.replacement(format!("Rename to `{new}`"), &ranges, ModuleId::ENTRY, &new)
    }
}

fn own(range: TextRange) -> Span {
    Span::new(ModuleId::ENTRY, range)
}
