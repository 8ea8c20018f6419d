//! Indentation, snippets and module names, as the keys come.

use serde_json::{Value, json};

use crate::actions::choose;
use crate::support::Editor;
use crate::{NO_FAULTS, editing};

fn offered(editor: &mut Editor, needle: &str) -> Vec<Value> {
    let at = editor.at("app.tel", needle);
    editor.client.request("textDocument/completion", at)["items"].as_array().unwrap().clone()
}

#[test]
fn a_new_line_goes_under_the_definitions_of_its_let() {
    let mut editor = editing("a = (\"😀\", let b = 1\r\n", &[]);
    let mut at = editor.document("app.tel");
    at["position"] = json!({"line": 1, "character": 0});
    at["ch"] = "\n".into();
    at["options"] = json!({"tabSize": 8, "insertSpaces": false});
    let edits = editor.client.request("textDocument/onTypeFormatting", at);
    editor.apply("app.tel", &edits);
    assert_eq!(editor.text("app.tel").lines().last(), Some(&*" ".repeat(14)));
}

#[test]
fn modules_are_offered_after_import() {
    let mut editor =
        editing("import qualified \n", &[("Lists.tel", ""), ("no name.tel", ""), ("notes.txt", "")]);
    let labels: Vec<Value> = offered(&mut editor, "\n").iter().map(|item| item["label"].clone()).collect();
    assert_eq!(labels, ["Lists", "Prelude"]);
}

#[test]
fn a_snippet_hangs_from_its_own_column() {
    let mut editor = editing("a = let\n", &[]);
    let items = offered(&mut editor, "\n");
    let snippet = items.iter().find(|item| item["label"] == "let" && item["insertTextFormat"] == 2).unwrap();
    assert_eq!(snippet["textEdit"]["newText"], "let ${1:name} = ${2:0}\n    in ${3:$1}");
}

#[test]
fn one_fix_indents_a_block() {
    let mut editor = editing("a = let b = 1\n      c = 2\n     d = 3\n    in (b, (c, d))\n", &[]);
    choose(&mut editor, "c = 2", "Indent 2 lines");
    assert_eq!(editor.faults("app.tel"), NO_FAULTS);
}

#[test]
fn a_budget_is_raised_from_its_own_error() {
    let mut editor = editing("-- @budget steps 1\nmain = \\input -> (\"hi\", 0)\n", &[]);
    assert_eq!(editor.faults("app.tel"), ["budget-exceeded"]);
    choose(&mut editor, "-- @budget", "Set the budget");
    assert_eq!(editor.faults("app.tel"), NO_FAULTS);
}
