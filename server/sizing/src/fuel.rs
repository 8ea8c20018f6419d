//! The limit on sizing's work, and the ways in which a pass stops early.

use telomare_base::Cancel;

use crate::Cause;

/// Each price covers both time and memory: a unit stands for at most a few nanoseconds and two bytes.
pub mod price {
    pub const STEP: u64 = 1;
    pub const CALL: u64 = 18;
    pub const VISIT: u64 = 6;
    pub const VALUE: u64 = 18;
    pub const TABLE_ENTRY: u64 = 36;
    pub const TAG_SET: u64 = 36;
    pub const TAG: u64 = 80;
    pub const PATH: u64 = 16;
}

const LIMIT: u64 = 100_000_000;
const POLL_EVERY: u64 = 100_000;

/// Why a pass ended without a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interrupt {
    Crash(Cause),
    OutOfFuel,
    Cancelled,
    /// The program looked at a part of a closure that was cut away, so the pass must keep them whole.
    NeedsWholeClosures,
}

pub struct Fuel {
    spent: u64,
    next_poll: u64,
    cancel: Cancel,
}

impl Fuel {
    pub fn new(cancel: &Cancel) -> Self {
        Self { spent: 0, next_poll: 0, cancel: cancel.clone() }
    }

    /// Counts work that cannot stop here. The next `spend` notices.
    #[inline]
    pub fn charge(&mut self, units: u64) {
        self.spent += units;
    }

    #[inline]
    pub fn spend(&mut self, units: u64) -> Result<(), Interrupt> {
        self.charge(units);
        if self.spent < self.next_poll { Ok(()) } else { self.poll() }
    }

    #[cold]
    fn poll(&mut self) -> Result<(), Interrupt> {
        self.cancel.check().map_err(|_| Interrupt::Cancelled)?;
        if self.spent > LIMIT {
            return Err(Interrupt::OutOfFuel);
        }
        self.next_poll = self.spent + POLL_EVERY;
        Ok(())
    }
}
