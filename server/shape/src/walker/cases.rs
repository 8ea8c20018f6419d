//! Parts the values of a variable into cases, so that a body which reads it twice sees the same value
//! both times. The walk takes the same cases forward and backward.

use std::rc::Rc;

use telomare_term::Step;

use super::{Frame, FrameOwner, Walker};
use crate::code::{App, Expr, Lambda, LambdaId, Let, Partition, PartitionId};
use crate::cost::{Cost, Kept, Outcome, count};
use crate::shapes::{Range, Shape, Shapes};

/// In cells: about two characters.
const WORTH_PARTING: u64 = 400;
/// A wider operand is not tried value by value.
const OPERAND_CASES: u32 = 128;

impl Walker<'_> {
    /// Calls `visit` for each case of a `let`'s value, with the frame for its body.
    pub(super) fn for_each_binding(
        &mut self,
        binding: Let,
        frame: &mut Frame,
        visit: &mut impl FnMut(&mut Self, Outcome, &mut Frame),
    ) {
        let Expr::Check(check) = self.code[binding.value] else {
            let value = self.evaluate(binding.value, frame);
            return match binding.partition {
                Some(partition) => self.share_items(binding, partition, value, frame, visit),
                None => self.bind(binding, value, frame, visit),
            };
        };
        // Together, a failed check's message would count beside work that only valid input reaches.
        let checked = self.check(check, frame);
        if frame.has_failed || binding.is_global {
            let value = checked.passed.or(checked.failed, &mut self.shapes);
            return self.bind(binding, value, frame, visit);
        }
        for (value, has_failed) in [(checked.passed, false), (checked.failed, true)] {
            let mut narrowed = Frame { has_failed, ..frame.clone() };
            if !value.is_never() && self.narrow_checked(check, &checked, has_failed, &mut narrowed) {
                self.bind(binding, value, &mut narrowed, visit);
            }
        }
    }

    /// Takes one case for each number of the list's items that the earlier value may have.
    fn share_items(
        &mut self,
        binding: Let,
        partition: PartitionId,
        value: Outcome,
        frame: &mut Frame,
        visit: &mut impl FnMut(&mut Self, Outcome, &mut Frame),
    ) {
        let Partition { earlier, list, ref path } = self.code.partitions[partition.index()];
        let list = path.iter().fold(frame.slots[list], |whole, &step| self.shapes.part(whole, step));
        let Some(limits) = self.shapes.shorter_lists(list) else {
            return self.bind(binding, value, frame, visit);
        };
        for (&some, &the_rest) in limits.iter().zip(limits.iter().rev()) {
            let mut frame = frame.clone();
            frame.slots[earlier] = self.shapes.meet(frame.slots[earlier], some);
            if frame.slots[earlier] != Shape::EMPTY {
                let shape = self.shapes.meet(value.shape, the_rest);
                self.bind(binding, Outcome::new(shape, value.cost, &self.shapes), &mut frame, visit);
            }
        }
    }

    fn bind(
        &mut self,
        binding: Let,
        value: Outcome,
        frame: &mut Frame,
        visit: &mut impl FnMut(&mut Self, Outcome, &mut Frame),
    ) {
        if value.is_never() {
            return;
        }
        let value = self.stages.define(binding.definition, value, &mut self.shapes);
        if binding.is_global {
            self.globals.push(value.shape);
            return visit(self, value, frame);
        }
        let cases = if binding.is_read_twice { self.cases(value.shape, self.values_in(frame)) } else { None };
        for &shape in cases.as_deref().unwrap_or(&[value.shape]) {
            frame.slots.push(shape);
            visit(self, Outcome::new(shape, value.cost, &self.shapes), frame);
            frame.slots.pop();
        }
    }

    /// The argument of an application. One that a loop carries on from a case is evened out.
    #[inline]
    pub(super) fn argument(&mut self, app: App, frame: &mut Frame) -> Outcome {
        let mut argument = self.evaluate(app.argument, frame);
        if let (true, FrameOwner::Lambda(lambda)) = (app.is_carried && frame.is_share, frame.owner) {
            let parameter = frame.slots[self.code[lambda].captures.len()];
            // A record stays as it is. It is always a pair, and never the tail of the next round's.
            let has_grown = self.shapes.halves(argument.shape).1 == parameter;
            if argument.shape != parameter && (has_grown || self.shapes.top(parameter).has_zero()) {
                argument.shape = self.shapes.evened(argument.shape, has_grown);
            }
        }
        argument
    }

    /// Parts a value by whether its `left` is zero, if it keeps far fewer cells when that is so.
    #[inline]
    pub(super) fn by_left(&mut self, value: &Outcome) -> Option<[Outcome; 2]> {
        let Kept { data, data_without_left, .. } = value.cost.kept;
        if data <= data_without_left * count(2) + count(WORTH_PARTING)
            || !self.shapes.may_lack_left(value.shape)
        {
            return None;
        }
        Some([(Shape::ZERO, data_without_left), (Shape::NOT_ZERO, data)].map(|(left, cells)| {
            let wanted = self.shapes.with_part(Step::Left, left);
            let shape = self.shapes.meet(value.shape, wanted);
            Outcome::new(shape, Cost { kept: Kept::data(cells), ..value.cost }, &self.shapes)
        }))
    }

    /// Calls `visit` for each case of a lambda's frame.
    pub(super) fn for_each_frame(
        &mut self,
        lambda: LambdaId,
        frame: &mut Frame,
        visit: &mut impl FnMut(&mut Self, &mut Frame),
    ) {
        frame.owner = FrameOwner::Lambda(lambda);
        let Lambda { read_twice, used_twice, .. } = &self.code[lambda];
        let values = self.values_in(frame);
        match self.narrower_operand(used_twice, frame).filter(|_| values < OPERAND_CASES) {
            Some(slot) => self.split_slots(&[slot], OPERAND_CASES, frame, visit),
            None => self.split_slots(read_twice, values, frame, visit),
        }
    }

    /// Every walk tries one of two numbers that are each used twice value by value. Taken as ranges,
    /// `b · (a / b)` is as large as `b · a`, and that would become a cap.
    #[inline]
    fn narrower_operand(&self, used_twice: &[usize], frame: &Frame) -> Option<usize> {
        if used_twice.len() < 2 || !self.is_arithmetic(frame) {
            return None;
        }
        let width = |&slot: &usize| self.shapes.as_numbers(frame.slots[slot]).map_or(0, Range::width);
        // A divisor is mostly the later of two like operands.
        let ranges = used_twice.iter().rev().copied().filter(|slot| width(slot) > 0);
        ranges.clone().nth(1).and(ranges.min_by_key(width))
    }

    /// How many cases of its numbers a frame may be parted into.
    #[inline]
    fn values_in(&self, frame: &Frame) -> u32 {
        if self.precision.only_arithmetic && !self.is_arithmetic(frame) { 0 } else { self.precision.values }
    }

    fn is_arithmetic(&self, frame: &Frame) -> bool {
        frame.slots.iter().all(|&slot| self.shapes.has_closure(slot) || self.shapes.is_numeric(slot))
    }

    fn split_slots(
        &mut self,
        slots: &[usize],
        values: u32,
        frame: &mut Frame,
        visit: &mut impl FnMut(&mut Self, &mut Frame),
    ) {
        for (index, &slot) in slots.iter().enumerate() {
            if let Some(cases) = self.cases(frame.slots[slot], values) {
                for &case in cases.iter() {
                    let mut frame = Frame { is_share: self.precision.totals, ..frame.clone() };
                    frame.slots[slot] = case;
                    self.split_slots(&slots[index + 1..], values / cases.len() as u32, &mut frame, visit);
                }
                return;
            }
        }
        visit(self, frame);
    }

    #[inline]
    fn cases(&mut self, shape: Shape, values: u32) -> Option<Rc<[Shape]>> {
        let each_value = |shapes: &mut Shapes| (values > 1).then(|| shapes.each_value(shape, values))?;
        let cases = self.shapes.shares(shape).or_else(|| each_value(&mut self.shapes).map(Rc::from))?;
        // A walk that has stopped takes no case.
        Some(if cases.iter().all(|_| self.shapes.fuel.spend()) { cases } else { Rc::default() })
    }
}
