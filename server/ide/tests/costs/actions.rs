use expect_test::{Expect, expect};
use telomare_ide::costs::{View, budget_fix};
use telomare_report::Tier;

use crate::{File, PROGRAM, report};

/// Applies the budget action on the line of `needle`, shows the lines that are new, and checks that the budget holds.
fn check(text: &str, needle: &str, expected: Expect) {
    let file = File::new(&[text]);
    let Some(fix) = budget_fix(file.current.as_ref().unwrap(), file.offset(needle)) else {
        return expected.assert_eq("no action");
    };
    let fixed = fix.apply(text);
    assert_eq!(File::at_tier(Tier::Thorough, &[&fixed]).current.unwrap().own().diagnostics, []);
    let new: Vec<&str> = fixed.split('\n').filter(|line| !text.split('\n').any(|old| old == *line)).collect();
    expected.assert_eq(&format!("{}: {new:?}", fix.title));
}

#[test]
fn a_budget_is_written_from_the_bound() {
    check(
        PROGRAM,
        "input ->",
        expect![[r#"Add a budget of 130 cells and 1,500 steps: ["-- @budget cells 130 steps 1500"]"#]],
    );
    check(
        &PROGRAM.replace('\n', "\r\n"),
        "total =",
        expect![[
            r#"Add a budget of 160 cells and 3,000 steps: ["      -- @budget cells 160 steps 3000\r"]"#
        ]],
    );
}

#[test]
fn a_module_takes_its_budget_from_the_program_that_imports_it() {
    let library = "-- @budget steps 1\ntwice = \\x -> (x, x)\n";
    let program = report(Tier::Quick, &[("app", "import L\nmain = \\i -> (twice 0, 0)\n"), ("L", library)]);
    let module = program.modules.find("L").unwrap();
    let view = View::new(report(Tier::Quick, &[("L", library)]), Some((program, module)));
    let fixed = budget_fix(&view, 0.into()).unwrap().apply(library);
    expect![[r#"
        -- @budget cells 3 steps 20
        twice = \x -> (x, x)
    "#]]
    .assert_eq(&fixed);
}

#[test]
fn a_budget_that_is_there_is_updated() {
    check(
        &PROGRAM.replace("main =", "-- @budget cells 1\nmain ="),
        "main",
        expect![[r#"Set the budget to 130 cells and 1,500 steps: ["-- @budget cells 130 steps 1500"]"#]],
    );
}

#[test]
fn the_action_takes_for_a_budget_what_the_check_does() {
    let fixed = |comment: &str| {
        let text = PROGRAM.replace("main =", &format!("{comment}\nmain ="));
        let file = File::new(&[&text]);
        let fix = budget_fix(file.current.as_ref().unwrap(), file.offset("main")).unwrap();
        fix.apply(&text).lines().filter(|line| line.contains('@')).collect::<Vec<_>>().join(" / ")
    };
    expect!["-- @budgeting is hard / -- @budget cells 130 steps 1500"]
        .assert_eq(&fixed("-- @budgeting is hard"));
    expect!["-- @budget cells 130 steps 1500"].assert_eq(&fixed("--- @budget cells 1"));
}

#[test]
fn the_authors_words_stay() {
    let commented = |comment: &str| PROGRAM.replace("main =", &format!("{comment}\nmain ="));
    check(
        &commented("-- @budget cells 1 -- the device's heap"),
        "main",
        expect![[
            r#"Set the budget to 130 cells and 1,500 steps: ["-- @budget cells 130 steps 1500 -- the device's heap"]"#
        ]],
    );
    check(&commented("-- @budget was agreed with the firmware team"), "main", expect!["no action"]);
}

#[test]
fn a_list_definition_gets_one_budget_above_it() {
    let text = "[ short,\n  long ] = [\"a\", \"abc\"]\nmain = \\input -> ((short, long), 0)\n";
    check(
        text,
        "short",
        expect![[r#"Add a budget of 600 cells and 600 steps: ["-- @budget cells 600 steps 600"]"#]],
    );
    check(text, "long", expect!["no action"]);
}

#[test]
fn a_budget_is_exceeded_only_once_that_is_settled() {
    let text = PROGRAM.replace("main =", "-- @budget cells 1\nmain =");
    let count = |tier| File::at_tier(tier, &[&text]).current.unwrap().own().diagnostics.len();
    assert_eq!([Tier::Quick, Tier::Thorough].map(count), [0, 1]);
}

#[test]
fn a_definition_without_a_called_bound_gets_none() {
    check(PROGRAM, "unused", expect!["no action"]);
    check(&PROGRAM.replace(" : small", ""), "main", expect!["no action"]);
}
