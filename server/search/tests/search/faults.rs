//! Overflows, and how much work the search does.

use telomare_base::Cancel;
use telomare_machine::Outcome;
use telomare_search::{Goals, Overflow, Subject, THOROUGH_STEPS, glance, search};

use crate::App;

const FEW_STEPS: u64 = 50_000_000;

fn overflows(app: &App) -> Vec<Overflow> {
    let found = app.search_for(&app.every_site(), FEW_STEPS).overflows;
    for overflow in &found {
        assert_eq!(app.replay(&overflow.lines).outcome, Outcome::Overflow(overflow.site));
    }
    found
}

#[test]
fn a_command_that_overflows_the_compilers_cap_is_found() {
    let found = overflows(&App::load("tasks.tel").with_compiler_caps());
    assert!(found.iter().any(|it| it.lines == ["urgent"] && it.needed == Some(7)), "{found:?}");
}

#[test]
fn an_overflow_behind_a_password_comes_with_the_password() {
    let found = overflows(&App::load("hotel.tel").with_compiler_caps());
    assert_eq!((found[0].lines[0].as_str(), found[0].lines.len()), ("open sesame", 2));
}

#[test]
fn the_call_that_overflows_is_told_from_others_of_the_same_site() {
    let app = App::new(
        r#"twice = \n -> dPlus n n
main = \input -> let line : short = left input
                 in ([twice 2, twice (if right line then 9 else 1)], 1)"#,
    );
    let app = app.with_caps_of(4);
    let [overflow] = &overflows(&app)[..] else { panic!("one site overflows") };
    assert_eq!((overflow.lines[0].len(), overflow.needed), (2, Some(10)));
    assert_eq!(app.text(overflow.calls[0]), "twice (if right line then 9 else 1)");
}

#[test]
fn a_glance_sees_the_opening_turn_overflow_though_an_unused_refinement_fails() {
    let app = App::new(
        r#"main = \input -> let key : (\c -> assert ($47 left c) "a digit") = left (left input)
                 in (if input then [key] else [dPlus 48 9], 1)"#,
    );
    let findings = glance(app.with_caps_of(3).subject(), &Cancel::default()).unwrap();
    assert_eq!((findings.overflows[0].lines.len(), findings.overflows[0].needed), (0, Some(10)));
}

#[test]
fn an_overflow_that_only_hides_a_refinements_message_is_set_apart() {
    let app = App::new(
        r#"main = \input -> let line : short = left input
                 in (foldr (\c rest -> (c, rest)) line (left input), 1)"#,
    );
    let app = app.with_caps_of(12);
    let findings = app.search_for(&app.every_site(), FEW_STEPS);
    assert_eq!((findings.overflows.len(), findings.deepest), (0, vec![13]));
    assert_eq!(findings.masked[0].lines[0].len(), 13);
    assert_eq!(app.replay(&findings.masked[0].lines).outcome, Outcome::Overflow(findings.masked[0].site));
}

#[test]
fn an_overflow_whose_result_is_dropped_is_no_fault() {
    let app = App::new(r#"main = \input -> (left ("fine", dPlus 1 50), 1)"#);
    assert_eq!(overflows(&app.with_caps_of(3)), []);
}

#[test]
fn a_recursion_that_never_ends_needs_no_known_depth() {
    let app = App::new(r"main = \input -> ({\x -> x, \recur x -> recur x, \x -> 0} (left input), 1)");
    assert_eq!(overflows(&app.with_caps_of(3))[0].needed, None);
}

#[test]
fn a_counter_is_driven_past_its_cap() {
    let app = App::new(r"main = \input -> ([dPlus 48 (right input)], succ (right input))");
    assert_eq!(overflows(&app.with_caps_of(70))[0].lines.len(), 71);
}

#[test]
fn the_users_own_session_reaches_what_the_search_cannot_guess() {
    // The secret is in no literal.
    let app = App::new(
        r#"main = \input -> let line : short = left input
                 in (if listEqual line (map (\c -> succ c) "rdbqds") then [dPlus 1 200] else "no", 1)"#,
    );
    let app = app.with_caps_of(130);
    assert_eq!(overflows(&app), []);
    let sessions = &[["hello", "this line ends the session", "secret"].map(String::from).to_vec()];
    let findings = glance(Subject { sessions, ..app.subject() }, &Cancel::default()).unwrap();
    assert_eq!(findings.overflows[0].lines, ["secret"]);
}

#[test]
fn a_search_repeats_and_keeps_to_its_budget() {
    let app = App::load("tasks.tel").with_caps_of(130);
    let goals = Goals { refusal: true, growth: true, witnesses: true, ..app.every_site() };
    let findings = app.search_for(&goals, FEW_STEPS);
    assert_eq!(findings, app.search_for(&goals, FEW_STEPS));
    assert!(findings.spent < FEW_STEPS + FEW_STEPS / 10, "{}", findings.spent);
}

#[test]
fn a_search_ends_when_its_goals_are_met_or_it_is_cancelled() {
    let app = App::load("tasks.tel");
    assert!(app.search(&Goals::default()).spent < THOROUGH_STEPS / 100);
    let cancel = Cancel::default();
    cancel.cancel();
    assert!(search(app.subject(), &app.every_site(), THOROUGH_STEPS, &cancel).is_err());
}
