//! Texts and paths as they come.

use serde_json::{Value, json};

use crate::support::Editor;
use crate::{NO_FAULTS, PROGRAM, editing, hinted_line};

fn labels(editor: &mut Editor, name: &str) -> Vec<(Value, Value)> {
    let hints = editor.client.request("textDocument/inlayHint", editor.whole(name));
    hints.as_array().unwrap().iter().map(|it| (it["position"]["line"].clone(), it["label"].clone())).collect()
}

#[test]
fn a_file_as_people_save_it_has_the_hints_of_a_clean_one() {
    let mut editor = editing(PROGRAM, &[]);
    let variants = [
        PROGRAM.replace('\n', "\r\n"),
        format!("\u{feff}{PROGRAM}"),
        PROGRAM.replace("\n  ", "\n\t"),
        PROGRAM.replace('\n', " -- é😀\u{2028}\n"),
        PROGRAM.trim_end().to_owned(),
    ];
    let name = |index| format!("variant{index}.tel");
    variants.iter().enumerate().for_each(|(index, text)| editor.open_text(&name(index), text));
    editor.settle();
    let clean = labels(&mut editor, "app.tel");
    assert!(!clean.is_empty());
    for (index, text) in variants.iter().enumerate() {
        assert_eq!(labels(&mut editor, &name(index)), clean, "{text:?}");
    }
}

#[test]
fn each_encoding_counts_edits_and_answers() {
    for (encoding, emoji) in [("utf-8", 4), ("utf-16", 2), ("utf-32", 1)] {
        let capabilities = json!({"general": {"positionEncodings": ["unknown", encoding, "utf-16"]}});
        let mut editor = Editor::with(&[], capabilities, Value::Null);
        assert_eq!(editor.server["capabilities"]["positionEncoding"], encoding);
        editor.open_text("app.tel", "x = (\"😀\", 0)");
        let at = |character: u32| json!({"line": 0, "character": character + emoji});
        let change = json!({"range": {"start": at(9), "end": at(10)}, "text": "missing"});
        let document = json!({"uri": editor.uri("app.tel"), "version": 2});
        editor
            .client
            .notify("textDocument/didChange", json!({"textDocument": document, "contentChanges": [change]}));
        assert_eq!(
            editor.diagnostics("app.tel")[0]["range"],
            json!({"start": at(9), "end": at(16)}),
            "{encoding}"
        );
    }
}

#[test]
fn edits_and_requests_outside_the_text_are_clamped() {
    let mut editor = editing("x = 1\r\ny = 2", &[]);
    let at = |line: u32, character: u32| json!({"line": line, "character": character});
    let changes = json!([
        {"range": {"start": at(0, 99), "end": at(0, 4)}, "text": "y"},
        {"range": {"start": at(u32::MAX, 0), "end": at(u32::MAX, u32::MAX)}, "text": "\nz = missing"},
    ]);
    let document = json!({"uri": editor.uri("app.tel"), "version": 2});
    editor
        .client
        .notify("textDocument/didChange", json!({"textDocument": document, "contentChanges": changes}));
    let found = editor.diagnostics("app.tel");
    assert_eq!((found.len(), &found[0]["range"]["start"]), (1, &at(2, 4)));
    let outside = json!({
        "textDocument": document, "position": at(99, 99), "range": {"start": at(99, 99), "end": at(0, 0)},
        "context": {"diagnostics": [], "includeDeclaration": true, "triggerKind": 1, "isRetrigger": false},
    });
    for method in
        ["hover", "completion", "signatureHelp", "definition", "references", "codeAction", "inlayHint"]
    {
        editor.client.request(&format!("textDocument/{method}"), outside.clone());
    }
}

#[test]
fn a_file_past_the_size_limit_says_so_and_the_next_edit_recovers() {
    let padding = "-- Padding.\n".repeat(100_000);
    let mut editor = editing(&format!("{PROGRAM}{padding}"), &[]);
    assert_eq!(editor.faults("app.tel"), ["limit"]);
    assert_eq!(editor.hover("app.tel", "main"), "");
    editor.client.request("textDocument/codeAction", editor.at("app.tel", "main"));
    editor.replace("app.tel", &padding, "");
    assert_eq!(editor.faults("app.tel"), NO_FAULTS);
}

#[test]
fn an_untitled_buffer_finds_imports_in_the_workspace() {
    let mut editor = Editor::new(&[("Lib.tel", "one = 1")]);
    editor.open_text("untitled:Untitled-1", "import Lib\nmain = \\input -> (one, 0)");
    assert_eq!(editor.faults("untitled:Untitled-1"), NO_FAULTS);
    assert!(hinted_line(&mut editor, "untitled:Untitled-1", "main").contains("cells"));
}

#[test]
fn one_path_in_two_spellings_is_one_document_and_is_answered_as_it_was_opened() {
    let mut editor = Editor::new(&[("a b[é]#%/Lib.tel", "old = 1")]);
    let root = editor.uri("");
    let (app, library) =
        (format!("{root}/a%20b[%C3%A9]%23%25/app.tel"), format!("{root}/a%20b%5b%c3%a9%5d%23%25/Lib.tel"));
    editor.open_text(&library, "new = 1");
    editor.open_text(&app, "import Lib\nmain = \\input -> (new, 0)");
    assert_eq!(editor.faults(&app), NO_FAULTS);
    let mut at = editor.at(&app, "new");
    at["textDocument"]["uri"] = format!("{root}/a%20b%5B%C3%A9%5D%23%25/app.tel").into();
    assert_eq!(editor.client.request("textDocument/definition", at)[0]["uri"], library);
}

#[cfg(unix)]
#[test]
fn a_buffer_stands_in_for_its_file_through_a_link() {
    let mut editor = Editor::new(&[("real/Other.tel", "old = 1")]);
    std::os::unix::fs::symlink(editor.path("real/Other.tel"), editor.path("Lib.tel")).unwrap();
    std::os::unix::fs::symlink(editor.path("real"), editor.path("linked")).unwrap();
    editor.open_text("app.tel", "import Lib\nmain = \\input -> (new, 0)");
    assert_eq!(editor.faults("app.tel"), ["unresolved"]);
    editor.open_text("linked/Other.tel", "new = 1");
    assert_eq!(editor.faults("app.tel"), NO_FAULTS);
}

#[test]
fn an_import_that_cannot_be_read_says_why() {
    let mut editor = Editor::new(&[("Folder.tel/inside", "")]);
    editor.write("Latin.tel", b"-- caf\xe9");
    let mut cases = vec![("Latin", "line 1 is not UTF-8"), ("Folder", "not a regular file")];
    if cfg!(unix) {
        assert!(
            std::process::Command::new("mkfifo").arg(editor.path("Pipe.tel")).status().unwrap().success()
        );
        cases.push(("Pipe", "not a regular file"));
    }
    editor
        .open_text("app.tel", &cases.iter().map(|(name, _)| format!("import {name}\n")).collect::<String>());
    let found = editor.diagnostics("app.tel");
    assert_eq!(found.len(), cases.len(), "{found:?}");
    for (diagnostic, (_, reason)) in found.iter().zip(cases) {
        assert!(diagnostic["message"].as_str().unwrap().contains(reason), "{diagnostic}");
    }
}
