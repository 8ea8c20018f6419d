//! Ways to measure a tree, and closing: replacing a measure by a simpler one that is never less.

use smallvec::SmallVec;
use telomare_bound::PathStep::{self, Element, Left, Right};

/// Counts the pairs of one part of a tree. Every gauge reads 0 on zero, and on any part of zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Gauge {
    pub(crate) path: Path,
    pub(crate) along: Along,
}

/// Which pairs count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Along {
    /// A number's value.
    Left,
    /// A list's length.
    Right,
    /// All of them. The size in cells is twice this, plus one.
    Both,
}

/// Up to 16 steps down a tree, two bits each, with the first step lowest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Path(u32);

type Steps = SmallVec<[PathStep; Path::LIMIT]>;

impl Gauge {
    pub(crate) const VALUE: Self = Self { path: Path(0), along: Along::Left };
    pub(crate) const PAIRS: Self = Self { path: Path(0), along: Along::Both };

    /// A gauge on a tree that is at least this gauge on its part at `step`, and exactly that while
    /// the path has room.
    pub(crate) fn under(self, step: PathStep) -> Self {
        let mut gauge = self;
        if gauge.path.len() == Path::LIMIT {
            gauge.path = Path::of(with_elements(gauge.path));
        }
        if gauge.path.len() == Path::LIMIT {
            if gauge.path.steps().last() != gauge.along.step() {
                gauge.along = Along::Both;
            }
            gauge.path = gauge.path.prefix(Path::LIMIT - 1);
        }
        Self { path: gauge.path.under(step), ..gauge }
    }

    /// Whether it is at least the other on every tree.
    pub(crate) fn dominates(self, other: Self) -> bool {
        let mut theirs = other.path.steps();
        let leads = self.path.steps().all(|step| match step {
            Element => theirs.any(|step| step != Right),
            _ => theirs.next() == Some(step),
        });
        leads
            && (self.along == Along::Both
                || self.along == other.along && theirs.all(|step| Some(step) == self.along.step()))
    }

    /// Closes a path that grows round a loop, so that only a few can arise. The first `fields`
    /// steps pick a field of a tuple, and stay.
    pub(crate) fn closed_in_loop(self, fields: usize) -> Self {
        let rest = Path::of(self.path.steps().skip(fields));
        let mut steps = with_elements(rest);
        // A last `left` stays, because one more `right` before it makes it an element.
        let head = self.along == Along::Left && steps.iter().all(|step| *step == Left) && !steps.is_empty();
        trim(&mut steps, self.along);
        steps.extend(head.then_some(Left));
        let rest = match steps.len() > 3 || steps.ends_with(&[Right, Right]) {
            true => pairs_of_elements(&steps),
            false => Self { path: Path::of(steps), ..self },
        };
        Self { path: Path::of(self.path.steps().take(fields).chain(rest.path.steps())), ..rest }
    }

    /// Closes a path for a reader: no chain of projections is left, and no projection under a size.
    pub(crate) fn closed(self) -> Self {
        let mut steps = with_elements(self.path);
        trim(&mut steps, self.along);
        let projections = steps.iter().filter(|step| **step != Element).count();
        match self.along == Along::Both || steps.len() > 2 || projections > 1 {
            true => pairs_of_elements(&steps),
            false => Self { path: Path::of(steps), ..self },
        }
    }
}

/// Reads the head of any tail as an element, and an element of a tail as one of the whole list.
fn with_elements(path: Path) -> Steps {
    let mut steps = Steps::new();
    for step in path.steps() {
        let in_tail = step != Right && steps.last() == Some(&Right);
        if in_tail {
            trim(&mut steps, Along::Right);
        }
        steps.push(if in_tail { Element } else { step });
    }
    steps
}

/// Drops the last steps that only skip pairs of the kind being counted.
fn trim(steps: &mut Steps, along: Along) {
    while steps.last().is_some_and(|last| Some(*last) == along.step()) {
        steps.pop();
    }
}

fn pairs_of_elements(steps: &[PathStep]) -> Gauge {
    let elements = steps.iter().copied().take_while(|step| *step == Element).take(2);
    Gauge { path: Path::of(elements), along: Along::Both }
}

impl Along {
    /// The step that leads to the next pair counted, if there is only one.
    pub(crate) fn step(self) -> Option<PathStep> {
        match self {
            Self::Left => Some(Left),
            Self::Right => Some(Right),
            Self::Both => None,
        }
    }
}

impl Path {
    pub(crate) const LIMIT: usize = 16;

    /// There must be no more steps than the limit.
    pub(crate) fn of(steps: impl IntoIterator<Item = PathStep>) -> Self {
        Self(steps.into_iter().zip(0..).map(|(step, at)| (step as u32 + 1) << (2 * at)).sum())
    }

    pub(crate) fn len(self) -> usize {
        (u32::BITS - self.0.leading_zeros()).div_ceil(2) as usize
    }

    /// The path with one more step at its start. It must have room.
    pub(crate) fn under(self, step: PathStep) -> Self {
        Self(self.0 << 2 | (step as u32 + 1))
    }

    pub(crate) fn split_first(self) -> Option<(PathStep, Self)> {
        let step = [None, Some(Left), Some(Right), Some(Element)][self.0 as usize & 3]?;
        Some((step, Self(self.0 >> 2)))
    }

    pub(crate) fn steps(mut self) -> impl Iterator<Item = PathStep> {
        std::iter::from_fn(move || {
            let (step, rest) = self.split_first()?;
            self = rest;
            Some(step)
        })
    }

    pub(crate) fn starts_with(self, prefix: Self) -> bool {
        self.prefix(prefix.len()) == prefix
    }

    /// Whether the two lead to parts that share no pair.
    pub(crate) fn is_apart_from(self, other: Self) -> bool {
        let fork = self.steps().zip(other.steps()).find(|(ours, theirs)| ours != theirs || *ours == Element);
        matches!(fork, Some((Left, Right) | (Right, Left)))
    }

    fn prefix(self, length: usize) -> Self {
        Self::of(self.steps().take(length))
    }
}

#[cfg(test)]
mod tests;
