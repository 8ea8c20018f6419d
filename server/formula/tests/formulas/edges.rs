//! Calls at the edge of one rule, which random arguments seldom reach.

use telomare_term::Data;

use crate::bench::Bench;
use crate::modules;

/// An expression that builds about 5,000 cells.
const LARGE: &str = "\"abcdefghijklmnopqrstuvwx\"";

/// The definition must have a formula, and keep to it on these arguments.
fn holds(definition: &str, arguments: &[Data]) {
    let source = format!("import Prelude\nf = {}\n", definition.replace("LARGE", LARGE));
    let bench = Bench::new(&modules(&source), || 0).patient();
    assert!(bench.check(0, arguments, &mut fastrand::Rng::with_seed(0)).is_some(), "{source}");
}

fn ones(length: usize) -> Data {
    Data::list(vec![Data::number(1); length])
}

#[test]
fn euclid_takes_longest_on_neighbours_of_the_fibonacci_sequence() {
    for each_round in ["LARGE", "d2c (left p) (\\x -> left (x, (LARGE, LARGE))) 0"] {
        let step = format!("({each_round}, r (right p, dMod (left p) (right p)))");
        holds(&format!("\\a b -> {{ right, \\r p -> {step}, left }} (a, b)"), &[21, 13].map(Data::number));
    }
}

#[test]
fn an_inner_loop_may_call_the_outer_one_from_its_last_round() {
    holds(r"\a -> { id, \r x -> { id, \i y -> i (right y), \y -> r (right x) } 0, id } [a, a]", &[ones(0)]);
}

#[test]
fn what_an_inner_round_holds_waits_for_the_outer_loop() {
    let chain = (0..9).fold(ones(0), |tree, _| Data::pair(&ones(0), &Data::list([tree])));
    holds(r"{ id, \r t -> foldl (\a c -> left (0, (LARGE, r c))) 0 (right t), id }", &[chain]);
}

#[test]
fn a_lap_that_branches_is_no_chain() {
    let step = "if y then (r x (left y), r x (left y)) else r (left x) w";
    holds(&format!("\\n w -> {{ id, \\r x y -> {step}, \\x y -> 0 }} n w"), &[2, 4].map(Data::number));
}

#[test]
fn a_result_may_keep_what_the_function_that_a_loop_built_has_captured() {
    let built = r"foldr (\x k -> let kept = LARGE in \a -> (kept, k a)) id l";
    holds(&format!("\\l -> (({built}) 0, [LARGE, LARGE, LARGE])"), &[ones(3)]);
}

#[test]
fn a_remainder_by_zero_is_the_dividend_unless_it_aborts() {
    holds(r"\x m -> dPlus 0 (dMinus (x, 0) (dTimes (dDiv (x, 0) m) m))", &[9, 0].map(Data::number));
}

#[test]
fn a_counter_that_is_multiplied_may_become_zero() {
    let step = "(dMinus n i, (dDiv n i, r (right m) (dTimes i k)))";
    holds(&format!("\\l n k -> {{ id, \\r m i -> {step}, \\m i -> 0 }} l 1"), &[ones(5), ones(1), ones(0)]);
}

#[test]
fn a_loop_beside_one_that_uses_up_a_list_may_go_further() {
    let skipped = r"{ left, \r rest -> r (right rest), id } l";
    let zeros = Data::list(vec![Data::number(0); 24]);
    holds(&format!("{{ id, \\r l -> (listLength l, r (right ({skipped}))), id }}"), &[zeros]);
}
