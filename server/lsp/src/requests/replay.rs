//! The shell command that replays a session, for editors that start no terminal themselves.

use std::path::Path;

use telomare_ide::replay_command;
use telomare_lower::Modules;

/// A sentence with the command. `options` are those of `run`. None for a program that is no file.
pub fn advice(program: &Modules, options: &[String]) -> Option<String> {
    let file = Some(&**program.entry().identity()).filter(|file| Path::new(file).is_absolute())?;
    Some(format!("To replay it, save the file and run:\n{}", replay_command(program, file, options)?))
}
