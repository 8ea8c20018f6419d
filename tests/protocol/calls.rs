//! The call hierarchy, and the data behind a client's flame graph.

use expect_test::expect;
use serde_json::{Value, json};

use crate::editing;
use crate::support::Editor;

const APP: &str = "import Counting\nmain = \\input -> (double 9, copy (copy 0))\n";
const COUNTING: &str = "copy = {\\n -> n, \\again n -> (again (left n), 0), \\n -> 0}\n\
                        double = \\n -> (copy n, copy n)\n";

/// The items at the other ends of an item's calls, and a line about each.
fn follow(editor: &mut Editor, item: &Value, direction: &str, end: &str) -> (Vec<Value>, String) {
    let calls = editor.client.request(&format!("callHierarchy/{direction}Calls"), json!({"item": item}));
    let calls = calls.as_array().unwrap().iter();
    let line = |call: &Value| {
        let places = call["fromRanges"].as_array().unwrap().len();
        format!("{} ×{places}: {}\n", call[end]["name"], call[end]["detail"])
    };
    (calls.clone().map(|call| call[end].clone()).collect(), calls.map(line).collect())
}

#[test]
fn calls_are_followed_both_ways_through_a_file_that_is_not_open() {
    let mut editor = editing(APP, &[("Counting.tel", COUNTING)]);
    editor.settle();
    let main = editor.client.request("textDocument/prepareCallHierarchy", editor.at("app.tel", "main"));
    let (callees, lines) = follow(&mut editor, &main[0], "outgoing", "to");
    expect![[r#"
        "double" ×1: "82% of the slowest turn; ≤ +107 cells, ≤ 3,012 steps, cap 10"
        "copy" ×2: "14% of the slowest turn; ≤ +84 cells, ≤ 1,488 steps, cap 10"
    "#]]
    .assert_eq(&lines);
    assert_eq!(callees[0]["uri"], editor.uri("Counting.tel"));
    expect![[r#"
        "double" ×2: "80% of the slowest turn; ≤ +107 cells, ≤ 3,012 steps, cap 10"
        "main" ×2: "14% of the slowest turn; ≤ |line| + 136 cells, ≤ |line| + 3,660 steps, cap 10"
    "#]]
    .assert_eq(&follow(&mut editor, &callees[1], "incoming", "from").1);
}

#[test]
fn a_profile_leads_to_the_definitions_in_the_programs_own_files() {
    let mut editor = editing(APP, &[("Counting.tel", COUNTING), ("other.tel", "")]);
    let app = json!([editor.uri("app.tel")]);
    let profile = editor.command("telomare.profile", app.clone()).unwrap();
    let mut definitions = profile["definitions"].as_object().unwrap().iter();
    let (id, double) = definitions.find(|(_, definition)| definition["name"] == "double").unwrap();
    assert_eq!(double["location"]["uri"], editor.uri("Counting.tel"));
    assert_eq!(double["location"]["range"]["start"], json!({"line": 1, "character": 0}));
    let mut stacks = profile["steps"]["stacks"].as_array().unwrap().iter();
    assert!(stacks.any(|stack| stack["calls"][1].as_u64() == id.parse().ok()));

    let sources = editor.command("telomare.sources", app).unwrap();
    assert_eq!(sources, json!([editor.uri("app.tel"), editor.uri("Counting.tel")]));
}
