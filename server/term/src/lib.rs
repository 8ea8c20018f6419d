//! The terms that Telomare lowers to, and the data that it runs on.
//!
//! Lowering makes these and the analyses read them, so neither side depends on the other.

pub mod core;
mod data;
mod definition;
pub mod indexed;

pub use data::{Data, Item, Step};
pub use definition::{Definition, DefinitionId, SiteOrigin};
