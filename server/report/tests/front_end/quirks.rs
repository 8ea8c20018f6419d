use expect_test::expect;

use crate::{check, check_modules};

#[test]
fn recur_needs_a_changed_argument() {
    check(
        "last = {right, \\recur l -> recur l, left}\n",
        expect![[r#"
            Ok
            Warning endless-recursion Main:1:28 "recur l": `recur l` passes on unchanged what the test looks at, so the recursion never ends once it starts. Pass a smaller part of it.
        "#]],
    );
    check(
        "f = {left, \\recur l n -> recur l (n, 0), \\l n -> n}\n",
        expect![[r#"
            Ok
            Warning endless-recursion Main:1:26 "recur l": `recur l` passes on unchanged what the test looks at, so the recursion never ends once it starts. Pass a smaller part of it.
        "#]],
    );
}

#[test]
fn a_changed_or_shadowed_argument_is_fine() {
    check(
        "f = {left, \\recur l -> (\\l -> recur l) (left l), left}\ng = {left, \\recur l n -> if n then recur l (left n) else 0, \\l n -> n}\n",
        expect![[r#"
            Ok
        "#]],
    );
}

#[test]
fn a_redefined_import_never_runs() {
    check(
        r"import Prelude
max = \a b -> a
main = \i -> (max 1 2, (\max -> max) 0)
",
        expect![[r#"
            ResolveError
            Error unresolved Main:2:1 "max": This second `max` breaks the first: the compiler runs that one, but keeps only what this one uses, and so loses `and`.
              Prelude "and": the first `max` uses `and`
            Warning duplicate Main:2:1 "max": This `max` never runs: the one in `Prelude` comes first, and every use gets that.
              Prelude "max": the other `max`
              Rename to `max2` gives Ok:
              | import Prelude
              | max2 = \a b -> a
              | main = \i -> (max2 1 2, (\max -> max) 0)
        "#]],
    );
}

#[test]
fn an_earlier_definition_replaces_an_import() {
    check_modules(
        &[
            (
                "Main",
                r"one = 2
import Lib
main = \i -> (one, two)
",
            ),
            ("Lib", "one = 1\ntwo = (one, 0)\n"),
        ],
        expect![[r#"
            Ok
            Warning duplicate Main:1:1 "one": `Lib` defines `one` too. This one comes first, so it runs instead, even inside `Lib`.
              Lib:1:1 "one": the other `one`
              Rename to `one2` gives Ok:
              | one2 = 2
              | import Lib
              | main = \i -> (one2, two)
        "#]],
    );
}

#[test]
fn two_imports_can_clash() {
    check_modules(
        &[
            (
                "Main",
                r"import A
import B
main = \i -> (size, 0)
",
            ),
            ("A", "size = 1\nspare = 0\n"),
            ("B", "size = 2\nspare = 0\n"),
        ],
        expect![[r#"
            Ok
            Warning duplicate Main:2:1 "import B": The `size` of `B` never runs: the one in `A` comes first.
              A:1:1 "size": the other `size`
        "#]],
    );
}

#[test]
fn the_first_duplicate_runs() {
    check(
        r"main = \i -> let a = 1
                 a = 2
             in (a, 0)
",
        expect![[r#"
            Ok
            Warning duplicate Main:2:18 "a": This `a` never runs: the one on line 1 comes first, and every use gets that.
              Main:1:18 "a": the other `a`
              Rename to `a2` gives Ok:
              | main = \i -> let a = 1
              |                  a2 = 2
              |              in (a, 0)
        "#]],
    );
}

#[test]
fn a_module_imported_twice_is_mentioned_when_it_costs() {
    check_modules(
        &[
            (
                "Main",
                r"import Base
import Relay
main = \i -> (one, 0)
",
            ),
            ("Base", "one = 1\n"),
            ("Relay", "import Base\n"),
        ],
        expect![[r#"
            Ok
            Information imported-twice Main:1:1 "import Base": `Base` is imported more than once, so every turn builds one needless copy of its definitions. A module passes on all that it imports.
              Remove this import gives Ok:
              | import Relay
              | main = \i -> (one, 0)
        "#]],
    );
    check_modules(
        &[
            (
                "Main",
                r"import Base
import Relay
main = \i -> i
",
            ),
            ("Base", "one = 1\n"),
            ("Relay", "import Base\n"),
        ],
        expect![[r#"
            Ok
        "#]],
    );
}

#[test]
fn list_definitions_can_clash() {
    check_modules(
        &[
            (
                "Main",
                r"[c, d] = (3, (4, 0))
import Split
main = \i -> (a, c)
",
            ),
            ("Split", "[a, b] = (1, (2, 0))\n"),
        ],
        expect![[r#"
            Ok
            Warning duplicate Main:1:1 "[c, d] = (3, (4, 0))": `Main` and `Split` have list definitions at the same line and column, so the compiler gives both the list from `Main`.
              Split:1:1 "[a, b] = (1, (2, 0))": the other list definition
              Move it down a line gives Ok:
              |
              | [c, d] = (3, (4, 0))
              | import Split
              | main = \i -> (a, c)
        "#]],
    );
}

#[test]
fn a_pattern_can_capture_its_scrutinee() {
    check(
        "import Prelude\nmain = \\a -> case a of (a, b) -> (b, a)\n",
        expect![[r#"
            Ok
            Warning captured-scrutinee Main:2:25 "a": This `a` hides the one that is being matched, so the compiler takes `b` from this part instead of from the whole.
              Rename to `a2` gives Ok:
              | import Prelude
              | main = \a -> case a of (a2, b) -> (b, a2)
        "#]],
    );
    check(
        "import Prelude\nmain = \\z -> case z of (a, z) -> (z, a)\n",
        expect![[r#"
        Ok
    "#]],
    );
}

#[test]
fn a_wildcard_parameter_is_slow() {
    check(
        "import Prelude\nmain = \\_ -> (\"hi\", 0)\n",
        expect![[r#"
            Ok
            Warning wildcard-parameter Main:2:9 "_": A `_` parameter runs a whole `case` on every call, which takes thousands of steps. A name costs nothing.
              Name it `unused` gives Ok:
              | import Prelude
              | main = \unused -> ("hi", 0)
        "#]],
    );
    check(
        "import Prelude\nf = \\unused _ -> unused\n",
        expect![[r#"
            Ok
            Warning wildcard-parameter Main:2:13 "_": A `_` parameter runs a whole `case` on every call, which takes thousands of steps. A name costs nothing.
              Name it `unused2` gives Ok:
              | import Prelude
              | f = \unused unused2 -> unused
        "#]],
    );
}

#[test]
fn an_inner_annotation_is_ignored() {
    check(
        "import Prelude\nf = \\(a : left) ((b : right), c) -> a\n",
        expect![[r#"
            Ok
            Warning ignored-annotation Main:2:23 "right": This annotation is ignored: the compiler applies one only to a lambda's whole parameter, as in `\(x : T) ->`.
        "#]],
    );
}
