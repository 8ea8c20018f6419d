//! Settings, by each of their three roads, and the options for particular editors.

use serde_json::json;

use crate::support::Editor;
use crate::{NO_FAULTS, PROGRAM, editing};

fn kinds(editor: &mut Editor) -> Vec<&'static str> {
    let hints = editor.hints("app.tel");
    ["cells", "steps", "cap"].into_iter().filter(|kind| hints.contains(kind)).collect()
}

#[test]
fn initialization_options_hold_until_the_client_sends_others() {
    let options = json!({"hints": {"steps": false, "caps": "no boolean"}});
    let mut editor = Editor::with(&[], Editor::full_capabilities(), options);
    editor.open_text("app.tel", PROGRAM);
    editor.client.notify("workspace/didChangeConfiguration", json!({"settings": {}}));
    editor.settle();
    assert_eq!(kinds(&mut editor), ["cells", "cap"]);

    editor.client.unread.clear();
    let settings = json!({"telomare": {"hints": {"cells": false, "caps": false}}});
    editor.client.notify("workspace/didChangeConfiguration", json!({"settings": settings}));
    assert_eq!(kinds(&mut editor), ["steps"]);
    editor.client.next("workspace/inlayHint/refresh");
}

#[test]
fn a_library_folder_is_pulled_from_the_client() {
    let mut editor = editing("import Lib\nx = one", &[("vendor/Lib.tel", "one = 1")]);
    assert_eq!(editor.client.next("workspace/configuration")["items"][0]["section"], "telomare");
    assert_ne!(editor.faults("app.tel"), NO_FAULTS);
    editor.client.answers.insert("workspace/configuration", json!([{"libraries": ["vendor"]}]));
    editor.client.notify("workspace/didChangeConfiguration", json!({"settings": null}));
    while !editor.next_diagnostics("app.tel").is_empty() {}
}

#[test]
fn a_client_can_ask_for_a_refresh_after_every_edit() {
    let mut editor = Editor::with(&[], json!({}), json!({"refreshHints": true}));
    editor.open_text("app.tel", "x = 1");
    let refresh = editor.client.wait_for(|message| message["method"] == "workspace/inlayHint/refresh");
    assert_eq!(refresh.get("params"), None);
    editor.client.next("workspace/inlayHint/refresh");
    editor.replace("app.tel", "1", "2");
    editor.client.next("workspace/inlayHint/refresh");
}
