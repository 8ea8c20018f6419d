//! The closures that a shape may hold: code, and the shapes of the values that it captured.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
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
    /// Nearly every set has one member. Such a set is that closure's number with this bit, and is in no table.
    const SINGLE: u32 = 1 << 31;

    pub(super) fn of(closure: ClosureId) -> Self {
        Self(closure.0 | Self::SINGLE)
    }

    pub(super) fn only(self) -> Option<ClosureId> {
        (self.0 & Self::SINGLE != 0).then_some(ClosureId(self.0 ^ Self::SINGLE))
    }
}

impl Marks {
    pub const NONE: Self = Self(0);
}

pub(crate) type Slots = SmallVec<[Shape; 4]>;
pub(crate) type Members = SmallVec<[ClosureId; 4]>;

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
    sets: Table<Members>,
    marks: Table<SmallVec<[Mark; 2]>>,
    next_stages: FxHashMap<Marks, Marks>,
}

impl Default for Closures {
    fn default() -> Self {
        // The set of all closures has no list, so one that no real set can have stands for it.
        let sets = [SmallVec::new(), SmallVec::from_slice(&[ClosureId(u32::MAX)])];
        Self {
            closures: Table::default(),
            shapes: Vec::new(),
            anchors: Vec::new(),
            sets: sets.into_iter().collect(),
            marks: [SmallVec::new()].into_iter().collect(),
            next_stages: FxHashMap::default(),
        }
    }
}

impl Closures {
    pub fn members(&self, functions: Functions) -> Members {
        match functions.only() {
            Some(closure) => smallvec![closure],
            None => Members::from_slice(&self.sets[functions.index()]),
        }
    }

    pub fn shape(&self, closure: ClosureId) -> Shape {
        self.shapes[closure.index()]
    }

    pub fn marks(&self, marks: Marks) -> &[Mark] {
        &self.marks[marks.index()]
    }

    /// The same marks, each for the stage after its own.
    pub fn next_stages(&mut self, marks: Marks) -> Marks {
        if let Some(&known) = self.next_stages.get(&marks) {
            return known;
        }
        let going_on = self.marks(marks).iter().filter(|mark| mark.stages_left > 1);
        let next = going_on.map(|&mark| Mark { stages_left: mark.stages_left - 1, ..mark }).collect();
        let next = Marks::new(self.marks.intern(next).0);
        *self.next_stages.entry(marks).or_insert(next)
    }

    pub fn only_mark(&mut self, mark: Mark) -> Marks {
        Marks::new(self.marks.intern(smallvec![mark]).0)
    }

    fn union(&mut self, ours: Marks, theirs: Marks) -> Marks {
        if ours == Marks::NONE {
            return theirs;
        }
        let mut all: SmallVec<_> = self.marks(ours).iter().chain(self.marks(theirs)).copied().collect();
        all.sort();
        all.dedup();
        Marks::new(self.marks.intern(all).0)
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
        self.marked_closure(callee, Marks::NONE, slots)
    }

    pub fn marked_closure(&mut self, callee: Callee, marks: Marks, slots: Slots) -> Shape {
        let id = self.intern_closure(Closure { callee, marks, slots });
        self.closures.shape(id)
    }

    pub fn intern_closure(&mut self, closure: Closure) -> ClosureId {
        let (index, is_new) = self.closures.closures.intern(closure);
        let id = ClosureId::new(index);
        if is_new {
            let shape = self.of_new_closure(id);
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
        self.top(shape).functions.only().filter(|&closure| self.closures.shape(closure) == shape)
    }

    pub(super) fn captured_facts(&self, functions: Functions) -> CapturedFacts {
        let mut facts = CapturedFacts::default();
        if functions == Functions::NONE || functions == Functions::ALL {
            return facts;
        }
        for member in self.closures.members(functions) {
            let Closure { callee, slots, .. } = &self.closures[member];
            let weight = slots.iter().fold(Count::default(), |sum, &slot| sum + self.weight(slot));
            facts.weight = facts.weight.max(weight);
            facts.has_relative_level |= matches!(callee, Callee::Level(_, level) if level.is_relative)
                || slots.iter().any(|&slot| self.has_relative_level(slot));
        }
        facts
    }

    /// Closures of one kind are joined slot by slot.
    fn gather(&mut self, mut closures: Members) -> Functions {
        let kind = |shapes: &Self, id: ClosureId| (shapes.closures[id].callee, shapes.closures[id].marks);
        closures.sort_by_key(|&id| kind(self, id));
        let mut members = Members::new();
        for id in closures {
            match members.last_mut() {
                Some(last) if *last == id => {}
                Some(last) if kind(self, *last) == kind(self, id) => {
                    *last = self.slot_by_slot(*last, id, Self::join).expect("a join is never empty");
                }
                _ => members.push(id),
            }
        }
        match members[..] {
            [only] => Functions::of(only),
            _ => Functions::new(self.closures.sets.intern(members).0),
        }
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
            self.gather(self.closures.members(a).into_iter().chain(self.closures.members(b)).collect())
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
            self.closures.members(wanted).into_iter().filter(|&it| self.closures[it].callee.is_like(callee));
        match (like.next(), like.next()) {
            (None, _) => Like::None,
            (Some(closure), None) => Like::One(closure),
            _ => Like::Several,
        }
    }

    pub(super) fn map_closures(
        &mut self,
        functions: Functions,
        mut change: impl FnMut(&mut Self, ClosureId) -> Option<ClosureId>,
    ) -> Functions {
        if let Some(only) = functions.only() {
            return change(self, only).map_or(Functions::NONE, Functions::of);
        }
        let changed =
            self.closures.members(functions).into_iter().filter_map(|id| change(self, id)).collect();
        self.gather(changed)
    }

    /// Puts marks on each closure that a value may be.
    pub fn marked(&mut self, shape: Shape, marks: Marks) -> Shape {
        if marks == Marks::NONE {
            return shape;
        }
        let with_mark = |shapes: &mut Self, id: ClosureId| {
            let mut closure = shapes.closures[id].clone();
            closure.marks = shapes.closures.union(closure.marks, marks);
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
