//! The readable form of `check`: diagnostics on annotated source, then the figures.

use std::io::{self, Write};
use std::path::Path;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use anstyle::Style;
use telomare_base::{Code, Diagnostic, ModuleId, Severity, Span, Verdict, exact_figure};
use telomare_bound::Estimate;
use telomare_formula::Caps;
use telomare_lower::Modules;
use telomare_report::{Function, ProgramCost, Report, Site, describe_input, wording};

const HEADING: Style = Style::new().bold();
const FAINT: Style = Style::new().dimmed();
/// The diagnostics that are drawn for one file. More are only counted.
const MOST_DIAGNOSTICS: usize = 100;

pub fn write(out: &mut dyn Write, path: &Path, report: &Result<Report, String>) -> io::Result<()> {
    let report = match report {
        Ok(report) => report,
        Err(message) => {
            let title = Level::ERROR.primary_title(message).id(Code::Unreadable.name());
            return writeln!(out, "{}\n", Renderer::styled().render(&[Group::with_title(title)]));
        }
    };
    write_diagnostics(out, &report.modules, &report.diagnostics)?;
    write!(out, "{HEADING}{}: {}{HEADING:#}", path.display(), summary(report))?;
    match report.modules.find("Prelude").map(|prelude| &report.modules[prelude]) {
        Some(prelude) if prelude.is_embedded() => {
            writeln!(out, " {FAINT}(with the embedded prelude){FAINT:#}")?
        }
        Some(prelude) => writeln!(out, " {FAINT}(with {}){FAINT:#}", prelude.location())?,
        None => writeln!(out)?,
    }
    if report.verdict == Verdict::Ok {
        if let Some(program) = &report.program {
            write_program(out, program)?;
        }
        write_functions(out, report)?;
        write_table(
            out,
            ["recursion", "at", "status", "reaches"],
            report.sites.iter().map(|it| site_row(report, it)),
        )?;
    }
    writeln!(out)
}

pub fn write_diagnostics(
    out: &mut dyn Write,
    modules: &Modules,
    diagnostics: &[Diagnostic],
) -> io::Result<()> {
    for diagnostic in diagnostics.iter().take(MOST_DIAGNOSTICS) {
        writeln!(out, "{}\n", Renderer::styled().render(&[annotated(modules, diagnostic)]))?;
    }
    match diagnostics.len().saturating_sub(MOST_DIAGNOSTICS) {
        0 => Ok(()),
        more => writeln!(out, "{more} more diagnostics are left out; --json lists them all.\n"),
    }
}

fn annotated<'a>(modules: &'a Modules, diagnostic: &'a Diagnostic) -> Group<'a> {
    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Information => Level::NOTE,
        Severity::Hint => Level::HELP,
    };
    let related = diagnostic.related.iter().map(|it| (it.span, AnnotationKind::Context, Some(&it.message)));
    let marks: Vec<_> =
        std::iter::once((diagnostic.span, AnnotationKind::Primary, None)).chain(related).collect();
    let mut shown: Vec<ModuleId> = Vec::new();
    let mut group = Group::with_title(level.primary_title(&diagnostic.message).id(diagnostic.code.name()));
    for &(Span { module, .. }, ..) in &marks {
        if !shown.contains(&module) {
            shown.push(module);
            let here = marks.iter().filter(|(span, ..)| span.module == module);
            let annotations = here.map(|&(span, kind, label)| kind.span(span.range.into()).label(label));
            let module = &modules[module];
            group = group
                .element(Snippet::source(module.text()).path(&**module.location()).annotations(annotations));
        }
    }
    group.elements(diagnostic.fixes.iter().map(|fix| Level::HELP.message(&fix.title)))
}

fn summary(report: &Report) -> &'static str {
    match report.verdict {
        Verdict::Ok if report.program.is_none() => "a library",
        Verdict::Ok => "compiles",
        Verdict::ParseError | Verdict::ExpandError => "does not parse",
        Verdict::ResolveError => "has names that do not resolve",
        Verdict::TypeError => "fails the type check",
        Verdict::UnboundedInput => "cannot be sized, as a recursion runs on unbounded input",
        Verdict::OverBudget => "cannot be sized, as a recursion does not stop",
        Verdict::ReferenceCrash => "crashes the compiler",
        Verdict::Unknown => "is past a limit of the analysis",
    }
}

fn write_program(out: &mut dyn Write, program: &ProgramCost) -> io::Result<()> {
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

fn write_functions(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let is_shown = |function: &&Function| {
        function.definition.span.module == ModuleId::ENTRY && function.definition.parent.is_none()
    };
    let own = || report.functions.iter().filter(is_shown);
    let called = own().filter_map(|function| {
        let called = function.called.as_ref()?;
        let cap = called.iterations.map(|cap| cap.to_string()).unwrap_or_default();
        Some([call(function), at_most(&called.cost.cells, "+"), at_most(&called.cost.steps, ""), cap])
    });
    write_table(out, ["as main calls it", "cells", "steps", "cap"], called)?;

    let mut heading = Some(format!("\n  {FAINT}for any arguments{FAINT:#}\n"));
    for (function, formula) in own().filter_map(|function| Some((function, function.general.as_ref()?))) {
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
        site.reached.map_or("unknown".to_owned(), |reached| reached.to_string()),
    ]
}

fn at_most(estimate: &Estimate, sign: &str) -> String {
    estimate.known().map_or("unknown".to_owned(), |bound| format!("≤ {sign}{bound}"))
}

fn write_table(
    out: &mut dyn Write,
    heading: [&str; 4],
    rows: impl Iterator<Item = [String; 4]>,
) -> io::Result<()> {
    let rows: Vec<[String; 4]> = std::iter::once(heading.map(String::from)).chain(rows).collect();
    if rows.len() == 1 {
        return Ok(());
    }
    let [a, b, c] =
        [0, 1, 2].map(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    let mut lines = rows
        .iter()
        .map(|[first, second, third, last]| format!("{first:a$}   {second:b$}   {third:c$}   {last}"));
    writeln!(out, "\n  {FAINT}{}{FAINT:#}", lines.next().unwrap_or_default())?;
    lines.try_for_each(|line| writeln!(out, "  {}", line.trim_end()))
}
