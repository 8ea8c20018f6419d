//! Renames, shown by the files that they give.

use expect_test::{Expect, expect};
use telomare_base::Edit;
use telomare_ide::navigation::{FileEdit, prepare_rename, rename};

use crate::{Fixture, fixture};

fn check(marked: &str, new_name: &str, expected: Expect) {
    let Fixture { modules, offset, workspace } = fixture(marked);
    let show = |FileEdit { module, edits }| {
        format!("== {}\n{}\n", module.name(), Edit::apply_all(&edits, module.text()))
    };
    expected.assert_eq(&match rename(&modules, offset, new_name, &workspace) {
        Ok(files) => files.into_iter().map(show).collect(),
        Err(refusal) => refusal.to_string(),
    });
}

#[test]
fn across_files_and_qualifiers() {
    let files = "import qualified L as Q\na = Q.‸a\n== M\nimport L\nb = a\n== L\na = 1";
    check(
        files,
        "one",
        expect![[r#"
        == L
        one = 1
        == M
        import L
        b = one
        == Main
        import qualified L as Q
        a = Q.one
    "#]],
    );
    let Fixture { modules, offset, workspace } = fixture(files);
    assert_eq!(&modules.entry().text()[prepare_rename(&modules, offset, &workspace).unwrap()], "a");
}

#[test]
fn lines_move_with_the_name() {
    let text = "\
‸walk = \\x -> let a = f x
                       1
                 -- The rest.
                 b = g (h x
                       )
             in a
other = walk 1
             2";
    check(
        text,
        "w",
        expect![[r#"
        == Main
        w = \x -> let a = f x
                            1
                      -- The rest.
                      b = g (h x
                            )
                  in a
        other = w 1
                  2
    "#]],
    );
    check(
        text,
        "walkAround",
        expect![[r#"
        == Main
        walkAround = \x -> let a = f x
                                     1
                               -- The rest.
                               b = g (h x
                                     )
                           in a
        other = walkAround 1
                           2
    "#]],
    );
    check(
        "f = (\\‸accumulator -> g x\n                  )",
        "a",
        expect![[r#"
        == Main
        f = (\a -> g x
                   )
    "#]],
    );
}

#[test]
fn in_a_half_typed_file() {
    check(
        "‸a = 1\nb = (a,\nc = a",
        "one",
        expect![[r#"
        == Main
        one = 1
        b = (one,
        c = one
    "#]],
    );
}

#[test]
fn refuses_a_clash() {
    check("‸a = 1\nb = 2", "b", expect!["`b` is already bound at line 2 of Main"]);
    check("f = \\‸a b -> 0", "b", expect!["`b` is already bound at line 1 of Main"]);
    check("import L\nb = 2\n== L\n‸a = 1", "b", expect!["`b` is already bound at line 2 of Main"]);
}

#[test]
fn refuses_a_capture() {
    check("‸a = 1\nf = \\b -> a", "b", expect!["the `a` at line 2 of Main would no longer mean the same"]);
    check("b = 1\nf = \\‸a -> b", "b", expect!["the `b` at line 2 of Main would no longer mean the same"]);
    check(
        "import L\n‸a = 1\n== L\nb = left 0",
        "left",
        expect!["the `left` at line 1 of L would no longer mean the same"],
    );
    check(
        "f = \\p -> case p of (‸a, z) -> z",
        "p",
        expect!["a `case` pattern would capture a name in the expression that it matches"],
    );
    check(
        "import L\n‸size = 1\n== M\nimport L\nsize = 2\n== L\na = size",
        "width",
        expect!["the `size` at line 1 of L would no longer mean the same"],
    );
}

#[test]
fn refuses_to_change_what_the_compiler_calls() {
    check(
        "‸and = 1\nf = case 0 of _ -> 0",
        "both",
        expect![
            "the `and` that the compiler calls for the pattern or type at line 2 of Main would no longer mean the same"
        ],
    );
    check(
        "f = \\‸a (b, c) -> 0",
        "abort",
        expect![
            "the `abort` that the compiler calls for the pattern or type at line 1 of Main would no longer mean the same"
        ],
    );
    check(
        "[‸T, make] = \\h -> [0]",
        "t",
        expect!["a capital first name makes a list definition a type, so its case must stay"],
    );
    check(
        "[T] = \\‸h -> []",
        "dEqual",
        expect![
            "the `dEqual` that the compiler calls for the pattern or type at line 1 of Main would no longer mean the same"
        ],
    );
    check("‸main = 0", "start", expect!["a program starts at `main`, so it must keep that name"]);
}

#[test]
fn mends_a_hidden_definition_and_a_capturing_pattern() {
    check(
        "import L\n‸a = 1\nb = a\n== L\na = 2",
        "mine",
        expect![[r#"
        == Main
        import L
        mine = 1
        b = a
    "#]],
    );
    check(
        "f = \\p -> case p of (‸p, z) -> p",
        "a",
        expect![[r#"
        == Main
        f = \p -> case p of (a, z) -> a
    "#]],
    );
}

#[test]
fn refuses_what_it_cannot_write() {
    check(
        "‸a = 1",
        "then",
        expect![
            "`then` is not a name: a name is a letter and then letters, digits, `_` or `.`, and no keyword"
        ],
    );
    check("a = ‸left", "b", expect!["only a name that a definition or a pattern binds can be renamed"]);
    check(
        "import Prelude\na = ‸foldr",
        "b",
        expect!["`foldr` is defined in the embedded prelude, which cannot be edited"],
    );
    check(
        "‸foldr = 0\nimport Prelude",
        "b",
        expect!["the embedded prelude uses this `foldr`, and cannot be edited"],
    );
}
