//! Finds the bounds of one file that have moved.

use rustc_hash::FxHashMap;
use telomare_base::ModuleId;
use telomare_report::Report;

use super::Change;
use super::causes::Causes;
use super::code::top_level;
use super::figure::{Figure, Move};
use super::snapshot::{Bounds, Function, Snapshot};
use crate::json::VERSION;

/// The steps and the cells.
type Pair<'a> = [&'a Figure; 2];

pub fn changes(old: &Snapshot, new: &Snapshot, report: &Report, tolerance: Option<f64>) -> Vec<Change> {
    let causes = std::cell::LazyCell::new(|| Causes::new(old, new, report));
    let mut changes = Vec::new();
    // `function` is a place in the report.
    let mut compare = |function: Option<usize>, bounds, before: Pair, after: Option<Pair>| {
        let is_formula = bounds == ANY_ARGUMENTS;
        let [steps, cells] =
            [0, 1].map(|unit| Move::between(before[unit], after.map(|it| it[unit]), is_formula));
        let moves = || steps.iter().chain(&cells);
        if moves().next().is_none() {
            return;
        }
        let mut reasons = Vec::new();
        if moves().any(Move::is_lost) {
            reasons.push(loss(after, report));
        }
        reasons
            .extend(function.into_iter().flat_map(|it| causes.of(it, moves().any(Move::grows), is_formula)));
        let definition = function.map(|index| &report.functions[index].definition);
        let module = &report.modules[definition.map_or(ModuleId::ENTRY, |it| it.span.module)];
        let change = Change {
            checked: new.file.clone(),
            name: definition.map_or("main".to_owned(), |it| it.name.clone()),
            bounds,
            path: module.location().to_string(),
            line: definition.map_or(1, |it| module.position(it.span.range.start()).line),
            fails: tolerance.is_some_and(|tolerance| moves().any(|it| it.exceeds(tolerance))),
            steps,
            cells,
            reasons,
        };
        // The bounds on any turn nearly always move with those on a session, which are the ones that `check` shows.
        let repeats = |session: &Change| {
            let (ours, theirs) = (change.largest(), session.largest());
            ours.grows() == theirs.grows()
                && theirs.size() >= ours.size() / 2.0
                && (session.fails || !change.fails)
        };
        if bounds != ANY_TURN || !changes.last().is_some_and(repeats) {
            changes.push(change);
        }
    };

    let main = report.program.as_ref().and_then(|program| program.main).map(|main| main.index());
    if let Some(before) = &old.program {
        let after = new.program.as_ref();
        let sessions = before.session.as_ref().zip(after.and_then(|it| it.session.as_ref()));
        let sessions = sessions.filter(|(before, _)| matches!(before.cells, Figure::Known { .. }));
        if let Some((before, after)) = sessions {
            compare(main, SESSION, pair(before), Some(pair(after)));
        }
        compare(main, ANY_TURN, [&before.steps, &before.cells], after.map(|it| [&it.steps, &it.cells]));
    }
    // One fault takes every function's bounds away, and is enough to say.
    let is_bounded = |snapshot: &Snapshot| {
        snapshot.program.as_ref().is_none_or(|program| matches!(program.steps, Figure::Known { .. }))
    };
    if !is_bounded(old) || !is_bounded(new) {
        return changes;
    }
    let (before, after) = (by_name(old), by_name(new));
    for (index, name) in top_level(report).filter(|&(index, _)| Some(index) != main) {
        let (Some(before), Some(after)) = (before.get(&name), after.get(&name)) else { continue };
        let is_own = report.functions[index].definition.span.module == ModuleId::ENTRY;
        match (&before.called, &after.called, &before.general) {
            (Some(before), Some(after), _) if is_own || name.0 != "Prelude" => {
                compare(Some(index), "as main calls it", pair(before), Some(pair(after)));
            }
            (.., Some(before)) if is_own => {
                compare(Some(index), ANY_ARGUMENTS, pair(before), after.general.as_ref().map(pair));
            }
            _ => {}
        }
    }
    changes
}

const SESSION: &str = "a turn of a session";
const ANY_TURN: &str = "any turn";
pub const ANY_ARGUMENTS: &str = "for any arguments";

/// Sentences on what, besides the code, may have moved the figures.
pub fn caveats(old: &Snapshot, new: &Snapshot) -> impl Iterator<Item = String> {
    let is_embedded = |snapshot: &Snapshot| snapshot.prelude.as_ref().map(|it| it.starts_with("embedded:"));
    let (file, prelude_differs) =
        (&new.file, is_embedded(old).zip(is_embedded(new)).is_some_and(|(a, b)| a != b));
    let caveats = [
        (old.version < VERSION).then(|| {
            "The baseline is from an earlier release, whose bounds may differ and which did not record the \
             functions' code."
                .to_owned()
        }),
        (old.caps() != new.caps()).then(|| {
            format!("`{file}` had {} caps in the baseline, and has {} caps now.", old.caps(), new.caps())
        }),
        (new.thorough && !old.thorough)
            .then(|| format!("`{file}` has thorough bounds now, and had quick ones.")),
        prelude_differs.then(|| format!("`{file}` had another Prelude in the baseline.")),
    ];
    caveats.into_iter().flatten()
}

pub fn by_name(snapshot: &Snapshot) -> FxHashMap<(&str, &str), &Function> {
    snapshot.functions.iter().map(|function| ((&*function.module, &*function.name), function)).collect()
}

fn pair(bounds: &Bounds) -> Pair<'_> {
    [&bounds.steps, &bounds.cells]
}

fn loss(now: Option<Pair>, report: &Report) -> String {
    let reason = now.into_iter().flatten().find_map(|figure| match figure {
        Figure::Unknown(reason) => Some(reason.clone()),
        Figure::Known { .. } => None,
    });
    let otherwise = if report.compiles { "there is no `main` any more" } else { "the file has errors" };
    reason.unwrap_or(otherwise.to_owned())
}
