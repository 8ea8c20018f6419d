//! Gathers the faults of an entry file, and from them the reference's verdict.

use rustc_hash::FxHashSet;
use telomare_base::{Cancel, Cancelled, Code, ModuleId, Span, TextRange, Verdict};
use telomare_term::indexed::TermId;

use crate::explain::Explainer;
use crate::fault::{Fault, Limit, Stage};
use crate::index::{Indexing, index};
use crate::inline::{Inlined, Inliner, Resolution};
use crate::link::Linked;
use crate::named::{Binding, Named};
use crate::typecheck::{Checker, Rejection};
use crate::{Checked, Draft};

/// A choice of top-level bindings, lowered.
#[derive(Debug)]
pub struct Unit {
    pub named: Named,
    pub indexing: Indexing,
}

impl Unit {
    pub fn new(named: Named, linked: &Linked) -> Self {
        Self { indexing: index(&named, &linked.names), named }
    }

    fn top_level(&self) -> impl Iterator<Item = (usize, &Binding)> {
        self.named.top_level.clone().map(|index| (index, &self.named.bindings[index]))
    }

    /// Finds the faults of names in the whole unit, and those of types in the given roots.
    fn faults(&self, linked: &Linked, roots: &[Root], cancel: &Cancel) -> Result<Vec<Fault>, Cancelled> {
        let resolution = Resolution::new(&self.named, &linked.names);
        cancel.check()?;
        let mut faults = [&self.named.faults[..], &resolution.faults, &self.indexing.faults].concat();
        let mut inliner = Inliner::new(&self.named, &linked.names, &resolution);
        let mut terms = Vec::new();
        for &root in roots {
            let term =
                root.binding.map_or_else(|| self.named.root(), |binding| self.named.bindings[binding].value);
            let term = inliner.term(term);
            if inliner.inlined.is_cut_short {
                faults.push(Fault::Limit(Limit::TypeWork, root.span));
                break;
            }
            terms.extend((!inliner.inlined.is_faulty[term.index()]).then_some((root, term)));
        }
        faults.extend(type_faults(&inliner.inlined, &terms, cancel)?);
        Ok(faults)
    }
}

/// Something to check the types of.
#[derive(Clone, Copy)]
struct Root {
    /// None for the whole program.
    binding: Option<usize>,
    /// Where a fault with no place of its own goes.
    span: Span,
}

pub fn check(draft: &Draft, cancel: &Cancel) -> Result<Checked, Cancelled> {
    let linked = &*draft.linked;
    let root = |binding, definition: Option<_>, otherwise| {
        let name = definition
            .map(|definition: telomare_term::DefinitionId| draft.definitions[definition.index()].span);
        Root { binding, span: name.or(otherwise).unwrap_or(Span::new(ModuleId::ENTRY, TextRange::default())) }
    };
    let mut fatal = file_faults(linked);
    if let Some(running) = &draft.running {
        fatal.extend(running.faults(linked, &[root(None, draft.main, None)], cancel)?);
    }

    // The reference never looks at what `main` does not use, so that takes a second unit.
    let running = draft.running.iter().flat_map(Unit::top_level);
    let checked: FxHashSet<_> = running.map(|(_, binding)| binding.name).collect();
    let is_unchecked =
        |index| Some(index) != linked.main() && !checked.contains(&linked.bindings[index].name);
    let own = linked
        .own()
        .any(is_unchecked)
        .then(|| Unit::new(Named::keeping(linked, draft.used_bindings.clone()), linked));
    let mut unused = Vec::new();
    if let Some(own) = &own {
        let roots = own.top_level().filter(|(_, binding)| {
            binding.span.is_some_and(|span| span.module == ModuleId::ENTRY)
                && !checked.contains(&binding.name)
        });
        let roots: Vec<_> =
            roots.map(|(index, binding)| root(Some(index), binding.definition, binding.span)).collect();
        unused = own.faults(linked, &roots, cancel)?;
        // Which of an import's bindings survive depends on the program that uses it.
        unused.retain(
            |fault| !matches!(fault, Fault::Unbound(Stage::Lower, _, span) if span.module != ModuleId::ENTRY),
        );
        if draft.running.is_none() {
            fatal.append(&mut unused);
        }
    }

    let verdict = fatal.iter().map(Fault::stage).min().map_or(Verdict::Ok, Stage::verdict);
    let explainer = Explainer::new(linked, &draft.definitions);
    Ok(Checked { verdict, diagnostics: explainer.diagnostics(&fatal, &unused) })
}

/// Whether every module loads, parses and expands, and the imports fit together.
pub fn files_are_clean(linked: &Linked) -> bool {
    file_faults(linked).is_empty()
}

fn file_faults(linked: &Linked) -> Vec<Fault> {
    let mut faults = linked.faults.clone();
    for (id, module) in linked.modules.iter() {
        let span = |range| Span::new(id, range);
        for (name, range) in module.scanned_imports() {
            faults.extend(linked.modules.unloaded(name).map(|why| Fault::Unloaded(why.clone(), span(range))));
        }
        for error in module.parse().errors() {
            let stage = if error.code == Code::Limit { Stage::ReadingLimit } else { Stage::Parse };
            faults.push(Fault::Syntax(stage, error.to_diagnostic(id)));
        }
        let surface = module.surface();
        faults.extend(
            surface.misshapen.iter().map(|list| Fault::Misshapen(list.message.clone(), span(list.range))),
        );
        faults.extend(surface.too_large.then(|| Fault::Limit(Limit::File, span(TextRange::default()))));
    }
    faults
}

fn type_faults(
    inlined: &Inlined,
    roots: &[(Root, TermId)],
    cancel: &Cancel,
) -> Result<Vec<Fault>, Cancelled> {
    let mut checker = Checker::new(inlined, roots.iter().map(|&(_, term)| term), cancel);
    let mut faults = Vec::new();
    for &(root, term) in roots {
        let outcome =
            if root.binding.is_some() { checker.check_definition(term) } else { checker.check_main(term) };
        match outcome {
            Ok(()) => {}
            Err(Rejection::Mismatch(mismatch, blame)) => {
                faults.push(Fault::Type(mismatch, blame.unwrap_or(root.span)))
            }
            Err(Rejection::TooMuchWork) => {
                faults.push(Fault::Limit(Limit::TypeWork, root.span));
                break;
            }
            Err(Rejection::Cancelled) => return Err(Cancelled),
        }
    }
    Ok(faults)
}
