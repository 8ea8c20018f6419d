//! Cost formulas for Telomare functions in their own arguments.
//!
//! An abstract interpreter calls each definition on unknown arguments. It inlines every call and
//! solves each loop from one round, so it needs no `main`, no caps and no types.
//!
//! | Job | Where |
//! | --- | --- |
//! | call each definition, within its fuel | `definitions` |
//! | run terms on symbolic values | `interpreter`, `apply`, `heap`, `tally` |
//! | bound the size of a value | `measure`, `gauge` |
//! | count a loop's rounds and add up their costs | `loops` |
//! | fill in the caps, and make the result short | `present`, `shorten` |

mod apply;
mod atom;
mod code;
mod definitions;
mod formula;
mod gauge;
mod heap;
mod interpreter;
mod loops;
mod measure;
mod present;
mod shorten;
mod stop;
mod tally;

pub use formula::{Caps, Formula, Kind, Parameter, Signature, ValueSize};

use std::collections::BTreeMap;
use std::sync::Arc;

use telomare_base::{Cancel, Cancelled};
use telomare_term::indexed::Indexed;
use telomare_term::{Arities, DefinitionId, SiteOrigin};

use definitions::Finding;
use present::{Labels, Presenter};

/// The formulas of one file, with their caps still open, so that finding them need not wait for sizing.
#[derive(Clone, Debug)]
pub struct Formulas {
    arities: Arities,
    /// They name terms and no places, so they outlast an edit that only moves text.
    findings: Arc<BTreeMap<DefinitionId, Finding>>,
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
        let findings = Arc::new(definitions::analyse(term, arities, wanted, cancel)?);
        Ok(Self { arities: arities.clone(), findings, labels: Labels::of(term) })
    }

    /// The same formulas, for a term that has the shape of the one they were found in.
    pub fn moved_to(self, term: &Indexed) -> Self {
        Self { labels: Labels::of(term), ..self }
    }

    pub fn signature(&self, definition: DefinitionId) -> Signature {
        let kinds = self.findings.get(&definition).map_or(&[][..], |finding| &finding.kinds);
        let parameter = |(index, name): (usize, &Arc<str>)| Parameter {
            name: name.clone(),
            kind: kinds.get(index).copied().unwrap_or(Kind::Data),
        };
        let parameters = self.arities.parameter_names(definition).iter().enumerate().map(parameter).collect();
        Signature { sites: self.arities.get(definition).sites, parameters }
    }

    /// Give every site of the program with its cap if `main` calls the definition, and otherwise
    /// none, for the least caps that suffice.
    pub fn formula(&self, definition: DefinitionId, caps: Option<&[(SiteOrigin, Option<u32>)]>) -> Formula {
        match self.findings.get(&definition).map(|finding| &finding.call) {
            Some(Ok(call)) => Presenter::new(&self.labels, self.signature(definition)).formula(call, caps),
            Some(Err(reason)) => Formula::unknown(&reason.text(&self.labels)),
            None => Formula::unknown("nothing uses it, so it is never evaluated"),
        }
    }
}
