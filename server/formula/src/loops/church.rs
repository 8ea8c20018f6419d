//! Church numerals. A small constant is unrolled, and any other count is a loop.

use telomare_term::costs::{APPLICATION_STEPS, NUMERAL_STEPS, REPEAT_STEPS, ROUND_STEPS};

use super::{Arm, Limit};
use crate::apply::values;
use crate::atom::{Atom, Cost, Count, Subject};
use crate::gauge::Gauge;
use crate::heap::{Function, NodeId, Nodes, Times, Value};
use crate::interpreter::Interpreter;
use crate::stop::{Outcome, Reason};
use crate::tally::{Live, Pending, Tally};

/// Enough for the `$127 left` that bounds a character.
const UNROLL_ON_DATA: u32 = 128;
/// Lower, because a function that is wrapped `n` times can make `2ⁿ` calls.
const UNROLL_ON_FUNCTION: u32 = 8;

/// The cells of a repetition's first state, besides the environment that it has ready for the function.
const FIRST_STATE: u64 = 5;
/// The cells that each round after the first holds besides.
const LATER_STATE: u64 = 3;
/// The cells of the state that a round builds from its result.
const NEXT_STATE: u64 = 4;

impl Times {
    fn count(self) -> Count {
        match self {
            Self::Constant(count) => Count::constant(count.into()),
            Self::Argument(index) => Count::atom(Atom::Reading(Subject::Argument(index), Gauge::VALUE)),
        }
    }

    fn limit(self) -> Limit {
        Limit { rounds: self.count(), covers_steps: true, countdown: None }
    }
}

impl Interpreter<'_> {
    pub(crate) fn numeral(&mut self, count: u32, live: Live) -> NodeId {
        self.step(NUMERAL_STEPS);
        self.sample(live + 9);
        let frame = self.heap.add(Value::Frame, 5, &[]);
        self.heap.add(Value::Function(Function::Numeral(Times::Constant(count))), 2, &[frame])
    }

    pub(crate) fn give_function(&mut self, numeral: NodeId, times: Times, function: Pending) -> NodeId {
        self.step(3);
        let frame = self.extend_frame(numeral, function.value);
        let repeat = Function::Repeat { times, function: function.value };
        let repeat = self.heap.add(Value::Function(repeat), 2, &[frame]);
        self.hold(function.live, &[repeat], function.since);
        repeat
    }

    pub(crate) fn repeat(
        &mut self,
        repeat: NodeId,
        times: Times,
        function: NodeId,
        start: Pending,
    ) -> Outcome<NodeId> {
        self.step(REPEAT_STEPS);
        let frame = self.extend_frame(repeat, start.value);
        let live = self.hold(start.live + FIRST_STATE, &[frame], start.since);
        self.sample(live + 2);
        let wraps = matches!(self.heap[start.value], Value::Function(_));
        if let Times::Constant(count @ ..=UNROLL_ON_DATA) = times {
            if !wraps || count <= UNROLL_ON_FUNCTION || self.attempt.unroll {
                let since = self.heap.now();
                return (0..count).try_fold(start.value, |value, done| {
                    let live = if done == 0 { live } else { live + LATER_STATE };
                    self.church_round(function, Pending { value, since, live })
                });
            }
            self.attempt.could_unroll = true;
        }
        let round = self.new_round(Nodes::new());
        let previous = Pending { value: round.owner, since: round.start, live: Live::default() };
        let (round, (result, tally)) =
            self.in_round(round, |this| this.apart(|this| this.church_round(function, previous)))?;
        let step = Arm { result, tally, partials: Cost::default() };
        let solved = self.add_loop(round, None, &step, start.value, times.limit());
        let value = match wraps {
            true => Value::Function(Function::Wrapped { times, wrapper: function, innermost: start.value }),
            false => Value::Looped { owner: solved.round.owner },
        };
        self.charge_repetition(&solved, step, value, live + LATER_STATE)
    }

    fn church_round(&mut self, function: NodeId, previous: Pending) -> Outcome<NodeId> {
        self.step(ROUND_STEPS);
        let result = self.enter(function, &[previous])?;
        self.hold(previous.live + 1 + NEXT_STATE, &[previous.value, result], previous.since);
        Ok(result)
    }

    /// Calls a function that a numeral has wrapped. Each wrapping is one round of a loop.
    pub(crate) fn run_wrapped(
        &mut self,
        wrapped: NodeId,
        times: Times,
        wrapper: NodeId,
        innermost: NodeId,
        arguments: &[Pending],
    ) -> Outcome<NodeId> {
        if arguments.len() < self.appetite(wrapped) {
            return Err(Reason::LoopCarriesFunction.into());
        }
        let live = self.hold_arguments(arguments, Some(wrapped));
        let round = self.new_round(values(arguments));
        let recur = self.recursion(&round, wrapped);
        // The wrapping was paid for when the numeral ran.
        let wrapping = Pending { value: recur, since: self.heap.now(), live: Live::default() };
        let (layer, _) = self.apart(|this| this.enter(wrapper, &[wrapping]))?;
        let variables = round.variables.clone();
        let arm = |this: &mut Self, function| -> Outcome<Arm> {
            let (value, since) = (variables[0], this.heap.now());
            let mut arm =
                this.arm(&variables, |this, live| this.apply(function, &[Pending { value, since, live }]))?;
            // The caller has paid for the first application.
            arm.tally.path.steps = arm.tally.path.steps.excess_over(&APPLICATION_STEPS.into());
            Ok(arm)
        };
        let (round, (step, last)) =
            self.in_round(round, |this| Ok((arm(this, layer)?, arm(this, innermost)?)))?;
        let limit = match step.tally.path.recursions {
            ..=1 => times.limit(),
            width => self.limit(&round, None, width)?,
        };
        let solved = self.add_loop(round, None, &step, last.result, limit);
        let result = self.charge_loop(&solved, Tally::default(), step, last, live)?;
        // The result may hold parts of any wrapping, and only one of them was run.
        Ok(self.heap.add(self.heap[result], 0, &[result, wrapped]))
    }

    /// The environment in which a numeral's closure runs.
    fn extend_frame(&mut self, closure: NodeId, argument: NodeId) -> NodeId {
        let mut holds = Nodes::from_slice(self.heap.holds(closure));
        holds.push(argument);
        self.heap.add(Value::Frame, 1, &holds)
    }
}
