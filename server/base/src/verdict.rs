use serde::Serialize;

/// What the compiler makes of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Ok,
    ParseError,
    ExpandError,
    ResolveError,
    TypeError,
    UnboundedInput,
    OverBudget,
    ReferenceCrash,
    /// One of our own limits was met before the answer was found.
    Unknown,
}
