//! Work is counted, never timed, so the same text always gives the same formulas.

use std::cell::Cell;

use telomare_base::Cancel;

use crate::stop::{Progress, Stop};

/// The work that is left for the present attempt.
pub(crate) struct Fuel<'c> {
    left: Cell<u64>,
    cancel: &'c Cancel,
}

impl<'c> Fuel<'c> {
    pub(crate) fn new(cancel: &'c Cancel) -> Self {
        Self { left: Cell::new(0), cancel }
    }

    pub(crate) fn spend(&self, fuel: u64) -> Progress<()> {
        self.left.set(self.left.get().saturating_sub(fuel));
        if self.left.get() == 0 || self.cancel.check().is_err() { Err(Stop::Fuel) } else { Ok(()) }
    }

    /// Runs some work on a ration, and gives what it used.
    pub(crate) fn ration<T>(&self, ration: u64, work: impl FnOnce() -> T) -> (T, u64) {
        self.left.set(ration);
        (work(), ration - self.left.get())
    }
}
