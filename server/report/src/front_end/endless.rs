//! Warns of a recursion that passes its arguments on unchanged.

use telomare_base::{Code, Diagnostic, TextRange};
use telomare_syntax::ast::{self, AstNode, Expr, Pattern};
use telomare_syntax::scopes::Scopes;
use telomare_syntax::{SyntaxKind, SyntaxNode};

use super::{FrontEnd, own};

pub(super) fn endless_recursion(front: &mut FrontEnd, triple: &ast::Recursion) {
    let Some(call) = unchanged_call(front.modules.entry().parse().scopes(), triple).map(own) else { return };
    let subject = front.quote(call, "This call");
    let message = format!(
        "{subject} passes on unchanged what the test looks at, so the recursion never ends \
         once it starts. Pass a smaller part of it."
    );
    front.report(Diagnostic::warning(Code::EndlessRecursion, front.modules.first_line(call), message));
}

/// A call in the step `\recur x … -> body` that gives `recur` the same arguments. The test sees only
/// the first, so that one is enough unless a branch could end the recursion.
fn unchanged_call(scopes: &Scopes, triple: &ast::Recursion) -> Option<TextRange> {
    let (mut patterns, mut body) = (Vec::new(), triple.step()?.without_parens()?);
    while let Expr::Lambda(lambda) = &body {
        patterns.extend(lambda.patterns());
        body = lambda.body()?.without_parens()?;
    }
    let [recur, parameters @ ..] = &patterns[..] else { return None };
    let is_name = |pattern: &Pattern| matches!(pattern, Pattern::Name(_));
    let is_branch = |node: SyntaxNode| matches!(node.kind(), SyntaxKind::If | SyntaxKind::Case);
    let has_branch = !patterns.iter().all(is_name) || body.syntax().descendants().any(is_branch);
    let stands_for = |expr: &Expr, pattern: &Pattern| {
        let Some(Expr::Variable(variable)) = expr.clone().without_parens() else { return false };
        let binder = scopes.use_at(variable.range().start()).and_then(|it| it.local);
        binder.is_some_and(|id| scopes.binder(id).range == pattern.range())
    };
    let unchanged = |call: ast::Application| {
        let (function, arguments) = spine(&call);
        if !stands_for(&function, recur) {
            return None;
        }
        let same = arguments.iter().zip(parameters).take_while(|(given, own)| stands_for(given, own)).count();
        let enough = if has_branch || same == parameters.len() { parameters.len() } else { 1 };
        let last = arguments[..same].get(enough.checked_sub(1)?)?;
        Some(TextRange::new(call.range().start(), last.range().end()))
    };
    body.syntax().descendants().filter_map(ast::Application::cast).filter_map(unchanged).last()
}

/// The function and all the arguments of a call, however it is bracketed.
fn spine(call: &ast::Application) -> (Expr, Vec<Expr>) {
    let (mut function, mut arguments) = (call.function(), Vec::from_iter(call.arguments()));
    while let Some(Expr::Application(inner)) = function.clone().without_parens() {
        arguments.splice(..0, inner.arguments());
        function = inner.function();
    }
    (function, arguments)
}
