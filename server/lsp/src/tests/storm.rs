//! Seeded storms of edits, requests, cancellations and closes, over files that import each other.

use std::collections::BTreeMap;
use std::time::Duration;

use serde_json::{Value, json};

use super::Harness;
use crate::{marks, task};

/// Each file, line by line, with alternatives. The first of each is sound; the others change a
/// cost, an import or the verdict.
const FILES: [(&str, &[&[&str]]); 4] = [
    (
        "game.tel",
        &[
            &["import Rules", "import Rules\nimport Count", "import Missing"],
            &[
                "main = \\input -> let n : small = left input in (play n, 0)",
                "main = \\input -> (play (left input), 0)",
            ],
        ],
    ),
    (
        "other.tel",
        &[&["import Count"], &["main = \\input -> (count 3, 0)", "main = \\input -> (count 7, 0)", "x = 1"]],
    ),
    (
        "Rules.tel",
        &[
            &["import Count", "import Count -- é😀"],
            &[
                "small = \\n -> if $4 left n then (1, \"big\") else 0",
                "small = \\n -> if $9 left n then (1, 0) else 0",
            ],
            &["play = \\n -> count n", "play = \\n -> (count n, count 2)", "play = \\n -> count (n"],
        ],
    ),
    (
        "Count.tel",
        &[
            &["", "-- A comment.", "", "import Rules"],
            &["count = {\\n -> n, \\again n -> (again (left n), 0), \\n -> 0}", "count = \\n -> n"],
        ],
    ),
];

const REQUESTS: [&str; 6] = ["inlayHint", "hover", "completion", "codeAction", "references", "codeLens"];

#[tokio::test]
async fn storms_have_no_race_and_end_as_a_fresh_server_does() {
    futures::future::join_all((0..8).map(|seed| async move {
        let folder = tempfile::tempdir().unwrap();
        let mut stormed = Harness::start(folder.path(), |_| {}).await;
        stormed.storm(seed).await;
        // Old hints stand in for those that a fault takes away, and depend on what came before it.
        for (name, ours, fresh) in stormed.beside_a_fresh_server().await {
            if !ours.contains("old: ") && !fresh.contains("old: ") {
                assert_eq!(ours, fresh, "{name}, seed {seed}");
            }
        }
        stormed.mend().await;
        for (name, ours, fresh) in stormed.beside_a_fresh_server().await {
            assert_eq!(ours, fresh, "{name} once mended, seed {seed}");
        }
        let graph = stormed.graph.lock().unwrap();
        assert_eq!(Vec::from_iter(graph.races()), [""; 0], "seed {seed}");
        for kind in ["Session", "Document", "Published", "Result"] {
            assert!(graph.places().any(|place| place.starts_with(kind)), "no access to a {kind} was traced");
        }
    }))
    .await;
}

/// The two mistakes that the design rules out: reading the documents after a wait, and publishing
/// diagnostics without awaiting their last owner.
#[tokio::test]
async fn the_checker_finds_planted_races() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("game.tel");
    let mut harness = Harness::start(folder.path(), |backend| {
        let (documents, path) = (backend.documents.clone(), path.clone());
        task::spawn(async move {
            tokio::task::yield_now().await;
            documents.get(&path);
            marks::touch(marks::Access::Write, marks::Place::Published(&path));
        });
    })
    .await;
    harness.storm(0).await;
    harness.shown().await;
    let expected = [format!("Document({path:?})"), format!("Published({path:?})")];
    assert_eq!(Vec::from_iter(harness.graph.lock().unwrap().races()), expected);
}

impl Harness<'_> {
    async fn storm(&mut self, seed: u64) {
        let mut random = fastrand::Rng::with_seed(seed);
        for _ in 0..300 {
            let (file, lines) = FILES[random.usize(..FILES.len())];
            let line = |choices: &&[&'static str]| {
                choices[random.usize(..choices.len()) * usize::from(random.bool())]
            };
            let text = lines.iter().map(line).collect::<Vec<_>>().join("\n");
            match (random.u8(..12), self.open.contains_key(file)) {
                (0, _) => self.write(file, Some(text).filter(|_| random.u8(..5) > 0)).await,
                (1, _) => tokio::time::sleep(Duration::from_millis(random.u64(..8))).await,
                (2, _) => self.notify("$/cancelRequest", json!({"id": self.clock - random.u64(..2)})).await,
                (3, _) => self.notify("workspace/didChangeConfiguration", json!({"settings": null})).await,
                (_, false) => self.open(file, text).await,
                (4, true) => {
                    self.open.remove(file);
                    self.notify("textDocument/didClose", self.params(file)).await;
                }
                (5, true) => {
                    self.write(file, self.open.get(file).cloned()).await;
                    self.notify("textDocument/didSave", self.params(file)).await;
                }
                (6..9, true) => {
                    let method = format!("textDocument/{}", REQUESTS[random.usize(..REQUESTS.len())]);
                    self.ask(&method, self.params(file)).await;
                }
                (_, true) => self.edit(file, text).await,
            }
        }
    }

    /// Gives every file its sound text, on disk and in its buffer if it is open.
    async fn mend(&mut self) {
        for (file, lines) in FILES {
            let text = lines.iter().map(|choices| choices[0]).collect::<Vec<_>>().join("\n");
            self.write(file, Some(text.clone())).await;
            if self.open.contains_key(file) {
                self.edit(file, text).await;
            }
        }
    }

    /// Each thing shown, with what a server shows that has only opened the same texts.
    async fn beside_a_fresh_server(&mut self) -> Vec<(String, String, String)> {
        let mut fresh = Harness::start(self.folder, |_| {}).await;
        for (&file, text) in self.open.iter().rev() {
            fresh.open(file, text.clone()).await;
        }
        let (ours, fresh) = futures::join!(self.shown(), fresh.shown());
        ours.into_iter().zip(fresh.into_values()).map(|((name, ours), fresh)| (name, ours, fresh)).collect()
    }

    /// What each open file shows once both tiers have finished, less what tells of history.
    async fn shown(&mut self) -> BTreeMap<String, String> {
        self.request("telomare/settled", Value::Null).await;
        let mut shown = BTreeMap::new();
        for file in self.open.keys().copied().collect::<Vec<_>>() {
            let uri = self.uri(file);
            let hints = self.request("textDocument/inlayHint", self.params(file)).await;
            let hint =
                |hint: &Value| format!("{} {}\n", hint["position"], before(&hint["label"], &[" ↑", " ↓"]));
            shown.insert(format!("hints of {file}"), hints.as_array().unwrap().iter().map(hint).collect());

            let sent = |method: &'static str| {
                let of_kind = self.received.iter().filter(move |message| message["method"] == method);
                of_kind.map(|message| &message["params"]).filter(|params| params["uri"] == uri)
            };
            let published: Vec<_> = sent("textDocument/publishDiagnostics").collect();
            assert!(published.iter().filter_map(|params| params["version"].as_u64()).is_sorted());
            let last = published.last().unwrap()["diagnostics"].as_array().unwrap().iter();
            let last = last.filter(|it| !it["message"].to_string().contains("has lost its formula"));
            let diagnostic =
                |it: &Value| format!("{} {}\n", it["range"], before(&it["message"], &["\nBefore the edit"]));
            shown.insert(format!("diagnostics of {file}"), last.map(diagnostic).collect());
            shown.insert(
                format!("status of {file}"),
                sent("telomare/status").next_back().unwrap().to_string(),
            );
        }
        shown
    }
}

/// A string up to the first of these marks.
fn before<'a>(text: &'a Value, marks: &[&str]) -> &'a str {
    marks.iter().fold(text.as_str().unwrap(), |text, mark| text.split(mark).next().unwrap())
}
