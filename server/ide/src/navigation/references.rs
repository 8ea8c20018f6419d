//! From a name to its binder, and from there to all its uses.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use telomare_base::{ModuleId, TextRange, TextSize};
use telomare_lower::{Module, Modules};
use telomare_syntax::scopes::{Binder, BinderId, UseKind};

use super::names::import_at;
use super::resolver::{Resolver, Target};

#[derive(Clone, Debug)]
pub struct Occurrence {
    pub module: Arc<Module>,
    /// With any qualifier.
    pub range: TextRange,
    pub is_binder: bool,
}

/// Where the name at the cursor is bound, or the start of the imported module there. A name that only the
/// file's importers define may have a binder in each of them.
pub fn definitions(modules: &Modules, offset: TextSize, workspace: &[Modules]) -> Vec<Occurrence> {
    if let Some(module) = import_at(modules, offset).and_then(|import| modules.find(&import.module)) {
        return vec![Occurrence {
            module: modules[module].clone(),
            range: TextRange::default(),
            is_binder: true,
        }];
    }
    in_order(subjects(modules, offset, workspace).map(|subject| subject.occurrence()))
}

/// The binder and the uses of the name at the cursor, by file and offset. On an import, they are the
/// imports of that module.
pub fn references(modules: &Modules, offset: TextSize, workspace: &[Modules]) -> Vec<Occurrence> {
    if let Some(import) = import_at(modules, offset) {
        let file_of = |program: &Modules, name| Some(program[program.find(name)?].identity().clone());
        let wanted = file_of(modules, &import.module);
        let mut found = Vec::new();
        for program in std::iter::once(modules).chain(workspace) {
            for other in &program.entry().parse().scopes().imports {
                if file_of(program, &other.module) == wanted
                    && (wanted.is_some() || other.module == import.module)
                {
                    found.push(Occurrence {
                        module: program.entry().clone(),
                        range: other.range,
                        is_binder: false,
                    });
                }
            }
        }
        return in_order(found);
    }
    let subject = subjects(modules, offset, workspace).next();
    subject.map(|subject| subject.occurrences(modules, workspace)).unwrap_or_default()
}

/// The occurrences in the entry file of the name at the cursor, which may be a builtin or unbound.
pub fn highlights(modules: &Modules, offset: TextSize) -> Vec<Occurrence> {
    let mut resolver = Resolver::new(modules);
    let (scopes, entry) = (resolver.scopes(ModuleId::ENTRY), resolver.instance_of(ModuleId::ENTRY));
    let occurrence = |range, is_binder| Occurrence { module: modules.entry().clone(), range, is_binder };
    let target = resolver.target_at(ModuleId::ENTRY, offset).map(|(_, target)| target);
    let spelling = scopes.use_at(offset).map(|used| &used.name);

    let uses = scopes.written_uses().filter(|used| {
        resolver.resolve(entry, used) == target && (target.is_some() || Some(&used.name) == spelling)
    });
    let binder = match target {
        Some(Target::Binder(ModuleId::ENTRY, id)) => Some(occurrence(scopes.binder(id).range, true)),
        _ => None,
    };
    in_order(uses.map(|used| occurrence(used.range, false)).chain(binder))
}

/// A binder, apart from any one program.
pub(super) struct Subject<'a> {
    pub module: &'a Arc<Module>,
    pub id: BinderId,
}

/// The binder of the name at the cursor. If the file alone leaves it unbound, those that its importers give.
pub(super) fn subjects<'a>(
    modules: &'a Modules,
    offset: TextSize,
    workspace: &'a [Modules],
) -> impl Iterator<Item = Subject<'a>> {
    let target_in = move |program: &'a Modules| {
        let module = id_in(program, modules.entry())?;
        Some((program, Resolver::new(program).target_at(module, offset)?.1))
    };
    let own = target_in(modules);
    let is_unbound = own.is_none() && modules.entry().parse().scopes().use_at(offset).is_some();
    let importers = if is_unbound { workspace } else { &[] };
    own.into_iter().chain(importers.iter().filter_map(target_in)).filter_map(|(program, target)| match target
    {
        Target::Binder(module, id) => Some(Subject { module: &program[module], id }),
        Target::Builtin(_) => None,
    })
}

impl<'a> Subject<'a> {
    pub fn binder(&self) -> &'a Binder {
        self.module.parse().scopes().binder(self.id)
    }

    fn occurrence(&self) -> Occurrence {
        Occurrence { module: self.module.clone(), range: self.binder().range, is_binder: true }
    }

    pub fn occurrences(&self, modules: &Modules, workspace: &[Modules]) -> Vec<Occurrence> {
        let used_at =
            |module: &Arc<Module>, range| Occurrence { module: module.clone(), range, is_binder: false };
        let local = self.module.parse().scopes().written_uses().filter(|used| used.local == Some(self.id));
        let mut found: Vec<_> = local.map(|used| used_at(self.module, used.range)).collect();
        found.push(self.occurrence());
        if self.binder().scope.is_some() {
            return in_order(found);
        }
        // Most files are part of many programs, and each of their uses needs finding only once.
        let mut known = FxHashSet::default();
        for program in std::iter::once(modules).chain(workspace) {
            if id_in(program, self.module).is_none() {
                continue;
            }
            let is_this = |target| matches!(target, Target::Binder(home, id) if id == self.id && is_same(&program[home], self.module));
            let mut resolver = Resolver::new(program);
            for instance in resolver.instances() {
                let module = &program[instance.module];
                for (index, used) in module.parse().scopes().free_uses_like(&self.binder().name) {
                    let key = (Arc::as_ptr(module), index);
                    if used.kind == UseKind::Written
                        && !known.contains(&key)
                        && resolver.resolve(instance, used).is_some_and(is_this)
                    {
                        known.insert(key);
                        found.push(used_at(module, used.range));
                    }
                }
            }
        }
        in_order(found)
    }
}

/// The file's place in a program, if that has it with the same text.
pub(super) fn id_in(program: &Modules, file: &Arc<Module>) -> Option<ModuleId> {
    // A link can give it another name.
    let mut places = program.find(file.name()).into_iter().chain(program.iter().map(|(id, _)| id));
    places.find(|&id| is_same(&program[id], file))
}

fn is_same(one: &Arc<Module>, other: &Arc<Module>) -> bool {
    Arc::ptr_eq(one, other) || one.identity() == other.identity() && one.text() == other.text()
}

/// Sorted by file and offset, each once. A file with several locations keeps the first.
fn in_order(occurrences: impl IntoIterator<Item = Occurrence>) -> Vec<Occurrence> {
    let mut files: BTreeMap<_, (_, BTreeMap<_, _>)> = BTreeMap::new();
    for Occurrence { module, range, is_binder } in occurrences {
        let (module, found) = files.entry(module.identity().clone()).or_insert((module, BTreeMap::new()));
        found.insert(range.start(), Occurrence { module: module.clone(), range, is_binder });
    }
    files.into_values().flat_map(|(_, found)| found.into_values()).collect()
}
