//! The first pass: it runs the program without its recursions, and reads each refinement on the way.

mod facts;

use telomare_base::Cancelled;
use telomare_term::Step;
use telomare_term::core::{NodeId, SiteId};

use self::facts::{Fault, Reader};
use crate::fuel::{Stop, price};
use crate::machine::{self, Frame, Machine, Pass, Task, Workspace};
use crate::tags::Side;
use crate::value::{Origin, Shape, Value};
use crate::{Cause, ChainId, Computed, Crash, Facts, Outcome, PathId, Reading, Sizing};

/// The readings that are kept as evidence, for each refinement.
const KEPT_READINGS: usize = 256;

/// Fills in what sizing assumes and what each refinement gave, or the outcome if the pass fails.
pub fn run(space: &mut Workspace<'_>, sizing: &mut Sizing) -> Result<(), Cancelled> {
    space.attempt(|space| {
        *sizing = Sizing::empty(sizing.caps.len());
        let input = space.values.input(PathId::ROOT);
        let mut pass = Restriction {
            machine: Machine::new(space),
            sizing,
            reading: None,
            faults: Vec::new(),
            needed: None,
        };
        let result = machine::run(&mut pass, input);
        match result {
            Err(Stop::Crash(cause)) => {
                let calls = pass.needed.unwrap_or_else(|| pass.machine.position());
                sizing.outcome = Outcome::Crash(Crash { cause, calls, check: pass.reading, mixed_up: None });
            }
            Err(Stop::OutOfFuel) => {
                sizing.outcome = Outcome::OutOfFuel { site: None, calls: pass.machine.calls() }
            }
            _ => {}
        }
        sizing.assumed = std::mem::take(&mut sizing.assumed).sorted();
        result.map(drop)
    })
}

struct Restriction<'w, 'c> {
    machine: Machine<'w, 'c, Refining>,
    sizing: &'w mut Sizing,
    /// The refinement whose validator is running.
    reading: Option<NodeId>,
    /// By the origin of a poison.
    faults: Vec<(Cause, ChainId)>,
    /// Where the poison that a validator needed was made.
    needed: Option<ChainId>,
}

/// A validator is running on this value.
#[derive(Clone, Copy)]
struct Refining {
    check: NodeId,
    value: Value,
}

impl<'w, 'c> Pass<'w, 'c> for Restriction<'w, 'c> {
    type Pending = Refining;

    fn machine(&mut self) -> &mut Machine<'w, 'c, Refining> {
        &mut self.machine
    }

    fn project(&mut self, value: Value, step: Step) -> Result<Value, Stop> {
        let values = self.values();
        match values.shape(value) {
            Shape::Zero | Shape::Any(_) | Shape::Opaque | Shape::Poison(_) => Ok(value),
            Shape::Input(path) => Ok(values.projection(value, step).unwrap_or_else(|| {
                let path = values.paths.child(path, step);
                let part = values.input(path);
                values.remember_projection(value, step, part)
            })),
            Shape::Switch { .. } => Ok(values.intern(Shape::Opaque)),
            Shape::Cut => Err(Stop::NeedsWholeClosures),
            _ => self.fault(Cause::ProjectsFunction),
        }
    }

    fn call(&mut self, value: Value) -> Result<Task, Stop> {
        let result = match self.values().shape(value) {
            Shape::Any(computed) if self.reading.is_some() => self.fault(Cause::ValidatorCalls(computed))?,
            Shape::Any(_) | Shape::Opaque | Shape::Poison(_) => value,
            Shape::Switch { .. } => self.values().intern(Shape::Opaque),
            Shape::Cut => return Err(Stop::NeedsWholeClosures),
            _ => self.fault(Cause::CallsData)?,
        };
        Ok(Task::Return(result))
    }

    fn apply(&mut self, function: Value, _env: Value) -> Result<Task, Stop> {
        self.call(function)
    }

    /// The reference runs validators lazily, and the program strictly.
    fn skips_arm(&self, condition: Value, side: Side) -> bool {
        self.reading.is_some()
            && matches!(
                (self.machine.space.values.shape(condition), side),
                (Shape::Zero, Side::Pair) | (Shape::Pair(..), Side::Zero)
            )
    }

    fn choose(&mut self, condition: Value, otherwise: Value, then: Value) -> Result<Value, Stop> {
        match self.values().shape(condition) {
            Shape::Zero => Ok(otherwise),
            Shape::Pair(..) => Ok(then),
            Shape::Poison(_) => Ok(condition),
            Shape::Cut => Err(Stop::NeedsWholeClosures),
            Shape::Code(_) | Shape::Abort => self.fault(Cause::TestsFunction),
            _ if self.reading.is_some() => {
                Ok(self.values().intern(Shape::Switch { condition, otherwise, then }))
            }
            _ => Ok(self.values().intern(Shape::Any(Computed::ByIf))),
        }
    }

    fn check(&mut self, check: NodeId, validator: Value, value: Value) -> Result<Task, Stop> {
        if self.reading.is_some() {
            return self.fault(Cause::ValidatorRefines).map(Task::Return);
        }
        self.reading = Some(check);
        self.machine.stack.push(Frame::Pass(Refining { check, value }));
        self.app(validator, value)
    }

    fn resume(&mut self, Refining { check, value }: Refining, verdict: Value) -> Result<Task, Stop> {
        let mut reader = Reader::new(&mut self.machine.space.values, verdict);
        let facts = match reader.read() {
            Ok(facts) => facts,
            Err(Fault::Stop(stop)) => return Err(stop),
            Err(Fault::Poison(origin)) => {
                let (cause, calls) = self.faults[origin.index()];
                self.needed = Some(calls);
                return Err(Stop::Crash(cause));
            }
        };
        let none = Facts::default();
        let Facts { zeros, pairs } = facts.as_ref().unwrap_or(&none);
        self.sizing.assumed.zeros.extend(zeros);
        self.sizing.assumed.pairs.extend(pairs);

        let readings = &mut self.sizing.refinements.entry(check).or_default().readings;
        if readings.len() < KEPT_READINGS {
            let (unenforced, rejects_with_one) = (reader.unenforced(zeros)?, reader.rejects_with_one());
            // The evidence should name every call that leads to a bound, and not just the first.
            if !zeros.is_empty() {
                self.machine.stack.note_effect();
            }
            let subject = match self.machine.space.values.shape(value) {
                Shape::Input(path) => Some(path),
                _ => None,
            };
            readings.push(Reading {
                calls: self.machine.calls(),
                subject,
                facts,
                unenforced,
                rejects_with_one,
            });
        }
        self.reading = None;
        Ok(Task::Return(value))
    }

    fn open_site(&mut self, _site: SiteId, _env: Value) -> Result<Value, Stop> {
        Ok(self.values().intern(Shape::Any(Computed::ByRecursion)))
    }

    fn memo_key(&self, function: Value) -> Value {
        if self.reading.is_some() { function.alias() } else { function }
    }
}

impl Restriction<'_, '_> {
    /// A fault crashes the program at once, but a validator only if its result is needed.
    fn fault(&mut self, cause: Cause) -> Result<Value, Stop> {
        if self.reading.is_none() {
            return Err(Stop::Crash(cause));
        }
        let origin = Origin::new(self.faults.len());
        self.faults.push((cause, self.machine.position()));
        self.values().fuel.charge(price::VALUE);
        Ok(self.values().intern(Shape::Poison(origin)))
    }
}
