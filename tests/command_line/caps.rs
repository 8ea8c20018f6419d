//! Whose caps the figures are for, and whether they hold.

use expect_test::expect;
use serde_json::Value;

use crate::{in_project, on};

const WIDE_RULE: &str = "import Prelude\nmain = \\input -> ([dPlus 48 (if input then 0 else 9)], 1)\n";

/// The line that a refinement lets through has up to this many characters.
fn on_line(length: u32, output: &str) -> String {
    format!(
        "import Prelude\n\
         short = \\s -> assert (${length} (\\next l -> and (not ($127 left (left l))) (next (right l))) not s) \"no\"\n\
         main = \\input -> let line : short = left input in ({output}, 1)\n"
    )
}

fn faults(report: &Value) -> Vec<&str> {
    let diagnostics = report["diagnostics"].as_array().unwrap().iter();
    diagnostics.map(|it| it["code"].as_str().unwrap()).filter(|&code| code != "embedded-prelude").collect()
}

#[test]
fn the_option_overrides_the_comment_and_the_comment_the_default() {
    let commented = format!("-- @caps safe\n{WIDE_RULE}");
    for (source, flag, caps, code) in [
        (WIDE_RULE, "", "compiler", 1),
        (WIDE_RULE, " --caps safe", "safe", 0),
        (&commented, "", "safe", 0),
        (&commented, " --caps compiler", "compiler", 1),
    ] {
        let checked = on(source, &format!("check app.tel --json{flag}"), "");
        let report = checked.json();
        assert_eq!((report["caps"].as_str(), checked.code), (Some(caps), code), "{flag}");
        assert_eq!(report["sites"][0]["proved"], code == 0);
        assert_eq!(on(source, &format!("run app.tel{flag}"), "").code, code, "{flag}");
    }
}

#[test]
fn a_line_too_long_to_walk_gets_its_caps_and_bounds_from_a_formula() {
    let sort = "insert = \\key -> { id, \\recur t -> if dMinus (left t) key\n\
                \x20 then (left t, (recur (left (right t)), right (right t)))\n\
                \x20 else (left t, (left (right t), recur (right (right t)))), \\t -> (key, (0, 0)) }\n\
                flatten = \\tree -> { id, \\recur t rest -> recur (left (right t)) (left t, recur (right (right t)) rest)\n\
                \x20 , \\t rest -> rest } tree 0\n";
    let source = on_line(800, "flatten (foldr insert 0 line)") + sort;
    let checked = on(&source, "check app.tel --caps safe --json", "");
    let report = checked.json();
    assert_eq!((faults(&report), checked.code), (vec![], 0));
    assert!(report["sites"].as_array().unwrap().iter().all(|site| site["proved"] == true));
    let steps = |bounds: &Value| bounds["steps"]["max"][0]["constant"].as_u64().unwrap();
    let insert = report["functions"].as_array().unwrap().iter().find(|it| it["name"] == "insert").unwrap();
    assert!(steps(&insert["called"]) <= steps(&report["program"]["session"]));
    assert_eq!(on(&source, "run app.tel --caps safe", "telomare\n").stdout, "\naeelmort\n");
}

#[test]
fn a_program_that_the_compiler_cannot_size_gets_figures_and_runs() {
    let source = on_line(30, "quicksort line");
    let checked = on(&source, "check app.tel --json", "");
    let report = checked.json();
    assert_eq!((faults(&report), checked.code), (vec!["compiler-gives-up"], 0));
    assert_eq!((&report["verdict"], &report["caps"]), (&"unknown".into(), &"safe".into()));
    assert!(report["program"]["session"]["steps"]["max"].is_array());
    assert!(report["sites"].as_array().unwrap().iter().all(|site| site["proved"] == true));
    assert_eq!(on(&source, "run app.tel", "telomare\n").stdout, "\naeelmort\n");
    assert_eq!(faults(&on(&source, "check app.tel --json --caps compiler", "").json()), ["bound-unknown"]);
}

#[test]
fn caps_that_had_to_be_guessed_name_the_call_that_swells() {
    let source = on_line(9, "[foldl (\\n c -> dPlus c (dTimes 10 n)) 0 line]");
    let report = on(&source, "check app.tel --json --caps safe", "").json();
    let overflow = report["diagnostics"].as_array().unwrap().iter().find(|it| it["code"] == "cap-too-small");
    let message = overflow.unwrap()["message"].as_str().unwrap();
    assert!(message.contains("valid input may make the call on line 3 recurse"), "{message}");
}

#[test]
fn with_no_caps_even_an_unrefined_program_runs() {
    let source = "import Prelude\nmain = \\input -> (map succ (left input), 1)\n";
    assert_eq!(on(source, "run app.tel --caps none", "HAL\n").stdout, "\nIBM\n");
    assert_eq!(on(source, "check app.tel --json --caps safe", "").json()["verdict"], "unbounded-input");
}

#[test]
fn an_overflow_is_found_though_an_unused_refinement_fails_on_its_turn() {
    let source = "import Prelude\n\
                  digit = \\c -> assert ($47 left c) \"type a digit\"\n\
                  main = \\input ->\n  \
                    let key : digit = left (left input)\n      \
                        width = dPlus 48 (if input then 0 else 9)\n  \
                    in (if input then [key] else [width], 1)\n";
    let report = on(source, "check app.tel --json", "").json();
    let found =
        report["diagnostics"].as_array().unwrap().iter().find(|it| it["code"] == "cap-too-small").unwrap();
    assert_eq!((&found["line"], found["lines"].as_array().unwrap().len()), (&5.into(), 0));
    assert_eq!(on(source, "run app.tel --caps safe", "").stdout, "9\n");
}

#[test]
fn an_overflow_stands_at_the_call_that_overflows_and_not_at_another_of_its_site() {
    let source = "import Prelude\n\
                  small = dPlus 48 1\n\
                  main = \\input -> ([small,\n                  dPlus 48 (if input then 0 else 9)], 1)\n";
    let report = on(source, "check app.tel --json", "").json();
    let found =
        report["diagnostics"].as_array().unwrap().iter().find(|it| it["code"] == "cap-too-small").unwrap();
    assert_eq!(found["line"], 4);
    assert!(on(source, "run app.tel", "").stderr.starts_with("app.tel:4:"));
}

#[test]
fn an_overflow_in_place_of_a_refinements_message_is_a_note() {
    let source = "import Prelude\n\
                  main = \\input -> let n : (\\x -> assert (not ($2 left x)) \"too big\") = left input\n                 \
                                   in (d2c (left (left input)) (pair 97) n, 1)\n";
    let checked = on(source, "check app.tel --json --deny-warnings", "");
    expect![[r#"
        app:1 embedded-prelude: This uses the analyzer's own Prelude. The compiler needs a `Prelude.tel` beside the file, and the figures depend on which one it is.
        app:3 cap-unproved: The compiler caps this recursion at 2, which is enough for valid input. But the line `"1"` fails a refinement and still reaches it, so the run prints a recursion overflow in place of the refinement's message. Pass the refined name here, and not the raw input.
    "#]].assert_eq(&checked.diagnostics());
    assert_eq!(checked.code, 0);
}

#[test]
fn the_ledger_prints_the_same_with_safe_caps_as_with_none() {
    let typed = "pay bob 12\nlist\n";
    let run = |flag| in_project(&format!("run corpus/applications/ledger/ledger.tel{flag}"), typed);
    assert!(run("").stdout.ends_with("paid\nann: 8\nbob: 32\n"));
    assert_eq!(run("").stdout, run(" --caps none").stdout);
}
