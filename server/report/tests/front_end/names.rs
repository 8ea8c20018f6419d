use expect_test::expect;

use crate::check;

#[test]
fn a_slip_gets_the_nearest_name() {
    check(
        "main = \\i -> let total = left i in (totl, 0)\n",
        expect![[r#"
            ResolveError
            Error unresolved Main:1:37 "totl": Unknown name `totl`. Did you mean `total`?
              Change to `total` gives Ok:
              | main = \i -> let total = left i in (total, 0)
        "#]],
    );
    check(
        "import Prelude\nmain = \\i -> (listlength i, nothingLikeIt)\n",
        expect![[r#"
            ResolveError
            Error unresolved Main:2:15 "listlength": Unknown name `listlength`. Did you mean `listLength`?
              Change to `listLength` gives ResolveError:
              | import Prelude
              | main = \i -> (listLength i, nothingLikeIt)
            Error unresolved Main:2:29 "nothingLikeIt": Unknown name `nothingLikeIt`.
        "#]],
    );
}

#[test]
fn a_builtin_that_a_duplicate_loses_is_not_called_unknown() {
    check(
        "first = left\nfirst = 0\nmain = \\i -> (first i, 0)\n",
        expect![[r#"
        TypeError
        Error unresolved Main:2:1 "first": This second `first` breaks the first: the compiler runs that one, but keeps only what this one uses, and so loses `left`.
          Main:1:9 "left": the first `first` uses `left`
        Warning duplicate Main:2:1 "first": This `first` never runs: the one on line 1 comes first, and every use gets that.
          Main:1:1 "first": the other `first`
          Rename to `first2` gives Ok:
          | first = left
          | first2 = 0
          | main = \i -> (first i, 0)
        Error type Main:3:15 "first i": This uses data as a function, or a function as data. Look for a missing or extra argument.
    "#]],
    );
}

#[test]
fn a_name_behind_a_qualifier_is_found() {
    check(
        "import qualified Prelude as P\nmain = \\i -> (succ i, 0)\n",
        expect![[r#"
            ResolveError
            Error unresolved Main:2:15 "succ": Unknown name `succ`. Did you mean `P.succ`?
              Change to `P.succ` gives Ok:
              | import qualified Prelude as P
              | main = \i -> (P.succ i, 0)
        "#]],
    );
}

#[test]
fn a_longer_name_moves_the_lines_that_depend_on_it() {
    check(
        r"first = \a b -> a
main = \i -> (frst 0 0, let a = 0
                            b = a
                        in b)
",
        expect![[r#"
            ResolveError
            Error unresolved Main:2:15 "frst": Unknown name `frst`. Did you mean `first`?
              Change to `first` gives Ok:
              | first = \a b -> a
              | main = \i -> (first 0 0, let a = 0
              |                              b = a
              |                          in b)
        "#]],
    );
}

#[test]
fn a_prelude_name_offers_the_import() {
    check(
        "-- Adds.\nmain = \\i -> (dPlus 1 2, 0)\n",
        expect![[r#"
            ResolveError
            Error unresolved Main:2:15 "dPlus": Unknown name `dPlus`. It is in the Prelude, which this file does not import.
              Add `import Prelude` gives Ok:
              | import Prelude
              |
              | -- Adds.
              | main = \i -> (dPlus 1 2, 0)
        "#]],
    );
}

#[test]
fn sugar_says_what_it_needs() {
    check(
        "foldl = \\f b l -> b\nmain = \\i -> case i of (a, b) -> a\n",
        expect![[r#"
            ResolveError
            Error unresolved Main:2:14 "case i of (a, b) -> a": `case` needs `and`, `listEqual`, `abort` at the top level, without a qualifier. The Prelude has all that it needs.
              Add `import Prelude` gives Ok:
              | import Prelude
              |
              | foldl = \f b l -> b
              | main = \i -> case i of (a, b) -> a
        "#]],
    );
    check(
        "main = \\(a, b) -> a\n",
        expect![[r#"
            ResolveError
            Error unresolved Main:1:8 "\\(a, b) -> a": A parameter that is a pattern or `_` needs `and`, `foldl`, `listEqual`, `abort` at the top level, without a qualifier. The Prelude has all that it needs.
              Add `import Prelude` gives Ok:
              | import Prelude
              |
              | main = \(a, b) -> a
        "#]],
    );
    check(
        "[T, make] = \\h -> [\\x -> (h, x)]\n",
        expect![[r#"
            ResolveError
            Error unresolved Main:1:1 "[T, make] = \\h -> [\\x -> (h, x)]": A user-defined type needs `dEqual`, `abort` at the top level, without a qualifier. The Prelude has all that it needs.
              Add `import Prelude` gives Ok:
              | import Prelude
              |
              | [T, make] = \h -> [\x -> (h, x)]
        "#]],
    );
}

#[test]
fn unused_definitions_only_warn() {
    check(
        r"spare = (lost, gone)
bad = 0 0
main = \i -> i
",
        expect![[r#"
            Ok
            Warning unresolved Main:1:10 "lost": Unknown name `lost`. The compiler skips this, since `main` does not use it.
            Warning unresolved Main:1:16 "gone": Unknown name `gone`. The compiler skips this, since `main` does not use it.
            Warning type Main:2:7 "0": `0` is data, but it is called as a function. The compiler skips this, since `main` does not use it.
        "#]],
    );
}

#[test]
fn all_of_a_library_counts() {
    check(
        "a = lost\n",
        expect![[r#"
            ResolveError
            Error unresolved Main:1:5 "lost": Unknown name `lost`.
        "#]],
    );
    check(
        "a = \\x -> if x then 0 x else 0\nfine = 0\n",
        expect![[r#"
            TypeError
            Error type Main:1:21 "0": `0` is data, but it is called as a function.
        "#]],
    );
}

#[test]
fn each_definition_on_a_cycle_is_marked() {
    check(
        r"even = \n -> odd n
odd = \n -> even n
user = even
main = \i -> user i
",
        expect![[r#"
            ResolveError
            Error cycle Main:1:1 "even": `even` uses `odd`, which uses `even`. Telomare's only recursion is the triple `{test, \recur x -> step, last}`.
              Main:2:1 "odd": `odd` is defined here
            Error cycle Main:2:1 "odd": `odd` uses `even`, which uses `odd`. Telomare's only recursion is the triple `{test, \recur x -> step, last}`.
              Main:1:1 "even": `even` is defined here
        "#]],
    );
    check(
        "count = \\n -> count (left n)\nmain = \\i -> count i\n",
        expect![[r#"
            ResolveError
            Error cycle Main:1:1 "count": `count` uses itself. Telomare's only recursion is the triple `{test, \recur x -> step, last}`.
        "#]],
    );
    check(
        "main = \\i -> let i = left i in i\n",
        expect![[r#"
            ResolveError
            Error cycle Main:1:18 "i": `i` uses itself. To use an outer `i`, give this one another name. Telomare's only recursion is the triple `{test, \recur x -> step, last}`.
        "#]],
    );
}

#[test]
fn a_cycle_does_not_hide_an_unknown_name_elsewhere() {
    check(
        "spare = let x = x in x\nmain = \\i -> x\n",
        expect![[r#"
            ResolveError
            Warning cycle Main:1:13 "x": `x` uses itself. To use an outer `x`, give this one another name. Telomare's only recursion is the triple `{test, \recur x -> step, last}`. The compiler skips this, since `main` does not use it.
            Error unresolved Main:2:14 "x": Unknown name `x`.
        "#]],
    );
}

#[test]
fn a_broken_definition_hides_only_its_own_names() {
    check(
        "a = (\\x x, )\nb = lost\n",
        expect![[r#"
            ParseError
            Error syntax Main:1:10 ",": Expected `->`, but found `,`.
            Error unresolved Main:2:5 "lost": Unknown name `lost`.
        "#]],
    );
}

#[test]
fn main_holds_one_triple_at_most() {
    check(
        "main = \\i -> ({left, \\r x -> 0, left} i, {right, \\r x -> 0, left} i)\n",
        expect![[r#"
            ResolveError
            Error triples-in-main Main:1:15 "{left, \\r x -> 0, left}": `main` can hold only one triple directly. Give this one a name with `let` or at the top level.
            Error triples-in-main Main:1:42 "{right, \\r x -> 0, left}": `main` can hold only one triple directly. Give this one a name with `let` or at the top level.
        "#]],
    );
}

#[test]
fn a_list_definition_must_fit() {
    check(
        r"[a, b] = [0]
[T, c] = \h -> 0
[U, d] = \h -> [0, 0]
",
        expect![[r#"
            ExpandError
            Error list-definition Main:1:1 "[a, b]": This defines 2 names, but its list has 1 element.
            Error list-definition Main:2:1 "[T, c]": The type `T` must be defined as `\tag -> [ … ]`: one parameter, then a list of 1 element.
            Error list-definition Main:3:1 "[U, d]": The list of the type `U` needs 1 element, one for each name after the first, but has 2.
        "#]],
    );
}

#[test]
fn a_name_is_found_by_its_last_word() {
    check(
        "import Prelude\nsize = length \"abc\"\n",
        expect![[r#"
        ResolveError
        Error unresolved Main:2:8 "length": Unknown name `length`. Did you mean `listLength`?
          Change to `listLength` gives Ok:
          | import Prelude
          | size = listLength "abc"
    "#]],
    );
}
