//! The edit that writes a budget.

use telomare_base::{Fix, ModuleId, TextRange, TextSize, exact_figure};
use telomare_report::Report;
use telomare_syntax::ast::{AstNode, Binding};
use telomare_syntax::directives::{Budget, Resource};
use telomare_syntax::line_break;

use super::wording::ShownBounds;

/// Writes or updates the `-- @budget` comment of the definition that starts on the line of `offset`.
pub fn budget_fix(report: &Report, offset: TextSize) -> Option<Fix> {
    let module = report.modules.entry();
    let text = module.text();
    let line_start = text[..offset.into()].rfind('\n').map_or(0, |end| end + 1);
    let from_word = text[line_start..].trim_start_matches([' ', '\t', '\u{feff}']);
    let start = TextSize::of(text) - TextSize::of(from_word);
    let function = report.functions.iter().find(|function| {
        function.definition.span.module == ModuleId::ENTRY && function.definition.span.range.start() == start
    })?;
    let bounds = ShownBounds::of_function(report, function).filter(ShownBounds::is_called)?;
    let [cells, steps] =
        [bounds.cells.known()?, bounds.steps.known()?].map(|it| round_up(it.constant_part()));

    let comment = Budget(vec![(Resource::Cells, cells), (Resource::Steps, steps)]).to_comment();
    let figures = format!("{} cells and {} steps", exact_figure(cells), exact_figure(steps));
    let name = module.parse().syntax().covering_element(function.definition.span.range);
    let mut directives = name.ancestors().find_map(Binding::cast)?.directives();
    if let Some(old) = directives.find(|old| old.name() == Budget::NAME) {
        return (text[old.range()] != comment)
            .then(|| Fix::replace(format!("Set the budget to {figures}"), old.range(), comment));
    }
    let line_break = line_break(text);
    let indent = text[line_start..start.into()].trim_start_matches('\u{feff}');
    let inserted = format!("{comment}{line_break}{indent}");
    Some(Fix::replace(format!("Add a budget of {figures}"), TextRange::empty(start), inserted))
}

/// To two digits, which reads well and leaves a little room.
fn round_up(figure: u64) -> u64 {
    let unit = 10_u64.pow(figure.checked_ilog10().unwrap_or(0).saturating_sub(1));
    figure.div_ceil(unit).saturating_mul(unit)
}
