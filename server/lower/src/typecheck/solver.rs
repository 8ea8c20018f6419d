//! Collects constraints on type variables, and solves them in the compiler's order.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use telomare_base::{Cancel, Span, with_stack};

use super::Rejection;
use super::types::{Type, Types, Variable, ZERO};
use crate::fault::Mismatch;
use crate::limits;
use crate::named::Rank;

/// The variables of nested code bodies lie on one stack, the innermost body's on top.
pub struct Solver<'a> {
    /// The construct that new constraints come from.
    pub blame: Option<Span>,
    types: Types,
    /// By variable: its unsolved constraints, the least last.
    pending: Vec<SmallVec<[Constraint; 2]>>,
    /// While a body is solved: the variables behind the scan that have gained constraints.
    reopened: BinaryHeap<Reverse<usize>>,
    scanned: usize,
    /// Matching a constraint again finds nothing new, so telling them apart by identity is enough.
    matched: FxHashSet<(usize, Type)>,
    work: usize,
    cancel: &'a Cancel,
}

#[derive(Clone, Copy)]
struct Constraint {
    wanted: Type,
    blame: Option<Span>,
}

/// Where a body's variables and parts begin.
#[derive(Clone, Copy)]
pub struct BodyStart {
    variables: usize,
    parts: usize,
}

/// The type of a solved code body and all that is reachable from it, numbered from 0.
pub struct SolvedBody {
    types: Types,
    code: Type,
}

impl SolvedBody {
    pub fn size(&self) -> usize {
        self.types.size()
    }
}

impl<'a> Solver<'a> {
    pub fn new(cancel: &'a Cancel) -> Self {
        let (types, pending, reopened, matched) = Default::default();
        Self { blame: None, types, pending, reopened, scanned: 0, matched, work: 0, cancel }
    }

    /// Forgets everything but the work done.
    pub fn reset(&mut self) {
        *self = Self { work: self.work, ..Self::new(self.cancel) };
    }

    pub fn mark(&self) -> BodyStart {
        BodyStart { variables: self.types.variables.len(), parts: self.types.parts.len() }
    }

    pub fn spend(&mut self, work: usize) -> Result<(), Rejection> {
        self.work += work;
        if self.work > limits::TYPE_WORK || self.types.size() > limits::TYPE_NODES {
            return Err(Rejection::TooMuchWork);
        }
        self.cancel.check().map_err(|_| Rejection::Cancelled)
    }

    pub fn variable(&mut self, rank: Rank) -> Type {
        self.types.variables.push(Variable { rank, first: None });
        Type::Variable(self.types.variables.len() as u32 - 1)
    }

    pub fn pair(&mut self, left: Type, right: Type) -> Type {
        Type::Pair(self.part(left, right))
    }

    /// `0 → (from → to)`, the form of the types of the gate and of abort.
    pub fn after_data(&mut self, from: Type, to: Type) -> Type {
        let rest = self.arrow(from, to);
        self.arrow(ZERO, rest)
    }

    fn arrow(&mut self, from: Type, to: Type) -> Type {
        Type::Arrow(self.part(from, to))
    }

    fn part(&mut self, first: Type, second: Type) -> u32 {
        self.types.parts.push((first, second));
        self.types.parts.len() as u32 - 1
    }

    pub fn left(&mut self, pair: Type, rank: Rank) -> Result<Type, Rejection> {
        let part = self.variable(rank);
        let wanted = self.pair(part, Type::Any);
        self.unify(wanted, pair).map(|()| part)
    }

    pub fn right(&mut self, pair: Type, rank: Rank) -> Result<Type, Rejection> {
        let part = self.variable(rank);
        let wanted = self.pair(Type::Any, part);
        self.unify(wanted, pair).map(|()| part)
    }

    pub fn call(&mut self, pair: Type, rank: Rank) -> Result<Type, Rejection> {
        let (input, output) = (self.variable(rank), self.variable(rank));
        let code = self.arrow(input, output);
        let wanted = self.pair(code, input);
        self.unify(wanted, pair).map(|()| output)
    }

    /// Compares two types down to their variables, and constrains those.
    fn unify(&mut self, a: Type, b: Type) -> Result<(), Rejection> {
        self.spend(1)?;
        if a == b || a == Type::Any || b == Type::Any || matches!((a, b), (Type::Number(_), Type::Number(_)))
        {
            return Ok(());
        }
        if let Some((variable, wanted)) = a.variable_index().zip(Some(b)).or(b.variable_index().zip(Some(a)))
        {
            self.constrain(variable, wanted);
            return Ok(());
        }
        if matches!(a, Type::Arrow(_)) != matches!(b, Type::Arrow(_)) {
            return Err(Rejection::Mismatch(Mismatch::Inconsistent, self.blame));
        }
        let [a, b] = [a, b].map(|whole| self.types.halves(whole).unwrap_or((ZERO, ZERO)));
        with_stack(|| self.unify(a.0, b.0).and_then(|()| self.unify(a.1, b.1)))
    }

    fn constrain(&mut self, variable: usize, wanted: Type) {
        if self.pending.len() <= variable {
            self.pending.resize_with(self.types.variables.len(), SmallVec::new);
        }
        let pending = &mut self.pending[variable];
        if pending.is_empty() && variable < self.scanned {
            self.reopened.push(Reverse(variable));
        }
        if let Err(place) = pending.binary_search_by(|other| self.types.compare(wanted, other.wanted)) {
            self.work += (pending.len() - place) / 32;
            pending.insert(place, Constraint { wanted, blame: self.blame });
        }
    }

    /// Solves the constraints on the variables from `start` on, always taking the least.
    pub fn solve(&mut self, start: BodyStart) -> Result<(), Rejection> {
        let blame = self.blame;
        self.scanned = start.variables;
        while let Some((variable, constraint)) = self.least() {
            match self.types.variables[variable].first {
                None => self.types.variables[variable].first = Some(constraint.wanted),
                Some(first) if self.matched.insert((variable, constraint.wanted)) => {
                    self.blame = constraint.blame;
                    self.unify(constraint.wanted, first)?;
                }
                Some(_) => {}
            }
        }
        (self.blame, self.scanned) = (blame, 0);
        self.matched = FxHashSet::default();
        Ok(())
    }

    fn least(&mut self) -> Option<(usize, Constraint)> {
        if let Some(&Reverse(variable)) = self.reopened.peek() {
            if self.pending[variable].len() == 1 {
                self.reopened.pop();
            }
            return self.pending[variable].pop().map(|constraint| (variable, constraint));
        }
        loop {
            match self.pending.get_mut(self.scanned)?.pop() {
                Some(constraint) => return Some((self.scanned, constraint)),
                None => self.scanned += 1,
            }
        }
    }

    /// Takes a solved body off the stack, keeping what its type reaches. Variables keep their order.
    pub fn extract(&mut self, start: BodyStart, environment: Type, result: Type) -> SolvedBody {
        let code = self.arrow(environment, result);
        let mut variables = vec![None; self.types.variables.len() - start.variables];
        let mut parts = vec![None; self.types.parts.len() - start.parts];
        let mut reached = vec![code];
        while let Some(next) = reached.pop() {
            match next {
                Type::Variable(index) if variables[index as usize - start.variables].replace(0).is_none() => {
                    reached.extend(self.types.variables[index as usize].first);
                }
                Type::Arrow(index) | Type::Pair(index)
                    if parts[index as usize - start.parts].replace(0).is_none() =>
                {
                    reached.extend(<[Type; 2]>::from(self.types.parts[index as usize]));
                }
                _ => {}
            }
        }
        for numbers in [&mut variables, &mut parts] {
            numbers.iter_mut().flatten().zip(0..).for_each(|(number, next)| *number = next);
        }
        let renumber = |old: Type| {
            let number = |numbers: &[Option<u32>], index: usize| numbers[index].expect("it was reached");
            old.moved(
                |index| number(&variables, index as usize - start.variables),
                |index| number(&parts, index as usize - start.parts),
            )
        };
        let kept_variables =
            self.types.variables.drain(start.variables..).zip(&variables).filter(|(_, kept)| kept.is_some());
        let kept_parts = self.types.parts.drain(start.parts..).zip(&parts).filter(|(_, kept)| kept.is_some());
        let mut types = Types::default();
        types.extend(
            kept_variables.map(|(variable, _)| variable),
            kept_parts.map(|(part, _)| part),
            renumber,
        );
        self.pending.truncate(start.variables);
        SolvedBody { types, code: renumber(code) }
    }

    /// The type of one more use of a code body, with new variables.
    pub fn instantiate(&mut self, summary: &SolvedBody) -> Result<Type, Rejection> {
        let Types { variables, parts } = &summary.types;
        self.spend(summary.size() / 2)?;
        let start = self.mark();
        let shift =
            |old: Type| old.moved(|index| index + start.variables as u32, |index| index + start.parts as u32);
        self.types.extend(variables.iter().copied(), parts.iter().copied(), shift);
        Ok(shift(summary.code))
    }

    /// Holds the solved type of `main` against a closure from data to data.
    pub fn finish(&mut self, main: Type) -> Result<(), Rejection> {
        let mut visits = vec![Colour::New; self.types.variables.len()];
        self.holds_function(main, &mut visits)?;
        let code = match self.head(main) {
            Type::Pair(index) => self.head(self.types.parts[index as usize].0),
            other @ (Type::Variable(_) | Type::Outermost) => other,
            _ => return Err(Rejection::Mismatch(Mismatch::NotAProgram, None)),
        };
        let fits = match code {
            Type::Arrow(index) => {
                let (input, output) = self.types.parts[index as usize];
                !self.holds_function(input, &mut visits)? && !self.holds_function(output, &mut visits)?
            }
            other => other.variable_index().is_some(),
        };
        if fits { Ok(()) } else { Err(Rejection::Mismatch(Mismatch::NotAProgram, None)) }
    }

    /// Replaces a variable by its first type until that is no variable, or has none.
    fn head(&self, mut found: Type) -> Type {
        while let Some(first) = found.variable_index().and_then(|index| self.types.variables[index].first) {
            found = first;
        }
        found
    }

    /// Whether an arrow is left in a type once its variables are replaced.
    fn holds_function(&mut self, found: Type, visits: &mut [Colour]) -> Result<bool, Rejection> {
        self.spend(1)?;
        with_stack(|| match (found, found.variable_index()) {
            (_, Some(index)) => match visits[index] {
                Colour::Open => Err(Rejection::Mismatch(Mismatch::Recursive, None)),
                Colour::Done(holds) => Ok(holds),
                Colour::New => {
                    visits[index] = Colour::Open;
                    let first = self.types.variables[index].first;
                    let holds = first.map_or(Ok(false), |first| self.holds_function(first, visits))?;
                    visits[index] = Colour::Done(holds);
                    Ok(holds)
                }
            },
            (Type::Arrow(index) | Type::Pair(index), _) => {
                let (first, second) = self.types.parts[index as usize];
                let inside = self.holds_function(first, visits)? | self.holds_function(second, visits)?;
                Ok(inside || matches!(found, Type::Arrow(_)))
            }
            _ => Ok(false),
        })
    }
}

#[derive(Clone, Copy)]
enum Colour {
    New,
    Open,
    Done(bool),
}
