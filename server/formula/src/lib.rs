//! Cost formulas for Telomare functions in their own arguments.
