//! Symbols, folds and semantic tokens.

use telomare_ide::navigation::{self, FoldKind, NameKind, OutlineItem, TokenKind};
use telomare_lower::Modules;
use tower_lsp::lsp_types::*;

use crate::convert::ClientFile;
use crate::lines::Encoding;
use crate::revision::Revision;

const TOKEN_TYPES: [(TokenKind, SemanticTokenType); 10] = [
    (TokenKind::Name(NameKind::Function), SemanticTokenType::FUNCTION),
    (TokenKind::Name(NameKind::Value), SemanticTokenType::VARIABLE),
    (TokenKind::Name(NameKind::Type), SemanticTokenType::TYPE),
    (TokenKind::Name(NameKind::Parameter), SemanticTokenType::PARAMETER),
    (TokenKind::Namespace, SemanticTokenType::NAMESPACE),
    (TokenKind::Keyword, SemanticTokenType::KEYWORD),
    (TokenKind::Comment, SemanticTokenType::COMMENT),
    (TokenKind::String, SemanticTokenType::STRING),
    (TokenKind::Number, SemanticTokenType::NUMBER),
    (TokenKind::Operator, SemanticTokenType::OPERATOR),
];

pub fn legend() -> SemanticTokensLegend {
    SemanticTokensLegend {
        token_types: TOKEN_TYPES.map(|(_, name)| name).to_vec(),
        token_modifiers: vec![SemanticTokenModifier::DECLARATION, SemanticTokenModifier::DEFAULT_LIBRARY],
    }
}

pub fn semantic_tokens(revision: &Revision, range: Option<Range>) -> SemanticTokens {
    let found =
        navigation::semantic_tokens(revision.modules(), range.map(|it| revision.lines.text_range(it)));
    let text = revision.modules().entry().text();
    let mut previous = Position::default();
    let encode = |token: navigation::SemanticToken| {
        let start = revision.lines.position(token.range.start());
        let last = std::mem::replace(&mut previous, start);
        SemanticToken {
            delta_line: start.line - last.line,
            delta_start: start.character - if start.line == last.line { last.character } else { 0 },
            length: revision.abilities.encoding.length(&text[token.range]),
            token_type: TOKEN_TYPES.iter().take_while(|(kind, _)| *kind != token.kind).count() as u32,
            token_modifiers_bitset: u32::from(token.is_binder) | u32::from(token.is_library) << 1,
        }
    };
    SemanticTokens { result_id: None, data: found.into_iter().map(encode).collect() }
}

pub fn folds(revision: &Revision) -> Vec<FoldingRange> {
    let convert = |fold: navigation::Fold| FoldingRange {
        start_line: revision.lines.position(fold.range.start()).line,
        end_line: revision.lines.position(fold.range.end()).line,
        kind: match fold.kind {
            FoldKind::Code => None,
            FoldKind::Comment => Some(FoldingRangeKind::Comment),
            FoldKind::Imports => Some(FoldingRangeKind::Imports),
        },
        ..FoldingRange::default()
    };
    navigation::folds(revision.modules().entry()).into_iter().map(convert).collect()
}

pub fn document_symbols(revision: &Revision) -> DocumentSymbolResponse {
    let symbols = navigation::document_symbols(revision.modules());
    if revision.abilities.symbol_trees {
        return DocumentSymbolResponse::Nested(symbols.iter().map(|symbol| tree(revision, symbol)).collect());
    }
    let mut flat = Vec::new();
    let mut pending: Vec<(&OutlineItem, Option<&str>)> =
        symbols.iter().rev().map(|symbol| (symbol, None)).collect();
    while let Some((symbol, container)) = pending.pop() {
        let location = Location::new(revision.uri.clone(), revision.lines.range(symbol.extent));
        flat.push(information(&symbol.meaning, location, container));
        pending.extend(symbol.children.iter().rev().map(|child| (child, Some(&*symbol.meaning.name))));
    }
    DocumentSymbolResponse::Flat(flat)
}

pub fn workspace_symbols(workspace: &[Modules], query: &str, encoding: Encoding) -> Vec<SymbolInformation> {
    let mut files = std::collections::HashMap::new();
    let convert = |symbol: navigation::WorkspaceSymbol| {
        let file = files
            .entry(symbol.module.location().clone())
            .or_insert_with(|| ClientFile::of(&symbol.module, encoding));
        Some(information(
            &symbol.meaning,
            file.as_ref()?.location(symbol.name_range),
            symbol.container.as_deref(),
        ))
    };
    navigation::workspace_symbols(workspace, query).into_iter().filter_map(convert).collect()
}

#[expect(deprecated, reason = "the struct cannot be built without its `deprecated` field")]
fn tree(revision: &Revision, symbol: &OutlineItem) -> DocumentSymbol {
    DocumentSymbol {
        name: symbol.meaning.name.to_string(),
        detail: Some(symbol.meaning.parameters.join(" ")).filter(|parameters| !parameters.is_empty()),
        kind: symbol_kind(symbol.meaning.kind),
        range: revision.lines.range(symbol.extent),
        selection_range: revision.lines.range(symbol.name_range),
        children: Some(symbol.children.iter().map(|child| tree(revision, child)).collect()),
        tags: None,
        deprecated: None,
    }
}

#[expect(deprecated, reason = "the struct cannot be built without its `deprecated` field")]
fn information(
    meaning: &navigation::Meaning,
    location: Location,
    container: Option<&str>,
) -> SymbolInformation {
    SymbolInformation {
        name: meaning.name.to_string(),
        kind: symbol_kind(meaning.kind),
        location,
        container_name: container.map(str::to_owned),
        tags: None,
        deprecated: None,
    }
}

fn symbol_kind(kind: NameKind) -> SymbolKind {
    match kind {
        NameKind::Function => SymbolKind::FUNCTION,
        NameKind::Value => SymbolKind::CONSTANT,
        NameKind::Type => SymbolKind::CLASS,
        NameKind::Parameter => SymbolKind::VARIABLE,
    }
}
