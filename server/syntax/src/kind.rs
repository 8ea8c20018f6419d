//! The kinds of tokens and nodes.

macro_rules! kinds {
    ($($(#[$doc:meta])* $kind:ident $(= $spelling:literal)?,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum SyntaxKind {
            $($(#[$doc])* $kind,)*
        }

        impl SyntaxKind {
            pub(crate) const ALL: &[SyntaxKind] = &[$(SyntaxKind::$kind,)*];

            /// The text of a keyword or of punctuation.
            pub fn spelling(self) -> Option<&'static str> {
                match self {
                    $($(SyntaxKind::$kind => Some($spelling),)?)*
                    _ => None,
                }
            }

            pub(crate) fn from_spelling(text: &str) -> Option<Self> {
                match text {
                    $($($spelling => Some(SyntaxKind::$kind),)?)*
                    _ => None,
                }
            }
        }
    };
}

kinds! {
    /// A byte order mark is a token of this kind too.
    Whitespace,
    LineComment,
    BlockComment,
    /// Characters that start no token. The lexer reports them and the parser passes over them.
    Invalid,

    NameToken,
    NumberToken,
    ChurchToken,
    StringToken,
    LetKeyword = "let",
    InKeyword = "in",
    IfKeyword = "if",
    ThenKeyword = "then",
    ElseKeyword = "else",
    CaseKeyword = "case",
    OfKeyword = "of",
    ImportKeyword = "import",
    QualifiedKeyword = "qualified",
    AsKeyword = "as",
    OpenParen = "(",
    CloseParen = ")",
    OpenBracket = "[",
    CloseBracket = "]",
    OpenBrace = "{",
    CloseBrace = "}",
    Comma = ",",
    Equals = "=",
    Colon = ":",
    Backslash = "\\",
    HashSign = "#",
    Underscore = "_",
    Arrow = "->",
    /// The end of the file, which has a column like any token. It is not in the tree.
    End,

    Module,
    Import,
    Definition,
    ListDefinition,
    Refinement,
    Name,
    Let,
    If,
    Lambda,
    Case,
    Alternative,
    Application,
    Variable,
    Number,
    Church,
    Str,
    Hash,
    Paren,
    Pair,
    List,
    Recursion,
    Wildcard,
    PairPattern,
    AnnotatedPattern,
    /// What the parser skipped after an error. It may hold expressions.
    Skipped,
}

use SyntaxKind::*;

const KEYWORDS: [SyntaxKind; 10] = [
    LetKeyword,
    InKeyword,
    IfKeyword,
    ThenKeyword,
    ElseKeyword,
    CaseKeyword,
    OfKeyword,
    ImportKeyword,
    QualifiedKeyword,
    AsKeyword,
];

impl SyntaxKind {
    pub fn is_trivia(self) -> bool {
        matches!(self, Whitespace | LineComment | BlockComment | Invalid)
    }

    pub fn is_comment(self) -> bool {
        matches!(self, LineComment | BlockComment)
    }

    pub fn is_keyword(self) -> bool {
        KEYWORDS.contains(&self)
    }

    pub(crate) fn starts_atom(self) -> bool {
        matches!(
            self,
            NameToken
                | NumberToken
                | ChurchToken
                | StringToken
                | HashSign
                | OpenParen
                | OpenBracket
                | OpenBrace
        )
    }

    /// Whether it starts an expression that reaches as far right as it can.
    pub(crate) fn starts_open_form(self) -> bool {
        matches!(self, LetKeyword | IfKeyword | CaseKeyword | Backslash)
    }

    pub(crate) fn starts_pattern(self) -> bool {
        matches!(self, NameToken | Underscore | NumberToken | StringToken | OpenParen)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Telomare {}

impl rowan::Language for Telomare {
    type Kind = SyntaxKind;

    fn kind_from_raw(raw: rowan::SyntaxKind) -> SyntaxKind {
        SyntaxKind::ALL[usize::from(raw.0)]
    }

    fn kind_to_raw(kind: SyntaxKind) -> rowan::SyntaxKind {
        rowan::SyntaxKind(kind as u16)
    }
}

pub type SyntaxNode = rowan::SyntaxNode<Telomare>;
pub type SyntaxToken = rowan::SyntaxToken<Telomare>;
pub type SyntaxElement = rowan::SyntaxElement<Telomare>;
