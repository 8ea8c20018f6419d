//! Lays out the hints that share a line, so that they stay readable and do not bury the code.

/// Details are left out of a line that would be wider than this with them.
const WINDOW: usize = 100;

/// The columns that an editor leaves before each hint.
const GAP: usize = 2;

/// Marks the hints of a line as old, from there on. It does not count toward a line's width, or details would come and go with each fault.
pub(super) const OLD: &str = "old: ";

/// Something that a line's hints tell of.
pub(super) struct Topic {
    pub name: String,
    pub old: bool,
    pub facts: Shown,
}

pub(super) enum Shown {
    /// The figures that the settings allow, cells first, and then the cap with its number if it has one.
    Definition {
        proviso: Option<&'static str>,
        figures: Vec<String>,
        cap: Option<(String, Option<u32>)>,
        is_local: bool,
    },
    /// Why a definition has no bound.
    Unbounded(String),
    Site {
        cap: Option<u32>,
        text: String,
        reach: Option<String>,
    },
    Fault(&'static str),
}

/// The labels to put after a line of this many columns.
pub(super) fn labels(subjects: &[Topic], columns: usize) -> Vec<String> {
    let detailed = Line { subjects, details: true }.labels();
    let width: usize = detailed.iter().map(|label| GAP + label.trim_start_matches(OLD).chars().count()).sum();
    if columns + width <= WINDOW { detailed } else { Line { subjects, details: false }.labels() }
}

struct Line<'a> {
    subjects: &'a [Topic],
    details: bool,
}

impl Line<'_> {
    fn labels(&self) -> Vec<String> {
        let site_cap = |it: &Topic| if let Shown::Site { cap, .. } = it.facts { Some(cap) } else { None };
        let site_caps: Vec<Option<u32>> = self.subjects.iter().filter_map(site_cap).collect();
        let is_definition = |it: &&Topic| matches!(it.facts, Shown::Definition { .. } | Shown::Unbounded(_));
        let is_shared = self.subjects.iter().filter(is_definition).count() > 1;

        let shows_cap = |it: &Topic| matches!(&it.facts, Shown::Definition { cap: Some((_, cap)), .. } if cap.is_none() || !site_caps.contains(cap));
        let names_sites = site_caps.len() > 1 || is_shared || self.subjects.iter().any(shows_cap);

        let (mut labels, mut old_labels) = (Vec::new(), Vec::new());
        for (index, subject) in self.subjects.iter().enumerate() {
            let (mut texts, is_named) = match &subject.facts {
                Shown::Definition { proviso, figures, cap, is_local } => {
                    let cap = cap.as_ref().filter(|_| shows_cap(subject));
                    let count = if self.details || index == 0 && !is_local { usize::MAX } else { 1 };
                    let mut texts: Vec<_> =
                        figures.iter().chain(cap.map(|(text, _)| text)).take(count).cloned().collect();
                    if let Some(proviso) = proviso.filter(|_| !texts.is_empty()) {
                        texts.insert(0, proviso.to_owned());
                    }
                    (texts, is_shared)
                }
                Shown::Unbounded(_) if is_shared && !self.details => (vec!["no bound".to_owned()], true),
                Shown::Unbounded(reason) => (vec![format!("no bound: {reason}")], is_shared),
                Shown::Site { text, reach, .. } => {
                    let reach = reach.as_deref().filter(|_| self.details).unwrap_or("");
                    (vec![format!("{text}{reach}")], names_sites)
                }
                Shown::Fault(text) => (vec![(*text).to_owned()], false),
            };
            if let Some(first) = texts.first_mut().filter(|_| is_named) {
                *first = format!("{}: {first}", subject.name);
            }
            if subject.old { &mut old_labels } else { &mut labels }.extend(texts);
        }
        if let Some(first) = old_labels.first_mut() {
            first.insert_str(0, OLD);
        }
        labels.extend(old_labels);
        labels
    }
}
