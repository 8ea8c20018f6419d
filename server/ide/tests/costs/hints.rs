use std::sync::Arc;

use expect_test::{Expect, expect};
use telomare_base::Cancel;
use telomare_ide::costs::{HintSettings, History, View};
use telomare_lower::Modules;
use telomare_report::{Analyzer, Tier};

use crate::{File, PROGRAM, report};

fn spliced(file: &File, settings: HintSettings) -> String {
    let mut text = file.text().to_owned();
    for hint in file.costs().hints(settings).iter().rev() {
        text.insert_str(hint.offset.into(), &format!(" ⟦{}⟧", hint.label));
    }
    text
}

fn check(file: &File, expected: Expect) {
    expected.assert_eq(&spliced(file, HintSettings { cheap: true, ..HintSettings::default() }));
}

#[test]
fn called_bounds_and_sites() {
    check(
        &File::new(&[PROGRAM]),
        expect![[r#"
            -- Counts `n` down.
            count = {\n -> n, \again n -> (again (left n), 0), \n -> 0} ⟦≤ +151 cells⟧ ⟦≤ 2,973 steps⟧ ⟦cap 21⟧
            small = \n -> if $20 left n then (1, "too large") else 0 ⟦≤ +1,810 cells⟧ ⟦≤ 2,357 steps⟧
            unused = \n -> count n ⟦(least caps)⟧ ⟦≤ +6·n + 50 cells⟧ ⟦≤ 135·n + 299 steps⟧ ⟦cap n + 1⟧
            main = \input -> ⟦≤ |line| + 123 cells⟧ ⟦≤ |line| + 1,417 steps⟧ ⟦cap 21⟧
              let n : small = left input ⟦≤ +1,812 cells⟧ ⟦≤ 2,379 steps⟧
                  total = count n ⟦≤ +154 cells⟧ ⟦≤ 2,985 steps⟧ ⟦cap 21⟧
              in (total, 0)
        "#]],
    );
}

#[test]
fn a_library_shows_formulas_or_why_it_has_none() {
    let library = r"import Prelude
double = \list -> listPlus list list
square = \n -> dTimes n n
forever = {\n -> n, \again n -> again (n, n), \n -> 0}
";
    check(
        &File::new(&[library]),
        expect![[r#"
            import Prelude
            double = \list -> listPlus list list ⟦(alone, least caps)⟧ ⟦≤ +7·length(list) + 56 cells⟧ ⟦≤ 182·length(list) + 491 steps⟧ ⟦cap length(list) + 1⟧
            square = \n -> dTimes n n ⟦(alone, least caps)⟧ ⟦≤ +2·n² + 10·n + 88 cells⟧ ⟦≤ 157·n² + 567·n + 435 steps⟧ ⟦cap n + 1⟧
            forever = {\n -> n, \again n -> again (n, n), \n -> 0} ⟦no bound: no argument of a recursion is seen to shrink⟧
        "#]],
    );
}

#[test]
fn a_module_shows_its_costs_in_the_program_that_imports_it() {
    let library = "import Prelude\ndouble = \\list -> map succ list\nspare = \\n -> (n, n)\n";
    let program =
        report(Tier::Quick, &[("app", "import Lib\nmain = \\input -> (double \"ab\", 0)"), ("Lib", library)]);
    let (own, module) = (report(Tier::Quick, &[("Lib", library)]), program.modules.find("Lib").unwrap());
    let current = Some(View::new(own.clone(), Some((program, module))));
    check(
        &File { modules: own.modules.clone(), current, history: History::default() },
        expect![[r#"
            import Prelude
            double = \list -> map succ list ⟦≤ +56 cells⟧ ⟦≤ 641 steps⟧ ⟦cap 3⟧
            spare = \n -> (n, n) ⟦(alone)⟧ ⟦≤ +3 cells⟧ ⟦≤ 20 steps⟧
        "#]],
    );
}

#[test]
fn unbounded_input_leaves_the_old_bounds() {
    check(
        &File::new(&[PROGRAM, &PROGRAM.replace(" : small", "")]),
        expect![[r#"
            -- Counts `n` down.
            count = {\n -> n, \again n -> (again (left n), 0), \n -> 0} ⟦old: ≤ +151 cells⟧ ⟦≤ 2,973 steps⟧ ⟦cap 21⟧
            small = \n -> if $20 left n then (1, "too large") else 0 ⟦old: ≤ +1,810 cells⟧ ⟦≤ 2,357 steps⟧
            unused = \n -> count n ⟦(least caps)⟧ ⟦≤ +6·n + 50 cells⟧ ⟦≤ 135·n + 299 steps⟧ ⟦cap n + 1⟧
            main = \input -> ⟦old: ≤ |line| + 123 cells⟧ ⟦≤ |line| + 1,417 steps⟧ ⟦cap 21⟧
              let n = left input ⟦old: ≤ +1,812 cells⟧ ⟦≤ 2,379 steps⟧
                  total = count n ⟦unbounded recursion⟧ ⟦old: ≤ +154 cells⟧ ⟦≤ 2,985 steps⟧ ⟦cap 21⟧
              in (total, 0)
        "#]],
    );
}

#[test]
fn a_syntax_error_leaves_the_old_bounds_where_the_text_went() {
    let broken = format!("-- A new line.\n{}", PROGRAM.replace("let n", "let (n"));
    check(
        &File::new(&[PROGRAM, &broken]),
        expect![[r#"
            -- A new line.
            -- Counts `n` down.
            count = {\n -> n, \again n -> (again (left n), 0), \n -> 0} ⟦old: ≤ +151 cells⟧ ⟦≤ 2,973 steps⟧ ⟦cap 21⟧
            small = \n -> if $20 left n then (1, "too large") else 0 ⟦old: ≤ +1,810 cells⟧ ⟦≤ 2,357 steps⟧
            unused = \n -> count n ⟦(least caps)⟧ ⟦≤ +6·n + 50 cells⟧ ⟦≤ 135·n + 299 steps⟧ ⟦cap n + 1⟧
            main = \input -> ⟦old: ≤ |line| + 123 cells⟧ ⟦≤ |line| + 1,417 steps⟧ ⟦cap 21⟧
              let (n : small = left input ⟦old: ≤ +1,812 cells⟧ ⟦≤ 2,379 steps⟧
                  total = count n ⟦old: ≤ +154 cells⟧ ⟦≤ 2,985 steps⟧ ⟦cap 21⟧
              in (total, 0)
        "#]],
    );
}

#[test]
fn all_hints_are_old_while_the_analysis_runs() {
    let edited = PROGRAM.replace("unused = \\n -> count n\n", "").replace("count =", "\ncount\n  =");
    check(
        &File::new(&[PROGRAM, &edited]).analyzing(),
        expect![[r#"
            -- Counts `n` down.

            count ⟦old: ≤ +151 cells⟧ ⟦≤ 2,973 steps⟧ ⟦cap 21⟧
              = {\n -> n, \again n -> (again (left n), 0), \n -> 0}
            small = \n -> if $20 left n then (1, "too large") else 0 ⟦old: ≤ +1,810 cells⟧ ⟦≤ 2,357 steps⟧
            main = \input -> ⟦old: ≤ |line| + 123 cells⟧ ⟦≤ |line| + 1,417 steps⟧ ⟦cap 21⟧
              let n : small = left input ⟦old: ≤ +1,812 cells⟧ ⟦≤ 2,379 steps⟧
                  total = count n ⟦old: ≤ +154 cells⟧ ⟦≤ 2,985 steps⟧ ⟦cap 21⟧
              in (total, 0)
        "#]],
    );
}

#[test]
fn figures_show_their_movement_since_the_last_save() {
    check(
        &File::new(&[PROGRAM, &PROGRAM.replace("$20", "$30").replace("too large", "no")]),
        expect![[r#"
            -- Counts `n` down.
            count = {\n -> n, \again n -> (again (left n), 0), \n -> 0} ⟦≤ +211 cells ↑60⟧ ⟦≤ 4,323 steps ↑1,350⟧ ⟦cap 31⟧
            small = \n -> if $30 left n then (1, "no") else 0 ⟦≤ +452 cells ↓1,358⟧ ⟦≤ 1,219 steps ↓1,138⟧
            unused = \n -> count n ⟦(least caps)⟧ ⟦≤ +6·n + 50 cells⟧ ⟦≤ 135·n + 299 steps⟧ ⟦cap n + 1⟧
            main = \input -> ⟦≤ |line| + 153 cells ↑30⟧ ⟦≤ |line| + 1,857 steps ↑440⟧ ⟦cap 31⟧
              let n : small = left input ⟦≤ +454 cells ↓1,358⟧ ⟦≤ 1,241 steps ↓1,138⟧
                  total = count n ⟦≤ +214 cells ↑60⟧ ⟦≤ 4,335 steps ↑1,350⟧ ⟦cap 31⟧
              in (total, 0)
        "#]],
    );
}

#[test]
fn a_cap_that_overflows_is_not_shown_as_holding() {
    let file = File::new(&[include_str!("../../../../corpus/mistakes/default_width.tel")]);
    let hints = spliced(&file, HintSettings { cells: false, steps: false, ..HintSettings::default() });
    let lines: Vec<&str> = hints.lines().filter(|line| line.contains('⟦')).collect();
    expect![[r#"
        rule = { \n -> n, \recur n -> (left "=", recur (left n)), \n -> 0 } ⟦cap 4, may overflow⟧
        main = \input -> if input ⟦cap 4, may overflow⟧
                         then (rule (if left input then 2 else 9), 0) ⟦cap 4 is too small⟧"#]]
    .assert_eq(&lines.join("\n"));
}

#[test]
fn a_site_that_sizing_misses_is_not_said_never_to_run() {
    let merged = r#"import Prelude
main = \input -> ((if input then map succ else map id) "hi", 1)
"#;
    check(
        &File::new(&[merged]),
        expect![[r#"
            import Prelude
            main = \input -> ((if input then map succ else map id) "hi", 1) ⟦≤ |line| + 491 cells⟧ ⟦≤ |line| + 1,133 steps⟧ ⟦map: no cap, and overflows⟧ ⟦map: cap 3⟧
        "#]],
    );
}

#[test]
fn a_crowded_line_names_its_subjects_and_drops_details() {
    let library = r"import Prelude
[twice, forever] = [\n -> dPlus n n, {\n -> n, \again n -> again (n, n), \n -> 0}]
main = \input -> let shifted = map succ [1, 2, 3]
                 in (map (\n -> d2c n succ 0) shifted, 0)
";
    check(
        &File::new(&[library]),
        expect![[r#"
            import Prelude
            [twice, forever] = [\n -> dPlus n n, {\n -> n, \again n -> again (n, n), \n -> 0}] ⟦twice: (least caps)⟧ ⟦≤ +7·n + 53 cells⟧ ⟦≤ 157·n + 460 steps⟧ ⟦cap n + 1⟧ ⟦forever: no bound⟧
            main = \input -> let shifted = map succ [1, 2, 3] ⟦main: ≤ |line| + 164 cells⟧ ⟦≤ |line| + 4,229 steps⟧ ⟦cap 5⟧ ⟦shifted: ≤ +77 cells⟧ ⟦map: cap 4⟧
                             in (map (\n -> d2c n succ 0) shifted, 0) ⟦map: cap 4⟧ ⟦d2c: cap 5⟧
        "#]],
    );
}

#[test]
fn settings_choose_the_hints() {
    let settings = HintSettings { cells: false, steps: true, caps: false, locals: false, cheap: true };
    expect![[r#"
        -- Counts `n` down.
        count = {\n -> n, \again n -> (again (left n), 0), \n -> 0} ⟦≤ 2,973 steps⟧
        small = \n -> if $20 left n then (1, "too large") else 0 ⟦≤ 2,357 steps⟧
        unused = \n -> count n ⟦(least caps)⟧ ⟦≤ 135·n + 299 steps⟧
        main = \input -> ⟦≤ |line| + 1,417 steps⟧
          let n : small = left input
              total = count n
          in (total, 0)
    "#]]
    .assert_eq(&spliced(&File::new(&[PROGRAM]), settings));
}

#[test]
fn hints_stand_before_a_carriage_return() {
    let [crlf, lf] = [&PROGRAM.replace('\n', "\r\n"), PROGRAM]
        .map(|text| spliced(&File::new(&[text]), HintSettings::default()));
    assert_eq!(crlf, lf.replace('\n', "\r\n"));
}

#[test]
fn a_cheap_definition_has_no_hints_unless_they_are_asked_for() {
    let file = File::new(&["swap = \\p -> (right p, left p)\nmain = \\i -> swap (0, 0)\n"]);
    expect![[r#"
        swap = \p -> (right p, left p)
        main = \i -> swap (0, 0) ⟦≤ |line| + 12 cells⟧ ⟦≤ |line| + 67 steps⟧
    "#]]
    .assert_eq(&spliced(&file, HintSettings::default()));
    check(
        &file,
        expect![[r#"
        swap = \p -> (right p, left p) ⟦≤ +3 cells⟧ ⟦≤ 22 steps⟧
        main = \i -> swap (0, 0) ⟦≤ |line| + 12 cells⟧ ⟦≤ |line| + 67 steps⟧
    "#]],
    );
}

#[test]
fn hints_wait_for_formulas_only_if_one_is_shown() {
    let early_hints = |text: &str| {
        let (modules, mut early) = (Modules::from_sources(&[("app", text)]), None);
        Analyzer::default().analyze_edit(&modules, &Cancel::default(), |it| early = Some(it)).unwrap();
        let file = File { current: Some(View::new(Arc::new(early?), None)), ..File::new(&[text]) };
        Some(file.costs().hints(HintSettings::default()))
    };
    let all_called = PROGRAM.replace("unused = \\n -> count n\n", "");
    assert_eq!(
        early_hints(&all_called),
        Some(File::new(&[&all_called]).costs().hints(HintSettings::default()))
    );
    assert_eq!(early_hints(PROGRAM), None);
}
