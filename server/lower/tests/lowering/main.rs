//! Holds lowering against what the compiler makes of small model-written programs.
//!
//! Beside each `cases/name.tel` is `name.core`, its core term in prefix order, or `name.error`, which the
//! report crate's tests read. Capitalised files are modules to import.

mod dump;

use std::fs;
use std::path::Path;

use telomare_base::{Cancel, Verdict};
use telomare_lower::{Draft, Lookup, Module, Modules};

#[test]
fn accepted_cases_have_the_compilers_core() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/lowering/cases");
    let read = |name: &str| {
        Some(Module::new(name, name, fs::read_to_string(folder.join(format!("{name}.tel"))).ok()?))
    };
    let paths = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path());
    let cases: Vec<_> = paths.filter(|path| path.extension().is_some_and(|it| it == "core")).collect();
    assert_eq!(cases.len(), 53);
    for path in cases {
        let name = path.file_stem().unwrap().to_str().unwrap();
        let modules =
            Modules::load(read(name).unwrap(), |_, name| read(name).map_or(Lookup::Missing, Lookup::Found));
        let draft = Draft::new(&modules, &Cancel::default()).unwrap();
        let checked = draft.check(&Cancel::default()).unwrap();
        assert_eq!(checked.verdict, Verdict::Ok, "{name}: {:#?}", checked.fatal);
        let expected = fs::read_to_string(&path).unwrap();
        assert_eq!(dump::dump(&draft.program.unwrap(), &modules), expected.trim(), "{name}");
    }
}
