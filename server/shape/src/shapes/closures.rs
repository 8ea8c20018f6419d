//! The closures that a shape may hold: code, and the shapes of the values that it captured.

use smallvec::SmallVec;
use telomare_base::id;
use telomare_term::core::{FunctionId, SiteId};

use super::{Count, Layer, Shape, Shapes, Table};
use crate::code::LambdaId;

id! {
    pub(crate) ClosureId
}
id! {
    /// A set of closures, no two of one kind.
    pub(crate) Functions
}
id! {
    /// A set of [`Mark`]s.
    pub(crate) Marks
}

impl Functions {
    pub const NONE: Self = Self(0);
    /// Only for what is wanted of a value.
    pub const ALL: Self = Self(1);
}

impl Marks {
    pub const NONE: Self = Self(0);
}

pub(crate) type Slots = SmallVec<[Shape; 4]>;

#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Closure {
    pub callee: Callee,
    pub marks: Marks,
    pub slots: Slots,
}

// A derived clone would copy the slots one by one.
impl Clone for Closure {
    fn clone(&self) -> Self {
        Self { slots: Slots::from_slice(&self.slots), ..*self }
    }
}

/// What runs when a closure is applied. Numerals and recursions are built in, so no tower is ever built.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Callee {
    Lambda(LambdaId),
    /// `$n`.
    Numeral(u32),
    /// `$n f`, with `f` in its slot.
    Repeat(u32),
    /// A triple that waits for its site.
    Triple,
    Site(SiteId),
    Level(SiteId, Level),
}

/// Which test of a recursion a closure runs. The first is 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Level {
    /// Whether it counts from the level at which the walk entered the recursion. Calls that differ
    /// only in that level then share their result.
    pub is_relative: bool,
    pub depth: u32,
}

impl Level {
    pub const FIRST: Self = Self { is_relative: false, depth: 1 };

    pub fn below(self, levels: u32) -> Self {
        Self { depth: self.depth.saturating_add(levels), ..self }
    }
}

/// A closure with its level taken out.
#[derive(Clone, Copy)]
pub(crate) struct Anchor {
    /// The same closure, with its level counted from `origin`.
    pub relative: ClosureId,
    pub site: SiteId,
    pub origin: Level,
}

/// Says that applying a closure is one stage of a call of a definition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Mark {
    pub function: FunctionId,
    pub stages_left: u32,
}

#[derive(Clone, Copy, Default)]
pub(super) struct CapturedFacts {
    pub weight: Count,
    pub has_relative_level: bool,
}

pub(crate) struct Closures {
    closures: Table<Closure>,
    /// By closure: the shape that holds it alone.
    shapes: Vec<Shape>,
    /// By closure, once it has been asked for.
    anchors: Vec<Option<Option<Anchor>>>,
    sets: Table<SmallVec<[ClosureId; 2]>>,
    /// By set.
    facts: Vec<CapturedFacts>,
    marks: Table<SmallVec<[Mark; 2]>>,
}

impl Default for Closures {
    fn default() -> Self {
        // The set of all closures has no list, so one that no real set can have stands for it.
        let sets = [SmallVec::new(), SmallVec::from_slice(&[ClosureId(u32::MAX)])];
        Self {
            closures: Table::default(),
            shapes: Vec::new(),
            anchors: Vec::new(),
            facts: vec![CapturedFacts::default(); sets.len()],
            sets: sets.into_iter().collect(),
            marks: [SmallVec::new()].into_iter().collect(),
        }
    }
}

impl Closures {
    pub fn members(&self, functions: Functions) -> &[ClosureId] {
        &self.sets[functions.index()]
    }

    pub fn shape(&self, closure: ClosureId) -> Shape {
        self.shapes[closure.index()]
    }

    pub fn marks(&self, marks: Marks) -> &[Mark] {
        &self.marks[marks.index()]
    }

    pub(super) fn facts(&self, functions: Functions) -> CapturedFacts {
        self.facts[functions.index()]
    }
}

impl std::ops::Index<ClosureId> for Closures {
    type Output = Closure;

    fn index(&self, id: ClosureId) -> &Closure {
        &self.closures[id.index()]
    }
}

impl Callee {
    /// Whether they run the same code on slots that mean the same.
    fn is_like(self, other: Self) -> bool {
        match (self, other) {
            (Self::Level(site, _), Self::Level(other_site, _)) => site == other_site,
            _ => self == other,
        }
    }
}

impl Shapes {
    pub fn closure(&mut self, callee: Callee, slots: Slots) -> Shape {
        let id = self.intern_closure(Closure { callee, marks: Marks::NONE, slots });
        self.closures.shape(id)
    }

    pub fn intern_closure(&mut self, closure: Closure) -> ClosureId {
        let (index, is_new) = self.closures.closures.insert_full(closure);
        let id = ClosureId::new(index);
        if is_new {
            let functions = self.functions(SmallVec::from_slice(&[id]));
            let shape = self.leaf(Layer { functions, ..Layer::NOTHING });
            self.closures.shapes.push(shape);
            self.closures.anchors.push(None);
        }
        id
    }

    /// For a level, or a closure that captured an inner one as a step's lambdas do. None if that
    /// changes nothing, or if another relative level in it would lose its meaning.
    #[inline]
    pub fn anchor(&mut self, id: ClosureId) -> Option<Anchor> {
        self.closures.anchors[id.index()].unwrap_or_else(|| {
            let anchor = self.find_anchor(id).filter(|anchor| anchor.relative != id);
            *self.closures.anchors[id.index()].insert(anchor)
        })
    }

    fn find_anchor(&mut self, id: ClosureId) -> Option<Anchor> {
        let mut closure = self.closures[id].clone();
        if let Callee::Level(site, origin) = closure.callee {
            if closure.slots.iter().any(|&slot| self.has_relative_level(slot)) {
                return None;
            }
            closure.callee = Callee::Level(site, Level { is_relative: true, depth: 0 });
            return Some(Anchor { relative: self.intern_closure(closure), site, origin });
        }
        let (place, inner) = closure.slots.iter().enumerate().find_map(|(place, &slot)| {
            let inner = self.only_closure(slot)?;
            let Callee::Level(_, level) = self.closures[inner].callee else { return None };
            (level.depth > u32::from(!level.is_relative)).then_some((place, inner))
        })?;
        closure.slots[place] = Shape::EMPTY;
        let mut inner = self.closures[inner].clone();
        if closure.slots.iter().chain(&inner.slots).any(|&slot| self.has_relative_level(slot)) {
            return None;
        }
        // It counts from the level that made it, so that a step is called as it stands.
        let Callee::Level(site, level) = inner.callee else { return None };
        inner.callee = Callee::Level(site, Level { is_relative: true, depth: 1 });
        let inner = self.intern_closure(inner);
        closure.slots[place] = self.closures.shape(inner);
        Some(Anchor {
            relative: self.intern_closure(closure),
            site,
            origin: Level { depth: level.depth - 1, ..level },
        })
    }

    /// The closure, if the shape holds nothing else.
    pub fn only_closure(&self, shape: Shape) -> Option<ClosureId> {
        match *self.closures.members(self.top(shape).functions) {
            [closure] if self.closures.shapes.get(closure.index()) == Some(&shape) => Some(closure),
            _ => None,
        }
    }

    fn functions(&mut self, members: SmallVec<[ClosureId; 2]>) -> Functions {
        let (index, is_new) = self.closures.sets.insert_full(members);
        if is_new {
            let mut facts = CapturedFacts::default();
            for &member in &self.closures.sets[index] {
                let Closure { callee, slots, .. } = &self.closures[member];
                facts.weight = slots
                    .iter()
                    .fold(Count::default(), |sum, &slot| sum + self.weight(slot))
                    .max(facts.weight);
                facts.has_relative_level |= matches!(callee, Callee::Level(_, level) if level.is_relative)
                    || slots.iter().any(|&slot| self.has_relative_level(slot));
            }
            self.closures.facts.push(facts);
        }
        Functions::new(index)
    }

    /// Closures of one kind are joined slot by slot.
    fn gather(&mut self, mut closures: SmallVec<[ClosureId; 2]>) -> Functions {
        let kind = |shapes: &Self, id: ClosureId| (shapes.closures[id].callee, shapes.closures[id].marks);
        closures.sort_by_key(|&id| kind(self, id));
        let mut members = SmallVec::<[ClosureId; 2]>::new();
        for id in closures {
            match members.last_mut() {
                Some(last) if *last == id => {}
                Some(last) if kind(self, *last) == kind(self, id) => {
                    *last = self.slot_by_slot(*last, id, Self::join).expect("a join is never empty");
                }
                _ => members.push(id),
            }
        }
        self.functions(members)
    }

    fn slot_by_slot(
        &mut self,
        first: ClosureId,
        second: ClosureId,
        combine: fn(&mut Self, Shape, Shape) -> Shape,
    ) -> Option<ClosureId> {
        let mut closure = self.closures[first].clone();
        for (index, slot) in closure.slots.iter_mut().enumerate() {
            *slot = combine(self, *slot, self.closures[second].slots[index]);
        }
        let is_possible = !closure.slots.contains(&Shape::EMPTY) || self.fuel.stop.is_some();
        is_possible.then(|| self.intern_closure(closure))
    }

    pub(super) fn join_functions(&mut self, a: Functions, b: Functions) -> Functions {
        if a == b || b == Functions::NONE || a == Functions::ALL {
            a
        } else if a == Functions::NONE || b == Functions::ALL {
            b
        } else {
            self.gather(self.closures.members(a).iter().chain(self.closures.members(b)).copied().collect())
        }
    }

    pub(super) fn meet_functions(&mut self, functions: Functions, wanted: Functions) -> Functions {
        if functions == wanted || functions == Functions::NONE || wanted == Functions::ALL {
            return functions;
        }
        self.map_closures(functions, |shapes, id| match shapes.like(shapes.closures[id].callee, wanted) {
            Like::None => None,
            Like::One(other) => shapes.slot_by_slot(id, other, Self::meet),
            Like::Several => Some(id),
        })
    }

    /// What `wanted` asks of the slots of a closure: nothing if it wants no such closure, and an
    /// empty list if any will do.
    pub fn wanted_slots(&self, callee: Callee, wanted: Shape) -> Option<Slots> {
        match self.like(callee, self.top(wanted).functions) {
            Like::None => None,
            Like::One(closure) => Some(self.closures[closure].slots.clone()),
            Like::Several => Some(Slots::new()),
        }
    }

    /// Marks and levels are the walk's own notes, and no part of what is wanted.
    fn like(&self, callee: Callee, wanted: Functions) -> Like {
        if wanted == Functions::ALL {
            return Like::Several;
        }
        let mut like =
            self.closures.members(wanted).iter().filter(|&&it| self.closures[it].callee.is_like(callee));
        match (like.next(), like.next()) {
            (None, _) => Like::None,
            (Some(&closure), None) => Like::One(closure),
            _ => Like::Several,
        }
    }

    pub(super) fn map_closures(
        &mut self,
        functions: Functions,
        mut change: impl FnMut(&mut Self, ClosureId) -> Option<ClosureId>,
    ) -> Functions {
        let members = SmallVec::<[ClosureId; 2]>::from_slice(self.closures.members(functions));
        let changed = members.into_iter().filter_map(|id| change(self, id)).collect();
        self.gather(changed)
    }

    /// Puts a mark on each closure that a value may be.
    pub fn marked(&mut self, shape: Shape, mark: Mark) -> Shape {
        let with_mark = |shapes: &mut Self, id: ClosureId| {
            let mut closure = shapes.closures[id].clone();
            let mut marks = SmallVec::from_slice(shapes.closures.marks(closure.marks));
            if let Err(place) = marks.binary_search(&mark) {
                marks.insert(place, mark);
            }
            closure.marks = Marks::new(shapes.closures.marks.insert_full(marks).0);
            shapes.intern_closure(closure)
        };
        if let Some(closure) = self.only_closure(shape) {
            let marked = with_mark(self, closure);
            return self.closures.shape(marked);
        }
        let node = self.node(shape);
        if !node.layer.has_function() {
            return shape;
        }
        let functions = self.map_closures(node.layer.functions, |shapes, id| Some(with_mark(shapes, id)));
        let left = self.under(shape, node, 1);
        self.run_within(Layer { functions, ..node.layer }, 1, left, node.total)
    }
}

enum Like {
    None,
    One(ClosureId),
    Several,
}
