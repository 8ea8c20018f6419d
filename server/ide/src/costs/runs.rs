//! The messages of the commands that run code. An `Err` is a message too, about a failure.

use telomare_analysis::{Runnable, compile};
use telomare_base::{Cancel, Cancelled, cut_at_word, exact_figure};
use telomare_lower::Modules;
use telomare_machine::{Halt, RunLimits};
use telomare_report::{Reply, Report, describe_input, evaluate};

/// The most characters of a program's output that a message shows.
const LONGEST_OUTPUT: usize = 400;

/// Evaluates a selection that starts in `column`. Both openings are those of the compiler's server.
pub fn evaluation_message(
    modules: &Modules,
    text: &str,
    column: u32,
    cancel: &Cancel,
) -> Result<Result<String, String>, Cancelled> {
    Ok(match evaluate(modules, text, column, cancel)? {
        Ok(it) => Ok(format!("Result: {} ({})", it.value, cost(it.figures.steps, it.figures.cells))),
        Err(why) => Err(format!("Evaluation Error: {why}")),
    })
}

/// Runs the input with the highest peak that a thorough report has found.
pub fn worst_case_message(report: &Report, cancel: &Cancel) -> Result<Result<String, String>, Cancelled> {
    let witness = report.program.as_ref().and_then(|program| program.largest.as_ref());
    let (Some(witness), Some(program)) = (witness, Runnable::new(&compile(&report.modules, cancel)?)) else {
        return Ok(Err("No worst-case input is known: it needs a `main` that has bounds.".to_owned()));
    };
    let input = describe_input(&witness.input);
    match program.turn(&witness.input, RunLimits::BRIEF, cancel) {
        Ok(turn) => {
            let output = cut_at_word(&Reply::to(&turn.outcome).text, LONGEST_OUTPUT);
            Ok(Ok(format!(
                "The worst case found is {input}: {}. It prints:\n{output}",
                cost(turn.steps, turn.peak)
            )))
        }
        Err(Halt::Cancelled) => Err(Cancelled),
        Err(halt) => Ok(Err(format!("The run on {input} {}.", halt.describe(RunLimits::BRIEF)))),
    }
}

fn cost(steps: u64, peak: u64) -> String {
    format!("{} steps, a peak of {} cells", exact_figure(steps), exact_figure(peak))
}
