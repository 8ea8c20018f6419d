//! What the branches taken say about which values are pairs.

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use telomare_base::with_stack;
use telomare_bound::PathStep;

use super::Round;
use crate::heap::{NodeId, Value};
use crate::interpreter::Interpreter;
use crate::stop::Outcome;

/// Values that are known to be pairs.
pub(super) type Facts = BTreeSet<NodeId>;

/// By condition and way taken: the facts, or none if that way is impossible.
type Memo = FxHashMap<(NodeId, bool), Option<Rc<Facts>>>;

/// A value that is `from` with `amount` pairs taken off its left, as `dMinus` gives.
#[derive(Clone, Copy)]
pub(super) struct Difference {
    pub(super) from: NodeId,
    pub(super) amount: NodeId,
}

impl Interpreter<'_> {
    /// This sees through `and`, `not` and the like, whatever they are called.
    pub(super) fn facts(&mut self, conditions: &[(NodeId, bool)]) -> Outcome<Facts> {
        let (mut facts, mut memo) = (Facts::new(), Memo::default());
        for &(condition, is_pair) in conditions {
            facts.extend(self.implied(condition, is_pair, &mut memo)?.iter().flat_map(|found| found.iter()));
        }
        Ok(facts)
    }

    fn implied(&mut self, node: NodeId, is_pair: bool, memo: &mut Memo) -> Outcome<Option<Rc<Facts>>> {
        let truth = self.heap.truth(node);
        if !if is_pair { truth.pair } else { truth.zero } {
            return Ok(None);
        }
        if let Some(known) = memo.get(&(node, is_pair)) {
            return Ok(known.clone());
        }
        let mut facts = Facts::new();
        let mut root = node;
        if is_pair {
            facts.insert(root);
            while let Value::Part(whole, _) = self.heap[root] {
                facts.insert(whole);
                root = whole;
            }
        }
        let mut inner = |this: &mut Self, node, is_pair| with_stack(|| this.implied(node, is_pair, memo));
        if let Value::Choice { condition, then, otherwise } = self.heap[root] {
            let mut agreed: Option<Facts> = None;
            for (taken, arm) in [(true, then), (false, otherwise)] {
                if let Some(of_arm) = inner(self, arm, is_pair)?
                    && let Some(of_condition) = inner(self, condition, taken)?
                {
                    let both = &*of_arm | &*of_condition;
                    agreed = Some(agreed.map_or_else(|| both.clone(), |agreed| &agreed & &both));
                }
            }
            facts.extend(agreed.into_iter().flatten());
        } else if is_pair && let Some(difference) = self.difference(root) {
            facts.extend(inner(self, difference.from, true)?.iter().flat_map(|found| found.iter()));
        }
        self.spend(8 * facts.len() as u64)?;
        Ok(memo.entry((node, is_pair)).or_insert(Some(Rc::new(facts))).clone())
    }

    /// Recognises subtraction by what the loop does: it takes one `left` for each pair that it counts.
    pub(super) fn difference(&self, node: NodeId) -> Option<Difference> {
        let (solved, amount) = self.counted_loop(node)?;
        let shortened = Value::Part(solved.round.calls[0].result, PathStep::Left);
        (self.heap[solved.step] == shortened).then_some(Difference { from: solved.last, amount })
    }

    /// The loop that made this value and the number that it counts down, if it runs exactly one
    /// round for each pair of that number and starts from a value made outside it.
    pub(super) fn counted_loop(&self, node: NodeId) -> Option<(&super::Loop, NodeId)> {
        let Value::Looped { owner } = self.heap[node] else { return None };
        let solved = &self.loops[&owner];
        let ([counter], [call]) = (&solved.round.variables[..], &solved.round.calls[..]) else { return None };
        let counts = solved.test == Some(*counter)
            && self.heap[call.arguments[0]] == Value::Part(*counter, PathStep::Left)
            && self.is_outside(solved.last, &solved.round);
        counts.then_some((solved, solved.round.firsts[0]))
    }

    /// Whether the value owes nothing to the loop's variables.
    pub(super) fn is_outside(&self, node: NodeId, round: &Round) -> bool {
        self.heap.is_constant(node) || self.heap.root(node).0 < round.owner
    }

    pub(super) fn are_same(&self, first: NodeId, second: NodeId) -> bool {
        first == second
            || matches!((self.heap[first], self.heap[second]), (Value::Number(a), Value::Number(b)) if a == b)
    }
}
