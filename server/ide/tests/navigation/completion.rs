//! Completion and signature help.

use expect_test::{Expect, expect};
use telomare_ide::navigation::{completions, signature_help};

use crate::{Fixture, fixture, heading};

/// The word to replace and the labels, with all the builtins as one.
fn check(marked: &str, expected: Expect) {
    let Fixture { modules, offset, .. } = fixture(marked);
    let found = completions(&modules, offset);
    let labels: Vec<&str> = found.items.iter().map(|item| item.label.as_str()).collect();
    let labels = labels.join(" ").replace("zero left right trace pair app", "BUILTINS");
    expected.assert_eq(format!("«{}» {labels}", &modules.entry().text()[found.range]).trim_end());
}

fn check_signature(call: &str, expected: Expect) {
    let Fixture { modules, offset, .. } = fixture(&format!("f = \\a b -> 0\ng = \\c -> 0\nx = {call}"));
    expected.assert_eq(&signature_help(&modules, offset).map_or("none".into(), |signature| {
        let active = signature.active.map_or("none", |active| &signature.function.parameters[active]);
        format!("{}, at {active}", heading(&signature.function))
    }));
}

#[test]
fn names_in_scope_nearest_first() {
    check(
        "import L\na = 1\nf = \\a b -> let c = \\d -> d\n            in ‸\ng = 2\n== L\nh = 1\ng = 1",
        expect!["«» c a b h g BUILTINS let if case"],
    );
    check("f = (\\a -> a) ‸", expect!["«» BUILTINS"]);
    check("f = case 0 of (a, b) -> 0\n              c -> x‸y", expect!["«xy» c BUILTINS let if case"]);
}

#[test]
fn qualified_names() {
    check(
        "import qualified L as Q\nf = Q.‸\n== L\nimport qualified M as R\na = 1\n== M\nb = 1",
        expect!["«Q.» Q.a Q.R.b BUILTINS let if case"],
    );
}

#[test]
fn keywords_that_fit() {
    check("f = \\a -> if a th‸", expect!["«th» a BUILTINS then"]);
    check("f = let a = 1\n    i‸", expect!["«i» BUILTINS in"]);
    check("f = 1\nim‸", expect!["«im» import"]);
    check("import qualified L ‸", expect!["«» as"]);
}

#[test]
fn nothing_where_no_name_is_used() {
    check("f = \\a‸ -> 0", expect!["«a»"]);
    check("f = 0 -- a‸", expect!["«»"]);
    check("f = \"a‸\"", expect!["«»"]);
    check("f = 1‸", expect!["«»"]);
}

#[test]
fn an_item_leads_to_its_binder() {
    let Fixture { modules, offset, .. } = fixture("import L\nf = ‸\n== L\n-- Doubles.\ntwice = \\n -> n");
    let meaning = completions(&modules, offset).items.remove(0).meaning.unwrap();
    assert_eq!(modules.text(meaning.binder.unwrap()), "twice");
    assert_eq!((heading(&meaning).as_str(), meaning.documentation.as_deref()), ("twice n", Some("Doubles.")));
}

#[test]
fn signatures() {
    check_signature("f‸", expect!["none"]);
    check_signature("f ‸", expect!["f a b, at a"]);
    check_signature("f 1‸", expect!["f a b, at a"]);
    check_signature("f g ‸", expect!["f a b, at b"]);
    check_signature("f 1 2 ‸", expect!["f a b, at none"]);
    check_signature("f 1 (g ‸", expect!["g c, at c"]);
    check_signature("f (g 1) ‸", expect!["f a b, at b"]);
    check_signature("f (1, ‸", expect!["f a b, at a"]);
    check_signature("f 1\n‸", expect!["none"]);
}
