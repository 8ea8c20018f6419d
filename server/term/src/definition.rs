use telomare_base::{Span, TextRange, id};

id! {
    /// A place in the table of definitions of one entry file and its imports.
    pub DefinitionId
}

/// A name that the user bound with `=`, at the top level or in a `let`.
///
/// There is one for each such name in the source, however often imports or list definitions copy
/// it. Bindings that lowering makes up have none.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Definition {
    /// Unqualified, dotted for a local (`whoWon.doRow`), and unique within its module.
    pub name: String,
    /// The name where it is bound.
    pub span: Span,
    /// The whole definition, in the same module.
    pub extent: TextRange,
    /// The definition whose right side holds this one.
    pub parent: Option<DefinitionId>,
}

/// Where a recursion site comes from: one mention of a binding that owns a triple.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SiteOrigin {
    /// The mention, whose start is the site's position in the compiler. A triple directly in
    /// `main` has none.
    pub mention: Option<Span>,
    /// The `{test, recursion, last}` that the site runs.
    pub triple: Span,
    /// The innermost definition that holds the mention.
    pub owner: Option<DefinitionId>,
}

impl SiteOrigin {
    /// The name that brings the recursion in, or the triple itself when it is written in `main`.
    pub fn place(&self) -> Span {
        self.mention.unwrap_or(self.triple)
    }
}
