//! The edits that put new bounds into `main` as refinements.

use telomare_base::{Edit, Fix};
use telomare_lower::Modules;
use telomare_syntax::ast::{self, AstNode, Binding, Expr, Pattern};
use telomare_syntax::line_break;

use super::bounds::{InputBound, describe_bound};
use crate::sizing::SizedProgram;
use crate::wording::fresh_name;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Placement {
    /// On the names that `main` gives to the parts, where it has them.
    OnNames,
    /// On `main`'s whole input, which every use goes through.
    OnInput,
}

/// Bounds that one new validator enforces.
struct Validator<'b> {
    /// The definition to refine and the depth of its part; none for the whole input.
    target: Option<(ast::Definition, usize)>,
    bounds: Vec<&'b InputBound>,
}

/// None if `main` is an import's.
pub(super) fn refining_fix(sized: &SizedProgram, bounds: &[InputBound], placement: Placement) -> Option<Fix> {
    let main = sized.modules.entry().parse().tree().main()?;
    let mut groups: Vec<Validator> = Vec::new();
    for bound in bounds {
        let target = name_to_refine(sized, bound).filter(|_| placement == Placement::OnNames);
        match groups.iter_mut().find(|group| group.target == target) {
            Some(group) => group.bounds.push(bound),
            None => groups.push(Validator { target, bounds: vec![bound] }),
        }
    }
    let (mut validators, mut edits) = (String::new(), Vec::new());
    for Validator { target, bounds } in groups {
        let subject = target.as_ref().map_or("input".to_owned(), |(it, _)| it.name().text().to_owned());
        let validator = compound_name(sized.modules, "bounded", &subject);
        let depth = target.as_ref().map_or(0, |&(_, depth)| depth);
        validators += &validator_source(&validator, &subject, depth, &bounds);
        match target {
            Some((definition, _)) => {
                edits.push(Edit::insert(definition.name().range().end(), format!(" : {validator}")))
            }
            None => edits.extend(refine_input(sized, &main, &validator, &mut validators)),
        }
    }
    let comment = Binding::Definition(main.clone()).comments().into_iter().next();
    edits.insert(0, Edit::insert(comment.map_or(main.range(), |it| it.text_range()).start(), validators));
    for edit in &mut edits {
        edit.text = edit.text.replace('\n', line_break(sized.modules.entry().text()));
    }
    let limits: Vec<String> = bounds.iter().map(|bound| describe_bound(sized, bound)).collect();
    Some(Fix { title: format!("Add a refinement that limits {}", limits.join("; ")), edits })
}

/// The `let`s that open `main`'s body, which run on every input.
fn opening_lets(sized: &SizedProgram) -> impl Iterator<Item = ast::Let> {
    let lambda = sized.inputs().parameter.as_ref().and_then(|it| ast::Lambda::cast(it.syntax().parent()?));
    let as_let = |expr: Option<Expr>| ast::Let::cast(expr?.without_parens()?.syntax().clone());
    std::iter::successors(as_let(lambda.and_then(|it| it.body())), move |block| as_let(block.body()))
}

/// The nearest name above the bound's part that has no refinement yet.
fn name_to_refine(sized: &SizedProgram, bound: &InputBound) -> Option<(ast::Definition, usize)> {
    let bindings = opening_lets(sized).flat_map(|block| block.bindings());
    let definitions = bindings.filter_map(|binding| ast::Definition::cast(binding.syntax().clone()));
    let candidates = definitions.filter(|it| it.refinement().is_none()).filter_map(|definition| {
        let path = sized.inputs().path_of(&definition.value()?)?;
        bound.part.starts_with(&path).then_some((definition, path.len()))
    });
    candidates.max_by_key(|&(_, depth)| depth)
}

/// Renames `main`'s parameter, and binds its old name to the refined input. A `main` without such
/// a parameter is renamed itself, and a new one is added to `definitions`.
fn refine_input(
    sized: &SizedProgram,
    main: &ast::Definition,
    validator: &str,
    definitions: &mut String,
) -> Vec<Edit> {
    let rename = |name: &ast::Name, text| Edit { range: name.range(), text };
    let parameter = sized.inputs().parameter.as_ref();
    let lambda = parameter.and_then(|it| ast::Lambda::cast(it.syntax().parent()?));
    let (Some(Pattern::Name(input)), Some(body)) = (parameter, lambda.and_then(|it| it.body())) else {
        let inner = compound_name(sized.modules, "unchecked", "main");
        *definitions += &format!("main = \\raw -> let input : {validator} = raw in {inner} input\n\n");
        return vec![rename(&main.name(), inner)];
    };
    let raw = compound_name(sized.modules, "raw", input.text());
    let binding = format!("{} : {validator} = {raw}", input.text());
    let first = ast::Let::cast(body.syntax().clone()).and_then(|block| {
        let hides_input = block.bindings().flat_map(|it| it.names()).any(|name| name.text() == input.text());
        block.bindings().next().filter(|_| !hides_input)
    });
    let start = first.as_ref().map_or(body.range(), AstNode::range).start();
    // The longer name moves whatever follows it on its line.
    let entry = sized.modules.entry();
    let is_moved = entry.position(start).line == entry.position(input.range().start()).line;
    let shift = if is_moved { raw.chars().count() - input.text().chars().count() } else { 0 };
    let indent = " ".repeat(entry.position(start).column as usize - 1 + shift);
    let text =
        if first.is_some() { format!("{binding}\n{indent}") } else { format!("let {binding}\n{indent}in ") };
    vec![rename(input, raw), Edit::insert(start, text)]
}

fn validator_source(name: &str, subject: &str, depth: usize, bounds: &[&InputBound]) -> String {
    let clause = |bound: &&InputBound| {
        (bound.excess("value", depth), format!("(1, \"{subject} is {}\")", bound.complaint()))
    };
    let clauses: Vec<_> = bounds.iter().map(clause).collect();
    match &clauses[..] {
        [(test, rejection)] if !test.contains('\\') => {
            format!("{name} = \\value -> if {test} then {rejection} else 0\n\n")
        }
        _ => {
            let lines =
                clauses.iter().map(|(test, rejection)| format!("if {test}\n  then {rejection}\n  else "));
            format!("{name} = \\value ->\n  {}0\n\n", lines.collect::<String>())
        }
    }
}

/// A fresh name in camel case.
pub(super) fn compound_name(modules: &Modules, prefix: &str, name: &str) -> String {
    let mut letters = name.chars();
    let capital: String = letters.next().into_iter().flat_map(char::to_uppercase).collect();
    fresh_name(modules, &format!("{prefix}{capital}{}", letters.as_str()))
}
