//! Warns where two bindings share a name. The compiler says nothing, and runs the first.

use rustc_hash::{FxHashMap, FxHashSet};
use telomare_base::{Code, Diagnostic, Fix, ModuleId, Severity, Span, TextRange, TextSize};
use telomare_lower::Symbol;
use telomare_syntax::scopes::{BinderKind, UseKind};

use super::{FrontEnd, own};

/// `kept` holds the top-level bindings that the program builds.
pub(super) fn duplicates(front: &mut FrontEnd, kept: &[usize]) {
    let linked = front.linked;
    let is_kept: FxHashSet<_> = kept.iter().collect();
    let mut copied = FxHashMap::default();
    for (later, binding) in linked.bindings.iter().enumerate() {
        let first = linked.first(binding.name).unwrap_or(later);
        let is_own =
            [first, later].iter().any(|&index| linked.bindings[index].instance.module == ModuleId::ENTRY);
        if first == later || !is_own && !is_kept.contains(&later) {
            continue;
        }
        if (linked.bindings[first].instance.module, linked.bindings[first].item)
            == (binding.instance.module, binding.item)
        {
            copied.entry(binding.instance.module).or_insert_with(Vec::new).push((first, later));
        } else if linked.is_computed_list(later) {
            clashing_lists(front, first, later);
        } else {
            redefinition(front, first, later);
        }
    }
    let mut copied = Vec::from_iter(copied);
    copied.sort_unstable();
    copied.iter().for_each(|(module, copies)| imported_twice(front, *module, copies));
    local_duplicates(front);
}

fn redefinition(front: &mut FrontEnd, first: usize, later: usize) {
    let [Some(running), Some(ignored)] =
        [first, later].map(|index| Some(front.definitions[front.linked.definition_of(index)?.index()].span))
    else {
        return;
    };
    let symbol = front.linked.bindings[first].name;
    let name = &front.linked.names[symbol];
    let [running_module, ignored_module] = [running, ignored].map(|span| front.modules[span.module].name());
    let (place, other, message) = match (running.module, ignored.module) {
        (ModuleId::ENTRY, ModuleId::ENTRY) => return defined_twice(front, running, ignored),
        (_, ModuleId::ENTRY) => {
            let message = format!(
                "This `{name}` never runs: the one in `{running_module}` comes first, and \
                 every use gets that."
            );
            (ignored, running, message)
        }
        (ModuleId::ENTRY, _) => {
            let message = format!(
                "`{ignored_module}` defines `{name}` too. This one comes first, so it runs \
                 instead, even inside `{ignored_module}`."
            );
            (running, ignored, message)
        }
        _ => {
            let message = format!(
                "The `{name}` of `{ignored_module}` never runs: the one in `{running_module}` comes first."
            );
            (front.linked.entry_item(later), running, message)
        }
    };
    let mut warning = Diagnostic::warning(Code::Duplicate, place, message)
        .with_related(other, format!("the other `{name}`"));
    if symbol != Symbol::MAIN && [running, ignored].contains(&place) && front.has_time_for_fixes() {
        // The file's uses mean its own definition, but those inside it can only mean the import's.
        let scopes = front.modules.entry().parse().scopes();
        let extent = scopes.binder_at(place.range.start()).map_or(place.range, |id| scopes.binder(id).extent);
        let uses = scopes.free_uses_like(name).map(|(_, it)| it);
        let outside = uses
            .filter(|it| it.kind == UseKind::Written && it.name == *name && !extent.contains_range(it.range));
        warning.fixes.extend(front.rename(place.range, outside.map(|it| it.range)));
    }
    front.report(warning);
}

fn defined_twice(front: &mut FrontEnd, running: Span, ignored: Span) {
    let (name, line) =
        (front.modules.text(ignored), front.modules.entry().position(running.range.start()).line);
    let message =
        format!("This `{name}` never runs: the one on line {line} comes first, and every use gets that.");
    let mut warning = Diagnostic::warning(Code::Duplicate, ignored, message)
        .with_related(running, format!("the other `{name}`"));
    warning.fixes.extend(front.rename(ignored.range, []));
    front.report(warning);
}

fn local_duplicates(front: &mut FrontEnd) {
    let scopes = front.modules.entry().parse().scopes();
    let mut first = FxHashMap::default();
    for local in scopes.binders.iter().filter(|it| it.scope.is_some() && it.kind != BinderKind::Parameter) {
        let running = *first.entry((local.scope, &local.name)).or_insert(local.range);
        if running != local.range {
            defined_twice(front, own(running), own(local.range));
        }
    }
}

fn clashing_lists(front: &mut FrontEnd, first: usize, later: usize) {
    let [running, ignored] = [first, later].map(|index| front.modules.first_line(front.linked.span(index)));
    let [running_module, ignored_module] = [running, ignored].map(|span| front.modules[span.module].name());
    let message = format!(
        "`{running_module}` and `{ignored_module}` have list definitions at the same line and \
         column, so the compiler gives both the list from `{running_module}`."
    );
    let warning = match [(running, ignored), (ignored, running)]
        .into_iter()
        .find(|(own, _)| own.module == ModuleId::ENTRY)
    {
        Some((own, other)) => {
            let line_break = telomare_syntax::line_break(front.modules.entry().text());
            let before = &front.modules.entry().text()[TextRange::up_to(own.range.start())];
            let line_start = TextSize::new(before.rfind('\n').map_or(before.len(), |end| end + 1) as u32);
            Diagnostic::warning(Code::Duplicate, own, message)
                .with_related(other, "the other list definition")
                .with_fix(Fix::replace("Move it down a line", TextRange::empty(line_start), line_break))
        }
        None => Diagnostic::warning(Code::Duplicate, front.linked.entry_item(later), message)
            .with_related(ignored, "this list is lost"),
    };
    front.report(warning);
}

/// Each of `copies` is a binding and a later copy of it.
fn imported_twice(front: &mut FrontEnd, module: ModuleId, copies: &[(usize, usize)]) {
    let (first, later) = copies[copies.len() - 1];
    let name = front.modules[module].name();
    let is_direct = |index: usize| {
        let line = front.linked.entry_item(index).range.start();
        front.modules.entry().import_at(line).is_some_and(|import| &*import.module == name)
    };
    let needless = [later, first].into_iter().find(|&index| is_direct(index));
    let place = front.linked.entry_item(needless.unwrap_or(later));
    let extra = if copies.len() == 1 {
        "one needless copy".into()
    } else {
        format!("{} needless copies", copies.len())
    };
    let message = format!(
        "`{name}` is imported more than once, so every turn builds {extra} of its \
         definitions. A module passes on all that it imports."
    );
    let mut remark = Diagnostic::new(Code::ImportedTwice, Severity::Information, place, message);
    remark.fixes.extend(
        needless.map(|_| Fix::replace("Remove this import", with_line_break(front, place.range), "")),
    );
    front.report(remark);
}

fn with_line_break(front: &FrontEnd, range: TextRange) -> TextRange {
    let after = &front.modules.entry().text()[range.end().into()..];
    let line_break = ["\n", "\r\n"].into_iter().find(|line_break| after.starts_with(line_break));
    TextRange::at(range.start(), range.len() + TextSize::of(line_break.unwrap_or_default()))
}
