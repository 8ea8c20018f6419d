//! The iteration cap of every recursion in a Telomare program.
