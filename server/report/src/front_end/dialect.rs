//! What is said of a program for a later compiler. Anything more would be false for that compiler.

use telomare_base::{Code, Diagnostic, Span};
use telomare_lower::Modules;

/// `sign` is the definition that gives the dialect away.
pub(super) fn notice(modules: &Modules, sign: Span) -> Diagnostic {
    let message = "This is written for a later Telomare compiler, with another Prelude, other checks and other \
                   costs, so there are no figures, runs or fixes. The analyzer follows commit e7c1fe1. To get it \
                   and its Prelude, clone https://github.com/Stand-In-Language/stand-in-language and run \
                   `git checkout e7c1fe1`.";
    match modules.entry_import(sign.module) {
        Some(import) => Diagnostic::error(Code::LaterDialect, import, message)
            .with_related(sign, "only a later compiler can use this `and`"),
        None => Diagnostic::error(Code::LaterDialect, sign, message),
    }
}

/// Leaves only the notice and the syntax errors, without fixes.
pub(crate) fn withhold(modules: &Modules, diagnostics: &mut Vec<Diagnostic>) {
    if modules.later_dialect().is_some() {
        diagnostics.retain(|diagnostic| matches!(diagnostic.code, Code::LaterDialect | Code::Syntax));
        diagnostics.iter_mut().for_each(|diagnostic| diagnostic.fixes.clear());
    }
}
