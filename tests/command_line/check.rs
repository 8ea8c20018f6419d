use expect_test::expect;

use crate::{BAR, call, folder, in_project, on};

#[test]
fn the_certificate_of_a_program() {
    let checked = on(BAR, "check app.tel --thorough --formulas --sites", "");
    expect![[r#"
        app.tel: compiles with the compiler's caps
          cells ≤ |line| + 1,211
                the line `"9"` takes |line| + 1,211
          steps ≤ |line| + 5,267
                the line `"9"` takes |line| + 5,267
          state ≤ 3 cells, and always passes its refinements

          as main calls it   at      cells      steps     cap
          main input         app:5   ≤ +1,196   ≤ 5,197   10
          bar n              app:3   ≤ +1,191   ≤ 2,613   10
          digit c            app:1   ≤ +452     ≤ 1,812

          for any arguments
          bar n
              cells ≤ +128·n + 70
              steps ≤ 238·n + 471
              provided that no recursion runs past its cap

          recursion   at         status   needs
          bar         app:6:36   cap 10   9

    "#]]
    .assert_eq(&checked.stdout);
    assert_eq!(checked.code, 0);
}

#[test]
fn an_error_is_drawn_on_its_source() {
    let checked = on(&BAR.replace("c : digit", "c"), "check app.tel", "");
    expect![[r#"
        error[unbounded-input]: `bar` recurses on input that nothing bounds: the value of `c`. A refinement of the raw input sets a limit, with a test such as `not ($99 left x)`.
         --> app.tel:6:36
          |
        3 | bar = {\n -> n, \recur n -> (left "=", recur (left n)), \n -> 0}
          |       ---------------------------------------------------------- the recursion
        ...
        6 |                  in if input then (bar ($48 left c), 0) else ("?", 1)
          |                                    ^^^^^^^^^^^^^^^^

        app.tel: cannot be sized, as a recursion runs on unbounded input

    "#]].assert_eq(&checked.stdout);
    assert_eq!(checked.code, 1);
}

#[test]
fn the_json_of_a_program() {
    expect![[r#"
        {"version":1, "file":"app.tel", "verdict":"ok", "caps":"compiler", "thorough":false, "prelude":null, "sites":[{"id":0, "module":"app", "line":6, "column":36, "cap":10, "reached":10, "proved":true, "overflows":false}], "program":{"steps":{"text":"|input| + 5,713", "max":[{"constant":5713, "terms":[{"coefficient":1, "factors":[{"measure":"size", "of":"input", "path":""}]}]}]}, "cells":{"text":"|input| + 1,208", "max":[{"constant":1208, "terms":[{"coefficient":1, "factors":[{"measure":"size", "of":"input", "path":""}]}]}]}, "valid":{"steps":{"text":"|input| + 5,713", "max":[{"constant":5713, "terms":[{"coefficient":1, "factors":[{"measure":"size", "of":"input", "path":""}]}]}]}, "cells":{"text":"|input| + 1,208", "max":[{"constant":1208, "terms":[{"coefficient":1, "factors":[{"measure":"size", "of":"input", "path":""}]}]}]}}, "session":{"accepted":"proved", "state_cells":3, "steps":{"text":"|input.left| + 5,717", "max":[{"constant":5717, "terms":[{"coefficient":1, "factors":[{"measure":"size", "of":"input", "path":"l"}]}]}]}, "cells":{"text":"|input.left| + 1,212", "max":[{"constant":1212, "terms":[{"coefficient":1, "factors":[{"measure":"size", "of":"input", "path":"l"}]}]}]}, "largest":null, "slowest":null}, "largest":null, "slowest":null}, "functions":[
        {"name":"digit", "module":"app", "line":1, "column":1, "fingerprint":"fd49e3c7bc173eca", "parameters":["c"], "called":{"iterations":null, "steps":{"text":"1,812", "max":[{"constant":1812, "terms":[]}]}, "cells":{"text":"452", "max":[{"constant":452, "terms":[]}]}}, "general":{"iterations":{"text":"0", "max":[{"constant":0, "terms":[]}]}, "steps":{"text":"1,816", "max":[{"constant":1816, "terms":[]}]}, "cells":{"text":"452", "max":[{"constant":452, "terms":[]}]}, "least_caps":false, "premises":[]}},
        {"name":"bar", "module":"app", "line":3, "column":1, "fingerprint":"469258580554ec0c", "parameters":["n"], "called":{"iterations":10, "steps":{"text":"2,613", "max":[{"constant":2613, "terms":[]}]}, "cells":{"text":"1,192", "max":[{"constant":1192, "terms":[]}]}}, "general":{"iterations":{"text":"n + 1", "max":[{"constant":1, "terms":[{"coefficient":1, "factors":[{"measure":"value", "of":"n", "path":""}]}]}]}, "steps":{"text":"238·n + 471", "max":[{"constant":471, "terms":[{"coefficient":238, "factors":[{"measure":"value", "of":"n", "path":""}]}]}]}, "cells":{"text":"128·n + 70", "max":[{"constant":70, "terms":[{"coefficient":128, "factors":[{"measure":"value", "of":"n", "path":""}]}]}]}, "least_caps":false, "premises":["no recursion runs past its cap"]}},
        {"name":"main", "module":"app", "line":5, "column":1, "fingerprint":"c086a756ba438759", "parameters":["input"], "called":{"iterations":10, "steps":{"text":"5,647", "max":[{"constant":5647, "terms":[]}]}, "cells":{"text":"1,197", "max":[{"constant":1197, "terms":[]}]}}, "general":null},
        {"name":"main.c", "module":"app", "line":5, "column":22, "fingerprint":null, "parameters":[], "called":{"iterations":null, "steps":{"text":"1,836", "max":[{"constant":1836, "terms":[]}]}, "cells":{"text":"454", "max":[{"constant":454, "terms":[]}]}}, "general":{"iterations":{"text":"0", "max":[{"constant":0, "terms":[]}]}, "steps":{"text":"1,840", "max":[{"constant":1840, "terms":[]}]}, "cells":{"text":"906", "max":[{"constant":906, "terms":[]}]}, "least_caps":false, "premises":[]}}], "diagnostics":[]}
    "#]].assert_eq(&on(BAR, "check app.tel --json", "").stdout.replace(r#",""#, r#", ""#).replace(r#"{"name""#, "\n{\"name\""));
}

#[test]
fn a_cap_that_is_too_small_comes_with_an_input_and_the_depth_needed() {
    let checked = in_project("check corpus/mistakes/default_width.tel --json", "");
    expect![[r#"
        default_width:8 cap-too-small: The compiler caps this recursion at 4, but the line `""` needs 9: the program aborts there with a recursion overflow. The compiler sizes it for only one arm of the `if` on line 8; making the call in each of that `if`'s arms mends that. Safe caps are proved to suffice: add `-- @caps safe`, and compile with `telomare-analyzer build`.
    "#]].assert_eq(&checked.diagnostics());
    assert_eq!((checked.code, &checked.json()["verdict"]), (1, &"ok".into()));
}

#[test]
fn a_bound_grows_with_the_input_that_a_failed_check_copies() {
    let source = r"main = \input -> let x : (\v -> if v then (1, (v, v)) else 0) = left input in (x, 0)";
    expect!["3·|input| + 16"].assert_eq(
        on(source, "check app.tel --json", "").json()["program"]["cells"]["text"].as_str().unwrap(),
    );
}

#[test]
fn a_program_whose_steps_are_too_many_to_count_is_an_error() {
    let source = "fan = \\n -> $60 (\\f x -> if f x then f x else x) (\\x -> x) n\n\
                  main = \\input -> (0, fan 1)\n";
    let checked = on(source, "check app.tel --json", "");
    expect![[r#"
        app:2 bound-unknown: The bounds are unknown: the analysis finds no figure small enough to count. Tighter refinements make that less likely.
    "#]].assert_eq(&checked.diagnostics());
    assert_eq!(checked.json()["program"]["steps"]["unknown"], "the figure is too large to count");
    assert_eq!(checked.code, 1);
}

#[test]
fn a_walk_that_runs_out_of_fuel_names_the_call() {
    // Only the exact walk follows a program that takes a function apart.
    let source = "fan = \\n -> $60 (\\f x -> if f x then f x else x) (\\x -> x) n\n\
                  main = \\input -> (if right fan then 0 else 0, fan 1)\n";
    expect![[r#"
        app:1 bound-unknown: The bounds are unknown: the analysis ran out of fuel in `fan`. Tighter refinements make that less likely.
        app:2 arguments: `fan` needs one more argument: it is still a function where data is needed.
    "#]].assert_eq(&on(source, "check app.tel --json", "").diagnostics());
}

#[test]
fn imports_are_found_beside_the_file_in_the_root_and_in_libraries() {
    let project = folder(&[
        ("work/app/app.tel", "import A\nimport B\nimport C\nmain = \\input -> ([a, b, c], 0)\n"),
        ("work/app/A.tel", "a = 1\n"),
        ("work/B.tel", "b = 2\n"),
        ("lib/C.tel", "c = 3\n"),
    ]);
    assert_eq!(call(&project, "check work", "").code, 1);
    let checked = call(&project, "check work --lib lib", "");
    assert_eq!((checked.code, checked.stdout.lines().last()), (0, Some("3 files checked, 0 with errors")));
}

#[test]
fn a_file_saved_another_way_has_the_same_figures() {
    let figures = |source: &str| {
        let report = on(source, "check app.tel --json", "").json();
        ["verdict", "sites", "program", "functions"].map(|key| report[key].clone())
    };
    for twin in [BAR.replace('\n', "\r\n"), format!("\u{feff}{BAR}"), BAR.trim_end().to_owned()] {
        assert_eq!(figures(&twin), figures(BAR), "{twin:?}");
    }
}

#[test]
fn a_file_that_is_not_text_says_so() {
    let project = folder(&[]);
    std::fs::write(project.path().join("app.tel"), b"a = 0\n-- caf\xe9\n").unwrap();
    let checked = call(&project, "check app.tel --json", "");
    expect![[r#"
        app:1 unreadable: Cannot read `app.tel`: line 2 is not UTF-8; save the file in that encoding.
    "#]]
    .assert_eq(&checked.diagnostics());
    assert_eq!(checked.code, 1);
}

#[test]
fn a_wrong_call_exits_with_two() {
    let project = folder(&[("app.tel", BAR), ("other.tel", BAR), ("empty/notes.txt", "")]);
    for arguments in
        ["check", "check absent.tel", "check empty", "check app.tel --lib absent", "check . --flame a.svg"]
    {
        let refused = call(&project, arguments, "");
        assert_eq!((refused.code, &*refused.stdout), (2, ""), "{arguments}");
        assert!(refused.stderr.starts_with("error: "), "{arguments}");
    }
}

#[test]
fn a_flame_graph_divides_the_witness_among_the_definitions() {
    let project = folder(&[("a<b>&.tel", BAR)]);
    for (unit, witness, figure) in [("cells", "largest", "peak"), ("steps", "slowest", "steps")] {
        let report =
            call(&project, &format!("check a<b>&.tel --json --flame out.svg --flame-unit {unit}"), "").json();
        let total = telomare_base::exact_figure(report["program"][witness][figure].as_u64().unwrap());
        let svg = std::fs::read_to_string(project.path().join("out.svg")).unwrap();
        assert!(svg.contains(&format!("a&lt;b&gt;&amp;: {total} {unit}")), "{unit}");
        assert!(svg.contains("<title>bar ("), "{unit}");
    }
}

#[test]
fn it_has_a_version_and_shell_completions() {
    assert_eq!(
        in_project("--version", "").stdout,
        format!("telomare-analyzer {}\n", env!("CARGO_PKG_VERSION"))
    );
    assert!(in_project("completions bash", "").stdout.contains("--thorough"));
}
