//! The analysis has its own figure for each construct. These tests hold them equal to the machine's.

use telomare_term::Data;

use crate::bench::Bench;
use crate::modules;

/// For each definition, called on this number: how far its formula is over the meter, in steps and cells.
fn slack(source: &str, number: u64) -> Vec<(u64, u64)> {
    let bench = Bench::new(&modules(source), || number);
    let over = |target| {
        let arguments = vec![Data::number(number); bench.parameter_count(target)];
        let trial = bench.check(target, &arguments, &mut fastrand::Rng::with_seed(0)).unwrap();
        (trial.steps - trial.measured.steps, trial.cells - trial.measured.cells)
    };
    (0..bench.targets.len()).map(over).collect()
}

#[test]
fn straight_code_costs_exactly_what_the_machine_counts() {
    let source = r#"
variable = \a b c -> a
literal = \a -> (3, "hi")
parts = \a -> (left a, (right a, trace a))
open = \a -> (\b -> (b, a), 0)
closed = \a -> (\b -> b, 0)
call = \a -> (\b c -> (c, b)) (a, 1) (2, a)
binding = \a -> let b = (a, 5) in (b, b)
branch = \a -> if a then [a, a] else 0
check = \a -> let b : (\c -> 0) = (a, 9) in b
numeral = \a -> ($3, 0)
repeating = \a -> ($3 (\b -> b), 0)
triple = \a -> (\loop -> loop 1) { \b -> b, \again b -> b, \b -> b }
"#;
    assert_eq!(slack(source, 2), [(0, 0); 12]);
}

#[test]
fn each_round_of_a_loop_costs_exactly_what_the_machine_counts() {
    let source = r"
down = { \n -> n, \again n -> (0, again (left n)), \n -> 0 }
carried = { \n -> n, \again n all -> again (left n) (1, all), \n all -> all }
repeated = \n start -> n (\x -> (x, 2)) start
";
    let few = slack(source, 20);
    assert_eq!(few, slack(source, 60));
    assert_eq!(Vec::from_iter(few.iter().map(|(steps, _)| *steps)), [0; 3]);
}
