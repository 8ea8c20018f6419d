//! The user's session file in the editor, and the commands that replay what the search finds.

use std::process::{Command, Stdio};

use serde_json::json;

use crate::actions::choose;
use crate::support::Editor;
use crate::{NO_FAULTS, editing};

/// Its state is refused after a line that stands in no literal, and that a shell must not expand.
const SAFE: &str = r#"-- @caps safe
import Prelude
short = \s -> assert ($8 (\next l -> and (not ($127 left (left l))) (next (right l))) not s) "long"
main = \input -> let line : short = left input
                     state : (\n -> assert (not ($1 left n)) "opened") = right input
                 in ("?", if listEqual line (map (\c -> left c) "b(!%c") then 2 else or state 1)
"#;
const SECRET: &str = "a' $b";

/// Runs the command in the last line of the message shown, and gives all that it prints.
fn paste(editor: &mut Editor) -> String {
    let message = editor.client.next("window/showMessage")["message"].as_str().unwrap().to_owned();
    let words = shlex::split(message.lines().last().unwrap()).unwrap();
    assert_eq!(words[0], "telomare-analyzer", "{message}");
    let mut command = Command::new(env!("CARGO_BIN_EXE_telomare-analyzer"));
    let output = command.args(&words[1..]).stdin(Stdio::null()).output().unwrap();
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

#[test]
fn a_changed_session_file_shows_a_fault_whose_command_replays_it() {
    let mut editor = editing(SAFE, &[]);
    editor.command("telomare.runWorstCase", json!([editor.uri("app.tel")])).unwrap();
    assert!(paste(&mut editor).contains("live heap peak (measured)"));
    assert_eq!(editor.faults("app.tel"), NO_FAULTS);

    editor.write("app.session", SECRET);
    let changes = json!({"changes": [{"uri": editor.uri("app.session"), "type": 1}]});
    editor.client.notify("workspace/didChangeWatchedFiles", changes);
    let options = editor.command("telomare.runWorstCase", json!([editor.uri("app.tel")])).unwrap();
    assert_eq!((&options[0], &options[1]), (&json!("--caps=safe"), &json!("--meter")));
    paste(&mut editor);
    assert_eq!(editor.faults("app.tel"), ["state-refused"]);

    choose(&mut editor, "(\\n -> assert", "Replay");
    let printed = paste(&mut editor);
    assert!(
        printed.contains("user abort: opened") && printed.contains(&format!("> {SECRET}\n")),
        "{printed}"
    );
}

#[test]
fn a_long_session_is_listed_in_its_diagnostic() {
    let counter = r#"import Prelude
main = \input -> let count : (\n -> assert (not ($4 left n)) "many") = right input in ("", succ count)
"#;
    let mut editor = editing(counter, &[]);
    editor.command("telomare.runWorstCase", json!([editor.uri("app.tel")])).unwrap();
    let found = editor.diagnostics("app.tel");
    let message = found.iter().find(|it| it["code"] == "state-refused").unwrap()["message"].as_str().unwrap();
    assert!(message.contains("\nThe lines are \"\", \"\", \"\", \"\", \"\"."), "{message}");
}
