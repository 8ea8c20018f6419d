use std::cmp::Ordering;

use telomare_base::with_stack;

use crate::named::Rank;

/// A type, whose parts and variables lie in [`Types`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// That of a number literal: zero, or a pair of the number before it and zero.
    Number(u32),
    Any,
    Variable(u32),
    /// The outermost environment. The compiler gives it the index of variable 0, but its own rank.
    Outermost,
    Arrow(u32),
    Pair(u32),
}

pub const ZERO: Type = Type::Number(0);

#[derive(Clone, Copy)]
pub struct Variable {
    pub rank: Rank,
    /// The first type that it was constrained to.
    pub first: Option<Type>,
}

#[derive(Default)]
pub struct Types {
    pub variables: Vec<Variable>,
    /// The two halves of each arrow and pair.
    pub parts: Vec<(Type, Type)>,
}

impl Type {
    pub fn variable_index(self) -> Option<usize> {
        match self {
            Self::Variable(index) => Some(index as usize),
            Self::Outermost => Some(0),
            _ => None,
        }
    }

    /// The same type after its variables and parts have been renumbered.
    pub fn moved(self, variable: impl Fn(u32) -> u32, part: impl Fn(u32) -> u32) -> Self {
        match self {
            Self::Variable(index) => Self::Variable(variable(index)),
            Self::Arrow(index) => Self::Arrow(part(index)),
            Self::Pair(index) => Self::Pair(part(index)),
            Self::Number(_) | Self::Any | Self::Outermost => self,
        }
    }

    fn class(self) -> u8 {
        match self {
            ZERO => 0,
            Self::Any => 1,
            Self::Variable(_) | Self::Outermost => 2,
            Self::Arrow(_) => 3,
            Self::Pair(_) | Self::Number(_) => 4,
        }
    }
}

impl Types {
    /// Appends variables and parts from elsewhere, renumbering the types in them.
    pub fn extend(
        &mut self,
        variables: impl Iterator<Item = Variable>,
        parts: impl Iterator<Item = (Type, Type)>,
        renumber: impl Fn(Type) -> Type,
    ) {
        self.variables
            .extend(variables.map(|variable| Variable { first: variable.first.map(&renumber), ..variable }));
        self.parts.extend(parts.map(|(first, second)| (renumber(first), renumber(second))));
    }

    pub fn size(&self) -> usize {
        self.variables.len() + self.parts.len()
    }

    pub fn halves(&self, whole: Type) -> Option<(Type, Type)> {
        match whole {
            Type::Arrow(index) | Type::Pair(index) => Some(self.parts[index as usize]),
            Type::Number(number @ 1..) => Some((Type::Number(number - 1), ZERO)),
            _ => None,
        }
    }

    /// The order in which the compiler takes the constraints on one variable.
    pub fn compare(&self, a: Type, b: Type) -> Ordering {
        let variable = |variable| match variable {
            Type::Variable(index) => (self.variables[index as usize].rank, index),
            _ => (Rank::OUTERMOST_ENVIRONMENT, 0),
        };
        match (a, b) {
            _ if a == b => Ordering::Equal,
            (Type::Number(a), Type::Number(b)) => a.cmp(&b),
            _ if a.class() != b.class() => a.class().cmp(&b.class()),
            _ => match self.halves(a).zip(self.halves(b)) {
                Some((a, b)) => with_stack(|| self.compare(a.0, b.0).then_with(|| self.compare(a.1, b.1))),
                None => variable(a).cmp(&variable(b)),
            },
        }
    }
}
