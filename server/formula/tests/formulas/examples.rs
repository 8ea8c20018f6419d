//! What a user is shown for small definitions.

use expect_test::{Expect, expect};
use telomare_formula::Caps;

use crate::{File, describe, modules};

pub fn check(source: &str, expected: Expect) {
    let file = File::new(&modules(&format!("import Prelude\n{source}\n")));
    let mut shown = String::new();
    for (id, _) in file.own_definitions() {
        let formula = file.formulas.formula(id, None);
        shown += &format!("{}\n  steps {}\n", file.heading(id), formula.steps);
        if formula.steps.known().is_some() {
            shown += &format!("  cells {}; cap {}\n", formula.cells, formula.iterations);
        }
        if formula.value != telomare_formula::ValueSize::Unknown {
            shown += &format!("  size {}\n", describe(&formula.value));
        }
        shown.extend(formula.premises.iter().map(|premise| format!("  if {premise}\n")));
    }
    expected.assert_eq(&shown);
}

#[test]
fn a_call_takes_parameters_while_the_result_is_a_function() {
    check(
        r"
reverse = foldl (\done item -> (item, done)) 0
pick = \flag -> if flag then succ else left
twice = $2 succ
first = \(x, y) y -> x",
        expect![[r#"
            reverse list
              steps 206·length(list) + 342
              cells 7·length(list) + 53; cap length(list) + 1
              size |list|
            pick flag data
              steps 102
              cells 3; cap 0
              size |data| + 2
            twice data
              steps 89
              cells 18; cap 0
              size |data| + 4
            first (x, y) y
              steps 9,820·[(x, y) = 0] + 2,733
              cells 14,505·[(x, y) = 0] + 78; cap 2
              size |x|
        "#]],
    );
}

#[test]
fn function_and_church_parameters_are_premises() {
    check(
        r"
count = \wanted list -> listLength (filter wanted list)
pad = \n list -> n (pair 0) list",
        expect![[r#"
            count wanted list
              steps length(list)·(steps(wanted) + 372) + 879
              cells 8·length(list) + cells(wanted) + 63; cap length(list) + 1
              size 2·length(list) + 1
              if `wanted` takes 1 argument and does not abort or need a larger cap
            pad $n list
              steps 23·n + 102
              cells 2·n + 22; cap 0
              size |list| + 2·n
              if `n` is a literal numeral such as `$3`
        "#]],
    );
}

#[test]
fn an_error_message_is_paid_for_once() {
    check(
        r#"digits = { id, \again l -> if left l then again (right l) else abort "not a digit", \l -> 1 }"#,
        expect![[r#"
            digits l
              steps 138·length(l) + 2,116·Σ[l.* = 0] + 326
              cells 6·length(l) + 4,166·Σ[l.* = 0] + 39; cap length(l) + 1
              size small, 3
        "#]],
    );
}

#[test]
fn known_data_is_run_where_a_bound_would_multiply() {
    check(
        "eight = dPow 2 3",
        expect![[r#"
        eight
          steps 5,769
          cells 183; cap 4
          size large, 17
    "#]],
    );
}

#[test]
fn what_has_no_formula_says_why() {
    check(
        r"
stuck = { id, \again n -> again n, id }
squaring = \n -> d2c n (\x -> dTimes x x) 2
inside = \pair -> (left pair) 1
later = \f -> listLength (f 1)
broken = \x -> missing x
fine = \x -> (broken, x)",
        expect![[r#"
            stuck n
              steps unknown: no argument of a recursion is seen to shrink
            squaring n
              steps unknown: a value may be multiplied by itself in each round of a loop
            inside pair
              steps unknown: it calls a function that an argument holds or returns
            later f
              steps unknown: it depends on the size of what a function argument returns
            broken x
              steps unknown: it depends on source that has an error
            fine x
              steps 21
              cells 3; cap 0
        "#]],
    );
}

#[test]
fn a_local_has_a_formula_only_in_its_own_arguments() {
    check(
        r#"
greet = \name -> let hello = "hello"
                     shorter = right name
                     length = listLength name
                     add = \n -> dPlus length n
                 in (hello, (shorter, add 1))"#,
        expect![[r#"
            greet name
              steps 180·length(name) + 2,223
              cells 7·length(name) + 1,142; cap max(length(name) + 1, 2)
              size |name| + 2·length(name) + 1,080
            greet.hello
              steps 1,075
              cells 1,075; cap 0
              size large, 1,075
            greet.shorter
              steps 4
              cells 0; cap 0
              size |name|
            greet.length
              steps unknown: it depends on `name`, which is bound outside it
              size 2·length(name) + 1
            greet.add n
              steps 157·n + 465
              cells 7·n + 53; cap n + 1
              size 2·n + 2·length(name) + 1
        "#]],
    );
}

#[test]
fn a_long_formula_is_closed_to_twelve_terms() {
    check(
        r"all = \p q -> [dTimes (left p) (right p), dTimes (right q) (listLength p), concat q, range (right (right q)) p]",
        expect![[r#"
            all p q
              steps 22·length(p)·length(q) + 22·length(p)·max(p, value(p.right)) + 157·length(p)·max(value(q.right), value(q.right.right)) + 640·length(q)² + 182·length(q)·length(q.*) + 246·max(p, value(p.right))² + 178·max(p, value(p.right))·max(value(q.right), value(q.right.right)) + 791·length(p) + 44·length(q.*) + 1,186·max(p, value(p.right)) + 156·max(value(q.right), value(q.right.right)) + 2,544
              cells 2·p·value(p.right) + 2·length(p)·value(q.right) + Σlength(q.*) + 17·p + 15·length(p) + 7·value(p.right) + 10·length(q) + 5·value(q.right) + 7·value(q.right.right) + 9·length(q.*) + 103; cap max(p + value(p.right) + value(q.right) + value(q.right.right) + 1, length(p) + 1, length(q) + 1, length(q.*) + 1)
              size 2·p·value(p.right) + 2·length(p)·value(q.right) + |q|·(p ∸ value(q.right.right)) + (p ∸ value(q.right.right))² + |p| + 2·|q| + (p ∸ value(q.right.right)) + 6
        "#]],
    );
}

#[test]
fn real_caps_replace_the_least() {
    let file = File::new(&modules("import Prelude\nadd = \\n -> dPlus 1 n\nmain = \\input -> (0, add 2)\n"));
    let (add, _) = file.own_definitions().next().unwrap();
    let sites = &file.draft.program.as_ref().unwrap().source.sites;
    let caps: Vec<_> = sites.iter().map(|origin| (*origin, Some(64))).collect();
    let (least, real) = (file.formulas.formula(add, None), file.formulas.formula(add, Some(&caps)));
    assert_eq!((least.caps, real.caps), (Caps::Least, Caps::Program));
    expect![[r#"157·n + 461; 135·n + 1,847; ["no recursion runs past its cap"]"#]]
        .assert_eq(&format!("{}; {}; {:?}", least.steps, real.steps, real.premises));
}

#[test]
fn a_function_that_was_once_unrolled_is_still_seen_to_subtract() {
    let file =
        File::new(&modules("import Prelude\nsquare = dPow (dMinus 90 87) 2\nshare = \\a b -> dDiv a b\n"));
    assert!(file.own_definitions().all(|(id, _)| file.formulas.formula(id, None).steps.known().is_some()));
}

#[test]
fn a_hash_counts_as_the_largest_that_it_could_be() {
    check(
        "tag = # 1",
        expect![[r#"
        tag
          steps 4,097
          cells 4,097; cap 0
          size large, 4,097
    "#]],
    );
}

#[test]
fn an_abort_is_charged_only_for_the_zeros_that_cause_it() {
    check(
        r"
swap = \(first, second) -> (second, first)
seconds = map (\(_, (x, _)) -> x)
cross = \(a, b) (c, d) -> (a, d)
crossAll = zipWith cross
share = \total parts -> map (dDiv total) parts
mean = \items -> dDiv (foldl dPlus 0 items) (listLength items)
head = \items -> case items of
  0 -> 0
  (x, _) -> x",
        expect![[r#"
            swap (first, second)
              steps 9,799·[(first, second) = 0] + 2,699
              cells 14,505·[(first, second) = 0] + 75; cap 2
              size |first| + |second| + 1
            seconds list
              steps 3,013·length(list) + 9,851·Σ[list.*.right = 0] + 84
              cells 3·length(list) + 14,505·Σ[list.*.right = 0] + 78; cap max(length(list) + 1, 3)
              size |list|
            cross (a, b) (c, d)
              steps 132·[(c, d) = 0] + 9,686·max([(a, b) = 0], [(c, d) = 0]) + 5,438
              cells 14,505·max([(a, b) = 0], [(c, d) = 0]) + 80; cap 2
              size |a| + |d| + 1
            crossAll list list2
              steps 44·min(length(list), length(list2))² + 5,727·min(length(list), length(list2)) + 9,686·Σ[list.* = 0] + 9,818·Σ[list2.* = 0] + 22·Σ[list2.* = 0]·min(length(list), length(list2)) + 431
              cells 13·min(length(list), length(list2)) + 14,505·Σ[list.* = 0] + 14,505·Σ[list2.* = 0] + 113; cap max(min(length(list), length(list2)) + 1, 2)
              size |list| + |list2|
            share total parts
              steps 44·length(parts)·value(parts.*)·total + 66·length(parts)·value(parts.*) + 1,329·length(parts)·total + 268·Σvalue(parts.*) + 1,599·length(parts) + 930·Σ[parts.* = 0] + 445
              cells 2·length(parts)·total + 9·length(parts) + 7·value(parts.*) + 6·total + 3,643·Σ[parts.* = 0] + 121; cap max(total + 1, length(parts) + 1, value(parts.*) + 1)
              size 2·length(parts)·total + 4·length(parts) + 1
            mean items
              steps 22·length(items)·value(items.*) + 1,508·Σvalue(items.*) + 1,083·length(items) + 930·[items = 0] + 2,605
              cells 9·Σvalue(items.*) + (Σvalue(items.*) ∸ length(items)) + 9·length(items) + 3,635·[items = 0] + 98; cap max(length(items) + 1, Σvalue(items.*) + 1)
              size 2·Σvalue(items.*) + 3
            head items
              steps 178·items + 6,881
              cells 7·items + 115; cap max(items, 2)
              size |items|
        "#]],
    );
}
