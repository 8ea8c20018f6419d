//! What sizing found, in the user's own names and places.
//!
//! | File | Job |
//! | --- | --- |
//! | `calls` | a call chain as a place and related spans |
//! | `accessors`, `inputs`, `limits` | names for parts of the input, and words for what bounds them |
//! | `assess`, `refinements` | each refinement's facts and flaw, and the words for them |
//! | `unbounded`, `failures` | the diagnostic for each conclusion |

mod accessors;
pub(crate) mod assess;
pub(crate) mod calls;
pub(crate) mod failures;
pub(crate) mod inputs;
pub(crate) mod limits;
pub(crate) mod refinements;
pub(crate) mod unbounded;

use std::cell::OnceCell;

use telomare_analysis::Compiled;
use telomare_base::{Diagnostic, ModuleId, Span};
use telomare_shape::UnboundedPart;
use telomare_sizing::Sizing;
use telomare_syntax::SyntaxNode;
use telomare_syntax::ast::{self, AstNode, Expr};

use self::assess::Assessment;
use self::inputs::Path;
use crate::source::SourceProgram;

/// A program with what the compiler's sizing made of it, which all the functions here read.
pub(crate) struct SizedProgram<'a> {
    source: SourceProgram<'a>,
    pub sizing: &'a Sizing,
    /// What the shape walk finds, if sizing has failed.
    pub unbounded: &'a [UnboundedPart],
    assessments: OnceCell<Vec<Assessment>>,
    /// The paths that sizing takes for zero.
    zeros: OnceCell<Vec<Path>>,
}

impl<'a> SizedProgram<'a> {
    /// None unless the compiler's sizing has run.
    pub fn new(compiled: &'a Compiled) -> Option<Self> {
        Some(Self {
            source: SourceProgram::new(compiled)?,
            sizing: compiled.sizing.as_ref()?,
            unbounded: &compiled.unbounded,
            assessments: OnceCell::new(),
            zeros: OnceCell::new(),
        })
    }

    /// Why sizing failed, if it did, and then the warnings about refinements.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let failure = failures::failure(self);
        let place = failure.as_ref().map(|failure| failure.span);
        let warnings = refinements::refinement_warnings(self).filter(|warning| Some(warning.span) != place);
        failure.into_iter().chain(warnings).collect()
    }

    pub fn assessments(&self) -> &[Assessment] {
        self.assessments.get_or_init(|| assess::assess_all(self))
    }
}

impl<'a> std::ops::Deref for SizedProgram<'a> {
    type Target = SourceProgram<'a>;

    fn deref(&self) -> &Self::Target {
        &self.source
    }
}

pub(crate) fn own(node: &impl AstNode) -> Span {
    Span::new(ModuleId::ENTRY, node.range())
}

/// The name and the arguments of a call of a variable.
pub(crate) fn named_call(expr: &Expr) -> Option<(ast::Variable, Vec<Expr>)> {
    let Expr::Application(call) = expr.clone().without_parens()? else { return None };
    let Expr::Variable(function) = call.function() else { return None };
    Some((function, call.arguments().collect()))
}

/// A variable's name without its qualifier.
pub(crate) fn bare_name(variable: &ast::Variable) -> &str {
    variable.text().rsplit('.').next().unwrap_or_default()
}

pub(crate) fn descendants<N: AstNode>(node: &SyntaxNode) -> impl Iterator<Item = N> + use<N> {
    node.descendants().filter_map(N::cast)
}
