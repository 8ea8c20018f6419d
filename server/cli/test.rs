//! `test`: runs the examples in comments.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use clap::Args;
use telomare_base::Cancel;
use telomare_lower::Modules;
use telomare_machine::RunLimits;
use telomare_report::{Evaluator, Tried};
use telomare_syntax::examples;

use crate::eval::write_syntax_errors;
use crate::output::{counted, diagnostics};
use crate::{LibraryFolders, existing_path, files_in};

#[derive(Args)]
pub struct TestOptions {
    /// Files, or folders to search for `.tel` files
    #[arg(required = true, value_name = "PATH", value_parser = existing_path)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    libraries: LibraryFolders,
    /// Lift the limits on each example's steps and cells
    #[arg(long)]
    no_limit: bool,
}

#[derive(Default)]
struct Tally {
    passed: usize,
    failed: usize,
    /// Files that cannot be read or do not parse.
    broken: usize,
}

/// Says whether there are examples, and all of them hold.
pub fn test(options: &TestOptions) -> io::Result<bool> {
    let limits = if options.no_limit { RunLimits::LIFTED } else { RunLimits::PATIENT };
    let mut out = BufWriter::new(anstream::stdout());
    let mut tally = Tally::default();
    let mut finder = options.libraries.finder();
    for path in files_in(&options.paths)? {
        match finder.load_file(&path).and_then(whole) {
            Ok(modules) if write_syntax_errors(&mut out, &modules)? => tally.broken += 1,
            Ok(modules) => try_all(&mut out, &modules, limits, &mut tally)?,
            Err(reason) => {
                tally.broken += 1;
                diagnostics::write_unreadable(
                    &mut out,
                    &format!("Cannot read `{}`: {reason}.", path.display()),
                )?;
            }
        }
        out.flush()?;
    }
    let Tally { passed, failed, broken } = tally;
    match (passed + failed, broken) {
        (0, 0) => writeln!(
            out,
            "No examples found. One is a comment `-- >>> EXPRESSION`, with its value on the next."
        )?,
        (all, 0) => writeln!(out, "{}: {passed} passed, {failed} failed", counted(all, "example"))?,
        (all, _) => {
            let (all, broken) = (counted(all, "example"), counted(broken, "file"));
            writeln!(out, "{all}: {passed} passed, {failed} failed; {broken} could not be tested")?;
        }
    }
    out.flush()?;
    Ok(passed > 0 && failed + broken == 0)
}

/// A file past a limit is read as if it were empty, which would hide its examples.
fn whole(modules: Modules) -> Result<Modules, String> {
    let entry = modules.entry();
    if entry.parse().covers(entry.text()) { Ok(modules) } else { Err("it is too large".to_owned()) }
}

fn try_all(out: &mut dyn Write, modules: &Modules, limits: RunLimits, tally: &mut Tally) -> io::Result<()> {
    let evaluator = Evaluator { modules, limits, cancel: &Cancel::default() };
    let mut faults = Vec::new();
    for example in examples(modules.entry().text(), modules.entry().parse()) {
        match evaluator.try_example(&example).expect("nothing cancels it") {
            Tried::Holds => tally.passed += 1,
            Tried::Fails(fault) | Tried::Unfinished(fault) => faults.push(fault),
        }
    }
    tally.failed += faults.len();
    // The fixes only repeat the value, and only an editor can apply them.
    faults.iter_mut().for_each(|fault| fault.fixes.clear());
    diagnostics::write(out, modules, &faults)
}
