//! Draws where the costliest known turn spends its cells or its steps.

use inferno::flamegraph::{self, Options, Palette, color::BasicPalette};
use telomare_base::{ModuleId, exact_figure};
use telomare_report::{Report, describe_session};
use telomare_term::DefinitionId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FlameUnit {
    /// The cells that are live at the peak, by the call that built them.
    Cells,
    Steps,
}

/// An SVG picture. It needs a witness, which only the thorough tier finds, in a program that compiles.
pub fn flame_graph(report: &Report, unit: FlameUnit) -> Option<String> {
    let program = report.program.as_ref()?;
    let (witness, count_name, colors) = match unit {
        FlameUnit::Cells => (program.largest.as_ref()?, "cells", BasicPalette::Mem),
        FlameUnit::Steps => (program.slowest.as_ref()?, "steps", BasicPalette::Hot),
    };
    let name = |id: &DefinitionId| {
        let definition = &report.function(*id).definition;
        match definition.span.module {
            ModuleId::ENTRY => definition.name.clone(),
            module => format!("{} ({})", definition.name, report.modules[module].name()),
        }
    };
    let line = |(calls, figure): &(Vec<DefinitionId>, u64)| match &calls[..] {
        [] => format!("input and top-level closures {figure}"),
        calls => format!("{} {figure}", calls.iter().map(name).collect::<Vec<_>>().join(";")),
    };
    let lines: Vec<String> = witness.profile.iter().map(line).collect();
    let total = exact_figure(witness.profile.iter().map(|(_, figure)| figure).sum());

    let mut options = Options::default();
    let module = report.modules.entry().name().replace(char::is_control, " ");
    options.title = format!("{module}: {total} {count_name}");
    options.subtitle = Some(format!("on {}", describe_session(&witness.lines).replace('`', "")));
    options.count_name = count_name.to_owned();
    options.colors = Palette::Basic(colors);
    options.deterministic = true;
    let mut svg = Vec::new();
    flamegraph::from_lines(&mut options, lines.iter().map(String::as_str), &mut svg).ok()?;
    String::from_utf8(svg).ok()
}
