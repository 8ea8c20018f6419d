//! Missing and extra arguments: which type faults they explain, and the words for them.

mod trial;
mod value;

use rustc_hash::FxHashSet;
use telomare_base::{Code, Diagnostic, Span};
use telomare_lower::fault::{Fault, Mismatch};
use telomare_lower::{Checked, Draft};

use self::trial::{Mistake, MistakeKind, trial};
use super::FrontEnd;

/// Each fault is held against every mistake, so only this many are explained.
const EXPLAINED_LIMIT: usize = 100;

/// A file's faults, with the mistakes that a trial run finds.
pub(super) struct Mistakes {
    pub fatal: Explained,
    pub unused: Explained,
    /// The type check lets these through.
    pub unnoticed: Vec<Mistake>,
}

/// The type check can only say roughly where it failed, so a fault of its gives way to its causes.
pub(super) struct Explained {
    pub faults: Vec<Fault>,
    pub causes: Vec<Mistake>,
}

pub(super) fn search(draft: &Draft, checked: &Checked) -> Mistakes {
    let run = checked.term.as_ref().map(|term| trial(term, &draft.definitions)).unwrap_or_default();
    let linked = &draft.linked;
    let item = |span: Span| {
        linked.modules[span.module].item_before(span.range.start()).map(|range| Span { range, ..span })
    };
    let checked_items: FxHashSet<_> =
        draft.checked_bindings().map(|index| Some(linked.span(index))).collect();
    let is_checked = |span| checked_items.contains(&item(span));
    // A program is checked whole. A definition that it does not use, or a library's, is checked by itself.
    let shares_item = |fault, mistake| item(fault) == item(mistake) && !is_checked(mistake);
    let mut unnoticed = run.mistakes;
    let mut fatal = match draft.main {
        Some(_) => explain(&checked.fatal, &mut unnoticed, |_, mistake| is_checked(mistake)),
        None => explain(&checked.fatal, &mut unnoticed, shares_item),
    };
    let unused = explain(&checked.unused, &mut unnoticed, shares_item);
    for fault in &mut fatal.faults {
        if let Fault::Type(Mismatch::Recursive, span) = fault {
            *span = run.choice_of_functions.filter(|&choice| is_checked(choice)).unwrap_or(*span);
        }
    }
    Mistakes { fatal, unused, unnoticed }
}

/// Takes the causes out of `mistakes`.
fn explain(
    faults: &[Fault],
    mistakes: &mut Vec<Mistake>,
    explains: impl Fn(Span, Span) -> bool,
) -> Explained {
    let (mut faults, mut causes) = (faults.to_vec(), Vec::<Mistake>::new());
    let mut tries = 0..EXPLAINED_LIMIT;
    faults.retain(|fault| match *fault {
        Fault::Type(_, span) if tries.next().is_some() => {
            causes.extend(mistakes.extract_if(.., |mistake| explains(span, mistake.span)));
            !causes.iter().any(|mistake| explains(span, mistake.span))
        }
        _ => true,
    });
    Explained { faults, causes }
}

pub(super) fn describe_mistake(front: &FrontEnd, Mistake { span, kind }: Mistake) -> Diagnostic {
    let (text, subject) = (front.modules.text(span), front.quote(span, "This"));
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let (message, better) = match kind {
        MistakeKind::MissingArguments(count) => match text.strip_prefix('$') {
            Some(number) if is_number(number) => {
                let message = format!(
                    "`{text}` is a function that repeats another, but data is needed. The \
                     number is `{number}`."
                );
                (message, Some(number.to_owned()))
            }
            _ => {
                let missing =
                    if count == 1 { "one more argument".into() } else { format!("{count} more arguments") };
                (format!("{subject} needs {missing}: it is still a function where data is needed."), None)
            }
        },
        MistakeKind::MainIsData => (
            "`main` is data, but it must be a function of its input: `main = \\input -> (output, state)`."
                .into(),
            None,
        ),
        MistakeKind::ExtraArgument { complete } => {
            let complete = front.quote(complete, "the call before it");
            (format!("{subject} is one argument too many: {complete} already gives data."), None)
        }
        MistakeKind::DataCalled { as_numeral: true } if is_number(text) => {
            let message = format!(
                "`{text}` is data, but it is called. The numeral that repeats a function is `${text}`."
            );
            (message, Some(format!("${text}")))
        }
        MistakeKind::DataCalled { as_numeral: true } => (
            format!(
                "{subject} is data, but it is called. To repeat a function that often, \
                 convert it with `d2c`."
            ),
            None,
        ),
        MistakeKind::DataCalled { as_numeral: false } => {
            (format!("{subject} is data, but it is called as a function."), None)
        }
    };
    let fix = better.and_then(|better| {
        front.replacement(format!("Change to `{better}`"), &[span.range], span.module, &better)
    });
    Diagnostic {
        fixes: Vec::from_iter(fix),
        ..Diagnostic::warning(Code::Arguments, front.modules.first_line(span), message)
    }
}
