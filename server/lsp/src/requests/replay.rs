//! The shell command that replays a session, for editors that start no terminal themselves.

use std::collections::BTreeSet;
use std::path::Path;

use telomare_lower::Modules;

/// A sentence with the command. `options` are those of `run`. None for a program that is no file.
pub fn advice(program: &Modules, options: &[String]) -> Option<String> {
    let files = program.iter().map(|(_, module)| Path::new(&**module.identity()));
    let mut files = files.filter(|file| file.is_absolute());
    let entry = files.next().filter(|_| Path::new(&**program.entry().identity()).is_absolute())?;
    // `run` looks beside the program and above it by itself.
    let libraries: BTreeSet<&Path> =
        files.filter_map(Path::parent).filter(|folder| !entry.starts_with(folder)).collect();
    let libraries = libraries.iter().map(|folder| format!("--lib={}", folder.display()));
    let words = ["telomare-analyzer", "run", entry.to_str()?].map(String::from).into_iter().chain(libraries);
    let words: Vec<String> = words.chain(options.iter().cloned()).collect();
    let command = shlex::try_join(words.iter().map(String::as_str)).ok()?;
    Some(format!("To replay it, save the file and run:\n{command}"))
}
