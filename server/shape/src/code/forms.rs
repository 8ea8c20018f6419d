//! Recognises the lambdas that the walk has a short cut for, by their bodies.

use telomare_term::Step;

use super::{App, Code, Expr, ExprId, Form, Variable};

impl Code {
    /// Whether it only builds and takes apart pairs, no deeper than this.
    pub(super) fn is_simple(&self, id: ExprId, depth: u32) -> bool {
        match self[id] {
            Expr::Variable { .. } | Expr::Literal(_) => true,
            Expr::Part(_, pair) => depth > 0 && self.is_simple(pair, depth - 1),
            Expr::Pair { left, right, .. } => {
                depth > 0 && [left, right].iter().all(|&it| self.is_simple(it, depth - 1))
            }
            _ => false,
        }
    }

    pub(super) fn form(&self, body: ExprId) -> Form {
        let code = self;
        let variable = |id: ExprId| match code[id] {
            Expr::Variable { variable, .. } => Some(variable),
            _ => None,
        };
        let is_parameter = |id| variable(id) == Some(Variable::Local(0));
        let is_less_one = |id: ExprId| matches!(code[id], Expr::Part(Step::Left, n) if is_parameter(n));
        match code[body] {
            _ if is_parameter(body) => Form::Identity,
            Expr::Part(step, pair) if is_parameter(pair) => Form::Part(step),
            Expr::Variable { variable, .. } => Form::Constant(variable),
            Expr::Pair { left, counted: false, .. } if is_parameter(left) => Form::Successor,
            Expr::Lambda(inner) => {
                let outside = |id| match variable(id)? {
                    Variable::Captured(slot) => Some(code[inner].captures[slot as usize]),
                    Variable::Global(index) => Some(Variable::Global(index)),
                    Variable::Local(_) => None,
                };
                if let Expr::App(App { function: operator, argument: rest, .. }) = code[code[inner].body]
                    && let Expr::App(App { function: recur, argument, .. }) = code[rest]
                    && outside(recur) == Some(Variable::Local(0))
                    && is_less_one(argument)
                    && let Some(operator @ (Variable::Captured(_) | Variable::Global(_))) = outside(operator)
                {
                    return Form::CountDown(operator);
                }
                Form::Other
            }
            _ => Form::Other,
        }
    }
}
