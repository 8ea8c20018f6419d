//! The edit that moves a local binding into the one `if` arm that uses it.

use telomare_base::{Edit, TextRange, TextSize};
use telomare_lower::Module;
use telomare_syntax::ast::{self, AstNode};
use telomare_syntax::scopes::{Binder, BinderId, Scopes};
use telomare_syntax::{
    Parse, SyntaxKind, SyntaxNode, SyntaxToken, is_type_name, line_break, parse, reindent,
};

/// Takes the start of the binding's name. Gives nothing if the move could change what the program means.
pub(super) fn into_branch(module: &Module, name: TextSize) -> Option<Edit> {
    let (old, text) = (module.parse(), module.text());
    let id = old.scopes().binder_at(name)?;
    let binding =
        old.syntax().token_at_offset(name).right_biased()?.parent_ancestors().find_map(ast::Binding::cast)?;
    let block = ast::Let::cast(binding.syntax().parent()?)?;
    // Sizing learns from a refinement even where its value goes unused.
    let is_refined = binding.syntax().descendants().any(|node| node.kind() == SyntaxKind::Refinement);
    if is_refined || !matches!(binding, ast::Binding::Definition(_)) {
        return None;
    }
    if may_change_a_hash(&binding)? {
        return None;
    }
    let arm = only_arm(old.scopes(), id, &block)?;
    if is_captured(old.scopes(), old.scopes().binder(id), &block, arm) {
        return None;
    }

    // The arm's column is known only once the binding is gone, so this is done in two steps.
    let tokens = with_comments(&binding)?;
    let removal = reindent(old, text, removal(&block, &tokens)?);
    let earlier = removal.iter().filter(|edit| edit.range.end() <= arm.start());
    let at = earlier.fold(arm.start(), |at, edit| at + TextSize::of(&edit.text) - edit.range.len());
    let without = Edit::apply_all(&removal, text);
    let between = parse(&without);
    let column = between.position(at).column;
    let moved = shifted(old, text, &tokens, column + "let ".len() as u32)?;
    let opening = format!("let {moved}{}{}in ", line_break(text), " ".repeat(column as usize - 1));
    let insertion = reindent(&between, &without, vec![Edit { range: TextRange::empty(at), text: opening }]);
    let edited = Edit::apply_all(&insertion, &without);

    let new = parse(&edited);
    (new.errors().is_empty() && calls(&new) == calls(old)).then(|| changed_lines(text, &edited))
}

/// A `#` hashes its operand's term, in which a move changes the shape or the distances of variables.
fn may_change_a_hash(binding: &ast::Binding) -> Option<bool> {
    let top_level = binding.syntax().ancestors().filter_map(ast::Binding::cast).last()?;
    let has_hash = top_level.syntax().descendants().any(|node| node.kind() == SyntaxKind::Hash);
    // A user-defined type's tag is the hash of its whole definition.
    let is_type = |it: ast::Binding| {
        it.names().count() > 1 && it.names().next().is_some_and(|name| is_type_name(name.text()))
    };
    Some(has_hash || top_level.syntax().descendants().filter_map(ast::Binding::cast).any(is_type))
}

/// The innermost arm that holds every use, and that runs at most once each time the block does.
fn only_arm(scopes: &Scopes, id: BinderId, block: &ast::Let) -> Option<TextRange> {
    let uses =
        scopes.uses.iter().filter(|it| it.local == Some(id)).map(|it| it.range).reduce(TextRange::cover)?;
    let element = block.syntax().covering_element(uses);
    let around: Vec<SyntaxNode> = element.ancestors().take_while(|node| node != block.syntax()).collect();
    let is_arm = |node: &&SyntaxNode| {
        let choice = node.parent().and_then(ast::If::cast);
        choice.and_then(|choice| choice.condition()).is_some_and(|condition| condition.syntax() != *node)
    };
    let outside_lambdas = around.iter().rposition(|node| node.kind() == SyntaxKind::Lambda).unwrap_or(0);
    around[outside_lambdas..].iter().find(is_arm).map(SyntaxNode::text_range)
}

/// Whether a name in the binding would mean something else in the arm, or a twin would take its place.
fn is_captured(scopes: &Scopes, moved: &Binder, block: &ast::Let, arm: TextRange) -> bool {
    let mentions = || scopes.uses.iter().filter(|it| moved.extent.contains_range(it.range));
    scopes.binders.iter().filter(|other| other.range != moved.range).any(|other| {
        let Some(scope) = other.scope.filter(|scope| scope.contains_range(arm)) else { return false };
        match other.scope == moved.scope {
            true => other.name == moved.name,
            false => block.range().contains_range(scope) && mentions().any(|it| it.name == other.name),
        }
    })
}

/// The binding's tokens, with the comments above it and the one at the end of its line.
fn with_comments(binding: &ast::Binding) -> Option<Vec<SyntaxToken>> {
    let first = binding.comments().into_iter().next().or_else(|| binding.syntax().first_token())?;
    let mut last = binding.syntax().last_token()?;
    let on_line =
        following(&last).skip(1).take_while(|token| token.kind().is_trivia() && !token.text().contains('\n'));
    if let Some(comment) = on_line.filter(|token| token.kind() != SyntaxKind::Whitespace).last() {
        last = comment;
    }
    Some(following(&first).take_while(|token| token.text_range().end() <= last.text_range().end()).collect())
}

/// Deletes the tokens and the gap that they leave, and the `let` too if they are its only binding.
fn removal(block: &ast::Let, tokens: &[SyntaxToken]) -> Option<Vec<Edit>> {
    let (first, last) = (tokens.first()?, tokens.last()?);
    let span = first.text_range().cover(last.text_range());
    let is_gap = |token: &SyntaxToken| token.kind() == SyntaxKind::Whitespace;
    let mut deleted = tokens.to_vec();
    if block.bindings().count() == 1 {
        let body = block.body()?.range().start();
        let around =
            following(&block.syntax().first_token()?).take_while(|token| token.text_range().start() < body);
        let around: Vec<_> = around.filter(|token| !span.contains_range(token.text_range())).collect();
        if around.iter().any(|token| token.kind().is_trivia() && !is_gap(token)) {
            return None;
        }
        deleted.extend(around);
    } else if block.bindings().last()?.range().end() <= span.end() {
        deleted.extend(first.prev_token().filter(is_gap));
    } else {
        deleted.extend(last.next_token().filter(is_gap));
    }
    Some(deleted.iter().map(|token| Edit { range: token.text_range(), text: String::new() }).collect())
}

/// The tokens' text, with its later lines moved to follow a start in this column.
fn shifted(parse: &Parse, text: &str, tokens: &[SyntaxToken], column: u32) -> Option<String> {
    let origin = parse.position(tokens.first()?.text_range().start()).column;
    let mut moved = String::new();
    for token in tokens {
        let breaks = token.text().matches('\n').count();
        if token.kind() == SyntaxKind::Whitespace && breaks > 0 {
            let indent =
                (parse.position(token.text_range().end()).column + column - 1).checked_sub(origin)?;
            // The carriage return of a line comment may be part of the comment.
            moved.truncate(moved.trim_end_matches('\r').len());
            moved += &(line_break(text).repeat(breaks) + &" ".repeat(indent as usize));
        } else {
            moved += token.text();
        }
    }
    Some(moved.trim_end_matches('\r').to_owned())
}

/// The number of atoms in each application. Layout decides these, and a move must leave them as they were.
fn calls(parse: &Parse) -> Vec<usize> {
    let applications = parse.syntax().descendants().filter_map(ast::Application::cast);
    let mut lengths: Vec<usize> = applications.map(|call| call.arguments().count()).collect();
    lengths.sort_unstable();
    lengths
}

fn changed_lines(old: &str, new: &str) -> Edit {
    fn shared<'t>(lines: impl Iterator<Item = (&'t str, &'t str)>) -> usize {
        lines.take_while(|(old, new)| old == new).map(|(line, _)| line.len()).sum()
    }
    let start = shared(old.split_inclusive('\n').zip(new.split_inclusive('\n')));
    let tail = shared(old[start..].split_inclusive('\n').rev().zip(new[start..].split_inclusive('\n').rev()));
    let range = TextRange::new(TextSize::of(&old[..start]), TextSize::of(&old[..old.len() - tail]));
    Edit { range, text: new[start..new.len() - tail].to_owned() }
}

fn following(token: &SyntaxToken) -> impl Iterator<Item = SyntaxToken> + use<> {
    std::iter::successors(Some(token.clone()), SyntaxToken::next_token)
}
