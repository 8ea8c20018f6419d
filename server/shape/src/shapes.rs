//! Shapes: sets of values, each stored once, so that equal shapes have equal numbers.
//!
//! A shape says which of zero, a pair, an aborted value and some closures a value may be. It is a
//! *run* of equal layers down the left, so a range of numbers is two nodes whatever its size.

mod aborts;
mod closures;
mod data;
mod facts;
mod lattice;
mod lists;
mod maps;
mod numbers;
mod places;
mod table;
mod totals;

use std::hash::{Hash, Hasher};
use std::num::Saturating;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use telomare_base::id;
use telomare_term::Step;

pub(crate) use aborts::{Abort, Aborts};
pub(crate) use closures::{
    Callee, Closure, ClosureId, Closures, Functions, Level, Mark, Marks, Members, Slots,
};
pub(crate) use numbers::{Operator, Range};
pub(crate) use places::{Place, Places};

use self::facts::Facts;
use self::table::Table;
use crate::fuel::{Fuel, Stop};

/// Steps or cells. The largest value stands for no bound.
pub(crate) type Count = Saturating<u64>;
pub(crate) const UNBOUNDED: Count = Saturating(u64::MAX);

id! {
    #[derive(Default)]
    pub(crate) Shape
}

impl Shape {
    pub const EMPTY: Self = Self(0);
    /// A zero that the program built.
    pub const ZERO: Self = Self(1);
    pub const INPUT_ZERO: Self = Self(2);
    /// Any part of the input.
    pub const ANY: Self = Self(3);
    pub const ANY_NUMBER: Self = Self(4);
    pub const ANY_STRING: Self = Self(5);
    /// Any value without a closure in it, built or not.
    pub const BLURRED: Self = Self(6);
    /// Every value. This and the rest only ever say what is wanted of a value.
    pub const TOP: Self = Self(7);
    /// What an `if` takes for true.
    pub const TRUE: Self = Self(8);
    pub const NOT_ZERO: Self = Self(9);
    pub const ABORTED: Self = Self(10);
}

/// Whether a zero or a pair is possible, and whether it may be a cell of the program's making.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Source {
    Absent,
    Input,
    Built,
}

/// Whether a pair counts toward totals.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Counted {
    Never,
    Maybe,
    Always,
}

/// What a value may be, apart from the left of its pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Layer {
    pub zero: Source,
    pub pair: Source,
    pub counted: Counted,
    pub abort: Abort,
    pub functions: Functions,
    pub right: Shape,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Node {
    pub layer: Layer,
    /// How often the layer repeats down the left.
    pub run: u32,
    /// The left of the run's last pair.
    pub below: Shape,
    /// The most counted pairs in one value. A join takes the larger, so this can be less than the
    /// parts allow: a pair of lists of up to `n` each may have `n` items in all.
    pub total: u32,
    /// For an unknown part of the input, where it may be.
    places: Places,
}

// A derived hash would take ten small fields one by one.
impl Hash for Node {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Self { layer, run, below, total, places } = *self;
        let flags = layer.zero as u32 | (layer.pair as u32) << 2 | (layer.counted as u32) << 4;
        let rare = flags ^ layer.abort.0 << 6 ^ places.0 << 16;
        for (low, high) in [(below.0, layer.right.0), (run, total), (layer.functions.0, rare)] {
            state.write_u64(u64::from(low) | u64::from(high) << 32);
        }
    }
}

pub(crate) struct Shapes {
    nodes: Table<Node>,
    facts: Vec<Facts>,
    pub closures: Closures,
    pub aborts: Aborts,
    places: places::PlaceTable,
    joins: FxHashMap<(Shape, Shape), Shape>,
    meets: FxHashMap<(Shape, Shape), Shape>,
    mapped: FxHashMap<(Shape, maps::Map), Shape>,
    spines: FxHashMap<Shape, Option<lists::Spine>>,
    shares: FxHashMap<Shape, Rc<[Shape]>>,
    /// Without totals no pair is counted, and there are fewer shapes.
    pub keeps_totals: bool,
    /// A walk that passes it runs out of fuel.
    pub longest_run: u32,
    pub fuel: Fuel,
}

impl Layer {
    pub const NOTHING: Self = Self {
        zero: Source::Absent,
        pair: Source::Absent,
        counted: Counted::Never,
        abort: Abort::NONE,
        functions: Functions::NONE,
        right: Shape::EMPTY,
    };

    pub fn has_zero(self) -> bool {
        self.zero != Source::Absent
    }

    pub fn has_pair(self) -> bool {
        self.pair != Source::Absent
    }

    pub fn has_abort(self) -> bool {
        self.abort != Abort::NONE
    }

    pub fn has_function(self) -> bool {
        self.functions != Functions::NONE
    }

    fn most_counted(self) -> u32 {
        u32::from(self.counted != Counted::Never)
    }

    pub fn without_pair(self) -> Self {
        Self { pair: Source::Absent, counted: Counted::Never, right: Shape::EMPTY, ..self }
    }

    pub fn only_pair(self) -> Self {
        Self { pair: self.pair, counted: self.counted, right: self.right, ..Self::NOTHING }
    }

    /// A zero or a pair from one source.
    fn data(source: Source, right: Shape) -> Self {
        Self { zero: source, pair: source, right, ..Self::NOTHING }
    }
}

impl Shapes {
    pub fn new(keeps_totals: bool, fuel: Fuel) -> Self {
        let mut shapes = Self {
            nodes: Table::default(),
            facts: Vec::new(),
            closures: Closures::default(),
            aborts: Aborts::default(),
            places: places::PlaceTable::default(),
            joins: FxHashMap::default(),
            meets: FxHashMap::default(),
            mapped: FxHashMap::default(),
            spines: FxHashMap::default(),
            shares: FxHashMap::default(),
            keeps_totals,
            longest_run: u32::MAX - 1,
            fuel,
        };
        for zero in [Source::Absent, Source::Built, Source::Input] {
            shapes.leaf(Layer { zero, ..Layer::NOTHING });
        }
        let blurred = Layer { abort: Abort::ANY, ..Layer::data(Source::Built, Shape::BLURRED) };
        let top = Layer { functions: Functions::ALL, right: Shape::TOP, ..blurred };
        for (layer, below) in [
            (Layer::data(Source::Input, Shape::ANY), Shape::ANY),
            (Layer::data(Source::Input, Shape::INPUT_ZERO), Shape::ANY_NUMBER),
            (Layer::data(Source::Input, Shape::ANY_STRING), Shape::ANY_NUMBER),
            (blurred, Shape::BLURRED),
            (top, Shape::TOP),
        ] {
            shapes.endless(layer, below, Places::NONE);
        }
        shapes.run(Layer { zero: Source::Absent, abort: Abort::NONE, ..top }, 1, Shape::TOP);
        shapes.run(Layer { zero: Source::Absent, ..top }, 1, Shape::TOP);
        let last = shapes.leaf(Layer { abort: Abort::ANY, ..Layer::NOTHING });
        debug_assert_eq!(last, Shape::ABORTED);
        shapes
    }

    #[inline]
    pub fn node(&mut self, shape: Shape) -> Node {
        let node = self.nodes[shape.index()];
        if node.places == Places::NONE { node } else { self.unfold(node) }
    }

    /// The top layer. Its `right` is not to be followed; use [`Self::part`] for that.
    #[inline]
    pub fn top(&self, shape: Shape) -> Layer {
        self.nodes[shape.index()].layer
    }

    /// The values of a layer that has no pair.
    pub fn leaf(&mut self, layer: Layer) -> Shape {
        if let Some(closure) = layer.functions.only()
            && !layer.has_zero()
            && !layer.has_abort()
        {
            return self.closures.shape(closure);
        }
        self.intern(layer.without_pair(), 1, Shape::EMPTY, 0)
    }

    /// A pair that the program builds.
    pub fn pair(&mut self, left: Shape, right: Shape, counted: bool) -> Shape {
        let counted = if counted && self.keeps_totals { Counted::Always } else { Counted::Never };
        self.run(Layer { pair: Source::Built, counted, right, ..Layer::NOTHING }, 1, left)
    }

    pub fn run(&mut self, layer: Layer, run: u32, below: Shape) -> Shape {
        self.run_within(layer, run, below, u32::MAX)
    }

    /// The one way to make a node, which gives equal sets the same form as far as it can.
    fn run_within(&mut self, layer: Layer, mut run: u32, mut below: Shape, total: u32) -> Shape {
        if run == 0 {
            return below;
        }
        if !layer.has_pair() || layer.right == Shape::EMPTY {
            return self.leaf(layer);
        }
        if below == Shape::EMPTY {
            let last = self.leaf(layer);
            return if last == Shape::EMPTY { last } else { self.run_within(layer, run - 1, last, total) };
        }
        let (mut under, right) = (self.nodes[below.index()], self.nodes[layer.right.index()]);
        if layer.counted == Counted::Never && right.total == 0 && under.places == Places::NONE {
            if self.fills_hole(layer, below) {
                below = self.run(layer, under.run, under.below);
                under = self.nodes[below.index()];
            }
            if under.layer == layer {
                if under.below == below {
                    return below;
                }
                (run, below) = (run.saturating_add(under.run), under.below);
            }
        }
        let parts = self.nodes[below.index()].total.saturating_add(right.total);
        self.intern(layer, run, below, total.min(parts.saturating_add(layer.most_counted())))
    }

    /// A set of numbers keeps only its last few gaps, so that no shape is as long as its numbers are large.
    fn fills_hole(&self, layer: Layer, below: Shape) -> bool {
        const MOST_RUNS: u32 = 6;
        layer.has_zero()
            && self.facts[below.index()].runs > MOST_RUNS
            && self.top(below) == Layer { zero: Source::Absent, ..layer }
    }

    fn intern(&mut self, layer: Layer, run: u32, below: Shape, total: u32) -> Shape {
        let node = Node { layer, run, below, total, places: Places::NONE };
        let (index, is_new) = self.nodes.intern(node);
        if is_new {
            self.note_new(node);
        }
        Shape::new(index)
    }

    /// The shape that holds one new closure alone. Only [`Self::leaf`] could make it again.
    fn of_new_closure(&mut self, closure: ClosureId) -> Shape {
        let layer = Layer { functions: Functions::of(closure), ..Layer::NOTHING };
        let node = Node { layer, run: 1, below: Shape::EMPTY, total: 0, places: Places::NONE };
        self.note_new(node);
        Shape::new(self.nodes.push(node))
    }

    fn note_new(&mut self, node: Node) {
        self.fuel.spend();
        self.fuel.kept += 1;
        if node.run > self.longest_run {
            self.fuel.stop(Stop::OutOfFuel);
        }
        self.facts.push(self.facts_of(node));
    }

    fn endless(&mut self, layer: Layer, below: Shape, places: Places) -> Shape {
        let (index, is_new) = self.nodes.intern(Node { layer, run: 1, below, total: 0, places });
        if is_new {
            let weight = if layer.pair == Source::Built { UNBOUNDED } else { Saturating(0) };
            self.facts.push(Facts {
                weight,
                uncounted_weight: weight,
                is_endless: true,
                has_endless_part: true,
                may_lack_left: true,
                ..Facts::default()
            });
        }
        Shape::new(index)
    }

    /// What is left of a node under this many of its layers.
    fn under(&mut self, shape: Shape, node: Node, layers: u32) -> Shape {
        if layers >= node.run || node.below == shape {
            node.below
        } else {
            self.intern(node.layer, node.run - layers, node.below, node.total)
        }
    }

    /// The parts of its pairs; both are empty if it has none.
    pub fn halves(&mut self, shape: Shape) -> (Shape, Shape) {
        let node = self.node(shape);
        (self.under(shape, node, 1), node.layer.right)
    }

    /// `left` or `right` of its values. A zero or an aborted value gives itself.
    pub fn part(&mut self, shape: Shape, step: Step) -> Shape {
        let node = self.node(shape);
        if node.layer.has_function() {
            self.fuel.stop(Stop::ProjectsClosure);
        }
        let part = if step == Step::Left { self.under(shape, node, 1) } else { node.layer.right };
        let top = self.top(part);
        if top.zero >= node.layer.zero && !node.layer.has_abort() {
            return part;
        }
        let leaves = self.leaf(node.layer);
        self.join(part, leaves)
    }

    /// All values whose `left` or `right` is in `part`.
    pub fn with_part(&mut self, step: Step, part: Shape) -> Shape {
        let Layer { zero, abort, .. } = self.top(part);
        let (left, right) = if step == Step::Left { (part, Shape::TOP) } else { (Shape::TOP, part) };
        self.run(Layer { zero, abort, pair: Source::Built, right, ..Layer::NOTHING }, 1, left)
    }

    /// A later turn's input.
    pub fn input(&mut self, line: Shape, state: Shape) -> Shape {
        self.run(Layer { pair: Source::Input, right: state, ..Layer::NOTHING }, 1, line)
    }
}
