//! Runs a wrapped text, and charges it for its own work and that of the top-level values that it uses.
//!
//! A program is a chain of `let`s that ends in `main`, so those values are made before the text starts.

use telomare_analysis::Compiled;
use telomare_base::{Cancel, ModuleId};
use telomare_machine::{Executable, Halt, Meter, Outcome, RunLimits};
use telomare_term::core::{Core, FunctionId, Node, NodeId};
use telomare_term::{Arities, DefinitionId, turn};

use super::wrap::SELECTION;
use crate::Figures;

pub fn run(
    compiled: &Compiled,
    caps: Option<&[Option<u32>]>,
    limits: RunLimits,
    cancel: &Cancel,
) -> Result<(Outcome, Figures), Halt> {
    let (draft, program) = (&compiled.draft, compiled.program().expect("it was lowered"));
    let mut core = program.core.clone();
    let mut charged = mark_values(&mut core);
    let mut arities = vec![0; core.function_count];

    let is_selection = |&id: &DefinitionId| {
        let definition = &draft.definitions[id.index()];
        definition.span.module == ModuleId::ENTRY && definition.name == format!("main.{SELECTION}")
    };
    let functions = &program.source.functions;
    let selection = functions.iter().position(is_selection).expect("`main` uses the text");
    // A text with recursions in it is a function of their sites.
    if core.site_count > 0 {
        arities[selection] =
            Arities::of(&draft.indexed(), draft.definitions.len()).get(functions[selection]).sites;
    }
    charged.push(FunctionId::new(selection));

    let program = &match caps {
        Some(caps) => Executable::new(&core, caps, &arities),
        None => Executable::uncapped(&core, &arities),
    };
    let turn = Meter { program, limits, cancel }.turn(&turn::opening_input())?;
    let (mut figures, mut kept) = (Figures::default(), 0);
    for usage in charged.iter().map(|function| turn.functions[function.index()].worst) {
        figures =
            Figures { steps: figures.steps + usage.steps, cells: figures.cells.max(kept + usage.cells) };
        kept += usage.kept;
    }
    Ok((turn.outcome, figures))
}

/// Makes each top-level right side that does any work a function of its own, so that the meter records it.
fn mark_values(core: &mut Core) -> Vec<FunctionId> {
    let (root, mut marked) = (core[core.root()], Vec::new());
    let mut link = root;
    while let Node::App { function, argument } = link
        && let Some(rest) = closure_body(core, function)
    {
        let value = if let Node::Define(_, value) = core[argument] { value } else { argument };
        if closure_body(core, value).is_none() && core[value] != Node::Number(0) {
            let function = FunctionId::new(core.function_count);
            core.function_count += 1;
            core.nodes[argument.index()] = Node::Define(function, core.push(core[argument]));
            marked.push(function);
        }
        link = core[rest];
    }
    core.push(root);
    marked
}

fn closure_body(core: &Core, node: NodeId) -> Option<NodeId> {
    let Node::Pair(code, _) = core[node] else { return None };
    if let Node::Code(body) = core[code] { Some(body) } else { None }
}
