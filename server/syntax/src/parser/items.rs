//! Imports, definitions, and the `let` blocks that hold them.

use super::{Context, Parser};
use crate::SyntaxKind::{self, *};
use crate::lexer::Token;

impl Parser<'_> {
    pub(super) fn items(&mut self) {
        while !self.at(End) {
            if self.at(ImportKeyword) {
                self.node(Self::import);
            } else if self.definition_sign().is_some() || self.at_possible_head() && self.token().starts_line
            {
                self.definition();
            } else {
                match self.kind() {
                    CloseParen | CloseBracket | CloseBrace => self.report_unopened(),
                    _ => self.report_stray("a definition or an import"),
                }
                self.skip_until(Self::at_recovery_point);
            }
        }
    }

    fn import(&mut self) -> SyntaxKind {
        self.bump();
        let is_qualified = self.eat(QualifiedKeyword);
        self.import_name("the name of a module");
        if !is_qualified && self.at(AsKeyword) {
            self.report_unqualified_alias();
        }
        if self.eat(AsKeyword) {
            self.import_name("a prefix for the module's names");
        } else if is_qualified {
            self.report_expected("`as` and a prefix for the module's names");
        }
        Import
    }

    fn import_name(&mut self, what: &str) {
        if self.at_line_of_definition() || !self.eat(NameToken) {
            self.report_expected(what);
        }
    }

    pub(super) fn at_possible_head(&self) -> bool {
        matches!(self.kind(), NameToken | OpenBracket)
    }

    fn definition(&mut self) {
        let head = self.token();
        self.definition_columns.push(head.column);
        self.node(|parser| {
            let kind = if head.kind == NameToken { parser.single_head() } else { parser.list_head() };
            if parser.expect(Equals, head) {
                parser.expression(Context::under(head));
            }
            kind
        });
        self.definition_columns.pop();
    }

    fn single_head(&mut self) -> SyntaxKind {
        let head = self.token();
        self.leaf(Name);
        if self.at(Colon) {
            self.node(|parser| parser.refinement(head));
        } else if !self.at(Equals) {
            self.report_parameters_in_head();
        }
        Definition
    }

    fn refinement(&mut self, head: Token) -> SyntaxKind {
        self.bump();
        let first = self.token();
        self.awaiting(&[Equals], |parser| {
            parser.expression(Context { in_refinement: true, ..Context::under(head) });
        });
        // After a line break the compiler reads a refinement by a narrower rule than other expressions.
        let next = self.token();
        if first.broken && first.kind.starts_open_form() {
            self.report_open_refinement(first);
        } else if first.broken && next.kind == Equals && next.broken && next.column > first.column {
            self.report_indented_too_far(first, head.column);
        }
        Refinement
    }

    fn list_head(&mut self) -> SyntaxKind {
        let bracket = self.bump();
        loop {
            if self.at(NameToken) && !self.at_line_of_definition() {
                self.leaf(Name);
            } else {
                self.report_expected("a name");
            }
            if !self.eat(Comma) {
                break;
            }
        }
        self.awaiting(&[Equals], |parser| _ = parser.expect(CloseBracket, bracket));
        ListDefinition
    }

    pub(super) fn let_block(&mut self, context: Context) -> SyntaxKind {
        let keyword = self.bump();
        // A `let` that was typed a moment ago must not take the definitions below it for its own.
        if !(self.lookahead.lacks_an_in && self.token().column <= self.definition_column()) {
            self.awaiting(&[InKeyword], Self::let_definitions);
        }
        if self.expect(InKeyword, keyword) {
            self.expression(context);
        }
        Let
    }

    fn let_definitions(&mut self) {
        let first = self.token();
        while !self.at(InKeyword) {
            let token = self.token();
            if token.column == first.column && self.at_possible_head() {
                self.definition();
            } else if self.at_line_of_definition() && token.column > self.definition_column() {
                self.report_misaligned(first);
                self.definition();
            } else if self.at_recovery_point() {
                break;
            } else {
                self.report_stray("another definition or `in`");
                self.skip_until(|parser| {
                    parser.at_recovery_point()
                        || parser.token().column == first.column && parser.token().starts_line
                });
            }
        }
    }
}
