//! What follows from a core term alone. Each result is found when it is first asked for.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use telomare_base::{Cancel, Cancelled};
use telomare_lower::Draft;
use telomare_shape::{Code, SafeCaps, UnboundedPart};
use telomare_sizing::Sizing;
use telomare_term::core::Core;

use crate::by_formula;

pub(crate) struct KnownCore {
    pub core: Core,
    /// By function.
    pub arities: Vec<u32>,
    code: OnceLock<Code>,
    sizing: Slot<Sizing>,
    safe_caps: Slot<SafeCaps>,
    unbounded: Slot<Vec<UnboundedPart>>,
}

impl KnownCore {
    pub fn new(core: &Core, arities: Vec<u32>) -> Self {
        Self {
            core: core.clone(),
            arities,
            code: OnceLock::new(),
            sizing: Slot::default(),
            safe_caps: Slot::default(),
            unbounded: Slot::default(),
        }
    }

    pub fn code(&self) -> &Code {
        self.code.get_or_init(|| Code::new(&self.core, &self.arities))
    }

    pub fn sizing(&self, cancel: &Cancel) -> Result<Arc<Sizing>, Cancelled> {
        self.sizing.get_or_find(|| telomare_sizing::size(&self.core, cancel))
    }

    pub fn unbounded_parts(&self, cancel: &Cancel) -> Result<Arc<Vec<UnboundedPart>>, Cancelled> {
        self.unbounded.get_or_find(|| telomare_shape::unbounded_parts(self.code(), cancel))
    }

    /// The draft is any that has this core.
    pub fn safe_caps(&self, draft: &Draft, cancel: &Cancel) -> Result<Arc<SafeCaps>, Cancelled> {
        let found = |(caps, findings)| SafeCaps::Found {
            caps,
            needed_by: vec![Vec::new(); self.core.site_count],
            findings: Box::new(findings),
            swelling: None,
        };
        let otherwise = || Ok(by_formula(draft, self.code(), None, cancel)?.map(found));
        self.safe_caps.get_or_find(|| telomare_shape::safe_caps(self.code(), cancel, otherwise))
    }
}

/// A result whose search can be cancelled, and is then begun again by the next to ask.
struct Slot<T>(OnceLock<Arc<T>>);

impl<T> Default for Slot<T> {
    fn default() -> Self {
        Self(OnceLock::new())
    }
}

impl<T> Slot<T> {
    fn get_or_find(&self, find: impl FnOnce() -> Result<T, Cancelled>) -> Result<Arc<T>, Cancelled> {
        if let Some(known) = self.0.get() {
            return Ok(known.clone());
        }
        let found = Arc::new(find()?);
        Ok(self.0.get_or_init(|| found).clone())
    }
}

/// A panic leaves nothing behind these locks half written.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
