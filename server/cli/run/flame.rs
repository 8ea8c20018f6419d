//! `run --flame`: draws the costliest turn of the session that ran.

use std::io;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use telomare_analysis::Runnable;
use telomare_base::Cancel;
use telomare_files::spare_sources;
use telomare_ide::{FlameUnit, turn_flame_graph};
use telomare_lower::Modules;
use telomare_machine::{RunLimits, Turn};
use telomare_term::Data;

use crate::about;
use crate::disk::write_whole;

#[derive(Args)]
pub struct FlameOptions {
    /// At the end, draw the costliest turn as a flame graph
    #[arg(long, value_name = "FILE.svg")]
    pub flame: Option<PathBuf>,
    /// What makes a turn the costliest, and what the graph shows
    #[arg(long, value_enum, default_value_t, requires = "flame", value_name = "UNIT")]
    flame_of: UnitOption,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum UnitOption {
    #[default]
    Steps,
    Cells,
}

/// Watches a session for its costliest turn.
pub struct Flame<'a> {
    path: &'a Path,
    unit: FlameUnit,
    modules: &'a Modules,
    typed: Vec<String>,
    costliest: Option<CostliestTurn>,
}

struct CostliestTurn {
    figure: u64,
    input: Data,
    peak: u64,
    /// How many of the typed lines lead to it.
    lines: usize,
}

impl<'a> Flame<'a> {
    /// It fails now, and not after a long session, if the graph would replace a source or a session file.
    pub fn new(options: &'a FlameOptions, file: &Path, modules: &'a Modules) -> io::Result<Option<Self>> {
        let Some(path) = &options.flame else { return Ok(None) };
        let session = file.with_extension("session");
        let sources = modules.iter().map(|(_, module)| Path::new(&**module.location()));
        spare_sources(path, sources.chain([&*session])).map_err(|reason| about(path, reason))?;
        let unit = match options.flame_of {
            UnitOption::Steps => FlameUnit::Steps,
            UnitOption::Cells => FlameUnit::Cells,
        };
        Ok(Some(Self { path, unit, modules, typed: Vec::new(), costliest: None }))
    }

    /// The opening turn has no line.
    pub fn add(&mut self, line: Option<String>, input: &Data, turn: &Turn) {
        self.typed.extend(line);
        let figure = if self.unit == FlameUnit::Steps { turn.steps } else { turn.peak };
        if self.costliest.as_ref().is_none_or(|costliest| figure > costliest.figure) {
            let (input, lines) = (input.clone(), self.typed.len());
            self.costliest = Some(CostliestTurn { figure, input, peak: turn.peak, lines });
        }
    }

    /// Writes nothing if no turn finished.
    pub fn write(self, runnable: &Runnable, limits: RunLimits) -> io::Result<()> {
        let Some(CostliestTurn { input, peak, lines, .. }) = self.costliest else { return Ok(()) };
        let profile = runnable.profile(&input, peak, limits, &Cancel::default());
        let profile =
            profile.map_err(|halt| about(self.path, format!("the turn {}", halt.describe(limits))))?;
        let svg =
            turn_flame_graph(self.modules, &runnable.functions, &profile, &self.typed[..lines], self.unit);
        let svg = svg.ok_or_else(|| about(self.path, "the graph cannot be drawn"))?;
        write_whole(self.path, svg.as_bytes()).map_err(|reason| about(self.path, reason))
    }
}
