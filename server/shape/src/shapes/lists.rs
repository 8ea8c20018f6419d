//! Gives a list that a loop carries one form for each total.
//!
//! A loop over a line's words is walked once for each length of each word. What it builds from them
//! would be a new shape for each sequence of lengths, if the order of its items were kept.

use telomare_base::with_stack;

use super::maps::Map;
use super::{Abort, Counted, Layer, Shape, Shapes, Source};

/// The cells on a value's way down the right, taken together.
#[derive(Clone, Copy)]
pub(super) struct Spine {
    item: Shape,
    /// What may stand in the place of a cell.
    abort: Abort,
    /// How many of them may not count toward the total.
    uncounted: u32,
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
        let (mut item, total) = (spine.item, self.total(shape).saturating_add(spine.uncounted));
        // An item that is itself a flat list may take all of the total, whatever it has taken so far.
        if self.total(item) > 0 && self.top(item).has_zero() {
            let inner = self.spine(item).filter(|inner| self.total(inner.item) == 0 && inner.uncounted == 0);
            item = inner.map_or(item, |inner| self.every_list(inner.item, inner.abort, total));
        }
        self.every_list(item, spine.abort, total)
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
    fn spine(&mut self, shape: Shape) -> Option<Spine> {
        if let Some(&known) = self.spines.get(&shape) {
            return known;
        }
        let layer = Some(self.top(shape)).filter(|_| !self.is_endless(shape) && self.fuel.spend())?;
        if !layer.has_pair() {
            return Some(Spine { item: Shape::EMPTY, abort: layer.abort, uncounted: 0 });
        }
        let (item, rest) = self.halves(shape);
        let spine = with_stack(|| self.spine(rest)).map(|rest| Spine {
            item: self.join(item, rest.item),
            abort: self.aborts.join(layer.abort, rest.abort),
            uncounted: rest.uncounted + u32::from(layer.counted != Counted::Always),
        });
        *self.spines.entry(shape).or_insert(spine)
    }

    /// All lists of these items that have at most this total.
    fn every_list(&mut self, item: Shape, abort: Abort, total: u32) -> Shape {
        self.map(item, Map::EveryList { abort, total })
    }

    pub(super) fn every_list_node(&mut self, item: Shape, abort: Abort, total: u32) -> Shape {
        let end = Layer { zero: Source::Built, abort, ..Layer::NOTHING };
        let Some(fewer) = total.checked_sub(1) else { return self.leaf(end) };
        let item = self.clip(item, fewer);
        let right = self.every_list(item, abort, fewer);
        self.run_within(Layer { pair: Source::Built, counted: Counted::Always, right, ..end }, 1, item, total)
    }
}
