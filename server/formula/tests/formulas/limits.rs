//! Files that would take too long or too much stack, and work that is cancelled.

use expect_test::expect;
use telomare_base::Cancel;
use telomare_formula::Formulas;

use crate::{File, describe, modules};

#[test]
fn a_large_function_is_solved_once_for_all_its_calls() {
    let doubled: String =
        (1..40).map(|level| format!("f{level} = \\x -> f{0} (f{0} x)\n", level - 1)).collect();
    let file = File::new(&modules(&format!("f0 = \\x -> left x\n{doubled}")));
    let (last, _) = file.own_definitions().last().unwrap();
    expect!["22,539,988,369,385"].assert_eq(&file.formulas.formula(last, None).steps.to_string());
}

#[test]
fn exponential_inlining_runs_out_of_fuel_alone() {
    let doubled: String =
        (1..60).map(|level| format!("f{level} = \\g -> f{0} (f{0} g)\n", level - 1)).collect();
    let file = File::new(&modules(&format!(
        "f0 = \\g -> (id, g)\n{doubled}id = \\x -> x\nlast = \\x -> (x, f59)\n"
    )));
    let steps: Vec<_> = file.own_definitions().map(|(id, _)| file.formulas.formula(id, None).steps).collect();
    assert_eq!(steps[59].reason(), Some("it is too large to analyse"));
    assert!(steps[8].known().is_some() && steps[61].known().is_some());
}

#[test]
fn a_long_list_does_not_overflow_the_stack() {
    let source = format!(
        "import Prelude\nn = listLength \"{}\"\nl = \\x -> [{}x]\n",
        "a".repeat(20_000),
        "1, ".repeat(20_000)
    );
    let file = File::new(&modules(&source));
    let (length, _) = file.own_definitions().next().unwrap();
    assert_eq!(describe(&file.formulas.formula(length, None).value), "large, 40,001");
}

#[test]
fn cancelled_work_gives_nothing() {
    let (file, cancel) = (File::new(&modules("f = \\x -> x\n")), Cancel::default());
    cancel.cancel();
    assert!(Formulas::of(&file.draft.indexed(), &file.arities, |_| true, &cancel).is_err());
}
