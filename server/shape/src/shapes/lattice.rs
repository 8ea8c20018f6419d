//! Union and intersection of shapes. Each may give more values than it must, and never fewer.

use telomare_base::with_stack;

use super::{Abort, Counted, Layer, Node, Shape, Shapes, Source};

impl Shapes {
    #[inline]
    pub fn join(&mut self, a: Shape, b: Shape) -> Shape {
        if a == b || b == Shape::EMPTY {
            a
        } else if a == Shape::EMPTY {
            b
        } else {
            self.join_distinct(a.min(b), a.max(b))
        }
    }

    fn join_distinct(&mut self, a: Shape, b: Shape) -> Shape {
        if self.is_longer_list(b, a) {
            return b;
        }
        if let Some((placed, _)) = [(a, b), (b, a)].into_iter().find(|&(a, b)| self.absorbs(a, b)) {
            return placed;
        }
        if let Some(&known) = self.joins.get(&(a, b)) {
            return known;
        }
        if !self.fuel.spend() {
            return Shape::EMPTY;
        }
        let joined = if self.is_endless(a) && self.is_endless(b) {
            self.join_endless(a, b)
        } else {
            with_stack(|| self.join_nodes(a, b))
        };
        self.joins.insert((a, b), joined);
        joined
    }

    /// Spares a walk down both lists. A node is made after its parts, so the longer has the greater number.
    fn is_longer_list(&self, longer: Shape, shorter: Shape) -> bool {
        let (long, short) = (self.nodes[longer.index()], self.nodes[shorter.index()]);
        (1..self.facts[longer.index()].like_items).contains(&self.facts[shorter.index()].like_items)
            && long.below == short.below
            && long.layer == Layer { right: long.layer.right, ..short.layer }
    }

    fn join_nodes(&mut self, a: Shape, b: Shape) -> Shape {
        let (first, second) = (self.node(a), self.node(b));
        let (x, y) = (first.layer, second.layer);
        let counted = match (x.has_pair(), y.has_pair()) {
            (true, true) if x.counted != y.counted => Counted::Maybe,
            (true, _) => x.counted,
            (false, _) => y.counted,
        };
        let layer = Layer {
            zero: x.zero.max(y.zero),
            pair: x.pair.max(y.pair),
            counted,
            abort: self.aborts.join(x.abort, y.abort),
            functions: self.join_functions(x.functions, y.functions),
            right: self.join(x.right, y.right),
        };
        let run = common_run((a, first), (b, second));
        let (left, other_left) = (self.under(a, first, run), self.under(b, second, run));
        let below = self.join(left, other_left);
        self.run_within(layer, run, below, first.total.max(second.total))
    }

    /// The values of `shape` that are in `wanted`. Only the values of `wanted` count: what is known of
    /// sources, totals, sizes, marks and levels stays as `shape` has it.
    #[inline]
    pub fn meet(&mut self, shape: Shape, wanted: Shape) -> Shape {
        if shape == wanted || shape == Shape::EMPTY || wanted == Shape::TOP {
            shape
        } else if wanted == Shape::EMPTY {
            wanted
        } else {
            self.meet_distinct(shape, wanted)
        }
    }

    fn meet_distinct(&mut self, shape: Shape, wanted: Shape) -> Shape {
        if self.is_endless(shape) && self.is_endless(wanted) {
            return shape;
        }
        if let Some(&known) = self.meets.get(&(shape, wanted)) {
            return known;
        }
        if !self.fuel.spend() {
            return Shape::EMPTY;
        }
        let met = with_stack(|| self.meet_nodes(shape, wanted));
        self.meets.insert((shape, wanted), met);
        met
    }

    fn meet_nodes(&mut self, shape: Shape, wanted: Shape) -> Shape {
        let (node, other) = (self.node(shape), self.node(wanted));
        let layer = Layer {
            zero: if other.layer.has_zero() { node.layer.zero } else { Source::Absent },
            abort: if other.layer.has_abort() { node.layer.abort } else { Abort::NONE },
            functions: self.meet_functions(node.layer.functions, other.layer.functions),
            right: self.meet(node.layer.right, other.layer.right),
            ..node.layer
        };
        if layer.right == Shape::EMPTY {
            return self.leaf(layer);
        }
        let run = common_run((shape, node), (wanted, other));
        let (left, wanted_left) = (self.under(shape, node, run), self.under(wanted, other, run));
        let below = self.meet(left, wanted_left);
        self.run_within(layer, run, below, node.total)
    }
}

/// How many layers two nodes can be taken together. One whose left is itself repeats for ever.
fn common_run(a: (Shape, Node), b: (Shape, Node)) -> u32 {
    let run = |(shape, node): (Shape, Node)| if node.below == shape { u32::MAX } else { node.run };
    run(a).min(run(b))
}
