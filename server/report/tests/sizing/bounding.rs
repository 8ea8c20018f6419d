//! The fix that bounds the input. Each is applied, and the result analysed.

use expect_test::expect;
use telomare_base::{Cancel, Verdict};
use telomare_report::{has_tried_fixes, tried_fixes};

use crate::fixes::{check, check_bare, fixed};
use crate::{analyze, diagnostics, with_prelude};

#[test]
fn a_named_part_is_refined_where_it_is_bound() {
    check_bare(
        r#"
bar = {\n -> n, \recur n -> (left "=", recur (left n)), \n -> 0}
-- The comment stays with main.
main = \input -> let key = left (left
                                  input)
                 in (bar ($48 left key), 0)"#,
        expect![[r#"
            -- Add a refinement that limits `key` to at most 127: Ok []
            bar = {\n -> n, \recur n -> (left "=", recur (left n)), \n -> 0}
            not = \value -> if value then 0 else 1

            -- Whether a number is at most `limit`.
            upTo = \limit n -> not (limit left n)

            validKey = \key ->
              if not (upTo $127 key)
              then (1, "key is too large")
              else 0

            -- The comment stays with main.
            main = \input -> let key : validKey = left (left
                                                         input)
                             in (bar ($48 left key), 0)
        "#]],
    );
}

#[test]
fn an_unnamed_part_is_refined_through_the_input() {
    check(
        r#"
main = \input -> if input
                 then (map succ (left input), 0)
                 else ("say something", 1)"#,
        expect![[r#"
            -- Add a refinement that limits the line to 80 characters: Ok []
            validInput = \input -> assert (not ($80 right (left input))) "the line is too long"

            main = \rawInput -> let input : validInput = rawInput
                                in if input
                                   then (map succ (left input), 0)
                                   else ("say something", 1)
        "#]],
    );
}

#[test]
fn characters_are_bounded_up_to_the_known_length() {
    check(
        r#"
main = \input ->
  let line : (\s -> assert (not ($6 right s)) "too long") = left input
  in (if listEqual line "open" then "come in" else "go away", 0)"#,
        expect![[r#"
            -- Add a refinement that limits `line` to 6 ASCII characters: Ok []
            -- Whether a number is at most `limit`.
            upTo = \limit n -> not (limit left n)

            -- Whether a list has at most `limit` elements, and each passes `ok`.
            listOf = \limit ok list -> limit (\next rest -> and (ok (left rest)) (next (right rest))) not list

            validInput = \input -> assert (listOf $6 (upTo $127) (left input)) "line is too long, or is not ASCII"

            main = \rawInput ->
              let input : validInput = rawInput
                  line : (\s -> assert (not ($6 right s)) "too long") = left input
              in (if listEqual line "open" then "come in" else "go away", 0)
        "#]],
    );
}

#[test]
fn one_fix_bounds_every_part_that_needs_it() {
    check(
        r"
main = \input -> let state = right input
                     score = left state
                     history = right state
                 in (map (dPlus 1) (left input), (dPlus 1 score, listLength history))",
        expect![[r#"
            -- Add refinements that limit the line to 80 ASCII characters, `score` to at most 255 and `history` to 1 element: Ok ["state-refused"]
            -- Whether a number is at most `limit`.
            upTo = \limit n -> not (limit left n)

            -- Whether a list has at most `limit` elements, and each passes `ok`.
            listOf = \limit ok list -> limit (\next rest -> and (ok (left rest)) (next (right rest))) not list

            validInput = \input -> assert (listOf $80 (upTo $127) (left input)) "the line is too long, or is not ASCII"

            validState = \state ->
              if not (upTo $255 (left state))
              then (1, "score is too large")
              else if $1 right (right state)
              then (1, "history is too long")
              else 0

            main = \rawInput -> let input : validInput = rawInput
                                    state : validState = right input
                                    score = left state
                                    history = right state
                                in (map (dPlus 1) (left input), (dPlus 1 score, listLength history))
        "#]],
    );
}

#[test]
fn a_main_without_a_parameter_is_wrapped() {
    check(
        r"
play = \base input -> ([dPlus base (right input)], 0)
main = play 48",
        expect![[r#"
            -- Add a refinement that limits the state to at most 1: Ok []
            play = \base input -> ([dPlus base (right input)], 0)
            -- Whether a number is at most `limit`.
            upTo = \limit n -> not (limit left n)

            validInput = \input -> assert (upTo $1 (right input)) "the state is too large"

            main = \raw -> let input : validInput = raw in uncheckedMain input

            uncheckedMain = play 48
        "#]],
    );
}

#[test]
fn the_raw_input_is_limited_behind_a_refinement_that_sizing_cannot_read() {
    check(
        r#"
main = \input -> let key = left (left input)
                 in ([dPlus 48
                       (let digit : (\x -> assert (not ($9 left x)) "e") = dMinus key 48 in digit)], 0)"#,
        expect![[r#"
            -- Add a refinement that limits `key` to at most 127: Ok []
            -- Whether a number is at most `limit`.
            upTo = \limit n -> not (limit left n)

            validKey = \key -> assert (upTo $127 key) "key is too large"

            main = \input -> let key : validKey = left (left input)
                             in ([dPlus 48
                                   (let digit : (\x -> assert (not ($9 left x)) "e") = dMinus key 48 in digit)], 0)
        "#]],
    );
}

#[test]
fn no_fix_is_offered_that_leaves_no_bound() {
    check(
        r"
up = {\n -> n, \recur n -> recur (succ n), \n -> 0}
main = \input -> let n = right input in ([dPlus 48 n], up 1)",
        expect![""],
    );
}

#[test]
fn an_imported_main_is_not_edited() {
    let source = r"main = \input -> ({\n -> n, \recur n -> recur (left n), \n -> 0} (right input), 0)";
    let imported = analyze(&[("test", "import Game\n"), ("Game", source)]);
    let diagnostic = diagnostics(&imported).next().unwrap();
    assert_eq!((imported.verdict, imported.modules.text(diagnostic.span)), (Verdict::UnboundedInput, "Game"));
    assert_eq!(tried_fixes(&imported.modules, diagnostic, &Cancel::default()), Ok(Vec::new()));
}

#[test]
fn line_breaks_tabs_and_a_byte_order_mark_are_kept() {
    let source = "\u{feff}import Prelude\r\nmain = \\input ->\r\n\tlet a = 1\r\n\t    b = 2\r\n\tin (map succ (left input), (a, b))\r\n";
    let report = analyze(&[("test", source)]);
    let diagnostic = diagnostics(&report).find(|it| has_tried_fixes(it.code)).unwrap();
    let text = tried_fixes(&report.modules, diagnostic, &Cancel::default()).unwrap()[0].apply(source);
    assert_eq!(analyze(&[("test", &text)]).verdict, Verdict::Ok);
    assert!(text.starts_with('\u{feff}') && !text.replace("\r\n", "").contains('\n'), "{text:?}");
}

#[test]
fn the_state_gets_the_limits_that_the_program_keeps() {
    check(
        r#"
turnOf = \game -> left game
logOf = \game -> right game
show = \entry -> (dPlus 48 (left entry), listPlus ":" (right entry))
play = \line game ->
  let turn = if dEqual (turnOf game) 6 then 1 else succ (turnOf game)
      log = take $3 ((turn, take $4 line), logOf game)
  in (concat (map show (logOf game)), (turn, log))
main = \input ->
  let line = left input
      saved = right input
  in if input then play line saved else ("go", (1, 0))"#,
        expect![[r#"
            -- Add refinements that limit `line` to 80 ASCII characters, `turnOf saved` to at most 6 and `logOf saved` to 3 elements: Ok []
            turnOf = \game -> left game
            logOf = \game -> right game
            show = \entry -> (dPlus 48 (left entry), listPlus ":" (right entry))
            play = \line game ->
              let turn = if dEqual (turnOf game) 6 then 1 else succ (turnOf game)
                  log = take $3 ((turn, take $4 line), logOf game)
              in (concat (map show (logOf game)), (turn, log))
            -- Whether a number is at most `limit`.
            upTo = \limit n -> not (limit left n)

            -- Whether a list has at most `limit` elements, and each passes `ok`.
            listOf = \limit ok list -> limit (\next rest -> and (ok (left rest)) (next (right rest))) not list

            validLine = \line -> assert (listOf $80 (upTo $127) line) "line is too long, or is not ASCII"

            isLogItem = \item ->
              and (upTo $6 (left item))
                  (not ($4 right (right item)))

            validSaved = \saved ->
              if not (upTo $6 (turnOf saved))
              then (1, "turnOf saved is too large")
              else if not (listOf $3 isLogItem (logOf saved))
              then (1, "logOf saved is too large")
              else 0

            main = \input ->
              let line : validLine = left input
                  saved : validSaved = right input
              in if input then play line saved else ("go", (1, 0))
        "#]],
    );
}

#[test]
fn a_grid_that_is_only_indexed_is_a_list_of_lists() {
    check(
        r"
nth = \n l -> left (d2c n (\x -> right x) l)
total = \board -> foldr dPlus 0 (concat (map (\y -> map (\x -> nth x (nth y board)) [0, 1, 2, 3]) [0, 1, 2, 3]))
start = [[1, 0, 0, 2], [0, 0, 0, 0], [0, 3, 0, 0], [0, 0, 0, 1]]
main = \input -> let board = right input
                 in if input then ([dPlus 48 (total board)], start) else (0, start)",
        expect![[r#"
            -- Add a refinement that limits `board` to 4 lists of 4: Ok []
            nth = \n l -> left (d2c n (\x -> right x) l)
            total = \board -> foldr dPlus 0 (concat (map (\y -> map (\x -> nth x (nth y board)) [0, 1, 2, 3]) [0, 1, 2, 3]))
            start = [[1, 0, 0, 2], [0, 0, 0, 0], [0, 3, 0, 0], [0, 0, 0, 1]]
            -- Whether a number is at most `limit`.
            upTo = \limit n -> not (limit left n)

            -- Whether a list has at most `limit` elements, and each passes `ok`.
            listOf = \limit ok list -> limit (\next rest -> and (ok (left rest)) (next (right rest))) not list

            validBoard = \board -> assert (listOf $4 (listOf $4 (upTo $3)) board) "board is too large"

            main = \input -> let board : validBoard = right input
                             in if input then ([dPlus 48 (total board)], start) else (0, start)
        "#]],
    );
}

#[test]
fn safe_caps_are_chosen_where_the_compilers_would_overflow() {
    check(
        r"
main = \input -> let n = right input
                 in ([dPlus 48 (if n then 0 else 9), dPlus 48 n], 3)",
        expect![[r#"
            -- Add a refinement that limits `n` to at most 3, and use safe caps: Ok []
            -- @caps safe
            -- Whether a number is at most `limit`.
            upTo = \limit n -> not (limit left n)

            validN = \n -> assert (upTo $3 n) "n is too large"

            main = \input -> let n : validN = right input
                             in ([dPlus 48 (if n then 0 else 9), dPlus 48 n], 3)
        "#]],
    );
}

#[test]
fn the_line_is_shortened_until_the_result_has_a_bound() {
    let source = with_prelude(
        r#"-- @caps safe
read = foldl (\n c -> dPlus (dMinus c 48) (dTimes n 10)) 0
main = \input -> let line = left input in (if read line then "some" else "none", 1)"#,
    );
    let (title, text) = &fixed(&source)[0];
    expect!["Add a refinement that limits `line` to 4 ASCII characters"].assert_eq(title);
    let after = analyze(&[("test", text)]);
    assert!(after.program.as_ref().unwrap().any.steps.known().is_some() && diagnostics(&after).count() == 0);
}

#[test]
fn a_number_that_the_program_clamps_is_never_refused() {
    let source = with_prelude(
        r"-- @caps safe
main = \input -> let gold = right input in ([dPlus 48 gold], min 999 (dPlus gold 7))",
    );
    expect!["Add a refinement that limits `gold` to at most 999"].assert_eq(&fixed(&source)[0].0);
}
