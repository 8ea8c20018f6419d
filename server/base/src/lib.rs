//! Spans, diagnostics and cancellation, shared by every layer of telomare-analyzer.

mod cancel;
mod diagnostic;
mod span;
mod text;
mod verdict;

pub use cancel::{Cancel, Cancelled};
pub use diagnostic::{Code, Diagnostic, Edit, Fix, Related, Severity};
pub use span::{ModuleId, Span};
pub use text::{cut, cut_at_word, exact_figure};
pub use text_size::{TextRange, TextSize};
pub use verdict::Verdict;

/// Runs one level of a recursion over source or terms, on a new piece of stack if this one is nearly full.
pub fn with_stack<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(64 << 10, 1 << 20, level)
}

/// Declares a typed index into one table, so that ids of different tables cannot be mixed up.
#[macro_export]
macro_rules! id {
    ($(#[$doc:meta])* $visibility:vis $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $visibility struct $name(pub u32);

        impl $name {
            pub const fn new(index: usize) -> Self {
                Self(index as u32)
            }

            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}
