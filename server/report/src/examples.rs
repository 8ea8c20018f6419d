//! Runs the examples in a file's comments: a line `-- >>> EXPRESSION`, and its value on the line below.

use telomare_base::{
    Cancel, Cancelled, Code, Diagnostic, Fix, ModuleId, Severity, Span, TextRange, Verdict, cut,
};
use telomare_machine::RunLimits;
use telomare_syntax::{Example, examples, line_break};
use telomare_term::Data;

use crate::evaluate::{Evaluator, Failure};
use crate::readings::{Form, Reading, readings};
use crate::{Report, Tier};

/// The most characters of a value that a message shows, that a fix's title shows, and that a fix writes.
const LONGEST_SHOWN: usize = 140;
const LONGEST_TITLE: usize = 40;
const LONGEST_WRITTEN: usize = 2_000;

/// What the quick tier spends on examples, so that typing never waits for them. The thorough tier tries all.
const QUICK_EXAMPLES: usize = 8;
const QUICK_LIMITS: RunLimits = RunLimits { steps: 200_000, cells: 100_000 };

/// What came of one example.
#[derive(Clone, Debug)]
pub enum Tried {
    Holds,
    Fails(Diagnostic),
    /// It passed a limit, and might hold under a higher one.
    Unfinished(Diagnostic),
}

impl Report {
    /// Adds a diagnostic for each example of the entry file that does not hold.
    pub fn with_examples(mut self, cancel: &Cancel) -> Result<Self, Cancelled> {
        let entry = self.modules.entry();
        // Where the file has faults of its own, each example would only repeat them.
        if matches!(self.verdict, Verdict::ParseError | Verdict::ExpandError)
            || self.modules.later_dialect().is_some()
            || !entry.parse().errors().is_empty()
        {
            return Ok(self);
        }
        let is_quick = self.tier == Tier::Quick;
        let (most, limits) =
            if is_quick { (QUICK_EXAMPLES, QUICK_LIMITS) } else { (usize::MAX, RunLimits::BRIEF) };
        let evaluator = Evaluator { modules: &self.modules, limits, cancel };
        let mut faults = Vec::new();
        for example in examples(entry.text(), entry.parse()).iter().take(most) {
            match evaluator.try_example(example)? {
                Tried::Fails(fault) => faults.push(fault),
                Tried::Unfinished(fault) if !is_quick => {
                    faults.push(Diagnostic { severity: Severity::Warning, ..fault })
                }
                Tried::Unfinished(_) | Tried::Holds => {}
            }
        }
        self.add_diagnostics(faults);
        Ok(self)
    }
}

impl Evaluator<'_> {
    /// Tries an example of the entry file.
    pub fn try_example(&self, example: &Example) -> Result<Tried, Cancelled> {
        let text = self.modules.entry().text();
        let evaluate = |range: TextRange| self.value(&text[range], range.start());
        let error = |range, message: String| {
            Diagnostic::error(Code::Example, Span::new(ModuleId::ENTRY, range), message)
        };
        let expected = example.expected.map(|range| &text[range]);

        // What the line below may say: a reading of the value, or the message of an abort.
        let (value, answers): (Option<Data>, Vec<String>) = match evaluate(example.expression)? {
            Ok(Some(value)) => (Some(value.clone()), in_style_of(expected, readings(&value))),
            Ok(None) => {
                let message = "This gives a function, which cannot be compared. Apply it to arguments.";
                return Ok(Tried::Fails(error(example.expression, message.to_owned())));
            }
            Err(Failure::Aborted(message)) => {
                (None, vec![message.split_whitespace().collect::<Vec<_>>().join(" ")])
            }
            Err(Failure::Refused(reason)) => return Ok(Tried::Fails(error(example.expression, reason))),
            Err(halted) => return Ok(Tried::Unfinished(error(example.expression, halted.to_string()))),
        };
        if answers.iter().any(|answer| Some(&**answer) == expected) {
            return Ok(Tried::Holds);
        }

        let actual = shown(&answers[0]);
        let mut diagnostic = match example.expected {
            None => {
                error(example.expression, format!("This gives {actual}, but no value is on the line below."))
            }
            Some(range) => match evaluate(range)? {
                Ok(wanted) if value.is_some() && wanted == value => return Ok(Tried::Holds),
                Err(Failure::Refused(reason)) if !text[range].starts_with("Aborted") => {
                    error(range, format!("The example gives {actual}, and this line is no value. {reason}"))
                }
                _ => {
                    error(range, format!("The example expects {}, but gives {actual}.", shown(&text[range])))
                }
            },
        };
        let is_writable = |answer: &&String| {
            answer.len() <= LONGEST_WRITTEN && !["{-", "-}"].iter().any(|mark| answer.contains(mark))
        };
        let fixes = answers.iter().filter(is_writable).map(|answer| fill_in(text, example, answer));
        diagnostic.fixes.extend(fixes);
        Ok(Tried::Fails(diagnostic))
    }
}

/// The readings, with those first that are written as the author wrote the expected value.
fn in_style_of(expected: Option<&str>, mut readings: Vec<Reading>) -> Vec<String> {
    let form = expected.and_then(|expected| match expected.chars().next()? {
        '"' => Some(Form::Text),
        '[' if expected.contains('"') => Some(Form::ListWithText),
        '[' => Some(Form::List),
        '(' => Some(Form::Pairs),
        _ => None,
    });
    readings.sort_by_key(|reading| Some(reading.form) != form);
    readings.into_iter().map(|reading| reading.source).collect()
}

fn shown(source: &str) -> String {
    format!("`{}`", cut(source, LONGEST_SHOWN).replace('`', "'"))
}

fn fill_in(text: &str, example: &Example, answer: &str) -> Fix {
    let title = format!("Fill in the result: {}", cut(answer, LONGEST_TITLE));
    match example.expected {
        Some(range) => Fix::replace(title, range, answer),
        None => {
            let line = format!("{}{}{answer}", line_break(text), example.margin);
            Fix::replace(title, TextRange::empty(example.expression.end()), line)
        }
    }
}
