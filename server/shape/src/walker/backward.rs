//! Narrowing: shrinks a frame to the values for which a term can give what is wanted.
//!
//! It drops only values that cannot give it. Each function says whether any value is left.

use telomare_base::with_stack;

use super::forward::{is_open, taken};
use super::{Frame, FrameOwner, Walker};
use crate::code::{App, Expr, ExprId, Let, NEXT, STEP, Variable};
use crate::shapes::{Callee, Shape};

impl Walker<'_> {
    pub(super) fn narrow(&mut self, id: ExprId, frame: &mut Frame, wanted: Shape) -> bool {
        if wanted == Shape::EMPTY || wanted == Shape::TOP {
            return wanted == Shape::TOP;
        }
        let code = self.code;
        with_stack(|| match code[id] {
            Expr::Variable { variable, .. } => self.narrow_variable(variable, frame, wanted),
            Expr::Literal(literal) => {
                let literal = self.literal(literal);
                self.shapes.meet(literal, wanted) != Shape::EMPTY
            }
            Expr::Pair { left, right, .. } => {
                let (wanted_left, wanted_right) = self.shapes.halves(wanted);
                self.narrow(left, frame, wanted_left) && self.narrow(right, frame, wanted_right)
            }
            Expr::Part(step, pair) => {
                let wanted = self.shapes.with_part(step, wanted);
                self.narrow(pair, frame, wanted)
            }
            Expr::Lambda(lambda) => {
                self.shapes.wanted_slots(Callee::Lambda(lambda), wanted).is_some_and(|slots| {
                    code[lambda]
                        .captures
                        .iter()
                        .zip(slots)
                        .all(|(&it, slot)| self.narrow_variable(it, frame, slot))
                })
            }
            Expr::Triple(parts) => self.shapes.wanted_slots(Callee::Triple, wanted).is_some_and(|slots| {
                parts.into_iter().zip(slots).all(|(part, slot)| self.narrow(part, frame, slot))
            }),
            Expr::Numeral(rounds) => self.shapes.wanted_slots(Callee::Numeral(rounds), wanted).is_some(),
            Expr::Site(_) => true,
            Expr::App(app) => self.narrow_application(app, frame, wanted),
            Expr::Let(binding) => self.narrow_binding(binding, frame, wanted),
            Expr::If { condition, then, otherwise, .. } => {
                self.narrow_conditional(condition, [then, otherwise], frame, wanted)
            }
            Expr::Check(check) => self.narrow_check(check, frame, wanted),
            Expr::Define(_, value) => self.narrow(value, frame, wanted),
        })
    }

    fn narrow_variable(&mut self, variable: Variable, frame: &mut Frame, wanted: Shape) -> bool {
        let narrowed = self.shapes.meet(self.read(variable, frame), wanted);
        let Some(place) = frame.place(variable) else { return narrowed != Shape::EMPTY };
        let has_changed = std::mem::replace(&mut frame.slots[place], narrowed) != narrowed;
        narrowed != Shape::EMPTY && (!has_changed || self.narrow_aliases(place, frame))
    }

    /// What is wanted of the next level's parts is wanted of the same values in this frame. That is
    /// how a search that succeeds at some level narrows its key.
    fn narrow_aliases(&mut self, place: usize, frame: &mut Frame) -> bool {
        let code = self.code;
        let next = frame.slots[place];
        let mut narrow = |own: usize, path: &[usize]| {
            let slot = |shape, &slot: &usize| {
                Some(self.shapes.closures[self.shapes.only_closure(shape)?].slots[slot])
            };
            let wanted = path.iter().try_fold(next, slot).unwrap_or(Shape::TOP);
            frame.slots[own] = self.shapes.meet(frame.slots[own], wanted);
            frame.slots[own] != Shape::EMPTY
        };
        match frame.owner {
            FrameOwner::Lambda(lambda) => {
                let mut aliases = code[lambda].aliases.iter().filter(|alias| alias.recur == place);
                aliases.all(|alias| narrow(alias.own, &[STEP, alias.in_step]))
            }
            FrameOwner::Level if place == NEXT => (0..NEXT).all(|part| narrow(part, &[part])),
            _ => true,
        }
    }

    /// Narrows a term that gives `known`, unless all of that is wanted.
    fn narrow_from(&mut self, id: ExprId, known: Shape, frame: &mut Frame, wanted: Shape) -> bool {
        let wanted = self.shapes.meet(known, wanted);
        wanted != Shape::EMPTY && (wanted == known || self.narrow(id, frame, wanted))
    }

    fn narrow_application(&mut self, app: App, frame: &mut Frame, wanted: Shape) -> bool {
        let App { function, argument, .. } = app;
        if let Some(step) = app.projection {
            let (operand, wanted) =
                (self.evaluate(argument, frame).shape, self.shapes.with_part(step, wanted));
            return self.narrow_from(argument, operand, frame, wanted);
        }
        let (operand, operator) = (self.argument(app, frame).shape, self.evaluate(function, frame).shape);
        let narrow_with = |walker: &mut Self, frame: &mut Frame, (closure, value)| {
            walker.narrow_from(argument, operand, frame, value)
                && walker.narrow_from(function, operator, frame, closure)
        };
        let narrowed = self.narrow_call(operator, operand, wanted);
        let says_nothing = |walker: &mut Self| {
            walker.shapes.meet(operator, narrowed.0) == operator
                && walker.shapes.meet(operand, narrowed.1) == operand
        };
        if !(self.memo.is_validating && is_open(self.shapes.top(operand)) && says_nothing(self)) {
            return narrow_with(self, frame, narrowed);
        }
        // That `or a b` holds says nothing of either operand, but it does once `b` is known.
        let mut joined = None;
        for case in [Shape::ZERO, Shape::TRUE, Shape::ABORTED] {
            let (mut frame, case) = (frame.clone(), self.shapes.meet(operand, case));
            let narrowed = self.narrow_call(operator, case, wanted);
            if narrow_with(self, &mut frame, narrowed) {
                self.join_frame(&mut joined, frame);
            }
        }
        take_frame(joined, frame)
    }

    fn narrow_binding(&mut self, binding: Let, frame: &mut Frame, wanted: Shape) -> bool {
        let mut joined = None;
        self.for_each_binding(binding, frame, &mut |walker, value, frame| {
            let mut frame = frame.clone();
            if walker.narrow(binding.body, &mut frame, wanted) {
                let bound = frame.slots.pop().expect("the value is bound");
                // A value that is unchanged may be only one case of what the term gives.
                let is_whole = bound == value.shape && !binding.is_read_twice;
                if is_whole || walker.narrow(binding.value, &mut frame, bound) {
                    walker.join_frame(&mut joined, frame);
                }
            }
        });
        take_frame(joined, frame)
    }

    fn narrow_conditional(
        &mut self,
        condition: ExprId,
        arms: [ExprId; 2],
        frame: &mut Frame,
        wanted: Shape,
    ) -> bool {
        let tested = self.evaluate(condition, frame).shape;
        let layer = self.shapes.top(tested);
        let mut joined = None;
        for (arm, way) in taken(layer, arms) {
            let mut frame = frame.clone();
            let is_literal = matches!(self.code[arm], Expr::Literal(_));
            // A literal is cheap to rule out, and needs no narrowed frame.
            if (!is_literal || self.narrow(arm, &mut frame, wanted))
                && (!is_open(layer) || self.narrow(condition, &mut frame, way))
                && (is_literal || self.narrow(arm, &mut frame, wanted))
            {
                self.join_frame(&mut joined, frame);
            }
        }
        if layer.has_abort() && self.shapes.top(wanted).has_abort() {
            let mut frame = frame.clone();
            if self.narrow_from(condition, tested, &mut frame, Shape::ABORTED) {
                self.join_frame(&mut joined, frame);
            }
        }
        take_frame(joined, frame)
    }

    pub(super) fn join_frame(&mut self, joined: &mut Option<Frame>, frame: Frame) {
        match joined {
            None => *joined = Some(frame),
            Some(joined) => {
                joined.slots.iter_mut().zip(frame.slots).for_each(|(a, b)| *a = self.shapes.join(*a, b));
            }
        }
    }
}

fn take_frame(joined: Option<Frame>, frame: &mut Frame) -> bool {
    joined.map(|joined| frame.slots = joined.slots).is_some()
}
