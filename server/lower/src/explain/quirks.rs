//! Warns of code in the entry file that compiles, but does not do what it seems to.

use rustc_hash::FxHashSet;
use telomare_base::{Code, Diagnostic, ModuleId, Span, TextRange};

use super::Explainer;
use crate::names::Symbol;
use crate::plain::Plain;
use crate::surface::{Alternative, Expr, ExprId, Pattern, Surface};
use crate::variables::Variables;

impl Explainer<'_> {
    pub(super) fn quirks(&mut self) {
        let surface = self.modules.entry().surface();
        let mut variables = Variables::new(surface);
        for node in &surface.nodes {
            match &node.expr {
                &Expr::Plain(Plain::Triple(_, step, _)) => {
                    if let Some(call) = unchanged_call(surface, &mut variables, step) {
                        self.endless_recursion(own(call));
                    }
                }
                Expr::Case(scrutinee, alternatives) => {
                    let is_parameter =
                        matches!(surface[*scrutinee].expr, Expr::Var(name) if surface.names.is_hidden(name));
                    if is_parameter
                        && let Alternative { pattern: Pattern::Wildcard(range), body } = alternatives[0]
                    {
                        self.wildcard_parameter(range, body);
                    }
                    let used = variables.free_names(*scrutinee);
                    for alternative in alternatives {
                        self.dropped_annotations(&alternative.pattern);
                        self.captures(alternative, &used, &mut variables);
                    }
                }
                _ => {}
            }
        }
        self.imports_in_comments();
    }

    fn endless_recursion(&mut self, call: Span) {
        let subject = self.quote(call, "This call");
        let message = format!(
            "{subject} passes on unchanged what the test looks at, so the recursion never ends \
             once it starts. Pass a smaller part of it."
        );
        self.report(Diagnostic::warning(Code::EndlessRecursion, self.modules.first_line(call), message));
    }

    fn wildcard_parameter(&mut self, range: TextRange, body: ExprId) {
        let entry = self.modules.entry();
        // The parser has its own warning for `_name`.
        if entry.text()[range.end().into()..].starts_with(char::is_alphanumeric) {
            return;
        }
        let message = "A `_` parameter runs a whole `case` on every call, which takes thousands of steps. A \
                       name costs nothing.";
        let mut warning = Diagnostic::warning(Code::WildcardParameter, own(range), message);
        if self.has_time_for_fixes() {
            let surface = entry.surface();
            let used = Variables::new(surface).free_names(body);
            let is_used = surface.names.get("unused").is_some_and(|name| used.contains(&name));
            let name = if is_used { self.fresh_name("unused") } else { "unused".into() };
            warning.fixes.extend(self.replacement(
                format!("Name it `{name}`"),
                &[range],
                ModuleId::ENTRY,
                &name,
            ));
        }
        self.report(warning);
    }

    fn dropped_annotations(&mut self, pattern: &Pattern) {
        for annotation in pattern.annotations() {
            let span = self.modules.first_line(own(self.modules.entry().surface()[annotation].range));
            let message = "This annotation is ignored: the compiler applies one only to a lambda's whole \
                           parameter, as in `\\(x : T) ->`.";
            self.report(Diagnostic::warning(Code::IgnoredAnnotation, span, message));
        }
    }

    /// The reference binds a pattern's names in sorted order, each to a part of its own copy of the
    /// scrutinee. A name that the scrutinee uses thus changes the value of those after it.
    fn captures(
        &mut self,
        alternative: &Alternative,
        scrutinee_uses: &FxHashSet<Symbol>,
        variables: &mut Variables,
    ) {
        let names = &self.modules.entry().surface().names;
        let bound = alternative.pattern.names();
        let captors = bound.iter().filter(|(name, _)| scrutinee_uses.contains(name));
        let Some(&(captor, range)) = captors.min_by_key(|&&(name, _)| &names[name]) else { return };
        let body_uses = variables.free_names(alternative.body);
        let Some(&(victim, _)) =
            bound.iter().find(|(name, _)| names[*name] > names[captor] && body_uses.contains(name))
        else {
            return;
        };
        let (captor_name, victim) = (&names[captor], &names[victim]);
        let message = format!(
            "This `{captor_name}` hides the one that is being matched, so the compiler takes \
             `{victim}` from this part instead of from the whole."
        );
        let mut warning = Diagnostic::warning(Code::CapturedScrutinee, own(range), message);
        let binders: Vec<_> =
            bound.iter().filter(|&&(name, _)| name == captor).map(|&(_, range)| range).collect();
        warning.fixes.extend(self.rename(&binders, [alternative.body]));
        self.report(warning);
    }

    fn imports_in_comments(&mut self) {
        let entry = self.modules.entry();
        for (name, range) in entry.scanned_imports() {
            if self.modules.find(name).is_some() && entry.surface().import_at(range.start()).is_none() {
                let message = format!(
                    "The compiler loads `{name}.tel` for this line, although it is in a comment \
                     or a string, and fails without it."
                );
                self.report(Diagnostic::warning(Code::MisleadingSyntax, own(range), message));
            }
        }
    }
}

fn own(range: TextRange) -> Span {
    Span::new(ModuleId::ENTRY, range)
}

/// A call in the step `\recur x … -> body` that gives `recur` the same arguments. The test sees only
/// the first, so that one is enough unless a branch could end the recursion.
fn unchanged_call(surface: &Surface, variables: &mut Variables, step: ExprId) -> Option<TextRange> {
    let (mut parameters, mut body) = (Vec::new(), step);
    while let Expr::Lambda(parameter, inner) = surface[body].expr {
        parameters.push(parameter);
        body = inner;
    }
    let free: FxHashSet<_> = variables.free(body).into_iter().collect();
    if parameters.len() < 2 || free.is_empty() {
        return None;
    }
    let is_parameter = |term: ExprId, place: usize| free.contains(&(parameters[place], surface[term].range));
    let applies = |mut call: ExprId, arguments: usize| {
        (1..=arguments).rev().all(|place| match surface[call].expr {
            Expr::Plain(Plain::App(function, argument)) if is_parameter(argument, place) => {
                call = function;
                true
            }
            _ => false,
        }) && is_parameter(call, 0)
    };
    // A node's parts come just before it.
    let inside = (0..=body.index())
        .rev()
        .map(ExprId::new)
        .take_while(|&term| surface[step].range.contains_range(surface[term].range));
    let has_branch =
        inside.clone().any(|term| matches!(surface[term].expr, Expr::Plain(Plain::If(..)) | Expr::Case(..)));
    let mut calls =
        inside.filter(|&term| applies(term, parameters.len() - 1) || !has_branch && applies(term, 1));
    calls.next().map(|call| surface[call].range)
}
