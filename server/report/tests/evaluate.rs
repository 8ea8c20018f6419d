//! Evaluating a selection.

use expect_test::{Expect, expect};
use telomare_base::{Cancel, TextSize};
use telomare_lower::Modules;
use telomare_machine::RunLimits;
use telomare_report::{Evaluation, Evaluator, Failure, readings};

const FILE: &str = "import Prelude\ndouble = \\n -> dPlus n n\nmain = \\input -> (\"hi\", 0)\n";

/// Evaluates a text as if it stood where `place` does in the file.
fn evaluate(file: &str, place: &str, text: &str) -> Result<Evaluation, Failure> {
    let modules = &Modules::from_sources(&[("my-app", file)]);
    let start = file.find(place).map(|offset| TextSize::new(offset as u32));
    Evaluator { modules, limits: RunLimits::BRIEF, cancel: &Cancel::default() }
        .evaluate(text, start, None)
        .unwrap()
}

fn check(file: &str, selections: &[&str], expected: Expect) {
    let shown = |text: &&str| match evaluate(file, "rt Prelude", text).map(|it| it.value) {
        Ok(None) => "a function\n".to_owned(),
        Ok(Some(value)) => {
            Vec::from_iter(readings(&value).into_iter().map(|it| it.source)).join(" or ") + "\n"
        }
        Err(failure) => format!("failed: {failure}\n"),
    };
    expected.assert_eq(&selections.iter().map(shown).collect::<String>());
}

#[test]
fn a_value_has_each_reading_that_fits() {
    check(
        FILE,
        &[
            "double 4",
            r#"listPlus "a`" "\n""#,
            "map double [4, 5]",
            "[40, 50]",
            r#"("hi", (3, "ho"))"#,
            "[]",
            "double",
        ],
        expect![[r#"
            8 or [7]
            "a\96\&\n" or [97, 96, 10] or (97, (96, 11))
            [8, 10] or (8, 11)
            [40, 50] or "(2" or (40, 51)
            ["hi", 3, 104, 111] or [[104, 105], 3, 104, 111] or ("hi", (3, "ho"))
            0 or [] or ""
            a function
        "#]],
    );
}

#[test]
fn every_reading_is_source_for_the_same_value() {
    let odd = [
        r#""a\"\\`\n""#,
        r#"[("hi", 2), (0, "é😀"), [[[[[[["ab", 1]]]]]]]]"#,
        r#"("ab", ("cd", 0))"#,
        "(97, (98, 9))",
    ];
    let trees = ["0", "1", "(0, 1)", "((1, 1), 0)", "((0, 2), (3, (0, 1)))"];
    for source in odd.into_iter().chain(trees) {
        let value = |text: &str| evaluate("", "none", text).unwrap().value.unwrap();
        for reading in readings(&value(source)) {
            assert_eq!(value(&reading.source), value(source), "{reading:?}");
        }
    }
}

#[test]
fn the_files_main_and_the_qualified_prelude_are_in_scope() {
    check(
        FILE,
        &["left (main 0)", "Prelude.succ 1"],
        expect![[r#"
        "hi" or [104, 105] or (104, 106)
        2 or [1]
    "#]],
    );
}

#[test]
fn a_top_level_value_is_charged_for_its_own_work() {
    let work = r"$200 (\l -> (1, l)) 0";
    let file =
        format!("table = {work}\n[first, second] = (\\x -> [x, x]) ({work})\nlook = \\n -> left table\n");
    let figures = |text: &str| evaluate(&file, "none", text).unwrap().figures;
    let (direct, named) = (figures(work), figures("table"));
    assert!(direct.steps > 4_000 && direct.cells > 800);
    assert_eq!((named.steps - direct.steps, named.cells), (3, direct.cells));
    for text in ["first", "look 0"] {
        assert!(figures(text).steps > direct.steps && figures(text).cells >= direct.cells, "{text}");
    }
    // The table is still held while the second list is built.
    assert!(figures(&format!("(table, {work})")).cells > direct.cells + 800);
    assert_eq!(figures("1").steps, 3);
}

#[test]
fn a_selection_that_needs_a_local_says_so_even_if_a_top_level_name_is_spelt_alike() {
    let file = "n = 1\nf = \\n -> let twice = (n, n) in (twice, 0)\n";
    let failure = |place, text| evaluate(file, place, text).unwrap_err().to_string();
    expect!["It needs `n`, a parameter of `f`, but only top-level names have a value here."]
        .assert_eq(&failure("(n, n)", "(n, n)"));
    expect!["It needs `twice`, a local of `f`, but only top-level names have a value here."]
        .assert_eq(&failure("(twice, 0)", "(twice, 0)"));
    assert!(evaluate(file, "(n, n)", r"(\n -> n) 2").is_ok());
}

#[test]
fn later_lines_keep_their_columns() {
    check(
        FILE,
        &["let a = 1\n        b = 2\n    in dPlus a b", "a = 2\n    main = double a\n    b = 0"],
        expect![[r#"
            3 or [2]
            4 or [3]
        "#]],
    );
}

#[test]
fn a_broken_file_still_has_the_prelude() {
    check(
        "main = (",
        &["dTimes 2 3"],
        expect![[r#"
            6 or [5]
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
