/// The forms that bind no name, so that every stage carries them over in the same way.
#[derive(Clone, Copy, Debug)]
pub enum Plain<T> {
    Number(u32),
    Church(u32),
    Pair(T, T),
    /// The function, then its argument.
    App(T, T),
    If(T, T, T),
    Left(T),
    Right(T),
    Trace(T),
    /// The validator, then the value.
    Check(T, T),
    Triple(T, T, T),
    Hash(T),
    /// Source that is faulty, and has been reported.
    Error,
}

/// What a site adds to a term's size.
pub const SITE_WEIGHT: usize = 10;

impl<T> Plain<T> {
    /// What the node adds to a term's size, beyond the 1 that every node does.
    pub fn extra_weight(&self) -> usize {
        match self {
            Self::Church(_) => 25,
            Self::Triple(..) => 50,
            _ => 0,
        }
    }

    /// Visits the children in source order.
    pub fn map<U>(self, mut visit: impl FnMut(T) -> U) -> Plain<U> {
        match self {
            Self::Number(number) => Plain::Number(number),
            Self::Church(number) => Plain::Church(number),
            Self::Pair(left, right) => Plain::Pair(visit(left), visit(right)),
            Self::App(function, argument) => Plain::App(visit(function), visit(argument)),
            Self::If(condition, then, otherwise) => {
                Plain::If(visit(condition), visit(then), visit(otherwise))
            }
            Self::Left(pair) => Plain::Left(visit(pair)),
            Self::Right(pair) => Plain::Right(visit(pair)),
            Self::Trace(value) => Plain::Trace(visit(value)),
            Self::Check(validator, value) => Plain::Check(visit(validator), visit(value)),
            Self::Triple(test, step, last) => Plain::Triple(visit(test), visit(step), visit(last)),
            Self::Hash(operand) => Plain::Hash(visit(operand)),
            Self::Error => Plain::Error,
        }
    }
}
