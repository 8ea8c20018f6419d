//! The indexed term: lambdas and de Bruijn variables, one step before the core encoding.

use std::sync::Arc;

use telomare_base::{Span, id};

use crate::{DefinitionId, SiteOrigin};

id! {
    /// A node of an [`Indexed`] term.
    pub TermId
}

/// A tree whose children come before their parents, so the root is last.
#[derive(Clone, Debug, Default)]
pub struct Indexed {
    pub terms: Vec<Term>,
    /// By term: its source, or none inside a builtin.
    pub spans: Vec<Option<Span>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Term {
    Number(u32),
    Pair(TermId, TermId),
    /// Counts every enclosing lambda and `let`, innermost 0.
    Var(u32),
    Lambda {
        parameter: Parameter,
        closed: bool,
        body: TermId,
    },
    App {
        function: TermId,
        argument: TermId,
    },
    /// One binding: `(\name -> body) value`. Bindings that lowering makes up have no definition.
    Let {
        definition: Option<DefinitionId>,
        closed: bool,
        value: TermId,
        body: TermId,
    },
    If {
        condition: TermId,
        then: TermId,
        otherwise: TermId,
    },
    Left(TermId),
    Right(TermId),
    Trace(TermId),
    Check {
        validator: TermId,
        value: TermId,
    },
    Church(u32),
    /// A triple before it is applied to its site.
    Triple {
        test: TermId,
        step: TermId,
        last: TermId,
    },
    Site(SiteOrigin),
    /// The list that `#` gives. Its bytes shift when unrelated bindings are pruned.
    Hash([u8; 8]),
    /// Source that does not parse or resolve.
    Error,
}

/// What a lambda binds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Parameter {
    /// A name that the user wrote.
    Named(Arc<str>),
    /// A pattern of pairs, as [`named_parts`](crate::named_parts) reads it.
    Pattern(Arc<str>),
    /// A name that lowering made up.
    Hidden,
    /// The site of one of the binding's triples.
    Site,
}

impl Term {
    pub fn children(&self) -> impl Iterator<Item = TermId> + use<> {
        let children = match *self {
            Self::If { condition: a, then: b, otherwise: c } | Self::Triple { test: a, step: b, last: c } => {
                [Some(a), Some(b), Some(c)]
            }
            Self::Pair(a, b)
            | Self::App { function: a, argument: b }
            | Self::Let { value: a, body: b, .. }
            | Self::Check { validator: a, value: b } => [Some(a), Some(b), None],
            Self::Lambda { body: a, .. } | Self::Left(a) | Self::Right(a) | Self::Trace(a) => {
                [Some(a), None, None]
            }
            Self::Number(_)
            | Self::Var(_)
            | Self::Church(_)
            | Self::Site(_)
            | Self::Hash(_)
            | Self::Error => [None; 3],
        };
        children.into_iter().flatten()
    }
}

impl Indexed {
    pub fn root(&self) -> TermId {
        TermId::new(self.terms.len() - 1)
    }

    /// Whether the two differ in nothing but places in the source.
    pub fn has_shape_of(&self, other: &Self) -> bool {
        let alike = |pair: (&Term, &Term)| matches!(pair, (Term::Site(_), Term::Site(_))) || pair.0 == pair.1;
        self.terms.len() == other.terms.len() && self.terms.iter().zip(&other.terms).all(alike)
    }

    /// The lambdas that a term begins with, outermost first.
    pub fn leading_lambdas(&self, id: TermId) -> impl Iterator<Item = (TermId, &Parameter)> {
        let mut next = id;
        std::iter::from_fn(move || match &self[next] {
            Term::Lambda { parameter, body, .. } => Some((std::mem::replace(&mut next, *body), parameter)),
            _ => None,
        })
    }

    /// By term: how many lambdas it stands in.
    pub fn lambdas_around(&self) -> Vec<u32> {
        let mut counts = vec![0; self.terms.len()];
        for (id, term) in self.terms.iter().enumerate().rev() {
            let inside = counts[id] + u32::from(matches!(term, Term::Lambda { .. }));
            term.children().for_each(|child| counts[child.index()] = inside);
        }
        counts
    }

    pub fn push(&mut self, term: Term, span: Option<Span>) -> TermId {
        self.terms.push(term);
        self.spans.push(span);
        self.root()
    }
}

impl std::ops::Index<TermId> for Indexed {
    type Output = Term;

    fn index(&self, id: TermId) -> &Term {
        &self.terms[id.index()]
    }
}
