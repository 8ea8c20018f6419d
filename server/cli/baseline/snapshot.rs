//! The part of `check --json` that a comparison reads, in every version that was ever released.

use serde::Deserialize;

use super::figure::Figure;
use crate::json::VERSION;

#[derive(Deserialize)]
pub struct Snapshot {
    pub file: String,
    pub thorough: bool,
    /// Version 0 knew only the compiler's.
    caps: Option<String>,
    pub prelude: Option<String>,
    pub sites: Vec<Site>,
    pub program: Option<Program>,
    pub functions: Vec<Function>,
    /// The first release wrote none.
    #[serde(default)]
    pub version: u32,
}

#[derive(Deserialize)]
pub struct Site {
    pub module: Option<String>,
    pub line: Option<u32>,
    pub column: Option<u32>,
    pub cap: Option<u32>,
}

#[derive(Deserialize)]
pub struct Program {
    pub steps: Figure,
    pub cells: Figure,
    pub session: Option<Bounds>,
}

#[derive(Deserialize)]
pub struct Function {
    pub module: String,
    pub name: String,
    pub line: u32,
    pub column: u32,
    /// Version 0 has none.
    pub fingerprint: Option<String>,
    pub called: Option<Bounds>,
    pub general: Option<Bounds>,
}

#[derive(Deserialize)]
pub struct Bounds {
    pub steps: Figure,
    pub cells: Figure,
}

/// What every line has, whatever its version.
#[derive(Deserialize)]
struct Heading {
    #[serde(default)]
    version: u32,
    /// Only on the line that a comparison adds.
    changes: Option<serde::de::IgnoredAny>,
}

/// Reads the output of one `check --json`. An error is a clause about the file.
pub fn read_all(text: &str) -> Result<Vec<Snapshot>, String> {
    let text = text.trim_start_matches(telomare_syntax::BYTE_ORDER_MARK);
    let unreadable = |error: serde_json::Error| format!("it is not the output of `check --json`: {error}");
    let values = || serde_json::Deserializer::from_str(text);
    let headings: Vec<Heading> = values().into_iter().collect::<Result<_, _>>().map_err(unreadable)?;
    if let Some(version) = headings.iter().map(|it| it.version).find(|&version| version > VERSION) {
        return Err(format!("it is of version {version}, which only a later telomare-analyzer can read"));
    }
    let mut input = values();
    let mut snapshots = Vec::new();
    for heading in headings {
        match heading.changes {
            Some(_) => _ = Heading::deserialize(&mut input).map_err(unreadable)?,
            None => snapshots.push(Snapshot::deserialize(&mut input).map_err(unreadable)?),
        }
    }
    if snapshots.is_empty() { Err("it is empty".to_owned()) } else { Ok(snapshots) }
}

impl Snapshot {
    pub fn caps(&self) -> &str {
        self.caps.as_deref().unwrap_or("compiler")
    }
}
