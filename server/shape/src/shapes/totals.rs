//! Totals: how many counted pairs a value has in all, however they are shared among its parts.

use std::rc::Rc;

use super::maps::Map;
use super::{Counted, Layer, Shape, Shapes};

/// How far below a value's top a shared total is looked for.
const DEPTH: u32 = 3;

impl Shapes {
    /// Its values with at most this total.
    pub(super) fn clip(&mut self, shape: Shape, total: u32) -> Shape {
        if self.total(shape) <= total { shape } else { self.map(shape, Map::Clip(total)) }
    }

    pub(super) fn clip_node(&mut self, shape: Shape, total: u32) -> Shape {
        let layer = self.top(shape);
        let (left, right) = self.halves(shape);
        let least = |part: Shape| self.facts[part.index()].least_total;
        let (least_left, least_right) = (least(left), least(right));
        let own = u32::from(layer.counted == Counted::Always);
        let Some(spare) = total.checked_sub(least_left.saturating_add(least_right).saturating_add(own))
        else {
            return self.leaf(layer);
        };
        let (left, right) = (self.clip(left, least_left + spare), self.clip(right, least_right + spare));
        self.run_within(Layer { right, ..layer }, 1, left, total)
    }

    /// One shape for each way to share out the topmost total that its parts cannot both reach. They
    /// cover it. None if there is no such total.
    #[inline]
    pub fn shares(&mut self, shape: Shape) -> Option<Rc<[Shape]>> {
        if self.total(shape) == 0 {
            return None;
        }
        let shares = self.shares.get(&shape).cloned().unwrap_or_else(|| {
            let shares: Rc<[Shape]> = self.shares_within(shape, DEPTH).unwrap_or_default().into();
            self.shares.entry(shape).or_insert(shares).clone()
        });
        (!shares.is_empty()).then_some(shares)
    }

    fn shares_within(&mut self, shape: Shape, depth: u32) -> Option<Vec<Shape>> {
        let total = self.total(shape);
        if total == 0 || depth == 0 {
            return None;
        }
        let layer = self.top(shape);
        let (left, right) = self.halves(shape);
        let (most_left, most_right) = (self.total(left), self.total(right));
        let for_parts = total - u32::from(layer.counted == Counted::Always);
        let mut halves = Vec::new();
        if most_left.saturating_add(most_right) > for_parts {
            // A value whose left has the total `share` has at most the rest in its right.
            for share in for_parts.saturating_sub(most_right)..=most_left.min(for_parts) {
                let left = self.clip(left, share);
                if halves.last().is_none_or(|&(last, _)| last != left) {
                    halves.push((left, self.clip(right, for_parts - share)));
                }
                if !self.fuel.spend() {
                    break;
                }
            }
        } else if let Some(shares) = self.shares_within(right, depth - 1) {
            halves.extend(shares.into_iter().map(|right| (left, right)));
        } else {
            halves.extend(self.shares_within(left, depth - 1)?.into_iter().map(|left| (left, right)));
        }
        let mut shares = vec![self.leaf(layer)];
        for (left, right) in halves {
            shares.push(self.run_within(Layer { right, ..layer.only_pair() }, 1, left, total));
        }
        shares.retain(|&share| share != Shape::EMPTY);
        Some(shares)
    }
}
