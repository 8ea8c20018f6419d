//! The expressions whose shape does not depend on columns.

use super::{Context, Parser};
use crate::SyntaxKind::{self, *};
use crate::characters::is_name_character;
use crate::lexer::Token;

impl Parser<'_> {
    pub(super) fn expression(&mut self, context: Context) {
        match self.kind() {
            LetKeyword => self.node(|parser| parser.let_block(context)),
            IfKeyword => self.node(|parser| parser.conditional(context)),
            Backslash => self.node(|parser| parser.lambda(context)),
            CaseKeyword => self.node(|parser| parser.case(context)),
            _ if self.at_atom(context) => self.application(context),
            _ => self.report_expected("an expression"),
        }
    }

    pub(super) fn at_expression(&self, context: Context) -> bool {
        self.kind().starts_open_form() || self.at_atom(context)
    }

    /// An unfinished expression leaves the definition or alternative on the next line alone.
    fn at_atom(&self, context: Context) -> bool {
        let at_definition = !context.in_refinement && self.at_line_of_definition();
        let at_alternative =
            context.alternative.is_some() && self.token().starts_line && self.alternative_arrow().is_some();
        self.kind().starts_atom() && !at_definition && !at_alternative
    }

    fn conditional(&mut self, context: Context) -> SyntaxKind {
        let keyword = self.bump();
        self.awaiting(&[ElseKeyword], |parser| {
            parser.awaiting(&[ThenKeyword], |parser| parser.expression(Context::under(keyword)));
            if parser.expect(ThenKeyword, keyword) {
                parser.expression(Context::under(keyword));
            }
        });
        if self.expect(ElseKeyword, keyword) {
            self.expression(context);
        }
        If
    }

    fn lambda(&mut self, context: Context) -> SyntaxKind {
        let backslash = self.bump();
        self.awaiting(&[Arrow], Self::parameters);
        if self.expect(Arrow, backslash) {
            self.expression(context);
        }
        Lambda
    }

    fn case(&mut self, context: Context) -> SyntaxKind {
        let keyword = self.bump();
        self.awaiting(&[OfKeyword], |parser| parser.expression(Context::under(keyword)));
        if !self.expect(OfKeyword, keyword) {
            return Case;
        }
        if !self.at_pattern() {
            self.report_expected("a pattern");
            return Case;
        }
        let first = self.token();
        let mut outer = context.alternative.filter(|&outer| outer < first.column);
        loop {
            self.node(|parser| parser.alternative(context, first));
            if !self.at_next_alternative(first) {
                return Case;
            }
            let token = self.token();
            if outer.take_if(|outer| token.starts_line && token.column <= *outer).is_some() {
                self.warn_of_captured_alternative(keyword);
            }
        }
    }

    fn at_next_alternative(&self, first: Token) -> bool {
        let token = self.token();
        let is_half_typed =
            token.starts_line && token.column == first.column && token.column > self.definition_column();
        self.at_pattern()
            && (token.kind != NameToken
                || self.alternative_arrow().is_some()
                || is_half_typed && self.definition_sign().is_none())
    }

    fn alternative(&mut self, context: Context, first: Token) -> SyntaxKind {
        let start = self.token();
        self.awaiting(&[Arrow], Self::pattern);
        if !self.at(Arrow) && self.token().starts_line && self.token().column <= start.column {
            self.report_missing(Arrow, start);
        } else if self.expect(Arrow, start) {
            if self.text[self.previous().range.end().into()..].starts_with(is_name_character) {
                self.report_glued_arrow();
            }
            let column = first.column.min(start.column);
            self.expression(Context { alternative: Some(column), in_list: false, ..context });
        }
        Alternative
    }

    pub(super) fn atom(&mut self, context: Context) {
        match self.kind() {
            NameToken => self.leaf(Variable),
            NumberToken => self.leaf(Number),
            ChurchToken => self.leaf(Church),
            StringToken => self.leaf(Str),
            HashSign => self.node(|parser| parser.hash(context)),
            OpenParen => self.node(Self::parenthesised),
            OpenBracket => self.node(Self::list),
            _ => self.node(Self::recursion),
        }
    }

    fn hash(&mut self, context: Context) -> SyntaxKind {
        self.bump();
        if self.at_atom(context) {
            self.atom(context);
        } else {
            self.report_expected("a name, a literal or something in brackets");
        }
        Hash
    }

    fn parenthesised(&mut self) -> SyntaxKind {
        let paren = self.bump();
        let parts = self.separated(Context::under(paren), CloseParen);
        if parts > 2 {
            self.report_parts(paren, "A pair has two parts. Nest pairs, as in `(a, (b, c))`, or use a list.");
        }
        self.expect(CloseParen, paren);
        if parts == 1 { Paren } else { Pair }
    }

    fn list(&mut self) -> SyntaxKind {
        let bracket = self.bump();
        if !self.at(CloseBracket) {
            self.separated(Context { in_list: true, ..Context::under(bracket) }, CloseBracket);
        } else if self.token().broken {
            self.report_broken_empty_list();
        }
        self.expect(CloseBracket, bracket);
        List
    }

    fn recursion(&mut self) -> SyntaxKind {
        let brace = self.bump();
        if self.separated(Context::under(brace), CloseBrace) != 3 {
            self.report_parts(brace, "A recursion has three parts: `{test, step, last}`.");
        }
        self.expect(CloseBrace, brace);
        Recursion
    }

    /// Parses expressions with commas between them, up to `closer`, and counts them.
    fn separated(&mut self, context: Context, closer: SyntaxKind) -> usize {
        let mut parts = 0;
        self.awaiting(&[Comma, closer], |parser| {
            loop {
                if parts > 0 && parser.at(closer) {
                    parser.report_trailing_comma();
                    break;
                }
                parser.expression(context);
                parts += 1;
                if parser.at_recovery_point() {
                    if !parser.eat(Comma) {
                        break;
                    }
                } else if context.in_list && parser.token().starts_line && parser.at_expression(context) {
                    parser.report_missing_comma();
                } else {
                    parser.report_expected(&format!("`,` or `{}`", closer.spelling().unwrap_or_default()));
                    parser.skip();
                    if !parser.eat(Comma) {
                        break;
                    }
                }
            }
        });
        parts
    }
}
