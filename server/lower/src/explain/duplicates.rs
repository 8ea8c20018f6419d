//! Warns where two bindings share a name. The reference says nothing, and runs the first.

use rustc_hash::{FxHashMap, FxHashSet};
use telomare_base::{Code, Diagnostic, Fix, ModuleId, Severity, Span, TextRange, TextSize};

use super::Explainer;
use crate::expand::COMPUTED_LIST;
use crate::names::Symbol;
use crate::surface::{Expr, Item};

impl Explainer<'_> {
    /// `kept` holds the top-level bindings that the program builds.
    pub(super) fn duplicates(&mut self, kept: &[usize]) {
        let linked = self.linked;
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
            } else if linked.names[binding.name].contains(COMPUTED_LIST) {
                self.clashing_lists(first, later);
            } else {
                self.redefinition(first, later);
            }
        }
        let mut copied = Vec::from_iter(copied);
        copied.sort_unstable();
        copied.iter().for_each(|(module, copies)| self.imported_twice(*module, copies));
        self.local_duplicates();
    }

    fn redefinition(&mut self, first: usize, later: usize) {
        let [Some(running), Some(ignored)] = [first, later]
            .map(|index| Some(self.definitions[self.linked.definition_of(index)?.index()].span))
        else {
            return;
        };
        let symbol = self.linked.bindings[first].name;
        let name = &self.linked.names[symbol];
        let [running_module, ignored_module] =
            [running, ignored].map(|span| self.modules[span.module].name());
        let (place, other, message) = match (running.module, ignored.module) {
            (ModuleId::ENTRY, ModuleId::ENTRY) => return self.defined_twice(running, ignored),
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
                (self.entry_line(later), running, message)
            }
        };
        let mut warning = Diagnostic::warning(Code::Duplicate, place, message)
            .with_related(other, format!("the other `{name}`"));
        if symbol != Symbol::MAIN && [running, ignored].contains(&place) && self.has_time_for_fixes() {
            // The file's uses mean its own definition, but those inside it can only mean the import's.
            let items = self.modules.entry().surface().items.iter();
            let users = items.filter_map(|item| match item {
                Item::Binding(binding, _) if !binding.range.contains_range(place.range) => {
                    Some(binding.value)
                }
                _ => None,
            });
            warning.fixes.extend(self.rename(&[place.range], users));
        }
        self.report(warning);
    }

    fn defined_twice(&mut self, running: Span, ignored: Span) {
        let (name, line) =
            (self.modules.text(ignored), self.modules.entry().position(running.range.start()).line);
        let message =
            format!("This `{name}` never runs: the one on line {line} comes first, and every use gets that.");
        let mut warning = Diagnostic::warning(Code::Duplicate, ignored, message)
            .with_related(running, format!("the other `{name}`"));
        warning.fixes.extend(self.rename(&[ignored.range], []));
        self.report(warning);
    }

    fn local_duplicates(&mut self) {
        let surface = self.modules.entry().surface();
        // A list definition copies the `let`s around its list, and the copies share their bindings.
        let mut seen = FxHashSet::default();
        for node in &surface.nodes {
            let Expr::Let(bindings, _) = &node.expr else { continue };
            if bindings.len() < 2 || !seen.insert(bindings.as_ptr()) {
                continue;
            }
            let mut first = FxHashMap::default();
            for defined in
                bindings.iter().filter_map(|binding| Some(&surface.definitions[binding.definition?.index()]))
            {
                let running = *first.entry(defined.name).or_insert(defined.range);
                if running != defined.range {
                    self.defined_twice(
                        Span::new(ModuleId::ENTRY, running),
                        Span::new(ModuleId::ENTRY, defined.range),
                    );
                }
            }
        }
    }

    fn clashing_lists(&mut self, first: usize, later: usize) {
        let [running, ignored] = [first, later].map(|index| self.modules.first_line(self.linked.span(index)));
        let [running_module, ignored_module] =
            [running, ignored].map(|span| self.modules[span.module].name());
        let message = format!(
            "`{running_module}` and `{ignored_module}` have list definitions at the same line and \
             column, so the compiler gives both the list from `{running_module}`."
        );
        let warning = match [(running, ignored), (ignored, running)]
            .into_iter()
            .find(|(own, _)| own.module == ModuleId::ENTRY)
        {
            Some((own, other)) => {
                let line_break = telomare_syntax::line_break(self.modules.entry().text());
                let before = &self.modules.entry().text()[TextRange::up_to(own.range.start())];
                let line_start = TextSize::new(before.rfind('\n').map_or(before.len(), |end| end + 1) as u32);
                Diagnostic::warning(Code::Duplicate, own, message)
                    .with_related(other, "the other list definition")
                    .with_fix(Fix::replace("Move it down a line", TextRange::empty(line_start), line_break))
            }
            None => Diagnostic::warning(Code::Duplicate, self.entry_line(later), message)
                .with_related(ignored, "this list is lost"),
        };
        self.report(warning);
    }

    /// Each of `copies` is a binding and a later copy of it.
    fn imported_twice(&mut self, module: ModuleId, copies: &[(usize, usize)]) {
        let (first, later) = copies[copies.len() - 1];
        let name = self.modules[module].name();
        let is_direct = |index: usize| {
            let line = self.entry_line(index).range.start();
            self.modules.entry().surface().import_at(line).is_some_and(|import| &*import.module == name)
        };
        let needless = [later, first].into_iter().find(|&index| is_direct(index));
        let place = self.entry_line(needless.unwrap_or(later));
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
            needless.map(|_| Fix::replace("Remove this import", self.with_line_break(place.range), "")),
        );
        self.report(remark);
    }

    /// The entry file's item that a binding comes from.
    fn entry_line(&self, binding: usize) -> Span {
        Span::new(
            ModuleId::ENTRY,
            self.modules.entry().surface().items[self.linked.bindings[binding].entry_item].range(),
        )
    }

    fn with_line_break(&self, range: TextRange) -> TextRange {
        let after = &self.modules.entry().text()[range.end().into()..];
        let line_break = ["\n", "\r\n"].into_iter().find(|line_break| after.starts_with(line_break));
        TextRange::at(range.start(), range.len() + TextSize::of(line_break.unwrap_or_default()))
    }
}
