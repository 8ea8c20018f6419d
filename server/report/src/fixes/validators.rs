//! Rewrites of a validator that keep what its author meant.

use telomare_base::{Diagnostic, Edit, Fix, ModuleId, Span, TextRange};
use telomare_sizing::{Cause, Conclusion, Crash};
use telomare_syntax::ast::{self, AstNode, Expr};

use super::insert::compound_name;
use crate::sizing::assess::Flaw;
use crate::sizing::calls::{call_chain, last_own};
use crate::sizing::{SizedProgram, bare_name, descendants, named_call};

/// What a validator's nonzero result was meant to say.
#[derive(Clone, Copy)]
enum Nonzero {
    Accepts,
    Rejects,
}

/// Candidates, which are yet to be tried.
pub(super) fn validator_fixes(sized: &SizedProgram, diagnostic: &Diagnostic) -> Vec<Fix> {
    let place = diagnostic.span;
    let assessment = sized.assessments().iter().find(|it| sized.modules.first_line(it.span) == place);
    let meanings: &[Nonzero] = match (assessment.and_then(|it| it.flaw), sized.sizing.conclusion) {
        (Some(Flaw::InsideOut), _) => &[Nonzero::Accepts],
        (Some(Flaw::RejectsWithOne), _) => &[Nonzero::Rejects],
        (_, Conclusion::Crash(Crash { cause: Cause::ValidatorReturnsInput, .. })) => &[Nonzero::Rejects],
        (_, Conclusion::Misread { .. }) => &[Nonzero::Accepts, Nonzero::Rejects],
        (_, Conclusion::Crash(Crash { check: Some(_), calls, .. })) => {
            return Vec::from_iter(
                last_own(&call_chain(sized, calls)).and_then(|call| rewrite_calls(sized, call.span)),
            );
        }
        _ => &[],
    };
    meanings.iter().filter_map(|&meaning| wrap(sized, place, meaning)).collect()
}

/// Turns the result of the refinement's function into a proper verdict.
fn wrap(sized: &SizedProgram, refinement: Span, meaning: Nonzero) -> Option<Fix> {
    let definition = sized
        .around::<ast::Definition>(refinement)
        .next()
        .filter(|_| refinement.module == ModuleId::ENTRY)?;
    let function = definition.refinement()?.check()?;
    let name = definition.name();
    let (value, rejection) =
        (compound_name(sized.modules, "raw", name.text()), format!("(1, \"invalid {}\")", name.text()));
    let (title, arms) = match meaning {
        Nonzero::Accepts => {
            ("Accept where the test holds, and reject elsewhere", format!("0 else {rejection}"))
        }
        Nonzero::Rejects => {
            ("Reject with a message where the result is not 0", format!("{rejection} else 0"))
        }
    };
    let (open, close) =
        if matches!(function, Expr::Variable(_) | Expr::Paren(_)) { ("", "") } else { ("(", ")") };
    let before = format!("(\\{value} -> if {open}");
    let after = format!("{close} {value} then {arms})");
    let edits = [(function.range().start(), before), (function.range().end(), after)];
    let edits = edits.map(|(offset, text)| Edit { range: TextRange::empty(offset), text });
    Some(Fix { title: title.to_owned(), edits: edits.into() })
}

/// Rewrites each call that a validator cannot make, in the refinement or definition around one.
fn rewrite_calls(sized: &SizedProgram, call: Span) -> Option<Fix> {
    let refinement = sized.around::<ast::Refinement>(call).next().map(|it| it.syntax().clone());
    let scope =
        refinement.or_else(|| Some(sized.around::<ast::Definition>(call).next()?.syntax().clone()))?;
    let mut edits: Vec<Edit> = Vec::new();
    for call in descendants::<ast::Application>(&scope) {
        let is_inside_edit = edits.last().is_some_and(|edit| edit.range.contains_range(call.range()));
        if !is_inside_edit && let Some(text) = without_recursion(sized, &call) {
            let brackets =
                call.syntax().parent().and_then(ast::Paren::cast).filter(|_| text.starts_with('('));
            edits.push(Edit { range: brackets.map_or(call.range(), |it| it.range()), text });
        }
    }
    let title = "Rewrite the validator so that sizing can read it".to_owned();
    (!edits.is_empty()).then_some(Fix { title, edits })
}

fn without_recursion(sized: &SizedProgram, call: &ast::Application) -> Option<String> {
    let (function, arguments) = named_call(&Expr::Application(call.clone()))?;
    let literal = |expr: &Expr| ast::Number::cast(expr.syntax().clone())?.value();
    // Nonzero where a number, or the length that it stands for, is above a limit.
    let above = |number: &Expr, limit: u64| match named_call(number) {
        Some((name, list)) if bare_name(&name) == "listLength" && list.len() == 1 => {
            format!("${limit} right {}", sized.text(&list[0]))
        }
        _ => format!("${limit} left {}", sized.text(number)),
    };
    let at_most = |number, limit| format!("(if {} then 0 else 1)", above(number, limit));
    let equals = |number, value: u64| match value.checked_sub(1) {
        Some(less) => format!("(if {} then {} else 0)", above(number, less), at_most(number, value)),
        None => at_most(number, 0),
    };
    match (bare_name(&function), &arguments[..]) {
        ("abort", [message]) => Some(format!("(1, {})", sized.text(message))),
        ("d2c", [count, step, start]) => {
            Some(format!("${} {} {}", literal(count)?, sized.text(step), sized.text(start)))
        }
        ("dEqual", [a, b]) => literal(b).map(|b| equals(a, b)).or_else(|| Some(equals(b, literal(a)?))),
        ("dMinus", [a, b]) if is_condition(call) => {
            literal(b).map(|b| above(a, b)).or_else(|| Some(at_most(b, literal(a)?.checked_sub(1)?)))
        }
        _ => None,
    }
}

/// Whether all that counts of a call's result is whether it is zero.
fn is_condition(call: &ast::Application) -> bool {
    let user =
        call.syntax().ancestors().skip(1).filter_map(Expr::cast).find(|it| !matches!(it, Expr::Paren(_)));
    match user {
        Some(Expr::If(branch)) => {
            branch.condition().is_some_and(|it| it.range().contains_range(call.range()))
        }
        Some(user) => named_call(&user)
            .is_some_and(|(name, _)| ["not", "and", "or", "assert"].contains(&bare_name(&name))),
        None => false,
    }
}
