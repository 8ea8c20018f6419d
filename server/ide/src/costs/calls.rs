//! What a call hierarchy says beside each definition.

use rustc_hash::FxHashMap;
use telomare_base::Span;
use telomare_report::{Function, Report};

use super::View;
use super::formulas::brief;
use super::wording::ShownBounds;
use crate::navigation::Callable;

impl View {
    /// The bounds on one call of a definition.
    pub fn call_bounds(&self, callable: &Callable) -> Option<String> {
        let report = self.program();
        let bounds = ShownBounds::of_function(report, function(report, callable)?)?;
        Some(bounds.line(brief(&bounds)))
    }

    /// The share of the slowest turn that goes to the calls of `callee` which `caller` has written.
    pub fn call_share(&self, caller: &Callable, callee: &Callable) -> Option<String> {
        let report = self.program();
        let profile = &report.program.as_ref()?.slowest.as_ref()?.profile;
        let (caller, called) = (&function(report, caller)?.definition, function(report, callee)?.id);
        let name = callee.name.rsplit('.').next();
        let mut mentioning = FxHashMap::default();
        let (mut part, mut whole) = (0, 0);
        for (calls, steps) in profile {
            // A function that is passed to `map` is called from there, but is the work of whoever named it.
            let before =
                calls.iter().position(|&call| call == called).map_or(&[][..], |place| &calls[..place]);
            let author =
                before.iter().rev().map(|&id| (id, &report.function(id).definition)).find(|(id, it)| {
                    *mentioning.entry(*id).or_insert_with(|| {
                        let mut uses = report.modules[it.span.module].parse().scopes().written_uses();
                        uses.any(|used| {
                            it.extent.contains_range(used.range) && used.name.rsplit('.').next() == name
                        })
                    })
                });
            let is_callers =
                author.is_some_and(|(_, it)| Span::new(caller.span.module, caller.extent).contains(it.span));
            part += if is_callers { u128::from(*steps) } else { 0 };
            whole += u128::from(*steps);
        }
        (part > 0).then(|| format!("{}% of the slowest turn", (part * 100).div_ceil(whole)))
    }
}

/// Of a module's copies, one that `main` calls. A report on another text of the module has none.
fn function<'a>(report: &'a Report, callable: &Callable) -> Option<&'a Function> {
    let (module, _) = report.modules.iter().find(|(_, module)| {
        module.identity() == callable.module.identity() && module.text() == callable.module.text()
    })?;
    let is_it = |it: &&Function| {
        it.definition.span.module == module && it.definition.span.range == callable.name_range
    };
    report.functions.iter().filter(is_it).min_by_key(|function| function.called.is_none())
}
