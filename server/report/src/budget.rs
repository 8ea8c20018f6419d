//! `-- @budget cells 25000 steps 2000000`, above a definition, limits the constant part of its bound.

use rustc_hash::FxHashMap;
use telomare_base::{Code, Diagnostic, ModuleId, Span, exact_figure};
use telomare_bound::Estimate;
use telomare_syntax::ast::AstNode;
use telomare_syntax::directives::{Budget, Order, Resource};

use crate::directives::owners;
use crate::{Cost, Function, Report};

/// A budget, with one of the definitions that it stands above.
struct Held<'a> {
    comment: Span,
    budget: Budget,
    name: Span,
    /// None if nothing can call it.
    cost: Option<&'a Cost>,
}

impl Report {
    /// The cost that a budget above the function limits.
    pub fn limited_cost<'a>(&'a self, function: &'a Function) -> Option<&'a Cost> {
        let program = self.program.as_ref()?;
        if self.is_main(function) {
            Some(&program.session.cost)
        } else {
            Some(&function.called.as_ref()?.cost)
        }
    }

    /// The budget comments that this program is held to, in any of its modules.
    pub fn enforced_budgets(&self) -> Vec<Span> {
        budgets(self).into_iter().filter(|held| held.cost.is_some()).map(|held| held.comment).collect()
    }
}

/// The budgets that are exceeded, and those of the entry file that nothing holds it to.
pub(crate) fn check(report: &Report) -> Vec<Diagnostic> {
    let never_called = Cost::unknown("`main` never calls it");
    let mut faults = Vec::new();
    for held in budgets(report) {
        match held.cost {
            Some(cost) => faults.extend(enforce(report, &held, cost)),
            None if held.comment.module != ModuleId::ENTRY => {}
            None if report.program.is_some() => faults.extend(enforce(report, &held, &never_called)),
            // In a broken file, the fault may hide `main`.
            None if report.compiles => faults.push(unenforced(report, &held)),
            None => {}
        }
    }
    faults
}

fn budgets(report: &Report) -> Vec<Held<'_>> {
    let mut budgets = Vec::new();
    for (id, module) in report.modules.iter() {
        let owners = owners(module.parse());
        for directive in module.parse().directives() {
            let comment = Span::new(id, directive.range());
            if let (Ok(Order::Budget(budget)), Some(binding)) =
                (directive.reading, owners.get(&comment.range))
            {
                let names = binding.names().map(|name| Span::new(id, name.range()));
                budgets.extend(names.map(|name| Held { comment, budget: budget.clone(), name, cost: None }));
            }
        }
    }
    if !budgets.is_empty() {
        let functions: FxHashMap<_, _> = report.functions.iter().map(|it| (it.definition.span, it)).collect();
        for held in &mut budgets {
            held.cost = functions.get(&held.name).and_then(|function| report.limited_cost(function));
        }
    }
    budgets
}

fn enforce(report: &Report, held: &Held, cost: &Cost) -> Vec<Diagnostic> {
    let name = report.modules.text(held.name);
    let breach = |&(resource, limit): &(Resource, u64)| {
        let estimate = if resource == Resource::Cells { &cost.cells } else { &cost.steps };
        let (unit, budget) = (resource.name(), exact_figure(limit));
        let message = match estimate {
            Estimate::Unknown(reason) => {
                format!("`{name}` has a budget of {budget} {unit}, but no bound: {reason}.")
            }
            Estimate::Known(bound) => {
                let over = exact_figure(bound.constant_part().checked_sub(limit).filter(|&over| over > 0)?);
                let session =
                    report.program.iter().map(|it| &it.session).find(|it| std::ptr::eq(&it.cost, cost));
                let state = session.and_then(|it| it.state_cells).map(exact_figure);
                let state =
                    state.map(|it| format!(" Up to {it} of those are for the state.")).unwrap_or_default();
                format!(
                    "`{name}` may take {bound} {unit}, which is {over} over its budget of {budget}.{state}"
                )
            }
        };
        let error = match report.modules.entry_import(held.comment.module) {
            Some(import) => Diagnostic::error(Code::BudgetExceeded, import, message)
                .with_related(held.comment, "the budget"),
            None => Diagnostic::error(Code::BudgetExceeded, held.comment, message),
        };
        // A tighter bound may still meet it.
        Some(Diagnostic { is_provisional: held.cost.is_some() && report.compiles, ..error })
    };
    held.budget.0.iter().filter_map(breach).collect()
}

/// Whoever knows of a program that does enforce it takes this away again.
fn unenforced(report: &Report, held: &Held) -> Diagnostic {
    let name = report.modules.text(held.name);
    let advice = if strsim::osa_distance(&name.to_lowercase(), "main") <= 1 {
        "Did you mean `main`?"
    } else {
        "Check it together with one that does."
    };
    let message = format!(
        "Nothing enforces this budget: the file has no `main`, and no program at hand calls `{name}`. {advice}"
    );
    Diagnostic::error(Code::BudgetUnenforced, held.comment, message)
}
