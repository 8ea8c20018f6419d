//! The messages of the commands that run code. An `Err` is a message too, about a failure.

use telomare_analysis::{Runnable, compile};
use telomare_base::{Cancel, Cancelled, TextSize, cut, cut_at_word, exact_figure};
use telomare_lower::Modules;
use telomare_machine::{Halt, RunLimits};
use telomare_report::{Evaluator, Reply, Report, plain_session, readings};

/// The most characters of a program's output that a message shows.
const LONGEST_OUTPUT: usize = 400;
/// The same for each reading of a value.
const LONGEST_READING: usize = 200;

/// Evaluates a selection, which starts there if it is in the entry file. Both openings are those of the
/// compiler's server.
pub fn evaluation_message(
    modules: &Modules,
    text: &str,
    start: Option<TextSize>,
    cancel: &Cancel,
) -> Result<Result<String, String>, Cancelled> {
    let evaluation =
        match (Evaluator { modules, limits: RunLimits::BRIEF, cancel }).evaluate(text, start, None)? {
            Ok(evaluation) => evaluation,
            Err(why) => return Ok(Err(format!("Evaluation Error: {why}"))),
        };
    let forms =
        evaluation.value.iter().flat_map(readings).map(|reading| cut(&reading.source, LONGEST_READING));
    let forms: Vec<String> = forms.collect();
    let (first, others) =
        forms.split_first().map_or(("a function", &[][..]), |(first, others)| (first, others));
    let also =
        if others.is_empty() { String::new() } else { format!(". It also reads as {}", others.join(" or ")) };
    Ok(Ok(format!("Result: {first} ({}){also}", evaluation.cost())))
}

/// Runs the input with the highest peak that a thorough report has found.
pub fn worst_case_message(report: &Report, cancel: &Cancel) -> Result<Result<String, String>, Cancelled> {
    let witness = report.program.as_ref().and_then(|program| program.largest.as_ref());
    let (Some(witness), Some(program)) =
        (witness, Runnable::new(&compile(&report.modules, Some(report.caps), cancel)?))
    else {
        return Ok(Err("No worst-case input is known: it needs a program that has bounds.".to_owned()));
    };
    let input = plain_session(&witness.lines);
    // The search has run it, so it ends, however many steps its towers count.
    let limits = RunLimits { steps: u64::MAX, ..RunLimits::PATIENT };
    match program.turn(&witness.input, limits, cancel) {
        Ok(turn) => {
            let output = cut_at_word(&Reply::to(&turn.outcome).text, LONGEST_OUTPUT);
            Ok(Ok(format!(
                "The worst case found is {input}: {}. It prints:\n{output}",
                cost(turn.steps, turn.peak)
            )))
        }
        Err(Halt::Cancelled) => Err(Cancelled),
        Err(halt) => Ok(Err(format!("The run on {input} {}.", halt.describe(limits)))),
    }
}

fn cost(steps: u64, peak: u64) -> String {
    format!("{} steps, a peak of {} cells", exact_figure(steps), exact_figure(peak))
}
