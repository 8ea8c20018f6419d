//! What an analyzer remembers never changes its answers.

use telomare_base::Cancel;
use telomare_lower::Modules;
use telomare_report::{Analyzer, Tier};

const PROGRAM: &str = r#"import Prelude
short = \s -> assert (not ($8 right s)) "too long"
bumped = \items -> map succ items
unused = \n -> dPlus n 2
main = \input -> let line : short = left input in (bumped line, 0)
"#;

#[test]
fn each_edit_gives_what_a_fresh_analyzer_gives() {
    let report = |analyzer: &Analyzer, text: &str| {
        let modules = Modules::from_sources(&[("app", text)]);
        format!("{:#?}", analyzer.analyze(&modules, Tier::Quick, &Cancel::default()).unwrap())
    };
    let (analyzer, mut text) = (Analyzer::default(), PROGRAM.to_owned());
    report(&analyzer, &text);
    for (old, new) in [
        ("bumped =", "-- A comment moves every site.\nbumped ="),
        ("items", "letters"),
        ("dPlus n 2", "dPlus 2 n"),
        ("$8", "$9"),
        ("line : short", "line"),
        ("let line", "let line : short"),
    ] {
        text = text.replace(old, new);
        assert_eq!(report(&analyzer, &text), report(&Analyzer::default(), &text), "{text}");
    }
}
