//! The edit that writes a budget.

use telomare_base::{Fix, Span, TextRange, TextSize, exact_figure};
use telomare_lower::Module;
use telomare_report::Cost;
use telomare_syntax::ast::{AstNode, Binding};
use telomare_syntax::directives::{Budget, DirectiveKind, Resource};
use telomare_syntax::{SyntaxToken, line_break};

use super::View;

/// Whether the line of `offset` starts a definition that `main` calls, and that has bounds or may yet get them.
pub fn takes_budget(view: &View, offset: TextSize) -> bool {
    let costs = binding_on_line(view.own().modules.entry(), offset).and_then(|it| costs(view, &it));
    costs.is_some_and(|costs| {
        view.program().unsettled || costs.iter().all(|cost| cost.cells.known().is_some())
    })
}

/// Writes or updates the `-- @budget` comment of the definition that starts on the line of `offset`.
pub fn budget_fix(view: &View, offset: TextSize) -> Option<Fix> {
    let (text, binding) = (view.text(), binding_on_line(view.own().modules.entry(), offset)?);
    // The budget of a list definition holds for each of its names.
    let (mut cells, mut steps) = (0, 0);
    for cost in costs(view, &binding)? {
        cells = round_up(cost.cells.known()?.constant_part()).max(cells);
        steps = round_up(cost.steps.known()?.constant_part()).max(steps);
    }

    let comment = Budget(vec![(Resource::Cells, cells), (Resource::Steps, steps)]).to_comment();
    let figures = format!("{} cells and {} steps", exact_figure(cells), exact_figure(steps));
    if let Some(old) = binding.directives().find(|old| old.kind == DirectiveKind::Budget) {
        // One that cannot be read may hold the author's own words.
        let range = old.range_without_reason();
        return (old.reading.is_ok() && text[range] != comment)
            .then(|| Fix::replace(format!("Set the budget to {figures}"), range, comment));
    }
    let (start, line_break) = (binding.range().start(), line_break(text));
    let indent = text[line_start(text, start)..start.into()].trim_start_matches('\u{feff}');
    let inserted = format!("{comment}{line_break}{indent}");
    Some(Fix::replace(format!("Add a budget of {figures}"), TextRange::empty(start), inserted))
}

/// The definition that starts on a line, or whose budget does.
fn binding_on_line(module: &Module, offset: TextSize) -> Option<Binding> {
    let text = module.text();
    let from_word = text[line_start(text, offset)..].trim_start_matches([' ', '\t', '\u{feff}']);
    let start = TextSize::of(text) - TextSize::of(from_word);
    let tree = Some(module.parse().syntax()).filter(|tree| tree.text_range().contains(start))?;
    let first = tree.token_at_offset(start).right_biased()?;
    let code =
        std::iter::successors(Some(first), SyntaxToken::next_token).find(|it| !it.kind().is_trivia())?;
    let has_budget_here = |binding: &Binding| {
        binding.directives().any(|it| it.kind == DirectiveKind::Budget && it.range().start() == start)
    };
    code.parent_ancestors()
        .find_map(Binding::cast)
        .filter(|it| it.range().start() == start || has_budget_here(it))
}

fn line_start(text: &str, offset: TextSize) -> usize {
    text[..offset.into()].rfind('\n').map_or(0, |end| end + 1)
}

/// What a budget would limit, for each name of the definition.
fn costs<'a>(view: &'a View, binding: &Binding) -> Option<Vec<&'a Cost>> {
    let report = view.program();
    let cost = |name| report.limited_cost(report.functions.iter().find(|it| it.definition.span == name)?);
    binding.names().map(|name| cost(Span::new(view.module(), name.range()))).collect()
}

/// To two digits, which reads well and leaves a little room.
fn round_up(figure: u64) -> u64 {
    let unit = 10_u64.pow(figure.checked_ilog10().unwrap_or(0).saturating_sub(1));
    figure.div_ceil(unit).saturating_mul(unit)
}
