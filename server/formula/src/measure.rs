//! Bounds on the size of a symbolic value. They are found on demand, so one that nothing needs never fails.

use telomare_base::with_stack;
use telomare_bound::PathStep;
use telomare_term::indexed::{Term, TermId};

use crate::atom::{Atom, Count, Subject, pruned};
use crate::gauge::{Along, Gauge};
use crate::heap::{NodeId, Value};
use crate::interpreter::Interpreter;
use crate::stop::{Outcome, Reason, Stop};

/// The fuel that a new measure costs, for each of its terms.
const MEASURE_FUEL: u64 = 8;

impl Interpreter<'_> {
    pub(crate) fn measure(&mut self, mut node: NodeId, mut gauge: Gauge) -> Outcome<Count> {
        while let Value::Part(whole, step) = self.heap[node] {
            self.heap.visits += 1;
            (node, gauge) = (whole, gauge.under(step));
        }
        match self.heap[node] {
            Value::Number(number) => Ok(Count::constant(of_number(number, gauge))),
            Value::Byte => Ok(Count::constant(of_number(u8::MAX.into(), gauge))),
            Value::Literal(id) => Ok(Count::constant(self.of_literal(id, gauge))),
            Value::Aborted => Ok(Count::default()),
            Value::Unknown(subject) => Ok(Count::atom(Atom::Reading(subject, gauge))),
            Value::Variable { .. } | Value::Returned { .. } => {
                Ok(Count::atom(Atom::Reading(Subject::Round(node), gauge)))
            }
            Value::Pair(left, right) => self.remembered(node, gauge, |this| this.of_pair(left, right, gauge)),
            Value::Choice { then, otherwise, .. } => self.remembered(node, gauge, |this| {
                Ok(pruned(this.measure(then, gauge)?.max(&this.measure(otherwise, gauge)?)))
            }),
            Value::Looped { owner } => with_stack(|| self.solve(&self.loops[&owner].clone(), (owner, gauge))),
            Value::CallResult => Err(Reason::SizeOfCallResult.into()),
            Value::Opaque(reason) => Err(reason.into()),
            Value::Function(_) | Value::Site(_) | Value::Frame | Value::Part(..) => {
                Err(Reason::FunctionAsData.into())
            }
        }
    }

    /// Finds a measure once. Running out of fuel is not remembered, as the next definition has its own.
    pub(crate) fn remembered(
        &mut self,
        node: NodeId,
        gauge: Gauge,
        find: impl FnOnce(&mut Self) -> Outcome<Count>,
    ) -> Outcome<Count> {
        if let Some(known) = self.measures.get(&(node, gauge)) {
            return known.clone();
        }
        self.spend(MEASURE_FUEL)?;
        let found = with_stack(|| find(self));
        self.spend(found.as_ref().map_or(0, |count| count.atoms().count() as u64 * MEASURE_FUEL))?;
        if found != Err(Stop::Fuel) {
            self.measures.insert((node, gauge), found.clone());
        }
        found
    }

    fn of_pair(&mut self, left: NodeId, right: NodeId, gauge: Gauge) -> Outcome<Count> {
        let Some((step, path)) = gauge.path.split_first() else {
            let below = match gauge.along {
                Along::Left => self.measure(left, gauge)?,
                Along::Right => self.measure(right, gauge)?,
                Along::Both => &self.measure(left, gauge)? + &self.measure(right, gauge)?,
            };
            return Ok(below + 1);
        };
        let rest = Gauge { path, ..gauge };
        match step {
            PathStep::Left => self.measure(left, rest),
            PathStep::Right => self.measure(right, rest),
            PathStep::Element => Ok(pruned(self.measure(left, rest)?.max(&self.measure(right, gauge)?))),
        }
    }

    fn of_literal(&mut self, mut id: TermId, mut gauge: Gauge) -> u64 {
        // The pairs counted so far, and the largest reading among the elements passed.
        let (mut counted, mut largest) = (0, 0);
        loop {
            self.heap.visits += 1;
            let (left, right) = match self.code[id] {
                Term::Pair(left, right) if gauge != Gauge::PAIRS => (left, right),
                Term::Number(number) => return largest.max(counted + of_number(number, gauge)),
                _ => return self.code.literal_pairs(id).unwrap_or_default(),
            };
            let step = match gauge.path.split_first() {
                None => {
                    counted += 1;
                    gauge.along.step()
                }
                Some((PathStep::Element, path)) => {
                    largest = largest.max(self.of_literal(left, Gauge { path, ..gauge }));
                    Some(PathStep::Right)
                }
                Some((step, path)) => {
                    gauge.path = path;
                    Some(step)
                }
            };
            id = if step == Some(PathStep::Left) { left } else { right };
        }
    }
}

fn of_number(number: u32, gauge: Gauge) -> u64 {
    let below = |number: u32, step| if step == PathStep::Right { 0 } else { number.saturating_sub(1) };
    let part = u64::from(gauge.path.steps().fold(number, below));
    if gauge.along == Along::Right { part.min(1) } else { part }
}
