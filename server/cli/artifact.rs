//! A compiled program on disk: what `check` and `run` find in it, and whether its sources have changed.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use telomare_bound::Estimate;
use telomare_files::Finder;
use telomare_lower::Modules;
use telomare_telc::{Artifact, Loaded, MOST_BYTES};

use crate::json::VERSION;
use crate::output::HEADING;
use crate::output::figures::at_most;

pub const EXTENSION: &str = "telc";

/// Starts the line of our certificates that repeats their figures as [`Facts`].
pub const FACTS_LABEL: &str = "as JSON: ";

/// What `build` stores for `check` to read back. Keys may be added, and none may change its meaning.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Facts {
    /// The entry file, as seen from the artifact's folder.
    pub source: Option<PathBuf>,
    /// These three are as in `check --json`.
    pub caps: Value,
    pub sites: Vec<Value>,
    pub program: Value,
}

pub struct Stored {
    pub artifact: Artifact,
    is_retuned: bool,
    /// None in the compiler's own files.
    facts: Option<Facts>,
    sources: Sources,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Sources {
    Same,
    Changed,
    NotFound,
}

/// As in the compiler, the name alone decides.
pub fn is_artifact(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == EXTENSION)
}

pub fn source_hash(modules: &Modules) -> String {
    telomare_telc::source_hash(modules.iter().map(|(_, module)| (module.name(), module.text())))
}

impl Stored {
    /// An error is a clause about the file.
    pub fn open(path: &Path, finder: &mut Finder) -> Result<Self, String> {
        let bytes = read_bytes(path).map_err(|error| error.to_string())?;
        let Loaded { mut artifact, is_retuned } =
            telomare_telc::read(&bytes).map_err(|error| error.to_string())?;
        let mut facts: Option<Facts> = None;
        if let Some((text, line)) = artifact.certificate.rsplit_once(&format!("\n{FACTS_LABEL}")) {
            facts = serde_json::from_str(line).ok();
            artifact.certificate.truncate(text.len());
        }

        // The entry's name may be followed by a remark in brackets.
        let name =
            artifact.entry.rsplit_once(" (").filter(|_| facts.is_some()).map_or(&*artifact.entry, |it| it.0);
        let file = Path::new(&format!("{name}.tel")).file_name().map(PathBuf::from);
        let folder = path.parent().unwrap_or(Path::new(""));
        let recorded = facts.as_ref().and_then(|facts| facts.source.as_ref());
        let mut places = recorded.into_iter().chain(&file).map(|file| folder.join(file)).chain(file.clone());
        let sources = match places.find_map(|place| finder.load_file(&place).ok()) {
            Some(modules) if source_hash(&modules) == artifact.source_hash => Sources::Same,
            Some(_) => Sources::Changed,
            None => Sources::NotFound,
        };
        Ok(Self { artifact, is_retuned, facts, sources })
    }

    /// Each is a sentence.
    pub fn warnings(&self) -> Vec<&'static str> {
        let warnings = [
            (self.sources == Sources::Changed, "The sources have changed since this program was built."),
            (self.is_retuned, "Its caps were changed after it was built, so its stored figures do not hold."),
        ];
        warnings.into_iter().filter_map(|(applies, warning)| applies.then_some(warning)).collect()
    }

    pub fn write_warnings(&self, out: &mut dyn Write, path: &Path) -> io::Result<()> {
        let style = anstyle::AnsiColor::Yellow.on_default().bold();
        self.warnings()
            .iter()
            .try_for_each(|it| writeln!(out, "{style}warning{style:#}: {}: {it}", path.display()))
    }

    pub fn write(&self, out: &mut dyn Write, path: &Path) -> io::Result<()> {
        self.write_warnings(out, path)?;
        let sources = match self.sources {
            Sources::Same => "its sources are unchanged",
            Sources::Changed => "its sources have changed",
            Sources::NotFound => "its sources were not found",
        };
        let version = self.artifact.version();
        writeln!(
            out,
            "{HEADING}{}: a compiled program of version {version}{HEADING:#}; {sources}",
            path.display()
        )?;
        if self.is_retuned {
            return writeln!(out);
        }
        if let (Some(space), None) = (&self.artifact.space, &self.facts) {
            writeln!(out, "  cells {}", printable(&at_most(space, "")))?;
        }
        for line in printable(&self.artifact.certificate).trim_end().lines() {
            writeln!(out, "{}", format!("  {line}").trim_end())?;
        }
        writeln!(out)
    }

    /// The keys of `check --json`, with the functions and diagnostics that a compiled program lacks left empty.
    pub fn json(&self, path: &Path) -> Value {
        let artifact = &self.artifact;
        let facts = self.facts.as_ref().filter(|_| !self.is_retuned);
        let site = |(id, (mention, cap)): (usize, (&Option<telomare_telc::Mention>, &Option<u32>))| {
            let mut site = facts.and_then(|it| it.sites.get(id)?.as_object().cloned()).unwrap_or_default();
            let (module, start) = mention.as_ref().map(|it| (&it.module, it.start)).unzip();
            let (line, column) = start.map(|it| (it.line, it.column)).unzip();
            let place = [("module", json!(module)), ("line", json!(line)), ("column", json!(column))];
            site.extend(
                place.into_iter().chain([("id", json!(id)), ("cap", json!(cap))]).map(|(k, v)| (k.into(), v)),
            );
            site
        };
        let none = Estimate::unknown("the compiled program stores none");
        let space = artifact.space.as_ref().filter(|_| !self.is_retuned).unwrap_or(&none);
        json!({
            "version": VERSION,
            "file": path.display().to_string(),
            "verdict": "ok",
            "caps": facts.map_or((!self.is_retuned).then_some("compiler").into(), |facts| facts.caps.clone()),
            "thorough": false,
            "prelude": null,
            "sites": Vec::from_iter(artifact.mentions.iter().zip(&artifact.caps).enumerate().map(site)),
            "program": facts.map_or_else(|| json!({"steps": none, "cells": space}), |facts| facts.program.clone()),
            "functions": [],
            "diagnostics": [],
            "artifact": {
                "version": artifact.version(),
                "entry": artifact.entry,
                "source_hash": artifact.source_hash,
                "sources": self.sources,
                "certificate": artifact.certificate,
                "warnings": self.warnings(),
            },
        })
    }
}

fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    // Opening a pipe would wait for a writer.
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let mut bytes = Vec::new();
    File::open(path)?.take(MOST_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Text from a file must not drive the terminal.
fn printable(text: &str) -> String {
    text.replace(|it: char| it.is_control() && it != '\n', "\u{fffd}")
}
