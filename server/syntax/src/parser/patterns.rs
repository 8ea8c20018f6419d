//! Patterns, and a lambda's row of them.

use super::{Context, Parser};
use crate::SyntaxKind::{self, *};

impl Parser<'_> {
    pub(super) fn parameters(&mut self) {
        if !self.at_pattern() {
            return self.report_expected("a parameter");
        }
        self.pattern();
        let mut count = 1;
        while self.at_pattern() && !self.is_too_deep(count + 1) {
            self.check_parameter_gap();
            self.pattern();
            count += 1;
        }
    }

    /// What the compiler allows between two parameters depends on how the first one ends.
    fn check_parameter_gap(&mut self) {
        let (previous, token) = (self.previous(), self.token());
        let is_glued = previous.range.end() == token.range.start();
        match previous.kind {
            StringToken if !is_glued => self.report_parameter_gap("a string", ""),
            Underscore | NumberToken | CloseParen if token.broken => {
                self.report_parameter_gap("a parameter that is not a plain name", " ");
            }
            Underscore if is_glued && token.kind == NameToken => self.warn_of_underscore_prefix(),
            _ => {}
        }
    }

    pub(super) fn at_pattern(&self) -> bool {
        self.kind().starts_pattern() && !self.at_line_of_definition()
    }

    pub(super) fn pattern(&mut self) {
        match self.kind() {
            NameToken if self.at_pattern() || self.at_annotated_name() => self.leaf(Name),
            Underscore => self.leaf(Wildcard),
            NumberToken => self.leaf(Number),
            StringToken => self.leaf(Str),
            OpenParen => self.node(Self::compound_pattern),
            _ => self.report_expected("a pattern"),
        }
    }

    /// It looks like the head of a definition with a refinement.
    fn at_annotated_name(&self) -> bool {
        self.previous().kind == OpenParen && self.definition_sign().is_some_and(|sign| sign.kind == Colon)
    }

    fn compound_pattern(&mut self) -> SyntaxKind {
        let paren = self.bump();
        let mut kind = PairPattern;
        self.awaiting(&[CloseParen], |parser| {
            parser.pattern();
            if parser.eat(Colon) {
                kind = AnnotatedPattern;
                parser.expression(Context::under(paren));
            } else if parser.eat(Comma) {
                parser.pattern();
            } else {
                parser.report_expected("the `,` of a pair or the `:` of an annotation");
            }
        });
        self.expect(CloseParen, paren);
        kind
    }
}
