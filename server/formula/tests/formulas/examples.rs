//! What a user is shown for small definitions.

use expect_test::{Expect, expect};
use telomare_base::Cancel;
use telomare_formula::{Caps, Formulas};

use crate::{File, describe, modules};

fn check(source: &str, expected: Expect) {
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
              size length(list)·|list.*| + 2·length(list) + 1
            pick flag n
              steps 102
              cells 3; cap 0
              size |n| + 2
            twice arg1
              steps 89
              cells 18; cap 0
              size |arg1| + 4
            first arg1 y
              steps 13,399
              cells 14,592; cap 2
              size |arg1|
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
fn loops_are_counted_by_what_they_do() {
    check(
        r"
tens = { $9 left, \again n -> succ (again ($10 left n)), \n -> 0 }
mirror = { id, \again tree -> (again (right tree), again (left tree)), id }
merge = { id
        , \again xs ys -> if ys then (if left xs then (0, again (right xs) ys) else (1, again xs (right ys))) else xs
        , \xs ys -> ys }
total = foldr dPlus 0",
        expect![[r#"
            tens n
              steps 80·n + 599
              cells n + 52; cap n + 1
              size n + 1
            mirror tree
              steps 113·|tree| + 265
              cells 4·|tree| + 33; cap |tree|
              size |tree|² + 2·|tree|
            merge xs ys
              steps 169·length(xs) + 169·length(ys) + 404
              cells 9·length(xs) + 9·length(ys) + 40; cap length(xs) + length(ys) + 1
              size |xs| + 4·length(xs) + |ys| + 4·length(ys) + 3
            total list
              steps 157·length(list)²·value(list.*) + 545·length(list) + 323
              cells 9·length(list)·value(list.*) + 7·length(list) + 84; cap max(length(list)·value(list.*) + 1, length(list) + 1)
              size length(list)·|list.*| + 1
        "#]],
    );
}

#[test]
fn insertion_sort_is_quadratic() {
    check(
        r"
insert = \x -> { id, \again l -> if dMinus x (left l) then (left l, again (right l)) else (x, l), \l -> [x] }
sort = foldr insert 0",
        expect![[r#"
            insert x l
              steps 156·length(l)·value(l.*) + 606·length(l) + 348
              cells 6·length(l) + 7·value(l.*) + 78; cap max(value(l.*) + 1, length(l) + 1)
              size length(l)·|l.*| + |l| + 2·length(l) + |x| + 1
            sort list
              steps 156·length(list)²·value(list.*) + 606·length(list)² + 473·length(list) + 323
              cells length(list)² + 12·length(list) + 7·value(list.*) + 107; cap max(value(list.*) + 1, length(list) + 1)
        "#]],
    );
}

#[test]
fn only_a_true_remainder_ends_euclids_loop() {
    check(
        r"
euclid = { \b -> b, \again b a -> again (dMod a b) b, \b a -> a }
almost = \a b -> if not b then abort 0 else { \r -> dMinus r b, \again r -> succ (again (dMinus r b)), \r -> 0 } a
endless = { \b -> b, \again b a -> again (dMinus a (dTimes b (almost a b))) b, \b a -> a }
wrong = { \b -> b, \again b a -> again (dMinus a (dTimes (left b) (dDiv a b))) b, \b a -> a }",
        expect![[r#"
            euclid b a
              steps 154·a²·b + 308·a·b² + 154·b³ + 3,168·a·b + 7,440·b² + 292
              cells 51·a + 1,909·b + 1,924; cap max(3·b + 2, 3·a + 2·b + 2)
              size max(|a|, |b|)
            almost a b
              steps 1,446·a + 156·b + 865
              cells 7·a + 7·b + 91; cap max(b + 1, a + 1)
              size 2·a + 1
            endless b a
              steps unknown: no argument of a recursion is seen to shrink
            wrong b a
              steps unknown: no argument of a recursion is seen to shrink
        "#]],
    );
}

#[test]
fn an_error_message_is_paid_for_once() {
    check(
        r#"digits = { id, \again l -> if left l then again (right l) else abort "not a digit", \l -> 1 }"#,
        expect![[r#"
            digits l
              steps 138·length(l) + 2,489
              cells 6·length(l) + 4,198; cap length(l) + 1
              size small, 3
        "#]],
    );
}

#[test]
fn known_data_is_run_where_no_rule_fits() {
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
doubling = \n -> d2c n (\x -> dPlus x x) 1
hanoi = { id, \again n -> (again (left n), again (left n)), id }
inside = \pair -> (left pair) 1
later = \f -> listLength (f 1)
broken = \x -> missing x
fine = \x -> (broken, x)",
        expect![[r#"
            stuck n
              steps unknown: no argument of a recursion is seen to shrink
            doubling n
              steps unknown: a value may multiply in each round of a loop
            hanoi n
              steps unknown: a recursion calls itself more than once on parts that may overlap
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
              cells 7·length(name) + 1,145; cap max(length(name) + 1, 2)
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
fn a_long_formula_is_closed_to_six_terms() {
    check(
        r"all = \p q -> [dTimes (left p) (right p), dTimes (right q) (listLength p), concat q, range (right (right q)) p]",
        expect![[r#"
            all p q
              steps 84·|p|² + 90·|p|·|q| + 51·|q|² + 1,090·|p| + 409·|q| + 1,045
              cells |p|² + |p|·|q| + |q|² + 21·|p| + 16·|q| + 72; cap p + length(p) + value(p.*) + |q| + length(q) + value(q.right)
              size |q|³ + |p|² + 2·|p|·|q| + |q|² + 2·|p| + 6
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
fn exponential_inlining_runs_out_of_fuel_alone() {
    let doubled: String =
        (1..60).map(|level| format!("f{level} = \\x -> f{0} (f{0} x)\n", level - 1)).collect();
    let file = File::new(&modules(&format!("f0 = \\x -> x\n{doubled}last = \\x -> (x, f59)\n")));
    let steps: Vec<_> = file.own_definitions().map(|(id, _)| file.formulas.formula(id, None).steps).collect();
    assert_eq!(steps[59].reason(), Some("it is too large to analyse"));
    assert!(steps[8].known().is_some() && steps[60].known().is_some());
}

#[test]
fn a_long_list_does_not_overflow_the_stack() {
    let source = format!(
        "import Prelude\nn = listLength \"{}\"\nl = \\x -> [{}x]\n",
        "a".repeat(20_000),
        "1, ".repeat(20_000)
    );
    let file = File::new(&modules(&source));
    let (length, _) = file.own_definitions().next().unwrap();
    assert_eq!(describe(&file.formulas.formula(length, None).value), "large, 40,001");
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
fn cancelled_work_gives_nothing() {
    let (file, cancel) = (File::new(&modules("f = \\x -> x\n")), Cancel::default());
    cancel.cancel();
    assert!(Formulas::of(&file.draft.indexed(), &file.arities, |_| true, &cancel).is_err());
}
