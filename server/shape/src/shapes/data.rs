//! Between shapes and known data: literals, sizes and examples.

use std::num::Saturating;

use rustc_hash::{FxHashMap, FxHashSet};
use telomare_base::with_stack;
use telomare_term::{Data, Item, Outline, OutlineId};

use super::{Count, Shape, Shapes, Source, UNBOUNDED};

impl Shapes {
    pub fn literal(&mut self, items: &[Item]) -> Shape {
        let mut parts = Vec::new();
        for item in items.iter().rev() {
            let shape = match *item {
                Item::Number(number) => self.number(u32::try_from(number).unwrap_or(u32::MAX)),
                Item::Pair => {
                    let mut part = || parts.pop().expect("a pair has two parts");
                    let (left, right) = (part(), part());
                    self.pair(left, right, true)
                }
            };
            parts.push(shape);
        }
        parts[0]
    }

    /// It and every node under its pairs.
    pub fn reachable(&self, shape: Shape) -> Vec<Shape> {
        let (mut found, mut seen) = (vec![shape], FxHashSet::from_iter([shape]));
        let mut next = 0;
        while let Some(shape) = found.get(next) {
            let node = self.nodes[shape.index()];
            found.extend([node.below, node.layer.right].into_iter().filter(|&part| seen.insert(part)));
            next += 1;
        }
        found
    }

    /// The most cells that one of its values has, as a tree. Anything but a pair is one cell.
    pub fn size(&self, shape: Shape) -> Count {
        self.measure(shape, |part, halves| match halves {
            _ if self.is_endless(part) => UNBOUNDED,
            Some((left, right, run)) => left + (right + Saturating(1)) * run,
            None => Saturating(1),
        })
    }

    /// One of its values has at most this many times the input's cells, and those many more. Anything
    /// but a pair is one cell.
    pub fn size_by_input(&self, shape: Shape) -> (Count, Count) {
        let is_input = |part| self.has_endless_part(part) && self.top(part).pair == Source::Input;
        let copies = self.measure(shape, |part, halves| match halves {
            _ if is_input(part) => Saturating(1),
            Some((left, right, run)) => left + right * run,
            None => Saturating(0),
        });
        let cells = self.measure(shape, |part, halves| match halves {
            _ if is_input(part) => Saturating(1),
            _ if self.is_endless(part) => UNBOUNDED,
            Some((left, right, run)) => left + (right + Saturating(1)) * run,
            None => Saturating(1),
        });
        (copies, cells)
    }

    /// The longest list or the largest number in it, without its endless parts.
    pub fn extent(&self, shape: Shape) -> u32 {
        let extent = |part: Shape| {
            let value = self.range(part).filter(|range| !range.is_endless()).map_or(0, |range| range.most);
            value.max(self.length(part))
        };
        self.reachable(shape).into_iter().map(extent).max().unwrap_or(0)
    }

    /// Works up from the leaves. A run of pairs is given the measures of its parts, and its length.
    fn measure(&self, shape: Shape, of: impl Fn(Shape, Option<(Count, Count, Count)>) -> Count) -> Count {
        let mut parts = self.reachable(shape);
        // A node is made after its parts.
        parts.sort();
        let mut measures = FxHashMap::<Shape, Count>::default();
        for part in parts {
            let node = self.nodes[part.index()];
            let halves = (node.layer.has_pair() && !self.is_endless(part))
                .then(|| (measures[&node.below], measures[&node.layer.right], Saturating(node.run.into())));
            measures.insert(part, of(part, halves));
        }
        measures[&shape]
    }

    /// Adds its largest value to an outline.
    pub fn outline(&mut self, shape: Shape, outline: &mut Outline) -> OutlineId {
        let mut parts = self.reachable(shape);
        parts.sort();
        let mut drawn = FxHashMap::default();
        for part in parts {
            let node = self.nodes[part.index()];
            let id = if self.is_endless(part) || node.layer.has_function() {
                OutlineId::ENDLESS
            } else if node.layer.has_pair() {
                let layers = (0..node.run).take_while(|_| self.fuel.spend());
                layers.fold(drawn[&node.below], |left, _| outline.pair(left, drawn[&node.layer.right]))
            } else {
                OutlineId::ZERO
            };
            drawn.insert(part, id);
        }
        drawn[&shape]
    }

    /// Its largest value, with zero for each endless part. None if that has more than `most` items.
    pub fn largest(&self, shape: Shape, most: usize) -> Option<Data> {
        let mut items = Vec::new();
        self.write_largest(shape, most, &mut items)?;
        Some(Data::from_prefix(items))
    }

    fn write_largest(&self, shape: Shape, most: usize, items: &mut Vec<Item>) -> Option<()> {
        let node = self.nodes[shape.index()];
        if let Some(range) = self.as_numbers(shape) {
            items.push(Item::Number(range.most.into()));
        } else if self.is_endless(shape) || !node.layer.has_pair() {
            items.push(Item::Number(0));
        } else if items.len() + node.run as usize <= most {
            items.extend(std::iter::repeat_n(Item::Pair, node.run as usize));
            let parts =
                std::iter::once(node.below).chain(std::iter::repeat_n(node.layer.right, node.run as usize));
            for part in parts {
                with_stack(|| self.write_largest(part, most, items))?;
            }
        } else {
            return None;
        }
        Some(())
    }
}
