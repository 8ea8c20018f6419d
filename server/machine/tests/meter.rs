//! The meter's figures for each construct, and its limits.

use telomare_base::Cancel;
use telomare_lower::{Draft, Modules};
use telomare_machine::{Effort, Executable, Halt, Meter, Outcome, RunLimits, Turn, walk};
use telomare_term::Data;
use telomare_term::core::SiteId;
use telomare_term::costs::{CELLS_PER_LEVEL, STEPS_PER_LEVEL};

const COUNT_DOWN: &str = r"let down = {\n -> n, \go n -> (go (left n), 0), \n -> 0} in down";

/// `main = \input -> body`, with every cap set to `cap`.
fn compile(body: &str, cap: u32) -> Executable {
    let modules = Modules::from_sources(&[("app", &format!("main = \\input -> {body}\n"))]);
    let core = Draft::new(&modules, &Cancel::default()).unwrap().program.unwrap().core;
    Executable::new(&core, &vec![Some(cap); core.site_count], &vec![1; core.function_count])
}

fn run(body: &str, cap: u32, input: u64) -> Turn {
    let meter = Meter { program: &compile(body, cap), limits: RunLimits::BRIEF, cancel: &Cancel::default() };
    meter.turn(&Data::number(input)).unwrap()
}

#[test]
fn each_construct_costs_what_the_compiler_charges() {
    let plain = run("0", 0, 0);
    let beyond_a_zero = |body| {
        let turn = run(body, 0, 0);
        (turn.steps - plain.steps, turn.built - plain.built)
    };
    assert_eq!(beyond_a_zero("5"), (10, 5));
    assert_eq!(beyond_a_zero("input"), (1, 0));
    assert_eq!(beyond_a_zero("if 0 then 9 else 0"), (3, 0));
    assert_eq!(beyond_a_zero(r"(\x -> 0) 0"), (15 + 3 + 1, 4 + 1));
    let (binding, refined) = (beyond_a_zero("let x = 0 in x"), beyond_a_zero(r"let x : (\v -> 0) = 0 in x"));
    assert_eq!((refined.0 - binding.0, refined.1 - binding.1), (31 + 3 + 1, 8 + 1));
}

#[test]
fn a_level_that_is_never_reached_is_still_paid_for() {
    let [tight, roomy] = [40, 50].map(|cap| run(&format!("{COUNT_DOWN} input"), cap, 3));
    assert_eq!(roomy.steps - tight.steps, 10 * STEPS_PER_LEVEL);
    assert_eq!(roomy.peak - tight.peak, 10 * CELLS_PER_LEVEL);
    assert_eq!(roomy.reached, [4]);
}

#[test]
fn a_site_runs_one_test_more_than_its_cap() {
    assert_eq!(run(&format!("{COUNT_DOWN} input"), 3, 3).outcome, Outcome::Data(Data::number(3)));
    assert_eq!(run(&format!("{COUNT_DOWN} input"), 3, 4).outcome, Outcome::Overflow(SiteId(0)));
}

#[test]
fn an_abort_or_a_stuck_call_matters_only_in_the_result() {
    let failing = r"let x : (\v -> (1, 7)) = 0 in";
    assert_eq!(
        run(&format!("{failing} (0, x)"), 0, 0).outcome,
        Outcome::Aborted(Data::pair(&Data::number(1), &Data::number(7)))
    );
    let unnoticed = run(&format!("{failing} left (2, x)"), 0, 0);
    assert_eq!((unnoticed.outcome, unnoticed.valid), (Outcome::Data(Data::number(2)), false));
    assert_eq!(run("(0, input 1)", 0, 0).outcome, Outcome::Stuck);
    assert_eq!(run("left (2, input 1)", 0, 0).outcome, Outcome::Data(Data::number(2)));
}

#[test]
fn the_deepest_recursion_needs_no_native_stack() {
    let deep = || {
        let (program, cancel) = (&compile(&format!("{COUNT_DOWN} input"), 65_536), &Cancel::default());
        let turn = Meter { program, limits: RunLimits::BRIEF, cancel }.turn(&Data::number(65_536)).unwrap();
        let walk = walk(program, Effort::USUAL, cancel).unwrap().unwrap();
        (turn.reached, walk.reached)
    };
    let reached = std::thread::Builder::new().stack_size(512 << 10).spawn(deep).unwrap().join().unwrap();
    assert_eq!(reached, (vec![65_537], vec![65_537]));
}

#[test]
fn text_outside_ascii_has_many_cells_but_takes_little_memory() {
    let program = &compile(&format!("(\"{}\", 0)", "😀".repeat(100)), 0);
    let walk = walk(program, Effort::USUAL, &Cancel::default()).unwrap().unwrap();
    assert!(walk.any.cells.constant_part() > 100 * 2 * 0x1f600);
}

#[test]
fn a_run_stops_at_its_limits() {
    let halt = |body: &str| {
        let limits = RunLimits { steps: 1_000_000, cells: 10_000 };
        Meter { program: &compile(body, 0), limits, cancel: &Cancel::default() }
            .turn(&Data::number(0))
            .unwrap_err()
    };
    assert_eq!(halt(r"(\f -> f f) (\f -> f f)"), Halt::TooManyCells);
    assert_eq!(halt(r"$1000 ($1000 (\x -> x)) 0"), Halt::TooManySteps);
    // The result is small as a graph, and far too large as a tree.
    assert_eq!(halt(r"$80 (\x -> (x, x)) 0"), Halt::TooManyCells);
}
