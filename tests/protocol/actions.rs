//! Code actions, the lens and the commands.

use serde_json::{Value, json};

use crate::support::Editor;
use crate::{NO_FAULTS, PROGRAM, editing};

/// Chooses the action at `needle` whose title starts with `title`, as an editor would.
pub fn choose(editor: &mut Editor, needle: &str, title: &str) {
    let actions = editor.client.request("textDocument/codeAction", editor.at("app.tel", needle));
    let action =
        actions.as_array().unwrap().iter().find(|it| it["title"].as_str().unwrap().starts_with(title));
    let action = action.unwrap_or_else(|| panic!("no `{title}` in {actions}"));
    match action.get("command") {
        Some(command) => _ = editor.client.request("workspace/executeCommand", command.clone()),
        None => editor.apply("app.tel", &action["edit"]["changes"][editor.uri("app.tel")]),
    }
}

fn shown(editor: &mut Editor) -> String {
    editor.client.next("window/showMessage")["message"].as_str().unwrap().to_owned()
}

#[test]
fn a_quick_fix_mends_its_fault() {
    let mut editor = editing(&PROGRAM.replace("(count n", "(cuont n"), &[]);
    assert_eq!(editor.faults("app.tel"), ["unresolved"]);
    choose(&mut editor, "cuont", "");
    assert_eq!(editor.text("app.tel"), PROGRAM);
}

#[test]
fn a_tried_refinement_bounds_the_input() {
    let mut editor = editing(&PROGRAM.replace(" : small", ""), &[]);
    assert_eq!(editor.faults("app.tel"), ["unbounded-input"]);
    choose(&mut editor, "count n, 0", "");
    assert_eq!(editor.faults("app.tel"), NO_FAULTS);
}

#[test]
fn a_budget_is_written_and_then_enforced() {
    let mut editor = editing(PROGRAM, &[]);
    choose(&mut editor, "main", "Add a budget");
    assert_eq!(editor.faults("app.tel"), NO_FAULTS);
    editor.replace("app.tel", "$20", "$200");
    assert!(editor.faults("app.tel").contains(&"budget-exceeded".to_owned()));
    choose(&mut editor, "main", "Set the budget");
    assert_eq!(editor.faults("app.tel"), NO_FAULTS);
}

#[test]
fn only_the_wanted_kinds_are_offered() {
    let mut editor = editing(PROGRAM, &[]);
    for (only, count) in [("refactor", 2), ("refactor.extract", 1), ("quickfix", 0), ("ref", 0)] {
        let mut at = editor.at("app.tel", "main");
        at["context"]["only"] = json!([only]);
        assert_eq!(
            editor.client.request("textDocument/codeAction", at).as_array().unwrap().len(),
            count,
            "{only}"
        );
    }
}

#[test]
fn the_prelude_is_written_beside_the_file_but_never_over_one() {
    let mut editor = editing("import Prelude\nmain = \\input -> (succ 1, 0)", &[]);
    assert_eq!(editor.diagnostics("app.tel")[0]["code"], "embedded-prelude");
    choose(&mut editor, "Prelude", "Write Prelude.tel");
    assert_eq!(editor.diagnostics("app.tel"), Vec::<Value>::new());
    editor.write("Prelude.tel", "mine = 1");
    assert!(editor.command("telomare.writePrelude", json!([editor.uri("app.tel")])).is_err());
    assert_eq!(std::fs::read_to_string(editor.path("Prelude.tel")).unwrap(), "mine = 1");
}

#[test]
fn a_selection_is_evaluated() {
    let mut editor = editing(&format!("{PROGRAM}four = count 4\n"), &[]);
    choose(&mut editor, "count 4", "Partially evaluate: count 4");
    let message = shown(&mut editor);
    assert!(message.starts_with("Result: 4 (") && message.contains(" steps, a peak of "), "{message}");
    choose(&mut editor, "left input", "Partially evaluate");
    assert!(shown(&mut editor).starts_with("Evaluation Error: It needs `input`, a parameter of `main`"));

    let arguments = json!([editor.uri("closed.tel"), editor.range("app.tel", "main"), "Prelude.succ 1"]);
    assert_eq!(editor.command("telomare.partialEval", arguments), Ok(Value::Null));
    assert!(shown(&mut editor).starts_with("Result: 2 ("));
}

#[test]
fn the_lens_runs_the_worst_case() {
    let mut editor = editing(PROGRAM, &[]);
    let lenses = editor.client.request("textDocument/codeLens", editor.document("app.tel"));
    assert_eq!(lenses[0]["range"], editor.range("app.tel", "main"));
    editor.client.request("workspace/executeCommand", lenses[0]["command"].clone());
    let message = shown(&mut editor);
    assert!(message.starts_with("The worst case found is ") && message.contains("It prints:"), "{message}");
}

#[test]
fn the_flame_graph_is_an_svg_of_a_program_with_bounds() {
    let mut editor = editing(PROGRAM, &[]);
    let uri = editor.uri("app.tel");
    let svg = editor.command("telomare.flameGraph", json!([uri, "steps"])).unwrap();
    assert!(["<svg", ">count", "steps"].iter().all(|part| svg.as_str().unwrap().contains(part)));
    editor.replace("app.tel", "main", "other");
    assert_eq!(editor.command("telomare.flameGraph", json!([uri])).unwrap_err()["code"], -32803);
}

#[test]
fn the_version_is_shown_and_wrong_calls_are_refused() {
    let mut editor = Editor::new(&[]);
    assert_eq!(editor.command("telomare.version", json!([])), Ok(json!(env!("CARGO_PKG_VERSION"))));
    assert!(shown(&mut editor).starts_with("Telomare LSP version: "));
    for command in ["telomare.unknown", "telomare.partialEval", "telomare.flameGraph"] {
        assert_eq!(editor.command(command, json!([7])).unwrap_err()["code"], -32602);
    }
}
