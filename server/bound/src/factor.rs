use std::sync::Arc;

/// A measure of one part of the input or of a parameter.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Factor {
    /// `input`, or a parameter's name.
    pub of: Arc<str>,
    pub path: Vec<PathStep>,
    pub measure: Measure,
    /// The name that a pattern gives to a part, and how many of the path's steps lead to that.
    pub part: Option<Arc<(Arc<str>, usize)>>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Measure {
    /// Cells, counted as a tree.
    Size,
    /// Pairs down the left; `n` for the Church numeral `$n`.
    Value,
    /// Pairs down the right.
    Length,
    /// The pairs met by following the paths again and again.
    Nodes(Follows),
    /// The longest chain of those pairs.
    Depth(Follows),
    /// The sum of another measure over those pairs.
    Total(Follows, Arc<Each>),
    /// Its maximum over them.
    Largest(Follows, Arc<Each>),
    /// 1 if it is zero, and else 0.
    Zero,
    /// The steps of one call of a function.
    Steps,
    /// The extra cells of one call of a function.
    Cells,
    /// The new cells that the result of one call of a function keeps.
    Result,
}

/// The paths from a node of a structure to the next ones: `r` for a list, `rl` and `rr` for a search tree.
pub type Follows = Arc<[Vec<PathStep>]>;

/// What is measured at each node of a structure.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Each {
    pub path: Vec<PathStep>,
    pub measure: Measure,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum PathStep {
    Left,
    Right,
    /// The list element for which the measure is largest. An empty list measures 0.
    Element,
}

impl Factor {
    /// A measure of the whole of something.
    pub fn new(measure: Measure, of: impl Into<Arc<str>>) -> Self {
        Self { of: of.into(), path: Vec::new(), measure, part: None }
    }

    /// The nearest name that a reader knows, and the path from there.
    pub(crate) fn as_named(&self) -> (&str, &[PathStep]) {
        self.part.as_deref().map_or((&self.of, &self.path), |(name, steps)| (name, &self.path[*steps..]))
    }

    /// `|input|`.
    pub fn input_size() -> Self {
        Self::new(Measure::Size, "input")
    }
}

impl Measure {
    /// Whether it measures a call of a function, and not data.
    pub fn is_of_call(&self) -> bool {
        matches!(self, Self::Steps | Self::Cells | Self::Result)
    }

    /// The total over a list, if this is the sum of that over all the list's tails: `Σ(i·value(l.*))`.
    pub fn regardless_of_position(&self) -> Option<&Self> {
        let is_over_list =
            |it: &Self| matches!(it, Self::Total(follows, _) if follows[..] == [[PathStep::Right]]);
        let each = self.each().filter(|each| each.path == [PathStep::Right])?;
        (is_over_list(self) && is_over_list(&each.measure)).then_some(&each.measure)
    }

    /// Whether it is 0 unless some part is zero, as a divisor seldom is.
    pub fn counts_zeros(&self) -> bool {
        self.each().map_or(*self == Self::Zero, |each| each.measure.counts_zeros())
    }

    pub(crate) fn name(&self) -> &'static str {
        match self {
            Self::Size => "size",
            Self::Value => "value",
            Self::Length => "length",
            Self::Nodes(_) => "nodes",
            Self::Depth(_) => "depth",
            Self::Total(..) => "total",
            Self::Largest(..) => "largest",
            Self::Zero => "zero",
            Self::Steps => "steps",
            Self::Cells => "cells",
            Self::Result => "result",
        }
    }

    /// The paths that it follows, unless its name says them.
    pub fn follows(&self) -> Option<&Follows> {
        match self {
            Self::Nodes(follows) | Self::Depth(follows) => Some(follows),
            Self::Total(follows, _) | Self::Largest(follows, _) => Some(follows),
            _ => None,
        }
    }

    /// What it measures at each node, if it gathers another measure.
    pub fn each(&self) -> Option<&Each> {
        if let Self::Total(_, each) | Self::Largest(_, each) = self { Some(each) } else { None }
    }
}
