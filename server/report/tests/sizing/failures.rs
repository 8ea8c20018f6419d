//! Programs that sizing rejects.

use expect_test::expect;

use crate::{check, check_modules};

#[test]
fn unbounded_input_stands_at_the_last_call_in_the_entry_file() {
    let text = r"count = {\l -> l, \recur l -> (recur (right l), 0), \l -> 0}
width = \text -> count text";
    let entry = r"import Text
reply = \line -> [width line]
main = \input -> (reply (left input), 0)";
    check_modules(
        &[("test", entry), ("Text", text)],
        expect![[r#"
            unbounded-input at «width line»
              `width` recurses on input that nothing bounds: the length of `line`.
              A refinement of the raw input sets a limit, with a test such as `not ($99 right x)`.
              - «reply (left input)» `main` calls `reply`
              - «count text» `width` calls `count`
              - «{\l -> l, \recur l -> (recur (right l), 0), \l -> 0}» the recursion
        "#]],
    );
}

#[test]
fn a_length_does_not_bound_the_characters() {
    check(
        r#"
main = \input -> let line : (\s -> assert (not ($6 right s)) "too long") = left input
                 in (if listEqual line "open" then "come in" else "go away", 0)"#,
        expect![[r#"
            unbounded-input at «listEqual line "open"»
              `listEqual` recurses on input that nothing bounds: each character of `line`.
              The refinement on line 2 limits only what it tests.
              A refinement of the raw input sets a limit, with a test such as `not ($99 left x)`.
              - «: (\s -> assert (not ($6 right s)) "too long")» Sizing learns that the length of `line` is at most 6.
        "#]],
    );
}

#[test]
fn the_part_is_named_above_what_the_program_skips() {
    check(
        r"
main = \input -> let key = left (left input)
                 in ([d2c (dMinus key 48) succ 0], 0)",
        expect![[r#"
            unbounded-input at «d2c (dMinus key 48) succ 0»
              `d2c` recurses on input that nothing bounds: the value of `key`.
              A refinement of the raw input sets a limit, with a test such as `not ($99 left x)`.
        "#]],
    );
    check(
        r"
main = \input -> let state = right input
                 in ([dPlus 48 (left state)], right state)",
        expect![[r#"
            unbounded-input at «dPlus 48 (left state)»
              `dPlus` recurses on input that nothing bounds: the value of `left state`.
              A refinement of the raw input sets a limit, with a test such as `not ($99 left x)`.
        "#]],
    );
}

#[test]
fn an_if_or_a_bare_assert_is_no_refinement() {
    check(
        r#"
main = \input -> let n = right input
                 in if $5 left n then ("too large", 0) else ([dPlus 48 n], 0)"#,
        expect![[r#"
            unbounded-input at «dPlus 48 n»
              `dPlus` recurses on input that nothing bounds: the value of `n`.
              The test on line 3 tells sizing nothing: it sizes both arms of an `if` for all input, and heeds an `assert` only in a refinement.
              A refinement of the raw input sets a limit, with a test such as `not ($99 left x)`.
              - «$5 left n» this test is no refinement
        "#]],
    );
    check(
        r#"
main = \input -> let n = right input
                     ok = assert (not ($5 left n)) "too large"
                 in ([dPlus 48 n], ok)"#,
        expect![[r#"
            unbounded-input at «dPlus 48 n»
              `dPlus` recurses on input that nothing bounds: the value of `n`.
              The test on line 3 tells sizing nothing: it sizes both arms of an `if` for all input, and heeds an `assert` only in a refinement.
              A refinement of the raw input sets a limit, with a test such as `not ($99 left x)`.
              - «assert (not ($5 left n)) "too large"» this test is no refinement
        "#]],
    );
}

#[test]
fn a_lower_limit_bounds_nothing() {
    check(
        r#"
main = \input -> let n : (\x -> assert ($5 left x) "too small") = right input
                 in ([dPlus 48 n], 0)"#,
        expect![[r#"
            unbounded-input at «dPlus 48 n»
              `dPlus` recurses on input that nothing bounds: the value of `n`.
              The refinement on line 2 does not bound it.
              Sizing learns that `n` is at least 6.
              A lower limit bounds no recursion.
              A refinement of the raw input sets a limit, with a test such as `not ($99 left x)`.
              - «: (\x -> assert ($5 left x) "too small")» Sizing learns that `n` is at least 6
        "#]],
    );
}

#[test]
fn a_recursion_that_does_not_stop() {
    check(
        r"
up = {\n -> n, \recur n -> recur (succ n), \n -> 0}
main = \input -> (up 1, 0)",
        expect![[r#"
            over-budget at «up 1»
              `up` does not stop within the compiler's budget of 65,536 levels, so the program does not compile.
              Each level must pass on a smaller value, such as `left n` or `right list`.
              - «{\n -> n, \recur n -> recur (succ n), \n -> 0}» the recursion
        "#]],
    );
    check(
        r"main = \input -> (left (d2c 70000 succ 0, 0), 0)",
        expect![[r#"
            over-budget at «d2c 70000 succ 0»
              `d2c` does not stop within the compiler's budget of 65,536 levels, so the program does not compile.
              Pass it a smaller argument, or tighten the refinements on the input behind it.
        "#]],
    );
    check(
        r"main = \input -> ({\n -> n, \recur n -> recur (left (succ n)), \n -> 0} 1, 0)",
        expect![[r#"
        over-budget at «{\n -> n, \recur n -> recur (left (succ n)), \n -> 0} 1»
          This call never stops: its recursion passes its argument on unchanged, so the program does not compile.
          Each level must pass on a smaller value, such as `left n` or `right list`.
    "#]],
    );
}

#[test]
fn a_validator_that_crashes_the_compiler() {
    check(
        r#"main = \input -> let n : (\x -> assert (dEqual x 5) "e") = left input in (n, 0)"#,
        expect![[r#"
            reference-crash at «dEqual x 5»
              The compiler crashes while sizing the program: a validator cannot recurse, and `dEqual` does.
              Count with a Church numeral instead: `not ($9 left n)` says that `n` is at most 9, and `not ($9 right list)` that a list has at most 9 elements.
              - «: (\x -> assert (dEqual x 5) "e")» `main.n` runs this refinement
        "#]],
    );
    check(
        r#"main = \input -> let n : (\x -> if x then abort "e" else 0) = left input in (n, 0)"#,
        expect![[r#"
            reference-crash at «abort "e"»
              The compiler crashes while sizing the program: a validator cannot call `abort`.
              Return `(1, "message")` to reject.
              - «: (\x -> if x then abort "e" else 0)» `main.n` runs this refinement
        "#]],
    );
    check(
        r"main = \input -> let n : (\x -> right x) = left input in (n, 0)",
        expect![[r#"
        reference-crash at «: (\x -> right x)»
          The compiler crashes while sizing the program: the validator returns a part of its value, and not a verdict on it.
          Wrap it: `\x -> assert (not (…)) "message"`.
    "#]],
    );
}

#[test]
fn a_rejection_that_the_compiler_takes_for_its_own() {
    check(
        r"main = \input -> let n : (\x -> 1) = 0 in (n, 0)",
        expect![[r#"
        over-budget at «: (\x -> 1)»
          This validator returns a value that the compiler takes for a recursion that does not stop.
          A validator must return 0 to accept and `(1, "message")` to reject, as `assert test "message"` does.
    "#]],
    );
    check(
        r"main = \input -> let n : (\x -> 4) = 0 in (n, 0)",
        expect![[r#"
        unbounded-input at «: (\x -> 4)»
          This validator returns a value that the compiler takes for a recursion on unbounded input.
          A validator must return 0 to accept and `(1, "message")` to reject, as `assert test "message"` does.
    "#]],
    );
    check(
        r#"main = \input -> let n : (\x -> (0, "no")) = 0 in (n, 0)"#,
        expect![[r#"
        reference-crash at «: (\x -> (0, "no"))»
          This validator returns a value that the compiler crashes on.
          A validator must return 0 to accept and `(1, "message")` to reject, as `assert test "message"` does.
    "#]],
    );
}

#[test]
fn a_function_chosen_on_the_input_can_crash_the_compiler() {
    check(
        r"main = \input -> ([(if input then succ else if left input then listLength else succ) 5], 0)",
        expect![[r#"
            reference-crash at «(if input then succ else if left input then listLength else succ) 5»
              The compiler crashes while sizing the program: the input decides which function runs here, and the compiler runs one choice with another's variables.
              If nested `if`s choose it, move the call into their arms.
              If an argument can come from an `abort` or a pattern that fails, rule that input out with a refinement.
        "#]],
    );
}

#[test]
fn running_out_of_fuel_names_the_call() {
    check(
        r"main = \input -> (truncate $40 (left input), 0)",
        expect![[r#"
            compiler-gives-up at «truncate $40 (left input)»
              Our copy of the compiler's sizing ran out of fuel in this call of `truncate`, and the compiler is unlikely to finish either.
              The figures are for safe caps.
              To ship with those, add `-- @caps safe`, and compile with `telomare-analyzer build`.
        "#]],
    );
}
