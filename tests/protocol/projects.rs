//! Where imports are, and which files a rename reaches, with several folders and with links.

use serde_json::{Value, json};

use crate::support::Editor;
use crate::{NO_FAULTS, editing};

const APP: &str = "import Lib\nmain = \\input -> (one, 0)\n";

/// The files that a rename of the first `needle` edits, or why it is refused.
fn renamed(editor: &mut Editor, name: &str, needle: &str) -> Result<Vec<String>, Value> {
    let mut params = editor.at(name, needle);
    params["newName"] = "uno".into();
    let edit = editor.client.try_request("textDocument/rename", params)?;
    Ok(edit["changes"]
        .as_object()
        .unwrap()
        .keys()
        .map(|uri| uri.replace(&(editor.uri("") + "/"), ""))
        .collect())
}

fn with_folders(files: &[(&str, &str)], options: Value) -> Editor {
    let mut editor = Editor::with(files, Editor::full_capabilities(), options);
    let folder = |name| json!({"uri": editor.uri(name), "name": name});
    let event = json!({"added": [folder("first"), folder("second")], "removed": [folder("")]});
    editor.client.notify("workspace/didChangeWorkspaceFolders", json!({"event": event}));
    editor
}

#[test]
fn each_workspace_folder_has_its_own_imports() {
    let files = [
        ("first/Lib.tel", "one = 1"),
        ("first/app.tel", APP),
        ("first/Other.tel", ""),
        ("second/Lib.tel", "one = 1"),
        ("second/src/app.tel", APP),
    ];
    let mut editor = with_folders(&files, Value::Null);
    editor.open("second/src/app.tel");
    assert_eq!(
        renamed(&mut editor, "second/src/app.tel", "one").unwrap(),
        ["second/Lib.tel", "second/src/app.tel"]
    );
    let importers = editor.client.request("textDocument/references", editor.at("second/src/app.tel", "Lib"));
    assert_eq!(importers.as_array().unwrap().len(), 1);
    editor.open_text("second/stray.tel", "import Other");
    assert_eq!(editor.faults("second/stray.tel"), ["unresolved"]);
}

#[test]
fn a_relative_library_starts_at_the_files_own_workspace_folder() {
    let files = [("first/vendor/Lib.tel", "two = 2"), ("second/vendor/Lib.tel", "one = 1")];
    let mut editor = with_folders(&files, json!({"libraries": ["vendor"]}));
    editor.open_text("second/app.tel", APP);
    assert_eq!(editor.faults("second/app.tel"), NO_FAULTS);
}

#[test]
fn a_library_may_lie_outside_the_workspace_and_a_missing_one_is_named() {
    for library in ["../shelf", "~/shelf"] {
        let options = json!({"libraries": [library, "absent"]});
        let mut editor = Editor::with(&[("../shelf/Lib.tel", "one = 1")], json!({}), options);
        editor.open_text("app.tel", APP);
        let found = editor.client.request("textDocument/definition", editor.at("app.tel", "one"));
        assert_eq!(found[0]["uri"], editor.uri("").replace("workspace", "shelf/Lib.tel"), "{library}");
        let warning = editor
            .client
            .wait_for(|it| it["params"]["message"].as_str().is_some_and(|it| it.contains("absent")));
        assert_eq!(warning["method"], "window/showMessage");
    }
}

#[cfg(unix)]
#[test]
fn a_rename_reaches_every_program_that_shares_a_module_by_a_link() {
    let other = APP.replace("Lib", "Alias");
    let files = [("a/Lib.tel", "one = 1"), ("a/app.tel", APP), ("b/app.tel", APP), ("c/app.tel", &other)];
    let mut editor = Editor::new(&files);
    for link in ["b/Lib.tel", "c/Alias.tel"] {
        std::os::unix::fs::symlink("../a/Lib.tel", editor.path(link)).unwrap();
    }
    editor.open("a/app.tel");
    let all = ["a/Lib.tel", "a/app.tel", "b/app.tel", "c/app.tel"];
    assert_eq!(renamed(&mut editor, "a/app.tel", "one").unwrap(), all);
    editor.open("a/Lib.tel");
    assert_eq!(renamed(&mut editor, "a/Lib.tel", "one").unwrap(), all);
    editor.open("b/Lib.tel");
    assert_eq!(renamed(&mut editor, "a/Lib.tel", "one").unwrap().len(), all.len() + 1);
    editor.replace("b/Lib.tel", "1", "2");
    assert!(renamed(&mut editor, "a/Lib.tel", "one").unwrap_err().to_string().contains("two names"));
}

#[test]
fn a_rename_inside_the_cached_prelude_is_refused() {
    let mut editor = editing("import Prelude\nmain = \\input -> (succ 1, 0)", &[]);
    let found = editor.client.request("textDocument/definition", editor.at("app.tel", "succ"));
    let uri = found[0]["uri"].as_str().unwrap();
    editor.open_text(uri, telomare_lower::Module::embedded_prelude().text());
    assert!(renamed(&mut editor, uri, "succ =").unwrap_err().to_string().contains("embedded prelude"));
}
