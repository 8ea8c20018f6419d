//! A comparison as text, as Markdown and as GitHub annotations.

use std::io::{self, Write};
use std::path::Path;

use anstyle::AnsiColor;
use telomare_base::cut_at_word;

use super::figure::Move;
use super::{Change, Comparison};
use crate::output::{FAINT, HEADING, counted, github, markdown};

/// Changes past this many are only counted.
const MOST_CHANGES: usize = 25;
const LONGEST_BOUND: usize = 60;

pub fn text(out: &mut dyn Write, baseline: &Path, comparison: &Comparison) -> io::Result<()> {
    let (shown, more) = shown(comparison);
    writeln!(out, "{HEADING}Since {}: {}{HEADING:#}", baseline.display(), summary(comparison))?;
    for change in shown {
        let largest = change.largest();
        let colour = if largest.grows() { AnsiColor::Red } else { AnsiColor::Green }.on_default();
        let verdict = if change.fails { " FAILS" } else { "" };
        write!(
            out,
            "\n{colour}{:>8}{verdict}{colour:#} {HEADING}{}{HEADING:#}",
            largest.label(),
            change.name
        )?;
        writeln!(out, ", {} {FAINT}({}){FAINT:#}", change.bounds, place(change))?;
        for (unit, moved) in change.moves() {
            writeln!(out, "         {unit} {}", described(moved, ""))?;
        }
        change
            .reasons
            .iter()
            .try_for_each(|reason| writeln!(out, "         {FAINT}why{FAINT:#}   {reason}"))?;
    }
    writeln!(out)?;
    more.iter().chain(&comparison.notes).try_for_each(|note| writeln!(out, "{note}"))
}

pub fn as_markdown(out: &mut dyn Write, comparison: &Comparison) -> io::Result<()> {
    let (shown, more) = shown(comparison);
    writeln!(out, "### Since the baseline: {}\n", summary(comparison))?;
    let row = |change: &Change| {
        let figure = |moved: &Option<Move>| moved.as_ref().map(|it| described(it, "`")).unwrap_or_default();
        [
            format!("{}{}", change.largest().label(), if change.fails { ", fails" } else { "" }),
            format!("`{}`, {} ({})", change.name, change.bounds, place(change)),
            figure(&change.steps),
            figure(&change.cells),
            change.reasons.join("; "),
        ]
    };
    markdown::table(out, ["Change", "Bound", "Steps", "Cells", "Why"], shown.into_iter().map(row))?;
    more.iter().chain(&comparison.notes).try_for_each(|note| writeln!(out, "{}\n", markdown::text(note)))
}

pub fn as_annotations(out: &mut dyn Write, comparison: &Comparison) -> io::Result<()> {
    let (shown, more) = shown(comparison);
    for change in shown {
        let level = match (change.fails, change.largest().grows()) {
            (true, _) => "error",
            (_, true) => "warning",
            _ => "notice",
        };
        let moves = change.moves().map(|(unit, moved)| format!("{unit} {}", described(moved, "")));
        let lines: Vec<String> =
            moves.chain(change.reasons.iter().map(|reason| format!("why: {reason}"))).collect();
        let title =
            format!("{} {}, {} in {}", change.largest().label(), change.name, change.bounds, change.checked);
        github::annotation(out, level, &change.path, &[("line", change.line)], &title, &lines.join("\n"))?;
    }
    more.iter().chain(&comparison.notes).try_for_each(|note| github::notice(out, note))
}

/// The changes to list, where those that fail come before any other, and a sentence on the rest.
fn shown(comparison: &Comparison) -> (Vec<&Change>, Option<String>) {
    let mut changes: Vec<&Change> = comparison.changes.iter().collect();
    changes.sort_by_key(|change| !change.fails);
    let more = changes.split_off(changes.len().min(MOST_CHANGES)).len();
    (changes, (more > 0).then(|| format!("{more} more are left out; `--json` lists them all.")))
}

fn summary(comparison: &Comparison) -> String {
    match (comparison.changes.len(), comparison.failures()) {
        (0, _) => "no bound has moved".to_owned(),
        (moved, 0) => counted(moved, "change"),
        (moved, failures) => format!("{}, {failures} beyond the tolerance", counted(moved, "change")),
    }
}

fn place(change: &Change) -> String {
    let is_own = Path::new(&change.path).file_name() == Path::new(&change.checked).file_name();
    let program = if is_own { String::new() } else { format!(", in {}", change.checked) };
    format!("{}:{}{program}", change.path, change.line)
}

/// `10 → 12 (+20.0%)`, with each bound between `quote`s.
fn described(moved: &Move, quote: &str) -> String {
    let bound = |text: &Option<String>| {
        text.as_ref()
            .map_or("unknown".to_owned(), |it| format!("{quote}{}{quote}", cut_at_word(it, LONGEST_BOUND)))
    };
    let percent = moved.percent.map(|_| format!(" ({})", moved.label())).unwrap_or_default();
    format!("{} → {}{percent}", bound(&moved.old), bound(&moved.new))
}
