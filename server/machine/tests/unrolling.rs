//! A run without towers, and a scout's run, against the meter.

use telomare_base::Cancel;
use telomare_generate::{Flavour, for_seeds, program, trees};
use telomare_lower::{Draft, Modules};
use telomare_machine::{Executable, Halt, Meter, Outcome, RunLimits, Scout, Turn};
use telomare_term::Data;
use telomare_term::core::{Core, Program};

fn lower(source: &str) -> Program {
    let modules = Modules::from_sources(&[("app", source)]);
    Draft::new(&modules, &Cancel::default()).unwrap().program.unwrap()
}

fn meter(program: &Executable, input: &Data) -> Result<Turn, Halt> {
    let limits = RunLimits { steps: 20_000_000, cells: 200_000 };
    Meter { program, limits, cancel: &Cancel::default() }.turn(input)
}

/// Gives the turns that were compared without caps too.
fn compare(core: &Core, caps: &[Option<u32>], inputs: &[Data], source: &str) -> usize {
    let (capped, uncapped) = (Executable::new(core, caps, &[]), Executable::uncapped(core, &[]));
    let (capped_scout, uncapped_scout) = (Scout::new(core, Some(caps)), Scout::new(core, None));
    let facts = |turn: &Turn| (turn.outcome.clone(), turn.reached.clone(), turn.failed_checks.clone());
    let compared = inputs.iter().filter(|input| {
        let scout = |scout: &Scout| scout.turn(input, RunLimits::BRIEF, &Cancel::default()).turn.unwrap();
        let Ok(exact) = meter(&capped, input) else { return false };
        let seen = scout(&capped_scout);
        assert_eq!((facts(&seen), seen.steps), (facts(&exact), exact.steps), "{input} in\n{source}");
        if !exact.overflowed {
            let (free, seen) = (meter(&uncapped, input).unwrap(), scout(&uncapped_scout));
            assert_eq!(facts(&free), facts(&exact), "{input} in\n{source}");
            assert_eq!((facts(&seen), seen.steps), (facts(&free), free.steps), "{input} in\n{source}");
        }
        !exact.overflowed
    });
    compared.count()
}

#[test]
fn generated_programs_run_alike_with_and_without_towers() {
    let inputs = trees(3);
    let compared = for_seeds(1_000, |seed| {
        let source = program(seed, Flavour::Wild);
        let core = lower(&source).core;
        let mut random = fastrand::Rng::with_seed(seed);
        let caps: Vec<_> = (0..core.site_count).map(|_| random.u32(0..8).checked_sub(1)).collect();
        compare(&core, &caps, &inputs, &source)
    });
    assert!(compared.iter().sum::<usize>() * 2 > compared.len() * inputs.len());
}

#[test]
fn shortcuts_give_the_values_and_steps_of_the_long_way() {
    let mut inputs = trees(3);
    for (a, b) in [(7, 30), (30, 7), (12, 12), (39, 40), (40, 41), (41, 3)] {
        inputs.push(Data::pair(&Data::number(a), &Data::number(b)));
    }
    for operation in [
        "dPlus a b",
        "dMinus a b",
        "dEqual a b",
        "dTimes a b",
        "dMod a (succ b)",
        "($9 left a, $9 succ b)",
        "(left (dPlus a b), right (dMinus a b))",
        "dPlus a (abort \"no\")",
        "d2c a (\\x -> (0, x)) b",
    ] {
        let source = format!(
            "import Prelude\nmain = \\input -> let a = left input\n                     b = right input\n                 in {operation}\n"
        );
        let core = lower(&source).core;
        assert!(compare(&core, &vec![Some(40); core.site_count], &inputs, &source) > 26);
    }
}

#[test]
fn a_scout_compares_large_numbers_with_little_effort() {
    let core = lower("import Prelude\nmain = \\input -> dEqual (dPlus input 9) ($5000 left input)\n").core;
    let seen = Scout::new(&core, None).turn(&Data::number(20_000), RunLimits::BRIEF, &Cancel::default());
    assert!(seen.turn.unwrap().steps > 100 * seen.effort);
}

#[test]
fn without_caps_a_recursion_goes_as_deep_as_it_needs_and_pays_for_no_more() {
    let program = Executable::uncapped(&lower("import Prelude\nmain = \\n -> dPlus 1 n\n").core, &[]);
    let [none, one, deep] = [0, 1, 9_000].map(|n| meter(&program, &Data::number(n)).unwrap());
    assert_eq!((deep.outcome, deep.reached), (Outcome::Data(Data::number(9_001)), vec![9_001]));
    assert_eq!(deep.steps - none.steps, 9_000 * (one.steps - none.steps));

    let endless = lower("main = \\n -> {\\x -> 1, \\recur x -> recur x, \\x -> 0} n\n").core;
    assert!(meter(&Executable::uncapped(&endless, &[]), &Data::number(0)).is_err());
}

#[test]
fn a_turn_names_the_call_that_overflows_and_the_check_that_fails() {
    let source = "import Prelude
twice = \\n -> dPlus n n
main = \\input -> let small : (\\n -> assert (not ($9 left n)) \"big\") = input
                     unused = twice 8
                 in (twice 1, twice (succ small))
";
    let Program { core, source: map } = lower(source);
    let program = &Executable::new(&core, &vec![Some(3); core.site_count], &[]);
    let text = |node: telomare_term::core::NodeId| map.spans[node.index()].unwrap().range;

    let (input, cancel) = (&Data::number(5), &Cancel::default());
    let meter = Meter { program, limits: RunLimits::BRIEF, cancel };
    let calls = meter.overflowing_calls(input, &meter.turn(input).unwrap()).unwrap();
    assert_eq!([&source[text(calls[0])], &source[text(calls[1])]], ["twice (succ small)", "dPlus n n"]);

    let turn = meter.turn(&Data::number(10)).unwrap();
    assert!(source[text(turn.aborted_by.unwrap())].contains("\"big\""));
    assert_eq!(turn.failed_checks, [turn.aborted_by.unwrap()]);
}

#[test]
fn levels_that_are_not_reached_are_counted_but_take_no_memory() {
    let core = lower("import Prelude\nmain = \\n -> dPlus 1 n\n").core;
    let [low, high] =
        [9, 500_009].map(|cap| meter(&Executable::new(&core, &[Some(cap)], &[]), &Data::number(5)).unwrap());
    assert_eq!((&high.outcome, &high.reached), (&low.outcome, &low.reached));
    assert_eq!([high.steps - low.steps, high.built - low.built], [22 * 500_000, 5 * 500_000]);
    assert!(high.peak > 3 * 500_000);
}
