//! Snippets. Their later lines must stand under the first, wherever in its line that starts.

use telomare_base::TextSize;
use telomare_lower::Module;

use super::Line;
use crate::navigation::Slot;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Snippet {
    pub label: &'static str,
    pub description: &'static str,
    /// In the protocol's snippet syntax. Editors add the present line's indentation to each later line.
    pub body: String,
}

/// The label, the description and the body.
type Template = (&'static str, &'static str, &'static str);

const EXPRESSIONS: [Template; 4] = [
    (
        "recursion",
        "{test, step, last}",
        "{ \\\\${1:n} -> ${2:$1}\n, \\\\again $1 -> ${3:again (left $1)}\n, \\\\$1 -> ${4:0}\n}",
    ),
    ("let", "Local definitions", "let ${1:name} = ${2:0}\nin ${3:$1}"),
    ("if", "A choice between a pair and 0", "if ${1:condition} then ${2:1} else ${3:0}"),
    ("case", "A choice by pattern", "case ${1:value} of\n  ${2:0} -> ${3:0}\n  _ -> ${4:0}"),
];

const DEFINITIONS: [Template; 4] = [
    (
        "main",
        "A program that answers one bounded line",
        r#"oneKey = \\line -> assert (and (not (\$127 left (left line))) (not (right line))) "one key"

main = \\input ->
  let line : oneKey = left input
  in if input then (${2:line}, 0) else ("${1:press a key}", 1)"#,
    ),
    (
        "validnumber",
        "A validator that bounds a number",
        r#"${1:aNumber} = \\n -> assert (not (\$${2:127} left n)) "${3:too large}""#,
    ),
    (
        "validline",
        "A validator that bounds a line and its characters",
        r#"${1:aLine} = \\line ->
  let fits = \\restFits rest -> and (not (\$127 left (left rest))) (restFits (right rest))
  in assert (\$${2:80} fits not line) "${3:too long}""#,
    ),
    ("budget", "Limits for the definition below", "-- @budget cells ${1:25000} steps ${2:2000000}"),
];

/// The snippets that fit a slot which starts at `start`.
pub fn snippets(module: &Module, start: TextSize, slot: Slot) -> Vec<Snippet> {
    let templates: &[Template] = match slot {
        Slot::Expression => &EXPRESSIONS,
        Slot::TopLevel => &DEFINITIONS,
        Slot::ModuleName | Slot::Other => &[],
    };
    let distance =
        module.position(start).column.saturating_sub(Line::at(module.text(), start).column(module));
    let line_break = format!("\n{}", " ".repeat(distance as usize));
    let lacks_prelude = module.parse().scopes().imports.iter().all(|import| &*import.module != "Prelude");
    let snippet = |&(label, description, body): &Template| {
        let import = if label == "main" && lacks_prelude { "import Prelude\n\n" } else { "" };
        Snippet { label, description, body: import.to_owned() + &body.replace('\n', &line_break) }
    };
    templates.iter().map(snippet).collect()
}
