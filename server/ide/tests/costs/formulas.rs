//! How a formula reads.

use expect_test::expect;
use telomare_ide::costs::HintSettings;

use crate::File;

const SORTS: &str = r"import Prelude
insert = \x -> { id, \again l -> if dMinus x (left l) then (left l, again (right l)) else (x, l), \l -> [x] }
sort = foldr insert 0
count = { id, \again tree -> succ (dPlus (again (left (right tree))) (again (right (right tree)))), \tree -> 0 }
add = \x y -> rPlus x y
";

#[test]
fn a_hint_has_the_leading_terms_in_under_45_characters() {
    let hints = File::new(&[SORTS]).costs().hints(HintSettings::default());
    let labels: Vec<&str> = hints.iter().map(|hint| &*hint.label).collect();
    expect![""].assert_eq(&labels.join("\n"));
}

#[test]
fn a_hover_names_each_measure_once_and_works_the_formula_out() {
    let file = File::new(&[SORTS]);
    let hover = |name| file.costs().hover(file.offset(name)).unwrap().text.plain();
    expect![""].assert_eq(&format!("{}\n\n{}", hover("sort ="), hover("count =")));
}

#[test]
fn an_edit_that_raises_the_order_of_growth_is_flagged() {
    let messages = |now: &str| {
        let file = File::new(&[
            "import Prelude\nf = \\l -> map succ l\n",
            &format!("import Prelude\nf = \\l -> {now}\n"),
        ]);
        let costs = file.costs();
        let diagnostics = costs.history.diagnostics(costs.current.unwrap());
        Vec::from_iter(diagnostics.into_iter().map(|(diagnostic, _)| diagnostic.message)).join("\n")
    };
    assert_eq!(messages("map succ (map succ l)"), "");
    assert_eq!(
        messages("map (\\x -> listLength l) l"),
        "`f` grows faster than when the file was saved: its steps were linear, and are now quadratic."
    );
}
