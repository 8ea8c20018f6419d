//! What is asked of a shape often enough to be worked out when it is made.

use std::num::Saturating;

use super::{Count, Counted, Layer, Node, Shape, Shapes, Source};

/// What follows from a node, worked out once.
#[derive(Clone, Copy, Default)]
pub(super) struct Facts {
    /// The most cells outside the input that one value has, as a tree. Of a closure only the data
    /// that it captures counts.
    pub weight: Count,
    /// The same, down to the first counted pairs.
    pub uncounted_weight: Count,
    /// The most weight that one counted pair brings, with the uncounted cells directly under it.
    pub weight_per_count: Count,
    pub least_total: u32,
    /// The nodes on the way down the left.
    pub runs: u32,
    /// The most pairs on the way down the right, short of an endless part.
    pub length: u32,
    /// If it is every list of up to this many like items, that number.
    pub like_items: u32,
    pub has_closure: bool,
    /// Whether the `left` of a value may be zero.
    pub may_lack_left: bool,
    pub has_relative_level: bool,
    /// Whether it is one of the nodes that lead back to themselves.
    pub is_endless: bool,
    /// Whether one of those is under its pairs, or it is one.
    pub has_endless_part: bool,
}

impl Shapes {
    pub fn weight(&self, shape: Shape) -> Count {
        self.facts[shape.index()].weight
    }

    pub(super) fn total(&self, shape: Shape) -> u32 {
        self.nodes[shape.index()].total
    }

    pub fn length(&self, shape: Shape) -> u32 {
        self.facts[shape.index()].length
    }

    pub fn has_closure(&self, shape: Shape) -> bool {
        self.facts[shape.index()].has_closure
    }

    pub fn may_lack_left(&self, shape: Shape) -> bool {
        self.facts[shape.index()].may_lack_left
    }

    pub fn has_relative_level(&self, shape: Shape) -> bool {
        self.facts[shape.index()].has_relative_level
    }

    pub fn has_endless_part(&self, shape: Shape) -> bool {
        self.facts[shape.index()].has_endless_part
    }

    pub fn is_endless(&self, shape: Shape) -> bool {
        self.facts[shape.index()].is_endless
    }

    pub(super) fn facts_of(&self, Node { layer, run, below, total, .. }: Node) -> Facts {
        let captured = self.captured_facts(layer.functions);
        let built = |source| Saturating(u64::from(source == Source::Built));
        let leaf = built(layer.zero).max(self.aborts[layer.abort].cells).max(captured.weight);
        let mut facts = Facts {
            weight: leaf,
            uncounted_weight: leaf,
            has_closure: layer.has_function(),
            may_lack_left: layer.has_zero() || (run == 1 && layer.has_pair() && self.top(below).has_zero()),
            has_relative_level: captured.has_relative_level,
            ..Facts::default()
        };
        if !layer.has_pair() {
            return facts;
        }
        let (left, right) = (self.facts[below.index()], self.facts[layer.right.index()]);
        let left_total = self.nodes[below.index()].total;
        // A value ends in a leaf of one of the layers, or goes through them all.
        let through_run = |left: Count, right: Count| {
            let (each, run) = (built(layer.pair) + right, u64::from(run));
            (leaf + each * Saturating(run - 1)).max(left + each * Saturating(run))
        };
        let uncounted = through_run(left.uncounted_weight, right.uncounted_weight);
        facts.weight_per_count = left.weight_per_count.max(right.weight_per_count);
        if layer.counted == Counted::Always {
            facts.weight_per_count = facts.weight_per_count.max(uncounted);
        } else {
            facts.uncounted_weight = uncounted;
        }
        // Each cell is above all counted pairs, or belongs to the nearest one above it.
        let by_total = facts.uncounted_weight + facts.weight_per_count * Saturating(total.into());
        facts.weight = through_run(left.weight, right.weight).min(by_total);
        if layer.without_pair() == Layer::NOTHING {
            let own = u32::from(layer.counted == Counted::Always);
            facts.least_total = left.least_total.saturating_add(right.least_total).saturating_add(own);
        }
        (facts.runs, facts.length) = (left.runs + 1, right.length + 1);
        let tail = self.nodes[layer.right.index()];
        let continues = tail.below == below && tail.layer == Layer { right: tail.layer.right, ..layer };
        let ends = tail.layer == layer.without_pair();
        let is_whole = total == left_total.saturating_add(tail.total).saturating_add(layer.most_counted());
        if run == 1 && layer.has_zero() && is_whole && (ends || (continues && right.like_items > 0)) {
            facts.like_items = right.like_items + 1;
        }
        facts.has_endless_part = left.has_endless_part || right.has_endless_part;
        facts.has_closure |= left.has_closure || right.has_closure;
        facts.has_relative_level |= left.has_relative_level || right.has_relative_level;
        facts
    }
}
