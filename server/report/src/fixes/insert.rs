//! The edits that put limits into `main` as refinements.

use telomare_base::Edit;
use telomare_lower::{Linked, Modules};
use telomare_shape::{InputPart, Limits};
use telomare_syntax::ast::{self, AstNode, Binding, Expr, Pattern};
use telomare_syntax::line_break;

use super::writer::{Writer, camel_case};
use crate::sizing::inputs::Path;
use crate::source::SourceProgram;
use crate::unbounded::outermost;
use crate::wording::fresh_name;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Placement {
    /// On the names that `main` gives to the parts, where it has them.
    OnNames,
    /// On `main`'s whole input, which every use goes through.
    OnInput,
}

/// Parts that one new validator limits.
struct Validator<'l> {
    /// The definition to refine and its path; none for the whole input.
    target: Option<(ast::Definition, Path)>,
    parts: Vec<&'l InputPart>,
}

/// None if `main` is an import's.
pub(super) fn refining_edits(
    source: &SourceProgram,
    linked: &Linked,
    limits: &Limits,
    placement: Placement,
) -> Option<Vec<Edit>> {
    let main = source.modules.entry().parse().tree().main()?;
    let mut validators: Vec<Validator> = Vec::new();
    for part in limits.keys() {
        let target = name_to_refine(source, &outermost(part)).filter(|_| placement == Placement::OnNames);
        match validators.iter_mut().find(|it| it.target == target) {
            Some(validator) => validator.parts.push(part),
            None => validators.push(Validator { target, parts: vec![part] }),
        }
    }
    let (mut writer, mut edits) = (Writer::new(linked, source.inputs(), limits), Vec::new());
    for Validator { target, parts } in validators {
        if let Some((definition, path)) = target {
            let validator = writer.validator(definition.name().text(), &path, &parts);
            edits.push(Edit::insert(definition.name().range().end(), format!(" : {validator}")));
        } else {
            let validator = writer.validator(source.inputs().name(&[]).unwrap_or("input"), &[], &parts);
            edits.extend(refine_input(source, &main, &validator, &mut writer.definitions));
        }
    }
    let comment = Binding::Definition(main.clone()).comments().into_iter().next();
    let start = comment.map_or(main.range(), |it| it.text_range()).start();
    edits.insert(0, Edit::insert(start, writer.definitions));
    for edit in &mut edits {
        edit.text = edit.text.replace('\n', line_break(source.modules.entry().text()));
    }
    Some(edits)
}

/// The `let`s that open `main`'s body, which run on every input.
fn opening_lets(source: &SourceProgram) -> impl Iterator<Item = ast::Let> {
    let lambda = source.inputs().parameter.as_ref().and_then(|it| ast::Lambda::cast(it.syntax().parent()?));
    let as_let = |expr: Option<Expr>| ast::Let::cast(expr?.without_parens()?.syntax().clone());
    std::iter::successors(as_let(lambda.and_then(|it| it.body())), move |block| as_let(block.body()))
}

/// The outermost name at or above a part that has no refinement yet.
fn name_to_refine(source: &SourceProgram, part: &Path) -> Option<(ast::Definition, Path)> {
    let bindings = opening_lets(source).flat_map(|block| block.bindings());
    let definitions = bindings.filter_map(|binding| ast::Definition::cast(binding.syntax().clone()));
    let candidates = definitions.filter(|it| it.refinement().is_none()).filter_map(|definition| {
        let path = source.inputs().path_of(&definition.value()?)?;
        part.starts_with(&path).then_some((definition, path))
    });
    candidates.min_by_key(|(_, path)| path.len())
}

/// Renames `main`'s parameter, and binds its old name to the refined input. A `main` without such
/// a parameter is renamed itself, and a new one is added to `definitions`.
fn refine_input(
    source: &SourceProgram,
    main: &ast::Definition,
    validator: &str,
    definitions: &mut String,
) -> Vec<Edit> {
    let rename = |name: &ast::Name, text| Edit { range: name.range(), text };
    let parameter = source.inputs().parameter.as_ref();
    let lambda = parameter.and_then(|it| ast::Lambda::cast(it.syntax().parent()?));
    let (Some(Pattern::Name(input)), Some(body)) = (parameter, lambda.and_then(|it| it.body())) else {
        let inner = compound_name(source.modules, "unchecked", "main");
        *definitions += &format!("main = \\raw -> let input : {validator} = raw in {inner} input\n\n");
        return vec![rename(&main.name(), inner)];
    };
    let raw = compound_name(source.modules, "raw", input.text());
    let binding = format!("{} : {validator} = {raw}", input.text());
    let first = ast::Let::cast(body.syntax().clone()).and_then(|block| {
        let hides_input = block.bindings().flat_map(|it| it.names()).any(|name| name.text() == input.text());
        block.bindings().next().filter(|_| !hides_input)
    });
    let start = first.as_ref().map_or(body.range(), AstNode::range).start();
    // The longer name moves whatever follows it on its line.
    let entry = source.modules.entry();
    let is_moved = entry.position(start).line == entry.position(input.range().start()).line;
    let shift = if is_moved { raw.chars().count() - input.text().chars().count() } else { 0 };
    let indent = " ".repeat(entry.position(start).column as usize - 1 + shift);
    let text =
        if first.is_some() { format!("{binding}\n{indent}") } else { format!("let {binding}\n{indent}in ") };
    vec![rename(input, raw), Edit::insert(start, text)]
}

/// A fresh name in camel case.
pub(super) fn compound_name(modules: &Modules, prefix: &str, name: &str) -> String {
    fresh_name(modules, &camel_case(prefix, name))
}
