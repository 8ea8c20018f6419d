//! No run exceeds a figure in a hint, a hover or a completion, unless its proviso stands before it. The
//! figures are read from the text that a user sees.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use telomare_analysis::{Runnable, compile};
use telomare_base::{Cancel, ModuleId, Span, TextSize};
use telomare_files::{Finder, source_files};
use telomare_ide::costs::{Costs, HintSettings, History, View};
use telomare_ide::navigation::{Meaning, completions, name_at};
use telomare_lower::Modules;
use telomare_machine::RunLimits;
use telomare_report::{Analyzer, Report, Tier};
use telomare_term::Data;

#[test]
fn the_corpus_keeps_within_what_an_editor_shows() {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus");
    let programs = source_files(&corpus).map(|path| Finder::default().load_file(&path).unwrap());
    let held: usize = programs.filter_map(|modules| Runs::of(&modules)).map(|runs| runs.hold_all()).sum();
    assert!(held > 5_000, "only {held} figures were read");
}

#[test]
fn a_program_lengthens_the_distances_of_a_librarys_variables() {
    let program = Modules::from_sources(&[
        ("app", "import Base\nimport Other\nimport Lib\nmain = \\i -> ([twice letter], 0)"),
        ("Base", "bump = \\x -> (x, 0)"),
        ("Other", "letter = 63"),
        ("Lib", "import Base\ntwice = \\x -> bump (bump x)"),
    ]);
    assert!(Runs::of(&program).unwrap().hold_all() > 0);
}

#[test]
fn a_program_raises_a_librarys_caps() {
    let program = Modules::from_sources(&[
        ("app", "import Lib\nmain = \\i -> ([clamp 0], 0)"),
        ("Lib", "import Prelude\nclamp = \\n -> if 0 then dPlus 1 40 else dPlus 1 2"),
    ]);
    assert!(Runs::of(&program).unwrap().hold_all() > 0);
}

#[test]
fn a_mention_of_two_recursions_needs_what_the_deeper_one_does() {
    let source = r#"import Prelude
small = \n -> assert (not ($20 left n)) "n"
short = \l -> assert (not ($8 right l)) "l"
both = \n l -> ( if $2 left n then 0 else {id, \r i -> succ (r (left i)), id} n
               , {id, \r k -> succ (r (right k)), id} l )
main = \input -> let line : short = left input
                     n : small = left (left input)
                 in
  ("", both n line)"#;
    let modules = Modules::from_sources(&[("app", source)]);
    let view = View::new(analyze(&modules, Tier::Quick), None);
    let costs = Costs { modules: &modules, current: Some(&view), history: &History::default() };
    assert_eq!(costs.hints(HintSettings::default()).last().unwrap().label, "cap 21, needs 8");
}

fn analyze(modules: &Modules, tier: Tier) -> Arc<Report> {
    Arc::new(Analyzer::default().analyze(modules, tier, &Cancel::default()).unwrap())
}

/// A program, and the worst calls of its opening turn and of its slowest one.
struct Runs {
    report: Arc<Report>,
    /// The cells and the steps, by module and the start of the definition's name.
    worst: HashMap<(String, TextSize), [u64; 2]>,
}

impl Runs {
    fn of(modules: &Modules) -> Option<Self> {
        let cancel = &Cancel::default();
        let runnable = Runnable::new(&compile(modules, None, cancel).unwrap())?;
        let report = analyze(modules, Tier::Thorough);
        let slowest = report.program.as_ref()?.slowest.iter().map(|witness| witness.input.clone());
        let mut worst = HashMap::new();
        for input in slowest.chain([Data::number(0)]) {
            let turn = runnable.turn(&input, RunLimits::PATIENT, cancel).unwrap();
            for (definition, record) in runnable.functions.iter().zip(&turn.functions) {
                let [cells, steps] = worst.entry(key(modules, definition.span)).or_insert([0, 0]);
                (*cells, *steps) = (record.worst.cells.max(*cells), record.worst.steps.max(*steps));
            }
        }
        Some(Self { report, worst })
    }

    /// Opens the program, also half typed, and each import, with and without it. Counts the figures that it holds.
    fn hold_all(&self) -> usize {
        let program = &self.report.modules;
        let imports = program.iter().skip(1).map(|(_, module)| program.load_among(module.clone()));
        let libraries: Vec<_> = imports.map(|modules| analyze(&modules, Tier::Quick)).collect();
        let whole = View::new(self.report.clone(), None);
        let mut before = History::default();
        before.record(&whole);
        let half_typed = program.with_entry_text(format!("{}\nmore = (", program.entry().text()));
        let mut held =
            self.hold_view(&View::new(analyze(&half_typed, Tier::Quick), None), &before, &libraries);

        let mut views = vec![whole];
        for (index, library) in libraries.iter().enumerate() {
            let importer = (self.report.clone(), ModuleId::new(index + 1));
            views.extend([Some(importer), None].map(|importer| View::new(library.clone(), importer)));
        }
        for view in &views {
            held += self.hold_view(view, &History::default(), &libraries);
        }
        held
    }

    fn hold_view(&self, view: &View, history: &History, libraries: &[Arc<Report>]) -> usize {
        let modules = &view.own().modules;
        let (entry, costs) = (modules.entry(), Costs { modules, current: Some(view), history });
        let lookup = costs.lookup().unwrap().with_libraries(libraries);
        let hold =
            |meaning: &Meaning, text: &str| meaning.binder.map_or(0, |it| self.hold(modules, it, text));
        let mut held = 0;

        let scopes = entry.parse().scopes();
        let uses = || scopes.written_uses().map(|used| used.range.start());
        for offset in uses().chain(scopes.binders.iter().map(|binder| binder.range.start())) {
            if let Some((name, hover)) = name_at(modules, ModuleId::ENTRY, offset).zip(costs.hover(offset)) {
                // The first line stands alone in some editors. A formula below it may have premises of its own.
                let text = hover.text.plain();
                let shown = if text.contains("Provided that") { 1 } else { usize::MAX };
                held += text.lines().take(shown).map(|line| hold(&name.meaning, line)).sum::<usize>();
            }
        }
        for meaning in
            completions(modules, uses().max().unwrap_or_default()).items.iter().flat_map(|it| &it.meaning)
        {
            held += lookup.brief(meaning).map_or(0, |detail| hold(meaning, &detail));
        }

        let hints = costs.hints(HintSettings { cheap: true, ..HintSettings::default() });
        let line = |offset| entry.position(offset).line;
        for function in &view.own().functions {
            let name = function.definition.span;
            if name.module == ModuleId::ENTRY && function.definition.parent.is_none() {
                let labels = hints.iter().filter(|hint| line(hint.offset) == line(name.range.start()));
                let text = labels.map(|hint| hint.label.replace("old: ", "")).collect::<Vec<_>>().join(" ");
                // A colon names one of several definitions on a line.
                held += if text.contains(':') { 0 } else { self.hold(modules, name, &text) };
            }
        }
        held
    }

    /// Holds the text's plain figures against the calls of one definition, and counts them.
    fn hold(&self, modules: &Modules, name: Span, text: &str) -> usize {
        let Some(&[cells, steps]) = self.worst.get(&key(modules, name)) else { return 0 };
        // These begin a condition, or the size of a value, which is no cost.
        let unconditional = ["(alone", "(least caps", "On valid lines:", "Result:", "Value:", "State:"]
            .iter()
            .fold(text, |it, mark| it.split(mark).next().unwrap());
        let mut held = 0;
        for claim in unconditional.split("≤ ").skip(1) {
            let mut words = claim.split([' ', '\n']);
            let (figure, unit) = (words.next().and_then(number), words.next().unwrap_or_default());
            let measured =
                [("cells", cells), ("steps", steps)].into_iter().find(|(name, _)| unit.starts_with(name));
            if let Some((figure, (_, measured))) = figure.zip(measured) {
                let (name, program) = (modules.text(name), self.report.modules.entry().name());
                assert!(
                    measured as f64 <= figure,
                    "`{name}` takes {measured} {unit} in {program}, over: {text}"
                );
                held += 1;
            }
        }
        held
    }
}

fn key(modules: &Modules, name: Span) -> (String, TextSize) {
    (modules[name.module].name().to_owned(), name.range.start())
}

/// Reads `+3,120` or `1.24M`.
fn number(word: &str) -> Option<f64> {
    word.replace(',', "").replace('k', "e3").replace('M', "e6").parse().ok()
}
