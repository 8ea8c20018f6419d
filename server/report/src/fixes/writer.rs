//! Writes validators that enforce limits, with the helpers that they share.

use telomare_lower::Linked;
use telomare_shape::{Dimension, InputPart, Limits, PathStep};
use telomare_syntax::ast::{self, AstNode};
use telomare_term::Step;

use crate::sizing::inputs::{Inputs, Path, as_argument, expression};
use crate::unbounded::by_outermost;
use crate::wording::fresh_name;

// They count with Church numerals, since sizing reads no recursion in a validator.
const UP_TO: Helper = Helper {
    name: "upTo",
    comment: "Whether a number is at most `limit`.",
    body: r"\limit n -> NOT (limit left n)",
};
const LIST_OF: Helper = Helper {
    name: "listOf",
    comment: "Whether a list has at most `limit` elements, and each passes `ok`.",
    body: r"\limit ok list -> limit (\next rest -> AND (ok (left rest)) (next (right rest))) NOT list",
};
/// What a program without the Prelude may lack.
const NOT: Helper = Helper { name: "not", comment: "", body: r"\value -> if value then 0 else 1" };
const AND: Helper = Helper { name: "and", comment: "", body: r"\a b -> if a then b else 0" };

#[derive(Clone, Copy)]
struct Helper {
    name: &'static str,
    comment: &'static str,
    body: &'static str,
}

pub struct Writer<'a> {
    linked: &'a Linked,
    inputs: &'a Inputs<'a>,
    limits: &'a Limits,
    /// The name under which each helper that is in use goes.
    helpers: Vec<(&'static str, String)>,
    taken: Vec<String>,
    /// The new definitions, each after those that it uses.
    pub definitions: String,
}

impl<'a> Writer<'a> {
    pub fn new(linked: &'a Linked, inputs: &'a Inputs<'a>, limits: &'a Limits) -> Self {
        Self { linked, inputs, limits, helpers: Vec::new(), taken: Vec::new(), definitions: String::new() }
    }

    /// Defines a validator of these parts, for the variable at `path`, and gives its name.
    pub fn validator(&mut self, variable: &str, path: &[Step], parts: &[&InputPart]) -> String {
        let mut clauses = Vec::new();
        for (part, inside) in by_outermost(parts.iter().copied()) {
            let value = self.source(variable, path, &part);
            let subject = self.inputs.phrase(&part).replace('`', "");
            for own in inside.iter().filter(|it| it.path.len() == part.len()) {
                let complaint = match own.dimension {
                    Dimension::Length if inside.len() == 1 => "is too long",
                    Dimension::Length if own.is_in_line() => "is too long, or is not ASCII",
                    _ => "is too large",
                };
                let test = self.test(own, &value, &self.stem(&part));
                clauses.push((test, format!("\"{subject} {complaint}\"")));
            }
        }
        let body = match &clauses[..] {
            [(test, message)] if self.is_visible("assert") => format!(" assert ({test}) {message}"),
            _ => {
                let not = self.helper(NOT);
                let lines = clauses.iter().map(|(test, message)| {
                    let excess = test.strip_prefix(&format!("{not} (")).and_then(|it| it.strip_suffix(')'));
                    let excess = excess.map_or_else(|| format!("{not} ({test})"), str::to_owned);
                    format!("if {excess}\n  then (1, {message})\n  else ")
                });
                format!("\n  {}0", lines.collect::<String>())
            }
        };
        self.define(&camel_case("valid", variable), "", &format!("\\{variable} ->{body}"))
    }

    /// An expression for a part, with the user's accessors where the entry file can see them.
    fn source(&self, variable: &str, top: &[Step], part: &Path) -> String {
        let accessors = (top.len()..=part.len()).filter_map(|depth| self.inputs.accessor(&part[..depth]));
        match accessors.map(|(name, _)| name).all(|name| self.is_visible(name) && name != variable) {
            true => self.inputs.source(part, &|path| (path == top).then_some(variable)),
            false => expression(variable, &part[top.len()..]),
        }
    }

    /// A word for a list, from which the test of its elements takes its name.
    fn stem(&self, list: &[Step]) -> String {
        let accessor = self.inputs.accessor(list).map(|(name, _)| name.strip_suffix("Of").unwrap_or(name));
        self.inputs.name(list).or(accessor).unwrap_or("state").to_owned()
    }

    /// Source that is nonzero when `value`, which is the part, is within its limits.
    fn test(&mut self, part: &InputPart, value: &str, stem: &str) -> String {
        match self.predicate(part, stem) {
            Some(predicate) => format!("{predicate} {}", as_argument(value)),
            None => format!("{} (${} right {})", self.helper(NOT), self.limits[part], as_argument(value)),
        }
    }

    /// None for a list whose elements are free.
    fn predicate(&mut self, part: &InputPart, stem: &str) -> Option<String> {
        let most = self.limits[part];
        if part.dimension == Dimension::Value {
            return Some(format!("{} ${most}", self.helper(UP_TO)));
        }
        let element = [&part.path[..], &[PathStep::Each]].concat();
        let field = |inner: &'a InputPart| {
            let steps: Option<Path> =
                inner.path.strip_prefix(&element[..])?.iter().map(|it| it.as_step()).collect();
            Some((steps?, inner))
        };
        let fields: Vec<_> = self.limits.keys().filter_map(field).collect();
        let whole = match &fields[..] {
            [] => return None,
            [(steps, inner)] if steps.is_empty() => self.predicate(inner, stem),
            _ => None,
        };
        let is_item = whole.unwrap_or_else(|| self.item_test(&fields, stem));
        Some(format!("{} ${most} {}", self.helper(LIST_OF), as_argument(&is_item)))
    }

    /// Defines the test of a list's element that has these fields, and gives its name.
    fn item_test(&mut self, fields: &[(Path, &InputPart)], stem: &str) -> String {
        let mut tests: Vec<_> =
            fields.iter().map(|(steps, part)| self.test(part, &expression("item", steps), stem)).collect();
        let last = tests.pop().expect("an element that is tested has a field");
        let mut body = format!(" {last}");
        if !tests.is_empty() {
            let and = self.helper(AND);
            // Each operand lines up under the one before.
            let indent = |depth: usize| " ".repeat(2 + (and.len() + 2) * (depth + 1) - 1);
            let nested = tests
                .iter()
                .enumerate()
                .rfold(last, |rest, (depth, test)| format!("{and} ({test})\n{}({rest})", indent(depth)));
            body = format!("\n  {nested}");
        }
        self.define(&format!("{}Item", camel_case("is", stem)), "", &format!("\\item ->{body}"))
    }

    /// The name of a helper, which is defined unless the program has it already.
    fn helper(&mut self, helper: Helper) -> String {
        if let Some((_, name)) = self.helpers.iter().find(|(stem, _)| *stem == helper.name) {
            return name.clone();
        }
        let mut body = helper.body.to_owned();
        for (placeholder, inner) in [("NOT", NOT), ("AND", AND)] {
            if body.contains(placeholder) {
                body = body.replace(placeholder, &self.helper(inner));
            }
        }
        let is_logic = helper.comment.is_empty();
        let name = match self.is_visible(helper.name) && (is_logic || self.is_defined_as(helper.name, &body))
        {
            true => helper.name.to_owned(),
            false => self.define(helper.name, helper.comment, &body),
        };
        self.helpers.push((helper.name, name.clone()));
        name
    }

    fn define(&mut self, stem: &str, comment: &str, body: &str) -> String {
        let stems = std::iter::once(stem.to_owned()).chain((2..).map(|number| format!("{stem}{number}")));
        let mut names = stems.map(|stem| fresh_name(&self.linked.modules, &stem));
        let name = names.find(|name| !self.taken.contains(name)).expect("there are more numbers than names");
        self.taken.push(name.clone());
        if !comment.is_empty() {
            self.definitions += &format!("-- {comment}\n");
        }
        self.definitions += &format!("{name} = {body}\n\n");
        name
    }

    fn binding(&self, name: &str) -> Option<usize> {
        self.linked.first(self.linked.names.get(name)?)
    }

    fn is_visible(&self, name: &str) -> bool {
        self.binding(name).is_some()
    }

    fn is_defined_as(&self, name: &str, body: &str) -> bool {
        let value = self.binding(name).and_then(|binding| {
            let span = self.linked.span(binding);
            let module = &self.linked.modules[span.module];
            let definition = module
                .parse()
                .syntax()
                .covering_element(span.range)
                .ancestors()
                .find_map(ast::Definition::cast)?;
            Some(&module.text()[definition.value()?.range()])
        });
        value.is_some_and(|value| value.split_whitespace().eq(body.split_whitespace()))
    }
}

pub fn camel_case(prefix: &str, name: &str) -> String {
    let mut letters = name.chars();
    let capital: String = letters.next().into_iter().flat_map(char::to_uppercase).collect();
    format!("{prefix}{capital}{}", letters.as_str())
}
