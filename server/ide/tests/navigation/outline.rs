//! Symbols, folds and colours.

use expect_test::{Expect, expect};
use telomare_base::TextRange;
use telomare_ide::navigation::{
    OutlineItem, TokenKind, document_symbols, folds, semantic_tokens, workspace_symbols,
};

use crate::{fixture, heading, mark};

fn check_symbols(text: &str, expected: Expect) {
    fn show(symbols: &[OutlineItem], indent: &str) -> String {
        let line = |it: &OutlineItem| format!("{indent}{:?} {}\n", it.meaning.kind, heading(&it.meaning));
        symbols.iter().map(|symbol| line(symbol) + &show(&symbol.children, &format!("{indent}  "))).collect()
    }
    expected.assert_eq(&show(&document_symbols(&fixture(text).modules), ""));
}

fn check_search(text: &str, query: &str, expected: Expect) {
    let found = workspace_symbols(&fixture(text).workspace, query).into_iter().map(|symbol| {
        format!("{} in {}", symbol.meaning.name, symbol.container.as_deref().unwrap_or(symbol.module.name()))
    });
    expected.assert_eq(&found.collect::<Vec<_>>().join(", "));
}

fn check_folds(text: &str, expected: Expect) {
    let module = fixture(text).modules.entry().clone();
    let line = |offset| module.position(offset).line;
    let found = folds(&module)
        .into_iter()
        .map(|it| format!("{:?} {}-{}", it.kind, line(it.range.start()), line(it.range.end())));
    expected.assert_eq(&found.collect::<Vec<_>>().join(", "));
}

/// A binder is marked `!`, and a library's name `*`.
fn check_colours(text: &str, range: Option<TextRange>, expected: Expect) {
    let modules = fixture(text).modules;
    let tokens = semantic_tokens(&modules, range).into_iter().map(|token| {
        let kind = match token.kind {
            TokenKind::Name(kind) => format!("{kind:?}"),
            kind => format!("{kind:?}"),
        };
        (
            token.range,
            format!(" {kind}{}{}", "!".repeat(token.is_binder.into()), "*".repeat(token.is_library.into())),
        )
    });
    expected.assert_eq(&mark(modules.entry().text(), tokens));
}

#[test]
fn symbols_nest() {
    check_symbols(
        "[T, make] = \\h -> [\\x -> x]\nf = \\a -> let b = let c = (\n              d = 1\n          in d\ne =",
        expect![[r#"
            Type T data
            Function make x
            Function f a
              Value b
                Value c
              Value d
            Value e
        "#]],
    );
}

#[test]
fn the_best_match_comes_first() {
    check_search(
        "import L\nwhoWon = let won = 1 in won\nother = \\won -> 0\n== L\nwrongOne = 0\nwonder = 0",
        "WON",
        expect!["won in whoWon, wonder in L, whoWon in Main, wrongOne in L"],
    );
}

#[test]
fn folding() {
    check_folds(
        "import A\nimport B\n-- One,\n-- two.\nf = \\a -> -- c\n  -- d\n  let b = [ 1\n          ]\n  in b\ng = 1\n{-\n-}",
        expect!["Imports 1-2, Comment 3-4, Code 5-9, Code 7-9, Comment 11-12"],
    );
}

#[test]
fn colours() {
    let text = "import qualified Prelude as P\n{- a\nb -}\nf = \\x -> P.not x $1 \"s\" zero unbound";
    check_colours(
        text,
        None,
        expect![[r#"
        «import Keyword» «qualified Keyword» «Prelude Namespace» «as Keyword» «P Namespace»
        «{- a Comment»
        «b -} Comment»
        «f Function!» «= Operator» «\ Operator»«x Parameter!» «-> Operator» «P. Namespace»«not Function*» «x Parameter» «$1 Number» «"s" String» «zero Value*» unbound"#]],
    );
    check_colours(
        text,
        Some(TextRange::new(35.into(), 42.into())),
        expect![[r#"
        import qualified Prelude as P
        {- a
        «b -} Comment»
        «f Function!» = \x -> P.not x $1 "s" zero unbound"#]],
    );
}
