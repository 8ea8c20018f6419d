use expect_test::expect;

use crate::check;

#[test]
fn a_missing_argument_is_marked_where_it_is_missing() {
    check(
        "import Prelude\nshow = \\n -> (dPlus 48, \" points\")\nmain = \\i -> if i then (show 1, 0) else (\"score?\", 1)\n",
        expect![[r#"
            TypeError
            Error type Main:2:15 "dPlus 48": `dPlus 48` needs one more argument: it is still a function where data is needed.
        "#]],
    );
    check(
        "import Prelude\nmain = \\i -> let same = dEqual i in (if same then \"y\" else \"n\", 0)\n",
        expect![[r#"
            TypeError
            Error type Main:2:25 "dEqual i": `dEqual i` needs one more argument: it is still a function where data is needed.
        "#]],
    );
    check(
        "import Prelude\nmain = \\i -> (map dPlus \"ab\", 0)\n",
        expect![[r#"
            Ok
            Warning arguments Main:2:19 "dPlus": `dPlus` needs one more argument: it is still a function where data is needed.
        "#]],
    );
}

#[test]
fn a_validator_can_lack_one() {
    check(
        "import Prelude\nmain = \\i -> let c : (\\x -> assert (not x)) = left i in (c, 0)\n",
        expect![[r#"
            Ok
            Warning arguments Main:2:29 "assert (not x)": `assert (not x)` needs one more argument: it is still a function where data is needed.
        "#]],
    );
}

#[test]
fn an_extra_argument_is_marked() {
    check(
        "import Prelude\nmain = \\i -> (succ 1 2, 0)\n",
        expect![[r#"
            Ok
            Warning arguments Main:2:22 "2": `2` is one argument too many: `succ 1` already gives data.
        "#]],
    );
}

#[test]
fn a_number_is_not_a_numeral() {
    check(
        "import Prelude\nmain = \\i -> (drop 2 \"abc\", 0)\n",
        expect![[r#"
            Ok
            Warning arguments Main:2:20 "2": `2` is data, but it is called. The numeral that repeats a function is `$2`.
              Change to `$2` gives Ok:
              | import Prelude
              | main = \i -> (drop $2 "abc", 0)
        "#]],
    );
    check(
        "import Prelude\nmain = \\i -> ([2 succ 48], 0)\n",
        expect![[r#"
            TypeError
            Error type Main:2:16 "2": `2` is data, but it is called. The numeral that repeats a function is `$2`.
              Change to `$2` gives Ok:
              | import Prelude
              | main = \i -> ([$2 succ 48], 0)
        "#]],
    );
    check(
        "import Prelude\nmain = \\i -> ([dPlus $2 48], 0)\n",
        expect![[r#"
            Ok
            Warning arguments Main:2:22 "$2": `$2` is a function that repeats another, but data is needed. The number is `2`.
              Change to `2` gives Ok:
              | import Prelude
              | main = \i -> ([dPlus 2 48], 0)
        "#]],
    );
    check(
        "import Prelude\nmain = \\i -> (take (left i) \"abc\", 0)\n",
        expect![[r#"
            Ok
            Warning arguments Main:2:21 "left i": `left i` is data, but it is called. To repeat a function that often, convert it with `d2c`.
        "#]],
    );
}

#[test]
fn a_library_function_is_tried_on_unknown_arguments() {
    check(
        "import Prelude\nthird = \\l -> left (drop 2 l)\n",
        expect![[r#"
            Ok
            Warning arguments Main:2:26 "2": `2` is data, but it is called. The numeral that repeats a function is `$2`.
              Change to `$2` gives Ok:
              | import Prelude
              | third = \l -> left (drop $2 l)
        "#]],
    );
}

#[test]
fn main_must_be_a_function() {
    check(
        "import Prelude\nmain = succ 0\n",
        expect![[r#"
            Ok
            Warning arguments Main:2:1 "main": `main` is data, but it must be a function of its input: `main = \input -> (output, state)`.
        "#]],
    );
    check(
        "main = \"hello\"\n",
        expect![[r#"
            TypeError
            Error type Main:1:1 "main": `main` is data, but it must be a function of its input: `main = \input -> (output, state)`.
        "#]],
    );
}

#[test]
fn a_choice_between_functions_can_fail_the_type_check() {
    check(
        "import Prelude\nmain = \\i -> ((if i then \\x -> (x, 0) else \\x -> ((x, 0), 0)) 1, 0)\n",
        expect![[r#"
            TypeError
            Error type Main:2:16 "if i then \\x -> (x, 0) else \\x -> ((x, 0), 0)": The compiler finds a type that contains itself. The usual cause is an `if` that chooses between functions; move the call into its arms.
        "#]],
    );
}

#[test]
fn functions_may_be_passed_stored_and_chosen() {
    check(
        "import Prelude\npick = \\c f -> (if c then f else id) 48\nall = foldr (\\f g x -> f (g x)) id\nmain = \\i -> ([all [succ, succ] 48, left ($3 right [0, 0, 0, succ]) 48], 0)\n",
        expect![[r#"
            Ok
        "#]],
    );
}
