//! Inlay hints. They stand at the ends of lines, where they shift nothing in code that is aligned in columns.

use std::collections::BTreeMap;

use telomare_base::{Code, ModuleId, TextSize, cut_at_word};
use telomare_bound::{Bound, Estimate, rounded_figure};
use telomare_report::wording::{site_cap, site_name};
use telomare_report::{Function, Site};

use super::formulas::brief;
use super::history::Standing;
use super::layout::{self, Shown, Topic};
use super::shift::Shift;
use super::view::{View, called};
use super::wording::{Cap, Coverage, LONGEST_TEXT, ShownBounds};
use super::{Costs, History, sites};

/// A local gets hints when it takes this many steps, and a twentieth of those of its top-level definition.
const WORTHWHILE_STEPS: u64 = 500;

/// Any other definition is cheap if it runs no recursion, and always takes fewer steps than this.
const CHEAP_STEPS: u64 = 100;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hint {
    /// The end of a line.
    pub offset: TextSize,
    pub label: String,
}

/// Which hints are shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HintSettings {
    pub cells: bool,
    pub steps: bool,
    pub caps: bool,
    pub locals: bool,
    /// Those of definitions that cost too little to matter.
    pub cheap: bool,
}

impl Default for HintSettings {
    fn default() -> Self {
        Self { cells: true, steps: true, caps: true, locals: true, cheap: false }
    }
}

/// A subject, with the start of the word that its hints are about.
type Placed = (TextSize, Topic);

impl Costs<'_> {
    /// The hints of the whole file, in order.
    pub fn hints(self, settings: HintSettings) -> Vec<Hint> {
        let Some(view) = self.newest() else { return Vec::new() };
        let text = self.modules[ModuleId::ENTRY].text();
        let drafter = Drafter { view, history: self.history, settings };
        let mut drafts = drafter.drafts();
        if self.current.is_none() {
            drafts = moved(drafts, view.text(), text);
        }
        if let Some(old) = self.history.fallback(view) {
            drafts.extend(moved(Drafter { view: old, ..drafter }.hidden_by(view), old.text(), text));
        }

        let line_ends: Vec<usize> = text.match_indices(['\r', '\n']).map(|(end, _)| end).collect();
        let mut lines: BTreeMap<usize, Vec<Topic>> = BTreeMap::new();
        drafts.sort_by_key(|(anchor, _)| *anchor);
        for (anchor, subject) in drafts {
            lines.entry(line_ends.partition_point(|&end| end < anchor.into())).or_default().push(subject);
        }
        let line_hints = lines.into_iter().flat_map(|(line, subjects)| {
            let start = line.checked_sub(1).map_or(0, |before| line_ends[before] + 1);
            let end = line_ends.get(line).copied().unwrap_or(text.len());
            let labels = layout::labels(&subjects, text[start..end].chars().count());
            labels.into_iter().map(move |label| Hint { offset: TextSize::new(end as u32), label })
        });
        line_hints.collect()
    }
}

/// Takes the hints of an earlier text to their places in the present one, and marks them as old.
fn moved(drafts: Vec<Placed>, from: &str, to: &str) -> Vec<Placed> {
    let shift = Shift::between(from, to);
    let follow = |(anchor, subject)| Some((shift.follow(anchor)?, Topic { old: true, ..subject }));
    drafts.into_iter().filter_map(follow).collect()
}

#[derive(Clone, Copy)]
struct Drafter<'a> {
    view: &'a View,
    history: &'a History,
    settings: HintSettings,
}

impl Drafter<'_> {
    fn drafts(self) -> Vec<Placed> {
        let mut drafts: Vec<Placed> = self.view.definitions().filter_map(|it| self.definition(it)).collect();
        if !self.view.has_failed() || self.history.fallback(self.view).is_none() {
            drafts.extend(self.sites());
        }
        for (diagnostic, _) in self.view.diagnostics() {
            if diagnostic.code == Code::UnboundedInput {
                let subject =
                    Topic { name: String::new(), old: false, facts: Shown::Fault("unbounded recursion") };
                drafts.push((diagnostic.span.range.start(), subject));
            }
        }
        drafts
    }

    /// The hints that `failed` has nothing in place of: the sites, and definitions that a fault hides.
    fn hidden_by(self, failed: &View) -> Vec<Placed> {
        let is_hidden = |it: &&Function| failed.is_broken() && failed.function(&it.definition.name).is_none();
        let hidden = self.view.definitions().filter(is_hidden).filter_map(|it| self.definition(it));
        hidden.chain(self.sites()).collect()
    }

    fn sites(self) -> Vec<Placed> {
        let report = self.view.program();
        let is_shown = |site: &Site| {
            let sized = site.cap.is_some() || !self.view.has_failed();
            self.settings.caps && sized && site.origin.place().module == self.view.module()
        };
        let draft = |site: &Site| {
            let facts = Shown::Site { cap: site.cap, text: site_cap(site), reach: sites::reach_text(site) };
            let name = site_name(report, site).to_owned();
            (site.origin.place().range.start(), Topic { name, old: false, facts })
        };
        sites::places(report, is_shown).iter().map(draft).collect()
    }

    fn definition(self, function: &Function) -> Option<Placed> {
        let is_local = function.definition.parent.is_some();
        let (facts, old) = match self.history.standing(self.view, function) {
            Standing::Current(bounds) => (self.figures(function, &bounds, true)?, false),
            Standing::Old(bounds) => (self.figures(function, &bounds, false)?, true),
            Standing::Unknown(reason) if !is_local && (self.settings.cells || self.settings.steps) => {
                // A client that cannot refresh may keep this hint after the thorough tier has found a bound.
                match self.view.may_gain_bounds() && self.view.program().is_main(function) {
                    true => (Shown::Fault("still analyzing: see the hover"), false),
                    false => (Shown::Unbounded(cut_at_word(&reason.replace('`', ""), LONGEST_TEXT)), false),
                }
            }
            Standing::Unknown(_) => return None,
        };
        let name = function.definition.span.range;
        Some((name.start(), Topic { name: self.view.text()[name].to_owned(), old, facts }))
    }

    fn figures(self, function: &Function, bounds: &ShownBounds, is_current: bool) -> Option<Shown> {
        let is_local = function.definition.parent.is_some();
        if is_local && !(self.settings.locals && self.is_worthwhile(function, bounds)) {
            return None;
        }
        if !self.settings.cheap && is_cheap(bounds) {
            return None;
        }
        let saved = self.history.saved(self.view, &function.definition.name);
        let saved = saved.filter(|saved| is_current && saved.scope == bounds.scope);
        let brief = brief(bounds);
        let cells = || bounds.cells_text(&brief) + &movement(saved.as_ref().map(|it| it.cells), bounds.cells);
        let steps = || bounds.steps_text(&brief) + &movement(saved.as_ref().map(|it| it.steps), bounds.steps);
        let figures = self.settings.cells.then(cells).into_iter().chain(self.settings.steps.then(steps));
        let number =
            if let Some(Cap::Holds(cap) | Cap::Doubtful(cap)) = bounds.cap { Some(cap) } else { None };
        let cap = bounds.cap_text(&brief).filter(|_| self.settings.caps && !is_local);
        Some(Shown::Definition {
            proviso: bounds.proviso,
            figures: figures.collect(),
            cap: cap.map(|text| (text, number)),
            is_local,
        })
    }

    fn is_worthwhile(self, local: &Function, bounds: &ShownBounds) -> bool {
        let Some(steps) = bounds.steps.known() else { return false };
        let name = &local.definition.name;
        let view = self.history.fallback(self.view).unwrap_or(self.view);
        let whole = name.split('.').next().and_then(|top| view.function(top)).and_then(called);
        let whole = whole.and_then(|called| called.cost.steps.known()).map_or(0, Bound::constant_part);
        steps.degree() > 0 || steps.constant_part() >= WORTHWHILE_STEPS.max(whole / 20)
    }
}

fn is_cheap(bounds: &ShownBounds) -> bool {
    let steps = bounds.steps.known().and_then(Bound::as_constant);
    bounds.scope != Coverage::Turn && bounds.cap.is_none() && steps.is_some_and(|steps| steps < CHEAP_STEPS)
}

/// How a figure has moved since the last save: ` ↑240`, or only the arrow when its terms changed.
fn movement(saved: Option<&Estimate>, now: &Estimate) -> String {
    let Some((saved, now)) = saved.and_then(Estimate::known).zip(now.known()) else { return String::new() };
    let (arrow, low, high) = match (now.covers(saved), saved.covers(now)) {
        (true, false) => ('↑', saved, now),
        (false, true) => ('↓', now, saved),
        _ => return String::new(),
    };
    let distance = high.constant_part() - low.constant_part();
    let is_constant = (low.clone() + distance).covers(high);
    format!(" {arrow}{}", if is_constant { rounded_figure(distance) } else { String::new() })
}
