//! What is read from the text besides the tree: values, positions, comments and the import scan.

use telomare_base::TextSize;
use telomare_syntax::ast::{AstNode, Binding, Str};
use telomare_syntax::{parse, scan_imports};

fn string(contents: &str) -> Option<Vec<u32>> {
    let parse = parse(&format!("a = \"{contents}\""));
    let literal = parse.syntax().descendants().find_map(Str::cast)?;
    parse.errors().is_empty().then(|| literal.value())
}

#[test]
fn escapes() {
    assert_eq!(string("é\r\n\\a\\\"\\65\\x41\\O101"), Some(vec![233, 13, 10, 7, 34, 65, 65, 65]));
    assert_eq!(string(r"\SOH\SO\&H\DEL\xD800\^\"), Some(vec![1, 14, 72, 127, 0xD800, 28]));
    for refused in [r"\&", r"\x", r"\x110000", r"\q", "\\\n"] {
        assert_eq!(string(refused), None, "{refused}");
    }
}

#[test]
fn an_escape_ends_with_its_window() {
    assert_eq!(string(r"\0000000012"), Some(vec![1, 50]));
    assert_eq!(string(r"a\&\&\&\&"), Some(vec![97]));
    assert_eq!(string(r"a\&\&\&\&\&"), None);
}

#[test]
fn positions() {
    let position = |before: &str| {
        let at = parse(&format!("{before}x")).position(TextSize::of(before));
        (at.line, at.column)
    };
    assert_eq!(position("a\r\n😀é\r"), (2, 4));
    assert_eq!(position("1234567\t"), (1, 9));
    assert_eq!(position("12345678\t"), (1, 17));
    assert_eq!(position("\u{feff}"), (1, 1));
}

#[test]
fn a_byte_order_mark_takes_no_column() {
    let marked = parse("\u{feff}a = let b = 1\n        c = 2 in c");
    assert!(marked.has_byte_order_mark() && marked.errors().is_empty());
    assert!(!parse("a = \u{feff}1").errors().is_empty());
}

#[test]
fn the_import_scan_reads_lines() {
    let text = "\u{feff}import A\r\n{-\n import qualified B as C\n-} import D\nimport E--c\nimport\n F";
    let found: Vec<_> = scan_imports(text).iter().map(|import| &text[import.range]).collect();
    assert_eq!(found, ["A", "B", "E--c"]);
}

#[test]
fn the_comment_above_a_definition() {
    let text = "-- Header.\n\n-- | One,\r\n-- two.\r\na = 1 -- trailing\nb = let -- First.\n  c = 1\n  {- Block. -}\n  d = 2 in d";
    let found: Vec<_> =
        parse(text).syntax().descendants().filter_map(Binding::cast).map(|it| it.documentation()).collect();
    assert_eq!(
        found.iter().map(Option::as_deref).collect::<Vec<_>>(),
        [Some("One,\ntwo."), None, Some("First."), Some("Block.")]
    );
}
