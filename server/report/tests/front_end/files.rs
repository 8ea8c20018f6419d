use expect_test::expect;
use telomare_base::Code;
use telomare_lower::{Lookup, Module, Modules};

use crate::{check, check_loaded, check_modules, lowered};

#[test]
fn a_missing_module_hides_unknown_names() {
    check(
        "import Absent\nmain = \\i -> (itsName, 0)\n",
        expect![[r#"
            ResolveError
            Error unresolved Main:1:8 "Absent": Cannot find `Absent.tel`.
        "#]],
    );
}

#[test]
fn an_error_in_an_import_is_noted_on_the_import_line() {
    check_modules(
        &[
            ("Main", "import Relay\nmain = \\i -> (bad, 0)\n"),
            ("Relay", "import Base\n"),
            ("Base", "fine = 0\nbad = lost\n"),
        ],
        expect![[r#"
            ResolveError
            Error unresolved Main:1:8 "Relay": In `Base`, line 2: Unknown name `lost`.
              Base:2:7 "lost": the fault is here
            Error unresolved Base:2:7 "lost": Unknown name `lost`.
        "#]],
    );
}

#[test]
fn an_import_cycle_is_an_error() {
    check_modules(
        &[("Main", "import Loop\nmain = \\i -> i\n"), ("Loop", "import Main\n")],
        expect![[r#"
            ResolveError
            Error cycle Main:1:8 "Loop": In `Loop`, line 1: This import leads back to its own module.
              Loop:1:1 "import Main": the fault is here
            Error cycle Loop:1:1 "import Main": This import leads back to its own module.
        "#]],
    );
}

#[test]
fn the_scan_misses_some_imports() {
    check(
        r"import
  Prelude
main = \i -> (succ i, 0)
",
        expect![[r#"
            ResolveError
            Error unresolved Main:1:1 "import\n  Prelude": The compiler finds an import only when it begins its line and has the module's name on that line.
              Put the import on a line of its own gives Ok:
              | import Prelude
              | main = \i -> (succ i, 0)
        "#]],
    );
    check(
        "a = 0 import Prelude\r\n",
        expect![[r#"
            ResolveError
            Error unresolved Main:1:7 "import Prelude": The compiler finds an import only when it begins its line and has the module's name on that line.
              Put the import on a line of its own gives Ok:
              | a = 0
              | import Prelude
        "#]],
    );
    check(
        "import Prelude-- lists\n",
        expect![[r#"
            ResolveError
            Error unresolved Main:1:8 "Prelude--": `Prelude--` is not a module name. The compiler takes everything up to the next space as the name.
              Put a space after the name gives Ok:
              | import Prelude -- lists
        "#]],
    );
}

#[test]
fn the_scan_sees_comments() {
    check(
        r"{-
import Absent
-}
",
        expect![[r#"
            ResolveError
            Error unresolved Main:2:8 "Absent": Cannot find `Absent.tel`. The compiler loads a module for every line that begins with `import`, even in a comment or a string.
        "#]],
    );
    check(
        r"{-
import Prelude
-}
",
        expect![[r#"
            Ok
            Warning misleading-syntax Main:2:8 "Prelude": The compiler loads `Prelude.tel` for this line, although it is in a comment or a string, and fails without it.
        "#]],
    );
}

#[test]
fn a_byte_order_mark_only_warns() {
    check(
        "\u{feff}main = \\i -> i\r\n",
        expect![[r#"
            Ok
            Warning byte-order-mark Main:1:1 "\u{feff}": The compiler refuses a file that begins with a byte order mark. Save it as UTF-8 without one.
              Remove the byte order mark gives Ok:
              | main = \i -> i
        "#]],
    );
}

#[test]
fn parser_errors_and_their_fixes_pass_through() {
    check(
        r"k = \a b -> a
main = \i -> k 0
             1
",
        expect![[r#"
            ParseError
            Error syntax Main:3:14 "1": This is indented too little to be an argument of `k`: it must start right of column 14.
              Indent to column 16 gives Ok:
              | k = \a b -> a
              | main = \i -> k 0
              |                1
        "#]],
    );
}

#[test]
fn only_plain_names_are_looked_up_and_each_once() {
    let entry = Module::new("Main", "", "{-\nimport ../secret\n-}\nimport Latin\nimport Latin\n");
    let mut asked = Vec::new();
    let modules = Modules::load(entry, |_, name| {
        asked.push(name.to_owned());
        Lookup::Unreadable("it is not UTF-8".into())
    });
    assert_eq!(asked, ["Latin"]);
    check_loaded(
        &modules,
        expect![[r#"
            ResolveError
            Error unresolved Main:2:8 "../secret": `../secret` is not a module name. The compiler loads a module for every line that begins with `import`, even in a comment or a string.
            Error unreadable Main:4:8 "Latin": Cannot read `Latin.tel`: it is not UTF-8.
            Error unreadable Main:5:8 "Latin": Cannot read `Latin.tel`: it is not UTF-8.
        "#]],
    );
}

#[test]
fn the_embedded_prelude_is_clean_and_announced() {
    check(
        Module::embedded_prelude().text(),
        expect![[r#"
        Ok
    "#]],
    );
    let codes = |sources| {
        Vec::from_iter(lowered(&Modules::from_sources(sources)).diagnostics.iter().map(|it| it.code))
    };
    assert_eq!(codes(&[("Main", "import Prelude\n")]), [Code::EmbeddedPrelude]);
    assert_eq!(codes(&[("Main", "import Prelude\n"), ("Prelude", "")]), []);
}

#[test]
fn carriage_returns_alone_do_not_end_lines() {
    check(
        "-- Echoes.\rmain = \\i -> i\r",
        expect![[r#"
        Ok
        Warning misleading-syntax Main:1:11 "\r": This line ends with a carriage return alone, which the compiler does not take for a line break. Save the file with LF or CRLF line ends.
          End each line with LF gives Ok:
          | -- Echoes.
          | main = \i -> i
    "#]],
    );
}
