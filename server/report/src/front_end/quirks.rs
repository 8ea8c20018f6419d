//! Warns of code in the entry file that compiles, but does not do what it seems to.

use telomare_base::{Code, Diagnostic, ModuleId, TextRange};
use telomare_syntax::ast::{self, AstNode};
use telomare_syntax::scopes::{Capture, UseKind};

use super::endless::endless_recursion;
use super::{FrontEnd, own};
use crate::wording::fresh_name;

pub(super) fn quirks(front: &mut FrontEnd) {
    let parse = front.modules.entry().parse();
    for node in parse.syntax().descendants() {
        let lambda = || node.parent().and_then(ast::Lambda::cast);
        if let Some(triple) = ast::Recursion::cast(node.clone()) {
            endless_recursion(front, &triple);
        } else if let Some(wildcard) = ast::Wildcard::cast(node.clone()) {
            lambda().inspect(|lambda| wildcard_parameter(front, wildcard.range(), lambda));
        } else if let Some(pattern) = ast::AnnotatedPattern::cast(node.clone()).filter(|_| lambda().is_none())
        {
            pattern.annotation().inspect(|annotation| dropped_annotation(front, annotation.range()));
        }
    }
    for capture in parse.captures() {
        captured_scrutinee(front, &capture);
    }
    imports_in_comments(front);
}

fn wildcard_parameter(front: &mut FrontEnd, range: TextRange, lambda: &ast::Lambda) {
    let entry = front.modules.entry();
    // The parser has its own warning for `_name`.
    if entry.text()[range.end().into()..].starts_with(char::is_alphanumeric) {
        return;
    }
    let message = "A `_` parameter runs a whole `case` on every call, which takes thousands of steps. A \
                   name costs nothing.";
    let mut warning = Diagnostic::warning(Code::WildcardParameter, own(range), message);
    if front.has_time_for_fixes() {
        let is_used = entry.parse().scopes().uses_in(lambda.range()).iter().any(|it| &*it.name == "unused");
        let name = if is_used { fresh_name(front.modules, "unused") } else { "unused".into() };
        warning.fixes.extend(front.replacement(
            format!("Name it `{name}`"),
            &[range],
            ModuleId::ENTRY,
            &name,
        ));
    }
    front.report(warning);
}

fn dropped_annotation(front: &mut FrontEnd, range: TextRange) {
    let message = "This annotation is ignored: the compiler applies one only to a lambda's whole \
                   parameter, as in `\\(x : T) ->`.";
    front.report(Diagnostic::warning(Code::IgnoredAnnotation, front.modules.first_line(own(range)), message));
}

fn captured_scrutinee(front: &mut FrontEnd, Capture { captors, victim }: &Capture) {
    let scopes = front.modules.entry().parse().scopes();
    let Some(victim) = victim.map(|victim| scopes.binder(victim)) else { return };
    let captor = scopes.binder(captors[0]);
    let message = format!(
        "This `{}` hides the one that is being matched, so the compiler takes `{}` from this part \
         instead of from the whole.",
        captor.name, victim.name
    );
    let mut warning = Diagnostic::warning(Code::CapturedScrutinee, own(captor.range), message);
    let namesakes = captors.iter().map(|&id| scopes.binder(id)).filter(|it| it.name == captor.name);
    let uses = scopes.uses.iter().filter(|it| it.kind == UseKind::Written && it.local == Some(captors[0]));
    let ranges = namesakes.map(|it| it.range).chain(uses.map(|it| it.range));
    warning.fixes.extend(front.rename(captor.range, ranges));
    front.report(warning);
}

fn imports_in_comments(front: &mut FrontEnd) {
    let entry = front.modules.entry();
    for (name, range) in entry.scanned_imports() {
        if front.modules.find(name).is_some() && entry.import_at(range.start()).is_none() {
            let message = format!(
                "The compiler loads `{name}.tel` for this line, although it is in a comment \
                 or a string, and fails without it."
            );
            front.report(Diagnostic::warning(Code::MisleadingSyntax, own(range), message));
        }
    }
}
