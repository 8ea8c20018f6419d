//! The values that each construct may give, and its cost.

use telomare_base::with_stack;
use telomare_term::costs::{IF_STEPS, NUMERAL_STEPS, SITE_CELLS, TRIPLE_STEPS, variable_steps};

use super::{Frame, Walker};
use crate::code::{App, Expr, ExprId, LAST, LambdaId, Let, LiteralId, STEP, TEST};
use crate::cost::{Cost, Kept, Outcome, Work, count};
use crate::shapes::{Callee, Layer, Marks, Shape};

/// A numeral is an application of one closed lambda to another, and gives an open one.
const NUMERAL_PEAK: u64 = 9;
const NUMERAL_CELLS: u64 = 7;

impl Walker<'_> {
    /// Leaves the frame as it was.
    #[inline]
    pub(super) fn evaluate(&mut self, id: ExprId, frame: &mut Frame) -> Outcome {
        match self.code[id] {
            Expr::Variable { variable, steps } => {
                Outcome { shape: self.read(variable, frame), cost: Cost::steps(steps.into()) }
            }
            _ => with_stack(|| self.construct(id, frame)),
        }
    }

    fn construct(&mut self, id: ExprId, frame: &mut Frame) -> Outcome {
        let code = self.code;
        let (shape, cost) = match code[id] {
            Expr::Variable { .. } => return self.evaluate(id, frame),
            Expr::Literal(literal) => {
                let cells = code.literals[literal.index()].cells;
                (self.literal(literal), Cost::building(cells, Kept::data(count(cells))))
            }
            Expr::Pair { left, right, counted } => {
                let (left, right) = (self.evaluate(left, frame), self.evaluate(right, frame));
                let cost = left.cost.and(right.cost).and(Cost::building(1, Kept::data(count(1))));
                let kept = Kept { data_without_left: right.cost.kept.data + count(2), ..cost.kept };
                (self.shapes.pair(left.shape, right.shape, counted), Cost { kept, ..cost })
            }
            Expr::Part(step, pair) => {
                let Outcome { shape, cost } = self.evaluate(pair, frame);
                let kept =
                    Kept { environment: cost.kept.all, data_without_left: cost.kept.data, ..cost.kept };
                let part = self.shapes.part(shape, step);
                self.note_part(id, frame, shape, part);
                (part, Cost { work: cost.work + Work::steps(1), kept, ..cost })
            }
            Expr::Lambda(lambda) => return self.capture(lambda, Marks::NONE, frame),
            Expr::App(app) => return self.application(app, frame),
            Expr::Let(binding) => return self.binding(binding, frame),
            Expr::If { condition, then, otherwise, narrows } => {
                return self.conditional(condition, [then, otherwise], narrows, frame);
            }
            Expr::Check(check) => {
                let checked = self.check(check, frame);
                return checked.passed.or(checked.failed, &mut self.shapes);
            }
            Expr::Triple(parts) => return self.triple(parts, frame),
            Expr::Numeral(rounds) => {
                let cost = Cost::building(NUMERAL_STEPS, Kept::closure(count(NUMERAL_CELLS), count(0)));
                (
                    self.shapes.closure(Callee::Numeral(rounds), [].into_iter().collect()),
                    Cost { peak: count(NUMERAL_PEAK), ..cost },
                )
            }
            Expr::Site(site) => {
                let cost = Cost::building(SITE_CELLS, Kept::closure(count(SITE_CELLS), count(0)));
                (self.shapes.closure(Callee::Site(site), [].into_iter().collect()), cost)
            }
            Expr::Define(function, value) => {
                let value = self.evaluate(value, frame);
                return self.stages.define(Some(function), value, &mut self.shapes);
            }
        };
        Outcome::new(shape, cost, &self.shapes)
    }

    /// Makes a closure.
    pub(super) fn capture(&mut self, lambda: LambdaId, marks: Marks, frame: &Frame) -> Outcome {
        let slots = self.code[lambda].captures.iter().map(|&it| self.read(it, frame)).collect();
        let shape = self.shapes.marked_closure(Callee::Lambda(lambda), marks, slots);
        Outcome::new(shape, Cost::of_function(self.code[lambda].binder), &self.shapes)
    }

    pub(super) fn literal(&mut self, literal: LiteralId) -> Shape {
        if self.literals[literal.index()] == Shape::EMPTY {
            self.literals[literal.index()] = self.shapes.literal(&self.code.literals[literal.index()].items);
        }
        self.literals[literal.index()]
    }

    fn application(&mut self, app: App, frame: &mut Frame) -> Outcome {
        let argument = self.argument(app, frame);
        if argument.is_never() {
            return argument;
        }
        let function = self.evaluate(app.function, frame);
        self.towers.calls.push(app.node);
        let outcome = match self.by_left(&argument) {
            Some([a, b]) => {
                self.apply(app, &function, &a).or(self.apply(app, &function, &b), &mut self.shapes)
            }
            None => self.apply(app, &function, &argument),
        };
        self.towers.calls.pop();
        self.note_application(app, function.shape, argument.shape, outcome.shape);
        outcome
    }

    #[inline]
    fn apply(&mut self, app: App, function: &Outcome, argument: &Outcome) -> Outcome {
        let body = match app.projection {
            Some(step) => Outcome {
                shape: self.shapes.part(argument.shape, step),
                cost: Cost::steps(variable_steps(0) + 1),
            },
            None => self.call(function.shape, argument.shape),
        };
        Outcome::new(body.shape, Cost::of_application(argument.cost, function.cost, body.cost), &self.shapes)
    }

    fn binding(&mut self, binding: Let, frame: &mut Frame) -> Outcome {
        let mut all = Outcome::NEVER;
        self.for_each_binding(binding, frame, &mut |walker, value, frame| {
            let body = walker.evaluate(binding.body, frame);
            let cost = Cost::of_application(value.cost, Cost::of_function(binding.binder), body.cost);
            all = all.or(Outcome::new(body.shape, cost, &walker.shapes), &mut walker.shapes);
        });
        all
    }

    fn conditional(
        &mut self,
        condition: ExprId,
        arms: [ExprId; 2],
        narrows: bool,
        frame: &mut Frame,
    ) -> Outcome {
        let tested = self.evaluate(condition, frame);
        let layer = self.shapes.top(tested.shape);
        let cost = Cost { work: tested.cost.work + Work::steps(IF_STEPS), ..tested.cost };
        let mut all = Outcome::NEVER;
        if layer.has_abort() {
            let shape = self.shapes.aborted(layer.abort);
            all = Outcome::new(shape, cost, &self.shapes);
        }
        for (arm, wanted) in taken(layer, arms) {
            let arm = if narrows && is_open(layer) {
                let mut narrowed = frame.clone();
                if !self.narrow(condition, &mut narrowed, wanted) {
                    continue;
                }
                self.evaluate(arm, &mut narrowed)
            } else {
                self.evaluate(arm, frame)
            };
            all = all.or(Outcome::new(arm.shape, cost.then(arm.cost), &self.shapes), &mut self.shapes);
        }
        all
    }

    /// The machine makes one cell of code, then the last part, the step, more code and the test, and
    /// puts them in a list.
    fn triple(&mut self, parts: [ExprId; 3], frame: &mut Frame) -> Outcome {
        let parts = parts.map(|part| self.evaluate(part, frame));
        if parts.iter().any(Outcome::is_never) {
            return Outcome::NEVER;
        }
        let cells = |cells| Cost::building(cells, Kept { all: count(cells), ..Kept::default() });
        let order = [parts[LAST].cost, parts[STEP].cost, cells(1), parts[TEST].cost, cells(TRIPLE_STEPS - 2)];
        let cost = order.into_iter().fold(cells(1), Cost::and);
        let shape = self.shapes.closure(Callee::Triple, parts.iter().map(|part| part.shape).collect());
        Outcome::new(shape, Cost { kept: Kept::closure(cost.kept.all, cost.kept.data), ..cost }, &self.shapes)
    }
}

/// The arms that a condition may lead to, each with what it then is.
pub(super) fn taken(
    condition: Layer,
    [then, otherwise]: [ExprId; 2],
) -> impl Iterator<Item = (ExprId, Shape)> {
    let then = (condition.has_pair() || condition.has_function()).then_some((then, Shape::TRUE));
    then.into_iter().chain(condition.has_zero().then_some((otherwise, Shape::ZERO)))
}

/// Whether a condition may go more than one way.
pub(super) fn is_open(condition: Layer) -> bool {
    let ways =
        [condition.has_pair() || condition.has_function(), condition.has_zero(), condition.has_abort()];
    ways.into_iter().filter(|&way| way).count() > 1
}
