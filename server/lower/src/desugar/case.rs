//! Lowers `case` to a chain of `if`s. The scrutinee is copied at every use, as in the compiler.

use telomare_base::with_stack;
use telomare_term::Step;

use super::{Desugarer, Provenance};
use crate::named::{NamedExpr, NamedId, Rank};
use crate::names::Symbol;
use crate::plain::Plain;
use crate::surface::{ExprId, Pattern, SurfaceAlternative};

const NO_MATCH: &str = "Non-exhaustive patterns in case";

/// One alternative's view of the scrutinee.
#[derive(Clone, Copy)]
struct Match<'a> {
    scrutinee: ExprId,
    pattern: &'a Pattern,
    /// That of the whole `case`.
    origin: Provenance,
}

impl Desugarer<'_> {
    pub(super) fn case(
        &mut self,
        scrutinee: ExprId,
        alternatives: &[SurfaceAlternative],
        origin: Provenance,
    ) -> NamedId {
        let fallback = self.fallback(scrutinee, origin);
        alternatives.iter().rfold(fallback, |otherwise, SurfaceAlternative { pattern, body }| {
            let matching = Match { scrutinee, pattern, origin };
            let alternative = self.unless_full(|this| {
                let then = this.bound_body(matching, *body);
                let at_body = origin.ranked(this.named[then].rank);
                let condition = this.test(matching, at_body);
                this.plain(Plain::If(condition, then, otherwise), at_body)
            });
            alternative.unwrap_or(otherwise)
        })
    }

    fn fallback(&mut self, scrutinee: ExprId, origin: Provenance) -> NamedId {
        // This copy is built only for its rank.
        let scrutinee = self.expr(scrutinee);
        let at_scrutinee = origin.ranked(self.named[scrutinee].rank);
        let message = self.text(NO_MATCH.chars().map(u32::from), origin);
        let abort = self.apply(Symbol::CASE_ABORT, [message], origin.ranked(Rank::VARIABLE));
        let (one, zero) = (self.plain(Plain::Number(1), origin), self.plain(Plain::Number(0), origin));
        self.plain(Plain::If(one, abort, zero), at_scrutinee)
    }

    /// The body under one lambda for each of the pattern's names, the least name outermost.
    fn bound_body(&mut self, matching: Match, body: ExprId) -> NamedId {
        let mut parts = self.parts(matching, |this, part, path| match *part {
            Pattern::Name(name) => Some((this.symbol(name), this.scrutinee_at(matching, path))),
            _ => None,
        });
        parts.sort_by_key(|&(name, _)| &self.linked.names[name]);
        parts.dedup_by_key(|&mut (name, _)| name);
        parts.iter().for_each(|&(name, _)| self.locals.bind(name, ()));
        let body = self.expr(body);
        self.locals.unbind(parts.len());
        let at_body = matching.origin.ranked(self.named[body].rank);
        parts.into_iter().rfold(body, |body, (name, part)| {
            let lambda = self.push(NamedExpr::Lambda(name, body), at_body);
            self.plain(Plain::App(lambda, part), at_body)
        })
    }

    fn test(&mut self, matching: Match, at_body: Provenance) -> NamedId {
        let numbers = self.literals(matching, |part| matches!(part, Pattern::Number(_)));
        let texts = self.literals(matching, |part| matches!(part, Pattern::Text(_)));
        let pairs = self.parts(matching, |this, part, path| {
            matches!(part, Pattern::Pair(..)).then(|| this.scrutinee_at(matching, path))
        });
        let shape = self.all(pairs, matching.origin.ranked(Rank::SHAPE));
        if numbers.is_empty() || texts.is_empty() {
            let equal = self.equal([numbers, texts].concat(), matching.origin);
            self.apply(Symbol::CASE_AND, [equal, shape], at_body)
        } else {
            let tests = vec![self.equal(numbers, matching.origin), self.equal(texts, matching.origin), shape];
            self.all(tests, at_body)
        }
    }

    /// For each wanted literal: that part of the scrutinee, and that part of the pattern.
    fn literals(&mut self, matching: Match, wanted: fn(&Pattern) -> bool) -> Vec<(NamedId, NamedId)> {
        self.parts(matching, |this, part, path| {
            wanted(part).then(|| {
                let pattern = this.pattern_term(matching.pattern, matching.origin);
                (this.scrutinee_at(matching, path), this.project(pattern, path, matching.origin))
            })
        })
    }

    fn parts<T>(
        &mut self,
        matching: Match,
        build: impl Fn(&mut Self, &Pattern, &[Step]) -> Option<T>,
    ) -> Vec<T> {
        let mut built = Vec::new();
        matching.pattern.visit(&mut |part, path| {
            built.extend(self.unless_full(|this| build(this, part, path)).flatten());
        });
        built
    }

    /// The pattern as a value, with 0 for each name and each `_`.
    fn pattern_term(&mut self, pattern: &Pattern, origin: Provenance) -> NamedId {
        with_stack(|| match pattern {
            Pattern::Name(..) | Pattern::Wildcard => self.plain(Plain::Number(0), origin),
            &Pattern::Number(literal) | &Pattern::Text(literal) => self.expr(literal),
            Pattern::Pair(left, right) => {
                let pair = Plain::Pair(self.pattern_term(left, origin), self.pattern_term(right, origin));
                self.plain(pair, origin)
            }
            Pattern::Annotated(inner, _) => self.pattern_term(inner, origin),
        })
    }

    fn scrutinee_at(&mut self, matching: Match, path: &[Step]) -> NamedId {
        let scrutinee = self.expr(matching.scrutinee);
        self.project(scrutinee, path, matching.origin)
    }

    fn project(&mut self, whole: NamedId, path: &[Step], origin: Provenance) -> NamedId {
        let origin = origin.ranked(self.named[whole].rank);
        path.iter().fold(whole, |pair, step| match step {
            Step::Left => self.plain(Plain::Left(pair), origin),
            Step::Right => self.plain(Plain::Right(pair), origin),
        })
    }

    fn equal(&mut self, literals: Vec<(NamedId, NamedId)>, origin: Provenance) -> NamedId {
        let (found, wanted) = literals.into_iter().unzip();
        let lists = [self.list(found, origin), self.list(wanted, origin)];
        self.apply(Symbol::CASE_LIST_EQUAL, lists, origin.ranked(Rank::VARIABLE))
    }

    fn all(&mut self, tests: Vec<NamedId>, origin: Provenance) -> NamedId {
        let and = self.push(NamedExpr::Var(Symbol::CASE_AND), origin);
        let arguments = [and, self.plain(Plain::Number(1), origin), self.list(tests, origin)];
        self.apply(Symbol::CASE_FOLDL, arguments, origin)
    }

    fn apply<const N: usize>(
        &mut self,
        function: Symbol,
        arguments: [NamedId; N],
        origin: Provenance,
    ) -> NamedId {
        let function = self.push(NamedExpr::Var(function), origin);
        arguments
            .into_iter()
            .fold(function, |function, argument| self.plain(Plain::App(function, argument), origin))
    }
}
