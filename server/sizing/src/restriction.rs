//! The first pass: it runs the program without its recursions, and reads each refinement on the way.

mod facts;

use telomare_base::Cancelled;
use telomare_term::Step;
use telomare_term::core::{NodeId, SiteId};

use self::facts::{Failure, Reader};
use crate::evaluator::{self, Continuation, Demand, Evaluator, Pass, Tables};
use crate::fuel::{Interrupt, price};
use crate::tags::Side;
use crate::value::{Origin, Structure, Value};
use crate::{Cause, ChainId, Computed, Conclusion, Crash, Facts, PathId, Reading, Sizing};

/// The readings that are kept as evidence, for each refinement.
const KEPT_READINGS: usize = 256;

/// Fills in what sizing assumes and what each refinement gave, or the conclusion if the pass fails.
pub fn run(space: &mut Tables<'_>, sizing: &mut Sizing) -> Result<(), Cancelled> {
    space.attempt(|space| {
        *sizing = Sizing::empty(sizing.caps.len());
        let input = space.values.input(PathId::ROOT);
        let mut pass = Restriction {
            evaluator: Evaluator::new(space),
            sizing,
            reading: None,
            faults: Vec::new(),
            needed: None,
        };
        let result = evaluator::run(&mut pass, input);
        match result {
            Err(Interrupt::Crash(cause)) => {
                let calls = pass.needed.unwrap_or_else(|| pass.evaluator.position());
                sizing.conclusion =
                    Conclusion::Crash(Crash { cause, calls, check: pass.reading, mixed_up: None });
            }
            Err(Interrupt::OutOfFuel) => {
                sizing.conclusion = Conclusion::OutOfFuel { site: None, calls: pass.evaluator.calls() }
            }
            _ => {}
        }
        sizing.assumed = std::mem::take(&mut sizing.assumed).sorted();
        result.map(drop)
    })
}

struct Restriction<'w, 'c> {
    evaluator: Evaluator<'w, 'c, Refining>,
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

    fn evaluator(&mut self) -> &mut Evaluator<'w, 'c, Refining> {
        &mut self.evaluator
    }

    fn project(&mut self, value: Value, step: Step) -> Result<Value, Interrupt> {
        let values = self.values();
        match values.structure(value) {
            Structure::Zero | Structure::Any(_) | Structure::Opaque | Structure::Poison(_) => Ok(value),
            Structure::Input(path) => Ok(values.projection(value, step).unwrap_or_else(|| {
                let path = values.paths.child(path, step);
                let part = values.input(path);
                values.remember_projection(value, step, part)
            })),
            Structure::Switch { .. } => Ok(values.intern(Structure::Opaque)),
            Structure::Cut => Err(Interrupt::NeedsWholeClosures),
            _ => self.fault(Cause::ProjectsFunction),
        }
    }

    fn call(&mut self, value: Value) -> Result<Demand, Interrupt> {
        let result = match self.values().structure(value) {
            Structure::Any(computed) if self.reading.is_some() => {
                self.fault(Cause::ValidatorCalls(computed))?
            }
            Structure::Any(_) | Structure::Opaque | Structure::Poison(_) => value,
            Structure::Switch { .. } => self.values().intern(Structure::Opaque),
            Structure::Cut => return Err(Interrupt::NeedsWholeClosures),
            _ => self.fault(Cause::CallsData)?,
        };
        Ok(Demand::Return(result))
    }

    fn apply(&mut self, function: Value, _env: Value) -> Result<Demand, Interrupt> {
        self.call(function)
    }

    /// The compiler runs validators lazily, and the program strictly.
    fn skips_arm(&self, condition: Value, side: Side) -> bool {
        self.reading.is_some()
            && matches!(
                (self.evaluator.space.values.structure(condition), side),
                (Structure::Zero, Side::Pair) | (Structure::Pair(..), Side::Zero)
            )
    }

    fn choose(&mut self, condition: Value, otherwise: Value, then: Value) -> Result<Value, Interrupt> {
        match self.values().structure(condition) {
            Structure::Zero => Ok(otherwise),
            Structure::Pair(..) => Ok(then),
            Structure::Poison(_) => Ok(condition),
            Structure::Cut => Err(Interrupt::NeedsWholeClosures),
            Structure::Code(_) | Structure::Abort => self.fault(Cause::TestsFunction),
            _ if self.reading.is_some() => {
                Ok(self.values().intern(Structure::Switch { condition, otherwise, then }))
            }
            _ => Ok(self.values().intern(Structure::Any(Computed::ByIf))),
        }
    }

    fn check(&mut self, check: NodeId, validator: Value, value: Value) -> Result<Demand, Interrupt> {
        if self.reading.is_some() {
            return self.fault(Cause::ValidatorRefines).map(Demand::Return);
        }
        self.reading = Some(check);
        self.evaluator.stack.push(Continuation::Pass(Refining { check, value }));
        self.app(validator, value)
    }

    fn resume(&mut self, Refining { check, value }: Refining, verdict: Value) -> Result<Demand, Interrupt> {
        let mut reader = Reader::new(&mut self.evaluator.space.values, verdict);
        let facts = match reader.read() {
            Ok(facts) => facts,
            Err(Failure::Stop(stop)) => return Err(stop),
            Err(Failure::Poison(origin)) => {
                let (cause, calls) = self.faults[origin.index()];
                self.needed = Some(calls);
                return Err(Interrupt::Crash(cause));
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
                self.evaluator.stack.note_effect();
            }
            let subject = match self.evaluator.space.values.structure(value) {
                Structure::Input(path) => Some(path),
                _ => None,
            };
            readings.push(Reading {
                calls: self.evaluator.calls(),
                subject,
                facts,
                unenforced,
                rejects_with_one,
            });
        }
        self.reading = None;
        Ok(Demand::Return(value))
    }

    fn open_site(&mut self, _site: SiteId, _env: Value) -> Result<Value, Interrupt> {
        Ok(self.values().intern(Structure::Any(Computed::ByRecursion)))
    }

    fn memo_key(&self, function: Value) -> Value {
        if self.reading.is_some() { function.alias() } else { function }
    }
}

impl Restriction<'_, '_> {
    /// A fault crashes the program at once, but a validator only if its result is needed.
    fn fault(&mut self, cause: Cause) -> Result<Value, Interrupt> {
        if self.reading.is_none() {
            return Err(Interrupt::Crash(cause));
        }
        let origin = Origin::new(self.faults.len());
        self.faults.push((cause, self.evaluator.position()));
        self.values().fuel.charge(price::VALUE);
        Ok(self.values().intern(Structure::Poison(origin)))
    }
}
