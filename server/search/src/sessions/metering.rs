//! Runs a trial again on the meter, which confirms what the scout saw.

use telomare_machine::{Executable, Meter, RunLimits, Turn};
use telomare_term::Data;
use telomare_term::core::NodeId;

use super::{Sessions, Trial, TrialId};

/// A turn as the meter ran it.
pub(crate) struct Metered {
    pub input: Data,
    pub turn: Turn,
    /// Those that lead to the overflow that it ends in, if it does.
    pub calls: Vec<NodeId>,
}

impl Sessions<'_> {
    /// None if it takes more than `most` steps, those of towers aside.
    pub fn meter(&mut self, trial: TrialId, capped: bool, most: u64) -> Option<Metered> {
        self.spent += Some(self.metering_steps(trial)).filter(|&steps| steps <= most)?;
        let input = self.input(self[trial].from, &self[trial].line);
        let program = self.executables[usize::from(capped)].get_or_init(|| match self.subject.caps {
            Some(caps) if capped => Executable::new(self.subject.core, caps, &[]),
            _ => Executable::uncapped(self.subject.core, &[]),
        });
        // A scout has finished the turn, and the steps of high towers take no time.
        let meter = Meter {
            program,
            limits: RunLimits { steps: u64::MAX, ..RunLimits::PATIENT },
            cancel: self.cancel,
        };
        let turn = meter.turn(&input).ok()?;
        Some(Metered { calls: meter.overflowing_calls(&input, &turn).ok()?, input, turn })
    }

    /// The steps that the meter spends time on in a trial, which are those without its towers.
    pub fn metering_steps(&mut self, trial: TrialId) -> u64 {
        let Trial { from, ref line, steps, .. } = self[trial];
        let input = self.input(from, line);
        self.scout_uncapped(&input, u64::MAX).turn.map_or(steps, |turn| turn.steps.min(steps))
    }
}
