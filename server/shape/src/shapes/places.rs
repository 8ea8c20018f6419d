//! Unknown parts of the input that know where they are, so that an unbounded one can be named.

use telomare_base::id;
use telomare_term::Step;

use super::{Layer, Node, Shape, Shapes, Source, Table};

/// A path that has taken one step this often in a row is taken to go on like that for ever.
const LONGEST_STREAK: usize = 8;

id! {
    /// A set of [`Place`]s.
    pub(crate) Places
}

impl Places {
    pub const NONE: Self = Self(0);
}

/// A path from the input's root.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Place(pub Vec<Step>);

impl Place {
    /// The step that it ends by repeating for ever.
    pub fn endless_step(&self) -> Option<Step> {
        let streak = self.0.last_chunk::<LONGEST_STREAK>()?;
        streak.iter().all(|&step| step == streak[0]).then_some(streak[0])
    }

    fn then(&self, step: Step) -> Self {
        let mut next = self.clone();
        if self.endless_step() != Some(step) {
            next.0.push(step);
        }
        next
    }
}

pub(super) struct PlaceTable(Table<Vec<Place>>);

impl Default for PlaceTable {
    fn default() -> Self {
        Self([Vec::new()].into_iter().collect())
    }
}

impl Shapes {
    /// Any input, with each part knowing its place.
    pub fn placed_input(&mut self) -> Shape {
        self.placed(vec![Place::default()])
    }

    pub fn places(&self, shape: Shape) -> &[Place] {
        &self.places.0[self.nodes[shape.index()].places.index()]
    }

    fn placed(&mut self, mut places: Vec<Place>) -> Shape {
        for _ in &places {
            self.fuel.spend();
        }
        places.sort();
        places.dedup();
        let places = Places::new(self.places.0.insert_full(places).0);
        self.endless(Layer::data(Source::Input, Shape::ANY), Shape::ANY, places)
    }

    /// Gives a placed node its parts, which are made only when they are asked for.
    #[cold]
    pub(super) fn unfold(&mut self, node: Node) -> Node {
        let [below, right] = [Step::Left, Step::Right].map(|step| {
            self.placed(self.places.0[node.places.index()].iter().map(|place| place.then(step)).collect())
        });
        Node { layer: Layer { right, ..node.layer }, below, ..node }
    }

    pub(super) fn join_endless(&mut self, a: Shape, b: Shape) -> Shape {
        let built = [Shape::TOP, Shape::BLURRED].into_iter().find(|it| [a, b].contains(it));
        built.unwrap_or_else(|| self.placed([self.places(a), self.places(b)].concat()))
    }
}
