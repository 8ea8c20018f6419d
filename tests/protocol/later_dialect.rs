//! A program for a later compiler gets one notice, and only what needs no more than its syntax.

use serde_json::json;

use crate::editing;

const PRELUDE: &str =
    "Bool = \\x -> if left x then 0 else 1\nand = \\(a : Bool) (b : Bool) -> if a then b else 0\n";
const APP: &str = "import Prelude\nimport Text\n-- >>> 1\n-- 2\n-- @budget cells 1\n\
                   main = \\input -> if and 1 1 then (greeting, 0) else abrot 1\n";

#[test]
fn figures_runs_and_fixes_are_withheld() {
    let mut editor = editing(APP, &[("Prelude.tel", PRELUDE), ("Text.tel", "greeting = \"hi\"")]);
    editor.open("Text.tel");
    editor.open("Prelude.tel");
    for name in ["app.tel", "Prelude.tel"] {
        assert_eq!(editor.faults(name), ["later-dialect"]);
    }
    for name in ["app.tel", "Prelude.tel", "Text.tel"] {
        assert_eq!(editor.hints(name), "", "{name}");
    }
    assert_eq!(editor.hover("app.tel", "and"), "`and (a : Bool) (b : Bool)`");
    let completions = editor.client.request("textDocument/completion", editor.at("app.tel", "greeting"));
    assert!(completions.to_string().contains("greeting") && !completions.to_string().contains("steps"));
    for method in ["textDocument/codeAction", "textDocument/codeLens"] {
        assert_eq!(editor.client.request(method, editor.whole("app.tel")), json!([]));
    }
    let found = editor.client.request("textDocument/definition", editor.at("app.tel", "and"));
    assert_eq!(found[0]["uri"], editor.uri("Prelude.tel"));
}

#[test]
fn the_figures_from_before_the_prelude_changed_are_not_kept() {
    let mut editor = editing("import Prelude\nmain = \\input -> (and 1 1, 0)", &[]);
    assert!(editor.hints("app.tel").contains("steps"));
    editor.open_text("Prelude.tel", PRELUDE);
    assert_eq!(editor.hints("app.tel"), "");
}
