//! Paths down the input, as a trie.

use telomare_base::id;
use telomare_term::Step;

id! {
    /// A list of left and right steps from the input. A path's id is greater than its prefixes'.
    pub PathId
}

impl PathId {
    /// The whole input.
    pub const ROOT: Self = Self(0);
}

#[derive(Clone, Debug)]
pub struct Paths(Vec<PathEntry>);

#[derive(Clone, Copy, Debug)]
struct PathEntry {
    parent: PathId,
    /// A farther prefix. The jumps are skew-binary, which reaches any prefix in logarithmic time.
    jump: PathId,
    depth: u32,
    /// By step. The root stands for a child that has no id yet.
    children: [PathId; 2],
}

impl Default for Paths {
    fn default() -> Self {
        Self(vec![PathEntry {
            parent: PathId::ROOT,
            jump: PathId::ROOT,
            depth: 0,
            children: [PathId::ROOT; 2],
        }])
    }
}

impl Paths {
    pub fn steps(&self, mut path: PathId) -> Vec<Step> {
        let mut steps = Vec::new();
        while let Some(parent) = self.parent(path) {
            let is_left = self.entry(parent).children[Step::Left as usize] == path;
            steps.push(if is_left { Step::Left } else { Step::Right });
            path = parent;
        }
        steps.reverse();
        steps
    }

    /// A path is a prefix of itself.
    pub fn is_prefix(&self, prefix: PathId, mut path: PathId) -> bool {
        let depth = self.depth(prefix);
        while self.depth(path) > depth {
            let PathEntry { parent, jump, .. } = self.entry(path);
            path = if self.depth(jump) >= depth { jump } else { parent };
        }
        path == prefix
    }

    pub fn depth(&self, path: PathId) -> u32 {
        self.entry(path).depth
    }

    pub(crate) fn parent(&self, path: PathId) -> Option<PathId> {
        (path != PathId::ROOT).then(|| self.entry(path).parent)
    }

    pub(crate) fn child(&mut self, parent: PathId, step: Step) -> PathId {
        let PathEntry { jump, depth, children, .. } = self.entry(parent);
        if children[step as usize] != PathId::ROOT {
            return children[step as usize];
        }
        let farther = self.entry(jump).jump;
        let equal_jumps = depth - self.depth(jump) == self.depth(jump) - self.depth(farther);
        let jump = if equal_jumps { farther } else { parent };
        let child = PathId::new(self.0.len());
        self.0.push(PathEntry { parent, jump, depth: depth + 1, children: [PathId::ROOT; 2] });
        self.0[parent.index()].children[step as usize] = child;
        child
    }

    /// By path: whether it is a prefix of one of these.
    pub(crate) fn prefixes(&self, paths: &[PathId]) -> Vec<bool> {
        let mut marked = vec![false; self.0.len()];
        for &path in paths {
            let mut next = Some(path);
            while let Some(path) = next.filter(|path| !marked[path.index()]) {
                marked[path.index()] = true;
                next = self.parent(path);
            }
        }
        marked
    }

    fn entry(&self, path: PathId) -> PathEntry {
        self.0[path.index()]
    }
}
