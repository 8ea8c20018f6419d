//! The language server of telomare-analyzer.
