//! A lossless, error-tolerant parser for Telomare.
