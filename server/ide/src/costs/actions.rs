//! The edit that writes a budget.

use telomare_base::{Fix, ModuleId, Span, TextRange, TextSize, exact_figure};
use telomare_report::Report;
use telomare_syntax::ast::{AstNode, Binding};
use telomare_syntax::directives::{Budget, DirectiveKind, Resource};
use telomare_syntax::line_break;

use super::wording::ShownBounds;

/// Writes or updates the `-- @budget` comment of the definition that starts on the line of `offset`.
pub fn budget_fix(report: &Report, offset: TextSize) -> Option<Fix> {
    let module = report.modules.entry();
    let text = module.text();
    let line_start = text[..offset.into()].rfind('\n').map_or(0, |end| end + 1);
    let from_word = text[line_start..].trim_start_matches([' ', '\t', '\u{feff}']);
    let start = TextSize::of(text) - TextSize::of(from_word);
    let tree = Some(module.parse().syntax()).filter(|tree| tree.text_range().contains(start))?;
    let token = tree.token_at_offset(start).right_biased()?;
    let binding =
        token.parent_ancestors().find_map(Binding::cast).filter(|it| it.range().start() == start)?;

    // The budget of a list definition holds for each of its names.
    let (mut cells, mut steps) = (0, 0);
    for name in binding.names().map(|name| Span::new(ModuleId::ENTRY, name.range())) {
        let function = report.functions.iter().find(|function| function.definition.span == name)?;
        let bounds = ShownBounds::of_function(report, function).filter(ShownBounds::is_called)?;
        cells = round_up(bounds.cells.known()?.constant_part()).max(cells);
        steps = round_up(bounds.steps.known()?.constant_part()).max(steps);
    }

    let comment = Budget(vec![(Resource::Cells, cells), (Resource::Steps, steps)]).to_comment();
    let figures = format!("{} cells and {} steps", exact_figure(cells), exact_figure(steps));
    if let Some(old) = binding.directives().find(|old| old.kind == DirectiveKind::Budget) {
        // One that cannot be read may hold the author's own words.
        let range = old.range_without_reason();
        return (old.reading.is_ok() && text[range] != comment)
            .then(|| Fix::replace(format!("Set the budget to {figures}"), range, comment));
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
