//! Evaluating a selection.

use expect_test::{Expect, expect};
use telomare_base::Cancel;
use telomare_lower::Modules;
use telomare_report::evaluate;

const FILE: &str = "import Prelude\ndouble = \\n -> dPlus n n\nmain = \\input -> (\"hi\", 0)\n";

fn check(file: &str, selections: &[&str], expected: Expect) {
    let modules = Modules::from_sources(&[("app", file)]);
    let shown = |text: &&str| match evaluate(&modules, text, 5, &Cancel::default()).unwrap() {
        Ok(evaluation) => format!("{}\n", evaluation.value),
        Err(failure) => format!("failed: {failure}\n"),
    };
    expected.assert_eq(&selections.iter().map(shown).collect::<String>());
}

#[test]
fn a_value_is_a_number_a_string_or_a_list() {
    check(
        FILE,
        &["double 4", r#"listPlus "a`" "\n""#, "map double [1, 2]", "double", "Prelude.succ 1"],
        expect![[r#"
        8
        "a\96\&\n"
        [2, 4]
        a function
        2
    "#]],
    );
}

#[test]
fn later_lines_keep_their_columns() {
    check(
        FILE,
        &["let a = 1\n        b = 2\n    in dPlus a b", "a = 2\n    main = double a\n    b = 0"],
        expect![[r#"
        3
        4
    "#]],
    );
}

#[test]
fn a_broken_file_still_has_the_prelude() {
    check(
        "main = (",
        &["dTimes 2 3"],
        expect![[r#"
        6
    "#]],
    );
}

#[test]
fn a_failure_is_a_sentence() {
    check(
        FILE,
        &["doubel 1", r#"abort "no""#, r"$9999 ($9999 (\x -> x)) 0", "(1,"],
        expect![[r#"
            failed: Unknown name `doubel`. Did you mean `double`?
            failed: Aborted, user abort: no
            failed: It took more than 100,000,000 steps.
            failed: Expected an expression after `,`.
        "#]],
    );
}
