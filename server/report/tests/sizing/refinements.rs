//! Hovers on refinements, and warnings about those that the compiler accepts but misreads.

use expect_test::{Expect, expect};
use telomare_base::ModuleId;

use crate::{analyze, check, diagnostics, with_prelude};

/// Shows what each refinement teaches, in a program that must have no diagnostic.
fn check_hovers(source: &str, expected: Expect) {
    let report = analyze(&[("test", &with_prelude(source))]);
    assert_eq!(diagnostics(&report).next(), None);
    let own = report.refinements.iter().filter(|it| it.span.module == ModuleId::ENTRY);
    expected.assert_eq(&own.map(|it| format!("{}\n", it.learned)).collect::<String>());
}

#[test]
fn hovers_give_limits_in_the_users_names() {
    check_hovers(
        r#"
digit = \c -> and ($47 left c) (not ($57 left c))
digits = \s -> assert ($3 (\next rest -> and (digit (left rest)) (next (right rest))) not s) "three digits"
score = \s -> assert (and (not ($2 left (left s))) (not ($9 left (right s)))) "bad score"
main = \input -> let line : digits = left input
                     state : score = right input
                 in (map succ line, state)"#,
        expect![[r#"
            Sizing learns that each character of `line` is 48 to 57 and the length of `line` is at most 3.
            Sizing learns that `left state` is at most 2 and `right state` is at most 9.
        "#]],
    );
}

#[test]
fn correct_refinements_raise_no_alarm() {
    check_hovers(
        r#"
main = \input -> let name : (\s -> assert s "empty") = if input then left input else "you"
                 in (listPlus "hello " name, 1)"#,
        expect![[r#"
            Sizing learns nothing from this refinement: the value comes out of an `if` on the input, which can also make a cap too small. Refine the input before the `if`.
        "#]],
    );
    check_hovers(
        r#"
small = \x -> assert (not ($5 left x)) "too large"
smallOrEmpty = \x -> assert (or (not x) (not ($5 left x))) "too large"
main = \input -> if input
                 then let key : smallOrEmpty = left (left input)
                          sum : (\x -> assert (not ($20 left x)) "too large") = dPlus key key
                      in ([sum], 0)
                 else let two : small = 2 in ([dPlus 48 two], 1)"#,
        expect![[r#"
            Sizing learns that `key` is at most 5.
            Sizing learns nothing from this refinement: the value comes out of a recursion. Only a refinement of the raw input bounds it.
            Sizing learns nothing from this refinement: its verdict does not depend on the input.
        "#]],
    );
    check_hovers(
        r#"
small = \x -> assert (not ($5 left x)) "too large"
checked = \x -> let n : small = x in n
main = \input -> let state = right input
                 in if left input then ([dPlus 48 (checked state)], 0) else ([dPlus 64 (checked state)], 0)"#,
        expect![[r#"
            Sizing learns that `state` is at most 5.
        "#]],
    );
}

#[test]
fn a_refined_name_that_is_never_used() {
    check(
        r#"
small = \x -> assert (not ($5 left x)) "too large"
main = \input -> let n : small = right input
                 in ([dPlus 48 (right input)], 0)"#,
        expect![[r#"
            ignored-refinement at «: small»
              This refinement never runs, because `main` does not use its name.
              Use the name in place of the value that it refines.
            unbounded-input at «dPlus 48 (right input)»
              `dPlus` recurses on input that nothing bounds: the value of `n`.
              The refinement on line 3 does not bound it, as its warning explains.
              A refinement of the raw input sets a limit, with a test such as `not ($99 left x)`.
              - «: small» This refinement never runs, because `main` does not use its name
        "#]],
    );
}

#[test]
fn a_refinement_of_a_computed_value() {
    check(
        r#"
small = \x -> assert (not ($5 left x)) "too large"
main = \input -> let n : small = if input then left (left input) else 0
                 in ([dPlus 48 n], 0)"#,
        expect![[r#"
            ignored-refinement at «: small»
              Sizing learns nothing from this refinement: the value comes out of an `if` on the input, which can also make a cap too small.
              Refine the input before the `if`.
            unbounded-input at «dPlus 48 n»
              `dPlus` recurses on input that nothing bounds: the value of the first character of the line.
              The refinement on line 3 does not bound it, as its warning explains.
              A refinement of the raw input sets a limit, with a test such as `not ($99 left x)`.
              - «: small» Sizing learns nothing from this refinement: the value comes out of an `if` on the input, which can also make a cap too small
        "#]],
    );
    check(
        r#"
small = \x -> assert (not ($5 left x)) "too large"
main = \input -> let n : small = dMinus (left (left input)) 48
                 in ([dPlus 48 n], 0)"#,
        expect![[r#"
            ignored-refinement at «: small»
              Sizing learns nothing from this refinement: the value comes out of a recursion.
              Only a refinement of the raw input bounds it.
            unbounded-input at «dPlus 48 n»
              `dPlus` recurses on input that nothing bounds: the value of the first character of the line.
              The refinement on line 3 does not bound it, as its warning explains.
              A refinement of the raw input sets a limit, with a test such as `not ($99 left x)`.
              - «: small» Sizing learns nothing from this refinement: the value comes out of a recursion
        "#]],
    );
}

#[test]
fn a_refinement_inside_a_recursion() {
    check(
        r#"
small = \x -> assert (not ($5 left x)) "too large"
main = \input -> (map (\c -> let n : small = c in dPlus 48 n) [right input], 0)"#,
        expect![[r#"
            ignored-refinement at «: small»
              Sizing learns nothing from this refinement: it reads none inside a recursion, such as a function given to `map`, or in a function chosen on the input.
              Refine the input in `main`, before the call.
            unbounded-input at «dPlus 48 n»
              `dPlus` recurses on input that nothing bounds: the value of the state.
              The refinement on line 3 does not bound it, as its warning explains.
              A refinement of the raw input sets a limit, with a test such as `not ($99 left x)`.
              - «map (\c -> let n : small = c in dPlus 48 n) [right input]» `main` calls `map`
              - «: small» Sizing learns nothing from this refinement: it reads none inside a recursion, such as a function given to `map`, or in a function chosen on the input
        "#]],
    );
}

#[test]
fn a_validator_that_takes_an_if_apart() {
    check(
        r#"
main = \input -> let n : (\x -> assert (not ($5 left (truncate $6 x))) "e") = right input
                 in ([dPlus 48 n], 0)"#,
        expect![[r#"
            ignored-refinement at «: (\x -> assert (not ($5 left (truncate $6 x))) "e")»
              Sizing learns nothing from this refinement: the validator takes apart the result of an `if` or of `truncate`.
              Test the value itself, as in `assert (not ($9 left x)) "too large"`.
            unbounded-input at «dPlus 48 n»
              `dPlus` recurses on input that nothing bounds: the value of `n`.
              The refinement on line 2 does not bound it, as its warning explains.
              A refinement of the raw input sets a limit, with a test such as `not ($99 left x)`.
              - «: (\x -> assert (not ($5 left (truncate $6 x))) "e")» Sizing learns nothing from this refinement: the validator takes apart the result of an `if` or of `truncate`
        "#]],
    );
}

#[test]
fn an_annotated_parameter_is_no_refinement() {
    check(
        r#"
small = \x -> assert (not ($5 left x)) "too large"
show = \(n : small) -> [dPlus 48 n]
main = \input -> (show 3, 0)"#,
        expect![[r#"
            ignored-refinement at «(n : small)»
              This is no refinement: the parameter is bound to what the validator returns, and sizing learns nothing.
              Write `let name : validator = parameter` in the body.
        "#]],
    );
}

#[test]
fn a_predicate_is_read_inside_out() {
    check(
        r"main = \input -> let n : (\x -> not ($5 left x)) = right input in ([n], 0)",
        expect![[r#"
        inverted-refinement at «: (\x -> not ($5 left x))»
          A validator returns 0 to accept, so this one rejects the input for which it returns 1.
          Wrap the test: `\x -> assert (test x) "message"`.
    "#]],
    );
    check(
        r"main = \input -> let n : (\x -> if $5 left x then 1 else 0) = right input in ([n], 0)",
        expect![[r#"
            inverted-refinement at «: (\x -> if $5 left x then 1 else 0)»
              Sizing learns that `n` is at most 5, but the validator rejects with 1, which the compiler reports as a recursion overflow.
              Return `(1, "message")` instead.
        "#]],
    );
}

#[test]
fn or_accepts_more_than_sizing_covers() {
    check(
        r#"
main = \input -> let n : (\x -> assert (or (right x) (not ($5 left x))) "e") = right input
                 in ([dPlus 48 n], (20, 1))"#,
        expect![[r#"
            loose-refinement at «: (\x -> assert (or (right x) (not ($5 left x))) "e")»
              Sizing assumes that `n` is at most 5, but the validator also accepts other input, on which a cap can overflow.
              With `or`, or an `if` whose arms both accept, the compiler assumes the limits of both at once.
              Refine with one limit that covers every case, and tell the cases apart with a plain `if`.
            cap-too-small at «dPlus 48 n»
              The likely cause is the refinement on line 2, as its warning explains.
              - «: (\x -> assert (or (right x) (not ($5 left x))) "e")» the refinement
        "#]],
    );
}

#[test]
fn a_refinement_in_one_arm_is_assumed_in_both() {
    check(
        r#"
small = \x -> assert (not ($5 left x)) "too large"
main = \input -> if left input
                 then let n : small = right input in ([n], 0)
                 else ([dPlus 48 (right input)], 20)"#,
        expect![[r#"
            loose-refinement at «: small»
              Sizing assumes in both arms of the `if` that `n` is at most 5, but this refinement runs in only one, so a cap can overflow in the other.
              Move it above the `if`.
              - «dPlus 48 (right input)» this call runs unchecked
            cap-too-small at «dPlus 48 (right input)»
              The likely cause is the refinement on line 4, as its warning explains.
              - «: small» the refinement
        "#]],
    );
}

#[test]
fn a_choice_before_the_call_makes_a_cap_too_small() {
    check(
        r"main = \input -> ([dPlus 48 (if input then 0 else 9)], 1)",
        expect![[r#"
            cap-too-small at «dPlus 48 (if input then 0 else 9)»
              The compiler sizes it for only one arm of the `if` on line 2; making the call in each of that `if`'s arms mends that.
              Safe caps are proved to suffice: add `-- @caps safe`, and compile with `telomare-analyzer build`.
              - «if input then 0 else 9» the `if`
        "#]],
    );
    check(
        r#"main = \input -> ((if input then map succ else map id) "hello", 1)"#,
        expect![[r#"
            cap-too-small at «(if input then map succ else map id) "hello"»
              The compiler sizes it for only one arm of the `if` on line 2; making the call in each of that `if`'s arms mends that.
              Safe caps are proved to suffice: add `-- @caps safe`, and compile with `telomare-analyzer build`.
              - «if input then map succ else map id» the `if`
        "#]],
    );
}
