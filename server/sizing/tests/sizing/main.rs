//! Sizing against the compiler's recorded answers, and against a plain statement of its rules.

mod generate;
mod plain;
mod recorded;

use expect_test::{Expect, expect};
use telomare_base::{Cancel, Cancelled, Verdict};
use telomare_lower::{Draft, Modules};
use telomare_sizing::{Conclusion, Sizing, size};
use telomare_term::Step;
use telomare_term::core::{NodeId, Program, SiteId};

/// Skips the type check, which sizing does not rely on.
fn program(source: &str) -> Program {
    let draft = Draft::new(&Modules::from_sources(&[("test", source)]), &Cancel::default());
    draft.unwrap().program.unwrap_or_else(|| panic!("does not lower:\n{source}"))
}

fn sized(source: &str) -> Sizing {
    size(&program(source).core, &Cancel::default()).unwrap()
}

/// Compares sizing with the plain rules, and gives the verdict unless those take too long.
fn compare(source: &str) -> Option<Verdict> {
    let core = program(source).core;
    let (verdict, site, caps) = stacker::grow(256 << 20, || plain::size(&core))?;
    let sizing = size(&core, &Cancel::default()).unwrap();
    assert_eq!(sizing.verdict(), verdict, "{source}");
    match sizing.conclusion {
        Conclusion::Ok => assert_eq!(sizing.caps, caps, "{source}"),
        Conclusion::UnboundedInput { site: ours, .. } => assert_eq!(Some(ours.index()), site, "{source}"),
        _ => {}
    }
    Some(verdict)
}

#[test]
fn generated_programs_size_as_the_plain_rules_say() {
    let sources = (0..1500).map(|seed| generate::program(&mut fastrand::Rng::with_seed(seed)));
    let verdicts: Vec<Verdict> = sources.filter_map(|source| compare(&source)).collect();
    for verdict in [Verdict::Ok, Verdict::UnboundedInput, Verdict::OverBudget, Verdict::ReferenceCrash] {
        assert!(verdicts.iter().filter(|&&it| it == verdict).count() >= 10, "few programs are {verdict:?}");
    }
}

/// Shows the facts, and the calls behind the conclusion or else behind each cap.
fn check_evidence(source: &str, expected: Expect) {
    let (program, sizing) = (program(source), sized(source));
    let path = |&path| -> String {
        sizing.paths.steps(path).iter().map(|step| if *step == Step::Left { 'l' } else { 'r' }).collect()
    };
    let calls = |nodes: Vec<NodeId>| {
        let mut texts: Vec<_> = nodes
            .iter()
            .filter_map(|node| Some(&source[program.source.spans[node.index()]?.range]))
            .collect();
        texts.retain(|text| !text.starts_with('{'));
        texts.join(" > ")
    };
    let [zeros, pairs] =
        [&sizing.assumed.zeros, &sizing.assumed.pairs].map(|all| all.iter().map(path).collect::<Vec<_>>());
    let conclusion = match sizing.conclusion {
        Conclusion::Ok => format!("cap set by {}", calls(sizing.cap_set_by(SiteId(0)))),
        Conclusion::UnboundedInput { path: at, calls: chain, .. } => {
            format!("{} is unbounded in {}", path(&at), calls(sizing.chains.nodes(chain)))
        }
        other => format!("{other:?}"),
    };
    expected.assert_eq(&format!("zeros {zeros:?}, pairs {pairs:?}; {conclusion}"));
}

#[test]
fn a_cap_names_the_deepest_call() {
    check_evidence(
        r#"
down = {\n -> n, \recur n -> recur (left n), \n -> 0}
shared = \n -> down n
main = \input -> let n : (\x -> if x then (if $3 left x then (1, "e") else 0) else (1, "e")) = right input
                 in (shared 1, (shared n, shared 2))"#,
        expect![[r#"zeros ["rlll"], pairs ["r"]; cap set by shared n > down n > recur (left n)"#]],
    );
}

#[test]
fn a_rejection_names_the_path_that_counts_and_not_a_discarded_one() {
    check_evidence(
        r"
down = {\n -> n, \recur n -> recur (left n), \n -> 0}
shared = \n -> down n
main = \input -> (left (0, shared (left input)), shared (right input))",
        expect!["zeros [], pairs []; r is unbounded in shared (right input) > down n"],
    );
}

#[test]
fn a_program_can_read_the_slots_that_its_closure_does_not() {
    let source = r"
length = {\l -> l, \recur l -> recur (right l), \l -> 0}
main = \input -> (length (\x -> input), 0)";
    assert_eq!(compare(source), Some(Verdict::Ok));
}

#[test]
fn the_tests_of_two_sites_merge_into_the_first() {
    let source = r"
down = {\n -> n, \recur n -> recur (left n), \n -> 0}
main = \input -> ((if input then down else down) (if input then left input else 0), 0)";
    assert_eq!(compare(source), Some(Verdict::UnboundedInput));
}

#[test]
fn repeated_calls_are_remembered() {
    let source =
        r"main = \input -> ({\n -> n, \recur n -> (recur (left n), recur (left (left n))), \n -> 0} 90, 0)";
    assert_eq!(sized(source).caps, [Some(91)]);
}

#[test]
fn deep_values_need_no_native_stack() {
    let source = r#"
count = {\n -> n, \recur n -> (recur (left n), 0), \n -> 0}
main = \input -> let n : (\x -> if $30000 left x then (1, "e") else 0) = right input
                 in (left (count n), 0)"#;
    assert_eq!(sized(source).caps, [Some(30_001)]);
}

#[test]
fn both_passes_run_out_of_fuel() {
    let endless_validator = r"main = \input -> let n : (\y -> (\x -> x x) (\x -> x x)) = input in (n, 0)";
    assert!(matches!(sized(endless_validator).conclusion, Conclusion::OutOfFuel { site: None, .. }));
    let long_step = r"main = \input -> ({\n -> 1, \recur n -> recur ($9999 (\x -> (x, n)) n), \n -> 0} 0, 0)";
    assert!(matches!(sized(long_step).conclusion, Conclusion::OutOfFuel { site: Some(_), .. }));
}

#[test]
fn cancelling_stops_it() {
    let cancel = Cancel::default();
    cancel.cancel();
    assert_eq!(size(&program(r"main = \input -> (0, 0)").core, &cancel).err(), Some(Cancelled));
}
