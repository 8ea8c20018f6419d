//! Editor features for Telomare, free of any protocol.

pub mod costs;
pub mod navigation;
pub mod typing;

mod flame;
mod replay;

pub use flame::{FlameUnit, flame_graph, turn_flame_graph};
pub use replay::{diagnostic_replay, replay_command, worst_case_replay};
