//! Finds the `case` patterns that hide a name of the expression that they match.
//!
//! The compiler binds a pattern's names in the order of their spelling, each to a part of its own copy of
//! that expression. So a name that the expression uses changes the value of every name after it.

use rustc_hash::{FxHashMap, FxHashSet};
use telomare_base::TextRange;

use super::{BinderId, Use, UseKind};
use crate::Parse;
use crate::ast::{self, AstNode};

/// One alternative of a `case` whose pattern captures.
#[derive(Clone, Debug)]
pub struct Capture {
    /// The names that the matched expression uses, all but the last to be bound, in the order of binding.
    pub captors: Vec<BinderId>,
    /// A name that is bound after the first captor and is used, and so has a wrong value.
    pub victim: Option<BinderId>,
}

impl Parse {
    pub fn captures(&self) -> Vec<Capture> {
        let cases: Vec<ast::Case> = self.syntax().descendants().filter_map(ast::Case::cast).collect();
        if cases.is_empty() {
            return Vec::new();
        }
        let scopes = self.scopes();
        let binders: FxHashMap<TextRange, BinderId> = scopes.iter().map(|(id, it)| (it.range, id)).collect();
        let used: FxHashSet<BinderId> = scopes.uses.iter().filter_map(|it| it.local).collect();
        let name = |id: BinderId| &*scopes.binder(id).name;

        let mut captures = Vec::new();
        for case in cases {
            let Some(matched) = case.scrutinee().map(|it| it.range()) else { continue };
            let is_free = |it: &&Use| {
                it.kind != UseKind::ImpliedTopLevel
                    && it.local.is_none_or(|id| !matched.contains_range(scopes.binder(id).range))
            };
            let free: FxHashSet<&str> =
                scopes.uses_in(matched).iter().filter(is_free).map(|it| &*it.name).collect();
            for alternative in case.alternatives() {
                let names = alternative.pattern().into_iter().flat_map(|it| it.syntax().descendants());
                let bound: Vec<BinderId> = (names.filter_map(ast::Name::cast))
                    .filter_map(|it| binders.get(&it.range()).copied())
                    .filter(|&id| scopes.binder(id).scope == Some(alternative.range()))
                    .collect();
                let last = bound.iter().map(|&id| name(id)).max();
                let mut captors = bound.clone();
                captors.retain(|&id| Some(name(id)) != last && free.contains(name(id)));
                captors.sort_by_key(|&id| name(id));
                let Some(&first) = captors.first() else { continue };
                let victim = bound.into_iter().find(|&id| name(id) > name(first) && used.contains(&id));
                captures.push(Capture { captors, victim });
            }
        }
        captures
    }
}
