//! Runs the examples of `docs/diagnostics.md`, and the quick fixes that they get.

use std::fmt::Write;

use expect_test::expect;
use percent_encoding::percent_decode_str;
use telomare_base::{Cancel, Code, Diagnostic, ModuleId, Severity};
use telomare_files::Finder;
use telomare_lower::Modules;
use telomare_report::{Analyzer, Report, Tier, has_tried_fixes, tried_fixes};

const MANUAL: &str = include_str!("../docs/diagnostics.md");

/// The most characters that still read well in an editor's pop-up.
const LONGEST_MESSAGE: usize = 360;

#[test]
fn every_code_has_an_example_that_raises_it_and_every_fix_helps() {
    assert_eq!(MANUAL.matches("\n### ").count(), Code::ALL.len(), "one entry for each code");
    let mut outcomes = String::new();
    for &code in Code::ALL {
        let name = code.name();
        let (_, entry) = MANUAL.split_once(&format!("\n### `{name}`\n\n")).expect(name);
        let entry = entry.split("\n#").next().unwrap();
        let example = entry.split("```").nth(1).and_then(|it| it.strip_prefix("telomare\n")).expect(name);
        let report = analyze(&load(example));
        let raised = report.diagnostics.iter().find(|diagnostic| diagnostic.code == code);
        let raised = raised.unwrap_or_else(|| panic!("no `{name}` in {:#?}", report.diagnostics));
        assert!(entry.starts_with(&format!("{:?}", raised.severity)), "the severity of `{name}`");

        writeln!(outcomes, "{name}: {}", summary(&report)).unwrap();
        for diagnostic in &report.diagnostics {
            check_style(&diagnostic.message);
            outcomes.extend(apply_fixes(&report, diagnostic));
        }
    }
    expect![[r#"
        syntax: ParseError syntax
          Indent to column 24 → Ok
        misleading-syntax: Ok misleading-syntax
          Remove the `_` → Ok
        byte-order-mark: Ok byte-order-mark
          Remove the byte order mark → Ok
        unreadable: ResolveError unreadable
        limit: Unknown limit
        later-dialect: Unknown later-dialect
        unresolved: ResolveError unresolved unresolved
          Add `import Prelude` → ResolveError unresolved
          Change to `input` → ResolveError unresolved
        cycle: ResolveError cycle
        type: TypeError type
        list-definition: ExpandError list-definition
        triples-in-main: ResolveError triples-in-main triples-in-main
        arguments: ReferenceCrash reference-crash arguments
          Change to `$2` → Ok
        endless-recursion: Ok endless-recursion
        duplicate: Ok duplicate
          Rename to `succ2` → Ok
        imported-twice: Ok
          Remove this import → Ok
        captured-scrutinee: Ok captured-scrutinee
          Rename to `a2` → Ok
        wildcard-parameter: Ok wildcard-parameter
          Name it `unused` → Ok
        ignored-annotation: Ok ignored-annotation
        embedded-prelude: Ok
        unbounded-input: UnboundedInput unbounded-input
          Add a refinement that limits the line to 80 characters → Ok
        over-budget: OverBudget over-budget
        reference-crash: ReferenceCrash reference-crash
          Rewrite the validator so that sizing can read it → Ok
        ignored-refinement: Ok ignored-refinement
        loose-refinement: Ok loose-refinement
        inverted-refinement: Ok inverted-refinement
          Accept where the test holds, and reject elsewhere → Ok
        cap-too-small: Ok cap-too-small
          Use safe caps: add `-- @caps safe` → Ok
        cap-unproved: Ok cap-unproved
        compiler-gives-up: Unknown compiler-gives-up
          Use safe caps: add `-- @caps safe` → Ok
        state-refused: Ok state-refused
        state-grows: Ok state-grows
        bound-unknown: Unknown bound-unknown
        budget-exceeded: Ok budget-exceeded
        budget-syntax: Ok budget-syntax
          Change to `-- @budget cells 25000` → Ok
        budget-unenforced: Ok budget-unenforced
        directive-syntax: Ok directive-syntax
          Change to `-- @allow duplicate` → Ok
        retained: Ok
          Move `bye` into the branch that uses it (saves 49% of the peak and 49% of the steps) → Ok
        example: Ok example
          Fill in the result: (1, 1) → Ok
          Fill in the result: [1, 0] → Ok
    "#]]
    .assert_eq(&outcomes);
}

fn load(example: &str) -> Modules {
    let folder = tempfile::tempdir().unwrap();
    for file in format!("app.tel\n{example}").split("== ") {
        let (name, text) = file.split_once('\n').unwrap();
        std::fs::write(folder.path().join(name), Vec::from_iter(percent_decode_str(text))).unwrap();
    }
    Finder::default().load_file(&folder.path().join("app.tel")).unwrap()
}

fn analyze(modules: &Modules) -> Report {
    let cancel = &Cancel::default();
    Analyzer::default().analyze(modules, Tier::Thorough, cancel).unwrap().with_examples(cancel).unwrap()
}

/// Gives a line for each fix, with what is left after it.
fn apply_fixes(before: &Report, diagnostic: &Diagnostic) -> Vec<String> {
    let mut fixes = diagnostic.fixes.clone();
    if has_tried_fixes(diagnostic.code) {
        fixes.extend(tried_fixes(&before.modules, diagnostic, &Cancel::default()).unwrap());
    }
    let count = |report: &Report| report.diagnostics.iter().filter(|it| it.code == diagnostic.code).count();
    let outcomes = fixes.iter().map(|fix| {
        assert_eq!(diagnostic.span.module, ModuleId::ENTRY);
        let after = analyze(&before.modules.with_entry_text(fix.apply(before.modules.entry().text())));
        assert!(count(&after) < count(before), "`{}` does not help", fix.title);
        format!("  {} → {}\n", fix.title, summary(&after))
    });
    outcomes.collect()
}

/// The verdict, and the codes of the errors and warnings.
fn summary(report: &Report) -> String {
    let faults = report.diagnostics.iter().filter(|diagnostic| diagnostic.severity <= Severity::Warning);
    faults.fold(format!("{:?}", report.verdict), |text, fault| format!("{text} {}", fault.code.name()))
}

fn check_style(message: &str) {
    let opens = message.starts_with(|first: char| first.is_uppercase() || first == '`');
    assert!(opens && message.ends_with(['.', '?']), "not in full sentences: {message}");
    assert!(message.chars().count() <= LONGEST_MESSAGE, "too long: {message}");
}
