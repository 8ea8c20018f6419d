//! Resolves the names that a module does not bind locally.
//!
//! A program is one list of definitions, with each import replaced by the imported module's own list, and
//! the first definition of a name is the one that every module sees. A qualified import puts its prefix on
//! the names in its part of the list, and on that part's uses of them.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use telomare_base::{ModuleId, TextRange, TextSize};
use telomare_lower::Modules;
use telomare_syntax::scopes::{Binder, BinderId, Scopes, Use, UseKind};

/// Qualified imports can copy a module exponentially often. Past this many copies, only the entry file's own
/// imports are still followed.
const COPY_LIMIT: usize = 10_000;

pub(super) struct Resolver<'a> {
    pub modules: &'a Modules,
    scopes: Vec<&'a Scopes>,
    /// The first is the program's own.
    namespaces: Vec<Namespace>,
    instances: Vec<ModuleCopy>,
    /// The program's list of definitions.
    stretches: Vec<Stretch>,
    resolved: FxHashMap<(usize, Arc<str>), Option<Target>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Target {
    Binder(ModuleId, BinderId),
    Builtin(&'static Builtin),
}

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Builtin {
    pub name: &'static str,
    pub parameters: &'static [&'static str],
    pub documentation: &'static str,
}

pub(super) static BUILTINS: [Builtin; 6] = [
    Builtin { name: "zero", parameters: &[], documentation: "The value `0`." },
    Builtin { name: "left", parameters: &["p"], documentation: "The first part of a pair, or 0 for 0." },
    Builtin { name: "right", parameters: &["p"], documentation: "The second part of a pair, or 0 for 0." },
    Builtin { name: "trace", parameters: &["x"], documentation: "Gives back `x`." },
    Builtin { name: "pair", parameters: &["a", "b"], documentation: "The pair `(a, b)`." },
    Builtin { name: "app", parameters: &["f", "x"], documentation: "The call `f x`." },
];

/// One copy of a module in the program.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct ModuleCopy {
    pub module: ModuleId,
    namespace: usize,
}

impl ModuleCopy {
    pub const ENTRY: Self = Self { module: ModuleId::ENTRY, namespace: 0 };
}

/// What one qualified import brings in.
struct Namespace {
    /// All the qualifiers that lead to it, each with its dot.
    prefix: String,
    parent: usize,
    stretches: Range<usize>,
}

/// The definitions of a module between two of its imports.
struct Stretch {
    instance: ModuleCopy,
    range: TextRange,
}

impl<'a> Resolver<'a> {
    pub fn new(modules: &'a Modules) -> Self {
        Self::with_scopes(modules, modules.iter().map(|(_, module)| module.parse().scopes()).collect())
    }

    /// Resolves as if the modules had these scopes.
    pub fn with_scopes(modules: &'a Modules, scopes: Vec<&'a Scopes>) -> Self {
        let namespaces = vec![Namespace { prefix: String::new(), parent: 0, stretches: 0..0 }];
        let (instances, stretches, resolved) = Default::default();
        let mut resolver = Self { modules, scopes, namespaces, instances, stretches, resolved };
        resolver.expand_imports();
        resolver
    }

    fn expand_imports(&mut self) {
        let mut seen = FxHashSet::default();
        let mut is_open = vec![false; self.scopes.len()];
        // Each open instance, with the number of its imports that are done.
        let mut path = vec![(ModuleCopy::ENTRY, 0_usize)];
        self.instances.push(ModuleCopy::ENTRY);
        while let Some((instance, done)) = path.pop() {
            let imports = &self.scopes[instance.module.index()].imports;
            let start = done.checked_sub(1).map_or(TextSize::new(0), |last| imports[last].range.end());
            let end = imports.get(done).map_or(TextSize::new(u32::MAX), |next| next.range.start());
            self.stretches.push(Stretch { instance, range: TextRange::new(start, end) });
            self.namespaces[instance.namespace].stretches.end = self.stretches.len();
            is_open[instance.module.index()] = done < imports.len();

            let Some(import) = imports.get(done) else { continue };
            path.push((instance, done + 1));
            let has_room = self.instances.len() < COPY_LIMIT || instance == ModuleCopy::ENTRY;
            if let Some(module) =
                self.modules.find(&import.module).filter(|id| has_room && !is_open[id.index()])
            {
                let namespace = self.namespace_for(import.qualifier.as_deref(), instance.namespace);
                let imported = ModuleCopy { module, namespace };
                if seen.insert(imported) {
                    self.instances.push(imported);
                    path.push((imported, 0));
                }
            }
        }
    }

    fn namespace_for(&mut self, qualifier: Option<&str>, parent: usize) -> usize {
        let Some(qualifier) = qualifier else { return parent };
        let prefix = format!("{}{qualifier}.", self.namespaces[parent].prefix);
        let start = self.stretches.len();
        self.namespaces.push(Namespace { prefix, parent, stretches: start..start });
        self.namespaces.len() - 1
    }

    pub fn scopes(&self, module: ModuleId) -> &'a Scopes {
        self.scopes[module.index()]
    }

    pub fn binder(&self, module: ModuleId, id: BinderId) -> &'a Binder {
        self.scopes(module).binder(id)
    }

    pub fn instances(&self) -> Vec<ModuleCopy> {
        self.instances.clone()
    }

    /// The first copy of a module. One that only an import line in a comment loads is read as if imported.
    pub fn instance_of(&self, module: ModuleId) -> ModuleCopy {
        let first = self.instances.iter().find(|instance| instance.module == module);
        first.copied().unwrap_or(ModuleCopy { module, namespace: 0 })
    }

    pub fn resolve(&mut self, instance: ModuleCopy, used: &Use) -> Option<Target> {
        if let Some(local) = used.local {
            return Some(Target::Binder(instance.module, local));
        }
        let namespace = if used.kind == UseKind::ImpliedTopLevel { 0 } else { instance.namespace };
        let key = (namespace, used.name.clone());
        if let Some(&target) = self.resolved.get(&key) {
            return target;
        }
        let target = self.resolve_free(namespace, &used.name);
        self.resolved.insert(key, target);
        target
    }

    fn resolve_free(&self, mut namespace: usize, name: &str) -> Option<Target> {
        while namespace != 0 {
            let Namespace { prefix, parent, stretches } = &self.namespaces[namespace];
            let qualified = format!("{prefix}{name}");
            if self.first_among(stretches.clone(), &qualified).is_some() {
                return self.first(&qualified);
            }
            namespace = *parent;
        }
        self.first(name).or_else(|| BUILTINS.iter().find(|builtin| builtin.name == name).map(Target::Builtin))
    }

    /// The definition that a top-level `name` in this copy of a module would share its name with.
    pub fn namesake(&self, instance: ModuleCopy, name: &str) -> Option<Target> {
        self.first(&format!("{}{name}", self.namespaces[instance.namespace].prefix))
    }

    fn first(&self, name: &str) -> Option<Target> {
        self.first_among(0..self.stretches.len(), name)
    }

    fn first_among(&self, stretches: Range<usize>, name: &str) -> Option<Target> {
        self.stretches[stretches].iter().find_map(|Stretch { instance, range }| {
            let name = name.strip_prefix(&self.namespaces[instance.namespace].prefix)?;
            let id = self.scopes(instance.module).top_level(name)?;
            let start = self.binder(instance.module, id).range.start();
            range.contains(start).then_some(Target::Binder(instance.module, id))
        })
    }

    /// Every top-level definition in the program's order, under the name that the entry file knows it by.
    pub fn top_level(&self) -> Vec<(String, Target)> {
        let mut found = Vec::new();
        for Stretch { instance, range } in &self.stretches {
            let prefix = &self.namespaces[instance.namespace].prefix;
            for (id, binder) in self.scopes(instance.module).top_level_in(*range) {
                found.push((format!("{prefix}{}", binder.name), Target::Binder(instance.module, id)));
            }
        }
        found
    }
}
