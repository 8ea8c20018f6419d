//! `eval` and `test`.

use expect_test::expect;
use serde_json::json;

use crate::{BAR, call, call_with, folder, in_project, on};

#[test]
fn eval_gives_the_tree_as_json_and_fails_without_a_value() {
    let project = folder(&[("app.tel", BAR), ("broken.tel", "a = (")]);
    let answer = call_with(&project, &["eval", "app.tel", "bar 2", "--json"], "");
    assert_eq!((answer.code, &answer.json()["value"]), (0, &json!([61, 62])));
    assert_eq!(answer.json()["readings"][1], json!({"form": "text", "source": "\"==\""}));

    let failed = call(&project, "eval app.tel baz --json", "");
    assert_eq!(
        (failed.code, &failed.json()["error"]),
        (1, &json!("Unknown name `baz`. Did you mean `bar`?"))
    );
    let broken = call(&project, "eval broken.tel 1", "");
    assert!(broken.code == 1 && broken.stderr.contains("error[syntax]"));
}

#[test]
fn eval_takes_the_compilers_caps_where_they_suffice_and_says_whose_it_took() {
    let project = folder(&[("app.tel", "import Prelude\n"), ("safe.tel", "-- @caps safe\nimport Prelude\n")]);
    let last_line = |file, expression, flags: &[&str]| {
        let finished = call_with(&project, &[&["eval", file, expression], flags].concat(), "");
        format!("{}\n", (finished.stdout + &finished.stderr).lines().last().unwrap())
    };
    let lines = [
        last_line("app.tel", "dPlus 2 3", &[]),
        last_line("safe.tel", "dPlus 2 3", &[]),
        last_line("app.tel", "dPlus 2 3", &["--caps", "none"]),
        last_line("app.tel", "dMinus 1 70000", &[]),
        last_line("app.tel", "dMinus 1 70000", &["--caps", "compiler"]),
    ];
    expect![[r#"
        874 steps, a peak of 73 cells, with the compiler's caps
        852 steps, a peak of 70 cells, with safe caps
        764 steps, a peak of 65 cells, with no caps
        11,060,373 steps, a peak of 630,038 cells, with safe caps
        error: `dMinus` does not stop within the compiler's budget of 65,536 levels, so the program does not compile. Pass it a smaller argument, or tighten the refinements on the input behind it.
    "#]].assert_eq(&lines.concat());
}

#[test]
fn test_shows_each_way_for_an_example_to_fail() {
    let source = r#"import Prelude
-- >>> map succ [96, 97]
-- [97, 99]
-- >>> map succ [96, 97]
-- "ac"
-- >>> dDiv 1 0
-- 0
-- >>> succ
-- 1
-- >>> 1
-- One is the answer.
-- >>> 2

f = \x ->
  -- >>> succ x
  -- 1
  x
"#;
    let finished = on(source, "test app.tel", "");
    let messages: String =
        finished.stdout.split_inclusive('\n').filter(|line| line.contains("example")).collect();
    expect![[r#"
        error[example]: The example expects `[97, 99]`, but gives `[97, 98]`.
        error[example]: The example expects `"ac"`, but gives `"ab"`.
        error[example]: The example expects `0`, but gives `Aborted, user abort: Undefined`.
        error[example]: This gives a function, which cannot be compared. Apply it to arguments.
        error[example]: The example gives `1`, and this line is no value. Unknown name `One`.
        error[example]: This gives `2`, but no value is on the line below.
        error[example]: It needs `x`, a parameter of `f`, but only top-level names have a value here.
        7 examples: 0 passed, 7 failed
    "#]]
    .assert_eq(&messages);
    assert_eq!(finished.code, 1);
}

#[test]
fn an_example_holds_by_its_value_in_any_kind_of_comment() {
    let source = "import Prelude\r\n-- >>> [1, 2]\r\n-- (1,3)\r\n{- | >>> succ 1\r\n     dPlus 1 1 -}\r\n\
                  -->>> abort \"no\"\r\n-- Aborted, user abort: no\r\n-- >>>>>>>>\r\na = \">>> 1\"\r\n";
    let finished = on(source, "test .", "");
    assert_eq!((finished.code, &*finished.stdout), (0, "3 examples: 3 passed, 0 failed\n"));
}

#[test]
fn test_does_not_pass_for_want_of_examples_that_it_can_run() {
    assert_eq!(on(BAR, "test app.tel", "").code, 1);
    let project = folder(&[("a.tel", "-- >>> 1\n-- 1\n"), ("b.tel", "-- >>> 1\n-- 1\nb = (")]);
    let finished = call(&project, "test .", "");
    assert_eq!(finished.code, 1);
    assert!(finished.stdout.ends_with("1 example: 1 passed, 0 failed; 1 file could not be tested\n"));
}

#[test]
fn the_embedded_prelude_has_an_example_for_each_definition_and_all_hold() {
    let prelude = include_str!("../../server/lower/prelude/Prelude.tel");
    let definitions =
        prelude.lines().filter(|line| line.starts_with(|it: char| it.is_alphabetic() || it == '[')).count();
    let finished = in_project("test server/lower/prelude", "");
    assert_eq!(finished.stdout, format!("{definitions} examples: {definitions} passed, 0 failed\n"));
}
