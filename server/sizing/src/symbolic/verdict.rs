//! From the program's final value to the conclusion.
//!
//! Only an abort inside that value counts, so each abort carries the evidence of where it was made.

use telomare_base::Verdict;
use telomare_term::core::{NodeId, SiteId};

use super::choices::leftmost;
use super::site::ARGUMENT;
use super::{Pending, Symbolic};
use crate::evaluator::Pass;
use crate::fuel::{Interrupt, price};
use crate::value::{Origin, Structure, Value, flag};
use crate::{Conclusion, Crash, PathId};

/// What made an abort.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Source {
    Unbounded(SiteId, PathId),
    Budget(SiteId),
    Validator(Option<NodeId>),
}

/// The kinds of abort that reject a program, in the order that the compiler looks for them.
const REJECTIONS: [(flag::Flags, Verdict); 3] = [
    (flag::HOLDS_CRASH, Verdict::ReferenceCrash),
    (flag::HOLDS_UNBOUNDED, Verdict::UnboundedInput),
    (flag::HOLDS_OVERFLOW, Verdict::OverBudget),
];

impl Symbolic<'_, '_> {
    pub(super) fn conclusion(&mut self, result: Result<Value, Interrupt>) -> Result<Conclusion, Interrupt> {
        match result {
            Ok(value) => self.judge(value),
            Err(Interrupt::Crash(cause)) => {
                let calls = self.evaluator.position();
                Ok(Conclusion::Crash(Crash { cause, calls, check: None, mixed_up: self.mixed_up }))
            }
            Err(Interrupt::OutOfFuel) => {
                let site = self.levels().next().map(|(site, _)| site);
                Ok(Conclusion::OutOfFuel { site, calls: self.evaluator.calls() })
            }
            Err(stop) => Err(stop),
        }
    }

    fn judge(&mut self, value: Value) -> Result<Conclusion, Interrupt> {
        let values = self.values();
        values.require_uncut(value, flag::HOLDS_CUT)?;
        let Some((kind, verdict)) = REJECTIONS.into_iter().find(|&(kind, _)| values.has(value, kind)) else {
            return Ok(Conclusion::Ok);
        };
        let abort = leftmost(values, value, kind);
        let Structure::Aborted { origin, .. } = values.structure(abort) else {
            unreachable!("only an abort starts these flags")
        };
        Ok(match self.evidence[origin.index()] {
            Conclusion::Misread { calls, .. } => Conclusion::Misread { verdict, calls },
            conclusion => conclusion,
        })
    }

    /// The origin for an abort that is made now. The first from each source gives the evidence.
    pub(super) fn origin(&mut self, source: Source) -> Origin {
        if let Some(&origin) = self.origins.get(&source) {
            return origin;
        }
        let calls = self.evaluator.calls();
        let conclusion = match source {
            Source::Unbounded(site, path) => {
                self.sizing.rejected.push(path);
                Conclusion::UnboundedInput { site, path, calls }
            }
            Source::Budget(site) => Conclusion::OverBudget { site, stuck: self.is_stuck(site), calls },
            // The message decides the verdict, once the abort is known to count.
            Source::Validator(_) => Conclusion::Misread { verdict: Verdict::Unknown, calls },
        };
        let origin = Origin::new(self.evidence.len());
        self.evidence.push(conclusion);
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
        self.evaluator.stack.pending().filter_map(|pending| match pending {
            Pending::Unrolled { site, env, .. } => Some((site, env)),
            _ => None,
        })
    }
}
