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
            Move `padding` into the branch that uses it (saves 35% of the cells and 43% of the steps of `answer`)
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
