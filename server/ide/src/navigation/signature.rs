//! The parameters of the call that the cursor is in.

use telomare_base::{ModuleId, TextSize};
use telomare_lower::Modules;
use telomare_syntax::ast::{AstNode, Binding, Expr};
use telomare_syntax::{SyntaxKind, SyntaxNode};

use super::names::Meaning;
use super::resolver::Resolver;
use super::{skip_trivia_back, token_before};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CallHelp {
    /// It has at least one parameter.
    pub function: Meaning,
    /// The parameter at the cursor, unless the call already has them all.
    pub active: Option<usize>,
}

/// The innermost call around the cursor whose function's parameters are known.
pub fn signature_help(modules: &Modules, offset: TextSize) -> Option<CallHelp> {
    let entry = modules.entry();
    let previous = skip_trivia_back(token_before(entry.parse(), offset)?)?;
    let column = |offset| entry.position(offset).column;
    let mut resolver = Resolver::new(modules);

    let mut within_definition =
        previous.parent_ancestors().take_while(|node| Binding::cast(node.clone()).is_none());
    within_definition.find_map(|node| {
        let (function, arguments) = as_call(node.clone())?;
        let is_past = offset > node.text_range().end();
        if offset <= function.range().end() || is_past && column(offset) <= column(function.range().start()) {
            return None;
        }
        let Expr::Variable(name) = function.without_parens()? else { return None };
        let (_, target) = resolver.target_at(ModuleId::ENTRY, name.range().start())?;
        let function = Some(resolver.meaning(target)).filter(|meaning| !meaning.parameters.is_empty())?;
        // An argument whose bracket is still open takes in the space after it.
        let given = arguments.iter().filter(|it| it.range().end() < offset && !is_open(it.syntax())).count();
        Some(CallHelp { active: Some(given).filter(|&given| given < function.parameters.len()), function })
    })
}

/// A function and its arguments. A name alone is a call that has none yet.
fn as_call(node: SyntaxNode) -> Option<(Expr, Vec<Expr>)> {
    let is_operand = node.parent().is_some_and(|parent| parent.kind() == SyntaxKind::Application);
    match Expr::cast(node)? {
        Expr::Application(call) => Some((call.function(), call.arguments().collect())),
        name @ Expr::Variable(_) if !is_operand => Some((name, Vec::new())),
        _ => None,
    }
}

fn is_open(argument: &SyntaxNode) -> bool {
    use SyntaxKind::*;
    let last = argument.last_child_or_token().map(|last| last.kind());
    matches!(argument.kind(), Paren | Pair | List | Recursion)
        && !matches!(last, Some(CloseParen | CloseBracket | CloseBrace))
}
