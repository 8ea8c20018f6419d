//! Picks inputs out of a guard.

use telomare_term::{Data, Step, turn};

use crate::guard::{Guard, Test};
use crate::input::ROOT;
use crate::machine::Machine;

/// Characters that a person can type, the likeliest first.
const TYPABLE: [(char, char); 4] = [('a', 'z'), ('0', '9'), ('!', '~'), (' ', ' ')];
/// Lines longer than this are left as they are.
const LONGEST_LINE: usize = 256;

impl Machine<'_> {
    /// An input in `inputs`, as far as a widened guard can tell. It is the smallest unless `random`
    /// is given.
    pub fn sample(&self, mut inputs: Guard, mut random: Option<&mut fastrand::Rng>) -> Data {
        let mut lengths = vec![0; self.input.spine_count()];
        while let Some(decision) = self.guards.decision(inputs) {
            let prefers_yes = random.as_mut().is_some_and(|random| random.bool());
            let passes = decision.no == Guard::NEVER || (prefers_yes && decision.yes != Guard::NEVER);
            if let Some(spine) = decision.test.spine().filter(|_| passes) {
                lengths[spine as usize] = decision.test.threshold() + 1;
            }
            inputs = if passes { decision.yes } else { decision.no };
        }
        self.input.build(&lengths)
    }

    /// `inputs` cut down to `wish`, unless that leaves none.
    pub fn prefer(&mut self, inputs: Guard, wish: Guard) -> Guard {
        self.guards.exactly_and(inputs, wish).filter(|&both| both != Guard::NEVER).unwrap_or(inputs)
    }

    /// Prefers turns that can come about: a state that is not zero, and a line that can be typed.
    pub fn prefer_typable(&mut self, mut inputs: Guard) -> Guard {
        let state = self.input.child(ROOT, turn::STATE, &mut self.heap, &mut self.guards);
        inputs = self.prefer(inputs, self.input[state].is_pair);
        let mut rest = Some(self.input.child(ROOT, turn::LINE, &mut self.heap, &mut self.guards));
        for _ in 0..LONGEST_LINE {
            let Some(cell) = rest.map(|part| self.input[part]) else { break };
            // The character is the rest of the spine that this cell of the line lies on.
            let at_least = |code: u32| Test::longer_than(cell.spine, cell.depth + code);
            for (first, last) in TYPABLE {
                let [_, from_first] = self.guards.sides(at_least(first as u32));
                let [up_to_last, _] = self.guards.sides(at_least(last as u32 + 1));
                let typable = self.prefer(from_first, up_to_last);
                let absent_or_typable =
                    self.guards.exactly_or(cell.is_zero, typable).unwrap_or(Guard::ALWAYS);
                inputs = self.prefer(inputs, absent_or_typable);
            }
            rest = rest.and_then(|part| self.input.known_child(part, Step::Right));
        }
        inputs
    }
}
