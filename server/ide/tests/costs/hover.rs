use expect_test::{Expect, expect};
use telomare_report::Tier;

use crate::{File, PROGRAM};

fn check(file: &File, needle: &str, expected: Expect) {
    expected.assert_eq(&file.costs().hover(file.offset(needle)).expect("there is a hover").text.plain());
}

fn check_diagnostics(file: &File, expected: Expect) {
    let found = file.history.diagnostics(file.current.as_ref().unwrap());
    let lines: Vec<String> =
        found.iter().map(|(it, _)| format!("{}: {}", it.code.name(), it.message)).collect();
    expected.assert_eq(&lines.join("\n"));
}

#[test]
fn a_definition() {
    check(
        &File::new(&[PROGRAM]),
        "count =",
        expect![[r#"
            `count n`: ≤ +151 cells, ≤ 2,973 steps, cap 21

            Counts `n` down.

            - Covers: every call under `main`; the cells add to those already live
            - For any arguments: ≤ +3·n + 103 cells, ≤ 113·n + 713 steps, cap n + 1
            - Growth: cells and steps are linear; with every number, length and size alike
              - at 10: 133 cells, 1,843 steps
              - at 100: 403 cells, 12,013 steps
              - at 1,000: 3,103 cells, 113,713 steps
            - Provided that: no recursion runs past its cap
            - Result: grows, ≤ 2·n + 1 cells
            - Uses: each has its own cap
              - `count`, line 7: cap 21"#]],
    );
}

#[test]
fn a_bound_with_a_star_is_code() {
    let library = r"
count = {\n -> n, \again n -> (again (left n), 0), \n -> 0}
each = {\l -> l, \again l -> (count (left l), again (right l)), \l -> 0}
";
    check(
        &File::new(&[library]),
        "each =",
        expect![[r#"
            `each l`: (alone, least caps) ≤ +2·s + 7·n + 4·v + 73 cells, ≤ 22·n·v + 113·s + 420·n + 273 steps, cap max(n + 1, v + 1), where `n = length(l)`, `s = Σvalue(l.*)` and `v = value(l.*)`

            - Growth: cells and steps are quadratic; with every number, length and size alike
              - at 10: 383 cells, 17,973 steps
              - at 100: 21,173 cells, 1,392,273 steps
              - at 1,000: 2,011,073 cells, 135,420,273 steps
            - Provided that: variables are no farther from their definitions than in this file alone
            - Caps: the least that suffice; another caller in a program can raise them
            - Result: grows, ≤ `2·Σvalue(l.*) + 2·length(l) + 1` cells"#]],
    );
}

#[test]
fn a_use_tells_of_its_site() {
    let program = PROGRAM.replace("total = count n", "total = if $3 left n then 0 else count n");
    check(
        &File::new(&[&program]),
        "count n\n  in",
        expect![[r#"
            `count n`: ≤ +103 cells, ≤ 1,052 steps, cap 21

            Counts `n` down.

            - Recursion here: cap 21, needs 3
            - Cap set by: the calls at line 7 → line 2
            - Unused levels: 54 cells and 396 steps at each use
            - Covers: every call under `main`; the cells add to those already live
            - For any arguments: ≤ +3·n + 103 cells, ≤ 113·n + 713 steps, cap n + 1
            - Growth: cells and steps are linear; with every number, length and size alike
              - at 10: 133 cells, 1,843 steps
              - at 100: 403 cells, 12,013 steps
              - at 1,000: 3,103 cells, 113,713 steps
            - Provided that: no recursion runs past its cap
            - Result: grows, ≤ 2·n + 1 cells
            - Uses: each has its own cap
              - `count`, line 7: cap 21, needs 3"#]],
    );
}

#[test]
fn main_brackets_the_worst_case() {
    check(
        &File::at_tier(Tier::Thorough, &[PROGRAM]),
        "main",
        expect![[r#"
            `main input`: ≤ |line| + 123 cells, ≤ |line| + 1,417 steps, cap 21

            - Covers: any turn of any session, with its state, under the compiler's caps
            - On any input: ≤ |input| + 1,933 cells and ≤ |input| + 3,677 steps
            - State: none, as the program ends after its opening turn
            - Slowest found: 1,418 steps (the bound is 1,418) on the opening turn
            - Highest peak found: 124 cells (the bound is 124) on the opening turn
            - Cells at that peak: by what built them
              - `count`: 104
              - `main.total`: 6
              - `main`: 1
            - Recursions:
              - `count`, line 7: cap 21"#]],
    );
}

#[test]
fn a_recursion_a_refinement_a_parameter_and_a_builtin() {
    let file = File::new(&[PROGRAM]);
    check(
        &file,
        "{",
        expect![[r#"
            - Uses: each has its own cap
              - `count`, line 7: cap 21"#]],
    );
    check(&file, ": small", expect!["Sizing learns that the first character of `n` is at most 19."]);
    check(&file, "input\n", expect!["`input` is a parameter"]);
    check(
        &file,
        "left",
        expect![[r#"
        `left p` is built in

        The first part of a pair, or 0 for 0."#]],
    );
}

#[test]
fn a_formula_with_its_premises() {
    check(
        &File::new(&["import Prelude\nall = \\test list -> foldr and 1 (map test list)"]),
        "all",
        expect![[r#"
            `all test list`: (alone, least caps) ≤ +n·(result(test) + 8) + cells(test) + 61 cells, ≤ n·(steps(test) + 329) + 810 steps, cap n + 1, where `n = length(list)`

            - Growth: cells and steps are linear; with every number, length and size alike, besides the calls of its arguments
              - at 10: 141 cells, 4,100 steps
              - at 100: 861 cells, 33,710 steps
              - at 1,000: 8,061 cells, 329,810 steps
            - Provided that: `test` takes 1 argument and does not abort or need a larger cap, and variables are no farther from their definitions than in this file alone
            - Caps: the least that suffice; another caller in a program can raise them
            - Result: small, ≤ 3 cells"#]],
    );
}

#[test]
fn old_figures_say_so() {
    let edited = format!("spare = 0\n{}", PROGRAM.replace(" : small", ""));
    check(
        &File::new(&[PROGRAM, &edited]),
        "main",
        expect![[r#"
            `main input`: old: ≤ |line| + 123 cells, ≤ |line| + 1,417 steps, cap 21

            - Old: these bounds are of an earlier text; a fault leaves the present one without any"#]],
    );
    check(
        &File::new(&[PROGRAM, &edited]).analyzing(),
        "main",
        expect![[r#"
            `main input`: old: ≤ |line| + 123 cells, ≤ |line| + 1,417 steps, cap 21

            - Old: these bounds are of an earlier text; the present one is still being analyzed
            - Covers: any turn of any session, with its state, under the compiler's caps
            - On any input: ≤ |input| + 1,933 cells and ≤ |input| + 5,485 steps
            - State: none, as the program ends after its opening turn
            - Recursions:
              - `count`, line 7: cap 21"#]],
    );
    check(&File::new(&[PROGRAM, &edited]).analyzing(), "spare", expect!["`spare` is being analyzed"]);
}

#[test]
fn a_comment_stays_text_in_markdown() {
    let file = File::new(&["-- # <b>*x*</b> [a](b) `<i>` ``<u>``\n-- 1. ![c](d) &amp; `\n-- ---\nx = 0"]);
    let markdown = file.costs().hover(file.offset("x =")).unwrap().text.markdown();
    expect![[r#"
        \# \<b>\*x\*\</b> \[a](b) `<i>` \`\`\<u>\`\`
        1\. !\[c](d) \&amp; \`
        \---"#]]
    .assert_eq(markdown.split("\n\n").nth(1).unwrap());
}

#[test]
fn a_diagnostic_gives_the_bound_that_the_edit_lost() {
    let unbounded = PROGRAM.replace(" : small", "");
    let file = File::new(&[PROGRAM, &unbounded, &format!("{unbounded}-- Still unbounded.")]);
    let found = file.history.diagnostics(file.current.as_ref().unwrap());
    expect!["Before the edit, a turn took ≤ |line| + 123 cells and ≤ |line| + 1,417 steps."]
        .assert_eq(found[0].0.message.lines().last().unwrap());
}

#[test]
fn a_library_definition_that_loses_its_formula_is_warned_of() {
    let good = r"count = {\n -> n, \again n -> (again (left n), 0), \n -> 0}";
    let (broken, bad) = (good.replace("(left n)", "(n,"), good.replace("(left n)", "(n, n)"));
    check_diagnostics(
        &File::new(&[good, &broken, &bad, &format!("{bad} ")]),
        expect![[r#"
            bound-unknown: `count` has lost its formula: no argument of a recursion is seen to shrink.
            Before the edit, it took (alone, least caps) ≤ +6·n + 43 cells and ≤ 135·n + 273 steps."#]],
    );
    check_diagnostics(&File::new(&[good, &bad, good]), expect![[""]]);
    check_diagnostics(&File::new(&[&bad]), expect![[""]]);
}
