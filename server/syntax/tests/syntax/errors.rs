//! Each message at its place, and the text that its fix gives.

use std::fmt::Write;

use expect_test::{Expect, expect};
use telomare_syntax::parse;

/// Shows the problems of `text`. If they have fixes, it makes them one by one, and the result must be clean.
fn check(text: &str, expected: Expect) {
    let first = parse(text);
    let mut shown = String::new();
    for problem in first.errors().iter().chain(first.warnings()) {
        let at = first.position(problem.range.start());
        let (code, marked) = (problem.code.name(), &text[problem.range]);
        writeln!(shown, "{}:{} {code} «{marked}» {}", at.line, at.column, problem.message).unwrap();
    }
    let mut fixed = text.to_owned();
    for _ in 0..first.errors().len() + first.warnings().len() {
        let parse = parse(&fixed);
        if let Some(fix) =
            parse.errors().iter().chain(parse.warnings()).find_map(|problem| problem.fix.as_ref())
        {
            fixed = fix.apply(&fixed);
        }
    }
    if fixed != text {
        let last = parse(&fixed);
        assert_eq!((last.errors(), last.warnings()), (&[][..], &[][..]), "{fixed}");
        writeln!(shown, "{}", fixed.replace('\r', "␍")).unwrap();
    }
    expected.assert_eq(&shown);
}

#[test]
fn a_continuation_indented_too_little() {
    check(
        "a = let b = f x\n        (g y)\n    in b",
        expect![[r#"
            2:9 syntax «(» This is indented too little to be an argument of `f`: it must start right of column 13.
            a = let b = f x
                          (g y)
                in b
        "#]],
    );
    check(
        "ok = assert (and (a s)\n            (and (b s)\n            (c s)))\n            \"no\"",
        expect![[r#"
            2:13 syntax «(» This is indented too little to be an argument of `and`: it must start right of column 14.
            3:13 syntax «(» This is indented too little to be an argument of `and`: it must start right of column 14.
            ok = assert (and (a s)
                             (and (b s)
                                  (c s)))
                        "no"
        "#]],
    );
    check(
        "a = foldr\n  (\\x -> let y = x\n             z = y\n         in z)\nb = 1",
        expect![[r#"
            2:3 syntax «(» This is indented too little to be an argument of `foldr`: it must start right of column 5.
            a = foldr
                  (\x -> let y = x
                             z = y
                         in z)
            b = 1
        "#]],
    );
    check(
        "a = f (x\n) y",
        expect![[r#"
            2:3 syntax «y» This is indented too little to be an argument of `f`: it must start right of column 5.
            a = f (x
            )
                  y
        "#]],
    );
}

#[test]
fn a_closer_indented_too_far() {
    check(
        "a = (f x\n       )",
        expect![[r#"
            2:8 syntax «)» This `)` is indented too far: after `f`, a line that is no argument must start in column 6 or left of it.
            a = (f x
                )
        "#]],
    );
    check(
        "a = if f x\n         then g y\n                else 0",
        expect![[r#"
            2:10 syntax «then» This `then` is indented too far: after `f`, a line that is no argument must start in column 8 or left of it.
            3:17 syntax «else» This `else` is indented too far: after `g`, a line that is no argument must start in column 15 or left of it.
            a = if f x
                then g y
                else 0
        "#]],
    );
    check(
        "a = let b = f x\n               in b",
        expect![[r#"
            2:16 syntax «in» This `in` is indented too far: after `f`, a line that is no argument must start in column 13 or left of it.
            a = let b = f x
                    in b
        "#]],
    );
    check(
        "a = [f x\n       , g (y\n            z)]",
        expect![[r#"
            2:8 syntax «,» This `,` is indented too far: after `f`, a line that is no argument must start in column 6 or left of it.
            3:13 syntax «z» This is indented too little to be an argument of `y`: it must start right of column 13.
            a = [f x
                , g (y
                       z)]
        "#]],
    );
    check(
        "a :\n  t\n    = 1",
        expect![[r#"
            3:5 syntax «=» This `=` is indented too far: after `t`, a line that is no argument must start in column 3 or left of it.
            a :
              t
             = 1
        "#]],
    );
}

#[test]
fn a_misaligned_definition() {
    check(
        "a = let b = 0\n         c = f 1\n               2\n       d = 1\n    in b",
        expect![[r#"
            2:10 syntax «c» The definitions of a `let` must line up: the first starts in column 9, and this one in column 10.
            4:8 syntax «d» The definitions of a `let` must line up: the first starts in column 9, and this one in column 8.
            a = let b = 0
                    c = f 1
                          2
                    d = 1
                in b
        "#]],
    );
    check(
        "a = let b = f\n              c = 1\n    in b",
        expect![[r#"
            2:15 syntax «c» This definition is indented so far that it is read as an argument of `f`.
            a = let b = f
                    c = 1
                in b
        "#]],
    );
    check(
        "a = f x\n       b = 1",
        expect![[r#"
            2:8 syntax «b» This definition is indented so far that it is read as an argument of `f`.
            a = f x
            b = 1
        "#]],
    );
}

#[test]
fn an_alternative_read_as_an_argument() {
    check(
        "a = case x of 0 -> b 1 -> c",
        expect![[r#"
            1:22 syntax «1» This alternative is read as part of the one before. Start it on its own line, in column 20 or left of it.
            a = case x of 0 -> b
                          1 -> c
        "#]],
    );
}

#[test]
fn a_last_line_without_a_line_break() {
    check(
        "a = f x\r\n-- the end",
        expect![[r#"
            2:1 syntax «-- the end» The compiler refuses a file that ends like this, without a final line break.
            a = f x␍
            -- the end␍

        "#]],
    );
}

#[test]
fn gaps_that_the_compiler_refuses() {
    check(
        "a = [\n]",
        expect![[r#"
            2:1 syntax «]» The compiler refuses a line break inside an empty list.
            a = []
        "#]],
    );
    check(
        "a = [ -- none\n]",
        expect![[r#"
            2:1 syntax «]» The compiler refuses a line break inside an empty list.
        "#]],
    );
    check(
        "a = \\_\n     b -> f b\n           1",
        expect![[r#"
            2:6 syntax «b» Between a lambda's parameters, the compiler refuses a line break after a parameter that is not a plain name.
            a = \_ b -> f b
                         1
        "#]],
    );
    check(
        "a = \\\"s\" b -> 0",
        expect![[r#"
            1:10 syntax «b» Between a lambda's parameters, the compiler refuses any space after a string.
            a = \"s"b -> 0
        "#]],
    );
    check(
        "a :\n  \\x -> x\n  = 1",
        expect![[r#"
            2:3 syntax «\» On the line after its `:`, this lambda needs parentheses around it.
            a :
              (\x -> x)
              = 1
        "#]],
    );
    check(
        "a = case b of x ->x",
        expect![[r#"
            1:17 syntax «->» The `->` of a `case` alternative needs a space after it.
            a = case b of x -> x
        "#]],
    );
    check(
        "a = (f x\u{a0})",
        expect![[r#"
            1:10 syntax «)» The compiler takes the unusual white space here for a line break.
            a = (f x )
        "#]],
    );
}

#[test]
fn habits_from_other_languages() {
    check(
        "add x y = f x\n            y",
        expect![[r#"
            1:5 syntax «x y» Parameters go after the `=`, in a lambda: `add = \x -> …`.
            add = \x y -> f x
                            y
        "#]],
    );
    check(
        "a = map \\x -> f x",
        expect![[r#"
            1:9 syntax «\» As an argument, this lambda needs parentheses around it.
            a = map (\x -> f x)
        "#]],
    );
    check(
        "a = [1, 2,]\nb = [ f 1\n      g 2 ]",
        expect![[r#"
            1:10 syntax «,» Nothing follows this comma.
            3:7 syntax «g» Expected `,` before this item.
            a = [1, 2]
            b = [ f 1,
                  g 2 ]
        "#]],
    );
    check(
        "import A as B",
        expect![[r#"
            1:10 syntax «as» `as` needs `import qualified`.
            import qualified A as B
        "#]],
    );
    check(
        "a = (1, 2, 3)\nb = {1, 2}\nc = x + 1\nd = \\(x) -> $x",
        expect![[r#"
            1:5 syntax «(» A pair has two parts. Nest pairs, as in `(a, (b, c))`, or use a list.
            2:5 syntax «{» A recursion has three parts: `{test, step, last}`.
            3:7 syntax «+» Unexpected `+`. There are no operators, so call a function instead.
            4:8 syntax «)» Expected the `,` of a pair or the `:` of an annotation, but found `)`.
            4:13 syntax «$» Unexpected `$`. A Church numeral is `$` and then digits, such as `$3`.
        "#]],
    );
}

#[test]
fn bad_tokens() {
    check(
        "a = \"C:\\dir\"",
        expect![[r#"
            1:8 syntax «\d» A string cannot hold this escape. Write `\\` for a backslash itself.
            a = "C:\\dir"
        "#]],
    );
    check(
        "a = 9223372036854775807\nb = $9223372036854775808\nc = e\u{301}\n{- {- -}",
        expect![[r#"
            2:6 syntax «9223372036854775808» This number is too large: the largest is 9223372036854775807.
            3:6 syntax «́» Unexpected character U+0301.
            4:1 syntax «{-» This comment has no closing `-}`.
        "#]],
    );
}

#[test]
fn trees_that_are_not_what_they_look() {
    check(
        "g = f x\n     = 1",
        expect![[r#"
            1:7 misleading-syntax «x» This is not an argument of `f`: the `=` below makes it the start of a new definition.
            g = f
            x
                 = 1
        "#]],
    );
    check(
        "a = case i of\n  0 -> case j of\n         0 -> 1\n         _ -> 2\n  _ -> 3",
        expect![[r#"
            5:3 misleading-syntax «_» This lines up with the outer `case`, but is an alternative of the inner one, which takes all that follow it.
            a = case i of
              0 -> (case j of
                      0 -> 1
                      _ -> 2)
              _ -> 3
        "#]],
    );
    check(
        "a = \\_x -> 0",
        expect![[r#"
            1:6 misleading-syntax «_x» `_x` is two parameters, `_` and `x`: a name cannot begin with `_`.
            a = \x -> 0
        "#]],
    );
}

#[test]
fn a_closer_too_many() {
    check(
        "a = (f x))\nb = 1\n",
        expect![[r#"
        1:10 syntax «)» This `)` closes nothing.
        a = (f x)
        b = 1

    "#]],
    );
}
