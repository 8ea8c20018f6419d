//! Why the analysis of a definition stops short of a formula.

use telomare_term::indexed::TermId;

use crate::Kind;
use crate::present::Labels;

pub(crate) type Progress<T> = Result<T, Stop>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stop {
    /// The argument with this index is not data, so the analysis must start again.
    Restart(u32, Kind),
    /// The fuel is spent, or the work was cancelled.
    Fuel,
    /// A goal needs its own answer. The failure says nothing about the goal when it is asked afresh.
    Circular,
    Unknown(Reason),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Reason {
    NothingShrinks,
    Explodes,
    FeedsItself,
    LoopCarriesFunction,
    RecursionEscapes,
    NotAFunction,
    FunctionAsData,
    FunctionInsideArgument,
    SizeOfCallResult,
    UnevenCalls,
    /// It depends on the parameter of this lambda.
    Enclosing(TermId),
    BrokenSource,
    TooComplex,
}

/// For work that can be done without. Only a lack of fuel still stops the whole.
pub(crate) fn optional<T>(outcome: Progress<T>) -> Progress<Option<T>> {
    match outcome {
        Err(Stop::Fuel) => Err(Stop::Fuel),
        outcome => Ok(outcome.ok()),
    }
}

impl From<Reason> for Stop {
    fn from(reason: Reason) -> Self {
        Self::Unknown(reason)
    }
}

impl Stop {
    /// The reason to give when nothing more will be tried.
    pub(crate) fn reason(self) -> Reason {
        match self {
            Self::Unknown(reason) => reason,
            Self::Circular => Reason::FeedsItself,
            Self::Restart(..) | Self::Fuel => Reason::TooComplex,
        }
    }
}

impl Reason {
    pub(crate) fn text(self, labels: &Labels) -> String {
        let text = match self {
            Self::NothingShrinks => "no argument of a recursion is seen to shrink",
            Self::Explodes => "a value may be multiplied by itself in each round of a loop",
            Self::FeedsItself => "what a recursion gives back decides how much it does next",
            Self::LoopCarriesFunction => "it calls a function that a loop passes along",
            Self::RecursionEscapes => "a recursive call is handed on, or made from several loops",
            Self::NotAFunction => "it calls something that is not a function",
            Self::FunctionAsData => "it uses a function as data",
            Self::FunctionInsideArgument => "it calls a function that an argument holds or returns",
            Self::SizeOfCallResult => "it depends on the size of what a function argument returns",
            Self::UnevenCalls => "it calls a function argument with different numbers of arguments",
            Self::BrokenSource => "it depends on source that has an error",
            Self::TooComplex => "it is too large to analyse",
            Self::Enclosing(lambda) => match labels.parameters.get(&lambda) {
                Some(name) => return format!("it depends on `{name}`, which is bound outside it"),
                None => "it depends on a parameter of the function around it",
            },
        };
        text.to_owned()
    }
}
