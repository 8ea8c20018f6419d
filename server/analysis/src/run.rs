//! Sizes a program and meters its turns, without a walk.

use telomare_base::{Cancel, Cancelled, Diagnostic, Verdict};
use telomare_lower::{Draft, Modules};
use telomare_machine::{Executable, Halt, Meter, Outcome, RunLimits, Turn};
use telomare_term::{Arities, Data, Definition, turn};

use crate::explain::Explainer;
use crate::measure::arities_by_function;
use crate::show_value;

/// A program that the compiler accepts.
pub struct Runnable {
    executable: Executable,
    /// By function, in the order of [`Turn::functions`].
    pub functions: Vec<Definition>,
    /// The place of `main` among them.
    pub main: Option<usize>,
}

/// What a turn means to the person at the keyboard.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reply {
    /// What is printed, less the line break.
    pub text: String,
    /// The state for the next turn; none ends the run.
    pub state: Option<Data>,
    pub aborted: bool,
}

impl Runnable {
    /// Gives the errors of a program that does not compile, and none for a library.
    pub fn new(modules: &Modules, cancel: &Cancel) -> Result<Result<Self, Vec<Diagnostic>>, Cancelled> {
        let draft = Draft::new(modules, cancel)?;
        let checked = draft.check(cancel)?;
        if checked.verdict != Verdict::Ok {
            return Ok(Err(checked.diagnostics));
        }
        Self::unchecked(modules, &draft, cancel)
    }

    /// Skips the type check.
    pub(crate) fn unchecked(
        modules: &Modules,
        draft: &Draft,
        cancel: &Cancel,
    ) -> Result<Result<Self, Vec<Diagnostic>>, Cancelled> {
        let Some(program) = &draft.program else { return Ok(Err(Vec::new())) };
        let sizing = telomare_sizing::size(&program.core, cancel)?;
        if sizing.verdict() != Verdict::Ok {
            let explainer = Explainer::new(modules, &draft.definitions, draft.main, program, &sizing);
            return Ok(Err(explainer.diagnostics()));
        }
        let arities =
            arities_by_function(program, &Arities::of(&draft.indexed(), draft.definitions.len()), draft.main);
        let functions = &program.source.functions;
        Ok(Ok(Self {
            executable: Executable::new(&program.core, &sizing.caps, &arities),
            functions: functions.iter().map(|id| draft.definitions[id.index()].clone()).collect(),
            main: functions.iter().position(|&id| Some(id) == draft.main),
        }))
    }

    pub fn turn(&self, input: &Data, limits: RunLimits, cancel: &Cancel) -> Result<Turn, Halt> {
        Meter { program: &self.executable, limits, cancel }.turn(input)
    }
}

impl Reply {
    pub fn to(outcome: &Outcome) -> Self {
        let last = |text: String, aborted: bool| Self { text, state: None, aborted };
        let result = match value_of(outcome) {
            Ok(result) => result,
            Err(failure) => return last(format!("runtime error:\n{failure}"), true),
        };
        let Some((display, state)) = turn::display_and_state(result) else {
            return last("aborted".to_owned(), true);
        };
        match display.as_string() {
            Some(text) => Self { text, state, aborted: false },
            None => last(format!("error converting display value:\n{}", show_value(&display)), true),
        }
    }
}

/// A turn's result, or what went wrong. Aborts read as the compiler's own do.
pub(crate) fn value_of(outcome: &Outcome) -> Result<&Data, String> {
    let overflow =
        |site: String| format!("recursion overflow (should be caught by other means) for rt: {site}");
    let message = match outcome {
        Outcome::Data(result) => return Ok(result),
        Outcome::Stuck => {
            return Err("The result needs a function used as data, or data called as a function.".to_owned());
        }
        Outcome::Function => return Err("The result holds a function.".to_owned()),
        Outcome::Overflow(site) => overflow(format!("Just {}", site.0)),
        Outcome::Aborted(payload) => match payload.as_pair().map(|(tag, rest)| (tag.as_number(), rest)) {
            Some((Some(0), site)) => {
                overflow(site.as_number().map_or("Nothing".to_owned(), |it| format!("Just {it}")))
            }
            Some((Some(1), text)) => match text.as_string() {
                Some(text) => format!("user abort: {text}"),
                None => format!("user abort invalid data: {}", show_value(&text)),
            },
            Some((Some(2), rest)) if rest == Data::number(0) => {
                "user abort of all possible abort reasons (non-deterministic input)".to_owned()
            }
            _ => format!("unexpected abort: {}", show_value(payload)),
        },
    };
    Err(format!("Aborted, {message}"))
}
