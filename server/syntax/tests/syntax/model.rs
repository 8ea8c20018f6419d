//! The layout rules in their plainest form, with real backtracking, to hold the one-pass parser against.

use telomare_syntax::SyntaxKind::{self, *};
use telomare_syntax::{Parse, SyntaxElement};

/// The outline of the file's tree, or `None` if it is refused. Only tokens and columns come from `parse`.
pub fn outline(parse: &Parse) -> Option<String> {
    let mut tokens = Vec::new();
    let (mut glued, mut broken) = (true, false);
    for token in parse.syntax().descendants_with_tokens().filter_map(SyntaxElement::into_token) {
        if token.kind().is_trivia() {
            glued = false;
            broken |= token.kind() == Whitespace && token.text().contains('\n');
        } else {
            let column = parse.position(token.text_range().start()).column;
            tokens.push(Token { kind: token.kind(), text: token.text().into(), column, glued, broken });
            (glued, broken) = (true, false);
        }
    }
    let column = parse.position(parse.syntax().text_range().end()).column;
    tokens.push(Token { kind: End, text: String::new(), column, glued, broken });

    let mut model = Model { tokens: &tokens, next: 0 };
    let mut items = Vec::new();
    while model.token().kind != End {
        items.push(model.definition()?);
    }
    Some(node(Module, &items))
}

struct Token {
    kind: SyntaxKind,
    text: String,
    column: u32,
    glued: bool,
    broken: bool,
}

struct Model<'a> {
    tokens: &'a [Token],
    next: usize,
}

fn node(kind: SyntaxKind, children: &[String]) -> String {
    format!("{kind:?}({})", children.join(" "))
}

impl<'a> Model<'a> {
    fn token(&self) -> &'a Token {
        &self.tokens[self.next]
    }

    fn take(&mut self, kind: SyntaxKind) -> Option<String> {
        let token = Some(self.token()).filter(|token| token.kind == kind)?;
        self.next += 1;
        Some(token.text.clone())
    }

    fn take_any(&mut self, kinds: &[SyntaxKind]) -> Option<String> {
        kinds.iter().find_map(|&kind| self.take(kind))
    }

    fn after(&mut self, kind: SyntaxKind) -> Option<String> {
        self.take(kind)?;
        self.expression()
    }

    fn commas(&mut self, item: fn(&mut Self) -> Option<String>, closer: SyntaxKind) -> Option<Vec<String>> {
        let mut items = vec![item(self)?];
        while self.take(Comma).is_some() {
            items.push(item(self)?);
        }
        self.take(closer).map(|_| items)
    }

    fn definition(&mut self) -> Option<String> {
        if self.take(OpenBracket).is_some() {
            let mut parts = self.commas(|model| model.take(NameToken), CloseBracket)?;
            parts.push(self.after(Equals)?);
            return Some(node(ListDefinition, &parts));
        }
        let mut parts = vec![self.take(NameToken)?];
        if self.take(Colon).is_some() {
            let check = if self.token().broken { self.application(false)? } else { self.expression()? };
            parts.push(node(Refinement, &[check]));
        }
        parts.push(self.after(Equals)?);
        Some(node(Definition, &parts))
    }

    fn expression(&mut self) -> Option<String> {
        let mut parts = Vec::new();
        if self.take(LetKeyword).is_some() {
            let column = self.token().column;
            while self.token().kind != InKeyword {
                (self.token().column == column).then_some(())?;
                parts.push(self.definition()?);
            }
            parts.push(self.after(InKeyword)?);
            Some(node(Let, &parts))
        } else if self.token().kind == IfKeyword {
            Some(node(If, &[self.after(IfKeyword)?, self.after(ThenKeyword)?, self.after(ElseKeyword)?]))
        } else if self.take(Backslash).is_some() {
            parts.push(self.pattern()?);
            while self.token().kind != Arrow {
                let may_follow = match self.tokens[self.next - 1].kind {
                    NameToken => true,
                    StringToken => self.token().glued,
                    _ => !self.token().broken,
                };
                may_follow.then_some(())?;
                parts.push(self.pattern()?);
            }
            parts.push(self.after(Arrow)?);
            Some(node(Lambda, &parts))
        } else if self.token().kind == CaseKeyword {
            parts.push(self.after(CaseKeyword)?);
            self.take(OfKeyword)?;
            parts.push(self.alternative()?);
            while matches!(self.token().kind, Underscore | NumberToken | StringToken | OpenParen)
                || self.token().kind == NameToken && self.tokens[self.next + 1].kind == Arrow
            {
                parts.push(self.alternative()?);
            }
            Some(node(Case, &parts))
        } else {
            self.application(true)
        }
    }

    fn alternative(&mut self) -> Option<String> {
        let pattern = self.pattern()?;
        self.take(Arrow)?;
        let touches_arrow = self.token().glued && self.token().text.starts_with(char::is_alphanumeric);
        (!touches_arrow).then_some(())?;
        Some(node(Alternative, &[pattern, self.expression()?]))
    }

    fn application(&mut self, may_retreat: bool) -> Option<String> {
        let column = self.token().column;
        let mut atoms = vec![self.atom()?];
        let after_first = self.next;
        while self.token().column > column {
            if self.at_atom() {
                atoms.push(self.atom()?);
                continue;
            }
            if self.token().broken {
                may_retreat.then_some(())?;
                atoms.truncate(1);
                self.next = after_first;
            }
            break;
        }
        if atoms.len() == 1 { atoms.pop() } else { Some(node(Application, &atoms)) }
    }

    fn at_atom(&self) -> bool {
        if self.token().kind != OpenParen {
            let starts = [NameToken, NumberToken, ChurchToken, StringToken, HashSign, OpenBracket, OpenBrace];
            return starts.contains(&self.token().kind);
        }
        let (mut depth, mut has_mark) = (0, false);
        for pair in self.tokens[self.next..].windows(2) {
            depth += i32::from(pair[0].kind == OpenParen) - i32::from(pair[0].kind == CloseParen);
            has_mark |= matches!(pair[0].kind, Underscore | Colon);
            if depth == 0 {
                return !(has_mark && pair[1].kind == Arrow);
            }
        }
        true
    }

    fn atom(&mut self) -> Option<String> {
        if self.take(HashSign).is_some() {
            Some(node(Hash, &[self.atom()?]))
        } else if self.take(OpenParen).is_some() {
            let parts = self.commas(Self::expression, CloseParen)?;
            Some(node(*[Paren, Pair].get(parts.len() - 1)?, &parts))
        } else if self.take(OpenBracket).is_some() {
            Some(node(List, &self.commas(Self::expression, CloseBracket)?))
        } else if self.take(OpenBrace).is_some() {
            Some(node(
                Recursion,
                &self.commas(Self::expression, CloseBrace).filter(|parts| parts.len() == 3)?,
            ))
        } else {
            self.take_any(&[NameToken, NumberToken, ChurchToken, StringToken])
        }
    }

    fn pattern(&mut self) -> Option<String> {
        if self.take(OpenParen).is_none() {
            return self.take_any(&[NameToken, NumberToken, StringToken, Underscore]);
        }
        let first = self.pattern()?;
        let pattern = match self.take(Comma) {
            Some(_) => node(PairPattern, &[first, self.pattern()?]),
            None => node(AnnotatedPattern, &[first, self.after(Colon)?]),
        };
        self.take(CloseParen).map(|_| pattern)
    }
}
