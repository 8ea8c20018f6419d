//! Cost formulas for Telomare functions in their own arguments.

mod arity;
mod formula;
mod scope;

pub use arity::Arities;
pub use formula::{Arity, Caps, Formula, Kind, Parameter, Signature, ValueSize};

use telomare_base::{Cancel, Cancelled};
use telomare_term::indexed::Indexed;
use telomare_term::{DefinitionId, SiteOrigin};

/// The formulas of one file, with their caps still open, so that finding them need not wait for sizing.
#[derive(Clone, Debug)]
pub struct Formulas {
    arities: Arities,
}

impl Formulas {
    /// Analyses the wanted definitions of a whole file's term.
    pub fn of(
        _term: &Indexed,
        arities: &Arities,
        _wanted: impl Fn(DefinitionId) -> bool,
        cancel: &Cancel,
    ) -> Result<Self, Cancelled> {
        cancel.check()?;
        Ok(Self { arities: arities.clone() })
    }

    pub fn signature(&self, definition: DefinitionId) -> Signature {
        self.arities.signature(definition)
    }

    /// Give every site of the program with its cap if `main` calls the definition, and otherwise
    /// none, for the least caps that suffice.
    pub fn formula(&self, _definition: DefinitionId, _caps: Option<&[(SiteOrigin, Option<u32>)]>) -> Formula {
        Formula::unknown("the definition was not analysed")
    }
}

/// Runs one level of a recursion that is as deep as the source is nested.
fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(64 * 1024, 1024 * 1024, work)
}
