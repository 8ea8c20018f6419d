//! Recognises a remainder by its arithmetic. That it is below its divisor is what ends Euclid's algorithm.
//!
//! If `q` is at least `x / k` rounded down, then `x - k·q` is below `k`. Showing that takes the exact
//! values of a few loops, as polynomials in natural numbers.

use telomare_base::with_stack;
use telomare_bound::{PathStep, Sum};

use super::facts::Difference;
use crate::heap::{NodeId, Value};
use crate::interpreter::Interpreter;
use crate::stop::Outcome;

/// A number's value. Each unknown is a natural number that goes with some node.
type Exact = Sum<NodeId>;

/// The fuel that one exact value costs.
const EXACT_FUEL: u64 = 8;
/// A product of two numbers is all that a remainder needs.
const MAX_DEGREE: usize = 2;

#[derive(Default)]
struct Assumptions {
    values: Vec<(NodeId, Exact)>,
    /// The dividend and the divisor of a quotient that has yet to be met.
    sought: Option<(NodeId, NodeId)>,
}

impl Interpreter<'_> {
    /// Whether the node's value is below that of `divisor`, given that this is not zero.
    pub(super) fn is_remainder(&mut self, node: NodeId, divisor: NodeId) -> Outcome<bool> {
        let Some(Difference { from, amount }) = self.difference(node) else { return Ok(false) };
        let mut assumed =
            Assumptions { values: vec![(divisor, positive(divisor))], sought: Some((from, divisor)) };
        let product = self.exact(amount, &mut assumed)?;
        // The quotient is taken to be positive. If it is zero, the dividend is already below the divisor.
        Ok(
            matches!((product, &assumed.values[..]), (Some(product), [(_, k), (_, q)]) if product.covers(&(k * q))),
        )
    }

    /// Whether the loop gives at least the quotient: it counts the subtractions that leave something,
    /// and one more if the divisor itself is left.
    fn is_quotient(&mut self, owner: NodeId, dividend: NodeId, divisor: NodeId) -> Outcome<bool> {
        let solved = self.loops[&owner].clone();
        let (round, test) = (&solved.round, solved.test.and_then(|test| self.difference(test)));
        let ([call], Some(test)) = (&round.calls[..], test) else { return Ok(false) };
        let Some(place) = self.place(round, test.from) else { return Ok(false) };
        let passed = self.passed(call, place)?;
        let subtracts =
            self.difference(passed).is_some_and(|it| (it.from, it.amount) == (test.from, test.amount));
        if !subtracts
            || self.initial(round, place)? != dividend
            || self.invariant(round, test.amount)? != Some(divisor)
        {
            return Ok(false);
        }
        let values = vec![(test.from, positive(divisor)), (test.amount, positive(divisor))];
        let at_divisor = self.exact(solved.last, &mut Assumptions { values, sought: None })?;
        let counts = self.increment(solved.step, call.result, &[])?;
        Ok([at_divisor, counts].iter().all(|value| value.as_ref().is_some_and(|value| value.constant > 0)))
    }

    /// An aborted arm is ignored, since it aborts whatever is computed from it.
    fn exact(&mut self, node: NodeId, assumed: &mut Assumptions) -> Outcome<Option<Exact>> {
        self.spend(EXACT_FUEL)?;
        if let Some((_, value)) = assumed.values.iter().find(|(known, _)| *known == node) {
            return Ok(Some(value.clone()));
        }
        with_stack(|| match self.heap[node] {
            Value::Number(number) => Ok(Some(u64::from(number).into())),
            Value::Pair(left, _) => Ok(self.exact(left, assumed)?.map(|left| left + 1)),
            Value::Part(whole, PathStep::Left) => {
                Ok(self.exact(whole, assumed)?.and_then(|it| less(&it, &1.into())))
            }
            Value::Choice { then, otherwise, .. } if self.heap[then] == Value::Aborted => {
                self.exact(otherwise, assumed)
            }
            Value::Choice { condition, then, otherwise } => match self.exact(condition, assumed)? {
                Some(value) if value.constant > 0 => self.exact(then, assumed),
                Some(value) if value.is_zero() => self.exact(otherwise, assumed),
                _ => Ok(None),
            },
            Value::Looped { owner } => self.exact_of_loop(node, owner, assumed),
            _ => Ok(None),
        })
    }

    fn exact_of_loop(
        &mut self,
        node: NodeId,
        owner: NodeId,
        assumed: &mut Assumptions,
    ) -> Outcome<Option<Exact>> {
        if let Some((dividend, divisor)) = assumed.sought
            && self.is_quotient(owner, dividend, divisor)?
        {
            assumed.sought = None;
            assumed.values.push((node, positive(node)));
            return Ok(Some(positive(node)));
        }
        let Some((solved, count)) = self.counted_loop(node) else { return Ok(None) };
        let (step, last, returned) = (solved.step, solved.last, solved.round.calls[0].result);
        let (Some(count), Some(start)) = (self.exact(count, assumed)?, self.exact(last, assumed)?) else {
            return Ok(None);
        };
        if self.difference(node).is_some() {
            return Ok(less(&start, &count));
        }
        let total = self.increment(step, returned, &assumed.values)?.map(|each| start + &(&count * &each));
        Ok(total.filter(|total| total.degree() <= MAX_DEGREE && !total.overflowed()))
    }

    /// What a step adds to the result of its recursive call, if that is the same in every round.
    fn increment(
        &mut self,
        step: NodeId,
        returned: NodeId,
        known: &[(NodeId, Exact)],
    ) -> Outcome<Option<Exact>> {
        let values = [known, &[(returned, Exact::atom(returned))]].concat();
        let value = self.exact(step, &mut Assumptions { values, sought: None })?;
        let increment = value.and_then(|value| less(&value, &Exact::atom(returned)));
        Ok(increment.filter(|increment| increment.atoms().all(|unknown| *unknown != returned)))
    }
}

fn positive(node: NodeId) -> Exact {
    Exact::atom(node) + 1
}

fn less(value: &Exact, amount: &Exact) -> Option<Exact> {
    value.covers(amount).then(|| value.excess_over(amount))
}
