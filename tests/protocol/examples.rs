//! Examples in comments, as the editor shows and fills them.

use crate::actions::choose;
use crate::{NO_FAULTS, editing};

const TWICE: &str = "twice = \\x -> [x, x]\n";

#[test]
fn a_wrong_example_is_a_diagnostic_until_its_result_is_filled_in() {
    let mut editor = editing(&format!("-- >>> twice 1\n-- [1, 2]\n{TWICE}"), &[]);
    assert_eq!(
        editor.diagnostics("app.tel")[0]["message"],
        "The example expects `[1, 2]`, but gives `[1, 1]`."
    );
    choose(&mut editor, "[1, 2]", "Fill in the result");
    assert_eq!(editor.text("app.tel"), format!("-- >>> twice 1\n-- [1, 1]\n{TWICE}"));
    assert_eq!(editor.faults("app.tel"), NO_FAULTS);
    editor.replace("app.tel", "[x, x]", "[x]");
    assert_eq!(editor.faults("app.tel"), ["example"]);
}

#[test]
fn a_missing_result_is_written_under_its_example_in_the_chosen_reading() {
    for (before, after) in [
        ("  -- >>> twice 97\r\n", "  -- >>> twice 97\r\n  -- \"aa\"\r\n"),
        ("{- >>> twice 97 -}\n", "{- >>> twice 97\n   \"aa\" -}\n"),
        ("a = 0 -- | >>> twice 97\n", "a = 0 -- | >>> twice 97\n      --   \"aa\"\n"),
    ] {
        let mut editor = editing(&format!("{before}{TWICE}"), &[]);
        assert_eq!(editor.faults("app.tel"), ["example"]);
        choose(&mut editor, "twice 97", "Fill in the result: \"");
        assert_eq!(editor.text("app.tel"), format!("{after}{TWICE}"));
        assert_eq!(editor.faults("app.tel"), NO_FAULTS);
    }
}

#[test]
fn every_example_is_tried_once_typing_stops() {
    let examples = "-- >>> twice 1\n-- [1, 1]\n".repeat(20);
    let mut editor = editing(&format!("{examples}-- >>> $20000 left 1\n-- 1\n{TWICE}"), &[]);
    assert_eq!(editor.faults("app.tel"), ["example"]);
}

#[test]
fn a_hover_reads_an_example_as_a_sentence() {
    let mut editor = editing(&format!("-- Two of it.\n-- >>> twice 1\n-- [1, 1]\n{TWICE}"), &[]);
    let hover = editor.hover("app.tel", "twice =");
    assert!(hover.contains("Two of it.\n\n`twice 1` gives `[1, 1]`."), "{hover}");
}
