//! Expands `[a, b] = …`, which is a user-defined type, a split list literal, or a computed list.

use telomare_base::TextRange;
use telomare_syntax::ast::{self, AstNode};
use telomare_syntax::{SyntaxKind, is_type_name};
use telomare_term::DefinitionId;

use super::Expander;
use crate::names::Symbol;
use crate::plain::Plain;
use crate::surface::{ExprId, Misshapen, SurfaceBinding, SurfaceExpr, SurfaceNode};

/// The start of the hidden name of a computed list. Its line and column follow.
pub const COMPUTED_LIST: &str = "__list_assignment_";

/// A list literal, and the `let`s and lambdas around it, outermost first.
struct Wrapped {
    wrappers: Vec<ExprId>,
    slots: Box<[ExprId]>,
}

impl Expander<'_> {
    pub(super) fn list_definition(&mut self, source: &ast::ListDefinition) -> Vec<SurfaceBinding> {
        let range = source.range();
        let (names, definitions): (Vec<_>, Vec<_>) =
            source.names().map(|name| self.define(&name, range)).unzip();
        let Some(&first) = definitions.first() else { return Vec::new() };
        let outer = self.parent.replace(first);
        let value = self.part(source.value(), range);
        self.parent = outer;
        let mut bindings = Vec::new();
        let values = match self.surface[value].expr {
            SurfaceExpr::Lambda(tag, body) if is_type_name(&self.surface.names[names[0]]) => {
                self.user_type(&names, &definitions, tag, body, range, &mut bindings)
            }
            _ => match self.unwrap_list(value, true) {
                Some(list) => self.split(&list, &definitions),
                None => Ok(self.computed(value, names.len(), range, &mut bindings)),
            },
        };
        let values = values.unwrap_or_else(|message| {
            let bracket =
                source.syntax().children_with_tokens().find(|part| part.kind() == SyntaxKind::CloseBracket);
            let head =
                bracket.map_or(range, |bracket| TextRange::new(range.start(), bracket.text_range().end()));
            self.surface.misshapen.push(Misshapen { range: head, message });
            vec![self.plain(Plain::Error, range); names.len()]
        });
        let named = names.into_iter().zip(definitions).zip(values);
        bindings.extend(named.map(|((name, definition), value)| SurfaceBinding {
            name,
            value,
            definition: Some(definition),
            range,
        }));
        bindings
    }

    /// Each name gets its slot, under its own copy of what is around the list.
    fn split(&mut self, list: &Wrapped, definitions: &[DefinitionId]) -> Result<Vec<ExprId>, String> {
        if list.slots.len() != definitions.len() {
            let (names, slots) = (definitions.len(), list.slots.len());
            return Err(format!(
                "This defines {}, but its list has {}.",
                count(names, "name"),
                count(slots, "element")
            ));
        }
        self.adopt_locals(definitions[0], definitions, &list.slots);
        Ok(list.slots.iter().map(|&slot| self.wrap(list, slot)).collect())
    }

    fn computed(
        &mut self,
        list: ExprId,
        length: usize,
        range: TextRange,
        hidden: &mut Vec<SurfaceBinding>,
    ) -> Vec<ExprId> {
        let position = self.parse.position(range.start());
        let name =
            self.hide(&format!("{COMPUTED_LIST}{}_{}", position.line, position.column), list, range, hidden);
        self.elements(name, length, range)
    }

    /// The values of the type's names. The hash of its first two slots, with their `let`s, is its tag.
    fn user_type(
        &mut self,
        names: &[Symbol],
        definitions: &[DefinitionId],
        tag: Symbol,
        body: ExprId,
        range: TextRange,
        hidden: &mut Vec<SurfaceBinding>,
    ) -> Result<Vec<ExprId>, String> {
        let type_name = self.surface.names[names[0]].clone();
        let wanted = count(names.len() - 1, "element");
        let list = self.unwrap_list(body, false).ok_or_else(|| {
            format!(
                "The type `{type_name}` must be defined as `\\tag -> [ … ]`: one parameter, then a \
                 list of {wanted}."
            )
        })?;
        if list.slots.len() != names.len() - 1 {
            let found = list.slots.len();
            return Err(format!(
                "The list of the type `{type_name}` needs {wanted}, one for each name after the \
                 first, but has {found}."
            ));
        }
        self.adopt_locals(definitions[0], &definitions[1..], &list.slots);
        let local = |name, value| SurfaceBinding { name, value, definition: None, range };
        let validator = local(names[0], self.validator(&type_name, tag, range));
        let (inner_slots, hoisted_slots) = list.slots.split_at(list.slots.len().min(2));

        let own = [tag, names[0]].map(|name| self.push(SurfaceExpr::Var(name), range));
        let slots = self.push(SurfaceExpr::List([&own, inner_slots].concat().into()), range);
        let slots = self.wrap(&list, slots);
        let block = self.push(SurfaceExpr::Let([validator].into(), slots), range);
        let maker = self.push(SurfaceExpr::Lambda(tag, block), range);
        let hash = self.plain(Plain::Hash(maker), range);
        let made = self.plain(Plain::App(maker, hash), range);
        let tuple = self.hide(&format!("__udt_{type_name}"), made, range, hidden);

        let mut values = self.elements(tuple, inner_slots.len() + 2, range);
        let hash = self.hide(&format!("__udt_{type_name}_hash"), values.remove(0), range, hidden);
        let tag = local(tag, self.push(SurfaceExpr::Var(hash), range));
        for &slot in hoisted_slots {
            let slot = self.wrap(&list, slot);
            values.push(self.push(SurfaceExpr::Let([tag, validator].into(), slot), range));
        }
        Ok(values)
    }

    /// The function that gives a tagged value's contents, and aborts on any other value.
    fn validator(&mut self, type_name: &str, tag: Symbol, range: TextRange) -> ExprId {
        let [equal, value, tag] =
            [Symbol::D_EQUAL, Symbol::UDT_VALUE, tag].map(|name| self.push(SurfaceExpr::Var(name), range));
        let (found, contents) =
            (self.plain(Plain::Left(value), range), self.plain(Plain::Right(value), range));
        let test = [found, tag]
            .into_iter()
            .fold(equal, |function, argument| self.plain(Plain::App(function, argument), range));
        let refusal = self.abort(&format!("not {type_name}"), range);
        let body = self.plain(Plain::If(test, contents, refusal), range);
        self.push(SurfaceExpr::Lambda(Symbol::UDT_VALUE, body), range)
    }

    fn hide(
        &mut self,
        name: &str,
        value: ExprId,
        range: TextRange,
        hidden: &mut Vec<SurfaceBinding>,
    ) -> Symbol {
        let name = self.surface.names.intern(name);
        hidden.push(SurfaceBinding { name, value, definition: None, range });
        name
    }

    /// The first elements of the list that a name stands for.
    fn elements(&mut self, list: Symbol, length: usize, range: TextRange) -> Vec<ExprId> {
        let mut rest = self.push(SurfaceExpr::Var(list), range);
        let next = |_| {
            let element = self.plain(Plain::Left(rest), range);
            rest = self.plain(Plain::Right(rest), range);
            element
        };
        (0..length).map(next).collect()
    }

    fn unwrap_list(&self, mut term: ExprId, through_lambdas: bool) -> Option<Wrapped> {
        let mut wrappers = Vec::new();
        loop {
            let inner = match &self.surface[term].expr {
                SurfaceExpr::List(slots) => return Some(Wrapped { wrappers, slots: slots.clone() }),
                &SurfaceExpr::Let(_, body) => body,
                &SurfaceExpr::Lambda(_, body) if through_lambdas => body,
                _ => return None,
            };
            wrappers.push(std::mem::replace(&mut term, inner));
        }
    }

    fn wrap(&mut self, list: &Wrapped, slot: ExprId) -> ExprId {
        let wrappers = if self.surface.too_large { &[][..] } else { &list.wrappers };
        wrappers.iter().rfold(slot, |inner, &wrapper| {
            let mut node: SurfaceNode = self.surface[wrapper].clone();
            if let SurfaceExpr::Let(_, body) | SurfaceExpr::Lambda(_, body) = &mut node.expr {
                *body = inner;
            }
            self.push_node(node)
        })
    }

    /// The right side was expanded as part of the first name. This hands each slot's locals to its own name.
    fn adopt_locals(&mut self, first: DefinitionId, owners: &[DefinitionId], slots: &[ExprId]) {
        let ranges: Vec<_> = slots.iter().map(|&slot| self.surface[slot].range).collect();
        for local in
            self.surface.definitions[first.index()..].iter_mut().filter(|local| local.parent == Some(first))
        {
            let slot = ranges.partition_point(|range| range.end() < local.range.end());
            if ranges.get(slot).is_some_and(|range| range.contains_range(local.range)) {
                local.parent = Some(owners[slot]);
            }
        }
    }
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
