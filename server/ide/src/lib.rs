//! Editor features for Telomare, free of any protocol.

pub mod costs;
pub mod navigation;

mod flame;
mod replay;

pub use flame::{FlameUnit, flame_graph, turn_flame_graph};
pub use replay::{diagnostic_replay, worst_case_replay};
