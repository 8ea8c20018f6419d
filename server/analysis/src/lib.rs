//! From Telomare source to a report of its costs and faults.
