//! Gathers the faults of an entry file, and from them the compiler's verdict.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use telomare_base::{Cancel, Cancelled, Code, ModuleId, Span, TextRange, Verdict};
use telomare_term::indexed::TermId;
use telomare_term::{Definition, DefinitionId};

use crate::fault::{Fault, Limit, Stage};
use crate::index::{Indexing, index};
use crate::inline::{Inlined, Inliner, Resolution};
use crate::link::Linked;
use crate::named::{Named, NamedId};
use crate::typecheck::{Checker, Rejection};
use crate::{Checked, Draft};

pub fn check(draft: &Draft, cancel: &Cancel) -> Result<Checked, Cancelled> {
    let (linked, definitions) = (&draft.linked, &draft.definitions[..]);
    let (mut fatal, mut unused) = (file_faults(linked), Vec::new());
    if linked.modules.later_dialect().is_some() {
        fatal.retain(|fault| fault.stage() <= Stage::Parse);
        return Ok(Checked { verdict: Verdict::Unknown, fatal, unused, term: None });
    }
    let files_are_clean = fatal.is_empty();
    if let Some(running) = &draft.running {
        let main =
            Root { term: running.named.root(), is_main: true, span: name_span(definitions, draft.main) };
        fatal.extend(running.faults(linked, &[main], cancel)?);
    }

    // The compiler never looks at what `main` does not use, so that takes a second unit.
    let checked_names: FxHashSet<_> =
        draft.checked_bindings().map(|index| linked.bindings[index].name).collect();
    let has_unchecked = linked.own().any(|index| !checked_names.contains(&linked.bindings[index].name));
    let own =
        has_unchecked.then(|| Selection::new(Named::keeping(linked, draft.used_bindings.clone()), linked));
    if let Some(own) = &own {
        let unchecked = own.named.bindings[own.named.top_level.clone()].iter().filter(|binding| {
            binding.span.is_some_and(|span| span.module == ModuleId::ENTRY)
                && !checked_names.contains(&binding.name)
        });
        let roots = unchecked.map(|binding| Root {
            term: binding.value,
            is_main: false,
            span: name_span(definitions, binding.definition),
        });
        unused = own.faults(linked, &Vec::from_iter(roots), cancel)?;
        // Which of an import's bindings survive depends on the program that uses it.
        unused.retain(
            |fault| !matches!(fault, Fault::Unbound(Stage::Lower, _, span) if span.module != ModuleId::ENTRY),
        );
    }

    if draft.running.is_none() {
        fatal.append(&mut unused);
    }
    cancel.check()?;
    let verdict = fatal.iter().map(Fault::stage).min().map_or(Verdict::Ok, Stage::verdict);
    let widest = own.as_ref().or(draft.running.as_ref()).filter(|_| files_are_clean);
    Ok(Checked { verdict, fatal, unused, term: widest.map(|unit| unit.indexing.clone()) })
}

/// The faults of loading, parsing, expanding and importing.
pub fn file_faults(linked: &Linked) -> Vec<Fault> {
    let mut faults = linked.faults.clone();
    faults.extend(linked.modules.later_dialect().map(Fault::LaterDialect));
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

/// A choice of top-level bindings, lowered.
#[derive(Debug)]
pub struct Selection {
    pub named: Named,
    pub indexing: Arc<Indexing>,
}

/// A term to check the types of.
#[derive(Clone, Copy)]
struct Root {
    term: NamedId,
    is_main: bool,
    /// Where a fault with no place of its own goes.
    span: Span,
}

impl Selection {
    pub fn new(named: Named, linked: &Linked) -> Self {
        Self { indexing: Arc::new(index(&named, &linked.names)), named }
    }

    /// Finds the faults of names in the whole unit, and those of types in the roots.
    fn faults(&self, linked: &Linked, roots: &[Root], cancel: &Cancel) -> Result<Vec<Fault>, Cancelled> {
        cancel.check()?;
        let resolution = Resolution::new(&self.named, &linked.names);
        let mut faults = [&self.named.faults[..], &resolution.faults, &self.indexing.faults].concat();
        if faults.iter().any(|fault| matches!(fault, Fault::Limit(..))) {
            return Ok(faults);
        }
        let mut inliner = Inliner::new(&self.named, &linked.names, &resolution);
        let mut terms = Vec::new();
        for &root in roots {
            cancel.check()?;
            let term = inliner.term(root.term);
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

fn type_faults(
    inlined: &Inlined,
    roots: &[(Root, TermId)],
    cancel: &Cancel,
) -> Result<Vec<Fault>, Cancelled> {
    let mut checker = Checker::new(inlined, roots.iter().map(|&(_, term)| term), cancel);
    let mut faults = Vec::new();
    for &(root, term) in roots {
        match if root.is_main { checker.check_main(term) } else { checker.check_definition(term) } {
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

fn name_span(definitions: &[Definition], definition: Option<DefinitionId>) -> Span {
    definition.map_or(Span::new(ModuleId::ENTRY, TextRange::default()), |definition| {
        definitions[definition.index()].span
    })
}
