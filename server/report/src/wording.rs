//! Words that more than one feature shows, and names for fixes to bring in.

use rustc_hash::FxHashSet;
use telomare_base::exact_figure;
use telomare_lower::Modules;

use crate::{CapsChoice, Report, Site};

/// `cap 5`, or `cap 5, may overflow`.
pub fn cap(cap: u32, may_overflow: bool) -> String {
    format!("cap {}{}", exact_figure(cap.into()), if may_overflow { ", may overflow" } else { "" })
}

/// A site's cap, with a warning if it does not hold.
pub fn site_cap(site: &Site) -> String {
    match site.cap {
        Some(figure) if site.overflows => format!("{} is too small", cap(figure, false)),
        Some(figure) => cap(figure, site.may_overflow),
        // Sizing can miss a site that does run. It then allows one test.
        None if site.overflows => "no cap, and overflows".to_owned(),
        None if site.may_overflow => "no cap, may overflow".to_owned(),
        None if site.reached == Some(0) => "never runs".to_owned(),
        None => "no cap".to_owned(),
    }
}

/// The most of its cap that a site uses, in the cap's own unit: a cap counts the tests after the first.
pub fn site_use(site: &Site) -> Option<u32> {
    Some(site.reached?.saturating_sub(1))
}

/// "the compiler's caps", or "safe caps".
pub fn whose_caps(report: &Report) -> &'static str {
    if report.caps == CapsChoice::Safe { "safe caps" } else { "the compiler's caps" }
}

/// The name that brings a site in, or `{…}` where the source has no single name for it.
pub fn site_name<'a>(report: &'a Report, site: &Site) -> &'a str {
    let mention = site.origin.mention.map(|mention| report.modules.text(mention));
    mention.filter(|name| !name.contains(char::is_whitespace)).unwrap_or("{…}")
}

/// `stem`, or else `stem2` and so on: the first that no module binds or uses.
pub(crate) fn fresh_name(modules: &Modules, stem: &str) -> String {
    let scopes = || modules.iter().map(|(_, module)| module.parse().scopes());
    let bound = scopes().flat_map(|scopes| &scopes.binders).map(|binder| &*binder.name);
    let used = scopes().flat_map(|scopes| &scopes.uses).map(|used| &*used.name);
    let taken: FxHashSet<&str> = bound.chain(used).filter(|name| name.starts_with(stem)).collect();
    let mut candidates =
        std::iter::once(stem.to_owned()).chain((2..).map(|number| format!("{stem}{number}")));
    candidates.find(|name| !taken.contains(&**name)).expect("there are more numbers than names")
}

/// The premise of every formula that is found without a program. Reading a variable takes a step for each
/// definition in between, and a program's other modules put more there.
pub const ALONE: &str = "variables are no farther from their definitions than in this file alone";

/// `a, b and c`.
pub fn listed(items: &[String]) -> String {
    match items {
        [first @ .., last] if !first.is_empty() => format!("{} and {last}", first.join(", ")),
        _ => items.concat(),
    }
}
