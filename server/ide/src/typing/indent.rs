//! The column of a line, from the half-written code above it. Each is one that the formatter would keep.

use telomare_base::TextSize;
use telomare_lower::Module;
use telomare_syntax::SyntaxKind::{self, *};
use telomare_syntax::{SyntaxNode, SyntaxToken};

use super::Line;
use crate::navigation::{skip_trivia_back, token_before};

const INDENT: u32 = 2;
const MARGIN: u32 = 1;

/// The column of a line that has just been opened. Inside a string or a block comment there is none.
pub(super) fn new_line(module: &Module, line: Line, above: Line) -> Option<u32> {
    let gap = token_before(module.parse(), line.indentation.start()).filter(|it| it.kind() == Whitespace)?;
    if above.code.starts_with("--") {
        return Some(above.column(module));
    }
    let Some(previous) = skip_trivia_back(gap) else { return Some(MARGIN) };
    let code = CodeAbove { module, previous };
    let next = match line.first_token(module) {
        Some(first) if matches!(first.kind(), InKeyword | ThenKeyword | ElseKeyword | OfKeyword | Comma) => {
            code.place_of(first.kind())
        }
        Some(first) if is_argument(&first) => Some(code.function() + INDENT),
        // A closing bracket here is one that the editor typed ahead.
        _ => code.next_part(above.code.is_empty()),
    };
    Some(code.body().or(next).unwrap_or(MARGIN))
}

/// The column of a keyword, comma or closing bracket that starts its line, if it stands right of there.
/// One that stands further left was put there on purpose.
pub(super) fn continuing(module: &Module, token: &SyntaxToken) -> Option<u32> {
    let code = CodeAbove { module, previous: skip_trivia_back(token.prev_token()?)? };
    code.place_of(token.kind()).filter(|&column| column < code.column(token.text_range().start()))
}

/// Whether a line that was split before this token goes on with a call.
fn is_argument(first: &SyntaxToken) -> bool {
    let is_atom = matches!(
        first.kind(),
        NameToken | NumberToken | ChurchToken | StringToken | HashSign | OpenParen | OpenBracket | OpenBrace
    );
    let mut started =
        first.parent_ancestors().take_while(|it| it.text_range().start() == first.text_range().start());
    is_atom && !started.any(|node| node.children_with_tokens().any(|it| matches!(it.kind(), Equals | Arrow)))
}

/// All the code up to `previous`. What the tree holds after that is not typed yet, for all we know.
struct CodeAbove<'a> {
    module: &'a Module,
    previous: SyntaxToken,
}

impl CodeAbove<'_> {
    /// Where something goes that the last token waits for.
    fn body(&self) -> Option<u32> {
        let (token, node) = (&self.previous, self.previous.parent()?);
        let at = token.text_range().start();
        let leading = self.starts_line(at).then(|| continuing(self.module, token).unwrap_or(self.column(at)));
        Some(match token.kind() {
            Arrow if node.kind() == Lambda => self.hang(&node) + INDENT,
            OfKeyword => self.hang(&node) + INDENT,
            Colon => self.start(&node.parent()?) + INDENT,
            Equals | Arrow | LetKeyword | IfKeyword | CaseKeyword | OpenParen | OpenBracket | OpenBrace => {
                self.start(&node) + INDENT
            }
            InKeyword => leading.map_or(self.start(&node), |column| column + INDENT),
            ThenKeyword | ElseKeyword => leading.unwrap_or_else(|| self.chain(&node)) + INDENT,
            Comma => self.start(&node.first_child()?),
            _ => return None,
        })
    }

    /// Where the innermost unfinished construct goes on. A blank line ends a `case`.
    fn next_part(&self, follows_blank: bool) -> Option<u32> {
        self.previous.parent_ancestors().find_map(|node| match (node.kind(), self.awaited(&node)) {
            (Let, Some(_)) => Some(self.start(&node.first_child()?)),
            (Case, None) if !follows_blank => {
                Some(self.start(&node.children().find(|it| it.kind() == Alternative)?))
            }
            // Another argument is likelier than a comma, which moves back when it is typed.
            (_, Some(CloseParen)) => Some(self.function() + INDENT),
            (_, awaited) => self.place_of(awaited?),
        })
    }

    /// Where a keyword, a comma or a closing bracket goes, if some construct waits for it.
    fn place_of(&self, kind: SyntaxKind) -> Option<u32> {
        let takes = |node: &SyntaxNode| match self.awaited(node) {
            Some(CloseParen | CloseBracket | CloseBrace) if kind == Comma => true,
            awaited => awaited == Some(kind),
        };
        let node = self.previous.parent_ancestors().find(takes)?;
        let column = match kind {
            ThenKeyword => self.chain(&node) + INDENT,
            ElseKeyword => match self.typed(&node, ThenKeyword).filter(|&at| self.starts_line(at)) {
                Some(then) => self.column(then),
                None => self.chain(&node),
            },
            _ => self.start(&node),
        };
        // After a call, the compiler wants a line that is no argument in the function's column or left of it.
        Some(column.min(self.function()))
    }

    fn awaited(&self, node: &SyntaxNode) -> Option<SyntaxKind> {
        let needed: &[SyntaxKind] = match node.kind() {
            Let => &[InKeyword],
            If => &[ThenKeyword, ElseKeyword],
            Case => &[OfKeyword],
            Paren | Pair => &[CloseParen],
            List => &[CloseBracket],
            Recursion => &[CloseBrace],
            _ => &[],
        };
        needed.iter().copied().find(|&kind| self.typed(node, kind).is_none())
    }

    fn typed(&self, node: &SyntaxNode, kind: SyntaxKind) -> Option<TextSize> {
        let range = node.children_with_tokens().find(|child| child.kind() == kind)?.text_range();
        (range.end() <= self.previous.text_range().end()).then_some(range.start())
    }

    /// The column of the function in the call that the last token ends, or of that token's atom.
    fn function(&self) -> u32 {
        let calls =
            self.previous.parent_ancestors().skip(1).take_while(|it| matches!(it.kind(), Application | Hash));
        calls.last().or(self.previous.parent()).map_or(MARGIN, |node| self.start(&node))
    }

    /// The column that the arms of an `if` hang from. After `else if` it is that of the `else`.
    fn chain(&self, choice: &SyntaxNode) -> u32 {
        let mut choice = choice.clone();
        while !self.starts_line(choice.text_range().start())
            && let Some(outer) = choice.parent().filter(|outer| outer.kind() == If)
            && let Some(keyword) =
                self.typed(&outer, ElseKeyword).filter(|&at| at < choice.text_range().start())
        {
            if self.starts_line(keyword) {
                return self.column(keyword);
            }
            choice = outer;
        }
        self.start(&choice)
    }

    /// The column of the innermost definition, alternative or item, or of the node's line if that is further right.
    fn hang(&self, node: &SyntaxNode) -> u32 {
        let is_block = |node: &SyntaxNode| {
            matches!(node.kind(), Definition | ListDefinition | Alternative)
                || node.parent().is_some_and(|it| matches!(it.kind(), Paren | Pair | List | Recursion))
        };
        let block = node.ancestors().find(is_block).map_or(MARGIN, |block| self.start(&block));
        block.max(Line::at(self.module.text(), node.text_range().start()).column(self.module))
    }

    fn starts_line(&self, offset: TextSize) -> bool {
        Line::at(self.module.text(), offset).indentation.end() == offset
    }

    fn start(&self, node: &SyntaxNode) -> u32 {
        self.column(node.text_range().start())
    }

    fn column(&self, offset: TextSize) -> u32 {
        self.module.position(offset).column
    }
}
