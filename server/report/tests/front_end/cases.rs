//! Errors stand where the compiler puts its own, and agree with the verdict.

use std::fs;
use std::path::{Path, PathBuf};

use telomare_base::{Code, Severity, Verdict};
use telomare_lower::{Lookup, Module, Modules};

use crate::{Lowered, lowered};

const PROGRAM: &str = r#"import Prelude
[Box, box, unbox, twice] = \h -> let k = 2 in [\x -> (h, x), Box, \b -> let n = unbox b in dTimes k n]
spare = listLength "abc"
main = \input -> let digit : (\c -> assert (not ($57 left c)) "a digit") = left (left input)
                 in case input of
                      0 -> ("digit?", 1)
                      (_, state) -> ([twice (box digit), {id, \r n -> r (left n), id} 2], state)
"#;

#[test]
fn rejected_cases_fail_at_the_compiler_stage_and_place() {
    let cases = rejected_cases();
    assert_eq!(cases.len(), 27);
    for (modules, lowered, expected) in cases {
        let (entry, mut words) = (modules.entry(), expected.split_whitespace());
        let (stage, position, reason) = (words.next().unwrap(), words.next().unwrap(), words.next());
        let (verdict, code) = match (stage, reason) {
            // A file without `main` is a library to us.
            (_, Some("no-main")) => (Verdict::Ok, None),
            ("parse", _) => (Verdict::ParseError, Some(Code::Syntax)),
            ("expand", _) => (Verdict::ExpandError, Some(Code::ListDefinition)),
            ("type", _) => (Verdict::TypeError, Some(Code::Type)),
            (_, Some("cycle" | "import-cycle")) => (Verdict::ResolveError, Some(Code::Cycle)),
            (_, Some("two-sites")) => (Verdict::ResolveError, Some(Code::TriplesInMain)),
            _ => (Verdict::ResolveError, Some(Code::Unresolved)),
        };
        let error = lowered.diagnostics.iter().find(|diagnostic| diagnostic.severity == Severity::Error);
        assert_eq!((lowered.verdict, error.map(|error| error.code)), (verdict, code), "{}", entry.name());
        // The compiler places a parse error wherever its backtracking gave up.
        if let Some((line, column)) = position.split_once(':').filter(|_| stage != "parse") {
            let range = error.unwrap().span.range;
            let [start, end] = [range.start(), range.end()]
                .map(|offset| entry.position(offset))
                .map(|at| (at.line, at.column));
            assert!(
                (start..end).contains(&(line.parse().unwrap(), column.parse().unwrap())),
                "{}",
                entry.name()
            );
        }
    }
}

#[test]
fn half_typed_text_gets_a_verdict_and_errors_that_agree() {
    let cuts = (0..PROGRAM.len())
        .flat_map(|cut| [PROGRAM[..cut].to_owned(), [&PROGRAM[..cut], &PROGRAM[cut + 1..]].concat()]);
    for source in cuts {
        let lowered = lowered(&Modules::from_sources(&[("Main", &source)]));
        lowered.draft.indexed();
        let is_ok = lowered.verdict == Verdict::Ok;
        assert_ne!(is_ok, lowered.diagnostics.iter().any(|it| it.severity == Severity::Error), "{source}");
        assert!(!is_ok || lowered.draft.program.is_some() == lowered.draft.main.is_some(), "{source}");
        assert!(lowered.diagnostics.iter().all(|diagnostic| !diagnostic.message.contains("`__")), "{source}");
    }
}

/// Beside each `name.tel` is `name.error`, which reads `stage line:column reason`, with `-` for no position.
fn rejected_cases() -> Vec<(Modules, Lowered, String)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../lower/tests/lowering/cases");
    let read = |name: &str| {
        Some(Module::new(name, name, fs::read_to_string(folder.join(format!("{name}.tel"))).ok()?))
    };
    let case = |path: PathBuf| {
        let entry = read(path.file_stem().unwrap().to_str().unwrap()).unwrap();
        let modules = Modules::load(entry, |_, name| read(name).map_or(Lookup::Missing, Lookup::Found));
        let lowered = lowered(&modules);
        (modules, lowered, fs::read_to_string(path).unwrap())
    };
    let paths = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|found| found == "error")).map(case).collect()
}
