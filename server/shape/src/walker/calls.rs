//! Applies closures, forward and backward. A call's cost is that of the body alone.

use super::{Frame, FrameOwner, Inputs, Walker};
use crate::code::{Binder, Expr, Form, LambdaId};
use crate::cost::{Cost, Outcome, count};
use crate::fuel::Stop;
use crate::shapes::{Callee, Closure, ClosureId, Functions, Layer, Level, Marks, Members, Shape, Slots};

/// The values of a closure's slots, and of its argument, that can give what is wanted.
pub(super) type Narrowed = Option<(Slots, Shape)>;

impl Walker<'_> {
    #[inline]
    pub(super) fn call(&mut self, function: Shape, argument: Shape) -> Outcome {
        if argument == Shape::EMPTY {
            return Outcome::NEVER;
        }
        if let Some(closure) = self.shapes.only_closure(function) {
            return self.call_closure(closure, argument);
        }
        let (closures, stuck) = self.callees(function);
        let mut all = Outcome::new(stuck, Cost::default(), &self.shapes);
        for closure in closures {
            all = self.call_closure(closure, argument).or(all, &mut self.shapes);
        }
        all
    }

    /// The closures that a value may be, and what applying its other values gives: an aborted value
    /// in the place of the code, or else the marker of an operation that is stuck.
    fn callees(&mut self, function: Shape) -> (Members, Shape) {
        let layer = self.shapes.top(function);
        let mut abort = layer.abort;
        if layer.has_zero() || layer.has_pair() {
            let (code, _) = self.shapes.halves(function);
            let others = [self.shapes.top(code).abort, self.shapes.aborts.of(count(1), None)];
            abort = others.into_iter().fold(abort, |all, it| self.shapes.aborts.join(all, it));
        }
        (self.shapes.closures.members(layer.functions), self.shapes.aborted(abort))
    }

    #[inline]
    fn call_closure(&mut self, closure: ClosureId, argument: Shape) -> Outcome {
        match self.as_simple(closure) {
            Some(lambda) => self.call_simply(closure, lambda, argument),
            None => self.call_once(closure, argument),
        }
    }

    /// Such a call needs no remembering. Where calls are counted, only distinct ones must be.
    #[inline]
    fn as_simple(&mut self, closure: ClosureId) -> Option<LambdaId> {
        let Callee::Lambda(lambda) = self.shapes.closures[closure].callee else { return None };
        (self.code[lambda].is_simple && self.precision.patience == u32::MAX && self.shapes.fuel.spend())
            .then_some(lambda)
    }

    fn call_simply(&mut self, closure: ClosureId, lambda: LambdaId, argument: Shape) -> Outcome {
        let Closure { marks, ref slots, .. } = self.shapes.closures[closure];
        let mut frame = Frame::new(slots, &[argument]);
        frame.owner = FrameOwner::Lambda(lambda);
        let body = self.code[lambda].body;
        if let Expr::Lambda(inner) = self.code[body] {
            let next = if marks == Marks::NONE { marks } else { self.shapes.closures.next_stages(marks) };
            let closure = self.capture(inner, next, &frame);
            self.stages.note_stage(marks, closure.cost, &self.shapes);
            return closure;
        }
        let result = self.evaluate(body, &mut frame);
        self.stages.advance(marks, result, &mut self.shapes)
    }

    fn call_once(&mut self, closure: ClosureId, argument: Shape) -> Outcome {
        if self.stalls(closure, argument) {
            return Outcome::NEVER;
        }
        let (mut outcome, origin) = self.at_own_level(closure, argument, |walker, closure, is_relative| {
            walker.remembered(
                |memo| &mut memo.forward,
                (closure, argument),
                is_relative,
                |walker| walker.run_closure(closure, argument),
            )
        });
        if let Some(origin) = origin {
            outcome.shape = self.shapes.rebased(outcome.shape, origin);
        }
        outcome
    }

    fn run_closure(&mut self, id: ClosureId, argument: Shape) -> Outcome {
        let Closure { callee, marks, slots } = self.shapes.closures[id].clone();
        if self.has_lost_patience(callee, 1) {
            let blurred = self.shapes.blurred(argument);
            if blurred != argument {
                return self.call_closure(id, blurred);
            }
        }
        let body = match callee {
            Callee::Lambda(lambda) => self.run_lambda(lambda, &mut Frame::new(&slots, &[argument])),
            Callee::Numeral(rounds) => {
                let shape = self.shapes.closure(Callee::Repeat(rounds), Slots::from_slice(&[argument]));
                Outcome { shape, cost: Cost::of_function(Binder::Open) }
            }
            Callee::Repeat(rounds) => self.repeat(rounds, slots[0], argument),
            Callee::Triple => self.build_tower(slots, argument),
            Callee::Level(site, level) => self.run_level(site, level, &slots, argument),
            Callee::Site(_) => {
                self.shapes.fuel.stop(Stop::ProjectsClosure);
                Outcome::NEVER
            }
        };
        self.stages.advance(marks, body, &mut self.shapes)
    }

    fn run_lambda(&mut self, lambda: LambdaId, frame: &mut Frame) -> Outcome {
        let mut all = Outcome::NEVER;
        self.for_each_frame(lambda, frame, &mut |walker, frame| {
            all = walker.evaluate(walker.code[lambda].body, frame).or(all, &mut walker.shapes);
        });
        all
    }

    /// Counts distinct calls of a callee, and says whether it has had more than the precision allows.
    fn has_lost_patience(&mut self, callee: Callee, calls: u32) -> bool {
        self.precision.patience != u32::MAX && {
            let so_far = self.calls.entry(callee).or_default();
            *so_far += calls;
            *so_far > self.precision.patience
        }
    }

    /// What is wanted of a function and its argument, for the call to give what is wanted.
    pub(super) fn narrow_call(&mut self, function: Shape, argument: Shape, wanted: Shape) -> (Shape, Shape) {
        if let Some(closure) = self.shapes.only_closure(function) {
            return self.narrow_closure(closure, argument, wanted);
        }
        let (closures, stuck) = self.callees(function);
        let mut all = (Shape::EMPTY, Shape::EMPTY);
        if self.shapes.meet(stuck, wanted) != Shape::EMPTY {
            let data = Layer { functions: Functions::NONE, ..self.shapes.top(Shape::TOP) };
            let data = self.shapes.run(data, 1, Shape::TOP);
            all = (self.shapes.meet(function, data), argument);
        }
        for closure in closures {
            let (closure, argument) = self.narrow_closure(closure, argument, wanted);
            all = (self.shapes.join(all.0, closure), self.shapes.join(all.1, argument));
        }
        all
    }

    fn narrow_closure(&mut self, closure: ClosureId, argument: Shape, wanted: Shape) -> (Shape, Shape) {
        const NONE: (Shape, Shape) = (Shape::EMPTY, Shape::EMPTY);
        if argument == Shape::EMPTY {
            return NONE;
        }
        let whole = (self.shapes.closures.shape(closure), argument);
        if matches!(self.form(whole.0), Some((Form::Identity, _))) {
            let argument = self.shapes.meet(argument, wanted);
            return if argument == Shape::EMPTY { NONE } else { (whole.0, argument) };
        }
        let narrow = |walker: &mut Self, closure: ClosureId, wanted| {
            let Closure { callee, marks, slots } = walker.shapes.closures[closure].clone();
            let Some((narrowed, argument)) = walker.narrow_callee(callee, &slots, argument, wanted) else {
                return NONE;
            };
            let narrowed = Closure { callee, marks, slots: narrowed };
            let closure =
                if narrowed.slots == slots { closure } else { walker.shapes.intern_closure(narrowed) };
            (walker.shapes.closures.shape(closure), argument)
        };
        if let Some(lambda) = self.as_simple(closure) {
            let result = self.call_simply(closure, lambda, argument).shape;
            let wanted = self.shapes.meet(result, wanted);
            return if wanted == result && result != Shape::EMPTY {
                whole
            } else {
                narrow(self, closure, wanted)
            };
        }
        let (narrowed, _) = self.at_own_level(closure, argument, |walker, closure, is_relative| {
            let outer = std::mem::take(&mut walker.memo.effects);
            let result = walker.call_closure(closure, argument).shape;
            let has_checks = walker.memo.may_fail() && walker.inputs == Inputs::Valid;
            walker.memo.note(outer);
            let wanted = walker.shapes.meet(result, wanted);
            if wanted == Shape::EMPTY {
                return NONE;
            } else if (wanted == result && !has_checks)
                || walker.has_lost_patience(walker.shapes.closures[closure].callee, 0)
            {
                return whole;
            }
            let key = (closure, argument, wanted, walker.memo.is_validating);
            walker.remembered(
                |memo| &mut memo.backward,
                key,
                is_relative,
                |walker| narrow(walker, closure, wanted),
            )
        });
        narrowed
    }

    fn narrow_callee(&mut self, callee: Callee, slots: &Slots, argument: Shape, wanted: Shape) -> Narrowed {
        match callee {
            Callee::Lambda(lambda) => {
                let mut joined = None;
                self.for_each_frame(lambda, &mut Frame::new(slots, &[argument]), &mut |walker, frame| {
                    if walker.narrow(walker.code[lambda].body, frame, wanted) {
                        walker.join_frame(&mut joined, frame.clone());
                    }
                });
                joined.map(|frame| frame.into_narrowed(slots.len()))
            }
            Callee::Numeral(rounds) => {
                let function = self.shapes.wanted_slots(Callee::Repeat(rounds), wanted)?;
                Some((slots.clone(), function.first().copied().unwrap_or(argument)))
            }
            Callee::Repeat(rounds) => self.narrow_repeat(rounds, slots[0], argument, wanted),
            Callee::Triple => {
                let level = self.site_of(argument).map(|site| Callee::Level(site, Level::FIRST));
                let parts = level.and_then(|level| self.shapes.wanted_slots(level, wanted));
                Some((parts.filter(|parts| !parts.is_empty()).unwrap_or_else(|| slots.clone()), argument))
            }
            Callee::Level(site, level) => self.narrow_level(site, level, slots, argument, wanted),
            Callee::Site(_) => None,
        }
    }
}

impl Frame {
    /// Its first slots, and the argument that ends it.
    pub(super) fn into_narrowed(self, captured: usize) -> (Slots, Shape) {
        (Slots::from_slice(&self.slots[..captured]), self.slots[self.slots.len() - 1])
    }
}
