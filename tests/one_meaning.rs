//! Navigation reads only syntax, and the analyses read lowered terms. Both must say the same of a name.

use std::path::Path;

use expect_test::expect;
use telomare_base::{ModuleId, Span};
use telomare_files::{Finder, source_files};
use telomare_ide::navigation::{Meaning, NameKind, name_at};
use telomare_lower::{Draft, Module, Modules};
use telomare_term::indexed::Term;
use telomare_term::{Arities, DefinitionId};

/// The programs of the corpus and of the lowering cases that lower without a fault.
fn drafts() -> Vec<Draft> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let folders = [root.join("corpus"), root.join("server/lower/tests/lowering/cases")];
    let paths = folders.iter().flat_map(|folder| source_files(folder));
    let modules = paths.map(|path| Finder::default().load_file(&path).unwrap());
    modules.map(|modules| draft(&modules)).filter(|draft| draft.program.is_some()).collect()
}

fn draft(modules: &Modules) -> Draft {
    Draft::new(modules, &Default::default()).unwrap()
}

/// What binds a variable of the lowered term.
#[derive(Clone, Copy)]
enum Lowered {
    Definition(DefinitionId),
    /// A lambda, a pattern or a builtin, with the source that it comes from.
    Other(Option<Span>),
}

#[test]
fn every_use_has_the_binder_that_lowering_gives_it() {
    let mut compared = 0;
    for draft in drafts() {
        let term = draft.indexed();
        let (mut binders, mut pending) = (Vec::new(), vec![(term.root(), 0, None)]);
        while let Some((id, depth, binder)) = pending.pop() {
            binders.truncate(depth);
            binders.extend(binder);
            let (depth, span) = (binders.len(), term.spans[id.index()]);
            match term[id] {
                Term::Lambda { body, .. } => pending.push((body, depth, Some(Lowered::Other(span)))),
                Term::Let { definition, value, body, .. } => {
                    let binder = definition.map_or(Lowered::Other(None), Lowered::Definition);
                    pending.extend([(body, depth, Some(binder)), (value, depth, None)]);
                }
                Term::Var(index) => {
                    let lowered = binders[depth - 1 - index as usize];
                    compared += span.map_or(0, |span| compare_binders(&draft, span, lowered));
                }
                ref other => pending.extend(other.children().map(|child| (child, depth, None))),
            }
        }
    }
    println!("{compared} uses");
    assert!(compared > 5_000, "{compared} uses");
}

/// Gives 1 if the variable is one that the source spells, and 0 for one that lowering made up.
fn compare_binders(draft: &Draft, variable: Span, lowered: Lowered) -> usize {
    let modules = &draft.linked.modules;
    let (module, start) = (&modules[variable.module], variable.range.start());
    if module.parse().scopes().use_at(start).is_none_or(|used| used.range != variable.range) {
        return 0;
    }
    // Lowering copies a `case`'s subject under the names that capture it, a quirk that has its own warning.
    let mut captors = module.parse().captures().into_iter().flat_map(|capture| capture.captors);
    if captors.any(|id| *module.parse().scopes().binder(id).name == *modules.text(variable)) {
        return 0;
    }
    let place = format!("`{}` at {:?} of {module:?}", modules.text(variable), module.position(start));
    let Meaning { binder: found, kind, .. } = name_at(modules, variable.module, start).expect(&place).meaning;
    match (lowered, found) {
        (Lowered::Definition(id), _) => {
            assert_eq!(Some(draft.definitions[id.index()].span), found, "{place}")
        }
        // Inside a user-defined type, its name is a copy of its validator that lowering makes up.
        (Lowered::Other(None), Some(_)) if kind == NameKind::Type => {}
        (Lowered::Other(lambda), Some(found)) => {
            assert!(draft.definitions.iter().all(|definition| definition.span != found), "{place}");
            assert!(lambda.is_none_or(|lambda| lambda.contains(found)), "{place}");
        }
        (Lowered::Other(lambda), None) => assert_eq!(lambda, None, "{place} is no builtin"),
    }
    1
}

/// The definitions on whose number of parameters the two differ.
fn arity_differences(draft: &Draft) -> Vec<String> {
    let arities = Arities::of(&draft.indexed(), draft.definitions.len());
    let own =
        (0..).map(DefinitionId).zip(&draft.definitions).filter(|(_, it)| it.span.module == ModuleId::ENTRY);
    let differing = own.filter_map(|(id, definition)| {
        let name = name_at(&draft.linked.modules, ModuleId::ENTRY, definition.span.range.start()).unwrap();
        let (spelt, lowered) = (name.meaning.parameters, arities.parameter_names(id));
        (spelt.len() != lowered.len()).then(|| {
            format!("{} {}: {spelt:?}, {lowered:?}", draft.linked.modules.entry().name(), definition.name)
        })
    });
    differing.collect()
}

#[test]
fn every_definition_has_one_arity() {
    let source = "inc = \\n -> (n, 0)\npick = if 1 then inc else inc\nmixed = if 1 then inc else 0\n";
    let mut drafts = drafts();
    drafts.push(draft(&Modules::from_sources(&[("Main", source)])));
    drafts.push(draft(&Modules::load(Module::embedded_prelude(), |_, _| unreachable!())));
    // Syntax cannot see that a function that is passed in gives back another, so it shows fewer there.
    expect![[r#"church_arith main.square: ["f"], ["f", "x"]"#]]
        .assert_eq(&drafts.iter().flat_map(arity_differences).collect::<Vec<_>>().join("\n"));
}
