//! A lossless, error-tolerant parser for Telomare.
//!
//! [`parse`] finds an error exactly when the compiler refuses the text, and otherwise builds the
//! compiler's tree, the quirks of its layout rules included. It takes linear time and never backtracks.
//! Read the result through the typed layer in [`ast`].

pub mod ast;
mod characters;
pub mod directives;
mod examples;
mod import_scan;
mod kind;
mod lexer;
mod parser;
mod position;
mod reindent;
pub mod scopes;
mod string;

use std::sync::OnceLock;

use rowan::GreenNode;
use telomare_base::{Code, Diagnostic, Fix, ModuleId, Severity, Span, TextRange, TextSize};

pub use characters::{BYTE_ORDER_MARK, is_name, is_type_name, line_break};
pub use examples::{Example, examples};
pub use import_scan::{ScannedImport, scan_imports};
pub use kind::{SyntaxElement, SyntaxKind, SyntaxNode, SyntaxToken, Telomare};
pub use position::Position;
pub use reindent::reindent;
pub use rowan::WalkEvent;

use ast::AstNode;
use position::Positions;
use scopes::Scopes;

/// How deep a tree may be. A bracket counts as two levels. Each argument of a call and each parameter of a
/// lambda counts as one, since lowering nests them. The items of a list and the definitions of a block
/// do not count.
pub const NESTING_LIMIT: u32 = 4_000;

/// A file with more errors than this is hardly Telomare, and more of them would only flood the editor.
const PROBLEM_LIMIT: usize = 1_000;

/// Working out which lines a fix moves takes a pass over its definition, so only this many problems get one.
const FIX_LIMIT: usize = 20;

/// Parses one module. Any text gives a tree that holds all of it.
pub fn parse(text: &str) -> Parse {
    let positions = Positions::new(text);
    let lexed = lexer::lex(text, &positions);
    let (green, problems) = parser::parse_module(text, &lexed);
    let (mut warnings, mut errors): (Vec<_>, Vec<_>) =
        lexed.errors.into_iter().chain(problems).partition(|problem| problem.code == Code::MisleadingSyntax);
    errors.sort_by_key(|error| error.range.start());
    errors.truncate(PROBLEM_LIMIT);
    warnings.truncate(PROBLEM_LIMIT);
    if !errors.is_empty() {
        warnings.clear();
    }
    let has_byte_order_mark = text.starts_with(BYTE_ORDER_MARK);
    let mut parse = Parse {
        green,
        positions,
        errors: Vec::new(),
        warnings: Vec::new(),
        scopes: OnceLock::new(),
        directives: OnceLock::new(),
        has_byte_order_mark,
    };
    let fixable = errors.iter_mut().chain(&mut warnings).filter(|problem| problem.fix.is_some());
    for (index, problem) in fixable.enumerate() {
        let fix = problem.fix.take().filter(|_| index < FIX_LIMIT);
        problem.fix = fix.map(|fix| Fix { edits: reindent(&parse, text, fix.edits), ..fix });
    }
    (parse.errors, parse.warnings) = (errors, warnings);
    parse
}

/// A module's tree and what is wrong with it. Unlike the nodes read from it, it may cross threads.
#[derive(Clone, Debug)]
pub struct Parse {
    green: GreenNode,
    positions: Positions,
    errors: Vec<Problem>,
    warnings: Vec<Problem>,
    scopes: OnceLock<Scopes>,
    directives: OnceLock<Vec<TextRange>>,
    has_byte_order_mark: bool,
}

impl Parse {
    pub fn tree(&self) -> ast::Module {
        ast::Module::cast(self.syntax()).expect("the root is a module")
    }

    pub fn syntax(&self) -> SyntaxNode {
        SyntaxNode::new_root(self.green.clone())
    }

    /// Whether the tree holds all of this text. A file past a limit is given the tree of an empty one.
    pub fn covers(&self, text: &str) -> bool {
        usize::from(self.green.text_len()) == text.len()
    }

    /// The module's binders and uses, found at the first call.
    pub fn scopes(&self) -> &Scopes {
        self.scopes.get_or_init(|| Scopes::new(&self.tree()))
    }

    /// In source order. Those with [`Code::Syntax`] make the compiler refuse the file; one with
    /// [`Code::Limit`] says that the file is beyond [`NESTING_LIMIT`].
    pub fn errors(&self) -> &[Problem] {
        &self.errors
    }

    /// Places where a file without errors does not mean what it seems to.
    pub fn warnings(&self) -> &[Problem] {
        &self.warnings
    }

    /// Whether the two trees have the same nodes in the same places, whatever their tokens say. Since
    /// layout decides the tree, this is how an edit to names or white space is seen to keep it.
    pub fn has_tree_of(&self, other: &Self) -> bool {
        let outline = |parse: &Self| {
            parse.syntax().preorder().map(|event| match event {
                WalkEvent::Enter(node) => Some(node.kind()),
                WalkEvent::Leave(_) => None,
            })
        };
        outline(self).eq(outline(other))
    }

    /// The compiler refuses a file that opens with the mark. We read the file as if it had none.
    pub fn has_byte_order_mark(&self) -> bool {
        self.has_byte_order_mark
    }

    /// The line and column that the compiler gives to an offset.
    pub fn position(&self, offset: TextSize) -> Position {
        self.positions.at(offset)
    }
}

/// An error or a warning of the parser.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    /// [`Code::Syntax`], [`Code::Limit`] or, for a warning, [`Code::MisleadingSyntax`].
    pub code: Code,
    pub range: TextRange,
    pub message: String,
    pub fix: Option<Fix>,
}

impl Problem {
    pub fn to_diagnostic(&self, module: ModuleId) -> Diagnostic {
        let severity = if self.code == Code::MisleadingSyntax { Severity::Warning } else { Severity::Error };
        let mut diagnostic =
            Diagnostic::new(self.code, severity, Span::new(module, self.range), &self.message);
        diagnostic.fixes.extend(self.fix.clone());
        diagnostic
    }

    fn error(range: TextRange, message: impl Into<String>) -> Self {
        Self { code: Code::Syntax, range, message: message.into(), fix: None }
    }

    fn warning(range: TextRange, message: impl Into<String>) -> Self {
        Self { code: Code::MisleadingSyntax, ..Self::error(range, message) }
    }

    fn with_fix(self, fix: Fix) -> Self {
        Self { fix: Some(fix), ..self }
    }
}

fn text_range(start: usize, end: usize) -> TextRange {
    TextRange::new(TextSize::new(start as u32), TextSize::new(end as u32))
}
