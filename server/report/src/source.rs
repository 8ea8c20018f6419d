//! A program with the way back to its source, for placing and wording what the engines find.

use std::cell::OnceCell;

use telomare_analysis::Compiled;
use telomare_base::{ModuleId, Span};
use telomare_lower::Modules;
use telomare_syntax::SyntaxNode;
use telomare_syntax::ast::AstNode;
use telomare_term::Definition;
use telomare_term::core::{NodeId, Program};

use crate::sizing::inputs::Inputs;

pub(crate) struct SourceProgram<'a> {
    pub modules: &'a Modules,
    pub definitions: &'a [Definition],
    pub main: &'a Definition,
    pub program: &'a Program,
    /// The entry file's tree.
    pub root: SyntaxNode,
    inputs: OnceCell<Inputs<'a>>,
}

impl<'a> SourceProgram<'a> {
    /// None for a library, and for a program that the front end rejects.
    pub fn new(compiled: &'a Compiled) -> Option<Self> {
        let (modules, definitions) = (compiled.modules(), &compiled.draft.definitions);
        Some(Self {
            modules,
            definitions,
            main: &definitions[compiled.draft.main?.index()],
            program: compiled.program()?,
            root: modules.entry().parse().syntax(),
            inputs: OnceCell::new(),
        })
    }

    /// The first of these that is in the entry file, or else the nearest that the file has to `main`.
    pub fn own_place(&self, candidates: impl IntoIterator<Item = Span>) -> Span {
        let own = candidates.into_iter().find(|span| span.module == ModuleId::ENTRY);
        own.or(self.modules.entry_import(self.main.span.module)).unwrap_or(self.main.span)
    }

    pub fn inputs(&self) -> &Inputs<'a> {
        self.inputs.get_or_init(|| Inputs::new(self.modules))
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
