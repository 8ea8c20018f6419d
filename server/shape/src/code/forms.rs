//! Recognises the lambdas that the walk has a short cut for, by their bodies.

use telomare_base::with_stack;
use telomare_term::Step;

use super::{App, Code, Expr, ExprId, Form, Let, Variable};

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

    /// Adds, by place in a lambda's frame, the most reads on one way through the term. Conditions count
    /// only `with_tests`.
    pub(super) fn count_uses(&self, id: ExprId, lets: u32, with_tests: bool, uses: &mut [u32]) {
        let Some(parameter) = uses.len().checked_sub(1) else { return };
        let read = |variable, uses: &mut [u32]| match variable {
            Variable::Captured(slot) => uses[slot as usize] += 1,
            Variable::Local(distance) if distance == lets => uses[parameter] += 1,
            _ => {}
        };
        with_stack(|| match self[id] {
            Expr::Variable { variable, .. } => read(variable, uses),
            Expr::Lambda(lambda) => self[lambda].captures.iter().for_each(|&it| read(it, uses)),
            Expr::Pair { left: first, right: second, .. }
            | Expr::App(App { function: first, argument: second, .. }) => {
                [first, second].into_iter().for_each(|part| self.count_uses(part, lets, with_tests, uses));
            }
            Expr::Part(_, inner) | Expr::Define(_, inner) => self.count_uses(inner, lets, with_tests, uses),
            Expr::Let(Let { value, body, .. }) => {
                self.count_uses(value, lets, with_tests, uses);
                self.count_uses(body, lets + 1, with_tests, uses);
            }
            Expr::If { condition, then, otherwise, .. } => {
                if with_tests {
                    self.count_uses(condition, lets, with_tests, uses);
                }
                let mut other = uses.to_vec();
                self.count_uses(then, lets, with_tests, uses);
                self.count_uses(otherwise, lets, with_tests, &mut other);
                uses.iter_mut().zip(other).for_each(|(most, other)| *most = other.max(*most));
            }
            _ => {}
        })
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
