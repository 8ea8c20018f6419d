//! Reads the words after a directive's name.

use telomare_base::{Code, cut};

use super::{DirectiveKind, Order};

/// `-- @budget cells 25000 steps 2000000`: limits on the constant part of a definition's bounds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Budget(pub Vec<(Resource, u64)>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resource {
    Cells,
    Steps,
}

/// `-- @caps safe` or `-- @caps compiler`: the caps that the program is built with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CapsChoice {
    Safe,
    Compiler,
}

impl CapsChoice {
    /// As the comment spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Safe => "safe",
            Self::Compiler => "compiler",
        }
    }
}

/// What follows a second `--` is the author's reason. An error is a message for the user.
pub(super) fn read(kind: DirectiveKind, words: &[&str]) -> Result<Order, String> {
    let words = &words[..words.iter().position(|word| word.starts_with("--")).unwrap_or(words.len())];
    let order = match kind {
        DirectiveKind::Budget => budget(words).map(Order::Budget),
        DirectiveKind::Allow => codes(words).map(Order::Allow),
        DirectiveKind::Caps => caps(words).map(Order::Caps),
    };
    order.map_err(|problem| format!("{problem} {}", kind.form()))
}

fn budget(words: &[&str]) -> Result<Budget, String> {
    let limit = |pair: &[&str]| {
        let unit = pair[0];
        let resource = [Resource::Cells, Resource::Steps].into_iter().find(|it| it.name() == unit);
        let resource = resource.ok_or_else(|| format!("{} is no unit of a budget.", quoted(unit)))?;
        let figure = pair.get(1).and_then(|figure| figure.replace([',', '_'], "").parse().ok());
        Ok((resource, figure.ok_or_else(|| format!("`{unit}` needs a whole number after it."))?))
    };
    match words {
        [] => Err("This budget is empty.".to_owned()),
        words => words.chunks(2).map(limit).collect::<Result<_, _>>().map(Budget),
    }
}

/// The words after the last code are a reason too.
fn codes(words: &[&str]) -> Result<Vec<Code>, String> {
    let text = words.join(" ");
    let mut names = text.split([' ', ',', ':']).filter(|name| !name.is_empty()).peekable();
    let first = *names.peek().ok_or("This allows nothing.")?;
    let codes: Vec<Code> = names.map_while(Code::named).collect();
    if !codes.is_empty() {
        return Ok(codes);
    }
    let slips = |code: &&Code| strsim::osa_distance(code.name(), &cut(first, 40).to_lowercase());
    let nearest = Code::ALL.iter().min_by_key(slips).filter(|code| slips(code) <= 3);
    let guess = nearest.map(|code| format!(" Did you mean `{}`?", code.name())).unwrap_or_default();
    Err(format!("No diagnostic has the code {}.{guess}", quoted(first)))
}

fn caps(words: &[&str]) -> Result<CapsChoice, String> {
    match words {
        ["safe"] => Ok(CapsChoice::Safe),
        ["compiler"] => Ok(CapsChoice::Compiler),
        [] => Err("This chooses no caps.".to_owned()),
        _ => Err(format!("{} is no choice of caps.", quoted(&words.join(" ")))),
    }
}

fn quoted(word: &str) -> String {
    format!("`{}`", cut(&word.replace('`', "'"), 40))
}

impl Budget {
    /// The comment that reads as this budget.
    pub fn to_comment(&self) -> String {
        let limits = self.0.iter().map(|(resource, limit)| format!(" {} {limit}", resource.name()));
        format!("-- {}{}", DirectiveKind::Budget.name(), String::from_iter(limits))
    }
}

impl Resource {
    pub fn name(self) -> &'static str {
        match self {
            Self::Cells => "cells",
            Self::Steps => "steps",
        }
    }
}
