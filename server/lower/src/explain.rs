//! Puts faults into a newcomer's words.

mod arguments;
mod duplicates;
mod echoes;
mod edits;
mod quirks;
mod unknown_name;

use rustc_hash::{FxHashMap, FxHashSet};
use telomare_base::{Code, Diagnostic, Fix, ModuleId, Severity, Span, TextRange, TextSize, exact_figure};
use telomare_syntax::{BYTE_ORDER_MARK, line_break};
use telomare_term::Definition;

use crate::fault::{Fault, Findings, Limit, Mismatch};
use crate::limits;
use crate::link::Linked;
use crate::modules::{Modules, Unloaded};
use crate::named::Binding;
use echoes::Echoes;

const TRIPLE_ADVICE: &str = "Telomare's only recursion is the triple `{test, \\recur x -> step, last}`.";

/// `kept` holds the top-level bindings that the program builds.
pub fn explain(
    findings: &Findings,
    linked: &Linked,
    definitions: &[Definition],
    kept: &[usize],
) -> Vec<Diagnostic> {
    let (diagnostics, reported) = Default::default();
    let mut explainer = Explainer { linked, modules: &linked.modules, definitions, diagnostics, reported };
    let echoes = Echoes::new(findings, &linked.modules);
    findings.fatal.iter().filter(|fault| !echoes.contains(fault)).for_each(|fault| explainer.fault(fault));
    explainer.unused_faults(findings.unused.iter().filter(|fault| !echoes.contains(fault)));
    for &mistake in &findings.mistakes {
        explainer.report(explainer.mistake(mistake));
    }
    if linked.modules.entry().parse().errors().is_empty() {
        explainer.duplicates(kept);
        explainer.quirks();
    }
    explainer.file_remarks();
    explainer.import_notes();
    explainer.diagnostics.sort_by_key(|diagnostic| (diagnostic.span.module, diagnostic.span.range.start()));
    explainer.diagnostics
}

struct Explainer<'a> {
    linked: &'a Linked,
    modules: &'a Modules,
    definitions: &'a [Definition],
    diagnostics: Vec<Diagnostic>,
    /// Imports and `case` copy terms, and their faults with them.
    reported: FxHashSet<(Code, Span)>,
}

impl Explainer<'_> {
    fn unused_faults<'f>(&mut self, faults: impl Iterator<Item = &'f Fault>) {
        let start = self.diagnostics.len();
        faults.for_each(|fault| self.fault(fault));
        for mut diagnostic in self.diagnostics.split_off(start) {
            diagnostic.severity = Severity::Warning;
            diagnostic.message += " The compiler skips this, since `main` does not use it.";
            self.diagnostics.extend((diagnostic.span.module == ModuleId::ENTRY).then_some(diagnostic));
        }
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        if self.reported.insert((diagnostic.code, diagnostic.span)) {
            self.diagnostics.push(diagnostic);
        }
    }

    fn fault(&mut self, fault: &Fault) {
        let diagnostic = match fault {
            Fault::Syntax(_, diagnostic) => diagnostic.clone(),
            Fault::Unloaded(why, span) => self.unloaded(why, *span),
            Fault::Misshapen(message, span) => Diagnostic::error(Code::ListDefinition, *span, message),
            &Fault::Unscanned(span) => self.unscanned(span),
            &Fault::ImportCycle(span) => {
                Diagnostic::error(Code::Cycle, span, "This import leads back to its own module.")
            }
            &Fault::Unbound(_, name, span) => return self.unknown_name(name, span),
            Fault::Cycle(_, members) => return self.cycle(members),
            &Fault::Type(mismatch, span) => {
                Diagnostic::error(Code::Type, self.modules.first_line(span), mismatch_message(mismatch))
            }
            &Fault::Mistake(mistake) => {
                Diagnostic { code: Code::Type, severity: Severity::Error, ..self.mistake(mistake) }
            }
            Fault::TriplesInMain(triples) => {
                let message = "`main` can hold only one triple directly. Give this one a name with `let` \
                               or at the top level.";
                for &triple in triples {
                    self.report(Diagnostic::error(
                        Code::TriplesInMain,
                        self.modules.first_line(triple),
                        message,
                    ));
                }
                return;
            }
            &Fault::Limit(limit, span) => {
                Diagnostic::error(Code::Limit, self.modules.first_line(span), limit_message(limit))
            }
        };
        self.report(diagnostic);
    }

    fn unloaded(&self, why: &Unloaded, span: Span) -> Diagnostic {
        let (name, module) = (self.modules.text(span), &self.modules[span.module]);
        let (code, mut message) = match why {
            Unloaded::Missing => (Code::Unresolved, format!("Cannot find `{name}.tel`.")),
            Unloaded::Unreadable(reason) => {
                (Code::Unreadable, format!("Cannot read `{name}.tel`: {reason}."))
            }
            Unloaded::NotAName => (Code::Unresolved, format!("`{name}` is not a module name.")),
            Unloaded::TooMuch => (Code::Limit, limit_message(Limit::Imports)),
        };
        match module.surface().import_at(span.range.start()) {
            Some(import) if import.range.contains_range(span.range) => {}
            Some(import) => {
                message += " The compiler takes everything up to the next space as the name.";
                let gap =
                    Fix::replace("Put a space after the name", TextRange::empty(import.range.end()), " ");
                return Diagnostic::error(code, span, message).with_fix(gap);
            }
            _ => {
                message += " The compiler loads a module for every line that begins with `import`, even in \
                            a comment or a string."
            }
        }
        Diagnostic::error(code, span, message)
    }

    fn unscanned(&self, span: Span) -> Diagnostic {
        let message = "The compiler finds an import only when it begins its line and has the module's \
                       name on that line.";
        let module = &self.modules[span.module];
        let fixes = module.surface().import_at(span.range.start()).map(|import| {
            let line = match &import.qualifier {
                Some(qualifier) => format!("import qualified {} as {qualifier}", import.module),
                None => format!("import {}", import.module),
            };
            let begins_line = module.position(span.range.start()).column == 1;
            let line_break = if begins_line { "" } else { line_break(module.text()) };
            Fix::replace("Put the import on a line of its own", span.range, format!("{line_break}{line}"))
        });
        Diagnostic { fixes: Vec::from_iter(fixes), ..Diagnostic::error(Code::Unresolved, span, message) }
    }

    fn cycle(&mut self, members: &[Binding]) {
        let members: Vec<_> =
            members.iter().filter_map(|member| Some(&self.definitions[member.definition?.index()])).collect();
        for (place, member) in members.iter().enumerate() {
            let next = members[(place + 1) % members.len()];
            let [name, next_name] = [member.span, next.span].map(|span| self.modules.text(span));
            let diagnostic = if members.len() > 1 {
                let way_back = if members.len() == 2 { "uses" } else { "leads back to" };
                let message =
                    format!("`{name}` uses `{next_name}`, which {way_back} `{name}`. {TRIPLE_ADVICE}");
                Diagnostic::error(Code::Cycle, member.span, message)
                    .with_related(next.span, format!("`{next_name}` is defined here"))
            } else if member.parent.is_some() {
                let message = format!(
                    "`{name}` uses itself. To use an outer `{name}`, give this one another name. \
                     {TRIPLE_ADVICE}"
                );
                Diagnostic::error(Code::Cycle, member.span, message)
            } else {
                Diagnostic::error(Code::Cycle, member.span, format!("`{name}` uses itself. {TRIPLE_ADVICE}"))
            };
            self.report(diagnostic);
        }
    }

    /// What is worth saying about the files even when they compile.
    fn file_remarks(&mut self) {
        let warnings = self.modules.entry().parse().warnings();
        self.diagnostics.extend(warnings.iter().map(|warning| warning.to_diagnostic(ModuleId::ENTRY)));
        for (id, module) in self.modules.iter() {
            if module.parse().has_byte_order_mark() {
                let mark = TextRange::up_to(TextSize::of(BYTE_ORDER_MARK));
                let message = "The compiler refuses a file that begins with a byte order mark. Save it as \
                               UTF-8 without one.";
                let warning = Diagnostic::warning(Code::ByteOrderMark, Span::new(id, mark), message);
                self.report(warning.with_fix(Fix::replace("Remove the byte order mark", mark, "")));
            }
            self.diagnostics.extend(bare_carriage_returns(id, module.text()));
            if let Some(import) = self.modules.entry_import(id).filter(|_| module.is_embedded()) {
                let message = "This uses the analyzer's own Prelude. The compiler needs a `Prelude.tel` \
                               beside the file, and the figures depend on which one it is.";
                self.report(Diagnostic::new(Code::EmbeddedPrelude, Severity::Information, import, message));
            }
        }
    }

    /// Repeats the gravest fault behind each of the entry's import lines on that line.
    fn import_notes(&mut self) {
        let mut gravest = FxHashMap::default();
        for diagnostic in &self.diagnostics {
            if let Some(import) = self.modules.entry_import(diagnostic.span.module) {
                let held: &mut &Diagnostic = gravest.entry(import).or_insert(diagnostic);
                *held = std::cmp::min_by_key(*held, diagnostic, |diagnostic| diagnostic.severity);
            }
        }
        let note = |(import, inner): (Span, &Diagnostic)| {
            let module = &self.modules[inner.span.module];
            let line = module.position(inner.span.range.start()).line;
            let message = format!("In `{}`, line {line}: {}", module.name(), inner.message);
            Diagnostic::new(inner.code, inner.severity, import, message)
                .with_related(inner.span, "the fault is here")
        };
        let notes: Vec<_> = gravest.into_iter().map(note).collect();
        self.diagnostics.extend(notes);
    }
}

/// Editors end a line at a carriage return, so such a file can look right and be one long comment.
fn bare_carriage_returns(module: ModuleId, text: &str) -> Option<Diagnostic> {
    let is_bare = |offset: &usize| text[offset + 1..].starts_with(|next| next != '\n' && next != '\r');
    let first = text.match_indices('\r').map(|(offset, _)| offset).find(is_bare)?;
    let message = "This line ends with a carriage return alone, which the compiler does not take for a line \
                   break. Save the file with LF or CRLF line ends.";
    let place = TextRange::at(TextSize::new(first as u32), TextSize::of('\r'));
    let mended = text.replace("\r\n", "\n").replace('\r', "\n");
    let fix = Fix::replace("End each line with LF", TextRange::up_to(TextSize::of(text)), mended);
    Some(Diagnostic::warning(Code::MisleadingSyntax, Span::new(module, place), message).with_fix(fix))
}

fn mismatch_message(mismatch: Mismatch) -> &'static str {
    match mismatch {
        Mismatch::Inconsistent => {
            "This uses data as a function, or a function as data. Look for a missing or extra argument."
        }
        Mismatch::Recursive => {
            "The compiler finds a type that contains itself. The usual cause is an `if` that \
             chooses between functions; move the call into its arms."
        }
        Mismatch::NotAProgram => {
            "`main` must be a function from its input to data, with no function in either. Look \
             for a missing argument."
        }
    }
}

fn limit_message(limit: Limit) -> String {
    match limit {
        Limit::File => format!(
            "This file is too large to analyse. The limits are {} MiB, {} definitions, and {} terms once \
             list definitions are written out.",
            limits::FILE_BYTES >> 20,
            figure(limits::DEFINITIONS),
            figure(limits::TERMS)
        ),
        Limit::Imports => format!(
            "With this import, the program is too large to analyse. The limits are {} modules, {} MiB and {} \
             definitions.",
            figure(limits::MODULES),
            limits::LOADED_BYTES >> 20,
            figure(limits::DEFINITIONS)
        ),
        Limit::Bindings => format!(
            "The imports bring in more than {} definitions. A module is copied once for each \
             chain of imports that reaches it.",
            figure(limits::BINDINGS)
        ),
        Limit::Literal => format!(
            "This literal is too large to analyse. The limits are {} for a number, `${}` for a Church \
             numeral, and {} elements for a list or a string.",
            exact_figure(limits::NUMBER.into()),
            limits::CHURCH,
            figure(limits::LIST_LENGTH)
        ),
        Limit::Qualified => {
            "The qualified imports are nested too deeply to analyse: each one renames all that is behind it."
                .into()
        }
        Limit::Terms => format!(
            "The program grows past the limit of {} terms here. A `case` copies the value that it matches \
             for every test, so give a large one a name.",
            figure(limits::TERMS)
        ),
        Limit::Hash => format!(
            "The terms under `#` are too large to analyse: their text passes {} MiB.",
            limits::HASHED_BYTES >> 20
        ),
        Limit::TypeWork => {
            "This is too large to type check: like the compiler's, the check grows with every use of every \
             definition."
                .into()
        }
    }
}

fn figure(limit: usize) -> String {
    exact_figure(limit as u64)
}
