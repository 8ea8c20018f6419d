//! Recursion sites as the user sees them: one for each place in the source, however often it is copied.

use std::collections::BTreeMap;

use telomare_analysis::{Report, Site};
use telomare_base::{ModuleId, Span, exact_figure};

/// The places that `wanted` picks, in source order, each with its worst site.
pub(super) fn places(report: &Report, wanted: impl Fn(&Site) -> bool) -> Vec<&Site> {
    let severity = |site: &Site| (site.overflows, site.may_overflow, site.cap, site.reached);
    let mut worst: BTreeMap<_, &Site> = BTreeMap::new();
    for site in report.sites.iter().filter(|site| wanted(site)) {
        let kept =
            worst.entry((site.origin.place().module, site.origin.place().range.start())).or_insert(site);
        if severity(site) > severity(kept) {
            *kept = site;
        }
    }
    worst.into_values().collect()
}

pub(super) fn name<'a>(report: &'a Report, site: &Site) -> &'a str {
    site.origin.mention.map_or("{…}", |span| report.modules.text(span))
}

/// The cap, with a warning if it does not hold.
pub(super) fn cap_text(site: &Site) -> String {
    let cap = site.cap.map(|cap| format!("cap {}", exact_figure(cap.into())));
    match (cap, site.overflows, site.may_overflow) {
        (Some(cap), true, _) => format!("{cap} is too small"),
        (Some(cap), _, true) => format!("{cap}, may overflow"),
        (Some(cap), ..) => cap,
        // Sizing can miss a site that does run. It then allows one test.
        (None, true, _) => "no cap, and overflows".to_owned(),
        (None, _, true) => "no cap, may overflow".to_owned(),
        (None, ..) => if site.reached == Some(0) { "never runs" } else { "no cap" }.to_owned(),
    }
}

/// `, reaches 9`, if a part of the cap is known to go unused.
pub(super) fn reach_text(site: &Site) -> Option<String> {
    let reached = site.reached.filter(|_| site.reached < site.cap)?;
    Some(format!(", reaches {}", exact_figure(reached.into())))
}

/// `line 12`, or `Prelude line 12` outside the module that the reader is in.
pub(super) fn line_text(report: &Report, span: Span, here: ModuleId) -> String {
    let module = &report.modules[span.module];
    let line = module.position(span.range.start()).line;
    if span.module == here { format!("line {line}") } else { format!("`{}` line {line}", module.name()) }
}

pub(super) fn list_item(report: &Report, site: &Site, here: ModuleId) -> String {
    let (name, line) = (name(report, site), line_text(report, site.origin.place(), here));
    format!("`{name}`, {line}: {}{}", cap_text(site), reach_text(site).unwrap_or_default())
}
