//! The few lines that `check` prints for each program, and that `build` stores with it.

use std::io::{self, Write};
use std::path::Path;

use telomare_base::{Verdict, exact_figure};
use telomare_bound::Estimate;
use telomare_report::{Cost, ProgramCost, Report, describe_input};

use super::{FAINT, HEADING};

pub fn write(out: &mut dyn Write, path: &Path, report: &Report) -> io::Result<()> {
    write!(out, "{HEADING}{}: {}{HEADING:#}", path.display(), summary(report))?;
    match report.modules.find("Prelude").map(|prelude| &report.modules[prelude]) {
        Some(prelude) if prelude.is_embedded() => {
            writeln!(out, " {FAINT}(with the embedded prelude){FAINT:#}")?
        }
        Some(prelude) => writeln!(out, " {FAINT}(with {}){FAINT:#}", prelude.location())?,
        None => writeln!(out)?,
    }
    match &report.program {
        Some(program) if report.verdict == Verdict::Ok => write_bounds(out, program),
        _ => Ok(()),
    }
}

/// The bounds to show where there is room for one pair.
pub fn headline(program: &ProgramCost) -> &Cost {
    &program.any
}

pub fn summary(report: &Report) -> String {
    let summary = match report.verdict {
        Verdict::Ok if report.program.is_none() => "a library",
        Verdict::Ok => "compiles",
        Verdict::ParseError | Verdict::ExpandError => "does not parse",
        Verdict::ResolveError => "has names that do not resolve",
        Verdict::TypeError => "fails the type check",
        Verdict::UnboundedInput => "cannot be sized, as a recursion runs on unbounded input",
        Verdict::OverBudget => "cannot be sized, as a recursion does not stop",
        Verdict::ReferenceCrash => "crashes the compiler",
        Verdict::Unknown => "is past a limit of the analysis",
    };
    summary.to_owned()
}

pub fn write_bounds(out: &mut dyn Write, program: &ProgramCost) -> io::Result<()> {
    let largest = program.largest.as_ref().map(|witness| (witness.figures.cells, &witness.input));
    let slowest = program.slowest.as_ref().map(|witness| (witness.figures.steps, &witness.input));
    for (unit, any, valid, witness) in [
        ("cells", &program.any.cells, &program.valid.cells, largest),
        ("steps", &program.any.steps, &program.valid.steps, slowest),
    ] {
        write!(out, "  {unit} {}", at_most(any, ""))?;
        if valid.known().is_some() && valid != any {
            write!(out, "; for valid input {}", at_most(valid, ""))?;
        }
        writeln!(out)?;
        if let Some((figure, input)) = witness {
            let beyond_input = exact_figure(figure - input.size());
            writeln!(out, "        {FAINT}= |input| + {beyond_input} on {}{FAINT:#}", describe_input(input))?;
        }
    }
    Ok(())
}

pub fn at_most(estimate: &Estimate, sign: &str) -> String {
    estimate.known().map_or("unknown".to_owned(), |bound| format!("≤ {sign}{bound}"))
}
