//! Splices the imports into one list of top-level bindings, and picks those that a term needs.

use rustc_hash::FxHashMap;
use telomare_base::{ModuleId, Span, with_stack};
use telomare_term::{Definition, DefinitionId};

use crate::expand::COMPUTED_LIST;
use crate::fault::{Fault, Limit};
use crate::limits;
use crate::modules::Modules;
use crate::names::{Names, Symbol};
use crate::surface::{Mention, MentionKind, SurfaceBinding, SurfaceImport, SurfaceItem};

/// The top-level bindings of an entry file and its imports, in the compiler's order.
#[derive(Debug)]
pub struct Linked {
    pub modules: Modules,
    pub names: Names,
    /// A module that is imported twice appears twice.
    pub bindings: Vec<TopLevel>,
    pub(crate) faults: Vec<Fault>,
    /// By module: the program's symbol for each of the module's own.
    symbols: Vec<Vec<Symbol>>,
    /// By module: the id of its first definition.
    first_definitions: Vec<u32>,
    qualifiers: Vec<Qualifier>,
    /// By name: its first and last binding.
    by_name: FxHashMap<Symbol, (usize, usize)>,
}

#[derive(Clone, Copy, Debug)]
pub struct TopLevel {
    /// With its qualifiers.
    pub name: Symbol,
    pub instance: Instance,
    /// Its place among its module's items.
    pub item: usize,
    /// The line of the entry file that brought it in, by its place among that file's items.
    entry_item: usize,
}

/// A module as one chain of imports sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instance {
    pub module: ModuleId,
    /// The innermost qualified import on that chain.
    qualifier: Option<usize>,
}

#[derive(Debug)]
struct Qualifier {
    renamed: FxHashMap<Symbol, Symbol>,
    outer: Option<usize>,
}

impl Instance {
    pub const ENTRY: Self = Self { module: ModuleId::ENTRY, qualifier: None };
}

impl Linked {
    pub(crate) fn new(modules: &Modules) -> Self {
        let mut names = Names::default();
        let symbols = modules.iter().map(|(_, module)| names.absorb(&module.surface().names)).collect();
        let counts = modules.iter().map(|(_, module)| module.surface().definitions.len() as u32);
        let first_definitions =
            counts.scan(0, |next, count| Some(std::mem::replace(next, *next + count))).collect();
        let mut linked = Self {
            modules: modules.clone(),
            names,
            bindings: Vec::new(),
            faults: Vec::new(),
            symbols,
            first_definitions,
            qualifiers: Vec::new(),
            by_name: FxHashMap::default(),
        };
        let importing = vec![false; modules.iter().count()];
        Splicer { modules, linked: &mut linked, importing, entry_item: 0, items: 0, qualified_bytes: 0 }
            .module(Instance::ENTRY);
        for (index, binding) in linked.bindings.iter().enumerate() {
            linked.by_name.entry(binding.name).or_insert((index, index)).1 = index;
        }
        linked
    }

    /// The binding that a name stands for when the program runs.
    pub fn first(&self, name: Symbol) -> Option<usize> {
        self.by_name.get(&name).map(|&(first, _)| first)
    }

    /// The binding that supplies a name's dependencies, and that the type check sees.
    pub fn last(&self, name: Symbol) -> Option<usize> {
        self.by_name.get(&name).map(|&(_, last)| last)
    }

    pub fn main(&self) -> Option<usize> {
        self.first(Symbol::MAIN)
    }

    /// The entry file's own bindings.
    pub(crate) fn own(&self) -> impl Iterator<Item = usize> {
        (0..self.bindings.len()).filter(|&index| self.bindings[index].instance.module == ModuleId::ENTRY)
    }

    pub(crate) fn source(&self, index: usize) -> (&SurfaceBinding, &[Mention]) {
        let top_level = self.bindings[index];
        match &self.modules[top_level.instance.module].surface().items[top_level.item] {
            SurfaceItem::Binding(binding, mentions) => (binding, mentions),
            SurfaceItem::Import(_) => unreachable!("only bindings are linked"),
        }
    }

    /// The definition in the source that a binding comes from.
    pub fn span(&self, index: usize) -> Span {
        Span::new(self.bindings[index].instance.module, self.source(index).0.range)
    }

    /// The entry file's import or definition that a binding comes from.
    pub fn entry_item(&self, index: usize) -> Span {
        let item = &self.modules.entry().surface().items[self.bindings[index].entry_item];
        Span::new(ModuleId::ENTRY, item.range())
    }

    /// Whether a binding is the list that a list definition computes, which is named after its place.
    pub fn is_computed_list(&self, index: usize) -> bool {
        self.names[self.bindings[index].name].contains(COMPUTED_LIST)
    }

    /// A later top-level definition that repeats the name of the one around a span.
    pub fn redefinition_of(&self, span: Span) -> Option<DefinitionId> {
        let item = self.modules[span.module].surface().item_before(span.range.start())?;
        let SurfaceItem::Binding(binding, _) = item else { return None };
        let last = self.last(self.symbol(span.module, binding.name))?;
        self.definition_of(last).filter(|_| !self.span(last).contains(span))
    }

    pub(crate) fn symbol(&self, module: ModuleId, name: Symbol) -> Symbol {
        self.symbols[module.index()][name.index()]
    }

    /// What a variable that nothing in its own term binds is called in the whole program.
    pub(crate) fn free_symbol(&self, instance: Instance, name: Symbol) -> Symbol {
        let chain = std::iter::successors(instance.qualifier, |&inner| self.qualifiers[inner].outer);
        chain.fold(self.symbol(instance.module, name), |name, qualifier| {
            self.qualifiers[qualifier].renamed.get(&name).copied().unwrap_or(name)
        })
    }

    /// The program's id for a definition that its module numbers as `local`.
    pub(crate) fn definition(&self, module: ModuleId, local: DefinitionId) -> DefinitionId {
        DefinitionId(self.first_definitions[module.index()] + local.0)
    }

    pub fn definition_of(&self, index: usize) -> Option<DefinitionId> {
        Some(self.definition(self.bindings[index].instance.module, self.source(index).0.definition?))
    }

    pub(crate) fn definitions(&self) -> Vec<Definition> {
        let modules = self.modules.iter();
        let all = modules
            .flat_map(|(id, module)| module.surface().definitions.iter().map(move |defined| (id, defined)));
        all.map(|(module, defined)| Definition {
            name: defined.path.clone(),
            span: Span::new(module, defined.range),
            extent: defined.extent,
            parent: defined.parent.map(|parent| self.definition(module, parent)),
        })
        .collect()
    }

    /// The names that a binding mentions, as the whole program calls them.
    pub(crate) fn mentions(&self, index: usize) -> impl Iterator<Item = Mention> {
        let instance = self.bindings[index].instance;
        self.source(index).1.iter().map(move |&Mention { name, kind }| {
            let name = match kind {
                MentionKind::Free => self.free_symbol(instance, name),
                MentionKind::Local | MentionKind::CaseSupport => self.symbol(instance.module, name),
            };
            Mention { name, kind }
        })
    }

    /// The bindings that the compiler keeps for `main`.
    pub(crate) fn kept_for(&self, main: usize) -> Vec<usize> {
        let names = self.reach([main], |mention| self.last(mention.name));
        (0..self.bindings.len()).filter(|&index| names[self.bindings[index].name.index()]).collect()
    }

    /// The entry file's own bindings and those that they really use, directly or not.
    pub(crate) fn used(&self) -> Vec<usize> {
        let follow =
            |mention: Mention| self.first(mention.name).filter(|_| mention.kind != MentionKind::Local);
        let names = self.reach(self.own().chain(self.main()), follow);
        let is_used = |index: usize| {
            let TopLevel { name, instance, .. } = self.bindings[index];
            let reached = names[name.index()] || name == Symbol::MAIN;
            instance.module == ModuleId::ENTRY || reached && self.first(name) == Some(index)
        };
        (0..self.bindings.len()).filter(|&index| is_used(index)).collect()
    }

    /// By name: whether a chain of mentions leads to it from one of the roots.
    fn reach(
        &self,
        roots: impl IntoIterator<Item = usize>,
        follow: impl Fn(Mention) -> Option<usize>,
    ) -> Vec<bool> {
        let mut reached = vec![false; self.names.count()];
        let mut pending = Vec::from_iter(roots);
        while let Some(index) = pending.pop() {
            for mention in self.mentions(index) {
                if let Some(next) = follow(mention)
                    && !std::mem::replace(&mut reached[mention.name.index()], true)
                {
                    pending.push(next);
                }
            }
        }
        reached
    }
}

struct Splicer<'a> {
    modules: &'a Modules,
    linked: &'a mut Linked,
    /// By module: whether it is on the current chain of imports.
    importing: Vec<bool>,
    entry_item: usize,
    /// The items of imported modules so far, and the bytes of the names that qualifiers made.
    items: usize,
    qualified_bytes: usize,
}

impl Splicer<'_> {
    fn module(&mut self, instance: Instance) {
        let is_entry = instance.module == ModuleId::ENTRY;
        self.importing[instance.module.index()] = true;
        for (item, source) in self.modules[instance.module].surface().items.iter().enumerate() {
            if is_entry {
                self.entry_item = item;
            } else if self.limit_met().is_some() {
                break;
            } else {
                self.items += 1;
            }
            match source {
                SurfaceItem::Binding(binding, _) => {
                    let name = self.linked.symbol(instance.module, binding.name);
                    self.linked.bindings.push(TopLevel { name, instance, item, entry_item: self.entry_item });
                }
                SurfaceItem::Import(import) if self.limit_met().is_none() => {
                    with_stack(|| self.import(instance, import));
                    let span = Span::new(instance.module, import.range);
                    self.linked
                        .faults
                        .extend(self.limit_met().filter(|_| is_entry).map(|limit| Fault::Limit(limit, span)));
                }
                SurfaceItem::Import(_) => {}
            }
        }
        self.importing[instance.module.index()] = false;
    }

    fn limit_met(&self) -> Option<Limit> {
        let qualified = (self.qualified_bytes > limits::QUALIFIED_BYTES).then_some(Limit::Qualified);
        (self.items > limits::BINDINGS).then_some(Limit::Bindings).or(qualified)
    }

    fn import(&mut self, importer: Instance, import: &SurfaceImport) {
        let span = Span::new(importer.module, import.range);
        let Some(module) = self.modules.find(&import.module) else {
            // A module that the scan did look for is reported at the scanned name.
            let is_scanned = self.modules[importer.module].is_scanned(import.range);
            return self.linked.faults.extend((!is_scanned).then_some(Fault::Unscanned(span)));
        };
        if self.importing[module.index()] {
            return self.linked.faults.push(Fault::ImportCycle(span));
        }
        let Some(prefix) = &import.qualifier else {
            return self.module(Instance { module, ..importer });
        };
        let (qualifier, start) = (self.linked.qualifiers.len(), self.linked.bindings.len());
        self.linked.qualifiers.push(Qualifier { renamed: FxHashMap::default(), outer: importer.qualifier });
        self.module(Instance { module, qualifier: Some(qualifier) });
        for index in start..self.linked.bindings.len() {
            if self.limit_met().is_some() {
                break;
            }
            let Linked { names, bindings, qualifiers, .. } = &mut *self.linked;
            let name = &mut bindings[index].name;
            // Each name also takes room in the tables.
            self.qualified_bytes += prefix.len() + names[*name].len() + 64;
            *name = *qualifiers[qualifier]
                .renamed
                .entry(*name)
                .or_insert_with_key(|&name| names.intern(&format!("{prefix}.{}", names[name])));
        }
    }
}
