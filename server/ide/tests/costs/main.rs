//! Hints, hovers and actions, as a user sees them.

mod actions;
mod formulas;
mod hints;
mod hover;

use std::sync::Arc;

use telomare_base::{Cancel, TextSize};
use telomare_ide::costs::{Costs, HintSettings, History, View, budget_fix};
use telomare_lower::Modules;
use telomare_report::{Analyzer, Report, Tier};

/// A program with one recursion, one refinement and one definition that it does not call.
const PROGRAM: &str = r#"-- Counts `n` down.
count = {\n -> n, \again n -> (again (left n), 0), \n -> 0}
small = \n -> if $20 left n then (1, "too large") else 0
unused = \n -> count n
main = \input ->
  let n : small = left input
      total = count n
  in (total, 0)
"#;

/// An open file: it was opened with the first text, and then edited into each of the others.
struct File {
    modules: Modules,
    current: Option<View>,
    history: History,
}

impl File {
    fn new(texts: &[&str]) -> Self {
        Self::at_tier(Tier::Quick, texts)
    }

    fn at_tier(tier: Tier, texts: &[&str]) -> Self {
        let mut views: Vec<View> =
            texts.iter().map(|text| View::new(report(tier, &[("app", text)]), None)).collect();
        let current = views.pop().unwrap();
        let mut history = History::default();
        views.iter().for_each(|view| history.record(view));
        history.set_saved(views.first().cloned().into_iter().collect());
        Self { modules: current.own().modules.clone(), current: Some(current), history }
    }

    /// The same file while its last text is still being analysed.
    fn analyzing(self) -> Self {
        Self { current: None, ..self }
    }

    fn costs(&self) -> Costs<'_> {
        Costs { modules: &self.modules, current: self.current.as_ref(), history: &self.history }
    }

    fn text(&self) -> &str {
        self.modules.entry().text()
    }

    fn offset(&self, needle: &str) -> TextSize {
        TextSize::new(self.text().find(needle).expect("the text has the needle") as u32)
    }
}

fn report(tier: Tier, sources: &[(&str, &str)]) -> Arc<Report> {
    Arc::new(Analyzer::default().analyze(&Modules::from_sources(sources), tier, &Cancel::default()).unwrap())
}

#[test]
fn no_edit_makes_a_feature_panic_or_leave_the_text() {
    let before = format!("{PROGRAM}-- é😀\r\n");
    let boundaries: Vec<usize> = before.char_indices().map(|(start, _)| start).collect();
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..300 {
        let mut edited = before.clone();
        let start = random.usize(..boundaries.len());
        let end = boundaries[(start + random.usize(..30)).min(boundaries.len() - 1)];
        edited.replace_range(boundaries[start]..end, ["", "\n", "é", "(", "{", "\r"][random.usize(..6)]);
        let file = File::new(&[&before, &edited]);
        let file = if random.bool() { file.analyzing() } else { file };
        for hint in file.costs().hints(HintSettings::default()) {
            assert!(edited[hint.offset.into()..].chars().next().is_none_or(|it| "\r\n".contains(it)));
        }
        for (offset, _) in edited.char_indices().step_by(3) {
            let offset = TextSize::new(offset as u32);
            assert!(file.costs().hover(offset).is_none_or(|hover| hover.range.contains_inclusive(offset)));
            let fix = file.current.as_ref().and_then(|view| budget_fix(view, offset));
            assert!(fix.is_none_or(|fix| fix.apply(&edited).contains("@budget")));
        }
    }
}
