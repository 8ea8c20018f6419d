//! The iteration cap of every recursion in a Telomare program.
//!
//! The compiler bakes its caps into the program, so this crate finds the same ones, faults
//! included. Two passes run `main` on unknown input, on one evaluator:
//!
//! 1. `restriction` runs no recursion. It reads the refinements, and learns which paths of the input
//!    are zero and which are pairs.
//! 2. `symbolic` assumes those facts, takes both sides of every unknown choice, and records how deep
//!    each site unrolls.

mod bytecode;
mod chains;
mod evaluator;
mod evidence;
mod fuel;
mod paths;
mod restriction;
mod symbolic;
mod tags;
mod value;

use telomare_base::{Cancel, Cancelled};
use telomare_term::core::Core;

pub use chains::{ChainId, Chains};
pub use evidence::{Cause, Computed, Conclusion, Crash, Facts, Loop, Reading, Refined, Sizing, Unread};
pub use paths::{PathId, Paths};

use crate::bytecode::Bytecode;
use crate::evaluator::Tables;

/// The most levels that one call of a site may unroll.
pub const BUDGET: u32 = 65_536;

/// Sizes a program. The work is counted, so equal cores give equal results.
pub fn size(core: &Core, cancel: &Cancel) -> Result<Sizing, Cancelled> {
    let code = Bytecode::compile(core);
    let mut tables = Tables::new(&code, cancel);
    let mut sizing = Sizing::empty(core.site_count);
    restriction::run(&mut tables, &mut sizing)?;
    if sizing.conclusion == Conclusion::Ok {
        symbolic::run(&mut tables, &mut sizing)?;
    }
    sizing.paths = tables.values.paths;
    sizing.chains = tables.chains;
    Ok(sizing)
}
