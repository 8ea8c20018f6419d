//! Inlay hints. They stand at the ends of lines, where they shift nothing in code that is aligned in columns.

use std::collections::BTreeMap;

use telomare_analysis::{Function, Site};
use telomare_base::{Code, ModuleId, TextSize};
use telomare_bound::{Bound, Estimate, rounded_figure};

use super::history::Standing;
use super::shift::Shift;
use super::view::{View, called};
use super::wording::{Bounds, Cap, LONGEST_TEXT, brief, shortened};
use super::{Costs, History, sites};

/// Details are left out of a line that would be wider than this with them.
const WINDOW: usize = 100;

/// The columns that an editor leaves before each hint.
const GAP: usize = 2;

/// A local gets hints when it takes this many steps, and a twentieth of those of its top-level definition.
const WORTHWHILE_STEPS: u64 = 500;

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
}

impl Default for HintSettings {
    fn default() -> Self {
        Self { cells: true, steps: true, caps: true, locals: true }
    }
}

/// A hint that is still tied to the word that it is about.
struct Draft {
    anchor: TextSize,
    old: bool,
    label: Label,
}

enum Label {
    Plain(String),
    /// Left out of a crowded line.
    Detail(String),
    /// A definition's largest cap. It is left out when a site on its line says the same.
    Cap(String, Option<u32>),
    Site {
        name: String,
        cap: Option<u32>,
        text: String,
        reach: Option<String>,
    },
}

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
        let mut lines: BTreeMap<usize, Vec<Draft>> = BTreeMap::new();
        drafts.sort_by_key(|draft| draft.anchor);
        for draft in drafts {
            lines.entry(line_ends.partition_point(|&end| end < draft.anchor.into())).or_default().push(draft);
        }
        let line_hints = lines.into_iter().flat_map(|(line, drafts)| {
            let start = line.checked_sub(1).map_or(0, |before| line_ends[before] + 1);
            let end = line_ends.get(line).copied().unwrap_or(text.len());
            let labels = fit(&drafts, WINDOW.saturating_sub(text[start..end].chars().count()));
            labels.into_iter().map(move |label| Hint { offset: TextSize::new(end as u32), label })
        });
        line_hints.collect()
    }
}

/// Takes the hints of an earlier text to their places in the present one, and marks them as old.
fn moved(drafts: Vec<Draft>, from: &str, to: &str) -> Vec<Draft> {
    let shift = Shift::between(from, to);
    let follow = |draft: Draft| Some(Draft { anchor: shift.follow(draft.anchor)?, old: true, ..draft });
    drafts.into_iter().filter_map(follow).collect()
}

/// The labels of one line, with their details if those fit into `room` columns.
fn fit(drafts: &[Draft], room: usize) -> Vec<String> {
    let site_caps: Vec<Option<u32>> = drafts
        .iter()
        .filter_map(|draft| if let Label::Site { cap, .. } = draft.label { Some(cap) } else { None })
        .collect();
    let label = |draft: &Draft, details: bool| match &draft.label {
        Label::Plain(text) => Some(text.clone()),
        Label::Detail(text) => details.then(|| text.clone()),
        Label::Cap(text, cap) => (cap.is_none() || !site_caps.contains(cap)).then(|| text.clone()),
        Label::Site { name, text, reach, .. } => {
            let name = if site_caps.len() > 1 { format!("{name}: ") } else { String::new() };
            Some(format!("{name}{text}{}", reach.as_deref().filter(|_| details).unwrap_or("")))
        }
    };
    let widths = drafts.iter().filter_map(|draft| label(draft, true)).map(|text| text.chars().count() + GAP);
    let details = widths.sum::<usize>() <= room;
    let marked =
        |draft: &Draft| Some(format!("{}{}", if draft.old { "old: " } else { "" }, label(draft, details)?));
    drafts.iter().filter_map(marked).collect()
}

#[derive(Clone, Copy)]
struct Drafter<'a> {
    view: &'a View,
    history: &'a History,
    settings: HintSettings,
}

impl Drafter<'_> {
    fn drafts(self) -> Vec<Draft> {
        let mut drafts: Vec<Draft> = self.view.definitions().flat_map(|it| self.definition(it)).collect();
        if !self.view.has_failed() || self.history.fallback(self.view).is_none() {
            drafts.extend(self.sites());
        }
        for (diagnostic, _) in self.view.diagnostics() {
            if diagnostic.code == Code::UnboundedInput {
                let label = Label::Plain("unbounded recursion".to_owned());
                drafts.push(Draft { anchor: diagnostic.span.range.start(), old: false, label });
            }
        }
        drafts
    }

    /// The hints that `failed` has nothing in place of: the sites, and definitions that a fault hides.
    fn hidden_by(self, failed: &View) -> Vec<Draft> {
        let is_hidden = |it: &&Function| failed.is_broken() && failed.function(&it.definition.name).is_none();
        let hidden = self.view.definitions().filter(is_hidden).flat_map(|it| self.definition(it));
        hidden.chain(self.sites()).collect()
    }

    fn sites(self) -> Vec<Draft> {
        let report = self.view.program();
        let is_shown = |site: &Site| {
            let sized = site.cap.is_some() || !self.view.has_failed();
            self.settings.caps && sized && sites::place(site).module == self.view.module()
        };
        let draft = |site: &Site| {
            let label = Label::Site {
                name: sites::name(report, site).to_owned(),
                cap: site.cap,
                text: sites::cap_text(site),
                reach: sites::reach_text(site),
            };
            Draft { anchor: sites::place(site).range.start(), old: false, label }
        };
        sites::places(report, is_shown).into_iter().map(draft).collect()
    }

    fn definition(self, function: &Function) -> Vec<Draft> {
        let is_local = function.definition.parent.is_some();
        let (labels, old) = match self.history.standing(self.view, function) {
            Standing::Current(bounds) => (self.figures(function, &bounds, true), false),
            Standing::Old(bounds) => (self.figures(function, &bounds, false), true),
            Standing::Unknown(reason) if !is_local && (self.settings.cells || self.settings.steps) => {
                let reason = shortened(&reason.replace('`', ""), LONGEST_TEXT);
                (vec![Label::Plain(format!("no bound: {reason}"))], false)
            }
            Standing::Unknown(_) => (Vec::new(), false),
        };
        let anchor = function.definition.span.range.start();
        labels.into_iter().map(|label| Draft { anchor, old, label }).collect()
    }

    fn figures(self, function: &Function, bounds: &Bounds, is_current: bool) -> Vec<Label> {
        let is_local = function.definition.parent.is_some();
        if is_local && !(self.settings.locals && self.is_worthwhile(function, bounds)) {
            return Vec::new();
        }
        let saved = self.history.saved(self.view, &function.definition.name);
        let saved = saved.filter(|saved| is_current && saved.scope == bounds.scope);
        let mut labels = Vec::new();
        if self.settings.cells {
            let moved = movement(saved.as_ref().map(|saved| saved.cells), bounds.cells);
            labels.push(Label::Plain(bounds.cells_text(brief) + &moved));
        }
        if self.settings.steps {
            let text = bounds.steps_text(brief) + &movement(saved.map(|saved| saved.steps), bounds.steps);
            labels.push(if is_local && self.settings.cells {
                Label::Detail(text)
            } else {
                Label::Plain(text)
            });
        }
        if let Some(text) = bounds.cap_text(brief).filter(|_| self.settings.caps && !is_local) {
            labels.push(match bounds.cap {
                Some(Cap::Holds(cap) | Cap::Doubtful(cap)) => Label::Cap(text, Some(cap)),
                _ => Label::Cap(text, None),
            });
        }
        labels
    }

    fn is_worthwhile(self, local: &Function, bounds: &Bounds) -> bool {
        let Some(steps) = bounds.steps.known() else { return false };
        let name = &local.definition.name;
        let view = self.history.fallback(self.view).unwrap_or(self.view);
        let whole = name.split('.').next().and_then(|top| view.function(top)).and_then(called);
        let whole = whole.and_then(|called| called.cost.steps.known()).map_or(0, Bound::constant_part);
        steps.degree() > 0 || steps.constant_part() >= WORTHWHILE_STEPS.max(whole / 20)
    }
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
