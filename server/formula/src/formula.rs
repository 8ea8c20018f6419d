//! What the analysis says about one definition, as plain data.

use std::sync::Arc;

use telomare_bound::{Bound, Estimate};

/// Bounds on one call of a definition, in measures of its own arguments.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Formula {
    /// The least cap that suffices for every site that the call runs; zero if it runs none.
    pub iterations: Estimate,
    pub steps: Estimate,
    /// The call's extra cells.
    pub cells: Estimate,
    /// What the bounds take for granted, as clauses that can follow "provided that ".
    pub premises: Vec<String>,
    pub caps: Caps,
    /// The size of the value, or of a function's result.
    pub value: ValueSize,
}

/// Which caps a [`Formula`] charges for. A call pays for a site's whole cap, however little it uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Caps {
    /// The call runs no site, or has no formula.
    Irrelevant,
    /// The caps that the program really has.
    Program,
    /// The least that suffice. Another caller in the same program can raise them.
    Least,
}

/// How large a value is, in cells counted as a tree.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ValueSize {
    /// At most this many cells, and those are few: a flag, an enumeration or a tuple of them.
    Small(u64),
    /// At most this many cells, whatever the arguments.
    Large(u64),
    /// It grows with some argument.
    Growing(Bound),
    /// It is not data, or nothing bounds it.
    Unknown,
}

/// The arguments that make up one call of a definition.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Signature {
    /// The recursion sites that each mention supplies before the parameters.
    pub sites: u32,
    /// Empty for a value. The names differ, and are made up where the source has none.
    pub parameters: Vec<Parameter>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    pub name: Arc<str>,
    pub kind: Kind,
}

/// What a formula takes an argument to be, going by how the definition uses it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Data,
    Function,
    /// A literal such as `$3`.
    Church,
}

impl Formula {
    pub(crate) fn unknown(reason: &str) -> Self {
        Self {
            iterations: Estimate::unknown(reason),
            steps: Estimate::unknown(reason),
            cells: Estimate::unknown(reason),
            premises: Vec::new(),
            caps: Caps::Irrelevant,
            value: ValueSize::Unknown,
        }
    }
}
