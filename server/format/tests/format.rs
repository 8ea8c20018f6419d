//! What the formatter does to a text, and what it never does to any.

use std::path::Path;

use expect_test::{Expect, expect};
use telomare_base::{Edit, TextRange, TextSize};
use telomare_format::{Refusal, format};
use telomare_generate::{Flavour, for_seeds, program};
use telomare_syntax::{SyntaxKind, WalkEvent, parse};

#[track_caller]
fn check(text: &str, expected: Expect) {
    expected.assert_eq(&formatted(text));
}

/// Formats a text, and holds the result to every promise.
#[track_caller]
fn formatted(text: &str) -> String {
    let edits = format(text, &parse(text), None).unwrap_or_else(|refusal| panic!("{refusal:?} for\n{text}"));
    let once = Edit::apply_all(&edits, text);
    assert_eq!(reading(&once), reading(text), "the meaning changed in\n{text}");
    assert_eq!(format(&once, &parse(&once), None), Ok(Vec::new()), "a second run changes\n{once}");
    once
}

/// The tree, with its tokens and comments.
fn reading(text: &str) -> Vec<String> {
    let events = parse(text).syntax().preorder_with_tokens().filter_map(|event| match event {
        WalkEvent::Enter(it) if it.kind() == SyntaxKind::Whitespace => None,
        WalkEvent::Enter(it) => {
            Some(it.as_token().map_or(format!("{:?}", it.kind()), |it| it.text().trim().into()))
        }
        WalkEvent::Leave(it) => it.as_node().map(|_| "end".to_owned()),
    });
    events.collect()
}

#[test]
fn spacing_and_blank_lines_are_settled() {
    check(
        "\n\n  import   Prelude\n\n\n\n[a,b]=[ 1,[ ] ]  \nf:check=\\ x ( y,_ ) (z:T)->{x,# y,( z )}\tx\n\n\n",
        expect![[r#"
            import Prelude

            [a, b] = [1, []]
            f : check = \x (y, _) (z : T) -> { x, #y, (z) } x
        "#]],
    );
}

#[test]
fn lines_hang_from_what_they_belong_to() {
    check(
        r#"main = \input ->
        let line = left input
            shown =
                  concat [line
             ,"!"
               ]
   in case line of
            0 -> "none"
         _ ->
              listPlus shown
               "?"
total = sum [
 1,
       2
  ]
"#,
        expect![[r#"
            main = \input ->
              let line = left input
                  shown =
                    concat [ line
                           , "!"
                           ]
              in case line of
                   0 -> "none"
                   _ ->
                     listPlus shown
                       "?"
            total = sum [
              1,
              2
            ]
        "#]],
    );
}

#[test]
fn an_if_takes_the_nearest_custom() {
    check(
        "a = if x\n   then 1\n else 2\nb = if x\n      then 1\n     else 2\n\
         c = if x then 1\n  else if y then 2\n   else 3\nd = if x then 1\n          else 2\n",
        expect![[r#"
            a = if x
                then 1
                else 2
            b = if x
                  then 1
                  else 2
            c = if x then 1
                else if y then 2
                else 3
            d = if x then 1
                     else 2
        "#]],
    );
}

#[test]
fn comments_follow_their_code() {
    check(
        "  -- About a.  \na = [1,-- one\n  100, -- a hundred,\n       -- or so\n-- last\n 3]{- done -}\n-- The end.",
        expect![[r#"
            -- About a.
            a = [1,   -- one
                 100, -- a hundred,
                      -- or so
                 -- last
                 3] {- done -}
            -- The end.
        "#]],
    );
}

#[test]
fn line_endings_and_the_byte_order_mark_stay() {
    assert_eq!(
        formatted("\u{feff}é  = f -- x \r\n\t\t1\r\nb=\"a \r\n\""),
        "\u{feff}é = f -- x\r\n      1\r\nb = \"a \r\n\"\r\n"
    );
    assert_eq!(formatted(" \n\n"), "");
}

#[test]
fn a_definition_whose_layout_misleads_stays_as_it_is() {
    let captured = "f = \\x  y -> case x of\n  0 -> case y of\n    0 -> 1\n  _ -> 2\n";
    assert_eq!(formatted(&format!("a=1\n{captured}b=2")), format!("a = 1\n{captured}b = 2\n"));
}

#[test]
fn the_files_that_the_compiler_loads_stay_the_same() {
    assert_eq!(formatted("import A--glued\na=1"), "import A--glued\na = 1\n");
}

#[test]
fn a_file_that_does_not_parse_is_left_alone() {
    assert_eq!(format("a  = (1", &parse("a  = (1"), None), Err(Refusal::DoesNotParse));
}

#[test]
fn a_file_is_never_made_too_large_to_analyse() {
    let text = format!("{} = [0{}]", "a".repeat(1_000), "\n, 0".repeat(2_000));
    assert_eq!(format(&text, &parse(&text), None), Err(Refusal::WouldBeTooLarge));
}

#[test]
fn a_range_formats_the_definitions_that_it_touches() {
    let text = "a=(1,2)\nb=(3,\n 4)\nc=(5,6)";
    let range = TextRange::at(TextSize::new(10), TextSize::new(1));
    let edits = format(text, &parse(text), Some(range)).unwrap();
    assert_eq!(Edit::apply_all(&edits, text), "a=(1,2)\nb = (3,\n     4)\nc=(5,6)");
}

fn corpus() -> Vec<String> {
    let mut folders = vec![Path::new(env!("CARGO_MANIFEST_DIR")).join("../../corpus")];
    folders.push(folders[0].join("../server/lower/tests/lowering/cases"));
    let mut paths = Vec::new();
    while let Some(folder) = folders.pop() {
        for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() { &mut folders } else { &mut paths }.push(path);
        }
    }
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "tel"));
    paths.sort();
    let texts = paths.iter().map(|path| std::fs::read_to_string(path).unwrap());
    texts.filter(|text| parse(text).errors().is_empty()).collect()
}

#[test]
fn the_corpus_and_generated_programs_keep_their_meaning() {
    let corpus = corpus();
    assert!(corpus.len() > 80);
    corpus.iter().for_each(|text| drop(formatted(text)));
    for_seeds(200, |seed| formatted(&program(seed, Flavour::Wild)));
}

/// Puts random white space and comments before random tokens, wherever the text still parses.
fn ruffled(text: &str, seed: u64) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut text = text.to_owned();
    for _ in 0..30 {
        let tokens: Vec<_> =
            parse(&text).syntax().descendants_with_tokens().filter_map(|it| it.into_token()).collect();
        let token = &tokens[random.usize(..tokens.len())];
        let gaps = [
            "",
            "\n",
            "\n",
            "\n",
            "\n\n\n",
            "\t",
            " -- remark\n",
            "\n-- line\n",
            " {- é -}",
            "\n{- a\n b -}",
        ];
        let gap = format!("{}{}", gaps[random.usize(..gaps.len())], " ".repeat(random.usize(..30)));
        let start = token.text_range().start();
        let range =
            if token.kind() == SyntaxKind::Whitespace { token.text_range() } else { TextRange::empty(start) };
        let changed = Edit::apply_all(&[Edit { range, text: gap }], &text);
        if parse(&changed).errors().is_empty() {
            text = changed;
        }
    }
    text
}

#[test]
fn any_layout_that_parses_keeps_its_meaning_and_settles_in_one_run() {
    let corpus = corpus();
    let changed = for_seeds(300, |seed| {
        let text = ruffled(&corpus[seed as usize % corpus.len()], seed);
        formatted(&text) != text
    });
    assert!(changed.iter().filter(|&&changed| changed).count() > changed.len() * 9 / 10);
}
