//! One tier's walk of a program, and the runs that it leads to.

use telomare_base::{Cancel, Cancelled};
use telomare_machine::{
    Effort, Executable, GaveUp, Meter, MeteredInput, Overflow, Profile, RunLimits, Walk, walk,
};
use telomare_term::core::Core;
use telomare_term::turn;

use crate::Caps;

/// How hard an analysis tries. Both tiers are sound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tier {
    /// Answers each edit. It reuses the thorough walk of the same core term, with its witnesses.
    Quick,
    /// Tightens the bounds, and finds witnesses and retained values.
    Thorough,
}

/// What a walk depends on, besides the core term.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Setup {
    pub caps: Caps,
    /// By function.
    pub arities: Vec<u32>,
}

pub struct Measured {
    pub(crate) setup: Setup,
    pub walk: Result<Walk, GaveUp>,
    /// In order of site.
    pub overflows: Vec<Overflow>,
    pub largest: Option<(MeteredInput, Profile)>,
    pub slowest: Option<(MeteredInput, Profile)>,
}

impl Measured {
    /// The thorough tier if the quick one's result is given.
    pub(crate) fn new(
        core: &Core,
        setup: Setup,
        quick: Option<&Self>,
        cancel: &Cancel,
    ) -> Result<Self, Cancelled> {
        let program = Executable::new(core, &setup.caps, &setup.arities);
        let (effort, mut steps) = match quick {
            None => (Effort::QUICK, RunLimits::BRIEF.steps / 4),
            Some(_) => (Effort::THOROUGH, RunLimits::BRIEF.steps * 4),
        };
        let walk = match (walk(&program, effort, cancel)?, quick.map(|quick| &quick.walk)) {
            (Ok(walk), Some(Ok(quick))) => Ok(walk.tightened_by(quick)),
            (Err(_), Some(Ok(quick))) => Ok(quick.clone()),
            (walk, _) => walk,
        };

        let mut overflows = quick.map(|quick| quick.overflows.clone()).unwrap_or_default();
        for suspect in walk.iter().flat_map(|walk| &walk.suspects) {
            if overflows.iter().all(|known| known.site != suspect.site) {
                overflows.extend(suspect.confirm(core, &program, &mut steps, cancel));
            }
        }
        overflows.sort_by_key(|overflow| overflow.site);

        let meter = Meter { program: &program, limits: RunLimits::BRIEF, cancel };
        let mut witnesses = walk.as_ref().map(|walk| walk.witnesses.clone()).unwrap_or_default();
        if quick.is_some() {
            witnesses.consider(turn::opening_input(), meter);
        }
        let profiled = |witness: MeteredInput| {
            meter.profile(&witness.input, witness.peak).ok().map(|profile| (witness, profile))
        };
        let (largest, slowest) = (witnesses.largest.and_then(profiled), witnesses.slowest.and_then(profiled));
        // A cancelled run looks like one that found nothing, and must not be remembered as such.
        cancel.check()?;
        Ok(Self { setup, walk, overflows, largest, slowest })
    }

    /// Whether more effort could find a bound, or decide whether a site overflows.
    pub fn is_unsettled(&self) -> bool {
        let is_confirmed = |site| self.overflows.iter().any(|overflow| overflow.site == site);
        self.walk
            .as_ref()
            .map_or(true, |walk| walk.widened && walk.suspects.iter().any(|it| !is_confirmed(it.site)))
    }
}
