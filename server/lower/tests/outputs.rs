//! What lowering hands to the analyses.

use std::collections::HashMap;

use expect_test::{Expect, expect};
use telomare_base::{Cancel, Cancelled};
use telomare_lower::{Draft, Module, Modules};
use telomare_term::core::Node;
use telomare_term::indexed::Term;

const PROGRAM: &str = r#"import Prelude
[Box, box, unbox, twice] = \h -> let k = 2 in [\x -> (h, x), Box, \b -> let n = unbox b in dTimes k n]
spare = listLength "abc"
main = \input -> let digit : (\c -> assert (not ($57 left c)) "a digit") = left (left input)
                 in case input of
                      0 -> ("digit?", 1)
                      (_, state) -> ([twice (box digit), {id, \r n -> r (left n), id} 2], state)
"#;

fn lowered(sources: &[(&str, &str)]) -> Draft {
    Draft::new(&Modules::from_sources(sources), &Cancel::default()).unwrap()
}

/// Shows each definition, and whether it is used, runs, and has a sound term in the whole file.
fn check_definitions(sources: &[(&str, &str)], expected: Expect) {
    let lowered = lowered(sources);
    let indexed = lowered.indexed();
    let line = |(index, definition): (usize, &telomare_term::Definition)| {
        let is_this = |id: &telomare_term::DefinitionId| id.index() == index;
        let runs = lowered.program.iter().any(|program| program.source.functions.iter().any(is_this));
        let is_indexed = indexed.terms.iter().any(|term| {
            matches!(term, Term::Let { definition: Some(id), value, .. } if is_this(id) && indexed[*value] != Term::Error)
        });
        let facts = [
            (lowered.used[index], " used"),
            (runs, " runs"),
            (is_indexed, " indexed"),
            (lowered.main.iter().any(is_this), " MAIN"),
        ];
        format!(
            "{}:{}\n",
            definition.name,
            String::from_iter(facts.iter().filter(|fact| fact.0).map(|fact| fact.1))
        )
    };
    expected.assert_eq(&String::from_iter(lowered.definitions.iter().enumerate().map(line)));
}

#[test]
fn definitions_have_unique_dotted_names() {
    let main = "import Lib\nspare = \\x -> (let y = x in y, let y = two in y)\n[a, b] = [0, let c = 1 in c]\nmain = \\i -> let idle = 0 in (one, b)\n";
    let library = "one = let unit = 1 in unit\ntwo = 2\nidle = 3\n";
    check_definitions(
        &[("Main", main), ("Lib", library)],
        expect![[r#"
        spare: used indexed
        spare.y: used indexed
        spare.y#2: used indexed
        a: used indexed
        b: used runs indexed
        b.c: used runs indexed
        main: used runs indexed MAIN
        main.idle: used
        one: used runs indexed
        one.unit: used runs indexed
        two: used indexed
        idle: indexed
    "#]],
    );
}

#[test]
fn faults_leave_other_definitions_their_terms() {
    check_definitions(
        &[("Main", "a = b\nb = a\nc = lost\nd = )\nfine = \\x -> x\nmain = \\i -> a\n")],
        expect![[r#"
            a: used
            b: used
            c: used
            d: used
            fine: used indexed
            main: used indexed MAIN
        "#]],
    );
}

#[test]
fn comments_and_unused_definitions_leave_the_core_alone() {
    let core = |source: &str| lowered(&[("Main", source)]).program.unwrap().core;
    let edited =
        PROGRAM.replace("spare = listLength", "-- A note.\nother = let n = 1 in n\nspare = map succ");
    assert_eq!(core(PROGRAM), core(&edited));
    assert_ne!(core(PROGRAM), core(&PROGRAM.replace("k = 2", "k = 3")));
}

#[test]
fn no_index_in_the_whole_file_is_below_the_running_one() {
    let lowered = lowered(&[("Main", PROGRAM)]);
    let (indexed, program) = (lowered.indexed(), lowered.program.unwrap());
    let mut highest = HashMap::new();
    for (term, span) in indexed.terms.iter().zip(&indexed.spans) {
        if let &Term::Var(index) = term {
            highest.entry(span).and_modify(|high: &mut u32| *high = index.max(*high)).or_insert(index);
        }
    }
    let mut raised = 0;
    for (node, span) in program.core.nodes.iter().zip(&program.source.spans) {
        // The encodings of triples, sites and numerals have variables of their own, up to 4.
        if let &Node::Var(index @ 5..) = node {
            assert!(highest[span] >= index);
            raised += usize::from(highest[span] > index);
        }
    }
    assert!(raised > 20);
}

#[test]
fn sites_know_their_owners() {
    let lowered = lowered(&[(
        "Main",
        "f = {left, \\r n -> r (left n), left}\nmain = \\i -> let a = f i in (a, {left, \\r n -> 0, left} i)\n",
    )]);
    let sites = lowered.program.unwrap().source.sites;
    let shown = sites
        .iter()
        .map(|site| (&*lowered.definitions[site.owner.unwrap().index()].name, site.mention.is_some()));
    assert_eq!(Vec::from_iter(shown), [("main", false), ("main.a", true)]);
}

#[test]
fn a_cancelled_run_gives_nothing() {
    let (modules, cancel) =
        (Modules::load(Module::embedded_prelude(), |_, _| unreachable!()), Cancel::default());
    cancel.cancel();
    assert_eq!(Draft::new(&modules, &cancel).err(), Some(Cancelled));
}
