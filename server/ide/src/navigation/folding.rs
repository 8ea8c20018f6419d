//! The parts of a file that an editor can fold away.

use telomare_base::TextRange;
use telomare_lower::Module;
use telomare_syntax::SyntaxElement;
use telomare_syntax::SyntaxKind::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fold {
    pub range: TextRange,
    pub kind: FoldKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FoldKind {
    Code,
    Comment,
    Imports,
}

/// In source order. Each spans several lines, and is the largest that starts on its line.
pub fn folds(module: &Module) -> Vec<Fold> {
    let line = |offset| module.position(offset).line;
    let mut folds: Vec<Fold> = Vec::new();
    let mut last_code_line = 0;
    for element in module.parse().syntax().descendants_with_tokens() {
        let range = element.text_range();
        if matches!(&element, SyntaxElement::Token(token) if !token.kind().is_trivia()) {
            last_code_line = line(range.end());
        }
        let kind = match element.kind() {
            Definition | ListDefinition | Let | If | Case | Alternative | Lambda | List | Recursion => {
                FoldKind::Code
            }
            LineComment if line(range.start()) == last_code_line => continue,
            LineComment | BlockComment => FoldKind::Comment,
            Import => FoldKind::Imports,
            _ => continue,
        };
        match folds.last_mut() {
            Some(run)
                if kind != FoldKind::Code
                    && run.kind == kind
                    && line(run.range.end()) + 1 == line(range.start()) =>
            {
                run.range = run.range.cover(range);
            }
            _ => folds.push(Fold { range, kind }),
        }
    }
    folds.retain(|fold| line(fold.range.start()) < line(fold.range.end()));
    folds.dedup_by_key(|fold| line(fold.range.start()));
    folds
}
