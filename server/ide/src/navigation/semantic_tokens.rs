//! Colours by meaning.

use telomare_base::{ModuleId, TextRange, TextSize};
use telomare_lower::Modules;
use telomare_syntax::SyntaxKind::*;
use telomare_syntax::{SyntaxElement, SyntaxKind};

use super::names::NameKind;
use super::resolver::{ModuleCopy, Resolver, Target};
use super::unqualified;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SemanticToken {
    /// It lies within one line.
    pub range: TextRange,
    pub kind: TokenKind,
    pub is_binder: bool,
    /// A builtin, or a name of the embedded prelude.
    pub is_library: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Name(NameKind),
    /// A module's name, or a qualifier.
    Namespace,
    Keyword,
    Comment,
    String,
    Number,
    Operator,
}

/// The entry file's tokens in source order: all, or those that overlap `range`. An unbound name has none.
pub fn semantic_tokens(modules: &Modules, range: Option<TextRange>) -> Vec<SemanticToken> {
    let root = modules.entry().parse().syntax();
    let wanted = range.unwrap_or(root.text_range());
    let overlaps = |range: TextRange| range.start() < wanted.end() && wanted.start() < range.end();

    let mut tokens = names(modules, overlaps);
    for item in root.children_with_tokens().filter(|item| overlaps(item.text_range())) {
        let inner = item.as_node().into_iter().flat_map(|node| node.descendants_with_tokens());
        for token in inner.chain([item.clone()]).filter_map(SyntaxElement::into_token) {
            let Some(kind) = lexical_kind(token.kind(), item.kind()) else { continue };
            let mut start = token.text_range().start();
            for line in token.text().split(['\r', '\n']) {
                let range = TextRange::at(start, TextSize::of(line));
                tokens.extend((!line.is_empty()).then_some(plain(range, kind)));
                start = range.end() + TextSize::new(1);
            }
        }
    }
    tokens.retain(|token| overlaps(token.range));
    tokens.sort_by_key(|token| token.range.start());
    tokens
}

fn names(modules: &Modules, is_wanted: impl Fn(TextRange) -> bool) -> Vec<SemanticToken> {
    let mut resolver = Resolver::new(modules);
    let scopes = resolver.scopes(ModuleId::ENTRY);
    let mut tokens = Vec::new();
    for (id, binder) in scopes.iter().filter(|(_, binder)| is_wanted(binder.range)) {
        let kind = TokenKind::Name(resolver.kind(Target::Binder(ModuleId::ENTRY, id)));
        tokens.push(SemanticToken { is_binder: true, ..plain(binder.range, kind) });
    }
    for used in scopes.written_uses().filter(|used| is_wanted(used.range)) {
        let Some(target) = resolver.resolve(ModuleCopy::ENTRY, used) else { continue };
        let (name, is_library) = match target {
            Target::Binder(module, id) => (&*resolver.binder(module, id).name, modules[module].is_embedded()),
            Target::Builtin(builtin) => (builtin.name, true),
        };
        let range = unqualified(modules.entry(), used.range, name);
        let qualifier = TextRange::new(used.range.start(), range.start());
        tokens.extend((!qualifier.is_empty()).then_some(plain(qualifier, TokenKind::Namespace)));
        tokens.push(SemanticToken { is_library, ..plain(range, TokenKind::Name(resolver.kind(target))) });
    }
    tokens
}

fn lexical_kind(token: SyntaxKind, item: SyntaxKind) -> Option<TokenKind> {
    match token {
        NameToken if item == Import => Some(TokenKind::Namespace),
        LineComment | BlockComment => Some(TokenKind::Comment),
        StringToken => Some(TokenKind::String),
        NumberToken | ChurchToken => Some(TokenKind::Number),
        Equals | Colon | Arrow | Backslash | HashSign => Some(TokenKind::Operator),
        _ => token.is_keyword().then_some(TokenKind::Keyword),
    }
}

fn plain(range: TextRange, kind: TokenKind) -> SemanticToken {
    SemanticToken { range, kind, is_binder: false, is_library: false }
}
