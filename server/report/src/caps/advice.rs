//! How to get a cap that suffices from the compiler itself. Advice is tried before it is given.

use telomare_analysis::{CapsChoice, Findings, Runnable, Tier};
use telomare_base::{Cancelled, Edit, ModuleId, Related, TextRange};
use telomare_machine::{Outcome, RunLimits};
use telomare_search::Overflow;
use telomare_syntax::ast::{self, AstNode, Expr};
use telomare_syntax::reindent;

use crate::analyzer::Trials;
use crate::sizing::calls::calls_into_site;
use crate::sizing::refinements::misleading_refinement;
use crate::sizing::{SizedProgram, own};
use crate::source::SourceProgram;

/// Each trial sizes the program again.
const MOST_TRIALS: usize = 2;

pub(super) struct Advice {
    pub sentence: String,
    pub place: Related,
}

pub(super) fn find(
    findings: &Findings,
    source: &SourceProgram,
    overflow: &Overflow,
    trials: &mut Trials,
) -> Result<Option<Advice>, Cancelled> {
    let is_compilers = findings.compiled.caps_choice == CapsChoice::Compiler;
    let Some(sized) = SizedProgram::new(&findings.compiled).filter(|_| is_compilers) else { return Ok(None) };
    if let Some(span) = misleading_refinement(&sized, overflow.site) {
        let sentence = format!(
            "The likely cause is the refinement on line {}, as its warning explains.",
            source.line(span)
        );
        let place = Related { span: source.modules.first_line(span), message: "the refinement".to_owned() };
        return Ok(Some(Advice { sentence, place }));
    }
    let calls = calls_into_site(source, overflow.site, &overflow.calls);
    let own_calls = calls.iter().rev().filter(|call| call.span.module == ModuleId::ENTRY);
    let applications = own_calls.filter_map(|call| source.around::<ast::Application>(call.span).next());
    let moves = applications.flat_map(|call| moves_into_arms(source, &call));
    let has_time = findings.measured.as_ref().is_some_and(|measured| measured.tier > Tier::Quick);
    for (branch, edit) in moves.take(if has_time { MOST_TRIALS } else { 0 }) {
        let entry = source.modules.entry();
        let text = Edit::apply_all(&reindent(entry.parse(), entry.text(), vec![edit]), entry.text());
        let edited = trials.findings(&source.modules.with_entry_text(text), CapsChoice::Compiler)?;
        let last = Runnable::new(&edited.compiled)
            .and_then(|it| it.replay(&overflow.lines, RunLimits::BRIEF, trials.cancel));
        if last.is_some_and(|turn| matches!(turn.outcome, Outcome::Data(_))) {
            let sentence = format!(
                "The compiler sizes it for only one arm of the `if` on line {}; making the call in each of that \
                 `if`'s arms mends that.",
                source.line(own(&branch))
            );
            let place =
                Related { span: source.modules.first_line(own(&branch)), message: "the `if`".to_owned() };
            return Ok(Some(Advice { sentence, place }));
        }
    }
    trials.cancel.check().map(|()| None)
}

/// For each operand that is an `if`, or names one: that `if`, and the call written in both its arms.
fn moves_into_arms(source: &SourceProgram, call: &ast::Application) -> Vec<(ast::If, Edit)> {
    let text = source.modules.entry().text();
    let branch_of = |operand: Expr| match operand.without_parens()? {
        Expr::Variable(name) => source.inputs().definition(&name, &source.root)?.value()?.without_parens(),
        other => Some(other),
    };
    let moved = |operand: Expr| {
        let Expr::If(branch) = branch_of(operand.clone())? else { return None };
        let before = &text[TextRange::new(call.range().start(), operand.range().start())];
        let after = &text[TextRange::new(operand.range().end(), call.range().end())];
        let [condition, then, otherwise] =
            [branch.condition()?, branch.then_branch()?, branch.else_branch()?]
                .map(|part| source.text(&part));
        let text = format!("(if {condition} then {before}({then}){after} else {before}({otherwise}){after})");
        Some((branch, Edit { range: call.range(), text }))
    };
    std::iter::once(call.function()).chain(call.arguments()).filter_map(moved).collect()
}
