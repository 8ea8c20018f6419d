//! Programs past a limit: the server says so, still answers, and recovers at the next edit.

use crate::{NO_FAULTS, PROGRAM, editing};

fn check(text: &str, code: &str) {
    let mut editor = editing(text, &[]);
    assert_eq!(editor.faults("app.tel"), [code]);
    editor.hints("app.tel");
    editor.hover("app.tel", "main");
    for method in ["semanticTokens/full", "documentSymbol", "foldingRange", "codeLens"] {
        editor.client.request(&format!("textDocument/{method}"), editor.document("app.tel"));
    }
    editor.replace("app.tel", text, PROGRAM);
    assert_eq!(editor.faults("app.tel"), NO_FAULTS);
    let mut fresh = editing(PROGRAM, &[]);
    fresh.settle();
    editor.save("app.tel");
    assert_eq!(editor.hints("app.tel"), fresh.hints("app.tel"));
    assert!(editor.client.process_status("VmHWM").is_none_or(|kilobytes| kilobytes < 500_000));
}

fn check_body(body: &str, code: &str) {
    check(&format!("main = \\input -> ({body}, 0)\n"), code);
}

#[test]
fn deep_nesting() {
    check_body(&"(".repeat(100_000), "limit");
}

#[test]
fn a_huge_literal() {
    check_body("$9000000000000 left input", "limit");
}

#[test]
fn a_file_full_of_definitions() {
    check(&format!("main = 0\n{}", "a = 0\n".repeat(170_000)), "limit");
}

#[test]
fn a_loop_that_sizing_cannot_finish() {
    check_body("$50000 (\\x -> if left x then right x else left x) input", "compiler-gives-up");
}
