//! What the spelling of a definition tells about its parameters.

use telomare_base::TextRange;

use super::{BinderKind, Ending, PartialCall};
use crate::ast::{AstNode, Binding, Expr};
use crate::is_type_name;

pub(super) struct Spelling {
    pub kind: BinderKind,
    pub parameters: Vec<TextRange>,
    pub endings: Vec<Ending>,
}

/// The spelling of each name of the binding, in order.
pub(super) fn of_names(binding: &Binding) -> Vec<Spelling> {
    let value = binding.value().and_then(Expr::without_parens);
    if matches!(binding, Binding::Definition(_)) {
        return vec![of_value(Vec::new(), value)];
    }
    let is_type = matches!(value, Some(Expr::Lambda(_)))
        && binding.names().next().is_some_and(|name| is_type_name(name.text()));
    let mut shared = Vec::new();
    let mut slots = match core(&mut shared, value) {
        Some(Expr::List(list)) => list.items().collect(),
        _ => Vec::new(),
    }
    .into_iter();
    // A type's lambda takes its hash, which no caller passes.
    if is_type || slots.len() == 0 {
        shared.clear();
    }
    let spelling = |index| match index {
        0 if is_type => Spelling { kind: BinderKind::Type, parameters: Vec::new(), endings: Vec::new() },
        _ => of_value(shared.clone(), slots.next()),
    };
    (0..binding.names().count()).map(spelling).collect()
}

fn of_value(mut parameters: Vec<TextRange>, value: Option<Expr>) -> Spelling {
    let mut arms = vec![(Vec::new(), core(&mut parameters, value))];
    let mut endings = Vec::new();
    while let Some((mut further, value)) = arms.pop() {
        match core(&mut further, value) {
            Some(Expr::If(choice)) => {
                arms.extend([(further.clone(), choice.else_branch()), (further, choice.then_branch())]);
            }
            other => endings.push(ending(further, other)),
        }
    }
    Spelling { kind: BinderKind::Definition, parameters, endings }
}

fn ending(mut parameters: Vec<TextRange>, value: Option<Expr>) -> Ending {
    let call = |function: Expr, arguments| {
        matches!(function, Expr::Variable(_))
            .then(|| PartialCall { function: function.range().start(), arguments })
    };
    let call = match value {
        Some(Expr::Recursion(recursion)) => {
            // The step takes the recursion itself first, and then whatever a caller passes.
            let (mut step, mut test) = (Vec::new(), Vec::new());
            core(&mut step, recursion.step());
            core(&mut test, recursion.test());
            parameters.extend(step.get(1..).filter(|rest| !rest.is_empty()).unwrap_or(&test));
            None
        }
        Some(Expr::Application(application)) => call(application.function(), application.arguments().count()),
        other => other.and_then(|other| call(other, 0)),
    };
    Ending { parameters, call }
}

/// The expression under any lambdas, `let`s and parentheses. The lambdas' patterns go into `parameters`.
fn core(parameters: &mut Vec<TextRange>, mut value: Option<Expr>) -> Option<Expr> {
    loop {
        value = match value? {
            Expr::Paren(paren) => paren.inner(),
            Expr::Let(block) => block.body(),
            Expr::Lambda(lambda) => {
                parameters.extend(lambda.patterns().map(|pattern| pattern.range()));
                lambda.body()
            }
            other => return Some(other),
        };
    }
}
