//! `fmt`: formats files in place.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use telomare_base::{Edit, ModuleId};
use telomare_files::{Finder, real_path};
use telomare_format::{Refusal, format};
use telomare_lower::{Lookup, Modules};

use crate::output::diagnostics;
use crate::{about, disk, existing_path, files_in};

#[derive(Args)]
pub struct FormatOptions {
    /// Files, or folders to search for `.tel` files
    #[arg(required = true, value_name = "PATH", value_parser = existing_path)]
    paths: Vec<PathBuf>,
    /// Write nothing; name the files that would change, and fail if there are any
    #[arg(long)]
    check: bool,
}

/// Names each file that changes. Says whether all are now formatted.
pub fn fmt(options: &FormatOptions) -> io::Result<bool> {
    let mut are_formatted = true;
    for path in &files_in(&options.paths)? {
        match formatted(path)? {
            Formatted::Already => continue,
            Formatted::Refused => are_formatted = false,
            Formatted::To(text) => {
                if options.check {
                    are_formatted = false;
                } else {
                    // A link stays a link.
                    disk::write_whole(&real_path(path), text.as_bytes())
                        .map_err(|error| about(path, error))?;
                }
                writeln!(io::stdout(), "{}", path.display())?;
            }
        }
    }
    Ok(are_formatted)
}

enum Formatted {
    Already,
    To(String),
    /// The user has been told why.
    Refused,
}

fn formatted(path: &Path) -> io::Result<Formatted> {
    let reason = match Finder::default().read(path) {
        Lookup::Missing => "there is no such file".to_owned(),
        Lookup::Unreadable(reason) => reason,
        Lookup::Found(module) => match format(module.text(), module.parse(), None) {
            Ok(edits) if edits.is_empty() => return Ok(Formatted::Already),
            Ok(edits) => return Ok(Formatted::To(Edit::apply_all(&edits, module.text()))),
            Err(refusal) => {
                if refusal == Refusal::DoesNotParse {
                    let errors = module.parse().errors().iter().map(|it| it.to_diagnostic(ModuleId::ENTRY));
                    let alone = Modules::load(module.clone(), |_, _| Lookup::Missing);
                    diagnostics::write(&mut anstream::stderr(), &alone, &errors.collect::<Vec<_>>())?;
                }
                refusal.to_string()
            }
        },
    };
    writeln!(io::stderr(), "error: {} is left alone: {reason}", path.display())?;
    Ok(Formatted::Refused)
}
