//! Lists and numbers in the input, and limits on them.

use std::collections::BTreeMap;

use telomare_term::Step;

use crate::shapes::{Layer, Shape, Shapes, Source};

/// The length of a list, or the value of a number.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct InputPart {
    /// From the root of the input.
    pub path: Vec<PathStep>,
    pub dimension: Dimension,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum PathStep {
    Left,
    Right,
    /// Any element of a list.
    Each,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Dimension {
    /// Of a list: the way down the right.
    Length,
    /// Of a number: the way down the left.
    Value,
}

/// The most that each part may be. A part inside a list comes with the length of that list.
pub type Limits = BTreeMap<InputPart, u32>;

impl From<Step> for PathStep {
    fn from(step: Step) -> Self {
        if step == Step::Left { Self::Left } else { Self::Right }
    }
}

impl PathStep {
    /// None for [`Self::Each`].
    pub fn as_step(self) -> Option<Step> {
        match self {
            Self::Left => Some(Step::Left),
            Self::Right => Some(Step::Right),
            Self::Each => None,
        }
    }
}

impl InputPart {
    pub fn length_of(list: &[PathStep]) -> Self {
        Self { path: list.to_vec(), dimension: Dimension::Length }
    }

    pub fn is_in_line(&self) -> bool {
        self.path.first() == Some(&PathStep::Left)
    }

    /// It, after the lengths of the lists that it is in.
    pub(crate) fn with_its_lists(&self) -> impl Iterator<Item = Self> {
        let depths = (0..self.path.len()).filter(|&depth| self.path[depth] == PathStep::Each);
        depths.map(|depth| Self::length_of(&self.path[..depth])).chain([self.clone()])
    }
}

impl Shapes {
    /// The inputs among these that keep the limits. `beside_number` is what the rights of a number
    /// may be, which no limit on its value says.
    pub(crate) fn limited(&mut self, mut input: Shape, limits: &Limits, beside_number: Shape) -> Shape {
        let with_right = |right| Layer { zero: Source::Built, pair: Source::Built, right, ..Layer::NOTHING };
        let list = |shapes: &mut Self, length: u32, item: Shape| {
            (0..length).fold(Shape::ZERO, |rest, _| shapes.run(with_right(rest), 1, item))
        };
        for (part, &most) in limits {
            let mut wanted = match part.dimension {
                Dimension::Length => list(self, most, Shape::TOP),
                Dimension::Value => self.run(with_right(beside_number), most, Shape::ZERO),
            };
            for (depth, step) in part.path.iter().enumerate().rev() {
                wanted = match step.as_step() {
                    Some(step) => self.with_part(step, wanted),
                    None => list(self, limits[&InputPart::length_of(&part.path[..depth])], wanted),
                };
            }
            input = self.meet(input, wanted);
        }
        input
    }

    /// The most that a part of these inputs is. None if it has no end.
    pub(crate) fn most(&mut self, mut shape: Shape, part: &InputPart) -> Option<u32> {
        for step in &part.path {
            shape = match step.as_step() {
                Some(step) => self.part(shape, step),
                None => self.elements(shape).1,
            };
        }
        match part.dimension {
            _ if shape == Shape::EMPTY => Some(0),
            Dimension::Length => self.elements(shape).0,
            Dimension::Value => self.range(shape).filter(|range| !range.is_endless()).map(|range| range.most),
        }
    }

    /// The greatest length of a list, if it has one, and all of its elements together.
    fn elements(&mut self, mut list: Shape) -> (Option<u32>, Shape) {
        let (mut length, mut all) = (0, Shape::EMPTY);
        while self.top(list).has_pair() {
            let (first, rest) = self.halves(list);
            all = self.join(all, first);
            if self.is_endless(list) {
                return (None, all);
            }
            (length, list) = (length + 1, rest);
        }
        (Some(length), all)
    }
}
