//! The iteration cap of every recursion in a Telomare program.
//!
//! The reference compiler bakes its caps into the program, so this crate finds the same ones, faults
//! included. Two passes run `main` on unknown input, on one machine:
//!
//! 1. `restriction` runs no recursion. It reads the refinements, and learns which paths of the input
//!    are zero and which are pairs.
//! 2. `symbolic` assumes those facts, takes both sides of every unknown choice, and records how deep
//!    each site unrolls.

mod bytecode;
mod chains;
mod evidence;
mod fuel;
mod machine;
mod paths;
mod restriction;
mod symbolic;
mod tags;
mod value;

use telomare_base::{Cancel, Cancelled};
use telomare_term::core::Core;

pub use chains::{ChainId, Chains};
pub use evidence::{Cause, Computed, Crash, Facts, Loop, Outcome, Reading, Refined, Sizing, Unread};
pub use paths::{PathId, Paths};

use crate::bytecode::Bytecode;
use crate::machine::Workspace;

/// The most levels that one call of a site may unroll.
pub const BUDGET: u32 = 65_536;

/// Sizes a program. The work is counted, so equal cores give equal results.
pub fn size(core: &Core, cancel: &Cancel) -> Result<Sizing, Cancelled> {
    let code = Bytecode::compile(core);
    let mut workspace = Workspace::new(&code, cancel);
    let mut sizing = Sizing::empty(core.site_count);
    restriction::run(&mut workspace, &mut sizing)?;
    if sizing.outcome == Outcome::Ok {
        symbolic::run(&mut workspace, &mut sizing)?;
    }
    sizing.paths = workspace.values.paths;
    sizing.chains = workspace.chains;
    Ok(sizing)
}
