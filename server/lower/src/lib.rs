//! Telomare's imports, lowering and type check.
