//! `check --baseline`.

use std::fs;

use expect_test::expect;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{call, folder};

const APP: &str = include_str!("baseline/app.tel");
const SCORE: &str = include_str!("baseline/Score.tel");

/// The project with a baseline, `old.json`, and then with one edit to its files.
fn edited(old: &str, new: &str) -> TempDir {
    let project = folder(&[("app.tel", APP), ("Score.tel", SCORE)]);
    let write = |name, text: String| fs::write(project.path().join(name), text).unwrap();
    write("old.json", call(&project, "check . --json", "").stdout);
    write("app.tel", APP.replace(old, new));
    write("Score.tel", SCORE.replace(old, new));
    project
}

fn comparison(project: &TempDir, arguments: &str) -> Value {
    let printed = call(project, &format!("check {arguments} --json"), "").stdout;
    serde_json::from_str(printed.lines().last().unwrap()).unwrap()
}

/// Each change without its figures.
fn reasons(project: &TempDir) -> String {
    let line = |it: &Value| {
        let reasons = it["reasons"].as_array().unwrap().iter().map(|reason| reason.as_str().unwrap());
        let [name, bounds] = ["name", "bounds"].map(|key| it[key].as_str().unwrap());
        format!("{name}, {bounds}: {}\n", Vec::from_iter(reasons).join("; "))
    };
    comparison(project, "app.tel --baseline old.json")["changes"]
        .as_array()
        .unwrap()
        .iter()
        .map(line)
        .collect()
}

#[test]
fn a_function_that_shares_a_cap_is_told_which_call_raised_it() {
    expect![[r#"
        total, as main calls it: its own code changed; the cap of `d2c` in `dPlus` rose from 4 to 31, for the call `dPlus n 30` in `total` (Score:5)
        bonus, as main calls it: the cap of `d2c` in `dPlus` rose from 4 to 31, for the call `dPlus n 30` in `total` (Score:5)
        main, a turn of a session: the cap of `d2c` in `dPlus` rose from 4 to 31, for the call `dPlus n 30` in `total` (Score:5); it uses `total`, whose code changed
    "#]].assert_eq(&reasons(&edited("dPlus n 3", "dPlus n 30")));
}

#[test]
fn comments_and_formatting_move_nothing_and_are_blamed_for_nothing() {
    let project = edited("bonus = \\n -> dPlus n 2", "-- Two more.\nbonus=\\n ->\n  dPlus n 2");
    assert_eq!(reasons(&project), "");
    fs::write(project.path().join("app.tel"), APP.replace("\"no\"", "\"far too large\"")).unwrap();
    expect![[r#"
        small, as main calls it: its own code changed
        main, a turn of a session: it uses `small`, whose code changed
    "#]]
    .assert_eq(&reasons(&project));
}

#[test]
fn a_formula_is_compared_only_where_no_program_calls_its_function() {
    let project = edited("dPlus n 3", "dPlus n 30");
    let has_formula = |paths: &str| {
        comparison(&project, &format!("{paths} --baseline old.json"))
            .to_string()
            .contains("for any arguments")
    };
    assert_eq!([has_formula("Score.tel"), has_formula(".")], [true, false]);
}

#[test]
fn only_growth_beyond_the_tolerance_fails() {
    let code = |project: &TempDir, flags: &str| {
        call(project, &format!("check . --baseline old.json{flags}"), "").code
    };
    let (grown, shrunk) = (edited("\"score \"", "\"scores \""), edited("\"score \"", "\"s\""));
    assert_eq!(["", " --tolerance 50%", " --tolerance 1"].map(|flags| code(&grown, flags)), [0, 0, 1]);
    assert_eq!(code(&shrunk, " --tolerance 0"), 0);
}

#[test]
fn the_message_of_an_abort_on_zero_is_no_growth() {
    let project =
        edited("dPlus n 2", "if n then dPlus n 2 else abort \"there is no score to add a bonus to\"");
    let change = &comparison(&project, "Score.tel --baseline old.json")["changes"][0];
    assert!(change["steps"]["new"].as_str().unwrap().contains("[n = 0]"), "{change}");
    assert!(change["steps"]["percent"].as_f64().unwrap() < 5.0 && change["cells"].is_null(), "{change}");
}

#[test]
fn a_lost_bound_fails_any_tolerance() {
    let project = edited("main =", "mian =");
    assert_eq!(call(&project, "check . --baseline old.json --tolerance 9999", "").code, 1);
    assert!(reasons(&project).starts_with("main, any turn: there is no `main` any more\n"));

    let project = edited("dPlus n 2", "{ id, \\again k -> again k, id } n");
    let change = &comparison(&project, "Score.tel --baseline old.json --tolerance 9999")["changes"][0];
    assert_eq!(
        [&change["name"], &change["steps"]["new"], &change["fails"]],
        [&json!("bonus"), &Value::Null, &json!(true)]
    );
}

#[test]
fn a_baseline_from_the_first_release_opens_and_its_caps_are_compared() {
    let project = edited("dPlus n 3", "dPlus n 30");
    fs::write(project.path().join("old.json"), include_str!("baseline/0.1.0.json")).unwrap();
    assert!(reasons(&project).contains("bonus, as main calls it: the cap of `d2c` in `dPlus` rose from"));
    let notes = comparison(&project, ". --baseline old.json")["notes"].to_string();
    assert!(notes.contains("an earlier release"), "{notes}");
}

#[test]
fn a_thorough_baseline_is_compared_with_thorough_bounds() {
    let project = folder(&[("app.tel", crate::BAR)]);
    fs::write(project.path().join("old.json"), call(&project, "check app.tel --json --thorough", "").stdout)
        .unwrap();
    assert_eq!(reasons(&project), "");
}

#[test]
fn new_and_removed_files_are_named_and_the_output_is_a_baseline_again() {
    let project = edited("", "");
    fs::rename(project.path().join("app.tel"), project.path().join("game.tel")).unwrap();
    let notes = comparison(&project, ". --baseline old.json")["notes"].take();
    assert_eq!(notes, json!(["`./game.tel` is not in the baseline.", "`app.tel` is gone."]));
    let printed = call(&project, "check . --baseline old.json --json", "").stdout;
    fs::write(project.path().join("old.json"), printed).unwrap();
    assert_eq!(comparison(&project, ". --baseline old.json")["notes"], json!([]));
}

#[test]
fn a_baseline_that_cannot_serve_is_a_wrong_call() {
    let project = edited("", "");
    let good = fs::read_to_string(project.path().join("old.json")).unwrap();
    let others = good.replace(".tel\",\"verdict", "2.tel\",\"verdict");
    let message = |text: &&str| {
        fs::write(project.path().join("bad.json"), text).unwrap();
        let refused = call(&project, "check . --baseline bad.json", "");
        assert_eq!((refused.code, &*refused.stdout), (2, ""));
        refused.stderr
    };
    let texts = ["", &good[..30], "{}", r#"{"version": 99}"#, &others];
    expect![[r#"
        error: bad.json: it is empty
        error: bad.json: it is not the output of `check --json`: EOF while parsing a string at line 1 column 30
        error: bad.json: it is not the output of `check --json`: missing field `file` at line 1 column 2
        error: bad.json: it is of version 99, which only a later telomare-analyzer can read
        error: bad.json: it holds none of the files that are being checked
    "#]].assert_eq(&texts.iter().map(message).collect::<String>());
}

#[test]
fn a_change_is_a_row_of_markdown_and_an_annotation() {
    let project = edited("\"score \"", "\"scores \"");
    let printed = |format| {
        call(&project, &format!("check app.tel --baseline old.json --tolerance 10 --format {format}"), "")
            .stdout
    };
    let lines =
        |text: String| text.split_inclusive('\n').filter(|line| line.contains("banner")).collect::<String>();
    expect![[r#"
        | +19.2%, fails | `banner`, as main calls it (Score.tel:7, in app.tel) | `2,684` → `3,098` (+15.4%) | `1,242` → `1,481` (+19.2%) | its own code changed; the cap of `walk` in `foldr` rose from 7 to 8, for the call `listPlus "scores " [n]` in `banner` (Score:7) |
        | +13.4%, fails | `main`, a turn of a session (app.tel:5) | `\|line\| + 5,554` → `\|line\| + 5,968` (+7.5%) | `\|line\| + 1,777` → `\|line\| + 2,016` (+13.4%) | the cap of `walk` in `foldr` rose from 7 to 8, for the call `listPlus "scores " [n]` in `banner` (Score:7); it uses `banner`, whose code changed |
        ::error file=Score.tel,line=7,title=+19.2%25 banner%2C as main calls it in app.tel::steps 2,684 → 3,098 (+15.4%25)%0Acells 1,242 → 1,481 (+19.2%25)%0Awhy: its own code changed%0Awhy: the cap of `walk` in `foldr` rose from 7 to 8, for the call `listPlus "scores " [n]` in `banner` (Score:7)
        ::error file=app.tel,line=5,title=+13.4%25 main%2C a turn of a session in app.tel::steps |line| + 5,554 → |line| + 5,968 (+7.5%25)%0Acells |line| + 1,777 → |line| + 2,016 (+13.4%25)%0Awhy: the cap of `walk` in `foldr` rose from 7 to 8, for the call `listPlus "scores " [n]` in `banner` (Score:7)%0Awhy: it uses `banner`, whose code changed
    "#]].assert_eq(&lines(printed("markdown") + &printed("github")));
}
