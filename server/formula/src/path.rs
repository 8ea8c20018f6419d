//! Ways down a tree.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Side {
    Left,
    Right,
}

pub(crate) const SIDES: [Side; 2] = [Side::Left, Side::Right];

/// Up to 15 steps, a bit each with the first lowest, under a leading 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Path(u16);

impl Path {
    pub(crate) const EMPTY: Self = Self(1);
    pub(crate) const LEFT: Self = Self(0b10);
    pub(crate) const RIGHT: Self = Self(0b11);
    const LIMIT: u32 = 15;

    pub(crate) fn len(self) -> u32 {
        self.0.ilog2()
    }

    pub(crate) fn is_empty(self) -> bool {
        self == Self::EMPTY
    }

    /// This path and then the other, unless that is too long.
    pub(crate) fn then(self, other: impl Into<Self>) -> Option<Self> {
        let (other, length) = (other.into(), self.len());
        (length + other.len() <= Self::LIMIT).then(|| Self(other.0 << length | self.0 ^ 1 << length))
    }

    pub(crate) fn prefix(self, length: u32) -> Self {
        Self(self.0 & ((1 << length) - 1) | 1 << length)
    }

    /// The path without its first steps.
    pub(crate) fn skip(self, length: u32) -> Self {
        Self(self.0 >> length)
    }

    pub(crate) fn strip_prefix(self, prefix: Self) -> Option<Self> {
        (prefix.len() <= self.len() && self.prefix(prefix.len()) == prefix).then(|| self.skip(prefix.len()))
    }

    pub(crate) fn strip_suffix(self, suffix: Self) -> Option<Self> {
        let length = self.len().checked_sub(suffix.len())?;
        (self.skip(length) == suffix).then(|| self.prefix(length))
    }

    pub(crate) fn split_first(self) -> Option<(Side, Self)> {
        (!self.is_empty()).then(|| (SIDES[usize::from(self.0 & 1)], self.skip(1)))
    }

    pub(crate) fn steps(self) -> impl DoubleEndedIterator<Item = Side> {
        (0..self.len()).map(move |at| SIDES[usize::from(self.0 >> at & 1)])
    }

    /// The paths that lead towards this one, from the empty path to itself.
    pub(crate) fn prefixes(self) -> impl DoubleEndedIterator<Item = Self> {
        (0..=self.len()).map(move |length| self.prefix(length))
    }

    /// Whether the two lead to parts that share no pair.
    pub(crate) fn is_apart_from(self, other: Self) -> bool {
        self.strip_prefix(other).is_none() && other.strip_prefix(self).is_none()
    }
}

impl From<Side> for Path {
    fn from(side: Side) -> Self {
        if side == Side::Left { Self::LEFT } else { Self::RIGHT }
    }
}

/// The paths from a node of a structure to the next nodes: `l` for a number, `r` for a list, `rl` and
/// `rr` for a search tree. There are up to four, each is apart from the others, and none is empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Links([u8; 4]);

impl Links {
    pub(crate) const NONE: Self = Self([0; 4]);
    pub(crate) const LEFT: Self = Self([0b10, 0, 0, 0]);
    pub(crate) const RIGHT: Self = Self([0b11, 0, 0, 0]);
    pub(crate) const BOTH: Self = Self([0b10, 0b11, 0, 0]);

    /// None if there are too many paths, or one has over seven steps.
    pub(crate) fn of(mut paths: Vec<Path>) -> Option<Self> {
        paths.sort_unstable();
        let mut links = Self::default();
        for (at, path) in paths.into_iter().enumerate() {
            *links.0.get_mut(at)? = path.0.try_into().ok()?;
        }
        Some(links)
    }

    pub(crate) fn paths(self) -> impl Iterator<Item = Path> {
        self.0.into_iter().take_while(|bits| *bits != 0).map(|bits| Path(bits.into()))
    }

    pub(crate) fn len(self) -> usize {
        self.paths().count()
    }

    pub(crate) fn includes(self, other: Self) -> bool {
        other.paths().all(|theirs| self.paths().any(|ours| ours == theirs))
    }

    /// What is left of the path after each of the links that it starts with, beginning with all of it.
    pub(crate) fn tails(self, path: Path) -> impl Iterator<Item = Path> {
        std::iter::successors(Some(path), move |path| self.paths().find_map(|link| path.strip_prefix(link)))
    }

    /// Whether the path is made of whole links.
    pub(crate) fn spell(self, path: Path) -> bool {
        self.tails(path).any(Path::is_empty)
    }
}
