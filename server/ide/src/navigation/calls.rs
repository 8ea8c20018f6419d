//! Who calls a definition, and what it calls. Passing a function on counts as a call, since the source does
//! not say who applies it.

use std::sync::Arc;

use telomare_base::{ModuleId, TextRange, TextSize};
use telomare_lower::{Module, Modules};
use telomare_syntax::scopes::{Binder, BinderId, BinderKind, Scopes};

use super::references::references;
use super::resolver::{Resolver, Target};

/// A definition as a call hierarchy shows it.
#[derive(Clone, Debug)]
pub struct Callable {
    pub module: Arc<Module>,
    /// As in a report: a local's name follows those of the definitions around it.
    pub name: String,
    pub name_range: TextRange,
    pub extent: TextRange,
}

/// The other end of some calls, with their places in the caller.
#[derive(Clone, Debug)]
pub struct Calls {
    pub other: Callable,
    pub places: Vec<TextRange>,
}

/// The definition that the name at the cursor stands for.
pub fn callable_at(modules: &Modules, offset: TextSize) -> Option<Callable> {
    let Target::Binder(module, id) = Resolver::new(modules).target_at(ModuleId::ENTRY, offset)?.1 else {
        return None;
    };
    callable(&modules[module], id)
}

/// The top-level definitions that use the one whose name is at the cursor.
pub fn callers(modules: &Modules, offset: TextSize, workspace: &[Modules]) -> Vec<Calls> {
    let uses = references(modules, offset, workspace).into_iter().filter(|used| !used.is_binder);
    grouped(uses.filter_map(|used| {
        let scopes = used.module.parse().scopes();
        let mut top_level = scopes.iter().take_while(|(_, binder)| binder.scope.is_none());
        let (id, _) = top_level.find(|(_, binder)| binder.extent.contains_range(used.range))?;
        Some((callable(&used.module, id)?, used.range))
    }))
}

/// The definitions outside it that the one whose name is at `offset` of a module uses.
pub fn callees(modules: &Modules, module: ModuleId, offset: TextSize) -> Vec<Calls> {
    let mut resolver = Resolver::new(modules);
    let (scopes, instance) = (resolver.scopes(module), resolver.instance_of(module));
    let Some(extent) = scopes.binder_at(offset).map(|id| scopes.binder(id).extent) else { return Vec::new() };
    grouped(scopes.written_uses().filter(|used| extent.contains_range(used.range)).filter_map(|used| {
        let Target::Binder(home, id) = resolver.resolve(instance, used)? else { return None };
        let callee = callable(&modules[home], id)?;
        (home != module || !extent.contains_range(callee.name_range)).then_some((callee, used.range))
    }))
}

fn callable(module: &Arc<Module>, id: BinderId) -> Option<Callable> {
    let scopes = module.parse().scopes();
    let binder = Some(scopes.binder(id)).filter(|binder| binder.kind != BinderKind::Parameter)?;
    let (name, name_range, extent) = (full_name(scopes, binder), binder.range, binder.extent);
    Some(Callable { module: module.clone(), name, name_range, extent })
}

fn full_name(scopes: &Scopes, binder: &Binder) -> String {
    let outward = std::iter::successors(Some(binder), |inner| Some(scopes.binder(inner.parent?)));
    let mut names: Vec<&str> = outward.map(|binder| &*binder.name).collect();
    names.reverse();
    names.join(".")
}

/// In the order of their first places.
fn grouped(calls: impl Iterator<Item = (Callable, TextRange)>) -> Vec<Calls> {
    let (mut groups, mut indexes) = (Vec::new(), rustc_hash::FxHashMap::default());
    for (other, place) in calls {
        let index =
            *indexes.entry((other.module.identity().clone(), other.name_range)).or_insert(groups.len());
        if index == groups.len() {
            groups.push(Calls { other, places: Vec::new() });
        }
        groups[index].places.push(place);
    }
    groups
}
