//! Changes that go through a whole shape.

use telomare_base::with_stack;

use super::{Abort, Callee, Counted, Functions, Layer, Level, Shape, Shapes, Source};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Map {
    /// Counts each relative level from this one.
    Rebase(Level),
    Blur,
    AsInput,
    Finite,
    Even {
        may_nest: bool,
    },
    /// From an item to lists of it.
    EveryList {
        abort: Abort,
        total: u32,
    },
    /// Leaves out values with a greater total.
    Clip(u32),
}

impl Shapes {
    /// Puts each relative level in the terms of the caller, for whom relative level 0 is `origin`.
    pub fn rebased(&mut self, shape: Shape, origin: Level) -> Shape {
        if self.has_relative_level(shape) { self.map(shape, Map::Rebase(origin)) } else { shape }
    }

    /// Forgets all data, and keeps the closures where they are.
    pub fn blurred(&mut self, shape: Shape) -> Shape {
        match shape {
            Shape::EMPTY => shape,
            _ if self.has_closure(shape) => self.map(shape, Map::Blur),
            _ => Shape::BLURRED,
        }
    }

    /// Its values that are pure data, as the next turn's input holds them.
    pub fn as_input(&mut self, shape: Shape) -> Shape {
        match shape {
            Shape::BLURRED => Shape::ANY,
            _ if self.is_endless(shape) => shape,
            _ => self.map(shape, Map::AsInput),
        }
    }

    /// The same with zero for each endless part.
    pub fn finite(&mut self, shape: Shape) -> Shape {
        match shape {
            Shape::EMPTY => shape,
            _ if self.is_endless(shape) => Shape::INPUT_ZERO,
            _ => self.map(shape, Map::Finite),
        }
    }

    pub(super) fn map(&mut self, shape: Shape, map: Map) -> Shape {
        if let Some(&known) = self.mapped.get(&(shape, map)) {
            return known;
        }
        if !self.fuel.spend() {
            return Shape::EMPTY;
        }
        let mapped = with_stack(|| match map {
            Map::Rebase(origin) => {
                let from_origin = |level: Level| origin.below(level.depth);
                self.map_with_closures(shape, from_origin, |shapes, part| shapes.rebased(part, origin))
            }
            Map::Blur => self.map_with_closures(shape, |level| level, Self::blurred),
            Map::Finite => self.map_with_closures(shape, |level| level, Self::finite),
            Map::Even { may_nest } => self.even_node(shape, may_nest),
            Map::EveryList { abort, total } => self.every_list_node(shape, abort, total),
            Map::AsInput => self.map_to_input(shape),
            Map::Clip(total) => self.clip_node(shape, total),
        });
        self.mapped.insert((shape, map), mapped);
        mapped
    }

    fn map_with_closures(
        &mut self,
        shape: Shape,
        change_relative: impl Fn(Level) -> Level,
        change: impl Fn(&mut Self, Shape) -> Shape,
    ) -> Shape {
        let node = self.node(shape);
        let functions = self.map_closures(node.layer.functions, |shapes, id| {
            let mut closure = shapes.closures[id].clone();
            if let Callee::Level(_, level @ Level { is_relative: true, .. }) = &mut closure.callee {
                *level = change_relative(*level);
            }
            closure.slots.iter_mut().for_each(|slot| *slot = change(shapes, *slot));
            Some(shapes.intern_closure(closure))
        });
        let (below, right) = (change(self, node.below), change(self, node.layer.right));
        self.run_within(Layer { functions, right, ..node.layer }, node.run, below, node.total)
    }

    fn map_to_input(&mut self, shape: Shape) -> Shape {
        let node = self.node(shape);
        let layer = Layer {
            zero: node.layer.zero.min(Source::Input),
            pair: node.layer.pair.min(Source::Input),
            counted: Counted::Never,
            abort: Abort::NONE,
            functions: Functions::NONE,
            right: if node.layer.has_pair() { self.as_input(node.layer.right) } else { Shape::EMPTY },
        };
        let below = if node.layer.has_pair() { self.as_input(node.below) } else { Shape::EMPTY };
        self.run(layer, node.run, below)
    }
}
