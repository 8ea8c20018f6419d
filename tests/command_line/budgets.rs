use expect_test::{Expect, expect};

use crate::{BAR, call, folder, on};

/// Puts the comment above a definition of `BAR`.
fn check(comment: &str, name: &str, expected: Expect) {
    let checked =
        on(&BAR.replace(&format!("{name} = "), &format!("{comment}\n{name} = ")), "check app.tel --json", "");
    expected.assert_eq(&checked.diagnostics());
    assert_eq!(checked.code, i32::from(!checked.diagnostics().is_empty()));
}

#[test]
fn a_budget_that_holds_is_silent() {
    check("-- @budget cells 5000 steps 20,000", "main", expect![""]);
    check("-- Draws the bar.\n-- @budget steps 10_000", "bar", expect![""]);
}

#[test]
fn a_budget_that_is_exceeded_is_an_error() {
    check(
        "-- @budget cells 100 steps 100",
        "main",
        expect![[r#"
            app:5 budget-exceeded: `main` may take |line| + 1,211 cells, which is 1,111 over its budget of 100. Up to 3 of those are for the state.
            app:5 budget-exceeded: `main` may take |line| + 5,267 steps, which is 5,167 over its budget of 100. Up to 3 of those are for the state.
        "#]],
    );
    check(
        "-- @budget cells 100",
        "bar",
        expect![[r#"
        app:3 budget-exceeded: `bar` may take 1,191 cells, which is 1,091 over its budget of 100.
    "#]],
    );
}

#[test]
fn a_budget_needs_a_bound() {
    check(
        "-- @budget cells 100\nunused = 0",
        "bar",
        expect![[r#"
        app:3 budget-exceeded: `unused` has a budget of 100 cells, but no bound: `main` never calls it.
    "#]],
    );
    let unbounded = BAR.replace("c : digit", "c").replace("main =", "-- @budget cells 5000\nmain =");
    assert!(
        on(&unbounded, "check app.tel --json", "")
            .diagnostics()
            .contains("budget of 5,000 cells, but no bound")
    );
}

#[test]
fn a_budget_that_cannot_be_read_is_never_ignored() {
    check(
        "-- @budget",
        "main",
        expect![[r#"
        app:5 budget-syntax: This budget is empty. Write it as `-- @budget cells 25000 steps 2000000`; either unit may be left out.
    "#]],
    );
    check(
        "-- @budget bytes 5",
        "main",
        expect![[r#"
        app:5 budget-syntax: `bytes` is no unit of a budget. Write it as `-- @budget cells 25000 steps 2000000`; either unit may be left out.
    "#]],
    );
    check(
        "-- @budget cells 25k",
        "main",
        expect![[r#"
        app:5 budget-syntax: `cells` needs a whole number after it. Write it as `-- @budget cells 25000 steps 2000000`; either unit may be left out.
    "#]],
    );
    check(
        "-- @budget cells 5000\n",
        "main",
        expect![[r#"
        app:5 budget-syntax: A budget must stand directly above its definition.
    "#]],
    );
}

#[test]
fn a_library_budget_holds_in_the_programs_that_call_it() {
    let project = folder(&[
        ("Text.tel", "-- @budget cells 10\ngreeting = \"hi\"\n"),
        ("app.tel", "import Text\nmain = \\input -> (greeting, 0)\n"),
    ]);
    expect![[r#"
        app:1 budget-exceeded: `greeting` may take 423 cells, which is 413 over its budget of 10.
    "#]]
    .assert_eq(&call(&project, "check app.tel --json", "").diagnostics());
}

#[test]
fn a_budget_that_nothing_enforces_fails() {
    let project = folder(&[
        ("Text.tel", "-- @budget cells 1000\ngreeting = \"hi\"\n"),
        ("app.tel", "import Text\nmain = \\input -> (greeting, 0)\n"),
        ("other.tel", "import Text\nmain = \\input -> (0, 0)\n"),
    ]);
    for (paths, code) in [(".", 0), ("app.tel ./Text.tel", 0), ("Text.tel other.tel", 1), ("other.tel", 0)] {
        assert_eq!(call(&project, &format!("check {paths}"), "").code, code, "{paths}");
    }
    expect![[r#"
        Text:1 budget-unenforced: Nothing enforces this budget: the file has no `main`, and no program at hand calls `greeting`. Check it together with one that does.
    "#]].assert_eq(&call(&project, "check Text.tel --json", "").diagnostics());
    let misspelt = on("-- @budget cells 1\nMain = \\input -> (0, 0)", "check app.tel --json", "");
    expect![[r#"
        app:1 budget-unenforced: Nothing enforces this budget: the file has no `main`, and no program at hand calls `Main`. Did you mean `main`?
    "#]].assert_eq(&misspelt.diagnostics());
}
