//! The options of `run` that replay a session which the search found.

use std::collections::BTreeSet;
use std::path::Path;

use telomare_analysis::CapsChoice;
use telomare_base::{Code, Diagnostic};
use telomare_lower::Modules;
use telomare_machine::RunLimits;
use telomare_report::Report;

/// Replays the session with the highest peak that a thorough report has found.
pub fn worst_case_replay(report: &Report) -> Option<Vec<String>> {
    let witness = report.program.as_ref()?.largest.as_ref()?;
    let mut flags = vec![caps_flag(report), "--meter"];
    flags.extend((witness.figures.steps > RunLimits::PATIENT.steps).then_some("--no-limit"));
    options(&flags, &witness.lines)
}

/// Replays the session that shows a diagnostic of this report, if it has one.
pub fn diagnostic_replay(report: &Report, diagnostic: &Diagnostic) -> Option<Vec<String>> {
    // A cap that is too small may stand in the way of a fault of the state.
    let caps = if diagnostic.code == Code::CapTooSmall { caps_flag(report) } else { "--caps=none" };
    options(&[caps], diagnostic.lines.as_ref()?)
}

/// The command for a POSIX shell that runs a program, named as `file`, with such options.
pub fn replay_command(program: &Modules, file: &str, options: &[String]) -> Option<String> {
    let entry = Path::new(&**program.entry().identity());
    let files =
        program.iter().map(|(_, module)| Path::new(&**module.identity())).filter(|file| file.is_absolute());
    // `run` looks beside the program and above it by itself.
    let libraries: BTreeSet<&Path> =
        files.filter_map(Path::parent).filter(|folder| !entry.starts_with(folder)).collect();
    let libraries = libraries.iter().map(|folder| format!("--lib={}", folder.display()));
    let words = ["telomare-analyzer", "run", file].map(String::from).into_iter().chain(libraries);
    let words: Vec<String> = words.chain(options.iter().cloned()).collect();
    shlex::try_join(words.iter().map(String::as_str)).ok()
}

fn caps_flag(report: &Report) -> &'static str {
    match report.caps {
        CapsChoice::Compiler => "--caps=compiler",
        CapsChoice::Safe => "--caps=safe",
    }
}

/// None if a line has a control character, which a terminal would act on.
fn options(flags: &[&str], lines: &[String]) -> Option<Vec<String>> {
    let typed = lines.iter().map(|line| (!line.contains(char::is_control)).then(|| format!("--line={line}")));
    flags.iter().map(|&flag| Some(flag.to_owned())).chain(typed).collect()
}
