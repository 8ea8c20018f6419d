//! The trees of files that the compiler accepts, and what is left of those that it refuses.

use expect_test::{Expect, expect};
use telomare_syntax::ast::{AstNode, Expr, Item};
use telomare_syntax::parse;

fn check(text: &str, expected: Expect) {
    let parse = parse(text);
    let mut lines: Vec<String> = parse.syntax().children().map(|item| crate::outline(&item)).collect();
    lines.extend(parse.errors().iter().map(|error| format!("error: {}", error.message)));
    expected.assert_eq(&lines.join("\n"));
}

#[test]
fn every_construct() {
    check(
        "import A\nimport qualified B.C as Q\n[T, u] = \\h -> [# f x, $2, \"s\", []]\nx : t = {a, (b), (c, 1)}",
        expect![[r#"
            import A
            import qualified B.C as Q
            ListDefinition(T u Lambda(h List(Application(Hash(f) x) $2 "s" [])))
            Definition(x Refinement(t) Recursion(a Paren(b) Pair(c 1)))"#]],
    );
    check(
        "f = \\a (_, (b : t)) -> let c = a in if c then b else case b of 0 -> 1\n  \"s\" -> 2",
        expect![[
            r#"Definition(f Lambda(a PairPattern(_ AnnotatedPattern(b t)) Let(Definition(c a) If(c b Case(b Alternative(0 1) Alternative("s" 2))))))"#
        ]],
    );
}

#[test]
fn tokens_need_no_gap() {
    check(
        "λ.é² = let x=pair 1in_ in(x,12ab)",
        expect!["Definition(λ.é² Let(Definition(x Application(pair 1 in_)) Pair(x Application(12 ab))))"],
    );
}

#[test]
fn columns_end_an_application() {
    check(
        "a = f x\n     y\n b = (f x\n      )\nc = if i\n         then 0 else 0",
        expect![[r#"
        Definition(a Application(f x y))
        Definition(b Paren(Application(f x)))
        Definition(c If(i 0 0))"#]],
    );
    check(
        "a = let\n\tb = 1\n        c = 2\nin b",
        expect!["Definition(a Let(Definition(b 1) Definition(c 2) b))"],
    );
}

#[test]
fn a_retreat_gives_back_one_atom() {
    check(
        "g = f x\n     = 1",
        expect![[r#"
        Definition(g f)
        Definition(x 1)"#]],
    );
    check(
        "g = case i of 0 -> a 1\n                     -> b",
        expect!["Definition(g Case(i Alternative(0 a) Alternative(1 b)))"],
    );
}

#[test]
fn a_group_with_a_wildcard_is_a_pattern() {
    check(
        "g = case i of 0 -> left i (a, _) -> a",
        expect!["Definition(g Case(i Alternative(0 Application(left i)) Alternative(PairPattern(a _) a)))"],
    );
}

#[test]
fn an_unfinished_definition_leaves_the_next_alone() {
    check(
        "a =\nb = (f x\nc = \\x\nd = if x then\ne = let\nf\ng = [1,\nimport\nh = \"abc\ni = \"s\"",
        expect![[r#"
            Definition(a)
            Definition(b Paren(Application(f x)))
            Definition(c Lambda(x))
            Definition(d If(x))
            Definition(e let)
            Definition(f)
            Definition(g List(1))
            import
            Definition(h "abc)
            Definition(i "s")
            error: Expected an expression after `=`.
            error: This `(` has no `)`.
            error: Expected `->` after `x`.
            error: Expected an expression after `then`.
            error: This `let` has no `in`.
            error: Expected `=` after `f`.
            error: Expected an expression after `,`.
            error: Expected the name of a module after `import`.
            error: This string has no closing `"`."#]],
    );
}

#[test]
fn an_unfinished_local_leaves_its_block_alone() {
    check(
        "f = let a = g (h\n        b =\n        c\n        d = case a of\n        e = let x = 1\n        y = 2\n    in a",
        expect![[r#"
            Definition(f Let(Definition(a Application(g Paren(h))) Definition(b c) Definition(d Case(a)) Definition(e Let(Definition(x 1))) Definition(y 2) a))
            error: This `(` has no `)`.
            error: Expected a pattern after `of`.
            error: This `let` has no `in`."#]],
    );
}

#[test]
fn an_unfinished_alternative_leaves_the_next_alone() {
    check(
        "f = case a of\n  0 ->\n  x\n  1 -> f\n  y\n  (p, q) -> p",
        expect![[r#"
            Definition(f Case(a Alternative(0 x) Alternative(1 f) Alternative(y) Alternative(PairPattern(p q) p)))
            error: Expected `->` after `y`."#]],
    );
}

#[test]
fn a_missing_part_does_not_shift_the_others() {
    let Some(Item::Definition(definition)) = parse("a = if then b else c").tree().items().next() else {
        panic!()
    };
    let Some(Expr::If(conditional)) = definition.value() else { panic!() };
    let parts = [conditional.condition(), conditional.then_branch(), conditional.else_branch()];
    assert_eq!(
        parts.map(|part| part.map(|part| part.syntax().to_string())),
        [None, Some("b".into()), Some("c".into())]
    );
}
