//! Whether the tokens ahead open a definition or a `case` alternative, each answered in constant time.

use super::Parser;
use crate::SyntaxKind::*;
use crate::lexer::Token;

pub(super) struct Lookahead {
    /// For each token that may open a head or a pattern, where that would end.
    groups: Vec<Option<Bracketed>>,
    /// The file has more `let`s than `in`s, and so is certain to be refused.
    pub lacks_an_in: bool,
}

#[derive(Clone, Copy)]
struct Bracketed {
    /// The index of the token after the closing bracket.
    follower: u32,
    /// It holds a `_` or a `:`.
    has_pattern_mark: bool,
}

impl Lookahead {
    pub(super) fn new(tokens: &[Token]) -> Self {
        let mut groups = vec![None; tokens.len()];
        let mut open_parens = Vec::new();
        let mut last_pattern_mark = 0;
        // A `[` with only names and commas since.
        let mut open_names = None;
        let mut open_lets = 0_isize;
        for (index, token) in tokens.iter().enumerate() {
            let opener = match token.kind {
                CloseParen => open_parens.pop(),
                CloseBracket => open_names,
                _ => None,
            };
            if let Some(opener) = opener {
                groups[opener] = Some(Bracketed {
                    follower: index as u32 + 1,
                    has_pattern_mark: last_pattern_mark > opener,
                });
            }
            match token.kind {
                OpenParen => open_parens.push(index),
                Underscore | Colon => last_pattern_mark = index,
                LetKeyword => open_lets += 1,
                InKeyword => open_lets -= 1,
                _ => {}
            }
            if !matches!(token.kind, NameToken | Comma) {
                open_names = (token.kind == OpenBracket).then_some(index);
            }
        }
        Self { groups, lacks_an_in: open_lets > 0 }
    }
}

impl Parser<'_> {
    /// The `=` or `:` that makes the next tokens the head of a definition.
    pub(super) fn definition_sign(&self) -> Option<Token> {
        let follower = self.follower()?;
        matches!((self.kind(), follower.kind), (NameToken, Equals | Colon) | (OpenBracket, Equals))
            .then_some(follower)
    }

    pub(super) fn at_line_of_definition(&self) -> bool {
        self.token().starts_line && self.definition_sign().is_some()
    }

    /// The `->` that makes the next tokens the pattern of an alternative.
    pub(super) fn alternative_arrow(&self) -> Option<Token> {
        self.follower().filter(|follower| follower.kind == Arrow && self.kind().starts_pattern())
    }

    /// Whether the next tokens are a pattern in parentheses that cannot be read as an expression.
    pub(super) fn at_evident_pattern(&self) -> bool {
        self.lookahead.groups[self.next].is_some_and(|group| group.has_pattern_mark)
            && self.alternative_arrow().is_some()
    }

    /// The token after the next one, or after the group that it opens.
    fn follower(&self) -> Option<Token> {
        let index = match self.kind() {
            OpenParen | OpenBracket => self.lookahead.groups[self.next]?.follower as usize,
            _ => self.next + 1,
        };
        self.tokens.get(index).copied()
    }
}
