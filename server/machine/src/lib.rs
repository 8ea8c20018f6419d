//! Telomare's cost machine: the exact meter and the static space walk.
