//! What a client sees while an analysis takes long. A job that waits for the test stands in for it.

use std::sync::mpsc;

use serde_json::{Value, json};

use super::Harness;
use crate::worker::Priority;

const FILE: &str = "app.tel";

#[tokio::test]
async fn old_figures_answer_until_a_refresh_brings_the_new() {
    let (folder, mut worker) = (tempfile::tempdir().unwrap(), None);
    let mut harness = Harness::start(folder.path(), |backend| worker = Some(backend.worker.clone())).await;
    harness.open(FILE, "one = 101\nmain = \\input -> (one, 0)".to_owned()).await;
    harness.request("telomare/settled", Value::Null).await;

    let (release, released) = mpsc::channel::<()>();
    let _ticket = worker.unwrap().submit(Priority::Edit, "Holding".to_owned(), move |_| Ok(released.recv()));
    let begin = harness
        .wait_for(|message| {
            message["params"]["value"]["kind"] == "begin" && message["params"]["value"]["title"] == "Holding"
        })
        .await;
    harness.edit(FILE, "one = 111\nmain = \\input -> (one, 0)".to_owned()).await;
    let hover = harness.request("textDocument/hover", harness.params(FILE)).await;
    assert!(hover["contents"]["value"].as_str().unwrap().starts_with("`main input`: old: ≤ "), "{hover}");
    let hints = harness.request("textDocument/inlayHint", harness.params(FILE)).await;
    assert_eq!(hints[0]["label"], " old: ≤ +203 cells");
    harness.wait_for(|message| message["params"]["state"] == "analyzing").await;

    harness.received.clear();
    drop(release);
    let end = harness.wait_for(|message| message["params"]["token"] == begin["params"]["token"]).await;
    assert_eq!(end["params"]["value"]["kind"], "end");
    harness.wait_for(|message| message["method"] == "workspace/inlayHint/refresh").await;
    harness.request("telomare/settled", Value::Null).await;
    let hints = harness.request("textDocument/inlayHint", harness.params(FILE)).await;
    assert!(hints[0]["label"].as_str().unwrap().ends_with(" cells ↑20"), "{hints}");
}

#[tokio::test]
async fn an_automatic_request_does_not_wait_for_a_fix_that_is_being_tried() {
    let (folder, mut worker) = (tempfile::tempdir().unwrap(), None);
    let mut harness = Harness::start(folder.path(), |backend| worker = Some(backend.worker.clone())).await;
    let text = "count = {\\n -> n, \\recur n -> recur (left n), \\n -> 0}\nmain = \\input -> (count (right input), 1)";
    harness.open(FILE, text.to_owned()).await;
    harness.request("telomare/settled", Value::Null).await;
    let mut params = harness.params(FILE);
    params["range"] = json!({"start": {"line": 1, "character": 0}, "end": {"line": 1, "character": 40}});
    params["context"] = json!({"diagnostics": [], "only": ["quickfix"], "triggerKind": 2});

    let (release, released) = mpsc::channel::<()>();
    let _ticket = worker.unwrap().submit(Priority::Edit, "Holding".to_owned(), move |_| Ok(released.recv()));
    assert_eq!(harness.request("textDocument/codeAction", params.clone()).await, json!([]));

    drop(release);
    params["context"]["triggerKind"] = json!(1);
    let actions = harness.request("textDocument/codeAction", params).await;
    assert_eq!(actions[0]["title"], "Add a refinement that limits the state to at most 1");
}
