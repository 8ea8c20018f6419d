//! The parser's messages and their fixes.

use telomare_base::{Code, Edit, Fix, TextRange};

use super::Parser;
use crate::SyntaxKind::{self, *};
use crate::characters::{BYTE_ORDER_MARK, is_space};
use crate::lexer::Token;
use crate::{NESTING_LIMIT, Problem, text_range};

/// Tokens that are missing or out of place.
impl Parser<'_> {
    pub(super) fn report_expected(&mut self, what: &str) {
        let token = self.token();
        // What is missing at the end of a line is not the fault of the line below.
        if self.next > 0 && (token.kind == End || token.starts_line && self.at_recovery_point()) {
            self.report_expected_after(what);
        } else {
            self.report_stray(what);
        }
    }

    fn report_expected_after(&mut self, what: &str) {
        let previous = self.previous();
        self.report(Problem::error(
            previous.range,
            format!("Expected {what} after {}.", self.describe(previous)),
        ));
    }

    pub(super) fn report_stray(&mut self, expected: &str) {
        let token = self.token();
        self.report(Problem::error(
            token.range,
            format!("Expected {expected}, but found {}.", self.describe(token)),
        ));
    }

    pub(super) fn report_missing(&mut self, kind: SyntaxKind, opener: Token) {
        let missing = format!("`{}`", kind.spelling().unwrap_or_default());
        if matches!(kind, Equals | Arrow) && self.token().starts_line {
            self.report_expected_after(&missing);
        } else if matches!(kind, Equals | Arrow) || !self.at_recovery_point() {
            self.report_expected(&missing);
        } else {
            self.report(Problem::error(
                opener.range,
                format!("This {} has no {missing}.", self.describe(opener)),
            ));
        }
    }

    pub(super) fn report_unopened(&mut self) {
        let (range, closer) = (self.token().range, self.describe(self.token()));
        let fix = Fix::replace(format!("Remove the {closer}"), range, "");
        self.report(Problem::error(range, format!("This {closer} closes nothing.")).with_fix(fix));
    }

    pub(super) fn report_parts(&mut self, opener: Token, message: &str) {
        if matches!(self.kind(), CloseParen | CloseBrace) {
            self.report(Problem::error(opener.range, message));
        }
    }

    pub(super) fn report_trailing_comma(&mut self) {
        let comma = self.previous().range;
        let fix = Fix::replace("Remove the comma", comma, "");
        self.report(Problem::error(comma, "Nothing follows this comma.").with_fix(fix));
    }

    pub(super) fn report_missing_comma(&mut self) {
        let fix = Fix::replace("Add a comma", TextRange::empty(self.previous().range.end()), ",");
        self.report(Problem::error(self.token().range, "Expected `,` before this item.").with_fix(fix));
    }

    pub(super) fn report_unqualified_alias(&mut self) {
        let fix =
            Fix::replace("Add `qualified`", TextRange::empty(self.previous().range.start()), "qualified ");
        self.report(Problem::error(self.token().range, "`as` needs `import qualified`.").with_fix(fix));
    }

    /// Reports `f x y = …`, if that is what follows the name.
    pub(super) fn report_parameters_in_head(&mut self) {
        let rest = &self.tokens[self.next..];
        let count = rest.iter().take_while(|token| token.kind == NameToken && !token.starts_line).count();
        if count == 0 || rest[count].kind != Equals {
            return;
        }
        let parameters = rest[0].range.cover(rest[count - 1].range);
        let edits = vec![
            Edit::insert(parameters.start(), "= \\"),
            Edit { range: rest[count].range, text: "->".into() },
        ];
        let name = self.text_of(self.previous());
        let message =
            format!("Parameters go after the `=`, in a lambda: `{name} = \\{} -> …`.", self.text_of(rest[0]));
        self.report(
            Problem::error(parameters, message).with_fix(Fix { title: "Write a lambda".into(), edits }),
        );
    }

    /// Reports the lambda, `let`, `if` or `case` that was just read.
    pub(super) fn report_bare_argument(&mut self, first: Token) {
        let message =
            format!("As an argument, this {} needs parentheses around it.", self.describe_form(first));
        self.report(Problem::error(first.range, message).with_fix(self.parenthesise(first)));
    }

    pub(super) fn report_too_deep(&mut self) {
        let message = format!(
            "This is nested past the analyzer's limit of {NESTING_LIMIT} levels, where a bracket counts as two and \
             an argument as one. Split it into several definitions."
        );
        self.problems.push(Problem { code: Code::Limit, ..Problem::error(self.token().range, message) });
    }
}

/// Tokens in the wrong column.
impl Parser<'_> {
    pub(super) fn report_indented_too_little(&mut self, function: Token, first_argument: Option<Token>) {
        let message = format!(
            "This is indented too little to be an argument of {}: it must start right of column {}.",
            self.describe_function(function),
            function.column
        );
        let column = first_argument.map_or(0, |argument| argument.column);
        self.report_column(message, if column > function.column { column } else { function.column + 2 });
    }

    pub(super) fn report_indented_too_far(&mut self, function: Token, opener: u32) {
        let token = self.token();
        if token.kind == End {
            let last_line = self.text.rfind('\n').map_or(0, |newline| newline + 1);
            let message = "The compiler refuses a file that ends like this, without a final line break.";
            let fix = Fix::replace("End the file with a line break", token.range, self.line_break);
            return self
                .report(Problem::error(text_range(last_line, self.text.len()), message).with_fix(fix));
        }
        if !token.starts_line {
            let message = "The compiler takes the unusual white space here for a line break.";
            return self.report_gap(message, "Use a plain space", " ");
        }
        let message = format!(
            "This {} is indented too far: after {}, a line that is no argument must start in column {} or left of it.",
            if token.kind == StringToken { "string".into() } else { self.describe(token) },
            self.describe_function(function),
            function.column
        );
        // Only an `=` would look like a new definition in its opener's own column.
        let column = opener + u32::from(token.kind == Equals);
        self.report_column(message, column.min(function.column));
    }

    pub(super) fn report_misaligned(&mut self, first: Token) {
        let message = format!(
            "The definitions of a `let` must line up: the first starts in column {}, and this one in column {}.",
            first.column,
            self.token().column
        );
        self.report_column(message, first.column);
    }

    pub(super) fn report_definition_as_argument(&mut self, function: Token) {
        let message = format!(
            "This definition is indented so far that it is read as an argument of {}.",
            self.describe_function(function)
        );
        self.report_column(message, self.definition_column().min(function.column));
    }

    pub(super) fn report_pattern_as_argument(&mut self, function: Token, alternatives: u32) {
        let message = format!(
            "This alternative is read as part of the one before. Start it on its own line, in column {} or left of it.",
            function.column
        );
        self.report_column(message, alternatives.min(function.column));
    }

    fn report_column(&mut self, message: String, column: u32) {
        if self.last_error != Some(self.next) {
            let fix = self.move_to_column(self.token(), column);
            self.report(Problem::error(self.token().range, message).with_fix(fix));
        }
    }

    fn move_to_column(&self, token: Token, column: u32) -> Fix {
        let start = usize::from(token.range.start());
        let before = self.text[..start].trim_end_matches(|c| c != '\n' && is_space(c));
        let range = text_range(before.len(), start);
        let indent = " ".repeat(column as usize - 1);
        if before.ends_with(['\n', BYTE_ORDER_MARK]) {
            Fix::replace(format!("Indent to column {column}"), range, indent)
        } else {
            Fix::replace("Move to a new line", range, format!("{}{indent}", self.line_break))
        }
    }
}

/// Gaps that the compiler refuses for no reason of grammar.
impl Parser<'_> {
    pub(super) fn report_broken_empty_list(&mut self) {
        self.report_gap("The compiler refuses a line break inside an empty list.", "Write `[]`", "");
    }

    pub(super) fn report_parameter_gap(&mut self, after: &str, allowed: &str) {
        let refused = if allowed.is_empty() { "any space" } else { "a line break" };
        let message = format!("Between a lambda's parameters, the compiler refuses {refused} after {after}.");
        self.report_gap(&message, "Join the parameters", allowed);
    }

    pub(super) fn report_glued_arrow(&mut self) {
        let arrow = self.previous().range;
        let fix = Fix::replace("Add a space", TextRange::empty(arrow.end()), " ");
        self.report(
            Problem::error(arrow, "The `->` of a `case` alternative needs a space after it.").with_fix(fix),
        );
    }

    pub(super) fn report_open_refinement(&mut self, first: Token) {
        let message = format!(
            "On the line after its `:`, this {} needs parentheses around it.",
            self.describe_form(first)
        );
        self.report(Problem::error(first.range, message).with_fix(self.parenthesise(first)));
    }

    fn report_gap(&mut self, message: &str, title: &str, replacement: &str) {
        let gap = TextRange::new(self.previous().range.end(), self.token().range.start());
        // A fix must not delete a comment.
        let fix = self.text[gap].chars().all(is_space).then(|| Fix::replace(title, gap, replacement));
        self.report(Problem { fix, ..Problem::error(self.token().range, message) });
    }
}

/// What the compiler accepts, but reads otherwise than it looks.
impl Parser<'_> {
    pub(super) fn warn_of_split_definition(&mut self, function: Token, sign: Token) {
        let message = format!(
            "This is not an argument of {}: the {} below makes it the start of a new definition.",
            self.describe_function(function),
            self.describe(sign)
        );
        let fix = self.move_to_column(self.token(), self.definition_column());
        self.problems.push(Problem::warning(self.token().range, message).with_fix(fix));
    }

    pub(super) fn warn_of_captured_alternative(&mut self, inner_case: Token) {
        let message = "This lines up with the outer `case`, but is an alternative of the inner one, which takes \
                       all that follow it.";
        let fix =
            Fix { title: "Put the inner `case` in parentheses".into(), ..self.parenthesise(inner_case) };
        self.problems.push(Problem::warning(self.token().range, message).with_fix(fix));
    }

    pub(super) fn warn_of_underscore_prefix(&mut self) {
        let (underscore, name) = (self.previous().range, self.text_of(self.token()));
        let message = format!("`_{name}` is two parameters, `_` and `{name}`: a name cannot begin with `_`.");
        let fix = Fix::replace("Remove the `_`", underscore, "");
        self.problems.push(Problem::warning(underscore.cover(self.token().range), message).with_fix(fix));
    }
}

impl Parser<'_> {
    fn report(&mut self, error: Problem) {
        if self.last_error.replace(self.next) != Some(self.next) {
            self.problems.push(error);
        }
    }

    /// Puts everything from `first` to the last token read in parentheses.
    fn parenthesise(&self, first: Token) -> Fix {
        let edits =
            vec![Edit::insert(first.range.start(), "("), Edit::insert(self.previous().range.end(), ")")];
        Fix { title: "Add parentheses".into(), edits }
    }

    fn describe(&self, token: Token) -> String {
        match token.kind {
            End => "the end of the file".into(),
            StringToken => "a string".into(),
            _ => format!("`{}`", self.text_of(token)),
        }
    }

    fn describe_form(&self, first: Token) -> String {
        if first.kind == Backslash { "lambda".into() } else { self.describe(first) }
    }

    fn describe_function(&self, first: Token) -> String {
        match first.kind {
            NameToken | NumberToken | ChurchToken => self.describe(first),
            _ => "the expression above".into(),
        }
    }
}
