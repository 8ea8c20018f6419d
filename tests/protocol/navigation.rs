//! That each navigation feature reaches the client in the protocol's terms.

use expect_test::expect;
use serde_json::{Value, json};

use crate::support::Editor;
use crate::{NO_FAULTS, PROGRAM, editing};

const APP: &str = "import Lib\nmain = \\input -> (twice input, 0)\n";
const OTHERS: [(&str, &str); 2] =
    [("Lib.tel", "\u{feff}twice = \\x -> (x, x)\n"), ("deep/closed.tel", "import Lib\npair = twice 1\n")];

fn ask(editor: &mut Editor, method: &str, needle: &str) -> Value {
    editor.client.request(&format!("textDocument/{method}"), editor.at("app.tel", needle))
}

/// `file:line:character` for each location.
fn places(editor: &Editor, locations: &Value) -> String {
    let place = |it: &Value| {
        let (file, start) =
            (it["uri"].as_str().unwrap().replace(&(editor.uri("") + "/"), ""), &it["range"]["start"]);
        format!("{file}:{}:{}", start["line"], start["character"])
    };
    locations.as_array().unwrap().iter().map(place).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_search_skips_ignored_folders_and_sees_the_disk_as_it_is_now() {
    let mut editor = editing(APP, &OTHERS);
    let references = |editor: &mut Editor| {
        let found = ask(editor, "references", "twice");
        places(editor, &found)
    };
    editor.write(".git/HEAD", "");
    editor.write(".gitignore", "build/\n");
    editor.write("build/copy.tel", OTHERS[1].1);
    expect!["Lib.tel:0:0 app.tel:1:18 deep/closed.tel:1:7"].assert_eq(&references(&mut editor));
    editor.write("deep/closed.tel", "import Lib\n\nother = twice 1\n");
    expect!["Lib.tel:0:0 app.tel:1:18 deep/closed.tel:2:8"].assert_eq(&references(&mut editor));
}

#[test]
fn definitions_and_references_reach_closed_files() {
    let mut editor = editing(APP, &OTHERS);
    let (definition, references) =
        (ask(&mut editor, "definition", "twice"), ask(&mut editor, "references", "twice"));
    expect!["Lib.tel:0:0"].assert_eq(&places(&editor, &definition));
    expect!["Lib.tel:0:0 app.tel:1:18 deep/closed.tel:1:7"].assert_eq(&places(&editor, &references));
    let mut uses = editor.at("app.tel", "twice");
    uses["context"]["includeDeclaration"] = false.into();
    assert_eq!(editor.client.request("textDocument/references", uses).as_array().unwrap().len(), 2);
    let kinds: Vec<Value> = ask(&mut editor, "documentHighlight", "input")
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["kind"].clone())
        .collect();
    assert_eq!(kinds, [3, 2]);
}

#[test]
fn a_definition_in_the_embedded_prelude_is_a_read_only_file() {
    let mut editor = editing("import Prelude\ntwo = succ 1", &[]);
    let found = ask(&mut editor, "definition", "succ");
    let path = url::Url::parse(found[0]["uri"].as_str().unwrap()).unwrap().to_file_path().unwrap();
    let line = found[0]["range"]["start"]["line"].as_u64().unwrap() as usize;
    assert!(std::fs::read_to_string(&path).unwrap().lines().nth(line).unwrap().starts_with("succ ="));
    assert!(path.metadata().unwrap().permissions().readonly());
    assert_eq!(ask(&mut editor, "definition", "succ"), found);
}

#[test]
fn a_rename_edits_every_file_or_says_why_not() {
    let mut editor = editing(APP, &OTHERS);
    assert_eq!(ask(&mut editor, "prepareRename", "twice"), editor.range("app.tel", "twice"));
    let mut params = editor.at("app.tel", "twice");
    params["newName"] = "input".into();
    assert_eq!(editor.client.try_request("textDocument/rename", params.clone()).unwrap_err()["code"], -32803);

    params["newName"] = "double".into();
    let edit = editor.client.request("textDocument/rename", params);
    // Editors hide the byte order mark.
    OTHERS.iter().for_each(|(name, text)| editor.open_text(name, text.trim_start_matches('\u{feff}')));
    for name in ["app.tel", "Lib.tel", "deep/closed.tel"] {
        editor.apply(name, &edit["changes"][editor.uri(name)]);
        assert!(editor.text(name).contains("double ") && !editor.text(name).contains("twice"));
    }
    assert_eq!([editor.faults("app.tel"), editor.faults("deep/closed.tel")], [NO_FAULTS; 2]);
}

#[test]
fn completion_gives_parameters_and_costs_in_a_half_typed_file() {
    let mut editor = editing(PROGRAM, &[]);
    editor.settle();
    editor.replace("app.tel", "(count n, 0)", "(cou");
    editor.settle();
    let items = ask(&mut editor, "completion", "u\n");
    let item = items["items"].as_array().unwrap().iter().find(|item| item["label"] == "count").unwrap();
    let detail = item["detail"].as_str().unwrap();
    assert!(detail.starts_with("n: old: ≤ +") && detail.ends_with("cap 21"), "{detail}");
    assert_eq!(item["textEdit"]["range"]["start"], editor.range("app.tel", "cou\n")["start"]);
}

#[test]
fn completion_gives_the_formula_of_an_import_that_is_not_used_yet() {
    let mut editor = editing("import Prelude\nx = lis", &[]);
    editor.settle();
    let items = ask(&mut editor, "completion", "is");
    let item = items["items"].as_array().unwrap().iter().find(|item| item["label"] == "listPlus").unwrap();
    assert!(item["detail"].as_str().unwrap().contains("·length("), "{item}");
}

#[test]
fn a_very_long_list_of_completions_is_narrowed_by_what_is_typed() {
    let names: String = (0..600).map(|number| format!("name{number} = 0\n")).collect();
    let mut editor = editing(&format!("{names}x = name59;"), &[]);
    let list = ask(&mut editor, "completion", ";");
    let names = list["items"].as_array().unwrap().iter().filter(|item| item["insertTextFormat"].is_null());
    assert_eq!((&list["isIncomplete"], names.count()), (&json!(true), 11));
}

#[test]
fn signature_help_marks_the_parameter() {
    let mut editor = editing("fold = \\f o -> f o\nx = fold 1 2", &[]);
    expect![[r#"{"activeParameter":1,"activeSignature":0,"signatures":[{"activeParameter":1,"label":"fold f o","parameters":[{"label":[5,6]},{"label":[7,8]}]}]}"#]].assert_eq(&ask(&mut editor, "signatureHelp", "2").to_string());
}

#[test]
fn symbols_and_folds() {
    let mut editor = editing(PROGRAM, &OTHERS);
    let symbols = ask(&mut editor, "documentSymbol", "main");
    assert_eq!((&symbols[2]["name"], &symbols[2]["children"][0]["name"]), (&json!("main"), &json!("n")));
    let found = editor.client.request("workspace/symbol", json!({"query": "pair"}));
    assert_eq!(places(&editor, &json!([found[0]["location"]])), "deep/closed.tel:1:0");
    expect![[r#"[{"endLine":4,"startLine":2},{"endLine":4,"startLine":3}]"#]]
        .assert_eq(&ask(&mut editor, "foldingRange", "main").to_string());
}

#[test]
fn semantic_tokens_count_from_the_token_before() {
    let mut editor = editing("-- 😀\nf = \\x -> (\"😀\", left x)", &[]);
    let legend = editor.server["capabilities"]["semanticTokensProvider"]["legend"]["tokenTypes"].clone();
    let mut decoded = |method| {
        let data: Vec<usize> =
            serde_json::from_value(ask(&mut editor, method, "left x")["data"].take()).unwrap();
        let token = |it: &[usize]| format!("+{} +{} {} {} {}\n", it[0], it[1], it[2], legend[it[3]], it[4]);
        data.chunks(5).map(token).collect::<String>()
    };
    expect![[r#"
        +0 +0 5 "comment" 0
        +1 +0 1 "function" 1
        +0 +2 1 "operator" 0
        +0 +2 1 "operator" 0
        +0 +1 1 "parameter" 1
        +0 +2 2 "operator" 0
        +0 +4 4 "string" 0
        +0 +6 4 "function" 2
        +0 +5 1 "parameter" 0
    "#]]
    .assert_eq(&decoded("semanticTokens/full"));
    expect![[r#"
        +1 +17 4 "function" 2
        +0 +5 1 "parameter" 0
    "#]]
    .assert_eq(&decoded("semanticTokens/range"));
}
