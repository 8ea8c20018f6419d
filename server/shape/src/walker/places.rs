//! What a walk on a placed input notes: how the program takes the input apart, and where it stalls.

use telomare_term::Step;
use telomare_term::core::{NodeId, SiteId};

use super::{Frame, FrameOwner, OnStall, Walker};
use crate::code::{App, Expr, ExprId, Form, LambdaId, TEST};
use crate::shapes::{Callee, Operator, Range, Shape, Slots};

/// Arithmetic on a placed input stops here. It grows fast, and its size names nothing.
const LARGEST_NUMBER: u32 = 127;

/// A recursion that was not seen to end.
#[derive(Clone, Debug)]
pub(crate) struct Stall {
    pub site: SiteId,
    /// The applications that were under way, outermost first.
    pub calls: Vec<NodeId>,
    pub argument: Shape,
    /// If its argument kept changing: the values that it may be counting up to.
    pub goals: Vec<Shape>,
}

impl Walker<'_> {
    pub(super) fn note_stall(&mut self, site: SiteId, argument: Shape, goals: Vec<Shape>) {
        let mut calls = Vec::new();
        for &call in self.towers.calls.iter().flatten() {
            calls.extend((!calls.contains(&call)).then_some(call));
        }
        self.towers.stalls.push(Stall { site, calls, argument, goals });
    }

    pub(super) fn note_overflow(&mut self, site: SiteId, parts: &Slots, argument: Shape) {
        if self.towers.on_stall[site.index()] == OnStall::Note {
            let test = self.shapes.only_closure(parts[TEST]);
            let captured = test.iter().flat_map(|&test| &self.shapes.closures[test].slots).copied();
            let goals = captured.chain([argument]).collect();
            self.note_stall(site, argument, goals);
        }
    }

    /// What counting `counter` down gives, roughly. If it has no end, the recursion stalls.
    pub(super) fn count_roughly(
        &mut self,
        site: SiteId,
        operator: Operator,
        counter: Shape,
        times: Range,
        start: Shape,
    ) -> Shape {
        let small = |range: Range| Range { most: range.most.min(range.least.max(LARGEST_NUMBER)), ..range };
        if times.is_endless() {
            let inside =
                self.shapes.power(Operator::Predecessor, LARGEST_NUMBER.max(times.least) * 2, counter);
            self.note_stall(site, inside, Vec::new());
        }
        let result = self.shapes.powers(operator, small(times), start);
        match self.shapes.range(result).filter(|range| !range.is_endless()) {
            Some(range) => self.shapes.within(result, small(range)),
            None => result,
        }
    }

    /// A function that only projects serves many purposes, so each of its callers is noted instead.
    #[inline]
    pub(super) fn note_part(&mut self, projection: ExprId, frame: &Frame, pair: Shape, part: Shape) {
        if self.shapes.is_placed(part)
            && matches!(self.code[projection], Expr::Part(Step::Right, _))
            && !matches!(frame.owner, FrameOwner::Lambda(lambda) if self.is_right(lambda))
        {
            self.shapes.note_rights(projection, 1, pair, part);
        }
    }

    #[inline]
    pub(super) fn note_application(&mut self, app: App, function: Shape, argument: Shape, result: Shape) {
        if self.shapes.is_placed(result)
            && let Some(rights @ 1..) = self.rights(function)
        {
            self.shapes.note_rights(app.function, rights, argument, result);
        }
    }

    /// That `$n right x` is zero is a limit on the length of `x`.
    pub(super) fn note_length_test(&mut self, rounds: u32, function: Shape, value: Shape, wanted: Shape) {
        if self.shapes.is_placed(value)
            && self.memo.is_validating
            && rounds > 1
            && !self.shapes.top(wanted).has_pair()
            && self.rights(function) == Some(1)
        {
            self.shapes.note_list(value);
        }
    }

    /// How often a function goes right, if that is all that it does.
    fn rights(&self, function: Shape) -> Option<usize> {
        let closure = &self.shapes.closures[self.shapes.only_closure(function)?];
        match closure.callee {
            Callee::Lambda(lambda) => self.is_right(lambda).then_some(1),
            Callee::Repeat(rounds) => self.rights(closure.slots[0])?.checked_mul(rounds as usize),
            _ => None,
        }
    }

    fn is_right(&self, lambda: LambdaId) -> bool {
        self.code[lambda].form == Form::Part(Step::Right)
    }
}
