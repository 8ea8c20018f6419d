//! What is claimed of gauges is held against their definition, on every small tree and some larger ones.

use telomare_term::Data;

use super::{Fold, Gauge};
use crate::path::{Links, Path, SIDES, Side};

fn follow(tree: &Data, path: Path) -> Data {
    let part = |tree: Data, side| {
        tree.as_pair().map_or(tree, |(left, right)| if side == Side::Left { left } else { right })
    };
    path.steps().fold(tree.clone(), part)
}

fn read(gauge: Gauge, tree: &Data) -> u64 {
    let (node, again) = (follow(tree, gauge.path()), gauge.at(Path::EMPTY));
    if node.as_pair().is_none() {
        return u64::from(gauge.fold() == Fold::Zero);
    }
    let each = if gauge.fold() == Fold::Fields { gauge.inner().unwrap() } else { again };
    let below = gauge.links().paths().map(|link| read(each, &follow(&node, link)));
    let here = || gauge.inner().map_or(1, |inner| read(inner, &node));
    match gauge.fold() {
        Fold::Count | Fold::Total => here() + below.sum::<u64>(),
        Fold::Depth => 1 + below.max().unwrap(),
        Fold::Largest => below.fold(here(), u64::max),
        Fold::Fields => below.sum(),
        Fold::Zero | Fold::Rounds => 0,
    }
}

fn path(letters: &str) -> Path {
    letters.chars().fold(Path::EMPTY, |path, letter| path.then(SIDES[usize::from(letter == 'r')]).unwrap())
}

fn gauges() -> Vec<Gauge> {
    let links = [Links::LEFT, Links::RIGHT, Links::BOTH, Links::of(vec![path("rl"), path("rr")]).unwrap()];
    let plain: Vec<Gauge> =
        links.iter().flat_map(|links| [Gauge::count(*links), Gauge::depth(*links)]).collect();
    let mut whole = plain.clone();
    for (fold, links) in [Fold::Largest, Fold::Total, Fold::Fields]
        .iter()
        .flat_map(|fold| links[1..].iter().map(move |it| (*fold, *it)))
    {
        let inners = plain.iter().step_by(2).flat_map(|inner| [*inner, inner.at(Path::LEFT)]);
        let zeros = ["l", "lr"]
            .map(|letters| Gauge::ZERO.at(path(letters)))
            .into_iter()
            .filter(|_| fold != Fold::Fields);
        whole.extend(inners.chain(zeros).filter_map(|inner| inner.gathered(fold, links)));
    }
    whole.extend(Vec::from_iter(whole.iter().filter_map(|total| total.by_position())));
    whole.iter().flat_map(|gauge| ["", "l", "r", "rl", "rr"].map(|letters| gauge.at(path(letters)))).collect()
}

/// By gauge, and then by tree.
fn readings(gauges: &[Gauge]) -> Vec<Vec<u64>> {
    let (mut trees, mut random) = (telomare_generate::trees(4), fastrand::Rng::with_seed(1));
    for _ in 0..300 {
        trees.push(Data::pair(&trees[random.usize(..trees.len())], &trees[random.usize(..trees.len())]));
    }
    gauges.iter().map(|gauge| trees.iter().map(|tree| read(*gauge, tree)).collect()).collect()
}

#[test]
fn a_gauge_is_never_below_one_that_it_dominates_or_below_shares_that_are_apart() {
    let gauges = gauges();
    let measured: Vec<_> = gauges.iter().zip(readings(&gauges)).collect();
    let (mut dominated, mut shared) = (0, 0);
    for (wide, ours) in &measured {
        let below: Vec<_> = measured.iter().filter(|(narrow, _)| wide.dominates(**narrow)).collect();
        for (narrow, theirs) in &below {
            dominated += 1;
            assert!(
                ours.iter().zip(theirs).all(|(ours, theirs)| ours >= theirs),
                "{wide:?} against {narrow:?}"
            );
            let is_apart =
                |other: &Gauge| wide.has_share(**narrow) && other.path().is_apart_from(narrow.path());
            for (other, third) in below.iter().step_by(7).filter(|(other, _)| is_apart(other)) {
                shared += 1;
                assert!(
                    (0..ours.len()).all(|at| ours[at] >= theirs[at] + third[at]),
                    "{wide:?}, {narrow:?}, {other:?}"
                );
            }
        }
    }
    assert!(dominated > 3000 && shared > 1000, "{dominated} and {shared}");
}

#[test]
fn numbers_and_trimmed_paths_are_read_rightly() {
    for gauge in gauges() {
        assert!(gauge.trimmed().dominates(gauge), "{gauge:?}");
        for number in 0..6 {
            assert_eq!(
                gauge.of_number(number),
                read(gauge, &Data::number(number.into())),
                "{gauge:?} on {number}"
            );
        }
    }
}

#[test]
fn a_path_with_no_room_gives_way_to_a_wider_gauge() {
    let deep = |gauge: Gauge| (0..40).try_fold(gauge, |gauge, _| gauge.under(Side::Left)).unwrap();
    assert_eq!(deep(Gauge::VALUE).trimmed(), Gauge::VALUE);
    assert_eq!(deep(Gauge::LENGTH).trimmed(), Gauge::PAIRS);
}
