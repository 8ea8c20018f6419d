//! From the program's final value to the outcome.
//!
//! Only an abort inside that value counts, so each abort carries the evidence of where it was made.

use telomare_base::Verdict;
use telomare_term::core::{NodeId, SiteId};

use super::choices::leftmost;
use super::site::ARGUMENT;
use super::{Pending, Symbolic};
use crate::fuel::{Stop, price};
use crate::machine::Pass;
use crate::value::{Origin, Shape, Value, flag};
use crate::{Crash, Outcome, PathId};

/// What made an abort.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Source {
    Unbounded(SiteId, PathId),
    Budget(SiteId),
    Validator(Option<NodeId>),
}

/// The kinds of abort that reject a program, in the order that the reference looks for them.
const REJECTIONS: [(flag::Flags, Verdict); 3] = [
    (flag::HOLDS_CRASH, Verdict::ReferenceCrash),
    (flag::HOLDS_UNBOUNDED, Verdict::UnboundedInput),
    (flag::HOLDS_OVERFLOW, Verdict::OverBudget),
];

impl Symbolic<'_, '_> {
    pub(super) fn outcome(&mut self, result: Result<Value, Stop>) -> Result<Outcome, Stop> {
        match result {
            Ok(value) => self.judge(value),
            Err(Stop::Crash(cause)) => {
                let calls = self.machine.position();
                Ok(Outcome::Crash(Crash { cause, calls, check: None, mixed_up: self.mixed_up }))
            }
            Err(Stop::OutOfFuel) => {
                let site = self.levels().next().map(|(site, _)| site);
                Ok(Outcome::OutOfFuel { site, calls: self.machine.calls() })
            }
            Err(stop) => Err(stop),
        }
    }

    fn judge(&mut self, value: Value) -> Result<Outcome, Stop> {
        let values = self.values();
        values.require_uncut(value, flag::HOLDS_CUT)?;
        let Some((kind, verdict)) = REJECTIONS.into_iter().find(|&(kind, _)| values.has(value, kind)) else {
            return Ok(Outcome::Ok);
        };
        let abort = leftmost(values, value, kind);
        let Shape::Aborted { origin, .. } = values.shape(abort) else {
            unreachable!("only an abort starts these flags")
        };
        Ok(match self.evidence[origin.index()] {
            Outcome::Misread { calls, .. } => Outcome::Misread { verdict, calls },
            outcome => outcome,
        })
    }

    /// The origin for an abort that is made now. The first from each source gives the evidence.
    pub(super) fn origin(&mut self, source: Source) -> Origin {
        if let Some(&origin) = self.origins.get(&source) {
            return origin;
        }
        let calls = self.machine.calls();
        let outcome = match source {
            Source::Unbounded(site, path) => {
                self.sizing.rejected.push(path);
                Outcome::UnboundedInput { site, path, calls }
            }
            Source::Budget(site) => Outcome::OverBudget { site, stuck: self.is_stuck(site), calls },
            // The message decides the verdict, once the abort is known to count.
            Source::Validator(_) => Outcome::Misread { verdict: Verdict::Unknown, calls },
        };
        let origin = Origin::new(self.evidence.len());
        self.evidence.push(outcome);
        self.origins.insert(source, origin);
        self.values().fuel.charge(price::TABLE_ENTRY);
        origin
    }

    /// Whether the site's last two levels have the same argument.
    fn is_stuck(&mut self, site: SiteId) -> bool {
        let envs: Vec<Value> =
            self.levels().filter(|level| level.0 == site).map(|level| level.1).take(2).collect();
        matches!(envs[..], [last, before] if self.var(last, ARGUMENT) == self.var(before, ARGUMENT))
    }

    /// The site and environment of each open level, innermost first.
    fn levels(&self) -> impl Iterator<Item = (SiteId, Value)> {
        self.machine.stack.pending().filter_map(|pending| match pending {
            Pending::Unrolled { site, env, .. } => Some((site, env)),
            _ => None,
        })
    }
}
