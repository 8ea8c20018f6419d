//! Each feature as an editor sees it, from writing the request to reading the reply.

use serde_json::{Value, json};

use crate::subjects::{GAME, Subject};
use crate::support::Editor;
use crate::{Column, median, median_of, timed};

const COMMENT: &str = "-- a comment";
const HINTS: &str = "textDocument/inlayHint";

pub fn features(subject: &Subject) -> Column {
    let name = subject.entry();
    let text = format!("{COMMENT}\n{}", subject.files()[0].1);
    let open = || {
        let mut editor = Editor::new(&subject.files());
        let time = timed(|| {
            editor.open_text(name, &text);
            editor.client.request(HINTS, editor.whole(name))
        });
        (editor, time)
    };
    let mut column = vec![("open to hints", median_of(|| open().1))];

    let (mut editor, _) = open();
    let literal = format!("\"{}\"", text.rsplit('"').nth(1).expect("the subject has a string"));
    let longer = format!("{}!\"", literal.trim_end_matches('"'));
    column.push(("edit to current hints", edits(&mut editor, name, [&literal, &longer])));
    column.push(("the same, in a comment", edits(&mut editor, name, [COMMENT, "-- another"])));
    editor.settle();

    // The last definition before `main` is used elsewhere, as a name that is worth a hover is.
    let mut names =
        text.lines().filter_map(|line| line.split_whitespace().next().filter(|it| line.starts_with(it)));
    let used = names
        .rfind(|it| it.chars().all(char::is_alphanumeric) && *it != "main")
        .expect("it has a definition");
    let mut at = editor.at(name, &format!("\n{used}"));
    at["position"] = editor.range(name, &format!("\n{used}"))["end"].clone();
    at["newName"] = json!("renamed");
    at["query"] = json!("e");
    at["options"] = json!({"tabSize": 2, "insertSpaces": true});
    for (title, method) in [
        ("hover", "textDocument/hover"),
        ("completion", "textDocument/completion"),
        ("signature help", "textDocument/signatureHelp"),
        ("definition", "textDocument/definition"),
        ("references", "textDocument/references"),
        ("rename", "textDocument/rename"),
        ("code actions", "textDocument/codeAction"),
        ("code lens", "textDocument/codeLens"),
        ("document symbols", "textDocument/documentSymbol"),
        ("workspace symbols", "workspace/symbol"),
        ("formatting", "textDocument/formatting"),
        ("folding", "textDocument/foldingRange"),
        ("semantic tokens", "textDocument/semanticTokens/full"),
    ] {
        column.push((title, median(|| editor.client.request(method, at.clone()))));
    }
    let evaluation = json!([editor.uri(name), editor.range(name, "--"), "main 0"]);
    column.push((
        "evaluation of `main 0`",
        median(|| editor.command("telomare.partialEval", evaluation.clone())),
    ));
    column
}

pub fn during_a_long_analysis() -> Column {
    let (name, text) = ("bowling.tel", include_str!("../../corpus/applications/bowling.tel"));
    let mut editor = Editor::new(&[(name, text)]);
    editor.open(name);
    editor.settle();
    let mut time = |method: &str| {
        median_of(|| {
            editor.replace(name, "bad mark", "bad mark!");
            let at: Value = editor.at(name, "isOver rolls then");
            timed(|| editor.client.request(method, at))
        })
    };
    vec![("hover", time("textDocument/hover")), ("completion", time("textDocument/completion"))]
}

/// The server's resident memory in MB after each 2,000 of 10,000 edits, on Linux. Every tenth edit waits
/// for its hints, and every thousandth for the thorough tier.
pub fn memory_over_edits() -> Vec<u64> {
    let name = "game.tel";
    let mut editor = Editor::new(&[(name, GAME)]);
    editor.open(name);
    let mut figures = Vec::new();
    let mut word = " resigns".to_owned();
    for edit in 1..=10_000 {
        let next = format!(" resigns {edit}");
        editor.replace(name, &format!("{word}\""), &format!("{next}\""));
        word = next;
        if edit % 10 == 0 {
            editor.client.request(HINTS, editor.whole(name));
            editor.client.unread.clear();
        }
        if edit % 1_000 == 0 {
            editor.settle();
        }
        if edit % 2_000 == 0 {
            figures.extend(editor.client.process_status("VmRSS").map(|kilobytes| kilobytes / 1024));
        }
    }
    figures
}

/// Swaps two texts back and forth, and asks for hints each time.
fn edits(editor: &mut Editor, name: &str, mut texts: [&str; 2]) -> f64 {
    median_of(|| {
        editor.client.unread.clear();
        let time = timed(|| {
            editor.replace(name, texts[0], texts[1]);
            editor.client.request(HINTS, editor.whole(name))
        });
        texts.reverse();
        time
    })
}
