//! Bounds on whole sessions, and states that fail or grow.

use expect_test::expect;
use serde_json::Value;
use telomare_term::Data;

use crate::{in_project, on};

fn counter(next: &str) -> String {
    format!(
        "import Prelude\n\
         small = \\n -> assert (not ($4 left n)) \"bad\"\n\
         main = \\input -> let count : small = right input in ([dPlus 48 count], {next})\n"
    )
}

fn typed(lines: &Value) -> String {
    lines.as_array().unwrap().iter().map(|line| format!("{}\n", line.as_str().unwrap())).collect()
}

fn finding<'a>(report: &'a Value, code: &str) -> &'a Value {
    report["diagnostics"].as_array().unwrap().iter().find(|it| it["code"] == code).expect(code)
}

#[test]
fn a_state_that_outgrows_its_refinement_comes_with_the_lines_that_show_it() {
    let source = counter("succ count");
    let checked = on(&source, "check app.tel --json", "");
    let report = checked.json();
    assert_eq!((&report["program"]["session"]["accepted"], checked.code), (&"refused".into(), 1));
    let lines = typed(&finding(&report, "state-refused")["lines"]);
    assert_eq!(
        on(&source, "run app.tel", &lines).stdout,
        "0\n1\n2\n3\n4\nruntime error:\nAborted, user abort: bad\n"
    );
}

#[test]
fn a_state_that_wraps_around_is_proved() {
    let report = on(&counter("succ (dMod count 4)"), "check app.tel --json", "").json();
    let session = &report["program"]["session"];
    assert_eq!((&session["accepted"], &session["state_cells"]), (&"proved".into(), &9.into()));
}

#[test]
fn a_state_that_grows_meets_no_budget() {
    let source = "-- @budget cells 300\nmain = \\input -> (\"k\", (left input, right input))\n";
    let checked = on(source, "check app.tel", "");
    let headings =
        checked.stdout.lines().filter(|line| line.starts_with("error") || line.starts_with("warning"));
    expect![[r#"
        error[budget-exceeded]: `main` has a budget of 300 cells, but no bound: the state grows without end.
        warning[state-grows]: The state grows without end, so no session bound exists: the state gains about 470 cells a turn, as when the line `"é"` comes again and again. Keep only a fixed amount of it, with `take` for instance."#]].assert_eq(&headings.collect::<Vec<_>>().join("\n"));
    assert_eq!(checked.code, 1);
}

#[test]
fn an_overflow_that_needs_a_state_which_no_session_reaches_is_no_fault() {
    let source = "import Prelude\n\
                  small = \\n -> assert (or (right n) (not ($5 left n))) \"bad\"\n\
                  -- @allow loose-refinement\n\
                  main = \\input -> let n : small = right input in ([dPlus 48 n], 3)\n";
    let checked = on(source, "check app.tel --json --deny-warnings", "");
    assert_eq!((&checked.json()["sites"][0]["proved"], checked.code), (&true.into(), 0));
}

#[test]
fn the_ledgers_sessions_replay_within_its_session_bound() {
    let file = "corpus/applications/ledger/ledger.tel";
    let report = in_project(&format!("check {file} --json --thorough"), "").json();
    let session = &report["program"]["session"];
    let last_turn = |lines: &Value| {
        let run = in_project(&format!("run {file} --json"), &typed(lines)).json();
        run["turns"].as_array().unwrap().last().unwrap().clone()
    };
    assert_eq!(last_turn(&finding(&report, "state-refused")["lines"])["aborted"], true);
    for (unit, witness, figure) in [("cells", "largest", "peak"), ("steps", "slowest", "steps")] {
        let lines = &session[witness]["lines"];
        assert_eq!(last_turn(lines)[figure], session[witness][figure]);
        let line = Data::string(typed(lines).lines().last().unwrap()).size();
        let (run, bound) = (
            session[witness][figure].as_u64().unwrap() - line,
            session[unit]["max"][0]["constant"].as_u64().unwrap(),
        );
        assert!((run..2 * run).contains(&bound), "{bound} {unit} for a run of {run}");
    }
}
