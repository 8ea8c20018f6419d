//! Picks inputs out of a guard.

use telomare_term::{Data, Step, turn};

use crate::store::Store;
use crate::store::guard::{Guard, Test};
use crate::store::input::ROOT;

/// Characters that a person can type, the likeliest first.
const TYPABLE: [(char, char); 4] = [('a', 'z'), ('0', '9'), ('!', '~'), (' ', ' ')];
/// Lines longer than this are left as they are.
const LONGEST_LINE: usize = 256;

/// An input in `inputs`, as far as a widened guard can tell. It is the smallest unless `random`
/// is given.
pub(super) fn sample(store: &Store, mut inputs: Guard, mut random: Option<&mut fastrand::Rng>) -> Data {
    let mut lengths = vec![0; store.input.spine_count()];
    while let Some(decision) = store.guards.decision(inputs) {
        let prefers_yes = random.as_mut().is_some_and(|random| random.bool());
        let passes = decision.no == Guard::NEVER || (prefers_yes && decision.yes != Guard::NEVER);
        if let Some(spine) = decision.test.spine().filter(|_| passes) {
            lengths[spine as usize] = decision.test.threshold() + 1;
        }
        inputs = if passes { decision.yes } else { decision.no };
    }
    store.input.build(&lengths)
}

/// `inputs` cut down to `wish`, unless that leaves none.
fn prefer(store: &mut Store, inputs: Guard, wish: Guard) -> Guard {
    store.guards.exactly_and(inputs, wish).filter(|&both| both != Guard::NEVER).unwrap_or(inputs)
}

/// Prefers turns that can come about: a state that is not zero, and a line that can be typed.
pub(super) fn prefer_typable(store: &mut Store, mut inputs: Guard) -> Guard {
    let state = store.input.child(ROOT, turn::STATE, &mut store.heap, &mut store.guards);
    inputs = prefer(store, inputs, store.input[state].is_pair);
    let mut rest = Some(store.input.child(ROOT, turn::LINE, &mut store.heap, &mut store.guards));
    for _ in 0..LONGEST_LINE {
        let Some(cell) = rest.map(|part| store.input[part]) else { break };
        // The character is the rest of the spine that this cell of the line lies on.
        let at_least = |code: u32| Test::longer_than(cell.spine, cell.depth + code);
        for (first, last) in TYPABLE {
            let [_, from_first] = store.guards.sides(at_least(first as u32));
            let [up_to_last, _] = store.guards.sides(at_least(last as u32 + 1));
            let typable = prefer(store, from_first, up_to_last);
            let absent_or_typable = store.guards.exactly_or(cell.is_zero, typable).unwrap_or(Guard::ALWAYS);
            inputs = prefer(store, inputs, absent_or_typable);
        }
        rest = rest.and_then(|part| store.input.known_child(part, Step::Right));
    }
    inputs
}
