//! `build`, and `run` and `check` of what it writes.

use std::fs;

use expect_test::expect;
use serde_json::json;

use crate::{BAR, call, folder};

const SHOP: [(&str, &str); 3] = [
    ("src/shop.tel", include_str!("../../corpus/shop/shop.tel")),
    ("src/Catalog.tel", include_str!("../../corpus/shop/Catalog.tel")),
    ("src/Text.tel", include_str!("../../corpus/shop/Text.tel")),
];

#[test]
fn either_version_runs_and_reports_as_its_source_does() {
    let project = folder(&SHOP);
    let json = |arguments: &str| call(&project, arguments, "c3\n").json();
    let (turns, report) =
        (json("run src/shop.tel --json --caps safe"), json("check src/shop.tel --json --caps safe"));
    for version in [2, 3] {
        assert_eq!(call(&project, &format!("build src/shop.tel --telc-version {version}"), "").code, 0);
        assert_eq!(json("run src/shop.telc --json")["turns"], turns["turns"]);
        let stored = json("check src/shop.telc --json");
        assert_eq!((&stored["program"], &stored["sites"]), (&report["program"], &report["sites"]));
        assert_eq!((&stored["artifact"]["version"], &stored["caps"]), (&json!(version), &json!("safe")));
    }
}

#[test]
fn a_change_to_any_module_is_noticed_wherever_the_artifact_is() {
    let project = folder(&[SHOP[0], SHOP[1], SHOP[2], ("dist/notes", "")]);
    call(&project, "build src/shop.tel -o dist/till.telc", "");
    let stored = || call(project.path().join("dist"), "check till.telc --json", "").json()["artifact"].take();
    assert_eq!(
        (&stored()["sources"], &stored()["entry"]),
        (&json!("same"), &json!("shop (embedded Prelude)"))
    );

    fs::write(project.path().join("src/Text.tel"), format!("{}\n", SHOP[2].1)).unwrap();
    assert_eq!(stored()["sources"], "changed");
    let ran = call(&project, "run dist/till.telc", "");
    assert!(ran.code == 0 && ran.stderr.contains("The sources have changed"));

    fs::remove_dir_all(project.path().join("src")).unwrap();
    assert_eq!(stored()["sources"], "not-found");
}

#[test]
fn what_check_fails_is_not_built_and_the_old_file_stays() {
    let over_budget = BAR.replace("main =", "-- @budget cells 10\nmain =");
    for source in [&*over_budget, &BAR.replace("c : digit", "c"), "a = (", "library = 1"] {
        let project = folder(&[("app.tel", source), ("app.telc", "old")]);
        let refused = call(&project, "build app.tel", "");
        assert!(refused.code == 1 && refused.stderr.contains("app.tel is not built"), "{source}");
        assert_eq!(fs::read_to_string(project.path().join("app.telc")).unwrap(), "old");
    }
}

#[test]
fn a_program_that_the_compiler_sizes_wrongly_is_built_with_caps_that_suffice() {
    let project = folder(&[("nim.tel", include_str!("../../corpus/mistakes/nim.tel"))]);
    let found = call(&project, "check nim.tel --json", "").json();
    let lines =
        found["diagnostics"].as_array().unwrap().iter().find_map(|it| it["lines"].as_array()).unwrap();
    let typed: String = lines.iter().map(|line| format!("{}\n", line.as_str().unwrap())).collect();
    let built_and_run = |flags: &str| {
        let built = call(&project, &format!("build nim.tel{flags}"), "").code;
        (built, call(&project, "run nim.telc", &typed).stdout.contains("recursion overflow"))
    };
    assert_eq!(built_and_run(""), (0, false));
    assert_eq!(built_and_run(" --caps compiler"), (1, false));
    assert_eq!(built_and_run(" --caps compiler --allow cap-too-small"), (0, true));
}

#[test]
fn an_unproved_cap_is_built_only_if_that_is_allowed() {
    let source = r"import Prelude
drain = { id, \recur l -> recur (filter (\n -> not (dEqual n (left l))) l), \l -> 0 }
main = \input -> (drain (map (\c -> if $99 left c then 0 else c) (take $20 (left input))), 1)
";
    let project =
        folder(&[("app.tel", source), ("allowed.tel", &format!("-- @allow cap-unproved\n\n{source}"))]);
    let refused = call(&project, "build app.tel", "");
    assert!(refused.code == 1 && refused.stderr.contains("a cap is not proved"), "{}", refused.stderr);
    assert_eq!(call(&project, "build app.tel --allow cap-unproved", "").code, 0);
    assert_eq!(call(&project, "build allowed.tel", "").code, 0);
}

#[test]
fn a_wrong_output_is_refused_and_leaves_nothing_behind() {
    let project = folder(&[("app.tel", BAR), ("folder.telc/inside", "")]);
    for output in ["app.tel", "absent/app.telc", "folder.telc"] {
        assert_eq!(call(&project, &format!("build app.tel -o {output}"), "").code, 2, "{output}");
    }
    assert_eq!(fs::read_to_string(project.path().join("app.tel")).unwrap(), BAR);
    assert_eq!(project.path().read_dir().unwrap().count(), 2);
}

#[test]
fn a_cut_or_damaged_file_gets_a_clear_error() {
    let project = folder(&[("app.tel", BAR)]);
    call(&project, "build app.tel", "");
    let bytes = fs::read(project.path().join("app.telc")).unwrap();
    let changed = |offset: usize, byte| [&bytes[..offset], &[byte], &bytes[offset + 1..]].concat();
    let figure = bytes.windows(8).position(|it| it == b"input| +").unwrap() + 9;
    let files = [
        Vec::new(),
        changed(4, 4),
        bytes[..40].to_vec(),
        bytes[..bytes.len() - 1].to_vec(),
        changed(figure, b'0'),
    ];
    let message = |file: &Vec<u8>| {
        fs::write(project.path().join("bad.telc"), file).unwrap();
        let [ran, checked] =
            ["run bad.telc", "check bad.telc"].map(|arguments| call(&project, arguments, ""));
        assert_eq!((ran.code, checked.code), (2, 1));
        ran.stderr
    };
    expect![[r#"
        error: bad.telc: it is not a compiled program, as it does not start with TELC
        error: bad.telc: it is of version 4, and only 2 and 3 can be read
        error: bad.telc: it is cut short, in its source hash
        error: bad.telc: it is cut short, in its term
        error: bad.telc: it was damaged or edited after it was built, as its checksum shows
    "#]]
    .assert_eq(&files.iter().map(message).collect::<String>());
}
