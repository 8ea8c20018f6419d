//! All that an editor asks for after an edit. The front end's fuzz target runs this too.

use std::sync::Arc;

use telomare_base::{Cancel, Severity, TextSize, Verdict};
use telomare_ide::costs::{Costs, HintSettings, History, View, budget_fix};
use telomare_ide::navigation;
use telomare_lower::Modules;
use telomare_report::{Analyzer, Report, Tier};

/// One open file.
#[derive(Default)]
pub struct Session {
    analyzer: Analyzer,
    history: History,
}

impl Session {
    /// Takes the file's new text, with the cursor at this offset, and gives its verdict.
    pub fn edit(&mut self, modules: &Modules, cursor: usize) -> Verdict {
        let text = modules.entry().text();
        assert_eq!(modules.entry().parse().syntax().to_string(), text);
        let cursor = TextSize::new(cursor as u32);
        navigate(modules, cursor);

        let report = Arc::new(self.analyzer.analyze(modules, Tier::Quick, &Cancel::default()).unwrap());
        check_diagnostics(&report);
        let view = View::new(report.clone(), None);
        budget_fix(&view, cursor);
        // While an analysis runs, the answers come from the one before.
        for current in [None, Some(&view)] {
            let costs = Costs { modules, current, history: &self.history };
            let hints = costs.hints(HintSettings::default());
            assert!(hints.iter().all(|hint| text.is_char_boundary(hint.offset.into())));
            costs.hover(cursor);
        }
        self.history.diagnostics(&view);
        self.history.record(&view);
        report.verdict
    }
}

/// A refusal has an error to say why, each place lies in its text, and each fix applies.
fn check_diagnostics(report: &Report) {
    let has = |severity| report.diagnostics.iter().any(|diagnostic| diagnostic.severity == severity);
    let is_explained = match report.verdict {
        Verdict::Ok => true,
        Verdict::Unknown => has(Severity::Error) || has(Severity::Warning),
        _ => has(Severity::Error),
    };
    assert!(is_explained, "nothing says why the verdict is {:?}", report.verdict);
    for diagnostic in &report.diagnostics {
        for span in diagnostic.related.iter().map(|related| related.span).chain([diagnostic.span]) {
            report.modules.text(span);
        }
        for fix in &diagnostic.fixes {
            let text = report.modules[diagnostic.span.module].text();
            assert_ne!(fix.apply(text), text, "`{}` changes nothing", fix.title);
        }
    }
}

fn navigate(modules: &Modules, cursor: TextSize) {
    let tokens = navigation::semantic_tokens(modules, None);
    assert!(tokens.is_sorted_by(|a, b| a.range.end() <= b.range.start()));
    assert!(navigation::completions(modules, cursor).range.contains_inclusive(cursor));
    navigation::folds(modules.entry());
    navigation::document_symbols(modules);
    navigation::signature_help(modules, cursor);
    navigation::definitions(modules, cursor, &[]);
    navigation::references(modules, cursor, &[]);
    _ = navigation::rename(modules, cursor, "renamed", &[]);
}
