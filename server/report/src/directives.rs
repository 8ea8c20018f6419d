//! Directives that cannot be followed, and what `-- @allow` takes away. `budget` enforces the budgets.

use rustc_hash::FxHashMap;
use telomare_base::{Code, Diagnostic, Fix, ModuleId, Severity, Span, TextRange, TextSize};
use telomare_lower::{Module, Modules};
use telomare_syntax::Parse;
use telomare_syntax::ast::{AstNode, Binding};
use telomare_syntax::directives::{Directive, DirectiveKind, Order};

/// The definition that each directive stands directly above, by the directive's range.
pub(crate) fn owners(parse: &Parse) -> FxHashMap<TextRange, Binding> {
    let mut owners = FxHashMap::default();
    if parse.directives().next().is_some() {
        for binding in parse.syntax().descendants().filter_map(Binding::cast) {
            owners.extend(binding.directives().map(|directive| (directive.range(), binding.clone())));
        }
    }
    owners
}

/// The directives that are misspelt or misplaced, in every module.
pub(crate) fn faults(modules: &Modules) -> Vec<Diagnostic> {
    let mut faults = Vec::new();
    for (id, module) in modules.iter() {
        let (owners, chosen) = (owners(module.parse()), module.parse().caps_choice());
        let is_library =
            id == ModuleId::ENTRY && module.main_name().is_none() && module.parse().errors().is_empty();
        for directive in module.parse().directives() {
            let range = directive.range();
            let message = match &directive.reading {
                Err(misreading) => &misreading.message,
                Ok(Order::Budget(_)) if !owners.contains_key(&range) => {
                    "A budget must stand directly above its definition."
                }
                Ok(Order::Caps(_)) if directive.trails_code() => "`@caps` must stand on a line of its own.",
                Ok(Order::Caps(choice)) if chosen.is_some_and(|(first, _)| first != *choice) => {
                    "An earlier `@caps` chooses otherwise. Keep one of them."
                }
                Ok(Order::Caps(_)) if is_library => "`@caps` has an effect only in the file that has `main`.",
                Ok(_) => continue,
            };
            let is_budget = directive.kind == DirectiveKind::Budget;
            let code = if is_budget { Code::BudgetSyntax } else { Code::DirectiveSyntax };
            let mut fault = Diagnostic::error(code, Span::new(id, range), message);
            let mended = directive.reading.err().and_then(|misreading| misreading.mended);
            fault.fixes.extend(mended.map(|text| Fix::replace(format!("Change to `{text}`"), range, text)));
            faults.push(fault);
        }
    }
    faults
}

/// Takes away the diagnostics that an `-- @allow` covers.
pub fn remove_allowed(modules: &Modules, diagnostics: &mut Vec<Diagnostic>) {
    let mut allowed: FxHashMap<Code, Vec<Reach>> = FxHashMap::default();
    for (id, module) in modules.iter() {
        let owners = owners(module.parse());
        for directive in module.parse().directives() {
            let Ok(Order::Allow(codes)) = &directive.reading else { continue };
            for &code in codes {
                let reach = Reach::of(&directive, code, id, module, owners.get(&directive.range()));
                allowed.entry(code).or_default().push(reach);
            }
        }
    }
    diagnostics.retain(|diagnostic| {
        // What is found in an import stands on the import's line, with its true place as the first related one.
        let origin = diagnostic.related.first().map(|related| related.span);
        let origin = origin.filter(|origin| modules.entry_import(origin.module) == Some(diagnostic.span));
        let covers = |reach: &Reach| origin.into_iter().chain([diagnostic.span]).any(|it| reach.covers(it));
        let is_refusal = diagnostic.severity == Severity::Error && diagnostic.code.stops_analysis();
        is_refusal || !allowed.get(&diagnostic.code).is_some_and(|reaches| reaches.iter().any(covers))
    });
}

enum Reach {
    Program,
    Text(Span),
}

impl Reach {
    fn of(allow: &Directive, code: Code, id: ModuleId, module: &Module, owner: Option<&Binding>) -> Self {
        let (text, comment) = (module.text(), allow.range());
        if allow.trails_code() {
            let start = text[..comment.start().into()].rfind('\n').map_or(0, |end| end + 1);
            return Self::Text(Span::new(id, TextRange::new(TextSize::new(start as u32), comment.end())));
        }
        let around = || module.parse().syntax().covering_element(comment).ancestors().find_map(Binding::cast);
        let binding = owner.cloned().or_else(around);
        let is_main =
            |binding: &Binding| binding.names().any(|name| Some(name.range()) == module.main_name());
        match binding {
            None if id == ModuleId::ENTRY => Self::Program,
            None => Self::Text(Span::new(id, TextRange::up_to(TextSize::of(text)))),
            // Such a finding is marked wherever the run happens to meet it.
            Some(binding) if id == ModuleId::ENTRY && code.is_about_runs() && is_main(&binding) => {
                Self::Program
            }
            Some(binding) => {
                let first = binding.comments().first().map_or(comment, |first| first.text_range());
                Self::Text(Span::new(id, binding.range().cover(first)))
            }
        }
    }

    fn covers(&self, place: Span) -> bool {
        match self {
            Self::Program => true,
            Self::Text(span) => span.module == place.module && span.range.contains(place.range.start()),
        }
    }
}
