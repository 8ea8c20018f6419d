//! The compiler's type check, which is not unification: it keeps the first type that each variable
//! meets, in a fixed order, and only compares later ones with it.
//!
//! No constraint reaches the variables of a code body before that body is solved. So each body is
//! solved once, alone, and each use of it takes a copy of what remains reachable from its type.

mod solver;
#[cfg(test)]
mod tests;
mod types;

use std::rc::Rc;

use rustc_hash::FxHashMap;
use telomare_base::{Cancel, Span, with_stack};
use telomare_term::core::{Node, NodeId, Program};
use telomare_term::indexed::TermId;

use crate::encode::Encoder;
use crate::fault::Mismatch;
use crate::inline::Inlined;
use crate::limits;
use crate::named::Rank;
use solver::{SolvedBody, Solver};
use types::Type;

/// Why a term did not pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rejection {
    /// With the construct to blame, if there is one.
    Mismatch(Mismatch, Option<Span>),
    TooMuchWork,
    Cancelled,
}

/// Checks terms that may share parts, under one budget.
pub struct Checker<'a> {
    program: Program,
    encoded: Vec<Option<NodeId>>,
    ranks: Vec<Rank>,
    /// By code body.
    summaries: FxHashMap<NodeId, Result<Rc<SolvedBody>, Rejection>>,
    /// Their sizes together.
    summarized: usize,
    twiddle: Option<Rc<SolvedBody>>,
    solver: Solver<'a>,
}

impl<'a> Checker<'a> {
    /// Prepares to check these terms, which must not be faulty.
    pub fn new(inlined: &Inlined, roots: impl Iterator<Item = TermId>, cancel: &'a Cancel) -> Self {
        let mut encoder = Encoder::new(&inlined.indexed);
        roots.for_each(|root| _ = encoder.term(root));
        let Encoder { program, encoded, .. } = encoder;
        let rank = |node: &Node| if let Node::Var(_) = node { Rank::VARIABLE } else { Rank::OTHER };
        let mut ranks: Vec<Rank> = program.core.nodes.iter().map(rank).collect();
        for (node, &rank) in encoded.iter().zip(&inlined.ranks) {
            node.iter().for_each(|node| ranks[node.index()] = rank);
        }
        let summaries = FxHashMap::default();
        Self { program, encoded, ranks, summaries, summarized: 0, twiddle: None, solver: Solver::new(cancel) }
    }

    pub fn check_main(&mut self, root: TermId) -> Result<(), Rejection> {
        let main = self.solve_root(root, |_| Type::Outermost)?;
        self.solver.finish(main)
    }

    /// Checks a definition alone, as if it were the body of a function.
    pub fn check_definition(&mut self, root: TermId) -> Result<(), Rejection> {
        self.solve_root(root, |solver| solver.variable(Rank::OTHER)).map(drop)
    }

    fn solve_root(&mut self, root: TermId, environment: fn(&mut Solver) -> Type) -> Result<Type, Rejection> {
        let root = self.encoded[root.index()].expect("every root was encoded");
        self.solver.reset();
        let start = self.solver.mark();
        let environment = environment(&mut self.solver);
        let found = self.walk(root, environment)?;
        self.solver.solve(start).map(|()| found)
    }

    fn walk(&mut self, id: NodeId, environment: Type) -> Result<Type, Rejection> {
        self.solver.spend(1)?;
        let outer = self.solver.blame;
        // A value from another module is blamed at the construct that uses it.
        if let Some(span) = self.program.source.spans[id.index()]
            && outer.is_none_or(|outer| outer.module == span.module)
        {
            self.solver.blame = Some(span);
        }
        let found = with_stack(|| self.node(id, environment));
        self.solver.blame = outer;
        found
    }

    fn node(&mut self, id: NodeId, environment: Type) -> Result<Type, Rejection> {
        let rank = self.ranks[id.index()];
        match self.program.core[id] {
            Node::Number(number) => Ok(Type::Number(number)),
            Node::Env | Node::Unsized(_) => Ok(environment),
            Node::Check { value, .. } | Node::Define(_, value) => self.walk(value, environment),
            Node::Pair(left, right) => {
                let (left, right) = (self.walk(left, environment)?, self.walk(right, environment)?);
                Ok(self.solver.pair(left, right))
            }
            Node::Var(index) => {
                let frame =
                    (0..index).try_fold(environment, |frame, _| self.solver.right(frame, Rank::OTHER))?;
                self.solver.left(frame, rank)
            }
            Node::Left(pair) => self.walk(pair, environment).and_then(|pair| self.solver.left(pair, rank)),
            Node::Right(pair) => self.walk(pair, environment).and_then(|pair| self.solver.right(pair, rank)),
            Node::Call(pair) => self.walk(pair, environment).and_then(|pair| self.solver.call(pair, rank)),
            Node::Iterate(count) => (0..count).try_fold(environment, |pair, _| self.solver.call(pair, rank)),
            Node::Abort => {
                let value = self.solver.variable(Rank::ABORT);
                Ok(self.solver.after_data(value, value))
            }
            Node::Code(body) => {
                let summary = self.summary(body)?;
                self.solver.instantiate(&summary)
            }
            Node::App { function, argument } => {
                let twiddle = self.twiddle()?;
                let (argument, function) =
                    (self.walk(argument, environment)?, self.walk(function, environment)?);
                let operands = self.solver.pair(argument, function);
                let call = self.solver.pair(twiddle, operands);
                let call = self.solver.call(call, Rank::OTHER)?;
                self.solver.call(call, rank)
            }
            Node::If { condition, then, otherwise } => {
                let result = self.solver.variable(Rank::OTHER);
                let arms = self.solver.pair(result, result);
                let gate = self.solver.after_data(arms, result);
                let condition = self.walk(condition, environment)?;
                let choice = self.solver.pair(gate, condition);
                let choice = self.solver.call(choice, Rank::OTHER)?;
                let (otherwise, then) = (self.walk(otherwise, environment)?, self.walk(then, environment)?);
                let arms = self.solver.pair(otherwise, then);
                let call = self.solver.pair(choice, arms);
                self.solver.call(call, rank)
            }
        }
    }

    fn summary(&mut self, body: NodeId) -> Result<Rc<SolvedBody>, Rejection> {
        if let Some(summary) = self.summaries.get(&body) {
            return summary.clone();
        }
        let summary = self.summarize(|checker, environment| checker.walk(body, environment));
        // Along a chain of definitions each summary holds the one before it, and only the last is needed.
        if self.summarized > limits::TYPE_NODES {
            self.summaries.clear();
            self.summarized = 0;
        }
        self.summarized += summary.as_ref().map_or(0, |summary| summary.size());
        self.summaries.insert(body, summary.clone());
        summary
    }

    /// The code that opens every application: `D P (L R E) (P (L E) (R R E))`.
    fn twiddle(&mut self) -> Result<Type, Rejection> {
        let summary = match self.twiddle.take() {
            Some(summary) => summary,
            None => self.summarize(|Checker { solver, .. }, environment| {
                let closure = solver.right(environment, Rank::OTHER)?;
                let code = solver.left(closure, Rank::OTHER)?;
                let argument = solver.left(environment, Rank::OTHER)?;
                let closure = solver.right(environment, Rank::OTHER)?;
                let captured = solver.right(closure, Rank::OTHER)?;
                let frame = solver.pair(argument, captured);
                Ok(solver.pair(code, frame))
            })?,
        };
        self.solver.instantiate(self.twiddle.insert(summary))
    }

    fn summarize(
        &mut self,
        body: impl FnOnce(&mut Self, Type) -> Result<Type, Rejection>,
    ) -> Result<Rc<SolvedBody>, Rejection> {
        let start = self.solver.mark();
        let outer = self.solver.blame.take();
        let environment = self.solver.variable(Rank::OTHER);
        let result = body(self, environment)?;
        self.solver.blame = outer;
        self.solver.solve(start)?;
        Ok(Rc::new(self.solver.extract(start, environment, result)))
    }
}
