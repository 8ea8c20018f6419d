//! The edit that writes a budget, and the place of the lens.

use telomare_analysis::Report;
use telomare_base::{Fix, ModuleId, TextRange, TextSize, exact_figure};
use telomare_lower::Module;
use telomare_syntax::ast::{AstNode, Binding, Item};

use super::wording::Bounds;

/// Where a module defines `main`, if it does.
pub fn main_name(module: &Module) -> Option<TextRange> {
    module.parse().tree().items().find_map(|item| match item {
        Item::Definition(definition) => {
            Some(definition.name()).filter(|it| it.text() == "main").map(|it| it.range())
        }
        Item::Import(_) | Item::ListDefinition(_) => None,
    })
}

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
    let bounds = Bounds::of_function(report, function).filter(Bounds::is_called)?;
    let [cells, steps] =
        [bounds.cells.known()?, bounds.steps.known()?].map(|it| round_up(it.constant_part()));

    let comment = format!("-- @budget cells {cells} steps {steps}");
    let figures = format!("{} cells and {} steps", exact_figure(cells), exact_figure(steps));
    let comments = module
        .parse()
        .syntax()
        .covering_element(function.definition.span.range)
        .ancestors()
        .find_map(Binding::cast)?
        .comments();
    let is_budget =
        |text: &str| text.strip_prefix("--").is_some_and(|it| it.trim_start().starts_with("@budget"));
    if let Some(old) = comments.iter().find(|old| is_budget(old.text())) {
        let old_text = old.text().trim_end();
        let range = TextRange::at(old.text_range().start(), TextSize::of(old_text));
        return (old_text != comment)
            .then(|| Fix::replace(format!("Set the budget to {figures}"), range, comment));
    }
    let line_break = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let indent = text[line_start..start.into()].trim_start_matches('\u{feff}');
    let inserted = format!("{comment}{line_break}{indent}");
    Some(Fix::replace(format!("Add a budget of {figures}"), TextRange::empty(start), inserted))
}

/// To two digits, which reads well and leaves a little room.
fn round_up(figure: u64) -> u64 {
    let unit = 10_u64.pow(figure.checked_ilog10().unwrap_or(0).saturating_sub(1));
    figure.div_ceil(unit).saturating_mul(unit)
}
