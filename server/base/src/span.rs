use text_size::TextRange;

crate::id! {
    /// A module's place among those loaded for one entry file.
    pub ModuleId
}

impl ModuleId {
    /// The file that was asked about; the others are its imports.
    pub const ENTRY: Self = Self(0);
}

/// A range of bytes in one module's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Span {
    pub module: ModuleId,
    pub range: TextRange,
}

impl Span {
    pub fn new(module: ModuleId, range: TextRange) -> Self {
        Self { module, range }
    }

    pub fn contains(self, inner: Span) -> bool {
        self.module == inner.module && self.range.contains_range(inner.range)
    }
}
