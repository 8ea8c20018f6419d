//! The tables of `check`: a program's costliest functions, and on request its formulas and its sites.

use std::cmp::Reverse;
use std::io::{self, Write};

use telomare_base::ModuleId;
use telomare_bound::Estimate;
use telomare_formula::Caps;
use telomare_report::{Function, Report, Site, wording};

use super::FAINT;
use super::figures::at_most;

/// The top-level functions of all the user's modules that `main` can call, those with the most steps first.
pub fn functions(out: &mut dyn Write, report: &Report, most: usize) -> io::Result<()> {
    let is_users = |function: &&Function| {
        let module = function.definition.span.module;
        function.definition.parent.is_none()
            && (module == ModuleId::ENTRY || report.modules[module].name() != "Prelude")
    };
    let mut called: Vec<_> =
        report.functions.iter().filter(is_users).filter_map(|it| Some((it, it.called.as_ref()?))).collect();
    called.retain(|(_, called)| called.cost.steps.known().is_some());
    called.sort_by_key(|(_, called)| Reverse(called.cost.steps.known().map(|bound| bound.constant_part())));
    let rows = called.iter().take(most).map(|(function, called)| {
        let module = &report.modules[function.definition.span.module];
        let place =
            format!("{}:{}", module.name(), module.position(function.definition.span.range.start()).line);
        let cap = called.iterations.map(|cap| cap.to_string()).unwrap_or_default();
        [call(function), place, at_most(&called.cost.cells, "+"), at_most(&called.cost.steps, ""), cap]
    });
    write_table(out, ["as main calls it", "at", "cells", "steps", "cap"], rows)?;
    match called.len().saturating_sub(most) {
        0 => Ok(()),
        more => writeln!(out, "  {FAINT}and {more} more; `--functions={}` lists all{FAINT:#}", called.len()),
    }
}

pub fn sites(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    write_table(
        out,
        ["recursion", "at", "status", "needs"],
        report.sites.iter().map(|it| site_row(report, it)),
    )
}

/// The formulas of the file's own top-level functions.
pub fn formulas(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let is_own = |function: &&Function| {
        function.definition.span.module == ModuleId::ENTRY && function.definition.parent.is_none()
    };
    let own = report.functions.iter().filter(is_own);
    let mut heading = Some(format!("\n  {FAINT}for any arguments{FAINT:#}\n"));
    for (function, formula) in own.filter_map(|function| Some((function, function.general.as_ref()?))) {
        let is_constant =
            |estimate: &Estimate| estimate.known().is_some_and(|bound| bound.as_constant().is_some());
        if function.called.is_some() && is_constant(&formula.cells) && is_constant(&formula.steps) {
            continue;
        }
        write!(out, "{}  {}", heading.take().unwrap_or_default(), call(function))?;
        if let Some(reason) = formula.steps.reason().filter(|_| formula.cells == formula.steps) {
            writeln!(out, ": no formula, as {reason}")?;
            continue;
        }
        let caps = if formula.caps == Caps::Least { " (at the least caps)" } else { "" };
        writeln!(out, "{FAINT}{caps}{FAINT:#}")?;
        writeln!(
            out,
            "      cells {}\n      steps {}",
            at_most(&formula.cells, "+"),
            at_most(&formula.steps, "")
        )?;
        if formula.caps == Caps::Least {
            writeln!(out, "      cap   {}", formula.iterations)?;
        }
        for premise in &formula.premises {
            writeln!(out, "      {FAINT}provided that {premise}{FAINT:#}")?;
        }
    }
    Ok(())
}

fn call(function: &Function) -> String {
    let parameters = function.signature.parameters.iter().map(|parameter| &*parameter.name);
    std::iter::once(&*function.definition.name).chain(parameters).collect::<Vec<_>>().join(" ")
}

fn site_row(report: &Report, site: &Site) -> [String; 4] {
    let span = site.origin.place();
    let module = &report.modules[span.module];
    let position = module.position(span.range.start());
    [
        wording::site_name(report, site).to_owned(),
        format!("{}:{}:{}", module.name(), position.line, position.column),
        wording::site_cap(site),
        wording::site_use(site).map_or("unknown".to_owned(), |needed| needed.to_string()),
    ]
}

fn write_table<const N: usize>(
    out: &mut dyn Write,
    heading: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) -> io::Result<()> {
    let rows: Vec<[String; N]> = std::iter::once(heading.map(String::from)).chain(rows).collect();
    if rows.len() == 1 {
        return Ok(());
    }
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    let padded = |row: &[String; N]| {
        let cells = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}   "));
        cells.collect::<String>().trim_end().to_owned()
    };
    writeln!(out, "\n  {FAINT}{}{FAINT:#}", padded(&rows[0]))?;
    rows[1..].iter().try_for_each(|row| writeln!(out, "  {}", padded(row)))
}
