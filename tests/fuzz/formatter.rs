//! Formatting any text keeps its tree and all but its white space, and a second run changes nothing.

#![no_main]

use telomare_base::Edit;
use telomare_format::format;
use telomare_syntax::parse;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let old = parse(text);
    let Ok(edits) = format(text, &old, None) else { return };
    let formatted = Edit::apply_all(&edits, text);
    let new = parse(&formatted);
    assert!(new.has_tree_of(&old));
    assert_eq!(String::from_iter(formatted.split_whitespace()), String::from_iter(text.split_whitespace()));
    assert_eq!(format(&formatted, &new, None), Ok(Vec::new()));
});
