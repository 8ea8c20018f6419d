use crate::{call, folder, on};

const MAIN: &str = "main = \\input -> (\"hello\", 0)\n";

/// The codes that `check` finds, and its exit status.
fn findings(source: &str, options: &str) -> (String, i32) {
    let checked = on(source, &format!("check app.tel --json{options}"), "");
    let json = checked.json();
    let codes = json["diagnostics"].as_array().unwrap().iter().map(|it| it["code"].as_str().unwrap());
    (codes.collect::<Vec<_>>().join(" "), checked.code)
}

#[test]
fn a_comment_that_is_nearly_a_directive_fails() {
    let budgets = [
        "-- @budget: cells 10",
        "-- @Budget cells 10",
        "-- @BUDGET",
        "-- @bugdet cells 10",
        "-- @budgets cells 10",
        "-- @ budget cells 10",
        "-- @budget(cells=10)",
        "-- @limit cells 10",
        "-- @cells 10",
        "-- | @budget cells 10",
        "-- budget cells 10",
        "-- Budget: 10 cells",
        "-- #budget steps 10",
        "-- Says hello. @budget cells 10",
        "{- @budget cells 10 -}",
        "{- Says hello.\n   @budget cells 10\n-}",
    ];
    let others = [
        "-- @allow",
        "-- @allow duplicat",
        "-- @alow duplicate",
        "-- @caps",
        "-- @caps save",
        "-- @cap safe",
        "-- caps: safe",
        "-- @caps safe\n-- @caps compiler",
        "other = 0 -- @caps safe",
    ];
    for (comments, code) in [(&budgets[..], "budget-syntax"), (&others, "directive-syntax")] {
        for comment in comments {
            assert_eq!(findings(&format!("{comment}\n{MAIN}"), ""), (code.to_owned(), 1), "{comment}");
        }
    }
}

#[test]
fn prose_and_other_tags_are_left_alone() {
    let comments = "-- @author A. N. Other\n-- @param input the line\n-- Budget for the month, in 3 steps.\n\
                    -- Allow duplicate keys.\n-- Caps the line at 80.\n-- Write `-- @budget cells 10` here.\n\
                    -- -- @budget cells 10\n-- Mail me@example.org.\n-- @budget cells 9000 -- the device's heap\n";
    assert_eq!(findings(&format!("{comments}{MAIN}"), ""), (String::new(), 0));
}

#[test]
fn a_warning_fails_only_on_request_and_unless_it_is_allowed() {
    let program =
        |top: &str, above: &str, after: &str| format!("{top}\n\none = 1\n{above}\none = 2 {after}\n{MAIN}");
    let (found, clean) = (("duplicate".to_owned(), 1), (String::new(), 0));
    assert_eq!(findings(&program("", "", ""), ""), ("duplicate".to_owned(), 0));
    let strictly = |source: String| findings(&source, " --deny-warnings");
    assert_eq!(strictly(program("", "", "")), found);
    assert_eq!(strictly(program("-- @allow duplicate", "", "")), clean);
    assert_eq!(strictly(program("", "-- @allow retained, duplicate: on purpose", "")), clean);
    assert_eq!(strictly(program("", "", "-- @allow duplicate")), clean);
    assert_eq!(strictly(program("", "-- @allow retained", "")), found);
    assert_eq!(strictly(program("-- @allow duplicate\ntwo = 2", "", "")), found);
}

#[test]
fn what_the_compiler_refuses_cannot_be_allowed() {
    assert_eq!(findings("-- @allow unresolved\nmain = missing", ""), ("unresolved".to_owned(), 1));
}

#[test]
fn above_main_it_covers_the_runs_of_the_whole_program() {
    let rule = "rule = {\\n -> n, \\recur n -> (left \"=\", recur (left n)), \\n -> 0}\n\
                draw = \\input -> rule (if input then 2 else 9)\n";
    let main = "main = \\input -> (draw input, 0)";
    assert_eq!(findings(&format!("{rule}{main}"), "").1, 1);
    assert_eq!(findings(&format!("{rule}-- @allow cap-too-small\n{main}"), "").1, 0);
}

#[test]
fn a_library_can_accept_its_own_finding() {
    let project = folder(&[
        ("Text.tel", "-- @allow budget-exceeded\n-- @budget cells 10\ngreeting = \"hi\"\n"),
        ("app.tel", "import Text\nmain = \\input -> (greeting, 0)\n"),
    ]);
    assert_eq!(call(&project, "check .", "").code, 0);
}

#[test]
fn a_budget_that_bare_carriage_returns_hide_fails() {
    let source = format!("-- Says hello.\n-- @budget cells 10\n{MAIN}").replace('\n', "\r");
    assert_eq!(findings(&source, ""), ("budget-syntax misleading-syntax".to_owned(), 1));
}
