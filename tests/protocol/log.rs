//! The log for bug reports.

use std::path::Path;

use serde_json::json;

use crate::support::Client;

fn open_a_file(home: &Path, log: &Path) {
    let mut client = Client::start_with(home, &[("TELOMARE_LOG", log)]);
    client.request("initialize", json!({"capabilities": {}, "clientInfo": {"name": "some editor"}}));
    let document =
        json!({"uri": "untitled:app.tel", "languageId": "telomare", "version": 1, "text": "secret = 0"});
    client.notify("textDocument/didOpen", json!({"textDocument": document}));
    client.request("telomare/settled", json!(null));
}

#[test]
fn it_names_the_requests_and_the_work_but_holds_no_source() {
    let home = tempfile::tempdir().unwrap();
    let path = home.path().join("telomare.log");
    open_a_file(home.path(), &path);
    open_a_file(home.path(), &path);
    let log = std::fs::read_to_string(path).unwrap();
    assert_eq!(log.matches("telomare-analyzer started").count(), 2, "{log}");
    for line in ["some editor", "untitled:app.tel", "job ended", "answered method=\"telomare/settled\""] {
        assert!(log.contains(line), "`{line}` is not in:\n{log}");
    }
    assert!(!log.contains("secret"), "{log}");
}

#[test]
fn the_server_runs_without_a_log_that_cannot_be_written() {
    let home = tempfile::tempdir().unwrap();
    open_a_file(home.path(), &home.path().join("missing/telomare.log"));
}
