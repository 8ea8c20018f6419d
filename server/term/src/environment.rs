//! Environments, indexed as an indexed term's variables are.

use telomare_base::id;

id! {
    /// An environment: the innermost of a chain of bindings.
    pub EnvironmentId
}

impl EnvironmentId {
    pub const EMPTY: Self = Self(0);
}

/// Persistent environments. A file has one binding for each top-level name, so chains are long, and
/// each link also has a skip pointer that makes a lookup logarithmic.
pub struct Environments<T> {
    links: Vec<Link<T>>,
}

#[derive(Clone, Copy)]
struct Link<T> {
    value: Option<T>,
    parent: EnvironmentId,
    skip: EnvironmentId,
    depth: u32,
}

impl<T> Default for Environments<T> {
    fn default() -> Self {
        let empty = EnvironmentId::EMPTY;
        Self { links: vec![Link { value: None, parent: empty, skip: empty, depth: 0 }] }
    }
}

impl<T: Copy> Environments<T> {
    pub fn bind(&mut self, parent: EnvironmentId, value: T) -> EnvironmentId {
        let above = self.links[parent.index()];
        let skipped = self.links[above.skip.index()];
        let equal_leaps =
            above.depth - skipped.depth == skipped.depth - self.links[skipped.skip.index()].depth;
        let skip = if equal_leaps { skipped.skip } else { parent };
        self.links.push(Link { value: Some(value), parent, skip, depth: above.depth + 1 });
        EnvironmentId::new(self.links.len() - 1)
    }

    /// The environment without its innermost bindings.
    pub fn outside(&self, environment: EnvironmentId, bindings: u32) -> EnvironmentId {
        (0..bindings).fold(environment, |environment, _| self.links[environment.index()].parent)
    }

    /// The value of a de Bruijn index, if it is bound.
    pub fn get(&self, environment: EnvironmentId, index: u32) -> Option<T> {
        let mut link = &self.links[environment.index()];
        let depth = link.depth.checked_sub(index)?;
        while link.depth > depth {
            let skipped = &self.links[link.skip.index()];
            link = if skipped.depth >= depth { skipped } else { &self.links[link.parent.index()] };
        }
        link.value
    }
}
