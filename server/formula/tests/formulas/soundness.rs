//! No call on the meter takes more than its formula allows.

use std::path::Path;

use telomare_lower::{Module, Modules};
use telomare_term::Data;

use crate::bench::Bench;
use crate::generator::Generator;
use crate::modules;

/// Calls every definition that has a formula, and gives their number and that of the calls checked.
fn check(library: &Modules, generator: &mut Generator, calls: u64) -> (usize, usize) {
    let bench = Bench::new(library, || generator.random.u64(..12));
    for target in 0..bench.targets.len() {
        for call in 0..calls {
            let size = [2, 5, 9, 16][call as usize % 4];
            let arguments: Vec<Data> =
                (0..bench.parameter_count(target)).map(|_| generator.argument(size)).collect();
            bench.check(target, &arguments, &mut generator.random);
        }
    }
    (bench.targets.len(), bench.calls_checked.get())
}

#[test]
fn the_prelude_keeps_to_its_formulas() {
    let (definitions, calls) = check(&modules(Module::embedded_prelude().text()), &mut Generator::new(1), 60);
    assert!(definitions >= 40 && calls >= 2000, "{definitions} definitions, {calls} calls");
}

#[test]
fn textbook_algorithms_keep_to_their_formulas() {
    let library = modules(include_str!("algorithms/Workouts.tel"));
    let (definitions, calls) = check(&library, &mut Generator::new(4), 60);
    assert!(definitions >= 30 && calls >= 1500, "{definitions} definitions, {calls} calls");
}

#[test]
fn the_first_binding_is_charged_for_the_environment_that_pruning_gives_it() {
    let source = "board = let row = [0, 0, 0] in (row, row)\nmain = \\input -> (0, board)\n";
    let file = crate::File::new(&modules(source));
    let (board, _) = file.own_definitions().next().unwrap();
    assert_eq!(file.formulas.formula(board, None).cells.to_string(), "13");
}

#[test]
fn a_round_that_adds_nothing_may_fill_what_a_later_round_adds() {
    let source = r"
import Prelude
f = \items -> listLength (
  { id
  , \again l stack all -> if left l then again (right l) (1, stack) all else again (right l) 0 (listPlus stack all)
  , \l stack all -> all
  } items 0 0)";
    let bench = Bench::new(&modules(source), || 0);
    let items = Data::list([1; 30].into_iter().chain([0]).map(Data::number));
    assert!(bench.check(0, &[items], &mut fastrand::Rng::with_seed(0)).is_some());
}

#[test]
fn a_step_that_ends_its_loop_counts_toward_the_result() {
    let source = r"f = \a b -> { \x -> 1, \again x -> if x then (b, again (left x)) else b, \x -> 0 } a";
    assert_eq!(check(&modules(source), &mut Generator::new(3), 40), (1, 40));
}

#[test]
fn a_divisor_that_may_be_zero_in_some_round_is_charged_for_its_abort() {
    let source = r"
import Prelude
fromZero = \n -> map (dDiv n) (range 0 n)
anyItems = \n items -> map (dDiv n) items
countingDown = \n -> { id, \again k d -> (dDiv n d, again (left k) (left d)), \k d -> 0 } n 2";
    assert_eq!(check(&modules(source), &mut Generator::new(5), 40).0, 3);
}

#[test]
fn two_filters_share_out_a_list_only_if_no_item_passes_both() {
    let tests = [
        "dMinus x p",
        "dMinus p x",
        "not (dMinus x p)",
        "dMinus (succ x) p",
        "dMinus (succ p) x",
        "dMinus 4 x",
        "dMinus x q",
    ];
    for (low, high) in tests.iter().flat_map(|low| tests.map(|high| (low, high))) {
        let (low, high) = (format!("(filter (\\x -> {low}) l)"), format!("(filter (\\x -> {high}) l)"));
        let source = format!(
            "import Prelude\n\
             sort = {{ id, \\r all -> let p = left all in let q = right p in let l = right all in listPlus (r {low}) (p, r {high}), id }}\n\
             insert = foldr (\\p l -> let q = right p in listPlus {low} (p, {high})) 0\n"
        );
        let bench = Bench::new(&modules(&source), || 0);
        for items in [[3; 4], [1, 2, 3, 4], [4, 3, 2, 1]] {
            for target in 0..2 {
                let list = [Data::list(items.map(Data::number))];
                bench.check(target, &list, &mut fastrand::Rng::with_seed(0)).expect(&source);
            }
        }
    }
}

#[test]
fn the_corpus_keeps_to_its_formulas() {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../corpus");
    let (mut generator, mut checked) = (Generator::new(2), 0);
    let files =
        |folder: &Path| std::fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    let mut paths: Vec<_> = files(&corpus).flat_map(|path| files(&path).chain([path])).collect();
    paths.sort();
    for path in paths.iter().filter(|path| path.extension().is_some_and(|it| it == "tel")) {
        // The old `main` becomes one more function to call.
        let library = modules(&std::fs::read_to_string(path).unwrap().replace("\nmain", "\nturn"));
        let cancel = telomare_base::Cancel::default();
        let draft = telomare_lower::Draft::new(&library, &cancel).unwrap();
        if draft.check(&cancel).unwrap().verdict == telomare_base::Verdict::Ok && draft.main.is_none() {
            checked += check(&library, &mut generator, 8).1;
        }
    }
    assert!(checked >= 500, "{checked} calls");
}

#[test]
fn maxima_that_nest_deeply_are_not_written_out() {
    let mut generator = Generator::new(514);
    assert!(check(&modules(&generator.library(10)), &mut generator, 4).0 > 0);
}

/// `TELOMARE_PROGRAMS=5000` makes a longer run.
#[test]
fn generated_definitions_keep_to_their_formulas() {
    const DEFINITIONS: usize = 10;
    let libraries = std::env::var("TELOMARE_PROGRAMS").map_or(200, |count| count.parse().unwrap());
    let (mut bounded, mut calls) = (0, 0);
    for seed in 0..libraries {
        let mut generator = Generator::new(seed as u64);
        let checked = check(&modules(&generator.library(DEFINITIONS)), &mut generator, 4);
        (bounded, calls) = (bounded + checked.0, calls + checked.1);
    }
    println!("{bounded} of {} definitions have a formula, checked on {calls} calls", libraries * DEFINITIONS);
    assert!(2 * bounded > libraries * DEFINITIONS && calls > 3 * bounded);
}
