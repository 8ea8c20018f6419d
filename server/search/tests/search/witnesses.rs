//! The costliest turns found, against the costliest that are known by reading the program.

use telomare_base::Cancel;
use telomare_search::{Goals, Subject, Witness, search};
use telomare_term::Data;

use crate::App;

const STEPS: u64 = 300_000_000;

fn witnesses(app: &App, largest_line: Option<&Data>) -> [Witness; 2] {
    let (subject, goals) =
        (Subject { largest_line, ..app.subject() }, Goals { witnesses: true, ..Goals::default() });
    let findings = search(subject, &goals, STEPS, &Cancel::default()).unwrap();
    [findings.slowest, findings.largest].map(|witness| {
        let witness = witness.unwrap();
        let turn = app.replay(&witness.lines);
        assert_eq!((turn.steps, turn.peak), (witness.steps, witness.peak));
        witness
    })
}

/// The steps and the peak of the witnesses, in percent of those of a known session's last turn.
fn shares(app: &App, known: &[&str]) -> [u64; 2] {
    let line = |line: Option<&str>| line.map_or(0, |line| Data::string(line).size());
    let ([slowest, largest], turn) = (witnesses(app, None), app.replay(known));
    [(slowest.steps, &slowest, turn.steps), (largest.peak, &largest, turn.peak)].map(
        |(found, witness, best)| {
            100 * (found - line(witness.lines.last().map(String::as_str)))
                / (best - line(known.last().copied()))
        },
    )
}

fn assert_near(app: &App, known: &[&str]) {
    let shares = shares(app, known);
    assert!(shares.iter().all(|&share| share >= 95), "{shares:?}");
}

#[test]
fn a_sort_gets_a_full_line_of_its_worst_characters() {
    let app = App::new(r"main = \input -> let line : short = left input in (quicksort line, 1)");
    assert_near(&app.with_caps_of(127), &["~~~~~~~~~~~~"]);
}

#[test]
fn the_ledger_is_filled_before_its_costliest_command() {
    let known = [
        "open ~~~~}",
        "open ~~~~~",
        "pay ~~~~~ 20",
        "login ~~~~~",
        "pay ~~~~~ 40",
        "pay ~~~~~ 40",
        "pay ~~~~~ 40 ~",
    ];
    assert_near(&App::load("ledger/ledger.tel").with_caps_of(127), &known);
}

#[test]
fn a_list_is_filled_and_then_searched() {
    let known = ["add ~~~~~~~~", "add ~~~~~~~~", "add ~~~~~~~~", "add ~~~~~~~~", "find ~~~~~~~~ ~~~~~~"];
    assert_near(&App::load("tasks.tel").with_caps_of(127), &known);
}

#[test]
fn the_limits_of_a_line_are_found_by_trial_or_taken_as_given() {
    let app = App::new(
        r#"digits = \s -> assert (and (drop $2 s) ($9 (\next l -> and (not ($57 left (left l))) (next (right l))) not s)) "no"
main = \input -> let line : digits = left input
                 in (if input then [foldr (\c sum -> dPlus sum c) 0 line] else "digits?", 1)"#,
    );
    for largest_line in [None, Some(&Data::string("999999999"))] {
        assert_eq!(witnesses(&app, largest_line)[0].lines, ["999999999"]);
    }
}

#[test]
fn a_witness_never_lies_beyond_an_overflow() {
    let app = App::new(r"main = \input -> ([dPlus 48 (right input)], succ (right input))");
    assert_eq!(witnesses(&app.with_caps_of(20), None)[0].lines.len(), 20);
}

#[test]
fn a_program_of_one_turn_has_that_turn_as_its_witness() {
    let [slowest, largest] = witnesses(&App::new(r#"main = \input -> ("bye", 0)"#), None);
    assert_eq!((slowest.lines.len(), largest.lines.len()), (0, 0));
}

#[test]
fn a_part_that_grows_for_ever_does_not_keep_the_rest_from_being_filled() {
    let app = App::load("hotel.tel").with_caps_of(127);
    let slowest = app.search(&Goals { growth: true, witnesses: true, ..Goals::default() }).slowest.unwrap();
    let known = app.replay(&["open sesame", "in ~~~~~~ 9", "in ~~~~~} 9", "in ~~~~~| 9", "extend ~~~~~~ ~~"]);
    assert!(100 * slowest.steps >= 90 * known.steps && slowest.lines.len() <= 32, "{slowest:?}");
}
