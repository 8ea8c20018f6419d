//! Recognises programs for the compiler's later versions, whose names, checks and costs are not ours.
//!
//! Each later Prelude annotates a parameter of `and`. In our version that makes a `case`, which calls `and`
//! itself, so no working program has it.

use telomare_base::{Span, TextRange};
use telomare_syntax::Parse;
use telomare_syntax::ast::{AstNode, Definition, Expr, Pattern};

use crate::{Modules, PRELUDE};

/// A module's own top-level `and`.
#[derive(Clone, Copy)]
pub(crate) struct Conjunction {
    name: TextRange,
    is_annotated: bool,
}

impl Conjunction {
    pub fn of(parse: &Parse) -> Option<Self> {
        let and =
            parse.syntax().children().filter_map(Definition::cast).find(|it| it.name().text() == "and")?;
        let is_annotated = match and.value().and_then(Expr::without_parens) {
            Some(Expr::Lambda(lambda)) => {
                lambda.patterns().any(|it| matches!(it, Pattern::AnnotatedPattern(_)))
            }
            _ => false,
        };
        Some(Self { name: and.name().range(), is_annotated })
    }
}

impl Modules {
    /// The `and` that shows a later dialect: the Prelude's, or failing that one that has no plain rival.
    pub fn later_dialect(&self) -> Option<Span> {
        let all = || self.iter().filter_map(|(id, module)| Some((id, module.conjunction?)));
        let in_prelude = all().find(|&(id, _)| self[id].name() == PRELUDE);
        let (id, and) = in_prelude.or_else(|| all().min_by_key(|(_, and)| and.is_annotated))?;
        and.is_annotated.then(|| Span::new(id, and.name))
    }
}
