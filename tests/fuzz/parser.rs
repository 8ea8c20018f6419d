//! Any text parses to a tree that gives it back, and so does that text after each fix.

#![no_main]

use telomare_syntax::parse;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let parsed = parse(text);
    assert_eq!(parsed.syntax().to_string(), text);
    assert!(parsed.scopes().written_uses().all(|used| text[used.range] == *used.name));
    for problem in parsed.errors().iter().chain(parsed.warnings()) {
        assert!(text.get(std::ops::Range::<usize>::from(problem.range)).is_some());
        if let Some(fix) = &problem.fix {
            let fixed = fix.apply(text);
            assert_eq!(parse(&fixed).syntax().to_string(), fixed);
        }
    }
});
