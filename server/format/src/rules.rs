//! Where each token belongs. `docs/formatting.md` shows the rules by example.
//!
//! A *block* is the column of the innermost definition, alternative or item of a list. What follows a line
//! break *hangs* from that block, or from the start of the line above if that is further right.

use telomare_base::with_stack;
use telomare_syntax::SyntaxKind::*;
use telomare_syntax::{SyntaxElement, SyntaxNode};

use crate::page::{Column, MARGIN, Page, Spot};

const INDENT: u32 = 2;

pub fn item(page: &mut Page, item: &SyntaxNode) {
    Rules { page }.node(item, spaced(MARGIN), MARGIN);
}

fn spaced(column: Column) -> Spot {
    Spot { spaces: 1, column }
}

fn glued(column: Column) -> Spot {
    Spot { spaces: 0, column }
}

fn parts(node: &SyntaxNode) -> impl Iterator<Item = SyntaxElement> + use<> {
    node.children_with_tokens().filter(|part| !part.kind().is_trivia())
}

/// Each rule places a node whose first token goes in `spot`, and gives that token's column.
struct Rules<'a, 'b> {
    page: &'a mut Page<'b>,
}

impl Rules<'_, '_> {
    fn part(&mut self, part: &SyntaxElement, spot: Spot, block: Column) -> Column {
        match part.as_node() {
            Some(node) => self.node(node, spot, block),
            None => self.page.token(spot),
        }
    }

    fn node(&mut self, node: &SyntaxNode, spot: Spot, block: Column) -> Column {
        with_stack(|| match node.kind() {
            Definition | ListDefinition | Alternative => self.binding(node, spot),
            Let => self.let_block(node, spot, block),
            If => self.conditional(node, spot, None),
            Lambda => self.lambda(node, spot, block),
            Case => self.case(node, spot, block),
            Application => self.application(node, spot, block),
            Paren | Pair | List | Recursion | PairPattern | AnnotatedPattern => {
                self.brackets(&parts(node).collect::<Vec<_>>(), spot, block)
            }
            Import | Refinement | Hash => self.row(node, spot, block),
            _ => self.page.token(spot),
        })
    }

    fn row(&mut self, node: &SyntaxNode, spot: Spot, block: Column) -> Column {
        let start = self.page.token(spot);
        let spot = Spot { spaces: u32::from(node.kind() != Hash), column: start + INDENT };
        for part in parts(node).skip(1) {
            self.part(&part, spot, block);
        }
        start
    }

    /// A definition, or an alternative of a `case`.
    fn binding(&mut self, node: &SyntaxNode, spot: Spot) -> Column {
        let parts: Vec<_> = parts(node).collect();
        let head = parts.iter().position(|part| part.kind() == CloseBracket).map_or(1, |closer| closer + 1);
        let start = match &parts[..head] {
            [single] => self.part(single, spot, spot.column),
            names => self.brackets(names, spot, spot.column),
        };
        for part in &parts[head..] {
            let column = match part.kind() {
                Equals if start.new == MARGIN.new => self.page.nearest(&[start + INDENT, start + 1]),
                Equals | Arrow | Refinement => start + INDENT,
                _ if self.page.is_broken_at(parts[parts.len() - 2].text_range().start()) => {
                    start + 2 * INDENT
                }
                _ => start + INDENT,
            };
            self.part(part, spaced(column), start);
        }
        start
    }

    fn lambda(&mut self, node: &SyntaxNode, spot: Spot, block: Column) -> Column {
        let start = self.page.token(spot);
        let hang = self.hang(block);
        let mut previous = Backslash;
        for part in parts(node).skip(1) {
            let spot = match previous {
                Backslash => glued(start + 1),
                Arrow if node.parent().is_some_and(|parent| parent.kind() == Paren) => {
                    spaced(self.page.nearest(&[start + INDENT, hang + INDENT]))
                }
                Arrow => spaced(hang + INDENT),
                // The compiler allows no gap between a string and the next parameter.
                Str if part.kind() != Arrow => glued(start + 1),
                _ => spaced(start + 1),
            };
            self.part(&part, spot, block);
            previous = part.kind();
        }
        start
    }

    fn let_block(&mut self, node: &SyntaxNode, spot: Spot, block: Column) -> Column {
        let start = self.page.token(spot);
        let hang = self.hang(block);
        let mut definitions = self.page.nearest(&[start + INDENT, hang + INDENT]);
        let mut parts = parts(node).skip(1);
        for definition in parts.by_ref().take_while(|part| part.kind() != InKeyword) {
            definitions = self.part(&definition, spaced(definitions), block);
        }
        let is_broken = self.page.at_break();
        let column =
            if definitions.new > start.new { start } else { self.page.nearest(&[hang, definitions]) };
        let keyword = self.page.token(spaced(column));
        let column = match is_broken {
            true => self.page.nearest(&[keyword + INDENT, keyword]),
            false if start == hang => start,
            false => self.page.nearest(&[start, hang + INDENT]),
        };
        for body in parts {
            self.part(&body, spaced(column), block);
        }
        start
    }

    /// After an `else` on the same line, `chain` is the column of that `else`, or of the first `if`.
    fn conditional(&mut self, node: &SyntaxNode, spot: Spot, chain: Option<Column>) -> Column {
        let start = self.page.token(spot);
        let chain = chain.unwrap_or(start);
        let under_condition = start + "if ".len() as u32;
        let mut children = node.children();
        let mut next = || children.next().expect("an `if` without errors has three parts");
        self.node(&next(), spaced(start + INDENT), start);

        let is_then_broken = self.page.at_break();
        let then =
            self.page.token(spaced(self.page.nearest(&[start, chain, chain + INDENT, under_condition])));
        let block = if is_then_broken { then } else { chain };
        self.node(&next(), spaced(block + INDENT), block);

        let is_else_broken = self.page.at_break();
        let column = match is_then_broken {
            true => self.page.nearest(&[then, chain.min(then)]),
            false => self.page.nearest(&[chain, start, then]),
        };
        let otherwise = self.page.token(spaced(column));
        let (block, last) = (if is_else_broken { otherwise } else { block }, next());
        if last.kind() == If && !self.page.at_break() {
            with_stack(|| self.conditional(&last, spaced(block), Some(block)));
        } else {
            self.node(&last, spaced(block + INDENT), block);
        }
        start
    }

    fn case(&mut self, node: &SyntaxNode, spot: Spot, block: Column) -> Column {
        let start = self.page.token(spot);
        let hang = self.hang(block);
        let mut alternatives = None;
        for part in parts(node).skip(1) {
            let column = match part.kind() {
                OfKeyword => start,
                Alternative => {
                    alternatives.unwrap_or_else(|| self.page.nearest(&[hang + INDENT, start + INDENT]))
                }
                _ => start + INDENT,
            };
            let placed = self.part(&part, spaced(column), start);
            if part.kind() == Alternative {
                alternatives.get_or_insert(placed);
            }
        }
        start
    }

    fn application(&mut self, node: &SyntaxNode, spot: Spot, block: Column) -> Column {
        let atoms: Vec<SyntaxNode> = node.children().collect();
        let start = self.node(&atoms[0], spot, block);
        let mut customs = vec![start + INDENT];
        for (index, argument) in atoms.iter().enumerate().skip(1) {
            let is_broken = self.page.at_break();
            let column = if is_broken { self.page.nearest(&customs) } else { start };
            self.page.floor = start.new;
            // An argument that others follow must end right of the function.
            let block = if index + 1 < atoms.len() { block.max(start) } else { block };
            let placed = self.node(argument, spaced(column), block);
            if is_broken {
                customs = vec![placed];
            } else if index == 1 {
                customs.insert(0, placed);
            }
        }
        self.page.ceiling = Some(start.new);
        start
    }

    /// Brackets with what they hold. Braces are padded, and so are others whose commas start lines.
    fn brackets(&mut self, parts: &[SyntaxElement], spot: Spot, block: Column) -> Column {
        let start = self.page.token(spot);
        let commas = || parts.iter().filter(|part| part.kind() == Comma);
        let is_padded = parts[0].kind() == OpenBrace
            || commas().any(|comma| self.page.is_broken_at(comma.text_range().start()));
        let edge = if self.page.at_break() { self.page.nearest(&[self.hang(block), start]) } else { start };
        let mut first = None;
        let mut previous = parts[0].kind();
        for part in &parts[1..] {
            let items = first.unwrap_or(edge + INDENT);
            let spot = match (previous, part.kind()) {
                (_, Comma) => glued(edge),
                (_, CloseParen | CloseBracket | CloseBrace) | (OpenParen | OpenBracket | OpenBrace, _) => {
                    let column = if part.as_node().is_some() { items } else { edge };
                    Spot { spaces: is_padded.into(), column }
                }
                _ => spaced(items),
            };
            let inner = match first {
                _ if parts.len() == 3 && parts[0].kind() == OpenParen => block,
                Some(first) => first,
                None => edge + if is_padded { INDENT } else { 1 },
            };
            let placed = self.part(part, spot, inner);
            first.get_or_insert(placed);
            previous = part.kind();
        }
        start
    }

    fn hang(&self, block: Column) -> Column {
        block.max(self.page.indentation)
    }
}
