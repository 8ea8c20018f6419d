//! Application, where columns decide what is an argument.
//!
//! The compiler takes atoms while they stand right of the first one. If a line break and then some other
//! token follow, still right of the first atom, it retreats: it keeps the first atom alone and reads the rest
//! again. That succeeds only when one atom is given back, and opens a definition or an alternative.

use super::{Context, Parser};
use crate::SyntaxKind::*;
use crate::lexer::Token;

impl Parser<'_> {
    pub(super) fn application(&mut self, context: Context) {
        let function = self.token();
        let mark = self.open();
        let mut first_argument = None;
        let mut arguments = 0;
        // The first atom is not known to lie inside an application until it has been read.
        self.depth += 1;
        self.atom(context);
        while self.at_argument(function, first_argument, context) && !self.is_too_deep(arguments + 2) {
            let argument = self.token();
            first_argument.get_or_insert(argument);
            arguments += 1;
            if argument.kind.starts_open_form() {
                self.expression(context);
                self.report_bare_argument(argument);
                break;
            }
            self.atom(context);
        }
        self.depth -= 1;
        if arguments > 0 {
            self.close(mark, Application);
            if self.token().broken && self.token().column > function.column {
                self.report_indented_too_far(function, context.opener);
            }
        }
    }

    /// Whether an argument comes next. It reports what the compiler would read otherwise than was meant.
    fn at_argument(&mut self, function: Token, first_argument: Option<Token>, context: Context) -> bool {
        let token = self.token();
        let is_right = token.column > function.column;
        if !token.kind.starts_atom() {
            return is_right && token.kind.starts_open_form();
        }
        let retreats_at =
            |sign: Token| first_argument.is_none() && sign.broken && sign.column > function.column;

        if let Some(sign) = self.definition_sign().filter(|_| !context.in_refinement) {
            if is_right && retreats_at(sign) {
                self.warn_of_split_definition(function, sign);
            } else if is_right && token.starts_line {
                self.report_definition_as_argument(function);
            } else {
                return is_right;
            }
            return false;
        }
        if let (Some(arrow), Some(column)) = (self.alternative_arrow(), context.alternative) {
            let is_read_as_pattern = !is_right
                || if self.at_evident_pattern() {
                    !token.broken || first_argument.is_none()
                } else {
                    retreats_at(arrow)
                };
            if !is_read_as_pattern {
                self.report_pattern_as_argument(function, column);
            }
            return false;
        }
        if is_right {
            return true;
        }
        let is_list_item = context.in_list && token.starts_line && token.column == function.column;
        let floor = self.definition_column().max(context.alternative.unwrap_or(0));
        // At the margin it may be a half-typed definition or alternative, or the body of a `let` without `in`.
        let may_be_new =
            self.at_possible_head() || context.alternative.is_some() || self.lookahead.lacks_an_in;
        let continues = (token.column > floor || !may_be_new) && !is_list_item;
        if continues {
            self.report_indented_too_little(function, first_argument);
        }
        continues
    }
}
