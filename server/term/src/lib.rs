//! The terms that Telomare lowers to, what they cost, and the data that they run on.
//!
//! Lowering makes these and the analyses read them, so neither side depends on the other.

mod arity;
pub mod core;
pub mod costs;
mod data;
mod definition;
pub mod environment;
pub mod indexed;
mod outline;
mod pattern;
pub mod turn;

pub use arity::{Arities, Arity};
pub use data::{Data, Item, Step};
pub use definition::{Definition, DefinitionId, SiteOrigin};
pub use outline::{Outline, OutlineId};
pub use pattern::named_parts;
