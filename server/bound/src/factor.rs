use std::sync::Arc;

use serde::Serialize;

/// A measure of one part of the input or of a parameter.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Factor {
    /// `input`, or a parameter's name.
    pub of: Arc<str>,
    pub path: Vec<PathStep>,
    pub measure: Measure,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Measure {
    /// Cells, counted as a tree.
    Size,
    /// Pairs down the left; `n` for the Church numeral `$n`.
    Value,
    /// Pairs down the right.
    Length,
    /// The steps of one call of a function.
    Steps,
    /// The extra cells of one call of a function.
    Cells,
    /// The new cells that the result of one call of a function keeps.
    Result,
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
    pub fn is_of_call(self) -> bool {
        matches!(self, Self::Steps | Self::Cells | Self::Result)
    }
}
