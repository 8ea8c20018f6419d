//! What sizing found, in the user's own names and places.
//!
//! | File | Job |
//! | --- | --- |
//! | `calls` | a call chain as a place and related spans |
//! | `inputs`, `limits` | names for parts of the input, and words for what bounds them |
//! | `assess`, `refinements` | each refinement's facts and flaw, and the words for them |
//! | `unbounded`, `failures` | the diagnostic for each conclusion |

pub(crate) mod assess;
pub(crate) mod calls;
mod failures;
pub(crate) mod inputs;
pub(crate) mod limits;
pub(crate) mod refinements;
pub(crate) mod unbounded;

use std::cell::OnceCell;

use telomare_analysis::Compiled;
use telomare_base::{Diagnostic, ModuleId, Span};
use telomare_lower::Modules;
use telomare_sizing::Sizing;
use telomare_syntax::SyntaxNode;
use telomare_syntax::ast::{self, AstNode, Expr};
use telomare_term::Definition;
use telomare_term::core::{NodeId, Program};

use self::assess::Assessment;
use self::inputs::{Inputs, Path};

/// A sized program with the way back to its source, which all the functions here read.
pub(crate) struct SizedProgram<'a> {
    pub modules: &'a Modules,
    pub definitions: &'a [Definition],
    main: &'a Definition,
    pub program: &'a Program,
    pub sizing: &'a Sizing,
    /// The entry file's tree.
    pub root: SyntaxNode,
    inputs: OnceCell<Inputs<'a>>,
    assessments: OnceCell<Vec<Assessment>>,
    /// The paths that sizing takes for zero.
    zeros: OnceCell<Vec<Path>>,
}

impl<'a> SizedProgram<'a> {
    /// None for a library, and for a program that the front end rejects.
    pub fn new(compiled: &'a Compiled) -> Option<Self> {
        let (modules, definitions) = (compiled.modules(), &compiled.draft.definitions);
        Some(Self {
            modules,
            definitions,
            main: &definitions[compiled.draft.main?.index()],
            program: compiled.program()?,
            sizing: compiled.sizing.as_ref()?,
            root: modules.entry().parse().syntax(),
            inputs: OnceCell::new(),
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

    /// The first of these that is in the entry file, or else the nearest that the file has to `main`.
    pub fn own_place(&self, candidates: impl IntoIterator<Item = Span>) -> Span {
        let own = candidates.into_iter().find(|span| span.module == ModuleId::ENTRY);
        own.or(self.modules.entry_import(self.main.span.module)).unwrap_or(self.main.span)
    }

    pub fn inputs(&self) -> &Inputs<'a> {
        self.inputs.get_or_init(|| Inputs::new(self.modules.entry().parse().scopes(), &self.root))
    }

    pub fn span(&self, node: NodeId) -> Option<Span> {
        self.program.source.spans[node.index()]
    }

    /// The syntax of one kind around a span, innermost first.
    pub fn around<N: AstNode>(&self, span: Span) -> impl Iterator<Item = N> + use<N> {
        let element = self.modules[span.module].parse().syntax().covering_element(span.range);
        element.ancestors().filter_map(N::cast)
    }

    pub fn text(&self, node: &impl AstNode) -> &'a str {
        &self.modules.entry().text()[node.range()]
    }

    pub fn line(&self, span: Span) -> u32 {
        self.modules[span.module].position(span.range.start()).line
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
