//! Comments that speak to the analyzer, such as `-- @budget cells 25000`. The compiler ignores them.

use telomare_base::{TextRange, TextSize};

use crate::ast::Binding;
use crate::{Parse, SyntaxKind, SyntaxToken};

/// A line comment whose first word starts with `@`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Directive(SyntaxToken);

impl Directive {
    pub fn cast(token: SyntaxToken) -> Option<Self> {
        let is_comment = token.kind() == SyntaxKind::LineComment;
        Some(Self(token)).filter(|directive| is_comment && directive.name().starts_with('@'))
    }

    /// The first word, with its `@`.
    pub fn name(&self) -> &str {
        self.words().next().unwrap_or_default()
    }

    /// The words after the name.
    pub fn arguments(&self) -> Vec<&str> {
        self.words().skip(1).collect()
    }

    /// The whole comment, without the white space that ends it.
    pub fn range(&self) -> TextRange {
        TextRange::at(self.0.text_range().start(), TextSize::of(self.0.text().trim_end()))
    }

    fn words(&self) -> impl Iterator<Item = &str> {
        self.0.text().trim_start_matches('-').split_whitespace()
    }
}

impl Parse {
    /// Every directive of the module, in source order.
    pub fn directives(&self) -> impl Iterator<Item = Directive> + use<> {
        self.syntax().descendants_with_tokens().filter_map(|element| Directive::cast(element.into_token()?))
    }
}

impl Binding {
    /// The directives among the comments that stand directly above the definition.
    pub fn directives(&self) -> impl Iterator<Item = Directive> + use<> {
        self.comments().into_iter().filter_map(Directive::cast)
    }
}

/// `-- @budget cells 25000 steps 2000000`: limits on the constant part of a definition's bounds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Budget(pub Vec<(Resource, u64)>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resource {
    Cells,
    Steps,
}

impl Budget {
    pub const NAME: &str = "@budget";

    /// Reads a directive's arguments. An error is a message for the user.
    pub fn read(directive: &Directive) -> Result<Self, String> {
        const FORM: &str = "Write it as `-- @budget cells 25000 steps 2000000`; either unit may be left out.";
        let limit = |pair: &[&str]| {
            let unit = pair[0];
            let resource = [Resource::Cells, Resource::Steps].into_iter().find(|it| it.name() == unit);
            let resource = resource.ok_or_else(|| format!("`{unit}` is no unit of a budget. {FORM}"))?;
            let figure = pair.get(1).and_then(|figure| figure.replace([',', '_'], "").parse().ok());
            Ok((resource, figure.ok_or_else(|| format!("`{unit}` needs a whole number after it. {FORM}"))?))
        };
        match &directive.arguments()[..] {
            [] => Err(format!("This budget is empty. {FORM}")),
            words => words.chunks(2).map(limit).collect::<Result<_, _>>().map(Self),
        }
    }

    /// The comment that reads as this budget.
    pub fn to_comment(&self) -> String {
        let limits = self.0.iter().map(|(resource, limit)| format!(" {} {limit}", resource.name()));
        format!("-- {}{}", Self::NAME, String::from_iter(limits))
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
