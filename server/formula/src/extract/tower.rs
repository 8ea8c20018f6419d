//! Recursion by `{test, step, last}`. A site builds a tower of `cap + 1` levels, and a call runs down it.

use telomare_term::costs::{
    CELLS_PER_LEVEL, IF_STEPS, STEPS_PER_LEVEL, TOWER_SCAFFOLDING, TOWER_STEPS, TRIPLE_STEPS,
};
use telomare_term::indexed::TermId;

use super::Inlining;
use super::apply::{appetite, apply, hold_arguments, values};
use super::built::{self, Built};
use super::heap::{Env, Function, NodeId, Symbolic};
use super::interpreter::{Attempt, Interpreter};
use super::ledger::{Live, Pending};
use super::round::{Round, run_arm, run_loop};
use crate::equations::{Cost, Item, SiteUse, Symbol};
use crate::stop::{Progress, Reason};

/// The most rounds of a loop in the test of a pattern that are run as ordinary code.
const LONGEST_PATTERN: u32 = 16;

/// A triple with its site.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Tower {
    site: TermId,
    /// It holds the last, step and test functions.
    pub(super) env: Env,
    /// The node of the whole tower, and how many of its levels have been used.
    whole: NodeId,
    depth: u32,
}

impl Tower {
    /// Whether the two differ only in the levels that they have left.
    pub(super) fn is_like(self, other: Self) -> bool {
        self.whole == other.whole
    }
}

/// The parts come in the order of their evaluation: last, step, test.
pub(super) fn triple(
    interpreter: &mut Interpreter,
    term: TermId,
    parts: [TermId; 3],
    env: Env,
    live: Live,
) -> Progress<NodeId> {
    let since = interpreter.heap.now();
    let last = interpreter.evaluate(parts[0], env, live + 1)?;
    let holding = interpreter.hold(live + 1, &[last], since);
    let step = interpreter.evaluate(parts[1], env, holding)?;
    let holding = interpreter.hold(live + 2, &[last, step], since);
    let test = interpreter.evaluate(parts[2], env, holding)?;

    let empty = interpreter.empty_env();
    let inner = interpreter.bind(empty, test);
    let wrapper = Function::Closure { lambda: interpreter.code.level.test_wrapper, env: inner };
    let test = interpreter.heap.add(Symbolic::Function(wrapper), 2, &[inner.frame]);
    let empty = interpreter.empty_env();
    let env = [test, step, last].into_iter().fold(empty, |env, part| interpreter.bind(env, part));
    let triple = interpreter.heap.add(Symbolic::Function(Function::Triple { term, env }), 2, &[env.frame]);
    interpreter.ledger.step(TRIPLE_STEPS);
    interpreter.hold(live, &[triple], since);
    Ok(triple)
}

pub(super) fn build(
    interpreter: &mut Interpreter,
    triple: TermId,
    env: Env,
    site: Pending,
) -> Progress<NodeId> {
    let Symbolic::Site(mention) = interpreter.heap[site.value] else {
        return Err(Reason::NotAFunction.into());
    };
    let name = mention.unwrap_or(triple);
    let levels = |each| Cost::of(Item::Symbol(Symbol::Cap(name)), each) + each;
    interpreter.ledger.spent.steps += &(levels(STEPS_PER_LEVEL) + TOWER_STEPS);
    let tower = Symbolic::Function(Function::Tower(Tower {
        site: name,
        env,
        whole: interpreter.heap.now(),
        depth: 0,
    }));
    let tower = interpreter.heap.add(tower, levels(CELLS_PER_LEVEL) + 2, &[site.value, env.frame]);
    interpreter.hold(site.live + TOWER_SCAFFOLDING, &[tower], site.since);
    Ok(tower)
}

pub(super) fn run(
    interpreter: &mut Interpreter,
    node: NodeId,
    tower: Tower,
    arguments: &[Pending],
) -> Progress<NodeId> {
    let env = tower.env;
    let known = interpreter.heap.is_constant(arguments[0].value);
    let Attempt { inlining, is_matching, .. } = interpreter.attempt;
    let unrolls = (known && inlining == Inlining::KnownLoops || is_matching && tower.depth < LONGEST_PATTERN)
        && test_is_decided(interpreter, env, arguments[0].value)?;
    interpreter.attempt.could_unroll |= known && !(unrolls && is_matching);
    if unrolls || arguments.len() < appetite(interpreter, node) {
        let result = run_level(interpreter, tower, arguments[0])?;
        return apply(interpreter, result, &arguments[1..]);
    }
    let live = hold_arguments(interpreter, arguments, Some(node));
    let round = Round::new(interpreter, values(arguments));
    let recur = round.recursion(interpreter, arguments.len(), node);
    let variables = round.variables.clone();
    let env = interpreter.bind(env, recur);
    let env = interpreter.bind(env, variables[0]);
    let level = interpreter.code.level;
    let site = SiteUse { site: tower.site, used: tower.depth, is_outer: false };
    let (of_round, of_loop) = run_loop(interpreter, round, Some(site), live, |interpreter| {
        let test = interpreter.evaluate(level.test, env, Live::default() + variables.len() as u64)?;
        interpreter.ledger.step(IF_STEPS);
        interpreter.branch(test, |interpreter, taken| {
            let arm = if taken { level.step } else { level.last };
            run_arm(interpreter, &variables, |interpreter, live| interpreter.evaluate(arm, env, live + 1))
        })
    })?;
    Ok(built::result(interpreter, Built { tower, arguments: values(arguments) }, of_round, of_loop))
}

/// A loop that counts up from a constant to an unknown would be unrolled without end.
fn test_is_decided(interpreter: &mut Interpreter, env: Env, argument: NodeId) -> Progress<bool> {
    // The test cannot reach the next level, so any value will do in its place.
    let env = interpreter.bind(env, argument);
    let env = interpreter.bind(env, argument);
    let (test, _) = interpreter.apart(|it| it.evaluate(it.code.level.test, env, Live::default()))?;
    let truth = interpreter.heap.truth(test);
    Ok(!(truth.zero && truth.pair))
}

/// Runs the top level as ordinary code, with the rest of the tower as its recursive call.
pub(super) fn run_level(interpreter: &mut Interpreter, tower: Tower, argument: Pending) -> Progress<NodeId> {
    let (env, depth) = (tower.env, tower.depth + 1);
    let levels = interpreter.ledger.unrolled.entry(tower.site).or_default();
    *levels = depth.max(*levels);
    let rest = Symbolic::Function(Function::Tower(Tower { depth, ..tower }));
    let rest = interpreter.heap.add(rest, 0, &[tower.whole]);
    let scope = interpreter.scopes.bind(env.scope, rest);
    let env = interpreter.bind(Env { scope, frame: rest }, argument.value);
    let live = interpreter.hold(argument.live, &[env.frame], argument.since);
    interpreter.evaluate(interpreter.code.level.whole, env, live)
}
