//! One walk over the tree that finds every binder and use.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use telomare_base::{TextRange, with_stack};

use super::{Binder, BinderId, BinderKind, Import, Scopes, Use, UseKind, last_part, spelling};
use crate::ast::{self, AstNode, Binding, Expr, Item, Pattern};
use crate::{SyntaxKind, SyntaxNode};

impl Scopes {
    pub(crate) fn new(module: &ast::Module) -> Self {
        let mut builder = Builder::default();
        for item in module.items() {
            if let Item::Import(import) = item
                && let Some(name) = import.module()
            {
                let qualifier = import.qualifier().map(|qualifier| qualifier.text().into());
                builder.scopes.imports.push(Import {
                    module: name.text().into(),
                    range: name.text_range(),
                    qualifier,
                });
            }
        }
        builder.block(module.syntax(), None);

        let mut scopes = builder.scopes;
        scopes.uses.sort_by_key(|it| it.range.start());
        for (index, free) in scopes.uses.iter().enumerate().filter(|(_, it)| it.local.is_none()) {
            scopes.free.entry(last_part(&free.name).into()).or_default().push(index);
        }
        scopes
    }
}

#[derive(Default)]
struct Builder {
    scopes: Scopes,
    visible: FxHashMap<Arc<str>, BinderId>,
    /// What each entry of `visible` replaced, to put back when its scope ends.
    hidden: Vec<(Arc<str>, Option<BinderId>)>,
    parent: Option<BinderId>,
    /// The user-defined type whose lambda comes next.
    opening_type: Option<BinderId>,
    has_case: bool,
}

impl Builder {
    fn walk(&mut self, node: &SyntaxNode) {
        let outer = self.hidden.len();
        with_stack(|| match Expr::cast(node.clone()) {
            Some(Expr::Variable(variable)) => {
                self.add_use(variable.text(), variable.range(), UseKind::Written)
            }
            Some(Expr::Let(block)) => self.block(node, Some(block.range())),
            Some(Expr::Lambda(lambda)) => self.lambda(&lambda),
            _ => match ast::Alternative::cast(node.clone()) {
                Some(alternative) => self.alternative(&alternative),
                None => node.children().for_each(|child| self.walk(&child)),
            },
        });
        self.leave(outer);
    }

    /// A module or a `let`. Its names cover all of it, and the first of two that are the same wins.
    fn block(&mut self, node: &SyntaxNode, scope: Option<TextRange>) {
        let group = BinderId::new(self.scopes.binders.len());
        let mut first_binders = Vec::new();
        for child in node.children() {
            let first = BinderId::new(self.scopes.binders.len());
            if let Some(binding) = Binding::cast(child.clone()) {
                self.declare(&binding, scope, group);
            }
            first_binders
                .push((child, Some(first).filter(|first| first.index() < self.scopes.binders.len())));
        }
        let parent = self.parent;
        for (child, first) in first_binders {
            self.parent = first.or(parent);
            self.opening_type = first.filter(|&id| self.scopes.binder(id).kind == BinderKind::Type);
            self.walk(&child);
        }
        self.parent = parent;
    }

    fn declare(&mut self, binding: &Binding, scope: Option<TextRange>, group: BinderId) {
        let documentation = binding.documentation().map(Arc::from);
        for (name, spelling) in binding.names().zip(spelling::of_names(binding)) {
            let binder = Binder {
                extent: binding.range(),
                parameters: spelling.parameters,
                endings: spelling.endings,
                documentation: documentation.clone(),
                ..self.binder(&name, spelling.kind, scope)
            };
            self.bind(binder, group);
        }
    }

    /// Inside a user-defined type its name always means its own validator, which calls two ordinary names.
    fn enter_type(&mut self, id: BinderId) {
        let Binder { name, range, .. } = self.scopes.binder(id).clone();
        self.add_use("dEqual", range, UseKind::Implied);
        self.add_use("abort", range, UseKind::Implied);
        self.show(name, id);
    }

    /// The compiler binds all plain names first, and then matches the other patterns one inside the other.
    fn lambda(&mut self, lambda: &ast::Lambda) {
        let (scope, opening_type) = (Some(lambda.range()), self.opening_type.take());
        let group = BinderId::new(self.scopes.binders.len());
        let (names, matched): (Vec<_>, Vec<_>) =
            lambda.patterns().partition(|it| matches!(it, Pattern::Name(_)));
        // Of two plain names that are the same, the last wins.
        for name in names.iter().rev() {
            self.pattern(name, scope, group, group);
        }
        for pattern in matched {
            self.imply_case(pattern.range());
            self.pattern(&pattern, scope, group, BinderId::new(self.scopes.binders.len()));
            if !matches!(pattern, Pattern::AnnotatedPattern(_)) {
                self.add_use("abort", pattern.range(), UseKind::Implied);
            }
        }
        if let Some(id) = opening_type {
            self.enter_type(id);
        }
        self.walk_besides_patterns(lambda.syntax(), lambda.body());
    }

    fn alternative(&mut self, alternative: &ast::Alternative) {
        if let Some(pattern) = alternative.pattern() {
            let group = BinderId::new(self.scopes.binders.len());
            self.imply_case(pattern.range());
            self.pattern(&pattern, Some(alternative.range()), group, group);
        }
        self.walk_besides_patterns(alternative.syntax(), alternative.body());
    }

    fn walk_besides_patterns(&mut self, node: &SyntaxNode, body: Option<Expr>) {
        let skipped = node.children().filter(|child| child.kind() == SyntaxKind::Skipped);
        skipped.chain(body.map(|body| body.syntax().clone())).for_each(|child| self.walk(&child));
    }

    /// Binds a pattern's names, which its annotations do not see. Binders from `row` on stand beside it, and
    /// those from `group` on win over it.
    fn pattern(&mut self, pattern: &Pattern, scope: Option<TextRange>, row: BinderId, group: BinderId) {
        let mut names = Vec::new();
        let mut pending = vec![pattern.clone()];
        while let Some(pattern) = pending.pop() {
            match pattern {
                Pattern::Name(name) => names.push(name),
                Pattern::PairPattern(pair) => pending.extend(pair.right().into_iter().chain(pair.left())),
                Pattern::AnnotatedPattern(annotated) => {
                    annotated.annotation().inspect(|annotation| self.walk(annotation.syntax()));
                    pending.extend(annotated.pattern());
                }
                Pattern::Wildcard(_) | Pattern::Number(_) | Pattern::Str(_) => {}
            }
        }
        for name in names {
            if let Some(&beside) = self.visible.get(name.text()).filter(|&id| (row..group).contains(id)) {
                self.scopes.binders[beside.index()].is_duplicate = true;
            }
            self.bind(self.binder(&name, BinderKind::Parameter, scope), group);
        }
    }

    fn binder(&self, name: &ast::Name, kind: BinderKind, scope: Option<TextRange>) -> Binder {
        Binder {
            name: name.text().into(),
            range: name.range(),
            kind,
            extent: name.range(),
            scope,
            parent: self.parent,
            is_duplicate: false,
            parameters: Vec::new(),
            endings: Vec::new(),
            documentation: None,
        }
    }

    /// Adds a binder. It is visible unless one from `group` on has its name.
    fn bind(&mut self, mut binder: Binder, group: BinderId) {
        let id = BinderId::new(self.scopes.binders.len());
        if binder.scope.is_none() {
            binder.is_duplicate = *self.scopes.top_level.entry(binder.name.clone()).or_insert(id) != id;
        } else if self.visible.get(&binder.name).is_some_and(|&other| other >= group) {
            binder.is_duplicate = true;
        } else {
            self.show(binder.name.clone(), id);
        }
        self.scopes.binders.push(binder);
    }

    fn show(&mut self, name: Arc<str>, id: BinderId) {
        let replaced = self.visible.insert(name.clone(), id);
        self.hidden.push((name, replaced));
    }

    fn leave(&mut self, outer: usize) {
        for (name, replaced) in self.hidden.drain(outer..).rev() {
            match replaced {
                Some(id) => self.visible.insert(name, id),
                None => self.visible.remove(&name),
            };
        }
    }

    /// Every `case` of a program calls the same definitions, so a module's first stands for all.
    fn imply_case(&mut self, range: TextRange) {
        if !std::mem::replace(&mut self.has_case, true) {
            for name in ["and", "foldl", "listEqual", "abort"] {
                self.add_use(name, range, UseKind::ImpliedTopLevel);
            }
        }
    }

    fn add_use(&mut self, name: &str, range: TextRange, kind: UseKind) {
        let local = self.visible.get(name).copied().filter(|_| kind != UseKind::ImpliedTopLevel);
        self.scopes.uses.push(Use { name: name.into(), range, kind, local });
    }
}
