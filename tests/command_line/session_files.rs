//! The user's own sessions: as a file beside the program, as options of `run`, and as a flame graph.

use serde_json::json;

use crate::{BAR, call, call_with, folder};

/// Its state is refused after a word that stands in no literal.
const SAFE: &str = r#"import Prelude
short = \s -> assert ($8 (\next l -> and (not ($127 left (left l))) (next (right l))) not s) "long"
main = \input -> let line : short = left input
                     state : (\n -> assert (not ($1 left n)) "opened") = right input
                 in ("?", if listEqual line (map (\c -> succ c) "rdbqds") then 2 else or state 1)
"#;

fn refused_after(session: Option<&str>) -> Option<serde_json::Value> {
    let files: Vec<_> =
        [("app.tel", SAFE)].into_iter().chain(session.map(|it| ("app.session", it))).collect();
    let report = call(folder(&files), "check app.tel --json --caps safe", "").json();
    let refusal = report["diagnostics"].as_array().unwrap().iter().find(|it| it["code"] == "state-refused");
    refusal.map(|it| it["lines"].clone())
}

#[test]
fn a_session_file_leads_the_search_however_it_is_saved() {
    assert_eq!(refused_after(None), None);
    for session in ["hello\nsecret\n", "\u{feff}secret\r\nhello\r\n", "a line that is too long\nsecret"] {
        assert_eq!(refused_after(Some(session)), Some(json!(["secret", ""])), "{session:?}");
    }
}

#[test]
fn a_session_file_that_cannot_be_read_is_named() {
    let project = folder(&[("app.tel", BAR)]);
    std::fs::write(project.path().join("app.session"), b"1\ncaf\xe9\n").unwrap();
    let finished = call(&project, "check app.tel --json", "");
    let message = "Cannot read `app.session`, so its lines are not tried: line 2 is not UTF-8";
    assert!(finished.diagnostics().contains(message), "{}", finished.diagnostics());
    assert_eq!(finished.code, 0);
}

#[test]
fn lines_given_as_options_take_the_place_of_standard_input() {
    let project = folder(&[("app.tel", "main = \\input -> (left input, 1)\n")]);
    let finished =
        call_with(project, &["run", "app.tel", "--line", "-a b", "--line=", "--line=é"], "unread\n");
    assert_eq!((&*finished.stdout, &*finished.stderr), ("\n-a b\n\né\n", "> -a b\n> \n> é\n"));
}

#[test]
fn the_flame_graph_shows_the_costliest_turn_of_a_run() {
    let project = folder(&[("app.tel", &BAR.replace("c), 0)", "c), 1)"))]);
    for (option, key, unit) in [("", "steps", "steps"), (" --flame-of cells", "peak", "cells")] {
        let finished = call(&project, &format!("run app.tel --json --flame turn.svg{option}"), "2\n9\n1\n");
        let figure = telomare_base::exact_figure(finished.json()["turns"][2][key].as_u64().unwrap());
        let svg = std::fs::read_to_string(project.path().join("turn.svg")).unwrap();
        let parts =
            [&format!("app: {figure} {unit}"), "on the session &quot;2&quot;, &quot;9&quot;<", ">bar ("];
        assert!(parts.iter().all(|part| svg.contains(part)), "{svg}");
    }
}

#[test]
fn the_flame_graph_never_replaces_what_the_user_wrote() {
    let project = folder(&[("app.tel", BAR), ("app.session", "1\n")]);
    for (name, text) in [("app.tel", BAR), ("app.session", "1\n")] {
        let finished = call(&project, &format!("run app.tel --flame {name}"), "");
        assert_eq!((finished.code, &*finished.stdout), (2, ""), "{}", finished.stderr);
        assert_eq!(std::fs::read_to_string(project.path().join(name)).unwrap(), text);
    }
}
