//! Editor features for Telomare, free of any protocol.

pub mod costs;
pub mod navigation;

mod flame;

pub use flame::{FlameUnit, flame_graph};
