//! Refinements. A validator is run backward to find what it accepts, so no idiom needs to be known.

use std::num::Saturating;

use telomare_base::with_stack;
use telomare_term::core::NodeId;
use telomare_term::costs::{APPLICATION_CELLS, APPLICATION_STEPS, CHECK_STEPS};

use super::{Frame, Inputs, Walker};
use crate::code::{App, Check, Expr, ExprId};
use crate::cost::{Cost, Kept, Outcome, Work, count};
use crate::fuel::Stop;
use crate::shapes::{Callee, Closure, Shape};

pub(super) struct Checked {
    pub passed: Outcome,
    /// It also covers a validator that gives an aborted value.
    pub failed: Outcome,
    validator: Shape,
    value: Shape,
}

impl Walker<'_> {
    pub(super) fn check(&mut self, check: Check, frame: &mut Frame) -> Checked {
        let (validator, value) = (self.evaluate(check.validator, frame), self.evaluate(check.value, frame));
        let verdict = self.call(validator.shape, value.shape);
        let layer = self.shapes.top(verdict.shape);
        if self.shapes.has_closure(verdict.shape) {
            self.shapes.fuel.stop(Stop::ProjectsClosure);
        }

        // The machine holds a cell of code, and pairs it with the pair of the operands. It holds the
        // latter to the end, and a cell for abort while the validator runs.
        let operands = validator.cost.and(value.cost);
        let held = operands.kept.all + count(1);
        let judging =
            count(APPLICATION_CELLS).max(verdict.cost.peak + count(1)).max(verdict.cost.kept.all + count(1));
        let cost = Cost {
            work: operands.work + verdict.cost.work + Work::steps(CHECK_STEPS + APPLICATION_STEPS),
            peak: (operands.peak + count(1)).max(held + count(1) + judging),
            kept: value.cost.kept,
        };
        let (passed, failed) = (Outcome::NEVER, Outcome::NEVER);
        let mut checked = Checked { passed, failed, validator: validator.shape, value: value.shape };
        if layer.has_zero() {
            let accepted = self.judged(validator.shape, value.shape, Shape::ZERO);
            checked.passed = Outcome::new(accepted, cost, &self.shapes);
        }
        if layer.has_abort() {
            let (shape, kept) =
                (self.shapes.aborted(layer.abort), operands.kept.data + verdict.cost.kept.data);
            let cost = Cost { kept: Kept::data(kept), ..cost };
            checked.failed = Outcome::new(shape, cost, &self.shapes);
        }
        if layer.has_pair() {
            self.memo.note_failure(check.may_concern_state);
        }
        if layer.has_pair() && self.inputs == Inputs::Any {
            // An aborted value is one cell and a copy of its message.
            let (copies, message) = self.shapes.size_by_input(verdict.shape);
            let (copies, cells) =
                (Saturating(u16::try_from(copies.0).unwrap_or(u16::MAX)), message + count(1));
            let abort = self.shapes.aborts.of(cells, None);
            let work = cost.work + Work { input_copies: copies, ..Work::default() };
            let cost = Cost { work, peak: cost.peak.max(held + cells + count(1)), kept: Kept::data(cells) };
            let failed = Outcome::new(self.shapes.aborted(abort), cost, &self.shapes);
            checked.failed = checked.failed.or(failed, &mut self.shapes);
        }
        checked
    }

    /// The values that pass each check that `main` makes before it calls anything else.
    pub fn leading_checks(&mut self) -> Vec<(NodeId, Shape)> {
        let (main, mut found) = (self.main(Inputs::Any).shape, Vec::new());
        if let Some(Closure { callee: Callee::Lambda(lambda), slots, .. }) =
            self.shapes.only_closure(main).map(|main| self.shapes.closures[main].clone())
        {
            self.add_leading_checks(self.code[lambda].body, Frame::new(&slots, &[Shape::ANY]), &mut found);
        }
        found
    }

    fn add_leading_checks(&mut self, mut id: ExprId, mut frame: Frame, found: &mut Vec<(NodeId, Shape)>) {
        while let Expr::Let(binding) = self.code[id] {
            let value = match self.code[binding.value] {
                Expr::Check(check) => {
                    let Checked { passed, failed, .. } = self.check(check, &mut frame);
                    found.push((check.node, passed.shape));
                    self.shapes.join(passed.shape, failed.shape)
                }
                Expr::Lambda(_)
                | Expr::Variable { .. }
                | Expr::Literal(_)
                | Expr::App(App { projection: Some(_), .. }) => {
                    self.evaluate(binding.value, &mut frame).shape
                }
                _ => return,
            };
            frame.slots.push(value);
            id = binding.body;
        }
        if let Expr::If { then, otherwise, .. } = self.code[id] {
            for arm in [then, otherwise] {
                with_stack(|| self.add_leading_checks(arm, frame.clone(), found));
            }
        }
    }

    /// The values on which a validator may give this verdict.
    fn judged(&mut self, validator: Shape, value: Shape, verdict: Shape) -> Shape {
        let outer = std::mem::replace(&mut self.memo.is_validating, true);
        let (_, judged) = self.narrow_call(validator, value, verdict);
        self.memo.is_validating = outer;
        self.shapes.meet(value, judged)
    }

    /// Narrows a frame to the values for which a check passes, or to those for which it does not.
    pub(super) fn narrow_checked(
        &mut self,
        check: Check,
        checked: &Checked,
        fails: bool,
        frame: &mut Frame,
    ) -> bool {
        let wanted = if fails {
            self.judged(checked.validator, checked.value, Shape::NOT_ZERO)
        } else {
            checked.passed.shape
        };
        wanted == checked.value || self.narrow(check.value, frame, wanted)
    }

    pub(super) fn narrow_check(&mut self, check: Check, frame: &mut Frame, wanted: Shape) -> bool {
        let checked = self.check(check, frame);
        if self.shapes.meet(checked.failed.shape, wanted) != Shape::EMPTY {
            return true;
        }
        let wanted = self.shapes.meet(checked.passed.shape, wanted);
        self.narrow(check.value, frame, wanted)
    }
}
