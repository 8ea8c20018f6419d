//! Draws where a costly turn spends its cells or its steps.

use inferno::flamegraph::{self, Options, Palette, color::BasicPalette};
use telomare_base::{ModuleId, exact_figure};
use telomare_lower::Modules;
use telomare_machine::{Profile, ProfileEntry};
use telomare_report::{Report, plain_session};
use telomare_term::{Definition, DefinitionId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FlameUnit {
    /// The cells that are live at the peak, by the call that built them.
    Cells,
    Steps,
}

/// An SVG picture. It needs a witness, which only the thorough tier finds, in a program that compiles.
pub fn flame_graph(report: &Report, unit: FlameUnit) -> Option<String> {
    let program = report.program.as_ref()?;
    let witness = match unit {
        FlameUnit::Cells => program.largest.as_ref()?,
        FlameUnit::Steps => program.slowest.as_ref()?,
    };
    let definition = |id: &DefinitionId| &report.function(*id).definition;
    let stacks =
        witness.profile.iter().map(|(calls, figure)| (calls.iter().map(definition).collect(), *figure));
    draw(&report.modules, stacks.collect(), &witness.lines, unit)
}

/// The same for the last turn of any session. `functions` are those that the profile names.
pub fn turn_flame_graph(
    modules: &Modules,
    functions: &[Definition],
    profile: &Profile,
    session: &[String],
    unit: FlameUnit,
) -> Option<String> {
    let stack = |entry: &ProfileEntry| {
        let figure = if unit == FlameUnit::Steps { entry.steps } else { entry.cells };
        (entry.calls.iter().map(|function| &functions[function.index()]).collect(), figure)
    };
    draw(
        modules,
        profile.entries.iter().map(stack).filter(|(_, figure)| *figure > 0).collect(),
        session,
        unit,
    )
}

fn draw(
    modules: &Modules,
    stacks: Vec<(Vec<&Definition>, u64)>,
    session: &[String],
    unit: FlameUnit,
) -> Option<String> {
    let (count_name, colors) = match unit {
        FlameUnit::Cells => ("cells", BasicPalette::Mem),
        FlameUnit::Steps => ("steps", BasicPalette::Hot),
    };
    let name = |definition: &&Definition| match definition.span.module {
        ModuleId::ENTRY => definition.name.clone(),
        module => format!("{} ({})", definition.name, modules[module].name()),
    };
    let line = |(calls, figure): &(Vec<&Definition>, u64)| match &calls[..] {
        [] => format!("input and top-level closures {figure}"),
        calls => format!("{} {figure}", calls.iter().map(name).collect::<Vec<_>>().join(";")),
    };
    let lines: Vec<String> = stacks.iter().map(line).collect();
    let total = exact_figure(stacks.iter().map(|(_, figure)| figure).sum());

    let mut options = Options::default();
    let module = modules.entry().name().replace(char::is_control, " ");
    options.title = format!("{module}: {total} {count_name}");
    options.subtitle = Some(format!("on {}", plain_session(session)));
    options.count_name = count_name.to_owned();
    options.colors = Palette::Basic(colors);
    options.deterministic = true;
    let mut svg = Vec::new();
    flamegraph::from_lines(&mut options, lines.iter().map(String::as_str), &mut svg).ok()?;
    String::from_utf8(svg).ok()
}
