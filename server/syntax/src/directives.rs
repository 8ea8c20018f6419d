//! Comments that speak to the analyzer, such as `-- @budget cells 25000`. The compiler ignores them.
//!
//! A comment that comes close to a directive counts as one that is misspelt, so that none is ever
//! ignored in silence.

mod arguments;
mod near_miss;

use telomare_base::{Code, TextRange, TextSize};

pub use self::arguments::{Budget, CapsChoice, Resource};
use crate::ast::Binding;
use crate::{Parse, SyntaxKind, SyntaxToken};

/// A comment that is a directive, or is meant to be one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Directive {
    token: SyntaxToken,
    pub kind: DirectiveKind,
    pub reading: Result<Order, Misreading>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DirectiveKind {
    Budget,
    Allow,
    Caps,
}

/// What a directive asks for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Order {
    Budget(Budget),
    /// `-- @allow cap-unproved`: findings that the author accepts.
    Allow(Vec<Code>),
    Caps(CapsChoice),
}

/// Why a directive cannot be followed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Misreading {
    pub message: String,
    /// The comment as it should be, where that is plain and loses no text.
    pub mended: Option<String>,
}

impl Directive {
    pub fn cast(token: SyntaxToken) -> Option<Self> {
        if !token.kind().is_comment() {
            return None;
        }
        let is_line = token.kind() == SyntaxKind::LineComment;
        let mut words = token.text().trim_start_matches('-').split_whitespace();
        let name = words.next().filter(|_| is_line);
        let (kind, reading) = match DirectiveKind::ALL.into_iter().find(|kind| Some(kind.name()) == name) {
            Some(kind) => {
                let reading = arguments::read(kind, &Vec::from_iter(words));
                (kind, reading.map_err(|message| Misreading { message, mended: None }))
            }
            None => near_miss::find(token.text()).map(|(kind, misreading)| (kind, Err(misreading)))?,
        };
        Some(Self { token, kind, reading })
    }

    /// The whole comment, without the white space that ends it.
    pub fn range(&self) -> TextRange {
        TextRange::at(self.token.text_range().start(), TextSize::of(self.token.text().trim_end()))
    }

    /// The comment without the reason that may follow a second `--`.
    pub fn range_without_reason(&self) -> TextRange {
        let text = self.token.text();
        let end = text.match_indices("--").find(|(at, _)| text[..*at].ends_with(char::is_whitespace));
        let kept = &text[..end.map_or(text.len(), |(at, _)| at)];
        TextRange::at(self.token.text_range().start(), TextSize::of(kept.trim_end()))
    }

    /// Whether code stands before it on its line.
    pub fn trails_code(&self) -> bool {
        let before = std::iter::successors(self.token.prev_token(), SyntaxToken::prev_token);
        let mut on_line = before.take_while(|token| !token.text().contains('\n'));
        on_line.any(|token| !token.kind().is_trivia())
    }
}

impl DirectiveKind {
    const ALL: [Self; 3] = [Self::Budget, Self::Allow, Self::Caps];

    /// With its `@`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Budget => "@budget",
            Self::Allow => "@allow",
            Self::Caps => "@caps",
        }
    }

    /// A sentence that shows how it is written.
    fn form(self) -> &'static str {
        match self {
            Self::Budget => {
                "Write it as `-- @budget cells 25000 steps 2000000`; either unit may be left out."
            }
            Self::Allow => "Write it as `-- @allow bound-unknown`, with the code of a diagnostic.",
            Self::Caps => "Write it as `-- @caps safe` or `-- @caps compiler`.",
        }
    }
}

/// The ranges of a tree's directives.
pub(crate) fn find(parse: &Parse) -> Vec<TextRange> {
    let tokens = parse.syntax().descendants_with_tokens().filter_map(|element| element.into_token());
    tokens.filter_map(Directive::cast).map(|directive| directive.token.text_range()).collect()
}

impl Parse {
    /// Every directive of the module, in source order.
    pub fn directives(&self) -> impl Iterator<Item = Directive> {
        let (root, ranges) = (self.syntax(), self.directives.get_or_init(|| find(self)));
        ranges.iter().filter_map(move |&range| Directive::cast(root.covering_element(range).into_token()?))
    }

    /// The first `-- @caps` comment on a line of its own, with its range.
    pub fn caps_choice(&self) -> Option<(CapsChoice, TextRange)> {
        self.directives().find_map(|directive| match directive.reading {
            Ok(Order::Caps(choice)) if !directive.trails_code() => Some((choice, directive.range())),
            _ => None,
        })
    }
}

impl Binding {
    /// The directives among the comments that stand directly above the definition.
    pub fn directives(&self) -> impl Iterator<Item = Directive> + use<> {
        self.comments().into_iter().filter_map(Directive::cast)
    }
}
