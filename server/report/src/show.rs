//! Writes data as a person would.

use telomare_base::cut;
use telomare_term::Data;

use crate::readings::{quoted, shortest};

/// Longer texts are cut.
const LONGEST: usize = 200;
/// Of a longer session, only the last line is quoted.
const MOST_LINES: usize = 3;
/// Even a list of lines ends here.
const MOST_LISTED: usize = 60;

/// A session's lines as the singular subject of a sentence: "the line `"3 4"`".
pub fn describe_session(lines: &[String]) -> String {
    session_with("`", lines)
}

/// The same for places that show no Markdown.
pub fn plain_session(lines: &[String]) -> String {
    session_with("", lines)
}

fn session_with(mark: &str, lines: &[String]) -> String {
    let line = |line: &String| format!("{mark}{}{mark}", cut(&quoted(line), LONGEST));
    match lines {
        [] => "the opening turn".to_owned(),
        [only] => format!("the line {}", line(only)),
        [.., last] if lines.len() > MOST_LINES => {
            format!("a session of {} lines, the last {},", lines.len(), line(last))
        }
        _ => format!("the session {}", lines.iter().map(line).collect::<Vec<_>>().join(", ")),
    }
}

/// A sentence that lists the lines of a session, if it is too long for [`describe_session`] to quote them.
pub fn list_session(lines: &[String]) -> Option<String> {
    let listed: Vec<_> = lines.iter().take(MOST_LISTED).map(|line| cut(&quoted(line), LONGEST)).collect();
    let rest = match lines.len() - listed.len() {
        0 => String::new(),
        more => format!(" and {more} more"),
    };
    (lines.len() > MOST_LINES).then(|| format!("The lines are {}{rest}.", listed.join(", ")))
}

/// Telomare source for a value: a number, a string or a list, in that order of preference.
pub fn show_value(value: &Data) -> String {
    cut(&shortest(value), LONGEST)
}
