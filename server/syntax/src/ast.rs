//! Typed views of the tree.
//!
//! A part is `None` only where the file has a syntax error. A node's range runs from its first token to
//! its last, with no trivia at either end, so its start is the position that the compiler gives it.

use std::borrow::Cow;

use telomare_base::TextRange;

use crate::SyntaxKind::{
    self, Arrow, AsKeyword, BlockComment, Colon, Comma, ElseKeyword, IfKeyword, LetKeyword, NameToken,
    OpenBrace, OpenParen, ThenKeyword, Whitespace,
};
use crate::{SyntaxNode, SyntaxToken, lexer, string};

pub trait AstNode: Sized {
    fn cast(node: SyntaxNode) -> Option<Self>;

    fn syntax(&self) -> &SyntaxNode;

    fn range(&self) -> TextRange {
        self.syntax().text_range()
    }
}

macro_rules! nodes {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, Hash)]
        pub struct $name {
            node: SyntaxNode,
        }

        impl AstNode for $name {
            fn cast(node: SyntaxNode) -> Option<Self> {
                (node.kind() == SyntaxKind::$name).then_some(Self { node })
            }

            fn syntax(&self) -> &SyntaxNode {
                &self.node
            }
        }
    )*};
}

macro_rules! choice {
    ($(#[$doc:meta])* $name:ident: $($variant:ident),*) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, Hash)]
        pub enum $name {
            $($variant($variant),)*
        }

        impl AstNode for $name {
            fn cast(node: SyntaxNode) -> Option<Self> {
                match node.kind() {
                    $(SyntaxKind::$variant => Some(Self::$variant($variant { node })),)*
                    _ => None,
                }
            }

            fn syntax(&self) -> &SyntaxNode {
                match self {
                    $(Self::$variant(inner) => &inner.node,)*
                }
            }
        }
    };
}

choice!(Item: Import, Definition, ListDefinition);
choice! {
    /// An entry of a `let`, or an item that is no import.
    Binding: Definition, ListDefinition
}
choice! {
    Expr: Let, If, Lambda, Case, Application, Variable, Number, Church, Str, Hash, Paren, Pair, List, Recursion
}
choice!(Pattern: Name, Wildcard, Number, Str, PairPattern, AnnotatedPattern);

nodes! {
    Module,
    /// `import M` or `import qualified M as Q`
    Import,
    /// `name = value` or `name : check = value`
    Definition,
    /// `[a, b] = value`
    ListDefinition,
    /// `: check`
    Refinement,
    /// A name where it is bound: by a definition or as a pattern.
    Name,
    Let,
    If,
    /// `\a b -> body`
    Lambda,
    Case,
    /// `pattern -> body`
    Alternative,
    /// `f a b`: a function and at least one argument, which nest to the left.
    Application,
    /// A name where it is used.
    Variable,
    Number,
    /// `$3`
    Church,
    Str,
    /// `# operand`
    Hash,
    /// `(inner)`. The compiler's tree has no such node: see [`Expr::without_parens`].
    Paren,
    Pair,
    List,
    /// `{test, step, last}`
    Recursion,
    /// `_`
    Wildcard,
    PairPattern,
    /// `(pattern : annotation)`
    AnnotatedPattern,
}

impl Module {
    pub fn items(&self) -> impl Iterator<Item = Item> + use<> {
        children(&self.node)
    }

    /// The module's own first definition of `main`.
    pub fn main(&self) -> Option<Definition> {
        children::<Definition>(&self.node).find(|definition| definition.name().text() == "main")
    }
}

impl Import {
    pub fn module(&self) -> Option<SyntaxToken> {
        tokens(&self.node)
            .take_while(|token| token.kind() != AsKeyword)
            .find(|token| token.kind() == NameToken)
    }

    /// The `Q` of `as Q`.
    pub fn qualifier(&self) -> Option<SyntaxToken> {
        tokens(&self.node)
            .skip_while(|token| token.kind() != AsKeyword)
            .find(|token| token.kind() == NameToken)
    }
}

impl Binding {
    pub fn names(&self) -> impl Iterator<Item = Name> + use<> {
        children(self.syntax())
    }

    pub fn value(&self) -> Option<Expr> {
        children(self.syntax()).next()
    }

    /// The comments directly above, in order: no blank line parts them from it, and none trails other code.
    pub fn comments(&self) -> Vec<SyntaxToken> {
        let mut comments = Vec::new();
        let mut on_own_lines = 0;
        for element in
            std::iter::successors(self.syntax().prev_sibling_or_token(), |it| it.prev_sibling_or_token())
        {
            match element.into_token() {
                Some(token) if token.kind().is_comment() => comments.push(token),
                Some(token) if token.kind() == Whitespace => match token.text().matches('\n').count() {
                    0 => {}
                    1 => on_own_lines = comments.len(),
                    _ => break,
                },
                Some(token) if token.kind() == LetKeyword => break,
                _ => {
                    comments.truncate(on_own_lines);
                    break;
                }
            }
        }
        comments.reverse();
        comments
    }

    /// The text of [`Self::comments`] without the comment marks, each line trimmed, and each example
    /// as a sentence.
    pub fn documentation(&self) -> Option<String> {
        let comments = self.comments();
        let lines: Vec<&str> =
            comments.iter().flat_map(|comment| comment_text(comment).split('\n')).map(str::trim).collect();
        Some(crate::examples::in_prose(&lines).trim().to_owned()).filter(|text| !text.is_empty())
    }
}

fn comment_text(comment: &SyntaxToken) -> &str {
    let text = &comment.text()[2..];
    let text = if comment.kind() == BlockComment { text.strip_suffix("-}").unwrap_or(text) } else { text };
    text.trim_start_matches('-').trim_start().trim_start_matches('|')
}

impl Definition {
    pub fn name(&self) -> Name {
        children(&self.node).next().expect("a definition opens with its name")
    }

    pub fn refinement(&self) -> Option<Refinement> {
        children(&self.node).next()
    }

    pub fn value(&self) -> Option<Expr> {
        children(&self.node).next()
    }
}

impl ListDefinition {
    pub fn names(&self) -> impl Iterator<Item = Name> + use<> {
        children(&self.node)
    }

    pub fn value(&self) -> Option<Expr> {
        children(&self.node).next()
    }
}

impl Refinement {
    pub fn check(&self) -> Option<Expr> {
        children(&self.node).next()
    }
}

impl Expr {
    /// The expression inside any parentheses around it.
    pub fn without_parens(mut self) -> Option<Expr> {
        while let Expr::Paren(paren) = &self {
            self = paren.inner()?;
        }
        Some(self)
    }
}

impl Let {
    pub fn bindings(&self) -> impl Iterator<Item = Binding> + use<> {
        children(&self.node)
    }

    pub fn body(&self) -> Option<Expr> {
        children(&self.node).next()
    }
}

impl If {
    pub fn condition(&self) -> Option<Expr> {
        after(&self.node, IfKeyword, 0)
    }

    pub fn then_branch(&self) -> Option<Expr> {
        after(&self.node, ThenKeyword, 0)
    }

    pub fn else_branch(&self) -> Option<Expr> {
        after(&self.node, ElseKeyword, 0)
    }
}

impl Lambda {
    pub fn patterns(&self) -> impl Iterator<Item = Pattern> + use<> {
        before_arrow(&self.node)
    }

    pub fn body(&self) -> Option<Expr> {
        after(&self.node, Arrow, 0)
    }
}

impl Case {
    pub fn scrutinee(&self) -> Option<Expr> {
        children(&self.node).next()
    }

    pub fn alternatives(&self) -> impl Iterator<Item = Alternative> + use<> {
        children(&self.node)
    }
}

impl Alternative {
    pub fn pattern(&self) -> Option<Pattern> {
        before_arrow(&self.node).next()
    }

    pub fn body(&self) -> Option<Expr> {
        after(&self.node, Arrow, 0)
    }
}

impl Application {
    pub fn function(&self) -> Expr {
        children(&self.node).next().expect("an application opens with its function")
    }

    pub fn arguments(&self) -> impl Iterator<Item = Expr> + use<> {
        children(&self.node).skip(1)
    }
}

impl Name {
    pub fn text(&self) -> &str {
        leaf_text(&self.node)
    }
}

impl Variable {
    pub fn text(&self) -> &str {
        leaf_text(&self.node)
    }
}

impl Number {
    pub fn value(&self) -> Option<u64> {
        lexer::number_value(leaf_text(&self.node))
    }
}

impl Church {
    pub fn value(&self) -> Option<u64> {
        lexer::number_value(&leaf_text(&self.node)[1..])
    }
}

impl Str {
    /// The code points, which may be surrogates. A bad escape gives none.
    pub fn value(&self) -> Vec<u32> {
        string::characters(leaf_text(&self.node)).filter_map(|(_, value)| value).collect()
    }
}

impl Hash {
    pub fn operand(&self) -> Option<Expr> {
        children(&self.node).next()
    }
}

impl Paren {
    pub fn inner(&self) -> Option<Expr> {
        children(&self.node).next()
    }
}

impl Pair {
    pub fn left(&self) -> Option<Expr> {
        after(&self.node, OpenParen, 0)
    }

    pub fn right(&self) -> Option<Expr> {
        after(&self.node, Comma, 0)
    }
}

impl List {
    pub fn items(&self) -> impl Iterator<Item = Expr> + use<> {
        children(&self.node)
    }
}

impl Recursion {
    pub fn test(&self) -> Option<Expr> {
        after(&self.node, OpenBrace, 0)
    }

    pub fn step(&self) -> Option<Expr> {
        after(&self.node, Comma, 0)
    }

    pub fn last(&self) -> Option<Expr> {
        after(&self.node, Comma, 1)
    }
}

impl PairPattern {
    pub fn left(&self) -> Option<Pattern> {
        after(&self.node, OpenParen, 0)
    }

    pub fn right(&self) -> Option<Pattern> {
        after(&self.node, Comma, 0)
    }
}

impl AnnotatedPattern {
    pub fn pattern(&self) -> Option<Pattern> {
        after(&self.node, OpenParen, 0)
    }

    pub fn annotation(&self) -> Option<Expr> {
        after(&self.node, Colon, 0)
    }
}

fn children<N: AstNode>(node: &SyntaxNode) -> impl Iterator<Item = N> + use<N> {
    node.children().filter_map(N::cast)
}

fn tokens(node: &SyntaxNode) -> impl Iterator<Item = SyntaxToken> + use<> {
    node.children_with_tokens().filter_map(|element| element.into_token())
}

/// The child that directly follows a delimiter. Counting children instead would go wrong when one is missing.
fn after<N: AstNode>(node: &SyntaxNode, delimiter: SyntaxKind, occurrence: usize) -> Option<N> {
    let mut elements = node.children_with_tokens();
    elements.by_ref().filter(|element| element.kind() == delimiter).nth(occurrence)?;
    N::cast(elements.find(|element| !element.kind().is_trivia())?.into_node()?)
}

fn before_arrow(node: &SyntaxNode) -> impl Iterator<Item = Pattern> + use<> {
    let elements = node.children_with_tokens().take_while(|element| element.kind() != Arrow);
    elements.filter_map(|element| Pattern::cast(element.into_node()?))
}

fn leaf_text(node: &SyntaxNode) -> &str {
    let Cow::Borrowed(green) = node.green() else { unreachable!("only a mutable tree copies its nodes") };
    green.children().next().and_then(|child| child.into_token()).map_or("", |token| token.text())
}
