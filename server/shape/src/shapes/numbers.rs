//! Shapes read as numbers. The *value* of any tree is the count of pairs on its way down the left.

use super::{Layer, Shape, Shapes, Source};
use crate::fuel::Stop;

/// The least and the greatest value. A `most` of `u32::MAX` stands for no limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Range {
    pub least: u32,
    pub most: u32,
}

/// A function whose repetition has a closed form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    Successor,
    Predecessor,
}

impl Range {
    pub fn is_endless(self) -> bool {
        self.most == u32::MAX
    }

    pub fn plus(self, other: Self) -> Self {
        Self { least: self.least.saturating_add(other.least), most: self.most.saturating_add(other.most) }
    }

    /// Every difference, stopping at 0.
    pub fn minus(self, other: Self) -> Self {
        let most = if self.is_endless() { self.most } else { self.most.saturating_sub(other.least) };
        Self { least: self.least.saturating_sub(other.most), most }
    }

    pub fn width(self) -> u32 {
        self.most - self.least
    }
}

impl Shapes {
    pub fn number(&mut self, number: u32) -> Shape {
        self.power(Operator::Successor, number, Shape::ZERO)
    }

    /// None if it is empty, or if the way down the left may end in anything but zero.
    pub fn range(&self, mut shape: Shape) -> Option<Range> {
        let (mut least, mut depth) = (None, 0u32);
        loop {
            let node = self.nodes[shape.index()];
            if node.layer.has_abort() || node.layer.has_function() {
                return None;
            }
            least = least.or(node.layer.has_zero().then_some(depth));
            if self.is_endless(shape) {
                return Some(Range { least: least?, most: u32::MAX });
            } else if !node.layer.has_pair() {
                return Some(Range { least: least?, most: depth });
            }
            (shape, depth) = (node.below, depth.saturating_add(node.run));
        }
    }

    /// Its range, if nothing is known of it but its value.
    pub fn as_numbers(&self, shape: Shape) -> Option<Range> {
        let range = self.range(shape).filter(|range| !range.is_endless())?;
        let mut layers = std::iter::successors(Some(self.nodes[shape.index()]), |node| {
            node.layer.has_pair().then(|| self.nodes[node.below.index()])
        });
        layers.all(|node| node.layer.right <= Shape::ANY).then_some(range)
    }

    /// Whether it is numbers, or pairs of numbers.
    pub fn is_numeric(&self, shape: Shape) -> bool {
        let node = self.nodes[shape.index()];
        let is_pair = node.run == 1 && node.layer.without_pair() == Layer::NOTHING;
        let are_numbers = |part| self.as_numbers(part).is_some();
        are_numbers(shape) || (is_pair && are_numbers(node.below) && are_numbers(node.layer.right))
    }

    /// Its values that are in a range.
    pub fn within(&mut self, shape: Shape, range: Range) -> Shape {
        if range.least > range.most {
            return Shape::EMPTY;
        }
        if let Some(own) = self.as_built_range(shape) {
            let (least, most) = (own.least.max(range.least), own.most.min(range.most));
            return if least > most { Shape::EMPTY } else { self.built_range(Range { least, most }) };
        }
        let pair = Layer { pair: Source::Built, right: Shape::TOP, ..Layer::NOTHING };
        let mut wanted = Shape::TOP;
        if !range.is_endless() {
            wanted = self.run(Layer { zero: Source::Built, ..pair }, range.width(), Shape::ZERO);
        }
        let wanted = self.run(pair, range.least, wanted);
        self.meet(shape, wanted)
    }

    /// The operator applied this many times. The shape must hold no closure.
    pub fn power(&mut self, operator: Operator, mut times: u32, mut shape: Shape) -> Shape {
        if operator == Operator::Successor {
            return self.run(
                Layer { pair: Source::Built, right: Shape::ZERO, ..Layer::NOTHING },
                times,
                shape,
            );
        }
        // A zero or an aborted value on the way gives itself from then on.
        let mut met = Layer::NOTHING;
        while times > 0 && shape != Shape::EMPTY {
            let node = self.node(shape);
            met.zero = met.zero.max(node.layer.zero);
            met.abort = self.aborts.join(met.abort, node.layer.abort);
            let layers = if node.below == shape { times } else { times.min(node.run) };
            (shape, times) = (self.under(shape, node, layers), times - layers);
        }
        let met = self.leaf(met);
        self.join(shape, met)
    }

    fn built_range(&mut self, range: Range) -> Shape {
        if range.is_endless() {
            self.fuel.stop(Stop::OutOfFuel);
        }
        let above_least = self.run(Layer::data(Source::Built, Shape::ZERO), range.width(), Shape::ZERO);
        self.power(Operator::Successor, range.least, above_least)
    }

    /// Its range, if it is all the numbers in that range as the program builds them.
    fn as_built_range(&self, mut shape: Shape) -> Option<Range> {
        let either = Layer::data(Source::Built, Shape::ZERO);
        let [least, width] = [Layer { zero: Source::Absent, ..either }, either].map(|layer| {
            let node = self.nodes[shape.index()];
            if node.layer != layer {
                return 0;
            }
            shape = node.below;
            node.run
        });
        (shape == Shape::ZERO).then_some(Range { least, most: least.saturating_add(width) })
    }

    /// The operator applied any number of times in a range.
    pub fn powers(&mut self, operator: Operator, times: Range, shape: Shape) -> Shape {
        if let Some(from) = self.as_built_range(shape) {
            return self.built_range(match operator {
                Operator::Successor => from.plus(times),
                Operator::Predecessor => from.minus(times),
            });
        }
        let mut joined = self.power(operator, times.least, shape);
        // `joined` holds the first `covered` powers, and each round nearly doubles them.
        let mut covered = 1;
        while covered <= times.width() {
            let more = covered.min(times.width() + 1 - covered);
            let further = self.power(operator, more, joined);
            (joined, covered) = (self.join(joined, further), covered + more);
        }
        joined
    }

    /// All values that the operator, applied this many times, takes into `wanted`.
    pub fn before_power(&mut self, operator: Operator, times: u32, wanted: Shape) -> Shape {
        match operator {
            // This ignores what is wanted of the rights, and so gives no fewer values.
            Operator::Successor => self.power(Operator::Predecessor, times, wanted),
            Operator::Predecessor => {
                let Layer { zero, abort, .. } = self.top(wanted);
                self.run(
                    Layer { zero, abort, pair: Source::Built, right: Shape::TOP, ..Layer::NOTHING },
                    times,
                    wanted,
                )
            }
        }
    }

    /// One shape for each value of a number, or for each two values of a pair of numbers. None if
    /// there is only one, or more than `most`.
    pub fn each_value(&mut self, shape: Shape, most: u32) -> Option<Vec<Shape>> {
        let each = |shapes: &mut Self, shape: Shape, range: Range| -> Vec<Shape> {
            let values =
                (range.least..=range.most).map(|it| shapes.within(shape, Range { least: it, most: it }));
            values.filter(|&value| value != Shape::EMPTY).collect()
        };
        if let Some(range) = self.as_numbers(shape) {
            return (1..most).contains(&range.width()).then(|| each(self, shape, range));
        }
        let layer = self.top(shape);
        if layer.without_pair() != Layer::NOTHING {
            return None;
        }
        let (left, right) = self.halves(shape);
        let (left_range, right_range) = (self.as_numbers(left)?, self.as_numbers(right)?);
        let count = (left_range.width() + 1).saturating_mul(right_range.width() + 1);
        (2..=most).contains(&count).then(|| {
            let (lefts, rights) = (each(self, left, left_range), each(self, right, right_range));
            let both = lefts.iter().flat_map(|&left| rights.iter().map(move |&right| (left, right)));
            both.map(|(left, right)| self.run(Layer { right, ..layer }, 1, left)).collect()
        })
    }
}
