//! Evaluates a piece of source by itself, with a file's top-level names in scope.

use telomare_analysis::{Runnable, compile_untyped};
use telomare_base::{Cancel, Cancelled, Diagnostic, ModuleId, Severity};
use telomare_lower::{Module, Modules};
use telomare_machine::{Halt, Outcome, RunLimits};
use telomare_syntax::ast::Item;
use telomare_term::turn;

use crate::reply::value_of;
use crate::{Figures, rejection, show_value};

/// The name that the selection is bound to, and that of the module which holds it.
const SELECTION: &str = "the.selection";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Evaluation {
    /// A number, a string or a list, as Telomare source; or `a function`.
    pub value: String,
    /// Its steps, and the most cells that it holds at once.
    pub figures: Figures,
}

/// `text` is an expression, or definitions, of which `main` or else the last is evaluated. It starts
/// in `column` of its file, which its later lines are aligned with. An error is a sentence.
pub fn evaluate(
    modules: &Modules,
    text: &str,
    column: u32,
    cancel: &Cancel,
) -> Result<Result<Evaluation, String>, Cancelled> {
    let compiled = compile_untyped(&wrapped(modules, text, column), cancel)?;
    let Some(runnable) = Runnable::new(&compiled) else { return Ok(Err(first_error(rejection(&compiled)))) };
    let turn = match runnable.turn(&turn::opening_input(), RunLimits::BRIEF, cancel) {
        Ok(turn) => turn,
        Err(Halt::Cancelled) => return Err(Cancelled),
        Err(halt) => return Ok(Err(format!("It {}.", halt.describe(RunLimits::BRIEF)))),
    };
    let value = match value_of(&turn.outcome) {
        Ok(value) => show_value(value),
        Err(_) if turn.outcome == Outcome::Function => "a function".to_owned(),
        Err(failure) => return Ok(Err(failure)),
    };
    let call = runnable.main.map(|main| turn.functions[main].worst).unwrap_or_default();
    Ok(Ok(Evaluation { value, figures: Figures { steps: call.steps, cells: call.cells } }))
}

/// A program whose `main` gives the selection's value. It comes before the imports, so it is the one that runs.
fn wrapped(modules: &Modules, text: &str, column: u32) -> Modules {
    let text = format!("{}{text}\n", " ".repeat(column.saturating_sub(1) as usize));
    let value = defined_name(&text).map_or_else(|| text.clone(), |name| format!("let\n{text}in {name}\n"));
    let mut source = format!("main = \\the.input -> let\n{SELECTION} =\n{value}in {SELECTION}\n");

    let entry = modules.entry();
    let sees_file = entry.parse().errors().is_empty() && telomare_syntax::is_name(entry.name());
    if sees_file {
        source += &format!("import {}\n", entry.name());
    }
    if !sees_file || modules.find("Prelude").is_none() && modules.entry().scanned_imports().next().is_none() {
        source += "import Prelude\n";
    }
    if text.contains("Prelude.") {
        source += "import qualified Prelude as Prelude\n";
    }
    modules.load_among(Module::new(SELECTION, SELECTION, source))
}

fn defined_name(text: &str) -> Option<String> {
    let parse = telomare_syntax::parse(text);
    let bindings = parse.tree().items().filter_map(|item| match item {
        Item::Import(_) => None,
        Item::Definition(definition) => Some(definition.name().text().to_owned()),
        Item::ListDefinition(definition) => definition.names().last().map(|name| name.text().to_owned()),
    });
    bindings.max_by_key(|name| name == "main").filter(|_| parse.errors().is_empty())
}

fn first_error(diagnostics: Vec<Diagnostic>) -> String {
    let errors = diagnostics.into_iter().filter(|diagnostic| diagnostic.severity == Severity::Error);
    let first = errors.min_by_key(|error| error.span.module != ModuleId::ENTRY);
    first.map_or("It does not compile.".to_owned(), |error| error.message)
}
