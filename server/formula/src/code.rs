//! The term that is analysed, with the code that the core encoding adds to every recursion.

use telomare_term::indexed::{Indexed, Parameter, Term, TermId};

pub(crate) struct Code<'t> {
    pub(crate) source: &'t Indexed,
    added: Vec<Term>,
    /// By source term: its pairs, if it is data that is written out in full.
    literals: Vec<Option<u64>>,
    pub(crate) level: Level,
}

/// One level of a recursion. It runs with its argument, the next level, and the triple's last, step
/// and wrapped test in scope, in that order.
#[derive(Clone, Copy)]
pub(crate) struct Level {
    /// `if test then step else last`.
    pub(crate) whole: TermId,
    pub(crate) test: TermId,
    pub(crate) step: TermId,
    pub(crate) last: TermId,
    /// `\x -> test x`, with the triple's test in scope.
    pub(crate) test_wrapper: TermId,
}

impl<'t> Code<'t> {
    pub(crate) fn new(source: &'t Indexed) -> Self {
        let mut literals: Vec<Option<u64>> = Vec::with_capacity(source.terms.len());
        for term in &source.terms {
            literals.push(match *term {
                Term::Number(number) => Some(number.into()),
                Term::Pair(left, right) => {
                    literals[left.index()].zip(literals[right.index()]).map(|(left, right)| left + right + 1)
                }
                _ => None,
            });
        }
        let mut added = Vec::new();
        let mut add = |term| {
            added.push(term);
            TermId::new(source.terms.len() + added.len() - 1)
        };
        let [argument, next, last, step, test] = [0, 1, 2, 3, 4].map(|index| add(Term::Var(index)));
        let step = add(Term::App { function: step, argument: next });
        let [test, step, last, wrapped] =
            [test, step, last, next].map(|function| add(Term::App { function, argument }));
        let level = Level {
            whole: add(Term::If { condition: test, then: step, otherwise: last }),
            test,
            step,
            last,
            test_wrapper: add(Term::Lambda { parameter: Parameter::Hidden, closed: false, body: wrapped }),
        };
        Self { source, added, literals, level }
    }

    pub(crate) fn literal_pairs(&self, id: TermId) -> Option<u64> {
        *self.literals.get(id.index())?
    }
}

impl std::ops::Index<TermId> for Code<'_> {
    type Output = Term;

    fn index(&self, id: TermId) -> &Term {
        let source = &self.source.terms;
        source.get(id.index()).unwrap_or_else(|| &self.added[id.index() - source.len()])
    }
}
