//! Says why a name is unknown, and what was probably meant.

use telomare_base::{Code, Diagnostic, Fix, Span, TextRange, TextSize};
use telomare_syntax::{BYTE_ORDER_MARK, line_break};

use super::Explainer;
use crate::module::{Module, PRELUDE};
use crate::names::{BUILTINS, CASE_SUPPORT, Symbol};
use crate::surface::{Expr, Item};

impl<'a> Explainer<'a> {
    pub(super) fn unknown_name(&mut self, name: Symbol, span: Span) {
        let place = self.modules.first_line(span);
        if self.reported.contains(&(Code::Unresolved, place)) {
            return;
        }
        let (text, written) = (&*self.linked.names[name], self.modules.text(span));
        let unresolved = |message: String| Diagnostic::error(Code::Unresolved, place, message);
        let is_early = self.has_time_for_fixes();
        let locals = if is_early { self.locals_at(span) } else { Vec::new() };
        let is_defined =
            self.linked.first(name).is_some() || BUILTINS.contains(&name) || locals.contains(&text);
        let diagnostic = if is_defined {
            self.lost_to_duplicate(text, span)
        } else if written != text {
            self.with_prelude_import(unresolved(self.missing_support(written)))
        } else {
            let mut diagnostic = unresolved(format!("Unknown name `{text}`."));
            if self.modules.find(PRELUDE).is_none() && defines(&Module::embedded_prelude(), text) {
                diagnostic.message += " It is in the Prelude, which this file does not import.";
                diagnostic = self.with_prelude_import(diagnostic);
            } else if let Some(nearest) = is_early.then(|| self.nearest(text, locals)).flatten() {
                diagnostic.message += &format!(" Did you mean `{nearest}`?");
                diagnostic.fixes.extend(self.replacement(
                    format!("Change to `{nearest}`"),
                    &[span.range],
                    span.module,
                    nearest,
                ));
            }
            diagnostic
        };
        self.report(diagnostic);
    }

    /// For a name that is defined, but that the reference drops or puts too late.
    fn lost_to_duplicate(&self, lost: &str, span: Span) -> Diagnostic {
        let Some(last) = self.redefinition_of(span) else {
            let message = format!(
                "`{lost}` is out of reach: the name defined here is defined again, and the compiler keeps \
                 only what the last definition uses."
            );
            return Diagnostic::error(Code::Unresolved, self.modules.first_line(span), message);
        };
        let name = self.modules.text(last);
        let message = format!(
            "This second `{name}` breaks the first: the compiler runs that one, but keeps only what this \
             one uses, and so loses `{lost}`."
        );
        Diagnostic::error(Code::Unresolved, last, message)
            .with_related(span, format!("the first `{name}` uses `{lost}`"))
    }

    /// The name of a later top-level definition that repeats the one around a span.
    fn redefinition_of(&self, span: Span) -> Option<Span> {
        let Item::Binding(binding, _) =
            self.modules[span.module].surface().item_before(span.range.start())?
        else {
            return None;
        };
        let last = self.linked.last(self.linked.symbol(span.module, binding.name))?;
        let definition =
            self.linked.definition_of(last).filter(|_| !self.linked.span(last).contains(span))?;
        Some(self.definitions[definition.index()].span)
    }

    /// For a name that the user did not write, but that the construct written there calls.
    fn missing_support(&self, written: &str) -> String {
        let case_support = CASE_SUPPORT.map(|(name, _)| name);
        let (construct, needed) = match written.chars().next() {
            Some('[') => ("A user-defined type", &[Symbol::D_EQUAL, Symbol::ABORT][..]),
            Some('\\') => ("A parameter that is a pattern or `_`", &case_support[..]),
            _ => ("`case`", &case_support[..]),
        };
        let missing = needed.iter().filter(|&&name| self.linked.first(name).is_none());
        let missing: Vec<_> = missing.map(|&name| format!("`{}`", self.linked.names[name])).collect();
        format!(
            "{construct} needs {} at the top level, without a qualifier. The Prelude has all that it needs.",
            missing.join(", ")
        )
    }

    fn with_prelude_import(&self, diagnostic: Diagnostic) -> Diagnostic {
        let module = &self.modules[diagnostic.span.module];
        let imports = || module.surface().imports();
        if module.name() == PRELUDE
            || imports().any(|import| &*import.module == PRELUDE && import.qualifier.is_none())
        {
            return diagnostic;
        }
        let line_break = line_break(module.text());
        let top = if module.parse().has_byte_order_mark() {
            TextSize::of(BYTE_ORDER_MARK)
        } else {
            TextSize::new(0)
        };
        let (offset, gap) = imports().next().map_or((top, line_break), |first| (first.range.start(), ""));
        let line = format!("import {PRELUDE}{line_break}{gap}");
        diagnostic.with_fix(Fix::replace(format!("Add `import {PRELUDE}`"), TextRange::empty(offset), line))
    }

    /// The parameters and local definitions in scope, innermost first.
    fn locals_at(&self, span: Span) -> Vec<&'a str> {
        let surface = self.modules[span.module].surface();
        let mut locals = Vec::new();
        for node in surface.nodes.iter().filter(|node| node.range.contains_range(span.range)) {
            match &node.expr {
                &Expr::Lambda(parameter, _) => locals.push(parameter),
                Expr::Let(bindings, _) => locals.extend(bindings.iter().map(|binding| binding.name)),
                Expr::Case(_, alternatives) => {
                    let around =
                        alternatives.iter().filter(|it| surface[it.body].range.contains_range(span.range));
                    locals.extend(around.flat_map(|it| it.pattern.names()).map(|(name, _)| name));
                }
                _ => {}
            }
        }
        locals
            .into_iter()
            .filter(|&name| !surface.names.is_hidden(name))
            .map(|name| &*surface.names[name])
            .collect()
    }

    /// The visible name that differs only by a qualifier or by capitals, or by a few typing slips.
    /// Failing that, one that ends in the wanted word, as `listLength` does in `length`.
    fn nearest(&self, wanted: &str, locals: Vec<&'a str>) -> Option<&'a str> {
        let names = &self.linked.names;
        let top_level = self.linked.bindings.iter().map(|binding| binding.name).chain(BUILTINS);
        let top_level = top_level
            .filter(|&name| name != Symbol::MAIN && !names.is_hidden(name))
            .map(|name| &*names[name]);
        let unqualified = |name: &str| name.rsplit('.').next().unwrap_or_default().to_owned();
        let (allowed, stem) = (wanted.chars().count().min(12) / 3, unqualified(wanted));
        let distance = |name: &str| {
            if name.eq_ignore_ascii_case(wanted) || name.ends_with(&stem) && unqualified(name) == stem {
                return Some(0);
            }
            let is_comparable = name.len().abs_diff(wanted.len()) <= allowed && name.len() < 100;
            let slips = is_comparable.then(|| strsim::osa_distance(name, wanted));
            let last_word = name.rfind(char::is_uppercase).map(|start| &name[start..]);
            let ends_in_it = last_word.is_some_and(|word| word.eq_ignore_ascii_case(wanted));
            slips.filter(|&slips| slips <= allowed).or(ends_in_it.then_some(allowed + 1))
        };
        let scored = locals.into_iter().chain(top_level).filter_map(|name| Some((distance(name)?, name)));
        scored.min_by_key(|&(distance, _)| distance).map(|(_, name)| name)
    }
}

fn defines(module: &Module, name: &str) -> bool {
    module.surface().definitions.iter().any(|defined| defined.parent.is_none() && defined.path == name)
}
