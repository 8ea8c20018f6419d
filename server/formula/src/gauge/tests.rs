//! Closing is sound if the closed gauge reads no less on any tree. These try every short path on every
//! shallow tree, and on some deep ones.

use std::rc::Rc;

use super::*;

/// None is zero.
#[derive(Clone)]
struct Tree(Option<Rc<(Tree, Tree)>>);

fn pair(left: &Tree, right: &Tree) -> Tree {
    Tree(Some(Rc::new((left.clone(), right.clone()))))
}

fn read(tree: &Tree, gauge: Gauge) -> u32 {
    let Some((left, right)) = tree.0.as_deref() else { return 0 };
    match (gauge.path.split_first(), gauge.along) {
        (Some((Left, path)), _) => read(left, Gauge { path, ..gauge }),
        (Some((Right, path)), _) => read(right, Gauge { path, ..gauge }),
        (Some((Element, path)), _) => read(left, Gauge { path, ..gauge }).max(read(right, gauge)),
        (None, Along::Left) => 1 + read(left, gauge),
        (None, Along::Right) => 1 + read(right, gauge),
        (None, Along::Both) => 1 + read(left, gauge) + read(right, gauge),
    }
}

fn random_tree(random: &mut fastrand::Rng, pairs: usize) -> Tree {
    let Some(below) = pairs.checked_sub(1) else { return Tree(None) };
    let on_left = random.usize(..=below);
    pair(&random_tree(random, on_left), &random_tree(random, below - on_left))
}

fn trees() -> Vec<Tree> {
    let mut trees = vec![Tree(None)];
    for _ in 0..4 {
        let pairs = trees.iter().flat_map(|left| trees.iter().map(move |right| pair(left, right)));
        trees = pairs.chain([Tree(None)]).collect();
    }
    let mut random = fastrand::Rng::with_seed(1);
    trees.extend((0..100).map(|index| random_tree(&mut random, 20 + 3 * index)));
    trees
}

fn gauges(longest: usize) -> Vec<Gauge> {
    let mut gauges =
        [Along::Left, Along::Right, Along::Both].map(|along| Gauge { path: Path(0), along }).to_vec();
    let mut next = 0;
    while gauges[next].path.len() < longest {
        gauges.extend([Left, Right, Element].map(|step| gauges[next].under(step)));
        next += 1;
    }
    gauges
}

fn assert_no_less(trees: &[Tree], wide: Gauge, narrow: Gauge) {
    let show = |gauge: Gauge| format!("{:?} at {:?}", gauge.along, gauge.path.steps().collect::<Vec<_>>());
    let holds = trees.iter().all(|tree| read(tree, wide) >= read(tree, narrow));
    assert!(holds, "{} can be less than {}", show(wide), show(narrow));
}

#[test]
fn a_closed_gauge_is_no_less() {
    let trees = trees();
    for gauge in gauges(5) {
        assert!(gauge.closed().path.steps().filter(|step| *step != Element).count() <= 1);
        for closed in
            [gauge.closed(), gauge.closed_in_loop(0), gauge.closed_in_loop(1), gauge.closed_in_loop(2)]
        {
            assert_no_less(&trees, closed, gauge);
        }
    }
}

#[test]
fn a_dominant_gauge_is_no_less() {
    let (trees, narrow) = (trees(), gauges(5));
    for wide in gauges(3) {
        assert!(wide.dominates(wide));
        narrow.iter().filter(|it| wide.dominates(**it)).for_each(|it| assert_no_less(&trees, wide, *it));
    }
}

#[test]
fn a_path_past_the_limit_is_no_less() {
    let mut random = fastrand::Rng::with_seed(2);
    for mut gauge in gauges(2).repeat(20) {
        let mut tree = random_tree(&mut random, 30);
        let reading = read(&tree, gauge);
        let lefts = random.f32();
        for _ in 0..40 {
            let is_left = random.f32() < lefts;
            tree = if is_left { pair(&tree, &Tree(None)) } else { pair(&Tree(None), &tree) };
            gauge = gauge.under(if is_left { Left } else { Right });
        }
        assert!(read(&tree, gauge) >= reading);
    }
}
