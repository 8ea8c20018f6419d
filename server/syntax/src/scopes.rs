//! The names of one module: where each is bound, and which binder each use sees before imports are considered.

mod build;
mod captures;
mod spelling;

use std::sync::Arc;

use rustc_hash::FxHashMap;
use telomare_base::{TextRange, TextSize, id};

pub use captures::Capture;

#[derive(Clone, Debug, Default)]
pub struct Scopes {
    /// The top-level ones come first. Of two whose scopes overlap, the later hides the earlier unless it is
    /// a duplicate.
    pub binders: Vec<Binder>,
    /// In source order.
    pub uses: Vec<Use>,
    pub imports: Vec<Import>,
    top_level: FxHashMap<Arc<str>, BinderId>,
    /// Indexes into `uses` of those without a local binder, by [`last_part`] of the name.
    free: FxHashMap<Box<str>, Vec<usize>>,
}

id! {
    /// A place in [`Scopes::binders`].
    pub BinderId
}

/// A name where a definition or a pattern binds it.
#[derive(Clone, Debug)]
pub struct Binder {
    pub name: Arc<str>,
    pub range: TextRange,
    pub kind: BinderKind,
    /// The whole definition, or just the name in a pattern.
    pub extent: TextRange,
    /// Where a local name can be used. A top-level name has none: imports decide who sees it.
    pub scope: Option<TextRange>,
    /// The definition that holds it.
    pub parent: Option<BinderId>,
    /// Another binder of its block or its row of patterns has the same name, and wins.
    pub is_duplicate: bool,
    /// The patterns of the arguments that the definition spells out.
    pub parameters: Vec<TextRange>,
    /// What the definition comes to after those: one ending, or one for each arm of an `if`.
    pub endings: Vec<Ending>,
    pub documentation: Option<Arc<str>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinderKind {
    Definition,
    /// The first name of a user-defined type.
    Type,
    /// A name in a lambda's or an alternative's pattern.
    Parameter,
}

#[derive(Clone, Debug)]
pub struct Ending {
    /// The patterns of the further arguments that it spells out.
    pub parameters: Vec<TextRange>,
    /// The call that it ends in, which may still lack arguments.
    pub call: Option<PartialCall>,
}

#[derive(Clone, Copy, Debug)]
pub struct PartialCall {
    /// Where the function's name starts.
    pub function: TextSize,
    pub arguments: usize,
}

#[derive(Clone, Debug)]
pub struct Use {
    pub name: Arc<str>,
    /// The name, or for an implied use the construct that implies it.
    pub range: TextRange,
    pub kind: UseKind,
    /// The lambda, pattern or `let` that binds it.
    pub local: Option<BinderId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UseKind {
    Written,
    /// The compiler writes the name here, and it resolves like any other.
    Implied,
    /// A `case` calls the program's top-level definition of exactly this name.
    ImpliedTopLevel,
}

#[derive(Clone, Debug)]
pub struct Import {
    pub module: Box<str>,
    /// The module's name.
    pub range: TextRange,
    pub qualifier: Option<Box<str>>,
}

impl Scopes {
    pub fn binder(&self, id: BinderId) -> &Binder {
        &self.binders[id.index()]
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (BinderId, &Binder)> {
        self.binders.iter().enumerate().map(|(index, binder)| (BinderId::new(index), binder))
    }

    pub fn binder_at(&self, offset: TextSize) -> Option<BinderId> {
        self.binders.iter().position(|binder| binder.range.contains_inclusive(offset)).map(BinderId::new)
    }

    pub fn written_uses(&self) -> impl Iterator<Item = &Use> {
        self.uses.iter().filter(|it| it.kind == UseKind::Written)
    }

    pub fn use_at(&self, offset: TextSize) -> Option<&Use> {
        let before = self.uses.partition_point(|it| it.range.start() <= offset);
        let nearest = self.uses[..before].iter().rfind(|it| it.kind == UseKind::Written);
        nearest.filter(|it| offset <= it.range.end())
    }

    /// The uses that start in a range.
    pub fn uses_in(&self, range: TextRange) -> &[Use] {
        let before = |offset| self.uses.partition_point(|it| it.range.start() < offset);
        &self.uses[before(range.start())..before(range.end())]
    }

    /// The module's first top-level definition of a name.
    pub fn top_level(&self, name: &str) -> Option<BinderId> {
        self.top_level.get(name).copied()
    }

    /// The top-level binders that start in a range, in source order.
    pub fn top_level_in(&self, range: TextRange) -> impl Iterator<Item = (BinderId, &Binder)> {
        let first = self.binders.partition_point(|it| it.scope.is_none() && it.range.start() < range.start());
        let rest = self.iter().skip(first);
        rest.take_while(move |(_, binder)| binder.scope.is_none() && binder.range.start() < range.end())
    }

    /// The uses without a local binder that could mean `name`, with or without qualifiers.
    pub fn free_uses_like(&self, name: &str) -> impl Iterator<Item = (usize, &Use)> + use<'_> {
        self.free.get(last_part(name)).into_iter().flatten().map(|&index| (index, &self.uses[index]))
    }
}

/// What follows the last dot. Qualifying a name leaves this as it is.
fn last_part(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}
