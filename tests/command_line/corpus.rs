//! The corpus's verdicts, and its figures as the compiler recorded them.

use expect_test::expect;
use serde_json::{Value, json};
use telomare_term::Data;

use crate::in_project;

#[test]
fn only_the_mistakes_have_errors() {
    let checked = in_project("check corpus --json", "");
    let summary = |line: &str| {
        let report: Value = serde_json::from_str(line).unwrap();
        let diagnostics = report["diagnostics"].as_array().unwrap();
        let faults = diagnostics.iter().filter(|it| it["severity"] == "error" || it["severity"] == "warning");
        let faults: Vec<String> = faults.map(|it| format!("{}@{}", it["code"], it["line"])).collect();
        (!faults.is_empty())
            .then(|| format!("{} {} {}\n", report["file"], report["verdict"], faults.join(" ")))
    };
    expect![[r#"
        corpus/applications/ledger/ledger.tel ok state-refused@34
        corpus/mistakes/bar_chart.tel unbounded-input unbounded-input@9
        corpus/mistakes/default_width.tel ok cap-too-small@8
        corpus/mistakes/dice_or_max.tel ok cap-too-small@12 loose-refinement@14
        corpus/mistakes/even_odd.tel resolve-error cycle@5 cycle@7
        corpus/mistakes/last_item.tel over-budget endless-recursion@6 over-budget@9
        corpus/mistakes/letter_count.tel resolve-error unresolved@8
        corpus/mistakes/nim.tel ok cap-too-small@27
        corpus/mistakes/password.tel unbounded-input unbounded-input@9
        corpus/mistakes/pin_check.tel parse-error syntax@10 syntax@11
        corpus/mistakes/reverse_word.tel reference-crash reference-crash@7
        corpus/mistakes/score_line.tel type-error type@9
        corpus/mistakes/shout.tel unbounded-input unbounded-input@11
        corpus/undo_stack.tel ok state-grows@5
    "#]]
    .assert_eq(&checked.stdout.lines().filter_map(summary).collect::<String>().replace('"', ""));
    assert_eq!(checked.code, 1);
}

/// `recorded.json` holds the programs that need no prelude: caps, and each turn's steps, nodes built and peak.
#[test]
fn caps_steps_and_cells_are_the_compilers() {
    for program in serde_json::from_str::<Vec<Value>>(include_str!("recorded.json")).unwrap() {
        let file = program["file"].as_str().unwrap();
        let report = in_project(&format!("check {file} --json"), "").json();
        let caps: Value =
            report["sites"].as_array().unwrap().iter().map(|site| site["cap"].clone()).collect();
        assert_eq!(caps, program["caps"], "{file}");
        for session in program["sessions"].as_array().unwrap() {
            let lines = session["lines"].as_array().unwrap();
            let typed: String = lines.iter().map(|line| format!("{}\n", line.as_str().unwrap())).collect();
            let run = in_project(&format!("run {file} --json"), &typed).json();
            let turns = run["turns"].as_array().unwrap().iter();
            let figures: Value =
                turns.map(|turn| json!([turn["steps"], turn["built"], turn["peak"]])).collect();
            assert_eq!(figures, session["turns"], "{file} on {typed:?}");
        }
    }
}

#[test]
fn the_thorough_bounds_are_within_five_percent_of_a_run() {
    for name in ["connect_three", "euclid", "ledger", "pizza_share", "roman", "shop/shop", "mistakes/nim"] {
        let report = in_project(&format!("check corpus/{name}.tel --thorough --json"), "").json();
        for (unit, witness, figure) in [("cells", "largest", "peak"), ("steps", "slowest", "steps")] {
            let bound = report["program"]["session"][unit]["max"][0]["constant"].as_u64().unwrap();
            let witness = &report["program"][witness];
            // The constant leaves out the line, so the run must too.
            let line = witness["lines"].as_array().unwrap().last().map_or("", |it| it.as_str().unwrap());
            let run = witness[figure].as_u64().unwrap() - Data::string(line).size();
            assert!(bound * 100 <= run * 105, "{name}: {bound} {unit}, but the worst run found has {run}");
        }
    }
}
