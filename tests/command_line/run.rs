use expect_test::{Expect, expect};

use crate::{BAR, on};

fn check(source: &str, options: &str, typed: &str, expected: Expect) {
    let run = on(source, format!("run app.tel {options}").trim_end(), typed);
    expected.assert_eq(&format!("{}{}exit {}\n", run.stdout, run.stderr, run.code));
}

#[test]
fn a_conversation_ends_with_the_program_or_with_the_input() {
    check(
        BAR,
        "--meter",
        "4\nunread\n",
        expect![[r#"
        ?
        ====
        steps (measured): 5808
        nodes built (measured): 1353
        live heap peak (measured): 688 cells
        exit 0
    "#]],
    );
    check(
        BAR,
        "",
        "",
        expect![[r#"
        ?
        exit 0
    "#]],
    );
}

#[test]
fn the_json_has_each_turn_and_each_function() {
    check(
        BAR,
        "--json",
        "2",
        expect![[r#"
        {"turns":[{"input":0,"output":"?","aborted":false,"steps":1624,"built":351,"peak":147},{"input":[51,1],"output":"==","aborted":false,"steps":3704,"built":832,"peak":432}],"functions":[{"module":"app","name":"digit","calls":2,"steps":1362,"cells":21},{"module":"app","name":"bar","calls":1,"steps":947,"cells":309},{"module":"app","name":"main","calls":2,"steps":3531,"cells":314},{"module":"app","name":"main.c","calls":2,"steps":1386,"cells":23}]}
        exit 0
    "#]],
    );
}

#[test]
fn a_turn_that_fails_exits_with_one() {
    check(
        BAR,
        "",
        "x\n",
        expect![[r#"
        ?
        runtime error:
        Aborted, user abort: no
        exit 1
    "#]],
    );
    check(
        r"main = \input -> 0",
        "",
        "",
        expect![[r#"
        aborted
        exit 1
    "#]],
    );
    check(
        r"main = \input -> ([(0, 1)], 0)",
        "",
        "",
        expect![[r#"
        error converting display value:
        [[0, 0]]
        exit 1
    "#]],
    );
    check(
        include_str!("../../corpus/mistakes/default_width.tel"),
        "",
        "\n",
        expect![[r#"
            type something for a short rule
            runtime error:
            Aborted, recursion overflow (should be caught by other means) for rt: Just 0
            app.tel:8:24: the recursion here ran past 4, the compiler's cap; try --caps safe
            exit 1
        "#]],
    );
}

#[test]
fn what_cannot_run_says_why() {
    check(
        "a = 0\n",
        "",
        "",
        expect![[r#"
        error: app.tel: there is no `main` to run
        exit 1
    "#]],
    );
    check(
        "main = \\input -> (greting, 0)\ngreeting = \"hi\"\n",
        "--json",
        "",
        expect![[r#"
            {"turns":[],"functions":[]}
            error[unresolved]: Unknown name `greting`. Did you mean `greeting`?
             --> app.tel:1:19
              |
            1 | main = \input -> (greting, 0)
              |                   ^^^^^^^
              |
              = help: Change to `greeting`

            exit 1
        "#]],
    );
}

#[test]
fn a_turn_has_a_limit_that_a_flag_lifts() {
    // A literal's steps are counted and not taken one by one, so this is quick.
    let source = r#"main = \input -> ("done", $600 (\x -> right (2000000, 0)) 0)"#;
    check(
        source,
        "",
        "",
        expect![[r#"
            error: the turn took more than 2,000,000,000 steps; --no-limit lifts that limit
            exit 1
        "#]],
    );
    check(
        source,
        "--no-limit",
        "",
        expect![[r#"
        done
        exit 0
    "#]],
    );
}

#[test]
fn a_line_past_the_limit_is_refused_and_not_cut() {
    let run = on(BAR, "run app.tel", &"語".repeat(1_400_000));
    let refusal =
        "error: standard input: a line has more than 4,000,000 bytes; --no-limit lifts that limit\n";
    assert_eq!((run.code, &*run.stderr), (2, refusal));
}
