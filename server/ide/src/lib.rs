//! Editor features for Telomare, free of any protocol.

pub mod navigation;
