//! The term that is analysed, with the code that the core encoding adds to every recursion.

use telomare_term::indexed::{Indexed, Parameter, Term, TermId};

pub(crate) struct Code<'t> {
    pub(crate) source: &'t Indexed,
    added: Vec<Term>,
    /// By source term: its pairs, if it is data that is written out in full.
    literals: Vec<Option<u64>>,
    /// By source term: whether it lies in no lambda and has no free variable.
    outermost: Vec<bool>,
    /// By source lambda whose body is no lambda: the parameters of it and of those right around it.
    parameters: Vec<u32>,
    /// By source term: whether it is the `if` of an alternative of a `case`.
    alternatives: Vec<bool>,
    pub(crate) level: Level,
    /// The checks whose values are inputs in their own right, as more is known of them than of what they check.
    pub(crate) limiting: Vec<TermId>,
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
        Self {
            source,
            added,
            literals,
            outermost: outermost(source),
            parameters: parameters(source),
            alternatives: alternatives(source),
            level,
            limiting: Vec::new(),
        }
    }

    pub(crate) fn literal_pairs(&self, id: TermId) -> Option<u64> {
        *self.literals.get(id.index())?
    }

    /// How many bindings a call has made when it reaches this lambda's body; 0 if it takes more first.
    pub(crate) fn parameters(&self, lambda: TermId) -> u32 {
        self.parameters.get(lambda.index()).copied().unwrap_or(0)
    }

    pub(crate) fn is_alternative(&self, id: TermId) -> bool {
        self.alternatives.get(id.index()).is_some_and(|it| *it)
    }

    /// The compiler drops unused bindings, and then closes every lambda and `let` that is left with
    /// nothing around it.
    pub(crate) fn may_become_closed(&self, id: TermId) -> bool {
        self.outermost.get(id.index()).is_some_and(|outermost| *outermost)
    }
}

fn parameters(source: &Indexed) -> Vec<u32> {
    let mut counts = vec![0; source.terms.len()];
    for (id, term) in source.terms.iter().enumerate().rev() {
        let Term::Lambda { body, closed, .. } = *term else { continue };
        // A closed lambda starts a new environment.
        counts[id] = if closed { 1 } else { counts[id] + 1 };
        if matches!(source[body], Term::Lambda { .. }) {
            counts[body.index()] = std::mem::take(&mut counts[id]);
        }
    }
    counts
}

/// After the last alternative comes `if 1 then abort … else 0`.
fn alternatives(source: &Indexed) -> Vec<bool> {
    let mut found: Vec<bool> = Vec::with_capacity(source.terms.len());
    for term in &source.terms {
        found.push(matches!(*term, Term::If { condition, otherwise, .. }
            if found[otherwise.index()] || [&source[condition], &source[otherwise]] == [&Term::Number(1), &Term::Number(0)]));
    }
    found
}

fn outermost(source: &Indexed) -> Vec<bool> {
    // By term: how many binders out its farthest variable reaches.
    let mut reach: Vec<u32> = Vec::with_capacity(source.terms.len());
    for term in &source.terms {
        let of = |child: TermId| reach[child.index()];
        reach.push(match *term {
            Term::Var(index) => index + 1,
            Term::Lambda { body, .. } => of(body).saturating_sub(1),
            Term::Let { value, body, .. } => of(body).saturating_sub(1).max(of(value)),
            _ => term.children().map(of).max().unwrap_or(0),
        });
    }
    reach.iter().zip(source.lambdas_around()).map(|(reach, lambdas)| *reach == 0 && lambdas == 0).collect()
}

impl std::ops::Index<TermId> for Code<'_> {
    type Output = Term;

    fn index(&self, id: TermId) -> &Term {
        let source = &self.source.terms;
        source.get(id.index()).unwrap_or_else(|| &self.added[id.index() - source.len()])
    }
}
