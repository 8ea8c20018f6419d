//! Any text is lowered and analysed, and every editor feature answers on it.

#![no_main]

#[path = "../broken_source/session.rs"]
mod session;

use telomare_lower::Modules;

/// The modules that the seeds import.
const IMPORTS: [(&str, &str); 4] = [
    ("Base", include_str!("../../server/lower/tests/lowering/cases/Base.tel")),
    ("Relay", include_str!("../../server/lower/tests/lowering/cases/Relay.tel")),
    ("Support", include_str!("../../server/lower/tests/lowering/cases/Support.tel")),
    ("Lists", include_str!("../../corpus/Lists.tel")),
];

libfuzzer_sys::fuzz_target!(|text: &str| {
    let modules = Modules::from_sources(&[&[("Main", text)], &IMPORTS[..]].concat());
    // The second edit has the first in its history.
    let mut session = session::Session::default();
    session.edit(&modules, text.floor_char_boundary(text.len() / 2));
    let shorter = &text[..text.floor_char_boundary(text.len() * 7 / 8)];
    session.edit(&modules.with_entry_text(shorter), shorter.len());
});
