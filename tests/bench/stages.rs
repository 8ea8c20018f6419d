//! Each stage by itself, and each command as a whole process.

use std::process::{Command, Stdio};

use telomare_analysis::compile;
use telomare_base::Cancel;
use telomare_format::format;
use telomare_formula::Formulas;
use telomare_lower::Draft;
use telomare_machine::{Effort, Executable, Meter, RunLimits, walk};
use telomare_shape as shape;
use telomare_term::{Arities, Data};

use crate::subjects::Subject;
use crate::{Column, median};

pub fn stages(subject: &Subject) -> Column {
    let cancel = &Cancel::default();
    let modules = subject.parse();
    let draft = Draft::new(&modules, cancel).unwrap();
    let program = draft.program.as_ref().expect("the subject compiles");
    let caps = compile(&modules, None, cancel).unwrap().caps.expect("the subject has caps");
    let find_arities = || {
        let term = draft.indexed();
        (Arities::of(&term, draft.definitions.len()), term)
    };
    let (arities, term) = find_arities();
    let by_function: Vec<u32> = program.source.functions.iter().map(|&it| arities.get(it).total()).collect();
    let code = &shape::Code::new(&program.core, &by_function);
    let executable = &Executable::new(&program.core, &caps, &by_function);
    let turn =
        || Meter { program: executable, limits: RunLimits::PATIENT, cancel }.turn(&Data::number(0)).unwrap();
    let is_shown = |it: telomare_term::DefinitionId| draft.used[it.index()] && Some(it) != draft.main;
    let text = &subject.unformatted();
    vec![
        ("parse", median(|| subject.parse())),
        ("lower", median(|| Draft::new(&modules, cancel))),
        ("check names and types", median(|| draft.check(cancel))),
        ("size", median(|| telomare_sizing::size(&program.core, cancel))),
        ("arities", median(find_arities)),
        ("formulas", median(|| Formulas::of(&term, &arities, is_shown, cancel))),
        ("shape walk", median(|| shape::walk(code, &caps, cancel))),
        ("safe caps, with their walk", median(|| shape::safe_caps(code, cancel, || Ok(None)))),
        ("shape walk with totals and proofs", median(|| shape::walk_closely(code, &caps, cancel))),
        ("exact walk", median(|| walk(executable, Effort::USUAL, cancel))),
        (
            "format, with its parse and its check",
            median(|| format(text, &telomare_syntax::parse(text), None)),
        ),
        ("meter, million steps a second", turn().steps as f64 / median(turn) / 1000.0),
    ]
}

pub fn commands(subject: &Subject) -> Column {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in subject.files() {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let time = |arguments: &str, path: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_telomare-analyzer"));
        command
            .current_dir(&folder)
            .args(arguments.split(' '))
            .arg(path)
            .stdin(Stdio::null())
            .stdout(Stdio::null());
        median(|| assert!(command.status().unwrap().code().is_some_and(|code| code < 2)))
    };
    let stored = Command::new(env!("CARGO_BIN_EXE_telomare-analyzer"))
        .current_dir(&folder)
        .args(["check", "--json", subject.entry()])
        .output();
    let write = |name: &str, bytes: &[u8]| std::fs::write(folder.path().join(name), bytes).unwrap();
    write("old.json", &stored.unwrap().stdout);
    write("unformatted.txt", subject.unformatted().as_bytes());
    let examples = "-- >>> (\\turn -> 1) (main 0)\n-- 1\n".repeat(10);
    write("examples.txt", format!("{}\n{examples}", subject.files()[0].1).as_bytes());
    vec![
        ("`check`", time("check", subject.entry())),
        ("`check --json`", time("check --json", subject.entry())),
        ("`check --thorough`", time("check --thorough", subject.entry())),
        ("`check` of the folder", time("check", ".")),
        ("`run`, one turn", time("run --json", subject.entry())),
        ("`check --baseline`", time("check --baseline old.json", subject.entry())),
        ("`build`", time("build --allow state-refused -o built.telc", subject.entry())),
        ("`check` of the `.telc`", time("check", "built.telc")),
        ("`run` of the `.telc`, one turn", time("run --json", "built.telc")),
        ("`eval` of `main 0`", time(&format!("eval {}", subject.entry()), "main 0")),
        ("`test`, ten such examples", time("test", "examples.txt")),
        ("`fmt --check`", time("fmt --check", "unformatted.txt")),
        ("`fmt --check` of the folder", time("fmt --check", ".")),
    ]
}
