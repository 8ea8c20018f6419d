//! The commands of `workspace/executeCommand`.

use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde_json::Value;
use telomare_files::prelude;
use telomare_ide::costs::{evaluation_message, worst_case_message};
use telomare_ide::{FlameUnit, flame_graph, worst_case_replay};
use telomare_lower::{Lookup, Module, Modules};
use telomare_report::Tier;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::{ExecuteCommandParams, MessageType, Range, Url};

use super::{analyzed, compute, failed, profile, replay};
use crate::backend::Backend;
use crate::convert::ClientFile;
use crate::revision::Revision;

const VERSION: &str = "telomare.version";
pub const PARTIAL_EVAL: &str = "telomare.partialEval";
const FLAME_GRAPH: &str = "telomare.flameGraph";
const PROFILE: &str = "telomare.profile";
const SOURCES: &str = "telomare.sources";
pub const RUN_WORST_CASE: &str = "telomare.runWorstCase";
pub const REPLAY: &str = "telomare.replay";
pub const WRITE_PRELUDE: &str = "telomare.writePrelude";

pub const ALL: [&str; 8] =
    [VERSION, PARTIAL_EVAL, FLAME_GRAPH, PROFILE, SOURCES, RUN_WORST_CASE, REPLAY, WRITE_PRELUDE];

const NO_GRAPH: &str = "A flame graph needs a program that compiles and has bounds.";

pub async fn execute(backend: &Backend, params: ExecuteCommandParams) -> Result<Option<Value>> {
    let arguments = &params.arguments;
    match params.command.as_str() {
        VERSION => {
            let version = env!("CARGO_PKG_VERSION");
            show(backend, Ok(format!("Telomare LSP version: {version}"))).await;
            return Ok(Some(version.into()));
        }
        FLAME_GRAPH => {
            return flame(document(backend, arguments)?, arguments).await.map(|svg| Some(svg.into()));
        }
        PROFILE => {
            let (revision, view) = analyzed(document(backend, arguments)?, Tier::Thorough).await?;
            return profile::of(&revision, view.program()).map(Some).ok_or_else(|| failed(NO_GRAPH));
        }
        SOURCES => {
            let revision = document(backend, arguments)?;
            let modules = revision.modules().iter().filter(|(_, module)| !module.is_embedded());
            let files = modules.filter_map(|(_, module)| ClientFile::of(module, revision.abilities.encoding));
            return Ok(Some(files.map(|file| String::from(file.uri)).collect()));
        }
        PARTIAL_EVAL => evaluate(backend, arguments).await?,
        RUN_WORST_CASE => return run_worst_case(backend, document(backend, arguments)?).await,
        REPLAY => {
            let options: Vec<String> = argument(arguments, 1)?;
            let advice = replay::advice(document(backend, arguments)?.modules(), &options);
            show(backend, advice.ok_or_else(|| "Save the file first.".to_owned())).await;
        }
        WRITE_PRELUDE => {
            let revision = document(backend, arguments)?;
            let folder = revision.folder().ok_or_else(|| failed("Save the file first."))?;
            prelude::write_into(folder).map_err(|why| failed(format!("Prelude.tel: {why}")))?;
            backend.session().check_disk();
        }
        other => return Err(Error::invalid_params(format!("there is no command `{other}`"))),
    }
    Ok(None)
}

/// Returns the options of `run` that replay it, for a client that can start a terminal.
async fn run_worst_case(backend: &Backend, revision: Arc<Revision>) -> Result<Option<Value>> {
    let (revision, view) = analyzed(revision, Tier::Thorough).await?;
    let options = worst_case_replay(view.program());
    let advice = options.as_ref().and_then(|options| replay::advice(&view.program().modules, options));
    // A library's worst case is that of a program that imports it, which is another file to run.
    let options = options.filter(|_| Arc::ptr_eq(view.own(), view.program()));
    if revision.abilities.terminal && options.is_some() {
        return Ok(options.map(Value::from));
    }
    let run = move |cancel: &_| worst_case_message(view.program(), cancel);
    let message = compute(&backend.worker, "Running the worst-case input", run).await?;
    show(backend, message.map(|text| [text].into_iter().chain(advice).collect::<Vec<_>>().join("\n"))).await;
    Ok(options.map(Value::from))
}

/// The arguments are the compiler's: a URI, a range and the text.
async fn evaluate(backend: &Backend, arguments: &[Value]) -> Result<()> {
    let (range, text): (Range, String) = (argument(arguments, 1)?, argument(arguments, 2)?);
    let (modules, start) = match backend.revision(&argument(arguments, 0)?) {
        Some(revision) => (revision.modules().clone(), Some(revision.lines.offset(range.start))),
        None => (Modules::load(Module::new("", "", ""), |_, _| Lookup::Missing), None),
    };
    let work = move |cancel: &_| evaluation_message(&modules, &text, start, cancel);
    show(backend, compute(&backend.worker, "Evaluating", work).await?).await;
    Ok(())
}

async fn flame(revision: Arc<Revision>, arguments: &[Value]) -> Result<String> {
    let unit = if arguments.get(1).is_some_and(|unit| unit == "steps") {
        FlameUnit::Steps
    } else {
        FlameUnit::Cells
    };
    let (_, view) = analyzed(revision, Tier::Thorough).await?;
    flame_graph(view.program(), unit).ok_or_else(|| failed(NO_GRAPH))
}

async fn show(backend: &Backend, message: std::result::Result<String, String>) {
    match message {
        Ok(text) => backend.client.show_message(MessageType::INFO, text).await,
        Err(text) => backend.client.show_message(MessageType::ERROR, text).await,
    }
}

/// The open document that the first argument names.
fn document(backend: &Backend, arguments: &[Value]) -> Result<Arc<Revision>> {
    let uri: Url = argument(arguments, 0)?;
    backend.revision(&uri).ok_or_else(|| Error::invalid_params(format!("{uri} is not open")))
}

fn argument<T: DeserializeOwned>(arguments: &[Value], index: usize) -> Result<T> {
    T::deserialize(arguments.get(index).unwrap_or(&Value::Null))
        .map_err(|error| Error::invalid_params(format!("argument {}: {error}", index + 1)))
}
