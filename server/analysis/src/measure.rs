//! What follows from a core term alone: its caps, and each tier's walk, started when first asked for.

use std::sync::{Arc, Mutex, PoisonError};

use telomare_base::{Cancel, Cancelled};
use telomare_machine::{
    self as machine, Effort, Executable, GaveUp, Meter, Overflow, Profile, RunLimits, Walk,
};
use telomare_sizing::{Outcome, Sizing};
use telomare_term::core::{Core, Program};
use telomare_term::{Arities, DefinitionId, turn};

use crate::Tier;

pub(crate) struct SizedCore {
    pub core: Core,
    pub sizing: Sizing,
    /// By tier.
    measured: Mutex<[Option<Arc<Measured>>; 2]>,
}

/// One tier's walk, and the runs that it leads to.
pub(crate) struct Measured {
    arities: Vec<u32>,
    pub walk: Result<Walk, GaveUp>,
    /// By site.
    pub overflows: Vec<Overflow>,
    pub largest: Option<(machine::Witness, Profile)>,
    pub slowest: Option<(machine::Witness, Profile)>,
}

/// The applications that make one call of each function. A call of `main` is one turn's.
pub(crate) fn arities_by_function(
    program: &Program,
    arities: &Arities,
    main: Option<DefinitionId>,
) -> Vec<u32> {
    let arity = |&definition: &DefinitionId| {
        if Some(definition) == main { 1 } else { arities.get(definition).total() }
    };
    program.source.functions.iter().map(arity).collect()
}

impl SizedCore {
    pub fn new(core: &Core, cancel: &Cancel) -> Result<Self, Cancelled> {
        Ok(Self {
            sizing: telomare_sizing::size(core, cancel)?,
            core: core.clone(),
            measured: Mutex::default(),
        })
    }

    /// None for a program that sizing rejects.
    pub fn measure(
        &self,
        arities: Vec<u32>,
        tier: Tier,
        cancel: &Cancel,
    ) -> Result<Option<Arc<Measured>>, Cancelled> {
        if self.sizing.outcome != Outcome::Ok {
            return Ok(None);
        }
        let slots = || self.measured.lock().unwrap_or_else(PoisonError::into_inner);
        // A tighter result that is already there serves the quick tier too, so that figures stay put.
        let known = slots()[tier as usize..].iter().flatten().rfind(|it| it.arities == arities).cloned();
        if let Some(known) = known {
            return Ok(Some(known));
        }
        let quick =
            if tier == Tier::Thorough { self.measure(arities.clone(), Tier::Quick, cancel)? } else { None };
        let measured = Arc::new(self.walk(arities, quick.as_deref(), cancel)?);
        slots()[tier as usize] = Some(measured.clone());
        Ok(Some(measured))
    }

    /// The thorough tier if the quick one's result is given.
    fn walk(
        &self,
        arities: Vec<u32>,
        quick: Option<&Measured>,
        cancel: &Cancel,
    ) -> Result<Measured, Cancelled> {
        let program = Executable::new(&self.core, &self.sizing.caps, &arities);
        let (effort, mut steps) = match quick {
            None => (Effort::QUICK, RunLimits::BRIEF.steps / 4),
            Some(_) => (Effort::THOROUGH, RunLimits::BRIEF.steps * 4),
        };
        let walk = match (machine::walk(&program, effort, cancel)?, quick.map(|quick| &quick.walk)) {
            (Ok(walk), Some(Ok(quick))) => Ok(walk.tightened_by(quick)),
            (Err(_), Some(Ok(quick))) => Ok(quick.clone()),
            (walk, _) => walk,
        };

        let mut overflows = quick.map(|quick| quick.overflows.clone()).unwrap_or_default();
        for suspect in walk.iter().flat_map(|walk| &walk.suspects) {
            if overflows.iter().all(|known| known.site != suspect.site) {
                overflows.extend(suspect.confirm(&self.core, &program, &mut steps, cancel));
            }
        }
        overflows.sort_by_key(|overflow| overflow.site);

        let meter = Meter { program: &program, limits: RunLimits::BRIEF, cancel };
        let mut witnesses = walk.as_ref().map(|walk| walk.witnesses.clone()).unwrap_or_default();
        if quick.is_some() {
            witnesses.consider(turn::opening_input(), meter);
        }
        let profiled = |witness: machine::Witness| {
            meter.profile(&witness.input, witness.peak).ok().map(|profile| (witness, profile))
        };
        let (largest, slowest) = (witnesses.largest.and_then(profiled), witnesses.slowest.and_then(profiled));
        // A cancelled run looks like one that found nothing, and must not be remembered as such.
        cancel.check()?;
        Ok(Measured { arities, walk, overflows, largest, slowest })
    }
}

impl Measured {
    /// Whether more effort could find a bound, or decide whether a site overflows.
    pub fn is_unsettled(&self) -> bool {
        let is_confirmed = |site| self.overflows.iter().any(|overflow| overflow.site == site);
        self.walk
            .as_ref()
            .map_or(true, |walk| walk.widened && walk.suspects.iter().any(|it| !is_confirmed(it.site)))
    }
}
