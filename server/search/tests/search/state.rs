//! States that fail their refinement, and states that grow.

use telomare_machine::Outcome;
use telomare_search::{Goals, Growth, Limit, Refusal};
use telomare_term::Data;
use telomare_term::Step::{Left, Right};

use crate::App;

fn refusal(app: &App, limits: Vec<Limit>) -> Option<Refusal> {
    let refusal = app.search(&Goals { refusal: true, limits, ..Goals::default() }).refusal?;
    let turn = app.replay(&refusal.lines);
    assert_eq!(
        (turn.outcome, turn.aborted_by),
        (Outcome::Aborted(refusal.payload.clone()), Some(refusal.check))
    );
    Some(refusal)
}

fn growth(app: &App) -> Option<Growth> {
    app.search(&Goals { growth: true, ..Goals::default() }).growth
}

#[test]
fn a_counter_outgrows_its_refinement_at_the_fifth_line() {
    let app = App::new(
        r#"main = \input -> let count : (\n -> assert (not ($4 left n)) "too many") = right input
                 in ([dPlus 48 count], succ count)"#,
    );
    let refusal = refusal(&app, Vec::new()).unwrap();
    assert_eq!(refusal.lines.len(), 5);
    assert_eq!(refusal.payload, Data::pair(&Data::number(1), &Data::string("too many")));
}

#[test]
fn the_very_first_state_can_be_refused() {
    let app = App::new(
        r#"main = \input -> let line : short = left input
                     count : (\n -> assert (not ($4 left n)) "too many") = right input
                 in if input then (line, count) else ("hello", 9)"#,
    );
    let refusal = refusal(&app, Vec::new()).unwrap();
    assert_eq!(refusal.lines.len(), 1);
    assert!(app.text(refusal.check).contains("too many"));
}

#[test]
fn a_bad_line_or_a_deliberate_abort_is_not_blamed_on_the_state() {
    for program in [
        r#"main = \input -> let line : (\s -> assert (listEqual s (map (\c -> succ c) "rdbqds")) "no") = left input
                 in if input then (line, 1) else ("hello", 1)"#,
        r#"main = \input -> let line : short = left input in (line, if left (right input) then 1 else 2)"#,
        r#"main = \input -> if $3 left (right input) then abort "game over" else ("go on", succ (right input))"#,
        r#"main = \input -> let move : (\n -> assert (not ($60 left n)) "far") = dPlus (right input) (left (left input))
                 in ([move], if $9 left (right input) then 1 else succ (right input))"#,
    ] {
        assert_eq!(refusal(&App::new(program), Vec::new()), None, "{program}");
    }
}

#[test]
fn the_limit_on_balances_steers_the_search_to_the_ledgers_fault() {
    let balance = |account: usize| {
        let path = [vec![Right, Left], vec![Right; account], vec![Left, Right]].concat();
        Limit { path, along: Left, most: 80 }
    };
    let lines = refusal(&App::load("ledger/ledger.tel"), (0..4).map(balance).collect()).unwrap().lines;
    assert!(lines.len() <= 16 && lines.iter().any(|line| line.starts_with("close")), "{lines:?}");
}

#[test]
fn tickets_run_out_only_if_tasks_are_finished_in_between() {
    let next_ticket = Limit { path: vec![Left], along: Left, most: 30 };
    // Thirty tasks are added, all but four are finished, and one more line meets the state.
    assert_eq!(refusal(&App::load("tasks.tel"), vec![next_ticket]).unwrap().lines.len(), 30 + 26 + 1);
}

#[test]
fn a_register_grows_by_a_pair_of_commands() {
    let Growth { lines, period, path, cells_per_turn } = growth(&App::load("hotel.tel")).unwrap();
    let commands: Vec<_> = lines.iter().map(|line| line.split(' ').next().unwrap()).collect();
    assert_eq!((commands, period, path), (vec!["open", "in", "out"], 2, vec![Right, Right]));
    assert!(cells_per_turn > 0);
}

#[test]
fn a_growing_part_is_named_with_its_cells_a_turn() {
    let part = |state: &str| {
        let growth = growth(&App::new(&format!("main = \\input -> let s = right input in (\"\", {state})")));
        growth.map(|growth| (growth.path, growth.cells_per_turn))
    };
    assert_eq!(part("(left input, s)"), Some((vec![], 2)));
    assert_eq!(part("(succ (left s), 7)"), Some((vec![Left], 2)));
    assert_eq!(part(r#"(7, (("a", left (right s)), "end"))"#), Some((vec![Right, Left], 198)));
}

#[test]
fn a_set_grows_by_a_new_name_each_time() {
    let app = App::new(
        r#"main = \input -> let line : short = left input
                     names = right (right input)
                 in ("ok", (1, if filter (listEqual line) (take $3 names) then names else (line, names)))"#,
    );
    assert_eq!(growth(&app).unwrap().path, [Right]);
}

#[test]
fn a_state_that_stops_growing_late_is_not_reported() {
    for state in [r"if $700 left s then s else succ s", r"(0, take $40 s)"] {
        let app = App::new(&format!("main = \\input -> let s = right input in (\"\", {state})"));
        assert_eq!(app.search_for(&Goals { growth: true, ..Goals::default() }, 200_000_000).growth, None);
    }
}
