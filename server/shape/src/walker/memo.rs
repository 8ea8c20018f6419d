//! Remembers each call, forward and backward.

use std::hash::Hash;

use rustc_hash::FxHashMap;
use telomare_base::with_stack;
use telomare_term::core::SiteId;

use super::{Inputs, Walker};
use crate::cost::{Cost, Outcome};
use crate::fuel::Stop;
use crate::shapes::{Callee, ClosureId, Marks, Shape};

/// The most calls that may be under way at once. Each takes about 2 kB of stack.
const DEEPEST: u32 = 30_000;

/// What a call's result depends on besides its operands.
#[derive(Clone, Copy, Default)]
pub(super) struct Effects {
    /// The deepest relative level that it applies. An empty result has one too, since at another
    /// level the same call may overflow and so give something.
    pub deepest: Option<u32>,
    /// Whether it meets a check that can fail, and so gives less on valid input.
    may_fail: bool,
    may_refuse: bool,
}

pub(super) struct Table<K, V> {
    /// Results that hold for valid and any input, at every level from which no cap cuts them short.
    shared: FxHashMap<K, u32>,
    /// The others, with the level that relative ones count from.
    particular: FxHashMap<(K, u32, Inputs), u32>,
    /// The maps hold places in this, since their spare room would otherwise be most of a walk's memory.
    results: Vec<(V, Effects)>,
}

/// A site, and a triple's parts without the value that its last part gives.
type CountdownCode = (SiteId, Shape, Shape, Option<(Callee, Marks)>);

#[derive(Default)]
pub(super) struct Memo {
    pub forward: Table<(ClosureId, Shape), Outcome>,
    /// By closure, argument, wanted result and `is_validating`: the narrowed closure and argument.
    pub backward: Table<(ClosureId, Shape, Shape, bool), (Shape, Shape)>,
    /// What counting down from 0 and from 1 costs.
    pub countdowns: FxHashMap<CountdownCode, [Cost; 2]>,
    /// Whether a validator is being narrowed, which is worth more work than a condition.
    pub is_validating: bool,
    /// Of the running call so far.
    pub effects: Effects,
    depth: u32,
}

impl<K, V> Default for Table<K, V> {
    fn default() -> Self {
        Self { shared: FxHashMap::default(), particular: FxHashMap::default(), results: Vec::new() }
    }
}

impl Effects {
    pub fn reaching(depth: u32) -> Self {
        Self { deepest: Some(depth), ..Self::default() }
    }
}

impl Memo {
    pub fn start_turn(&mut self) {
        self.effects = Effects::default();
    }

    pub fn may_refuse(&self) -> bool {
        self.effects.may_refuse
    }

    pub fn may_fail(&self) -> bool {
        self.effects.may_fail
    }

    pub fn note_failure(&mut self, may_concern_state: bool) {
        self.note(Effects { deepest: None, may_fail: true, may_refuse: may_concern_state });
    }

    #[inline]
    pub fn note(&mut self, effects: Effects) {
        self.effects.deepest = self.effects.deepest.max(effects.deepest);
        self.effects.may_fail |= effects.may_fail;
        self.effects.may_refuse |= effects.may_refuse;
    }

    /// Gives the number of calls that it forgot.
    pub fn forget_costs(&mut self) -> u64 {
        let calls = self.forward.results.len();
        self.countdowns.clear();
        self.forward.shared.clear();
        self.forward.particular.clear();
        self.forward.results.clear();
        // Which levels a cap cuts short is about to be asked again.
        self.backward.particular.clear();
        calls as u64
    }
}

impl Walker<'_> {
    /// The default, which is empty, once the walk has stopped.
    #[inline]
    pub(super) fn remembered<K: Copy + Eq + Hash, V: Copy + Default>(
        &mut self,
        table: fn(&mut Memo) -> &mut Table<K, V>,
        key: K,
        is_relative: bool,
        find: impl FnOnce(&mut Self) -> V,
    ) -> V {
        if !self.shapes.fuel.spend() {
            return V::default();
        }
        let particular = (key, if is_relative { self.towers.origin() } else { 0 }, self.inputs);
        let known = table(&mut self.memo);
        let result = |&place: &u32| &known.results[place as usize];
        let shared =
            known.shared.get(&key).map(result).filter(|(_, effects)| self.towers.allows(effects.deepest));
        if let Some(&(value, effects)) = shared.or_else(|| known.particular.get(&particular).map(result)) {
            self.memo.note(effects);
            return value;
        }
        if self.memo.depth == DEEPEST {
            self.shapes.fuel.stop(Stop::OutOfFuel);
            return V::default();
        }
        let outer = std::mem::take(&mut self.memo.effects);
        self.memo.depth += 1;
        let value = with_stack(|| find(self));
        self.memo.depth -= 1;
        self.shapes.fuel.kept += 1;
        let effects = self.memo.effects;
        self.memo.note(outer);
        let known = table(&mut self.memo);
        let place = known.results.len() as u32;
        known.results.push((value, effects));
        if !effects.may_fail && self.towers.allows(effects.deepest) {
            known.shared.insert(key, place);
        } else {
            known.particular.insert(particular, place);
        }
        value
    }
}
