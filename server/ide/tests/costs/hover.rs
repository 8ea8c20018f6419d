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

            These bounds cover every call under `main`. The cells are on top of those already live.

            For any arguments: ≤ +3·n + 103 cells, ≤ 113·n + 713 steps, cap n + 1.

            Its cells and steps are linear. With every number, length and size alike, the formula gives:
            - at 10: 133 cells, 1,843 steps
            - at 100: 403 cells, 12,013 steps
            - at 1,000: 3,103 cells, 113,713 steps

            The formula holds provided that no recursion runs past its cap.

            Its result grows: ≤ 2·n + 1 cells.

            Each use has its own cap:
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

            Its cells and steps are quadratic. With every number, length and size alike, the formula gives:
            - at 10: 383 cells, 17,973 steps
            - at 100: 21,173 cells, 1,392,273 steps
            - at 1,000: 2,011,073 cells, 135,420,273 steps

            The formula holds provided that variables are no farther from their definitions than in this file alone.

            It counts the least caps that suffice. Another caller in a program can raise them.

            Its result grows: ≤ `2·Σvalue(l.*) + 2·length(l) + 1` cells."#]],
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

            The recursion here: cap 21, needs 3. The cap was set by the calls at line 7 → line 2. Each use pays 54 cells and 396 steps for levels that it never reaches.

            These bounds cover every call under `main`. The cells are on top of those already live.

            For any arguments: ≤ +3·n + 103 cells, ≤ 113·n + 713 steps, cap n + 1.

            Its cells and steps are linear. With every number, length and size alike, the formula gives:
            - at 10: 133 cells, 1,843 steps
            - at 100: 403 cells, 12,013 steps
            - at 1,000: 3,103 cells, 113,713 steps

            The formula holds provided that no recursion runs past its cap.

            Its result grows: ≤ 2·n + 1 cells.

            Each use has its own cap:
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

            These bounds cover any turn of any session, with its state, under the compiler's caps.

            On any input at all: ≤ |input| + 1,933 cells and ≤ |input| + 3,677 steps.

            The program ends after its opening turn.

            The worst peak found: the opening turn takes 124 cells. No line of that size takes more than 124.

            The cells at that peak, by the definition that built them:
            - `count`: 104
            - `main.total`: 6
            - `main`: 1

            The worst time found: the opening turn takes 1,418 steps. No line of that size takes more than 1,418.

            Recursions in it:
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
            Each use of this recursion has its own cap:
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
            `all test list`: (alone, least caps) ≤ +n·(result(test) + 11) + cells(test) + 64 cells, ≤ n·(steps(test) + 329) + 810 steps, cap n + 1, where `n = length(list)`

            Its cells and steps are linear. With every number, length and size alike, the formula gives, besides the calls of its arguments:
            - at 10: 174 cells, 4,100 steps
            - at 100: 1,164 cells, 33,710 steps
            - at 1,000: 11,064 cells, 329,810 steps

            The formula holds provided that `test` takes 1 argument and does not abort or need a larger cap, and variables are no farther from their definitions than in this file alone.

            It counts the least caps that suffice. Another caller in a program can raise them.

            Its result is small: ≤ 3 cells."#]],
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

            These bounds are of an earlier text: a fault leaves the present one without any."#]],
    );
    check(
        &File::new(&[PROGRAM, &edited]).analyzing(),
        "main",
        expect![[r#"
            `main input`: old: ≤ |line| + 123 cells, ≤ |line| + 1,417 steps, cap 21

            These bounds are of an earlier text: the present one is still being analyzed.

            These bounds cover any turn of any session, with its state, under the compiler's caps.

            On any input at all: ≤ |input| + 1,933 cells and ≤ |input| + 5,485 steps.

            The program ends after its opening turn.

            Recursions in it:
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
    expect!["Before the edit, a turn took ≤ |input| + 1,933 cells and ≤ |input| + 5,485 steps."]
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
