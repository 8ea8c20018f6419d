//! What `check` says past each limit. `docs/limits.md` lists them.

use expect_test::{Expect, expect};

use crate::{call, folder};

/// Checks `app.tel`, the first of the files, and shows the verdict and the first diagnostic.
fn check(files: &[(&str, &str)], expected: Expect) {
    let checked = call(folder(files), "check app.tel --json", "");
    let diagnostics = checked.diagnostics();
    expected.assert_eq(&format!("{} {}", checked.json()["verdict"], diagnostics.lines().next().unwrap()));
}

fn check_body(body: &str, expected: Expect) {
    check(&[("app.tel", &format!("main = \\input -> ({body}, 0)\n"))], expected);
}

fn definitions(stem: &str, count: usize) -> String {
    (0..count).map(|number| format!("{stem}{number} = 0\n")).collect()
}

#[test]
fn a_file_that_is_too_large() {
    let large = format!("-- {}", "é".repeat(1 << 20));
    check(
        &[("app.tel", &large)],
        expect![[
            r#""unknown" app:1 limit: This file is too large to analyse. The limits are 1 MiB, 25,000 definitions, and 400,000 terms once list definitions are written out."#
        ]],
    );
    check(
        &[("app.tel", "import Large\nsmall = large\n"), ("Large.tel", &large)],
        expect![[
            r#""unknown" app:1 limit: In `Large`, line 1: This file is too large to analyse. The limits are 1 MiB, 25,000 definitions, and 400,000 terms once list definitions are written out."#
        ]],
    );
    check(
        &[("app.tel", &definitions("a", 25_001))],
        expect![[
            r#""unknown" app:1 limit: This file is too large to analyse. The limits are 1 MiB, 25,000 definitions, and 400,000 terms once list definitions are written out."#
        ]],
    );
}

#[test]
fn imports_that_are_too_large_together() {
    let (app, text) = ("import A\nimport B\nimport C\nimport D\n", "-".repeat(1_000_000));
    let files = [("app.tel", app), ("A.tel", &text), ("B.tel", &text), ("C.tel", &text), ("D.tel", &text)];
    check(
        &files,
        expect![[
            r#""unknown" app:4 limit: With this import, the program is too large to analyse. The limits are 2,000 modules, 3 MiB and 25,000 definitions."#
        ]],
    );
    let [a, b] = ["a", "b"].map(|stem| definitions(stem, 12_501));
    check(
        &[("app.tel", app), ("A.tel", &a), ("B.tel", &b)],
        expect![[
            r#""unknown" app:2 limit: With this import, the program is too large to analyse. The limits are 2,000 modules, 3 MiB and 25,000 definitions."#
        ]],
    );
}

#[test]
fn deep_nesting() {
    check_body(
        &"(".repeat(100_000),
        expect![[
            r#""unknown" app:1 limit: This is nested past the analyzer's limit of 4000 levels, where a bracket counts as two and an argument as one. Split it into several definitions."#
        ]],
    );
}

#[test]
fn a_loop_that_sizing_cannot_finish() {
    check_body(
        "$10000 ($10000 (\\n -> (n, 0))) 0",
        expect![[
            r#""unknown" app:1 compiler-gives-up: Our copy of the compiler's sizing ran out of fuel in this call, and the compiler is unlikely to finish either. The figures are for safe caps. To ship with those, add `-- @caps safe`, and compile with `telomare-analyzer build`."#
        ]],
    );
}
