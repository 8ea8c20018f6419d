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

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Args, CommandFactory, Parser, Subcommand, ValueEnum};
use telomare_files::{Finder, has_source_name, source_files, with_home};
use telomare_report::CapsChoice;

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
    fn finder(&self) -> Finder {
        Finder::new(self.folders.clone())
    }
}

/// The exit status of a call that cannot be carried out, as for a wrong option.
const WRONG_CALL: u8 = 2;

fn main() -> ExitCode {
    let succeeded = match Cli::try_parse().map(|cli| cli.command) {
        Err(wrong) if wrong.use_stderr() => wrong.exit(),
        Err(help) => help.print().map(|()| true),
        Ok(None) => return telomare_lsp::serve(),
        Ok(Some(command)) => command.carry_out(),
    };
    match succeeded.and_then(|succeeded| io::stdout().flush().map(|()| succeeded)) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            // An error about a file has been given its name, so one straight from the system is an output's.
            let subject = if error.raw_os_error().is_some() { "cannot write the output: " } else { "" };
            _ = writeln!(io::stderr(), "error: {subject}{error}");
            ExitCode::from(WRONG_CALL)
        }
    }
}

impl Command {
    /// Says whether all went well.
    fn carry_out(self) -> io::Result<bool> {
        match self {
            Self::Check(options) => check::check(&options),
            Self::Run(options) => run::run(&options),
            Self::Build(options) => build::build(&options),
            Self::Eval(options) => eval::eval(&options),
            Self::Test(options) => test::test(&options),
            Self::Fmt(options) => fmt::fmt(&options),
            Self::Completions { shell } => {
                // The crate panics if it cannot write.
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), env!("CARGO_BIN_NAME"), &mut script);
                io::stdout().write_all(&script).map(|()| true)
            }
        }
    }
}

/// The files that the paths name, with those in and below each folder.
fn files_in(paths: &[PathBuf]) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths {
        if !path.is_dir() {
            files.push(path.clone());
            continue;
        }
        std::fs::read_dir(path).map_err(|error| about(path, error))?;
        let before = files.len();
        for found in source_files(path) {
            // Build tools leave such links behind, so they are no reason to fail.
            if found.is_symlink()
                && found.try_exists().is_ok_and(|exists| !exists)
                && !has_source_name(&found)
            {
                writeln!(io::stderr(), "warning: {}", about(&found, "skipped, as this link leads nowhere"))?;
            } else {
                files.push(found);
            }
        }
        if files.len() == before {
            return Err(about(path, "there is no `.tel` file in this folder"));
        }
    }
    Ok(files)
}

fn existing_path(text: &str) -> io::Result<PathBuf> {
    std::fs::metadata(text).map(|_| text.into())
}

fn existing_folder(text: &str) -> io::Result<PathBuf> {
    let folder = with_home(Path::new(text));
    std::fs::read_dir(&folder).map(|_| folder)
}

/// Names the file that an error is about.
fn about(path: &Path, reason: impl std::fmt::Display) -> io::Error {
    io::Error::other(format!("{}: {reason}", path.display()))
}

/// Whose caps a command works with.
#[derive(Clone, Copy, ValueEnum)]
enum CapsOption {
    /// Those that the compiler bakes in, faults included
    Compiler,
    /// The least that are proved to suffice
    Safe,
}

impl From<CapsOption> for CapsChoice {
    fn from(option: CapsOption) -> Self {
        match option {
            CapsOption::Compiler => Self::Compiler,
            CapsOption::Safe => Self::Safe,
        }
    }
}

/// The same for a command that only runs code.
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum RunCapsOption {
    /// Those that the compiler bakes in, faults included
    Compiler,
    /// The least that are proved to suffice
    Safe,
    /// Every recursion runs as deep as it needs
    None,
}
