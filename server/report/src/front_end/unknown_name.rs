//! Says why a name is unknown, and what was probably meant.

use telomare_base::{Code, Diagnostic, Fix, Span, TextRange, TextSize};
use telomare_lower::{BUILTINS, CASE_SUPPORT, Linked, Module, Modules, PRELUDE, Symbol};
use telomare_syntax::{BYTE_ORDER_MARK, line_break};

use super::FrontEnd;

pub(super) fn unknown_name(front: &mut FrontEnd, name: Symbol, span: Span) {
    let place = front.modules.first_line(span);
    if front.reported.contains(&(Code::Unresolved, place)) {
        return;
    }
    let (text, written) = (&*front.linked.names[name], front.modules.text(span));
    let unresolved = |message: String| Diagnostic::error(Code::Unresolved, place, message);
    let is_early = front.has_time_for_fixes();
    let locals = if is_early { locals_at(front.modules, span) } else { Vec::new() };
    let is_defined = front.linked.first(name).is_some() || BUILTINS.contains(&name) || locals.contains(&text);
    let diagnostic = if is_defined {
        lost_to_duplicate(front, text, span)
    } else if written != text {
        with_prelude_import(front, unresolved(missing_support(front, written)))
    } else {
        let mut diagnostic = unresolved(format!("Unknown name `{text}`."));
        if front.modules.find(PRELUDE).is_none()
            && Module::embedded_prelude().parse().scopes().top_level(text).is_some()
        {
            diagnostic.message += " It is in the Prelude, which this file does not import.";
            diagnostic = with_prelude_import(front, diagnostic);
        } else if let Some(nearest) = is_early.then(|| nearest_name(front.linked, text, locals)).flatten() {
            diagnostic.message += &format!(" Did you mean `{nearest}`?");
            diagnostic.fixes.extend(front.replacement(
                format!("Change to `{nearest}`"),
                &[span.range],
                span.module,
                nearest,
            ));
        }
        diagnostic
    };
    front.report(diagnostic);
}

/// For a name that is defined, but that the compiler drops or puts too late.
fn lost_to_duplicate(front: &FrontEnd, lost: &str, span: Span) -> Diagnostic {
    let Some(last) = front.linked.redefinition_of(span).map(|id| front.definitions[id.index()].span) else {
        let message = format!(
            "`{lost}` is out of reach: the name defined here is defined again, and the compiler keeps \
             only what the last definition uses."
        );
        return Diagnostic::error(Code::Unresolved, front.modules.first_line(span), message);
    };
    let name = front.modules.text(last);
    let message = format!(
        "This second `{name}` breaks the first: the compiler runs that one, but keeps only what this \
         one uses, and so loses `{lost}`."
    );
    Diagnostic::error(Code::Unresolved, last, message)
        .with_related(span, format!("the first `{name}` uses `{lost}`"))
}

/// For a name that the user did not write, but that the construct written there calls.
fn missing_support(front: &FrontEnd, written: &str) -> String {
    let case_support = CASE_SUPPORT.map(|(name, _)| name);
    let (construct, needed) = match written.chars().next() {
        Some('[') => ("A user-defined type", &[Symbol::D_EQUAL, Symbol::ABORT][..]),
        Some('\\') => ("A parameter that is a pattern or `_`", &case_support[..]),
        _ => ("`case`", &case_support[..]),
    };
    let missing = needed.iter().filter(|&&name| front.linked.first(name).is_none());
    let missing: Vec<_> = missing.map(|&name| format!("`{}`", front.linked.names[name])).collect();
    format!(
        "{construct} needs {} at the top level, without a qualifier. The Prelude has all that it needs.",
        missing.join(", ")
    )
}

fn with_prelude_import(front: &FrontEnd, diagnostic: Diagnostic) -> Diagnostic {
    let module = &front.modules[diagnostic.span.module];
    let imports = || module.imports();
    if module.name() == PRELUDE
        || imports().any(|import| &*import.module == PRELUDE && import.qualifier.is_none())
    {
        return diagnostic;
    }
    let line_break = line_break(module.text());
    let top =
        if module.parse().has_byte_order_mark() { TextSize::of(BYTE_ORDER_MARK) } else { TextSize::new(0) };
    let (offset, gap) = imports().next().map_or((top, line_break), |first| (first.range.start(), ""));
    let line = format!("import {PRELUDE}{line_break}{gap}");
    diagnostic.with_fix(Fix::replace(format!("Add `import {PRELUDE}`"), TextRange::empty(offset), line))
}

/// The visible name that differs only by a qualifier or by capitals, or by a few typing slips.
/// Failing that, one that ends in the wanted word, as `listLength` does in `length`.
fn nearest_name<'a>(linked: &'a Linked, wanted: &str, locals: Vec<&'a str>) -> Option<&'a str> {
    let names = &linked.names;
    let top_level = linked.bindings.iter().map(|binding| binding.name).chain(BUILTINS);
    let top_level =
        top_level.filter(|&name| name != Symbol::MAIN && !names.is_hidden(name)).map(|name| &*names[name]);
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

/// The parameters and local definitions in scope, innermost first.
fn locals_at(modules: &Modules, span: Span) -> Vec<&str> {
    let binders = modules[span.module].parse().scopes().binders.iter();
    let mut locals: Vec<_> =
        binders.filter(|it| it.scope.is_some_and(|scope| scope.contains_range(span.range))).collect();
    locals.sort_by_key(|local| local.scope.map(TextRange::len));
    locals.into_iter().map(|local| &*local.name).collect()
}
