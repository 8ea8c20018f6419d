//! Ways to measure a tree, and which of them are never less than which.

use crate::path::{Links, Path, Side};

/// A measure of one part of a tree. Every gauge but `ZERO` reads 0 on zero, and so on any part of zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Gauge {
    /// The outermost first. Those after a count or a depth are unused.
    layers: [Layer; 3],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Layer {
    path: Path,
    fold: Fold,
    links: Links,
}

/// What a gauge reads on a pair `x`, where `r` runs over its links.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Fold {
    /// `1 + Σ count(x.r)`.
    Count,
    /// `1 + max depth(x.r)`.
    Depth,
    /// `max(inner(x), max largest(x.r))`.
    Largest,
    /// `inner(x) + Σ total(x.r)`.
    Total,
    /// `Σ inner(x.r)`: like fields of a tuple, together.
    Fields,
    /// 0, and 1 on zero. It only stands inside another gauge, and in no atom of its own.
    Zero,
    /// The recursive calls that the loop which gave `x` made. It is no measure of `x` itself, and is in no solved bound.
    Rounds,
}

const UNUSED: Layer = Layer { path: Path::EMPTY, fold: Fold::Count, links: Links::LEFT };

impl Gauge {
    pub(crate) const VALUE: Self = Self::count(Links::LEFT);
    pub(crate) const LENGTH: Self = Self::count(Links::RIGHT);
    /// The size in cells is twice this, plus one.
    pub(crate) const PAIRS: Self = Self::count(Links::BOTH);
    pub(crate) const ZERO: Self =
        Self { layers: [Layer { fold: Fold::Zero, links: Links::NONE, ..UNUSED }, UNUSED, UNUSED] };

    pub(crate) const ROUNDS: Self =
        Self { layers: [Layer { fold: Fold::Rounds, links: Links::NONE, ..UNUSED }, UNUSED, UNUSED] };

    pub(crate) const fn count(links: Links) -> Self {
        Self { layers: [Layer { links, ..UNUSED }, UNUSED, UNUSED] }
    }

    pub(crate) fn depth(links: Links) -> Self {
        if links.len() == 1 { Self::count(links) } else { Self::count(links).folding(Fold::Depth) }
    }

    /// Gathers this gauge over a structure, unless it is nested too deeply already.
    pub(crate) fn gathered(self, fold: Fold, links: Links) -> Option<Self> {
        let [first, second, _] = self.layers;
        let has_room = self.inner().and_then(Self::inner).is_none();
        has_room.then_some(Self { layers: [Layer { path: Path::EMPTY, fold, links }, first, second] })
    }

    pub(crate) fn path(self) -> Path {
        self.layers[0].path
    }

    pub(crate) fn fold(self) -> Fold {
        self.layers[0].fold
    }

    pub(crate) fn links(self) -> Links {
        self.layers[0].links
    }

    pub(crate) fn inner(self) -> Option<Self> {
        let [_, second, third] = self.layers;
        (!matches!(self.fold(), Fold::Count | Fold::Depth | Fold::Zero | Fold::Rounds))
            .then_some(Self { layers: [second, third, UNUSED] })
    }

    /// Whether it is the value or the length of its part.
    pub(crate) fn is_chain(self) -> bool {
        [Self::VALUE, Self::LENGTH].contains(&self.at(Path::EMPTY))
    }

    /// For a total over a list: the sum of that over all its tails, which counts an item once for each before it.
    pub(crate) fn by_position(self) -> Option<Self> {
        let is_plain = self.fold() == Fold::Total && self.links() == Links::RIGHT && !self.counts_zeros();
        Some(self.at(Path::RIGHT).gathered(Fold::Total, Links::RIGHT).filter(|_| is_plain)?.at(self.path()))
    }

    /// The other way round.
    pub(crate) fn regardless_of_position(self) -> Option<Self> {
        Some(self.inner()?.at(self.path())).filter(|total| total.by_position() == Some(self))
    }

    /// Whether it counts the nodes in which some part is zero.
    pub(crate) fn counts_zeros(self) -> bool {
        self.inner().is_some_and(|inner| inner.fold() == Fold::Zero)
    }

    /// The same measure of another part.
    pub(crate) fn at(mut self, path: Path) -> Self {
        self.layers[0].path = path;
        self
    }

    /// The same part and links, with another fold that has an inner gauge if this one does.
    pub(crate) fn folding(mut self, fold: Fold) -> Self {
        self.layers[0].fold = fold;
        self
    }

    /// This gauge of the part at `prefix`, as a gauge of the whole.
    pub(crate) fn behind(self, prefix: Path) -> Option<Self> {
        Some(self.at(prefix.then(self.path())?))
    }

    /// The same, or one that is never less if the path has no room.
    pub(crate) fn under(self, side: Side) -> Option<Self> {
        self.behind(side.into()).or_else(|| {
            let pairs = Self::PAIRS.at(self.path().prefix(self.path().len() - 1));
            let wider = [self.trimmed(), pairs].into_iter().find(|it| *it != self && it.dominates(self));
            wider?.behind(side.into())
        })
    }

    /// Without the last steps that only skip nodes of the structure being measured. It is never less.
    pub(crate) fn trimmed(self) -> Self {
        let shorter = self.links().paths().find_map(|link| self.path().strip_suffix(link));
        shorter.filter(|_| self.fold() != Fold::Fields).map_or(self, |path| self.at(path).trimmed())
    }

    /// Whether it is at least the other on every tree.
    pub(crate) fn dominates(self, other: Self) -> bool {
        let Some(below) = other.path().strip_prefix(self.path()) else { return false };
        let (links, inner) = (self.links(), self.inner());
        let same_nodes = links.spell(below) && links.includes(other.links());
        match (self.fold(), other.fold()) {
            _ if self == other => true,
            (Fold::Zero | Fold::Rounds, _) | (_, Fold::Zero | Fold::Rounds) => false,
            (Fold::Count, Fold::Total) if other.counts_zeros() && same_nodes => true,
            (Fold::Count, _) if links == Links::BOTH => other.counts_each_pair_once(),
            (Fold::Count, Fold::Count | Fold::Depth) | (Fold::Depth, Fold::Depth) => same_nodes,
            (Fold::Depth, Fold::Count) => same_nodes && other.links().len() == 1,
            (Fold::Count | Fold::Depth, _) => false,
            (Fold::Fields, _) => {
                let mut rests = links.paths().filter_map(|link| below.strip_prefix(link));
                inner.is_some_and(|inner| rests.any(|rest| inner.dominates(other.at(rest))))
            }
            (ours, theirs) => inner.is_some_and(|inner| {
                let gathers_less = same_nodes && (theirs == ours || theirs == Fold::Largest);
                gathers_less && other.inner().is_some_and(|theirs| inner.dominates(theirs))
                    || links.tails(below).any(|rest| inner.dominates(other.at(rest)))
            }),
        }
    }

    /// Whether the other is a share of this sum: any shares whose paths are apart add up to at most it.
    pub(crate) fn has_share(self, other: Self) -> bool {
        self.is_additive() && self.dominates(other)
    }

    /// Whether it adds up what it finds, and nowhere takes a maximum.
    pub(crate) fn is_additive(self) -> bool {
        match self.fold() {
            Fold::Count | Fold::Zero => true,
            Fold::Depth | Fold::Largest | Fold::Rounds => false,
            Fold::Total | Fold::Fields => {
                self.inner().is_some_and(|it| it.is_additive()) && self.counts_each_pair_once()
            }
        }
    }

    pub(crate) fn tests_zeros(self) -> bool {
        self.inner().map_or(self.fold() == Fold::Zero, Self::tests_zeros)
    }

    fn counts_each_pair_once(self) -> bool {
        let Some(inner) = self.inner() else { return true };
        let is_beside = |path: Path| self.links().paths().all(|link| link.is_apart_from(path));
        let starts_at_node = inner.path().is_empty() && inner.fold() == Fold::Count;
        let is_beside_links =
            is_beside(inner.path()) || starts_at_node && inner.links().paths().all(is_beside);
        (self.fold() != Fold::Total || is_beside_links) && inner.counts_each_pair_once()
    }

    /// The reading on a number, which is a chain of pairs down the left.
    pub(crate) fn of_number(self, number: u32) -> u64 {
        let follow = |number: u32, path: Path| match path.steps().all(|side| side == Side::Left) {
            true => number.saturating_sub(path.len()),
            false => 0,
        };
        let start = follow(number, self.path());
        let next = |number: u32| self.links().paths().map(|link| follow(number, link)).max().unwrap_or(0);
        let nodes = std::iter::successors(Some(start), |number| Some(next(*number))).take_while(|it| *it > 0);
        match (self.fold(), self.inner()) {
            (Fold::Zero, _) => u64::from(start == 0),
            (_, None) if self.links().includes(Links::LEFT) => start.into(),
            (_, None) => nodes.count() as u64,
            // Only a count of zeros reads more on a smaller number.
            (Fold::Largest, Some(inner)) if !self.tests_zeros() => inner.of_number(start),
            (Fold::Largest, Some(inner)) => nodes.map(|node| inner.of_number(node)).max().unwrap_or(0),
            (Fold::Fields, Some(inner)) => {
                self.links().paths().map(|it| inner.of_number(follow(start, it))).sum()
            }
            (_, Some(inner)) => nodes.map(|node| inner.of_number(node)).fold(0, u64::saturating_add),
        }
    }

    /// The reading on a typical argument, by which one of several sound bounds is chosen. Of two gauges,
    /// the one that is never more weighs less.
    pub(crate) fn weight(self) -> f64 {
        const TYPICAL: f64 = 40.0;
        let inner = self.inner().map_or(1.0, Self::weight);
        let whole = match self.fold() {
            Fold::Count if self.links() == Links::BOTH => 0.9 * TYPICAL * TYPICAL,
            Fold::Count | Fold::Rounds => TYPICAL,
            Fold::Depth => 0.8 * TYPICAL,
            // The most children of one node, which is no more than the depth that counts them.
            Fold::Largest if self.links().len() > 1 && self.inner() == Some(Self::LENGTH) => 0.6 * TYPICAL,
            Fold::Largest => 1.02 * inner,
            Fold::Total if self.regardless_of_position().is_some() => 0.45 * TYPICAL * inner,
            // Lists that share out some items add up to as many, and their maxima need not add up to little.
            Fold::Total if self.inner().is_some_and(|it| it.fold() == Fold::Largest) => TYPICAL * inner,
            Fold::Total => 0.85 * TYPICAL * inner,
            Fold::Fields => 1.5 * inner,
            // Such a zero is a mistake, and so rare.
            Fold::Zero => 0.01,
        };
        whole * (1.0 - 0.01 * f64::from(self.path().len()))
    }
}

#[cfg(test)]
mod tests;
