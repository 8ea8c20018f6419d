//! Unknown parts of the input that know where they are, so that an unbounded one can be named.
//!
//! Data has no types, so what is a list and what is a record shows only in how the program takes it
//! apart. Once a place is known for a list, its tails are the same place and its elements share one.

use rustc_hash::{FxHashMap, FxHashSet};
use telomare_base::id;
use telomare_term::Step;

use super::{Layer, Node, Shape, Shapes, Source, Table};
use crate::code::ExprId;
use crate::parts::PathStep::{self, Each, Left, Right};
use crate::parts::{Dimension, InputPart};

/// A path that has gone left this often in a row is inside a number, and goes on like that for ever.
const LEFTS_OF_A_NUMBER: usize = 8;
/// Only a walk down a tree gets this deep, or meets lists nested this often. Places end there.
const MOST_STEPS: usize = 48;
const MOST_LISTS: usize = 4;
/// One projection that takes a place to its tail, and that to its own, this often is walking a list.
const HOPS_OF_A_LIST: usize = 3;
const LONGEST_HOP: usize = 16;

id! {
    /// A set of [`Place`]s.
    pub(crate) Places
}

impl Places {
    pub const NONE: Self = Self(0);
}

/// A path from the input's root.
pub(crate) type Place = Vec<PathStep>;

pub(super) struct PlaceTable {
    sets: Table<Vec<Place>>,
    /// The two parts of each set, while no new list is found.
    halves: FxHashMap<Places, [Shape; 2]>,
    lists: Vec<Place>,
    /// The places that each projection to the right has given.
    projected: FxHashSet<(ExprId, usize, Place)>,
    /// The places inside numbers.
    inside_numbers: FxHashSet<Place>,
}

impl Default for PlaceTable {
    fn default() -> Self {
        Self {
            sets: [Vec::new()].into_iter().collect(),
            halves: FxHashMap::default(),
            lists: Vec::new(),
            projected: FxHashSet::default(),
            inside_numbers: FxHashSet::default(),
        }
    }
}

impl PlaceTable {
    /// The place that these steps come to, by what is known of lists now.
    fn folded(&self, steps: impl IntoIterator<Item = PathStep>) -> Place {
        let mut place = Place::new();
        for step in steps {
            let is_last =
                place.len() == MOST_STEPS || place.iter().filter(|&&it| it == Each).count() > MOST_LISTS;
            match (step, self.lists.contains(&place)) {
                _ if is_last => {}
                (Right, true) => {}
                (Left, true) => place.push(Each),
                (Left, false) if is_inside_number(&place) => {}
                _ => place.push(step),
            }
        }
        place
    }

    fn add_list(&mut self, mut list: Place) {
        // The line is a list from its start, wherever the program begins to walk it.
        if matches!(&list[..], [Left, rest @ ..] if rest.iter().all(|&step| step == Right)) {
            list.truncate(1);
        }
        // The input is no list, and the state is its right.
        if list.is_empty() {
            list.push(Right);
        }
        let list = self.folded(list);
        if !self.lists.contains(&list) {
            let mut all = std::mem::take(&mut self.lists);
            all.push(list);
            all.sort_by_key(Vec::len);
            for list in all {
                let list = self.folded(list);
                self.lists.extend((!self.lists.contains(&list)).then_some(list));
            }
            self.halves.clear();
        }
    }

    /// A number starts below the last pair on its way whose right the program reads.
    fn start_of_number(&self, inside: &[PathStep]) -> Place {
        let run = inside.iter().rposition(|&step| step != Left).map_or(0, |index| index + 1);
        let is_in_line = inside[..run].iter().skip(1).all(|&step| step == Right) && inside[0] == Left;
        // The first left of the input is the line, and the first left in the line picks a character.
        let least = if is_in_line { run.max(1) + 1 } else { run };
        let rights = self.projected.iter().map(|(.., place)| self.folded(place.iter().copied()));
        let pairs = rights.filter_map(|place| {
            let depth = place.iter().zip(inside).take_while(|(a, b)| a == b).count();
            (place.get(depth) == Some(&Right) && depth < inside.len()).then_some(depth + 1)
        });
        inside[..pairs.max().unwrap_or(0).max(least).min(inside.len())].to_vec()
    }
}

fn is_inside_number(place: &[PathStep]) -> bool {
    place.ends_with(&[Left; LEFTS_OF_A_NUMBER])
}

impl Shapes {
    /// Any input, with each part knowing its place.
    pub fn placed_input(&mut self) -> Shape {
        self.placed(vec![Place::new()])
    }

    /// Takes over what another walk has learnt of the input's lists and numbers.
    pub fn learn_places(&mut self, other: Self) {
        let PlaceTable { lists, projected, inside_numbers, .. } = other.places;
        self.places = PlaceTable { lists, projected, inside_numbers, ..PlaceTable::default() };
    }

    #[inline]
    pub fn has_places(&self) -> bool {
        self.places.sets.len() > 1
    }

    #[inline]
    pub fn is_placed(&self, shape: Shape) -> bool {
        self.has_places() && self.nodes[shape.index()].places != Places::NONE
    }

    pub fn places(&self, shape: Shape) -> &[Place] {
        &self.places.sets[self.nodes[shape.index()].places.index()]
    }

    /// Notes that an expression went right this many times from `pair`, and came to `result`.
    pub fn note_rights(&mut self, expression: ExprId, rights: usize, pair: Shape, result: Shape) {
        let (left, _) = self.halves(pair);
        for place in self.places(result).to_vec() {
            // The program may have put a pair of its own in front of a list, and a list is its own tail.
            let sibling = place.strip_suffix(&[Right]).map(|parent| [parent, &[Left]].concat());
            let is_from_above = sibling.is_some_and(|sibling| self.places(left).contains(&sibling))
                || self.top(pair).pair == Source::Input && !self.places.lists.contains(&place);
            if !is_from_above {
                continue;
            }
            let run = place.iter().rev().take_while(|&&step| step == Right).count();
            let earlier = |hop: usize, hops: usize| place[..place.len() - hop * hops].to_vec();
            let is_walked = |&hop: &usize| {
                hop * (HOPS_OF_A_LIST - 1) + rights <= run
                    && (1..HOPS_OF_A_LIST)
                        .all(|hops| self.places.projected.contains(&(expression, rights, earlier(hop, hops))))
            };
            if let Some(hop) = (rights..=LONGEST_HOP).find(is_walked) {
                self.places.add_list(earlier(1, hop * (HOPS_OF_A_LIST - 1) + rights));
            }
            self.places.projected.insert((expression, rights, place));
        }
    }

    /// Notes that the program tests the length of a value.
    pub fn note_list(&mut self, shape: Shape) {
        for place in self.places(shape).to_vec() {
            self.places.add_list(place);
        }
    }

    /// The list or the number that has no end at a place, if the walk has shown it to be one.
    pub fn endless_part(&self, place: &[PathStep]) -> Option<InputPart> {
        let path = self.places.folded(place.iter().copied());
        if is_inside_number(&path) {
            return Some(InputPart { path: self.places.start_of_number(&path), dimension: Dimension::Value });
        }
        self.places.lists.contains(&path).then_some(InputPart { path, dimension: Dimension::Length })
    }

    /// The place inside the number that starts at this one, if the program has counted that down.
    pub fn inside_number(&self, place: &[PathStep]) -> Option<Place> {
        let inside = self.places.folded(place.iter().copied().chain([Left; LEFTS_OF_A_NUMBER]));
        self.places.inside_numbers.contains(&inside).then_some(inside)
    }

    fn placed(&mut self, mut places: Vec<Place>) -> Shape {
        for _ in &places {
            self.fuel.spend();
        }
        places.sort();
        places.dedup();
        let places = Places::new(self.places.sets.intern(places).0);
        self.endless(Layer::data(Source::Input, Shape::ANY), Shape::ANY, places)
    }

    /// Gives a placed node its parts, which are made only when they are asked for.
    #[cold]
    pub(super) fn unfold(&mut self, node: Node) -> Node {
        let [below, right] = self.places.halves.get(&node.places).copied().unwrap_or_else(|| {
            let halves = [Step::Left, Step::Right].map(|step| {
                let then = |place: &Place| self.places.folded(place.iter().copied().chain([step.into()]));
                let places: Vec<Place> = self.places.sets[node.places.index()].iter().map(then).collect();
                self.places.inside_numbers.extend(places.iter().filter(|it| is_inside_number(it)).cloned());
                self.placed(places)
            });
            *self.places.halves.entry(node.places).or_insert(halves)
        });
        Node { layer: Layer { right, ..node.layer }, below, ..node }
    }

    /// A placed value already stands for all plain data, and a join with some would lose its place.
    pub(super) fn absorbs(&self, placed: Shape, other: Shape) -> bool {
        self.is_placed(placed) && !self.has_endless_part(other) && !self.has_closure(other)
    }

    pub(super) fn join_endless(&mut self, a: Shape, b: Shape) -> Shape {
        let built = [Shape::TOP, Shape::BLURRED].into_iter().find(|it| [a, b].contains(it));
        built.unwrap_or_else(|| self.placed([self.places(a), self.places(b)].concat()))
    }
}
