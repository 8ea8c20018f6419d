//! Cost bounds: the largest of a few sums over argument sizes.
