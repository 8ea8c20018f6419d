//! What the walk finds in small programs whose answers are known.

use telomare_base::Cancel;
use telomare_shape::{Findings, GaveUp, SafeCaps, safe_caps, walk};
use telomare_term::{Data, turn};

use crate::{Program, run};

const LINE_OF_EIGHT: &str = r#"import Prelude
short = \s -> assert ($8 (\next l -> and (not ($127 left (left l))) (next (right l))) not s) "no"
"#;

fn safe(source: &str) -> (Program, Vec<Option<u32>>, Findings) {
    let program = Program::new(source);
    let SafeCaps::Found { caps, findings, .. } =
        safe_caps(&program.code(), &Cancel::default(), || Ok(None)).unwrap()
    else {
        panic!("no caps for\n{source}");
    };
    (program, caps, *findings)
}

fn on_line(definitions: &str, output: &str) -> String {
    format!(
        "{LINE_OF_EIGHT}{definitions}\nmain = \\input -> let line : short = left input in ({output}, 1)\n"
    )
}

#[test]
fn a_program_that_ignores_its_input_gets_its_exact_steps() {
    for value in [
        "dTimes 7 9",
        "dMinus 40 (listLength \"abc\")",
        "$5 (\\x -> (x, x)) 1",
        "dDiv 17 5",
        "concat [\"a\", \"bc\"]",
    ] {
        let (program, caps, findings) = safe(&format!("import Prelude\nmain = \\input -> ({value}, 0)"));
        let turn = run(&program.with_caps(&caps), &turn::opening_input()).unwrap();
        assert_eq!(findings.any.steps, Some(turn.steps - 1), "{value}");
        assert_eq!(findings.reached, turn.reached, "{value}");
        assert!(findings.any.cells.unwrap() <= turn.peak + turn.peak / 10, "{value}");
    }
}

#[test]
fn a_sort_that_divides_its_list_is_bounded_by_its_worst_input() {
    let sort = r"
apart = \pivot -> foldr (\x both -> if dMinus x pivot then (left both, (x, right both)) else ((x, left both), right both)) (0, 0)
sort = {id, \recur l -> let both = apart (left l) (right l) in listPlus (recur (left both)) (left l, recur (right both)), \l -> 0}";
    let (program, caps, findings) = safe(&on_line(sort, "sort line"));
    let worst = turn::input(&"\x7f".repeat(8), &Data::number(1));
    let steps = run(&program.with_caps(&caps), &worst).unwrap().steps - worst.size();
    assert!((steps..steps + steps / 50).contains(&findings.any.steps.unwrap()));
}

#[test]
fn two_filters_share_a_list_out_only_if_no_item_can_pass_both() {
    let longest = |other: &str| {
        let sort = format!(
            r"
below = \a b -> if dMinus b a then 1 else 0
sort = {{id, \recur l -> let low = filter (\x -> below x (left l)) (right l)
                            high = filter (\x -> {other}) (right l)
                        in listPlus (recur low) (left l, recur high), id}}"
        );
        let source = on_line(&sort, "0").replace("(0, 1)", "(0, (1, sort line))");
        safe(&source).2.session.largest_state.unwrap().elements().len() - 1
    };
    assert_eq!(longest("not (dMinus (left l) x)"), 8);
    for overlapping in ["not (below (left l) x)", "below x (left l)", "1"] {
        assert_eq!(longest(overlapping), 255, "{overlapping}");
    }
}

#[test]
fn a_plain_if_bounds_a_recursion() {
    let (_, caps, findings) =
        safe("import Prelude\nmain = \\input -> (if $5 left input then 0 else [dPlus 48 input], 1)");
    assert_eq!((caps, findings.suspects), (vec![Some(5)], Vec::new()));
}

#[test]
fn a_remainder_needs_no_cap_above_what_is_divided() {
    let (_, caps, _) = safe(&on_line("", "[dMod (left line) (succ (left (right line)))]"));
    assert_eq!(caps.into_iter().flatten().max(), Some(128));
}

#[test]
fn euclids_algorithm_is_seen_to_end_on_two_digit_numbers() {
    let (_, caps, findings) =
        safe(&on_line("", "[gcd (dMinus (left line) 28) (dMinus (left (right line)) 28)]"));
    assert_eq!((findings.suspects, caps.contains(&Some(10))), (Vec::new(), true), "{caps:?}");
}

#[test]
fn a_long_output_that_no_loop_goes_over_swells_no_cap() {
    let words = r"words = foldr (\c ws -> if dEqual c 32 then (0, ws) else ((c, left ws), right ws)) [0]";
    for output in ["concat (words line)", "[listLength (concat (words line))]"] {
        let (_, caps, _) = safe(&on_line(words, output).replace("$8 ", "$60 "));
        assert_eq!(caps.into_iter().flatten().max(), Some(126), "{output}");
    }
}

#[test]
fn a_search_that_succeeds_says_how_long_its_key_is() {
    let has =
        r"has = \key -> {id, \recur l -> if listEqual key (left l) then 1 else recur (right l), \l -> 0}";
    let source = format!(
        "{LINE_OF_EIGHT}{has}\nmain = \\input -> let line : short = left input in (0, (1, if has line [\"a\", \"bc\"] then line else 0))"
    );
    let state = safe(&source).2.session.largest_state.unwrap();
    assert_eq!(state.as_pair().unwrap().1.elements().len(), 2);
}

#[test]
fn a_recursion_that_ends_for_a_hidden_reason_gets_a_cap_that_is_not_proved() {
    let drain = r"drain = {id, \recur l -> recur (filter (\c -> not (dEqual c (left l))) l), \l -> 0}";
    let (program, caps, findings) = safe(&on_line(drain, "drain (map (\\c -> min c 9) line)"));
    assert_eq!(findings.suspects.len(), 1);
    let distinct = Data::pair(&Data::list((1..9).map(Data::number)), &Data::number(1));
    assert!(!run(&program.with_caps(&caps), &distinct).unwrap().overflowed);
}

#[test]
fn a_counter_is_accepted_only_if_it_stays_within_its_refinement() {
    let counter = |next: &str| {
        let small = r#"(\n -> assert (not ($400 left n)) "bad")"#;
        safe(&format!("import Prelude\nmain = \\input -> let n : {small} = right input in (0, {next})"))
            .2
            .session
    };
    let (wraps, grows) = (counter("if $399 left n then 1 else succ n"), counter("succ n"));
    assert_eq!((wraps.is_accepted, wraps.state_cells), (true, Some(801)));
    assert_eq!((grows.is_accepted, grows.state_cells, grows.excesses[0].most), (false, Some(803), 400));
}

#[test]
fn a_state_that_keeps_every_line_has_no_bound() {
    let source =
        format!("{LINE_OF_EIGHT}main = \\input -> let line : short = left input in (0, (line, right input))");
    let session = safe(&source).2.session;
    assert_eq!((session.state_cells, session.turn, session.is_accepted), (None, None, true));
}

#[test]
fn a_program_that_takes_a_function_apart_gets_no_answer() {
    let code = Program::new("main = \\input -> (right (\\x -> input), 0)").code();
    assert_eq!(walk(&code, &[], &Cancel::default()).unwrap(), Err(GaveUp::ProjectsClosure));
}
