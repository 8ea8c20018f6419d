//! Holds lowering against what the reference compiler makes of small model-written programs.
//!
//! Beside each `cases/name.tel` is `name.core`, its core term in prefix order, or `name.error`, which
//! reads `stage line:column reason` with `-` for no position. Capitalised files are modules to import.

mod dump;

use std::fs;
use std::path::{Path, PathBuf};

use telomare_base::{Cancel, Code, Severity, Verdict};
use telomare_lower::{Lookup, Lowered, Module, Modules, lower};

#[test]
fn accepted_cases_have_the_reference_core() {
    let cases = cases("core");
    assert_eq!(cases.len(), 53);
    for (modules, lowered, expected) in cases {
        let name = modules.entry().name();
        let program = lowered.program.unwrap_or_else(|| panic!("{name}: {:#?}", lowered.diagnostics));
        assert_eq!(dump::dump(&program, &modules), expected.trim(), "{name}");
    }
}

#[test]
fn rejected_cases_fail_at_the_reference_stage_and_place() {
    let cases = cases("error");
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
        assert!(lowered.program.is_none());
        // The reference places a parse error wherever its backtracking gave up.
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

fn cases(extension: &str) -> Vec<(Modules, Lowered, String)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/lowering/cases");
    let read = |name: &str| {
        Some(Module::new(name, name, fs::read_to_string(folder.join(format!("{name}.tel"))).ok()?))
    };
    let case = |path: PathBuf| {
        let entry = read(path.file_stem().unwrap().to_str().unwrap()).unwrap();
        let modules = Modules::load(entry, |_, name| read(name).map_or(Lookup::Missing, Lookup::Found));
        let lowered = lower(&modules, &Cancel::default()).unwrap();
        (modules, lowered, fs::read_to_string(path).unwrap())
    };
    let paths = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|found| found == extension)).map(case).collect()
}
