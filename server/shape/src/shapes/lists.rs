//! Gives a list that a loop carries one form for each total.
//!
//! A loop over a line's words is walked once for each length of each word. What it builds from them
//! would be a new shape for each sequence of lengths, if the order of its items were kept.

use super::maps::Map;
use super::{Abort, Counted, Layer, Shape, Shapes, Source};

/// The cells on a value's way down the right, taken together.
struct Spine {
    item: Shape,
    /// What may stand in the place of a cell.
    end: Layer,
    /// The value's total if each of these cells counted.
    total: u32,
    /// Whether each already does.
    is_counted: bool,
}

impl Shapes {
    /// No fewer values. A list whose items have totals of their own is evened only if it `may_nest`.
    pub fn evened(&mut self, shape: Shape, may_nest: bool) -> Shape {
        let is_plain = self.total(shape) == 0 || self.has_closure(shape);
        if is_plain { shape } else { self.map(shape, Map::Even { may_nest }) }
    }

    pub(super) fn even_node(&mut self, shape: Shape, may_nest: bool) -> Shape {
        let Some(spine) = self.spine(shape).filter(|spine| may_nest || self.total(spine.item) == 0) else {
            return shape;
        };
        let mut item = spine.item;
        // An item that is itself a flat list may take all of the total, whatever it has taken so far.
        if self.total(item) > 0 && self.top(item).has_zero() {
            let inner = self.spine(item).filter(|inner| self.total(inner.item) == 0 && inner.is_counted);
            item = inner.map_or(item, |inner| self.every_list(&inner, inner.item, spine.total));
        }
        self.every_list(&spine, item, spine.total)
    }

    /// For each length from 0 to that of its longest list, all lists that are no longer. None if it has no longest.
    pub fn shorter_lists(&mut self, mut shape: Shape) -> Option<Vec<Shape>> {
        let end = Layer { zero: Source::Built, abort: Abort::ANY, ..Layer::NOTHING };
        let mut lists = vec![self.leaf(end)];
        while self.top(shape).has_pair() {
            if self.is_endless(shape) || self.top(shape).has_function() || !self.fuel.spend() {
                return None;
            }
            lists.push(self.run(
                Layer { pair: Source::Built, right: lists[lists.len() - 1], ..end },
                1,
                Shape::TOP,
            ));
            shape = self.halves(shape).1;
        }
        (!self.top(shape).has_function()).then_some(lists)
    }

    /// None if the way has no end.
    fn spine(&mut self, mut shape: Shape) -> Option<Spine> {
        let total = self.total(shape);
        let mut spine = Spine { item: Shape::EMPTY, end: Layer::NOTHING, total, is_counted: true };
        loop {
            let layer = Some(self.top(shape)).filter(|_| !self.is_endless(shape) && self.fuel.spend())?;
            spine.end.abort = self.aborts.join(spine.end.abort, layer.abort);
            if !layer.has_pair() {
                return Some(spine);
            }
            if layer.counted != Counted::Always {
                (spine.total, spine.is_counted) = (spine.total.saturating_add(1), false);
            }
            let (item, rest) = self.halves(shape);
            (spine.item, shape) = (self.join(spine.item, item), rest);
        }
    }

    /// All lists of these items that have at most this total.
    fn every_list(&mut self, spine: &Spine, item: Shape, total: u32) -> Shape {
        let end = Layer { zero: Source::Built, ..spine.end };
        let mut list = self.leaf(end);
        for total in 1..=total {
            let item = self.clip(item, total - 1);
            let cell = Layer { pair: Source::Built, counted: Counted::Always, right: list, ..end };
            list = self.run_within(cell, 1, item, total);
        }
        list
    }
}
