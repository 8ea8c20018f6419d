//! Environments, indexed as the term's variables are.

use telomare_base::id;

id! {
    /// An environment: the innermost of a chain of bindings.
    pub(crate) Scope
}

impl Scope {
    pub(crate) const EMPTY: Self = Self(0);
}

/// Persistent environments. A file has one binding for each top-level name, so chains are long, and
/// each link also has a skip pointer that makes a lookup logarithmic.
pub(crate) struct Scopes<T> {
    links: Vec<Link<T>>,
}

#[derive(Clone, Copy)]
struct Link<T> {
    value: Option<T>,
    parent: Scope,
    skip: Scope,
    depth: u32,
}

impl<T: Copy> Scopes<T> {
    pub(crate) fn new() -> Self {
        Self { links: vec![Link { value: None, parent: Scope::EMPTY, skip: Scope::EMPTY, depth: 0 }] }
    }

    pub(crate) fn bind(&mut self, parent: Scope, value: T) -> Scope {
        let above = self.links[parent.index()];
        let skipped = self.links[above.skip.index()];
        let equal_leaps =
            above.depth - skipped.depth == skipped.depth - self.links[skipped.skip.index()].depth;
        let skip = if equal_leaps { skipped.skip } else { parent };
        self.links.push(Link { value: Some(value), parent, skip, depth: above.depth + 1 });
        Scope::new(self.links.len() - 1)
    }

    /// The value of a de Bruijn index, if it is bound.
    pub(crate) fn get(&self, scope: Scope, index: u32) -> Option<T> {
        let mut link = &self.links[scope.index()];
        let depth = link.depth.checked_sub(index)?;
        while link.depth > depth {
            let skipped = &self.links[link.skip.index()];
            link = if skipped.depth >= depth { skipped } else { &self.links[link.parent.index()] };
        }
        link.value
    }
}
