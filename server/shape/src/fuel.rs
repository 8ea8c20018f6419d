//! Counts a walk's work, and says when it must stop.

use telomare_base::Cancel;
use telomare_term::core::SiteId;

use crate::shapes::Shape;

/// Work between two looks at the cancel flag.
const POLL_INTERVAL: u64 = 1 << 12;

/// The most nodes and calls that a walk may remember: about 300 MB.
const MOST_KEPT: u64 = 3_000_000;

/// Once a walk has stopped, every operation returns the empty shape at once, and nothing that the
/// walk has found or remembered may be used.
pub(crate) struct Fuel {
    pub spent: u64,
    pub limit: u64,
    /// The nodes and calls that are remembered.
    pub kept: u64,
    pub stop: Option<Stop>,
    cancel: Cancel,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stop {
    OutOfFuel,
    Cancelled,
    /// The program takes a function apart, or aborts with one.
    ProjectsClosure,
    /// A recursion was given the same shape level after level.
    Stalled {
        site: SiteId,
        argument: Shape,
        level: u32,
    },
}

impl Fuel {
    pub fn new(limit: u64, cancel: &Cancel) -> Self {
        Self { spent: 0, kept: 0, limit, stop: None, cancel: cancel.clone() }
    }

    /// Allows this much more work from here on.
    pub fn allow(&mut self, work: u64) {
        self.limit = self.spent + work;
    }

    /// Pays for one piece of work, and says whether to do it.
    #[inline]
    pub fn spend(&mut self) -> bool {
        self.spent += 1;
        if self.spent.is_multiple_of(POLL_INTERVAL) {
            self.poll();
        }
        self.stop.is_none()
    }

    #[cold]
    fn poll(&mut self) {
        if self.cancel.check().is_err() {
            self.stop(Stop::Cancelled);
        } else if self.spent > self.limit || self.kept > MOST_KEPT {
            self.stop(Stop::OutOfFuel);
        }
    }

    pub fn stop(&mut self, reason: Stop) {
        self.stop.get_or_insert(reason);
    }
}
