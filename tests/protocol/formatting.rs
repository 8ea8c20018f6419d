//! Formatting a document and a range.

use serde_json::{Value, json};

use crate::editing;
use crate::support::Editor;

fn format(editor: &mut Editor, method: &str, mut parameters: Value) -> Value {
    parameters["options"] = json!({"tabSize": 8, "insertSpaces": false});
    editor.client.request(method, parameters)
}

#[test]
fn a_range_and_then_the_document_are_formatted() {
    let mut editor = editing("a=(\"😀\",2)\r\nb=(3,\r\n 4)\r\n\r\n\r\n", &[]);
    let range = editor.at("app.tel", "2");
    let edits = format(&mut editor, "textDocument/rangeFormatting", range);
    editor.apply("app.tel", &edits);
    assert_eq!(editor.text("app.tel"), "a = (\"😀\", 2)\r\nb=(3,\r\n 4)\r\n\r\n\r\n");

    let document = editor.document("app.tel");
    let edits = format(&mut editor, "textDocument/formatting", document.clone());
    editor.apply("app.tel", &edits);
    assert_eq!(editor.text("app.tel"), "a = (\"😀\", 2)\r\nb = (3,\r\n     4)\r\n");
    assert_eq!(format(&mut editor, "textDocument/formatting", document), json!([]));
}

#[test]
fn a_document_that_does_not_parse_gets_no_edits_and_no_error() {
    let mut editor = editing("a=(1,", &[]);
    let document = editor.document("app.tel");
    assert_eq!(format(&mut editor, "textDocument/formatting", document), Value::Null);
}
