//! The results of the embedded Prelude, through the binary.

use std::fs::{self, File};
use std::process::Command;

use serde_json::Value;

#[test]
fn logic_and_functions() {
    check(&[
        ("[not 0, not 7]", "[1, 0]"),
        ("[and 0 0, and 0 7, and 7 0, and 7 7]", "[0, 0, 0, 1]"),
        ("[or 0 0, or 0 7, or 7 0, or 7 7]", "[0, 7, 1, 1]"),
        ("id [1, 2]", "[1, 2]"),
        ("flip pair 1 2", "(2, 1)"),
        ("con succ (pair 5) 1", "(5, 2)"),
        (r#"[assert 7 "no", assert 0 "no"]"#, r#"[0, (1, "no")]"#),
    ]);
}

#[test]
fn church_numerals() {
    check(&[
        ("d2c 3 (pair 7) 0", "[7, 7, 7]"),
        ("[c2d $0, c2d $4]", "[0, 4]"),
        ("c2d (plus $2 $3)", "5"),
        ("c2d (times $2 $3)", "6"),
        ("[c2d (pow $2 $3), c2d (pow $2 $0)]", "[8, 1]"),
        ("[c2d (minus $5 $2), c2d (minus $2 $5)]", "[3, 0]"),
        ("c2d (factorial 3)", "6"),
        (r"fakeRecur $9 id (\k n -> (n, k (left n))) id 2", "[2, 1]"),
        (r"fakeRecur $1 id (\k n -> (n, k (left n))) id 5", "(5, 4)"),
        ("truncate $2 (5, [1, 2])", "(1, 1)"),
    ]);
}

#[test]
fn numbers() {
    check(&[
        ("[succ 0, dPlus 2 3]", "[1, 5]"),
        ("[dMinus 5 2, dMinus 2 5]", "[3, 0]"),
        ("[dTimes 3 4, dTimes 3 0, dTimes 0 3]", "[12, 0, 0]"),
        ("[dPow 2 3, dPow 0 0, dPow 0 2]", "[8, 1, 0]"),
        ("[dEqual 0 0, dEqual 3 3]", "[1, 1]"),
        ("[dEqual 0 1, dEqual 3 2, dEqual 3 4]", "[0, 0, 0]"),
        ("[dDiv 7 2, dDiv 6 2, dDiv 1 2, dDiv 0 2]", "[3, 3, 0, 0]"),
        ("[dMod 7 4, dMod 6 2, dMod 1 2]", "[3, 0, 1]"),
        ("[min 2 5, min 5 2, max 2 5, max 5 2]", "[2, 2, 5, 5]"),
        ("[gcd 12 8, gcd 0 3, gcd 3 0, lcm 4 6]", "[4, 3, 3, 12]"),
        ("[dFactorial 0, dFactorial 4]", "[1, 24]"),
    ]);
}

#[test]
fn any_pair_counts_as_the_depth_of_its_left_side() {
    check(&[
        ("dEqual [1, 9] 2", "1"),
        ("dPlus (0, 9) (0, 9)", "((0, 9), 0)"),
        ("dTimes (0, 9) 2", "((0, 9), 0)"),
        ("[min (0, 8) (0, 9), max (0, 8) (0, 9)]", "[(0, 8), (0, 9)]"),
    ]);
}

#[test]
fn lists() {
    check(&[
        ("foldr pair 9 [1, 2]", "(1, (2, 9))"),
        ("foldl pair 9 [1, 2]", "((9, 1), 2)"),
        ("map succ [1, 2]", "[2, 3]"),
        ("filter left [3, 0, 1, 2]", "[3, 2]"),
        ("zipWith pair [1, 2, 3] [4, 5]", "[(1, 4), (2, 5)]"),
        (r#"[listLength [], listLength "abc"]"#, "[0, 3]"),
        ("[listEqual [] [], listEqual [1, 2] [1, 2]]", "[1, 1]"),
        ("[listEqual [1, 2] [1, 3], listEqual [1] [1, 0]]", "[0, 0]"),
        ("listPlus [1, 2] [3]", "[1, 2, 3]"),
        ("concat [[1], [], [2, 3]]", "[1, 2, 3]"),
        ("[drop $1 [1, 2], drop $3 [1, 2]]", "[[2], []]"),
        ("[take $1 [1, 2], take $3 [1, 2]]", "[[1], [1, 2]]"),
        ("[range 2 5, range 5 2]", "[[2, 3, 4], []]"),
        ("quicksort [3, 0, 2, 3, 1]", "[0, 1, 2, 3, 3]"),
        (r#"case (2, "b") of (1, _) -> 0 _ -> 7"#, "7"),
        (r#"case (2, "b") of (n, "b") -> n _ -> 7"#, "2"),
    ]);
}

#[test]
fn fractions() {
    let apply = |name| format!("toRational ({name} (fromRational 1 2) (fromRational 1 3))");
    check(&[
        ("Rational (fromRational 4 6)", "(2, 3)"),
        (&apply("rPlus"), "(5, 6)"),
        (&apply("rMinus"), "(1, 6)"),
        (&apply("rTimes"), "(1, 6)"),
        (&apply("rDiv"), "(3, 2)"),
    ]);
}

#[test]
fn failures_say_why() {
    for (expression, message) in [
        (r#"abort "stop""#, "stop"),
        ("dDiv 4 0", "Undefined"),
        ("fromRational 1 0", "Denominator cannot be zero"),
        ("toRational 1", "not Rational"),
    ] {
        let turns = run(&format!(r"main = \input -> ({expression}, 0)"), "");
        assert_eq!(turns[0]["output"], abort_text(message), "{expression}");
    }
}

#[test]
fn a_refinement_built_from_it_bounds_a_loop() {
    let program = r#"
short = \s -> assert (and (not ($99 left (left s))) (not (drop $2 s))) "too long"
main = \input -> let line : short = left input
                 in ([dPlus (dMinus 200 (left line)) (listLength line)], 1)"#;
    let turns = run(program, "cz\nabc\n");
    assert_eq!(turns[1]["output"], "g");
    assert_eq!(turns[2]["output"], abort_text("too long"));
}

/// Each expression must have the value of the literal beside it.
#[track_caller]
fn check(cases: &[(&str, &str)]) {
    for (expression, literal) in cases {
        assert_eq!(value_of(expression), value_of(literal), "{expression}");
    }
}

/// A turn's state comes back in the next turn's input, which `run --json` prints as data.
fn value_of(expression: &str) -> Value {
    let program = format!(r#"main = \input -> ("next", ({expression}, 1))"#);
    let value = run(&program, "line\n")[1]["input"][1][0].take();
    assert!(!value.is_null(), "{expression} has no value");
    value
}

fn run(program: &str, input: &str) -> Value {
    let folder = tempfile::tempdir().unwrap();
    let [source, lines] = ["program.tel", "input"].map(|name| folder.path().join(name));
    fs::write(&source, format!("import Prelude\n{program}\n")).unwrap();
    fs::write(&lines, input).unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_telomare-analyzer"))
        .args(["run", "--json"])
        .arg(source)
        .stdin(File::open(lines).unwrap())
        .output()
        .unwrap();
    let mut report: Value = serde_json::from_slice(&output.stdout).unwrap();
    report["turns"].take()
}

fn abort_text(message: &str) -> String {
    format!("runtime error:\nAborted, user abort: {message}")
}
