//! The name at an offset, and what it stands for.

use std::sync::Arc;

use telomare_base::{ModuleId, Span, TextRange, TextSize};
use telomare_lower::Modules;
use telomare_syntax::scopes::{BinderKind, Import};

use super::resolver::{Resolver, Target};

/// The name that the cursor is in or touches, at its binder or at a use, unless nothing binds it.
pub fn name_at(modules: &Modules, module: ModuleId, offset: TextSize) -> Option<NameInfo> {
    let mut resolver = Resolver::new(modules);
    let (range, target) = resolver.target_at(module, offset)?;
    Some(NameInfo { range, meaning: resolver.meaning(target) })
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NameInfo {
    /// The name at the cursor, with any qualifier.
    pub range: TextRange,
    pub meaning: Meaning,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Meaning {
    /// As it is spelt where it is bound.
    pub name: Arc<str>,
    pub kind: NameKind,
    /// The name where it is bound, which for a definition is its span in a report. A builtin has none.
    pub binder: Option<Span>,
    /// As far as the source shows them: its lambdas', its recursion's, and those that a call still lacks.
    pub parameters: Vec<String>,
    /// The comment above the definition, as plain text.
    pub documentation: Option<Arc<str>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameKind {
    /// A definition or a builtin with parameters.
    Function,
    /// One without.
    Value,
    Type,
    /// A name in a lambda's or an alternative's pattern.
    Parameter,
}

/// How many definitions such as `sum = foldr plus 0` are followed to find a parameter. They may form a cycle.
const PARTIAL_CALL_LIMIT: usize = 32;

impl<'a> Resolver<'a> {
    pub(super) fn target_at(&mut self, module: ModuleId, offset: TextSize) -> Option<(TextRange, Target)> {
        let scopes = self.scopes(module);
        if let Some(id) = scopes.binder_at(offset) {
            return Some((scopes.binder(id).range, Target::Binder(module, id)));
        }
        let used = scopes.use_at(offset)?;
        Some((used.range, self.resolve(self.instance_of(module), used)?))
    }

    pub(super) fn meaning(&mut self, target: Target) -> Meaning {
        let (name, binder, documentation) = match target {
            Target::Builtin(builtin) => (builtin.name.into(), None, Some(builtin.documentation.into())),
            Target::Binder(module, id) => {
                let binder = self.binder(module, id);
                (binder.name.clone(), Some(Span::new(module, binder.range)), binder.documentation.clone())
            }
        };
        let parameters = self.parameters(target).into_iter().map(on_one_line).collect();
        Meaning { name, kind: self.kind(target), binder, parameters, documentation }
    }

    pub(super) fn kind(&mut self, target: Target) -> NameKind {
        let kind = match target {
            Target::Binder(module, id) => self.binder(module, id).kind,
            Target::Builtin(_) => BinderKind::Definition,
        };
        match kind {
            BinderKind::Type => NameKind::Type,
            BinderKind::Parameter => NameKind::Parameter,
            BinderKind::Definition if self.parameters(target).is_empty() => NameKind::Value,
            BinderKind::Definition => NameKind::Function,
        }
    }

    fn parameters(&mut self, target: Target) -> Vec<&'a str> {
        self.parameters_within(target, &mut { PARTIAL_CALL_LIMIT })
    }

    /// As with `Arities`, an `if` takes the arguments that all its arms take, under the first arm's names.
    fn parameters_within(&mut self, target: Target, calls_left: &mut usize) -> Vec<&'a str> {
        let (module, binder) = match target {
            Target::Builtin(builtin) => return builtin.parameters.to_vec(),
            Target::Binder(module, id) => (module, self.binder(module, id)),
        };
        if binder.kind == BinderKind::Type {
            // It is a validator that the compiler writes, so its parameter has the name that hovers make up.
            return vec!["data"];
        }
        let text = self.modules[module].text();
        let spelt = |ranges: &[TextRange]| Vec::from_iter(ranges.iter().map(|&range| &text[range]));
        let mut shared: Option<Vec<&str>> = None;
        for ending in &binder.endings {
            let mut further = spelt(&ending.parameters);
            if let Some(call) = ending.call.filter(|_| *calls_left > 0)
                && let Some(used) = self.scopes(module).use_at(call.function)
                && let Some(function) = self.resolve(self.instance_of(module), used)
            {
                *calls_left -= 1;
                further.extend(self.parameters_within(function, calls_left).into_iter().skip(call.arguments));
            }
            let count = further.len();
            let shared = shared.get_or_insert(further);
            shared.truncate(count);
            if shared.is_empty() {
                break;
            }
        }
        [spelt(&binder.parameters), shared.unwrap_or_default()].concat()
    }
}

/// The import of the entry file whose module name is at the cursor.
pub(super) fn import_at(modules: &Modules, offset: TextSize) -> Option<&Import> {
    modules.entry().parse().scopes().imports.iter().find(|import| import.range.contains_inclusive(offset))
}

fn on_one_line(pattern: &str) -> String {
    pattern.lines().map(str::trim).collect::<Vec<_>>().join(" ")
}
