//! Words for missing and extra arguments.

use telomare_base::{Code, Diagnostic, Span};

use super::Explainer;
use crate::trial::{Mistake, MistakeKind};

/// Longer expressions are called "This" instead of being quoted.
const QUOTE_LIMIT: usize = 40;

impl Explainer<'_> {
    pub(super) fn mistake(&self, Mistake { span, kind }: Mistake) -> Diagnostic {
        let (text, subject) = (self.modules.text(span), self.quote(span, "This"));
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
                    let missing = if count == 1 {
                        "one more argument".into()
                    } else {
                        format!("{count} more arguments")
                    };
                    (format!("{subject} needs {missing}: it is still a function where data is needed."), None)
                }
            },
            MistakeKind::MainIsData => (
                "`main` is data, but it must be a function of its input: `main = \\input -> (output, state)`."
                    .into(),
                None,
            ),
            MistakeKind::ExtraArgument { complete } => {
                let complete = self.quote(complete, "the call before it");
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
            self.replacement(format!("Change to `{better}`"), &[span.range], span.module, &better)
        });
        Diagnostic {
            fixes: Vec::from_iter(fix),
            ..Diagnostic::warning(Code::Arguments, self.modules.first_line(span), message)
        }
    }

    pub(super) fn quote(&self, span: Span, otherwise: &str) -> String {
        let text = self.modules.text(span);
        if text.len() > QUOTE_LIMIT || text.contains(['\n', '`']) {
            otherwise.into()
        } else {
            format!("`{text}`")
        }
    }
}
