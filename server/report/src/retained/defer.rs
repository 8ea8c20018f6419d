//! The edit that makes a top-level value a function, so that it is built only where it is used.

use telomare_base::{Edit, TextSize};
use telomare_lower::Module;
use telomare_syntax::ast::{self, AstNode};
use telomare_syntax::{SyntaxKind, reindent};

/// Takes the start of the value's name. Gives nothing if the edit could change what the program means.
pub(super) fn into_function(module: &Module, name: TextSize) -> Option<Vec<Edit>> {
    let (parse, text) = (module.parse(), module.text());
    let definition = parse
        .syntax()
        .token_at_offset(name)
        .right_biased()?
        .parent_ancestors()
        .find_map(ast::Definition::cast)?;
    // Sizing learns from a refinement even where its value goes unused.
    if definition.syntax().descendants().any(|node| node.kind() == SyntaxKind::Refinement) {
        return None;
    }
    // A `_` would run a whole `case` at each call.
    let mut parameter = "unused".to_owned();
    while text[definition.range()].contains(&parameter) {
        parameter.push('_');
    }
    let mut edits = vec![Edit::insert(definition.value()?.range().start(), format!("\\{parameter} -> "))];
    for used in
        parse.scopes().uses.iter().filter(|it| it.local.is_none() && *it.name == *definition.name().text())
    {
        let variable = parse.syntax().covering_element(used.range).parent()?;
        let is_operand = variable.parent().is_some_and(|parent| parent.kind() == SyntaxKind::Application);
        if is_operand {
            edits.push(Edit::insert(used.range.start(), "("));
        }
        edits.push(Edit::insert(used.range.end(), if is_operand { " 0)" } else { " 0" }));
    }
    Some(reindent(parse, text, edits))
}
