//! Recursion by `{test, step, last}`. A site builds a tower of `cap + 1` levels, and a call runs down it.

use telomare_term::costs::{
    CELLS_PER_LEVEL, IF_STEPS, STEPS_PER_LEVEL, TOWER_SCAFFOLDING, TOWER_STEPS, TRIPLE_STEPS,
};
use telomare_term::indexed::TermId;

use crate::apply::values;
use crate::atom::{Atom, Cost, Count};
use crate::heap::{Env, Function, NodeId, Value};
use crate::interpreter::Interpreter;
use crate::stop::{Outcome, Reason};
use crate::tally::{Live, Pending};

impl Interpreter<'_> {
    /// The parts come in the order of their evaluation: last, step, test.
    pub(crate) fn triple(
        &mut self,
        term: TermId,
        parts: [TermId; 3],
        env: Env,
        live: Live,
    ) -> Outcome<NodeId> {
        let since = self.heap.now();
        let last = self.evaluate(parts[0], env, live + 1)?;
        let holding = self.hold(live + 1, &[last], since);
        let step = self.evaluate(parts[1], env, holding)?;
        let holding = self.hold(live + 2, &[last, step], since);
        let test = self.evaluate(parts[2], env, holding)?;

        let empty = self.empty_env();
        let inner = self.bind(empty, test);
        let wrapper = Function::Closure { lambda: self.code.level.test_wrapper, env: inner };
        let test = self.heap.add(Value::Function(wrapper), 2, &[inner.frame]);
        let empty = self.empty_env();
        let env = [test, step, last].into_iter().fold(empty, |env, part| self.bind(env, part));
        let triple = self.heap.add(Value::Function(Function::Triple { term, env }), 2, &[env.frame]);
        self.step(TRIPLE_STEPS);
        self.hold(live, &[triple], since);
        Ok(triple)
    }

    pub(crate) fn build_tower(&mut self, triple: TermId, env: Env, site: Pending) -> Outcome<NodeId> {
        let Value::Site(mention) = self.heap[site.value] else { return Err(Reason::NotAFunction.into()) };
        let name = mention.unwrap_or(triple);
        let levels = Cost::atom(Atom::Cap(name)) + 1;
        self.attempt.tally.path.steps += &(levels.clone() * STEPS_PER_LEVEL + TOWER_STEPS);
        let tower = Value::Function(Function::Tower { site: name, env, depth: 0 });
        let tower = self.heap.add(tower, levels * CELLS_PER_LEVEL + 2, &[site.value, env.frame]);
        self.hold(site.live + TOWER_SCAFFOLDING, &[tower], site.since);
        Ok(tower)
    }

    pub(crate) fn run_tower(
        &mut self,
        tower: NodeId,
        site: TermId,
        env: Env,
        depth: u32,
        arguments: &[Pending],
    ) -> Outcome<NodeId> {
        let known = self.heap.is_constant(arguments[0].value);
        self.attempt.could_unroll |= known;
        let unrolls = known && self.attempt.unroll && self.test_is_decided(env, arguments[0].value)?;
        if unrolls || arguments.len() < self.appetite(tower) {
            let result = self.run_level(tower, site, env, depth, arguments[0])?;
            return self.apply(result, &arguments[1..]);
        }
        let live = self.hold_arguments(arguments, Some(tower));
        let round = self.new_round(values(arguments));
        let recur = self.recursion(&round, tower);
        let variables = round.variables.clone();
        let env = self.bind(env, recur);
        let env = self.bind(env, variables[0]);
        let level = self.code.level;
        let (round, (test, step, last)) = self.in_round(round, |this| {
            let waiting = Live::default() + variables.len() as u64;
            let mut test = this.apart(|this| this.evaluate(level.test, env, waiting))?;
            test.1.path.steps += IF_STEPS;
            let step = this.arm(&variables, |this, live| this.evaluate(level.step, env, live + 1))?;
            let last = this.arm(&variables, |this, live| this.evaluate(level.last, env, live + 1))?;
            Ok((test, step, last))
        })?;
        let limit = self.limit(&round, Some(test.0), step.tally.path.recursions)?;
        self.attempt.tally.demand(site, &(limit.rounds.clone() + (u64::from(depth) + 1)));
        let solved = self.add_loop(round, Some(test.0), &step, last.result, limit);
        self.charge_loop(&solved, test.1, step, last, live)
    }

    /// A loop that counts up from a constant to an unknown would be unrolled without end.
    fn test_is_decided(&mut self, env: Env, argument: NodeId) -> Outcome<bool> {
        // The test cannot reach the next level, so any value will do in its place.
        let env = self.bind(env, argument);
        let env = self.bind(env, argument);
        let (test, _) = self.apart(|this| this.evaluate(this.code.level.test, env, Live::default()))?;
        let truth = self.heap.truth(test);
        Ok(!(truth.zero && truth.pair))
    }

    /// Runs the top level as ordinary code, with the rest of the tower as its recursive call.
    fn run_level(
        &mut self,
        tower: NodeId,
        site: TermId,
        env: Env,
        depth: u32,
        argument: Pending,
    ) -> Outcome<NodeId> {
        self.attempt.tally.demand(site, &Count::constant(u64::from(depth) + 1));
        let whole = if depth == 0 { tower } else { self.heap.holds(tower)[0] };
        let rest =
            self.heap.add(Value::Function(Function::Tower { site, env, depth: depth + 1 }), 0, &[whole]);
        let scope = self.scopes.bind(env.scope, rest);
        let env = self.bind(Env { scope, frame: rest }, argument.value);
        let live = self.hold(argument.live, &[env.frame], argument.since);
        self.evaluate(self.code.level.whole, env, live)
    }
}
