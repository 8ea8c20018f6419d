//! Typing key by key, as in an editor that asks for a column after each trigger.

use std::sync::Arc;

use expect_test::expect;
use telomare_base::{Edit, TextSize};
use telomare_ide::navigation::completions;
use telomare_ide::typing::{TRIGGERS, block_fix, on_type, snippets};
use telomare_lower::{Module, Modules};

fn module(text: &str) -> Arc<Module> {
    Module::new("Main", "Main", text)
}

/// Types `keys` between two texts, and gives all three.
fn type_between(before: &str, keys: &str, after: &str) -> String {
    let mut text = before.to_owned() + after;
    for key in keys.chars() {
        text.insert(text.len() - after.len(), key);
        if TRIGGERS.contains(&key) {
            let cursor = TextSize::of(&text) - TextSize::of(after);
            text = Edit::apply_all(&on_type(&module(&text), cursor, key), &text);
        }
    }
    text
}

const PROGRAM: &str = r#"import Prelude

-- Counts.
count =
  { \n -> n
  , \again n ->
      let rest = again (left n)
          more = (rest, 0)
      in more
  , \n -> 0
  }

size = \n -> if n
               then dPlus n 2
               else if right n then 1
               else 0
kind = \value ->
  case value of
    0 -> "none"
    (a, b) ->
      -- Two parts.
      concat [ a
             , b
             ]

main = \input ->
  let shown =
        foldr (\x rest ->
                 (x, rest)) 0 input
      pick = \c ->
        case c of
          0 -> 1
          _ -> let é = 2
               in é
  in
    if shown then
      (listPlus shown
         "!"
      , 0)
    else
      (0, 0)
"#;

#[test]
fn a_program_typed_without_indentation_gets_its_layout() {
    assert_eq!(module(PROGRAM).parse().errors(), []);
    let keys: String = PROGRAM.split_inclusive('\n').map(|line| line.trim_start_matches(' ')).collect();
    for after in ["", "\nlast = 0\n"] {
        assert_eq!(type_between("", &keys, after), PROGRAM.to_owned() + after);
    }
    let crlf = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert_eq!(type_between("", &crlf(&keys), ""), crlf(PROGRAM));
}

#[test]
fn a_line_that_is_split_keeps_its_meaning() {
    assert_eq!(type_between("a = plus 1 ", "\n", "2\n"), "a = plus 1 \n      2\n");
    assert_eq!(type_between("a = let b = 1 ", "\n", "in b\n"), "a = let b = 1 \n    in b\n");
    assert_eq!(type_between("a = (\\x ->", "\nx", ")\n"), "a = (\\x ->\n       x)\n");
    assert_eq!(type_between("a = [ 1", "\n, 2", "]\n"), "a = [ 1\n    , 2]\n");
}

#[test]
fn strings_comments_and_chosen_columns_are_left_alone() {
    for (before, keys, after) in [
        ("a = \"one", "\n  in two, ", "\"\n"),
        ("a = let {- one", "\n        in two", " -} b = 1 in b\n"),
        ("a = if 1\n", "then ", "2 else 3\n"),
        ("a = plus 1\n", "\n", "         2\n"),
    ] {
        assert_eq!(type_between(before, keys, after), [before, keys, after].concat());
    }
}

#[test]
fn every_trigger_is_answered_at_every_offset() {
    for (end, _) in PROGRAM.char_indices() {
        for text in [&PROGRAM[..end], &PROGRAM[end..], PROGRAM] {
            let offset = TextSize::new(text.floor_char_boundary(end) as u32);
            for edit in TRIGGERS.into_iter().flat_map(|key| on_type(&module(text), offset, key)) {
                assert_eq!((text[edit.range].trim(), edit.text.trim()), ("", ""));
            }
        }
    }
}

/// Fills each placeholder with its default, and each mirror with `n`.
fn expand(body: &str) -> String {
    let mut text = body.replace("\\\\", "λ").replace("\\$", "§").replace("$1", "n");
    while let Some(start) = text.rfind("${") {
        text.remove(start + text[start..].find('}').unwrap());
        text.replace_range(start..start + "${1:".len(), "");
    }
    text.replace('§', "$").replace('λ', "\\")
}

#[test]
fn each_snippet_parses_wherever_it_is_offered() {
    for (before, indentation, after) in [
        ("", "", "\na = 0\n"),
        ("a = \\x -> ", "", "\n"),
        ("a =\n  let longName = ", "  ", "\n      b = 1\n  in b\n"),
        ("a = case 0 of\n  0 -> plus (", "  ", ") 1\n  _ -> 0\n"),
    ] {
        let modules = Modules::from_sources(&[("Main", &[before, after].concat())]);
        let slot = completions(&modules, TextSize::of(before)).slot;
        let offered = snippets(modules.entry(), TextSize::of(before), slot);
        assert_eq!(offered.len(), 4);
        for snippet in offered {
            let text =
                [before, &expand(&snippet.body).replace('\n', &format!("\n{indentation}")), after].concat();
            let typed = module(&text);
            assert!(typed.parse().errors().is_empty() && typed.parse().warnings().is_empty(), "{text}");
        }
    }
}

#[test]
fn one_fix_mends_a_whole_block() {
    let text = "a = 0\nb = let c = concat\n          [1]\n          [2]\n       d = 2\n          e = 3\n    in c\nf = 1\n";
    let broken = module(text);
    assert!(broken.parse().errors().len() > 1);
    for error in broken.parse().errors() {
        let mended = block_fix(&broken, error.range).unwrap().apply(text);
        assert_eq!(module(&mended).parse().errors(), []);
        expect![[r#"
            a = 0
            b = let c = concat
                          [1]
                          [2]
                    d = 2
                    e = 3
                in c
            f = 1
        "#]]
        .assert_eq(&mended);
    }
}
