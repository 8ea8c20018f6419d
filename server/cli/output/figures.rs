//! The few lines that `check` prints for each program, and that `build` stores with it.

use std::io::{self, Write};
use std::path::Path;

use telomare_base::{Verdict, exact_figure};
use telomare_bound::Estimate;
use telomare_report::wording::whose_caps;
use telomare_report::{Acceptance, ProgramCost, Report, describe_session};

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
        Some(program) if report.compiles => write_bounds(out, program),
        _ => Ok(()),
    }
}

pub fn summary(report: &Report) -> String {
    let summary = match report.verdict {
        Verdict::Ok if report.program.is_none() => "a library",
        _ if report.compiles => return format!("compiles with {}", whose_caps(report)),
        Verdict::ParseError | Verdict::ExpandError => "does not parse",
        Verdict::ResolveError => "has names that do not resolve",
        Verdict::TypeError => "fails the type check",
        Verdict::UnboundedInput => "cannot be sized, as a recursion runs on unbounded input",
        Verdict::OverBudget => "cannot be sized, as a recursion does not stop",
        Verdict::ReferenceCrash => "crashes the compiler",
        Verdict::Unknown if report.modules.later_dialect().is_some() => "is for a later compiler",
        Verdict::Ok | Verdict::Unknown => "is past a limit of the analysis",
    };
    summary.to_owned()
}

pub fn write_bounds(out: &mut dyn Write, program: &ProgramCost) -> io::Result<()> {
    let (session, headline) = (&program.session, program.headline());
    let largest = program.largest.as_ref().map(|witness| (witness.figures.cells, witness));
    let slowest = program.slowest.as_ref().map(|witness| (witness.figures.steps, witness));
    for (unit, bound, plain, witness) in [
        ("cells", &headline.cells, session.on_valid_lines.map(|it| it.cells), largest),
        ("steps", &headline.steps, session.on_valid_lines.map(|it| it.steps), slowest),
    ] {
        let plain = plain.map(|figure| format!("; for valid lines ≤ {}", exact_figure(figure)));
        writeln!(out, "  {unit} {}{}", at_most(bound, ""), plain.unwrap_or_default())?;
        if let Some((figure, witness)) = witness {
            let (beyond_line, lines) =
                (exact_figure(figure - witness.line_cells()), describe_session(&witness.lines));
            writeln!(out, "        {FAINT}{lines} takes |line| + {beyond_line}{FAINT:#}")?;
        }
    }
    if session.state_cells == Some(0) {
        return writeln!(out, "  it ends after its opening turn");
    }
    let size = session
        .state_cells
        .map_or("has no known bound".to_owned(), |it| format!("≤ {} cells", exact_figure(it)));
    let acceptance = match session.accepted {
        Acceptance::Proved => "always passes its refinements",
        Acceptance::Refused => "can fail its refinement",
        Acceptance::Unproved => "is not proved to pass its refinements",
    };
    writeln!(out, "  state {size}, and {acceptance}")
}

pub fn at_most(estimate: &Estimate, sign: &str) -> String {
    estimate.known().map_or("unknown".to_owned(), |bound| format!("≤ {sign}{bound}"))
}
