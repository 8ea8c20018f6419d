//! Each fix is applied, and the result analysed.

use std::fmt::Write;

use expect_test::{Expect, expect};
use telomare_base::Cancel;
use telomare_report::{has_tried_fixes, tried_fixes};

use crate::{analyze, diagnostics, with_prelude};

/// The title and the resulting text of each fix for the first diagnostic.
pub fn fixed(source: &str) -> Vec<(String, String)> {
    let report = analyze(&[("test", source)]);
    let diagnostic = diagnostics(&report).next().expect("the source has a fault");
    assert!(has_tried_fixes(diagnostic.code), "{diagnostic:?}");
    let fixes = tried_fixes(&report.modules, diagnostic, &Cancel::default()).unwrap();
    fixes.into_iter().map(|fix| (fix.title.clone(), fix.apply(source))).collect()
}

/// Shows each fix's title, its text, and the diagnostics that are left.
pub fn check_bare(source: &str, expected: Expect) {
    let mut shown = String::new();
    for (title, text) in fixed(&format!("{}\n", source.trim())) {
        let report = analyze(&[("test", &text)]);
        let left: Vec<_> = diagnostics(&report).map(|it| it.code.name()).collect();
        write!(shown, "-- {title}: {:?} {left:?}\n{}", report.verdict, text.replace("import Prelude\n", ""))
            .unwrap();
    }
    expected.assert_eq(&shown);
}

pub fn check(source: &str, expected: Expect) {
    check_bare(&with_prelude(source), expected);
}

#[test]
fn a_predicate_is_wrapped() {
    check(
        r"
isSmall = \x -> not ($5 left x)
main = \input -> let n : isSmall = right input in ([dPlus 48 n], 0)",
        expect![[r#"
            -- Accept where the test holds, and reject elsewhere: Ok []
            isSmall = \x -> not ($5 left x)
            main = \input -> let n : (\rawN -> if isSmall rawN then 0 else (1, "invalid n")) = right input in ([dPlus 48 n], 0)
        "#]],
    );
    check(
        r"main = \input -> let n : (\x -> $5 left x) = right input in ([dPlus 48 n], 0)",
        expect![[r#"
        -- Reject with a message where the result is not 0: Ok []
        main = \input -> let n : (\rawN -> if (\x -> $5 left x) rawN then (1, "invalid n") else 0) = right input in ([dPlus 48 n], 0)
    "#]],
    );
}

#[test]
fn a_validator_loses_its_recursion_and_its_abort() {
    check(
        r#"
short = \s -> assert (and (not (dMinus (listLength s) 8)) (dEqual (left s) 33)) "e"
main = \input -> let line : short = left input in (map succ line, 0)"#,
        expect![[r#"
            -- Rewrite the validator so that sizing can read it: Ok []
            short = \s -> assert (and (not ($8 right s)) (if $32 left (left s) then (if $33 left (left s) then 0 else 1) else 0)) "e"
            main = \input -> let line : short = left input in (map succ line, 0)
        "#]],
    );
    check(
        r#"main = \input -> let n : (\x -> if $5 left x then abort "e" else 0) = right input in ([n], 0)"#,
        expect![[r#"
            -- Rewrite the validator so that sizing can read it: Ok []
            main = \input -> let n : (\x -> if $5 left x then (1, "e") else 0) = right input in ([n], 0)
        "#]],
    );
}
