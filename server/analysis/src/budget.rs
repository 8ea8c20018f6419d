//! `-- @budget cells 25000 steps 2000000`, above a definition, limits the constant part of its bound.

use telomare_base::{Code, Diagnostic, ModuleId, Span, exact_figure};
use telomare_bound::Estimate;
use telomare_syntax::ast::{AstNode, Binding};
use telomare_syntax::{SyntaxKind, SyntaxToken};

use crate::{Cost, Function, Report};

const MARK: &str = "@budget";
const FORM: &str = "Write it as `-- @budget cells 25000 steps 2000000`; either unit may be left out.";

/// The budgets that are broken or cannot be read, in every module.
pub(crate) fn check(report: &Report) -> Vec<Diagnostic> {
    let mut faults = Vec::new();
    for (id, module) in report.modules.iter().filter(|(_, module)| module.text().contains(MARK)) {
        let root = module.parse().syntax();
        let tokens = root.descendants_with_tokens().filter_map(|element| element.into_token());
        let mut owners = rustc_hash::FxHashMap::default();
        for binding in root.descendants().filter_map(Binding::cast) {
            owners.extend(
                binding.comments().into_iter().map(|comment| (comment.text_range(), binding.clone())),
            );
        }
        let functions: rustc_hash::FxHashMap<_, _> =
            report.functions.iter().map(|function| (function.definition.span, function)).collect();
        for comment in tokens.filter(|token| token.kind() == SyntaxKind::LineComment) {
            let span = Span::new(id, comment.text_range());
            let Some(limits) = read(&comment) else { continue };
            let misplaced = "A budget must stand directly above its definition.";
            match limits.and_then(|limits| Ok((limits, owners.get(&span.range).ok_or(misplaced)?))) {
                Err(problem) => faults.push(Diagnostic::error(Code::BudgetSyntax, span, problem)),
                Ok((limits, binding)) => {
                    let names = binding.names().map(|name| Span::new(id, name.syntax().text_range()));
                    for function in names.filter_map(|name| functions.get(&name)) {
                        faults.extend(enforce(report, function, &limits, span));
                    }
                }
            }
        }
    }
    faults
}

#[derive(Clone, Copy, PartialEq)]
enum Unit {
    Cells,
    Steps,
}

/// None for a comment that is no budget.
fn read(comment: &SyntaxToken) -> Option<Result<Vec<(Unit, u64)>, String>> {
    let words: Vec<&str> = comment.text().trim_start_matches('-').split_whitespace().collect();
    let [MARK, words @ ..] = &words[..] else { return None };
    let limit = |pair: &[&str]| {
        let unit = match pair[0] {
            "cells" => Unit::Cells,
            "steps" => Unit::Steps,
            other => return Err(format!("`{other}` is no unit of a budget. {FORM}")),
        };
        let figure = pair.get(1).and_then(|figure| figure.replace([',', '_'], "").parse().ok());
        Ok((unit, figure.ok_or_else(|| format!("`{}` needs a whole number after it. {FORM}", pair[0]))?))
    };
    Some(if words.is_empty() {
        Err(format!("This budget is empty. {FORM}"))
    } else {
        words.chunks(2).map(limit).collect()
    })
}

fn enforce(report: &Report, function: &Function, limits: &[(Unit, u64)], comment: Span) -> Vec<Diagnostic> {
    // A library's budgets hold in the programs that call it.
    let Some(program) = &report.program else { return Vec::new() };
    let is_main =
        program.main.is_some_and(|main| report.functions[main.index()].definition == function.definition);
    let never_called = Cost::unknown("`main` never calls it");
    let cost = match &function.called {
        _ if is_main => &program.any,
        Some(called) => &called.cost,
        None if comment.module == ModuleId::ENTRY => &never_called,
        None => return Vec::new(),
    };
    let name = &function.definition.name;
    let breach = |&(unit, limit): &(Unit, u64)| {
        let (estimate, unit) =
            if unit == Unit::Cells { (&cost.cells, "cells") } else { (&cost.steps, "steps") };
        let budget = exact_figure(limit);
        match estimate {
            Estimate::Unknown(reason) => {
                Some(format!("`{name}` has a budget of {budget} {unit}, but no bound: {reason}."))
            }
            Estimate::Known(bound) => {
                bound.constant_part().checked_sub(limit).filter(|&over| over > 0).map(|over| {
                    format!(
                        "`{name}` may take {bound} {unit}, which is {} over its budget of {budget}.",
                        exact_figure(over)
                    )
                })
            }
        }
    };
    let diagnostic = |message| match report.modules.entry_import(comment.module) {
        Some(import) => {
            Diagnostic::error(Code::BudgetExceeded, import, message).with_related(comment, "the budget")
        }
        None => Diagnostic::error(Code::BudgetExceeded, comment, message),
    };
    limits.iter().filter_map(breach).map(diagnostic).collect()
}
