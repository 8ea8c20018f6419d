//! Drives the real binary through the language server protocol.

mod actions;
mod calls;
mod clients;
mod examples;
mod files;
mod formatting;
mod freshness;
mod imports;
mod later_dialect;
mod life_cycle;
mod limits;
mod log;
mod navigation;
mod projects;
mod replay;
mod settings;
mod story;
#[path = "../support/mod.rs"]
mod support;
mod typing;

use support::Editor;

/// A small program that needs no imports.
const PROGRAM: &str = r#"count = {\n -> n, \again n -> (again (left n), 0), \n -> 0}
small = \n -> if $20 left n then (1, "too large") else 0
main = \input ->
  let n : small = left input
  in (count n, 0)
"#;

const NO_FAULTS: [&str; 0] = [];

/// An editor with `app.tel` open, and these other files on disk.
fn editing(text: &str, others: &[(&str, &str)]) -> Editor {
    let mut editor = Editor::new(others);
    editor.write("app.tel", text);
    editor.open("app.tel");
    editor
}

/// The line of spliced hints that starts with `start`.
fn hinted_line(editor: &mut Editor, name: &str, start: &str) -> String {
    let hints = editor.hints(name);
    let line = hints.lines().find(|line| line.trim_start().starts_with(start));
    line.unwrap_or_else(|| panic!("no hint is on `{start}` in:\n{hints}")).to_owned()
}
