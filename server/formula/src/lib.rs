//! Cost formulas for Telomare functions in their own arguments.
//!
//! Each definition is called on unknown arguments, and what it does is written down as first-order
//! equations. Bounds on those are then proved by induction. It needs no `main`, no caps and no types.
//!
//! | Job | Where |
//! | --- | --- |
//! | analyse each definition, within its fuel | `definitions`, `fuel` |
//! | run a call on symbolic values, and write down its equations | `extract`, `equations` |
//! | prove bounds on the equations | `solve` |
//! | measure trees, and reckon with bounds | `path`, `gauge`, `algebra` |
//! | fill in the caps, and make the result readable | `present` |
//! | work out the formula of a whole turn at the limits of its refinements | `turn` |

mod algebra;
mod definitions;
mod equations;
mod extract;
mod formula;
mod fuel;
mod gauge;
mod path;
mod present;
mod solve;
mod stop;
mod turn;

pub use formula::{Caps, Formula, Kind, Parameter, Signature, ValueSize};
pub use turn::{TurnCost, TurnFormula};

use std::sync::Arc;

use telomare_base::{Cancel, Cancelled};
use telomare_term::indexed::Indexed;
use telomare_term::{Arities, DefinitionId, SiteOrigin};

use definitions::Analysed;
use present::{Labels, Presenter};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Effort {
    Quick,
    Thorough,
}

/// The formulas of one file, with their caps still open, so that finding them need not wait for sizing.
#[derive(Clone, Debug)]
pub struct Formulas {
    arities: Arities,
    /// They name terms and no places, so they outlast an edit that only moves text.
    analysed: Arc<Analysed>,
    labels: Labels,
}

impl Formulas {
    /// Analyses the wanted definitions of a whole file's term.
    pub fn of(
        term: &Indexed,
        arities: &Arities,
        wanted: impl Fn(DefinitionId) -> bool,
        cancel: &Cancel,
    ) -> Result<Self, Cancelled> {
        let analysed = Arc::new(definitions::analyse(term, arities, wanted, Effort::Quick, cancel)?);
        Ok(Self { arities: arities.clone(), analysed, labels: Labels::of(term) })
    }

    /// The same with the thorough tier's effort, which solves the larger linear programs too.
    pub fn deepened(self, term: &Indexed, cancel: &Cancel) -> Result<Self, Cancelled> {
        if !self.analysed.held_back {
            return Ok(self);
        }
        let wanted = |definition| self.analysed.findings.contains_key(&definition);
        let analysed = definitions::analyse(term, &self.arities, wanted, Effort::Thorough, cancel)?;
        Ok(Self { analysed: Arc::new(Analysed { held_back: false, ..analysed }), ..self })
    }

    /// The same formulas, for a term that has the shape of the one they were found in.
    pub fn moved_to(self, term: &Indexed) -> Self {
        Self { labels: Labels::of(term), ..self }
    }

    pub fn signature(&self, definition: DefinitionId) -> Signature {
        let (written, finding) =
            (self.arities.own_parameter_names(definition), self.analysed.findings.get(&definition));
        let parameters = present::parameters(&written, finding, &self.analysed.atoms);
        Signature { sites: self.arities.get(definition).sites, parameters }
    }

    /// Give every site of the program with its cap if `main` calls the definition, and otherwise
    /// none, for the least caps that suffice.
    pub fn formula(&self, definition: DefinitionId, caps: Option<&[(SiteOrigin, Option<u32>)]>) -> Formula {
        match self.analysed.findings.get(&definition).map(|finding| &finding.calls) {
            Some(Ok(calls)) => Presenter::new(&self.labels, self.signature(definition), &self.analysed.atoms)
                .formula(calls, caps)
                .unwrap_or_else(|stop| Formula::unknown(&stop.reason().text(&self.labels))),
            Some(Err(reason)) => Formula::unknown(&reason.text(&self.labels)),
            None => Formula::unknown("nothing uses it, so it is never evaluated"),
        }
    }
}
