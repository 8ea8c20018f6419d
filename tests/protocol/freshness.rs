//! Nothing stale passes for current, and nothing depends on the road that led to a text.

use serde_json::{Value, json};

use crate::support::Editor;
use crate::{PROGRAM, editing, hinted_line};

fn arrows(editor: &mut Editor) -> String {
    editor.settle();
    let line = hinted_line(editor, "app.tel", "main");
    line.split(['⟦', '⟧', ' ']).filter(|word| word.starts_with(['↑', '↓'])).collect()
}

#[test]
fn arrows_are_measured_from_the_file_on_disk() {
    let larger = PROGRAM.replace("$20", "$30");
    let mut editor = editing(PROGRAM, &[]);
    editor.replace("app.tel", "$20", "$30");
    let since_saved = arrows(&mut editor);
    assert!(since_saved.starts_with('↑'));

    let mut restarted = Editor::new(&[("app.tel", PROGRAM)]);
    restarted.open_text("app.tel", &larger);
    assert_eq!(arrows(&mut restarted), since_saved);

    // Another program writes the file, and the editor reloads it.
    editor.write("app.tel", PROGRAM.replace("$20", "$40").replace('\n', "\r\n"));
    editor.replace("app.tel", "$30", "$40");
    editor.client.notify("workspace/didChangeWatchedFiles", json!({"changes": []}));
    assert_eq!(arrows(&mut editor), "");
}

#[test]
fn an_import_that_changes_on_disk_moves_no_arrow() {
    let (library, main) = PROGRAM.split_at(PROGRAM.find("main").unwrap());
    let mut editor = editing(&format!("import Lib\n{main}"), &[("Lib.tel", library)]);
    editor.settle();
    let before = editor.hints("app.tel");
    editor.write("Lib.tel", library.replace("$20", "$30"));
    editor.client.notify("workspace/didChangeWatchedFiles", json!({"changes": []}));
    assert_eq!(arrows(&mut editor), "");
    assert_ne!(editor.hints("app.tel"), before);
}

#[test]
fn the_budget_action_has_one_figure_for_one_text() {
    let title = |editor: &mut Editor| {
        editor.client.request("textDocument/codeAction", editor.at("app.tel", "main ="))[0]["title"].clone()
    };
    let text = include_str!("../../corpus/connect_three.tel");
    let mut editor = editing(text, &[]);
    let at_once = title(&mut editor);
    assert!(at_once.as_str().unwrap().contains("budget"));
    editor.settle();
    editor.replace("app.tel", "\nmain", "\n\nmain");
    assert_eq!(title(&mut editor), at_once);
}

#[test]
fn a_setting_that_is_removed_returns_to_its_default() {
    let hidden = json!({"telomare": {"hints": {"steps": false}}});
    let removals = [json!({"telomare": {}}), json!({"telomare": null}), json!({}), Value::Null];
    for (capabilities, removed) in [json!({}), Editor::full_capabilities()]
        .iter()
        .flat_map(|it| removals.iter().map(move |removed| (it, removed)))
    {
        let mut editor = Editor::with(&[], capabilities.clone(), Value::Null);
        editor.open_text("app.tel", PROGRAM);
        editor.client.notify("workspace/didChangeConfiguration", json!({"settings": hidden}));
        editor.settle();
        assert!(!editor.hints("app.tel").contains("steps"));
        editor.client.unread.clear();
        editor.client.notify("workspace/didChangeConfiguration", json!({"settings": removed}));
        editor.next_diagnostics("app.tel");
        assert!(editor.hints("app.tel").contains("steps"), "{removed}");
    }
}

#[test]
fn the_status_is_never_ready_on_a_file_with_errors() {
    for (comment, code) in [("-- @budget cells 1", "budget-exceeded: "), ("-- @Budget", "budget-syntax: ")] {
        let mut editor = Editor::with(&[], json!({}), json!({"status": true}));
        editor.open_text("app.tel", &PROGRAM.replace("main", &format!("{comment}\nmain")));
        editor.settle();
        let statuses: Vec<_> =
            editor.client.unread.iter().filter(|it| it["method"] == "telomare/status").collect();
        assert!(statuses.iter().all(|status| status["params"]["state"] != "ready"), "{statuses:?}");
        assert!(statuses.last().unwrap()["params"]["text"].as_str().unwrap().starts_with(code));
    }
}
