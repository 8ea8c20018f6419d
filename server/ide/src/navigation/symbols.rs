//! The outline of a file, and the search for a definition by name.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use telomare_base::{ModuleId, TextRange};
use telomare_lower::{Module, Modules};
use telomare_syntax::scopes::{BinderId, BinderKind};

use super::names::Meaning;
use super::resolver::{Resolver, Target};

/// Editors, and the code that sends them an outline, recurse into it.
const OUTLINE_DEPTH_LIMIT: usize = 32;

const MATCH_LIMIT: usize = 256;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OutlineItem {
    pub meaning: Meaning,
    pub name_range: TextRange,
    /// The whole definition.
    pub extent: TextRange,
    /// The definitions of its `let`s.
    pub children: Vec<OutlineItem>,
}

#[derive(Clone, Debug)]
pub struct WorkspaceSymbol {
    pub module: Arc<Module>,
    pub name_range: TextRange,
    /// Its binder is a span in the first program of the workspace that holds the module.
    pub meaning: Meaning,
    /// The definition that holds a local one.
    pub container: Option<Arc<str>>,
}

/// The entry file's definitions, in source order.
pub fn document_symbols(modules: &Modules) -> Vec<OutlineItem> {
    let mut resolver = Resolver::new(modules);
    let mut by_parent = ByParent::default();
    for (id, binder) in
        resolver.scopes(ModuleId::ENTRY).iter().filter(|(_, it)| it.kind != BinderKind::Parameter)
    {
        by_parent.entry(binder.parent).or_default().push(id);
    }
    outline(&mut resolver, &by_parent, None, OUTLINE_DEPTH_LIMIT)
}

type ByParent = FxHashMap<Option<BinderId>, Vec<BinderId>>;

fn outline(
    resolver: &mut Resolver,
    by_parent: &ByParent,
    parent: Option<BinderId>,
    depth: usize,
) -> Vec<OutlineItem> {
    let symbol = |&id| {
        let binder = resolver.binder(ModuleId::ENTRY, id);
        OutlineItem {
            meaning: resolver.meaning(Target::Binder(ModuleId::ENTRY, id)),
            name_range: binder.range,
            extent: binder.extent,
            children: outline(resolver, by_parent, Some(id), depth - 1),
        }
    };
    let mut symbols: Vec<_> =
        by_parent.get(&parent).filter(|_| depth > 0).into_iter().flatten().map(symbol).collect();
    symbols.sort_by_key(|symbol| symbol.name_range.start());
    symbols
}

/// The definitions whose names hold the letters of `query` in order, in any case. The best come first.
pub fn workspace_symbols(workspace: &[Modules], query: &str) -> Vec<WorkspaceSymbol> {
    let query = query.to_lowercase();
    let mut seen = FxHashSet::default();
    let mut matches = Vec::new();
    for (program, modules) in workspace.iter().enumerate() {
        for (module, file) in modules.iter().filter(|(_, file)| seen.insert(file.identity())) {
            for (id, binder) in
                file.parse().scopes().iter().filter(|(_, it)| it.kind != BinderKind::Parameter)
            {
                if let Some(distance) = distance(&binder.name.to_lowercase(), &query) {
                    matches.push((distance, binder.scope.is_some(), &binder.name, program, module, id));
                }
            }
        }
    }
    matches.sort_unstable();

    let mut resolvers = FxHashMap::default();
    let symbol = |(.., program, module, id): (_, _, _, usize, ModuleId, BinderId)| {
        let resolver = resolvers.entry(program).or_insert_with(|| Resolver::new(&workspace[program]));
        let binder = resolver.binder(module, id);
        WorkspaceSymbol {
            module: workspace[program][module].clone(),
            name_range: binder.range,
            meaning: resolver.meaning(Target::Binder(module, id)),
            container: binder.parent.map(|parent| resolver.binder(module, parent).name.clone()),
        }
    };
    matches.into_iter().take(MATCH_LIMIT).map(symbol).collect()
}

/// How loosely a name matches: it is the query, starts with it, holds it, or only holds its letters.
fn distance(name: &str, query: &str) -> Option<usize> {
    let mut letters = name.chars();
    let holds_letters = query.chars().all(|wanted| letters.any(|letter| letter == wanted));
    [name == query, name.starts_with(query), name.contains(query), holds_letters]
        .iter()
        .position(|&holds| holds)
}
