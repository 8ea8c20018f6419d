//! The JSON of `check --json`. `docs/command-line.md` describes each key.

use std::io::{self, Write};
use std::path::Path;

use serde::Serialize;
use serde_json::value::RawValue;
use telomare_base::{self as base, Code, Severity, Span, Verdict};
use telomare_bound::{Bound, Estimate, Factor, PathStep};
use telomare_formula::{Caps, Formula};
use telomare_lower::Modules;
use telomare_report::{self as report, Acceptance, CapsChoice, Cost, Report, Tier};
use telomare_term::Data;

use crate::baseline::code::fingerprint;

/// Users store this output as a baseline, so each version must stay readable. The first release wrote none.
pub const VERSION: u32 = 1;

/// One line, with its line break.
pub fn of_report(path: &Path, report: &Report) -> Vec<u8> {
    line(&File::of(path, report))
}

pub fn write_unreadable(out: &mut dyn Write, path: &Path, message: &str) -> io::Result<()> {
    write_line(out, &File::unreadable(path, message))
}

pub fn write_line(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    out.write_all(&line(value))
}

fn line(value: &impl Serialize) -> Vec<u8> {
    let mut line = serde_json::to_vec(value).expect("every key is text");
    line.push(b'\n');
    line
}

/// A number for a unary natural, and an array of two for any other pair.
pub fn data(data: &Data) -> Box<RawValue> {
    // Serializing it as nested values would recurse as deep as a list is long.
    RawValue::from_string(data.render("[", ",", "]")).expect("arrays of numbers are JSON")
}

#[derive(Serialize)]
struct File<'a> {
    version: u32,
    file: String,
    verdict: Verdict,
    caps: &'static str,
    thorough: bool,
    prelude: Option<&'a str>,
    sites: Vec<Site<'a>>,
    program: Option<Program<'a>>,
    functions: Vec<Function<'a>>,
    diagnostics: Vec<Diagnostic<'a>>,
}

#[derive(Default, Serialize)]
struct Place<'a> {
    module: Option<&'a str>,
    line: Option<u32>,
    column: Option<u32>,
}

#[derive(Serialize)]
struct Site<'a> {
    id: usize,
    #[serde(flatten)]
    place: Place<'a>,
    cap: Option<u32>,
    reached: Option<u32>,
    proved: bool,
    overflows: bool,
}

#[derive(Serialize)]
struct Bounds<'a> {
    steps: &'a Estimate,
    cells: &'a Estimate,
}

#[derive(Serialize)]
struct Program<'a> {
    #[serde(flatten)]
    any: Bounds<'a>,
    valid: Bounds<'a>,
    session: Session<'a>,
    largest: Option<Witness<'a>>,
    slowest: Option<Witness<'a>>,
}

#[derive(Serialize)]
struct Session<'a> {
    accepted: Acceptance,
    state_cells: Option<u64>,
    steps: Estimate,
    cells: Estimate,
    largest: Option<Witness<'a>>,
    slowest: Option<Witness<'a>>,
}

#[derive(Serialize)]
struct Witness<'a> {
    lines: &'a [String],
    input: Box<RawValue>,
    steps: u64,
    peak: u64,
    valid: bool,
}

#[derive(Serialize)]
struct Function<'a> {
    name: &'a str,
    #[serde(flatten)]
    place: Place<'a>,
    fingerprint: Option<String>,
    parameters: Vec<&'a str>,
    called: Option<Called<'a>>,
    general: Option<General<'a>>,
}

#[derive(Serialize)]
struct Called<'a> {
    iterations: Option<u32>,
    #[serde(flatten)]
    bounds: Bounds<'a>,
}

#[derive(Serialize)]
struct General<'a> {
    iterations: &'a Estimate,
    steps: &'a Estimate,
    cells: &'a Estimate,
    least_caps: bool,
    premises: &'a [String],
}

#[derive(Serialize)]
struct Diagnostic<'a> {
    code: &'static str,
    severity: Severity,
    #[serde(flatten)]
    note: Note<'a>,
    related: Vec<Note<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    lines: Option<&'a [String]>,
}

#[derive(Serialize)]
struct Note<'a> {
    #[serde(flatten)]
    place: Place<'a>,
    message: &'a str,
}

impl<'a> File<'a> {
    fn of(path: &Path, report: &'a Report) -> Self {
        let modules = &report.modules;
        let site = |(id, site): (usize, &report::Site)| Site {
            id,
            place: site.origin.mention.map(|span| Place::of(modules, span)).unwrap_or_default(),
            cap: site.cap,
            reached: site.reached,
            proved: site.proved,
            overflows: site.overflows,
        };
        Self {
            version: VERSION,
            file: path.display().to_string(),
            verdict: report.verdict,
            caps: report.caps.name(),
            thorough: report.tier == Tier::Thorough,
            prelude: modules.find("Prelude").map(|prelude| &**modules[prelude].location()),
            sites: report.sites.iter().enumerate().map(site).collect(),
            program: report.program.as_ref().map(|program| Program {
                any: Bounds::of(&program.any),
                valid: Bounds::of(&program.valid),
                session: Session::of(program),
                largest: program.largest.as_ref().map(Witness::of),
                slowest: program.slowest.as_ref().map(Witness::of),
            }),
            functions: report
                .functions
                .iter()
                .filter(|it| it.used)
                .map(|it| Function::of(modules, it))
                .collect(),
            diagnostics: report.diagnostics.iter().map(|it| Diagnostic::of(modules, it)).collect(),
        }
    }

    fn unreadable(path: &'a Path, message: &'a str) -> Self {
        let place =
            Place { module: path.file_stem().and_then(|stem| stem.to_str()), line: Some(1), column: Some(1) };
        let note = Note { place, message };
        Self {
            version: VERSION,
            file: path.display().to_string(),
            verdict: Verdict::Unknown,
            caps: CapsChoice::Compiler.name(),
            thorough: false,
            prelude: None,
            sites: Vec::new(),
            program: None,
            functions: Vec::new(),
            diagnostics: vec![Diagnostic {
                code: Code::Unreadable.name(),
                severity: Severity::Error,
                note,
                related: Vec::new(),
                lines: None,
            }],
        }
    }
}

impl<'a> Place<'a> {
    fn of(modules: &'a Modules, span: Span) -> Self {
        let module = &modules[span.module];
        let position = module.position(span.range.start());
        Self { module: Some(module.name()), line: Some(position.line), column: Some(position.column) }
    }
}

impl<'a> Bounds<'a> {
    fn of(cost: &'a Cost) -> Self {
        Self { steps: &cost.steps, cells: &cost.cells }
    }
}

impl<'a> Session<'a> {
    fn of(program: &'a report::ProgramCost) -> Self {
        // People read `|line|`. Tools know only the input, and the line is its left.
        let line = Factor { path: vec![PathStep::Left], ..Factor::input_size() };
        let by_input = |estimate: &Estimate| match estimate.known() {
            Some(bound) => Bound::largest(bound.sums().iter().map(|sum| sum.map(|_| line.clone()))).into(),
            None => estimate.clone(),
        };
        Self {
            accepted: program.session.accepted,
            state_cells: program.session.state_cells,
            steps: by_input(&program.session.cost.steps),
            cells: by_input(&program.session.cost.cells),
            largest: program.largest.as_ref().map(Witness::of),
            slowest: program.slowest.as_ref().map(Witness::of),
        }
    }
}

impl<'a> Witness<'a> {
    fn of(witness: &'a report::Witness) -> Self {
        let report::Figures { steps, cells: peak } = witness.figures;
        Self { lines: &witness.lines, input: data(&witness.input), steps, peak, valid: witness.valid }
    }
}

impl<'a> Function<'a> {
    fn of(modules: &'a Modules, function: &'a report::Function) -> Self {
        let general = |formula: &'a Formula| General {
            iterations: &formula.iterations,
            steps: &formula.steps,
            cells: &formula.cells,
            least_caps: formula.caps == Caps::Least,
            premises: &formula.premises,
        };
        Self {
            name: &function.definition.name,
            place: Place::of(modules, function.definition.span),
            fingerprint: fingerprint(modules, &function.definition),
            parameters: function.signature.parameters.iter().map(|parameter| &*parameter.name).collect(),
            called: function
                .called
                .as_ref()
                .map(|it| Called { iterations: it.iterations, bounds: Bounds::of(&it.cost) }),
            general: function.general.as_ref().map(general),
        }
    }
}

impl<'a> Diagnostic<'a> {
    fn of(modules: &'a Modules, diagnostic: &'a base::Diagnostic) -> Self {
        let note = |span, message| Note { place: Place::of(modules, span), message };
        Self {
            code: diagnostic.code.name(),
            severity: diagnostic.severity,
            note: note(diagnostic.span, &diagnostic.message),
            related: diagnostic.related.iter().map(|related| note(related.span, &related.message)).collect(),
            lines: diagnostic.lines.as_deref(),
        }
    }
}
