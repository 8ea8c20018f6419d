//! `-- @budget cells 25000 steps 2000000`, above a definition, limits the constant part of its bound.

use rustc_hash::FxHashMap;
use telomare_base::{Code, Diagnostic, ModuleId, Span, exact_figure};
use telomare_bound::Estimate;
use telomare_syntax::ast::{AstNode, Binding};
use telomare_syntax::directives::{Budget, Resource};

use crate::{Cost, Function, Report};

/// The budgets that are broken or cannot be read, in every module.
pub(crate) fn check(report: &Report) -> Vec<Diagnostic> {
    let mut faults = Vec::new();
    for (id, module) in report.modules.iter().filter(|(_, module)| module.text().contains(Budget::NAME)) {
        let mut owners = FxHashMap::default();
        for binding in module.parse().syntax().descendants().filter_map(Binding::cast) {
            owners.extend(binding.directives().map(|directive| (directive.range(), binding.clone())));
        }
        let functions: FxHashMap<_, _> =
            report.functions.iter().map(|function| (function.definition.span, function)).collect();
        for directive in module.parse().directives().filter(|it| it.name() == Budget::NAME) {
            let span = Span::new(id, directive.range());
            let owner = owners.get(&span.range).ok_or("A budget must stand directly above its definition.");
            match Budget::read(&directive).and_then(|budget| Ok((budget, owner?))) {
                Err(problem) => faults.push(Diagnostic::error(Code::BudgetSyntax, span, problem)),
                Ok((budget, binding)) => {
                    let names = binding.names().map(|name| Span::new(id, name.range()));
                    for function in names.filter_map(|name| functions.get(&name)) {
                        faults.extend(enforce(report, function, &budget, span));
                    }
                }
            }
        }
    }
    faults
}

fn enforce(report: &Report, function: &Function, budget: &Budget, comment: Span) -> Vec<Diagnostic> {
    // A library's budgets hold in the programs that call it.
    let Some(program) = &report.program else { return Vec::new() };
    let never_called = Cost::unknown("`main` never calls it");
    let cost = match &function.called {
        _ if report.is_main(function) => &program.any,
        Some(called) => &called.cost,
        None if comment.module == ModuleId::ENTRY => &never_called,
        None => return Vec::new(),
    };
    let name = &function.definition.name;
    let breach = |&(resource, limit): &(Resource, u64)| {
        let estimate = if resource == Resource::Cells { &cost.cells } else { &cost.steps };
        let unit = resource.name();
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
    budget.0.iter().filter_map(breach).map(diagnostic).collect()
}
