//! Makes a program of a piece of source and the file that it is about.

use telomare_base::TextSize;
use telomare_lower::{Lookup, Module, Modules};
use telomare_syntax::ast::Item;
use telomare_syntax::is_name;
use telomare_syntax::scopes::BinderKind;

/// The name that the text is bound to, and that of the module which holds it.
pub const SELECTION: &str = "the.selection";
/// What the file is imported as, if it needs another name than its own.
const FILE: &str = "the.file";

/// A program whose `main` gives the text's value. It comes before the imports, so it is the one that runs.
pub fn wrapped(modules: &Modules, text: &str, column: u32) -> Modules {
    let entry = modules.entry();
    let sees_file = entry.parse().errors().is_empty();
    let file = match is_name(entry.name()) {
        true => entry.clone(),
        false => Module::new(FILE, entry.location().clone(), entry.text()),
    };

    let text = format!("{}{text}\n", " ".repeat(column.saturating_sub(1) as usize));
    let value = defined_name(&text).map_or_else(|| text.clone(), |name| format!("let\n{text}in {name}\n"));
    let (mut locals, mut imports) = (format!("{SELECTION} =\n{value}"), String::new());
    if sees_file {
        imports += &format!("import {}\n", file.name());
    }
    if !sees_file || modules.find("Prelude").is_none() && entry.scanned_imports().next().is_none() {
        imports += "import Prelude\n";
    }
    if text.contains("Prelude.") {
        imports += "import qualified Prelude as Prelude\n";
    }
    // The new `main` would hide the file's own.
    if sees_file && text.contains("main") && entry.parse().scopes().top_level("main").is_some() {
        imports += &format!("import qualified {} as {FILE}\n", file.name());
        locals += &format!("main = {FILE}.main\n");
    }
    let source = format!("main = \\the.input -> let\n{locals}in {SELECTION}\n{imports}");
    Modules::load(Module::new(SELECTION, SELECTION, source), |_, name| match modules.find(name) {
        _ if name == file.name() && sees_file => Lookup::Found(file.clone()),
        Some(module) => Lookup::Found(modules[module].clone()),
        None => Lookup::Missing,
    })
}

/// A sentence on the first name in the wrapped text that, where that text starts in `file`, is a local's.
pub fn needed_local(file: &Module, start: TextSize, wrapped: &Module) -> Option<String> {
    let scopes = file.parse().scopes();
    let in_scope =
        |binder: &&telomare_syntax::scopes::Binder| binder.scope.is_some_and(|it| it.contains(start));
    let locals: Vec<_> = scopes.binders.iter().filter(in_scope).collect();
    let mut free = wrapped.parse().scopes().written_uses().filter(|it| it.local.is_none());
    let local = free.find_map(|used| locals.iter().rfind(|local| local.name == used.name))?;
    let kind = if local.kind == BinderKind::Parameter { "a parameter" } else { "a local" };
    let owner =
        local.parent.map(|parent| format!(" of `{}`", scopes.binder(parent).name)).unwrap_or_default();
    Some(format!("It needs `{}`, {kind}{owner}, but only top-level names have a value here.", local.name))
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
