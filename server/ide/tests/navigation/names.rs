//! What a name means, where it is bound and where it is used.

use expect_test::{Expect, expect};
use telomare_base::ModuleId;
use telomare_ide::navigation::{Occurrence, definitions, highlights, name_at, references};

use crate::{Fixture, fixture, heading, mark};

/// Each file that has an occurrence, with a binder marked `!`.
fn show(occurrences: &[Occurrence]) -> String {
    let files = occurrences.chunk_by(|a, b| a.module.location() == b.module.location()).map(|group| {
        let ranges = group.iter().map(|it| (it.range, if it.is_binder { "!" } else { "" }.into()));
        format!("{}: {}", group[0].module.name(), mark(group[0].module.text(), ranges).replace('\n', " ⏎ "))
    });
    files.collect::<Vec<_>>().join("\n")
}

fn check_definitions(marked: &str, expected: Expect) {
    let Fixture { modules, offset, workspace } = fixture(marked);
    expected.assert_eq(&show(&definitions(&modules, offset, &workspace)));
}

fn check_references(marked: &str, expected: Expect) {
    let Fixture { modules, offset, workspace } = fixture(marked);
    expected.assert_eq(&show(&references(&modules, offset, &workspace)));
}

fn check_highlights(marked: &str, expected: Expect) {
    let Fixture { modules, offset, .. } = fixture(marked);
    expected.assert_eq(&show(&highlights(&modules, offset)));
}

fn check_meaning(marked: &str, expected: Expect) {
    let Fixture { modules, offset, .. } = fixture(marked);
    let meaning = name_at(&modules, ModuleId::ENTRY, offset).unwrap().meaning;
    let documentation = meaning.documentation.as_deref().unwrap_or("-");
    expected.assert_eq(&format!("{:?} {}: {documentation}", meaning.kind, heading(&meaning)));
}

#[test]
fn meanings() {
    check_meaning("-- Adds.\nadd = \\a -> \\(b, c) -> 0\nx = add‸", expect!["Function add a (b, c): Adds."]);
    check_meaning("add = \\a b -> 0\n‸next = add 1", expect!["Function next b: -"]);
    check_meaning(
        "‸walk = \\f -> {\\l -> l, \\go rest sum -> 0, \\l -> 0}",
        expect!["Function walk f rest sum: -"],
    );
    check_meaning("[T, ‸make] = \\h -> [\\x -> (h, x)]", expect!["Function make x: -"]);
    check_meaning("‸a = b\nb = a", expect!["Value a: -"]);
    check_meaning("x = ‸pair", expect!["Function pair a b: The pair `(a, b)`."]);
}

#[test]
fn the_first_of_two_definitions_wins() {
    check_definitions("a = 1\na = 2\nb = ‸a", expect!["Main: «a!» = 1 ⏎ a = 2 ⏎ b = a"]);
    check_definitions(
        "b = let c = ‸a\n        a = 1\n        a = 2 in c",
        expect!["Main: b = let c = a ⏎         «a!» = 1 ⏎         a = 2 in c"],
    );
    check_definitions("import L\na = 1\nb = ‸a\n== L\na = 2", expect!["L: «a!» = 2"]);
    check_references(
        "‸a = 1\nimport L\n== L\na = 2\nb = a",
        expect![[r#"
        L: a = 2 ⏎ b = «a»
        Main: «a!» = 1 ⏎ import L"#]],
    );
}

#[test]
fn patterns() {
    check_definitions("f = \\a a -> ‸a", expect![[r#"Main: f = \a «a!» -> a"#]]);
    check_definitions("f = \\(a, a) a -> ‸a", expect![[r#"Main: f = \(«a!», a) a -> a"#]]);
    check_definitions("t = 1\nf = \\(t : ‸t) -> t", expect![[r#"Main: «t!» = 1 ⏎ f = \(t : t) -> t"#]]);
    check_highlights(
        "f = \\a -> case a of (‸a, b) -> a\n                    _ -> a",
        expect![[r#"Main: f = \a -> case a of («a!», b) -> «a» ⏎                     _ -> a"#]],
    );
}

#[test]
fn list_definitions_and_types() {
    check_references("[a, ‸b] = [1, 2]\nc = b", expect!["Main: [a, «b!»] = [1, 2] ⏎ c = «b»"]);
    check_references(
        "[T, get] = \\h -> [\\(x : ‸T) -> x]\ny : T = 0",
        expect![[r#"Main: [«T!», get] = \h -> [\(x : «T») -> x] ⏎ y : «T» = 0"#]],
    );
}

#[test]
fn imports() {
    check_definitions("import ‸L\n== L\na = 1", expect!["L: «!»a = 1"]);
    check_references(
        "import ‸L\n== M\nimport qualified L as Q\n== L\na = 1",
        expect![[r#"
        M: import qualified «L» as Q
        Main: import «L»"#]],
    );
    check_definitions(
        "import qualified M as Q\nb = Q.R.‸a\n== M\nimport qualified L as R\n== L\na = 1",
        expect!["L: «a!» = 1"],
    );
    check_definitions("import qualified L as Q\nb = ‸a\n== L\na = 1", expect![[""]]);
    check_definitions(
        "import L\nb = ‸a\n== L\nimport qualified Main as M\na = 1",
        expect!["L: import qualified Main as M ⏎ «a!» = 1"],
    );
}

#[test]
fn the_embedded_prelude() {
    let Fixture { modules, offset, .. } = fixture("import Prelude\nb = ‸foldr");
    let [found] = &definitions(&modules, offset, &[])[..] else { panic!() };
    assert!(found.module.is_embedded() && &found.module.text()[found.range] == "foldr");
}

#[test]
fn references_reach_every_importer() {
    check_references(
        "a = 0\nimport qualified L as Q\nb = Q.a a\n== M\nimport L\nc = \\a -> a\nd = a\n== L\n‸a = 1\ne = a",
        expect![[r#"
            L: «a!» = 1 ⏎ e = «a»
            M: import L ⏎ c = \a -> a ⏎ d = «a»
            Main: a = 0 ⏎ import qualified L as Q ⏎ b = «Q.a» a"#]],
    );
}

#[test]
fn a_name_that_only_importers_define() {
    check_definitions(
        "import L\nsize = 1\n== M\nimport qualified L as Q\nsize = 2\n== L\na = ‸size",
        expect![[r#"
            M: import qualified L as Q ⏎ «size!» = 2
            Main: import L ⏎ «size!» = 1"#]],
    );
}

#[test]
fn builtins_and_unbound_names_are_highlighted() {
    check_highlights(
        "a = ‸left (\\left -> left) left",
        expect![[r#"Main: a = «left» (\left -> left) «left»"#]],
    );
    check_highlights("a = ‸x y x", expect!["Main: a = «x» y «x»"]);
}

#[test]
fn a_half_typed_file() {
    check_references(
        "f = \\‸x -> let a = (x\n              b = if x then\ng = x",
        expect![[r#"Main: f = \«x!» -> let a = («x» ⏎               b = if «x» then ⏎ g = x"#]],
    );
}
