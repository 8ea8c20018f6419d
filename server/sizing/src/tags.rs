//! The tags of unknown choices, and summaries of the tags inside a value.
//!
//! A filter changes only choices whose tag lies above or below its own. A summary shows without a
//! walk that a value has none, which is the usual case.

use std::hash::BuildHasher;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use telomare_base::id;

use crate::fuel::{Fuel, price};
use crate::{PathId, Paths};

id! {
    /// The path that a choice depends on, numbered in the order of first use.
    pub Tag
}
id! {
    /// An overestimate of the tags inside a value.
    pub SummaryId
}

impl Tag {
    /// The tag of a choice between an abort and a result, which no filter decides.
    pub const NONE: Self = Self(0);
}

impl SummaryId {
    pub const EMPTY: Self = Self(0);
}

/// What a filter assumes of its tag's path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    Zero,
    Pair,
}

/// A tag, and the summaries of the two parts under it.
type Union = (Tag, SummaryId, SummaryId);

/// The unions that are remembered: a few for each summary, and at most this many.
const MOST_UNIONS: usize = 1 << 15;
const NO_UNION: (Union, SummaryId) = ((Tag::NONE, SummaryId::EMPTY, SummaryId::EMPTY), SummaryId::EMPTY);

pub struct Tags {
    /// By path; `Tag::NONE` until its first use.
    by_path: Vec<Tag>,
    entries: Vec<TagEntry>,
    /// A million values have only a few thousand between them.
    summaries: IndexSet<TagSummary, FxBuildHasher>,
    /// The latest union of each hash. Most are asked for again and again.
    unions: Vec<(Union, SummaryId)>,
}

struct TagEntry {
    path: PathId,
    parent: Tag,
    depth: u32,
    /// This tag, and those of its prefixes.
    above: Bits,
    /// This tag, and those that it is a prefix of.
    below: Bits,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct TagSummary {
    tags: Bits,
    least_depth: u32,
    greatest_depth: u32,
}

/// A set of tags, modulo 512.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Bits([u64; 8]);

impl Default for Tags {
    fn default() -> Self {
        let none = Bits::default();
        Self {
            by_path: Vec::new(),
            entries: vec![TagEntry {
                path: PathId::ROOT,
                parent: Tag::NONE,
                depth: 0,
                above: none,
                below: none,
            }],
            summaries: [TagSummary { tags: none, least_depth: u32::MAX, greatest_depth: 0 }]
                .into_iter()
                .collect(),
            unions: vec![NO_UNION],
        }
    }
}

impl Tags {
    /// The path's tag. Its prefixes get theirs first, so the set above a tag never changes.
    pub fn of(&mut self, path: PathId, paths: &Paths, fuel: &mut Fuel) -> Tag {
        if self.by_path.len() <= path.index() {
            self.by_path.resize(path.index() + 1, Tag::NONE);
        }
        let prefixes = std::iter::successors(Some(path), |&path| paths.parent(path));
        let untagged: Vec<PathId> =
            prefixes.take_while(|path| self.by_path[path.index()] == Tag::NONE).collect();
        for &path in untagged.iter().rev() {
            self.add(path, paths, fuel);
        }
        self.by_path[path.index()]
    }

    fn add(&mut self, path: PathId, paths: &Paths, fuel: &mut Fuel) {
        let tag = Tag::new(self.entries.len());
        let parent = paths.parent(path).map_or(Tag::NONE, |parent| self.by_path[parent.index()]);
        let mut above = self.entries[parent.index()].above;
        above.insert(tag);
        self.entries.push(TagEntry { path, parent, depth: paths.depth(path), above, below: Bits::default() });
        self.by_path[path.index()] = tag;
        fuel.charge(price::TAG);
        let mut prefix = tag;
        while prefix != Tag::NONE && self.entries[prefix.index()].below.insert(tag) {
            prefix = self.entries[prefix.index()].parent;
            fuel.charge(price::STEP);
        }
    }

    pub fn path(&self, tag: Tag) -> Option<PathId> {
        (tag != Tag::NONE).then(|| self.entries[tag.index()].path)
    }

    /// The depth of the deepest tag inside a value.
    pub fn greatest_depth(&self, summary: SummaryId) -> u32 {
        self.summaries[summary.index()].greatest_depth
    }

    /// Whether assuming `side` of `tag` decides a choice on `other`. All below a zero is zero, and
    /// all above a pair is a pair.
    pub fn decides(&self, tag: Tag, side: Side, other: Tag, paths: &Paths) -> bool {
        let (this, that) = (&self.entries[tag.index()], &self.entries[other.index()]);
        // The sets rule out most without a walk up the paths. Those of no tag are empty.
        other != Tag::NONE
            && match side {
                Side::Zero => this.below.contains(other) && paths.is_prefix(this.path, that.path),
                Side::Pair => this.above.contains(other) && paths.is_prefix(that.path, this.path),
            }
    }

    /// False only if that assumption decides no choice in a value with this summary.
    #[inline]
    pub fn may_decide(&self, tag: Tag, side: Side, summary: SummaryId) -> bool {
        if summary == SummaryId::EMPTY {
            return false;
        }
        let (entry, summary) = (&self.entries[tag.index()], &self.summaries[summary.index()]);
        match side {
            Side::Zero => summary.greatest_depth >= entry.depth && summary.tags.meets(&entry.below),
            Side::Pair => summary.least_depth <= entry.depth && summary.tags.meets(&entry.above),
        }
    }

    /// The summary of a value with these parts, which is a choice on `tag` unless that is none.
    #[inline]
    pub fn summarise(&mut self, tag: Tag, a: SummaryId, b: SummaryId, fuel: &mut Fuel) -> SummaryId {
        if tag == Tag::NONE && (a == b || a == SummaryId::EMPTY || b == SummaryId::EMPTY) {
            return a.max(b);
        }
        let slot = FxBuildHasher.hash_one((tag, a, b)) as usize & (self.unions.len() - 1);
        if self.unions[slot].0 != (tag, a, b) {
            self.unions[slot] = ((tag, a, b), self.unite(tag, a, b));
        }
        let union = self.unions[slot].1;
        if union != a && union != b {
            fuel.charge(price::TAG_SET);
        }
        if self.unions.len() < (self.summaries.len() * 4).min(MOST_UNIONS) {
            self.unions = vec![NO_UNION; self.unions.len() * 8];
        }
        union
    }

    fn unite(&mut self, tag: Tag, a: SummaryId, b: SummaryId) -> SummaryId {
        let (first, second) = (&self.summaries[a.index()], &self.summaries[b.index()]);
        let mut union = TagSummary {
            tags: Bits(std::array::from_fn(|word| first.tags.0[word] | second.tags.0[word])),
            least_depth: first.least_depth.min(second.least_depth),
            greatest_depth: first.greatest_depth.max(second.greatest_depth),
        };
        if tag != Tag::NONE {
            let depth = self.entries[tag.index()].depth;
            union.tags.insert(tag);
            union.least_depth = union.least_depth.min(depth);
            union.greatest_depth = union.greatest_depth.max(depth);
        }
        SummaryId::new(self.summaries.insert_full(union).0)
    }
}

impl Bits {
    /// Returns whether the tag is new to the set.
    fn insert(&mut self, tag: Tag) -> bool {
        let (word, bit) = (&mut self.0[tag.index() / 64 % 8], 1 << (tag.index() % 64));
        let is_new = *word & bit == 0;
        *word |= bit;
        is_new
    }

    fn contains(&self, tag: Tag) -> bool {
        self.0[tag.index() / 64 % 8] >> (tag.index() % 64) & 1 == 1
    }

    fn meets(&self, other: &Bits) -> bool {
        self.0.iter().zip(&other.0).fold(0, |common, (a, b)| common | a & b) != 0
    }
}
