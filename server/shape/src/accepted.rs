//! What the refinements at the top of `main` let through. It takes no walk of what `main` goes on to do.

use telomare_base::{Cancel, Cancelled};
use telomare_term::core::NodeId;
use telomare_term::{Outline, OutlineId};

use crate::code::Code;
use crate::findings::GaveUp;
use crate::walker::{Precision, Walker};

const FUEL: u64 = 500_000;

/// When `main` itself evaluates one of the refinements, it gives a value within its outline or an aborted one.
#[derive(Default)]
pub struct Accepted {
    pub outline: Outline,
    pub refinements: Vec<(NodeId, OutlineId)>,
}

/// It lists none if that takes too long.
pub fn accepted(code: &Code, cancel: &Cancel) -> Result<Accepted, Cancelled> {
    let mut walker = Walker::uncapped(code, Precision::PLAIN, FUEL, cancel);
    let mut accepted = Accepted::default();
    for (node, passing) in walker.leading_checks() {
        accepted.refinements.push((node, walker.shapes.outline(passing, &mut accepted.outline)));
    }
    Ok(GaveUp::sort_out(walker.finish(accepted))?.unwrap_or_default())
}
