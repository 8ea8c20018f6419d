//! Large values that are held on paths that never use them, and the fix that moves them.

use expect_test::{Expect, expect};
use telomare_base::{Cancel, Code, Diagnostic, Verdict};
use telomare_lower::Modules;
use telomare_report::{Analyzer, Report, Tier};

fn analyze(source: &str, tier: Tier) -> Report {
    Analyzer::default()
        .analyze(&Modules::from_sources(&[("test", source)]), tier, &Cancel::default())
        .unwrap()
}

fn hints(report: &Report) -> Vec<&Diagnostic> {
    report.diagnostics.iter().filter(|it| it.code == Code::Retained).collect()
}

/// Shows the first fix's title and the text that it makes, for the source as it is and with CRLF.
fn check(source: &str, expected: Expect) {
    let [plain, crlf] = ["\n", "\r\n"].map(|line_break| {
        let source = format!("import Prelude{source}\n").replace('\n', line_break);
        let report = analyze(&source, Tier::Thorough);
        let fix = &hints(&report)[0].fixes[0];
        let fixed = fix.apply(&source);
        assert_eq!(analyze(&fixed, Tier::Quick).verdict, Verdict::Ok);
        fixed.replace("import Prelude", &fix.title)
    });
    assert_eq!(crlf, plain.replace('\n', "\r\n"));
    expected.assert_eq(&plain);
}

fn check_none(source: &str) {
    let report = analyze(&format!("import Prelude\n{source}\n"), Tier::Thorough);
    assert_eq!((report.verdict, hints(&report)), (Verdict::Ok, Vec::new()));
}

#[test]
fn a_binding_moves_with_its_comments_and_its_layout() {
    check(
        r#"
main = \input ->
  let start = 1
      -- What to say at the end.
      farewell = concat [ "good"
                        , "bye"
                        ] -- in two parts
      state = if input then 0 else start
  in if input then pair farewell
                        state
              else ("hello and welcome", state)"#,
        expect![[r#"
                  Move `farewell` into the branch that uses it (saves 30% of the peak and 42% of the steps)
                  main = \input ->
                    let start = 1
                        state = if input then 0 else start
                    in if input then let -- What to say at the end.
                                         farewell = concat [ "good"
                                                           , "bye"
                                                           ] -- in two parts
                                     in pair farewell
                                             state
                                else ("hello and welcome", state)
              "#]],
    );
}

#[test]
fn the_hint_gives_the_size_and_needs_the_thorough_tier() {
    let source = r#"main = \input -> let bye = "goodbye" in if input then (bye, 0) else ("welcome", 1)"#;
    assert!(hints(&analyze(source, Tier::Quick)).is_empty());
    expect!["`bye`, of up to 1,505 cells, is built and held on paths that never use it. Moving it into the one branch that does saves 49% of the peak and 49% of the steps."].assert_eq(&hints(&analyze(source, Tier::Thorough))[0].message);
}

#[test]
fn a_let_that_is_left_empty_goes() {
    check(
        r#"
main = \input -> let farewell = "goodbye"
                 in if input
                    then pair farewell
                              0
                    else ("welcome", 1)"#,
        expect![[r#"
            Move `farewell` into the branch that uses it (saves 49% of the peak and 49% of the steps)
            main = \input -> if input
                             then let farewell = "goodbye"
                                  in pair farewell
                                          0
                             else ("welcome", 1)
        "#]],
    );
}

#[test]
fn a_binding_moves_to_the_innermost_arm_of_another_binding() {
    check(
        r#"
main = \input -> let reply = if input then (if left input then "again" else farewell) else "welcome"
                     farewell = "goodbye"
                 in (reply, 1)"#,
        expect![[r#"
            Move `farewell` into the branch that uses it (saves 49% of the peak and 48% of the steps)
            main = \input -> let reply = if input then (if left input then "again" else let farewell = "goodbye"
                                                                                        in farewell) else "welcome"
                             in (reply, 1)
        "#]],
    );
}

#[test]
fn a_library_is_judged_by_its_formulas() {
    check(
        r#"
answer = \n -> let padding = d2c n (pair 9) 0
               in if left n then d2c n (pair 8) 0 else padding"#,
        expect![[r#"
            Move `padding` into the branch that uses it (saves 37% of the cells and 43% of the steps of `answer`)
            answer = \n -> if left n then d2c n (pair 8) 0 else let padding = d2c n (pair 9) 0
                                                                in padding
        "#]],
    );
}

#[test]
fn no_move_crosses_a_lambda() {
    check_none(
        r#"main = \input -> let bye = "goodbye" in (\x -> if x then (bye, 0) else ("welcome", 1)) input"#,
    );
}

#[test]
fn no_move_takes_a_refinement_along() {
    check_none(
        r#"main = \input -> let bye : (\x -> 0) = "goodbye" in if input then (bye, 0) else ("welcome", 1)"#,
    );
}

#[test]
fn no_move_lets_a_name_be_captured() {
    check_none(
        r#"main = \input -> let mark = 1
                     bye = (mark, "goodbye")
                 in let mark = 2 in if input then (bye, mark) else ("welcome", 1)"#,
    );
}

#[test]
fn a_value_that_both_arms_use_stays() {
    check_none(r#"main = \input -> let bye = "goodbye" in if input then (bye, 0) else ("welcome", bye)"#);
}

#[test]
fn a_move_that_saves_little_is_not_offered() {
    check_none(r#"main = \input -> let bye = [9, 9] in if input then (bye, 0) else ("welcome", 1)"#);
}

#[test]
fn no_move_may_change_the_value_of_a_hash() {
    let program = |tag: &str| {
        format!(
            "main = \\input ->\n  let bye = \"{}\"\n  in if input then (bye, 0) else (\"{0}\", {tag})",
            "goodbye".repeat(9)
        )
    };
    assert_eq!(hints(&analyze(&program("input"), Tier::Thorough)).len(), 1);
    check_none(&program("# input"));
}

#[test]
fn a_top_level_value_becomes_a_function() {
    check(
        r#"
help = concat [ "type a "
              , "number"
              ]
main = \input -> if input then pair help
                                    0
                 else ("hello and welcome", 1)"#,
        expect![[r#"
            Make `help` a function (saves 43% of the peak and 33% of the steps)
            help = \unused -> concat [ "type a "
                                     , "number"
                                     ]
            main = \input -> if input then pair (help 0)
                                                 0
                             else ("hello and welcome", 1)
        "#]],
    );
}

#[test]
fn a_call_that_sets_a_large_cap_gets_its_own_copy() {
    let main =
        |call| format!("\nmain = \\input -> ($20 (\\n -> {call} 1) 0, if input then {call} 100 else 0)");
    let count =
        "\nloop = {\\n -> n, \\again n -> again (left n), \\n -> 0}\ncount = \\n -> loop\n                n";
    check(
        &(count.to_owned() + &main("count")),
        expect![[r#"
            Give this call its own copy of `count` (saves 75% of the peak and 82% of the steps)
            loop = {\n -> n, \again n -> again (left n), \n -> 0}
            count = \n -> loop
                            n

            count2 = \n -> loop
                             n
            main = \input -> ($20 (\n -> count 1) 0, if input then count2 100 else 0)
        "#]],
    );
    // The copy's closures must be a small part of the peak.
    let text = "\"a greeting that takes up most of the peak\"";
    check(
        &main("dPlus 0").replace("else 0", &format!("else {text}")),
        expect![[r#"
            Give this call its own copy of `dPlus` (saves 54% of the steps)
            import qualified Prelude as OwnPrelude
            main = \input -> ($20 (\n -> dPlus 0 1) 0, if input then OwnPrelude.dPlus 0 100 else "a greeting that takes up most of the peak")
        "#]],
    );
}
