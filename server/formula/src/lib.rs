//! Cost formulas for Telomare functions in their own arguments.

mod formula;

pub use formula::{Arity, Caps, Formula, Kind, Parameter, Signature, ValueSize};
