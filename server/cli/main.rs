//! The command line: the language server, and a file for each other command.

mod artifact;
mod baseline;
mod build;
mod check;
mod disk;
mod eval;
mod fmt;
mod json;
mod output;
mod run;
mod test;

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Args, CommandFactory, Parser, Subcommand};
use telomare_files::Finder;

/// Iteration caps, step bounds and memory bounds for Telomare programs.
///
/// With no command it is a language server, on standard input and output.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
struct Cli {
    /// Serve on standard input and output, which is the default
    #[arg(long)]
    stdio: bool,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Report the errors, caps and bounds of files or folders
    Check(check::CheckOptions),
    /// Run a program on lines from standard input
    Run(run::RunOptions),
    /// Compile a program to a `.telc` file, which the Telomare compiler runs
    Build(build::BuildOptions),
    /// Give the value, steps and peak of an expression, with a file's names in scope
    Eval(eval::EvalOptions),
    /// Run the `-- >>>` examples in the comments of files or folders
    Test(test::TestOptions),
    /// Format files or folders in place
    Fmt(fmt::FormatOptions),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
struct LibraryFolders {
    /// Also look for imports in this folder; may be repeated
    #[arg(long = "lib", value_name = "DIR", value_parser = existing_folder)]
    folders: Vec<PathBuf>,
}

impl LibraryFolders {
    fn finder(&self, root: &Path) -> Finder {
        Finder::new(std::iter::once(root.to_owned()).chain(self.folders.iter().cloned()).collect())
    }
}

/// The exit status of a call that cannot be carried out, as for a wrong option.
const WRONG_CALL: u8 = 2;

fn main() -> ExitCode {
    let succeeded = match Cli::parse().command {
        None => return telomare_lsp::serve(),
        Some(Command::Check(options)) => check::check(&options),
        Some(Command::Run(options)) => run::run(&options),
        Some(Command::Build(options)) => build::build(&options),
        Some(Command::Eval(options)) => eval::eval(&options),
        Some(Command::Test(options)) => test::test(&options),
        Some(Command::Fmt(options)) => fmt::fmt(&options),
        Some(Command::Completions { shell }) => {
            clap_complete::generate(shell, &mut Cli::command(), env!("CARGO_BIN_NAME"), &mut io::stdout());
            Ok(true)
        }
    };
    match succeeded {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        // The reader has gone, as `head` does.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(WRONG_CALL)
        }
    }
}

fn existing_path(text: &str) -> io::Result<PathBuf> {
    std::fs::metadata(text).map(|_| text.into())
}

fn existing_folder(text: &str) -> io::Result<PathBuf> {
    std::fs::read_dir(text).map(|_| text.into())
}

/// Names the file that an error is about.
fn about(path: &Path, reason: impl std::fmt::Display) -> io::Error {
    io::Error::other(format!("{}: {reason}", path.display()))
}
