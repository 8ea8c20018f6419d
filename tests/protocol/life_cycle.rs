//! Starting, ending, cancelling, and messages that break the rules.

use serde_json::{Value, json};

use crate::support::{Client, Editor};
use crate::{PROGRAM, editing};

fn error_code(reply: Result<Value, Value>) -> i64 {
    reply.expect_err("the request fails")["code"].as_i64().unwrap()
}

#[test]
fn requests_are_refused_before_initialize_and_after_shutdown() {
    let home = tempfile::tempdir().unwrap();
    let mut client = Client::start(home.path());
    let (query, start) = (json!({"query": ""}), json!({"capabilities": {}}));
    assert_eq!(error_code(client.try_request("workspace/symbol", query.clone())), -32002);
    assert_eq!(error_code(client.try_request("shutdown", Value::Null)), -32002);
    assert_eq!(client.request("initialize", start.clone())["serverInfo"]["name"], "telomare-analyzer");
    assert_eq!(error_code(client.try_request("initialize", start)), -32600);
    assert_eq!(client.request("workspace/symbol", query.clone()), json!([]));
    client.request("shutdown", Value::Null);
    assert_eq!(error_code(client.try_request("workspace/symbol", query)), -32600);
}

#[test]
fn exit_after_shutdown_succeeds_with_the_input_still_open() {
    for params in [Value::Null, json!({})] {
        let mut editor = editing(PROGRAM, &[]);
        assert_eq!(editor.client.request("shutdown", params.clone()), Value::Null);
        editor.client.notify("exit", params);
        assert_eq!(editor.client.exit_code(), Some(0));
    }
}

#[test]
fn exit_without_shutdown_fails() {
    let mut editor = editing(PROGRAM, &[]);
    editor.client.notify("exit", Value::Null);
    assert_eq!(editor.client.exit_code(), Some(1));
}

#[test]
fn the_server_ends_with_a_client_that_dies_in_mid_message() {
    // The server is still waiting for the answer to its request for the settings.
    let mut editor = editing(PROGRAM, &[]);
    editor.client.send_bytes(b"Content-Length: 100\r\n\r\n{");
    editor.client.close_input();
    assert_eq!(editor.client.exit_code(), Some(1));
}

#[test]
fn malformed_messages_get_errors_and_the_server_goes_on() {
    let mut editor = editing(PROGRAM, &[]);
    let client = &mut editor.client;
    for body in ["", "not json", r#"{"a": "\u"}"#, &"[".repeat(100_000)] {
        client.send_body(body);
        assert_eq!(error_code(client.reply(&Value::Null)), -32700);
    }
    for header in ["Content-Length: many", "Content-Length: 99999999999", "Other: 2"] {
        client.send_bytes(format!("{header}\r\n\r\n{{}}").as_bytes());
        assert_eq!(error_code(client.reply(&Value::Null)), -32700);
    }
    for body in ["[]", "7", "{}", r#"{"jsonrpc": "2.0", "method": 7}"#] {
        client.send_body(body);
        assert_eq!(error_code(client.reply(&Value::Null)), -32600);
    }
    client.send_body(r#"{"jsonrpc": "1.0", "id": "x", "method": "shutdown"}"#);
    assert_eq!(error_code(client.reply(&json!("x"))), -32600);
    client.send_body(r#"{"jsonrpc": "2.0", "id": 4711, "result": "a reply to nothing"}"#);
    client.notify("textDocument/didChange", json!({"wrong": true}));
    client.notify("$/unknown", json!({}));
    assert_eq!(error_code(client.try_request("$/unknown", json!({}))), -32601);
    assert_eq!(error_code(client.try_request("unknown", json!({}))), -32601);
    assert_eq!(error_code(client.try_request("textDocument/hover", json!({}))), -32602);
    assert!(editor.hover("app.tel", "main").starts_with("`main input`"));
}

#[test]
fn waiting_requests_block_no_other_and_can_be_cancelled() {
    let mut editor = editing(PROGRAM, &[]);
    editor.settle();
    // The flame graph needs the thorough tier, which waits for a pause. It never gets one, since all of
    // this arrives at once.
    let flame = json!({"command": "telomare.flameGraph", "arguments": [editor.uri("app.tel")]});
    let change = json!({"textDocument": {"uri": editor.uri("app.tel"), "version": 2}, "contentChanges": []});
    let mut change = json!({"method": "textDocument/didChange", "params": change});
    change["params"]["contentChanges"] = json!([{"text": PROGRAM.replace("$20", "$21")}]);
    let slow = (100..106).map(|id| json!({"id": id, "method": "workspace/executeCommand", "params": flame}));
    let hover = json!({"id": 200, "method": "textDocument/hover", "params": editor.at("app.tel", "main")});
    let cancels = (100..106).map(|id| json!({"method": "$/cancelRequest", "params": {"id": id}}));
    let mut bytes = Vec::new();
    for mut message in [change].into_iter().chain(slow).chain([hover]).chain(cancels) {
        message["jsonrpc"] = "2.0".into();
        telomare_lsp::frame::write(&mut bytes, message.to_string().as_bytes()).unwrap();
    }
    editor.client.send_bytes(&bytes);
    assert_eq!(editor.client.wait_for(|message| message["id"].as_u64() >= Some(100))["id"], 200);
    for id in 100..106 {
        assert_eq!(error_code(editor.client.reply(&json!(id))), -32800);
    }
}

#[test]
fn a_document_that_is_not_open_has_no_answers() {
    let mut editor = editing(PROGRAM, &[]);
    let at = editor.at("app.tel", "main");
    editor.close("app.tel");
    assert_eq!(editor.next_diagnostics("app.tel"), Vec::<Value>::new());
    for method in ["hover", "inlayHint", "definition", "codeAction", "codeLens", "semanticTokens/full"] {
        assert_eq!(editor.client.request(&format!("textDocument/{method}"), at.clone()), Value::Null);
    }
}

#[test]
fn a_client_without_capabilities_gets_only_what_it_knows() {
    let mut editor = Editor::with(&[("Lib.tel", "x = (")], json!({}), Value::Null);
    editor.open_text("app.tel", &format!("import Lib\n-- A *star*.\n{PROGRAM}"));
    assert_eq!(editor.server["capabilities"]["positionEncoding"], "utf-16");
    assert_eq!(editor.server["capabilities"]["renameProvider"], true);
    let found = editor.diagnostics("app.tel");
    assert!(found.iter().all(|it| it.get("relatedInformation").is_none()));
    assert!(found[0]["message"].as_str().unwrap().contains("\nLib:1: "), "{found:?}");
    assert!(editor.hover("app.tel", "count").contains("A *star*."));
    let symbols = editor.client.request("textDocument/documentSymbol", editor.document("app.tel"));
    assert_eq!((&symbols[3]["name"], &symbols[3]["containerName"]), (&json!("n"), &json!("main")));
    let actions = editor.client.request("textDocument/codeAction", editor.at("app.tel", "left input"));
    assert_eq!(actions[0]["command"], "telomare.partialEval");
    assert!(editor.client.unread.iter().all(|it| it["method"] == "textDocument/publishDiagnostics"));
}
