//! Recursion sites as the user sees them: one for each place in the source, however often it is copied.

use std::collections::BTreeMap;

use telomare_base::{ModuleId, Span, exact_figure};
use telomare_report::wording::{site_cap, site_name, site_use};
use telomare_report::{Report, Site};

/// The places that `wanted` picks, in source order. Each has its worst site, with the depth of its deepest.
pub(super) fn places(report: &Report, wanted: impl Fn(&Site) -> bool) -> Vec<Site> {
    let severity = |site: &Site| (site.overflows, site.may_overflow, site.cap, site.reached);
    let mut worst: BTreeMap<_, Site> = BTreeMap::new();
    for site in report.sites.iter().filter(|site| wanted(site)) {
        let place = site.origin.place();
        let kept = worst.entry((place.module, place.range.start())).or_insert_with(|| site.clone());
        let reached = kept.reached.zip(site.reached).map(|(one, other)| one.max(other));
        if severity(site) > severity(kept) {
            *kept = site.clone();
        }
        kept.reached = reached;
    }
    worst.into_values().collect()
}

/// `, needs 9`, if more of the cap goes unused than the one level that the compiler always has to spare.
pub(super) fn reach_text(site: &Site) -> Option<String> {
    let needed = site_use(site).filter(|&needed| Some(needed + 1) < site.cap)?;
    Some(format!(", needs {}", exact_figure(needed.into())))
}

/// `line 12`, or `Prelude line 12` outside the module that the reader is in.
pub(super) fn line_text(report: &Report, span: Span, here: ModuleId) -> String {
    let module = &report.modules[span.module];
    let line = module.position(span.range.start()).line;
    if span.module == here { format!("line {line}") } else { format!("`{}` line {line}", module.name()) }
}

pub(super) fn list_item(report: &Report, site: &Site, here: ModuleId) -> String {
    let (name, line) = (site_name(report, site), line_text(report, site.origin.place(), here));
    format!("`{name}`, {line}: {}{}", site_cap(site), reach_text(site).unwrap_or_default())
}
