//! What the stages find wrong, before it is put into words.

use telomare_base::{Diagnostic, Span, Verdict};

use crate::modules::Unloaded;
use crate::named::NamedBinding;
use crate::names::Symbol;

#[derive(Clone, Debug)]
pub enum Fault {
    /// The scan for import lines found this name, and no module came of it.
    Unloaded(Unloaded, Span),
    /// An error of the parser, which has its words already.
    Syntax(Stage, Diagnostic),
    /// A list definition whose right side does not fit its names, and why.
    Misshapen(String, Span),
    /// An import that the scan missed.
    Unscanned(Span),
    ImportCycle(Span),
    /// A variable that nothing binds.
    Unbound(Stage, Symbol, Span),
    /// Each binding uses the next, and the last uses the first.
    Cycle(Stage, Vec<NamedBinding>),
    Type(Mismatch, Span),
    TriplesInMain(Vec<Span>),
    Limit(Limit, Span),
    /// See [`crate::Modules::later_dialect`].
    LaterDialect(Span),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mismatch {
    /// A function meets data.
    Inconsistent,
    /// The type of `main` contains itself.
    Recursive,
    /// `main` is no function from data to data.
    NotAProgram,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    File,
    Imports,
    Bindings,
    Qualified,
    Literal,
    Terms,
    Hash,
    TypeWork,
}

/// The compiler stops at the first stage that fails. One of our limits hides the stages after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Dialect,
    Load,
    ReadingLimit,
    Parse,
    Expand,
    Import,
    ImportLimit,
    Resolve,
    TermLimit,
    Type,
    Lower,
}

impl Stage {
    pub fn verdict(self) -> Verdict {
        match self {
            Self::Parse => Verdict::ParseError,
            Self::Expand => Verdict::ExpandError,
            Self::Load | Self::Import | Self::Resolve | Self::Lower => Verdict::ResolveError,
            Self::Type => Verdict::TypeError,
            Self::Dialect | Self::ReadingLimit | Self::ImportLimit | Self::TermLimit => Verdict::Unknown,
        }
    }
}

impl Fault {
    pub fn stage(&self) -> Stage {
        match self {
            Self::Unloaded(Unloaded::TooMuch, _) | Self::Limit(Limit::File, _) => Stage::ReadingLimit,
            Self::LaterDialect(_) => Stage::Dialect,
            Self::Unloaded(..) => Stage::Load,
            &Self::Syntax(stage, _) | &Self::Unbound(stage, ..) | &Self::Cycle(stage, _) => stage,
            Self::Misshapen(..) => Stage::Expand,
            Self::Unscanned(_) | Self::ImportCycle(_) => Stage::Import,
            Self::Limit(Limit::Bindings | Limit::Qualified, _) => Stage::ImportLimit,
            Self::Limit(..) => Stage::TermLimit,
            Self::Type(..) => Stage::Type,
            Self::TriplesInMain(_) => Stage::Lower,
        }
    }
}
