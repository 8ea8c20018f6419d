//! The formulas of each kind of loop.

use expect_test::expect;

use crate::examples::check;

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
