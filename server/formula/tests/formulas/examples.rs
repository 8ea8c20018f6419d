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
              steps 79.5·n + 599
              cells 0.7·n + 55; cap 0.1·n + 1
              size 0.2·n + 1
            mirror tree
              steps 102·|tree| + 22·depth(tree) + 277
              cells 0.5·|tree| + 5·depth(tree) + 37; cap depth(tree) + 1
              size |tree|
            merge xs ys
              steps 169·length(xs) + 169·length(ys) + 345
              cells 7·length(xs) + 9·length(ys) + 40; cap length(xs) + length(ys) + 1
              size 2·length(xs) + 4·length(ys) + 2·max(0.5·|xs|, 0.5·|ys|) + 1
            total list
              steps 22·length(list)·Σvalue(list.*) + 135·Σ(i·value(list.*)) + 545·length(list) + 323
              cells 9·Σvalue(list.*) + 7·length(list) + 84; cap max(length(list) + 1, Σvalue(list.*) + 1)
              size 2·Σvalue(list.*) + |list|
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
              steps 22·length(l)·value(l.*) + 134·Σvalue(l.*) + 606·length(l) + 348
              cells 6·length(l) + 7·value(l.*) + 76; cap max(length(l) + 1, value(l.*) + 1)
              size |l| + |x| + 1
            sort list
              steps 11·length(list)²·value(list.*) + 134·Σ(i·value(list.*)) + 314·length(list)² + 170·length(list) + 323
              cells 10·length(list) + 7·value(list.*) + 103; cap max(length(list) + 1, value(list.*) + 1)
              size |list|
        "#]],
    );
}

#[test]
fn growth_need_not_be_polynomial() {
    check(
        r"
doubling = \n -> d2c n (\x -> dPlus x x) 1
hanoi = { id, \again n -> (again (left n), again (left n)), id }
digits = { id, \again n -> succ (again (dDiv n 10)), \n -> 0 }",
        expect![[r#"
            doubling n
              steps 22·n·(2^(n ∸ 1) − 1) + 135·(2^n − 1) + 621·n + 411
              cells 3·(2^n − 1) + 3·(2^(n ∸ 1) − 1) + 7·n + 94; cap max(n + 1, (2^(n ∸ 1) − 1) + 2)
              size 2·(2^n − 1) + 3
            hanoi n
              steps 203·(2^n − 1) + 22·n + 378
              cells (2^n − 1) + 5·n + 37; cap n + 1
              size 2·(2^n − 1) + 1
            digits n
              steps 2.2·n·digits(n) + 463·n + 5,101·digits(n) + 326
              cells 0.8·n + 9.75·digits(n) + 223; cap max(0.1·n + 1, digits(n) + 1, 11)
              size 2·digits(n) + 1
        "#]],
    );
}

#[test]
fn trees_and_nested_lists_have_their_own_measures() {
    check(
        r"
find = \key -> { id, \again t -> if dMinus (left t) key then again (left (right t)) else again (right (right t)), id }
copy = { id, \again t -> (left t, (again (left (right t)), again (right (right t)))), id }
joined = \sep items -> foldl (\all item -> concat [item, sep, all]) 0 items
longest = \xs ys -> { \p -> or (left p) (right p), \again p -> again (right (left p), right (right p)), id } (xs, ys)",
        expect![[r#"
            find key t
              steps 156·key·depth(t) + 603·depth(t) + 397
              cells 7·key + 6·depth(t) + 74; cap max(depth(t) + 1, key + 1)
              size small, 1
            copy t
              steps 209·nodes(t) + 22·depth(t) + 378
              cells 2·nodes(t) + 4·depth(t) + 37; cap depth(t) + 1
              size Σ|t.*| + 4·nodes(t) + 1
            joined sep items
              steps 80·length(items)²·length(items.*) + 80·length(items)²·length(sep) + 88·length(items)·max(length(items)·length(sep) + Σlength(items.*), max(length(sep), 3)) + 80·length(items)·length(sep) + 80·Σlength(items.*) + 2,351·length(items) + 447
              cells 0.5·length(items)²·length(items.*) + 0.5·length(items)²·length(sep) + 3.5·length(items)·length(sep) + 3.5·Σlength(items.*) + 6·max(length(items)·length(sep) + Σlength(items.*), max(length(sep), 3)) + 11·length(items) + 152; cap max(length(items)·length(sep) + Σlength(items.*) + 1, length(items) + 1, length(sep) + 1, 4)
              size length(items)·|sep| + |items| + 4·length(items)
            longest xs ys
              steps 245·max(length(xs), length(ys)) + 480
              cells 7·max(length(xs), length(ys)) + 47; cap max(length(xs) + 1, length(ys) + 1)
              size |xs| + |ys| + 1
        "#]],
    );
}

#[test]
fn subtraction_counts_however_it_is_written() {
    check(
        r"
carried = \a k -> { id, \again k a -> again (left k) (left a), \k a -> a } k a
together = \a k -> { \p -> and (left p) (right p), \again p -> again (left (left p), left (right p)), left } (a, k)
first = \n k -> if k then { id, \again n -> again (carried n k), id } n else 0
second = \n k -> if k then { id, \again n -> again (together n k), id } n else 0
unguarded = \n k -> { id, \again n -> again (carried n k), id } n",
        expect![[r#"
            carried a k
              steps 156·k + 388
              cells 6·k + 48; cap k + 1
              size |a|
            together a k
              steps 249·min(a, k) + 492
              cells 7·min(a, k) + 47; cap min(a, k) + 1
              size |a|
            first n k
              steps 156·k·n + 537·n + 429
              cells 6·k + 6·n + 75; cap max(n + 1, k + 1)
              size small, 1
            second n k
              steps 136·n² + 755·n + 431
              cells 10·n + 77; cap n + 1
              size small, 1
            unguarded n k
              steps unknown: no argument of a recursion is seen to shrink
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
              steps 66·a·b + 44·a·max(a, b) + 198·b² + 132·b·max(a, b) + 176·b·bits(b) + 176·max(a, b)·bits(b) + 2,121·a + 7,569·b + 5,462·bits(b) + 292
              cells 7·b + 14·max(a, b) + 12·bits(b) + 131; cap b + max(a, b) + 1
              size max(|b|, |a|)
            almost a b
              steps 268·a·b + 1,178·a + 156·b + 865
              cells 5·a + 7·b + 2·(a ∸ b) + 6·[b = 0] + 85; cap max(a + 1, b + 1)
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
fn a_large_function_is_solved_once_for_all_its_calls() {
    let doubled: String =
        (1..40).map(|level| format!("f{level} = \\x -> f{0} (f{0} x)\n", level - 1)).collect();
    let file = File::new(&modules(&format!("f0 = \\x -> left x\n{doubled}")));
    let (last, _) = file.own_definitions().last().unwrap();
    expect!["22,539,988,369,385"].assert_eq(&file.formulas.formula(last, None).steps.to_string());
}

#[test]
fn exponential_inlining_runs_out_of_fuel_alone() {
    let doubled: String =
        (1..60).map(|level| format!("f{level} = \\g -> f{0} (f{0} g)\n", level - 1)).collect();
    let file = File::new(&modules(&format!(
        "f0 = \\g -> (id, g)\n{doubled}id = \\x -> x\nlast = \\x -> (x, f59)\n"
    )));
    let steps: Vec<_> = file.own_definitions().map(|(id, _)| file.formulas.formula(id, None).steps).collect();
    assert_eq!(steps[59].reason(), Some("it is too large to analyse"));
    assert!(steps[8].known().is_some() && steps[61].known().is_some());
}

#[test]
fn a_function_that_was_once_unrolled_is_still_seen_to_subtract() {
    let file =
        File::new(&modules("import Prelude\nsquare = dPow (dMinus 90 87) 2\nshare = \\a b -> dDiv a b\n"));
    assert!(file.own_definitions().all(|(id, _)| file.formulas.formula(id, None).steps.known().is_some()));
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

#[test]
fn a_loop_may_recur_from_one_inner_loop() {
    check(
        r"
copy = { id, \recur tree -> (left tree, map recur (right tree)), \tree -> 0 }
both = { id, \recur tree -> (map recur (left tree), foldl (\a b -> recur b) 0 (right tree)), id }",
        expect![[r#"
            copy tree
              steps 22·nodes(tree)·length(tree.node) + 558·nodes(tree) + 22·depth(tree) + 22·length(tree.node) + 701
              cells 3·depth(tree)·length(tree.node) + 3·nodes(tree) + 37·depth(tree) + 6·length(tree.node) + 80; cap max(length(tree.node) + 1, depth(tree) + 2)
              size 2·|tree| + 1
            both tree
              steps unknown: a recursive call is handed on, or made from several loops
        "#]],
    );
}

#[test]
fn a_function_may_be_built_by_a_loop_but_not_passed_along() {
    check(
        r"
add = \n x -> d2c n (\more -> con succ more) id x
count = \items -> { id, \recur l next -> recur (right l) (con succ next), \l next -> next 0 } items id",
        expect![[r#"
            add n x
              steps 338·n + 502
              cells 10·n + 57; cap n + 1
              size 2·n + |x|
            count items
              steps unknown: it calls a function that a loop passes along
        "#]],
    );
}

#[test]
fn a_loop_may_stop_on_equality_if_its_counter_cannot_pass_the_limit() {
    check(
        r"
from = \start end -> { \i -> not (dEqual i end), \recur i -> (i, recur (succ i)), \i -> 0 } start
below = \n -> from 0 n
upTo = \n -> from 1 (succ n)
guarded = \n -> if dMinus n 1 then from 2 n else 0
late = \n -> from 1 n
skipping = \n -> { \i -> not (dEqual i n), \recur i -> recur (succ (succ i)), id } 0",
        expect![[r#"
            from start end
              steps unknown: no argument of a recursion is seen to shrink
            below n
              steps 89·n² + 924·n + 835
              cells 15·n + 86; cap n + 1
              size n² + 3·n + 1
            upTo n
              steps 89·n² + 924·n + 1,041
              cells 15·n + 94; cap n + 1
              size n² + 3·n + 1
            guarded n
              steps 89·(n ∸ 2)² + 1,080·(n ∸ 2) + 1,754
              cells 15·(n ∸ 2) + 101; cap (n ∸ 2) + 2
              size (n ∸ 2)² + 5·(n ∸ 2) + 1
            late n
              steps unknown: no argument of a recursion is seen to shrink
            skipping n
              steps unknown: no argument of a recursion is seen to shrink
        "#]],
    );
}

#[test]
fn an_inner_loop_pays_only_for_what_it_uses_up() {
    check(
        r"
carry = { left, \recur bits -> (0, recur (right bits)), \bits -> (1, right bits) }
counter = \n -> d2c n carry 0
skip = { left, \recur text -> recur (right text), id }
word = { left, \recur text -> (left text, recur (right text)), \text -> 0 }
words = { id, \recur text -> (word text, recur (right (skip text))), \text -> 0 }
twice = { id, \recur text -> (skip text, recur (right text)), \text -> 0 }",
        expect![[r#"
            carry bits
              steps 136·length(bits) + 340
              cells 7·length(bits) + 40; cap length(bits) + 1
              size |bits| + 4
            counter n
              steps 365·n + 642
              cells 16·n + 76; cap n + 1
              size 4·n + 1
            skip text
              steps 134·length(text) + 390
              cells 6·length(text) + 37; cap length(text) + 1
              size |text|
            word text
              steps 138·length(text) + 337
              cells 6·length(text) + 40; cap length(text) + 1
              size |text|
            words text
              steps 44·length(text)² + 1,112·length(text) + 328
              cells 12·length(text) + 69; cap length(text) + 1
              size |text|·length(text) + 2·length(text) + 1
            twice text
              steps 78·length(text)² + 594·length(text) + 329
              cells 9·length(text) + 68; cap length(text) + 1
              size |text|·length(text) + 2·length(text) + 1
        "#]],
    );
}

#[test]
fn a_list_may_be_cut_by_a_loop_of_ones_own() {
    check(
        r"
after = { id, \recur count l -> if l then recur (left count) (right l) else 0, \count l -> l }
every = \skipped -> { id, \recur l -> (left l, recur (after (succ skipped) l)), id }
halvings = { right, \recur l -> succ (recur (after (dDiv (listLength l) 2) l)), \l -> 0 }",
        expect![[r#"
            after count l
              steps 160·min(count, length(l)) + 368
              cells 6·min(count, length(l)) + 40; cap min(count, length(l)) + 1
              size |l|
            every skipped l
              steps 22·length(l)² + 728·length(l) + 399
              cells 10·length(l) + 74; cap length(l) + 1
              size |l|·length(l) + 1
            halvings l
              steps 44·length(l)·bits(length(l)) + 2,117·length(l) + 4,199·bits(length(l)) + 335
              cells 7.5·length(l) + 5.75·bits(length(l)) + 129; cap max(length(l) + 1, 3)
              size 2·bits(length(l)) + 1
        "#]],
    );
}

#[test]
fn a_list_that_is_changed_at_an_index_and_a_tree_that_loses_a_node_keep_their_sizes() {
    check(
        r"
mark = { id, \recur index l -> (left l, recur (left index) (right l)), \index l -> (1, right l) }
marks = \indices -> listLength (foldr mark 0 indices)
lessLeast = { \t -> left (right t), \recur t -> (left t, (recur (left (right t)), right (right t))), \t -> right (right t) }
count = { id, \recur t -> succ (recur (lessLeast t)), \t -> 0 }",
        expect![[r#"
            mark index l
              steps 160·index + 348
              cells 6·index + 40; cap index + 1
              size 2·index + |l| + 4
            marks indices
              steps 138·Σvalue(indices.*) + 229·length(indices) + 180·value(indices.*) + 44·max(length(indices), value(indices.*) + 1) + 1,223
              cells 4·length(indices) + 9·value(indices.*) + 3·max(length(indices), value(indices.*) + 1) + 83; cap max(length(indices) + 1, value(indices.*) + 2)
              size 2·value(indices.*) + 3
            lessLeast t
              steps 145·nodes(t) + 278
              cells 6·nodes(t) + 43; cap nodes(t) + 1
              size |t|
            count t
              steps 83.5·nodes(t)² + 431·nodes(t) + 327
              cells nodes(t)² + 9·nodes(t) + 72; cap nodes(t) + 1
              size 2·nodes(t) + 1
        "#]],
    );
}

#[test]
fn a_loop_may_end_on_any_test_of_a_counter_or_a_length() {
    check(
        r"
upTo = \n -> { \i -> not (dMinus i n), \recur i -> recur (succ i), id } 0
doubling = \n -> { \i -> dMinus n i, \recur i -> recur (dPlus i i), id } 1
stuck = \n -> { \i -> dMinus n i, \recur i -> recur (dPlus i i), id } 0
root = \n -> { \i -> dMinus n (dTimes i i), \recur i -> recur (succ i), id } 0
last = { \l -> dMinus (listLength l) 1, \recur l -> recur (right l), left }
modular = \base times m -> left (d2c times (\x -> dMod (dTimes x base) m) 1)
ackermann = { id, \recur m n -> recur (left m) (if n then recur m (left n) else 1), \m n -> succ n }",
        expect![[r#"
            upTo n
              steps 156·n² + 1,058·n + 1,636
              cells 15·n + 89; cap n + 2
              size 2·n + 3
            doubling n
              steps 626·n·(n ∸ 1) + 312·n + 1,355·(n ∸ 1) + 968
              cells 4·n·(n ∸ 1) + 14·n + 8·(n ∸ 1) + 89; cap max(2·n + 1, 2)
              size 4·n·(n ∸ 1) + 2·(n ∸ 1) + 3
            stuck n
              steps unknown: no argument of a recursion is seen to shrink
            root n
              steps 123·n·√n + 830·n + 2,724·√n + 3,252
              cells 9·n + 30·√n + 140; cap n + 2·√n + 2
              size 2·√n + 3
            last l
              steps 101·length(l)² + 1,349·length(l) + 1,375
              cells 10·length(l) + 91; cap max(length(l) + 1, 2)
              size |l|
            modular base times m
              steps 44·base²·m²·times + 88·base²·m·times + 66·base·m²·times + 44·base²·times + 2,476·base·m·times + 2,955·base·times + 490·m·times + 3,053·times + 930·[m = 0]·times + 456
              cells 16·base·m + (base·max(m, 1) ∸ m) + 20·base + 11·m + 7·times + 1,784·[m = 0] + 1,852·[m = 0]·times + 150; cap max(base·max(m, 1) + m + 1, times + 1, 2)
              size 2·base·m·times + 2·base·times + 3
            ackermann m n
              steps unknown: what a recursion gives back decides how much it does next
        "#]],
    );
}
