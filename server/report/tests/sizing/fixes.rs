//! Each fix is applied, and the result analysed.

use std::fmt::Write;

use expect_test::{Expect, expect};
use telomare_base::{Cancel, Verdict};
use telomare_report::{has_tried_fixes, tried_fixes};

use crate::{analyze, diagnostics, with_prelude};

/// The title and the resulting text of each fix for the first diagnostic.
fn fixed(source: &str) -> Vec<(String, String)> {
    let report = analyze(&[("test", source)]);
    let diagnostic = diagnostics(&report).next().expect("the source has a fault");
    assert!(has_tried_fixes(diagnostic.code), "{diagnostic:?}");
    let fixes = tried_fixes(&report.modules, diagnostic, &Cancel::default()).unwrap();
    fixes.into_iter().map(|fix| (fix.title.clone(), fix.apply(source))).collect()
}

/// Shows each fix's title, its text, and the diagnostics that are left.
fn check_bare(source: &str, expected: Expect) {
    let mut shown = String::new();
    for (title, text) in fixed(&format!("{}\n", source.trim())) {
        let report = analyze(&[("test", &text)]);
        let left: Vec<_> = diagnostics(&report).map(|it| it.code.name()).collect();
        write!(shown, "-- {title}: {:?} {left:?}\n{}", report.verdict, text.replace("import Prelude\n", ""))
            .unwrap();
    }
    expected.assert_eq(&shown);
}

fn check(source: &str, expected: Expect) {
    check_bare(&with_prelude(source), expected);
}

#[test]
fn a_named_part_is_refined_where_it_is_bound() {
    check_bare(
        r#"
bar = {\n -> n, \recur n -> (left "=", recur (left n)), \n -> 0}
-- The comment stays with main.
main = \input -> let key = left (left
                                  input)
                 in (bar ($48 left key), 0)"#,
        expect![[r#"
            -- Add a refinement that limits `key` to at most 127: Ok []
            bar = {\n -> n, \recur n -> (left "=", recur (left n)), \n -> 0}
            boundedKey = \value -> if $127 left value then (1, "key is too large") else 0

            -- The comment stays with main.
            main = \input -> let key : boundedKey = left (left
                                                           input)
                             in (bar ($48 left key), 0)
        "#]],
    );
}

#[test]
fn an_unnamed_part_is_refined_through_the_input() {
    check(
        r#"
main = \input -> if input
                 then (map succ (left input), 0)
                 else ("say something", 1)"#,
        expect![[r#"
            -- Add a refinement that limits the line to 80 characters: Ok []
            boundedInput = \value -> if $80 right (left value) then (1, "input is too long") else 0

            main = \rawInput -> let input : boundedInput = rawInput
                                in if input
                                   then (map succ (left input), 0)
                                   else ("say something", 1)
        "#]],
    );
}

#[test]
fn characters_are_bounded_up_to_the_known_length() {
    check(
        r#"
main = \input ->
  let line : (\s -> assert (not ($6 right s)) "too long") = left input
  in (if listEqual line "open" then "come in" else "go away", 0)"#,
        expect![[r#"
            -- Add a refinement that limits `line` to 6 characters, each at most 127: Ok []
            boundedInput = \value ->
              if $6 (\next rest -> if $127 left (left rest) then 1 else next (right rest)) (\rest -> rest) (left value)
              then (1, "input is too large")
              else 0

            main = \rawInput ->
              let input : boundedInput = rawInput
                  line : (\s -> assert (not ($6 right s)) "too long") = left input
              in (if listEqual line "open" then "come in" else "go away", 0)
        "#]],
    );
}

#[test]
fn one_fix_bounds_every_part_that_needs_it() {
    check(
        r"
main = \input -> let state = right input
                     score = left state
                     history = right state
                 in (map (dPlus 1) (left input), (dPlus 1 score, listLength history))",
        expect![[r#"
            -- Add a refinement that limits the line to 80 characters, each at most 127; `score` to at most 127; `history` to 80 elements: Ok ["state-refused"]
            boundedInput = \value ->
              if $80 (\next rest -> if $127 left (left rest) then 1 else next (right rest)) (\rest -> rest) (left value)
              then (1, "input is too large")
              else 0

            boundedScore = \value -> if $127 left value then (1, "score is too large") else 0

            boundedHistory = \value -> if $80 right value then (1, "history is too long") else 0

            main = \rawInput -> let input : boundedInput = rawInput
                                    state = right input
                                    score : boundedScore = left state
                                    history : boundedHistory = right state
                                in (map (dPlus 1) (left input), (dPlus 1 score, listLength history))
        "#]],
    );
}

#[test]
fn a_main_without_a_parameter_is_wrapped() {
    check(
        r"
play = \base input -> ([dPlus base (right input)], 0)
main = play 48",
        expect![[r#"
    -- Add a refinement that limits the state to at most 127: Ok []
    play = \base input -> ([dPlus base (right input)], 0)
    boundedInput = \value -> if $127 left (right value) then (1, "input is too large") else 0

    main = \raw -> let input : boundedInput = raw in uncheckedMain input

    uncheckedMain = play 48
"#]],
    );
}

#[test]
fn a_refinement_that_sizing_cannot_read_sets_the_limit() {
    check(
        r#"
main = \input -> let key = left (left input)
                 in ([dPlus 48
                       (let digit : (\x -> assert (not ($9 left x)) "e") = dMinus key 48 in digit)], 0)"#,
        expect![[r#"
            -- Add a refinement that limits `key` to at most 57: Ok []
            boundedKey = \value -> if $57 left value then (1, "key is too large") else 0

            main = \input -> let key : boundedKey = left (left input)
                             in ([dPlus 48
                                   (let digit : (\x -> assert (not ($9 left x)) "e") = dMinus key 48 in digit)], 0)
        "#]],
    );
}

#[test]
fn a_fix_that_leaves_another_fault_is_still_offered() {
    check(
        r"
up = {\n -> n, \recur n -> recur (succ n), \n -> 0}
main = \input -> let n = right input in ([dPlus 48 n], up 1)",
        expect![[r#"
            -- Add a refinement that limits `n` to at most 127: OverBudget ["over-budget"]
            up = {\n -> n, \recur n -> recur (succ n), \n -> 0}
            boundedN = \value -> if $127 left value then (1, "n is too large") else 0

            main = \input -> let n : boundedN = right input in ([dPlus 48 n], up 1)
        "#]],
    );
}

#[test]
fn an_imported_main_is_not_edited() {
    let source = r"main = \input -> ({\n -> n, \recur n -> recur (left n), \n -> 0} (right input), 0)";
    let imported = analyze(&[("test", "import Game\n"), ("Game", source)]);
    let diagnostic = diagnostics(&imported).next().unwrap();
    assert_eq!((imported.verdict, imported.modules.text(diagnostic.span)), (Verdict::UnboundedInput, "Game"));
    assert_eq!(tried_fixes(&imported.modules, diagnostic, &Cancel::default()), Ok(Vec::new()));
}

#[test]
fn line_breaks_tabs_and_a_byte_order_mark_are_kept() {
    let source = "\u{feff}import Prelude\r\nmain = \\input ->\r\n\tlet a = 1\r\n\t    b = 2\r\n\tin (map succ (left input), (a, b))\r\n";
    let report = analyze(&[("test", source)]);
    let diagnostic = diagnostics(&report).find(|it| has_tried_fixes(it.code)).unwrap();
    let text = tried_fixes(&report.modules, diagnostic, &Cancel::default()).unwrap()[0].apply(source);
    assert_eq!(analyze(&[("test", &text)]).verdict, Verdict::Ok);
    assert!(text.starts_with('\u{feff}') && !text.replace("\r\n", "").contains('\n'), "{text:?}");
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
