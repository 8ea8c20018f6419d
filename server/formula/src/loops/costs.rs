//! The steps and cells of a whole loop, from those of one round.

use super::{Arm, Loop};
use crate::atom::{Atom, Cost, joined};
use crate::heap::{NodeId, Nodes, Value};
use crate::interpreter::Interpreter;
use crate::stop::Outcome;
use crate::tally::{Live, Tally};

/// What a loop's result keeps alive.
struct Retention {
    /// The new cells of the step's result, with a recursive call's result counted as none.
    step: Cost,
    last: Cost,
    /// The new cells that a recursive call's result may hold among its arguments.
    arguments: Cost,
    /// Whether the step's result may hold that of a recursive call.
    chains: bool,
    /// The values from outside the loop that it may hold.
    outer: Nodes,
}

/// A figure of the step and of the last arm, shared out between the rounds that recur and those that end.
struct Shares {
    recurring: Cost,
    ending: Cost,
}

impl Interpreter<'_> {
    /// Adds a recursion's costs to the tally, and gives its result.
    pub(super) fn charge_loop(
        &mut self,
        solved: &Loop,
        test: Tally,
        step: Arm,
        last: Arm,
        live: Live,
    ) -> Outcome<NodeId> {
        let (rounds, ends) = (solved.limit.rounds.joined(), solved.ends().joined());
        let mut total = |pick: fn(&Tally) -> &Cost| -> Outcome<Cost> {
            let each = self.settle(solved, pick(&test))?;
            let shares = self.shares(solved, pick(&step.tally), pick(&last.tally))?;
            Ok(self.product(&rounds, &(shares.recurring + &each))?
                + &self.product(&ends, &(shares.ending + &each))?)
        };
        let (steps, leak) = (total(|tally| &tally.path.steps)?, total(|tally| &tally.path.leak)?);
        self.charge_path(solved, &steps, &leak, &[&test, &step.tally, &last.tally])?;

        let retention = self.retention(solved);
        let arguments = self.settle_whole(solved, &retention.arguments)? * solved.width.into();
        let results = self.shares(solved, &retention.step, &retention.last)?;
        // The cells that each round adds to the result on the way back, and those that it starts from.
        let (growth, seed) = match retention.chains || solved.width > 1 {
            true => (results.recurring + &arguments, self.product(&ends, &results.ending)?),
            false => (Cost::default(), self.settle_whole(solved, &joined(retention.step, &retention.last))?),
        };
        let kept = self.product(&rounds, &growth)? + &seed;

        let held = solved.round.calls.iter().fold(Cost::default(), |held, call| joined(held, &call.held));
        let held = self.shares(solved, &held, &Cost::default())?.recurring;
        // A round is either still waiting or has returned. Only where calls branch are both on one path.
        let per_round = if solved.width > 1 { held.clone() + &growth } else { joined(held.clone(), &growth) };
        let mut in_step = self.settle_whole(solved, &step.tally.peak)? + &seed + &arguments;
        let mut at_bottom = self.settle_whole(solved, &joined(test.peak, &last.tally.peak))?;
        if solved.width > 1 {
            at_bottom += &kept;
        } else if solved.limit.covers_steps {
            // The round that is running is one of those counted.
            in_step = in_step.excess_over(&per_round);
        }
        let peak = joined(
            self.product(&rounds, &per_round)? + &in_step,
            &(self.product(&rounds, &held)? + &at_bottom),
        );
        // A definition's call counts the partial results of all its stages, even those since dropped.
        let partials = self.settle_whole(solved, &joined(step.partials, &last.partials))?;
        self.occupy(live, peak + &partials);
        Ok(self.heap.add(Value::Looped { owner: solved.round.owner }, kept, &retention.outer))
    }

    /// The same for a Church numeral, which holds only one round at a time.
    pub(super) fn charge_repetition(
        &mut self,
        solved: &Loop,
        step: Arm,
        result: Value,
        live: Live,
    ) -> Outcome<NodeId> {
        let rounds = solved.limit.rounds.joined();
        let mut total = |each: &Cost| self.settle(solved, each).and_then(|each| self.product(&rounds, &each));
        let (steps, leak) = (total(&step.tally.path.steps)?, total(&step.tally.path.leak)?);
        self.charge_path(solved, &steps, &leak, &[&step.tally])?;

        let retention = self.retention(solved);
        let mut kept = self.settle(solved, &retention.step)?;
        let mut in_round = self.settle(solved, &step.tally.peak)?;
        if retention.chains {
            in_round = in_round.excess_over(&kept);
            kept = self.product(&rounds, &kept)?;
        }
        self.occupy(live, in_round + &kept);
        Ok(self.heap.add(result, kept, &retention.outer))
    }

    fn charge_path(&mut self, solved: &Loop, steps: &Cost, leak: &Cost, parts: &[&Tally]) -> Outcome<()> {
        self.attempt.tally.path.steps += steps;
        self.attempt.tally.path.leak += leak;
        for (site, demand) in parts.iter().flat_map(|part| &part.demands) {
            let demand = self.settle_count(solved, demand.sums())?;
            self.attempt.tally.demand(*site, &demand);
        }
        Ok(())
    }

    fn shares(&mut self, solved: &Loop, step: &Cost, last: &Cost) -> Outcome<Shares> {
        let whole = self.settle_whole(solved, step)?;
        let recurring = match solved.width <= 1 && step.atoms().any(|atom| *atom == Atom::Once) {
            true => self.settle(solved, &step.filter(|term| !term.factors.contains(&Atom::Once)))?,
            false => whole.clone(),
        };
        // A step that ends the loop may already be counted among the rounds, but for its extra.
        let ending_step = if solved.limit.covers_steps { whole.excess_over(&recurring) } else { whole };
        Ok(Shares { recurring, ending: joined(ending_step, &self.settle(solved, last)?) })
    }

    /// Bounds a figure of any round, the one that ends the loop included.
    fn settle_whole(&mut self, solved: &Loop, figure: &Cost) -> Outcome<Cost> {
        if !figure.atoms().any(|atom| *atom == Atom::Once) {
            return self.settle(solved, figure);
        }
        let mut whole = Cost::from(figure.constant);
        for term in figure.terms() {
            whole.add_term(term.coefficient, term.factors.iter().copied().filter(|atom| *atom != Atom::Once));
        }
        self.settle(solved, &whole)
    }

    fn retention(&mut self, solved: &Loop) -> Retention {
        let round = &solved.round;
        let (step, mut held) = self.heap.kept_and_held(&[solved.step], round.start);
        let chains = held.iter().any(|node| self.heap[*node] == Value::Returned { owner: round.owner });
        let (last, last_held) = self.heap.kept_and_held(&[solved.last], round.start);
        held.extend(last_held);

        // A result that holds a variable holds what the round above passed for it, and so on.
        let mut retained: Vec<usize> = Vec::new();
        let mut arguments = Cost::default();
        while let Some(index) = (0..round.variables.len())
            .find(|index| !retained.contains(index) && held.contains(&round.variables[*index]))
        {
            retained.push(index);
            held.push(round.firsts[index]);
            for call in &round.calls {
                let passed: Nodes = retained.iter().map(|index| call.arguments[*index]).collect();
                let (kept, further) = self.heap.kept_and_held(&passed, round.start);
                arguments.join(&kept);
                held.extend(further);
            }
        }
        held.retain(|node| !self.belongs_to(*node, round));
        Retention { step, last, arguments, chains, outer: held }
    }
}
