//! Files that depend on each other, in buffers and on disk.

use serde_json::json;

use crate::support::Editor;
use crate::{NO_FAULTS, editing, hinted_line};

const APP: &str = "import Lib\nmain = \\input -> (count 5, 0)\n";
const LIB: &str = "count = {\\n -> n, \\again n -> (again (left n), 0), \\n -> 0}\nspare = \\n -> (n, n)\n";

fn report_change(editor: &mut Editor, name: &str) {
    editor.client.notify(
        "workspace/didChangeWatchedFiles",
        json!({"changes": [{"uri": editor.uri(name), "type": 2}]}),
    );
}

#[test]
fn an_unsaved_import_counts_until_it_is_closed() {
    let mut editor = editing(APP, &[("Lib.tel", LIB)]);
    editor.open("Lib.tel");
    editor.settle();
    editor.client.unread.clear();
    editor.replace("Lib.tel", "count", "tally");
    assert_eq!(editor.faults("app.tel"), ["unresolved"]);
    editor.client.next("workspace/inlayHint/refresh");
    editor.close("Lib.tel");
    assert_eq!(editor.faults("app.tel"), NO_FAULTS);
}

#[test]
fn a_buffer_that_was_never_saved_can_be_imported() {
    let mut editor = editing(APP, &[]);
    assert_ne!(editor.faults("app.tel"), NO_FAULTS);
    editor.open_text("Lib.tel", LIB);
    assert_eq!(editor.faults("app.tel"), NO_FAULTS);
}

#[test]
fn a_fault_in_an_import_stands_at_the_import() {
    let mut editor = editing(APP, &[("Lib.tel", &format!("{LIB}broken = )"))]);
    let found = editor.diagnostics("app.tel");
    assert_eq!((found.len(), &found[0]["code"]), (1, &json!("syntax")), "{found:?}");
    assert_eq!(found[0]["range"], editor.range("app.tel", "Lib"));
    let place = &found[0]["relatedInformation"][0]["location"];
    assert_eq!((&place["uri"], &place["range"]["start"]["line"]), (&json!(editor.uri("Lib.tel")), &json!(2)));
}

#[test]
fn a_watching_client_reports_changes_on_disk() {
    let mut editor = editing(APP, &[("Lib.tel", LIB)]);
    let watchers = &editor.client.next("client/registerCapability")["registrations"][0]["registerOptions"];
    assert_eq!(watchers["watchers"][0]["globPattern"], "**/*.tel");
    editor.write("Lib.tel", LIB.replace("count", "tally"));
    report_change(&mut editor, "Lib.tel");
    assert_eq!(editor.faults("app.tel"), ["unresolved"]);
    editor.write("Lib.tel", LIB);
    report_change(&mut editor, "Lib.tel");
    assert_eq!(editor.faults("app.tel"), NO_FAULTS);
}

#[test]
fn a_renamed_import_is_noticed_without_a_watcher() {
    let mut editor = editing(APP, &[("Lib.tel", LIB)]);
    editor.settle();
    std::fs::rename(editor.path("Lib.tel"), editor.path("Moved.tel")).unwrap();
    while editor.next_diagnostics("app.tel").is_empty() {}
    std::fs::rename(editor.path("Moved.tel"), editor.path("Lib.tel")).unwrap();
    assert!(editor.next_diagnostics("app.tel").is_empty());
}

#[test]
fn imports_in_a_cycle_are_an_error_in_each_file() {
    let mut editor = Editor::new(&[]);
    editor.open_text("A.tel", "import B\na = 1");
    editor.open_text("B.tel", "import A\nb = 1");
    assert_eq!([editor.faults("A.tel"), editor.faults("B.tel")], [["cycle"]; 2]);
}

#[test]
fn a_module_shows_its_costs_in_the_first_open_program_by_path() {
    let options = serde_json::json!({"hints": {"cheap": true}});
    let mut editor = Editor::with(&[("Lib.tel", LIB)], Editor::full_capabilities(), options);
    editor.open("Lib.tel");
    let alone = hinted_line(&mut editor, "Lib.tel", "count");
    assert!(alone.ends_with("⟦cap n + 1⟧"), "{alone}");
    editor.open_text("second.tel", APP);
    assert!(hinted_line(&mut editor, "Lib.tel", "count").ends_with("⟦cap 6⟧"));
    editor.open_text("first.tel", &APP.replace('5', "8"));
    editor.open_text("third.tel", &APP.replace('5', "11"));
    assert!(hinted_line(&mut editor, "Lib.tel", "count").ends_with("⟦cap 9⟧"));
    assert!(hinted_line(&mut editor, "Lib.tel", "spare").contains("cells"));
    assert!(editor.hover("Lib.tel", "count").contains("under `first`"));
    ["first.tel", "second.tel", "third.tel"].into_iter().for_each(|name| editor.close(name));
    assert_eq!(hinted_line(&mut editor, "Lib.tel", "count"), alone);
}

#[test]
fn a_librarys_budget_is_noted_until_an_open_program_enforces_it() {
    let mut editor = Editor::new(&[("Lib.tel", &format!("-- @budget cells 9000\n{LIB}"))]);
    editor.open("Lib.tel");
    let found = editor.diagnostics("Lib.tel");
    assert_eq!((&found[0]["code"], &found[0]["severity"]), (&json!("budget-unenforced"), &json!(3)));
    editor.open_text("app.tel", APP);
    assert!(editor.diagnostics("Lib.tel").is_empty());
}

#[test]
fn the_ledgers_hints_follow_edits_of_its_bank() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus/applications/ledger");
    let read = |name| (name, std::fs::read_to_string(folder.join(name)).unwrap());
    let modules = ["Assoc.tel", "Bank.tel", "Report.tel", "Text.tel", "Valid.tel"].map(read);
    let modules: Vec<_> = modules.iter().map(|(name, text)| (*name, &**text)).collect();
    let mut editor = editing(&read("ledger.tel").1, &modules);
    editor.open("Bank.tel");
    let hints = |editor: &mut Editor| {
        [hinted_line(editor, "app.tel", "main"), hinted_line(editor, "Bank.tel", "pay ")]
    };
    let before = hints(&mut editor);
    assert!(before[0].contains("⟦≤ |line| + ") && before[1].contains("⟦≤ +"), "{before:?}");
    editor.replace("Bank.tel", "\"paid\"", "\"the payment has gone through, and is in the log\"");
    for (before, after) in before.iter().zip(hints(&mut editor)) {
        assert!(*before != after && after.contains('↑') && !after.contains("old:"), "{after}");
    }
}
