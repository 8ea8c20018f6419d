//! The main job, on the corpus's largest program.

use serde_json::json;

use crate::support::Editor;
use crate::{NO_FAULTS, PROGRAM, editing, hinted_line};

const GAME: &str = include_str!("../../corpus/connect_three.tel");

#[test]
fn bounds_appear_go_with_a_refinement_and_come_back() {
    let mut editor = editing(GAME, &[]);
    for function in ["itemAt", "pieceAt", "hasWon", "draw ", "judge", "play "] {
        let line = hinted_line(&mut editor, "app.tel", function);
        assert!(["⟦≤ +", " cells⟧", " steps⟧", "⟦cap "].iter().all(|part| line.contains(part)), "{line}");
    }
    assert!(hinted_line(&mut editor, "app.tel", "main").contains("|line| + "));
    assert_eq!(editor.faults("app.tel"), NO_FAULTS);
    let (hints, hover) = (editor.hints("app.tel"), editor.hover("app.tel", "hasWon player"));
    assert!(
        hover.starts_with("`hasWon player board`: ≤ +") && hover.contains("holds three spots"),
        "{hover}"
    );
    assert!(editor.hover("app.tel", "main").contains("Highest peak found"));

    editor.replace("app.tel", "line : oneKey = left", "line = left");
    let found = editor.next_diagnostics("app.tel");
    let error = found.iter().find(|it| it["code"] == "unbounded-input").expect("the bound is unknown");
    assert_eq!(error["severity"], 1);
    assert!(error["message"].as_str().unwrap().contains("Before the edit, a turn took ≤ "), "{error}");
    assert!(error["relatedInformation"].is_array(), "{error}");
    assert!(hinted_line(&mut editor, "app.tel", "main").contains("⟦old: ≤ "));
    assert!(editor.hover("app.tel", "hasWon player").starts_with("`hasWon player board`: old: ≤ +"));

    editor.replace("app.tel", "line = left", "line : oneKey = left");
    assert_eq!(editor.faults("app.tel"), NO_FAULTS);
    assert_eq!(editor.hints("app.tel"), hints);
}

#[test]
fn movement_shows_until_the_next_save() {
    let mut editor = editing(PROGRAM, &[]);
    editor.settle();
    editor.replace("app.tel", "$20", "$30");
    assert!(hinted_line(&mut editor, "app.tel", "count").contains("steps ↑"));
    editor.save("app.tel");
    assert!(!editor.hints("app.tel").contains(['↑', '↓']));
    editor.replace("app.tel", "$30", "$20");
    assert!(hinted_line(&mut editor, "app.tel", "count").contains("steps ↓"));
}

#[test]
fn a_burst_of_edits_is_applied_and_published_in_order() {
    let mut editor = editing(PROGRAM, &[]);
    let mut held = Vec::new();
    for number in 20..520 {
        editor.replace("app.tel", &format!("${number} "), &format!("${} ", number + 1));
        held.push(editor.client.ask("textDocument/inlayHint", editor.whole("app.tel")));
    }
    for id in &held {
        assert!(editor.client.reply(id).err().is_none_or(|error| error["code"] == -32801));
    }
    let line = hinted_line(&mut editor, "app.tel", "in");
    assert!(line.contains("cap 521"), "{line}");
    editor.settle();
    let published =
        editor.client.unread.iter().filter(|it| it["method"] == "textDocument/publishDiagnostics");
    let versions: Vec<_> = published.map(|it| it["params"]["version"].as_u64().unwrap()).collect();
    assert!(versions.is_sorted() && versions.last() == Some(&501), "{versions:?}");
}

#[test]
fn the_status_gives_the_bound_or_the_fault() {
    let mut editor = Editor::with(&[], json!({}), json!({"status": true}));
    let last_status = |editor: &mut Editor| {
        editor.settle();
        let status =
            &editor.client.unread.iter().rfind(|it| it["method"] == "telomare/status").unwrap()["params"];
        assert_eq!(status["uri"], editor.uri("app.tel"));
        format!("{}: {}", status["state"].as_str().unwrap(), status["text"].as_str().unwrap())
    };
    editor.open_text("app.tel", PROGRAM);
    assert!(last_status(&mut editor).starts_with("ready: ≤ "));
    editor.replace("app.tel", "(count", "((count");
    assert_eq!(last_status(&mut editor), "failed: no bound: syntax");
}

#[cfg(target_os = "linux")]
#[test]
fn memory_and_threads_stay_flat() {
    let mut editor = editing(PROGRAM, &[]);
    let mut after_edits = |count: u32| {
        for number in 0..count {
            editor.replace("app.tel", "too large", &format!("too large {number}"));
            editor.hints("app.tel");
            editor.replace("app.tel", &format!("too large {number}"), "too large");
        }
        editor.settle();
        editor.client.unread.clear();
        ["VmRSS", "Threads"].map(|field| editor.client.process_status(field).unwrap())
    };
    let ([early_memory, _], [late_memory, threads]) = (after_edits(100), after_edits(500));
    assert!(late_memory < early_memory + 3_000, "{early_memory} kB grew to {late_memory} kB");
    assert!(threads <= 8, "{threads} threads");
}
