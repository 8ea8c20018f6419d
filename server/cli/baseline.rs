//! `check --baseline`: what has moved since an earlier `check --json`, and why.
//!
//! Today's report is written as JSON and read back, so that both sides are read by the same code.

mod causes;
pub mod code;
mod compare;
mod figure;
pub mod print;
mod snapshot;

use std::io;
use std::path::{Component, Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use telomare_files::real_path;
use telomare_report::Report;

use crate::{about, json};
use compare::ANY_ARGUMENTS;
use figure::Move;
use snapshot::Snapshot;

/// A comparison in progress.
pub struct Baseline {
    pub path: PathBuf,
    /// By the path that each file has today.
    snapshots: FxHashMap<PathBuf, Snapshot>,
    /// The percentage that a figure may grow by. Without one, nothing fails.
    tolerance: Option<f64>,
    comparison: Comparison,
    /// The file and the name of each function that a program calls.
    called: FxHashSet<(PathBuf, String)>,
}

#[derive(Serialize)]
pub struct Comparison {
    version: u32,
    /// The largest first.
    pub changes: Vec<Change>,
    /// Sentences on what could not be compared, or not fairly.
    pub notes: Vec<String>,
}

/// A program or a function whose bounds have moved.
#[derive(Serialize)]
pub struct Change {
    /// The file that was checked.
    pub checked: String,
    /// The function, or `main` for a whole turn.
    pub name: String,
    /// Which of its bounds these are, in words.
    pub bounds: &'static str,
    /// The file that defines it.
    pub path: String,
    pub line: u32,
    pub steps: Option<Move>,
    pub cells: Option<Move>,
    /// Clauses, the most direct first.
    pub reasons: Vec<String>,
    pub fails: bool,
}

impl Baseline {
    /// Reads a baseline for a check of these files.
    pub fn open(path: &Path, tolerance: Option<f64>, files: &[&Path]) -> io::Result<Self> {
        let text = std::fs::read_to_string(path).map_err(|error| about(path, error))?;
        let snapshots = snapshot::read_all(&text).map_err(|reason| about(path, reason))?;
        let old_paths: Vec<PathBuf> =
            snapshots.iter().map(|it| plain(it.file.replace('\\', "/").as_ref())).collect();
        let new_paths: Vec<PathBuf> = files.iter().map(|file| plain(file)).collect();

        // A baseline may come from another checkout, where all paths differ by the folder that holds them.
        let is_elsewhere = !old_paths.iter().any(|path| new_paths.contains(path));
        let [old_root, new_root] = [&old_paths, &new_paths]
            .map(|paths| if is_elsewhere { common_folder(paths) } else { Path::new("") });
        let today = |path: &PathBuf| new_root.join(path.strip_prefix(old_root).unwrap_or(path));
        let snapshots: FxHashMap<_, _> = old_paths.iter().map(today).zip(snapshots).collect();
        if !new_paths.iter().any(|path| snapshots.contains_key(path)) {
            return Err(about(path, "it holds none of the files that are being checked"));
        }
        let comparison = Comparison { version: json::VERSION, changes: Vec::new(), notes: Vec::new() };
        Ok(Self { path: path.to_owned(), snapshots, tolerance, comparison, called: FxHashSet::default() })
    }

    /// Whether the file's old figures are those of the thorough tier, which the quick one cannot match.
    pub fn is_thorough(&self, file: &Path) -> bool {
        self.snapshots.get(&plain(file)).is_some_and(|snapshot| snapshot.thorough)
    }

    pub fn compare(&mut self, file: &Path, report: &Report) {
        let Comparison { changes, notes, .. } = &mut self.comparison;
        let Some(old) = self.snapshots.remove(&plain(file)) else {
            return notes.push(format!("`{}` is not in the baseline.", file.display()));
        };
        let new: Snapshot =
            serde_json::from_slice(&json::of_report(file, report)).expect("we read what we write");
        let moved = compare::changes(&old, &new, report, self.tolerance);
        if !moved.is_empty() {
            notes.extend(compare::caveats(&old, &new).filter(|it| !notes.contains(it)).collect::<Vec<_>>());
        }
        changes.extend(moved);

        let files: Vec<PathBuf> =
            report.modules.iter().map(|(_, it)| real_path(Path::new(&**it.location()))).collect();
        let called =
            report.functions.iter().filter(|function| function.called.is_some()).map(|it| &it.definition);
        self.called.extend(called.map(|it| (files[it.span.module.index()].clone(), it.name.clone())));
    }

    pub fn finish(mut self) -> Comparison {
        let mut gone: Vec<_> = self.snapshots.keys().filter(|path| !path.exists()).collect();
        gone.sort();
        self.comparison.notes.extend(gone.iter().map(|path| format!("`{}` is gone.", path.display())));
        // What a program pays for a function says more than the formula in that function's own file.
        self.comparison.changes.retain(|change| {
            let function = || (real_path(Path::new(&change.path)), change.name.clone());
            change.bounds != ANY_ARGUMENTS || !self.called.contains(&function())
        });
        self.comparison.changes.sort_by(|a, b| b.size().total_cmp(&a.size()));
        self.comparison
    }
}

impl Comparison {
    pub fn failures(&self) -> usize {
        self.changes.iter().filter(|change| change.fails).count()
    }
}

impl Change {
    fn moves(&self) -> impl Iterator<Item = (&'static str, &Move)> {
        [("steps", &self.steps), ("cells", &self.cells)]
            .into_iter()
            .filter_map(|(unit, it)| Some((unit, it.as_ref()?)))
    }

    /// The move that is the largest, up or down.
    fn largest(&self) -> &Move {
        let moves = self.moves().map(|(_, moved)| moved);
        moves.max_by(|a, b| a.size().total_cmp(&b.size())).expect("a change has a move")
    }

    fn size(&self) -> f64 {
        self.largest().size()
    }
}

/// The path without `./`.
fn plain(path: &Path) -> PathBuf {
    path.components().filter(|part| *part != Component::CurDir).collect()
}

fn common_folder(files: &[PathBuf]) -> &Path {
    let mut folders = files.first().into_iter().flat_map(|first| first.ancestors().skip(1));
    folders.find(|folder| files.iter().all(|file| file.starts_with(folder))).unwrap_or(Path::new(""))
}
