//! What may be typed at the cursor.

use rustc_hash::FxHashSet;
use telomare_base::{ModuleId, TextRange, TextSize};
use telomare_lower::Modules;
use telomare_syntax::SyntaxKind::{self, *};
use telomare_syntax::ast::{self, AstNode};
use telomare_syntax::{SyntaxNode, SyntaxToken};

use super::names::Meaning;
use super::resolver::{BUILTINS, Resolver, Target};
use super::{skip_trivia_back, token_before};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Completions {
    /// The word at the cursor, with any qualifier, which an item replaces. Editors filter by it.
    pub range: TextRange,
    /// The nearest first: locals, the file's own definitions, its imports, theirs, builtins and keywords.
    pub items: Vec<Completion>,
    pub slot: Slot,
}

/// What starts at the cursor. The items hold neither snippets nor the names of modules, which are on disk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    TopLevel,
    ModuleName,
    Expression,
    Other,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Completion {
    pub label: String,
    /// A keyword has none.
    pub meaning: Option<Meaning>,
}

pub fn completions(modules: &Modules, offset: TextSize) -> Completions {
    let token = token_before(modules.entry().parse(), offset);
    let word = token.clone().filter(|token| token.kind() == NameToken || token.kind().is_keyword());
    let range = word.as_ref().map_or(TextRange::empty(offset), SyntaxToken::text_range);
    if token.as_ref().is_some_and(|token| is_inside_literal_or_comment(token, offset)) {
        return Completions { range, items: Vec::new(), slot: Slot::Other };
    }
    let previous = word.as_ref().map_or(token, SyntaxToken::prev_token).and_then(skip_trivia_back);
    let is_at_margin = modules.entry().position(range.start()).column == 1;

    let slot = match &previous {
        None => Slot::TopLevel,
        Some(previous) if matches!(previous.kind(), ImportKeyword | QualifiedKeyword) => Slot::ModuleName,
        Some(previous) if awaits_expression(previous) => Slot::Expression,
        Some(_) if is_at_margin => Slot::TopLevel,
        Some(_) => Slot::Other,
    };

    let (names, keywords) = match (&previous, word.as_ref().and_then(SyntaxToken::parent)) {
        (None, _) => (Vec::new(), vec![ImportKeyword]),
        (Some(previous), _) if previous.kind() == ImportKeyword => (Vec::new(), vec![QualifiedKeyword]),
        _ if slot == Slot::TopLevel => (Vec::new(), vec![ImportKeyword]),
        (Some(previous), _) if previous.parent().is_some_and(|parent| parent.kind() == Import) => {
            let follows_qualified = previous
                .prev_token()
                .and_then(skip_trivia_back)
                .is_some_and(|it| it.kind() == QualifiedKeyword);
            (Vec::new(), follows_qualified.then_some(AsKeyword).into_iter().collect())
        }
        // A new name is being bound, unless the word is the start of an `in`.
        (Some(previous), Some(parent)) if parent.kind() == Name => {
            (Vec::new(), continuing_keywords(previous))
        }
        (Some(previous), _) if previous.kind() == Backslash => (Vec::new(), Vec::new()),
        (Some(previous), _) if slot == Slot::Expression => {
            (names_in_scope(modules, previous), vec![LetKeyword, IfKeyword, CaseKeyword])
        }
        (Some(previous), _) => (names_in_scope(modules, previous), continuing_keywords(previous)),
    };
    let keywords = keywords.into_iter().filter_map(SyntaxKind::spelling);
    let keywords = keywords.map(|keyword| Completion { label: keyword.into(), meaning: None });
    Completions { range, items: names.into_iter().chain(keywords).collect(), slot }
}

fn is_inside_literal_or_comment(token: &SyntaxToken, offset: TextSize) -> bool {
    match token.kind() {
        BlockComment => offset < token.text_range().end(),
        kind => matches!(kind, LineComment | StringToken | NumberToken | ChurchToken),
    }
}

fn awaits_expression(previous: &SyntaxToken) -> bool {
    matches!(
        previous.kind(),
        Equals
            | Colon
            | Arrow
            | Comma
            | OpenParen
            | OpenBracket
            | OpenBrace
            | InKeyword
            | IfKeyword
            | ThenKeyword
            | ElseKeyword
            | CaseKeyword
    )
}

/// The keyword that the innermost unfinished `let`, `if` or `case` needs next.
fn continuing_keywords(previous: &SyntaxToken) -> Vec<SyntaxKind> {
    let next_keyword = |node: SyntaxNode| {
        let needed: &[SyntaxKind] = match node.kind() {
            Let => &[InKeyword],
            If => &[ThenKeyword, ElseKeyword],
            Case => &[OfKeyword],
            _ => &[],
        };
        let is_typed = |keyword| {
            node.children_with_tokens().any(|child| {
                child.kind() == keyword && child.text_range().end() <= previous.text_range().end()
            })
        };
        needed.iter().copied().find(|&keyword| !is_typed(keyword))
    };
    previous.parent_ancestors().find_map(next_keyword).into_iter().collect()
}

/// The names that a use directly after `previous` would see.
fn names_in_scope(modules: &Modules, previous: &SyntaxToken) -> Vec<Completion> {
    let mut resolver = Resolver::new(modules);
    let binders = resolver.scopes(ModuleId::ENTRY).iter().rev();
    let locals = binders.filter(|(_, binder)| {
        !binder.is_duplicate && binder.scope.is_some_and(|scope| scope.contains_range(previous.text_range()))
    });
    let locals = locals.map(|(id, binder)| (binder.name.to_string(), Target::Binder(ModuleId::ENTRY, id)));
    let builtins = BUILTINS.iter().map(|builtin| (builtin.name.to_owned(), Target::Builtin(builtin)));

    let mut seen = FxHashSet::default();
    let mut visible: Vec<_> = locals
        .chain(resolver.top_level())
        .chain(builtins)
        .filter(|(label, _)| seen.insert(label.clone()))
        .collect();
    // After `L.`, the names of `L` come before those of its imports, which take the same qualifier.
    let imports = &resolver.scopes(ModuleId::ENTRY).imports;
    let direct: FxHashSet<_> =
        imports.iter().map(|it| (modules.find(&it.module), it.qualifier.as_deref())).collect();
    visible.sort_by_key(|(label, target)| match *target {
        Target::Binder(ModuleId::ENTRY, _) => 0,
        Target::Binder(module, id) => {
            let qualifier =
                label.strip_suffix(&*resolver.binder(module, id).name).and_then(|it| it.strip_suffix('.'));
            if direct.contains(&(Some(module), qualifier)) { 1 } else { 2 }
        }
        Target::Builtin(_) => 3,
    });

    // A name that uses itself is a cycle, so the definitions around the cursor are of no use.
    let definitions = previous.parent_ancestors().filter_map(ast::Definition::cast);
    let enclosing: Vec<TextRange> = definitions.map(|definition| definition.name().range()).collect();
    visible.retain(|&(_, target)| {
        !matches!(target, Target::Binder(ModuleId::ENTRY, id) if enclosing.contains(&resolver.binder(ModuleId::ENTRY, id).range))
    });
    visible
        .into_iter()
        .map(|(label, target)| Completion { label, meaning: Some(resolver.meaning(target)) })
        .collect()
}
