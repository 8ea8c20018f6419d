//! Finding one's way in source: what a name means, where it is used, and what may be typed.
//!
//! Everything here reads only syntax, so it works in broken files and never waits for an analysis. An
//! offset lies in the entry file of `modules` unless a module is named. A `workspace` holds the programs
//! of the other files; a file is the same in two of them when its identity is.

mod calls;
mod completion;
mod folding;
mod names;
mod references;
mod rename;
mod resolver;
mod semantic_tokens;
mod signature;
mod symbols;

pub use calls::{Callable, Calls, callable_at, callees, callers};
pub use completion::{Completion, Completions, Slot, completions};
pub use folding::{Fold, FoldKind, folds};
pub use names::{Meaning, NameInfo, NameKind, name_at};
pub use references::{Occurrence, definitions, highlights, references};
pub use rename::{FileEdit, RenameError, prepare_rename, rename};
pub use semantic_tokens::{SemanticToken, TokenKind, semantic_tokens};
pub use signature::{CallHelp, signature_help};
pub use symbols::{OutlineItem, WorkspaceSymbol, document_symbols, workspace_symbols};

use telomare_base::{TextRange, TextSize};
use telomare_lower::Module;
use telomare_syntax::{Parse, SyntaxToken};

/// The token that holds the character before the cursor.
pub(crate) fn token_before(parse: &Parse, offset: TextSize) -> Option<SyntaxToken> {
    let root = parse.syntax();
    let is_inside = offset > TextSize::new(0) && offset <= root.text_range().end();
    is_inside.then(|| root.token_at_offset(offset).left_biased()).flatten()
}

/// The nearest token that is no trivia, from `token` backwards.
pub(crate) fn skip_trivia_back(token: SyntaxToken) -> Option<SyntaxToken> {
    std::iter::successors(Some(token), SyntaxToken::prev_token).find(|token| !token.kind().is_trivia())
}

/// The part of a use that spells its binder's `name`.
fn unqualified(module: &Module, range: TextRange, name: &str) -> TextRange {
    let qualifier = module.text()[range].strip_suffix(name).unwrap_or_default();
    TextRange::new(range.start() + TextSize::of(qualifier), range.end())
}
