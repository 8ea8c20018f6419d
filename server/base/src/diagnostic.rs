use serde::Serialize;
use text_size::{TextRange, TextSize};

use crate::Span;

/// A fault or a remark, at its place in the source. Messages are plain text with `code` in backticks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub code: Code,
    pub severity: Severity,
    pub span: Span,
    pub message: String,
    pub related: Vec<Related>,
    /// Fixes that are cheap to find. Those that need a trial analysis are found on request.
    pub fixes: Vec<Fix>,
    /// What to type after the opening turn to see the fault, if a run has confirmed it.
    pub lines: Option<Vec<String>>,
    /// The thorough tier may withdraw it, so the quick tier's report leaves it out and counts as unsettled.
    pub is_provisional: bool,
}

/// Another place that helps to understand a diagnostic.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Related {
    pub span: Span,
    pub message: String,
}

/// Edits to one module that mend a diagnostic there. They do not overlap.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    pub title: String,
    pub edits: Vec<Edit>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub range: TextRange,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    Error,
    Warning,
    Information,
    Hint,
}

macro_rules! codes {
    ($($variant:ident = $name:literal,)*) => {
        /// The stable name of a kind of diagnostic. `docs/diagnostics.md` has an example of each.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Code {
            $($variant,)*
        }

        impl Code {
            pub const ALL: &[Code] = &[$(Code::$variant,)*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Code::$variant => $name,)*
                }
            }
        }
    };
}

codes! {
    Syntax = "syntax",
    MisleadingSyntax = "misleading-syntax",
    ByteOrderMark = "byte-order-mark",
    Unreadable = "unreadable",
    Limit = "limit",
    LaterDialect = "later-dialect",
    Unresolved = "unresolved",
    Cycle = "cycle",
    Type = "type",
    ListDefinition = "list-definition",
    TriplesInMain = "triples-in-main",
    Arguments = "arguments",
    EndlessRecursion = "endless-recursion",
    Duplicate = "duplicate",
    ImportedTwice = "imported-twice",
    CapturedScrutinee = "captured-scrutinee",
    WildcardParameter = "wildcard-parameter",
    IgnoredAnnotation = "ignored-annotation",
    EmbeddedPrelude = "embedded-prelude",
    UnboundedInput = "unbounded-input",
    OverBudget = "over-budget",
    ReferenceCrash = "reference-crash",
    IgnoredRefinement = "ignored-refinement",
    LooseRefinement = "loose-refinement",
    InvertedRefinement = "inverted-refinement",
    CapTooSmall = "cap-too-small",
    CapUnproved = "cap-unproved",
    CompilerGivesUp = "compiler-gives-up",
    StateRefused = "state-refused",
    StateGrows = "state-grows",
    BoundUnknown = "bound-unknown",
    BudgetExceeded = "budget-exceeded",
    BudgetSyntax = "budget-syntax",
    BudgetUnenforced = "budget-unenforced",
    DirectiveSyntax = "directive-syntax",
    Retained = "retained",
    Example = "example",
}

impl Code {
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|code| code.name() == name)
    }

    /// As an error, it means that the file or a directive cannot be used at all. `@allow` leaves those.
    pub fn stops_analysis(self) -> bool {
        use Code::*;
        matches!(
            self,
            Syntax | Unreadable | Limit | Unresolved | Cycle | Type | ListDefinition | TriplesInMain
        ) || matches!(self, UnboundedInput | OverBudget | ReferenceCrash | BudgetSyntax | DirectiveSyntax)
            || self == LaterDialect
    }

    /// It is about the runs of a whole program, so an `@allow` above `main` covers it anywhere.
    pub fn is_about_runs(self) -> bool {
        use Code::*;
        matches!(self, CapTooSmall | CapUnproved | CompilerGivesUp | StateRefused | StateGrows | BoundUnknown)
    }
}

impl Diagnostic {
    pub fn new(code: Code, severity: Severity, span: Span, message: impl Into<String>) -> Self {
        let (related, fixes) = Default::default();
        Self {
            code,
            severity,
            span,
            message: message.into(),
            related,
            fixes,
            lines: None,
            is_provisional: false,
        }
    }

    pub fn error(code: Code, span: Span, message: impl Into<String>) -> Self {
        Self::new(code, Severity::Error, span, message)
    }

    pub fn warning(code: Code, span: Span, message: impl Into<String>) -> Self {
        Self::new(code, Severity::Warning, span, message)
    }

    pub fn with_related(mut self, span: Span, message: impl Into<String>) -> Self {
        self.related.push(Related { span, message: message.into() });
        self
    }

    pub fn with_fix(mut self, fix: Fix) -> Self {
        self.fixes.push(fix);
        self
    }
}

impl Fix {
    /// A fix of one edit.
    pub fn replace(title: impl Into<String>, range: TextRange, text: impl Into<String>) -> Self {
        Self { title: title.into(), edits: vec![Edit { range, text: text.into() }] }
    }

    /// The module's text with the fix made.
    pub fn apply(&self, text: &str) -> String {
        Edit::apply_all(&self.edits, text)
    }
}

impl Edit {
    pub fn insert(offset: TextSize, text: impl Into<String>) -> Self {
        Self { range: TextRange::empty(offset), text: text.into() }
    }

    /// The text with all these edits made. They do not overlap.
    pub fn apply_all(edits: &[Edit], text: &str) -> String {
        let mut edits: Vec<&Edit> = edits.iter().collect();
        edits.sort_by_key(|edit| edit.range.start());
        let (mut edited, mut copied) = (String::with_capacity(text.len()), 0);
        for edit in edits {
            edited.extend([&text[copied..edit.range.start().into()], &edit.text]);
            copied = edit.range.end().into();
        }
        edited + &text[copied..]
    }
}
