//! What sizing found, in the user's own names and places.
//!
//! | File | Job |
//! | --- | --- |
//! | `calls` | a call chain as a place and related spans |
//! | `inputs`, `limits` | names for parts of the input, and words for what bounds them |
//! | `assess`, `refinements` | each refinement's facts and flaw, and the words for them |
//! | `unbounded`, `failures` | the diagnostic for each outcome |
//! | `fix` | edits that are tried before they are offered |

mod assess;
mod calls;
mod failures;
mod fix;
mod inputs;
mod limits;
mod refinements;
mod unbounded;

use std::cell::OnceCell;

use telomare_base::{Diagnostic, ModuleId, Span};
use telomare_lower::Modules;
use telomare_sizing::Sizing;
use telomare_syntax::SyntaxNode;
use telomare_syntax::ast::{self, AstNode, Expr};
use telomare_term::core::{NodeId, Program};
use telomare_term::{Definition, DefinitionId};

use self::assess::Assessment;
pub use self::fix::{has_tried_fixes, tried_fixes};
use self::inputs::{Inputs, Path};

pub(crate) struct Explainer<'a> {
    modules: &'a Modules,
    definitions: &'a [Definition],
    main: &'a Definition,
    program: &'a Program,
    sizing: &'a Sizing,
    /// The entry file's tree.
    root: SyntaxNode,
    inputs: OnceCell<Inputs<'a>>,
    assessments: OnceCell<Vec<Assessment>>,
    /// The paths that sizing takes for zero.
    zeros: OnceCell<Vec<Path>>,
}

impl<'a> Explainer<'a> {
    pub fn new(
        modules: &'a Modules,
        definitions: &'a [Definition],
        main: Option<DefinitionId>,
        program: &'a Program,
        sizing: &'a Sizing,
    ) -> Self {
        let main = &definitions[main.expect("a program has a `main`").index()];
        let root = modules.entry().parse().syntax();
        Self {
            modules,
            definitions,
            main,
            program,
            sizing,
            root,
            inputs: OnceCell::new(),
            assessments: OnceCell::new(),
            zeros: OnceCell::new(),
        }
    }

    /// Why sizing failed, if it did, and then the warnings about refinements.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let failure = self.failure();
        let place = failure.as_ref().map(|failure| failure.span);
        failure
            .into_iter()
            .chain(self.refinement_warnings().filter(|warning| Some(warning.span) != place))
            .collect()
    }

    /// The first of these that is in the entry file, or else the nearest that the file has to `main`.
    pub fn own_place(&self, candidates: impl IntoIterator<Item = Span>) -> Span {
        let own = candidates.into_iter().find(|span| span.module == ModuleId::ENTRY);
        own.or(self.modules.entry_import(self.main.span.module)).unwrap_or(self.main.span)
    }

    fn inputs(&self) -> &Inputs<'a> {
        self.inputs.get_or_init(|| Inputs::new(self.modules.entry().parse().scopes(), &self.root))
    }

    fn span(&self, node: NodeId) -> Option<Span> {
        self.program.source.spans[node.index()]
    }

    /// The syntax of one kind around a span, innermost first.
    fn around<N: AstNode>(&self, span: Span) -> impl Iterator<Item = N> + use<N> {
        let element = self.modules[span.module].parse().syntax().covering_element(span.range);
        element.ancestors().filter_map(N::cast)
    }

    fn text(&self, node: &impl AstNode) -> &'a str {
        &self.modules.entry().text()[node.range()]
    }

    fn line(&self, span: Span) -> u32 {
        self.modules[span.module].position(span.range.start()).line
    }
}

fn own(node: &impl AstNode) -> Span {
    Span::new(ModuleId::ENTRY, node.range())
}

/// The name and the arguments of a call of a variable.
fn named_call(expr: &Expr) -> Option<(ast::Variable, Vec<Expr>)> {
    let Expr::Application(call) = expr.clone().without_parens()? else { return None };
    let Expr::Variable(function) = call.function() else { return None };
    Some((function, call.arguments().collect()))
}

/// A variable's name without its qualifier.
fn bare_name(variable: &ast::Variable) -> &str {
    variable.text().rsplit('.').next().unwrap_or_default()
}

fn descendants<N: AstNode>(node: &SyntaxNode) -> impl Iterator<Item = N> + use<N> {
    node.descendants().filter_map(N::cast)
}
