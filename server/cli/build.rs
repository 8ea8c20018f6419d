//! `build`: writes a program as the compiler's own `.telc`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::Value;
use telomare_base::{Cancel, Code, Severity, Span, TextSize, exact_figure};
use telomare_files::real_path;
use telomare_lower::{Draft, Modules};
use telomare_report::wording::whose_caps;
use telomare_report::{CapsChoice, ProgramCost, Report};
use telomare_telc::{Artifact, Mention, Point};

use crate::artifact::{EXTENSION, FACTS_LABEL, Facts, is_artifact, source_hash};
use crate::output::{diagnostics, figures, tables};
use crate::{CapsOption, LibraryFolders, about, check, disk, existing_path, json};

#[derive(Args)]
pub struct BuildOptions {
    /// The file that holds `main`
    #[arg(value_parser = existing_path)]
    file: PathBuf,
    /// Where to write it; by default FILE with the extension `.telc`
    #[arg(short, long, value_name = "OUT.telc")]
    output: Option<PathBuf>,
    /// Whose caps to build with [default: the file's `-- @caps` comment, or else safe ones]
    #[arg(long, value_enum)]
    caps: Option<CapsOption>,
    /// Build in spite of this finding on the program's runs; may be repeated
    #[arg(long, value_name = "CODE", value_parser = finding_on_runs())]
    allow: Vec<Code>,
    /// Version 3 also has the space bound in a field of its own, and needs a compiler that reads it
    #[arg(long, value_name = "2|3", default_value_t = 2, value_parser = clap::value_parser!(u8).range(2..=3))]
    telc_version: u8,
    #[command(flatten)]
    libraries: LibraryFolders,
    /// Store the tighter bounds of the thorough tier
    #[arg(long)]
    thorough: bool,
}

/// Says whether the file was written.
pub fn build(options: &BuildOptions) -> io::Result<bool> {
    let file = &options.file;
    let output = &options.output.clone().unwrap_or_else(|| file.with_extension(EXTENSION));
    if is_artifact(file) {
        return Err(about(file, "it is already compiled"));
    } else if !is_artifact(output) {
        return Err(about(output, "the name must end in `.telc`, or the compiler will not run it"));
    }
    let modules = options.libraries.finder().load_file(file).map_err(|reason| about(file, reason))?;
    let written = modules.entry().parse().caps_choice().map(|(choice, _)| choice);
    let caps = options.caps.map(Into::into).or(written).unwrap_or(CapsChoice::Safe);
    let mut report = check::analyze(&modules, Some(caps), options.thorough);
    report.diagnostics.retain(|it| it.severity <= Severity::Warning && !options.allow.contains(&it.code));
    diagnostics::write_with_replays(&mut anstream::stderr(), &report, &report.diagnostics)?;

    let is_unproved = report.diagnostics.iter().any(|diagnostic| diagnostic.code == Code::CapUnproved);
    let bytes = match &report.program {
        _ if !check::is_clean(&report, false) => Err("it has errors".to_owned()),
        _ if !report.compiles => Err(format!("it {}", figures::summary(&report))),
        None => Err("it has no `main`".to_owned()),
        _ if is_unproved => {
            Err("a cap is not proved to suffice; `--allow cap-unproved` builds it anyway".to_owned())
        }
        Some(program) => artifact(&report, program, options, output)?.to_bytes().map_err(|it| it.to_string()),
    };
    let bytes = match bytes {
        Ok(bytes) => bytes,
        Err(reason) => {
            return writeln!(io::stderr(), "error: {} is not built: {reason}", file.display())
                .map(|()| false);
        }
    };
    disk::write_whole(output, &bytes).map_err(|error| about(output, error))?;

    let mut out = anstream::stdout();
    figures::write(&mut out, file, &report)?;
    writeln!(out, "wrote {} ({} bytes)", output.display(), exact_figure(bytes.len() as u64))?;
    Ok(true)
}

fn finding_on_runs() -> impl TypedValueParser<Value = Code> {
    let codes = || Code::ALL.iter().copied().filter(|code| code.is_about_runs());
    PossibleValuesParser::new(codes().map(Code::name))
        .map(move |name| codes().find(|code| code.name() == name).expect("it is one of the possible values"))
}

fn artifact(
    report: &Report,
    program: &ProgramCost,
    options: &BuildOptions,
    output: &Path,
) -> io::Result<Artifact> {
    let modules = &report.modules;
    let draft = Draft::new(modules, &Cancel::default()).expect("nothing cancels it");
    Ok(Artifact {
        entry: entry_name(modules),
        source_hash: source_hash(modules),
        certificate: certificate(report, program, source_seen_from(output, &options.file))?,
        mentions: report
            .sites
            .iter()
            .map(|site| site.origin.mention.map(|span| mention(modules, span)))
            .collect(),
        caps: report.sites.iter().map(|site| site.cap).collect(),
        space: (options.telc_version == 3).then(|| program.any.cells.clone()),
        core: draft.program.expect("it compiles").core,
    })
}

/// If the compiler finds `ENTRY.tel` in its working directory, it reads every import from there too, and dies
/// when one is missing. A name that no file has keeps it from looking.
fn entry_name(modules: &Modules) -> String {
    let folder = |location: &str| Path::new(location).parent().map(|it| real_path(&Path::new(".").join(it)));
    let entry = modules.entry();
    let remark = if modules.iter().any(|(_, module)| module.is_embedded()) {
        " (embedded Prelude)"
    } else if modules.iter().any(|(_, module)| folder(module.location()) != folder(entry.location())) {
        " (modules in several folders)"
    } else {
        ""
    };
    format!("{}{remark}", entry.name())
}

fn certificate(report: &Report, program: &ProgramCost, source: Option<PathBuf>) -> io::Result<String> {
    let (version, caps) = (env!("CARGO_PKG_VERSION"), whose_caps(report));
    let mut text = Vec::new();
    let mut out = anstream::StripStream::new(&mut text);
    writeln!(out, "built by telomare-analyzer {version}, with {caps}\n\nbounds on one turn:")?;
    figures::write_bounds(&mut out, program)?;
    tables::sites(&mut out, report)?;

    let mut figures: Value =
        serde_json::from_slice(&json::of_report(Path::new(""), &without_witnesses(report)))?;
    let [caps, sites, program] = ["caps", "sites", "program"].map(|key| figures[key].take());
    let facts = Facts { source, caps, sites: serde_json::from_value(sites)?, program };
    writeln!(out, "\n{FACTS_LABEL}{}", serde_json::to_string(&facts)?)?;
    String::from_utf8(text).map_err(io::Error::other)
}

/// As JSON, an input nests as deep as it is long, which a reader of JSON refuses.
fn without_witnesses(report: &Report) -> Report {
    let program =
        report.program.clone().map(|program| ProgramCost { largest: None, slowest: None, ..program });
    Report { program, functions: Vec::new(), ..report.clone() }
}

/// None unless both are below the working directory, since a shipped file should not name the folders above.
fn source_seen_from(output: &Path, source: &Path) -> Option<PathBuf> {
    let here = Path::new(".").canonicalize().ok()?;
    let folder = |file: &Path| {
        Some(here.join(file).parent()?.canonicalize().ok()?.strip_prefix(&here).ok()?.to_owned())
    };
    let (from, to) = (folder(output)?, folder(source)?);
    let shared = from.iter().zip(&to).take_while(|(ours, theirs)| ours == theirs).count();
    let up = from.iter().skip(shared).map(|_| "..".as_ref());
    Some(up.chain(to.iter().skip(shared)).chain(source.file_name()).collect::<PathBuf>())
        .filter(|it| it.to_str().is_some())
}

fn mention(modules: &Modules, span: Span) -> Mention {
    let module = &modules[span.module];
    let point = |offset: TextSize| {
        let position = module.position(offset);
        let offset = module.text()[..offset.into()].chars().count() as u32;
        Point { line: position.line, column: position.column, offset }
    };
    Mention {
        module: module.name().to_owned(),
        start: point(span.range.start()),
        end: point(span.range.end()),
    }
}
