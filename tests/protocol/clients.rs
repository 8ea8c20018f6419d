//! What the protocol allows a client to send, and what it promises in return.

use serde_json::{Value, json};

use crate::support::{Client, Editor};
use crate::{NO_FAULTS, PROGRAM, editing};

#[test]
fn a_uri_comes_back_as_the_client_spelt_it() {
    let mut editor = Editor::new(&[]);
    let root = editor.uri("") + "/";
    for uri in
        [format!("{root}my gäme/app.tel"), format!("{}app.tel", root.replace("file://", "file://localhost"))]
    {
        editor.open_text(&uri, PROGRAM);
        assert_eq!(editor.faults(&uri), NO_FAULTS);
        let mut at = editor.at(&uri, "count");
        assert_eq!(editor.client.request("textDocument/definition", at.clone())[0]["uri"], uri);
        at["newName"] = "tally".into();
        assert!(editor.client.request("textDocument/rename", at)["changes"][&uri].is_array());
    }
}

#[test]
fn unknown_values_in_initialize_are_ignored() {
    let home = tempfile::tempdir().unwrap();
    let capabilities = json!({
        "general": {"positionEncodings": ["utf-7", "utf-8"]},
        "workspace": {"workspaceEdit": {"resourceOperations": ["copy"], "failureHandling": "retry"}},
        "textDocument": {"hover": {"contentFormat": ["asciidoc", "markdown"]}, "rename": true},
    });
    let params = json!({"processId": -1, "rootUri": "", "trace": "compact", "capabilities": capabilities});
    let server = Client::start(home.path()).request("initialize", params);
    assert_eq!(server["capabilities"]["positionEncoding"], "utf-8");
}

#[test]
fn half_a_surrogate_pair_keeps_our_text_in_step() {
    let mut editor = editing("x = (\"😀\", 0)", &[]);
    let at = |character: u32| json!({"line": 0, "character": character});
    // The first edit leaves half of the emoji, and the second adds another half.
    let changes = [(7, 8, ""), (7, 7, "HALF"), (11, 12, "missing")]
        .map(|(start, end, text)| json!({"range": {"start": at(start), "end": at(end)}, "text": text}));
    let params =
        json!({"textDocument": {"uri": editor.uri("app.tel"), "version": 2}, "contentChanges": changes});
    let message = json!({"jsonrpc": "2.0", "method": "textDocument/didChange", "params": params});
    editor.client.send_body(&message.to_string().replace("HALF", "\\ud800"));
    let found = editor.diagnostics("app.tel");
    assert_eq!((found.len(), &found[0]["range"]), (1, &json!({"start": at(11), "end": at(18)})), "{found:?}");
}

#[test]
fn a_hint_belongs_to_one_of_two_ranges_that_meet() {
    let mut editor = editing("a = 100\nb = 200", &[]);
    let mut lines = |from: (u32, u32), to: (u32, u32)| {
        let [start, end] = [from, to].map(|(line, character)| json!({"line": line, "character": character}));
        let params =
            json!({"textDocument": {"uri": editor.uri("app.tel")}, "range": {"start": start, "end": end}});
        let hints = editor.client.request("textDocument/inlayHint", params);
        let mut lines: Vec<_> =
            hints.as_array().unwrap().iter().map(|it| it["position"]["line"].to_string()).collect();
        lines.dedup();
        lines.join(" ")
    };
    assert_eq!([lines((0, 0), (0, 7)), lines((0, 7), (1, 0)), lines((1, 0), (1, 7))], ["", "0", "1"]);
    assert_eq!([lines((0, 0), (9, 0)), lines((2, 0), (9, 0))], ["0 1", ""]);
}

#[test]
fn the_actions_of_a_save_are_answered_before_any_analysis() {
    let mut editor = Editor::new(&[]);
    let kinds = &editor.server["capabilities"]["codeActionProvider"]["codeActionKinds"];
    assert_eq!(*kinds, json!(["quickfix", "refactor.rewrite", "refactor.extract"]));
    // A request that waited would be answered after the one that follows it.
    editor.open_text("app.tel", include_str!("../../corpus/connect_three.tel"));
    let mut at = editor.at("app.tel", "main =");
    at["context"] = json!({"only": ["source.fixAll"], "diagnostics": [{"of": "another tool"}]});
    let id = editor.client.ask("textDocument/codeAction", at);
    editor.client.ask("textDocument/codeLens", editor.document("app.tel"));
    let first = editor.client.wait_for(|message| message.get("method").is_none());
    assert_eq!((&first["id"], &first["result"]), (&id, &Value::Array(Vec::new())));
}

#[cfg(unix)]
#[test]
fn the_server_ends_when_the_clients_process_is_gone() {
    let home = tempfile::tempdir().unwrap();
    let mut parent = std::process::Command::new("sleep").arg("60").spawn().unwrap();
    let mut client = Client::start(home.path());
    client.request("initialize", json!({"processId": parent.id(), "capabilities": {}}));
    parent.kill().and_then(|()| parent.wait()).unwrap();
    assert_eq!(client.exit_code(), Some(1));
}

#[test]
fn a_completion_has_a_kind_that_the_client_knows() {
    for (offered, kind) in [(json!({}), 12), (json!({"valueSet": []}), 21)] {
        let capabilities = json!({"textDocument": {"completion": {"completionItemKind": offered}}});
        let mut editor = Editor::with(&[], capabilities, Value::Null);
        editor.open_text("app.tel", "one = 1\ntwo = on;");
        let list = editor.client.request("textDocument/completion", editor.at("app.tel", ";"));
        assert_eq!(
            list["items"].as_array().unwrap().iter().find(|it| it["label"] == "one").unwrap()["kind"],
            kind
        );
    }
}
