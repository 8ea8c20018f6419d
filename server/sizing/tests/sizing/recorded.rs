//! Caps and verdicts that the compiler gave. The programs are model-written.

use telomare_base::Verdict::{self, OverBudget, ReferenceCrash, UnboundedInput};

use crate::sized;

/// Small stand-ins for the library functions that the programs were recorded with.
const LIBRARY: &str = r#"
id = \v -> v
succ = \v -> (v, 0)
not = \v -> if v then 0 else 1
or = \p q -> if p then 1 else q
and = \p q -> if p then (if q then 1 else 0) else 0
assert = \ok text -> if not ok then (1, text) else 0
d2c = \count f start -> {id, \again v -> f (again (left v)), \v -> start} count
dPlus = \p q -> d2c q succ p
dMinus = \p q -> d2c q left p
map = \f -> {id, \again v -> (f (left v), again (right v)), \v -> 0}
foldr = \f start list -> let walk = {id, \again v sum -> f (left v) (again (right v) sum), \v sum -> sum}
                         in walk list start
listLength = foldr (\item count -> succ count) 0
atMost5 = \x -> assert (not ($5 left x)) "e"
"#;

/// A site without a cap is written as 0.
#[track_caller]
fn check(expected: Result<&[u32], Verdict>, source: &str) {
    let sizing = sized(&format!("{LIBRARY}{source}"));
    let caps: Vec<u32> = sizing.caps.iter().map(|cap| cap.unwrap_or(0)).collect();
    assert_eq!(if sizing.verdict() == Verdict::Ok { Ok(&caps[..]) } else { Err(sizing.verdict()) }, expected);
}

#[test]
fn refinements_bound_paths_of_the_input() {
    check(Ok(&[6]), r"main = \input -> let n : atMost5 = left (left input) in ((d2c n succ 0, 0), 0)");
    check(
        Ok(&[6]),
        r#"
v = \x -> if $5 left x then (1, "e") else 0
main = \input -> let n : v = left (left input) in ((d2c n succ 0, 0), 0)"#,
    );
    check(
        Ok(&[6]),
        r#"
v = \x -> if x then assert (not ($5 left x)) "e" else 0
main = \input -> let n : v = left (left input) in ((d2c n succ 0, 0), 0)"#,
    );
    check(
        Ok(&[6]),
        r#"
v = \x -> assert (and ($2 left x) (not ($5 left x))) "e"
main = \input -> let n : v = left (left input) in ((d2c n succ 0, 0), 0)"#,
    );
    check(
        Ok(&[4]),
        r#"
v = \x -> assert (not (left (left (left x)))) "e"
main = \input -> let n : v = left (left input) in ((d2c n succ 0, 0), 0)"#,
    );
    check(
        Ok(&[6]),
        r"main = \input -> let n : atMost5 = $48 left (left (left input)) in ((d2c n succ 0, 0), 0)",
    );
    check(Ok(&[6]), r"main = \input -> let n : atMost5 = succ (left (left input)) in ((d2c n succ 0, 0), 0)");
    check(
        Ok(&[6]),
        r"main = \input -> let n : atMost5 = left (left input) in (((d2c (left (left input)) succ 0), 0), n)",
    );
    check(
        Ok(&[6]),
        r"main = \input -> if 0 then (let n : atMost5 = left (left input) in ((n,0),0)) else ((d2c (left (left input)) succ 0, 0), 0)",
    );
    check(
        Ok(&[6]),
        r"
f = \c -> let n : atMost5 = c in d2c n succ 0
main = \input -> ((f (left (left input)), 0), 0)",
    );
    check(
        Ok(&[6]),
        r#"
w = \x -> assert (not ($5 right x)) "e"
main = \input -> let s : w = left input in ((listLength s, 0), 0)"#,
    );
    check(
        Ok(&[10, 4]),
        r#"
w = \x -> assert ($3 (\k l -> and (not ($9 left (left l))) (k (right l))) not x) "e"
main = \input -> let s : w = left input in (map (\c -> d2c c succ 0) s, 0)"#,
    );
    check(
        Ok(&[128, 9]),
        r#"
v = \s -> assert ($8 (\k l -> and (not ($127 left (left l))) (k (right l))) not s) "e"
main = \input -> let s : v = left input in (map (\c -> d2c c succ 0) s, 1)"#,
    );
    check(
        Ok(&[49, 80]),
        r#"
v = \x -> assert (not ($127 left x)) "e"
main = \input -> let c : v = left (left input)
                     n = dMinus c 48
                 in ([d2c n succ 48], 1)"#,
    );
}

#[test]
fn clamping_needs_no_refinement() {
    check(
        Ok(&[6]),
        r"main = \input -> let n = $5 (\k x -> if x then succ (k (left x)) else 0) (\x -> 0) (left (left input)) in ((d2c n succ 0, 0), 0)",
    );
    check(
        Ok(&[128]),
        r"main = \input -> let n = $127 (\k x -> if x then succ (k (left x)) else 0) (\x -> 0) (left (left input)) in ([d2c n succ 0], 1)",
    );
}

#[test]
fn some_refinements_bound_nothing() {
    check(Err(UnboundedInput), r"main = \input -> ((d2c (left (left input)) succ 0, 0), 0)");
    check(
        Err(UnboundedInput),
        r#"
v = \x -> assert ($5 left x) "e"
main = \input -> let n : v = left (left input) in ((d2c n succ 0, 0), 0)"#,
    );
    check(
        Err(UnboundedInput),
        r#"
v = \x -> assert (not ($5 right x)) "e"
main = \input -> let n : v = left (left input) in ((d2c n succ 0, 0), 0)"#,
    );
    check(
        Err(UnboundedInput),
        r"
v = \x -> not ($5 left x)
main = \input -> let n : v = left (left input) in ((d2c n succ 0, 0), 0)",
    );
    check(
        Err(UnboundedInput),
        r#"
v = \x -> assert (left (if $5 left x then (0,0) else (1,0))) "e"
main = \input -> let n : v = left (left input) in ((d2c n succ 0, 0), 0)"#,
    );
    check(
        Err(UnboundedInput),
        r"main = \input -> let n : atMost5 = left (left input) in ((d2c (left (left input)) succ 0, 0), 0)",
    );
    check(
        Err(UnboundedInput),
        r"main = \input -> let n = left (left input) in if $5 left n then (0,0) else ((d2c n succ 0, 0), 0)",
    );
    check(
        Err(UnboundedInput),
        r"main = \input -> let n : atMost5 = dMinus (left (left input)) 48 in ((d2c n succ 0, 0), 0)",
    );
    check(
        Err(UnboundedInput),
        r"main = \input -> (map (\c -> let n : atMost5 = c in d2c n succ 0) [left (left input)], 0)",
    );
    check(
        Err(UnboundedInput),
        r"
f = \c -> let n : atMost5 = c in d2c n succ 0
main = \input -> (((if input then f else id) (left (left input)), 0), 0)",
    );
    check(
        Err(UnboundedInput),
        r#"
w = \x -> assert (not ($5 right x)) "e"
main = \input -> let s : w = left input in (map (\c -> d2c c succ 0) s, 0)"#,
    );
}

#[test]
fn a_validator_crashes_only_on_a_fault_that_it_needs() {
    check(
        Err(ReferenceCrash),
        r#"
v = \x -> assert (not (d2c 5 left x)) "e"
main = \input -> let n : v = left (left input) in ((d2c n succ 0, 0), 0)"#,
    );
    check(
        Err(ReferenceCrash),
        r"
v = \x -> $5 left x
main = \input -> let n : v = left (left input) in ((d2c n succ 0, 0), 0)",
    );
    check(
        Err(ReferenceCrash),
        r#"
v = \x -> let y : (\z -> assert (not ($5 left z)) "e") = x in if y then 0 else 0
main = \input -> let n : v = left (left input) in ((d2c n succ 0, 0), 0)"#,
    );
    check(Err(ReferenceCrash), r"main = \input -> (map (\c -> let n : (\x -> x) = c in n) [left input], 0)");
    check(Ok(&[]), r"main = \input -> let n : (\x -> if x then left x else 0) = left input in (n, 0)");
}

#[test]
fn the_compilers_own_messages_can_be_forged() {
    check(Err(OverBudget), r"main = \input -> let n : (\x -> 1) = 0 in (n, 0)");
    check(Err(UnboundedInput), r"main = \input -> let n : (\x -> 4) = 0 in (n, 0)");
    check(Err(ReferenceCrash), r"main = \input -> let n : (\x -> 3) = 0 in (n, 0)");
    check(Err(ReferenceCrash), r#"main = \input -> let n : (\x -> (0, "no")) = 0 in (n, 0)"#);
    check(Ok(&[]), r"main = \input -> let n : (\x -> if x then 1 else 0) = left input in (n, 0)");
}

#[test]
fn both_ways_to_pass_are_assumed_at_once() {
    check(
        Ok(&[61]),
        r#"
w = \x -> assert (or (not ($2 left x)) (not ($60 left x))) "e"
main = \input -> let n : w = left (left input) in ((d2c n succ 48, 0), 0)"#,
    );
    check(
        Err(UnboundedInput),
        r#"
w = \x -> assert (or (not ($2 left x)) (not (right x))) "e"
main = \input -> let n : w = left (left input) in ([d2c n succ 0], 1)"#,
    );
    check(
        Ok(&[3]),
        r#"
w = \s -> assert (or (not (right s)) (not ($2 left (left s)))) "e"
main = \input -> let s : w = left input in ([d2c (left s) succ 0], 1)"#,
    );
    check(
        Ok(&[3]),
        r#"
w = \s -> assert (if right s then not ($2 left (left s)) else not ($127 left (left s))) "e"
main = \input -> let s : w = left input in ([d2c (left s) succ 0], 1)"#,
    );
    check(
        Ok(&[6]),
        r"main = \input -> if right (left input) then (let n : atMost5 = left (left input) in ([n], 0)) else ([d2c (left (left input)) succ 0], 1)",
    );
}

#[test]
fn dead_arms_raise_caps_but_their_aborts_are_forgotten() {
    check(Ok(&[51]), r#"main = \input -> (if 1 then "a" else [d2c 50 succ 0], 0)"#);
    check(Ok(&[0]), r#"main = \input -> if 1 then ("a",0) else ((d2c (left (left input)) succ 0, 0), 0)"#);
    check(Ok(&[0]), r#"main = \input -> left (("a",0), d2c (left (left input)) succ 0)"#);
    check(Ok(&[0]), r#"main = \input -> if succ (d2c (left (left input)) succ 0) then ("a",0) else ("b",0)"#);
    check(
        Ok(&[0]),
        r#"main = \input -> if 1 then ("a",0) else (({ \i -> 1, \r i -> r i, \i -> 0 } 0, 0), 0)"#,
    );
}

#[test]
fn a_loop_that_does_not_stop_is_over_budget() {
    check(Err(OverBudget), r"main = \input -> (({ \i -> 1, \r i -> r i, \i -> 0 } 0, 0), 0)");
    check(Err(OverBudget), r"main = \input -> (({ id, \r i -> succ (r (succ i)), \i -> 0 } 1, 0), 0)");
}

#[test]
fn the_first_side_of_a_choice_counts_as_zero() {
    check(Ok(&[2]), r"main = \input -> ([d2c (if input then 0 else 9) succ 48], 0)");
    check(Ok(&[10]), r"main = \input -> ([d2c (if not input then 9 else 0) succ 48], 0)");
    check(Ok(&[2]), r"main = \input -> ([d2c (if not input then 0 else 9) succ 48], not input)");
    check(Ok(&[1, 10]), r"main = \input -> ([if input then d2c 0 succ 48 else d2c 9 succ 48], 0)");
    check(
        Ok(&[1]),
        r#"
v = \c -> assert (not ($127 left c)) "too large"
main = \input -> let n : v = if input then left (left input) else 0 in ([d2c n succ 48], 1)"#,
    );
    check(
        Ok(&[128]),
        r#"
v = \c -> assert (not ($127 left c)) "too large"
main = \input -> let m : v = left (left input)
                     n = if input then m else 0
                 in ([d2c n succ 48], 1)"#,
    );
}

#[test]
fn equal_lambdas_are_different_code() {
    check(
        Ok(&[3]),
        r"main = \input -> ([d2c ((if input then (\x -> x) else (\x -> x)) (if left input then 0 else 9)) succ 48], 0)",
    );
}

#[test]
fn all_recursions_merge_into_the_first() {
    check(Ok(&[0, 6]), r#"main = \input -> ((if input then map succ else map id) "hello", 1)"#);
    check(Ok(&[6, 6]), r#"main = \input -> (if input then map succ "hello" else map id "hello", 1)"#);
    check(
        Ok(&[0, 4]),
        r"
mk = \n -> { id, \r i -> succ (r (left i)), \i -> n }
a = mk 48
b = mk 49
main = \input -> ([(if input then a else b) 3], 0)",
    );
    check(
        Ok(&[0, 4]),
        r"
main = \input -> let f = { id, \r i -> succ (r (left i)), \i -> left input }
                     g = if input then f else f
                 in ([g 3], 0)",
    );
    check(
        Ok(&[4, 0]),
        r"
main = \input -> let f = if input then { id, \r i -> succ (r (left i)), \i -> 0 } else { id, \r i -> r (left i), \i -> 1 }
                 in ([f 3], 0)",
    );
    check(Ok(&[0, 5]), r"main = \input -> ([(if input then d2c 3 else d2c 7) succ 48], 0)");
}

#[test]
fn code_can_meet_another_closures_environment() {
    check(
        Err(ReferenceCrash),
        r"main = \input -> ([(if input then succ else if left input then listLength else succ) 5], 0)",
    );
    check(
        Ok(&[6, 2]),
        r"main = \input -> ([(if not input then (if left input then dMinus 1 else listLength) else succ) 5], 0)",
    );
    check(
        Ok(&[49]),
        r"main = \input -> ([(if input then succ else if left input then dPlus 1 else dPlus 2) 48], 0)",
    );
    check(
        Ok(&[]),
        r"main = \input -> ([(if input then succ else if left input then $1 succ else $2 succ) 48], 0)",
    );
    check(
        Ok(&[6, 2]),
        r"main = \input -> ([if input then succ 5 else if left input then dMinus 1 5 else listLength 5], 0)",
    );
}
