use std::sync::Arc;

/// A measure of one part of the input or of a parameter.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Factor {
    /// `input`, or a parameter's name.
    pub of: Arc<str>,
    pub path: Vec<PathStep>,
    pub measure: Measure,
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
        Self { of: of.into(), path: Vec::new(), measure }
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

    pub(crate) fn name(&self) -> &'static str {
        match self {
            Self::Size => "size",
            Self::Value => "value",
            Self::Length => "length",
            Self::Nodes(_) => "nodes",
            Self::Depth(_) => "depth",
            Self::Total(..) => "total",
            Self::Largest(..) => "largest",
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
