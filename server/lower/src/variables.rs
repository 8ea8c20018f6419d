//! A walk over the variables of a surface term that knows what binds each.

use telomare_base::with_stack;

use crate::limits;
use crate::names::{CASE_SUPPORT, Scope};
use crate::surface::{ExprId, Mention, MentionKind, Surface, SurfaceExpr};

/// Walks the terms of one module, up to [`limits::TERMS`] nodes in all.
pub struct Variables<'a> {
    surface: &'a Surface,
    parameters: Scope<()>,
    locals: Scope<()>,
    visited: usize,
}

impl<'a> Variables<'a> {
    pub fn new(surface: &'a Surface) -> Self {
        Self {
            surface,
            parameters: Scope::new(&surface.names),
            locals: Scope::new(&surface.names),
            visited: 0,
        }
    }

    pub fn is_exhausted(&self) -> bool {
        self.visited > limits::TERMS
    }

    pub fn mentions(&mut self, term: ExprId) -> Box<[Mention]> {
        let mut mentions = Vec::new();
        self.walk(term, &mut |mention| mentions.push(mention));
        mentions.sort_unstable();
        mentions.dedup();
        mentions.into()
    }

    fn walk(&mut self, term: ExprId, found: &mut impl FnMut(Mention)) {
        self.visited += 1;
        if !self.is_exhausted() {
            with_stack(|| self.walk_node(term, found));
        }
    }

    fn walk_node(&mut self, term: ExprId, found: &mut impl FnMut(Mention)) {
        match &self.surface[term].expr {
            SurfaceExpr::Plain(plain) => {
                plain.map(|child| self.walk(child, found));
            }
            &SurfaceExpr::Var(name) if self.parameters.get(name).is_none() => {
                let kind =
                    if self.locals.get(name).is_some() { MentionKind::Local } else { MentionKind::Free };
                found(Mention { name, kind });
            }
            SurfaceExpr::Var(_) | SurfaceExpr::Text(_) | SurfaceExpr::HugeLiteral => {}
            &SurfaceExpr::Lambda(parameter, body) => {
                self.parameters.bind(parameter, ());
                self.walk(body, found);
                self.parameters.unbind(1);
            }
            SurfaceExpr::Let(bindings, body) => {
                bindings.iter().for_each(|binding| self.locals.bind(binding.name, ()));
                bindings.iter().for_each(|binding| self.walk(binding.value, found));
                self.walk(*body, found);
                self.locals.unbind(bindings.len());
            }
            SurfaceExpr::List(elements) => elements.iter().for_each(|&element| self.walk(element, found)),
            SurfaceExpr::Case(scrutinee, alternatives) => {
                for (name, _) in CASE_SUPPORT {
                    found(Mention { name, kind: MentionKind::CaseSupport });
                }
                self.walk(*scrutinee, found);
                for alternative in alternatives {
                    for annotation in alternative.pattern.annotations() {
                        self.walk(annotation, found);
                    }
                    let names = alternative.pattern.names();
                    names.iter().for_each(|&name| self.locals.bind(name, ()));
                    self.walk(alternative.body, found);
                    self.locals.unbind(names.len());
                }
            }
        }
    }
}
