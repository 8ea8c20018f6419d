//! Environments with their unread slots cut away.
//!
//! A closure that keeps only what its code reads equals more other closures, so more calls are
//! remembered and filters have less to rebuild. A program can still reach a cut slot, by taking a
//! closure apart or by running code in another's environment. A cut is therefore a value of its own,
//! and whatever looks at one starts the pass again with whole closures.
//!
//! A run of cut slots is one pair, whose left counts them.

use telomare_term::Step;

use super::{CUT, PAYLOAD, Stored, Structure, Value, Values};
use crate::fuel::price;

impl Value {
    pub const CUT: Self = Self::cuts(1);

    const fn cuts(count: u32) -> Self {
        Self(CUT | count)
    }

    /// How many slots it fills as the left of a pair.
    #[inline]
    fn width(self) -> u32 {
        if self.0 >= CUT { self.0 & PAYLOAD } else { 1 }
    }
}

impl Values {
    /// The environment with only these slots, which ascend. A tail that is no plain pair stays whole.
    pub fn trim(&mut self, env: Value, slots: &[u32]) -> Value {
        let (mut rest, mut position, mut tail) = (env, 0, Value::CUT);
        for &slot in slots {
            let (found, remaining) = self.skip(rest, slot - position);
            let skipped = slot - position - remaining;
            if skipped > 0 {
                self.kept.push(Value::cuts(skipped));
            }
            match self.structure(found) {
                Structure::Pair(value, after) if remaining == 0 && value.width() == 1 => {
                    self.kept.push(value);
                    (rest, position) = (after, slot + 1);
                }
                _ => {
                    tail = found;
                    break;
                }
            }
        }
        while let Some(value) = self.kept.pop() {
            tail = self.pair(value, tail);
        }
        tail
    }

    /// Goes up to `count` slots to the right through plain pairs. Returns how many are still to go.
    #[inline]
    pub fn skip(&mut self, mut env: Value, mut count: u32) -> (Value, u32) {
        let mut steps = 0;
        while count > 0
            && let Some(&Stored { structure: Structure::Pair(slot, rest), .. }) = self.node(env)
            && slot.width() <= count
        {
            (env, count) = (rest, count - slot.width());
            steps += price::STEP;
        }
        self.fuel.charge(steps);
        (env, count)
    }

    /// One side of `Shape::Pair(left, right)`.
    #[inline]
    pub fn part(&mut self, left: Value, right: Value, step: Step) -> Value {
        match (step, left.width()) {
            (Step::Left, 1) => left,
            (Step::Right, 1) => right,
            (Step::Left, _) => Value::CUT,
            (Step::Right, width) => self.pair(Value::cuts(width - 1), right),
        }
    }
}
