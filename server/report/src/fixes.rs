//! Fixes for missing and misread refinements. Each is offered only after the edited text is analysed.

mod bounding;
mod insert;
mod validators;
mod writer;

use telomare_analysis::{CapsChoice, Compiled, compile};
use telomare_base::{Cancel, Cancelled, Code, Diagnostic, Fix, Verdict};
use telomare_lower::Modules;
use telomare_sizing::Conclusion;
use telomare_syntax::reindent;

use self::bounding::bounding_fix;
use self::validators::validator_fixes;
use crate::sizing::SizedProgram;

/// Whether [`tried_fixes`] can have anything for such a diagnostic.
pub fn has_tried_fixes(code: Code) -> bool {
    matches!(code, Code::UnboundedInput | Code::OverBudget | Code::ReferenceCrash | Code::InvertedRefinement)
}

/// The fixes to the entry file that are seen to work. It compiles the file a few times.
pub fn tried_fixes(
    modules: &Modules,
    diagnostic: &Diagnostic,
    cancel: &Cancel,
) -> Result<Vec<Fix>, Cancelled> {
    let before = compile(modules, None, cancel)?;
    let is_misread =
        before.sizing.as_ref().is_some_and(|it| matches!(it.conclusion, Conclusion::Misread { .. }));
    if matches!(diagnostic.code, Code::UnboundedInput | Code::OverBudget) && !is_misread {
        return Ok(Vec::from_iter(bounding_fix(&before, cancel)?));
    }
    let Some(sized) = SizedProgram::new(&before) else { return Ok(Vec::new()) };
    let count =
        |sized: &SizedProgram| sized.diagnostics().iter().filter(|it| it.code == diagnostic.code).count();
    let mut fixes = Vec::new();
    for fix in validator_fixes(&sized, diagnostic) {
        let fix = reindented(modules, fix);
        let edited = modules.with_entry_text(fix.apply(modules.entry().text()));
        let after = compile(&edited, Some(CapsChoice::Compiler), cancel)?;
        let is_mended = SizedProgram::new(&after).is_some_and(|after| count(&after) < count(&sized));
        fixes.extend((is_mended && is_no_worse(&after, &before)).then_some(fix));
    }
    Ok(fixes)
}

/// The fix with the lines moved that hang from its edits.
fn reindented(modules: &Modules, fix: Fix) -> Fix {
    let entry = modules.entry();
    Fix { edits: reindent(entry.parse(), entry.text(), fix.edits), ..fix }
}

/// Mending a validator may uncover a missing bound, but not in a program that sized before.
fn is_no_worse(after: &Compiled, before: &Compiled) -> bool {
    let lacks_bound =
        after.sizing.as_ref().is_some_and(|it| matches!(it.conclusion, Conclusion::UnboundedInput { .. }));
    after.verdict == Verdict::Ok || lacks_bound && before.verdict != Verdict::Ok
}
