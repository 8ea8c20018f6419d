//! Recursive descent over tokens, straight into a green tree.
//!
//! The compiler backtracks. Here a look at what follows an atom decides the same things in one pass.
//! Recovery only ever acts on token sequences that no valid file has, and always reports an error.

mod application;
mod expressions;
mod items;
mod lookahead;
mod patterns;
mod problems;

use rowan::{GreenNode, GreenToken, Language, NodeOrToken};
use rustc_hash::FxHashMap;
use telomare_base::{TextRange, TextSize, with_stack};

use crate::SyntaxKind::{self, *};
use crate::characters::line_break;
use crate::lexer::{Lexed, Token};
use crate::{NESTING_LIMIT, Problem, Telomare};
use lookahead::Lookahead;

pub(crate) fn parse_module(text: &str, lexed: &Lexed) -> (GreenNode, Vec<Problem>) {
    let mut parser = Parser {
        text,
        line_break: line_break(text),
        tokens: &lexed.tokens,
        trivia: &lexed.trivia,
        lookahead: Lookahead::new(&lexed.tokens),
        next: 0,
        built: Vec::new(),
        shared_tokens: FxHashMap::default(),
        depth: 0,
        definition_columns: Vec::new(),
        awaited: [0; SyntaxKind::ALL.len()],
        problems: Vec::new(),
        last_error: None,
    };
    parser.items();
    parser.take_trivia();
    (GreenNode::new(Telomare::kind_to_raw(Module), parser.built), parser.problems)
}

struct Parser<'a> {
    text: &'a str,
    line_break: &'static str,
    tokens: &'a [Token],
    /// The trivia that is not yet in the tree.
    trivia: &'a [(SyntaxKind, TextRange)],
    lookahead: Lookahead,
    next: usize,
    /// The children of all open nodes.
    built: Vec<NodeOrToken<GreenNode, GreenToken>>,
    shared_tokens: FxHashMap<&'a str, GreenToken>,
    depth: u32,
    /// The column of each open definition, outermost first.
    definition_columns: Vec<u32>,
    /// For each kind of token, how many open constructs still need one. Skipping stops at those.
    awaited: [u32; SyntaxKind::ALL.len()],
    problems: Vec<Problem>,
    /// The token at which the last error was met. What else goes wrong there only follows from it.
    last_error: Option<usize>,
}

/// What surrounds an expression. The last part of a lambda, `let` or `if` inherits it.
#[derive(Clone, Copy)]
struct Context {
    /// The column of the bracket, keyword or definition that the expression belongs to.
    opener: u32,
    /// An `=` may follow, so a name before `=` does not start a definition.
    in_refinement: bool,
    /// Another item may follow after a comma.
    in_list: bool,
    /// The column of the `case` alternative whose body this ends.
    alternative: Option<u32>,
}

impl Context {
    fn under(opener: Token) -> Self {
        Self { opener: opener.column, in_refinement: false, in_list: false, alternative: None }
    }
}

/// Where a node's children begin.
#[derive(Clone, Copy)]
struct Mark(usize);

impl<'a> Parser<'a> {
    fn token(&self) -> Token {
        self.tokens[self.next]
    }

    fn previous(&self) -> Token {
        self.tokens[self.next.saturating_sub(1)]
    }

    fn kind(&self) -> SyntaxKind {
        self.token().kind
    }

    fn at(&self, kind: SyntaxKind) -> bool {
        self.kind() == kind
    }

    fn text_of(&self, token: Token) -> &'a str {
        &self.text[token.range]
    }

    fn bump(&mut self) -> Token {
        let token = self.token();
        self.take_trivia();
        self.push_token(token.kind, token.range);
        self.next += 1;
        token
    }

    fn eat(&mut self, kind: SyntaxKind) -> bool {
        let found = self.at(kind);
        if found {
            self.bump();
        }
        found
    }

    /// Opens a node at the next token, which the caller must then take: no node is empty or ends in trivia.
    fn open(&mut self) -> Mark {
        self.take_trivia();
        Mark(self.built.len())
    }

    fn close(&mut self, mark: Mark, kind: SyntaxKind) {
        let node = GreenNode::new(Telomare::kind_to_raw(kind), self.built.drain(mark.0..));
        self.built.push(node.into());
    }

    fn leaf(&mut self, kind: SyntaxKind) {
        let mark = self.open();
        self.bump();
        self.close(mark, kind);
    }

    fn take_trivia(&mut self) {
        let end: TextSize = self.token().range.start();
        while let [(kind, range), rest @ ..] = self.trivia
            && range.start() < end
        {
            self.push_token(*kind, *range);
            self.trivia = rest;
        }
    }

    fn push_token(&mut self, kind: SyntaxKind, range: TextRange) {
        let text = &self.text[range];
        let new = || GreenToken::new(Telomare::kind_to_raw(kind), text);
        // Text decides kind, but for a byte order mark that is not at the start.
        let token =
            if kind == Invalid { new() } else { self.shared_tokens.entry(text).or_insert_with(new).clone() };
        self.built.push(token.into());
    }

    /// Builds a node one level down. Past the limit it skips the rest of the top-level item instead.
    fn node(&mut self, contents: impl FnOnce(&mut Self) -> SyntaxKind) {
        if self.is_too_deep(1) {
            return;
        }
        let mark = self.open();
        self.depth += 1;
        let kind = with_stack(|| contents(self));
        self.depth -= 1;
        self.close(mark, kind);
    }

    fn is_too_deep(&mut self, more: u32) -> bool {
        if self.depth + more <= NESTING_LIMIT {
            return false;
        }
        self.report_too_deep();
        let item_column = self.definition_columns.first().copied().unwrap_or(1);
        let mark = self.open();
        self.bump();
        while !(self.at(End) || self.at_line_of_definition() && self.token().column <= item_column) {
            self.bump();
        }
        self.close(mark, Skipped);
        self.last_error = Some(self.next);
        true
    }

    /// Runs `parse` while `kinds` are still to come.
    fn awaiting(&mut self, kinds: &[SyntaxKind], parse: impl FnOnce(&mut Self)) {
        kinds.iter().for_each(|&kind| self.awaited[kind as usize] += 1);
        parse(self);
        kinds.iter().for_each(|&kind| self.awaited[kind as usize] -= 1);
    }

    /// Takes the `kind` that `opener` calls for, if need be after an error and some skipping.
    fn expect(&mut self, kind: SyntaxKind, opener: Token) -> bool {
        if !self.at(kind) {
            self.report_missing(kind, opener);
            self.awaiting(&[kind], Self::skip);
        }
        self.eat(kind)
    }

    /// Skips to a token that some open construct can use.
    fn skip(&mut self) {
        if !self.at_recovery_point() {
            self.skip_until(Self::at_recovery_point);
        }
    }

    /// Skips at least one token. Expressions among them are parsed, so that editor features work there.
    fn skip_until(&mut self, is_done: impl Fn(&Self) -> bool) {
        self.node(|parser| {
            loop {
                let start = parser.next;
                if parser.at_expression(Context::under(parser.token())) {
                    parser.expression(Context::under(parser.token()));
                }
                if parser.next == start {
                    parser.bump();
                }
                if parser.at(End) || is_done(parser) {
                    return Skipped;
                }
            }
        });
        self.last_error = Some(self.next);
    }

    fn at_recovery_point(&self) -> bool {
        let token = self.token();
        matches!(token.kind, End | ImportKeyword)
            || self.awaited[token.kind as usize] > 0
            || self.at_line_of_definition()
            || token.starts_line && token.kind == NameToken && token.column <= self.definition_column()
    }

    fn definition_column(&self) -> u32 {
        self.definition_columns.last().copied().unwrap_or(1)
    }
}
