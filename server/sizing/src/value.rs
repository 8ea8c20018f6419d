//! The values of both passes. They are hash-consed, so equal values have equal ids.

mod closure;
pub mod flag;

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use telomare_base::id;
use telomare_term::Step;
use telomare_term::core::SiteId;

use self::flag::Flags;
use crate::bytecode::BodyId;
use crate::fuel::{Fuel, Interrupt, price};
use crate::tags::{SummaryId, Tag, Tags};
use crate::{Computed, PathId, Paths};

/// An index into [`Values`]; or, by its two top bits, a number or a run of cut slots.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value(u32);

id! {
    /// A place in the running pass's own table of evidence.
    pub Origin
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Structure {
    Zero,
    Pair(Value, Value),
    Code(BodyId),
    Abort,
    /// The unknown data at a path.
    Input(PathId),
    /// Stands for a part of an environment that its closure's code never reads.
    Cut,

    // Only the restriction pass makes these.
    /// Data or a function that the pass does not follow.
    Any(Computed),
    /// An `if` on unknown data, inside a validator.
    Switch {
        condition: Value,
        otherwise: Value,
        then: Value,
    },
    /// A part of a `Switch`.
    Opaque,
    /// A fault inside a validator, which is harmless until something needs the value.
    Poison(Origin),

    // Only the symbolic pass makes these.
    /// One of two values. Filters take the first for the one where the tag's path is zero.
    Either(Tag, Value, Value),
    Aborted {
        message: Value,
        origin: Origin,
    },
    /// What a refinement that holds applies to its value.
    Pass,
    /// A site's test, which rejects unbounded input.
    Test {
        code: Value,
        site: SiteId,
    },
    /// A site at one level. Below the first, it has saved the first level's frame.
    Rec {
        site: SiteId,
        level: u32,
        saved: Value,
    },
}

pub struct Values {
    pub fuel: Fuel,
    pub paths: Paths,
    pub tags: Tags,
    /// By path: whether it is a prefix of a path that is assumed to be zero.
    pub bounded: Vec<bool>,
    nodes: Vec<Stored>,
    /// The values that no node's `parent` names.
    interned: FxHashMap<Structure, Value>,
    /// The calls that no node's `cache` holds.
    calls: FxHashMap<(Value, Value), Value>,
    /// Scratch space for trimming closures.
    kept: Vec<Value>,
}

/// Most values get one parent and one use, so slots in the node spare most table look-ups.
#[derive(Clone, Copy)]
struct Stored {
    structure: Structure,
    flags: Flags,
    summary: SummaryId,
    /// The first value made with this one as its younger part.
    parent: Value,
    /// For a pair: the first function applied to it, and the result. For a level: the next one.
    /// For others: the two projections.
    cache: [Value; 2],
}

const NUMBER: u32 = 0b10 << 30;
const CUT: u32 = 0b11 << 30;
const PAYLOAD: u32 = !CUT;
/// Enough for a large program. Pages that stay untouched cost nothing.
const RESERVED_NODES: usize = 1 << 16;

impl Value {
    pub const ZERO: Self = Self(NUMBER);
    /// Marks an empty slot.
    pub const NONE: Self = Self(0);

    pub fn number(number: u32) -> Option<Self> {
        (number <= PAYLOAD).then_some(Self(NUMBER | number))
    }

    pub fn as_number(self) -> Option<u32> {
        (self.0 & CUT == NUMBER).then_some(self.0 & PAYLOAD)
    }

    pub fn code(body: BodyId) -> Self {
        Self(body.0 + 1)
    }

    /// A second name for a function, for remembering its calls under other rules.
    pub fn alias(self) -> Self {
        Self(self.0 | NUMBER)
    }
}

impl Values {
    pub fn new(fuel: Fuel) -> Self {
        Self {
            fuel,
            paths: Paths::default(),
            tags: Tags::default(),
            bounded: Vec::new(),
            nodes: Vec::with_capacity(RESERVED_NODES),
            interned: FxHashMap::default(),
            calls: FxHashMap::default(),
            kept: Vec::new(),
        }
    }

    /// Forgets every value, and makes those of the program's code.
    pub fn reset(&mut self, body_count: usize) {
        self.nodes.clear();
        self.interned.clear();
        self.calls.clear();
        self.tags = Tags::default();
        // This node takes the id of `Value::NONE`.
        self.push(Structure::Zero);
        for body in 0..body_count {
            self.push(Structure::Code(BodyId::new(body)));
        }
    }

    #[inline]
    pub fn structure(&self, value: Value) -> Structure {
        match value.0 {
            ..NUMBER => self.nodes[value.0 as usize].structure,
            NUMBER => Structure::Zero,
            CUT.. => Structure::Cut,
            number => Structure::Pair(Value(number - 1), Value::ZERO),
        }
    }

    #[inline]
    pub fn flags(&self, value: Value) -> Flags {
        match value.0 {
            ..NUMBER => self.nodes[value.0 as usize].flags,
            NUMBER => flag::ZERO,
            CUT.. => flag::CUT | flag::HOLDS_CUT,
            _ => flag::PAIR,
        }
    }

    #[inline]
    pub fn has(&self, value: Value, flags: Flags) -> bool {
        self.flags(value) & flags != 0
    }

    #[inline]
    pub fn summary(&self, value: Value) -> SummaryId {
        self.node(value).map_or(SummaryId::EMPTY, |node| node.summary)
    }

    #[inline]
    pub fn pair(&mut self, left: Value, right: Value) -> Value {
        if right == Value::ZERO
            && let Some(successor) = left.as_number().and_then(|number| Value::number(number + 1))
        {
            return successor;
        }
        self.with_parts(Structure::Pair(left, right), left, right)
    }

    /// A choice, even between equal sides.
    pub fn either(&mut self, tag: Tag, zero: Value, pair: Value) -> Value {
        self.with_parts(Structure::Either(tag, zero, pair), zero, pair)
    }

    #[inline(always)]
    fn with_parts(&mut self, structure: Structure, a: Value, b: Value) -> Value {
        // Read as signed, values that are no nodes are negative.
        let younger = Value((a.0 as i32).max(b.0 as i32) as u32);
        match self.node(younger).map(|node| node.parent) {
            Some(Value::NONE) => {
                let value = self.push(structure);
                self.nodes[younger.0 as usize].parent = value;
                value
            }
            Some(parent) if self.nodes[parent.0 as usize].structure == structure => parent,
            _ => self.intern(structure),
        }
    }

    /// A value of any structure but a number, code, a pair or a choice, which have their own makers.
    pub fn intern(&mut self, structure: Structure) -> Value {
        match self.interned.entry(structure) {
            Entry::Occupied(known) => {
                self.fuel.charge(price::VISIT);
                *known.get()
            }
            Entry::Vacant(slot) => {
                slot.insert(Value(self.nodes.len() as u32));
                self.fuel.charge(price::TABLE_ENTRY);
                self.push(structure)
            }
        }
    }

    /// The unknown at a path. Each is made once, from its parent, so it needs no table.
    pub fn input(&mut self, path: PathId) -> Value {
        self.fuel.charge(price::PATH);
        self.push(Structure::Input(path))
    }

    /// The next level of a site below its first. It is made once, from the level above.
    pub fn next_level(&mut self, rec: Value, next: Structure) -> Value {
        self.projection(rec, Step::Left).unwrap_or_else(|| {
            let next = self.push(next);
            self.remember_projection(rec, Step::Left, next)
        })
    }

    #[inline(always)]
    fn push(&mut self, structure: Structure) -> Value {
        let (tag, a, b) = match structure {
            Structure::Pair(left, right) => (Tag::NONE, left, right),
            Structure::Either(tag, zero, pair) => (tag, zero, pair),
            Structure::Rec { saved, .. } => (Tag::NONE, saved, Value::ZERO),
            _ => (Tag::NONE, Value::ZERO, Value::ZERO),
        };
        let summary = self.tags.summarise(tag, self.summary(a), self.summary(b), &mut self.fuel);
        let flags = flag::of(structure, self);
        self.fuel.charge(price::VALUE);
        self.nodes.push(Stored { structure, flags, summary, parent: Value::NONE, cache: [Value::NONE; 2] });
        Value(self.nodes.len() as u32 - 1)
    }

    /// The projection of a choice or an unknown, if it was made before.
    #[inline]
    pub fn projection(&self, value: Value, step: Step) -> Option<Value> {
        Some(self.nodes[value.0 as usize].cache[step as usize]).filter(|&part| part != Value::NONE)
    }

    pub fn remember_projection(&mut self, value: Value, step: Step, part: Value) -> Value {
        self.nodes[value.0 as usize].cache[step as usize] = part;
        part
    }

    /// The result of an earlier call. Caps and facts only grow, so nothing needs replaying.
    #[inline]
    pub fn result(&self, function: Value, env: Value) -> Option<Value> {
        match self.node(env) {
            Some(&Stored { structure: Structure::Pair(..), cache: [Value::NONE, _], .. }) => None,
            Some(&Stored { structure: Structure::Pair(..), cache: [first, result], .. })
                if first == function =>
            {
                Some(result)
            }
            _ => self.calls.get(&(function, env)).copied(),
        }
    }

    #[inline]
    pub fn remember_result(&mut self, function: Value, env: Value, result: Value) {
        match self.nodes.get_mut(env.0 as usize) {
            Some(Stored { structure: Structure::Pair(..), cache: cache @ [Value::NONE, _], .. }) => {
                *cache = [function, result]
            }
            _ => {
                self.fuel.charge(price::TABLE_ENTRY);
                self.calls.insert((function, env), result);
            }
        }
    }

    /// Refuses a value whose answer to the coming question was cut away.
    pub fn require_uncut(&self, value: Value, flags: Flags) -> Result<(), Interrupt> {
        if self.has(value, flags) { Err(Interrupt::NeedsWholeClosures) } else { Ok(()) }
    }

    /// None for a number or a cut, whose ids lie past every node.
    #[inline]
    fn node(&self, value: Value) -> Option<&Stored> {
        self.nodes.get(value.0 as usize)
    }
}
